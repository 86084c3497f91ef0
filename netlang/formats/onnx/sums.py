"""A kind of number that is a weighted sum of nodes. It finds the neurons in a model's equations."""

import math
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from netlang import limits
from netlang.engine.arrays import FloatArrays
from netlang.engine.integers import Array
from netlang.formats.onnx.graph import FAR
from netlang.maths import rounding
from netlang.maths.arrays import ARRAY_OPERATIONS
from netlang.maths.evaluation import Kind
from netlang.maths.formula import Function, Shape, Tensor
from netlang.maths.numbers import Number

FARTHEST_BOUND = 1e6
_FLOATS = FloatArrays()


class NotDense(Exception):
    """The model does something that no multilayer perceptron does."""


class Sums(NamedTuple):
    """Entry i is `weights[i] · nodes + bias[i]`. Flat weights pair off with the nodes."""

    nodes: Array
    weights: Array
    bias: Array
    shape: Shape

    @property
    def size(self) -> int:
        return len(self.bias)

    @property
    def is_mixed(self) -> bool:
        return self.weights.ndim == 2

    @property
    def is_plain(self) -> bool:
        """Whether its entries are the nodes themselves."""
        return not self.is_mixed and bool((self.weights == 1).all()) and not self.bias.any()

    def positions(self) -> Array:
        return np.arange(self.size).reshape(self.shape)

    def is_same(self, other: "Sums") -> bool:
        pairs = (self.nodes, other.nodes), (self.weights, other.weights), (self.bias, other.bias)
        return self.shape == other.shape and all(np.array_equal(a, b) for a, b in pairs)

    def flat(self) -> "Sums":
        return self._replace(shape=(self.size,))

    def picked(self, positions: Array) -> "Sums":
        """Whatever reshapes, reorders or repeats an array of positions does the same to this."""
        flat = np.ravel(positions)
        limits.WEIGHTS.check(len(flat) * (len(self.nodes) if self.is_mixed else 1))
        nodes = self.nodes if self.is_mixed else self.nodes[flat]
        return Sums(nodes, self.weights[flat], self.bias[flat], np.shape(positions))

    def scaled(self, factor: Array | float = 1, shift: Array | float = 0) -> "Sums":
        shape = np.broadcast_shapes(self.shape, np.shape(factor), np.shape(shift))
        spread = self.picked(np.broadcast_to(self.positions(), shape))
        times, plus = (np.broadcast_to(numbers, shape).ravel() for numbers in (factor, shift))
        return spread._replace(
            weights=(spread.weights.T * times).T, bias=spread.bias * times + plus
        )

    def matrix(self, nodes: Array) -> Array:
        """The weights on each of `nodes`, which are in order and include its own."""
        limits.WEIGHTS.check(self.size * len(nodes))
        found, columns = np.zeros((self.size, len(nodes))), np.searchsorted(nodes, self.nodes)
        found[slice(None) if self.is_mixed else np.arange(len(columns)), columns] = self.weights
        return found

    def mixed(self, matrix: Array, shape: Shape) -> "Sums":
        """`matrix @ self`, for one that is not mixed yet."""
        nodes, columns = np.unique(self.nodes, return_inverse=True)
        weights = np.zeros((len(nodes), len(matrix)))
        np.add.at(weights, columns, (matrix * self.weights).T)
        return Sums(nodes, weights.T, matrix @ self.bias, shape)


def of_nodes(nodes: Array, shape: Shape) -> Sums:
    return Sums(nodes, np.ones(len(nodes)), np.zeros(len(nodes)), shape)


def added(left: Sums | Array, right: Sums | Array) -> Sums | Array:
    if not isinstance(left, Sums):
        return added(right, left) if isinstance(right, Sums) else np.asarray(left + right)
    if not isinstance(right, Sums):
        return left.scaled(shift=right)
    left, right = left.scaled(shift=np.zeros(right.shape)), right.scaled(shift=np.zeros(left.shape))
    nodes = np.union1d(left.nodes, right.nodes)
    return Sums(nodes, left.matrix(nodes) + right.matrix(nodes), left.bias + right.bias, left.shape)


def joined(parts: Sequence[Sums], join: Callable[..., Array]) -> Sums:
    nodes, weights = np.concatenate([p.nodes for p in parts]), [p.weights for p in parts]
    limits.WEIGHTS.check(len(nodes))
    if any(part.is_mixed for part in parts):
        nodes = np.unique(nodes)
        weights = [part.matrix(nodes) for part in parts]
    starts = np.cumsum([0, *(part.size for part in parts)])
    positions = join(*(p.positions() + start for p, start in zip(parts, starts, strict=False)))
    bias = np.concatenate([part.bias for part in parts])
    return Sums(nodes, np.concatenate(weights), bias, bias.shape).picked(positions)


def ratio_of(low: Sums, high: Sums) -> float | None:
    """The number that `high` must be multiplied by to give `low`, if there is one."""
    is_alike = (low.shape, low.weights.shape) == (high.shape, high.weights.shape)
    if not (is_alike and np.array_equal(low.nodes, high.nodes)):
        return None
    above, below = (np.append(x.weights, x.bias) for x in (high, low))
    largest = np.argmax(abs(above))
    ratio = float(f"{below[largest] / (above[largest] or 1):.15g}")
    return ratio if np.allclose(below, ratio * above, rtol=rounding.ONE_PASS, atol=0) else None


class ModelLayer(NamedTuple):
    nodes: range
    sums: Sums
    activation: str
    slope: float | None = None


class Folding(Kind[Sums | Array]):
    """Each activation makes a layer of neurons. Scalings between them fold into the weights."""

    def __init__(self, inputs: int) -> None:
        self.inputs = inputs
        self.layers: list[ModelLayer] = []
        self.adds_biases = False  # even if they are all 0
        self._count = inputs  # of the nodes so far

    def number(self, number: Number) -> Array:
        return self.tensor(Tensor((), [number]))

    def tensor(self, tensor: Tensor) -> Array:
        if not tensor.is_known or (abs(floats := _FLOATS.tensor(tensor)) > FAR / 2).any():
            raise NotDense
        return floats

    def call(self, function: Function, operands: Sequence[Sums | Array]) -> Sums:
        return self.layer(operands[0], function.name)

    def apply(self, operator: str, operands: Sequence[Sums | Array]) -> Sums | Array:
        varying = [x for x in operands if isinstance(x, Sums)]
        if not varying:
            return np.asarray(_FLOATS.apply(operator, operands))
        if operator in ("+", "*", "max", "min") and not isinstance(operands[0], Sums):
            operands = operands[::-1]
        match operator, operands:
            case "+", terms:
                if len(varying) < len(terms):  # though 1 + erf is only a part of a GELU
                    self.adds_biases |= not self._giving(varying[0], "erf")
                return reduce(added, terms)
            case "-", [Sums() as x]:
                return x.scaled(-1)
            case "*", [Sums() as x, np.ndarray() as factor]:
                return x.scaled(factor)
            case "/", [Sums() as x, np.ndarray() as divisor]:
                return x.scaled(1 / divisor)
            case "*", [Sums() as a, Sums() as b]:
                if product := self._gated(a, b) or self._gated(b, a):
                    return product
            case ">" | ">=" | "<" | "<=", [left, right]:
                high, low = (left, right) if ">" in operator else (right, left)
                gap = added(high, self.apply("-", [low]))
                return self.layer(gap, "step_ge" if "=" in operator else "step")
            case "if", [Sums() as test, then, otherwise]:
                return self._chosen(test, then, otherwise)
            case "max", [Sums() as x, np.ndarray() as low] if _is_near(low):
                return self.layer(x.scaled(1, -low), "relu").scaled(1, low)
            case "min", [Sums() as x, np.ndarray() as high] if _is_near(high):
                return self._at_most(x, high)
        raise NotDense

    def on_arrays(
        self, operator: str, arrays: Sequence[Sums | Array], settings: dict[str, Any]
    ) -> Sums | Array:
        def on_numbers(*each: Any) -> Array:
            return np.asarray(_FLOATS.on_arrays(operator, each, settings))

        varying = [x for x in arrays if isinstance(x, Sums)]
        if not varying:
            return on_numbers(*arrays)
        match operator, arrays:
            case "reshape" | "flatten" | "transpose" | "take", [Sums() as x]:
                return x.picked(on_numbers(x.positions()))
            case "sum", [Sums() as x] if x.size == 1:  # which is how one entry loses its axes
                return x.picked(on_numbers(x.positions()))
            case "concat", [*parts] if len(varying) == len(parts):
                return joined(varying, on_numbers)
            case "softmax", [Sums() as x] if x.shape[-1] == x.size:
                return self.layer(x, "softmax")
            case "dense", [Sums() as x, np.ndarray() as W, *biases]:
                product = self._product(x, W, (*x.shape[:-1], len(W)), x.shape[-1])
                return self.apply("+", [product, *biases])
            case "@", [Sums() as x, np.ndarray() as W] if W.size == math.prod(W.shape[-2:]):
                shape = ARRAY_OPERATIONS["@"].shape(x.shape, W.shape)
                return self._product(x, W.reshape(x.shape[-1], -1).T, shape, x.shape[-1])
            case "@", [np.ndarray() as W, Sums() as x] if W.size == math.prod(W.shape[-2:]):
                shape = ARRAY_OPERATIONS["@"].shape(W.shape, x.shape)
                return self._product(x, W.reshape(-1, W.shape[-1]), shape, W.shape[-1])
        raise NotDense

    def layer(self, sums: Sums | Array, activation: str, slope: float | None = None) -> Sums:
        if not isinstance(sums, Sums):
            raise NotDense
        nodes = range(self._count, self._count + sums.size)
        self._count = nodes.stop
        self.layers.append(ModelLayer(nodes, sums, activation, slope))
        limits.NEURONS.check(self._count - self.inputs)
        return of_nodes(np.array(nodes), sums.shape)

    def _product(self, x: Sums, matrix: Array, shape: Shape, terms: int) -> Sums:
        if terms != x.size:  # it has several rows, which share the weights
            raise NotDense
        return (self.layer(x, "linear") if x.is_mixed else x).mixed(matrix, shape)

    # An activation that the model spells in several steps is found by the layer of its first step.
    # That layer is then left with no use, and is dropped.

    def _giving(self, x: Sums, *activations: str) -> ModelLayer | None:
        """The layer of such neurons whose outputs these are, but for a factor and a shift."""
        for layer in self.layers:
            is_it = layer.activation in activations and np.array_equal(x.nodes, layer.nodes)
            if is_it and not x.is_mixed and x.shape == layer.sums.shape:
                return layer
        return None

    def _gated(self, x: Sums, gate: Sums) -> Sums | None:
        """x·sigmoid(x) is a SiLU, and x·(1 + erf(x/√2)) is twice a GELU."""
        layer = self._giving(gate, "sigmoid")
        if layer and not gate.bias.any() and (ratio := ratio_of(x, layer.sums)) is not None:
            return self.layer(layer.sums, "silu").scaled(ratio * gate.weights.reshape(gate.shape))
        layer = self._giving(gate, "erf")
        if layer and (gate.bias == gate.weights).all() and (ratio := ratio_of(layer.sums, x)):
            factor = ratio * math.sqrt(2)
            # The model has √2 in single precision.
            if math.isclose(factor, round(factor), rel_tol=rounding.ONE_PASS_IN_SINGLE):
                factor = round(factor)
            twice = 2 * gate.weights.reshape(gate.shape)
            return self.layer(x.scaled(factor), "gelu").scaled(twice / factor)
        return None

    def _chosen(self, test: Sums, then: Sums | Array, otherwise: Sums | Array) -> Sums:
        """A step, a sign or a leaky ReLU."""
        step = self._giving(test, "step", "step_ge")
        if step is None or not test.is_plain:
            raise NotDense
        match then, otherwise:
            case Sums(), Sums():
                # A net that is scaled for its ties multiplies both sides of the ramp.
                factor = 1 if step.sums.is_same(then) else ratio_of(then, step.sums)
                slope = ratio_of(otherwise, then)
                if slope is not None and factor is not None and factor > 0:
                    return self.layer(then, "leaky_relu", slope)
            case np.ndarray(), np.ndarray() if (then == 1).all():
                sums = step.sums.scaled(then, np.zeros(otherwise.shape))  # they may broadcast it
                for name, off in (("step", 0), ("sign", -1)):
                    if (otherwise == off).all():
                        return self.layer(sums, step.activation.replace("step", name))
        raise NotDense

    def _at_most(self, x: Sums, high: Array) -> Sums:
        """After a lower bound, the two make one ramp."""
        floor, low = self._giving(x, "relu"), x.bias.reshape(x.shape)
        if not (floor and (x.weights == 1).all() and (low < high).all()):
            return self.layer(x.scaled(-1, high), "relu").scaled(-1, high)
        if (low == -1).all() and (high == 1).all():
            return self.layer(floor.sums.scaled(high, low), "satlins")
        return self.layer(floor.sums.scaled(1 / (high - low)), "satlin").scaled(high - low, low)


def _is_near(bound: Array) -> bool:
    """A value is lost when a far bound is taken off it and added again."""
    return bool((abs(bound) <= FARTHEST_BOUND).all())
