"""The activations. Each is one entry here, from which it is run, trained, drawn and exported."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from netlang.errors import NEAR, Span, closest, error, listing
from netlang.maths.calculus import RESULT, slope_at
from netlang.maths.evaluation import evaluate
from netlang.maths.formula import Formula, Function, Variable, apply
from netlang.maths.numbers import Number, Real, to_float
from netlang.maths.primitives import exp, if_, log

z, a = Variable("z"), Variable(RESULT)  # a neuron's sum, and its output


@dataclass(frozen=True)
class Activation:
    """A threshold has `levels`, a ramp has a `slope`, and any other a `curve`."""

    name: str
    levels: tuple[int, int, int] | None = None  # the output below 0, at 0 and above 0
    slope: Number | None = None  # below 0; above 0 a ramp passes its sum on unchanged
    curve: Formula = z
    derivative: Formula | None = None  # in z and a, if that is neater than what the rules give
    far_out: Formula | None = None  # the derivative where `derivative` would cancel its digits
    is_smooth: bool = False  # its curve has pieces, but they meet with one slope
    steepest: float | None = None  # a bound on its slope, if it has a value everywhere and no jump
    off: int = 0  # the output that stands for false; true is always 1
    squashes: bool = False  # it only nears `off` and 1, so it counts as on or off by the nearer
    of_layer: bool = False  # it needs all the sums of a layer, so it has no curve of its own

    @property
    def is_argmax(self) -> bool:
        """Neurons with a `softmax` group share 1 among them, unless this says that one takes it."""
        return self.of_layer and self.name == "argmax"

    @property
    def is_threshold(self) -> bool:
        return self.levels is not None

    @property
    def decides(self) -> bool:
        """Its output is an exact choice, which jumps, and which can meet a tie."""
        return self.is_threshold or self.is_argmax

    @cached_property
    def function(self) -> Function:
        """The activation as a formula in z."""
        if self.is_argmax:
            hint = "use softmax, its smooth cousin"
            raise error("this needs a curve, but argmax picks one neuron of a layer", hint=hint)
        if self.levels is not None:
            return Function(self.name, ("z",), _steps(*self.levels), is_threshold=True)
        if self.slope == 0:
            return Function(self.name, ("z",), apply("max", z, 0), derivative=z > 0, steepest=1)
        if self.slope is not None:
            body = z if self.slope == 1 else if_(z > 0, z, self.slope * z)
            return Function(self.name, ("z",), body, steepest=max(1, abs(to_float(self.slope))))
        known = self.derivative, self.far_out, self.is_smooth
        return Function(self.name, ("z",), self.curve, *known, steepest=self.steepest)

    @cached_property
    def prime(self) -> Formula:
        """Its derivative, as a formula in z and a."""
        return slope_at(self.function, z, a)

    def __hash__(self) -> int:
        return hash(self.name)  # neurons are grouped by it, and a formula is slow to hash

    def __call__(self, total: Real) -> Real:
        return evaluate(self.function.body, {"z": total})


def _steps(below: int, at_zero: int, above: int) -> Formula:
    if at_zero == below:
        return if_(z > 0, above, below)
    if at_zero == above:
        return if_(z < 0, below, above)
    return if_(z > 0, above, if_(z < 0, below, at_zero))


def _clipped(lowest: int) -> Formula:
    return apply("min", apply("max", z, lowest), 1)


def _bell(total: Formula) -> Formula:
    """The slope of the sigmoid, with no subtraction and no overflow."""
    small = exp(-apply("abs", total))
    return small / (1 + small) ** 2


_LOGISTIC = 1 / (1 + exp(-z))
_PRIMITIVE_CURVES = ("abs", "exp", "log", "sqrt", "sin", "cos", "erf")

ACTIVATIONS = {
    activation.name: activation
    for activation in (
        Activation("step", levels=(0, 0, 1)),
        Activation("step_ge", levels=(0, 1, 1)),
        Activation("sign", levels=(-1, -1, 1), off=-1),
        Activation("sign_ge", levels=(-1, 1, 1), off=-1),
        Activation("signum", levels=(-1, 0, 1), off=-1),
        Activation(
            "sigmoid",
            curve=_LOGISTIC,
            derivative=a * (1 - a),
            far_out=_bell(z),
            steepest=1,
            squashes=True,
        ),
        Activation(
            "tanh",
            curve=apply("tanh", z),
            derivative=1 - a**2,
            far_out=4 * _bell(2 * z),
            steepest=1,
            off=-1,
            squashes=True,
        ),
        Activation("relu", slope=0),
        Activation("leaky_relu", slope=Decimal("0.01")),
        Activation("linear", slope=1),
        Activation("satlin", curve=_clipped(0), derivative=apply("and", z > 0, z < 1), steepest=1),
        Activation(
            "satlins", curve=_clipped(-1), derivative=apply("abs", z) < 1, steepest=1, off=-1
        ),
        # log(1 + exp(z)), in a form that cannot overflow
        Activation(
            "softplus",
            curve=apply("max", z, 0) + log(1 + exp(-apply("abs", z))),
            derivative=_LOGISTIC,
            steepest=1,
            is_smooth=True,
        ),
        Activation(
            "elu",
            curve=if_(z > 0, z, exp(z) - 1),
            derivative=if_(z > 0, 1, exp(z)),
            is_smooth=True,
            steepest=1,
        ),
        Activation("gelu", curve=z * (1 + apply("erf", z / apply("sqrt", 2))) / 2, steepest=2),
        Activation("silu", curve=z / (1 + exp(-z)), derivative=a + _LOGISTIC * (1 - a), steepest=2),
        Activation("gaussian", curve=exp(-(z**2)), derivative=-2 * z * a, steepest=1),
        *(Activation(name, curve=apply(name, z)) for name in _PRIMITIVE_CURVES),
        Activation("softmax", squashes=True, of_layer=True),  # the lowering has its equations
        Activation("argmax", of_layer=True),
    )
}
UNKNOWN = Activation("f")  # what a sketch leaves open, which is shown but never worked out
OF_LAYERS = tuple(name for name, activation in ACTIVATIONS.items() if activation.of_layer)


# From a word in a file to the activation that it names.

ALIASES = {
    "heaviside": "step_ge",
    "hardlim": "step_ge",
    "hardlims": "sign_ge",
    "logistic": "sigmoid",
    "logsig": "sigmoid",
    "σ": "sigmoid",
    "tansig": "tanh",
    "identity": "linear",
    "purelin": "linear",
    "poslin": "relu",
    "swish": "silu",
    "ln": "log",
}


def activation_named(name: str, span: Span | None = None, own: Sequence[str] = ()) -> Activation:
    """A net's `own` functions serve only the hint."""
    key = ALIASES.get(name.lower(), name.lower())
    if key not in ACTIVATIONS:
        hint = f"the activations are {listing([*own, *ACTIVATIONS], most=30)}"
        if meant := closest(name, [*own, *ACTIVATIONS, *ALIASES], NEAR):
            hint = f"did you mean '{meant}'?"
        raise error(f"unknown activation '{name}'", span, hint)
    return ACTIVATIONS[key]
