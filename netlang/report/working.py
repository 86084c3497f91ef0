"""The worked solution: a line for each neuron, as a student would write it."""

import math
from collections.abc import Iterable

from netlang.document.notation import DOTS, Name, total
from netlang.document.numbers import as_number, in_full, significant
from netlang.document.tree import Equation, Equations
from netlang.interpreter.forward import Evaluation
from netlang.ir.complete import CompleteNeuron
from netlang.maths.formula import Formula, apply
from netlang.maths.numbers import Number, to_float
from netlang.report import ties

MOST_TERMS = 32
MOST_POWERS = 10  # under a softmax
LARGEST_GAIN = 1e12


class Working:
    def __init__(self, evaluation: Evaluation, digits: int) -> None:
        self._evaluation, self._digits = evaluation, digits
        self._is_near = dict(evaluation.ties)
        # A value that meets a large weight needs more places, or the next line would not add up.
        self._gains = dict.fromkeys(evaluation.values, 1.0)
        for neuron in evaluation.net.neurons:
            shown = neuron.sources[:MOST_TERMS]
            for source, weight in zip(shown, neuron.weights, strict=False):
                gain = min(abs(to_float(weight)) * len(shown), LARGEST_GAIN)
                self._gains[source] = max(self._gains[source], gain)

    def of(self, names: Iterable[str]) -> Equations:
        return Equations([self._line(self._evaluation.net.neuron(name)) for name in names])

    def _line(self, neuron: CompleteNeuron) -> Equation:
        name, function = neuron.name, neuron.activation.name
        z, output = self._evaluation.sums[name], self._evaluation.values[name]
        on_sum = self._softmax(neuron) if neuron.softmax else apply(function, self._rounded(z))
        steps = [
            ("=", apply(function, self._sum(neuron))),
            (self._equals(z), on_sum),
            (self._equals(output), self._value(name)),
        ]
        if name not in self._is_near:
            return Equation(Name(name), steps)
        near = self._is_near[name]
        return Equation(Name(name), steps, f"a {ties.word(near)}", ties.remark(function, near))

    def _sum(self, neuron: CompleteNeuron) -> Formula:
        terms: list[Formula] = [
            apply("*", self._rounded(weight or 0), self._value(source))
            for weight, source in zip(neuron.weights, neuron.sources[:MOST_TERMS], strict=False)
        ]
        if len(neuron.sources) > MOST_TERMS:
            terms.append(DOTS)
        if neuron.bias != 0:
            terms.append(self._rounded(neuron.bias))
        return total(terms)

    def _softmax(self, neuron: CompleteNeuron) -> Formula:
        def power(name: str) -> Formula:
            return apply("exp", self._rounded(self._evaluation.sums[name]))

        powers = [power(other) for other in neuron.softmax[:MOST_POWERS]]
        if len(neuron.softmax) > MOST_POWERS:
            powers.append(DOTS)
        return apply("/", power(neuron.name), total(powers))

    def _value(self, name: str) -> Number:
        places = self._digits + math.ceil(math.log10(self._gains[name]))
        return as_number(significant(self._evaluation.values[name], self._digits, places))

    def _rounded(self, value: Number | float) -> Number:
        return as_number(significant(value or 0, self._digits))

    def _equals(self, value: Number | float) -> str:
        return "=" if in_full(value, self._digits) else "≈"
