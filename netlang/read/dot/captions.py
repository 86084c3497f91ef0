"""Words that point at an input, as in `height -> x1`. They caption it, and are not its source."""

import re

from netlang.errors import error
from netlang.read.dot import labels, text
from netlang.read.dot.graph import Graph
from netlang.read.dot.units import Unit, Units, members


def absorb(graph: Graph, units: Units, has_labels: bool) -> None:
    """Turn each such node into the label of its input, and take it out of `units`."""
    inputs = _in_clusters(graph, units, r"^(cluster_?)?in$|input")
    hidden = _in_clusters(graph, units, "hidden|output")
    hidden.update(unit for unit in units.values() if labels.is_like_hidden(unit.words))
    sources = [unit for unit in units.values() if unit.is_source]
    pointers = [unit for unit in sources if all(_may_be_input(t, hidden) for t in unit.targets)]
    # Nobody draws a first layer in which each neuron has one source of its own.
    is_row = sum(len(unit.targets) == 1 for unit in pointers) > 1
    for unit in pointers:
        if _is_caption(unit, inputs, is_row or has_labels):
            del units[unit.node.id.text]
            for target in unit.targets:
                target.feeds.clear()
            if len(unit.targets) == 1 and unit.node.shape != "point":
                _caption(unit.targets[0], unit.caption)
                unit.targets[0].caption_id = unit.node.id.text


def _in_clusters(graph: Graph, units: Units, pattern: str) -> set[Unit]:
    """The members of the clusters that are so called."""
    found: set[Unit] = set()
    for cluster in graph.clusters:
        title = text.title(cluster) or cluster.name
        if re.search(pattern, title, re.IGNORECASE):
            found.update(members(cluster, units))
    return found


def _may_be_input(unit: Unit, hidden: set[Unit]) -> bool:
    """Whether it only hands on what one edge without a weight brings."""
    if len(unit.feeds) > 1 or not unit.targets or unit in hidden:
        return False
    if any(feed.weight for feed in unit.feeds.values()):
        return False
    words = unit.caption
    computes = unit.is_sum or labels.activations(words) or labels.stated_bias(words)
    return not computes and not unit.node.is_given_numbers


def _is_caption(unit: Unit, inputs: set[Unit], is_likely: bool) -> bool:
    target = unit.targets[0]
    is_text = not unit.node.has_outline and target.node.has_outline
    if len(unit.targets) > 1:
        is_possible = inputs.issuperset(unit.targets) and unit not in inputs
        is_certain = is_possible and is_text
    else:
        looks_different = is_text or unit.node.shape != target.node.shape
        is_named_so = labels.is_like_input(target.words) and (
            is_text or not labels.is_like_input(unit.words)
        )
        is_certain = target in inputs or is_named_so or (is_likely and looks_different)
        is_possible = is_text
    if is_certain or not is_possible:
        return is_certain
    message = f"'{unit.name}' may be an input, or only the caption of the input '{target.name}'"
    hint = (
        'for an input, label the edge "?"; for a caption, give it shape=none,'
        f" and put {target.name} in a cluster labelled Inputs"
    )
    raise error(message, target.feeds[unit].span, hint)


def _caption(unit: Unit, words: str) -> None:
    if labels.number(words, unit.span) is not None:
        is_constant = labels.constant(words) and not labels.is_like_input(unit.words)
        unit.label = words if is_constant else f"{unit.words} = {words}"
    elif unit.label and text.bare(unit.label) not in (unit.name, text.bare(words)):
        unit.label = f"{words} → {unit.label}"
    else:
        unit.label = words
