"""From an `expect` statement to an expectation about a built net."""

from collections.abc import Iterable

from netlang import limits
from netlang.builder.findings import Findings
from netlang.builder.sets import Names, span_of, spell_out
from netlang.builder.statements import Definition, Expect, Mention, Name, Range, Term
from netlang.errors import counted, did_you_mean, error, listing
from netlang.ir.expectations import Expectation
from netlang.ir.network import Network
from netlang.ir.quoting import in_source
from netlang.maths.formula import Formula, Operation, Variable, names_in
from netlang.maths.numbers import Number


def expectations(
    definition: Definition, network: Network, findings: Findings
) -> tuple[Expectation, ...]:
    maker, made = Expectations(network), []
    for statement in definition.every(Expect):
        with findings.carrying_on():
            made.append(maker.build(statement))
    return tuple(made)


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
        left = self._each(term.formula for term in statement.left)
        right = self._each(term.formula for term in statement.right)
        if not self._are_neurons(left):
            left, right = right, left
        if not self._are_neurons(left):
            example = " and ".join(map(in_source, self.network.input_names[:2]))
            hint = f"write it as in: expect {in_source(self.network.outputs[0])} = {example}"
            raise error("one side of '=' must name the neurons to check", span, hint)
        if len(left) != len(right):
            message = f"{counted(len(left), 'neuron')} cannot equal {counted(len(right), 'value')}"
            raise error(message, span, "give each side the same number")
        neurons = tuple(name for side in left for name in names_in(side))
        return Expectation(neurons, right, None, within, span)

    def _are_neurons(self, side: tuple[Formula, ...]) -> bool:
        return all(isinstance(x, Variable) and self.network.is_neuron(x.name) for x in side)

    def _numbers(self, terms: tuple[Term, ...], names: Names, noun: str) -> tuple[Number, ...]:
        numbers = []
        for term in terms:
            if not isinstance(term.formula, Number):
                hint = "an example is a row of numbers, as in: expect 0, 1 -> 1; a rule takes '='"
                raise error("expected a number", term.span, hint)
            numbers.append(term.formula)
        if len(terms) != len(names):
            message = f"{counted(len(terms), 'value')} for {counted(len(names), noun)}"
            raise error(message, span_of(terms), f"give a value for {listing(names)}")
        return tuple(numbers)

    def _each(self, formulas: Iterable[Formula]) -> tuple[Formula, ...]:
        """With a variable for each node that they mention, so a range or a layer gives several."""
        found: list[Formula] = []
        for formula in formulas:
            if isinstance(formula, Mention):
                found += map(Variable, self._nodes(formula.member))
            else:
                found.append(self._one(formula))
        return tuple(found)

    def _one(self, formula: Formula) -> Formula:
        if isinstance(formula, Operation) and formula.operator == "count":
            return Operation("count", self._each(formula.operands), formula.span)
        if isinstance(formula, Operation):
            operands = tuple(map(self._one, formula.operands))
            return Operation(formula.operator, operands, formula.span)
        if not isinstance(formula, Mention):
            return formula
        names = self._nodes(formula.member)
        if len(names) > 1:
            message = f"this stands for {len(names)} nodes, not for one value"
            hint = "name a single node, or count those that are true with count(…)"
            raise error(message, formula.member.span, hint)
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
