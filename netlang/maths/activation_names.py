"""From a word in a file to the activation that it names."""

from collections.abc import Sequence

from netlang.errors import NEAR, Span, closest, error, listing
from netlang.maths.activations import ACTIVATIONS, Activation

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
