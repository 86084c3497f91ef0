"""Equations: each becomes the statements of an ordinary neuron, or else a formula node."""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from itertools import chain
from typing import NamedTuple

from netlang.errors import Diagnostic, NetlangError, Span, counted, error, listing, note
from netlang.ir.network import Delay, Network, Neuron, Symbol, Value, negate
from netlang.ir.words import in_source
from netlang.language import statements as st
from netlang.language.arrays import has_arrays
from netlang.language.attributes import needs_layer, of_layer
from netlang.language.formulas import Functions, Scope, check_exponents
from netlang.language.sets import Names, Sets
from netlang.language.statements import Findings
from netlang.maths.formula import Formula, Operation, Variable, names_in, without_minus
from netlang.maths.numbers import Number, simplest, spell


class WeightedSum(NamedTuple):
    weights: dict[str, Value]
    bias: Value  # None if there is none


class NodeEquation(NamedTuple):
    """One node's equation, checked. Whether it is a neuron can depend on the other equations."""

    name: str
    total: Formula
    equation: st.Equation
    activation: str | None
    weighted: WeightedSum | None


class EquationReader:
    def __init__(
        self, definition: st.Definition, sets: Sets, functions: Functions, findings: Findings
    ) -> None:
        self.definition, self.sets = definition, sets
        self.functions, self.findings = functions, findings
        self.places: dict[str, Span | None] = {}  # of each node's equation
        self.formulas: dict[str, Formula] = {}
        self.statements: list[st.Statement | NodeEquation] = []
        self.nodes: set[str] = set()
        self.params = {param.name.text for param in definition.every(st.Param)}
        self.has_arrays = has_arrays(definition)
        self._activations: dict[str, st.Attribute] = {}  # those that attributes give
        self._lone: dict[str, dict[str, Span | None]] = {}  # softmax or argmax, of one sum
        self._fed: dict[str, Span | None] = {}
        self._delays: dict[str, Delay] = {}
        self._delayed_arrows = {
            edges.span
            for edges in definition.every(st.Edges)
            if any(attribute.name == "delay" for attribute in edges.attributes)
        }
        self._layers = {frozenset(members) for members in sets.layers.values()}

    def spelt_out(self) -> st.Definition:
        self._survey()
        variables = self.nodes | self.params
        timed = () if "t" in variables else self.nodes  # or h(t - 1) might be meant as a product
        scope = Scope(
            self.functions,
            variables,
            _missing,
            self.sets.layers,
            timed=timed,
            has_arrays=self.has_arrays,
        )
        self._delays = scope.delays
        for statement in self.definition.statements:
            if isinstance(statement, st.Equation):
                with self.findings.carrying_on():
                    self._equation(statement, scope)
            else:
                self.statements.append(statement)
        for kind, lone in self._lone.items():
            self._join(kind, lone)
        self.findings.raise_errors()  # without its equations, the net's other errors would mislead
        nodes = [x for x in self.statements if isinstance(x, NodeEquation)]
        self.formulas = _formulas(nodes, self._delays)
        spelt = (self._spelt(x) if isinstance(x, NodeEquation) else [x] for x in self.statements)
        return self.definition._replace(statements=tuple(chain.from_iterable(spelt)))

    def _survey(self) -> None:
        """An equation may name a node that only a later statement makes."""
        sets = Sets(self.definition, Findings())
        for statement in self.definition.statements:
            if isinstance(statement, st.Edges):
                sets.expand(statement.chain[0])
                for targets in statement.chain[1:]:
                    self._fed.update(dict.fromkeys(sets.expand(targets), statement.span))
            elif isinstance(statement, st.Declare | st.Nodes | st.Equation):
                names = sets.expand(statement.members)
                for attribute in statement.attributes:
                    if attribute.name == "activation":
                        self._activations.update(dict.fromkeys(names, attribute))
        self.nodes = set(sets.places)

    def _equation(self, equation: st.Equation, scope: Scope) -> None:
        names, right = self.sets.expand(equation.members), equation.right.formula
        if name := self.sets.first_input(names):
            message = f"'{name}' is an input, so it cannot have an equation"
            raise error(message, equation.span, "pick a new name")
        if isinstance(right, Number):
            hint = f"to name a number, write: param {in_source(names[0])} = {spell(right)}"
            if names[0].lower() in ("weight", "bias", "threshold"):
                hint = f"put it in [ ] after a node or edge; {hint}"
            raise error("this equation names no node", equation.span, hint)
        if equation.inherits:
            check_exponents(equation.right.span, scope.variables)
        is_an_array = self.has_arrays and len(names) == 1
        if (
            isinstance(right, st.Applied)
            and (kind := self._of_layer(right.name.text))
            and not is_an_array
        ):
            self._layer(kind, names, scope.each(term.formula for term in right.arguments), equation)
        elif len(names) > 1:
            scope.one(right)  # a mistyped part is the likelier fault
            message = f"this formula has one value, but {len(names)} nodes are on its left"
            raise error(message, equation.span, "give each node an equation of its own")
        else:
            self._single(names[0], scope.one(right), equation)
        if equation.attributes:
            self.statements.append(st.Nodes(equation.members, equation.attributes))

    def _of_layer(self, name: str) -> str | None:
        return None if name in self.functions.nets else self.functions.of_layer(name)

    def _single(self, name: str, formula: Formula, equation: st.Equation) -> None:
        activation = self.functions.activation_called(formula)
        if activation and isinstance(formula, Operation):
            formula = formula.operands[0]
        given = self._activations.get(name)
        if given is None:
            self._node(name, formula, equation, activation or "linear", activation is not None)
        elif of_layer(given, self.functions) and activation in (None, "linear"):
            self._node(name, formula, equation, None, True)
        elif self._activation_name(given) == (activation or "linear"):
            self._node(name, formula, equation, None, activation is not None)
        else:
            hint = f"say it in the equation alone: {in_source(name)} = {given.value}(…)"
            message = f"the equation of '{name}' gives its value, so no other activation applies"
            raise error(message, given.span, hint)

    def _activation_name(self, given: st.Attribute) -> str:
        return self.functions.activation(str(given.value), given.value_span).name

    def _layer(
        self, kind: str, names: Names, sums: tuple[Formula, ...], equation: st.Equation
    ) -> None:
        if len(sums) != len(names):
            message = (
                f"{kind} of {counted(len(sums), 'sum')} cannot give {counted(len(names), 'node')}"
            )
            raise error(message, equation.span, f"write it as in: y1, y2 = {kind}(z1, z2)")
        for name, total in zip(names, sums, strict=True):
            self._node(name, total, equation, None, True)
        given = map(self._activations.get, names)
        if all(each and of_layer(each, self.functions) == kind for each in given):
            return
        if len(names) == 1:
            self._lone.setdefault(kind, {})[names[0]] = equation.span
            return
        members, activation = equation.members, st.attributes({"activation": kind}, equation.span)
        if frozenset(names) in self._layers:
            self.statements.append(st.Nodes(members, activation))
        else:
            self.statements.append(st.Declare(st.Name(f"{names[0]}.{kind}"), members, activation))

    def _join(self, kind: str, lone: dict[str, Span | None]) -> None:
        """`y1 = softmax(…)` and `y2 = softmax(…)` are one softmax if they make up a layer."""
        layers = [layer for layer in self._layers if len(layer) > 1 and layer <= lone.keys()]
        for name, span in lone.items():
            own = [layer for layer in layers if name in layer]
            if len(own) != 1:
                with self.findings.carrying_on():
                    raise needs_layer(kind, span, "name them together: y1, y2 = {}(z1, z2)")
            elif name == min(own[0]):
                activation = st.attributes({"activation": kind}, span)
                self.statements.append(st.Nodes(st.names(sorted(own[0]), span), activation))

    def _node(
        self,
        name: str,
        total: Formula,
        equation: st.Equation,
        activation: str | None,
        may_be_neuron: bool,
    ) -> None:
        span = equation.span
        if name in self.places:
            self.findings.twice(f"the equation of '{name}'", span, self.places[name])
            return
        if name in self._fed:
            message = f"'{name}' has an equation, so nothing else can lead into it"
            hint = (
                "add the term to the equation; or if the equation is a claim, begin with 'expect'"
            )
            if self._fed[name] in self._delayed_arrows:
                hint = f"put the earlier value in the equation, as in {in_source(name)}(t - 1)"
            also = (("its equation is here", span),)
            raise NetlangError(Diagnostic(message, self._fed[name], hint, also))
        self.places[name] = span
        named = names_in(total)
        if both := next((x for x in named if x in self.nodes and x in self.params), None):
            raise error(f"'{both}' is both a node and a param", span, "rename one of them")
        sources = {x for x in named if x in self.nodes or x in self._delays}
        weighted = weighted_sum(total, sources) if may_be_neuron and not self.has_arrays else None
        if weighted is None:
            self.functions.check_extent(total, span)
        self.statements.append(NodeEquation(name, total, equation, activation, weighted))

    def _spelt(self, node: NodeEquation) -> Iterator[st.Statement]:
        span, named = node.equation.span, names_in(node.total)
        weighted = None if node.name in self.formulas else node.weighted
        settings: st.Settings = {"activation": node.activation} if node.activation else {}
        settings["bias"] = [] if weighted is None or weighted.bias is None else weighted.bias
        target = st.names([node.name], span)
        yield st.Nodes(target, st.attributes(settings, span), node.equation.inherits)

        def weights(sources: list[str]) -> st.Settings:
            return {"weight": [weighted.weights[x] for x in sources] if weighted else None}

        if sources := [x for x in named if x in self.nodes]:
            row = st.attributes(weights(sources), span)
            yield st.Edges((st.names(sources, span), target), row, span, inherits=False)
        for delay in (self._delays[x] for x in named if x in self._delays):
            row = st.attributes(weights([delay.name]) | {"delay": delay.steps}, span)
            yield st.Edges((st.names([delay.node], span), target), row, span, inherits=False)


def _formulas(nodes: list[NodeEquation], delays: dict[str, Delay]) -> dict[str, Formula]:
    """The formula nodes. After z = w·x + b, y = sigmoid(z) is one too, and has no weight."""
    found = [node for node in nodes if node.weighted is None]
    followers = defaultdict(list)
    for node in nodes:
        unsigned = without_minus(node.total)
        bare = node.total if unsigned is None else unsigned
        if node.weighted is not None and isinstance(bare, Variable):
            followers[delays[bare.name].node if bare.name in delays else bare.name].append(node)
    for node in found:  # which grows as it is read
        found += followers[node.name]
    return {node.name: node.total for node in found}


def _missing(name: str) -> tuple[str, str]:
    hint = f"if it is a number, declare it: param {in_source(name)}"
    return f"there is no node or param '{name}'", hint


def weighted_sum(total: Formula, nodes: set[str]) -> WeightedSum | None:
    """The numbers of a formula such as 2·x1 − w·x2 + b, where each node comes once."""
    terms = total.operands if isinstance(total, Operation) and total.operator == "+" else (total,)
    found: dict[str | None, Value] = {}
    for term in terms:
        sources = [name for name in names_in(term) if name in nodes]
        source = sources[0] if sources else None
        value = _weight(term, Variable(source)) if source else _value(term)
        if value is None or len(sources) > 1 or source in found:
            return None
        found[source] = value
    weights = {source: value for source, value in found.items() if source is not None}
    return WeightedSum(weights, found.get(None))


def _weight(term: Formula, source: Variable) -> Value:
    if (unsigned := without_minus(term)) is not None:
        return negate(_weight(unsigned, source))
    match term:
        case Variable():
            return 1
        case Operation("*", (first, second)) if source in (first, second):
            other = second if first == source else first
            return None if source.name in names_in(other) else _value(other)
        case Operation("/", (top, bottom)) if isinstance(bottom, Number) and bottom != 0:
            weight = _weight(top, source)
            if isinstance(weight, Number):
                return simplest(Fraction(weight) / Fraction(bottom))
    return None


def _value(formula: Formula) -> Value:
    if isinstance(formula, Number):
        return formula
    if (unsigned := without_minus(formula)) is not None:
        return negate(_value(unsigned))
    return Symbol(formula.name) if isinstance(formula, Variable) else None


# Formula nodes that look like neurons, so that their numbers may be taken for weights.


def constant_weights(network: Network) -> list[Diagnostic]:
    """A note for those who learn from `y = h1 - 2h2`, where the 2 is a constant."""
    outputs = map(network.neuron, network.outputs)
    names = [output.name for output in outputs if _weighs_neurons(output, network)]
    if not names:
        return []
    message = f"the numbers written in {listing(names)} are constants of a formula, and no weights"
    return [note(message, hint=f"to make them weights, write {in_source(names[0])} = linear(…)")]


def _weighs_neurons(node: Neuron, network: Network) -> bool:
    if node.formula is None:
        return False
    found = weighted_sum(node.formula, set(node.sources))
    return found is not None and any(
        isinstance(weight, Number) and abs(weight) != 1
        for source, weight in found.weights.items()
        if network.is_neuron(source) and network.neuron(source).formula is None
    )
