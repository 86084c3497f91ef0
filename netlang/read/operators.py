"""ONNX's operators, run on one symbolic row. Each activation makes a layer of neurons."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from onnx import TensorProto

from netlang import limits
from netlang.read import affine
from netlang.read.affine import Affine, Array

ACTIVATIONS = {"Relu": "relu", "Sigmoid": "sigmoid", "Tanh": "tanh", "Sign": "signum"}
FLOATS = (TensorProto.FLOAT, TensorProto.DOUBLE, TensorProto.FLOAT16, TensorProto.BFLOAT16)


class Unsupported(Exception):
    """A known operator, used in a way that no multilayer perceptron does."""


class Layer(NamedTuple):
    nodes: range
    sums: Affine
    activation: str
    slope: Any = None


class Comparison(NamedTuple):
    tested: Affine
    sums: Affine  # it holds where these are above 0
    suffix: str  # "_ge" if it holds at 0 too


class Winner(NamedTuple):
    """The class that the scores pick, which netlang works out for itself."""

    scores: Affine


def _reshape(x: Array, shape: Array, allowzero: int = 0) -> Array:
    return x.reshape([x.shape[i] if n == 0 and not allowzero else n for i, n in enumerate(shape)])


def _axes(given: Any) -> Any:
    return None if given is None else tuple(np.ravel(given))


# These only move entries about, so they serve constants and symbolic tensors alike.
MOVES: dict[str, Callable[..., Array]] = {
    "Reshape": _reshape,
    "Flatten": lambda x, axis=1: x.reshape(int(np.prod(x.shape[:axis])), -1),
    "Transpose": lambda x, perm=None: x.transpose(perm),
    "Squeeze": lambda x, axes=None: x.squeeze(_axes(axes)),
    "Unsqueeze": lambda x, axes: np.expand_dims(x, _axes(axes)),
    "Gather": lambda x, indices, axis=0: np.take(x, indices, axis),
}


class Machine:
    """Its methods are named as the operators, and take their inputs and attributes."""

    def __init__(self, inputs: int, opset: int, batch: int) -> None:
        self.count, self.opset, self.batch = inputs, opset, batch
        self.layers: list[Layer] = []
        self.classes: list[Any] = []

    @classmethod
    def knows(cls, operator: str) -> bool:
        return (
            operator in MOVES
            or operator in ACTIVATIONS
            or (operator[:1].isupper() and hasattr(cls, operator))
        )

    def apply(self, operator: str, inputs: list[Any], attributes: dict[str, Any]) -> Any:
        first = inputs[0] if inputs else None
        if isinstance(first, Winner) and operator in (*MOVES, "Cast", "Identity"):
            return first
        if operator in ACTIVATIONS:
            return self.layer(first, ACTIVATIONS[operator])
        if operator not in MOVES:
            return getattr(self, operator)(*inputs, **attributes)
        rest = [_constant(other) for other in inputs[1:]]
        if not isinstance(first, Affine):
            return MOVES[operator](_constant(first), *rest, **attributes)
        if operator == "Reshape" and rest and rest[0][0] == self.batch:
            rest = [np.array([1, *rest[0][1:]])]
        return first.picked(MOVES[operator](first.positions(), *rest, **attributes))

    def layer(self, sums: Any, activation: str, slope: Any = None) -> Affine:
        nodes = range(self.count, self.count + len(_varying(sums).bias))
        self.count = nodes.stop
        self.layers.append(Layer(nodes, sums, activation, slope))
        limits.NEURONS.check(self.count - self.layers[0].nodes.start)
        return affine.of_nodes(np.array(nodes), sums.shape)

    def Constant(self, **value: Any) -> Array:
        (only,) = value.values()
        return np.asarray(only)

    def Identity(self, x: Any) -> Any:
        return x

    def Dropout(self, x: Any, ratio: Any = None, training: Any = False, **_: Any) -> Any:
        if training:
            raise Unsupported("in training mode")
        return x

    def Shape(self, x: Any, start: int = 0, end: int | None = None) -> Array:
        return np.array(x.shape[start:end])

    def Cast(self, x: Any, to: int, **_: Any) -> Any:
        if isinstance(x, Comparison):
            return self.layer(x.sums, "step" + x.suffix)
        if to in FLOATS:
            return x
        return _constant(x).astype(bool if to == TensorProto.BOOL else int)

    def Concat(self, *parts: Any, axis: int) -> Any:
        if not any(isinstance(part, Affine) for part in parts):
            limits.WEIGHTS.check(sum(_constant(part).size for part in parts))
            return np.concatenate(parts, axis)
        return affine.joined(list(map(_varying, parts)), lambda each: np.concatenate(each, axis))

    def Add(self, a: Any, b: Any, **_: Any) -> Any:
        if isinstance(a, Affine) and isinstance(b, Affine):
            return affine.added(a, b)
        return _commuting(a, b, np.add, lambda x, c: x.scaled(shift=c))

    def Mul(self, a: Any, b: Any) -> Any:
        return _commuting(a, b, np.multiply, Affine.scaled)

    def Neg(self, x: Any) -> Any:
        return self.Mul(x, np.array(-1))

    def Sub(self, a: Any, b: Any) -> Any:
        return self.Add(a, self.Neg(b))

    def Div(self, a: Any, b: Any) -> Any:
        if _constant(b).dtype.kind != "f":
            raise Unsupported("on whole numbers")
        return self.Mul(a, 1 / b)

    def Scaler(self, x: Any, offset: Any = 0.0, scale: Any = 1.0) -> Any:
        return self.Mul(self.Sub(x, np.array(offset)), np.array(scale))

    def BatchNormalization(self, x: Any, *numbers: Any, epsilon: float = 1e-5, **more: Any) -> Any:
        if more.get("training_mode"):
            raise Unsupported("in training mode")
        shape = -1, *[1] * (len(x.shape) - 2)
        scale, shift, mean, variance = (_constant(n).reshape(shape) for n in numbers)
        return self.Add(self.Mul(self.Sub(x, mean), scale / np.sqrt(variance + epsilon)), shift)

    def MatMul(self, a: Any, b: Any) -> Affine:
        x, matrix = (a, _constant(b)) if isinstance(a, Affine) else (_varying(b), _constant(a))
        if x.bias.size != a.shape[-1] or matrix.size != np.prod(matrix.shape[-2:]):
            raise ValueError("its operands are not one row and one matrix")
        shape = np.matmul(np.zeros(a.shape, bool), np.zeros(b.shape, bool)).shape
        rows = matrix.reshape(x.bias.size, -1).T if x is a else matrix.reshape(-1, x.bias.size)
        return (self.layer(x, "linear") if x.is_mixed else x).mixed(rows, shape)

    def Gemm(self, a: Any, b: Any, c: Any = None, **how: Any) -> Any:
        a, b = (
            self.apply("Transpose", [x], {}) if how.get(f"trans{k}") else x
            for x, k in ((a, "A"), (b, "B"))
        )
        product = self.MatMul(a, b).scaled(how.get("alpha", 1))
        return (
            product if c is None else self.Add(product, self.Mul(c, np.array(how.get("beta", 1))))
        )

    def LeakyRelu(self, x: Any, alpha: float = 0.01) -> Affine:
        return self.layer(x, "leaky_relu", np.float32(alpha))

    def Softmax(self, x: Any, axis: int | None = None) -> Affine:
        if self.opset < 13:
            size = np.prod(x.shape[1 if axis is None else axis :])
        else:
            size = x.shape[-1 if axis is None else axis]
        if size != len(_varying(x).bias):
            raise Unsupported("over a part of a layer")
        return self.layer(x, "softmax")

    def Greater(self, x: Any, level: Any) -> Comparison:
        return Comparison(x, _varying(x).scaled(shift=-_constant(level)), "")

    def GreaterOrEqual(self, x: Any, level: Any) -> Comparison:
        return self.Greater(x, level)._replace(suffix="_ge")

    def Where(self, test: Any, high: Any, low: Any) -> Affine:
        if isinstance(test, Comparison) and high is test.tested and isinstance(low, Affine):
            above, below = (np.append(x.weights, x.bias) for x in (high, low))
            slope = float(f"{below @ above / (above @ above or 1):.15g}")
            is_ramp = np.allclose(below, slope * above, 1e-12, 0) and np.array_equal(
                low.nodes, high.nodes
            )
            if is_ramp and np.array_equal(test.sums.bias, high.bias):
                return self.layer(high, "leaky_relu", slope)
        elif isinstance(test, Comparison) and (_constant(high) == 1).all():
            for name, off in (("step", 0), ("sign", -1)):
                if (_constant(low) == off).all():
                    return self.layer(test.sums, name + test.suffix)
        raise Unsupported("as anything but a step, a sign or a leaky ReLU")

    def ArgMax(self, x: Any, **_: Any) -> Winner:
        return Winner(_varying(x))

    def Binarizer(self, x: Any, threshold: float = 0.0) -> Affine:
        return self.layer(_varying(x).scaled(shift=-threshold), "step")

    def ArrayFeatureExtractor(self, classes: Any, winner: Any) -> Any:
        if not isinstance(winner, Winner):
            return _varying(classes).picked(classes.positions()[..., _constant(winner).ravel()])
        self.classes = _constant(classes).tolist()
        return winner

    def ZipMap(self, x: Any, **_: Any) -> Any:
        return x


def _constant(x: Any) -> Array:
    if not isinstance(x, np.ndarray | np.generic):
        raise Unsupported("on a computed value where netlang needs a constant")
    return np.asarray(x)


def _varying(x: Any) -> Affine:
    if not isinstance(x, Affine):
        raise Unsupported("on anything but the values of a layer")
    return x


def _commuting(
    a: Any, b: Any, on_constants: Any, on_layer: Callable[[Affine, Array], Affine]
) -> Any:
    if isinstance(a, Affine) or isinstance(b, Affine):
        return on_layer(a, _constant(b)) if isinstance(a, Affine) else on_layer(b, _constant(a))
    limits.WEIGHTS.check(int(np.prod(np.broadcast_shapes(_constant(a).shape, _constant(b).shape))))
    return on_constants(a, b)
