"""The Boolean function that a net computes."""

from itertools import product
from typing import NamedTuple

from netlang.analysis.boolean import Search
from netlang.errors import NetlangError
from netlang.interpreter.check import is_on
from netlang.interpreter.forward import Evaluation, forward
from netlang.ir.complete import CompleteNet
from netlang.ir.network import Network
from netlang.maths.formula import Formula, Operation, Variable, apply, names_in

MOST_INPUTS = 8


class Logic(NamedTuple):
    formula: Formula
    name: str | None  # such as XOR or majority


def has_truth_table(network: Network) -> bool:
    are_bits = all(set(node.values) in ({0, 1}, {-1, 1}) for node in network.inputs)
    return are_bits and len(network.inputs) <= MOST_INPUTS


def logic(net: CompleteNet) -> dict[str, Logic]:
    """Of each output that is on or off on every row, as `expect` understands that."""
    network = net.network
    rows = list(product(*(sorted(set(node.values)) for node in network.inputs)))
    tables = dict.fromkeys(network.outputs, 0)
    for position, row in enumerate(rows):
        try:
            evaluation = forward(net, row)
        except NetlangError:  # with no value on a row, it is no function of these bits
            return {}
        tables = {
            name: table | is_on(evaluation, net.neuron(name)) << position
            for name, table in tables.items()
            if _is_on_or_off(evaluation, name)
        }
        if not tables:
            return {}
    search = Search(network.input_names)
    found = {}
    for name, table in tables.items():
        formula = _in_levels(search.shortest(table), net.neuron(name).activation.off, network)
        found[name] = Logic(formula, _name(formula))
    return found


def _is_on_or_off(evaluation: Evaluation, name: str) -> bool:
    activation, value = evaluation.net.neuron(name).activation, evaluation.values[name]
    return activation.squashes or (not isinstance(value, float) and value in (1, activation.off))


def _in_levels(formula: Formula, off: int, network: Network) -> Formula:
    """A bare number or input is taken at its value, so its false must be the output's false."""
    if isinstance(formula, Variable):
        node = network.inputs[network.index[formula.name]]
        return formula if off in node.values else formula > 0
    return off if formula == 0 else formula


def _name(formula: Formula) -> str | None:
    inputs = tuple(map(Variable, names_in(formula)))
    if len(inputs) > 2 and formula == apply("xor", *inputs):
        return "parity"
    if formula == apply(">=", apply("count", *inputs), len(inputs) // 2 + 1):
        return "majority"
    for gate, name in (("and", "NAND"), ("or", "NOR")):
        if formula == apply("not", apply(gate, *inputs)):
            return name
    if isinstance(formula, Operation) and formula.operands == inputs:
        return str(formula.operator).upper()
    return None
