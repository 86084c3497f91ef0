"""What `solve` gives: a net, a proof, a search that found nothing, or a count."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Generic, NamedTuple, TypeVar

from netlang.document.notation import DOTS, Scripted, Unicode, linear_sum, transposed
from netlang.document.numbers import brief
from netlang.document.printer import endings
from netlang.document.tree import (
    Code,
    Data,
    Document,
    EquationBlock,
    EquationLine,
    Inline,
    Maths,
    Paragraph,
    Table,
)
from netlang.errors import Diagnostic, counted, listing, note, spelt
from netlang.explain.lines import Rounder, matrix, shown_places
from netlang.explain.report import Report
from netlang.ir.complete import CompleteNeuron, complete
from netlang.ir.names import Names
from netlang.ir.network import Network, Neuron, Slot, parameter_in
from netlang.ir.recurrent import one_step
from netlang.language.writer import write
from netlang.learn.elimination import gram
from netlang.learn.least_squares import Fit
from netlang.learn.outcomes import Contradicted, NotFound, Outcome, Refuted, Solved
from netlang.learn.solve import Attempt
from netlang.learn.thresholds import Counted, Lattice
from netlang.maths.formula import Formula, Variable, apply, minus, total
from netlang.maths.numbers import Number, Real, simplest, to_float

# A proof that no weights exist, as it would go on a blackboard.

MOST_PROOF_TERMS = 9


class ProofRow(NamedTuple):
    """One row of the proof, which is taken `times` times."""

    input: list[Number]
    on: bool
    times: int
    neuron: str
    strict: bool
    sum: list[Fraction]  # the factor of each unknown, and then the constant


class Proof:
    def __init__(self, refuted: Refuted) -> None:
        self._refuted, self._network = refuted, refuted.network
        system, nodes = refuted.system, list(refuted.network.index)
        names = Names(self._network)
        self._names = {key: names.of(key) for key in system.unknowns}
        self.rows: list[ProofRow] = []
        for row, times in sorted(refuted.times.items()):
            on = bool(system.is_on[row])
            scale = system.scale if on else -system.scale
            factors = [Fraction(int(n), scale) for n in system.matrix[row]]
            inputs, neuron = refuted.examples.row(system.example[row]), nodes[system.neuron[row]]
            strict = bool(system.is_strict[row])
            self.rows.append(ProofRow(inputs, on, times, neuron, strict, factors))

    def data(self) -> dict[str, object]:
        rows = []
        for row in self.rows:
            entry = {"input": list(row.input), "on": row.on, "times": row.times}
            if len(self._network.neurons) > 1:
                entry["neuron"] = row.neuron
            rows.append(entry)
        data: dict[str, object] = {"possible": False, "proof": rows}
        if self._refuted.unbiased:
            data["bias_would_do"] = bool(self._refuted.bias_would_do)
        return data

    def document(self) -> Document:
        opening: list[Inline] = ["No weights exist."]
        for name in dict.fromkeys(row.neuron for row in self.rows):
            rule = self._rule(self._network.neuron(name))
            opening += [" ", Variable(name), " fires when ", rule, "."]
        document: Document = [Paragraph(opening), self._table(), self._contradiction()]
        return [*document, self._about_bias()] if self._refuted.unbiased else document

    def _rule(self, neuron: Neuron) -> Formula:
        assert neuron.activation and neuron.activation.levels
        terms: list[Formula] = []
        values = (neuron.bias, *neuron.weights)
        for source, value in zip((None, *neuron.sources), values, strict=True):
            signal = None if source is None else Variable(source)
            known = self._network.resolve(value)
            if known is None:
                key, sign = parameter_in(Slot(neuron.name, source), value)
                name = self._names[key]
                term = Variable(name.word) if signal is None else Variable(name.word) * signal
                terms.append(term if sign == name.sign else minus(term))
            elif known != 0:
                terms.append(linear_sum([(known, signal)]))
        if len(terms) > MOST_PROOF_TERMS:
            terms = [*terms[: MOST_PROOF_TERMS - 1], DOTS, terms[-1]]
        fires_at_zero = neuron.activation.levels[1] == 1
        return apply(">=" if fires_at_zero else ">", total(terms), 0)

    def _inequality(self, factors: Sequence[Fraction], on: bool, strict: bool) -> Formula:
        *of_unknowns, constant = factors
        pairs = zip(of_unknowns, self._names.values(), strict=True)
        terms = [(name.sign * factor, Variable(name.word)) for factor, name in pairs]
        relation = (">" if on else "<") + ("" if strict else "=")
        return apply(relation, linear_sum([*terms, (constant, None)]), 0)

    def _table(self) -> Table:
        has_times = any(row.times > 1 for row in self.rows)
        lines = []
        for row in self.rows:
            point = (simplest(x) if isinstance(x, Fraction) else x for x in row.input)
            wanted: Inline = [Variable(row.neuron), " fires" if row.on else " is silent"]
            line = [apply(",", *point), wanted, self._inequality(row.sum, row.on, row.strict)]
            lines.append([*line, str(row.times)] if has_times else line)
        headings = ["input", "wanted", "so"]
        return Table([*headings, "times"] if has_times else headings, lines, words=(0, 1, 2))

    def _contradiction(self) -> Paragraph:
        claims: list[Inline] = []
        for on, kind in ((True, "firing"), (False, "silent")):
            rows = [row for row in self.rows if row.on == on]
            if not rows:
                continue
            multiples = [[row.times * factor for factor in row.sum] for row in rows]
            factors = [sum(column, Fraction(0)) for column in zip(*multiples, strict=True)]
            verb = "row says" if sum(row.times for row in rows) == 1 else "rows add up to"
            is_strict = any(row.strict for row in rows)
            claims.append([f"The {kind} {verb} ", self._inequality(factors, on, is_strict)])
        if len(claims) == 1:
            return Paragraph([claims[0], ", which is false."])
        return Paragraph([claims[0], ".\n", claims[1], ".\nBoth cannot be true."])

    def _about_bias(self) -> Paragraph:
        names = self._refuted.unbiased
        listed = listing([Unicode().name(name) for name in names])
        subject = Variable(names[0]) if len(names) == 1 else listed
        remedy = "A bias would not be enough, though."
        if self._refuted.bias_would_do:
            remedy = "With a bias there is a solution."
        return Paragraph(["This rests on ", subject, f" having no bias. {remedy}"])


# Linear outputs on a blackboard: the rows that contradict each other, and the normal equations.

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
        target = Fraction(int(goal.values.top.array[place]), goal.values.bottom)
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


class NormalEquations:
    """Of one fit. Only the entries that are shown are worked out, since X may be long."""

    def __init__(self, fit: Fit, digits: int) -> None:
        self.fit, self.digits, self.equations = fit, digits, fit.equations
        self.names = list(map(Names(fit.equations.network).of, fit.equations.unknowns))
        self.rows, self.columns = (
            shown_places(len(fit.equations.matrix)),
            shown_places(len(fit.values)),
        )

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
            EquationBlock(
                [
                    self._line(X, [], rows, columns, lambda i, j: entries[i][j]),
                    self._line(t, [], rows, [-1], lambda i, j: entries[i][j]),
                ]
            ),
            Paragraph(how),
            EquationBlock(
                [
                    self._line(xx, [], columns, columns, lambda i, j: products[i, j]),
                    self._line(xt, [], columns, [-1], lambda i, j: products[i, j]),
                ]
            ),
            Paragraph(self._about_solutions()),
            EquationBlock(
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
    ) -> EquationLine:
        def entry(i: int, j: int) -> Formula:
            number = value(i, j)
            if self.equations.rounded and number != round(number):
                number = to_float(number)
            return shown(number)

        shown = Rounder(self.digits, is_crowded=True)
        numbers = matrix(rows, columns, entry)
        return EquationLine(left, [*(("=", each) for each in formulas), (shown.relation, numbers)])


# The results.

ENDINGS = endings(but="csv")


AnyNet = TypeVar("AnyNet")  # the IR, until `Net` puts itself in its place


class Solution(Report, Generic[AnyNet]):
    """True if its `net` is known to work. `possible` is False with a `proof`, or else None."""

    endings = ENDINGS

    def __init__(self, outcome: Outcome, net: AnyNet | None, is_traced: bool = False) -> None:
        self._outcome, self._is_traced = outcome, is_traced
        self.noting(outcome.notes if isinstance(outcome, Solved) else ())
        self.net = net
        self.proof: list[ProofRow] | list[FitRow] | None = None
        if isinstance(outcome, Refuted):
            self.proof = Proof(outcome).rows
        if isinstance(outcome, Contradicted):
            self.proof = proof_rows(outcome)
            network = outcome.equations.network
            if not (network.real_inputs and network.expectations):
                self.noting([advice()])
        is_open = isinstance(outcome, NotFound) or (
            isinstance(outcome, Solved) and not outcome.is_proved
        )
        self.possible = None if is_open else self.net is not None

    def __bool__(self) -> bool:
        return bool(self.possible)

    def _document(self, digits: int) -> Document:
        if isinstance(self._outcome, Refuted):
            return Proof(self._outcome).document()
        if isinstance(self._outcome, NotFound):
            return [Paragraph(self._outcome.reason)]
        if isinstance(self._outcome, Contradicted):
            return contradiction(self._outcome, digits)
        neurons = complete(one_step(self._outcome.network))
        return [*self._working(digits), EquationBlock([_equation(n, digits) for n in neurons])]

    def _working(self, digits: int) -> Document:
        if not (self._is_traced and isinstance(self._outcome, Solved)):
            return []
        each = (NormalEquations(one, digits) for one in self._outcome.fits if one.values)
        return [block for working in each for block in working.document()]

    def _for_terminal(self, digits: int) -> Document:
        if not isinstance(self._outcome, Solved):
            return self._document(digits)
        return [*self._working(digits), Code(write(self._outcome.network))]

    def _for_program(self, digits: int) -> Document:
        if isinstance(self._outcome, Refuted):
            return [Data(Proof(self._outcome).data())]
        if isinstance(self._outcome, NotFound):
            return [Data({"possible": None, "reason": self._outcome.reason})]
        if isinstance(self._outcome, Contradicted):
            rows = [row._asdict() for row in proof_rows(self._outcome)]
            return [Data({"possible": False, "proof": rows})]
        data: dict[str, object] = {"possible": self.possible, "net": write(self._outcome.network)}
        if fits := self._outcome.fits:
            data["exact"] = all(one.is_met and not one.equations.rounded for one in fits)
            data["least_squares"] = sum(one.squares for one in fits)
        return [Data(data)]


def _equation(neuron: CompleteNeuron, digits: int) -> EquationLine:
    """Only a linear neuron's numbers are rounded, since a threshold may hang on the last digit."""
    is_linear = neuron.activation.slope == 1
    z, shown = neuron.formula, Rounder(digits, is_crowded=True)
    if z is None:
        numbers = [shown(x) if is_linear else x for x in (*neuron.weights, neuron.bias)]
        z = linear_sum(zip(numbers, [*map(Variable, neuron.sources), None], strict=True))
    output = z if is_linear else apply(neuron.activation.name, z)
    return EquationLine(Variable(neuron.name), [(shown.relation, output)])


class Count(Report):
    """Of the settings `tried` on a grid, how many are `found` to work. True if any does."""

    endings = ENDINGS

    def __init__(self, grid: Lattice, unknowns: int, found: int) -> None:
        self._grid, self._unknowns = grid, unknowns
        self.tried, self.found = grid.size**unknowns, found

    def __bool__(self) -> bool:
        return self.found > 0

    def _document(self, digits: int) -> Document:
        first, last, step = (Maths(simplest(Fraction(number))) for number in self._grid)
        work = f"{self.found:,} of {counted(self.tried, 'setting')} work"
        opening = f"{work}, with each of {counted(self._unknowns, 'unknown')} from "
        caveat = "This illustrates and does not prove: it says nothing of the weights off the grid."
        return [Paragraph([opening, first, " to ", last, " in steps of ", step, ".\n", caveat])]

    def _for_program(self, digits: int) -> Document:
        return [Data({"tried": self.tried, "found": self.found})]


def reported(answer: Attempt) -> Solution[Network] | Count:
    outcome = answer.outcome
    if isinstance(outcome, Counted):
        return Count(*outcome).noting(answer.notes)
    found = outcome.network if isinstance(outcome, Solved) else None
    return Solution(outcome, found, answer.is_traced).noting(answer.notes)
