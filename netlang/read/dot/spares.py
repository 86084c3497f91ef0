"""Nodes that lack the edges that their neighbours have: unused inputs, remarks and dead ends."""

from netlang.errors import error
from netlang.read.dot import labels
from netlang.read.dot.graph import Graph, setting
from netlang.read.dot.units import Unit, Units, members


def series(units: list[Unit]) -> set[str]:
    """The numbered series, such as x1, x2 …, that these belong to, by name or by label."""
    found = (labels.series(words) for unit in units for words in (unit.name, unit.words))
    return {pattern for pattern in found if pattern}


def remarks(graph: Graph, units: Units) -> set[Unit]:
    """The nodes without edges, but for unused inputs, which keep their place in a row of data."""
    spare = [unit for unit in units.values() if not unit.feeds and not unit.targets]
    if not spare:
        return set()
    sources = [unit for unit in units.values() if unit.is_source]
    neurons = [unit for unit in units.values() if unit.feeds]
    input_series = series(sources) - series(neurons)
    output_series = series(neurons) - series([unit for unit in units.values() if unit.targets])
    input_looks = set(map(_look, sources)) - set(map(_look, neurons))
    shapes = {unit.node.shape for unit in sources}
    most_words = max((len(unit.words.split()) for unit in sources), default=0)
    beside_inputs = _grouped_with_sources(graph, units) | _between_sources(units)
    found = set()
    for unit in spare:
        if labels.is_bias(unit.words) or labels.constant(unit.label or ""):
            found.add(unit)
        elif series([unit]) & input_series or (unit in beside_inputs and unit.node.shape in shapes):
            continue
        elif series([unit]) & output_series:
            hint = "lead an edge into it, with the label 0 if need be, or remove it"
            raise error(f"'{unit.name}' looks like an output, but is not fed", unit.span, hint)
        elif unit.node.has_outline and _look(unit) in input_looks:
            if len(unit.words.split()) <= most_words:  # a remark is wordier than an input's name
                continue
            message = f"'{unit.name}' has no edges, so it may be an unused input or only a remark"
            hint = "put an input in a cluster with the others, and give a remark shape=none"
            raise error(message, unit.span, hint)
        else:
            found.add(unit)
    return found


def _look(unit: Unit) -> tuple[str, ...]:
    return tuple(setting(unit.node.settings, key) for key in ("shape", "color", "fillcolor"))


def _grouped_with_sources(graph: Graph, units: Units) -> set[Unit]:
    found: set[Unit] = set()
    for scope in graph.subgraphs:
        group = members(scope, units)
        if any(unit.targets for unit in group) and not any(unit.feeds for unit in group):
            found.update(group)
    return found


def _between_sources(units: Units) -> set[Unit]:
    """Such as b in `a; b; c; {a c} -> y`."""
    found: set[Unit] = set()
    waiting: list[Unit] = []
    follows_a_source = False
    for unit in units.values():
        if unit.feeds:
            waiting, follows_a_source = [], False
        elif unit.targets:
            found.update(waiting)
            waiting, follows_a_source = [], True
        elif follows_a_source:
            waiting.append(unit)
    return found


def check_dead_ends(units: list[Unit]) -> None:
    """A last node is an output, unless it is h3 beside a hidden h1 and h2 and an output y."""
    last = [unit for unit in units if unit.feeds and not unit.targets]
    hidden = [unit for unit in units if unit.is_hidden]
    hidden_series = series([unit for unit in hidden if labels.is_like_hidden(unit.words)])
    doubtful = [unit for unit in last if series([unit]) & hidden_series]
    for_certain = set(last) - set(doubtful)
    if doubtful and for_certain and labels.is_like_hidden(doubtful[0].words):
        unit = doubtful[0]
        message = f"'{unit.name}' feeds nothing, so it may be an output or an unused hidden neuron"
        raise error(message, unit.span, "lead an edge from it, or name it as the outputs are named")
