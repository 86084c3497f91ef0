"""From an `expect` statement to an expectation about a built net."""

from netlang.builder.findings import Findings
from netlang.builder.formulas import Scope, check_exponents
from netlang.builder.functions import Functions
from netlang.builder.sets import Names, span_of
from netlang.builder.statements import Definition, Expect, Term
from netlang.errors import NetlangError, counted, error, listing
from netlang.ir.expectations import Expectation
from netlang.ir.network import Input, Network
from netlang.ir.quoting import in_source
from netlang.maths.formula import Formula, Function, Operation, Variable, names_in, parts
from netlang.maths.numbers import Number


def expectations(
    definition: Definition, network: Network, findings: Findings
) -> tuple[Expectation, ...]:
    maker, made = Expectations(network), []
    for statement in definition.every(Expect):
        with findings.carrying_on():
            made += maker.each(statement)
        try:
            check_exponents(None if statement.is_example else statement.span, network.index)
        except NetlangError as fault:  # no error, since such a file has always opened
            (found,) = fault.diagnostics
            findings.warn(f"{found.message}; it is read as the number", found.span, found.hint)
    return tuple(made)


class Expectations:
    def __init__(self, network: Network) -> None:
        self.network = network
        layers = {layer.name: layer.members for layer in network.layers}
        self.functions = Functions(network.functions)
        self.scope = Scope(self.functions, network.index, self._missing, layers, network.find)

    def each(self, statement: Expect) -> list[Expectation]:
        """To a net that remembers nothing, a sequence is so many rows."""
        found = self.build(statement)
        return found.each_step() if statement.steps and not self.network.delays else [found]

    def build(self, statement: Expect) -> Expectation:
        within, span = statement.within, statement.span
        if statement.steps:
            steps = list(map(self.build, statement.steps))
            goals = tuple(goal for step in steps for goal in step.formulas)
            row = tuple(value for step in steps for value in step.inputs or ())
            return Expectation(
                self.network.outputs * len(steps), goals, row, within, span, len(steps)
            )
        if statement.is_example:
            inputs = self._numbers(statement.left, self.network.input_names, "input")
            outputs = self._numbers(statement.right, self.network.outputs, "output")
            return Expectation(self.network.outputs, outputs, inputs, within, span)
        left = self.scope.each(term.formula for term in statement.left)
        right = self.scope.each(term.formula for term in statement.right)
        if not self._are_neurons(left):
            left, right = right, left
        if not self._are_neurons(left):
            example = " and ".join(map(in_source, self.network.input_names[:2]))
            hint = f"write it as in: expect {in_source(self.network.outputs[0])} = {example}"
            raise error("one side of '=' must name the neurons to check", span, hint)
        if len(left) != len(right):
            message = f"{counted(len(left), 'neuron')} cannot equal {counted(len(right), 'value')}"
            raise error(message, span, "give each side the same number")
        for formula in right:
            operations = [part for part in parts(formula) if isinstance(part, Operation)]
            if any(isinstance(operation.operator, Function) for operation in operations):
                self.functions.check_extent(formula, span)
            for operation in operations:
                if operation.operator == "^" and all(map(self._is_bit, operation.operands)):
                    hint = "for the exclusive or, write 'xor'"
                    raise error("this raises one bit to the power of another", operation.span, hint)
        neurons = tuple(name for side in left for name in names_in(side))
        return Expectation(neurons, right, None, within, span)

    def _is_bit(self, formula: Formula) -> bool:
        if not isinstance(formula, Variable):
            return False
        node = self.network.node(formula.name)
        return isinstance(node, Input) and node.values == (0, 1)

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

    def _missing(self, name: str) -> tuple[str, str]:
        hint = f"the inputs are {listing(self.network.input_names)}"
        if name in self.network.symbols:
            hint = "a claim must hold whatever the params are set to, so write the number itself"
        return f"there is no input or neuron '{name}'", hint
