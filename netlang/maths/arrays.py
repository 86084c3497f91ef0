"""The operations on whole arrays. Each is one entry here, with all that is known of it.

An operation has arrays for its operands, and settings such as a stride. Its rules take the
settings as keywords. They count axes from the last, so that more axes can go in front.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from netlang.errors import counted, error
from netlang.maths import shapes
from netlang.maths.formula import Formula, Operation, Shape, Tensor, apply
from netlang.maths.notation import Binding
from netlang.maths.primitives import exp, if_
from netlang.maths.shapes import ROWS, Padding, in_words

Settings = dict[str, Any]
Rule = Callable[..., Any]


class Operand(NamedTuple):
    formula: Formula
    shape: Shape = ()
    has_rows: bool = False  # one more axis stands in front of `shape`, and counts the examples


class Call(NamedTuple):
    """How a net writes an operation."""

    usage: str
    arrays: tuple[int, ...] = (1,)  # how many it may be given; with none listed, any number
    options: tuple[str, ...] = ()
    in_order: tuple[str, ...] = ()  # the options that may follow the arrays without their names
    # From the operands' shapes and the options as written to the settings. It refuses a misfit.
    settings: Callable[..., Settings] = lambda *_: {}
    # If it can make its own weights: from the first shape and the options, the shapes of W and b.
    own_weights: Callable[..., tuple[Shape, Shape]] | None = None
    own_options: tuple[str, ...] = ()  # which serve only for that
    asking_for: Callable[[Shape], Sequence[Any]] | None = (
        None  # their values, for a W of this shape
    )


class Onnx(NamedTuple):
    operator: str
    attributes: Mapping[str, Any] = {}
    indices: Sequence[Sequence[int]] = ()  # further inputs


class ArrayOperation(NamedTuple):
    shape: Callable[..., Shape]
    # From the gradient g by its result a, and its operands, to the gradient by each of those.
    backward: Callable[..., list[Formula]] | None = None
    call: Call | None = None  # None if only the engine uses it
    # Its value comes from one of these three: a primitive on the entries along its axes, a formula
    # in simpler operations, or else its NumPy code, which carries formulas as it does floats.
    reduces: str | None = None
    meaning: Callable[..., Formula] | None = None
    numpy: Callable[..., str] | None = None
    torch: Callable[..., str] | None = None
    binding: Binding = Binding.ATOM  # of that code
    onnx: Callable[..., Onnx] | None = None
    with_rows: Callable[..., Formula] | None = None  # for a batch, if axes in front will not do
    terms: Callable[..., int] = lambda *_, **__: 1  # products or comparisons in one entry
    corner: Callable[..., Sequence[Any]] | None = None  # what its first entry reads of each operand
    shown: str | None = None  # its name in working, if that is another


def array(operator: str, *operands: Formula | Operand, **settings: Any) -> Operation:
    formulas = tuple(x.formula if isinstance(x, Operand) else x for x in operands)
    return Operation(operator, formulas, settings=tuple(settings.items()))


def is_on_arrays(formula: Formula) -> bool:
    return isinstance(formula, Operation) and formula.operator in ARRAY_OPERATIONS


def makes_weights(formula: Operation) -> bool:
    """Whether its operands after the first are weights and a bias, as those of a conv are."""
    operation = ARRAY_OPERATIONS.get(str(formula.operator))
    return bool(operation and operation.call and operation.call.own_weights)


def _code(function: str, **renamed: str) -> Callable[..., str]:
    """A call with each setting as a keyword. One that is renamed to nothing is left out."""

    def spelt(*arrays: Any, **settings: Any) -> str:
        keywords = {renamed.get(name, name): value for name, value in settings.items()}
        given = [f"{name}={value}" for name, value in keywords.items() if name]
        return f"{function}({', '.join([*map(str, arrays), *given])})"

    return spelt


def _require_axes(shape: Shape, least: int, name: str) -> None:
    if len(shape) < least:
        needs = "an array" if least == 1 else f"an array of {least} axes or more"
        hint = "an input is an array if it has a shape, as in: input X [shape=[3, 3]]"
        if shape:
            hint = f"a vector has one axis; to make it a row, write reshape(…, [1, {shape[0]}])"
        raise error(f"{name} needs {needs}, and this is {in_words(shape)}", hint=hint)


# Moving entries about.


def reshaped(operand: Operand, shape: Shape) -> Formula:
    if operand.shape == shape:
        return operand.formula
    return array("reshape", operand, shape=(ROWS, *shape) if operand.has_rows else shape)


def _reshape_settings(X: Shape, shape: Any = None) -> Settings:
    count = math.prod(X)
    if isinstance(shape, tuple) and shape.count(-1) == 1:  # which stands for all that is left
        known = math.prod(shapes.lengths(tuple(n for n in shape if n != -1), "shape"))
        shape = tuple(max(1, count // known) if length == -1 else length for length in shape)
    if math.prod(shapes.lengths(shape, "shape")) != count:
        message = f"the {count:,} entries of {in_words(X)} cannot fill the shape {list(shape)}"
        raise error(message, hint=f"the lengths must multiply to {count:,}")
    return {"shape": shape}


def _reshaping(call: Call) -> ArrayOperation:
    return ArrayOperation(
        shape=lambda X, shape: shape,
        backward=lambda g, a, X, shape: [array("reshape", g, shape=X.shape)],
        call=call,
        numpy=lambda X, shape: f"np.reshape({X}, {shape})",
        torch=lambda X, shape: f"{X.atom}.reshape({shape})",
        onnx=lambda shape: Onnx("Reshape", indices=[shape]),
        with_rows=lambda result, X, shape: reshaped(X, shape),
    )


def last_two_swapped(rank: int) -> Shape:
    return (*range(rank - 2), rank - 1, rank - 2)


def transposed(matrix: Formula | Operand, rank: int = 2) -> Operation:
    return array("transpose", matrix, axes=last_two_swapped(rank))


def is_swap(formula: Formula) -> bool:
    """Whether it is the transpose of a matrix, or of each in a stack."""
    axes = dict(formula.settings).get("axes") if isinstance(formula, Operation) else None
    return axes is not None and axes == last_two_swapped(len(axes))


def _transpose_settings(A: Shape, axes: Any = None) -> Settings:
    _require_axes(A, 2, "transpose")
    if axes is None:
        return {"axes": last_two_swapped(len(A))}
    if not isinstance(axes, tuple) or len(axes) != len(A) or set(axes) != set(range(len(A))):
        hint = f"list each of them once, as in axes={list(last_two_swapped(len(A)))}"
        raise error(f"these are not the axes of an array of shape {in_words(A)}", hint=hint)
    return {"axes": tuple(map(int, axes))}


def _transpose_code(function: str) -> Callable[..., str]:
    def spelt(A: Any, axes: Shape) -> str:
        if axes == last_two_swapped(len(axes)):
            return f"{A.atom}.T" if len(axes) == 2 else f"{A.atom}.mT"
        return f"{function}({A}, {axes})"

    return spelt


def _transpose_with_rows(result: Shape, A: Operand, axes: Shape) -> Formula:
    return array("transpose", A, axes=(0, *(axis + 1 for axis in axes)) if A.has_rows else axes)


def _concat_settings(*parts: Shape, axis: Any = -1) -> Settings:
    if not all(parts):
        raise error("concat joins arrays, not single numbers", hint="write reshape(x, [1])")
    axis = shapes.from_end(axis, parts[0])
    for part in parts:
        is_alike = len(part) == len(parts[0])
        if not is_alike or len({shapes.reduced(x, [axis], True) for x in (part, parts[0])}) > 1:
            message = f"the shapes {in_words(parts[0])} and {in_words(part)} cannot be joined"
            hint = "they must be equal along every axis but the one that axis= names"
            raise error(message, hint=hint)
    return {"axis": axis}


def _concat_shape(*parts: Shape, axis: int) -> Shape:
    found = list(shapes.broadcast(*(shapes.reduced(x, [axis], True) for x in parts)))
    found[axis] = sum(part[axis] for part in parts)
    return tuple(found)


def _concat_backward(g: Formula, _: Formula, *parts: Operand, axis: int) -> list[Formula]:
    pieces: list[Formula] = []
    start = 0
    for part in parts:
        length = part.shape[axis]
        pieces.append(array("take", g, places=tuple(range(start, start + length)), axis=axis))
        start += length
    return pieces


def _concat_with_rows(result: Shape, *parts: Operand, axis: int) -> Formula:
    """A part that is the same for every example is repeated for each."""
    pieces = [part.formula for part in parts]
    if varying := [part for part in parts if part.has_rows]:
        zeros = 0 * array("sum", varying[0], axis=(axis,), keepdims=True)
        pieces = [part.formula if part.has_rows else zeros + part.formula for part in parts]
    return array("concat", *pieces, axis=axis)


def _concat_code(library: str, function: str, keyword: str) -> Callable[..., str]:
    def spelt(*parts: Any, axis: int) -> str:
        listed = f"[{', '.join(map(str, parts))}]"
        if axis == 1:
            return f"{library}.hstack({listed})"
        return f"{library}.{function}({listed}, {keyword}={axis})"

    return spelt


def _take_shape(A: Shape, places: Shape, axis: int) -> Shape:
    found = list(A)
    found[axis] = len(places)
    return tuple(found)


def _take_code(A: Any, places: Shape, axis: int) -> str:
    is_a_run = places == tuple(range(places[0], places[-1] + 1))
    picked = f"{places[0]}:{places[-1] + 1}" if is_a_run else str(list(places))
    index = [*[":"] * axis, picked] if axis >= 0 else ["...", picked, *[":"] * (-axis - 1)]
    return f"{A.atom}[{', '.join(index)}]"


# Products of matrices.


def _product_settings(A: Shape, B: Shape) -> Settings:
    if not (A and B):
        raise error("@ needs an array on each side", hint="a single number multiplies with *")
    inner = B[0] if len(B) == 1 else B[-2]
    if A[-1] != inner:
        hint = f"the last length on the left, {A[-1]}, must equal the first on the right, {inner}"
        if len(B) > 1 and A[-1] == B[-1]:
            hint = "transpose the right one"
        elif len(A) > 1 and A[-2] == inner:
            hint = "transpose the left one"
        raise error(f"the shapes {in_words(A)} and {in_words(B)} do not fit @", hint=hint)
    return {}


def _product_shape(A: Shape, B: Shape) -> Shape:
    """A vector is a row on the left and a column on the right, and leaves no axis for that."""
    return (*shapes.broadcast(A[:-2], B[:-2]), *A[-2:-1], *(B[-1:] if B[1:] else ()))


def _product_backward(g: Formula, _: Formula, A: Operand, B: Operand) -> list[Formula]:
    left, right = len(A.shape), len(B.shape)
    if left == right == 1:
        return [apply("*", g, B.formula), apply("*", g, A.formula)]
    if right == 1:
        by_right = (
            array("@", transposed(A), g) if left == 2 else A.formula * array("outer", g, _ONE)
        )
        return [array("outer", g, B), by_right]
    if left == 1 and right == 2:
        return [array("@", B, g), array("outer", A, g)]
    if left == 1:
        row = array("transpose", array("outer", g, _ONE), axes=last_two_swapped(right))
        return [array("@", row, transposed(B, right)), array("outer", A, _ONE) * row]
    return [array("@", g, transposed(B, right)), array("@", transposed(A, left), g)]


_ONE = Tensor((1,), (1,))  # an outer product with it adds an axis


def _product_with_rows(result: Shape, A: Operand, B: Operand) -> Formula:
    """A vector for each example is a matrix, whose rows must not be mixed."""
    if not B.has_rows and (not A.has_rows or len(B.shape) <= 2):
        return array("@", A, B)
    if not A.has_rows and len(A.shape) <= 2 and len(B.shape) == 1:
        return array("@", B, transposed(A) if A.shape[1:] else A)
    left, right = (
        A.shape if A.shape[1:] else (1, *A.shape),
        B.shape if B.shape[1:] else (*B.shape, 1),
    )
    rank = max(len(left), len(right))
    left, right = ((1,) * (rank - len(shape)) + shape for shape in (left, right))
    product = array("@", reshaped(A, left), reshaped(B, right))
    return reshaped(Operand(product, _product_shape(left, right), True), result)


def _dense_settings(x: Shape, W: Shape, b: Shape | None = None) -> Settings:
    _require_axes(x, 1, "dense")
    if len(W) != 2 or W[1] != x[-1]:
        hint = f"they need a row of {x[-1]} for each neuron"
        raise error(f"weights of shape {in_words(W)} do not fit {in_words(x)}", hint=hint)
    _require_biases(b, W[:1], "neuron")
    return {}


def _require_biases(b: Shape | None, wanted: Shape, each: str) -> None:
    if b not in (None, wanted):
        message = f"the bias is {in_words(b or ())}, and should be {in_words(wanted)}"
        raise error(message, hint=f"give one for each {each}")


def _dense_weights(x: Shape, units: Any = None) -> tuple[Shape, Shape]:
    _require_axes(x, 1, "dense")
    units = shapes.whole(units, "units", 1)
    return (units, x[-1]), (units,)


def _dense_meaning(x: Operand, W: Operand, *b: Operand) -> Formula:
    product = array("@", x, transposed(W))
    return product + b[0].formula if b else product


def _dense_backward(g: Formula, _: Formula, x: Operand, W: Operand, *b: Operand) -> list[Formula]:
    rank = len(x.shape)
    if rank == 1:
        return [array("@", transposed(W), g), array("outer", g, x), g]
    return [array("@", g, W), array("@", transposed(g, rank), x), g]


def _dense_with_rows(result: Shape, x: Operand, *weights: Operand) -> Formula:
    _require_fixed("dense", weights)
    is_matrix = len(x.shape) + x.has_rows == 2
    return array("dense", x, *weights) if is_matrix else _dense_meaning(x, *weights)


def _require_fixed(name: str, weights: Sequence[Operand]) -> None:
    if any(each.has_rows for each in weights):
        message = f"the weights of this {name} depend on the input, so it takes one row at a time"
        raise error(message, hint="make them params")


# Sums and their kin, along some axes.


def _reducing(name: str) -> Call:
    def settings(X: Shape, axis: Any = None) -> Settings:
        _require_axes(X, 1, name)
        if axis is None:
            return {"axis": tuple(range(-len(X), 0)), "keepdims": False}
        axes = {shapes.from_end(each, X) for each in (axis if isinstance(axis, tuple) else [axis])}
        return {"axis": tuple(sorted(axes)), "keepdims": True}

    return Call(f"{name}(X), or {name}(X, axis=0)", options=("axis",), settings=settings)


def summed(formula: Formula, shape: Shape) -> Formula:
    """Over all its entries."""
    if not shape:
        return formula
    return array("sum", formula, axis=tuple(range(-len(shape), 0)), keepdims=False)


def _count(X: Shape, axis: Shape, **_: Any) -> int:
    return math.prod(X[each] for each in axis)


def _with_axes(g: Formula, X: Operand, axis: Shape, keepdims: bool) -> Formula:
    """In a shape that broadcasts to that of X."""
    if keepdims or len(axis) == len(X.shape):
        return g
    return array("reshape", g, shape=shapes.reduced(X.shape, axis, True))


def _sum_backward(g: Formula, _: Formula, X: Operand, **along: Any) -> list[Formula]:
    return [array("repeat", _with_axes(g, X, **along), X)]


def _mean_backward(g: Formula, a: Formula, X: Operand, **along: Any) -> list[Formula]:
    return _sum_backward(apply("/", g, _count(X.shape, **along)), a, X, **along)


def _deviation(X: Operand, axis: Shape, **_: Any) -> Formula:
    return apply("+", X.formula, -array("mean", X, axis=axis, keepdims=True))


def _var_backward(g: Formula, _: Formula, X: Operand, **along: Any) -> list[Formula]:
    product = apply("*", 2, _with_axes(g, X, **along), _deviation(X, **along))
    return [product / _count(X.shape, **along)]


def _extreme_backward(g: Formula, a: Formula, X: Operand, **along: Any) -> list[Formula]:
    """The entry that wins takes all of the slope, and equal winners share it."""
    wins = apply("==", X.formula, _with_axes(a, X, **along))
    winners = array("sum", wins, axis=along["axis"], keepdims=True)
    return [apply("*", _with_axes(g, X, **along), wins) / winners]


def _reduction(name: str, torch: str, onnx: str, backward: Rule, **value: Any) -> ArrayOperation:
    def in_onnx(axis: Shape, keepdims: bool) -> Onnx:
        if onnx == "ReduceSum":  # which alone takes its axes as an input
            return Onnx(onnx, {"keepdims": int(keepdims)}, [axis])
        return Onnx(onnx, {"keepdims": int(keepdims), "axes": axis})

    return ArrayOperation(
        shape=shapes.reduced,
        backward=backward,
        call=_reducing(name),
        numpy=_code(f"np.{name}"),
        torch=_code(torch, axis="dim", keepdims="keepdim") if torch else None,
        onnx=in_onnx if onnx else None,
        terms=_count,
        shown=name,
        **value,
    )


def _softmax_settings(S: Shape, mask: Any = None) -> Settings:
    _require_axes(S, 1 if mask is None else 2, "softmax" if mask is None else "a mask")
    if mask not in (None, "causal"):
        hint = "for any other, write if(M, S, -1000) in place of S"
        raise error("the only mask is mask=causal", hint=hint)
    return {"causal": True} if mask else {}


def _below_diagonal(shape: Shape) -> Tensor:
    height, width = shape[-2:]
    return Tensor(shape[-2:], [int(j <= i) for i in range(height) for j in range(width)])


def _softmax_meaning(S: Operand, axis: int = -1, causal: bool = False) -> Formula:
    """Taking the largest off them all changes no share, and keeps exp from overflowing."""
    along: Settings = {"axis": (axis,), "keepdims": True}
    if causal:
        is_seen = _below_diagonal(S.shape)
        peak = array("peak of", if_(is_seen, S.formula, array("min of", S, **along)), **along)
        powers = if_(is_seen, exp(S.formula - peak), 0)
    else:
        powers = exp(S.formula - array("peak of", S, **along))
    return powers / array("sum", powers, **along)


def _softmax_backward(
    g: Formula, a: Formula, S: Operand, axis: int = -1, **_: Any
) -> list[Formula]:
    """Every sum moves every share."""
    return [apply("*", a, g - array("sum", apply("*", g, a), axis=(axis,), keepdims=True))]


def _softmax_with_rows(result: Shape, S: Operand, causal: bool = False) -> Formula:
    """No library has the mask, but a sum this low has no share, even in single precision."""
    return array("softmax", if_(_below_diagonal(result), S.formula, -(10**38)) if causal else S)


def _argmax_meaning(S: Operand, axis: int = -1) -> Formula:
    length = S.shape[axis]
    places = Tensor((length, *[1] * (-(axis % -len(S.shape) or -len(S.shape)) - 1)), range(length))
    return apply("==", array("winner of", S, axis=(axis,), keepdims=True), places)


def _along_last(name: str, call: Call) -> Call:
    def settings(S: Shape) -> Settings:
        _require_axes(S, 1, name)
        return {}

    return call._replace(settings=settings)


# Windows that slide over an image.


def _conv_settings(
    X: Shape, K: Shape, b: Shape | None = None, stride: Any = 1, padding: Any = 0
) -> Settings:
    _require_axes(X, 1, "conv")
    is_plain = len(K) == len(X) <= 2
    if not is_plain and (len(K), len(X)) not in ((3, 2), (4, 3), (4, 4)):
        hint = "conv takes [L] with [k], [H, W] with [h, w], or [C, H, W] with [F, C, h, w]"
        raise error(f"a kernel of {in_words(K)} does not fit an image of {in_words(X)}", hint=hint)
    size = K if is_plain else K[2:]
    if not is_plain:
        _require_channels_first(X)
        channels = X[-len(size) - 1]
        if K[1] != channels:
            message = f"the image has {counted(channels, 'channel')}, but the kernel has {K[1]}"
            raise error(message, hint=f"give it the shape {[K[0], channels, *size]}")
    _require_biases(b, () if is_plain else K[:1], "filter")
    stride = shapes.for_each_axis(stride, len(size), "stride", 1)
    return {"stride": stride, "padding": shapes.padding_for(padding, size, stride)}


def _require_channels_first(X: Shape) -> None:
    if len(X) == 3 and X[2] in (1, 3) and X[0] == X[1] > 4 * X[2]:
        hint = f"channels come first, so write the shape {[X[2], *X[:2]]}"
        raise error(f"{in_words(X)} looks like an image with its channels last", hint=hint)


def _conv_weights(X: Shape, filters: Any = None, size: Any = None) -> tuple[Shape, Shape]:
    if len(X) != 3 and not (len(X) == 2 and isinstance(size, tuple) and len(size) == 1):
        hint = f"give it one channel, as in the shape {[1, *X[-2:]] if X[1:] else [1, 28, 28]}"
        raise error(f"filters need an image of [C, H, W], and this is {in_words(X)}", hint=hint)
    filters = shapes.whole(filters, "filters", 1)
    return (filters, X[0], *shapes.for_each_axis(size, len(X) - 1, "size", 1)), (filters,)


def _conv_shape(X: Shape, K: Shape, *_: Shape, stride: Shape, padding: Padding) -> Shape:
    axes = len(stride)
    places = shapes.places(X, K[-axes:], stride, padding)
    return (*X[:-axes], *places) if len(K) == axes else (*X[: -axes - 1], K[0], *places)


def _conv_backward(
    g: Formula, _: Formula, X: Operand, K: Operand, *b: Operand, **how: Any
) -> list[Formula]:
    axes = len(how["stride"])
    return [
        array("conv_transpose", g, K, image=X.shape[-axes:], **how),
        array("conv_by_kernel", X, g, kernel=K.shape, **how),
        array("sum", g, axis=tuple(range(-axes, 0)), keepdims=False),
    ]


def _conv_transpose_shape(G: Shape, K: Shape, image: Shape, **_: Any) -> Shape:
    return (*G[: -len(image)], *image) if len(K) == len(image) else (*G[: 1 - len(K)], K[1], *image)


def _as_images(X: Operand, one: Shape, work: Rule, each: Shape, result: Shape) -> Formula:
    """Libraries want a batch of images with channels. `each` is what `work` makes of `one`."""
    if X.has_rows and X.shape == one:
        return reshaped(Operand(work(X.formula), each, True), result)
    found = work(array("reshape", X, shape=(ROWS, *one)))
    return array("reshape", found, shape=(ROWS, *result) if X.has_rows else result)


def _conv_with_rows(result: Shape, X: Operand, K: Operand, *b: Operand, **how: Any) -> Formula:
    _require_fixed("conv", (K, *b))
    axes = len(how["stride"])
    kernel = (1, 1, *K.shape)[-axes - 2 :]
    weights = [reshaped(K, kernel), *(reshaped(each, kernel[:1]) for each in b)]
    one, each = (kernel[1], *X.shape[-axes:]), (kernel[0], *result[-axes:])
    return _as_images(X, one, lambda images: array("conv", images, *weights, **how), each, result)


def _in_torch(function: str, fill: str) -> Callable[..., str]:
    def spelt(X: Any, *weights: Any, stride: Shape, padding: Padding, size: Shape = ()) -> str:
        image, even = padded_in_torch(str(X), padding, size, fill)
        arguments = ", ".join(map(str, [image, *weights, *([size] if size else [])]))
        return f"nn.functional.{function}{len(stride)}d({arguments}, {stride}, {even})"

    return spelt


def padded_in_torch(image: str, padding: Padding, pool: Shape, fill: str) -> tuple[str, Shape]:
    """The image, and the padding that is left for the layer, which can only pad evenly."""
    is_wide = any(2 * before > length for (before, _), length in zip(padding, pool, strict=False))
    if all(before == after for before, after in padding) and not is_wide:
        return image, tuple(before for before, _ in padding)
    sides = [side for pair in reversed(padding) for side in pair]
    return f"nn.functional.pad({image}, {sides}, value={fill})", (0,) * len(padding)


def _conv_in_torch(X: Any, K: Any, b: Any = None, **how: Any) -> str:
    return _in_torch("conv", "0.0")(X, K, b, **how)


def _sliding_in_onnx(operator: str, **fixed: Any) -> Callable[..., Onnx]:
    def node(stride: Shape, padding: Padding, size: Shape = ()) -> Onnx:
        pads = tuple(pair[side] for side in (0, 1) for pair in padding)
        own = {"kernel_shape": size} if size else {}
        return Onnx(operator, {"strides": stride, "pads": pads, **own, **fixed})

    return node


def _corner(size: Shape) -> Any:
    return (..., *map(slice, size))


def _conv_corner(X: Shape, K: Shape, *b: Shape, stride: Shape, **_: Any) -> list[Any]:
    first = ... if len(K) == len(stride) else slice(1)
    return [_corner(K[-len(stride) :]), first, first]


def _pooling(name: str, backward: Rule, meaning: Rule, torch: Rule, onnx: Rule) -> ArrayOperation:
    def settings(X: Shape, size: Any = None, stride: Any = None, padding: Any = 0) -> Settings:
        axes = len(size) if isinstance(size, tuple) and len(size) < 2 else min(max(len(X), 1), 2)
        _require_axes(X, axes, name)
        size = shapes.for_each_axis(size, axes, "size", 1)
        stride = size if stride is None else shapes.for_each_axis(stride, axes, "stride", 1)
        padding = shapes.padding_for(padding, size, stride)
        if any(max(pair) >= length for pair, length in zip(padding, size, strict=True)):
            raise error("a window would hold nothing but padding", hint="use less padding")
        return {"size": size, "stride": stride, "padding": padding}

    def with_rows(result: Shape, X: Operand, **how: Any) -> Formula:
        axes = len(how["size"])
        channels = (1, *X.shape)[-axes - 1]
        one, each = (channels, *X.shape[-axes:]), (channels, *result[-axes:])
        return _as_images(X, one, lambda images: array(name, images, **how), each, result)

    usage = f"{name}(X, 2), or {name}(X, 3, stride=2, padding=1)"
    return ArrayOperation(
        shape=_pooled_shape,
        backward=backward,
        call=Call(usage, (1,), ("size", "stride", "padding"), ("size",), settings),
        meaning=meaning,
        numpy=_code(name),
        torch=torch,
        onnx=onnx,
        with_rows=with_rows,
        terms=lambda X, size, **_: math.prod(size),
        corner=lambda X, size, **_: [_corner(size)],
    )


def _pooled_shape(X: Shape, size: Shape, stride: Shape, padding: Padding, **_: Any) -> Shape:
    return (*X[: -len(size)], *shapes.places(X, size, stride, padding))


_NO_ENTRY = "-np.inf"  # the padding of a maxpool, which never wins
_OF_WINDOWS: Settings = {"axis": (0,), "keepdims": False}


def _unpool_meaning(G: Operand, X: Operand, image: Shape, **how: Any) -> Formula:
    winners = array("argmax", array("windows", X, **how, fill=_NO_ENTRY), axis=0)
    return array("fold", winners * G.formula, image=image, **how)


def _unaverage_meaning(G: Operand, X: Operand, image: Shape, **how: Any) -> Formula:
    shares = apply("/", G.formula, math.prod(how["size"]))
    return array("fold", array("repeat", shares, array("windows", X, **how)), image=image, **how)


def _back_through(operator: str) -> Rule:
    return lambda g, a, X, **how: [array(operator, g, X, image=X.shape[-len(how["size"]) :], **how)]


def _eye(n: int) -> Tensor:
    return Tensor((n, n), [int(i == j) for i in range(n) for j in range(n)])


ARRAY_OPERATIONS: dict[str, ArrayOperation] = {
    "@": ArrayOperation(
        shape=_product_shape,
        backward=_product_backward,
        call=Call("A @ B", (2,), settings=_product_settings),
        numpy=lambda A, B: f"{A.atom} @ {B.atom}",
        torch=lambda A, B: f"{A.atom} @ {B.atom}",
        binding=Binding.PRODUCT,
        onnx=lambda: Onnx("MatMul"),
        with_rows=_product_with_rows,
        terms=lambda A, B: A[-1],
        corner=lambda A, B: [(..., slice(1), slice(None))[-len(A) :], _corner((1,) * len(B[1:2]))],
    ),
    # x·Wᵀ + b, where W has a row for each neuron
    "dense": ArrayOperation(
        shape=lambda x, W, *b: (*x[:-1], W[0]),
        backward=_dense_backward,
        call=Call(
            "dense(x, 10), or dense(x, W, b)",
            arrays=(2, 3),
            in_order=("units",),
            settings=_dense_settings,
            own_weights=_dense_weights,
            own_options=("units",),
            asking_for=lambda W: W[:1],
        ),
        meaning=_dense_meaning,
        onnx=lambda: Onnx("Gemm", {"transB": 1}),
        with_rows=_dense_with_rows,
        terms=lambda x, *_: x[-1],
        corner=lambda x, *_: [(*[slice(1)] * len(x[1:]), ...), slice(1), slice(1)],
    ),
    "conv": ArrayOperation(
        shape=_conv_shape,
        backward=_conv_backward,
        call=Call(
            "conv(X, K, b, stride=1, padding=0), or conv(X, filters=6, size=5)",
            arrays=(2, 3),
            options=("stride", "padding"),
            settings=_conv_settings,
            own_weights=_conv_weights,
            own_options=("filters", "size"),
            asking_for=lambda K: (K[0], K[2] if K[2:] == K[2:3] * 2 else K[2:]),
        ),
        numpy=_code("conv"),
        torch=_conv_in_torch,
        onnx=_sliding_in_onnx("Conv"),
        with_rows=_conv_with_rows,
        terms=lambda X, K, *b, stride, **_: math.prod(K[-len(stride) - 1 :]),
        corner=_conv_corner,
    ),
    "maxpool": _pooling(
        "maxpool",
        _back_through("unpool"),
        lambda X, **how: array("max of", array("windows", X, **how, fill=_NO_ENTRY), **_OF_WINDOWS),
        _in_torch("max_pool", "-math.inf"),
        _sliding_in_onnx("MaxPool"),
    ),
    "avgpool": _pooling(
        "avgpool",
        _back_through("unaverage"),
        lambda X, **how: array("mean", array("windows", X, **how), **_OF_WINDOWS),
        _in_torch("avg_pool", "0.0"),
        _sliding_in_onnx("AveragePool", count_include_pad=1),
    ),
    "softmax": ArrayOperation(
        shape=lambda S, **_: S,
        backward=_softmax_backward,
        call=Call("softmax(S), or softmax(S, mask=causal)", (1,), ("mask",), (), _softmax_settings),
        meaning=_softmax_meaning,
        numpy=_code("softmax"),
        torch=lambda S: f"torch.softmax({S}, dim=-1)",
        onnx=lambda: Onnx("Softmax"),
        with_rows=_softmax_with_rows,
        terms=lambda S, **_: 4,
        corner=lambda S, **_: [(*[slice(1)] * len(S[1:]), ...)],
    ),
    # 1 at the first of the largest in each row, and 0 elsewhere
    "argmax": ArrayOperation(
        shape=lambda S, **_: S,
        call=_along_last("argmax", Call("argmax(S)")),
        meaning=_argmax_meaning,
        numpy=_code("argmax"),
        torch=_code("argmax"),
    ),
    "sum": _reduction("sum", "torch.sum", "ReduceSum", _sum_backward, reduces="+"),
    "mean": _reduction(
        "mean",
        "torch.mean",
        "ReduceMean",
        _mean_backward,
        meaning=lambda X, **along: array("sum", X, **along) / _count(X.shape, **along),
    ),
    "var": _reduction(
        "var",
        "",
        "",
        _var_backward,
        meaning=lambda X, **along: array("mean", apply("^", _deviation(X, **along), 2), **along),
    ),
    "max of": _reduction("max", "torch.amax", "ReduceMax", _extreme_backward, reduces="max"),
    "min of": _reduction("min", "torch.amin", "ReduceMin", _extreme_backward, reduces="min"),
    "transpose": ArrayOperation(
        shape=lambda A, axes: tuple(A[axis] for axis in axes),
        backward=lambda g, a, A, axes: [
            array("transpose", g, axes=tuple(map(axes.index, range(len(axes)))))
        ],
        call=Call("transpose(A)", options=("axes",), settings=_transpose_settings),
        numpy=_transpose_code("np.transpose"),
        torch=_transpose_code("torch.permute"),
        onnx=lambda axes: Onnx("Transpose", {"perm": axes}),
        with_rows=_transpose_with_rows,
    ),
    "reshape": _reshaping(
        Call("reshape(X, [2, 3])", (1,), ("shape",), ("shape",), _reshape_settings)
    ),
    "flatten": _reshaping(Call("flatten(X)", settings=lambda X: {"shape": (math.prod(X),)})),
    "concat": ArrayOperation(
        shape=_concat_shape,
        backward=_concat_backward,
        call=Call("concat(A, B, axis=-1)", (), ("axis",), settings=_concat_settings),
        numpy=_concat_code("np", "concatenate", "axis"),
        torch=_concat_code("torch", "cat", "dim"),
        onnx=lambda axis: Onnx("Concat", {"axis": axis}),
        with_rows=_concat_with_rows,
    ),
    "eye": ArrayOperation(
        shape=lambda n: (n, n),
        call=Call("eye(3)", (0,), ("n",), ("n",), lambda n=None: {"n": shapes.whole(n, "n", 1)}),
        meaning=_eye,
        numpy=lambda n: f"np.eye({n})",
        torch=lambda n: f"torch.eye({n}, dtype=torch.float64)",
    ),
    # The rest are for the engine: first those that a gradient is made of.
    "outer": ArrayOperation(lambda u, v: (*u, *v), numpy=_code("np.multiply.outer")),
    "repeat": ArrayOperation(
        lambda g, X: shapes.broadcast(X, g),
        numpy=lambda g, X: f"np.broadcast_to({g}, {X.atom}.shape)",
    ),
    "conv_transpose": ArrayOperation(_conv_transpose_shape, numpy=_code("conv_transpose")),
    "conv_by_kernel": ArrayOperation(
        shape=lambda X, G, kernel, **_: kernel,
        numpy=_code("conv_by_kernel"),
        terms=lambda X, G, stride, **_: math.prod(G[-len(stride) :]),
        shown="conv",
    ),
    "unpool": ArrayOperation(lambda G, X, **_: X, meaning=_unpool_meaning),
    "unaverage": ArrayOperation(lambda G, X, **_: X, meaning=_unaverage_meaning),
    "take": ArrayOperation(
        shape=_take_shape,
        backward=lambda g, a, A, places, axis: [array("put", g, width=A.shape[1], columns=places)],
        numpy=_take_code,
        torch=_take_code,
        onnx=lambda places, axis: Onnx("Gather", {"axis": axis}, [places]),
    ),
    "put": ArrayOperation(lambda A, width, columns: (A[0], width), numpy=_code("put")),
    "windows": ArrayOperation(
        lambda X, **how: (math.prod(how["size"]), *_pooled_shape(X, **how)), numpy=_code("windows")
    ),
    "fold": ArrayOperation(
        lambda pieces, image, **_: (*pieces[1 : -len(image)], *image), numpy=_code("fold")
    ),
    "peak of": ArrayOperation(shapes.reduced, reduces="peak", numpy=_code("np.max")),
    "winner of": ArrayOperation(shapes.reduced, reduces="winner"),
}
# The operator of each name that a net may call.
CALLED = {x.shown or name: name for name, x in ARRAY_OPERATIONS.items() if x.call and name != "@"}
