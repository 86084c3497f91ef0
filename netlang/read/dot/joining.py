"""A sum, its activation and the name of its output are often three nodes, but one neuron."""

from netlang.errors import Diagnostic, listing
from netlang.read.dot import labels, text
from netlang.read.dot.graph import Graph
from netlang.read.dot.units import Unit, Units


def join(units: Units, has_labels: bool) -> None:
    """Afterwards the ids of all the nodes of one neuron lead to the same unit."""
    merged: dict[Unit, Unit] = {}
    for unit in units.values():
        while unit.feeds and unit not in merged:
            after = _sequel(unit, has_labels)
            if after is None:
                break
            _merge(unit, after)
            merged[after] = unit
    for name, unit in units.items():
        while unit in merged:
            unit = merged[unit]
        units[name] = unit


def notes(graph: Graph, units: Units) -> list[Diagnostic]:
    """Where an output's name is drawn as its neuron is, the two may have been meant as two."""
    pairs = []
    for name, unit in units.items():
        first, last = unit.node, graph.nodes[name]
        is_alike = last.has_outline and last.shape == first.shape
        are_names = _is_a_name(text.caption(first)) and _is_a_name(text.caption(last))
        if last is not first and is_alike and are_names:
            pairs.append(f"{first.id.text} -> {name}")
    if not pairs:
        return []
    message = f"{'each of ' if len(pairs) > 1 else ''}{listing(pairs)} is read as one neuron"
    hint = 'for two neurons, label the edge "?"; for one, give its last node shape=none'
    return [Diagnostic(message, hint=hint, severity="note")]


def _is_a_name(words: str) -> bool:
    """Rather than a part of a neuron, such as Σ or f."""
    return not (
        labels.is_sum(words) or labels.activations(words) or labels.is_unnamed_function(words)
    )


def _sequel(unit: Unit, has_labels: bool) -> Unit | None:
    """The node that only carries on with this neuron."""
    plain = [after for after in unit.targets if _adds_nothing(after, unit)]
    if len(plain) != 1 or unit in plain[0].targets:
        return None
    after = plain[0]
    applies = after.activation or labels.is_unnamed_function(after.caption)
    if applies and len(unit.targets) == 1 and not unit.activation:
        return after if unit.is_sum or has_labels else None
    return None if after.targets or after.activation else after


def _adds_nothing(after: Unit, unit: Unit) -> bool:
    has_numbers = after.feeds[unit].weight or after.attributes
    return len(after.feeds) == 1 and not has_numbers and not after.is_sum and after is not unit


def _merge(unit: Unit, after: Unit) -> None:
    if after.node.shape != "point":  # which is only where an arrow ends
        unit.label = _label_of_both(unit, after)
        unit.name = after.name
    unit.is_sum = False
    unit.activation = unit.activation or after.activation
    unit.targets.remove(after)
    unit.targets += after.targets
    for target in after.targets:
        target.feeds[unit] = target.feeds.pop(after)


def _label_of_both(unit: Unit, after: Unit) -> str | None:
    first = unit.label or ""
    if unit.is_sum or labels.is_only_a_sign(first) or labels.is_unnamed_function(first):
        return after.label
    if text.bare(first) in ("", unit.name, text.bare(after.words)):
        return after.label
    if not after.label or labels.is_only_a_sign(after.label):
        return first
    return f"{first} → {after.label}"
