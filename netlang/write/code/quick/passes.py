"""The forward and backward passes of interpreter/, step for step, as lines of Python."""

from collections.abc import Callable, Sequence
from typing import Any

from netlang.interpreter.forward import ROUNDING
from netlang.interpreter.loss import CROSS_ENTROPY, slope_of
from netlang.interpreter.question import Question, numbers_of
from netlang.ir.complete import CompleteNet, CompleteNeuron
from netlang.ir.names import Names
from netlang.ir.network import Parameter, parameter_in
from netlang.maths.calculus import derivative
from netlang.write.code.quick.lines import Exact, Lines, Rounded, Unsuitable, Value, constant

# More weights would take seconds to compile, and hundreds of megabytes.
MOST_WEIGHTS = 120_000
MOST_FOR_A_GRADIENT = 20_000


class Passes:
    """A row holds the inputs, and then any targets. At the places `rounded` it holds floats."""

    def __init__(self, net: CompleteNet, width: int, rounded: Sequence[int] = ()) -> None:
        self._size = sum(len(neuron.sources) for neuron in net.neurons)
        if self._size > MOST_WEIGHTS:
            raise Unsuitable
        inputs = net.network.input_names
        self.net, self.lines = net, Lines(width, has_floats=bool(rounded))
        self.values: dict[str, Value] = dict(zip(inputs, self.lines.row, strict=False))
        self.values.update((inputs[i], Rounded(f"x{i}")) for i in rounded)
        self.targets = self.lines.row[len(inputs) :]
        self.sums: dict[str, Value] = {}
        for column in net.columns:
            self.sums.update((neuron.name, self._sum(neuron)) for neuron in column)
            for neuron in column:
                self.values[neuron.name] = self._value(neuron)
        self._require_finite([*self.sums.values(), *self.values.values()])

    def outputs(self) -> Callable[..., Any]:
        return self.lines.compiled({name: self.values[name] for name in self.net.network.outputs})

    def gradient(self, question: Question) -> Callable[..., Any]:
        """It gives the derivative by each number's name, and under None the value itself."""
        lines, network, of, loss = self.lines, self.net.network, question.nodes, question.loss
        if loss == CROSS_ENTROPY or network.softmax_groups or self._size > MOST_FOR_A_GRADIENT:
            raise Unsuitable
        seeds: dict[str, Value] = {}
        if loss is None:
            value, seeds[of[0]] = self.values[of[0]], constant(1)
        else:
            terms = []
            for name, target in zip(of, self.targets, strict=True):
                known = {"t": target, "o": self.values[name]}
                terms.append(lines.evaluate(loss.formula, known))
                seeds[name] = lines.evaluate(slope_of(loss), known)
            value = lines.add(*terms)
        slopes, names = self._backward(seeds), Names(network)
        results: dict[str | None, Value] = {None: value}
        for number in numbers_of(network):
            called = names.of(number)
            results[called.place] = lines.multiply(constant(called.sign), slopes[number])
        self._require_finite(list(results.values()))
        return lines.compiled(results)

    def _sum(self, neuron: CompleteNeuron) -> Value:
        lines = self.lines
        if neuron.formula is not None:
            total = lines.evaluate(neuron.formula, self._scope(neuron))
            if neuron.activation.is_threshold and isinstance(total, Rounded):
                lines.give_up_if(f"abs({total.code}) < 1e-9")
            return total
        pairs = zip(neuron.weights, neuron.sources, strict=True)
        terms = [lines.multiply(constant(w), self.values[x]) for w, x in pairs if w != 0]
        exact = lines.add(constant(neuron.bias), *(t for t in terms if isinstance(t, Exact)))
        rounded = [term for term in terms if isinstance(term, Rounded)]
        if not rounded:
            return exact
        total = lines.add(exact, lines.add(*rounded))
        if neuron.activation.is_threshold:  # twice the margin within which `forward` sees a tie
            sizes = ", ".join(f"abs({lines.rounded(term)})" for term in (exact, *rounded))
            margin = 2 * ROUNDING * (len(rounded) + 1)
            lines.give_up_if(f"abs({lines.rounded(total)}) <= {margin} * sum(({sizes}))")
        return total

    def _value(self, neuron: CompleteNeuron) -> Value:
        lines = self.lines
        if neuron.activation.is_argmax:
            raise Unsuitable
        if not neuron.softmax:
            return lines.evaluate(neuron.activation.function.body, {"z": self.sums[neuron.name]})
        sums = ", ".join(lines.real(self.sums[name]) for name in neuron.softmax)
        shares = lines.let(f"softmax([{sums}])")
        return Rounded(lines.let(f"{shares}[{neuron.softmax.index(neuron.name)}]"))

    def _scope(self, neuron: CompleteNeuron) -> dict[str, Value]:
        network = self.net.network
        names = network.neuron(neuron.name).named_in_formula()
        named: dict[str, Value] = {name: constant(network.named[name]) for name in names}
        return named | {source: self.values[source] for source in neuron.sources}

    def _backward(self, seeds: dict[str, Value]) -> dict[Parameter, Value]:
        lines, network, zero = self.lines, self.net.network, constant(0)
        needed, nodes = network.needed_for(seeds), dict(seeds)
        deltas: dict[str, Value] = dict.fromkeys(self.sums, zero)
        numbers: dict[Parameter, Value] = dict.fromkeys(network.symbols, zero)
        for column in reversed(self.net.columns):
            for neuron in (neuron for neuron in column if neuron.name in needed):
                known = {"z": self.sums[neuron.name], "a": self.values[neuron.name]}
                prime = lines.evaluate(neuron.activation.prime, known)
                delta = lines.add(lines.multiply(nodes.get(neuron.name, zero), prime))
                deltas[neuron.name] = delta
                for name, slope in self._slopes(neuron).items():
                    share = lines.multiply(slope, delta)
                    if network.is_neuron(name):
                        nodes[name] = lines.add(nodes.get(name, zero), share)
                    elif name not in self.values:
                        numbers[name] = lines.add(numbers[name], share)
        for slot, written in network.slots():
            parameter, sign = parameter_in(slot, written)
            signal = constant(1) if slot.source is None else self.values[slot.source]
            share = lines.multiply(constant(sign), deltas[slot.neuron], signal)
            numbers[parameter] = lines.add(numbers.get(parameter, zero), share)
        return numbers

    def _slopes(self, neuron: CompleteNeuron) -> dict[str, Value]:
        if neuron.formula is None:
            return dict(zip(neuron.sources, map(constant, neuron.weights), strict=True))
        known = self._scope(neuron)
        return {x: self.lines.evaluate(derivative(neuron.formula, x), known) for x in known}

    def _require_finite(self, values: Sequence[Value]) -> None:
        if rounded := [value.code for value in values if isinstance(value, Rounded)]:
            self.lines.give_up_if(f"not isfinite(sum([{', '.join(dict.fromkeys(rounded))}]))")
