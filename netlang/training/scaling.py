"""Learning on standardised inputs and targets, and folding the scaling back into the weights."""

from collections import Counter
from collections.abc import Callable, Collection
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from netlang.data.dataset import Dataset
from netlang.engine.integers import Array
from netlang.engine.loss import SQUARED
from netlang.errors import error
from netlang.ir.lowering import before_activation
from netlang.ir.network import Network, Neuron, Parameter, Slot, parameter_in
from netlang.maths.numbers import Number, exact, simplest, to_float
from netlang.options.hosts import spelt
from netlang.training.recipe import Recipe


class Scale(NamedTuple):
    """A value x becomes (x − mean) · gain. Both are short decimals, so the fold is exact."""

    mean: Decimal = Decimal(0)
    gain: Decimal = Decimal(1)


class Scaling:
    """It leaves alone what could be folded back only by changing a frozen or a shared number."""

    def __init__(self, network: Network, data: Dataset, recipe: Recipe) -> None:
        fixed = _fixed(network, recipe.frozen)
        unscaled, uncentred = set[str](), set[str]()
        for neuron in network.neurons:
            if not neuron.weights:  # which could take the scaling in
                unscaled.update(neuron.sources)
            if Slot(neuron.name) in fixed:  # only a bias can make up for a shift
                uncentred.update(neuron.sources)
        unscaled.update(slot.source for slot in fixed if slot.source)
        self.inputs = {
            name: _scale(name, column, is_centred=name not in uncentred)
            for name, column in zip(network.input_names, data.floats.T, strict=True)
            if name not in unscaled
        }
        self.targets: dict[str, Scale] = {}
        if recipe.is_chosen and recipe.loss == SQUARED:  # another loss may depend on the units
            for name, column in data.targets.items():
                neuron = network.neuron(name)
                if neuron.activation and _can_be_stretched(network, neuron, fixed):
                    is_centred = neuron.has_bias and neuron.activation.slope == 1
                    self.targets[name] = _scale(name, column, is_centred)

    def data(self, network: Network, raw: Dataset) -> Dataset:
        scales = [self.inputs.get(name, Scale()) for name in network.input_names]

        def exact_row(i: int) -> list[Number]:
            row = zip(raw.exact_row(i), scales, strict=True)
            return [(Fraction(x) - Fraction(s.mean)) * Fraction(s.gain) for x, s in row]

        means, gains = np.array(scales, float).T
        targets = dict(raw.targets)
        for name, scale in self.targets.items():
            targets[name] = (targets[name] - float(scale.mean)) * float(scale.gain)
        floats = (raw.floats - means) * gains
        return raw._replace(floats=floats, exact_row=exact_row, targets=targets)

    def network(self, network: Network, back: bool, rounds: bool = False) -> Network:
        """The same function, of scaled values, or with `back` of raw ones again."""
        kind: Any = _decimal if rounds else Fraction  # which is much slower
        inputs = {name: _line(scale, kind, not back) for name, scale in self.inputs.items()}
        targets = {name: _line(scale, kind, back) for name, scale in self.targets.items()}
        values: dict[Parameter, Number] = {}
        for neuron in network.neurons:
            stretch, lift = targets.get(neuron.name, (1, 0))
            shift = 0
            for slot, value in list(neuron.slots())[::-1]:  # so the bias comes last
                number = network.resolve(value)
                if number is None:
                    continue
                if slot.source in inputs:
                    factor, offset = inputs[slot.source]
                    new = kind(number) * factor * stretch
                    shift += kind(number) * offset
                elif slot.source is None and (shift or lift):
                    new = (kind(number) + shift) * stretch + lift
                elif stretch != 1 and number:
                    new = kind(number) * stretch
                else:
                    continue
                key, sign = parameter_in(slot, value)
                values[key] = exact(float(sign * new)) if rounds else simplest(sign * new)
        return network.bind(values)


def _line(scale: Scale, kind: Callable[[Number], Any], is_inverse: bool) -> tuple[Any, Any]:
    """The factor and the offset that take a raw value to a scaled one, or the inverse."""
    mean, gain = map(kind, scale)
    return (1 / gain, mean) if is_inverse else (gain, -mean * gain)


def _decimal(number: Number) -> Decimal:
    return Decimal(to_float(number) if type(number) is Fraction else number)  # type: ignore[arg-type]


def _scale(name: str, column: Array, is_centred: bool) -> Scale:
    with np.errstate(all="ignore"):
        if is_centred:
            mean, spread = float(column.mean()), float(column.std()) if np.ptp(column) else 1.0
        else:
            mean, spread = 0.0, float(np.sqrt((column**2).mean())) if column.any() else 1.0
    if not 1e-150 < spread < 1e150:
        raise error(f"the values of '{name}' are too extreme to scale", hint="use other units")
    short = round(mean, 3 - Decimal(spread).adjusted())
    return Scale(Decimal(repr(short)), Decimal(f"{1 / spread:.3g}"))


def _fixed(network: Network, frozen: Collection[Parameter]) -> dict[Slot, Parameter]:
    """The slots whose number is frozen, absent or shared."""
    if not frozen and not network.symbols:
        return {}  # which spares a large net the search
    uses = Counter(key for neuron in network.neurons for key in neuron.parameters())
    keys = {slot: parameter_in(slot, value)[0] for slot, value in network.slots()}
    return {slot: key for slot, key in keys.items() if key in frozen or uses[key] > 1}


def _can_be_stretched(network: Network, neuron: Neuron, fixed: Collection[Slot]) -> bool:
    """A ramp's output grows in step with its numbers. No other neuron may read it."""
    is_ramp = neuron.activation is not None and neuron.activation.slope is not None
    if not is_ramp or before_activation(neuron):
        return False
    own = [slot for slot, _ in neuron.slots() if slot.source or neuron.has_bias]
    is_read = any(neuron.name in other.sources for other in network.neurons)
    return not is_read and not any(slot in fixed for slot in own)


def require_scalable(network: Network, frozen: Collection[Parameter]) -> None:
    """For one who asks for scaling, an input that is left as it is would be a surprise."""
    scale, fixed = spelt("scale", True), _fixed(network, frozen)
    hint = f"scale the data yourself, or leave {scale} out"
    for neuron in network.neurons:
        inputs = [name for name in neuron.sources if not network.is_neuron(name)]
        if inputs and not neuron.weights:
            message = (
                f"{scale} folds into weights, but '{neuron.name}' has '{inputs[0]}' in a formula"
            )
            raise error(message, network.places.get(neuron.name), hint)
        moved = [Slot(neuron.name, name) for name in inputs]
        if moved and neuron.has_bias:
            moved.insert(0, Slot(neuron.name))
        if keys := [fixed[slot] for slot in moved if slot in fixed]:
            why = "frozen" if keys[0] in frozen else "shared"
            raise error(f"{scale} would have to change '{keys[0]}', which is {why}", hint=hint)
