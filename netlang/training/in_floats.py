"""Learning in floats, a batch at a time. A step's equations are compiled to NumPy."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache, cached_property
from typing import Any

import numpy as np

from netlang.data.dataset import Dataset
from netlang.engine.code import compiled
from netlang.engine.integers import Array
from netlang.engine.loss import CROSS_ENTROPY, term_of
from netlang.engine.predict import outputs_of
from netlang.engine.reverse import slope_name
from netlang.ir.complete import complete, variable_for
from netlang.ir.layer_equations import LayerEquations, X
from netlang.ir.lowering import before_activation
from netlang.ir.network import Network
from netlang.maths.equations import Equation, made_up
from netlang.maths.formula import Formula, Operation, Variable, apply, names_in, substituted
from netlang.maths.numbers import exact, to_float
from netlang.maths.primitives import log
from netlang.maths.simplify import simplified
from netlang.training.flow import learning
from netlang.training.guards import Guards, meeting_ties, meeting_zero
from netlang.training.recipe import Recipe
from netlang.training.step import Output, backpropagation
from netlang.training.weights import Weights

ROWS = -1  # the length of the axis that counts examples
TINY = exact(1e-300)  # keeps a logarithm finite
# Only short numbers add up to exactly 0, and each update makes a weight longer. So the search for
# ties ends with the first epoch after this many updates that meets none.
SHORT_STEPS = 200


class InFloats:
    def __init__(self, network: Network, data: Dataset, recipe: Recipe) -> None:
        self.network, self.recipe = network, recipe
        self.rate, self.decay = to_float(recipe.rate), recipe.decay  # which a pace may change
        self.steps = 0

        # A neuron that never changes is worked out once, and then counts as an input.
        changing = learning(network, recipe.frozen).union(data.targets, *network.softmax_groups)
        features = [neuron.name for neuron in network.neurons if neuron.name not in changing]
        self.inputs = np.ascontiguousarray(data.floats)
        if features:
            self.inputs = np.hstack([self.inputs, outputs_of(network, features, data.floats)])
        layers, singles = _lowered(network, features)
        self.weights = Weights(network, layers, singles, recipe.frozen)

        self.outputs: list[Output] = []
        self._wanted: dict[str, Array] = {}  # by columns, as the layers' values come
        gaps = np.full(len(data.floats), np.nan)
        for block in (block for block in layers.blocks if data.targets.keys() & block.nodes):
            targets = np.array([data.targets.get(name, gaps) for name in block.nodes])
            self.outputs.append(output := Output(block, bool(np.isnan(targets).any())))
            self._wanted[output.target] = np.nan_to_num(targets)
            if output.has_gaps:
                self._wanted[output.is_asked] = ~np.isnan(targets)

        shapes = {name: view.shape for name, view in self.weights.views.items()}
        shapes[X] = ROWS, self.inputs.shape[1]
        step = backpropagation(
            layers.equations, self.outputs, recipe.loss, self.weights.views, shapes
        )
        self._arguments = [X, *self._wanted, *self.weights.views]
        self._guards = Guards(step, self._arguments, self.outputs, recipe.loss)
        self._step = self._guards.equations + _unreached(step, self.weights.views)
        self._careful, self._tied = meeting_ties(self._step, layers)
        # Nobody works out on paper what was chosen for data, but a threshold must meet its ties.
        self._is_careful = bool(self._tied) and (recipe.is_perceptron or not recipe.is_chosen)
        self._memory = [0.0] * len(self._remembered)  # such as Adam's means
        self._gradient = cache(self._compile_gradient)
        self._update = cache(self._compile_update)

    @property
    def state(self) -> Array:
        return self.weights.all

    def network_at(self, state: Array) -> Network:
        return self.network.bind(self.weights.moved(state))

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
        if self.steps >= SHORT_STEPS and not (has_tied or self.recipe.is_perceptron):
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
        wanted = [array.T for array in self._wanted.values()]
        outputs = self._gradient(True)(self.inputs, *wanted, *self.weights.views.values())[0]
        return int(np.hstack(self._losses(*outputs, *wanted)).any(axis=1).sum())

    def _mean(self, losses: list[Array]) -> Array:
        every = np.hstack(losses) if losses[1:] else losses[0]
        return np.asarray(np.add.reduce(every, 0) / len(every))

    def _compile_gradient(self, is_careful: bool) -> Callable[..., Any]:
        values = [output.block.values for output in self.outputs]
        slopes = list(map(slope_name, self.weights.views))
        results = [values, slopes, self._guards.tests, self._tied if is_careful else []]
        return compiled(self._careful if is_careful else self._step, self._arguments, results)

    @cached_property
    def _remembered(self) -> list[str]:
        rule = self.recipe.update_rule()
        return [name for name in rule if name in names_in(rule[name]) and name != "w"]

    def _compile_update(self, size: int, is_careful: bool) -> Callable[..., Any]:
        """From the gradient's sum over so many rows. The perceptron rule takes no mean."""
        share = Fraction(1, 1 if self.recipe.is_perceptron else size)
        equations = []
        for name, formula in self.recipe.update_rule().items():
            meant: dict[str, Formula] = {"g": share * Variable("g")}
            if name != "w" and not self.weights.is_all_free:  # a frozen weight does not decay
                meant["w"] = Variable("is free") * Variable("w")
            formula = simplified(substituted(formula, meant))  # rate/size is one number
            if name == "w" and is_careful:
                formula = meeting_zero(formula, size=Variable("w"))
            equations.append(Equation(name, formula))
        arguments = ["w", "g", "is free", "η", "λ", *self._remembered]
        return compiled(equations, arguments, ["w", self._remembered])

    @cached_property
    def _losses(self) -> Callable[..., Any]:
        equations = []
        for output in self.outputs:
            formula = term_of(self.recipe.loss, self.network.neuron(output.block.nodes[0]))
            if self.recipe.loss == CROSS_ENTROPY:
                formula = _with_finite_logarithms(formula)
            equations.append(Equation(made_up("loss", output.target), output.put_in(formula)))
        arguments = [*(output.block.values for output in self.outputs), *self._wanted]
        return compiled(equations, arguments, [equation.name for equation in equations])


def _lowered(network: Network, features: list[str]) -> tuple[LayerEquations, dict[str, Any]]:
    """The layers, and the numbers that stand in a formula and so in no matrix."""
    neurons = [neuron for neuron in network.neurons if neuron.name not in features]
    mixed = {name for n in neurons if before_activation(n) for name in n.group}
    keys = {key: None for n in neurons if n.name in mixed for key in n.parameters()}
    layers = LayerEquations([*network.input_names, *features], complete(network, keys, neurons))
    return layers, {variable_for(key, network): key for key in keys}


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
