"""Telling the reader that a threshold's sum was 0, or that a curve had no one slope."""

from collections.abc import Iterable, Mapping

from netlang.document.numbers import brief, typeset
from netlang.engine.forward import Evaluation
from netlang.engine.ties import Tie
from netlang.errors import Diagnostic, counted
from netlang.ir.lowering import before_activation
from netlang.maths.activations import ACTIVATIONS
from netlang.maths.evaluation import evaluate
from netlang.maths.formula import COMPARISONS

_RIVALS = {"step": "step_ge", "step_ge": "step", "sign": "sign_ge", "sign_ge": "sign"}
MOST_NOTES = 5


class TieNote(Diagnostic):
    """A note of a tie or a kink, by which a variant of a sheet knows to pass a draw over."""


def remark(activation: str, near: bool) -> str:
    """Such as: the sum is exactly 0, where step gives 0 and step_ge would give 1."""
    if activation in COMPARISONS:
        return f"the two sides of {activation} are equal within rounding, and are taken as equal"
    if activation == "argmax":
        how = "equal within rounding" if near else "exactly equal"
        return f"the largest sums are {how}, and argmax gives 1 to the first of them"
    how = "within rounding of" if near else "exactly"
    text = f"the sum is {how} 0, where {activation} gives {_at_zero(activation)}"
    rival = _RIVALS.get(activation)
    return f"{text} and {rival} would give {_at_zero(rival)}" if rival else text


def _at_zero(name: str) -> str:
    levels = ACTIVATIONS[name].levels
    assert levels is not None
    return typeset(str(levels[1]))


def word(near: bool) -> str:
    return "near tie" if near else "tie"


def note(tie: Tie, where: str = "") -> Diagnostic:
    place = f"{'in' if tie.is_inside else 'at'} {tie.neuron}{where}"
    return TieNote(f"a {word(tie.near)} {place}: {remark(tie.at, tie.near)}", severity="note")


def counted_notes(counts: Mapping[Tie, int]) -> list[Diagnostic]:
    return first_few([note(tie, f" on {counted(count, 'row')}") for tie, count in counts.items()])


def kink_notes(
    evaluation: Evaluation, nodes: Iterable[str], when: str = ""
) -> dict[str, Diagnostic]:
    """For each neuron behind `nodes` that has no one slope on this row."""
    from netlang.engine.gradient import kinks

    needed = evaluation.network.needed_for(nodes)
    notes: dict[str, Diagnostic] = {}
    for name in filter(needed.__contains__, kinks(evaluation)):
        neuron, z = evaluation.network.neuron(name), evaluation.sums[name]
        if neuron.activation and not before_activation(neuron):
            slope = evaluate(neuron.activation.prime, {"z": z, "a": evaluation.values[name]})
            what = (
                f"the sum is {brief(z)}, where {neuron.activation.name} bends;"
                f" its slope there is taken as {brief(slope)}, by convention"
            )
        elif evaluation.network.has_arrays:
            what = (
                "an entry is where its formula bends; by convention, relu and abs get the slope 0,"
                " the first of equals wins a maxpool, and equals under min or max share it"
            )
        else:
            what = (
                "its formula bends here; by convention, relu and abs get the slope 0,"
                " equals under min or max share it, and 'if' has that of the branch taken"
            )
        notes[name] = TieNote(f"a tie at {name}{when}: {what}", severity="note")
    return notes


def first_few(notes: list[Diagnostic]) -> list[Diagnostic]:
    if len(notes) <= MOST_NOTES:
        return notes
    more = Diagnostic(f"{len(notes) - MOST_NOTES:,} more neurons have ties", severity="note")
    return [*notes[:MOST_NOTES], more]
