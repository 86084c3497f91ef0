"""Tensors whose entries are weighted sums of a net's nodes, so that scalings fold into weights."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from netlang import limits

Array = NDArray[Any]


class Affine(NamedTuple):
    """Entry i is `weights[i] · nodes + bias[i]`. Flat weights pair off with the nodes."""

    nodes: Array
    weights: Array
    bias: Array
    shape: tuple[int, ...]

    @property
    def is_mixed(self) -> bool:
        return self.weights.ndim == 2

    @property
    def is_plain(self) -> bool:
        """Whether its entries are the nodes themselves."""
        return not self.is_mixed and bool((self.weights == 1).all()) and not self.bias.any()

    def positions(self) -> Array:
        return np.arange(len(self.bias)).reshape(self.shape)

    def picked(self, positions: Array) -> "Affine":
        """Whatever reshapes, reorders or repeats an array of positions does the same to this."""
        flat = np.ravel(positions)
        limits.WEIGHTS.check(len(flat) * (len(self.nodes) if self.is_mixed else 1))
        nodes = self.nodes if self.is_mixed else self.nodes[flat]
        return Affine(nodes, self.weights[flat], self.bias[flat], np.shape(positions))

    def scaled(self, factor: Array | float = 1, shift: Array | float = 0) -> "Affine":
        shape = np.broadcast_shapes(self.shape, np.shape(factor), np.shape(shift))
        limits.WEIGHTS.check(int(np.prod(shape)))
        nodes, weights, bias, _ = self.picked(np.broadcast_to(self.positions(), shape))
        times, plus = (np.broadcast_to(numbers, shape).ravel() for numbers in (factor, shift))
        return Affine(nodes, (weights.T * times).T, bias * times + plus, shape)

    def matrix(self, nodes: Array) -> Array:
        """The weights on each of `nodes`, which are in order and include its own."""
        limits.WEIGHTS.check(len(self.bias) * len(nodes))
        found, columns = np.zeros((len(self.bias), len(nodes))), np.searchsorted(nodes, self.nodes)
        found[slice(None) if self.is_mixed else np.arange(len(columns)), columns] = self.weights
        return found

    def mixed(self, matrix: Array, shape: tuple[int, ...]) -> "Affine":
        """`matrix @ self`, for one that is not mixed yet."""
        nodes, columns = np.unique(self.nodes, return_inverse=True)
        weights = np.zeros((len(nodes), len(matrix)))
        np.add.at(weights, columns, (matrix * self.weights).T)
        return Affine(nodes, weights.T, matrix @ self.bias, shape)


def of_nodes(nodes: Array, shape: tuple[int, ...]) -> Affine:
    return Affine(nodes, np.ones(len(nodes)), np.zeros(len(nodes)), shape)


def added(left: Affine, right: Affine) -> Affine:
    left, right = left.scaled(shift=np.zeros(right.shape)), right.scaled(shift=np.zeros(left.shape))
    nodes = np.union1d(left.nodes, right.nodes)
    return Affine(
        nodes, left.matrix(nodes) + right.matrix(nodes), left.bias + right.bias, left.shape
    )


def joined(parts: Sequence[Affine], join: Callable[[list[Array]], Array]) -> Affine:
    nodes, weights = np.concatenate([p.nodes for p in parts]), [p.weights for p in parts]
    limits.WEIGHTS.check(len(nodes))
    if any(part.is_mixed for part in parts):
        nodes = np.unique(nodes)
        weights = [part.matrix(nodes) for part in parts]
    starts = np.cumsum([0, *(len(part.bias) for part in parts)])
    positions = join([p.positions() + start for p, start in zip(parts, starts, strict=False)])
    bias = np.concatenate([part.bias for part in parts])
    return Affine(nodes, np.concatenate(weights), bias, bias.shape).picked(positions)
