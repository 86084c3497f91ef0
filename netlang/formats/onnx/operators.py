"""ONNX's operators, run on one symbolic row. Each activation makes a layer of neurons."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper

from netlang import limits
from netlang.maths.activations import ACTIVATIONS as NATIVE

# Tensors whose entries are weighted sums of a net's nodes, so that scalings fold into weights.

Array = NDArray[Any]


ACROSS_ROWS = "across the rows of a batch"
ON_SIZES = "on the size of a tensor"
SOME_ROWS = 7  # stands for a batch of any size


class Unsupported(Exception):
    """A known operator, used in a way that no multilayer perceptron does."""


class Sums(NamedTuple):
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

    def is_same(self, other: "Sums") -> bool:
        return (
            (self.shape, self.batch) == (other.shape, other.batch)
            and np.array_equal(self.nodes, other.nodes)
            and np.array_equal(self.weights, other.weights)
            and np.array_equal(self.bias, other.bias)
        )

    def flat(self) -> "Sums":
        return self.picked(self.positions().ravel())

    def picked(self, positions: Array, batch: int | None = None) -> "Sums":
        """Whatever reshapes, reorders or repeats an array of positions does the same to this."""
        if batch is not None and np.shape(positions)[batch] != 1:
            raise Unsupported(ACROSS_ROWS)
        flat = np.ravel(positions)
        limits.WEIGHTS.check(len(flat) * (len(self.nodes) if self.is_mixed else 1))
        nodes = self.nodes if self.is_mixed else self.nodes[flat]
        return Sums(nodes, self.weights[flat], self.bias[flat], np.shape(positions), batch)

    def moved(self, move: Callable[[Array], Array], rows: int) -> "Sums":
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

    def scaled(self, factor: Array | float = 1, shift: Array | float = 0) -> "Sums":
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

    def mixed(self, matrix: Array, shape: tuple[int, ...], batch: int | None) -> "Sums":
        """`matrix @ self`, for one that is not mixed yet."""
        nodes, columns = np.unique(self.nodes, return_inverse=True)
        weights = np.zeros((len(nodes), len(matrix)))
        np.add.at(weights, columns, (matrix * self.weights).T)
        return Sums(nodes, weights.T, matrix @ self.bias, shape, batch)


def _along(axis: int, numbers: Array) -> Array:
    return numbers.reshape(-1, *[1] * (-axis - 1))


def _shared_batch(parts: Sequence[Sums]) -> int | None:
    if any(part.batch != parts[0].batch for part in parts):
        raise Unsupported(ACROSS_ROWS)
    return parts[0].batch


def of_nodes(nodes: Array, shape: tuple[int, ...], batch: int | None) -> Sums:
    return Sums(nodes, np.ones(len(nodes)), np.zeros(len(nodes)), shape, batch)


def added(left: Sums, right: Sums) -> Sums:
    batch = _shared_batch([left, right])
    left, right = left.scaled(shift=np.zeros(right.shape)), right.scaled(shift=np.zeros(left.shape))
    nodes = np.union1d(left.nodes, right.nodes)
    weights = left.matrix(nodes) + right.matrix(nodes)
    return Sums(nodes, weights, left.bias + right.bias, left.shape, batch)


def joined(parts: Sequence[Sums], join: Callable[[list[Array]], Array]) -> Sums:
    nodes, weights = np.concatenate([p.nodes for p in parts]), [p.weights for p in parts]
    limits.WEIGHTS.check(len(nodes))
    if any(part.is_mixed for part in parts):
        nodes = np.unique(nodes)
        weights = [part.matrix(nodes) for part in parts]
    starts = np.cumsum([0, *(len(part.bias) for part in parts)])
    positions = join([p.positions() + start for p, start in zip(parts, starts, strict=False)])
    bias = np.concatenate([part.bias for part in parts])
    whole = Sums(nodes, np.concatenate(weights), bias, bias.shape)
    return whole.picked(positions, _shared_batch(parts))


# The layers of neurons that a model has made so far, as its operators run on a symbolic row.

THRESHOLDS = [name for name, activation in NATIVE.items() if activation.is_threshold]


class ModelLayer(NamedTuple):
    nodes: range
    sums: Sums
    activation: str
    slope: Any = None


class Thresholded(NamedTuple):
    sums: Sums  # it holds where these are above 0
    suffix: str  # "_ge" if it holds at 0 too


class Decision(NamedTuple):
    """The class that the scores pick, which a classifier gives beside them."""

    scores: Sums
    classes: tuple[str, ...] = ()
    bits: Sums | None = None  # where each score is decided by itself


class LayersSoFar:
    def __init__(self, inputs: int, opset: int, rows: int) -> None:
        self.inputs, self.opset, self.rows = inputs, opset, rows
        self.count = inputs  # of the nodes so far
        self.layers: list[ModelLayer] = []
        self.binarized: list[Decision] = []
        self.adds_biases = False  # even if they are all 0

    def move(self, x: Any, move: Callable[[Array], Array]) -> Any:
        if isinstance(x, Decision):
            return x if x.bits is None else x._replace(bits=x.bits.moved(move, self.rows))
        return x.moved(move, self.rows) if isinstance(x, Sums) else move(constant(x))

    def step(self, test: Thresholded) -> Sums:
        return self.layer(test.sums, "step" + test.suffix)

    def is_whole(self, x: Sums) -> bool:
        steps = [n for layer in self.layers if layer.activation in THRESHOLDS for n in layer.nodes]
        return x.is_plain and bool(np.isin(x.nodes, steps).all())

    def layer(self, sums: Any, activation: str, slope: Any = None) -> Sums:
        nodes = range(self.count, self.count + len(varying(sums).bias))
        self.count = nodes.stop
        self.layers.append(ModelLayer(nodes, sums, activation, slope))
        limits.NEURONS.check(self.count - self.layers[0].nodes.start)
        return of_nodes(np.array(nodes), sums.shape, sums.batch)

    def giving(self, x: Sums, activation: str) -> ModelLayer | None:
        """The layer of such neurons whose outputs these are, but for a factor and a shift."""
        for layer in self.layers:
            is_it = layer.activation == activation and np.array_equal(x.nodes, layer.nodes)
            if is_it and not x.is_mixed and x.shape == layer.sums.shape:
                return layer
        return None

    def gated(self, x: Sums, gate: Sums) -> Sums | None:
        """x·sigmoid(x) is a SiLU, and x·(1 + erf(x/√2)) is twice a GELU."""
        layer = self.giving(gate, "sigmoid")
        if layer and not gate.bias.any() and (ratio := ratio_of(x, layer.sums)) is not None:
            return self.layer(layer.sums, "silu").scaled(ratio * gate.weights.reshape(gate.shape))
        layer = self.giving(gate, "erf")
        if layer and (gate.bias == gate.weights).all() and (ratio := ratio_of(layer.sums, x)):
            factor = ratio * np.sqrt(2)
            if np.isclose(factor, round(factor), 1e-7, 0):  # the model has √2 in single precision
                factor = round(factor)
            twice = 2 * gate.weights.reshape(gate.shape)
            return self.layer(x.scaled(factor), "gelu").scaled(twice / factor)
        return None


def ratio_of(low: Sums, high: Sums) -> float | None:
    """The number that `high` must be multiplied by to give `low`, if there is one."""
    if not low._replace(weights=high.weights, bias=high.bias).is_same(high):
        return None
    above, below = (np.append(x.weights, x.bias) for x in (high, low))
    ratio = float(f"{below @ above / (above @ above or 1):.15g}")
    return ratio if np.allclose(below, ratio * above, 1e-12, 0) else None


def constant(x: Any) -> Array:
    if not isinstance(x, np.ndarray | np.generic):
        raise Unsupported("on a computed value where netlang needs a constant")
    return np.asarray(x)


def varying(x: Any) -> Sums:
    if not isinstance(x, Sums):
        raise Unsupported("on anything but the values of a layer")
    return x


# The operators.

ACTIVATIONS = {"Relu": "relu", "Sigmoid": "sigmoid", "Tanh": "tanh", "Sign": "signum"}
ACTIVATIONS |= {
    f: f.lower() for f in ("Softplus", "Abs", "Exp", "Log", "Sqrt", "Sin", "Cos", "Erf")
}
SELU_ALPHA, SELU_GAMMA = 1.6732632423543772, 1.0507009873554805
# In the narrower types, a sum rounds or overflows where a net's does not.
FLOATS = (TensorProto.FLOAT, TensorProto.DOUBLE)
INTEGERS = (TensorProto.INT32, TensorProto.INT64)
WIDE = [helper.tensor_dtype_to_np_dtype(kind) for kind in FLOATS + INTEGERS]


def _reshape(x: Array, shape: Array, allowzero: int = 0) -> Array:
    return x.reshape([x.shape[i] if n == 0 and not allowzero else n for i, n in enumerate(shape)])


def _axes(given: Any) -> Any:
    return None if given is None or np.size(given) == 0 else tuple(np.ravel(given))


# These only move entries about, so they serve constants and symbolic tensors alike.
MOVES: dict[str, Callable[..., Array]] = {
    "Reshape": _reshape,
    "Flatten": lambda x, axis=1: x.reshape(int(np.prod(x.shape[:axis])), -1),
    "Transpose": lambda x, perm=None: x.transpose(perm),
    "Squeeze": lambda x, axes=None: x.squeeze(_axes(axes)),
    "Unsqueeze": lambda x, axes: np.expand_dims(x, _axes(axes)),
    "Gather": lambda x, indices, axis=0: np.take(x, indices, axis),
}


class Operators(LayersSoFar):
    """Its methods are named as the operators, and take their inputs and attributes."""

    @classmethod
    def knows(cls, operator: str) -> bool:
        return (
            operator in MOVES
            or operator in ACTIVATIONS
            or (operator[:1].isupper() and hasattr(cls, operator))
        )

    def apply(self, operator: str, inputs: list[Any], attributes: dict[str, Any]) -> Any:
        if operator in MOVES:
            rest = [constant(other) for other in inputs[1:]]
            return self.move(inputs[0], lambda x: MOVES[operator](x, *rest, **attributes))
        if operator in ACTIVATIONS:
            return self.layer(inputs[0], ACTIVATIONS[operator])
        if operator not in ("Cast", "Identity", "Dropout", "Concat", "ArrayFeatureExtractor"):
            inputs = list(map(_widened, inputs))
        return getattr(self, operator)(*inputs, **attributes)

    def check_inference(self, training: Any, is_test: int) -> None:
        if training or (self.opset < 7 and not is_test):
            raise Unsupported("in training mode")

    def Constant(self, **value: Any) -> Array:
        (only,) = value.values()
        return np.asarray(only)

    def Identity(self, x: Any) -> Any:
        return x

    def Dropout(
        self, x: Any, ratio: Any = None, training: Any = False, is_test: int = 0, **_: Any
    ) -> Any:
        self.check_inference(training, is_test)
        return x

    def Shape(self, x: Sums | Array, start: int = 0, end: int | None = None) -> Array:
        shape = np.array(x.shape, np.int64)
        if isinstance(x, Sums) and x.batch is not None:
            shape[x.batch] = self.rows
        return shape[start:end]

    def Cast(self, x: Any, to: int, **_: Any) -> Any:
        if isinstance(x, np.ndarray | np.generic):
            return x.astype(helper.tensor_dtype_to_np_dtype(to))
        if isinstance(x, Decision) and x.bits is None:
            return x
        if isinstance(x, Thresholded) and to == TensorProto.BOOL:
            return x
        if isinstance(x, Thresholded):
            x = self.step(x)
        elif isinstance(x, Decision):
            x = x.bits
        if to in FLOATS:
            return x
        if to in INTEGERS and self.is_whole(x):
            return next((decision for decision in self.binarized if decision.bits is x), x)
        raise Unsupported(f"to round a layer's values to {TensorProto.DataType.Name(to).lower()}")

    def Concat(self, *parts: Any, axis: int) -> Any:
        if not any(isinstance(part, Sums) for part in parts):
            limits.WEIGHTS.check(sum(constant(part).size for part in parts))
            return np.concatenate(parts, axis)
        return joined(list(map(varying, parts)), lambda each: np.concatenate(each, axis))

    def Add(self, a: Any, b: Any, broadcast: int = 0) -> Any:
        if isinstance(a, Sums) and isinstance(b, Sums):
            return added(a, b)
        for x in (a, b):
            if isinstance(x, Sums) and not self.giving(x, "erf"):  # 1 + erf is part of a GELU
                self.adds_biases = True
        return _commuting(a, b, np.add, lambda x, c: x.scaled(shift=c))

    def Mul(self, a: Any, b: Any) -> Any:
        if isinstance(a, Sums) and isinstance(b, Sums):
            product = self.gated(a, b) or self.gated(b, a)
            if product is None:
                raise Unsupported("on a computed value, as anything but a SiLU or a GELU")
            return product
        return _commuting(a, b, np.multiply, Sums.scaled)

    def Neg(self, x: Any) -> Any:
        return self.Mul(x, np.array(-1))

    def Sub(self, a: Any, b: Any) -> Any:
        return self.Add(a, self.Neg(b))

    def Div(self, a: Any, b: Any) -> Any:
        if constant(b).dtype.kind != "f":
            raise Unsupported("on whole numbers")
        return self.Mul(a, 1 / b)

    def Scaler(self, x: Any, offset: Any = 0.0, scale: Any = 1.0) -> Any:
        if len(x.shape) > 2:
            raise Unsupported("on more than two axes")
        return self.Mul(self.Sub(x, np.array(offset)), np.array(scale))

    def BatchNormalization(self, x: Any, *numbers: Any, epsilon: float = 1e-5, **more: Any) -> Any:
        self.check_inference(more.get("training_mode"), more.get("is_test", 0))
        if not more.get("spatial", 1) and len(x.shape) > 2:
            raise Unsupported("with spatial=0")
        shape = -1, *[1] * (len(x.shape) - 2)
        scale, shift, mean, variance = (constant(n).reshape(shape) for n in numbers)
        return self.Add(self.Mul(self.Sub(x, mean), scale / np.sqrt(variance + epsilon)), shift)

    def MatMul(self, a: Any, b: Any) -> Sums:
        x, matrix = (a, constant(b)) if isinstance(a, Sums) else (varying(b), constant(a))
        if x.bias.size != a.shape[-1] or matrix.size != np.prod(matrix.shape[-2:]):
            raise ValueError("its operands are not one row and one matrix")
        shape = np.matmul(np.zeros(a.shape, bool), np.zeros(b.shape, bool)).shape
        rows = matrix.reshape(x.bias.size, -1).T if x is a else matrix.reshape(-1, x.bias.size)
        summed = -1 if x is a or len(x.shape) == 1 else -2
        batch = x.batch
        if batch == summed:
            raise Unsupported(ACROSS_ROWS)
        if batch is not None and batch < summed and matrix.ndim == 1:
            batch += 1  # a vector leaves no axis in place of the one that it sums over
        return (self.layer(x, "linear") if x.is_mixed else x).mixed(rows, shape, batch)

    def Gemm(self, a: Any, b: Any, c: Any = None, **how: Any) -> Any:
        a, b = (
            self.apply("Transpose", [x], {}) if how.get(f"trans{k}") else x
            for x, k in ((a, "A"), (b, "B"))
        )
        product = self.MatMul(a, b).scaled(how.get("alpha", 1))
        return (
            product if c is None else self.Add(product, self.Mul(c, np.array(how.get("beta", 1))))
        )

    def LeakyRelu(self, x: Any, alpha: float = 0.01) -> Sums:
        return self.layer(x, "leaky_relu", np.float32(alpha))

    def Elu(self, x: Any, alpha: float = 1.0) -> Sums:
        elu = self.layer(x, "elu")
        if alpha == 1:
            return elu
        return added(elu.scaled(alpha), self.layer(x, "relu").scaled(1 - alpha))

    def Selu(self, x: Any, alpha: float = SELU_ALPHA, gamma: float = SELU_GAMMA) -> Sums:
        return self.Elu(x, alpha).scaled(gamma)

    def Gelu(self, x: Any, approximate: bytes = b"none") -> Sums:
        if approximate != b"none":
            raise Unsupported("in its approximation by tanh")
        return self.layer(x, "gelu")

    def HardSigmoid(self, x: Any, alpha: float = 0.2, beta: float = 0.5) -> Sums:
        return self.layer(varying(x).scaled(alpha, beta), "satlin")

    def Clip(self, x: Any, min: Any = None, max: Any = None) -> Any:
        x, low, high = varying(x), _bound(min, -np.inf), _bound(max, np.inf)
        if low >= high:
            raise Unsupported("with no room between its bounds")
        if (low, high) == (-np.inf, np.inf):
            return x
        if (low, high) == (-1, 1):
            return self.layer(x, "satlins")
        if high == np.inf:
            return self.layer(x.scaled(1, -low), "relu").scaled(1, low)
        if low == -np.inf:
            return self.layer(x.scaled(-1, high), "relu").scaled(-1, high)
        width = high - low
        if width > 1e6:
            raise Unsupported("with bounds so far apart that the values between them are lost")
        return self.layer(x.scaled(1 / width, -low / width), "satlin").scaled(width, low)

    def Softmax(self, x: Any, axis: int | None = None) -> Sums:
        axes = range(-len(varying(x).shape), 0)
        if self.opset < 13:
            summed = list(axes[1 if axis is None else axis :])
        else:
            summed = [axes[-1 if axis is None else axis]]
        if x.batch in summed:
            raise Unsupported(ACROSS_ROWS)
        if np.prod([x.shape[each] for each in summed]) != len(x.bias):
            raise Unsupported("over a part of a layer")
        return self.layer(x, "softmax")

    def Greater(self, x: Any, level: Any) -> Thresholded:
        return Thresholded(varying(x).scaled(shift=-constant(level)), "")

    def GreaterOrEqual(self, x: Any, level: Any) -> Thresholded:
        return self.Greater(x, level)._replace(suffix="_ge")

    def Where(self, test: Any, high: Any, low: Any) -> Sums:
        if isinstance(test, Thresholded) and isinstance(high, Sums) and isinstance(low, Sums):
            # A net that is scaled for its ties multiplies both sides of the ramp.
            factor = 1 if test.sums.is_same(high) else ratio_of(high, test.sums)
            slope = ratio_of(low, high)
            if slope is not None and factor is not None and factor > 0:
                return self.layer(high, "leaky_relu", slope)
        elif isinstance(test, Thresholded) and (constant(high) == 1).all():
            sums = test.sums.scaled(high, np.zeros(constant(low).shape))  # they may broadcast it
            for name, off in (("step", 0), ("sign", -1)):
                if (low == off).all():
                    return self.layer(sums, name + test.suffix)
        raise Unsupported("as anything but a step, a sign or a leaky ReLU")

    def ArgMax(self, x: Any, axis: int = 0, **_: Any) -> Decision:
        if varying(x).shape[axis] != len(x.bias):
            raise Unsupported("over a part of a layer")
        return Decision(x)

    def Binarizer(self, x: Any, threshold: float = 0.0) -> Sums:
        bits = self.layer(varying(x).scaled(shift=-threshold), "step")
        self.binarized.append(Decision(x, bits=bits))
        return bits

    def ArrayFeatureExtractor(self, x: Any, picks: Any) -> Any:
        if isinstance(picks, Decision) and picks.bits is None and not picks.classes:
            names = [n if isinstance(n, str) else f"y{n}" for n in constant(x).ravel().tolist()]
            return picks._replace(classes=tuple(names))
        columns = constant(picks).ravel()
        return self.move(varying(x), lambda entries: np.atleast_2d(entries)[..., columns])

    def ZipMap(self, x: Any, **_: Any) -> Any:
        return x


def _bound(given: Any, default: float) -> float:
    """Exporters write the largest float for a bound that is not there."""
    if given is None:
        return default
    bound = given if isinstance(given, float) else constant(given).item()
    return default if abs(bound) >= np.finfo(np.float32).max else float(bound)


def _widened(x: Any) -> Any:
    """Constants are folded in double precision."""
    if not isinstance(x, np.ndarray | np.generic):
        return x
    if x.dtype not in WIDE:
        raise Unsupported(f"on numbers of the type {x.dtype}")
    return x.astype(float) if x.dtype.kind == "f" else x


def _commuting(a: Any, b: Any, on_constants: Any, on_layer: Callable[[Sums, Array], Sums]) -> Any:
    if isinstance(a, Sums) or isinstance(b, Sums):
        return on_layer(a, constant(b)) if isinstance(a, Sums) else on_layer(b, constant(a))
    limits.WEIGHTS.check(int(np.prod(np.broadcast_shapes(constant(a).shape, constant(b).shape))))
    return on_constants(a, b)
