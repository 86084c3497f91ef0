"""A net's values on a chunk of rows, and what formulas come to on them."""

from collections.abc import Iterator
from fractions import Fraction
from functools import reduce

import numpy as np

from netlang.batch import quantities, row
from netlang.batch.arrays import Array
from netlang.batch.batch import Batch, NodeValues, places
from netlang.batch.grid import Rows
from netlang.batch.program import Program
from netlang.batch.quantities import Quantity
from netlang.ir.network import Network
from netlang.maths.formula import COMPARISONS, Expression, Formula, Operation, Variable, is_truth
from netlang.maths.numbers import Number, divide, simplest

_GATES = {"and": np.logical_and, "or": np.logical_or, "xor": np.logical_xor}
_NEGATED = {"not": "and", "nand": "and", "nor": "or", "xnor": "xor"}


class Chunk:
    """Arrays here have two axes of rows, and broadcast to `shape`."""

    def __init__(
        self, network: Network, rows: Rows, scaled: NodeValues, batch: Batch | None
    ) -> None:
        self.network, self.rows, self.scaled, self.batch = network, rows, scaled, batch
        self.shape = np.broadcast_shapes(*(b.shape[1:] for b in scaled.blocks[: len(rows.blocks)]))
        self.size = self.shape[0] * self.shape[1]
        self._where = batch.where if batch else places(rows.blocks)
        self._known: dict[Formula, Quantity] = {}  # an adder's bits all ask for the same sum

    def flat(self, array: Array) -> Array:
        """One entry for each row, in order."""
        return np.broadcast_to(array, self.shape).ravel()

    def only(self, position: int) -> "Chunk":
        """One row of a chunk of given rows."""
        blocks = [
            b[..., position : position + 1] if b.shape[2] > 1 else b for b in self.scaled.blocks
        ]
        return Chunk(self.network, self.rows, NodeValues(blocks), self.batch)

    def number(self, quantity: Quantity, position: int) -> Number | float:
        top = np.broadcast_to(quantity.top, self.shape)[divmod(position, self.shape[1])]
        return simplest(Fraction(int(top), quantity.bottom)) if quantity.is_exact else float(top)

    def inputs(self, position: int) -> list[Number]:
        return [simplest(Fraction(top, self.rows.unit)) for top in self._scaled_inputs(position)]

    def scaled_rows(self) -> Array:
        """The held inputs, a row for each row."""
        return np.array([self.flat(self._node(i)) for i in range(len(self.network.inputs))]).T

    def _scaled_inputs(self, position: int) -> list[int]:
        at = divmod(position, self.shape[1])
        nodes = map(self._node, range(len(self.network.inputs)))
        return [int(top[at[0] % top.shape[0], at[1] % top.shape[1]]) for top in nodes]

    def _node(self, node: int) -> Array:
        block, index = self._where[node]
        values: Array = self.scaled.blocks[block][index]
        return values

    def value(self, formula: Formula) -> Quantity:
        if isinstance(formula, Variable):
            node = self.network.index[formula.name]
            scale, bound = 1, 1
            if self.batch:
                if (value_scale := self.batch.program.scales[node]) is None:
                    return Quantity(self._node(node))
                scale, bound = value_scale, self.batch.program.bounds[node]
            return Quantity(self._node(node), scale * self.rows.unit, bound * self.rows.largest)
        if not isinstance(formula, Expression):
            return quantities.constant(formula)
        assert isinstance(formula, Operation)
        if formula not in self._known:
            self._known[formula] = self._calculate(formula)
        return self._known[formula]

    def _calculate(self, formula: Operation) -> Quantity:
        operator, operands = str(formula.operator), formula.operands
        if is_truth(formula):
            return quantities.truth(self.is_true(formula))
        if operator == "count":
            return quantities.total([quantities.truth(self.is_true(name)) for name in operands])
        values = [self.value(operand) for operand in operands]
        if operator == "mod":
            return quantities.remainder(*values)
        if operator == "-":
            return -values[0]
        return quantities.total(values) if operator == "+" else quantities.product(values)

    def is_true(self, formula: Formula) -> Array:
        if isinstance(formula, Variable) and self.network.is_neuron(formula.name):
            return self.is_on(formula.name)
        if not (isinstance(formula, Operation) and is_truth(formula)):
            return self.value(formula).top > 0
        operator, operands = str(formula.operator), formula.operands
        if operator in COMPARISONS:
            return quantities.compare(self.value(operands[0]), operator, self.value(operands[1]))
        mask: Array = reduce(_GATES[_NEGATED.get(operator, operator)], map(self.is_true, operands))
        return ~mask if operator in _NEGATED else mask

    def is_on(self, name: str) -> Array:
        """Above the midpoint of the neuron's on and off outputs, or in a softmax, the largest."""
        neuron, value = self.network.neuron(name), self.value(Variable(name))
        if neuron.softmax:
            rivals = (self.value(Variable(other)).top for other in neuron.softmax if other != name)
            return value.top > reduce(np.maximum, rivals)
        return quantities.compare(value, ">", quantities.constant(Fraction(1 + neuron.off, 2)))

    def settle_doubts(self, program: Program) -> None:
        """Rows where floats might decide a threshold wrongly are worked out one by one."""
        scaled, first_neuron = self.scaled, len(self.network.inputs)
        doubtful = np.flatnonzero(self.flat(reduce(np.logical_or, scaled.doubts, np.array(False))))
        if not len(doubtful):
            return
        scaled.blocks = [np.broadcast_to(b, (len(b), *self.shape)).copy() for b in scaled.blocks]
        for node, step in enumerate(program.steps, first_neuron):
            if step.is_threshold:
                scaled.ties[node] = np.broadcast_to(scaled.ties.get(node, False), self.shape).copy()
        for position in doubtful.tolist():
            values = self._scaled_inputs(position)
            row.forward(program.steps, values, self.rows.unit, sums := list[object]())
            for node, z in enumerate(sums, first_neuron):
                self._node(node).flat[position] = values[node]
                if node in scaled.ties:
                    scaled.ties[node].flat[position] = z == 0


def evaluated(program: Program, rows: Rows) -> Iterator[Chunk]:
    batch = Batch(program, rows.blocks, rows.unit, rows.largest)
    for inputs in rows.chunks:
        chunk = Chunk(
            program.network, rows, batch.evaluate(inputs, divide(rows.largest, rows.unit)), batch
        )
        if chunk.scaled.doubts:
            chunk.settle_doubts(program)
        yield chunk


def unevaluated(network: Network, rows: Rows) -> Iterator[Chunk]:
    """Chunks that know only the inputs, which is all that a sketch can know."""
    return (Chunk(network, rows, NodeValues(inputs), None) for inputs in rows.chunks)
