"""The result of `grad`. Nothing is named or worded until it is asked for."""

from collections.abc import Mapping
from functools import cached_property

from netlang import limits
from netlang.builder.lookalikes import constant_weights
from netlang.document.notation import Unicode
from netlang.document.tree import Data, Document, Inline, Table
from netlang.engine.gradient import Answer, Question, updated
from netlang.errors import Diagnostic, error, listing, note
from netlang.ir.names import Names
from netlang.ir.network import Parameter
from netlang.maths.arithmetic import Real, is_finite
from netlang.options.hosts import spelt
from netlang.report import ties
from netlang.report.base import Report
from netlang.report.chain_rule import ChainRule
from netlang.report.gradient_working import GradientWorking
from netlang.report.matrix_gradient import in_matrices

WORKED = limits.Limit(
    "written gradients", 5_000, "weights and biases", "ask for the numbers as JSON or CSV"
)


class Grad(Report):
    """The derivatives of `value`: by `nodes`, by `sums` (the δs) and by `numbers`.

    Numbers are named as `set` takes them, so with a rate, `net.set(grad.updated)` makes the step.
    """

    def __init__(
        self, question: Question, answer: Answer | None, trace: bool = False, matrix: bool = False
    ) -> None:
        """With no answer, it has formulas alone."""
        self._question, self._answer = question, answer
        self._trace, self._matrix = trace, matrix

    @property
    def of(self) -> str:
        return "E" if self._question.loss else self._question.nodes[0]

    @property
    def value(self) -> Real:
        return self._numeric.value

    @property
    def nodes(self) -> dict[str, Real]:
        return self._numeric.gradient.nodes

    @property
    def sums(self) -> dict[str, Real]:
        return self._numeric.gradient.sums

    @cached_property
    def numbers(self) -> dict[str, Real]:
        return self._by_place(self._numeric.gradient.numbers)

    @cached_property
    def updated(self) -> dict[str, Real]:
        if self._question.rate is None:
            raise error("an update needs a learning rate", hint=f"give {spelt('rate', 0.5)}")
        return self._by_place(updated(self._question, self._numeric))

    @property
    def _numeric(self) -> Answer:
        if self._answer is None:
            raise error(
                "formulas alone have no numbers", hint=f"leave out {spelt('symbolic', True)}"
            )
        return self._answer

    def _by_place(self, values: Mapping[Parameter, Real]) -> dict[str, Real]:
        network = self._question.network
        names = Names(network)
        named = {key: names.of(key) for key in network.parameters}
        return {name.place: name.sign * values[key] for key, name in named.items() if key in values}

    def notes(self) -> list[Diagnostic]:
        found = super().notes() + constant_weights(self._question.network) + self._no_target()
        if self._answer is None:
            return found
        kinks = ties.kink_notes(self._answer.evaluation, self._question.nodes)
        network, known = self._question.network, self._answer.gradient.numbers
        if missing := [
            Names(network).of(key).place for key in network.parameters if key not in known
        ]:
            found.append(note(f"the derivative by {listing(missing)} has no value on this row"))
        return found + ties.first_few(list(kinks.values()))

    def _no_target(self) -> list[Diagnostic]:
        """A formula may be a loss of the net's own, but a neuron seldom is."""
        question = self._question
        node = question.network.neuron(question.nodes[0])
        if question.rate is None or question.loss is not None or node.formula is not None:
            return []
        message = f"there is no target, so these updates make {node.name} itself smaller"
        return [note(message, hint=f"to learn from a loss, give {spelt('target')}")]

    def _document(self, digits: int) -> Document:
        if self._matrix:
            return in_matrices(self._question, self._answer, digits)
        WORKED.check(len(self._question.network.parameters))
        if self._trace or self._answer is None:
            return GradientWorking(self._question, self._answer, digits).document()
        return GradientWorking(self._question, self._answer, digits, is_brief=True).results()

    def _for_program(self, digits: int) -> Document:
        value = {"value": self.value} if self._answer else {}
        return [Data({"of": self.of, **value, **self._parts()})]

    def _for_spreadsheet(self, digits: int) -> Document:
        rows: list[list[Inline]] = [["value", self.of, self.value]] if self._answer else []
        for part, values in self._parts().items():
            rows += ([part, name, "" if x is None else x] for name, x in values.items())
        return [Table(["quantity", "of", "value"], rows)]

    def _parts(self) -> Mapping[str, Mapping[str, Real | str | None]]:
        if self._answer is None:
            return self._formulas()
        # ∂E/∂o is past the range of floats where cross-entropy meets an output that rounds to 0.
        nodes = {name: slope if is_finite(slope) else None for name, slope in self.nodes.items()}
        parts: dict[str, Mapping[str, Real | None]]
        parts = {"nodes": nodes, "sums": self.sums, "numbers": self.numbers}
        return parts if self._question.rate is None else {**parts, "updated": self.updated}

    def _formulas(self) -> dict[str, dict[str, str]]:
        network = self._question.network
        WORKED.check(len(network.parameters))
        names, rule = Names(network), ChainRule(self._question, None, 0)
        lines = [*rule.backward(), *map(rule.by_node, network.input_names)]
        lines += map(rule.by_number, network.parameters)
        found: dict[str, dict[str, str]] = {"nodes": {}, "sums": {}, "numbers": {}}
        for stage, about, equation in lines:
            formula = Unicode().write(equation.steps[-1][1])
            if stage == "number":
                found["numbers"][names.of(about).place] = formula
            elif stage != "local":
                found["sums" if stage == "delta" else "nodes"][str(about)] = formula
        return found
