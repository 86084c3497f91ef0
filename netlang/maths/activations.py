"""The activation functions. What each one means is stated here and nowhere else."""

from collections.abc import Sequence
from decimal import Decimal
from math import exp, tanh
from typing import NamedTuple

from netlang.errors import Span, error, one_of
from netlang.maths.numbers import Number


class Activation(NamedTuple):
    """A threshold has `levels`, a ramp has a `slope`, and the rest are smooth curves."""

    name: str
    levels: tuple[int, int, int] | None = None  # the output below 0, at 0 and above 0
    slope: Number | None = None  # below 0; above 0 a ramp passes its sum on unchanged
    off: int = 0  # the output that stands for false; true is always 1

    @property
    def is_threshold(self) -> bool:
        return self.levels is not None

    @property
    def is_smooth(self) -> bool:
        return self.levels is None and self.slope is None


ACTIVATIONS = {
    activation.name: activation
    for activation in (
        Activation("step", levels=(0, 0, 1)),
        Activation("step_ge", levels=(0, 1, 1)),
        Activation("sign", levels=(-1, -1, 1), off=-1),
        Activation("sign_ge", levels=(-1, 1, 1), off=-1),
        Activation("signum", levels=(-1, 0, 1), off=-1),
        Activation("sigmoid"),
        Activation("tanh", off=-1),
        Activation("relu", slope=0),
        Activation("leaky_relu", slope=Decimal("0.01")),
        Activation("linear", slope=1),
        Activation("softmax"),
    )
}

ALIASES = {
    "heaviside": "step_ge",
    "hardlim": "step_ge",
    "hardlims": "sign_ge",
    "logistic": "sigmoid",
    "identity": "linear",
}


def activation_named(name: str, span: Span | None = None) -> Activation:
    key = ALIASES.get(name.lower(), name.lower())
    if key not in ACTIVATIONS:
        hint = one_of(name, list(ACTIVATIONS), "activations")
        raise error(f"unknown activation '{name}'", span, hint)
    return ACTIVATIONS[key]


def sigmoid(z: float) -> float:
    # Far to the left exp(-z) overflows, and the curve equals exp(z) to every digit.
    return 1.0 / (1.0 + exp(-z)) if z > -700.0 else exp(z)


def softmax(sums: Sequence[float]) -> list[float]:
    largest = max(sums)  # taking it off changes nothing, and keeps exp from overflowing
    powers = [exp(z - largest) for z in sums]
    total = sum(powers)
    return [power / total for power in powers]


CURVES = {"sigmoid": sigmoid, "tanh": tanh}
