"""Learning on standardised inputs, and folding the scaling back into the weights."""

from collections import Counter
from collections.abc import Collection
from decimal import Decimal
from fractions import Fraction

import numpy as np

from netlang.data.dataset import Dataset
from netlang.errors import error
from netlang.ir.network import Network, Neuron, Parameter, Slot, parameter_in
from netlang.maths.numbers import Number, exact, simplest, to_float
from netlang.options.hosts import spelt
from netlang.training.flow import numbers_of


class Scaling:
    """An input x becomes (x − mean) · gain. Both are short decimals, so the fold is exact."""

    def __init__(self, network: Network, data: Dataset, frozen: Collection[Parameter]) -> None:
        uses = Counter(key for neuron in network.neurons for key in numbers_of(neuron))
        for neuron in network.neurons:
            if neuron.formula is not None:
                _require_no_inputs(network, neuron)
                continue
            bias, *weights = neuron.slots()
            moved = [(s, v) for s, v in weights if not network.is_neuron(s.source or "")]
            if moved and neuron.has_bias:
                moved.insert(0, bias)
            for key, _ in (parameter_in(*pair) for pair in moved):
                if key in frozen or uses[key] > 1:
                    why, scale = "frozen" if key in frozen else "shared", spelt("scale", True)
                    hint = f"scale the data yourself, or leave {scale} out"
                    raise error(f"{scale} would have to change '{key}', which is {why}", hint=hint)
        # Only a bias can make up for a shift, so what feeds a neuron without one is not centred.
        uncentred = {name for n in network.neurons if not n.has_bias for name in n.sources}
        self.means, self.gains = {}, {}
        for name, column in zip(network.input_names, data.floats.T, strict=True):
            with np.errstate(all="ignore"):
                if name in uncentred:
                    mean, spread = 0.0, float(np.sqrt((column**2).mean())) if column.any() else 1.0
                else:
                    mean, spread = column.mean(), float(column.std()) if np.ptp(column) else 1.0
            if not 1e-150 < spread < 1e150:
                message = f"the values of '{name}' are too extreme to scale"
                raise error(message, hint="use other units")
            self.gains[name] = Fraction(f"{1 / spread:.3g}")
            self.means[name] = round(Fraction(mean), 3 - Decimal(spread).adjusted())

    def data(self, raw: Dataset) -> Dataset:
        means, gains = list(self.means.values()), list(self.gains.values())

        def exact_row(i: int) -> list[Number]:
            row = zip(raw.exact_row(i), means, gains, strict=True)
            return [(Fraction(x) - mean) * gain for x, mean, gain in row]

        floats = (raw.floats - np.array(means, float)) * np.array(gains, float)
        return raw._replace(floats=floats, exact_row=exact_row)

    def network(self, network: Network, back: bool, rounds: bool = False) -> Network:
        """The same function, of scaled inputs, or with `back` of raw ones again."""
        values: dict[Parameter, Number] = {}
        for neuron in network.neurons:
            shift = Fraction(0)
            for slot, value in list(neuron.slots())[::-1]:  # so the bias comes last
                number = network.resolve(value)
                if number is None:
                    continue
                if slot.source in self.gains:
                    gain, mean = self.gains[slot.source], self.means[slot.source]
                    new = Fraction(number) * gain if back else Fraction(number) / gain
                    shift += -new * mean if back else Fraction(number) * mean
                elif slot == Slot(neuron.name) and shift:
                    new = Fraction(number) + shift
                else:
                    continue
                key, sign = parameter_in(slot, value)
                values[key] = exact(to_float(sign * new)) if rounds else simplest(sign * new)
        return network.bind(values)


def _require_no_inputs(network: Network, node: Neuron) -> None:
    if inputs := [name for name in node.sources if not network.is_neuron(name)]:
        scale = spelt("scale", True)
        message = f"{scale} folds into weights, but '{node.name}' has '{inputs[0]}' in a formula"
        hint = f"scale the data yourself, or leave {scale} out"
        raise error(message, network.places.get(node.name), hint)
