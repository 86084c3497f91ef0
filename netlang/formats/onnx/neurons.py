"""A model that is a multilayer perceptron, as the statements of its neurons."""

import math
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from netlang import limits
from netlang.engine.integers import Array
from netlang.errors import error
from netlang.formats.onnx.graph import Computed, Decision, Graph, numbered, numbers_of
from netlang.formats.onnx.sums import Folding, ModelLayer, Sums, joined, of_nodes
from netlang.ir.network import Value
from netlang.language import statements as st
from netlang.language.sketches import hidden_names
from netlang.maths.evaluation import evaluate, evaluate_all
from netlang.maths.numbers import exact
from netlang.maths.shaping import settled


class _Folded:
    """The layers that a graph's equations come to, and the nodes that are its outputs."""

    def __init__(self, graph: Graph) -> None:
        count = sum(map(math.prod, graph.inputs.values()))
        limits.INPUTS.check(count)
        self.kind, self._shapes = Folding(count), graph.shapes
        self.notes: list[str] = []
        self.classes: list[str] = []  # names for the outputs, or none
        given: dict[str, Sums | Array] = {x: self.kind.tensor(t) for x, t in graph.params.items()}
        start = 0
        for name, shape in graph.inputs.items():
            given[name] = of_nodes(start + np.arange(math.prod(shape)), shape)
            start += math.prod(shape)
        with np.errstate(all="ignore"):
            self._values = evaluate_all(graph.for_the_engine(), given, self.kind)
            result = self._result(graph.outputs)
        is_repeated = len(np.unique(result.nodes)) < len(result.nodes)
        if not result.is_plain or is_repeated or result.nodes.min() < count:
            result = self.kind.layer(result, "linear")
        self.outputs: list[int] = result.nodes.tolist()

    def _sums(self, x: Computed) -> Sums:
        found = evaluate(settled(x.formula, self._shapes).formula, self._values, self.kind)
        assert isinstance(found, Sums)
        return found.flat()

    def _result(self, outputs: dict[str, Computed | Decision]) -> Sums:
        """A classifier's decision is left out where its scores are an output too."""
        found = {name: self._sums(x) for name, x in outputs.items() if isinstance(x, Computed)}
        scores = [*found.values(), *filter(None, map(_without_complements, found.values()))]
        parts = []
        for name, output in outputs.items():
            if isinstance(output, Decision) and self._is_decided_by(scores, output):
                note = f"the output '{name}' is left out; the net gives the scores that decide it"
                self.notes.append(note)
                self.classes = list(output.classes)
            else:
                parts.append(found.get(name) or self._sums(numbers_of(name, output)))
        result = joined(parts, lambda *each: np.concatenate(each))
        is_classifier = result.size == 2 or len(parts) < len(outputs)
        if is_classifier and (probabilities := _without_complements(result)):
            self.notes.append("of the two probabilities [1 − p, p], the net gives p")
            self.classes = self.classes[1:]
            return probabilities
        return result

    def _is_decided_by(self, scores: list[Sums], decision: Decision) -> bool:
        is_label = decision.bits is None or decision.bits.is_integer
        return is_label and any(map(self._sums(decision.scores).is_same, scores))


def _without_complements(scores: Sums) -> Sums | None:
    """Of `[1 − p, p]`, the `p`. For two labels, scikit-learn exports it with two columns."""
    if scores.size % 2:
        return None
    complements, probabilities = map(scores.picked, np.split(scores.positions(), 2))
    is_pair = probabilities.is_plain and complements.is_same(probabilities.scaled(-1, 1))
    return probabilities if is_pair else None


class Neurons:
    def __init__(self, graph: Graph, is_single: bool) -> None:
        """`is_single` says that the model is in float32, whose numbers have shorter spellings."""
        folded = _Folded(graph)
        layers, outputs = folded.kind.layers, folded.outputs
        self.notes, self.classes = folded.notes, folded.classes
        self.has_biases = folded.kind.adds_biases or any(x.sums.bias.any() for x in layers)
        self.outputs, self.is_single = outputs, is_single
        self.inputs = range(layers[0].nodes.start)
        self.starts = [0, *(layer.nodes.start for layer in layers)]
        self.layers: list[tuple[ModelLayer, list[int], list[Any]]] = []
        needed = set(outputs)
        for layer in reversed(layers):
            kept = [i for i, node in enumerate(layer.nodes) if node in needed]
            kept = list(range(len(layer.nodes))) if kept and layer.activation == "softmax" else kept
            columns = [self._columns(layer, i) for i in kept]
            for each in {id(each): each for each in columns}.values():
                needed.update(layer.sums.nodes[each].tolist())
            if kept:
                self.layers.insert(0, (layer, kept, columns))
        self.names = {**_names_for("x", self.inputs), **_names_for("y", outputs)}
        members = ([layer.nodes[i] for i in kept] for layer, kept, _ in self.layers)
        hidden = [
            found for nodes in members if (found := [n for n in nodes if n not in self.names])
        ]
        self.groups = {"input": list(self.inputs), "output": outputs}
        for (name, stem), nodes in zip(hidden_names(len(hidden)), hidden, strict=True):
            self.groups[name] = nodes
            self.names |= _names_for(stem, nodes)

    def _columns(self, layer: ModelLayer, row: int) -> Any:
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

    def statements(self) -> Iterator[st.Statement]:
        for name, nodes in self.groups.items():
            yield st.Declare(st.Name(name), self._set(nodes))
        for layer, kept, columns in self.layers:
            sums, targets = layer.sums, self._set([layer.nodes[i] for i in kept])
            settings: dict[str, st.Setting] = {"activation": layer.activation}
            if self.has_biases:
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


def _names_for(stem: str, nodes: Sequence[int]) -> dict[int, str]:
    return dict(zip(nodes, numbered(stem, len(nodes)), strict=True))
