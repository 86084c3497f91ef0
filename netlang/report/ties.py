"""Telling the reader that a threshold's sum was 0, or that a curve had no one slope."""

from collections.abc import Iterable

from netlang.errors import Diagnostic
from netlang.interpreter.forward import Evaluation
from netlang.ir.network import Neuron
from netlang.maths.activations import ACTIVATIONS
from netlang.maths.numbers import to_float
from netlang.maths.primitives import evaluate

_RIVALS = {"step": "step_ge", "step_ge": "step", "sign": "sign_ge", "sign_ge": "sign"}
MOST_NOTES = 5


class TieNote(Diagnostic):
    """A note of a tie or a kink, by which a variant of a sheet knows to pass a draw over."""


def remark(activation: str, near: bool) -> str:
    """Such as: the sum is exactly 0, where step gives 0 and step_ge would give 1."""
    if activation == "argmax":
        how = "equal within rounding" if near else "exactly equal"
        return f"the largest sums are {how}, and argmax gives 1 to the first of them"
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
    return TieNote(message, severity="note")


def in_formula(node: str, threshold: str, where: str = "") -> Diagnostic:
    return TieNote(f"a tie in {node}{where}: {remark(threshold, near=False)}", severity="note")


def kink_notes(
    evaluation: Evaluation, nodes: Iterable[str], when: str = ""
) -> dict[str, Diagnostic]:
    """For each neuron behind `nodes` that has no one slope on this row."""
    from netlang.interpreter.kinks import kinks

    needed = evaluation.network.needed_for(nodes)
    notes: dict[str, Diagnostic] = {}
    for name in filter(needed.__contains__, kinks(evaluation)):
        neuron, z = evaluation.net.neuron(name), evaluation.sums[name]
        if neuron.formula is None:
            slope = evaluate(neuron.activation.prime, {"z": z, "a": evaluation.values[name]})
            what = (
                f"the sum is {to_float(z) + 0.0:g}, where {neuron.activation.name} bends;"
                f" its slope there is taken as {to_float(slope):g}, as in PyTorch"
            )
        else:
            what = (
                "its formula bends here; as in PyTorch, relu and abs get the slope 0,"
                " equals under min or max share it, and 'if' has that of the branch taken"
            )
        notes[name] = TieNote(f"a tie at {name}{when}: {what}", severity="note")
    return notes


def first_few(notes: list[Diagnostic]) -> list[Diagnostic]:
    if len(notes) <= MOST_NOTES:
        return notes
    more = Diagnostic(f"{len(notes) - MOST_NOTES:,} more neurons have ties", severity="note")
    return [*notes[:MOST_NOTES], more]
