"""ONNX's operators, each read as a formula over arrays."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from netlang import limits
from netlang.engine.integers import Array
from netlang.errors import NetlangError, error
from netlang.formats.onnx.graph import (
    ACROSS_ROWS,
    CUTS,
    SCOPE,
    Computed,
    Decision,
    Graph,
    Unsupported,
    is_filled,
    numbered,
    own,
    refusal,
    shared_batch,
    single,
    tensor_of,
)
from netlang.maths import shapes
from netlang.maths.activations import ACTIVATIONS
from netlang.maths.array_functions import avgpool
from netlang.maths.arrays import ARRAY_OPERATIONS, array, last_two_swapped
from netlang.maths.formula import COMPARISONS, Formula, Function, Operation, Shape, Variable, apply
from netlang.maths.primitives import PRIMITIVES, if_
from netlang.maths.shaping import settled

SOME_ROWS = 101  # stands for a batch of any size
# In the narrower types, a sum rounds or overflows where a net's does not.
FLOATS = (TensorProto.FLOAT, TensorProto.DOUBLE)
INTEGERS = (TensorProto.INT32, TensorProto.INT64)
SELU_ALPHA, SELU_GAMMA = 1.6732632423543772, 1.0507009873554805

CURVES = {"Relu": "relu", "Sigmoid": "sigmoid", "Tanh": "tanh", "Sign": "signum"}
CURVES |= {f: f.lower() for f in ("Softplus", "Abs", "Exp", "Log", "Sqrt", "Sin", "Cos", "Erf")}
ARITHMETIC = {each.onnx: sign for sign, each in PRIMITIVES.items() if each.onnx}
ARITHMETIC |= {"Sum": "+", "Not": "not", "Where": "if"}
REDUCTIONS = {
    "ReduceSum": "sum",
    "ReduceMean": "mean",
    "ReduceMax": "max of",
    "ReduceMin": "min of",
}
ROUNDING = ("Div", "Pow", "ReduceMean")  # on whole numbers
# These serve only to work out a shape or a mask, and are refused on anything but constants.
ON_CONSTANTS = ("Slice", "Expand", "Trilu", "Mod", "Reciprocal")


def _reshape(x: Array, shape: Array, allowzero: int = 0) -> Array:
    return x.reshape([x.shape[i] if n == 0 and not allowzero else n for i, n in enumerate(shape)])


def _axes(given: Any) -> Any:
    return None if given is None or np.size(given) == 0 else tuple(np.ravel(given))


RESHAPES: dict[str, Callable[..., Array]] = {
    "Reshape": _reshape,
    "Flatten": lambda x, axis=1: x.reshape(int(np.prod(x.shape[:axis])), -1),
    "Squeeze": lambda x, axes=None: x.squeeze(_axes(axes)),
    "Unsqueeze": lambda x, axes: np.expand_dims(x, _axes(axes)),
}
# NumPy does these to constants, since it keeps an array that is filled with one number a view.
MOVES: dict[str, Callable[..., Array]] = {
    **RESHAPES,
    "Identity": lambda x: x,
    "Transpose": lambda x, perm=None: x.transpose(perm),
    "Gather": lambda x, indices, axis=0: np.take(x, indices, axis),
}


class ModelInput(NamedTuple):
    name: str
    shape: Shape  # for a batch of one row
    batch: int | None
    is_integer: bool


class Operators(Graph):
    """A method with a capital is an operator, and takes its inputs and attributes."""

    def __init__(self, model: onnx.ModelProto, inputs: Sequence[ModelInput], rows: int) -> None:
        """A batch has so many `rows`, which no operator may mix."""
        super().__init__()
        graph, self._rows, self._where = model.graph, rows, "the weights"
        own_sets = (each for each in model.opset_import if each.domain in ("", "ai.onnx"))
        self._opset = next((each.version for each in own_sets), 13)
        self._sizes: dict[str, Any] = {}  # what comes from Shape, as it is for a batch of one row
        uses = Counter(x for node in graph.node if node.op_type != "Shape" for x in node.input)
        uses.update(end.name for end in graph.output)
        try:
            values: dict[str, Any] = {x.name: numpy_helper.to_array(x) for x in graph.initializer}
            self._learnt = {id(value): value for value in values.values()}
            for name, end in zip(numbered("X", len(inputs)), inputs, strict=True):
                self.inputs[name] = self.shapes[name] = own(end.shape) or (1,)
                found = self._as(Variable(name), end.shape, end.batch)
                values[end.name] = found._replace(is_integer=end.is_integer)
            for node in graph.node:
                self._where = f"{node.op_type} '{node.name or node.output[0]}'"
                given = [values[x] if x else None for x in node.input]
                found = self._result(node, given)
                self._follow_sizes(node, given, found)
                is_shared = isinstance(found, Computed) and uses[node.output[0]] > 1
                values[node.output[0]] = self._kept(found) if is_shared else found
            self._where = "the outputs"
            self.outputs = {end.name: values[end.name] for end in graph.output}
            for output in self.outputs.values():
                if isinstance(output, Computed):
                    output.refuse_padding()
        except (Unsupported, NetlangError, *_FAULTS) as fault:
            raise refusal(self._where, fault) from None
        for name, output in self.outputs.items():
            if not isinstance(output, Computed | Decision):
                raise error(f"the output '{name}' does not depend on the input", hint=SCOPE)

    @classmethod
    def knows(cls, operator: str) -> bool:
        tables = (*ARITHMETIC, *REDUCTIONS, *RESHAPES, *CURVES, *ON_CONSTANTS, "Constant")
        return operator in tables or (operator[:1].isupper() and hasattr(cls, operator))

    def _result(self, node: onnx.NodeProto, inputs: list[Any]) -> Any:
        operator, how = node.op_type, _attributes(node)
        if operator == "BatchNormalization" and any(node.output[1:]):
            raise Unsupported("in training mode")
        if operator == "ArrayFeatureExtractor" and isinstance(inputs[1], Decision):
            return _with_classes(*inputs)
        if inputs and isinstance(decision := inputs[0], Decision) and operator in _KEEP_A_DECISION:
            bits = decision.bits and self._result(node, [decision.bits, *inputs[1:]])
            return decision._replace(bits=bits)
        inputs = list(map(_decided, inputs))
        computed = [each for each in inputs if isinstance(each, Computed)]
        if not computed:
            return self._on_constants(node, inputs, how)
        is_integer = (computed[-1] if operator == "Where" else computed[0]).is_integer
        if is_integer and operator in ROUNDING:
            raise Unsupported("on whole numbers")
        self._node = next((each.node for each in reversed(computed) if each.node), "")
        found = self._on_values(operator, *inputs, **how)
        if is_integer and isinstance(found, Computed) and operator not in ("Cast", "Scaler"):
            return found._replace(is_integer=True)
        return found

    def _on_values(self, operator: str, *inputs: Any, **how: Any) -> Any:
        if operator in ON_CONSTANTS:
            raise Unsupported(CUTS)
        if operator in RESHAPES:
            wide = np.broadcast_to(0, inputs[0].shape_for(self._rows))
            return self._in_shape(inputs[0], RESHAPES[operator](wide, *inputs[1:], **how).shape)
        if operator in REDUCTIONS:
            return self._reduced(REDUCTIONS[operator], *inputs, **how)
        if operator in CURVES:
            return self._curve(CURVES[operator], *inputs)
        if operator in ARITHMETIC:
            return self._entry_by_entry(ARITHMETIC[operator], *inputs, **how)
        return getattr(self, operator)(*inputs, **how)

    def _on_constants(self, node: onnx.NodeProto, inputs: list[Any], how: dict[str, Any]) -> Any:
        operator = node.op_type
        if operator in MOVES:
            return self._moved(operator, *inputs, **how)
        if operator == "Constant":
            return np.asarray(*how.values())
        if operator == "ConstantOfShape":
            return self.ConstantOfShape(*inputs, **how)
        sizes = [np.size(each) for each in inputs if each is not None]
        if operator in (*ARITHMETIC, "Sub", "Mod"):
            sizes = [math.prod(np.broadcast_shapes(*map(np.shape, inputs)))]
        elif operator == "Expand":
            sizes = [math.prod(np.broadcast_shapes(inputs[0].shape, tuple(inputs[1])))]
        elif operator not in (*ON_CONSTANTS, "Cast", "Concat", "Shape"):
            raise Unsupported("on constants alone")
        limits.WEIGHTS.check(sum(sizes))
        if operator == "Concat":  # as in every shape that is worked out, which so needs no import
            return np.concatenate(inputs, **how)
        from onnx.reference import ReferenceEvaluator

        given = {name: x for name, x in zip(node.input, inputs, strict=True) if name}
        evaluator = ReferenceEvaluator(node, opsets={"": self._opset})
        with np.errstate(all="ignore"):
            return evaluator.run(None, given)[0]  # type: ignore[index]

    def _moved(self, operator: str, x: Array, *inputs: Any, **how: Any) -> Array:
        found = MOVES[operator](x, *inputs, **how)
        if id(x) in self._learnt:
            self._learnt[id(found)] = found
        return found

    def _follow_sizes(self, node: onnx.NodeProto, inputs: list[Any], found: Any) -> None:
        """The number of rows may go into a new shape, and into nothing else."""
        others = [self._sizes.get(name, x) for name, x in zip(node.input, inputs, strict=True)]
        if node.op_type == "Shape" and isinstance(x := _decided(inputs[0]), Computed):
            self._sizes[node.output[0]] = self.Shape(x._replace(batch=None), **_attributes(node))
        elif self._sizes.keys().isdisjoint(node.input):
            return
        elif not isinstance(found, Computed | Decision):
            self._sizes[node.output[0]] = self._result(node, others)
        elif node.op_type not in RESHAPES:
            pairs = zip(inputs, others, strict=True)
            if not all(a is b or np.array_equal(a, b) for a, b in pairs):
                raise Unsupported("on the size of a tensor")

    # Entry by entry

    def _entry_by_entry(self, operator: str | Function, *inputs: Any) -> Computed:
        computed = [x for x in inputs if isinstance(x, Computed)]
        if sum(bool(x.node) for x in computed) > 1 or (operator == "+" and computed[1:]):
            inputs = tuple(self._layer("add" if operator == "+" else "node", *inputs))
        letter = "b" if operator == "+" else "c"
        operands = tuple(self._formula(x, letter) for x in inputs)
        return self._broadcast(Operation(operator, operands), inputs)

    def _broadcast(self, formula: Formula, inputs: Sequence[Any]) -> Computed:
        batch = shared_batch(inputs)
        return self._as(formula, np.broadcast_shapes(*(x.shape for x in inputs)), batch)

    def _curve(self, activation: str, x: Computed) -> Computed:
        return self._entry_by_entry(ACTIVATIONS[activation].function, x)

    def _times(self, factor: float, x: Any) -> Any:
        if factor == 1:
            return x
        if isinstance(x, Computed):
            return self._then(x, apply("*", single(factor), self._formula(x)))
        return np.float32(factor) * x

    def _check_inference(self, training: Any, is_test: int) -> None:
        if training or (self._opset < 7 and not is_test):
            raise Unsupported("in training mode")

    def Identity(self, x: Computed) -> Computed:
        return x

    def Dropout(
        self, x: Computed, ratio: Any = None, training: Any = False, **how: Any
    ) -> Computed:
        self._check_inference(training, how.get("is_test", 0))
        return x

    def Cast(self, x: Computed, to: int, **how: Any) -> Computed:
        is_test = is_whole = False
        match self._before_moves(x.formula):
            case Operation(Function() as function):
                is_whole = function.is_threshold
            case Operation("if", (_, Decimal() as then, Decimal() as otherwise)):
                is_whole = then == int(then) and otherwise == int(otherwise)
            case Operation(operator):
                is_test = is_whole = operator in COMPARISONS
        is_whole = is_whole or x.is_integer
        if to in FLOATS or (to in INTEGERS and is_whole) or (to == TensorProto.BOOL and is_test):
            return x._replace(is_integer=to in INTEGERS)
        raise Unsupported(f"to round values to {TensorProto.DataType.Name(to).lower()}")

    def Sub(self, a: Any, b: Any) -> Computed:
        if isinstance(a, Computed) and isinstance(b, Computed) and a.node and b.node:
            a, b = self._layer("node", a, b)
        return self._broadcast(apply("+", self._formula(a), apply("-", self._formula(b))), (a, b))

    def LeakyRelu(self, x: Computed, alpha: float = 0.01) -> Computed:
        z = self._formula(x := self._kept(x))
        self._node = self._fresh("leaky")
        return self._then(x, if_(apply(">", z, 0), z, apply("*", single(alpha), z)))

    def Elu(self, x: Computed, alpha: float = 1.0) -> Computed:
        if alpha == 1:
            return self._curve("elu", x)
        z = self._formula(x := self._kept(x))
        self._node = self._fresh("elu")
        elu, relu = (ACTIVATIONS[name].function(z) for name in ("elu", "relu"))
        return self._then(x, single(alpha) * elu + (1 - single(alpha)) * relu)

    def Selu(self, x: Computed, alpha: float = SELU_ALPHA, gamma: float = SELU_GAMMA) -> Any:
        return self._times(gamma, self.Elu(x, alpha))

    def Gelu(self, x: Computed, approximate: bytes = b"none") -> Computed:
        if approximate != b"none":
            raise Unsupported("in its approximation by tanh")
        return self._curve("gelu", x)

    def HardSigmoid(self, x: Computed, alpha: float = 0.2, beta: float = 0.5) -> Computed:
        line = apply("+", apply("*", single(alpha), self._formula(x)), single(beta))
        return self._curve("satlin", self._then(x, line))

    def Clip(self, x: Computed, min: Any = None, max: Any = None) -> Computed:
        for operator, given in (("max", min), ("min", max)):
            bound = np.float32(given) if isinstance(given, float) else given
            # Exporters write the largest float for a bound that is not there.
            is_open = bound is None or (not isinstance(bound, Computed) and abs(bound) >= _LARGEST)
            if not is_open:
                x = self._entry_by_entry(operator, x, bound)
        return x

    # Shapes, and moving entries about

    def Shape(self, x: Computed, start: int = 0, end: int | None = None) -> Array:
        return np.array(x.shape_for(self._rows), np.int64)[start:end]

    def ConstantOfShape(self, shape: Array, value: Any = None) -> Array:
        fill = np.float32(0) if value is None else value.ravel()[0]
        return np.broadcast_to(fill, shapes.checked(tuple(shape.tolist())))

    def _in_shape(self, x: Computed, wide: Sequence[int]) -> Computed:
        """`wide` is for all the rows, which must still begin an axis."""
        shape, batch = list(wide), x.batch
        if batch is not None:
            outside = math.prod(x.shape[:batch])
            starts = [i for i in range(-len(wide), 0) if math.prod(wide[:i]) == outside]
            if not starts or wide[batch := starts[-1]] % self._rows:
                raise Unsupported(ACROSS_ROWS)
            shape[batch] //= self._rows
            # Attention puts its heads into the first axis of an open batch.
            if shape[batch] > 1 and (batch, self._rows) != (-len(wide), SOME_ROWS):
                raise Unsupported(ACROSS_ROWS)
        return self._as(self._formula(self._ended(x)), shape, batch)

    def Transpose(self, x: Computed, perm: Sequence[int] | None = None) -> Computed:
        rank = len(x.shape)
        axes = tuple(reversed(range(rank)) if perm is None else perm)
        batch = None if x.batch is None else axes.index(rank + x.batch) - rank
        if batch != x.batch and x.shape[x.batch or 0] > 1:  # as it is when it holds heads too
            raise Unsupported(ACROSS_ROWS)
        shape, formula = [x.shape[axis] for axis in axes], self._formula(self._ended(x))
        if own(x.shape) != x.shape:
            axes = tuple(axis - 1 for axis in axes if axis)
        if list(axes) != sorted(axes):
            options = {} if axes == last_two_swapped(len(axes)) else {"axes": axes}
            formula = array("transpose", formula, **options)
        return self._as(formula, shape, batch)

    def Concat(self, *parts: Any, axis: int) -> Computed:
        kept, shape = self._layer("concat", *parts), list(parts[0].shape)
        shape[axis] = sum(part.shape[axis] for part in parts)
        axis, batch = axis % len(shape), shared_batch(parts)
        if batch == axis - len(shape):
            raise Unsupported(ACROSS_ROWS)
        is_short = shape[0] == 1
        formulas = (
            self._reshaped(self._formula(x), own(x.shape) if is_short else x.shape) for x in kept
        )
        return self._as(array("concat", *formulas, axis=axis - is_short), shape, batch)

    def Gather(self, x: Any, indices: Any, axis: int = 0) -> Computed:
        if isinstance(indices, Computed):
            raise Unsupported(CUTS)
        if not indices.size:
            raise Unsupported("to pick nothing")
        x.go_along([axis])
        limits.ENTRIES.check(math.prod(x.shape) // x.shape[axis] * indices.size)
        places = np.take(np.arange(math.prod(x.shape)).reshape(x.shape), indices, axis)
        batch = x.batch
        if batch is not None and batch + len(x.shape) < axis % len(x.shape):
            batch += len(x.shape) - places.ndim
        return self._as(self._picked(x, np.ravel(places), self._where), places.shape, batch)

    # Along axes

    def _reduced(self, name: str, x: Computed, axes: Any = None, **how: Any) -> Computed:
        axes = [] if axes is None else [int(axis) % len(x.shape) for axis in axes]
        if not axes and how.get("noop_with_empty_axes"):
            return x
        axes, rank = axes or list(range(len(x.shape))), len(x.shape)
        if rank == 4 and sorted(axes) == [2, 3]:  # over a whole image
            (x,) = self._layer("pool", x)
        x.go_along(axes)
        shape = shapes.reduced(x.shape, axes, bool(how.get("keepdims", 1)))
        along, batch = tuple(axis - rank for axis in axes), x.batch
        if batch is not None and len(shape) < rank:
            batch += sum(axis > batch for axis in along)
        formula = self._whole(x) if 0 in axes else self._formula(x)
        return self._as(array(name, formula, axis=along if along[1:] else along[0]), shape, batch)

    def GlobalAveragePool(self, x: Computed) -> Computed:
        return self._reduced("mean", x, range(2, len(x.shape)))

    def GlobalMaxPool(self, x: Computed) -> Computed:
        return self._reduced("max of", x, range(2, len(x.shape)))

    def Softmax(self, x: Computed, axis: int | None = None) -> Computed:
        rank = len(x.shape)
        axis = ((1 if self._opset < 13 else -1) if axis is None else axis) % rank
        x.go_along([axis] if self._opset >= 13 else range(axis, rank))
        if self._opset >= 13 and math.prod(x.shape[axis + 1 :]) > 1:
            order = [*range(axis), rank - 1, *range(axis + 1, rank - 1), axis]
            return self.Transpose(self.Softmax(self.Transpose(x, order)), order)
        rows = own((*x.shape[:axis], math.prod(x.shape[axis:])))
        return self._then(x, array("softmax", self._reshaped(self._formula(x), rows or (1,))))

    def LogSoftmax(self, x: Computed, axis: int | None = None) -> Computed:
        if axis not in (None, -1, len(x.shape) - 1) or (
            axis is None and self._opset < 13 and x.shape[2:]
        ):
            raise Unsupported("along another axis than the last")
        x.go_along([-1])
        z = self._formula(x := self._kept(x))
        below = apply("+", z, -array("max of", z, axis=-1))
        self._node = self._fresh("node")
        return self._then(x, below - apply("log", array("sum", apply("exp", below), axis=-1)))

    # Products

    def MatMul(self, a: Any, b: Any) -> Computed:
        a, b = self._layer("product", a, b)
        for x, summed in ((a, -1), (b, -min(2, len(b.shape)))):
            if isinstance(x, Computed):
                x.go_along([summed])
        shape, batch = ARRAY_OPERATIONS["@"].shape(a.shape, b.shape), shared_batch((a, b), 2)
        if batch is not None and batch < -1 and 1 in (len(a.shape), len(b.shape)):
            batch += 1  # a vector leaves no axis in place of the one that it sums over
        left = self._param(a, own(a.shape) or (1,), "W")
        right = self._param(b, own(b.shape) if b.shape[2:] else b.shape, "W")
        return self._as(array("@", left, right), shape, batch)

    def Gemm(self, a: Any, b: Any, c: Any = None, **how: Any) -> Any:
        alpha, beta = how.get("alpha", 1), how.get("beta", 1)
        if how.get("transA") or not isinstance(a, Computed) or isinstance(b, Computed):
            a, b = (self._turned(x) if how.get(f"trans{k}") else x for x, k in ((a, "A"), (b, "B")))
            product = self.MatMul(a, b)
        else:
            a.go_along([-1])
            (a,), shape = self._layer("dense", a), b.shape if how.get("transB") else b.shape[::-1]
            operands = [self._formula(a), self._param(b, shape, "W", not how.get("transB"))]
            is_bias = isinstance(c, np.ndarray) and c.shape in (shape[:1], (1, shape[0]))
            if is_bias and alpha == beta == 1:
                operands, c = [*operands, self._param(c, shape[:1], "b")], None
            product = self._as(array("dense", *operands), (a.shape[0], shape[0]), a.batch)
        product = self._times(alpha, product)
        return product if c is None else self._entry_by_entry("+", product, self._times(beta, c))

    def _turned(self, x: Any) -> Any:
        return self.Transpose(x) if isinstance(x, Computed) else self._moved("Transpose", x)

    # Windows

    def Pad(
        self, x: Computed, pads: Any, constant: Any = None, axes: Any = None, **how: Any
    ) -> Any:
        pairs = list(zip(pads[: len(pads) // 2], pads[len(pads) // 2 :], strict=True))
        is_zeros = how.get("mode", b"constant") == b"constant" and not (
            constant or how.get("value")
        )
        if not any(pads):
            return x
        if not is_zeros or axes is not None or any(map(any, pairs[:2])) or min(pads) < 0:
            raise Unsupported("as anything but zeros round an image")
        both = np.array(pairs[2:]) + (x.padding or 0)  # with that of an earlier Pad
        return x._replace(padding=tuple(map(tuple, both.tolist())))

    def _window(self, x: Computed, size: Sequence[int], how: dict[str, Any]) -> dict[str, Any]:
        """The options of a window, as a net writes them."""
        x.go_along(range(1, len(x.shape)))
        if how.get("group", 1) != 1 or set(how.get("dilations", [1])) != {1}:
            raise Unsupported("with groups or dilations")
        axes, image = len(size), x.shape[2:]
        stride, pads = how.get("strides", [1] * axes), how.get("pads", [0] * 2 * axes)
        pairs = []
        for i, (length, window, step) in enumerate(zip(image, size, stride, strict=True)):
            before, after = pads[i], pads[axes + i]
            if (way := how.get("auto_pad", b"NOTSET")).startswith(b"SAME"):
                total = max(0, (-(-length // step) - 1) * step + window - length)
                before = total // 2 if way == b"SAME_UPPER" else total - total // 2
                after = total - before
            more = -(length + before + after - window) % step
            if how.get("ceil_mode") and after + more < window:
                after += more
            earlier = x.padding[i] if x.padding else (0, 0)
            pairs.append((before + earlier[0], after + earlier[1]))
        is_even = all(before == after for before, after in pairs)
        padding = _short([before for before, _ in pairs]) if is_even else tuple(pairs)
        return {"stride": _short(stride), "padding": padding}

    def _sliding(self, name: str, x: Computed, operands: list[Formula], **options: Any) -> Computed:
        usual = {"stride": options.get("size", 1), "padding": 0}
        said = {option: value for option, value in options.items() if value != usual.get(option)}
        formula = array(name, x.formula, *operands, **said)
        shape = settled(formula, self.shapes).shape
        return self._as(formula, (1, *shape) if x.shape[0] == 1 else shape, x.batch)

    def Conv(self, x: Computed, W: Any, b: Any = None, **how: Any) -> Computed:
        (x,) = self._layer("conv", x)
        options, weights = self._window(x, W.shape[2:], how), [self._param(W, W.shape, "W")]
        if b is not None:
            weights.append(self._param(b, b.shape, "b"))
        return self._sliding("conv", x, weights, **options)

    def _pool(self, name: str, x: Computed, kernel_shape: list[int], **how: Any) -> Computed:
        if len(kernel_shape) > 2:
            raise Unsupported("on more than two axes")
        (x,), size = self._layer("pool", x), tuple(kernel_shape)
        options = self._window(x, size, how)
        return self._sliding(name, x, [], size=_short(size) if size[1:] else size, **options)

    def MaxPool(self, x: Computed, **how: Any) -> Computed:
        x.refuse_padding()
        return self._pool("maxpool", x, **how)

    def AveragePool(self, x: Computed, count_include_pad: int = 0, **how: Any) -> Computed:
        """netlang counts all padding as zeros. Where the model does not, that is made up for."""
        pooled = self._pool("avgpool", x, **how)
        size = tuple(how["kernel_shape"])
        counted = (
            self._window(x, size, how | {"ceil_mode": 0})["padding"]
            if count_include_pad
            else x.padding or 0
        )
        stride, padding = (self._window(x, size, how)[key] for key in ("stride", "padding"))
        stride = shapes.for_each_axis(stride, len(size), "stride", 1)
        inner, outer = (
            np.array(shapes.padding_for(each, size, stride)) for each in (counted, padding)
        )
        if (inner == outer).all():
            return pooled
        ones = np.ones(np.add(x.shape[2:], inner.sum(axis=1)))
        shares = avgpool(ones, size, stride, (outer - inner).tolist())
        return pooled._replace(formula=apply("/", pooled.formula, tensor_of(shares, shares.shape)))

    # Normalising

    def BatchNormalization(
        self, x: Computed, *numbers: Any, epsilon: float = 1e-5, **how: Any
    ) -> Computed:
        self._check_inference(how.get("training_mode"), how.get("is_test", 0))
        if len(x.shape) < 2:
            raise Unsupported("on a tensor that has no channels")
        x.go_along([1])
        scale, shift, mean, variance = numbers
        shape, z = (x.shape[1], *[1] * len(x.shape[2:])), self._formula(self._layer("norm", x)[0])
        if not (is_filled(mean) and is_filled(variance) and mean.flat[0] == variance.flat[0] != 1):
            spread = apply("sqrt", tensor_of(variance, shape) + single(epsilon))
            z = apply("+", z, -tensor_of(mean, shape)) / spread
        scaled = apply("*", self._param(scale, shape, "scale"), z)
        return self._then(x, scaled + self._param(shift, shape, "shift"))

    def LayerNormalization(
        self, x: Computed, scale: Any, shift: Any = None, axis: int = -1, **how: Any
    ) -> Computed:
        along = tuple(range(axis % len(x.shape) - len(x.shape), 0))
        x.go_along(along)
        x, options = self._kept(x), {"axis": along if along[1:] else -1}
        z = self._whole(x) if len(along) == len(x.shape) else self._formula(x)
        self._node = self._fresh("norm")
        spread = apply("sqrt", array("var", z, **options) + single(how.get("epsilon", 1e-5)))
        found = self._param(scale, scale.shape, "scale")
        found = apply("*", found, apply("+", z, -array("mean", z, **options)) / spread)
        return self._then(
            x, found if shift is None else found + self._param(shift, shift.shape, "shift")
        )

    # scikit-learn's scalers, and the classes that it gives beside the scores

    def Scaler(self, x: Computed, offset: Any = 0.0, scale: Any = 1.0) -> Computed:
        if len(x.shape) > 2:
            raise Unsupported("on more than two axes")
        shifted = self.Sub(x, np.array(offset, np.float32))
        return self._entry_by_entry("*", shifted, np.array(scale, np.float32))

    def ArgMax(self, x: Computed, axis: int = 0, **_: Any) -> Decision:
        x.go_along([axis])
        if x.shape[axis] != math.prod(x.shape):
            raise Unsupported("over a part of a layer")
        return Decision(x)

    def Binarizer(self, x: Computed, threshold: float = 0.0) -> Decision:
        x = self._kept(x)
        self._node = ""
        return Decision(x, bits=self._entry_by_entry(">", x, np.float32(threshold)))

    def ArrayFeatureExtractor(self, x: Computed, columns: Array) -> Computed:
        if len(x.shape) == 1:
            x = self._in_shape(x, (1, *x.shape_for(self._rows)))
        return self.Gather(x, np.ravel(columns), axis=-1)

    def ZipMap(self, x: Computed, **_: Any) -> Computed:
        return x


_FAULTS = ValueError, TypeError, IndexError, KeyError, AttributeError, OverflowError
_KEEP_A_DECISION = (*RESHAPES, "Identity", "Cast")
_LARGEST = np.finfo(np.float32).max


def _decided(x: Any) -> Any:
    if not isinstance(x, Decision):
        return x
    if x.bits is None:
        raise Unsupported("on what ArgMax gives")
    return x.bits


def _with_classes(classes: Array, picks: Decision) -> Decision:
    if picks.bits is not None or picks.classes or not isinstance(classes, np.ndarray):
        raise Unsupported(CUTS)
    names = (name if isinstance(name, str) else f"y{name}" for name in classes.ravel().tolist())
    return picks._replace(classes=tuple(names))


def _attributes(node: onnx.NodeProto) -> dict[str, Any]:
    found = {each.name: helper.get_attribute_value(each) for each in node.attribute}
    return {
        x: numpy_helper.to_array(v) if isinstance(v, TensorProto) else v for x, v in found.items()
    }


def _short(lengths: Sequence[int]) -> Any:
    return lengths[0] if len(set(lengths)) == 1 else tuple(lengths)
