"""The forward pass in brief: a line for each neuron, whose weighted sum has numbers alone."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from netlang.document.numbers import rounded
from netlang.document.tree import EquationBlock, EquationLine
from netlang.explain.lines import (
    MOST_GUARD_DIGITS,
    Quantity,
    chained,
    enough_digits,
    in_numbers,
    in_symbols,
    is_exact,
    worked,
)
from netlang.explain.working import StagedLine, Working
from netlang.ir.lowering import is_weighted_sum, lowered, sum_name
from netlang.maths import equations
from netlang.maths.evaluation import EXACT
from netlang.maths.formula import Formula, apply, parts
from netlang.maths.numbers import Number, real


class Trace(Working):
    def _lowered(self) -> list[equations.Equation]:
        """With the weights in place of their symbols."""
        self._digits_used: dict[Formula, int] = {}  # by a later line, for the symbol of a node
        if self.evaluation is None:
            return []
        self.as_typed |= self.evaluation.program.numbers
        return lowered(self.evaluation.program.neurons, as_in_books=True)

    def of(self, nodes: Iterable[str]) -> EquationBlock:
        return EquationBlock([line.equation for line in self.lines_of(nodes)])

    def lines_of(self, nodes: Iterable[str]) -> list[StagedLine]:
        """Made from the last to the first, so that a value has the digits that later lines use."""
        named = {equation.name: equation for equation in self.equations}
        values = [each for each in self.equations_of(nodes) if each.name in self.network.index]
        lines: list[StagedLine] = []
        for group, (value, *_) in groupby(reversed(values), lambda each: each.nodes):
            if group[1:]:
                sums = [StagedLine("sum", x, self._sum_line(named[sum_name(x)])) for x in group]
                lines += reversed([*sums, *self._shares(value, named)])
            elif total := named.get(sum_name(value.name)):
                line = self.with_tie(self._in_one_line(total, value.name), value.name)
                lines.append(StagedLine("value", value.name, line))
            else:
                lines += (StagedLine("value", value.name, x) for x in self.of_equation(value))
        return lines[::-1]

    def _sum_line(self, total: equations.Equation) -> EquationLine:
        line = worked(self.named(total.name), self.form(total.formula), digits=self.digits)
        has_no_symbols = is_weighted_sum(total.formula) and len(line.steps) > 1
        return line._replace(steps=line.steps[1:]) if has_no_symbols else line

    def _shares(
        self, value: equations.Equation, named: dict[str, equations.Equation]
    ) -> Iterator[StagedLine]:
        """Those of a softmax, or the one choice of an argmax."""
        group = value.nodes
        sums = [self.named(sum_name(name)) for name in group]
        left = apply(",", *map(self.symbol, group))
        if value.slopes:
            together = EquationLine(left, [("=", in_symbols(apply("softmax", *sums)))])
            yield StagedLine("value", group[0], together)
            for name in group:
                (line,) = self.of_equation(named[name])
                yield StagedLine("value", name, line._replace(steps=line.steps[-2:]))
            return
        chosen = [int(self.known[name]) for name in group]
        steps: list[tuple[str, Formula]] = [
            ("=", in_symbols(apply("argmax", *sums))),
            ("=", apply("argmax", *_told_apart(sums, self.digits))),
            ("=", apply(",", *chosen)),
        ]
        winner = group[chosen.index(1)]
        yield StagedLine("choice", winner, self.with_tie(EquationLine(left, steps), winner))

    def _in_one_line(self, total: equations.Equation, name: str) -> EquationLine:
        """Worked from its end, since the digits that each step needs depend on the next."""
        activation = self.network.neuron(name).activation
        assert activation is not None
        function, digits = activation.function, self.digits
        z, value, weighted = self.named(total.name), self.named(name), self.form(total.formula)
        of_value = self._digits_used.get(value.symbol, digits)
        of_sum = enough_digits(function(z), value, of_value, digits) or digits
        of_terms = enough_digits(weighted, z, of_sum, digits)
        sides: list[tuple[Formula, int]] = [(function(z), of_sum), (value, of_value)]
        if of_terms is not None:
            sides.insert(0, (function(weighted), of_terms))
            for source in (x.symbol for x in parts(weighted) if isinstance(x, Quantity)):
                self._digits_used[source] = max(of_terms, self._digits_used.get(source, digits))
        steps = chained([(in_numbers(side, shown), is_exact(side, shown)) for side, shown in sides])
        return EquationLine(value.symbol, steps)


def _told_apart(sums: Sequence[Quantity], digits: int) -> list[Number]:
    """With enough digits to see which is the largest."""
    winners = EXACT.leaders([real(z.value or 0) for z in sums])
    for more in range(MOST_GUARD_DIGITS + 1):
        shown = [rounded(z.value, digits + more) for z in sums]
        if EXACT.leaders(list(map(real, shown))) == winners:
            break
    return shown
