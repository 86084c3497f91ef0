"""The slopes that a worked solution states, each with its symbol and its value."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from netlang.document.notation import Partial
from netlang.engine.gradient import Answer, Question, target_of
from netlang.engine.loss import FROM_ABOVE
from netlang.engine.reverse import slope_name
from netlang.explain.lines import Quantity
from netlang.explain.working import Stage, Working
from netlang.ir.complete import variable_for
from netlang.ir.lowering import sum_name
from netlang.ir.network import Parameter
from netlang.maths import equations
from netlang.maths.formula import (
    Formula,
    Function,
    Operation,
    Variable,
)


class Wanted(NamedTuple):
    """A slope that has a line of its own."""

    stage: Stage
    about: Parameter
    by: str  # the name in the equations


class Slopes:
    def __init__(self, working: Working, question: Question, answer: Answer | None) -> None:
        self.working, self.question, self.answer = working, question, answer
        symbols, network = working.symbols, working.network
        self.of = symbols.loss if question.loss else symbols.node(question.nodes[0])
        for name in question.nodes if question.loss else ():
            is_given = question.loss == FROM_ABOVE
            symbol = Partial(self.of, symbols.node(name)) if is_given else symbols.target(name)
            target = target_of(name).name
            working.define(target, symbol, self._shape(name), answer and answer.known[target])
        self._numbers = {variable_for(key, network): key for key in question.numbers}
        # Column by column from the last, and in each from the top. A softmax has its values first.
        self.back_to_front = sorted(
            equations.needed_for(question.seeds(), working.equations), key=self._place
        )

    def _place(self, equation: equations.Equation) -> tuple[int, int, bool]:
        network, node = self.working.network, self.working.node_of(equation)
        first = network.neuron(network.neuron(node).group[0])
        return -first.column, network.index[first.name], equation.name != node

    def _shape(self, name: str) -> tuple[int, ...]:
        return self.working.shapes.get(name, ())

    def by(self, name: str) -> Quantity:
        """∂E/∂name, by a node, a sum or a number."""
        working, own = self.working, slope_name(name)
        if own not in working.meant:
            node = name.removeprefix(sum_name(""))
            symbol: Formula = Partial(self.of, working.symbol(name))
            if node != name and working.symbols.has_delta(node):
                symbol = working.symbols.delta(node)
            working.define(own, symbol, self._shape(name), self._value(name))
        return working.named(own)

    def _value(self, name: str) -> Any:
        if self.answer is None:
            return None
        value = self.answer.known.get(slope_name(name), 0)
        if name not in self._numbers:
            return value
        if self._numbers[name] not in self.answer.gradient.numbers:
            return None
        return value if self.working.symbols.sign(self._numbers[name]) > 0 else -value

    def on_the_way(self) -> Iterator[Wanted]:
        """Those by the sums and the nodes, from the last. A single δ takes in ∂E/∂a."""
        question, working = self.question, self.working
        ends = (end.by for end in self.at_the_ends())
        varying = equations.depending_on(ends, reversed(self.back_to_front))
        for equation in self.back_to_front:
            name, node = equation.name, working.node_of(equation)
            if node in question.fixed or (self._shape(name) and name not in varying):
                continue
            if name != node:
                yield Wanted("delta", node, name)
                continue
            is_in_delta = activation_in(equation) is not None and not self._shape(name)
            starts_behind = question.loss is None or question.loss.is_at_sums
            if not (is_in_delta or (starts_behind and name in question.nodes)):
                yield Wanted("node", node, name)

    def at_the_ends(self) -> Iterator[Wanted]:
        yield from (Wanted("number", key, name) for name, key in self._numbers.items())
        yield from (Wanted("node", name, name) for name in self.working.network.input_names)


def activation_in(equation: equations.Equation) -> Function | Variable | None:
    """For a = f(z) it is f, and for a = z it is z."""
    match equation.formula:
        case Operation(Function() as curve, (Variable(),)):
            return curve
        case Variable(name) as z if name == sum_name(equation.name):
            return z
    return None
