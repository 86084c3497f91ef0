"""A net in whole numbers, so that a machine without fractions meets each tie.

A threshold answers the same when its sum is multiplied by a positive number. Whatever feeds one
passes such a factor on, and whatever else reads that divides it out again.
"""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from netlang.ir.complete import CompleteNeuron
from netlang.ir.lowering import sum_of
from netlang.maths.activations import Activation, z
from netlang.maths.domains import may_jump
from netlang.maths.evaluation import evaluate
from netlang.maths.formula import Formula, Variable, names_in
from netlang.maths.numbers import Number, over_one_denominator, simplest
from netlang.maths.scaling import FORMULAS, Scaled, Term, WholeFormulas, over, true_value

SCALED = "Some sums are scaled to whole numbers, so that rounding spoils no tie."


class Whole(NamedTuple):
    neurons: list[CompleteNeuron]
    factors: dict[str, int]  # each of these gives its true value times its factor
    too_long: list[CompleteNeuron]  # the thresholds whose numbers could not be made whole
    remark: str = ""  # for a reader of the code, who may wonder at its numbers


def tie_proof(
    neurons: Sequence[CompleteNeuron], numbers: Mapping[str, Number], largest: float
) -> Whole:
    """For floats that hold whole numbers up to `largest`. Halves and quarters need no help."""
    scaler = _Scaler(numbers, largest)
    deciding, named = _deciding(neurons), {neuron.name: neuron for neuron in neurons}
    for name in list(named):
        group = [named[member] for member in named[name].softmax or [name]]
        if name != group[0].name:
            continue
        if name in deciding:
            named.update((neuron.name, neuron) for neuron in scaler.scaled(group))
        else:
            named.update((neuron.name, scaler.unscaled(neuron)) for neuron in group)
    if all(bottom.bit_count() == 1 for bottom in scaler.kind.bottoms):
        return Whole(list(neurons), {}, scaler.too_long)
    scaled = list(named.values())
    return Whole(scaled, scaler.factors, scaler.too_long, SCALED if scaled != neurons else "")


def _deciding(neurons: Sequence[CompleteNeuron]) -> set[str]:
    """Those that can jump, and those that reach one through no curve."""
    deciding: set[str] = set()
    feeding: set[str] = set()
    for neuron in reversed(neurons):
        kind = neuron.activation
        jumps = kind.decides or may_jump(kind.function(sum_of(neuron)))
        if jumps or (neuron.name in feeding and not kind.squashes):
            deciding.add(neuron.name)
            feeding.update(neuron.sources)
    return deciding


class _Scaler:
    def __init__(self, numbers: Mapping[str, Number], largest: float) -> None:
        self.numbers, self.largest = numbers, largest
        self.kind = WholeFormulas(math.sqrt(largest))  # which leaves room for the values
        self.factors: dict[str, int] = {}
        self.too_long: list[CompleteNeuron] = []

    def unscaled(self, neuron: CompleteNeuron) -> CompleteNeuron:
        """Its true value, from sources that may come scaled."""
        if self.factors.keys().isdisjoint(neuron.sources):
            return neuron
        return self._times(neuron, 1)

    def scaled(self, group: list[CompleteNeuron]) -> list[CompleteNeuron]:
        """An argmax answers the same only when all its sums are multiplied alike."""
        first = group[0]
        if first.activation.is_threshold and first.formula is None:
            return [self._threshold(first)]
        factors = [self._factor(neuron) for neuron in group]
        if None in factors or (first.softmax and not first.activation.is_argmax):
            return [self._times(neuron, 1) for neuron in group]
        factor = math.lcm(*filter(None, factors))
        if first.activation.decides:
            return [self._times(neuron, factor) for neuron in group]
        match self.kind.call(first.activation.function, [Scaled(z, factor)]):
            case Scaled(top, bottom):
                if bottom > 1:
                    self.factors[first.name] = bottom
                if top.operator != first.activation.function:
                    curve = Activation(top.operator.name, curve=top.operator.body)
                    first = first._replace(activation=curve)
                return [self._times(first, factor)]
        return [self._times(first, 1)]

    def _threshold(self, neuron: CompleteNeuron) -> CompleteNeuron:
        """Numbers that are too large may still be small multiples of one number."""
        if factor := self._factor(neuron):
            return self._times(neuron, factor)
        tops, bottom = over_one_denominator(self._numbers(neuron))
        shared = math.gcd(*tops)
        if sum(map(abs, tops)) > int(self.largest) * shared:
            self.too_long.append(neuron)
            return self._times(neuron, 1)
        self.kind.bottoms.add(shared * bottom)
        return self._times(neuron, Fraction(bottom, shared))

    def _factor(self, neuron: CompleteNeuron) -> int | None:
        """What makes its total whole, if anything does."""
        if neuron.formula is not None:
            found = self._formula(neuron, neuron.formula)
            return found.bottom if isinstance(found, Scaled) else None
        tops, bottom = over_one_denominator(self._numbers(neuron))
        if sum(map(abs, tops)) > self.largest:
            return None
        self.kind.bottoms.add(bottom)
        return bottom

    def _times(self, neuron: CompleteNeuron, factor: int | Fraction) -> CompleteNeuron:
        if neuron.formula is None:
            bias, *weights = (simplest(number * factor) for number in self._numbers(neuron))
            return neuron._replace(bias=bias, weights=tuple(weights))
        found = self._formula(neuron, neuron.formula)
        if isinstance(found, Scaled) and factor % found.bottom == 0:
            return neuron._replace(formula=over(found, int(factor), FORMULAS))
        return neuron._replace(formula=true_value(found))

    def _numbers(self, neuron: CompleteNeuron) -> list[Fraction]:
        """Its bias, and its weights with the factors of their sources divided out."""
        pairs = zip(neuron.sources, neuron.weights, strict=True)
        return [Fraction(neuron.bias), *(Fraction(w) / self.factors.get(x, 1) for x, w in pairs)]

    def _formula(self, neuron: CompleteNeuron, formula: Formula) -> Term:
        values = {
            x: self.kind.number(self.numbers[x]) for x in names_in(formula) if x in self.numbers
        }
        values |= {x: Scaled(Variable(x), self.factors.get(x, 1)) for x in neuron.sources}
        return evaluate(formula, values, self.kind)
