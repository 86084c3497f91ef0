"""The layers of neurons that a model has made so far, as its operators run on a symbolic row."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from netlang import limits
from netlang.maths.activations import ACTIVATIONS as NATIVE
from netlang.read.onnx import affine
from netlang.read.onnx.affine import Affine, Array, Unsupported

THRESHOLDS = [name for name, activation in NATIVE.items() if activation.is_threshold]


class Layer(NamedTuple):
    nodes: range
    sums: Affine
    activation: str
    slope: Any = None


class Comparison(NamedTuple):
    sums: Affine  # it holds where these are above 0
    suffix: str  # "_ge" if it holds at 0 too


class Decision(NamedTuple):
    """The class that the scores pick, which a classifier gives beside them."""

    scores: Affine
    classes: tuple[str, ...] = ()
    bits: Affine | None = None  # where each score is decided by itself


class Machine:
    def __init__(self, inputs: int, opset: int, rows: int) -> None:
        self.inputs, self.opset, self.rows = inputs, opset, rows
        self.count = inputs  # of the nodes so far
        self.layers: list[Layer] = []
        self.binarized: list[Decision] = []
        self.adds_biases = False  # even if they are all 0

    def move(self, x: Any, move: Callable[[Array], Array]) -> Any:
        if isinstance(x, Decision):
            return x if x.bits is None else x._replace(bits=x.bits.moved(move, self.rows))
        return x.moved(move, self.rows) if isinstance(x, Affine) else move(constant(x))

    def step(self, test: Comparison) -> Affine:
        return self.layer(test.sums, "step" + test.suffix)

    def is_whole(self, x: Affine) -> bool:
        steps = [n for layer in self.layers if layer.activation in THRESHOLDS for n in layer.nodes]
        return x.is_plain and bool(np.isin(x.nodes, steps).all())

    def layer(self, sums: Any, activation: str, slope: Any = None) -> Affine:
        nodes = range(self.count, self.count + len(varying(sums).bias))
        self.count = nodes.stop
        self.layers.append(Layer(nodes, sums, activation, slope))
        limits.NEURONS.check(self.count - self.layers[0].nodes.start)
        return affine.of_nodes(np.array(nodes), sums.shape, sums.batch)

    def giving(self, x: Affine, activation: str) -> Layer | None:
        """The layer of such neurons whose outputs these are, but for a factor and a shift."""
        for layer in self.layers:
            is_it = layer.activation == activation and np.array_equal(x.nodes, layer.nodes)
            if is_it and not x.is_mixed and x.shape == layer.sums.shape:
                return layer
        return None

    def gated(self, x: Affine, gate: Affine) -> Affine | None:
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


def ratio_of(low: Affine, high: Affine) -> float | None:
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


def varying(x: Any) -> Affine:
    if not isinstance(x, Affine):
        raise Unsupported("on anything but the values of a layer")
    return x
