"""How many nodes and numbers a net has, and what its linear neurons add up to."""

from collections.abc import Sequence
from typing import NamedTuple

from netlang.engine.forward import Program, plain
from netlang.engine.reverse import reverse, slope_name
from netlang.ir.network import Network, Neuron, parameter_in
from netlang.maths.evaluation import Kind, evaluate_all
from netlang.maths.formula import Formula, Variable, apply
from netlang.maths.numbers import Number, Real, halves

# How many nodes and numbers a net has.


class Size(NamedTuple):
    """A generic net has formulas such as n·m where any other has whole numbers."""

    shape: list[Formula]  # the nodes in each column
    weight_terms: list[Formula]  # for each column that has weights, such as 3·4
    bias_terms: list[Formula]
    weights: int | None
    biases: int | None
    in_formulas: int  # the named numbers of formula nodes
    distinct: int  # of all three kinds, where a name counts once however often it is used


def size(network: Network) -> Size:
    weight_terms, bias_terms = [], []
    for column in network.columns[1:]:
        neurons = list(map(network.neuron, column))
        weight_terms += _weight_terms([n for n in neurons if n.weights], network)
        if biased := tuple(n.name for n in neurons if n.has_bias):
            bias_terms.append(_count(biased, network))
    shape = [_count(column, network) for column in network.columns]
    named = {name for neuron in network.neurons for name in neuron.named_in_formula()}
    if network.generic:
        return Size(shape, weight_terms, bias_terms, None, None, len(named), 0)
    weights = sum(len(neuron.weights) for neuron in network.neurons)
    biases = sum(n.has_bias for n in network.neurons)
    distinct = weights + biases
    if network.symbols:
        in_use = (
            parameter_in(slot, value)[0]
            for slot, value in network.slots()
            if slot.source is not None or network.neuron(slot.neuron).has_bias
        )
        distinct = len(named.union(in_use))
    return Size(shape, weight_terms, bias_terms, weights, biases, len(named), distinct)


def _weight_terms(neurons: list[Neuron], network: Network) -> list[Formula]:
    """Sources × neurons, for each set of neurons that have equally many sources."""
    alike: dict[Formula, list[str]] = {}
    for neuron in neurons:
        alike.setdefault(_count(neuron.sources, network), []).append(neuron.name)
    return [apply("*", each, _count(tuple(names), network)) for each, names in alike.items()]


def _count(names: tuple[str, ...], network: Network) -> Formula:
    """x1..xn are n nodes, and x0..xn are n + 1."""
    letters: list[Formula] = []
    rest = len(names)
    for first, _, last in network.generic:
        if last in names:
            stem = first.rstrip("0123456789")
            letters.append(Variable(last.removeprefix(stem)))
            rest -= 2 + int(first.removeprefix(stem))
    terms = [*letters, rest] if rest or not letters else letters
    return terms[0] if len(terms) == 1 else apply("+", *terms)


# Linear neurons, however many, add up to one weighted sum of the inputs.

CONSTANT, LINEAR, CURVED = 0, 1, 2  # degrees


class Affine(NamedTuple):
    weights: dict[str, Real]
    bias: Real


def is_linear(program: Program) -> bool:
    given = dict.fromkeys(program.numbers, CONSTANT)
    given |= dict.fromkeys(program.network.input_names, LINEAR)
    return max(evaluate_all(program.equations, given, _Degrees()).values()) < CURVED


def collapsed(program: Program) -> dict[str, Affine]:
    """Of a linear net. An output's bias is its value at 0, and its weights are its gradient."""
    inputs = program.network.input_names
    at_zero, found = program.run([0] * len(inputs)), {}
    for output, bias in at_zero.outputs.items():
        slopes = at_zero.also(reverse(program.equations, {output: 1}, inputs))
        found[output] = Affine({name: plain(slopes[slope_name(name)]) for name in inputs}, bias)
    return found


class _Degrees(Kind[int]):
    def number(self, number: Number) -> int:
        return CONSTANT

    def apply(self, operator: str, operands: Sequence[int]) -> int:
        if operator in ("+", "-"):
            return max(operands)
        if operator == "dot":
            return max(weight + value for weight, value in halves(operands))
        if operator == "*" or (operator == "/" and operands[1] == CONSTANT):
            return min(CURVED, sum(operands))
        return CURVED if any(operands) else CONSTANT
