"""Writing a net as a `.net` file: the IR back into statements, and those into text."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby
from typing import Any

from netlang import limits
from netlang.errors import error
from netlang.ir.layers import DenseLayer
from netlang.ir.network import (
    Delay,
    Expectation,
    Input,
    Look,
    Network,
    Neuron,
    Reals,
    Symbol,
    Value,
    negate,
)
from netlang.ir.words import RESERVED, in_source, quoted
from netlang.language import statements as st
from netlang.language.attributes import activation_settings, as_values, look_settings
from netlang.language.formulas import Functions
from netlang.language.sets import Names, check_text, numbered
from netlang.language.statements import Settings
from netlang.maths.activations import ACTIVATIONS
from netlang.maths.arrays import ARRAY_OPERATIONS, is_on_arrays, makes_weights
from netlang.maths.formula import (
    LOGIC,
    Expression,
    Formula,
    Function,
    Operation,
    Tensor,
    Variable,
    apply,
    minus,
    nested,
    parts,
    substituted,
    total,
    weighted,
)
from netlang.maths.notation import Notation, Written
from netlang.maths.numbers import Number, spell

# Neurons and functions as the equations that the builder would make them from.


def is_equation(neuron: Neuron, network: Network) -> bool:
    """Whether it needs an equation, or was written as one that can still say all about it."""
    if neuron.formula is not None:
        return True
    if network.delayed.keys() & neuron.sources:
        return False
    if not neuron.has_bias and neuron.weights in ((1,), (-1,)):
        (source,) = neuron.sources
        if network.is_neuron(source) and network.neuron(source).formula is not None:
            return False  # `sigmoid(q)` would be read as a formula node, and lose its weight
    values = (neuron.bias, *neuron.weights)
    has_terms = neuron.has_bias or bool(neuron.sources)
    return neuron.name in network.equations and has_terms and None not in values


def as_equation(neuron: Neuron, network: Network, functions: Functions) -> st.Equation:
    activation = "linear" if neuron.softmax or not neuron.activation else neuron.activation.name
    formula = _weighted_sum(neuron) if neuron.formula is None else neuron.formula
    if isinstance(neuron.formula, Number) and activation == "linear":
        formula = apply("+", formula, 0)  # linear(0.25) would be read as a neuron with a bias
    is_plain = isinstance(formula, Expression) and not functions.activation_called(formula)
    delays = (network.delayed[x] for x in neuron.sources if x in network.delayed)
    formula = _asking_for_weights(formula, own_weights(neuron, network), network)
    formula = substituted(formula, {delay.name: as_call(delay) for delay in delays})
    if activation != "linear" or neuron.formula is None or not is_plain:
        formula = Operation(functions.own.get(activation, activation), (formula,))
    return st.Equation(st.names([neuron.name]), st.Term(formula))


def own_weights(neuron: Neuron, network: Network) -> list[str]:
    """Those that its one call would make for itself, as dense(x, 10) makes y.W and y.b."""
    calls = [x for x in parts(neuron.formula or 0) if isinstance(x, Operation) and makes_weights(x)]
    if len(calls) != 1:
        return []
    own = [f"{neuron.name}.{letter}" for letter in "Wb"][: len(calls[0].operands) - 1]
    is_theirs = calls[0].operands[1:] == tuple(map(Variable, own)) and own[0] in network.tensors
    is_plain = calls[0].operator == "conv" and len(network.shapes.get(own[0], ())) < 3
    return own if is_theirs and not is_plain else []


def _asking_for_weights(formula: Formula, own: list[str], network: Network) -> Formula:
    if not own or not isinstance(formula, Operation):
        return formula
    operands = tuple(_asking_for_weights(operand, own, network) for operand in formula.operands)
    if not makes_weights(formula):
        return replace(formula, operands=operands)
    call = ARRAY_OPERATIONS[str(formula.operator)].call
    assert call is not None and call.asking_for is not None
    asked = zip(call.own_options, call.asking_for(network.shapes[own[0]]), strict=True)
    settings = (*asked, *formula.settings, *([] if own[1:] else [("bias", "false")]))
    return replace(formula, operands=operands[:1], settings=settings)


def define(function: Function) -> st.Define:
    parameters = tuple(map(st.Name, function.parameters))
    return st.Define(st.Name(function.name), parameters, st.Term(function.body))


def check_together(networks: Sequence[Network]) -> None:
    """In one file, a net would hide a function that another's equation calls, as by an alias."""
    names = {network.name for network in networks}
    for network in networks:
        functions = Functions(network.functions)
        neurons = (neuron for neuron in network.neurons if is_equation(neuron, network))
        formulas = [as_equation(neuron, network, functions).right.formula for neuron in neurons]
        formulas += (function.body for function in network.functions)
        operators = (x.operator for f in formulas for x in parts(f) if isinstance(x, Operation))
        called = {x.name if isinstance(x, Function) else x for x in operators}
        if hidden := (called & names) - {network.name, *LOGIC, "count", "mod"}:
            message = f"the net '{min(hidden)}' would hide a function that '{network.name}' calls"
            raise error(message, hint="rename that net, or convert one net at a time")


def as_call(delay: Delay) -> Formula:
    """`h(t - 1)` is written as a call."""
    node = Function(delay.node, ("t",), Variable(delay.name))
    return node(Variable("t") - delay.steps)


def _weighted_sum(neuron: Neuron) -> Formula:
    terms = list(map(weighted, map(_number, neuron.weights), map(Variable, neuron.sources)))
    if neuron.has_bias:
        terms.append(_number(neuron.bias))
    return total(terms)


def _number(value: Value) -> Formula:
    if isinstance(value, Symbol):
        return minus(Variable(value.name)) if value.negated else Variable(value.name)
    assert value is not None  # `is_equation` has seen to that
    return value


# The IR back into statements, which the `.net` and YAML printers only spell.

FEW = 3  # about this many names, neurons or edges still read best one by one


def statements(network: Network) -> list[st.Statement]:
    """All but the expectations, which are text in either format."""
    return list(_Writer(network).statements())


def _values_of(node: Input) -> st.Setting | None:
    """None for the usual ones."""
    values: st.Setting = node.reals or list(node.values)
    return None if values == (Reals() if node.shape else [0, 1]) else values


def _declared(node: Input) -> st.Declare:
    settings: Settings = {"shape": list(node.shape)} if node.shape and not node.given else {}
    return st.Declare(st.Name("input"), st.names([node.name]), st.attributes(settings), node.given)


def ranges(names: Sequence[str], generic: Sequence[Names] = ()) -> st.Set:
    """The names with each long run, such as x1, x2 … x9, as a range."""
    members: list[st.Name | st.Range] = []
    i = 0
    while i < len(names):
        length = 3 if tuple(names[i : i + 3]) in generic else _run(names, i)
        last = names[i + length - 1]
        members.append(st.Range(names[i], last) if length > 1 else st.Name(last))
        i += length
    return tuple(members)


def _run(names: Sequence[str], start: int) -> int:
    """How many names from here on make one range, or 1 if they are too few for that."""
    stem, digits = numbered(names[start]) or ("", "")
    if not (digits and names[start].isidentifier()) or digits != str(int(digits)):
        return 1
    length = 1
    while start + length < len(names) and names[start + length] == f"{stem}{int(digits) + length}":
        length += 1
    return length if length > FEW else 1


def _kind(neuron: Neuron) -> object:
    return neuron.sources, neuron.activation, neuron.shows_threshold, neuron.has_bias


def _all_same(values: Sequence[object]) -> bool:
    return values.count(values[0]) == len(values)


class _Writer:
    def __init__(self, network: Network) -> None:
        self.network = network
        self.layers = {
            layer.members: layer.name
            for layer in network.layers
            if layer.name not in network.index and len(layer.members) > 1
        }
        self.equations = [neuron for neuron in network.neurons if is_equation(neuron, network)]
        named = {neuron.name for neuron in self.equations}
        self.wired = [neuron for neuron in network.neurons if neuron.name not in named]
        kinds = {neuron.activation for neuron in self.wired if not neuron.softmax}
        self.usual = kinds.pop() if len(kinds) == 1 else None
        # Neighbours that have the same sources and activation are written as one, with matrices.
        runs = (list(run) for _, run in groupby(self.wired, _kind))
        self.runs = [DenseLayer(run, run[0].sources) for run in runs]
        self.has_biases = any(neuron.has_bias for neuron in network.neurons)
        self.listed = {name for layer in network.layers for name in layer.members}

    def statements(self) -> Iterator[st.Statement]:
        network = self.network
        if network.title is not None:
            yield st.Title(network.title)
        yield from (st.Param(st.Name(name), value) for name, value in network.params)
        for name in self._open_params():
            yield st.Param(st.Name(name), None)
        unsaid = {name for neuron in self.equations for name in own_weights(neuron, network)}
        arrays = ((name, x) for name, x in network.arrays if x.is_known or name not in unsaid)
        yield from (st.Param(st.Name(name), tensor) for name, tensor in arrays)
        has_arrays = any(node.shape for node in network.inputs)
        if has_arrays:
            yield from map(_declared, network.inputs)
        for layer in network.layers[1:] if has_arrays else network.layers:
            yield st.Declare(st.Name(layer.name), ranges(layer.members, network.generic))
        if self.usual:
            yield st.Defaults("node", st.attributes(activation_settings(self.usual)))
        yield from map(define, network.functions)
        functions = Functions(network.functions)
        equations = [as_equation(neuron, network, functions) for neuron in self.equations]
        nodes: dict[st.Set, Settings] = {}
        if equations and any(neuron.name not in self.listed for neuron in self.wired):
            # Neurons that no layer lists are in the order of their first statements.
            loose = tuple(n.name for n in network.neurons if n.name not in self.listed)
            nodes[ranges(loose)] = {}
        else:
            yield from equations
            equations = []
        for members, settings in (*self._inputs(), *self._neurons(), *self._captions()):
            nodes.setdefault(members, {}).update(settings)
        for first, _, last in network.generic:
            if last not in self.listed:
                nodes.setdefault((st.Range(first, last),), {})
        yield from (
            st.Nodes(members, st.attributes(settings)) for members, settings in nodes.items()
        )
        for run in self.runs:
            for edges in self._by_delay(run):
                yield from self._edges(edges)
        yield from equations

    def _open_params(self) -> list[str]:
        """The names without a value that an equation uses, and so must be declared."""
        names: list[str] = []
        for neuron in self.equations:
            names += (x.name for x in (*neuron.weights, neuron.bias) if isinstance(x, Symbol))
            names += neuron.named_in_formula()
        declared = self.network.named | self.network.tensors
        return [name for name in dict.fromkeys(names) if name not in declared]

    def _set(self, names: Names) -> st.Set:
        if len(names) >= FEW and names in self.layers:
            return (st.Name(self.layers[names]),)
        return ranges(names, self.network.generic)

    def _inputs(self) -> Iterator[tuple[st.Set, Settings]]:
        inputs = self.network.inputs
        for values, run in groupby(inputs, _values_of):
            if values is not None:
                yield self._set(tuple(node.name for node in run)), {"values": values}
        for group in self.network.onehot_groups:
            yield self._set(group), {"values": Symbol("onehot")}

    def _neurons(self) -> Iterator[tuple[st.Set, Settings]]:
        for run in (layer.neurons for layer in self.runs):
            first = run[0]
            kind = {} if first.softmax or self.usual else activation_settings(first.activation)
            groups = [run] if len(run) >= FEW else [[neuron] for neuron in run]
            for group in groups:
                names, settings = tuple(n.name for n in group), kind | self._biases(group)
                if settings or not self.listed.issuperset(names):  # a mention keeps their order
                    yield self._set(names), settings
        for neuron in self.equations:
            if neuron.activation and neuron.activation.name == "leaky_relu":
                usual = activation_settings(self.usual).get(
                    "slope", ACTIVATIONS["leaky_relu"].slope
                )
                if neuron.activation.slope != usual:
                    yield (st.Name(neuron.name),), {"slope": neuron.activation.slope}
        for names in self.network.softmax_groups:
            yield self._set(names), activation_settings(self.network.neuron(names[0]).activation)

    def _biases(self, alike: Sequence[Neuron]) -> Settings:
        if not alike[0].has_bias:
            weights = (self.network.resolve(w) for neuron in alike for w in neuron.weights)
            # Beside an unknown weight, a bias that is left out would be read as unknown too,
            # and beside other biases as forgotten.
            return {"bias": []} if self.has_biases or None in weights else {}
        key = "threshold" if alike[0].shows_threshold else "bias"
        biases = [negate(n.bias) if n.shows_threshold else n.bias for n in alike]
        return {key: biases[0] if _all_same(biases) else biases}

    def _captions(self) -> Iterator[tuple[st.Set, Settings]]:
        for things in (self.network.layers, self.network.inputs, self.network.neurons):
            for thing in things:
                if look := look_settings(thing.look):
                    yield (st.Name(thing.name),), look
        for node in self.network.inputs:
            if node.rows:
                yield (st.Name(node.name),), {"rows": as_values(node.rows)}
            if node.headings:
                yield (st.Name(node.name),), {"headings": as_values(node.headings)}
        for delay in self.network.delays:
            if self.network.is_neuron(delay.node) and (shape := self.network.shapes[delay.node]):
                yield (st.Name(delay.node),), {"shape": list(shape)}
            if delay.entries:
                yield (st.Name(delay.node),), {"start": list(delay.entries)}
            elif delay.start != 0:
                yield (st.Name(delay.node),), {"start": delay.start}
        for neuron in self.network.neurons:
            if neuron.part is not None:
                yield (st.Name(neuron.name),), {"part": neuron.part}

    def _by_delay(self, run: DenseLayer[Neuron]) -> Iterator[DenseLayer[Neuron]]:
        """One arrow has one delay."""
        start = 0
        for _, sources in groupby(run.sources, self._delay):
            own = slice(start, start + len(list(sources)))
            neurons = [
                n._replace(
                    sources=n.sources[own], weights=n.weights[own], edge_looks=n.edge_looks[own]
                )
                for n in run.neurons
            ]
            yield DenseLayer(neurons, neurons[0].sources)
            start = own.stop

    def _delay(self, source: str) -> int:
        return self.network.delayed[source].steps if source in self.network.delayed else 0

    def _edges(self, run: DenseLayer[Neuron]) -> Iterator[st.Edges]:
        sources, rows = run.sources, run.weights
        styles = {look for neuron in run.neurons for look in neuron.edge_looks or [Look()]}
        is_uniform = _all_same(rows) and _all_same(rows[0])
        if len(styles) > 1 or (not is_uniform and len(rows) == 1 and len(sources) <= FEW):
            for neuron in run.neurons:
                each = neuron.edge_looks or [Look()] * len(sources)
                for source, weight, look in zip(sources, neuron.weights, each, strict=True):
                    yield self._edge((source,), (neuron.name,), weight, look)
        else:
            matrix = st.Matrix(rows) if len(rows) > 1 else list(rows[0])
            yield self._edge(sources, run.names, rows[0][0] if is_uniform else matrix, styles.pop())

    def _edge(self, sources: Names, targets: Names, weight: st.Setting, look: Look) -> st.Edges:
        settings = ({} if weight is None else {"weight": weight}) | look_settings(look)
        if steps := self._delay(sources[0]):
            settings["delay"] = steps
            sources = tuple(self.network.delayed[source].node for source in sources)
        return st.Edges((self._set(sources), self._set(targets)), st.attributes(settings))


# Names, values and expectations as the `.net` grammar spells them, within its limits.


def text(words: str) -> str:
    check_text(words, None)
    return quoted(words)


def guarded_name(word: str) -> str:
    """A number's name, or one that is called. Only a node may be a bare `input` or `output`."""
    return text(word) if word.lower() in RESERVED else in_source(word)


def value(number: Value) -> str:
    if isinstance(number, Symbol):
        spelt = guarded_name(number.name)
        return f"-{spelt}" if number.negated else spelt
    return "?" if number is None else numeral(number)


def member(item: st.Name | st.Range) -> str:
    if isinstance(item, st.Range):
        return f"{in_source(item.first)}..{in_source(item.last)}"
    return in_source(item.text)


def equation(statement: st.Equation) -> str:
    left = ", ".join(map(member, statement.members))
    return f"{left} = {SourceNotation().write(statement.right.formula)}"


def definition(statement: st.Define) -> str:
    left = f"{guarded_name(statement.name.text)}({', '.join(map(member, statement.parameters))})"
    return f"{left} = {SourceNotation().write(statement.body.formula)}"


def expectation(expected: Expectation) -> str:
    within = "" if expected.within is None else f" within {numeral(expected.within)}"
    if expected.inputs is not None:  # a row is flat
        goals = [x.entries if isinstance(x, Tensor) else [x] for x in expected.formulas]
        expected = replace(expected, formulas=tuple(chain(*goals)))
    if expected.steps > 1:
        inputs, outputs = (
            " ".join(f"[{_list(step)}]" for step in nested(side, (expected.steps, -1)))
            for side in (expected.inputs or (), expected.formulas)
        )
        return f"{inputs} -> {outputs}{within}"
    if expected.inputs is None:
        left = _list(tuple(map(Variable, expected.neurons))) + " ="
    else:
        left = _list(expected.inputs) + " ->"
    return f"{left} {_list(expected.formulas)}{within}"


def _list(formulas: Sequence[Formula]) -> str:
    names = [item.name for item in formulas if isinstance(item, Variable)]
    if len(names) == len(formulas):
        return ", ".join(map(member, ranges(names)))
    return ", ".join(map(SourceNotation().write, formulas))


def array(tensor: Tensor, indent: str = "") -> str:
    """With an `indent`, a long one has a line for each row."""

    def spelt(part: Any, depth: int) -> str:
        if not isinstance(part, list):
            return numeral(part)
        if not (indent and isinstance(part[0], list) and len(tensor.entries) > FEW**2):
            return f"[{', '.join(spelt(each, depth) for each in part)}]"
        rows = "".join(f"{indent * (depth + 1)}{spelt(row, depth + 1)},\n" for row in part)
        return f"[\n{rows}{indent * depth}]"

    limits.WEIGHTS.check(math.prod(tensor.shape))
    return spelt(nested(tensor.entries, tensor.shape), 1)


_SQUARE = str.maketrans("()", "[]")


class SourceNotation(Notation):
    def name(self, name: str) -> str:
        return in_source(name)

    def function(self, name: str) -> str:
        return guarded_name(name)

    def number(self, number: Number) -> Written:
        return super().number(number)._replace(text=numeral(number))

    def written(self, formula: Formula) -> Written:
        if (
            not (isinstance(formula, Operation) and is_on_arrays(formula))
            or formula.operator == "@"
        ):
            return super().written(formula)
        operation = ARRAY_OPERATIONS[str(formula.operator)]
        assert operation.call is not None
        arguments = list(map(self.write, formula.operands))
        for option, value in formula.settings:
            spelt = str(value).replace(",)", ")").translate(_SQUARE)
            is_next = option in operation.call.in_order and len(arguments) == len(formula.operands)
            arguments.append(spelt if is_next else f"{option}={spelt}")
        return Written(f"{operation.shown or formula.operator}({', '.join(arguments)})")

    def symbol(self, symbol: Expression) -> Written:
        assert isinstance(symbol, Tensor)
        return Written(array(symbol))

    def call(self, function: str, operands: tuple[Formula, ...]) -> Written:
        if function == "count":
            return Written(f"count({_list(operands)})")
        return super().call(function, operands)


def readable(text: str) -> str:
    """The text of a net, unless it is too long to read."""
    _require(limits.TEXT, len(text.encode()))
    return text


def numeral(number: Number) -> str:
    spelt = spell(number)
    if len(spelt) > limits.DIGITS.most:
        sides = spelt.lstrip("-").replace(".", "").split("/")
        _require(limits.DIGITS, max(map(len, sides)))
    if "e" in spelt:
        _require(limits.EXPONENT, abs(int(spelt.partition("e")[2])))
    return spelt


def _require(limit: limits.Limit, count: int) -> None:
    if count > limit.most:
        message = (
            "this net is not written, since it could not be read back:"
            f" it is past the limit on {limit.name}, {limit.most:,} {limit.unit}"
        )
        raise error(message, hint=limit.hint)


# Printing a net as a `.net` file.


def write(network: Network) -> str:
    sections = groupby(statements(network), _paragraph)
    paragraphs = [list(map(statement, section)) for _, section in sections]
    paragraphs.append([f"expect {expectation(e)}" for e in network.expectations])
    body = "\n".join("".join(f"  {line}\n" for line in lines) for lines in paragraphs if lines)
    return readable(f"net {in_source(network.name)} {{\n{body}}}\n")


def _paragraph(said: st.Statement) -> type | None:
    """The declarations come first, and then each kind of statement about neurons."""
    return type(said) if isinstance(said, st.Nodes | st.Edges | st.Equation) else None


def statement(said: st.Statement) -> str:
    match said:
        case st.Title(words):
            return f"title = {text(words)}"
        case st.Param(called, None):
            return f"param {value(Symbol(called.text))}"
        case st.Define():
            return f"function {definition(said)}"
        case st.Equation():
            return equation(said)
        case st.Param(called, Tensor() as tensor):
            rest = (
                f"= {array(tensor, '  ')}" if tensor.is_known else f"[shape={list(tensor.shape)}]"
            )
            return f"param {value(Symbol(called.text))} {rest}"
        case st.Param(called, number) if not isinstance(number, Tensor):
            return f"param {value(Symbol(called.text))} = {value(number)}"
        case st.Declare(st.Name("input" | "output" as end), members, attributes, given):
            rest = f" = {array(given, '  ')}" if given else _attributes(attributes)
            return f"{end} {_commas(members)}{rest}"
        case st.Declare(layer, members):
            return f"layer {in_source(layer.text)} = {_commas(members)}"
        case st.Defaults(kind, attributes):
            return kind + _attributes(attributes)
        case st.Nodes(members, attributes):
            return _commas(members) + _attributes(attributes)
        case st.Edges(sets, attributes):
            return " -> ".join(map(_braces, sets)) + _attributes(attributes)
    raise AssertionError(said)


def _commas(members: st.Set) -> str:
    return ", ".join(map(member, members))


def _braces(members: st.Set) -> str:
    spelt = " ".join(map(member, members))
    return f"{{{spelt}}}" if len(members) > 1 else spelt


def _attributes(attributes: st.Attributes) -> str:
    return f" [{', '.join(_settings(attributes))}]" if attributes else ""


def _settings(attributes: st.Attributes) -> Iterator[str]:
    for key, setting, *_ in attributes:
        if isinstance(setting, st.Matrix):
            yield f"{key}=[\n" + "".join(f"    {_row(row)},\n" for row in setting.rows) + "  ]"
        elif isinstance(setting, list):
            yield f"{key}={_row(setting)}"
        elif isinstance(setting, Reals):
            yield f"{key}={setting}"
        elif isinstance(setting, str):
            yield f"{key}={guarded_name(setting) if key == 'activation' else text(setting)}"
        else:
            yield f"{key}={value(setting)}"


def _row(values: Iterable[Value]) -> str:
    return f"[{', '.join(map(value, values))}]"
