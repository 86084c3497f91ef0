"""From an `expect` statement to an expectation about a built net."""

from netlang import limits
from netlang.builder.sets import Names, spell_out
from netlang.builder.statements import Apply, Expect, Literal, Name, Range, Term
from netlang.errors import counted, did_you_mean, error, listing
from netlang.ir.expectations import Expectation
from netlang.ir.network import Network
from netlang.ir.quoting import in_source
from netlang.maths.formula import Formula, Operation, Variable, names_in
from netlang.maths.numbers import Number


class Expectations:
    def __init__(self, network: Network) -> None:
        self.network = network
        self.layers = {layer.name: layer.members for layer in network.layers}
        self._mentions = 0

    def build(self, statement: Expect) -> Expectation:
        within, span = statement.within, statement.span
        if statement.is_example:
            inputs = self._numbers(statement.left, self.network.input_names, "input")
            outputs = self._numbers(statement.right, self.network.outputs, "output")
            return Expectation(self.network.outputs, outputs, inputs, within, span)
        left, right = self._side(statement.left), self._side(statement.right)
        if not self._are_neurons(left):
            left, right = right, left
        if not self._are_neurons(left):
            example = " and ".join(map(in_source, self.network.input_names[:2]))
            hint = f"write it as in: expect {in_source(self.network.outputs[0])} = {example}"
            raise error("one side of '=' must name the neurons to check", span, hint)
        if len(left) != len(right):
            message = f"{counted(len(left), 'neuron')} cannot equal {counted(len(right), 'value')}"
            raise error(message, span, "give each side the same number")
        return Expectation(
            tuple(name for side in left for name in names_in(side)), right, None, within, span
        )

    def _are_neurons(self, side: tuple[Formula, ...]) -> bool:
        return all(isinstance(x, Variable) and self.network.is_neuron(x.name) for x in side)

    def _numbers(self, terms: tuple[Term, ...], names: Names, noun: str) -> tuple[Number, ...]:
        for term in terms:
            if not isinstance(term, Literal):
                hint = "an example is a row of numbers, as in: expect 0, 1 -> 1; a rule takes '='"
                raise error("expected a number", term.span, hint)
        if len(terms) != len(names):
            first, last = terms[0].span, terms[-1].span
            message = f"{counted(len(terms), 'value')} for {counted(len(names), noun)}"
            hint = f"give a value for {listing(names)}"
            raise error(message, first and last and first.to(last), hint)
        return tuple(term.number for term in terms if isinstance(term, Literal))

    def _side(self, terms: tuple[Term, ...]) -> tuple[Formula, ...]:
        return tuple(
            formula
            for term in terms
            for formula in (
                map(Variable, self._nodes(term))
                if isinstance(term, Name | Range)
                else [self._formula(term)]
            )
        )

    def _formula(self, term: Term) -> Formula:
        if isinstance(term, Literal):
            return term.number
        if isinstance(term, Apply):
            if term.operator == "count":
                return Operation("count", self._side(term.operands))
            return Operation(term.operator, tuple(map(self._formula, term.operands)))
        names = self._nodes(term)
        if len(names) > 1:
            hint = "name a single node, or count those that are true with count(…)"
            raise error(f"this stands for {len(names)} nodes, not for one value", term.span, hint)
        return Variable(names[0])

    def _nodes(self, member: Name | Range) -> Names:
        if isinstance(member, Range):
            names = spell_out(member)
        elif member.text in self.network.index:
            names = (member.text,)
        else:
            names = self.layers.get(member.text) or self.layers.get(member.text.lower(), ())
            names = names or (self.network.find(member.text) or member.text,)
        self._mentions += len(names)
        limits.MENTIONS.check(self._mentions, member.span)
        for name in names:
            if name not in self.network.index:
                hint = did_you_mean(name, self.network.index)
                if name.lower() in ("true", "false"):
                    hint = "write 1 for true and 0 for false"
                hint = hint or f"the inputs are {listing(self.network.input_names)}"
                raise error(f"there is no input or neuron '{name}'", member.span, hint)
        return names
