"""Tensors whose entries are weighted sums of a net's nodes, so that scalings fold into weights."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from netlang import limits

Array = NDArray[Any]


ACROSS_ROWS = "across the rows of a batch"


class Unsupported(Exception):
    """A known operator, used in a way that no multilayer perceptron does."""


class Affine(NamedTuple):
    """Entry i is `weights[i] · nodes + bias[i]`. Flat weights pair off with the nodes.

    It holds one row of a batch, so the axis `batch` has length 1. That axis is counted from the
    end, where broadcasting leaves it in place.
    """

    nodes: Array
    weights: Array
    bias: Array
    shape: tuple[int, ...]
    batch: int | None = None

    @property
    def is_mixed(self) -> bool:
        return self.weights.ndim == 2

    @property
    def is_plain(self) -> bool:
        """Whether its entries are the nodes themselves."""
        return not self.is_mixed and bool((self.weights == 1).all()) and not self.bias.any()

    def positions(self) -> Array:
        return np.arange(len(self.bias)).reshape(self.shape)

    def is_same(self, other: "Affine") -> bool:
        return (
            (self.shape, self.batch) == (other.shape, other.batch)
            and np.array_equal(self.nodes, other.nodes)
            and np.array_equal(self.weights, other.weights)
            and np.array_equal(self.bias, other.bias)
        )

    def flat(self) -> "Affine":
        return self.picked(self.positions().ravel())

    def picked(self, positions: Array, batch: int | None = None) -> "Affine":
        """Whatever reshapes, reorders or repeats an array of positions does the same to this."""
        if batch is not None and np.shape(positions)[batch] != 1:
            raise Unsupported(ACROSS_ROWS)
        flat = np.ravel(positions)
        limits.WEIGHTS.check(len(flat) * (len(self.nodes) if self.is_mixed else 1))
        nodes = self.nodes if self.is_mixed else self.nodes[flat]
        return Affine(nodes, self.weights[flat], self.bias[flat], np.shape(positions), batch)

    def moved(self, move: Callable[[Array], Array], rows: int) -> "Affine":
        """After a move that is made on a batch of `rows` rows, and must treat them all alike."""
        if self.batch is None:
            return self.picked(move(self.positions()))
        size = len(self.bias)
        limits.WEIGHTS.check(size * rows)
        starts = size * np.arange(rows)
        moved = np.asarray(move(self.positions() + _along(self.batch, starts)))
        for axis in range(-moved.ndim, 0):
            if moved.shape[axis] == rows:
                first = moved.take([0], axis)
                if (moved == first + _along(axis, starts)).all():
                    return self.picked(first, axis)
        raise Unsupported(ACROSS_ROWS)

    def scaled(self, factor: Array | float = 1, shift: Array | float = 0) -> "Affine":
        shape = np.broadcast_shapes(self.shape, np.shape(factor), np.shape(shift))
        limits.WEIGHTS.check(int(np.prod(shape)))
        spread = self.picked(np.broadcast_to(self.positions(), shape), self.batch)
        times, plus = (np.broadcast_to(numbers, shape).ravel() for numbers in (factor, shift))
        return spread._replace(
            weights=(spread.weights.T * times).T, bias=spread.bias * times + plus
        )

    def matrix(self, nodes: Array) -> Array:
        """The weights on each of `nodes`, which are in order and include its own."""
        limits.WEIGHTS.check(len(self.bias) * len(nodes))
        found, columns = np.zeros((len(self.bias), len(nodes))), np.searchsorted(nodes, self.nodes)
        found[slice(None) if self.is_mixed else np.arange(len(columns)), columns] = self.weights
        return found

    def mixed(self, matrix: Array, shape: tuple[int, ...], batch: int | None) -> "Affine":
        """`matrix @ self`, for one that is not mixed yet."""
        nodes, columns = np.unique(self.nodes, return_inverse=True)
        weights = np.zeros((len(nodes), len(matrix)))
        np.add.at(weights, columns, (matrix * self.weights).T)
        return Affine(nodes, weights.T, matrix @ self.bias, shape, batch)


def _along(axis: int, numbers: Array) -> Array:
    return numbers.reshape(-1, *[1] * (-axis - 1))


def _shared_batch(parts: Sequence[Affine]) -> int | None:
    if any(part.batch != parts[0].batch for part in parts):
        raise Unsupported(ACROSS_ROWS)
    return parts[0].batch


def of_nodes(nodes: Array, shape: tuple[int, ...], batch: int | None) -> Affine:
    return Affine(nodes, np.ones(len(nodes)), np.zeros(len(nodes)), shape, batch)


def added(left: Affine, right: Affine) -> Affine:
    batch = _shared_batch([left, right])
    left, right = left.scaled(shift=np.zeros(right.shape)), right.scaled(shift=np.zeros(left.shape))
    nodes = np.union1d(left.nodes, right.nodes)
    weights = left.matrix(nodes) + right.matrix(nodes)
    return Affine(nodes, weights, left.bias + right.bias, left.shape, batch)


def joined(parts: Sequence[Affine], join: Callable[[list[Array]], Array]) -> Affine:
    nodes, weights = np.concatenate([p.nodes for p in parts]), [p.weights for p in parts]
    limits.WEIGHTS.check(len(nodes))
    if any(part.is_mixed for part in parts):
        nodes = np.unique(nodes)
        weights = [part.matrix(nodes) for part in parts]
    starts = np.cumsum([0, *(len(part.bias) for part in parts)])
    positions = join([p.positions() + start for p, start in zip(parts, starts, strict=False)])
    bias = np.concatenate([part.bias for part in parts])
    whole = Affine(nodes, np.concatenate(weights), bias, bias.shape)
    return whole.picked(positions, _shared_batch(parts))
