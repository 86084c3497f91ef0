"""Values for nodes that are arrays: nested, flat or by name, from a text or from Python."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from netlang.errors import counted, did_you_mean, error, listing, spelt
from netlang.ir.network import Input, Network, Neuron, by_node
from netlang.language import arguments
from netlang.language.arrays import require_shape
from netlang.language.statements import plain_name
from netlang.maths.formula import Tensor
from netlang.maths.numbers import Number
from netlang.maths.shapes import in_words

Nodes = Sequence[Input | Neuron]


def read_arrays(
    given: Any, network: Network, names: Sequence[str], option: str
) -> dict[str, Sequence[Number]]:
    """The entries of each node that is given a value, in order or by its name or label."""
    nodes = list(map(network.node, names))
    if isinstance(given, str):
        given = arguments.arrays(given, spelt(option))
    elif not isinstance(given, Mapping):
        given = list(given) if nodes[1:] and hasattr(given, "__len__") else [given]
    if not isinstance(given, Mapping):
        return _in_order([arguments.array(value, option) for value in given], nodes, option)
    by_name, found = {node.name: node for node in nodes}, dict[str, Sequence[Number]]()
    for key, value in given.items():
        node = by_name.get(network.find(str(key)) or plain_name(str(key)))
        if node is None:
            hint = did_you_mean(str(key), by_name) or f"give {listing(list(by_name), last='or')}"
            raise error(f"there is no {option} '{key}'", hint=hint)
        found |= _in_order([arguments.array(value, option)], [node], option)
    return found


def _in_order(values: list[Tensor], nodes: Nodes, option: str) -> dict[str, Sequence[Number]]:
    for place, value in enumerate(values):
        if len(value.shape) > 1:
            fitting = nodes[place : place + 1] if len(values) == len(nodes) else nodes[:0]
            what = listing([f"'{node.name}'" for node in fitting or nodes])
            require_shape(value.shape, [node.shape for node in fitting], what, None)
    row = [entry for value in values for entry in value.entries]
    if len(row) != (count := sum(math.prod(node.shape) for node in nodes)):
        needs = listing([f"{node.name} is {in_words(node.shape)}" for node in nodes])
        hint = (
            f"{needs}; nest the numbers as in {spelt(option, '[[1, 0], [0, 1]]')}, or list them all"
        )
        raise error(f"{counted(len(row), 'value')} for {counted(count, 'entry')}", hint=hint)
    return {node.name: x for node, x in zip(nodes, by_node(row, nodes), strict=True)}


def read_entries(given: Any, network: Network) -> list[Number]:
    """One row. An input that is left out has the value that the net gives it."""
    found = {} if given is None else read_arrays(given, network, network.input_names, "input")
    row: list[Number] = []
    for node in network.inputs:
        if node.name not in found and node.given is None:
            hint = f"give {spelt('input')}, or a value in the net, as in: input {node.name} = […]"
            raise error(f"no value is given for '{node.name}'", hint=hint)
        row += node.given.entries if node.given and node.name not in found else found[node.name]
    return row
