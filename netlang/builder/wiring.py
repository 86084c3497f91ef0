"""Edges: from `SET -> SET` statements to each neuron's sources and weights."""

from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from netlang import limits
from netlang.builder.attributes import Given, checked, look_of, one_value
from netlang.builder.findings import Findings
from netlang.builder.sets import Names, Sets, span_of
from netlang.builder.statements import Attribute, Edges, Matrix
from netlang.errors import Span, counted, error
from netlang.ir.network import Look, Value

Row = tuple[Value, ...]


class Bundle(NamedTuple):
    """The edges that one statement leads into one neuron."""

    sources: Names
    weights: Row
    look: Look
    span: Span | None


class Feed(NamedTuple):
    """All the edges into one neuron."""

    sources: Names = ()
    weights: Row = ()
    looks: tuple[Look, ...] = ()


class Wiring:
    def __init__(self, statements: list[Edges], defaults: Given, sets: Sets, findings: Findings):
        self.findings = findings
        self.bundles: dict[str, list[Bundle]] = {}
        self._orders: dict[tuple[int, ...], tuple[Names, list[int] | None]] = {}
        chains = [[sets.expand(members) for members in edges.chain] for edges in statements]
        count = 0
        for edges, chain in zip(statements, chains, strict=True):
            count += sum(len(sources) * len(targets) for sources, targets in pairwise(chain))
            limits.WEIGHTS.check(count, edges.span)
        inputs = set(sets.layers.get("input", ()))
        for edges, chain in zip(statements, chains, strict=True):
            given = (defaults if edges.inherits else {}) | checked(edges.attributes, True, findings)
            for members, (sources, targets) in zip(edges.chain[1:], pairwise(chain), strict=True):
                if fed := next((target for target in targets if target in inputs), None):
                    hint = "inputs only send values, so arrows lead from them: x1 -> y"
                    findings.error(f"an edge leads into the input '{fed}'", span_of(members), hint)
                self._connect(edges, given, sources, targets)
        for name in inputs:
            self.bundles.pop(name, None)

    def _connect(self, edges: Edges, given: Given, sources: Names, targets: Names) -> None:
        rows: list[Row] = [(None,) * len(sources)] * len(targets)
        if weight := given.get("weight"):
            with self.findings.carrying_on():
                if len(edges.chain) > 2:
                    one_value(weight, "on a chain of several arrows")
                rows = _rows(weight, len(sources), len(targets))
        look = look_of(given)
        for target, row in zip(targets, rows, strict=True):
            self.bundles.setdefault(target, []).append(Bundle(sources, row, look, edges.span))

    def feed(self, target: str, position: Mapping[str, int]) -> Feed:
        """A neuron's edges in the order of their sources, whatever order they were written in."""
        bundles = self.bundles.get(target, [])
        key = tuple(id(bundle.sources) for bundle in bundles)
        if key not in self._orders:  # worked out once for a whole dense layer
            sources = [source for bundle in bundles for source in bundle.sources]
            order = sorted(range(len(sources)), key=lambda i: position.get(sources[i], 0))
            ordered = tuple(sources[i] for i in order)
            if len(set(sources)) < len(sources):
                self._report_repeats(target, bundles)
            as_written = len(bundles) == 1 and ordered == bundles[0].sources
            self._orders[key] = ordered, None if as_written else order
        ordered, shuffle = self._orders[key]
        looks: list[Look] = []
        if any(bundle.look != Look() for bundle in bundles):
            looks = [bundle.look for bundle in bundles for _ in bundle.sources]
        if shuffle is None:
            return Feed(ordered, bundles[0].weights, tuple(looks))
        weights = [weight for bundle in bundles for weight in bundle.weights]
        shuffled_looks = tuple(looks[i] for i in shuffle) if looks else ()
        return Feed(ordered, tuple(weights[i] for i in shuffle), shuffled_looks)

    def _report_repeats(self, target: str, bundles: list[Bundle]) -> None:
        seen: dict[str, Span | None] = {}
        for bundle in bundles:
            if repeated := next((source for source in bundle.sources if source in seen), None):
                self.findings.twice(f"the edge {repeated} -> {target}", bundle.span, seen[repeated])
            seen.update(dict.fromkeys(bundle.sources, bundle.span))


def _rows(weight: Attribute, sources: int, targets: int) -> list[Row]:
    """One row of weights for each target."""
    value, span = weight.value, weight.value_span
    if isinstance(value, Matrix):
        return _matrix_rows(value, span, sources, targets)
    if not isinstance(value, list):
        return [(one_value(weight, "here"),) * sources] * targets
    if sources > 1 and targets > 1:
        hint = f"write {targets} rows of {sources}, one row per target: [[…], […]]"
        raise error("a flat list does not say which weight goes on which edge", span, hint)
    if len(value) != sources * targets:
        extra = len(value) == sources + 1 and targets == 1
        hint = _BIAS_HINT if extra else "give one weight for each edge"
        message = f"{counted(len(value), 'weight')} for {counted(sources * targets, 'edge')}"
        raise error(message, span, hint)
    return [tuple(value)] if targets == 1 else [(weight,) for weight in value]


_BIAS_HINT = "if the first or the last number is a bias, move it to the neuron: y [bias=…]"


def _matrix_rows(matrix: Matrix, span: Span | None, sources: int, targets: int) -> list[Row]:
    rows = list(matrix.rows)
    for i, row in enumerate(rows):
        if len(row) != len(rows[0]):
            message = f"row {i + 1} has {counted(len(row), 'weight')}, but row 1 has {len(rows[0])}"
            place = matrix.spans[i] if matrix.spans else span
            raise error(message, place, "every row of a matrix has the same length")
    found = len(rows), len(rows[0])
    wanted = (sources, targets) if matrix.transposed else (targets, sources)
    if found == wanted:
        return list(zip(*rows, strict=True)) if matrix.transposed else rows
    hint = f"write one row per {'source' if matrix.transposed else 'target'}"
    if found == wanted[::-1]:
        remedy = "take transpose(…) away" if matrix.transposed else "wrap it in transpose(…)"
        hint = f"it looks transposed: {hint}, or {remedy}"
    elif found == ((sources + 1, targets) if matrix.transposed else (targets, sources + 1)):
        line = "row" if matrix.transposed else "column"
        hint = f"if the first or the last {line} holds biases, move it to the neurons: [bias=[…]]"
    edges = f"{counted(sources, 'source')} and {counted(targets, 'target')}"
    has, needs = (f"{counted(count, 'row')} of {length}" for count, length in (found, wanted))
    message = f"this matrix has {has}, but {edges} need {needs}"
    raise error(message, span, hint)
