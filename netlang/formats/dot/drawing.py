"""A DOT drawing as a network. What it does not say is unknown, and what is unclear is refused."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from netlang.errors import Diagnostic, Source, counted, error, listing, one_of, spelt
from netlang.formats.dot import labels, literal
from netlang.formats.dot.graph import DotGraph, DotNode, Edge, graphs, setting
from netlang.formats.dot.labels import caption, edge_labels, words
from netlang.formats.dot.units import (
    Unit,
    Units,
    connect,
    declarations,
    edges_into,
    members,
    name_apart,
    node_statement,
    params,
    read_settings,
    spread_activations,
    unit_of,
)
from netlang.ir.network import Symbol
from netlang.language import statements as st
from netlang.language.statements import Findings

# Nodes that lack the edges that their neighbours have: unused inputs, remarks and dead ends.


def series(units: list[Unit]) -> set[str]:
    """The numbered series, such as x1, x2 …, that these belong to, by name or by label."""
    found = (labels.series(words) for unit in units for words in (unit.name, unit.words))
    return {pattern for pattern in found if pattern}


def drawn_losses(graph: DotGraph, units: Units) -> set[Unit]:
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


def _grouped_with_sources(graph: DotGraph, units: Units) -> set[Unit]:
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


# Which of the nodes that nothing feeds are constants, whose weights are biases.

_NUMBER_ZERO = re.compile(r"[xaXA]0(_\w+)?")
_LETTER_B = re.compile(r"[bB][0-9]*(_\w+)?")


def find_constants(graph: DotGraph, units: Units, named: Sequence[str], has_labels: bool) -> None:
    """Set `constant` on each. `named` are those that the user calls constants."""
    sources = [unit for unit in units.values() if not unit.feeds]
    names = [unit.name for unit in sources]
    for name in named:
        if name not in names:
            hint = one_of(name, names, "nodes that nothing feeds")
            raise error(f"'{name}' cannot be a constant", hint=hint)
    numbered = next(filter(_shows_an_input_value, sources), None)
    findings = Findings()
    for unit in units.values():
        with findings.carrying_on():
            if unit.feeds:
                _check_is_no_bias(unit)
            elif unit.name in named or labels.is_bias(unit.name) or labels.is_bias(unit.words):
                unit.constant = _value_of_bias(unit, has_labels)
            elif _brings_only_biases(unit):
                unit.constant = labels.constant(unit.words) or 1
            elif not (numbered and named):
                unit.constant = _value_in_label(unit, numbered)
    findings.raise_errors()
    _find_bias_units(graph, units, follows_convention=not named)


def doubtful_inputs(inputs: list[Unit]) -> list[Unit]:
    """The inputs that are named as a bias often is."""
    found = []
    for unit in inputs:
        name = labels.bare(unit.words)
        is_lone_one = name == "1" and sum(other.name.isdigit() for other in inputs) == 1
        if (
            _NUMBER_ZERO.fullmatch(name)
            or is_lone_one
            or (len(inputs) > 2 and _LETTER_B.fullmatch(name))
        ):
            found.append(unit)
    return [unit for unit in found if not _is_beside_a_constant(unit)]


def _shows_an_input_value(unit: Unit) -> bool:
    return labels.number(unit.label or "", unit.span) not in (None, 1, -1)


def _check_is_no_bias(unit: Unit) -> None:
    if unit.label == "+1" or re.fullmatch(r"(?i)bias[ _0-9]*", unit.caption):
        hint = "a bias node is a constant, so remove the edges into it"
        raise error(f"'{unit.name}' looks like a bias, but is fed", unit.span, hint)


def _brings_only_biases(unit: Unit) -> bool:
    """Whether each edge from it is labelled as a bias."""
    weights = (target.feeds[unit].weight for target in unit.targets)
    return bool(unit.targets) and all(
        weight and isinstance(weight.value, Symbol) and labels.is_bias(weight.value.name)
        for weight in weights
    )


def _value_of_bias(unit: Unit, has_labels: bool) -> int:
    label = unit.label or ""
    value = labels.constant(label)
    lacks_weight = has_labels and any(t.feeds[unit].weight is None for t in unit.targets)
    if labels.states_a_number(label) and (value is None or (lacks_weight and "=" in label)):
        hint = "label the node 1, and put the bias on its edge"
        raise error(f"it is unclear what the number on '{unit.name}' means", unit.span, hint)
    return value or 1


def _value_in_label(unit: Unit, numbered: Unit | None) -> int | None:
    if unit.label is None and re.fullmatch(r"-?[0-9]+", unit.name):
        return None  # ids are often only counted
    value = labels.constant(unit.words)
    if value is not None and numbered and unit.words != "+1":
        message = f"'{unit.name}' may be the constant 1, or an input as '{numbered.name}' is"
        raise error(
            message, unit.span, f"give {spelt('constant', unit.name)}, or label the inputs by name"
        )
    return value


def _find_bias_units(graph: DotGraph, units: Units, follows_convention: bool) -> None:
    """A source that stands among hidden neurons is a bias unit, or else an input that skips."""
    sources = [unit for unit in units.values() if not unit.feeds]
    first_layer = {u for u in units.values() if not any(source.feeds for source in u.feeds)}
    late = {unit: None for unit in sources if unit.targets and first_layer.isdisjoint(unit.targets)}
    if not late:
        return
    early = [unit for unit in sources if unit not in late and unit.constant is None]
    in_hidden_layer = _in_hidden_layers(graph, units)
    hidden = [unit for unit in units.values() if unit.is_hidden]
    hidden_series = series(hidden) - series(early)
    hidden_names = {labels.bare(unit.words) for unit in hidden}
    is_lettered = any(re.fullmatch(r"[aA][0-9]*", labels.bare(unit.words)) for unit in early)
    # A drawing keeps to one convention, so beside a bias unit a₀, the source x₀ is one too.
    conventions = set()
    for unit in late:
        name = labels.bare(unit.words)
        if _is_number_zero(name, hidden_names):
            conventions.add(_NUMBER_ZERO)
            unit.constant = unit.constant or 1
        elif _LETTER_B.fullmatch(name) and not is_lettered:
            conventions.add(_LETTER_B)
            unit.constant = unit.constant or 1
        elif not unit.constant and (unit in in_hidden_layer or series([unit]) & hidden_series):
            message = f"nothing feeds '{unit.name}', so it may be a bias unit or an input"
            hint = f"give {spelt('constant', unit.name)}, or name and group it as the inputs are"
            raise error(message, unit.span, hint)
    if follows_convention and len(early) > 1:
        for unit in early:
            is_named_alike = any(c.fullmatch(labels.bare(unit.words)) for c in conventions)
            if is_named_alike and not _is_beside_a_constant(unit):
                unit.constant = 1


def _is_beside_a_constant(unit: Unit) -> bool:
    return any(source.constant for target in unit.targets[:1] for source in target.feeds)


def _is_number_zero(name: str, hidden_names: set[str]) -> bool:
    """Such as a0 beside a hidden a1."""
    zeros = (i for i, letter in enumerate(name) if letter == "0")
    return any(f"{name[:i]}1{name[i + 1 :]}" in hidden_names for i in zeros)


def _in_hidden_layers(graph: DotGraph, units: Units) -> set[Unit]:
    found: set[Unit] = set()
    for cluster in graph.clusters:
        layer = set(members(cluster, units))
        is_flat = all(layer.isdisjoint(unit.targets) for unit in layer)
        if is_flat and any(unit.feeds for unit in layer):
            found |= layer
    return found


# Words that point at an input, as in `height -> x1`. They caption it, and are not its source.


def absorb_captions(graph: DotGraph, units: Units, has_labels: bool) -> None:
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


def _in_clusters(graph: DotGraph, units: Units, pattern: str) -> set[Unit]:
    """The members of the clusters that are so called."""
    found: set[Unit] = set()
    for cluster in graph.clusters:
        title = labels.title(cluster) or cluster.name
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
    elif unit.label and labels.bare(unit.label) not in (unit.name, labels.bare(words)):
        unit.label = f"{words} → {unit.label}"
    else:
        unit.label = words


# A sum, its activation and the name of its output are often three nodes, but one neuron.


def join_units(units: Units, has_labels: bool) -> None:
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


def notes(graph: DotGraph, units: Units) -> list[Diagnostic]:
    """Where an output's name is drawn as its neuron is, the two may have been meant as two."""
    pairs = []
    for name, unit in units.items():
        first, last = unit.node, graph.nodes[name]
        is_alike = last.has_outline and last.shape == first.shape
        are_names = _is_a_name(labels.caption(first)) and _is_a_name(labels.caption(last))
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
    if labels.bare(first) in ("", unit.name, labels.bare(after.words)):
        return after.label
    if not after.label or labels.is_only_a_sign(after.label):
        return first
    return f"{first} → {after.label}"


# A loss or a score that is drawn after the outputs. It belongs to training, not to the net.

_LOSS = re.compile(
    r"(?i)\b(loss|accuracy|mse|bce|cross.?entropy|squared error|(cost|error) function)\b"
)
_MAY_BE_A_LOSS = re.compile(r"((?i:cost|error)|[LJEℒ])( ?[(=].*)?")
_TARGET = re.compile(r"(?i)([ty]|y.?true|targets?|labels?|(ground )?truth|expected)[ _0-9₀-₉]*")


def training_nodes(graph: DotGraph, edges: list[Edge]) -> set[str]:
    """Each loss, the targets that feed nothing else, and what follows from it alone."""
    into, out_of = defaultdict[str, list[Edge]](list), defaultdict[str, list[Edge]](list)
    for edge in edges:
        into[edge.target].append(edge)
        out_of[edge.source].append(edge)
    found = {name for name in graph.nodes if _is_loss(name, graph, into)}
    waiting = list(found)
    while waiting:
        name = waiting.pop()
        for edge in into[name]:
            if not into[edge.source] and len(out_of[edge.source]) == 1:
                found.add(edge.source)
        for after in {edge.target for edge in out_of[name]} - found:
            if all(edge.source in found for edge in into[after]):
                found.add(after)
                waiting.append(after)
    # What leads on into other nodes is in the middle of the net, whatever it is called.
    if any(edge.target not in found for name in found for edge in out_of[name]):
        return set()
    return found


def _is_loss(name: str, graph: DotGraph, into: dict[str, list[Edge]]) -> bool:
    """A net may also predict a loss or a cost, and then hidden neurons or weights lead to it."""
    node = graph.nodes[name]
    text = caption(node)
    if not (_LOSS.search(text) or _MAY_BE_A_LOSS.fullmatch(text)):
        return False
    if node.is_given_numbers or any(map(_has_weight, into[name])):
        return False
    neurons = [caption(graph.nodes[edge.source]) for edge in into[name] if into[edge.source]]
    others = [caption(graph.nodes[edge.source]) for edge in into[name] if not into[edge.source]]
    if not neurons or any(map(labels.is_like_hidden, neurons)):
        return False
    if _LOSS.search(text) or any(map(_TARGET.fullmatch, others)):
        return True
    is_alone = len(into[name]) == 1 and len(text) > 1
    return is_alone or all(map(labels.is_like_output, neurons))


def _has_weight(edge: Edge) -> bool:
    return any(re.match(r"[-+−–.0-9?wW]", words(label)) for label in edge_labels(edge.settings))


# Nodes that cannot be one input or one neuron: whole layers, operations and weights.


def check_is_one_unit(node: DotNode) -> None:
    """A neuron's boxes may hold its name, its sum, its bias and its activation, once each."""
    kinds = Counter(map(_kind_of_field, labels.fields(node)))
    size = r"(?i)(?<![\w.])([2-9]|[1-9][0-9]+) (neurons|units|nodes)\b|\b(dense|linear) ?\( ?[0-9]"
    has_more_ports = node.shape in labels.RECORDS and len(node.ports) > max(kinds.total(), 1)
    if has_more_ports or max(kinds.values(), default=0) > 1:
        message = f"'{node.id.text}' has several fields, which may be one node or a whole layer"
    elif re.search(size, labels.caption(node)):
        message = f"'{node.id.text}' seems to stand for a whole layer"
    else:
        return
    hint = "draw a node for each input and neuron, and a layer as: subgraph cluster_h { h1 h2 }"
    raise error(message, node.label.span, hint)


def check_is_a_neuron(unit: Unit) -> None:
    """A drawing of a computation has nodes that no neuron can stand for."""
    words = labels.bare(unit.caption)
    if re.fullmatch(r"(?i)[*×⊗∏]|mul|matmul|(arg ?)?max|dropout|batch ?norm\w*", words):
        message = f"'{unit.name}' seems to be an operation, and not a neuron"
        raise error(message, unit.span, "remove it: a neuron adds up its weighted sources")
    is_plain_end = not unit.targets and not any(feed.weight for feed in unit.feeds.values())
    is_text = not unit.node.has_outline and not unit.is_sum
    follows_neurons = all(source.feeds and source.node.has_outline for source in unit.feeds)
    follows_hidden = any(labels.is_like_hidden(source.words) for source in unit.feeds)
    if is_plain_end and is_text and len(unit.feeds) > 1 and follows_neurons and not follows_hidden:
        message = f"'{unit.name}' may be a neuron, or only the caption of the outputs"
        hint = "give a neuron an outline, and write a caption as the label of a cluster"
        raise error(message, unit.span, hint)
    is_on_an_edge = len(unit.feeds) == 1 and len(unit.targets) == 1
    if is_on_an_edge and re.fullmatch(r"w[0-9][0-9_]*", words):
        message = f"'{unit.name}' may be a neuron, or the weight of the edge that it stands on"
        raise error(message, unit.span, f"a weight is an edge's label: x -> y [label={words}]")


def _kind_of_field(words: str) -> str:
    if labels.stated_bias(words):
        return "bias"
    if labels.is_sum(words):
        return "sum"
    if labels.activations(words) or labels.is_unnamed_function(words):
        return "activation"
    return "name"


# The steps, in their order.


def read(source: Source, named_constants: Sequence[str]) -> st.File:
    definitions = (_definition(graph, named_constants) for graph in graphs(source))
    return st.File(source.name, tuple(definitions))


def _definition(graph: DotGraph, named_constants: Sequence[str]) -> st.Definition:
    if "netlang" in graph.top.inherited("graph"):
        if named_constants:
            raise error("this graph names its own constants", hint=f"leave out {spelt('constant')}")
        return literal.definition(graph)
    visible = literal.visible_edges(graph)
    by_id = _units(graph, visible, named_constants)
    units = list(dict.fromkeys(by_id.values()))
    check_dead_ends(units)
    name_apart(units)

    inputs = [unit for unit in units if not unit.feeds and unit.constant is None]
    if not inputs:
        hint = "the inputs are the nodes that no edge leads into"
        raise error("this drawing has no inputs", graph.name.span, hint)
    fed = [unit for unit in units if unit.feeds]
    # With no last node there is a cycle, which the builder prints.
    outputs = [unit for unit in fed if not unit.targets] or fed[-1:]

    body: list[st.Statement] = list(params(units))
    body += declarations(graph, by_id, inputs, outputs)
    for unit in units:
        if unit.constant is None:
            body += edges_into(unit)
            body.append(node_statement(unit))
    if title := labels.title(graph.top):
        body.append(st.Title(labels.shown(title), graph.name.span))

    name = st.Name(labels.words(graph.name) or "drawing", graph.name.span)
    note = _account(units, inputs, outputs, _left_out(graph, visible, by_id))
    return st.Definition(name, tuple(body), (note, *notes(graph, by_id)))


def _units(graph: DotGraph, visible: list[Edge], named_constants: Sequence[str]) -> Units:
    """The inputs, constants and neurons that the drawing shows."""
    ignored = literal.decorations(graph, visible)
    ignored |= training_nodes(graph, literal.without(ignored, visible))
    edges = literal.without(ignored, visible)
    if not edges:
        hint = "draw the weights as edges: x1 -> y [label=0.5]"
        raise error("this drawing has no edges, so there is no net in it", graph.name.span, hint)
    has_labels = any(edge_labels(edge.settings) for edge in edges)

    units = {name: unit_of(node) for name, node in graph.nodes.items() if name not in ignored}
    connect(units, edges, has_labels)
    absorb_captions(graph, units, has_labels)
    remarks = drawn_losses(graph, units)
    units = {name: unit for name, unit in units.items() if unit not in remarks}
    find_constants(graph, units, named_constants, has_labels)
    findings = Findings()
    for unit in units.values():
        with findings.carrying_on():
            check_is_one_unit(unit.node)
            if unit.feeds:
                check_is_a_neuron(unit)
            read_settings(unit)
    findings.raise_errors()
    join_units(units, has_labels)
    spread_activations(graph, units)
    return units


def _left_out(graph: DotGraph, visible: list[Edge], units: Units) -> list[str]:
    found = []
    if len(visible) < len(graph.edges):
        found.append(counted(len(graph.edges) - len(visible), "invisible edge"))
    captioning = {unit.caption_id for unit in units.values()}
    if names := [name for name in graph.nodes if name not in units and name not in captioning]:
        found.append(_named("the node", names))
    return found


def _account(
    units: list[Unit], inputs: list[Unit], outputs: list[Unit], left_out: list[str]
) -> Diagnostic:
    """The one line that tells the user how the drawing was read."""
    parts = [_named("input", _names(inputs)), _named("output", _names(outputs))]
    constant = [unit for unit in units if unit.constant is not None]
    if constant:
        parts.append(_named("constant", _names(constant)))
    if kinds := [str(unit.activation.value) for unit in units if unit.activation]:
        parts.append(_named("activation", list(dict.fromkeys(kinds))))
    if left_out:
        parts.append(f"left out: {listing(left_out)}")
    doubtful = _names(doubtful_inputs(inputs))
    if doubtful:
        option = spelt("constant", ",".join(doubtful))
        parts.append(f"if {listing(doubtful)} is always 1, give {option}")
    return Diagnostic(f"the drawing is read with {'; '.join(parts)}", severity="note")


def _names(units: list[Unit]) -> list[str]:
    return [unit.name for unit in units]


def _named(noun: str, names: list[str]) -> str:
    return f"{noun}s {listing(names)}" if len(names) > 1 else f"{noun} {names[0]}"
