"""The operations on arrays that NumPy lacks. Exported code holds a copy of those that it calls.

Any axes in front are carried along. The entries may be floats, or formulas. In memory the first
axis runs fastest, since a batch is long and a row of an image is short: hence each .T.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

Array = Any
Lengths = Sequence[int]
Padding = Sequence[tuple[int, int]]


def offsets(image: Array, size: Lengths, stride: Lengths) -> Iterator[Array]:
    """For each entry of a window, the part of the image that it passes over."""
    lengths = image.shape[-len(size) :]
    for offset in itertools.product(*map(range, size)):
        each = zip(offset, lengths, size, stride, strict=True)
        yield image[(..., *(slice(i, i + n - k + 1, step) for i, n, k, step in each))]


def padded(image: Lengths, padding: Padding) -> tuple[Lengths, Any]:
    """The shape of an image with its padding, and where the image lies in that."""
    lengths = image[-len(padding) :]
    wide = [n + before + after for n, (before, after) in zip(lengths, padding, strict=True)]
    inside = [slice(before, before + n) for n, (before, _) in zip(lengths, padding, strict=True)]
    return (*image[: -len(padding)], *wide), (..., *inside)


def windows(X: Array, size: Lengths, stride: Lengths, padding: Padding, fill: float = 0) -> Array:
    """A new first axis runs through the entries of a window, and the last axes count its places."""
    shape, inside = padded(X.shape, padding)
    image = np.full(shape, fill, X.dtype, order="F")
    image[inside] = X
    return np.moveaxis(np.array([part.T for part in offsets(image, size, stride)]).T, -1, 0)


def fold(pieces: Array, image: Lengths, size: Lengths, stride: Lengths, padding: Padding) -> Array:
    """The way back from `windows`: each piece is added to the entry that it came from."""
    shape, inside = padded((*pieces.shape[1 : -len(size)], *image), padding)
    total = np.zeros(shape, pieces.dtype, order="F")
    for part, piece in zip(offsets(total, size, stride), pieces, strict=True):
        part += piece
    return total[inside]


def conv(X: Array, K: Array, b: Array = None, *, stride: Lengths, padding: Padding) -> Array:
    """Each window times the kernel, entry by entry and added up. The kernel is not flipped."""
    axes = len(stride)
    patches = windows(X, K.shape[-axes:], stride, padding).T
    if K.ndim == axes:
        Z = (patches @ K.ravel()).T
        return Z if b is None else Z + b
    Z = np.tensordot(K.reshape(*K.shape[:2], -1), patches, ((1, 2), (axes, -1)))
    return np.moveaxis(Z.T if b is None else Z.T + b, -1, -axes - 1)


def conv_by_kernel(X: Array, G: Array, kernel: Lengths, stride: Lengths, padding: Padding) -> Array:
    """Each weight's gradient is the sum of all that it multiplied, times the gradient there."""
    axes = len(stride)
    patches = windows(X, kernel[-axes:], stride, padding)
    if len(kernel) == axes:
        return np.tensordot(patches, G, G.ndim).reshape(kernel)
    shared = [axis for axis in range(G.ndim) if axis != axes]  # all but the channels
    return np.tensordot(G.T, patches.T, (shared, shared)).reshape(kernel)


def conv_transpose(G: Array, K: Array, image: Lengths, stride: Lengths, padding: Padding) -> Array:
    """Each entry of G lays a copy of the kernel, times itself, on the window that it came from."""
    axes = len(stride)
    if K.ndim == axes:
        pieces = np.multiply.outer(K.ravel(), G)
    else:
        pieces = np.tensordot(K.reshape(*K.shape[:2], -1), G.T, (0, axes)).T
        pieces = np.moveaxis(pieces, (-2, -1), (0, -axes - 1))
    return fold(pieces, image, K.shape[-axes:], stride, padding)


def maxpool(X: Array, size: Lengths, stride: Lengths, padding: Padding) -> Array:
    return windows(X, size, stride, padding, -np.inf).max(axis=0)


def avgpool(X: Array, size: Lengths, stride: Lengths, padding: Padding) -> Array:
    return windows(X, size, stride, padding).mean(axis=0)


def softmax(z: Array, axis: int = -1, causal: bool = False) -> Array:
    if causal:
        z = np.where(np.tri(*z.shape[-2:]) > 0, z, -np.inf)
    powers = np.exp(z - z.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)


def argmax(z: Array, axis: int = -1) -> Array:
    """1 at the first of the largest, and 0 elsewhere."""
    count = z.shape[axis]
    ranks = np.arange(count, 0, -1).astype(np.min_scalar_type(count))
    ranks = np.moveaxis(np.moveaxis(z == z.max(axis, keepdims=True), axis, -1) * ranks, -1, axis)
    return (ranks == ranks.max(axis, keepdims=True)).astype(float)


def put(values: Array, width: int, columns: Lengths) -> Array:
    wide = np.zeros((len(values), width))
    wide[:, columns] = values
    return wide
