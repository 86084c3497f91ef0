"""`grad`: what its options ask, and its result."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from math import isclose
from typing import Any

from netlang import limits
from netlang.document.notation import Unicode
from netlang.document.tree import Data, Document, Inline, Table
from netlang.engine.forward import Evaluation, Program, plain
from netlang.engine.gradient import Answer, Question, answer, refuse_thresholds, updated
from netlang.engine.loss import CROSS_ENTROPY, FROM_ABOVE, loss_for, require_probabilities
from netlang.errors import Diagnostic, counted, did_you_mean, either, error, listing, note, spelt
from netlang.explain import ties
from netlang.explain.backpropagation import Backpropagation
from netlang.explain.report import Report
from netlang.formats.data.row import read_row, steps_in
from netlang.ir.lowering import before_activation
from netlang.ir.names import Names
from netlang.ir.network import Expectation, Network, Parameter
from netlang.ir.words import entry_names
from netlang.language import arguments
from netlang.language.equations import constant_weights
from netlang.maths.activations import ACTIVATIONS
from netlang.maths.arrays import array
from netlang.maths.equations import Equation
from netlang.maths.evaluation import EXACT
from netlang.maths.formula import Formula, Variable, nested, unnested
from netlang.maths.numbers import Number, Real, add, is_finite, real
from netlang.maths.shaping import settled
from netlang.options import GradOptions

# The result of `grad`. Nothing is named or worded until it is asked for.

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
    def nodes(self) -> dict[str, Any]:
        return self._numeric.gradient.nodes

    @property
    def sums(self) -> dict[str, Any]:
        return self._numeric.gradient.sums

    @cached_property
    def numbers(self) -> dict[str, Any]:
        return self._by_place(self._numeric.gradient.numbers)

    @cached_property
    def updated(self) -> dict[str, Any]:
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

    def _by_place(self, values: Mapping[Parameter, Any]) -> dict[str, Any]:
        names = Names(self._question.network)
        named = ((names.of(key), value) for key, value in values.items())
        return {name.place: value if name.sign > 0 else -value for name, value in named}

    def notes(self) -> list[Diagnostic]:
        found = super().notes() + constant_weights(self._question.network) + self._no_target()
        if self._answer is None:
            return found
        kinks = ties.kink_notes(self._answer.evaluation, self._question.nodes)
        network, known = self._question.network, self._answer.gradient.numbers
        if missing := [
            Names(network).of(key).place for key in self._question.numbers if key not in known
        ]:
            found.append(note(f"the derivative by {listing(missing)} has no value on this row"))
        return found + ties.first_few(list(kinks.values()))

    def _no_target(self) -> list[Diagnostic]:
        """A formula may be a loss of the net's own, but a neuron seldom is."""
        question = self._question
        node = question.network.neuron(question.nodes[0])
        if question.rate is None or question.loss is not None or before_activation(node):
            return []
        message = f"there is no target, so these updates make {node.name} itself smaller"
        return [note(message, hint=f"to learn from a loss, give {spelt('target')}")]

    def _document(self, digits: int) -> Document:
        if self._matrix and not self._question.network.has_arrays:
            from netlang.explain.layers import InLayers

            return InLayers(self._question, self._answer, digits).document()
        working = self._working(digits)
        is_worked = self._trace or self._matrix or self._answer is None
        return working.document() if is_worked else working.results()

    def _working(self, digits: int) -> Backpropagation:
        WORKED.check(len(self._question.network.parameters))
        return Backpropagation(self._question, self._answer, digits)

    def _for_program(self, digits: int) -> Document:
        value = {"value": self.value} if self._answer else {}
        return [Data({"of": self.of, **value, **self._parts()})]

    def _for_spreadsheet(self, digits: int) -> Document:
        rows: list[list[Inline]] = [["value", self.of, self.value]] if self._answer else []
        for part, values in self._parts().items():
            for name, value in values.items():
                shape = self._question.network.shapes.get(name, ()) if self._answer else ()
                entries = zip(entry_names(name, shape), unnested(value), strict=True)
                rows += ([part, entry, "" if x is None else x] for entry, x in entries)
        return [Table(["quantity", "of", "value"], rows)]

    def _parts(self) -> Mapping[str, Mapping[str, Any]]:
        if self._answer is None:
            return self._formulas()
        # ∂E/∂o is past the range of floats where cross-entropy meets an output that rounds to 0.
        nodes = {name: _if_finite(slope) for name, slope in self.nodes.items()}
        parts: dict[str, Mapping[str, Real | None]]
        parts = {"nodes": nodes, "sums": self.sums, "numbers": self.numbers}
        return parts if self._question.rate is None else {**parts, "updated": self.updated}

    def _formulas(self) -> dict[str, dict[str, str]]:
        names, working = Names(self._question.network), self._working(0)
        lines = [*working.backward(), *working.by_inputs()]
        lines += working.by_numbers(self._question.numbers)
        found: dict[str, dict[str, str]] = {"nodes": {}, "sums": {}, "numbers": {}}
        for stage, about, equation in lines:
            formula = Unicode().write(equation.steps[-1][1])
            if stage == "number":
                found["numbers"][names.of(about).place] = formula
            elif stage != "local":
                found["sums" if stage == "delta" else "nodes"][str(about)] = formula
        return found


def _if_finite(slope: Any) -> Any:
    if isinstance(slope, list):
        return list(map(_if_finite, slope))
    return slope if is_finite(slope) else None


# What the options of `grad` ask: which gradient is meant, and on which row.


def asked(network: Network, options: GradOptions) -> tuple[Question, Answer | None]:
    """Formulas alone have no answer."""
    targets = {} if options.target is None else read_targets(options.target, network)
    if options.upstream is not None:
        nodes = network.outputs if options.of is None else (_neuron(network, options.of),)
        targets = read_targets(options.upstream, network, nodes, "upstream")
    if options.symbolic:
        question = _question(network, options, _scored_in_symbols(network, options, targets))
        return question, None
    program = Program(network)
    if options.input is not None:
        evaluation = program.run(read_row(options.input, network))
    else:
        row, examples = _expected_row(network)
        evaluation = program.run(row)
        if not targets and options.of is None:
            targets = {
                name: _goal(name, formula, evaluation)
                for example in examples
                for name, formula in zip(example.neurons, example.formulas, strict=True)
            }
    question = _question(network, options, tuple(targets))
    if question.loss == CROSS_ENTROPY:
        _check_shares(network, targets)
    found = answer(question, evaluation, targets)
    _check_finite(found)
    return question, found


def _question(network: Network, options: GradOptions, scored: tuple[str, ...]) -> Question:
    """`scored` are the neurons that have a target."""
    if options.upstream is not None:
        question = Question(network, scored, FROM_ABOVE, options.rate)
    elif scored:
        question = Question(network, scored, loss_for(network, options.loss, scored), options.rate)
        if question.loss == CROSS_ENTROPY:
            require_probabilities(network, scored)
    elif options.loss is not None:
        raise error("a loss needs a target", hint=f"give one, as in {spelt('target', 1)}")
    elif options.of is not None:
        question = Question(network, (_neuron(network, options.of),), None, options.rate)
    elif len(network.outputs) == 1:
        question = Question(network, network.outputs, None, options.rate)
    else:
        hint = either(
            f"pick one, as in {spelt('of', network.outputs[0])}", f"give {spelt('target')}"
        )
        raise error(f"this net has {counted(len(network.outputs), 'output')}", hint=hint)
    if question.loss is None and network.neuron(question.nodes[0]).shape:
        hint = either(
            f"give {spelt('target')} for a loss", f"{spelt('upstream')} for the gradient at it"
        )
        raise error(f"'{question.nodes[0]}' is an array, so it has no one gradient", hint=hint)
    if options.freeze:
        from netlang.learn.freezing import frozen

        question = question._replace(frozen=frozen(network, arguments.names(options.freeze)))
    refuse_thresholds(network, question.nodes)
    if options.matrix and not network.has_arrays:
        from netlang.explain.layers import Layers, judged

        judged(Layers(network), question)
    return question


def _scored_in_symbols(
    network: Network, options: GradOptions, targets: Mapping[str, Real]
) -> tuple[str, ...]:
    """Formulas need no targets, so the loss is meant wherever anything points to one."""
    if targets or options.of is not None:
        return tuple(targets)
    is_taught = options.input is None and network.expectations
    is_several = len(network.outputs) > 1 or network.neuron(network.outputs[0]).shape
    if options.loss or options.rate or is_taught or is_several:
        return network.outputs
    return ()


def _goal(name: str, formula: Formula, row: Evaluation) -> Any:
    if row.network.has_arrays:
        formula = settled(formula, row.network.shapes).formula
    if row.network.neuron(name).shape:
        formula = array("repeat", formula, Variable(name))
    goal = Equation("", formula, (name,))
    return plain(row.program.over_arrays(EXACT).work_out(goal, row.known))


def _expected_row(network: Network) -> tuple[Sequence[Number], list[Expectation]]:
    """The row that the net gives or expects, and what it says of that."""
    if (row := network.given_row) is not None:
        return row, [x for x in network.expectations if x.inputs in (None, tuple(row))]
    examples = [found for found in network.expectations if found.inputs is not None]
    rows = {example.inputs for example in examples}
    if len(rows) != 1:
        why = f", and the net expects {len(rows):,} rows" if rows else ""
        example = ",".join(["0", "1", "0", "…"][: len(network.inputs)])
        hint = f"give a row, as in {spelt('input', example)}, and for a loss {spelt('target')} too"
        raise error(f"no input is given{why}", hint=hint)
    return examples[0].inputs or (), examples


def _neuron(network: Network, word: str) -> str:
    name = network.find(word) or network.find(arguments.names([word])[0])
    if name is None:
        names = [neuron.name for neuron in network.neurons]
        hint = did_you_mean(word, names) or f"give one of {listing(names, last='or')}"
        raise error(f"there is no node '{word}'", hint=hint)
    if not network.is_neuron(name):
        raise error(f"'{word}' is an input", hint="give a node that is worked out from others")
    return name


def read_targets(
    given: Any, network: Network, nodes: Sequence[str] = (), name: str = "target"
) -> dict[str, Any]:
    """One for each output, or each of the `nodes`, in their order; or some by name."""
    option, nodes = spelt(name), nodes or network.outputs
    if network.has_arrays:
        from netlang.formats.data.arrays import read_arrays

        if isinstance(given, str) and network.unrolled_from and ";" in given:
            given = given.replace(";", ",")
        arrays = read_arrays(given, network, nodes, name)
        return {x: nested(list(map(real, arrays[x])), network.shapes[x]) for x in arrays}
    if isinstance(given, str):
        if network.unrolled_from:  # its outputs come step by step
            given = ",".join(step.strip("[] ") for step in steps_in(given))
        given = arguments.entries(given, option)
    if hasattr(given, "keys"):
        found = {_neuron(network, str(word)): value for word, value in given.items()}
        if len(found) < len(given):
            raise error("a node is given two targets", hint="keep one of the two")
        found = {name: found[name] for name in sorted(found, key=network.index.__getitem__)}
    else:
        is_list = isinstance(given, Iterable) and getattr(given, "ndim", 1) > 0
        values = list(given) if is_list else [given]
        if len(values) != len(nodes):
            has = counted(len(values), "target" if name == "target" else "value")
            message = f"{has} for {counted(len(nodes), 'output')}"
            raise error(message, hint=f"give one for {listing(nodes)}")
        found = dict(zip(nodes, values, strict=True))
    return {name: real(arguments.number(value, option)) for name, value in found.items()}


def _check_shares(network: Network, targets: Mapping[str, Any]) -> None:
    for neuron in map(network.neuron, targets):
        if neuron.activation == ACTIVATIONS["softmax"]:
            shares = unnested([targets[name] for name in neuron.group])
            width = neuron.shape[-1] if neuron.shape else len(shares)
            if not all(
                isclose(add(*row), 1) for row in nested(shares, (len(shares) // width, width))
            ):
                message = f"the targets of the softmax at '{neuron.name}' do not add up to 1"
                raise error(message, hint="give one of them 1 and the others 0")


def _check_finite(found: Answer) -> None:
    gradient, inputs = found.gradient, found.evaluation.network.input_names
    slopes = (*gradient.sums.values(), *gradient.numbers.values())
    if not all(map(is_finite, unnested([found.value, *slopes, *map(gradient.nodes.get, inputs)]))):
        hint = "floats end near 1e308; use smaller inputs or weights"
        raise error("this gradient is too large to work out", hint=hint)
