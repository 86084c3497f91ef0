"""The forward pass, as on paper. The NumPy code in batch/ is tested against this."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from netlang.errors import NetlangError, error, listing
from netlang.interpreter.ties import Tie, ties_in
from netlang.ir.complete import CompleteNet, CompleteNeuron
from netlang.ir.network import Network
from netlang.maths.activations import layer_outputs
from netlang.maths.arithmetic import LONGEST, Real, dot, is_finite, length, real
from netlang.maths.numbers import Number, simplest, spell, to_float
from netlang.maths.primitives import evaluate

ROUNDING = 2.0**-51  # the relative error that one term may bring into a sum of floats


class Evaluation(NamedTuple):
    net: CompleteNet
    values: dict[str, Real]  # of every input and neuron
    sums: dict[str, Real]
    too_long: list[str]  # the neurons whose exact value had so many digits that it was rounded

    @property
    def network(self) -> Network:
        return self.net.network

    @property
    def outputs(self) -> dict[str, Real]:
        return {name: self.values[name] for name in self.network.outputs}

    @property
    def ties(self) -> tuple[Tie, ...]:
        return tuple(ties_in(self.net, self.sums, self.values))


def forward(net: CompleteNet, row: Sequence[Number]) -> Evaluation:
    values = dict(zip(net.network.input_names, map(real, row), strict=True))
    sums: dict[str, Real] = {}
    too_long = []
    try:
        for column in net.columns:
            for neuron in column:
                sums[neuron.name] = _finite(sum_of(neuron, net, values), neuron)
            for neuron in column:
                if not neuron.softmax:
                    value = neuron.activation(sums[neuron.name])
                    if length(value) > LONGEST:
                        value = to_float(value)
                        too_long.append(neuron.name)
                    values[neuron.name] = _finite(value, neuron)
                elif neuron.name not in values:  # the first of a group works out all of it
                    shares = layer_outputs(neuron.activation, [sums[n] for n in neuron.softmax])
                    values.update(zip(neuron.softmax, shares, strict=True))
    except NetlangError as fault:
        raise on_row(fault, net.network, neuron.name, values) from None
    return Evaluation(net, values, sums, too_long)


def sum_of(neuron: CompleteNeuron, net: CompleteNet, values: Mapping[str, Real]) -> Real:
    """z = b + Σ w·x, or for a formula node, whatever its formula says."""
    if neuron.formula is not None:
        return evaluate(neuron.formula, scope(neuron, net, values))
    inputs = [values[source] for source in neuron.sources]
    total = dot((neuron.bias, *neuron.weights), (1, *inputs))
    if neuron.activation.is_threshold and _is_rounding_error(total, neuron.weights, inputs):
        return 0.0
    return total


def scope(neuron: CompleteNeuron, net: CompleteNet, values: Mapping[str, Real]) -> dict[str, Real]:
    """What each name in a formula node's formula stands for."""
    numbers = net.network.neuron(neuron.name).named_in_formula()
    named = {name: real(net.network.named[name]) for name in numbers}
    return named | {source: values[source] for source in neuron.sources}


def on_row(
    fault: NetlangError, network: Network, neuron: str, values: Mapping[str, Real]
) -> NetlangError:
    """The fault with its row, and at its neuron if it has no nearer place."""
    (found,) = fault.diagnostics
    row = [f"{name} = {spell(simplest(Fraction(values[name])))}" for name in network.input_names]
    message = f"{found.message}, where {listing(row)}"
    return error(message, found.span or network.places.get(neuron), found.hint)


def _is_rounding_error(total: Real, weights: Sequence[Number], inputs: Sequence[Real]) -> bool:
    """Whether so little is left of a sum of floats that its sign means nothing."""
    if not isinstance(total, float) or not is_finite(total):
        return False
    pairs = zip(weights, inputs, strict=True)
    rounded = [to_float(w) * x for w, x in pairs if isinstance(x, float) and w != 0]
    size = abs(total - sum(rounded)) + sum(map(abs, rounded))
    return abs(total) <= ROUNDING * (len(rounded) + 1) * size


def _finite(value: Real, neuron: CompleteNeuron) -> Real:
    if not is_finite(value):
        hint = "floats end near 1e308; use smaller inputs or weights"
        raise error(f"the sum at '{neuron.name}' is too large to work out", hint=hint)
    return value
