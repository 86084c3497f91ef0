"""A proof that no weights exist, as it would go on a blackboard."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from netlang.document.notation import DOTS, Unicode, linear_sum, total
from netlang.document.tree import Document, Inline, Paragraph, Table
from netlang.errors import listing
from netlang.ir.names import Names
from netlang.ir.network import Neuron, Slot, parameter_in
from netlang.maths.formula import Formula, Variable, apply, minus
from netlang.maths.numbers import Number, simplest
from netlang.solver.outcomes import Refuted

MOST_TERMS = 9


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
        if len(terms) > MOST_TERMS:
            terms = [*terms[: MOST_TERMS - 1], DOTS, terms[-1]]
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
