"""Whole numbers for a net's thresholds, so that a machine without fractions meets each tie.

A threshold answers the same when its sum is multiplied by a positive number. A ramp that feeds
one passes that factor on, and whatever reads the ramp divides it out again.
"""

import math
from fractions import Fraction
from typing import NamedTuple

from netlang.ir.complete import CompleteNet, CompleteNeuron
from netlang.ir.whole_formulas import scaled
from netlang.maths.activations import ACTIVATIONS, Activation
from netlang.maths.formula import (
    COMPARISONS,
    Formula,
    Operation,
    Variable,
    apply,
    parts,
    substituted,
)
from netlang.maths.lowering import lowered
from netlang.maths.numbers import Number, simplest


class Whole(NamedTuple):
    neurons: list[CompleteNeuron]
    factors: dict[str, int]  # each of these ramps gives its true value times its factor
    too_long: list[CompleteNeuron]  # the thresholds whose numbers could not be made whole


def made_whole(net: CompleteNet, largest: float = math.inf) -> Whole:
    """No neuron is scaled whose numbers would add up to more than `largest`."""
    most = math.sqrt(largest)  # of a formula's factor, which leaves room for its values
    written = [_with_tests_in_formula(neuron, net, most) for neuron in net.neurons]
    deciding = _deciding(written)
    factors: dict[str, int] = {}
    neurons, too_long = [], []
    by_name = {neuron.name: neuron for neuron in written}
    of_groups: dict[tuple[str, ...], int] = {}  # the one factor of each argmax
    for neuron in written:
        if neuron.name not in deciding and factors.keys().isdisjoint(neuron.sources):
            neurons.append(neuron)
            continue
        if neuron.activation.is_argmax and neuron.softmax not in of_groups:
            group = [by_name[name] for name in neuron.softmax]
            of_groups[neuron.softmax] = _shared(group, net, factors, largest)
        if neuron.formula is not None:
            formula = lowered(substituted(neuron.formula, _named(neuron, net)))
            found = scaled(formula, factors, most)
            if neuron.activation.is_threshold:
                formula = found.formula
            elif neuron.name in deciding and neuron.activation.slope is not None and found.is_whole:
                times = found.factor * Fraction(neuron.activation.slope).denominator
                formula = found.times(times)
                if times > 1:
                    factors[neuron.name] = times
            else:
                formula = found.times(of_groups.get(neuron.softmax, 1))
            neurons.append(neuron._replace(formula=formula))
            continue
        numbers = _numbers(neuron, factors)
        factor: Fraction | int | None = 1
        if neuron.activation.is_argmax:
            factor = of_groups[neuron.softmax]
        elif neuron.name in deciding:
            factor = _factor(numbers, neuron.activation, largest)
        if factor is None:
            factor = 1
            if neuron.activation.is_threshold:
                too_long.append(neuron)
        if factor > 1 and not neuron.activation.decides:
            factors[neuron.name] = int(factor)
        bias, *weights = (simplest(number * factor) for number in numbers)
        neurons.append(neuron._replace(bias=bias, weights=tuple(weights)))
    return Whole(neurons, factors, too_long)


def _numbers(neuron: CompleteNeuron, factors: dict[str, int]) -> list[Fraction]:
    """Its bias, and its weights with the factors of their sources divided out."""
    pairs = zip(neuron.sources, neuron.weights, strict=True)
    return [Fraction(neuron.bias), *(Fraction(w) / factors.get(x, 1) for x, w in pairs)]


def _shared(
    group: list[CompleteNeuron], net: CompleteNet, factors: dict[str, int], largest: float
) -> int:
    """An argmax answers the same only when all its sums are multiplied alike."""
    numbers = []
    for neuron in group:
        if neuron.formula is None:
            numbers += _numbers(neuron, factors)
        else:
            formula = lowered(substituted(neuron.formula, _named(neuron, net)))
            numbers.append(Fraction(1, scaled(formula, factors, math.sqrt(largest)).factor))
    factor = math.lcm(*(number.denominator for number in numbers))
    return factor if factor * sum(map(abs, numbers)) <= largest else 1


def _factor(
    numbers: list[Fraction], activation: Activation, largest: float
) -> Fraction | int | None:
    size = sum(map(abs, numbers))
    factor: Fraction | int = math.lcm(*(number.denominator for number in numbers))
    if activation.slope is not None:  # what it gives below 0 must be whole too
        factor *= Fraction(activation.slope).denominator
    elif factor * size > largest:
        factor = Fraction(factor, math.gcd(*(number.numerator for number in numbers)))
    return factor if factor * size <= largest else None


def _named(neuron: CompleteNeuron, net: CompleteNet) -> dict[str, Number]:
    names = net.network.neuron(neuron.name).named_in_formula()
    return {name: net.network.named[name] for name in names}


def _compares(formula: Formula | None) -> bool:
    if formula is None:
        return False
    operators = (part.operator for part in parts(lowered(formula)) if isinstance(part, Operation))
    return any(operator in (*COMPARISONS, "if", "mod") for operator in operators)


def _with_tests_in_formula(neuron: CompleteNeuron, net: CompleteNet, most: float) -> CompleteNeuron:
    """An activation of the net's own may jump anywhere, so it is scaled along with its sum."""
    kind = neuron.activation
    if ACTIVATIONS.get(kind.name) == kind or kind.slope is not None:
        return neuron
    function = kind.function
    numbers = neuron.bias, *neuron.weights
    if not _compares(function.body) or any(Fraction(n).denominator > most for n in numbers):
        return neuron
    total = neuron.formula
    if total is None:
        terms = (w * Variable(x) for w, x in zip(neuron.weights, neuron.sources, strict=True))
        total = apply("+", *terms, neuron.bias)
    linear = ACTIVATIONS["linear"]
    return neuron._replace(formula=function(total), weights=(), bias=0, activation=linear)


def _deciding(neurons: list[CompleteNeuron]) -> set[str]:
    """The thresholds and comparisons, and the ramps that reach one through no curve."""
    deciding: set[str] = set()
    sources: set[str] = set()
    for neuron in reversed(neurons):
        is_ramp = neuron.activation.slope is not None
        jumps = neuron.activation.decides or _compares(neuron.formula)
        if jumps or (is_ramp and neuron.name in sources):
            deciding.add(neuron.name)
            sources.update(neuron.sources)
    return deciding
