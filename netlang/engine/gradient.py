"""The gradient on one row, in exact numbers: what `grad` is asked, and the answer."""

import math
from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from netlang.engine.forward import Evaluation, on_row, plain
from netlang.engine.loss import SQUARED, Loss, at_output, term_in_net
from netlang.engine.reverse import reverse, slope_name
from netlang.engine.updates import descended
from netlang.errors import NetlangError, either, error, spelt
from netlang.ir.complete import in_letters, known_number, variable_for
from netlang.ir.lowering import before_activation, log_chances, lowered, sum_name
from netlang.ir.network import Network, Neuron, Parameter
from netlang.maths.arrays import array, is_on_arrays, summed
from netlang.maths.calculus import derivative
from netlang.maths.domains import may_jump
from netlang.maths.equations import Equation, made_up, needed_for
from netlang.maths.evaluation import EXACT, Exact, Kind, evaluate, evaluate_all
from netlang.maths.formula import (
    Formula,
    Function,
    Operation,
    Shape,
    Variable,
    apply,
    is_truth,
    names_in,
    nested,
    parts,
    unnested,
)
from netlang.maths.numbers import (
    LONGEST,
    Number,
    Real,
    add,
    divide,
    length,
    real,
    to_float,
)
from netlang.maths.primitives import exp

_UPRIGHT = "a curve such as sqrt is upright at 0, so it has no slope there; try another {}"


class Question(NamedTuple):
    """The gradient of a loss that is summed over some `nodes`, or with no loss, of one node."""

    network: Network  # which may be a sketch, if only formulas are wanted
    nodes: tuple[str, ...]
    loss: Loss | None = None
    rate: Number | None = None  # with one, each number's update is wanted too
    fixed: frozenset[str] = frozenset()  # the nodes whose slopes are not wanted
    frozen: frozenset[Parameter] = frozenset()  # and the numbers

    @property
    def numbers(self) -> list[Parameter]:
        """Those whose slopes are wanted."""
        arrays = [name for name in self.network.symbols if name in self.network.tensors]
        return [key for key in (*arrays, *self.network.parameters) if key not in self.frozen]

    def seeds(self) -> dict[str, Formula]:
        """Where backpropagation starts, each with the slope of E by it."""
        if self.loss is None:
            return {self.nodes[0]: 1}
        start = sum_name if self.loss.is_at_sums else str
        return {start(x): at_output(self.loss.error, x, target_of(x)) for x in self.nodes}


class Gradient(NamedTuple):
    """The derivatives of some quantity E, such as the loss. That by an array is lists in lists."""

    nodes: dict[str, Any]  # ∂E/∂a, by the value of each input and neuron
    sums: dict[str, Any]  # δ = ∂E/∂z, by the sum of each neuron
    numbers: dict[Parameter, Any]  # ∂E/∂w, but not where it has no value, as by n in (−3)ⁿ


class Answer(NamedTuple):
    """One row, there and back."""

    evaluation: Evaluation
    targets: Mapping[str, Any]  # empty where there is no loss
    value: Real  # of the loss, or of the node
    gradient: Gradient
    known: Mapping[str, Any]  # the value of each equation, forward and back


def backward(question: Question) -> list[Equation]:
    """The net in single steps, and the way back from the error at each node that is asked about."""
    forward = needed_for(question.nodes, lowered(in_letters(question.network)))
    seeds = question.seeds()
    if question.loss is not None:
        seeds = dict(zip(seeds, map(error_at, question.nodes), strict=True))
    return _way_back(question, forward, seeds, on_paper=False)


def on_paper(question: Question, forward: Sequence[Equation]) -> list[Equation]:
    """The same for a reader, from the equations that a worked solution shows."""
    return _way_back(question, forward, question.seeds(), on_paper=True)


def _way_back(
    question: Question, forward: Sequence[Equation], seeds: Mapping[str, Formula], on_paper: bool
) -> list[Equation]:
    network = question.network
    numbers = [variable_for(key, network) for key in (*network.tensors, *network.parameters)]
    nodes = [name for name in network.index if name not in question.fixed]
    sums = [sum_name(name) for name in nodes if network.is_neuron(name)]
    shapes = dict.fromkeys(numbers, ()) | network.shapes if network.has_arrays else None
    return reverse(forward, seeds, [*nodes, *sums, *numbers], shapes, on_paper)


def target_of(node: str) -> Variable:
    return Variable(made_up("t", node))


def error_at(node: str) -> Variable:
    return Variable(made_up("error", node))


def answer(question: Question, evaluation: Evaluation, targets: Mapping[str, Any]) -> Answer:
    network, slopes = question.network, _Slopes(question.network)
    exactly, kind = (evaluation.program.over_arrays(each) for each in (EXACT, slopes))
    known = dict(evaluation.known)
    for name, target in targets.items():
        is_array = isinstance(target, list)
        known[target_of(name).name] = (
            kind.of(unnested(target), network.shapes[name]) if is_array else target
        )
    for key, number in network.parameters.items():
        known[variable_for(key, network)] = real(known_number(number, network))
    value = exactly.work_out(Equation("", quantity(question), question.nodes), known)
    known |= _errors(question, known, exactly)
    known = evaluate_all((x for x in backward(question) if x.name not in known), known, kind)

    def slope(name: str, shape: Shape) -> Any:
        found = plain(known.get(slope_name(name), 0))
        return found if isinstance(found, list) else nested([found] * math.prod(shape), shape)

    shapes = defaultdict(tuple, network.shapes)
    gradient = Gradient(
        nodes={name: slope(name, shapes[name]) for name in network.index},
        sums={n.name: slope(sum_name(n.name), n.shape) for n in network.neurons},
        numbers={
            key: slope(variable_for(key, network), shapes[str(key)]) for key in question.numbers
        },
    )
    if slopes.fault:
        missing = [key for key, slope in gradient.numbers.items() if _is_missing(slope)]
        if (missing and question.rate) or any(map(_is_missing, gradient.nodes.values())):
            raise slopes.fault
        for key in missing:
            del gradient.numbers[key]
    if question.loss and question.loss.is_at_sums:
        for name, target in targets.items():
            gradient.nodes[name] = _with_shares(gradient.nodes[name], evaluation, name, target)
    return Answer(evaluation, targets, plain(value), gradient, known)


def quantity(question: Question) -> Formula:
    """What is differentiated."""
    if question.loss is None:
        return Variable(question.nodes[0])
    terms = []
    for neuron in map(question.network.neuron, question.nodes):
        term = term_in_net(question.loss, neuron, target_of(neuron.name))
        terms.append(summed(term, neuron.shape))
    return apply("+", *terms)


def _errors(question: Question, known: Mapping[str, Any], kind: Kind[Any]) -> dict[str, Any]:
    """Where backpropagation starts, at each output."""
    found = {}
    for name in question.nodes if question.loss else ():
        assert question.loss is not None
        formula = at_output(question.loss.error, name, target_of(name))
        if question.network.neuron(name).shape:
            formula = array("repeat", formula, Variable(name))
        try:
            found[error_at(name).name] = kind.work_out(Equation("", formula, (name,)), known)
        except NetlangError:
            message = "the derivative of the loss has no value on this row"
            raise error(message, hint=_UPRIGHT.format("loss")) from None
    return found


def _with_shares(slopes: Any, evaluation: Evaluation, name: str, targets: Any) -> Any:
    """With ∂E/∂o of the cross-entropy, which the δs have in them already. It may be infinite."""
    neuron, found = evaluation.network.neuron(name), []
    each = (slopes, targets, evaluation.values[name], evaluation.sums[name])
    for slope, target, share, z in zip(*map(unnested, each), strict=True):
        classes = [(-target, share)]
        for logarithm in log_chances(neuron)[1:]:
            classes.append((add(1, -target), plain(evaluate(exp(logarithm), {sum_name(name): z}))))
        found.append(add(slope, *(divide(t, o) if o else t * math.inf for t, o in classes if t)))
    return nested(found, neuron.shape)


def _is_missing(slopes: Any) -> bool:
    return any(isinstance(slope, float) and math.isnan(slope) for slope in unnested(slopes))


class _Slopes(Exact):
    """A slope with no value is nan, as is all that follows from it. The others stand."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.fault: NetlangError | None = None

    def work_out(self, equation: Equation, values: Mapping[str, Real]) -> Real:
        try:
            value = super().work_out(equation, values)
        except NetlangError as fault:
            if self.fault is None:
                reason = fault.diagnostics[0].message.removeprefix("this ")
                message = f"the derivative of '{equation.nodes[0]}' has no value ({reason})"
                hint = _UPRIGHT.format("row") if "zero" in reason else "try another row"
                self.fault = on_row(error(message, hint=hint), self.network, equation, values)
            return math.nan
        return to_float(value) if length(value) > LONGEST else value


def updated(question: Question, answer: Answer) -> dict[Parameter, Any]:
    """Each number after one step of gradient descent: w − η·∂E/∂w."""
    found, kind = {}, answer.evaluation.program.over_arrays(EXACT)
    for key in answer.gradient.numbers:
        name = variable_for(key, question.network)
        new = descended(Variable(name), question.rate or 0, Variable(slope_name(name)))
        found[key] = plain(kind.work_out(Equation("", new, is_step=True), answer.known))
    return found


# Where a net has no one slope: at a kink, where the gradient is a choice, and at a jump.


def kinks(evaluation: Evaluation) -> list[str]:
    """The neurons that have no derivative on this row, such as a relu whose sum is 0."""
    kind = _Bends()
    if evaluation.program.is_exact:
        program = evaluation.program
        evaluate_all(program.equations, evaluation.known, program.over_arrays(kind))
    return list(kind.found)


class _Bends(Exact):
    """It notes each node whose formula is just where one of its pieces meets another."""

    def __init__(self) -> None:
        self.found: dict[str, None] = {}

    def work_out(self, equation: Equation, values: Mapping[str, Real]) -> Real:
        self._node = equation.nodes[0]
        found = super().work_out(equation, values)
        return values.get(equation.name, found)

    def call(self, function: Function, operands: Sequence[Real]) -> Real:
        if function.is_smooth:
            return EXACT.call(function, operands)
        return super().call(function, operands)

    def apply(self, operator: str, operands: Sequence[Real]) -> Real:
        if operator in ("<", "<=", ">=", ">", "max"):
            is_bend = len(self.leaders(operands)) > 1
        elif operator == "min":
            is_bend = len(self.leaders([EXACT.apply("-", [each]) for each in operands])) > 1
        else:
            is_bend = operator == "abs" and operands[0] == 0
        if is_bend:
            self.found[self._node] = None
        return super().apply(operator, operands)


def refuse_thresholds(network: Network, nodes: Iterable[str]) -> None:
    for neuron in reversed(network.behind(nodes)):
        if jump := _jump_in(neuron, network.shapes):
            raise _no_flow(network, neuron, jump, "a weight")


def require_flow(network: Network, frozen: Collection[Parameter]) -> None:
    """Training allows a threshold, as long as each free number has another way to the outputs."""
    if not (network.parameters or network.tensors.keys() & network.symbols):
        hint = "what is written in a formula is a constant; name what is to be learnt, as in {}"
        example = "'param K = […]'" if network.has_arrays else "'param w = 2'"
        raise error("this net has no number to learn", hint=hint.format(example))
    curves = {neuron.activation for neuron in network.neurons}
    formulas = [*network.formulas, *(x.function(0) for x in curves if x and not x.of_layer)]
    if not network.has_arrays and not any(map(may_jump, formulas)):
        return  # which spares a large net its reverse pass
    question = Question(network, network.outputs, SQUARED, frozen=frozenset(frozen))
    flat = {equation.name for equation in backward(question) if equation.formula == 0}
    for key in question.numbers:
        if slope_name(variable_for(key, network)) in flat:
            raise _why_flat(network, key)


def changing(network: Network, frozen: Container[Parameter]) -> set[str]:
    """The neurons whose values change as the net learns. Any other is a fixed feature."""
    found: set[str] = set()
    for neuron in network.neurons:
        has_free = any(number not in frozen for number in neuron.parameters())
        if has_free or not found.isdisjoint(neuron.sources):
            found.update(neuron.group)
    return found


def _why_flat(network: Network, key: Parameter) -> NetlangError:
    others = {each for neuron in network.neurons for each in neuron.parameters() if each != key}
    moved, hold = changing(network, others), f"hold it with {spelt('freeze', str(key))}"
    for neuron in (neuron for neuron in network.neurons if neuron.name in moved):
        if jump := _jump_in(neuron, {*moved, key}):
            hold = f"with {spelt('freeze')}, hold all that comes before it"
            return _no_flow(network, neuron, jump, f"'{key}'", hold)
    return error(f"a small change of '{key}' changes no output", hint=hold)


def _no_flow(network: Network, neuron: Neuron, jump: str, moved: str, *ways: str) -> NetlangError:
    message = (
        f"no gradient can flow back through '{neuron.name}': {jump} is flat on both sides"
        f" of its jump, so a small change of {moved} changes nothing"
    )
    smooth = "softmax" if jump == "argmax" else "tanh" if neuron.off else "sigmoid"
    hint = either(f"use {smooth}, its smooth cousin", *ways)
    return error(message, network.places.get(neuron.name), hint)


def _jump_in(neuron: Neuron, moved: Container[Parameter]) -> str | None:
    """What keeps a change of any of these names from changing the neuron's value."""
    formulas = [(x, [y for y in names_in(x) if y in moved]) for x in before_activation(neuron)]
    if neuron.activation is not None:
        if neuron.activation.decides:
            return neuron.activation.name
        formulas.append((neuron.activation.function.body, ["z"]))
    for formula, names in formulas:
        if threshold := _threshold_in(formula):
            return threshold
        if any(isinstance(x, Operation) and x.operator == "argmax" for x in parts(formula)):
            return "argmax"
        compares = any(map(is_truth, parts(formula))) and not any(map(is_on_arrays, parts(formula)))
        if compares and all(derivative(formula, name) == 0 for name in names):
            return "its comparison"
    return None


def _threshold_in(formula: Formula) -> str | None:
    for part in parts(formula):
        if isinstance(part, Operation) and isinstance(part.operator, Function):
            if part.operator.is_threshold:
                return part.operator.name
            if inside := _threshold_in(part.operator.body):
                return inside
    return None
