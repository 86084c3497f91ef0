"""The neurons whose output hangs on a convention, since their sums do not decide it."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from netlang.ir.complete import CompleteNet
from netlang.maths.activations import leaders
from netlang.maths.arithmetic import Real


class Tie(NamedTuple):
    """A threshold neuron whose sum is 0, or for a near tie, too close to 0 to tell.

    Under argmax, it is the neuron that won by coming first among equal sums.
    """

    neuron: str
    near: bool = False


def ties_in(
    net: CompleteNet, sums: Mapping[str, Real], values: Mapping[str, Real]
) -> Iterator[Tie]:
    for neuron in net.neurons:
        if neuron.activation.is_threshold and sums[neuron.name] == 0:
            yield Tie(neuron.name, near=isinstance(sums[neuron.name], float))
        elif neuron.activation.is_argmax and values[neuron.name] == 1:
            rivals = [sums[name] for name in neuron.softmax]
            largest = [rivals[i] for i in leaders(rivals)]
            if len(largest) > 1:
                yield Tie(neuron.name, near=float in map(type, largest))
