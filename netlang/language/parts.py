"""Nets as parts: each call becomes the statements that would spell the part out in place."""

from collections.abc import Callable, Collection, Iterator, Sequence
from fractions import Fraction
from itertools import count
from typing import cast

from netlang import limits
from netlang.errors import Span, counted, error, listing
from netlang.ir.complete import complete
from netlang.ir.network import Look, Network, Neuron
from netlang.language import statements as st
from netlang.language.attributes import activation_settings, look_settings
from netlang.language.formulas import Functions
from netlang.language.sets import Sets
from netlang.language.statements import Findings
from netlang.maths.formula import Expression, Formula, Operation, Variable, substituted
from netlang.maths.numbers import Number, negative, simplest

Signal = str | Number  # what feeds an input of a part: a node, or a constant
FindPart = Callable[[st.Call], Network]
DISCARD = "_"


def with_calls(definition: st.Definition, nets: Collection[str]) -> st.Definition:
    """With a `Call` for each equation that is nothing but a call of one of these nets."""
    statements: list[st.Statement] = []
    for statement in definition.statements:
        if isinstance(statement, st.Equation) and (call := _as_call(statement.right, nets)):
            statements.append(call._replace(results=statement.members, span=statement.span))
            if statement.attributes:
                statements.append(st.Nodes(statement.members, statement.attributes))
        else:
            statements.append(statement)
    return definition._replace(statements=tuple(statements))


def _as_call(term: st.Term, nets: Collection[str]) -> st.Call | None:
    applied = term.formula
    if not isinstance(applied, st.Applied) or applied.name.text not in nets:
        return None
    arguments: list[st.Argument] = []
    for argument in applied.arguments:
        if isinstance(argument.formula, st.Mention):
            arguments.append(argument.formula.member)
        elif isinstance(argument.formula, Number):
            arguments.append(argument)
        elif inner := _as_call(argument, nets):
            arguments.append(inner)
        else:
            return None
    return st.Call((), applied.name, tuple(arguments), applied.span)


class Parts:
    def __init__(
        self, find: FindPart, sets: Sets, functions: Functions, findings: Findings
    ) -> None:
        self.functions = functions
        self.find, self.sets, self.findings = find, sets, findings
        self.statements: list[st.Statement] = []
        self.made: dict[str, Span | None] = {}
        self._parts: dict[int, Network] = {}
        self._weights = 0

    def spelt_out(self, definition: st.Definition) -> st.Definition:
        for statement in definition.statements:
            self.statements.append(statement)
            if isinstance(statement, st.Call):
                with self.findings.carrying_on():
                    self._call(statement)
        self.findings.raise_errors()  # without its parts, the net's other errors would mislead
        return definition._replace(statements=tuple(self.statements))

    def _call(self, call: st.Call) -> None:
        results: list[str] = []
        for member in call.results:
            results += [DISCARD] if is_discarded(member) else self.sets.expand((member,))
        owner = next((name for name in results if name != DISCARD), None)
        if owner is None:
            raise error("this discards every output", call.span, "name at least one")
        if name := self.sets.first_input(results):
            message = f"'{name}' is an input, so no part can give it"
            raise error(message, call.span, "pick a new name")
        # Built first, so that Python's stack never holds nested calls and nested parts at once.
        self._parts = {id(each): self.find(each) for each in call.with_nested()}
        self._place(call, results, owner, owner, count(1))

    def _place(
        self, call: st.Call, results: Sequence[str], prefix: str, owner: str, serial: Iterator[int]
    ) -> None:
        part = self._parts[id(call)]
        signals = [s for argument in call.arguments for s in self._signals(argument, owner, serial)]
        _check_count(call, len(signals), part.input_names, "input")
        _check_count(call, len(results), part.outputs, "output")
        kept = {
            output: name
            for output, name in zip(part.outputs, results, strict=True)
            if name != DISCARD
        }
        names = {n.name: kept.get(n.name, f"{prefix}.{n.name}") for n in part.behind(kept)}
        feeds: dict[str, Signal] = {**dict(zip(part.input_names, signals, strict=True)), **names}
        limits.NEURONS.check(len(self.made) + len(names), call.span)
        for name in names:
            neuron = part.neuron(name)
            settings: st.Settings = {}
            if name not in kept:
                settings = look_settings(Look(neuron.look.label, neuron.look.color))
            if name not in kept or not call.results:  # an argument's result is inside, too
                settings["part"] = owner
            self._neuron(neuron, part, settings, feeds, call.span)
        for i, group in enumerate(part.softmax_groups, 1):
            if group[0] in names:
                members = st.names((names[name] for name in group), call.span)
                kind = complete(part, only=[part.neuron(group[0])])[0].activation.name
                given = st.attributes({"activation": kind}, call.span)
                self.statements.append(st.Declare(st.Name(f"{prefix}.{kind}{i}"), members, given))

    def _signals(
        self, argument: st.Argument, owner: str, serial: Iterator[int]
    ) -> Sequence[Signal]:
        if isinstance(argument, st.Term):
            return [cast(Number, argument.formula)]  # `_as_call` lets only a number through
        if not isinstance(argument, st.Call):
            return self.sets.expand((argument,))
        name = f"{owner}.{argument.part.text}{next(serial)}"
        self._place(argument, [name], name, owner, serial)
        return [name]

    def _neuron(
        self,
        neuron: Neuron,
        net: Network,
        settings: st.Settings,
        feeds: dict[str, Signal],
        span: Span | None,
    ) -> None:
        name = str(feeds[neuron.name])
        if name in self.made:
            self.findings.twice(f"'{name}'", span, self.made[name])
            return
        self.made[name] = span
        (numbers,) = complete(net, only=[neuron])
        if not neuron.softmax:
            settings |= activation_settings(numbers.activation)
        for function in net.functions:
            if function.name == numbers.activation.name:
                settings["activation"] = self.functions.adopt(function).name
        if neuron.formula is not None:
            self._formula_node(neuron, net, settings, feeds, span)
            return
        bias, weights = numbers.bias, dict[str, Number]()
        for source, weight in zip(neuron.sources, numbers.weights, strict=True):
            signal = feeds[source]
            if not isinstance(signal, str):
                bias = simplest(Fraction(bias) + Fraction(weight) * Fraction(signal))
            elif signal in weights:  # as in nand(n, n)
                weights[signal] = simplest(Fraction(weights[signal]) + Fraction(weight))
            else:
                weights[signal] = weight
        self._weights += len(weights)
        limits.WEIGHTS.check(self._weights, span)
        if neuron.shows_threshold:
            settings["threshold"] = negative(bias)
        elif neuron.has_bias or bias or not weights:
            settings["bias"] = bias
        target = st.names([name], span)
        self.statements.append(st.Nodes(target, st.attributes(settings, span), inherits=False))
        if weights:
            chain = st.names(weights, span), target
            row = st.attributes({"weight": list(weights.values())}, span)
            self.statements.append(st.Edges(chain, row, span, inherits=False))

    def _formula_node(
        self,
        neuron: Neuron,
        net: Network,
        settings: st.Settings,
        feeds: dict[str, Signal],
        span: Span | None,
    ) -> None:
        values: dict[str, Formula] = {x: net.named[x] for x in neuron.named_in_formula()}
        for source in neuron.sources:
            signal = feeds[source]
            values[source] = Variable(signal) if isinstance(signal, str) else signal
        formula = self.functions.adopt_all(substituted(cast(Formula, neuron.formula), values))
        activation = str(settings.pop("activation", "linear"))
        is_plain = isinstance(formula, Expression) and not self.functions.activation_called(formula)
        if activation != "linear" or not is_plain:
            formula = Operation(self.functions.operator(st.Name(activation)), (formula,), span)
        target = st.names([str(feeds[neuron.name])], span)
        attributes = st.attributes(settings, span)
        self.statements.append(st.Equation(target, st.Term(formula), attributes, span, False))


def is_discarded(member: st.Name | st.Range) -> bool:
    return isinstance(member, st.Name) and member.text == DISCARD


def _check_count(call: st.Call, given: int, wanted: Sequence[str], noun: str) -> None:
    if given != len(wanted):
        hint = f"its {noun}s are {listing(wanted)}"
        if noun == "output":
            hint += "; name them all on the left of '=', or write _"
        message = f"'{call.part.text}' has {counted(len(wanted), noun)}, not {given:,}"
        raise error(message, call.span, hint)
