"""The numbers and results that words can cite: `w`, `h1`, `sum(h1)`, `grad(w)`, `loss`."""

import re
from collections.abc import Collection
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from netlang.api.net import Net
from netlang.builder.formulas import Scope
from netlang.builder.functions import Functions
from netlang.builder.settings import parameter
from netlang.document.numbers import fixed
from netlang.errors import Diagnostic, NetlangError, Span, did_you_mean, error
from netlang.ir.names import Names
from netlang.ir.quoting import QUOTED, WORD, unquoted
from netlang.maths.arithmetic import Real
from netlang.maths.evaluation import evaluate
from netlang.maths.formula import Formula, names_in
from netlang.notes import secrets
from netlang.notes.header import Header
from netlang.options.computing import RoundingOptions
from netlang.read import options as read
from netlang.report.row import Rows

if TYPE_CHECKING:
    from netlang.report.gradient import Grad

_PART = rf"(?:{WORD.pattern}|{QUOTED.pattern})"
_NAME = rf"{_PART}(?:\.{_PART})*+"
_CALL = re.compile(rf"(sum|grad|delta)\s*\(\s*({_NAME})\s*\)")
_QUANTITY = re.compile(rf"{_CALL.pattern}|{_NAME}")


class Cited(NamedTuple):
    kind: secrets.Quantity
    value: Real


class Values:
    """Those of a net, on its block's `input` and `target`. `notes` tell of the ties met."""

    def __init__(
        self, net: Net, header: Header, allowed: Collection[secrets.Quantity] = secrets.EVERYTHING
    ) -> None:
        self._net, self._network, self._header = net, net.network, header
        self._allowed = allowed
        self.notes: list[Diagnostic] = []

    def spelt(self, text: str, place: Span) -> str:
        """What a formula comes to. Any fault in it is told of at `place`."""
        try:
            return fixed(self._evaluated(text), self._header.read(RoundingOptions).digits)
        except NetlangError as fault:
            raise NetlangError(fault.diagnostics[0]._replace(span=place)) from None

    def _evaluated(self, text: str) -> Real:
        # The grammar has no `y.bias` and no `grad(w)`, so a plain name stands in for each.
        longer = [found[0] for found in _QUANTITY.finditer(text) if not WORD.fullmatch(found[0])]
        stand_ins = {name: f"cited_{index}_" for index, name in enumerate(longer)}
        text = _QUANTITY.sub(lambda found: stand_ins.get(found[0], found[0]), text)
        meanings = {stand_in: name for name, stand_in in stand_ins.items()}
        formula = self._formula(text, meanings)
        values = {name: self._value(meanings.get(name, name)) for name in names_in(formula)}
        return evaluate(formula, values)

    def _formula(self, text: str, stand_ins: Collection[str]) -> Formula:
        network = self._network
        known = [*network.index, *network.named, *network.symbols, "loss"]

        def missing(word: str) -> tuple[str, str]:
            hint = did_you_mean(word, known) or "name a node, or a number as 'set' does"
            return f"this net has nothing called '{word}'", hint

        term, functions = read.option(text, "formula", "{netlang}"), Functions(network.functions)
        scope = Scope(functions, {*known, *stand_ins}, missing, labelled=network.find)
        formula = scope.one(term.formula)
        functions.check_extent(formula, term.span)
        return formula

    def _value(self, name: str) -> Real:
        quantity = self._quantity(name)
        if quantity.kind not in self._allowed:
            hint = "cite it in the block's 'answer:', or show it in the question"
            raise error(f"'{name}' would give the solution away", hint=hint)
        return quantity.value

    def _quantity(self, name: str) -> Cited:
        network = self._network
        if call := _CALL.fullmatch(name):
            return self._called(call[1], call[2])
        if node := network.find(unquoted(name)):
            if not network.is_neuron(node):
                return Cited("input", self.row.values[node])
            kind: secrets.Quantity = "output" if node in network.outputs else "hidden"
            return Cited(kind, self.row.values[node])
        if name == "loss" and name not in network.symbols:
            if self.grad.of != "E":
                raise error("a loss needs a target", hint="add a line such as: //| target: 1")
            return Cited("gradient", self.grad.value)
        return Cited("number", self._number(name))

    def _number(self, name: str) -> Real:
        value = self._net.get(name)
        if value is None:
            hint = "if the solution finds it, cite it in the block's 'answer:'"
            raise error(f"'{name}' has no value here", hint=hint)
        return value

    def _called(self, function: str, name: str) -> Cited:
        node = self._network.find(unquoted(name))
        if function == "grad":
            return Cited("gradient", self.grad.nodes[node] if node else self._by_number(name))
        if not node or not self._network.is_neuron(node):
            hint = did_you_mean(name, [neuron.name for neuron in self._network.neurons])
            raise error(f"there is no neuron '{name}'", hint=hint)
        if function == "sum":
            return Cited("sum", self.row.sums[node])
        return Cited("gradient", self.grad.sums[node])

    def _by_number(self, name: str) -> Real:
        key, is_threshold = parameter(self._network, name)
        called = Names(self._network).of(key)
        if called.place not in self.grad.numbers:
            raise error(f"'{name}' has no gradient of its own", hint="use the name that it holds")
        slope = called.sign * self.grad.numbers[called.place]
        return -slope if is_threshold else slope

    @cached_property
    def row(self) -> Rows:
        if "input" not in self._header.given:
            hint = "give the block a line such as: //| input: 0,1"
            raise error("this value needs a row of inputs", hint=hint)
        row = self._net.evaluate(self._header.given["input"])
        if isinstance(row.outputs, list):
            raise error("a node has a value at each step", hint="add 'unroll', and cite h_2")
        self.notes += row.notes()
        return row

    @cached_property
    def grad(self) -> "Grad":
        given = self._header.given
        grad = self._net.grad(
            input=given.get("input"),
            target=given.get("target"),
            of=given.get("of"),
            loss=given.get("loss"),
        )
        self.notes += grad.notes()
        return grad
