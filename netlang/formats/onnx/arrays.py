"""A model of convolutions, attention and their kin, as the equations of a net of arrays.

A net takes one example, so the first axis of a tensor is left off wherever its length is 1.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from netlang import limits
from netlang.errors import NetlangError, error
from netlang.formats.onnx.operators import (
    ACROSS_ROWS,
    FLOATS,
    MOVES,
    ON_SIZES,
    SOME_ROWS,
    Array,
    Unsupported,
)
from netlang.formats.onnx.operators import ACTIVATIONS as NAMED_ALIKE
from netlang.language import statements as st
from netlang.maths import shapes
from netlang.maths.activations import ACTIVATIONS
from netlang.maths.array_functions import avgpool
from netlang.maths.arrays import ARRAY_OPERATIONS, array, last_two_swapped
from netlang.maths.formula import (
    Formula,
    Operation,
    Shape,
    Tensor,
    Variable,
    apply,
    names_in,
    substituted,
)
from netlang.maths.numbers import exact
from netlang.maths.primitives import if_
from netlang.maths.shaping import settled

FAR = 1e38  # stands for ∞, which is only ever a mask
ARITHMETIC = {
    "Add": "+",
    "Sum": "+",
    "Mul": "*",
    "Div": "/",
    "Pow": "^",
    "Max": "max",
    "Min": "min",
}
ARITHMETIC |= {"Greater": ">", "GreaterOrEqual": ">=", "Less": "<", "LessOrEqual": "<="}
ARITHMETIC |= {"Equal": "==", "Neg": "-", "Not": "not", "Where": "if"}
REDUCTIONS = {
    "ReduceSum": "sum",
    "ReduceMean": "mean",
    "ReduceMax": "max of",
    "ReduceMin": "min of",
}
RESHAPES = ("Reshape", "Flatten", "Squeeze", "Unsqueeze")
# These serve only to work out a shape or a mask, and are refused on anything but constants.
ON_CONSTANTS = ("Constant", "Gather", "Slice", "Expand", "Trilu", "Mod", "Reciprocal")


class Computed(NamedTuple):
    """A tensor that depends on the input."""

    formula: Formula
    shape: Shape  # as the model has it
    node: str = ""  # the name that it will get, once it holds a layer
    padding: shapes.Padding = ()  # of zeros, which the window that follows must take over


def own(shape: Sequence[int]) -> Shape:
    return tuple(map(int, shape[1:] if shape[:1] == (1,) else shape))


class Graph:
    """A method with a capital is an operator, and takes its inputs and attributes."""

    def __init__(self, model: onnx.ModelProto, has_batch: bool) -> None:
        """With `has_batch`, the first axis counts any number of examples, which must not mix."""
        self.has_batch = has_batch
        self.model, self.opset = model, opset_of(model)
        self.equations: dict[str, Formula] = {}
        self.params: dict[str, Tensor] = {}
        self.shapes: dict[str, Shape] = {}
        self._numbers = Counter[str]()
        self._learnt: dict[int, Array] = {}  # the initializers, by identity
        self._named: dict[tuple[int, Shape], Variable] = {}
        self._sizes: dict[str, Any] = {}  # what comes from Shape, as it is for a larger batch
        self._node = ""  # that the operator at work belongs to

    @classmethod
    def knows(cls, operator: str) -> bool:
        tables = (*ARITHMETIC, *REDUCTIONS, *RESHAPES, *NAMED_ALIKE, *ON_CONSTANTS)
        return operator in tables or (operator[:1].isupper() and hasattr(cls, operator))

    def statements(self, inputs: dict[str, Shape]) -> Iterator[st.Statement]:
        graph = self.model.graph
        values: dict[str, Any] = {x.name: numpy_helper.to_array(x) for x in graph.initializer}
        self._learnt = {id(value): value for value in values.values()}
        for name, (tensor, shape) in zip(_numbered("X", len(inputs)), inputs.items(), strict=True):
            settings: st.Settings = {"shape": list(own(shape) or (1,))}
            self.shapes[name] = own(shape) or (1,)
            values[tensor] = self._as(Variable(name), shape)
            yield st.Declare(st.Name("input"), st.names([name]), st.attributes(settings))
        uses = Counter(x for node in graph.node if node.op_type != "Shape" for x in node.input)
        uses.update(end.name for end in graph.output)
        for node in graph.node:
            try:
                given = [values[x] if x else None for x in node.input]
                found = self._result(node, given)
                if self.has_batch:
                    self._with_more_rows(node, given, found)
            except (Unsupported, NetlangError, ValueError, TypeError, IndexError, KeyError) as how:
                where = f"{node.op_type} '{node.name or node.output[0]}'"
                raise Unreadable(where, how) from None
            is_shared = isinstance(found, Computed) and uses[node.output[0]] > 1
            values[node.output[0]] = self._kept(found) if is_shared else found
        outputs = _numbered("y", len(graph.output))
        for name, end in zip(outputs, graph.output, strict=True):
            if not isinstance(value := values.get(end.name), Computed):
                raise error(f"the output '{end.name}' does not depend on the input")
            self.equations[name] = self._renamed(value, name)
        yield st.Declare(st.Name("output"), st.names(outputs))
        used = {name for formula in self.equations.values() for name in names_in(formula)}
        yield from (st.Param(st.Name(x), each) for x, each in self.params.items() if x in used)
        yield from (st.Equation(st.names([x]), st.Term(f)) for x, f in self.equations.items())

    def _renamed(self, output: Computed, name: str) -> Formula:
        """An output's own weights are called after it."""
        formula = self._formula(output)
        for old in (
            x for x in names_in(formula) if output.node and x.startswith(f"{output.node}.")
        ):
            if not any(old in names_in(other) for other in self.equations.values()):
                new = name + old.removeprefix(output.node)
                self.params[new] = self.params[old]
                formula = substituted(formula, {old: Variable(new)})
        return formula

    def _result(self, node: onnx.NodeProto, inputs: list[Any]) -> Any:
        operator = node.op_type
        how = attributes_of(node)
        computed = [each for each in inputs if isinstance(each, Computed)]
        self._node = next((each.node for each in reversed(computed) if each.node), "")
        if not computed and operator not in ("ConstantOfShape", "Identity"):
            return self._folded(node, inputs, how)
        if operator == "BatchNormalization" and any(node.output[1:]):
            raise Unsupported("in training mode")
        if operator in ON_CONSTANTS:
            raise Unsupported("on a computed value, and a net cannot cut an array up")
        if operator in RESHAPES:
            x = self._ended(inputs[0])
            shape = MOVES[operator](np.broadcast_to(0, x.shape), *inputs[1:], **how).shape
            return self._as(self._formula(x), shape)
        if operator in REDUCTIONS:
            return self._reduced(REDUCTIONS[operator], *inputs, **how)
        if operator in NAMED_ALIKE:
            return self._entry_by_entry(ACTIVATIONS[NAMED_ALIKE[operator]].function, *inputs)
        if operator in ARITHMETIC:
            return self._entry_by_entry(ARITHMETIC[operator], *inputs, **how)
        return getattr(self, operator)(*inputs, **how)

    def _with_more_rows(self, node: onnx.NodeProto, inputs: list[Any], found: Any) -> None:
        """A larger batch may only make the first axis longer, and change nothing else."""
        how = attributes_of(node)
        others = [self._sizes.get(name, x) for name, x in zip(node.input, inputs, strict=True)]
        wide = [_widened(x) if isinstance(x, Computed) else x for x in others]
        if node.op_type == "Shape" and isinstance(inputs[0], Computed):
            self._sizes[node.output[0]] = self.Shape(wide[0], **how)
        elif not isinstance(found, Computed):
            if self._sizes.keys() & node.input:
                self._sizes[node.output[0]] = self._result(node, others)
        elif node.op_type in RESHAPES:
            if MOVES[node.op_type](*wide, **how).shape != _widened(found).shape:
                raise Unsupported(ACROSS_ROWS)
        elif not all(a is b or np.array_equal(a, b) for a, b in zip(inputs, others, strict=True)):
            raise Unsupported(ON_SIZES)

    def _folded(self, node: onnx.NodeProto, inputs: list[Any], how: dict[str, Any]) -> Any:
        if node.op_type in MOVES:  # which keeps an array that is filled with one number a view
            found = MOVES[node.op_type](*inputs, **how)
            if id(inputs[0]) in self._learnt:
                self._learnt[id(found)] = found
            return found
        if node.op_type == "Constant":
            return np.asarray(*how.values())
        if node.op_type not in (
            *ARITHMETIC,
            *ON_CONSTANTS,
            "Sub",
            "Sqrt",
            "Cast",
            "Concat",
            "Shape",
        ):
            raise Unsupported("on constants alone")
        from onnx.reference import ReferenceEvaluator

        sizes = [np.size(each) for each in inputs if each is not None]
        if node.op_type in ARITHMETIC or node.op_type in ("Sub", "Mod"):
            sizes = [math.prod(np.broadcast_shapes(*map(np.shape, inputs)))]
        if node.op_type == "Expand":
            sizes = [math.prod(np.broadcast_shapes(inputs[0].shape, tuple(inputs[1])))]
        limits.WEIGHTS.check(sum(sizes))
        given = {name: x for name, x in zip(node.input, inputs, strict=True) if name}
        evaluator = ReferenceEvaluator(node, opsets={"": self.opset})
        with np.errstate(all="ignore"):
            return evaluator.run(None, given)[0]  # type: ignore[index]

    # From tensors to formulas

    def _as(self, formula: Formula, shape: Sequence[int]) -> Computed:
        """A result, with the axes that the net gives a tensor of this shape."""
        whole = tuple(map(int, shape))
        return Computed(self._reshaped(formula, own(whole)), whole, self._node)

    def _reshaped(self, formula: Formula, shape: Shape) -> Formula:
        if isinstance(formula, Operation) and formula.operator in ("reshape", "flatten"):
            formula = formula.operands[0]
        if settled(formula, self.shapes).shape == shape:
            return formula
        if not shape:
            return array("sum", formula)
        return array("reshape", formula, shape=shape) if shape[1:] else array("flatten", formula)

    def _whole(self, x: Any) -> Formula:
        """With all the axes that the model gives it."""
        return self._reshaped(self._formula(x), x.shape)

    def _formula(self, x: Any, letter: str = "c") -> Formula:
        if isinstance(x, Computed):
            if x.padding:
                raise Unsupported("after a Pad, which only a Conv or an AveragePool can follow")
            return x.formula
        if x.size == 1:
            return exact(np.clip(x, -FAR, FAR).ravel()[0] if x.dtype.kind == "f" else int(x.item()))
        shape = own(x.shape)
        return self._param(x, shape, letter) if id(x) in self._learnt else _tensor(x, shape)

    def _param(self, x: Any, shape: Shape, letter: str, is_turned: bool = False) -> Formula:
        if isinstance(x, Computed):
            return self._reshaped(self._formula(x), shape)
        if (id(x), shape) not in self._named or is_turned:
            self._node = self._node or self._fresh("node")
            self._numbers[f"{self._node}.{letter}"] += 1
            count = self._numbers[f"{self._node}.{letter}"]
            name = f"{self._node}.{letter}{count if count > 1 else ''}"
            is_left_out = is_filled(x) and x.flat[0] not in (0, 1)
            self.params[name] = (
                Tensor(shape) if is_left_out else _tensor(x.T if is_turned else x, shape)
            )
            self.shapes[name], self._learnt[id(x)] = shape, x
            if is_turned:
                return Variable(name)
            self._named[id(x), shape] = Variable(name)
        return self._named[id(x), shape]

    def _fresh(self, kind: str) -> str:
        self._numbers[kind] += 1
        return f"{kind}{self._numbers[kind]}"

    def _kept(self, x: Computed) -> Computed:
        """As a node of its own."""
        if isinstance(x.formula, Variable):
            return x
        name = x.node or self._fresh("node")
        self.equations[name], self.shapes[name] = x.formula, own(x.shape)
        return x._replace(formula=Variable(name), node="")

    def _ended(self, x: Computed) -> Computed:
        """A layer keeps its own shape, so whatever moves its entries belongs to the next node."""
        self._node = ""
        return self._kept(x) if x.node else x

    def _layer(self, kind: str, *inputs: Any) -> list[Any]:
        """Begins a node. What comes before it has one of its own, if it holds a layer."""
        kept = [self._kept(x) if isinstance(x, Computed) and x.node else x for x in inputs]
        self._node = self._fresh(kind)
        return kept

    def _entry_by_entry(self, operator: Any, *inputs: Any) -> Computed:
        computed = [x for x in inputs if isinstance(x, Computed)]
        if sum(bool(x.node) for x in computed) > 1 or (operator == "+" and computed[1:]):
            inputs = tuple(self._layer("add" if operator == "+" else "node", *inputs))
        shape = self._broadcast(*inputs)
        letter = "b" if operator == "+" else "c"
        operands = tuple(self._formula(x, letter) for x in inputs)
        return self._as(Operation(operator, operands), shape)

    def _along(self, x: Any, axes: Iterable[int]) -> None:
        """An operation goes along these axes of x."""
        if self.has_batch and any(axis % len(x.shape) == 0 for axis in axes):
            raise Unsupported(ACROSS_ROWS)

    def _broadcast(self, *inputs: Any) -> tuple[int, ...]:
        shape = np.broadcast_shapes(*(x.shape for x in inputs))
        for x in (x for x in inputs if isinstance(x, Computed)):
            self._along(x, [0] if len(x.shape) < len(shape) or x.shape[:1] != shape[:1] else [])
        return shape

    def _then(self, x: Computed, formula: Formula) -> Computed:
        return self._as(formula, x.shape)

    # The operators

    def Identity(self, x: Any) -> Any:
        return x

    def Dropout(self, x: Any, ratio: Any = None, training: Any = False, **how: Any) -> Any:
        if training or (self.opset < 7 and not how.get("is_test")):
            raise Unsupported("in training mode")
        return x

    def Cast(self, x: Computed, to: int, **_: Any) -> Computed:
        if to not in FLOATS:
            raise Unsupported(f"to round values to {TensorProto.DataType.Name(to).lower()}")
        return x

    def Shape(self, x: Computed, start: int = 0, end: int | None = None) -> Array:
        return np.array(x.shape, np.int64)[start:end]

    def ConstantOfShape(self, shape: Array, value: Any = None) -> Array:
        fill = np.float32(0) if value is None else value.ravel()[0]
        return np.broadcast_to(fill, shapes.checked(tuple(shape.tolist())))

    def Sub(self, a: Any, b: Any) -> Computed:
        if isinstance(a, Computed) and isinstance(b, Computed) and a.node and b.node:
            a, b = self._layer("node", a, b)
        difference = apply("+", self._formula(a), apply("-", self._formula(b)))
        return self._as(difference, self._broadcast(a, b))

    def LeakyRelu(self, x: Computed, alpha: float = 0.01) -> Computed:
        z = self._formula(x := self._kept(x))
        self._node = self._fresh("leaky")
        return self._then(x, if_(apply(">", z, 0), z, apply("*", exact(np.float32(alpha)), z)))

    def Elu(self, x: Computed, alpha: float = 1.0) -> Computed:
        if alpha != 1:
            raise Unsupported("with an alpha other than 1")
        return self._entry_by_entry(ACTIVATIONS["elu"].function, x)

    def Gelu(self, x: Computed, approximate: bytes = b"none") -> Computed:
        if approximate != b"none":
            raise Unsupported("in its approximation by tanh")
        return self._entry_by_entry(ACTIVATIONS["gelu"].function, x)

    def Clip(self, x: Computed, min: Any = None, max: Any = None) -> Computed:
        for operator, bound in (("max", min), ("min", max)):
            if bound is not None:
                x = self._entry_by_entry(operator, x, np.asarray(bound, np.float32))
        return x

    def Transpose(self, x: Computed, perm: Sequence[int] | None = None) -> Computed:
        axes = tuple(reversed(range(len(x.shape))) if perm is None else perm)
        self._along(x, [0] if axes[0] else [])
        shape, formula = [x.shape[axis] for axis in axes], self._formula(self._ended(x))
        if own(x.shape) != x.shape:
            axes = tuple(axis - 1 for axis in axes if axis)
        if list(axes) != sorted(axes):
            options = {} if axes == last_two_swapped(len(axes)) else {"axes": axes}
            formula = array("transpose", formula, **options)
        return self._as(formula, shape)

    def Concat(self, *parts: Any, axis: int) -> Computed:
        kept, shape = self._layer("concat", *parts), list(parts[0].shape)
        shape[axis] = sum(part.shape[axis] for part in parts)
        axis %= len(shape)
        self._along(parts[0], [axis])
        is_short = shape[0] == 1
        formulas = (
            self._reshaped(self._formula(x), own(x.shape) if is_short else x.shape) for x in kept
        )
        return self._as(array("concat", *formulas, axis=axis - is_short), shape)

    def _reduced(self, name: str, x: Computed, axes: Any = None, **how: Any) -> Computed:
        axes = [] if axes is None else [int(axis) % len(x.shape) for axis in axes]
        if not axes and how.get("noop_with_empty_axes"):
            return x
        axes, rank = axes or list(range(len(x.shape))), len(x.shape)
        if rank == 4 and sorted(axes) == [2, 3]:  # over a whole image
            (x,) = self._layer("pool", x)
        self._along(x, axes)
        shape = shapes.reduced(x.shape, axes, bool(how.get("keepdims", 1)))
        along = tuple(axis - rank for axis in axes)
        formula = self._whole(x) if 0 in axes else self._formula(x)
        return self._as(array(name, formula, axis=along if along[1:] else along[0]), shape)

    def GlobalAveragePool(self, x: Computed) -> Computed:
        return self._reduced("mean", x, range(2, len(x.shape)))

    def GlobalMaxPool(self, x: Computed) -> Computed:
        return self._reduced("max of", x, range(2, len(x.shape)))

    def Softmax(self, x: Computed, axis: int | None = None) -> Computed:
        rank = len(x.shape)
        axis = ((1 if self.opset < 13 else -1) if axis is None else axis) % rank
        self._along(x, [axis])
        if self.opset >= 13 and math.prod(x.shape[axis + 1 :]) > 1:
            order = [*range(axis), rank - 1, *range(axis + 1, rank - 1), axis]
            return self.Transpose(self.Softmax(self.Transpose(x, order)), order)
        rows = own((*x.shape[:axis], math.prod(x.shape[axis:])))
        return self._then(x, array("softmax", self._reshaped(self._formula(x), rows or (1,))))

    def LogSoftmax(self, x: Computed, axis: int | None = None) -> Computed:
        if axis not in (None, -1, len(x.shape) - 1) or (
            axis is None and self.opset < 13 and x.shape[2:]
        ):
            raise Unsupported("along another axis than the last")
        z = self._formula(x := self._kept(x))
        below = apply("+", z, -array("max of", z, axis=-1))
        self._node = self._fresh("node")
        return self._then(x, below - apply("log", array("sum", apply("exp", below), axis=-1)))

    def MatMul(self, a: Any, b: Any) -> Computed:
        a, b = self._layer("product", a, b)
        for x, summed in ((a, -1), (b, -min(2, len(b.shape)))):
            self._along(x, [summed] if isinstance(x, Computed) else [])
        shape = ARRAY_OPERATIONS["@"].shape(a.shape, b.shape)
        left = self._param(a, own(a.shape) or (1,), "W")
        right = self._param(b, own(b.shape) if b.shape[2:] else b.shape, "W")
        return self._as(array("@", left, right), shape)

    def Gemm(self, a: Any, b: Any, c: Any = None, **how: Any) -> Computed:
        if how.get("transA") or not isinstance(a, Computed) or isinstance(b, Computed):
            raise Unsupported("on anything but rows of values and a matrix of weights")
        (a,), shape = self._layer("dense", a), b.shape if how.get("transB") else b.shape[::-1]
        operands = [self._formula(a), self._param(b, shape, "W", not how.get("transB"))]
        alpha, beta = (exact(np.float32(how.get(name, 1))) for name in ("alpha", "beta"))
        if c is not None and c.shape in (shape[:1], (1, shape[0])) and alpha == beta == 1:
            operands, c = [*operands, self._param(c, shape[:1], "b")], None
        total: Formula = array("dense", *operands)
        total = total if alpha == 1 else apply("*", alpha, total)
        if c is not None:
            total = apply("+", total, apply("*", beta, self._formula(c, "b")))
        return self._as(total, (a.shape[0], shape[0]))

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
        return self._as(formula, (1, *shape) if x.shape[0] == 1 else shape)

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
        self._formula(x)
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
        return pooled._replace(formula=apply("/", pooled.formula, _tensor(shares, shares.shape)))

    def BatchNormalization(
        self, x: Computed, *numbers: Any, epsilon: float = 1e-5, **how: Any
    ) -> Computed:
        if how.get("training_mode") or (self.opset < 7 and not how.get("is_test")):
            raise Unsupported("in training mode")
        scale, shift, mean, variance = numbers
        shape, z = (x.shape[1], *[1] * len(x.shape[2:])), self._formula(self._layer("norm", x)[0])
        if not (is_filled(mean) and is_filled(variance) and mean.flat[0] == variance.flat[0] != 1):
            spread = apply("sqrt", _tensor(variance, shape) + exact(np.float32(epsilon)))
            z = apply("+", z, -_tensor(mean, shape)) / spread
        scaled = apply("*", self._param(scale, shape, "scale"), z)
        return self._then(x, scaled + self._param(shift, shape, "shift"))

    def LayerNormalization(
        self, x: Computed, scale: Any, shift: Any = None, axis: int = -1, **how: Any
    ) -> Computed:
        along = tuple(range(axis % len(x.shape) - len(x.shape), 0))
        x, options = self._kept(x), {"axis": along if along[1:] else -1}
        z, self._node = (
            self._whole(x) if len(along) == len(x.shape) else self._formula(x),
            self._fresh("norm"),
        )
        spread = apply(
            "sqrt", array("var", z, **options) + exact(np.float32(how.get("epsilon", 1e-5)))
        )
        found = self._param(scale, scale.shape, "scale")
        found = apply("*", found, apply("+", z, -array("mean", z, **options)) / spread)
        return self._then(
            x, found if shift is None else found + self._param(shift, shift.shape, "shift")
        )


class Unreadable(Exception):
    """An operator, and the fault that it met."""


def opset_of(model: onnx.ModelProto) -> int:
    return next((each.version for each in model.opset_import if each.domain in ("", "ai.onnx")), 13)


def attributes_of(node: onnx.NodeProto) -> dict[str, Any]:
    found = {each.name: helper.get_attribute_value(each) for each in node.attribute}
    return {
        x: numpy_helper.to_array(v) if isinstance(v, TensorProto) else v for x, v in found.items()
    }


def _widened(x: Computed) -> Any:
    """A stand-in with its shape in a batch of several rows."""
    if not x.shape:
        raise Unsupported(ACROSS_ROWS)
    return np.broadcast_to(0, (SOME_ROWS * x.shape[0], *x.shape[1:]))


def is_filled(x: Any) -> bool:
    """With one number, as the weights of a model are that is published without them."""
    return isinstance(x, np.ndarray) and x.size > 1 and not any(x.strides)


def _tensor(x: Array, shape: Shape) -> Tensor:
    limits.HELD.check(x.size)
    if np.isnan(x).any():
        raise error("this model has weights that are nan", hint="train it again")
    return Tensor(shape, np.clip(x, -FAR, FAR).ravel() if x.dtype.kind == "f" else x.ravel() + 0)


def _short(lengths: Sequence[int]) -> Any:
    return lengths[0] if len(set(lengths)) == 1 else tuple(lengths)


def _numbered(stem: str, count: int) -> list[str]:
    return [stem] if count == 1 else [f"{stem}{number}" for number in range(1, count + 1)]
