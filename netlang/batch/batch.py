"""Many rows at once: a program's steps gathered into blocks of matrices.

Every array has three axes: the nodes of a block, and two for the rows. A truth table spreads its
rows over both, and broadcasting then spares the work on inputs that do not change along one.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from netlang.batch.arrays import Array, activate, product_type, quotient, total, whole_type
from netlang.batch.program import Program, Step
from netlang.batch.row import ROUNDING
from netlang.maths.activations import Activation
from netlang.maths.numbers import divide, to_float

Terms = Sequence[tuple[int, Any]]
SAFE = 1e300  # no float sum below this can have overflowed
SPARSE = 0.1  # with a smaller share of a matrix filled, its neurons go a few at a time
SPARSE_BLOCK = 4


class Part(NamedTuple):
    """The weights from some runs of rows, each in an earlier block."""

    runs: list[tuple[int, slice]]
    weights: Array


class Block(NamedTuple):
    nodes: list[int]
    activation: Activation
    exact_parts: list[Part]
    float_parts: list[Part]
    bias: Array  # whole if there is an exact sum, else float
    divisors: Array | None  # turn an exact sum into a float one, where that is needed
    slack: Array | None  # how far a threshold's float sum may be off, per unit of input size


@dataclass
class NodeValues:
    """The held values of every node, block by block."""

    blocks: list[Array]
    ties: dict[int, Array] = field(default_factory=dict)  # for a node, the rows where it ties
    doubts: list[Any] = field(default_factory=list)  # rows that need working out one by one


class Batch:
    def __init__(
        self,
        program: Program,
        input_blocks: Sequence[Sequence[int]],
        unit: int = 1,
        largest: int = 1,
    ) -> None:
        """`largest` bounds the held inputs where they are exact."""
        self.program, self.unit, self.largest = program, unit, max(unit, largest)
        self.where = places(input_blocks)
        # Per unit of input size: a bound on each node's value, and on its rounding error.
        self._sizes = np.ones(len(program.scales))
        self._errors = np.full(len(program.scales), ROUNDING)
        self.reach = 1.0  # the largest of those bounds on any float sum
        self.blocks: list[Block] = []
        with np.errstate(all="ignore"):
            for steps in self._groups():
                block = self._block(steps)
                position = len(input_blocks) + len(self.blocks)
                self.where.update({node: (position, i) for i, node in enumerate(block.nodes)})
                self.blocks.append(block)

    def evaluate(self, inputs: Sequence[Array], size: float) -> NodeValues:
        """`size` is at least 1 and at least as large as any input."""
        scaled = NodeValues(list(inputs))
        with np.errstate(all="ignore"):
            for block in self.blocks:
                z = _sums(block, scaled.blocks)
                if block.slack is not None:
                    scaled.doubts.append(~(abs(z) > block.slack * size + 1e-300).all(axis=0))
                elif block.activation.is_threshold and not z.all():
                    scaled.ties.update((n, row == 0) for n, row in zip(block.nodes, z, strict=True))
                if (
                    z.dtype.kind == "f"
                    and not self.reach * size < SAFE
                    and not np.vdot(z, z) < SAFE
                ):
                    scaled.doubts.append(~np.isfinite(z).all(axis=0))
                output = activate(block.activation, z)
                if block.activation.is_threshold and self.unit != 1:
                    output = output.astype(whole_type(self.unit)) * self.unit
                scaled.blocks.append(output)
        return scaled

    def _groups(self) -> Iterator[list[Step]]:
        """Neurons that one matrix can serve: alike, in one column, and densely connected."""
        groups: dict[object, list[Step]] = {}
        for step in self.program.steps:
            neuron = step.neuron
            key = neuron.column, neuron.activation, neuron.softmax[:1], step.rounds
            groups.setdefault(key, []).append(step)
        for steps in groups.values():
            edges = [i for step in steps for i, _ in (*step.exact_terms, *step.float_terms)]
            sources = set(edges)
            passes = len(steps) * len({self.where[i][0] for i in sources})
            dense = len(edges) > max(1.5 * passes, SPARSE * len(steps) * len(sources))
            is_float = not any(step.exact_terms for step in steps) and steps[0].rounds
            size = (
                len(steps) if dense or steps[0].neuron.softmax else SPARSE_BLOCK if is_float else 1
            )
            yield from (steps[start : start + size] for start in range(0, len(steps), size))

    def _block(self, steps: list[Step]) -> Block:
        program, unit, first = self.program, self.unit, steps[0]
        nodes = [program.network.index[step.neuron.name] for step in steps]
        activation = first.neuron.activation
        assert activation is not None
        bound = self.largest * max(
            max(s.bound, program.bounds[n]) for s, n in zip(steps, nodes, strict=True)
        )
        exact_terms: list[Terms] = [step.exact_terms for step in steps]
        float_terms: list[Terms] = [step.float_terms for step in steps]
        if first.rounds and bound >= 2**63 and all(self._rounds_well(step) for step in steps):
            float_terms = [
                (*s.float_terms, *((i, w / (s.scale * unit)) for i, w in s.exact_terms))
                for s in steps
            ]
            exact_terms = []
        exact_parts = self._parts(exact_terms, product_type(bound), whole_type(bound))
        float_parts = self._parts(float_terms, np.dtype(float), np.dtype(float))
        divisors = None
        if first.rounds and not exact_parts:
            bias = _column([divide(step.bias, step.scale) for step in steps], float)
        else:
            bias = _column([step.bias * unit for step in steps], whole_type(bound))
            divisors = _column([s.scale * unit for s in steps], object) if first.rounds else None
        slack = self._track_rounding(steps, nodes, activation)
        return Block(nodes, activation, exact_parts, float_parts, bias, divisors, slack)

    def _rounds_well(self, step: Step) -> bool:
        """Trained weights have too many digits for 64 bits, but are small, so floats will do."""
        divisor = step.scale * self.unit
        return divisor < 2**900 and step.bound * self.largest < divisor << 20

    def _parts(
        self, terms: list[Terms], matrix_type: np.dtype[Any], scalar_type: np.dtype[Any]
    ) -> list[Part]:
        by_block: dict[int, list[int]] = {}
        for source in sorted({source for row in terms for source, _ in row}):
            by_block.setdefault(self.where[source][0], []).append(source)
        groups = list(by_block.values())
        if scalar_type.kind == "f" and len(groups) > 2:  # one product, of rows gathered from all
            groups = [[source for group in groups for source in group]]
        elif scalar_type.kind != "f" and len(terms) == 1:  # a gate adds its few small integers
            groups = [part for g in groups for part in ([g] if g[2:] else [[s] for s in g])]
        rows = [dict(row) for row in terms]
        return [
            Part(
                _runs([self.where[source] for source in group]),
                np.array(
                    [[row.get(source, 0) for source in group] for row in rows],
                    matrix_type if group[1:] else scalar_type,
                ),
            )
            for group in groups
        ]

    def _track_rounding(
        self, steps: list[Step], nodes: list[int], activation: Activation
    ) -> Array | None:
        """Carry the bounds on size and error through a block. Gives a threshold's slack."""
        sizes, errors = np.empty(len(steps)), np.empty(len(steps))
        for i, step in enumerate(steps):
            sources, weights = np.array(step.float_terms).reshape(-1, 2).T
            sources, weights = sources.astype(int), abs(weights)
            sizes[i] = divide(step.bound, step.scale) + weights @ self._sizes[sources]
            count = len(step.float_terms) + len(step.exact_terms) + 2
            errors[i] = weights @ self._errors[sources] + 2 * count * ROUNDING * sizes[i]
        if steps[0].rounds:
            self.reach = max(self.reach, np.nan_to_num(sizes, nan=np.inf).max())
        gain = 1.0 if activation.slope is None else max(1.0, abs(to_float(activation.slope)))
        self._sizes[nodes] = 1 if activation.slope is None else sizes * gain
        self._errors[nodes] = (
            errors.max() if activation.name == "softmax" else errors
        ) * gain + 4 * ROUNDING
        return errors.reshape(-1, 1, 1) if activation.is_threshold and steps[0].rounds else None


def places(blocks: Sequence[Sequence[int]]) -> dict[int, tuple[int, int]]:
    """For each node, its block and its index there."""
    return {node: (b, i) for b, nodes in enumerate(blocks) for i, node in enumerate(nodes)}


def _runs(places: list[tuple[int, int]]) -> list[tuple[int, slice]]:
    runs: list[tuple[int, slice]] = []
    for block, row in places:
        is_next = runs and (runs[-1][0], runs[-1][1].stop) == (block, row)
        runs.append((block, slice(runs.pop()[1].start if is_next else row, row + 1)))
    return runs


def _column(values: list[Any], dtype: Any) -> Array:
    return np.array(values, dtype).reshape(-1, 1, 1)


def _sums(block: Block, scaled: list[Array]) -> Array:
    """A new array, which the activation may overwrite."""
    bias = block.bias
    if bias.dtype.kind != "f":
        products = (
            _product(part, scaled).astype(bias.dtype, copy=False) for part in block.exact_parts
        )
        bias = total([bias.copy(), *products])
        if block.divisors is None:
            return bias
        bias = quotient(bias, block.divisors)
    if not block.float_parts:
        return bias.copy()
    first, *more = (_product(part, scaled) for part in block.float_parts)
    z = total([first, *more]) if more else first
    return np.add(z, bias, out=z if bias.size == len(bias) else None)


def _product(part: Part, scaled: list[Array]) -> Array:
    pieces = [scaled[block][rows] for block, rows in part.runs]
    if len(shapes := {piece.shape[1:] for piece in pieces}) > 1:
        shape = np.broadcast_shapes(*shapes)
        pieces = [np.broadcast_to(piece, (len(piece), *shape)) for piece in pieces]
    sources = (np.concatenate(pieces) if pieces[1:] else pieces[0]).astype(
        part.weights.dtype, copy=False
    )
    if len(sources) == 1:
        return part.weights[:, :, None] * sources  # type: ignore[no-any-return]
    return (part.weights @ sources.reshape(len(sources), -1)).reshape(-1, *sources.shape[1:])  # type: ignore[no-any-return]
