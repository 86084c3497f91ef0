"""Shapes, and the arithmetic of axes and windows. The conventions are PyTorch's."""

import math
from collections.abc import Sequence
from typing import Any

from netlang import limits
from netlang.errors import NetlangError, error
from netlang.maths.formula import Shape

ROWS = -1  # the length of an axis that counts examples, however many there are
Padding = tuple[tuple[int, int], ...]  # before and after, along each axis of a window


class NamedAxis(int):
    """A length whose places have names. They follow it through every rule for shapes."""

    names: tuple[str, ...] = ()


def named_axis(names: tuple[str, ...]) -> NamedAxis:
    axis = NamedAxis(len(names))
    axis.names = names
    return axis


def names_along(length: int) -> tuple[str, ...]:
    return length.names if isinstance(length, NamedAxis) else ()


def in_words(shape: Shape) -> str:
    return str(list(shape)) if shape else "a single number"


def broadcast(*shapes: Shape) -> Shape:
    """As NumPy does it: the last axes are aligned, and one of length 1 is stretched."""
    longest, found = max(map(len, shapes)), []
    for lengths in zip(*((1,) * (longest - len(x)) + x for x in shapes), strict=True):
        if len(set(lengths) - {1}) > 1:
            raise _unlike([shape for shape in shapes if shape])
        found.append(max(lengths, key=lambda length: (length != 1, bool(names_along(length)))))
    return tuple(found)


def _unlike(shapes: list[Shape]) -> NetlangError:
    first, last = shapes[0], next(shape for shape in shapes if shape != shapes[0])
    hint = "from the last axis back, their lengths must be equal, or one of them must be 1"
    if first == last[::-1]:
        hint = "transpose one of them; or for the matrix product, write @"
    elif len(first) > 1 and first[-1] == last[0]:
        hint = "for the matrix product, write @"
    elif len(last) == 1 and len(first) > 1 and last[0] == first[0]:
        column = [last[0]] + [1] * (len(first) - 1)
        hint = f"a vector goes along the last axis; for the first, write reshape(…, {column})"
    message = f"the shapes {in_words(first)} and {in_words(last)} do not fit entry by entry"
    return error(message, hint=hint)


def whole(value: Any, option: str, least: int) -> int:
    if isinstance(value, int) and value >= least:
        return value
    message = f"'{option}' must be a whole number of {least} or more"
    raise error(message, hint=f"write it as in {option}={max(least, 1) + 1}")


def lengths(value: Any, option: str) -> Shape:
    if not isinstance(value, tuple) or not all(isinstance(x, int) and x > 0 for x in value):
        message = f"'{option}' takes a list of whole numbers above 0"
        raise error(message, hint="write it as in [3] for a vector, or [2, 3] for 2 rows of 3")
    return checked(value)


def checked(shape: Shape) -> Shape:
    limits.AXES.check(len(shape))
    limits.ENTRIES.check(math.prod(shape))
    return shape


def for_each_axis(value: Any, count: int, option: str, least: int) -> tuple[int, ...]:
    values = value if isinstance(value, tuple) else (value,) * count
    if len(values) != count:
        message = f"'{option}' has {len(values)} numbers, but the window has {count} axes"
        raise error(message, hint="give one number, or one for each axis")
    return tuple(whole(each, option, least) for each in values)


def from_end(axis: Any, shape: Shape) -> int:
    """Counted from the last, which is −1, an axis stays the same when rows are put in front."""
    if not isinstance(axis, int) or not -len(shape) <= axis < len(shape):
        hint = f"its axes count from 0 to {len(shape) - 1}, and the last is also -1"
        raise error(f"an array of shape {in_words(shape)} has no axis {axis}", hint=hint)
    return axis if axis < 0 else axis - len(shape)


def reduced(shape: Shape, axis: Sequence[int], keepdims: bool) -> Shape:
    gone = {each % len(shape) for each in axis}
    if keepdims:
        return tuple(1 if i in gone else length for i, length in enumerate(shape))
    return tuple(length for i, length in enumerate(shape) if i not in gone)


def padding_for(value: Any, size: Shape, stride: Shape) -> Padding:
    """From a number, one for each axis, a pair for each axis, or `same`."""
    if value == "same":
        if set(stride) != {1}:
            raise error("padding=same needs a stride of 1", hint="give the padding as a number")
        return tuple(((length - 1) // 2, length // 2) for length in size)
    if isinstance(value, tuple) and len(value) == len(size) and isinstance(value[0], tuple):
        pairs = [for_each_axis(pair, 2, "padding", 0) for pair in value]
        return tuple((before, after) for before, after in pairs)
    return tuple((each, each) for each in for_each_axis(value, len(size), "padding", 0))


def places(image: Shape, size: Shape, stride: Shape, padding: Padding) -> Shape:
    """How many places a window has along each of the image's last axes."""
    own = image[-len(size) :]
    padded = tuple(length + sum(pair) for length, pair in zip(own, padding, strict=True))
    if any(window > length for window, length in zip(size, padded, strict=True)):
        what = "padded image" if padded != own else "image"
        message = f"a window of {in_words(size)} is larger than its {what}, of {in_words(padded)}"
        raise error(message, hint="use a smaller window, or more padding")
    each = zip(padded, size, stride, strict=True)
    found = tuple((length - window) // step + 1 for length, window, step in each)
    for held in (padded, (*found, *size)):  # on the way to the result
        limits.ENTRIES.check(math.prod((*image[: -len(size)], *held)))
    return found
