"""The rows of a net's truth table."""

from collections.abc import Iterator, Sequence
from itertools import chain, product

from netlang import limits
from netlang.errors import error
from netlang.ir.network import Network
from netlang.maths.numbers import Number


def row_count(network: Network) -> int:
    """How many rows the truth table has. Past the limit, counting stops."""
    if reals := network.real_inputs:
        message = f"there is no table of all rows, since '{reals[0]}' is a real input"
        hint = "check proves a claim about it, plot shows the net, and run gives any one row"
        raise error(message, network.places.get(reals[0]), hint)
    count = 1
    sizes = [len(node.values) for node in network.inputs if not node.onehot]
    for size in (*sizes, *map(len, network.onehot_groups)):
        count = min(count * size, limits.ROWS.most + 1)
    return count


def choices(network: Network) -> Iterator[dict[str, Sequence[Number]]]:
    """What a row chooses, one after another: an input's value, or the hot one of a group."""
    for node in network.inputs:
        if not node.onehot:
            yield {node.name: node.values}
        elif node.onehot[0] == node.name:
            yield {name: [int(name == hot) for hot in node.onehot] for name in node.onehot}


def listed_rows(network: Network) -> Iterator[list[Number]]:
    """Every row of the table. The first input changes slowest."""
    each = list(choices(network))
    names = [name for choice in each for name in choice]
    for chosen in product(*(zip(*choice.values(), strict=True) for choice in each)):
        values = dict(zip(names, chain.from_iterable(chosen), strict=True))
        yield [values[name] for name in network.input_names]
