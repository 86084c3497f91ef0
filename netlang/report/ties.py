"""Telling the reader that a threshold neuron's sum was 0."""

from netlang.errors import Diagnostic
from netlang.ir.network import Neuron
from netlang.maths.activations import ACTIVATIONS

_RIVALS = {"step": "step_ge", "step_ge": "step", "sign": "sign_ge", "sign_ge": "sign"}
MOST_NOTES = 5


def remark(activation: str, near: bool) -> str:
    """Such as: the sum is exactly 0, where step gives 0 and step_ge would give 1."""
    how = "within rounding of" if near else "exactly"
    text = f"the sum is {how} 0, where {activation} gives {_at_zero(activation)}"
    rival = _RIVALS.get(activation)
    return f"{text} and {rival} would give {_at_zero(rival)}" if rival else text


def _at_zero(name: str) -> int:
    levels = ACTIVATIONS[name].levels
    assert levels is not None
    return levels[1]


def word(near: bool) -> str:
    return "near tie" if near else "tie"


def note(neuron: Neuron, near: bool, where: str = "") -> Diagnostic:
    assert neuron.activation is not None
    message = f"a {word(near)} at {neuron.name}{where}: {remark(neuron.activation.name, near)}"
    return Diagnostic(message, severity="note")


def first_few(notes: list[Diagnostic]) -> list[Diagnostic]:
    if len(notes) <= MOST_NOTES:
        return notes
    more = Diagnostic(f"{len(notes) - MOST_NOTES:,} more neurons have ties", severity="note")
    return [*notes[:MOST_NOTES], more]
