"""Learning in floats, a batch at a time. A step's equations are compiled to NumPy."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache, cached_property, partial
from typing import Any

import numpy as np

from netlang import limits
from netlang.engine.arrays import as_floats
from netlang.engine.code import compiled
from netlang.engine.entries import ends_of
from netlang.engine.forward import Program, on_row
from netlang.engine.gradient import changing
from netlang.engine.integers import Array
from netlang.engine.loss import CROSS_ENTROPY, Loss, term_of
from netlang.engine.predict import outputs_of, quick_for
from netlang.engine.reverse import slope_name
from netlang.engine.ties import MeetingTies, meeting_zero
from netlang.errors import NetlangError, counted, error, spelt
from netlang.formats.data.dataset import Dataset
from netlang.ir.batch import Batch, X, batch_of, biases_beside
from netlang.ir.complete import CompleteNeuron, complete, known_number, variable_for
from netlang.ir.layers import DenseLayer
from netlang.ir.lowering import before_activation
from netlang.ir.network import Network, Parameter, parameter_in
from netlang.learn.recipe import Recipe
from netlang.learn.step import Output, backpropagation
from netlang.maths.calculus import simplified
from netlang.maths.domains import gaps
from netlang.maths.equations import Equation, made_up
from netlang.maths.formula import (
    Formula,
    Function,
    Operation,
    Shape,
    Tensor,
    Variable,
    apply,
    names_in,
    parts,
    substituted,
)
from netlang.maths.numbers import Number, exact, to_float
from netlang.maths.primitives import log
from netlang.maths.shapes import ROWS

# All the numbers that training works on, in one array, with a view for each matrix.

Entry = tuple[Parameter | None, int]  # what a place holds, and with which sign
_NO_EDGE: Entry = (None, 0)


class Weights:
    def __init__(
        self,
        network: Network,
        layers: Mapping[str, DenseLayer[CompleteNeuron]],
        singles: Mapping[str, Parameter],
        frozen: Collection[Parameter],
    ) -> None:
        """`singles` are the numbers that stand in no matrix, by their names in the equations."""
        self.network = network
        shapes: dict[str, Shape] = {}
        for name, layer in layers.items():
            shapes[name] = len(layer.neurons), len(layer.sources)
            shapes[biases_beside(name)] = (len(layer.neurons),)
        shapes |= dict.fromkeys(singles, ())
        limits.WEIGHTS.check(sum(map(math.prod, shapes.values())) // 4)
        entries = [*self._entries(layers.values()), *((key, 1) for key in singles.values())]
        numbers = {key: to_float(known_number(x, network)) for key, x in network.parameters.items()}
        arrays = {name: tensor for name, tensor in network.arrays if name in network.symbols}
        shapes |= {name: tensor.shape for name, tensor in arrays.items()}
        starts = [sign * numbers.get(key or "", 0.0) for key, sign in entries]
        self.all: Array = np.concatenate([starts, *(as_floats(x.stored) for x in arrays.values())])
        self._shapes = shapes
        self.views = self._views(self.all)
        self._arrays = [name for name in arrays if name not in frozen]
        self._free: dict[Parameter, int] = {}
        moving = [
            (place, self._free.setdefault(key, len(self._free)), sign)
            for place, (key, sign) in enumerate(entries)
            if key is not None and key not in frozen
        ]
        self._places, self._owners, self._signs = np.array(moving, int).reshape(-1, 3).T
        self._firsts = np.unique(self._owners, return_index=True)[1]
        self.is_free = np.bincount(self._places, minlength=len(self.all)).astype(float)
        for name in self._arrays:
            self._views(self.is_free)[name][...] = 1
        self.is_all_free = len(self._free) == len(entries) and len(self._arrays) == len(arrays)
        self._start = self.by_parameter(self.all)

    def _views(self, laid_out: Array) -> dict[str, Array]:
        ends = np.cumsum([math.prod(shape) for shape in self._shapes.values()])
        pieces = zip(self._shapes.items(), np.split(laid_out, ends[:-1]), strict=True)
        return {name: piece.reshape(shape) for (name, shape), piece in pieces}

    def _entries(self, layers: Iterable[DenseLayer[CompleteNeuron]]) -> Iterator[Entry]:
        for layer in layers:
            biases = []
            for neuron in map(self.network.neuron, layer.names):
                bias, *weights = (parameter_in(*slot) for slot in neuron.slots())
                yield from layer.row(neuron.sources, weights, _NO_EDGE)
                biases.append(bias)
            yield from biases

    def gradient(self, slopes: Sequence[Array]) -> Array:
        """Laid out as `all` is. A shared number gets the sum over its places, a frozen one none."""
        found = np.concatenate(slopes, axis=None)
        if not self.is_all_free:
            totals = np.bincount(self._owners, found[self._places] * self._signs)
            found[self.is_free == 0] = 0
            found[self._places] = totals[self._owners] * self._signs
        return found

    def by_parameter(self, laid_out: Array) -> dict[Parameter, float]:
        """Of the numbers that may move."""
        numbers = laid_out[self._places[self._firsts]] * self._signs[self._firsts]
        return dict(zip(self._free, numbers.tolist(), strict=True))

    def bound(self, network: Network, laid_out: Array) -> Network:
        """With the numbers that are no longer as they were. Adding 0.0 turns −0.0 into 0.0."""
        found, views = self.by_parameter(laid_out).items(), self._views(laid_out + 0.0)
        moved = {key: exact(w + 0.0) for key, w in found if w != self._start[key]}
        arrays = {name: Tensor(views[name].shape, views[name].ravel()) for name in self._arrays}
        return network.bind(moved).with_arrays(arrays)


# Where the exact pass has no value, training in floats stops too.


class NoValue(Exception):
    def __init__(self, what: str, neuron: str, row: int) -> None:
        self.what, self.neuron, self.row = what, neuron, row

    def explained(self, network: Network, row: list[Number], steps: int) -> NetlangError:
        """The exact pass knows the place in the formula, if it is a value that is missing."""
        try:
            known = Program(network).run(row).known
        except NetlangError as undefined:
            return after_steps(undefined, steps)
        missing = error(f"'{self.neuron}' has no {self.what}")
        return after_steps(on_row(missing, network, Equation("", 0, (self.neuron,)), known), steps)


def after_steps(fault: NetlangError, steps: int) -> NetlangError:
    """Says so if it was training that led the net there."""
    if not steps:
        return fault
    found = fault.diagnostics[0]
    hint = f"try a smaller {spelt('rate')}, or a formula that has a value and a slope everywhere"
    return error(f"after {counted(steps, 'step')}, {found.message}", found.span, hint)


Compiler = Callable[..., Callable[..., Any]]


class Guards:
    """NumPy would go on with nan or ∞, which a later step may hide. Most nets need no guard."""

    def __init__(
        self, step: list[Equation], compile: Compiler, outputs: Sequence[Output], loss: Loss
    ) -> None:
        self._step, self._compile = step, compile
        at_outputs = [
            (what, Equation("", output.put_in(formula), output.block.nodes))
            for output in outputs
            for what, formula in (("loss", loss.formula), ("slope of the loss", loss.error))
            if not loss.is_at_sums
        ]
        self._risks = [
            (what, equation.nodes, gap)
            for what, equation in [*at_outputs, *(("slope", equation) for equation in step)]
            for gap in gaps(equation.formula)
        ]
        self.tests = [made_up("gap", i) for i in range(len(self._risks))]
        pairs = zip(self.tests, self._risks, strict=True)
        self.equations = step + [Equation(name, gap) for name, (_, _, gap) in pairs]
        pieces = (part for equation in step for part in parts(equation.formula))
        self.are_needed = bool(self.tests) or any(map(_may_overflow, pieces))

    def check(self, faults: list[Array], gradient: Array, given: list[Array], rows: Array) -> None:
        for (what, nodes, _), is_at_fault in zip(self._risks, faults, strict=True):
            if np.any(is_at_fault):
                raise _first(what, nodes, is_at_fault, rows)
        if np.isfinite(gradient).all():
            return
        # A slope such as eᶻ/(1 + eᶻ) can overflow on the way, while the value does not.
        steps = [equation for equation in self._step if equation.is_step]
        values = self._compile(self._step, results=[each.name for each in steps])(*given)
        for equation, value in zip(steps, values, strict=True):
            if np.isnan(value).any():
                raise _first("slope that floats can hold", equation.nodes, np.isnan(value), rows)


def _first(what: str, nodes: tuple[str, ...], is_at_fault: Array, rows: Array) -> NoValue:
    example, *_, place = np.argwhere(np.atleast_2d(is_at_fault))[0]
    return NoValue(what, nodes[min(place, len(nodes) - 1)], int(rows[example % len(rows)]))


def _may_overflow(part: Formula) -> bool:
    if isinstance(part, Operation) and isinstance(part.operator, Function):
        return part.operator.steepest is None and not part.operator.is_threshold
    return False


# The learner.

TINY = exact(1e-300)  # keeps a logarithm finite
# Only short numbers add up to exactly 0, and each update makes a weight longer. So the search for
# ties ends with the first epoch after this many updates that meets none.
SHORT_STEPS = 200


class InFloats:
    def __init__(self, network: Network, data: Dataset, recipe: Recipe) -> None:
        self.network, self.recipe = network, recipe
        self.rate, self.decay = to_float(recipe.rate), recipe.decay
        self.steps = 0

        self.inputs, batch, singles = _learning_part(network, data, recipe)
        self._ends = ends_of(network)
        self.weights = Weights(network, batch.layers, singles, recipe.frozen)
        self.outputs: list[Output] = []
        self._wanted: dict[str, Array] = {}  # by columns, as the layers' values come
        gaps = np.full(len(data.floats), np.nan)
        for block in (block for block in batch.blocks if data.targets.keys() & block.nodes):
            targets = np.array([data.targets.get(name, gaps) for name in block.nodes])
            self.outputs.append(output := Output(block, bool(np.isnan(targets).any())))
            self._wanted[output.target] = np.nan_to_num(targets)
            if output.has_gaps:
                self._wanted[output.is_asked] = ~np.isnan(targets)

        shapes = {name: view.shape for name, view in self.weights.views.items()}
        shapes[X] = ROWS, self.inputs.shape[1]
        step = backpropagation(
            batch.equations, self.outputs, recipe.loss, self.weights.views, shapes
        )
        arguments = [X, *self._wanted, *self.weights.views]
        self._compile = partial(compiled, arguments=arguments, notation=quick_for(batch))
        self._guards = Guards(step, self._compile, self.outputs, recipe.loss)
        self._step = self._guards.equations + _unreached(step, self.weights.views)
        # Nobody works out on paper what was chosen for data, but a threshold must meet its ties.
        is_wanted = recipe.counts_mistakes or not recipe.is_chosen
        self._is_careful = is_wanted and bool(self._careful.tied)
        self._memory = [0.0] * len(self._remembered)  # such as Adam's means
        self._gradient = cache(self._compile_gradient)
        self._update = cache(self._compile_update)

    @property
    def state(self) -> Array:
        return self.weights.all

    def network_at(self, state: Array) -> Network:
        return self.weights.bound(self.network, state)

    def numbers(self) -> dict[Any, Any]:
        return self.weights.by_parameter(self.weights.all)

    def epoch(self, order: Array, after_step: Callable[[Array], None] | None) -> Array:
        """Each judged neuron's mean loss, with each example's taken as it was met."""
        weights, size, count = self.weights, self.recipe.batch, len(self.outputs)
        wanted = [array.take(order, axis=1).T for array in self._wanted.values()]
        given = [self.inputs.take(order, axis=0), *wanted]
        views, gradient = list(weights.views.values()), self._gradient(self._is_careful)
        seen, has_tied = [], False
        for start in range(0, len(order), size):
            batch = [array[start : start + size] for array in given]
            outputs, slopes, faults, ties = gradient(*batch, *views)
            g = weights.gradient(slopes)
            if self._guards.are_needed:
                self._guards.check(faults, g, [*batch, *views], order[start : start + size])
            update = self._update(len(batch[0]), self._is_careful)
            weights.all[:], self._memory = update(
                weights.all, g, weights.is_free, self.rate, self.decay, *self._memory
            )
            self.steps += 1
            seen.append(outputs)
            has_tied = has_tied or any(map(np.any, ties))
            if after_step:
                after_step(order[start : start + size])
        if self.steps >= SHORT_STEPS and not (has_tied or self.recipe.counts_mistakes):
            self._is_careful = False
        if seen[1:]:
            outputs = [np.concatenate([each[i] for each in seen]) for i in range(count)]
        return self._mean(self._losses(*outputs, *wanted))

    def losses_of_a_guess(self) -> Array:
        """Those of always giving the mean target."""
        means = [self._wanted[output.target].mean(axis=1) for output in self.outputs]
        return self._mean(self._losses(*means, *(array.T for array in self._wanted.values())))

    def mistakes(self) -> int:
        """The number of rows on which any output is wrong."""
        return int(np.hstack(self._losses_now()).any(axis=1).sum())

    def mean_loss(self) -> float:
        return float(self._mean(self._losses_now()).sum())

    def _losses_now(self) -> list[Array]:
        wanted = [array.T for array in self._wanted.values()]
        outputs = self._gradient(True)(self.inputs, *wanted, *self.weights.views.values())[0]
        return list(self._losses(*outputs, *wanted))

    def _mean(self, losses: list[Array]) -> Array:
        every = np.hstack(losses) if losses[1:] else losses[0]
        return np.asarray(np.add.reduce(every, 0) / len(every))

    @cached_property
    def _careful(self) -> MeetingTies:
        return MeetingTies(self._step)

    def _compile_gradient(self, is_careful: bool) -> Callable[..., Any]:
        values = [output.block.values for output in self.outputs]
        slopes = list(map(slope_name, self.weights.views))
        step, tied = self._step, []
        if is_careful:
            step, tied = self._careful.equations, self._careful.tied
        return self._compile(step, results=[values, slopes, self._guards.tests, tied])

    @cached_property
    def _remembered(self) -> list[str]:
        rule = self.recipe.update
        return [name for name in rule if name in names_in(rule[name]) and name != "w"]

    def _compile_update(self, size: int, is_careful: bool) -> Callable[..., Any]:
        """From the gradient's sum over so many rows. The perceptron rule takes no mean."""
        share = Fraction(1, 1 if self.recipe.counts_mistakes else size)
        equations, fixed = [], dict(self.recipe.constants)
        del fixed["η"], fixed["λ"]  # which a pace may change
        for name, formula in self.recipe.update.items():
            meant: dict[str, Formula] = {**fixed, "g": share * Variable("g")}
            if name != "w" and not self.weights.is_all_free:  # a frozen weight does not decay
                meant["w"] = Variable("is free") * Variable("w")
            formula = simplified(substituted(formula, meant))
            if name == "w" and is_careful:
                formula = meeting_zero(formula, size=Variable("w"))
            equations.append(Equation(name, formula))
        arguments = ["w", "g", "is free", "η", "λ", *self._remembered]
        return compiled(equations, arguments, ["w", self._remembered])

    @cached_property
    def _losses(self) -> Callable[..., Any]:
        equations = []
        for output in self.outputs:
            formula = term_of(self.recipe.loss, self._ends.neuron(output.block.nodes[0]))
            if self.recipe.loss == CROSS_ENTROPY:
                formula = _with_finite_logarithms(formula)
            equations.append(Equation(made_up("loss", output.target), output.put_in(formula)))
        arguments = [*(output.block.values for output in self.outputs), *self._wanted]
        return compiled(equations, arguments, [equation.name for equation in equations])


def _learning_part(
    network: Network, data: Dataset, recipe: Recipe
) -> tuple[Array, Batch, dict[str, Parameter]]:
    """The rows of X, the equations, and the numbers that stand in no matrix, by their names there.

    In a net of layers, a neuron that never changes is worked out once, and then counts as an input.
    """
    inputs, neurons, fixed = np.ascontiguousarray(data.floats), list(network.neurons), []
    keys = dict.fromkeys(network.parameters)
    if not network.has_arrays:
        moving = changing(network, recipe.frozen).union(data.targets, *network.softmax_groups)
        fixed = [neuron.name for neuron in neurons if neuron.name not in moving]
        neurons = [neuron for neuron in neurons if neuron.name in moving]
        mixed = {name for n in neurons if before_activation(n) for name in n.group}
        keys = {key: None for n in neurons if n.name in mixed for key in n.parameters()}
    if fixed:
        inputs = np.hstack([inputs, outputs_of(network, fixed, data.floats)])
    batch = batch_of(network, complete(network, keys, neurons), fixed)
    return inputs, batch, {variable_for(key, network): key for key in keys}


def _unreached(step: list[Equation], weights: dict[str, Array]) -> list[Equation]:
    """A matrix that no error reaches needs a matrix of zeros, and not one 0."""
    flat = {equation.name for equation in step if equation.formula == 0}
    return [Equation(slope_name(x), 0 * Variable(x)) for x in weights if slope_name(x) in flat]


def _with_finite_logarithms(formula: Formula) -> Formula:
    match formula:
        case Operation("log", (share,)):
            return log(apply("+", share, TINY))
        case Operation(operator, operands):
            return Operation(operator, tuple(map(_with_finite_logarithms, operands)))
    return formula
