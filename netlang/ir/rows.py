"""The size of a net's truth table."""

from netlang import limits
from netlang.errors import error
from netlang.ir.network import Network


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
