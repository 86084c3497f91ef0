"""The Boolean function that a net computes."""

from itertools import product
from typing import NamedTuple

from netlang.analysis.boolean import Search
from netlang.engine.forward import Evaluation, Program
from netlang.errors import NetlangError
from netlang.ir.lowering import is_on
from netlang.ir.network import Network
from netlang.maths.evaluation import evaluate
from netlang.maths.formula import Formula, Operation, Variable, apply, names_in

MOST_INPUTS = 8


class Logic(NamedTuple):
    formula: Formula
    name: str | None  # such as XOR or majority


def has_truth_table(network: Network) -> bool:
    are_bits = all(set(node.values) in ({0, 1}, {-1, 1}) for node in network.inputs)
    return are_bits and len(network.inputs) <= MOST_INPUTS


def logic(program: Program) -> dict[str, Logic]:
    """Of each output that is on or off on every row, as `expect` understands that."""
    network = program.network
    rows = list(product(*(sorted(set(node.values)) for node in network.inputs)))
    tables = dict.fromkeys(network.outputs, 0)
    for position, row in enumerate(rows):
        try:
            evaluation = program.run(row)
        except NetlangError:  # with no value on a row, it is no function of these bits
            return {}
        tables = {
            name: table | int(evaluate(is_on(network.neuron(name)), evaluation.known)) << position
            for name, table in tables.items()
            if _is_on_or_off(evaluation, name)
        }
        if not tables:
            return {}
    search = Search(network.input_names)
    found = {}
    for name, table in tables.items():
        formula = _in_levels(search.shortest(table), network.neuron(name).off, network)
        found[name] = Logic(formula, _name(formula))
    return found


def _is_on_or_off(evaluation: Evaluation, name: str) -> bool:
    neuron, value = evaluation.network.neuron(name), evaluation.values[name]
    squashes = neuron.activation is not None and neuron.activation.squashes
    return squashes or (not isinstance(value, float) and value in (1, neuron.off))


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
