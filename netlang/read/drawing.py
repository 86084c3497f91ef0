"""A DOT drawing as a network. What it does not say is unknown, and what is unclear is refused."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from netlang.build import statements as st
from netlang.build.findings import Findings
from netlang.build.sets import ENDS
from netlang.errors import Diagnostic, Source, Span, error, listing, one_of
from netlang.ir.activations import activation_named
from netlang.ir.numbers import Number, Symbol, Value, negate, simplest
from netlang.read import dot, labels
from netlang.read.labels import Weight
from netlang.read.net import parse
from netlang.read.pruning import caption, pruned


@dataclass(eq=False)
class Unit:
    """A node of the drawing, or several that are one neuron."""

    node: dot.Node
    name: str
    label: str | None
    is_sum: bool
    activation: st.Attribute | None = None
    attributes: list[st.Attribute] = field(default_factory=list)
    feeds: "dict[Unit, tuple[Weight | None, Span]]" = field(default_factory=dict)
    targets: "list[Unit]" = field(default_factory=list)
    constant: int | None = None

    @property
    def member(self) -> st.Name:
        return st.Name(self.name, self.node.id.span)


def read(source: Source, constants: Sequence[str]) -> st.File:
    graphs = dot.graphs(source)
    return st.File(source.name, tuple(_Drawing(graph).definition(constants) for graph in graphs))


class _Drawing:
    def __init__(self, graph: dot.Graph) -> None:
        self.graph, self.findings = graph, Findings()
        edges, self.left_out = pruned(graph)
        if not edges:
            hint = "draw the weights as edges: x1 -> y [label=0.5]"
            raise error(
                "this drawing has no edges, so there is no net in it", graph.name.span, hint
            )
        used = {name for edge in edges for name in edge[:2]}
        self.units = {name: _unit(node) for name, node in graph.nodes.items() if name in used}
        self._connect(edges)

    def definition(self, constants: Sequence[str]) -> st.Definition:
        self._find_constants(constants)
        for unit in self.units.values():
            with self.findings.carrying_on():
                _read_settings(unit)
        self.findings.raise_errors()
        self._join()
        units = list(dict.fromkeys(self.units.values()))
        self._name_apart(units)
        inputs = [unit for unit in units if not unit.feeds and unit.constant is None]
        # With no last node there is a cycle, which the builder prints.
        outputs = [unit for unit in units if not unit.targets] or [u for u in units if u.feeds][-1:]
        if not inputs:
            hint = "the inputs are the nodes that no edge leads into"
            raise error("this drawing has no inputs", self.graph.name.span, hint)
        statements = [*self._params(units), *self._layers(inputs, outputs)]
        for unit in (unit for unit in units if unit.constant is None):
            statements += _statements(unit)
        if title := self.graph.top.defaults.get("graph", {}).get("label"):
            statements += [st.Title(labels.words(title), title.span)] * bool(labels.words(title))
        name = st.Name(labels.words(self.graph.name) or "drawing", self.graph.name.span)
        return st.Definition(name, tuple(statements), (self._account(units, inputs, outputs),))

    def _connect(self, edges: list[dot.Edge]) -> None:
        weights: dict[int, Weight | None] = {}  # the edges of one statement share their settings
        for edge in edges:
            if id(edge.settings) not in weights:
                weights[id(edge.settings)] = None
                with self.findings.carrying_on():
                    weights[id(edge.settings)] = labels.weight(edge.settings)
        self.findings.raise_errors()
        self.has_labels = any(weights.values())
        for edge in edges:
            source, target = self.units[edge.source], self.units[edge.target]
            weight = weights[id(edge.settings)]
            if not self.has_labels and (given := edge.settings.get("weight")):
                weight = labels.weight({"label": given})
            if source not in target.feeds:
                source.targets.append(target)
            elif weight or target.feeds[source][0]:
                what = f"the edge {source.name} -> {target.name}"
                self.findings.twice(what, edge.span, target.feeds[source][1])
            target.feeds[source] = weight, edge.span

    def _find_constants(self, named: Sequence[str]) -> None:
        sources = [unit for unit in self.units.values() if not unit.feeds]
        for name in set(named) - {unit.name for unit in sources}:
            hint = one_of(name, [unit.name for unit in sources], "nodes that nothing feeds")
            raise error(f"'{name}' cannot be a constant", hint=hint)
        numbers = {u: labels.number(u.label or "", u.node.id.span) for u in sources}
        other = next((u for u, n in numbers.items() if n is not None and abs(n) != 1), None)
        for unit in self.units.values():
            span, value = unit.node.id.span, labels.constant(unit.label or "")
            is_bias = labels.is_bias(unit.name) or labels.is_bias(unit.label or "")
            if unit.feeds:
                if unit.label == "+1" or re.fullmatch(r"(?i)bias[ _0-9]*", caption(unit.node)):
                    hint = "a bias node is a constant, so remove the edges into it"
                    self.findings.error(f"'{unit.name}' looks like a bias, but is fed", span, hint)
            elif unit.name in named or is_bias:
                unit.constant = value or 1
                is_bare = self.has_labels and any(t.feeds[unit][0] is None for t in unit.targets)
                if labels.states_a_number(unit.label or "") and (
                    value is None or (is_bare and "=" in (unit.label or ""))
                ):
                    hint = "label the node 1, and put the bias on its edge"
                    self.findings.error(
                        f"it is unclear what the number on '{unit.name}' means", span, hint
                    )
            elif value is not None and other and not named and unit.label != "+1":
                message = f"'{unit.name}' may be the constant 1, or an input as '{other.name}' is"
                self.findings.error(
                    message, span, f"give --constant {unit.name}, or label the inputs by name"
                )
            elif not (other and named):
                unit.constant = value

    def _join(self) -> None:
        """A sum, its activation and the name of its output are often drawn as three nodes."""
        merged: dict[Unit, Unit] = {}
        for unit in list(self.units.values()):
            while unit not in merged and unit.feeds and (after := self._sequel(unit)):
                unit.label = after.label
                unit.name, unit.is_sum = after.name, False
                unit.activation = unit.activation or after.activation
                unit.targets = [
                    other for other in unit.targets if other is not after
                ] + after.targets
                for target in after.targets:
                    target.feeds[unit] = target.feeds.pop(after)
                merged[after] = unit
        for name, unit in self.units.items():
            while unit in merged:
                unit = merged[unit]
            self.units[name] = unit

    def _sequel(self, unit: Unit) -> Unit | None:
        """The node that only carries on with this neuron."""
        plain = [
            after
            for after in unit.targets
            if len(after.feeds) == 1 and after.feeds[unit][0] is None and not after.attributes
            if not after.is_sum and after is not unit
        ]
        if len(plain) != 1 or unit in (after := plain[0]).targets:
            return None
        applies = after.activation or labels.is_unnamed_function(caption(after.node))
        if applies and len(unit.targets) == 1 and not unit.activation:
            return after if unit.is_sum or self.has_labels else None
        return None if after.targets or after.activation else after

    def _name_apart(self, units: list[Unit]) -> None:
        taken: dict[str, Unit] = {}
        for unit in units:
            if unit.name.lower() in ENDS and unit.feeds and unit.targets:
                unit.name += "_"  # only an input or an output can take the name of those layers
            if taken.setdefault(unit.name, unit) is not unit:
                self.findings.twice(
                    f"the name '{unit.name}'", unit.node.id.span, taken[unit.name].node.id.span
                )
        self.findings.raise_errors()

    def _params(self, units: list[Unit]) -> Iterator[st.Statement]:
        signals = {labels.bare(unit.label or unit.name) for unit in units if unit.constant is None}
        seen = set()
        for weight in (w for unit in units for w, _ in unit.feeds.values() if w):
            if isinstance(weight.value, Symbol):
                name = weight.value.name
                if name in signals:
                    hint = "an edge's label is its weight; remove this one, or rename it"
                    raise error(f"'{name}' names a node, not a weight", weight.span, hint)
                if weight.known is not None and (name, weight.known) not in seen:
                    seen.add((name, weight.known))
                    yield st.Param(st.Name(name, weight.span), weight.known)

    def _layers(self, inputs: list[Unit], outputs: list[Unit]) -> Iterator[st.Statement]:
        layers = {"input": inputs, "output": outputs}
        captions: dict[str, dot.Id] = {}
        taken = {unit.name for unit in self.units.values()}
        for key, cluster in self.graph.clusters.items():
            found = dict.fromkeys(
                self.units[name] for name in cluster.members if name in self.units
            )
            members = [unit for unit in found if unit.constant is None]
            name = next((n for n, units in layers.items() if {*units} == {*members}), None)
            if name is None and members:
                name = re.sub(r"(?i)^cluster_?|[\0-\x1f\\]", "", key)
                name = name if name[:1].isalpha() else f"layer{name}"
                while name in taken or name in layers or name.lower() in ENDS:
                    name += "_layer"
                layers[name] = members
            if name and (label := cluster.defaults.get("graph", {}).get("label")):
                captions[name] = label
                for unit in (unit for unit in members if unit.feeds and not unit.activation):
                    unit.activation = _activation_in(label, labels.words(label))
        for name, members in layers.items():
            attributes = []
            if name in captions and (len(members) > 1 or name not in ENDS):
                attributes.append(st.Attribute("label", labels.words(captions[name])))
            kinds = {unit.activation and unit.activation.value for unit in members}
            if kinds == {"softmax"} and members[0].activation:
                attributes.append(members[0].activation)
                for unit in members:
                    unit.activation = None
            if members:
                yield st.Declare(st.Name(name), tuple(u.member for u in members), tuple(attributes))

    def _account(self, units: list[Unit], inputs: list[Unit], outputs: list[Unit]) -> Diagnostic:
        constants = [unit for unit in units if unit.constant is not None]
        roles = {"input": inputs, "output": outputs, "constant": constants}
        parts = [
            f"{role}{'s' * (len(found) > 1)} {listing([unit.name for unit in found])}"
            for role, found in roles.items()
            if found
        ]
        kinds = {str(unit.activation.value): None for unit in units if unit.activation}
        parts += [f"activation{'s' * (len(kinds) > 1)} {listing([*kinds])}"] * bool(kinds)
        parts += [f"left out: {listing(self.left_out)}"] * bool(self.left_out)
        like_bias = r"[xaXA]_?0|b_?[0-9]*" if len(inputs) > 2 else r"[xaXA]_?0"
        doubtful = [
            u.name for u in inputs if re.fullmatch(like_bias, labels.bare(u.label or u.name))
        ]
        if doubtful and not constants:
            parts.append(
                f"if {listing(doubtful)} is always 1, give --constant {','.join(doubtful)}"
            )
        return Diagnostic(f"the drawing is read with {'; '.join(parts)}", severity="note")


def _unit(node: dot.Node) -> Unit:
    name = st.plain_name(" ".join(node.id.text.split()).rstrip("\\"))
    is_labelled = "label" in node.settings and node.settings["label"].text != r"\N"
    return Unit(node, name, caption(node) if is_labelled else None, labels.is_sum(caption(node)))


def _read_settings(unit: Unit) -> None:
    """Defaults for neurons pass the inputs by, as they do in a net."""
    node = unit.node
    for key in ("bias", "threshold", "slope", "values"):
        is_for_it = bool(unit.feeds) != (key == "values")
        if given := (node.settings if is_for_it else node.own).get(key):
            value = parse(given.text, "value", given.span).value
            unit.attributes.append(st.Attribute(key, value, given.span, given.span))
    label = node.settings.get("label", node.id)
    for written in filter(None, (label, node.settings.get("xlabel"))) if unit.feeds else ():
        _read_bias(unit, written)
    if unit.feeds and not ("activation" in node.own and labels.is_variant(caption(node))):
        unit.activation = _activation_in(label, caption(node))
    if given := node.own.get("activation"):
        name = activation_named(given.text, given.span).name
        if unit.activation and not name.startswith(str(unit.activation.value)):
            hint = "keep one of the two"
            raise error(
                f"the label says {unit.activation.value}, but this says {name}", given.span, hint
            )
        unit.activation = st.Attribute("activation", name, given.span, given.span)


def _read_bias(unit: Unit, label: dot.Id) -> None:
    text, has_one = (
        labels.words(label),
        any(a.name in ("bias", "threshold") for a in unit.attributes),
    )
    if stated := labels.stated_bias(text):
        if (number := labels.number(stated[1], label.span)) is None:
            raise error(f"'{stated[1]}' is not a number", label.span, "write it as in -0.5")
        if not any((a.name, a.value) == (stated[0], number) for a in unit.attributes):
            unit.attributes.append(st.Attribute(stated[0], number, label.span, label.span))
        unit.label = (
            None if unit.label == text else unit.label
        )  # the figure will show the bias itself
    elif re.search(r"[<>≤≥]=? ?[-+−]?[0-9.]*[1-9]", text) and not has_one:
        hint = "add attributes too: threshold=2, and activation=step for > or step_ge for ≥"
        raise error("this label seems to hold a threshold", label.span, hint)


def _activation_in(label: dot.Id, text: str) -> st.Attribute | None:
    found = sorted(labels.activations(text))
    if found and labels.is_variant(text):
        hint = (
            "if netlang has it, name it in an attribute too, as in activation=leaky_relu, slope=0.2"
        )
        raise error(f"'{text[:40]}' may not be netlang's {found[0]}", label.span, hint)
    if len(found) > 1:
        raise error(f"this label names {listing(found)}", label.span, "a neuron has one activation")
    return st.Attribute("activation", found[0], label.span, label.span) if found else None


def _statements(unit: Unit) -> Iterator[st.Statement]:
    attributes, biases = list(unit.attributes), []
    for source, (weight, span) in unit.feeds.items():
        value = weight.value if weight else None
        if source.constant is None:
            yield st.Edges(
                ((source.member,), (unit.member,)), (st.Attribute("weight", value),), span
            )
        else:
            biases.append((value if source.constant == 1 else negate(value), span))
    if biases:
        attributes.append(st.Attribute("bias", _total(biases), biases[0][1]))
    elif unit.feeds and not any(a.name in ("bias", "threshold") for a in attributes):
        attributes.append(st.Attribute("bias", None))
    if unit.activation:
        attributes.append(unit.activation)
    elif unit.feeds and (default := unit.node.inherited.get("activation")):
        attributes.append(st.Attribute("activation", default.text, default.span, default.span))
    label = unit.label or ""
    is_only_a_sign = (
        unit.feeds and " " not in label and (labels.is_sum(label) or labels.activations(label))
    )
    if unit.label is not None and labels.bare(label) != unit.name and not is_only_a_sign:
        attributes.append(st.Attribute("label", unit.label))
    yield st.Nodes((unit.member,), tuple(attributes))


def _total(biases: list[tuple[Value, Span]]) -> Value:
    if len(biases) == 1:
        return biases[0][0]
    numbers = [Fraction(value) for value, _ in biases if isinstance(value, Number)]
    if len(numbers) < len(biases):
        raise error("two constants feed this neuron", biases[1][1], "a neuron has one bias")
    return simplest(sum(numbers, Fraction(0)))
