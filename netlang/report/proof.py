"""A proof that no weights exist, as it would go on a blackboard."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from netlang.document import layout, markup
from netlang.document.numbers import precise
from netlang.errors import listing
from netlang.ir.names import Names
from netlang.ir.network import Neuron, Slot, parameter_in
from netlang.maths.numbers import Number
from netlang.report import algebra
from netlang.solver.solve import Refuted

_RELATIONS = {(True, True): ">", (True, False): "≥", (False, True): "<", (False, False): "≤"}


class Step(NamedTuple):
    """One row of the proof, which is taken `times` times."""

    input: list[Number]
    on: bool
    times: int
    neuron: str
    strict: bool
    sum: list[Fraction]  # the factor of each unknown, and then the constant


class Proof:
    def __init__(self, refuted: Refuted) -> None:
        self.refuted, system, self.network = refuted, refuted.system, refuted.network
        nodes = list(self.network.index)
        self.steps = [
            Step(
                refuted.examples.row(system.example[row]),
                bool(system.is_on[row]),
                times,
                nodes[system.neuron[row]],
                bool(system.is_strict[row]),
                [
                    Fraction(int(n), system.scale if system.is_on[row] else -system.scale)
                    for n in system.matrix[row]
                ],
            )
            for row, times in sorted(refuted.times.items())
        ]
        self.neurons = [self.network.neuron(name) for name in {s.neuron: None for s in self.steps}]
        self.names = list(map(Names(self.network).of, system.unknowns))

    def json(self) -> str:
        def spelt(step: Step) -> str:
            whose = f', "neuron": {layout.words("json", step.neuron)}' * (
                len(self.network.neurons) > 1
            )
            row = ", ".join(map(precise, step.input))
            return (
                f'{{"input": [{row}], "on": {str(step.on).lower()}, "times": {step.times}{whose}}}'
            )

        bias = f', "bias_would_do": {str(self.refuted.bias_would_do).lower()}' * bool(
            self.refuted.unbiased
        )
        return f'{{"possible": false, "proof": [{", ".join(map(spelt, self.steps))}]{bias}}}\n'

    def text(self, format: str) -> str:
        wording = _Wording(self, format)
        paragraphs = wording.opening(), wording.table().rstrip("\n"), *wording.closing()
        return "\n\n".join(paragraphs) + "\n"


class _Wording:
    def __init__(self, proof: Proof, format: str) -> None:
        self.proof, self.format, self.is_tex = proof, format, format == "latex"

    def maths(self, text: str) -> str:
        if self.is_tex:
            return "$" + text.replace("≥", r"\ge").replace("≤", r"\le") + "$"
        return markup.markdown(text) if self.format == "markdown" else text

    def name(self, word: str) -> str:
        return self.maths(algebra.name(word, self.is_tex))

    def inequality(self, factors: list[Fraction], on: bool, strict: bool) -> str:
        terms = [
            (name.sign * f, name.word) for f, name in zip(factors, self.proof.names, strict=False)
        ]
        left = algebra.total([*terms, (factors[-1], None)], self.is_tex)
        return self.maths(f"{left} {_RELATIONS[on, strict]} 0")

    def opening(self) -> str:
        return " ".join(["No weights exist.", *map(self._rule, self.proof.neurons)])

    def _rule(self, neuron: Neuron) -> str:
        assert neuron.activation and neuron.activation.levels
        proof, terms = self.proof, []
        for source, value in zip(
            (None, *neuron.sources), (neuron.bias, *neuron.weights), strict=True
        ):
            number = proof.network.resolve(value)
            if number is not None:
                terms.append(algebra.total([(number, source)], self.is_tex))
                continue
            key, sign = parameter_in(Slot(neuron.name, source), value)
            name = proof.names[proof.refuted.system.unknowns.index(key)]
            is_tight = markup.subscripted(name.word) and markup.subscripted(source or "x")
            times = "" if is_tight or not source else r"\cdot " if self.is_tex else "·"
            term = algebra.total([(sign * name.sign, name.word)], self.is_tex)
            terms.append(term + times + (algebra.name(source, self.is_tex) if source else ""))
        terms = [term for term in terms if term != "0"] or ["0"]
        terms[8:-1] = [r"\ldots" if self.is_tex else "…"] * (len(terms) > 9)
        left = " + ".join(terms).replace("+ −", "− ").replace("+ -", "- ")
        relation = "≥" if neuron.activation.levels[1] == 1 else ">"
        return f"{self.name(neuron.name)} fires when {self.maths(f'{left} {relation} 0')}."

    def table(self) -> str:
        steps, rows = self.proof.steps, []
        has_times = any(step.times > 1 for step in steps)
        for step in steps:
            row = self.maths(f"({', '.join(algebra.number(x, self.is_tex) for x in step.input)})")
            wish = f"{self.name(step.neuron)} {'fires' if step.on else 'is silent'}"
            rows.append([row, wish, self.inequality(step.sum, step.on, step.strict)])
            rows[-1] += [str(step.times)] * has_times
        headings = ["input", "wanted", "so", *["times"] * has_times]
        return layout.table(self.format, headings, rows, words=(0, 1, 2))

    def closing(self) -> Iterator[str]:
        sums = []
        for on, kind in ((True, "firing"), (False, "silent")):
            if steps := [step for step in self.proof.steps if step.on == on]:
                factors = [
                    sum(c, Fraction(0))
                    for c in zip(*([s.times * f for f in s.sum] for s in steps), strict=True)
                ]
                verb = "row says" if len(steps) == 1 == steps[0].times else "rows add up to"
                sums.append(
                    f"{kind} {verb} {self.inequality(factors, on, any(s.strict for s in steps))}"
                )
        if len(sums) == 1:
            yield f"The {sums[0]}, which is false."
        else:
            yield f"The {sums[0]}.\nThe {sums[1]}.\nBoth cannot be true."
        if unbiased := self.proof.refuted.unbiased:
            remedy = (
                "With a bias there is a solution."
                if self.proof.refuted.bias_would_do
                else "A bias would not be enough, though."
            )
            names = listing(list(map(self.name, unbiased)))
            yield f"This rests on {names} having no bias. {remedy}"
