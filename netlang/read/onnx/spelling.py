"""Layers of floats, as the ONNX reader finds them, into statements."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from netlang.builder import statements as st
from netlang.builder.dense import hidden_names
from netlang.errors import error
from netlang.ir.network import Value
from netlang.maths.numbers import exact
from netlang.read.onnx.affine import Array
from netlang.read.onnx.machine import Layer


class Spelling:
    def __init__(self, layers: list[Layer], outputs: list[int], is_single: bool) -> None:
        """`is_single` says that the model is in float32, whose numbers have shorter spellings."""
        self.outputs, self.is_single = outputs, is_single
        self.inputs = range(layers[0].nodes.start)
        self.starts = [0, *(layer.nodes.start for layer in layers)]
        self.layers: list[tuple[Layer, list[int], list[Any]]] = []
        needed = set(outputs)
        for layer in reversed(layers):
            kept = [i for i, node in enumerate(layer.nodes) if node in needed]
            kept = list(range(len(layer.nodes))) if kept and layer.activation == "softmax" else kept
            columns = [self._columns(layer, i) for i in kept]
            for each in {id(each): each for each in columns}.values():
                needed.update(layer.sums.nodes[each].tolist())
            if kept:
                self.layers.insert(0, (layer, kept, columns))
        self.names = {**_numbered("x", self.inputs), **_numbered("y", outputs)}
        members = ([layer.nodes[i] for i in kept] for layer, kept, _ in self.layers)
        hidden = [
            found for nodes in members if (found := [n for n in nodes if n not in self.names])
        ]
        self.groups = {"input": list(self.inputs), "output": outputs}
        for (name, stem), nodes in zip(hidden_names(len(hidden)), hidden, strict=True):
            self.groups[name] = nodes
            self.names |= _numbered(stem, nodes)

    def _columns(self, layer: Layer, row: int) -> Any:
        """Where a layer draws on several others, a zero only pads the matrix, and is no edge."""
        sums = layer.sums
        if not sums.is_mixed:
            return slice(row, row + 1)
        first, last = np.searchsorted(self.starts, sums.nodes[[0, -1]], "right")
        return (
            _ALL
            if first == last or not sums.weights[row].any()
            else np.flatnonzero(sums.weights[row])
        )

    def rename(self, inputs: Sequence[str], outputs: Sequence[str]) -> None:
        names = dict(self.names)
        for nodes, given in ((self.inputs, inputs), (self.outputs, outputs)):
            if len(nodes) == len(given) and all(
                word.strip() and word.isprintable() for word in given
            ):
                names.update(zip(nodes, map(st.plain_name, given), strict=True))
        if len({*names.values(), *self.groups}) == len(names) + len(self.groups):
            self.names = names

    def statements(self, has_biases: bool) -> Iterator[st.Statement]:
        for name, nodes in self.groups.items():
            yield st.Declare(st.Name(name), self._set(nodes))
        for layer, kept, columns in self.layers:
            sums, targets = layer.sums, self._set([layer.nodes[i] for i in kept])
            settings: dict[str, st.Setting] = {"activation": layer.activation}
            if has_biases:
                settings["bias"] = self._numbers(sums.bias[kept])
            if layer.slope is not None:
                settings["slope"] = exact(layer.slope)
            yield st.Nodes(targets, tuple(st.Attribute(k, v) for k, v in settings.items()))
            if all(each is _ALL for each in columns):
                matrix = st.Matrix(tuple(tuple(self._numbers(sums.weights[i])) for i in kept))
                yield st.Edges((self._set(sums.nodes), targets), (st.Attribute("weight", matrix),))
                continue
            for i, each, target in zip(kept, columns, targets, strict=True):
                row = self._numbers(sums.weights[i][each] if sums.is_mixed else sums.weights[each])
                yield st.Edges(
                    (self._set(sums.nodes[each]), (target,)), (st.Attribute("weight", row),)
                )

    def _set(self, nodes: Any) -> st.Set:
        return tuple(st.Name(self.names[node]) for node in nodes)

    def _numbers(self, floats: Array) -> list[Value]:
        if not np.isfinite(floats).all():
            raise error("this model has weights that are nan or infinite", hint="train it again")
        with np.errstate(over="ignore"):
            singles = floats.astype(np.float32)
        return decimals(singles if self.is_single and (singles == floats).all() else floats)


def decimals(floats: Array) -> list[Value]:
    """Each in the shortest spelling that tells it from its neighbours in its own precision."""
    if floats.dtype == np.float32:
        spellings = floats.astype(str).tolist()
    else:
        spellings = map(repr, floats.tolist())
    return [Decimal(text.removesuffix(".0")) for text in spellings]


_ALL = slice(None)


def _numbered(stem: str, nodes: Sequence[int]) -> dict[int, str]:
    is_alone = len(nodes) == 1 and not stem.endswith("_")
    return {node: stem if is_alone else f"{stem}{i}" for i, node in enumerate(nodes, 1)}
