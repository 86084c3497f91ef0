"""What training on data chooses for itself: its rate, its batch and its scaling."""

import math
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from netlang import limits
from netlang.engine.entries import ends_of
from netlang.engine.integers import Array
from netlang.engine.loss import CROSS_ENTROPY, SQUARED
from netlang.errors import error, spelt
from netlang.formats.data.dataset import Dataset
from netlang.ir.lowering import before_activation
from netlang.ir.network import Network, Neuron, Parameter, Slot, by_node, parameter_in
from netlang.learn.arrays import fan_ins, times, weights_of_inputs
from netlang.learn.recipe import Recipe, started
from netlang.maths.activations import ACTIVATIONS
from netlang.maths.numbers import Number, exact, simplest, to_float
from netlang.options import TrainOptions

# What training on data chooses for itself, where the user has not said how to learn.
#
# The constants were found by trial on the tuning sets of tests/benchmarks/bench_train.py.

CURVE = 50  # numbers, at most, in a formula that is fitted by least squares
ARRAY_BATCH = 48  # a row of arrays is so much work that a larger batch is no quicker
TABLE = 32  # so few rows are there to be learnt by heart


class Patience(NamedTuple):
    updates: int  # in a round, at least
    share: float  # a round has stalled unless it lowers the loss by this share,
    amount: float  # and by this amount
    stalls: int  # so many end the training


def is_left_open(options: TrainOptions) -> bool:
    is_by_hand = options.trace or options.rate is not None or options.update is not None
    return options.data is not None and not is_by_hand


def chosen(recipe: Recipe, network: Network, rows: Dataset, options: TrainOptions) -> Recipe:
    count = len(rows.floats)
    recipe = recipe._replace(is_chosen=True)
    if recipe.counts_mistakes:
        is_truth_table = np.isin(rows.floats, (-1, 0, 1)).all()  # whose weights should stay short
        scale = not is_truth_table if options.scale is None else options.scale
        return recipe._replace(batch=math.ceil(count / 100), scale=scale)
    if options.loss is None and _are_yes_or_no(ends_of(network), rows):
        recipe = recipe._replace(loss=CROSS_ENTROPY)
    if _is_curve(network, recipe, options):
        return recipe._replace(optimizer="least squares", batch=count, shuffle=False)
    if options.decay is None:
        recipe = recipe._replace(decay_per_loss=_decay_per_loss(network, recipe, count))
    batches = math.ceil(count / _largest_batch(network, count))
    batch = math.ceil(count / batches)  # so the last is about as large as the others
    recipe = recipe._replace(scale=options.scale is not False)
    if options.optimizer == "sgd" or options.momentum is not None:
        batch = options.batch or min(batch, 16)  # its steps are short, so it needs many
        return recipe._replace(batch=batch, rate=_plain_rate(network, recipe, batch))
    calm = math.sqrt(min(1, (options.batch or batch) / batch))  # a smaller batch is noisier
    return recipe._replace(
        optimizer="adam",
        betas=options.betas or (Decimal("0.9"), Decimal("0.99")),
        rate=_short(_rate(network) * calm),
        batch=options.batch or batch,
    )


def _is_curve(network: Network, recipe: Recipe, options: TrainOptions) -> bool:
    """A formula's inputs cannot be scaled, and on raw ones descent stalls far from the fit."""
    of_descent = options.optimizer, options.betas, options.momentum, options.batch, options.decay
    if recipe.loss != SQUARED or options.scale or any(x is not None for x in of_descent):
        return False
    return (
        bool(network.formulas)
        and not network.has_arrays
        and not _hidden(network)
        and 0 < len(network.parameters.keys() - recipe.frozen) <= CURVE
    )


def may_be_stuck(network: Network, recipe: Recipe, rows: Dataset, losses: list[float]) -> bool:
    """Whether a small table is left unlearnt, which another start may mend."""
    if recipe.fits_curve:  # which may have many hollows, and is quick to fit
        return network.is_sketch
    is_small = len(rows.floats) <= TABLE and network.is_sketch and bool(_hidden(network))
    return is_small and losses[-1] > 0.05 * losses[0]


def patience_for(network: Network, recipe: Recipe, rows: int) -> Patience:
    """A batch that is smaller than was chosen makes the loss noisy, so its rounds are longer."""
    usual = _usual_patience(network, recipe, rows)
    smaller = min(rows, _largest_batch(network, rows)) / recipe.batch
    return usual._replace(updates=usual.updates * math.ceil(smaller / 2))


def _largest_batch(network: Network, rows: int) -> float:
    most = ARRAY_BATCH if network.has_arrays else 512
    return min(8 * math.sqrt(rows), most, max(1, limits.DATA.most // values_in(network)))


def _usual_patience(network: Network, recipe: Recipe, rows: int) -> Patience:
    amount = 0.004 if recipe.loss == CROSS_ENTROPY else 1e-5  # the first falls for ever
    if recipe.optimizer == "sgd":  # which gains slowly, however far there is to go
        return Patience(updates=150, share=0.01, amount=amount, stalls=3)
    if not _hidden(network):  # then there is one best set of numbers to home in on
        return Patience(updates=50, share=0.001, amount=amount / 100, stalls=8)
    if _width(network) <= 2:  # whose plot would show every flaw
        return Patience(updates=30, share=0.01, amount=amount, stalls=3)
    # With many inputs and few rows, a slow gain is mostly the noise being learnt.
    share = min(0.08, 0.008 * _width(network), 2.5 / math.sqrt(rows))
    return Patience(updates=20, share=share, amount=amount, stalls=3)


def started_for_data(network: Network, seed: int) -> Network:
    """Hidden neurons start bent within the data's range, and outputs start near a constant."""
    reaches = dict.fromkeys(network.outputs, 0.3)
    for neuron in _hidden(network):
        reaches[neuron.name] = 2.0 if _is_sigmoid(neuron) else 1.0
        if len(neuron.sources) <= 2 and not network.has_arrays:
            reaches[neuron.name] *= 1.5
    return started(network, seed, is_exact=False, reaches=reaches)


def with_live_outputs(network: Network, rows: Dataset) -> Network:
    """The net to work out gradients in. A relu output that is off on every row would stay so.

    Its stand-in is linear where next to no target is 0, and otherwise leaks a little.
    """
    read = {name for neuron in network.neurons for name in neuron.sources}

    def live(neuron: Neuron) -> Neuron:
        kind = neuron.activation
        if not kind or kind.slope != 0 or neuron.name in read or neuron.name not in rows.targets:
            return neuron
        is_mostly_on = (rows.targets[neuron.name] > 0).mean() > 0.95
        return neuron._replace(activation=ACTIVATIONS["linear" if is_mostly_on else "leaky_relu"])

    return replace(network, neurons=tuple(map(live, network.neurons)))


def _rate(network: Network) -> float:
    """Adam moves every weight by about the rate, so a sum of many moves further."""
    widest = _widest(network)
    rate = (
        0.3
        / math.sqrt(widest)
        / max(
            1,
            len({neuron.column for neuron in _hidden(network)})
            if network.has_arrays
            else len(network.columns) - 2,
        )
    )
    if all(map(_is_sigmoid, _hidden(network))):
        rate *= 2
    return rate


def _plain_rate(network: Network, recipe: Recipe, batch: int) -> Decimal:
    """Plain descent diverges once a step overshoots, and a sum of many does so sooner."""
    widest = _widest(network)
    rate = 0.4 / widest * math.sqrt(min(1, batch / 16))
    if recipe.loss == CROSS_ENTROPY or all(map(_is_sigmoid, network.neurons)):
        rate = 0.5 / math.sqrt(widest)  # their errors are bounded
    return _short(rate * math.sqrt(1 - recipe.momentum))


def _short(rate: float) -> Decimal:
    return Decimal(f"{rate:.1g}")


def _decay_per_loss(network: Network, recipe: Recipe, rows: int) -> float:
    """Noise keeps the loss high, and so gets decay, while an exact law is fitted without."""
    hidden = _hidden(network)
    if not hidden:
        return 0
    room = min(18, max(0, _width(network) - 2))  # for fitting noise
    per_row = min(1 / rows, rows / 80**2)  # a handful of rows is a table, to be learnt by heart
    strength = 1.4 if recipe.loss == CROSS_ENTROPY else 5.0
    if all(map(_is_sigmoid, hidden)):  # which need large weights to bend at all
        strength /= 5
    return strength * room * per_row


def _hidden(network: Network) -> list[Neuron]:
    """The nodes with weights of their own, but for the outputs."""
    outputs, arrays = set(network.outputs), fan_ins(network)
    weighted = (n for n in network.neurons if n.weights or arrays.keys() & n.named_in_formula())
    return [neuron for neuron in weighted if neuron.name not in outputs]


def _width(network: Network) -> int:
    return sum(math.prod(node.shape) for node in network.inputs)


def _widest(network: Network) -> int:
    """The most terms that a sum has."""
    return max(4, *(len(neuron.sources) for neuron in network.neurons), *fan_ins(network).values())


def values_in(network: Network) -> int:
    """How many one row takes."""
    return sum(math.prod(node.shape) for node in network.inputs + network.neurons)


def _is_sigmoid(neuron: Neuron) -> bool:
    return neuron.activation is not None and neuron.activation.name == "sigmoid"


def _are_yes_or_no(network: Network, rows: Dataset) -> bool:
    return all(
        _is_sigmoid(network.neuron(name)) and np.isin(targets, (0, 1)).all()
        for name, targets in rows.targets.items()
    )


# Learning on standardised inputs and targets, and folding the scaling back into the weights.


class ColumnScale(NamedTuple):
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
        self.targets: dict[str, ColumnScale] = {}
        if recipe.is_chosen and recipe.loss == SQUARED:  # another loss may depend on the units
            for name, column in data.targets.items():
                neuron = network.neuron(name)
                if neuron.activation and _can_be_stretched(network, neuron, fixed):
                    is_centred = neuron.has_bias and neuron.activation.slope == 1
                    self.targets[name] = _scale(name, column, is_centred)

    def data(self, network: Network, raw: Dataset) -> Dataset:
        entries = (node.name for node in network.inputs for _ in range(math.prod(node.shape)))
        scales = [self.inputs.get(name, ColumnScale()) for name in entries]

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


class ArrayScaling(Scaling):
    """All the entries of an input get one gain, and no shift, which padding would not share."""

    def __init__(self, network: Network, data: Dataset, recipe: Recipe) -> None:
        self._weights, self.targets = weights_of_inputs(network, recipe.frozen), {}
        columns = dict(
            zip(network.input_names, by_node(data.floats.T, network.inputs), strict=True)
        )
        self.inputs = {
            name: _scale(name, columns[name], is_centred=False) for name in self._weights
        }

    def network(self, network: Network, back: bool, rounds: bool = False) -> Network:
        gains = {
            name: float(scale.gain) ** (1 if back else -1) for name, scale in self.inputs.items()
        }
        return times(network, {w: gains[name] for name in gains for w in self._weights[name]})


def scaling_for(network: Network, data: Dataset, recipe: Recipe) -> Scaling:
    return (ArrayScaling if network.has_arrays else Scaling)(network, data, recipe)


def _line(scale: ColumnScale, kind: Callable[[Number], Any], is_inverse: bool) -> tuple[Any, Any]:
    """The factor and the offset that take a raw value to a scaled one, or the inverse."""
    mean, gain = map(kind, scale)
    return (1 / gain, mean) if is_inverse else (gain, -mean * gain)


def _decimal(number: Number) -> Decimal:
    return Decimal(to_float(number) if type(number) is Fraction else number)  # type: ignore[arg-type]


def _scale(name: str, column: Array, is_centred: bool) -> ColumnScale:
    with np.errstate(all="ignore"):
        if is_centred:
            mean, spread = float(column.mean()), float(column.std()) if np.ptp(column) else 1.0
        else:
            mean, spread = 0.0, float(np.sqrt((column**2).mean())) if column.any() else 1.0
    if not 1e-150 < spread < 1e150:
        raise error(f"the values of '{name}' are too extreme to scale", hint="use other units")
    short = round(mean, 3 - Decimal(spread).adjusted())
    return ColumnScale(Decimal(repr(short)), Decimal(f"{1 / spread:.3g}"))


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
    weighed = weights_of_inputs(network, frozen) if network.has_arrays else {}
    for neuron in network.neurons:
        inputs = [x for x in neuron.sources if not network.is_neuron(x) and x not in weighed]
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
