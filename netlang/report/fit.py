"""Linear outputs on a blackboard: the rows that contradict each other, and the normal equations."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple

from netlang.document.notation import DOTS, Scripted, linear_sum, transposed
from netlang.document.numbers import brief, rounded
from netlang.document.tree import (
    Document,
    Equation,
    Equations,
    Inline,
    Maths,
    Paragraph,
    Table,
)
from netlang.errors import Diagnostic, counted, note
from netlang.ir.names import Names
from netlang.maths.arithmetic import Real
from netlang.maths.formula import Formula, Variable, apply
from netlang.maths.numbers import Number, simplest, to_float
from netlang.options.hosts import spelt
from netlang.report.lines import kept, matrix
from netlang.solver.elimination import gram
from netlang.solver.outcomes import Contradicted
from netlang.solver.squares import Fit

LONGEST_TIMES = 10**6
X, t, w, r = map(Variable, "Xtwr")


class FitRow(NamedTuple):
    """One row of a contradiction. Its equation is taken `times` times, which may be below 0."""

    input: list[Number]
    neuron: str
    target: Number
    times: int


def proof_rows(found: Contradicted) -> list[FitRow]:
    rows = []
    for row, times in sorted(found.times.items()):
        goal, place = found.equations.source(row)
        target = Fraction(int(goal.values.numerators[place]), goal.values.denominator)
        rows.append(FitRow(goal.rows.row(place), goal.neuron, simplest(target), times))
    return rows


def contradiction(found: Contradicted, digits: int) -> Document:
    opening = Paragraph("No exact fit. These rows cannot all hold.")
    if max(map(abs, found.times.values())) > LONGEST_TIMES:
        return [opening, *_last_row_missed(found, digits)]
    names = list(map(Names(found.equations.network).of, found.equations.unknowns))
    lines: list[list[Inline]] = []
    for index, row in zip(sorted(found.times), proof_rows(found), strict=True):
        *factors, right = found.equations.exactly(index)
        terms = zip(factors, names, strict=True)
        left = linear_sum((name.sign * factor, Variable(name.word)) for factor, name in terms)
        wanted = apply("==", Variable(row.neuron), row.target)
        lines.append(
            [apply(",", *row.input), wanted, apply("==", left, simplest(right)), Maths(row.times)]
        )
    ending: list[Inline] = ["Taken that many times, they add up to "]
    ending += [apply("==", 0, simplest(found.gap)), ", which is false."]
    if found.slack:
        ending += ["\nTheir tolerances make up for only ", Maths(simplest(found.slack)), "."]
    return [
        opening,
        Table(["input", "wanted", "so", "times"], lines, words=(0, 1, 2)),
        Paragraph(ending),
    ]


def _last_row_missed(found: Contradicted, digits: int) -> Document:
    """For measured data, whose multiples are too long to be of use to a reader."""
    rows = proof_rows(found)
    lines = [
        [apply(",", *row.input), apply("==", Variable(row.neuron), row.target)] for row in rows
    ]
    last = rows[-1]
    miss = brief(abs(found.gap / last.times), max(digits, 1))
    ending = f"Whatever fits the others exactly misses the last by about {miss}"
    if found.slack:
        ending += ", which is more than all their tolerances make up for"
    return [Table(["input", "wanted"], lines, words=(0, 1)), Paragraph(f"{ending}.")]


def advice() -> Diagnostic:
    return note(f"{spelt('least_squares', True)} gives the best fit that there is")


class Working:
    """Of one fit. Only the entries that are shown are worked out, since X may be long."""

    def __init__(self, fit: Fit, digits: int) -> None:
        self.fit, self.digits, self.equations = fit, digits, fit.equations
        self.names = list(map(Names(fit.equations.network).of, fit.equations.unknowns))
        self.rows, self.columns = kept(len(fit.equations.matrix)), kept(len(fit.values))

    def document(self) -> Document:
        fit, scale, rows, columns = self.fit, self.equations.scale, self.rows, self.columns
        entries = {i: self.equations.exactly(i) for i in rows if i is not None}
        products = gram(self.equations.matrix) * Fraction(1, scale**2)
        fitted = {
            i: sum(x * v for x, v in zip(row, fit.values, strict=False))
            for i, row in entries.items()
        }
        residuals = {i: 0 if fit.is_met else entries[i][-1] - fitted[i] for i in entries}
        xx, xt = transposed(X) * X, transposed(X) * t
        how: list[Inline] = ["The sum of the squared residuals is least where "]
        how += [apply("==", xx * w, xt), ", the normal equations."]
        solving = (
            [] if fit.rank < len(fit.values) else [Scripted(xx, high="-1") * transposed(X) * t]
        )
        return [
            self._legend(),
            Equations(
                [
                    self._line(X, [], rows, columns, lambda i, j: entries[i][j]),
                    self._line(t, [], rows, [-1], lambda i, j: entries[i][j]),
                ]
            ),
            Paragraph(how),
            Equations(
                [
                    self._line(xx, [], columns, columns, lambda i, j: products[i, j]),
                    self._line(xt, [], columns, [-1], lambda i, j: products[i, j]),
                ]
            ),
            Paragraph(self._about_solutions()),
            Equations(
                [
                    self._line(w, solving, columns, [0], lambda i, _: fit.values[i]),
                    self._line(r, [t - X * w], rows, [0], lambda i, _: residuals[i]),
                    self._line(
                        transposed(r) * r, [], [0], [0], lambda *_: 0 if fit.is_met else fit.squares
                    ),
                ]
            ),
        ]

    def _legend(self) -> Paragraph:
        symbols = [
            DOTS if i is None else linear_sum([(self.names[i].sign, Variable(self.names[i].word))])
            for i in self.columns
        ]
        count = counted(len(self.equations.matrix), "row")
        words: list[Inline] = ["Fitting ", Variable(self.equations.neurons[0])]
        for name in self.equations.neurons[1:]:
            words += [" and ", Variable(name)]
        words.append(f" to {count}: ")
        words += [
            apply("==", X * w, t),
            ", with the unknowns ",
            apply("==", w, apply(",", *symbols)),
            ".\n",
        ]
        words += [
            "A row of ",
            X,
            " holds what each is multiplied by, and ",
            t,
            " holds the targets",
        ]
        words.append(", less what the given numbers add." if self.equations.has_given else ".")
        if None in (*self.rows, *self.columns):
            words.append("\nDots stand for the rows and columns that are left out.")
        return Paragraph(words)

    def _about_solutions(self) -> Inline:
        if self.fit.rank == len(self.fit.values):
            return ["They have one solution, which leaves the residuals ", r, "."]
        rank = f" has only rank {self.fit.rank}, so they have many solutions."
        return [transposed(X) * X, rank, " The simplest leaves the residuals ", r, "."]

    def _line(
        self,
        left: Formula,
        formulas: Sequence[Formula],
        rows: Sequence[int | None],
        columns: Sequence[int | None],
        value: Callable[[int, int], Real],
    ) -> Equation:
        def entry(i: int, j: int) -> Formula:
            number = value(i, j)
            if self.equations.rounded and number != round(number):
                number = to_float(number)
            shown = rounded(number, self.digits, is_crowded=True)
            are_exact.append(shown == number)
            return shown

        are_exact: list[bool] = []
        numbers = matrix(rows, columns, entry)
        sign = "=" if all(are_exact) else "≈"
        return Equation(left, [*(("=", formula) for formula in formulas), (sign, numbers)])
