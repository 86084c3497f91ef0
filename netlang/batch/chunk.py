"""A net's values on a chunk of rows, and what formulas come to on them."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np

from netlang.batch import quantities
from netlang.batch.arrays import Array
from netlang.batch.batch import Batch, NodeValues, places
from netlang.batch.formulas import calculate, finite
from netlang.batch.grid import Rows
from netlang.batch.nodes import forward_by_node
from netlang.batch.program import Program
from netlang.batch.quantities import Quantity
from netlang.errors import NetlangError, error
from netlang.interpreter.check import Match, match_for, misses, tolerance_for
from netlang.interpreter.forward import forward, on_row
from netlang.ir.complete import CompleteNeuron
from netlang.ir.expectations import Expectation
from netlang.ir.network import Network
from netlang.maths.arithmetic import real
from netlang.maths.formula import COMPARISONS, Expression, Formula, Operation, Variable, is_truth
from netlang.maths.lowering import NEGATED
from netlang.maths.numbers import Number, divide, simplest
from netlang.maths.primitives import evaluate

_GATES = {"and": np.logical_and, "or": np.logical_or, "xor": np.logical_xor}


class Chunk:
    """Arrays here have two axes of rows, and broadcast to `shape`."""

    def __init__(
        self, network: Network, rows: Rows, inputs: list[Array], batch: Batch | None = None
    ) -> None:
        """Without a batch it knows only the inputs, which is all that a sketch can know."""
        self.network, self.rows, self.batch = network, rows, batch
        self.shape = np.broadcast_shapes(*(array.shape[1:] for array in inputs))
        self.size = self.shape[0] * self.shape[1]
        self.scaled = NodeValues(inputs)
        if batch:
            self.scaled = batch.evaluate(inputs, divide(rows.largest, rows.unit))
        self._where = batch.where if batch else places(rows.names)
        self._known: dict[Formula, Quantity] = {}  # an adder's bits all ask for the same sum

    def flat(self, array: Array) -> Array:
        """One entry for each row, in order."""
        return np.broadcast_to(array, self.shape).ravel()

    def inputs(self, position: int) -> list[Number]:
        line, column = divmod(int(position), self.shape[1])
        arrays = map(self._node, self.network.input_names)
        tops = (int(top[line % top.shape[0], column % top.shape[1]]) for top in arrays)
        return [simplest(Fraction(top, self.rows.unit)) for top in tops]

    def scaled_rows(self) -> Array:
        """The scaled inputs, a row for each row."""
        return np.array([self.flat(self._node(name)) for name in self.network.input_names]).T

    def _node(self, name: str) -> Array:
        array, index = self._where[name]
        values: Array = self.scaled.arrays[array][index]
        return values

    def value(self, formula: Formula) -> Quantity:
        if formula in self._known:
            return self._known[formula]
        if isinstance(formula, Variable):
            name, scale, bound = formula.name, 1, 1
            if self.batch and name not in self.batch.program.scales:
                return Quantity(self._node(name))
            if self.batch:
                scale, bound = self.batch.program.scales[name], self.batch.program.bounds[name]
            return Quantity(self._node(name), scale * self.rows.unit, bound * self.rows.largest)
        if not isinstance(formula, Expression):
            return quantities.constant(formula)
        assert isinstance(formula, Operation)
        self._known[formula] = self._calculate(formula)
        return self._known[formula]

    def _calculate(self, formula: Operation) -> Quantity:
        operator, operands = formula.operator, formula.operands
        if operator == "if":
            test, *branches = map(self.value, operands)
            is_taken = quantities.truth(self.is_true(operands[0])).with_faults_of([test])
            return calculate("if", is_taken, *branches)
        if not is_truth(formula) and operator != "count":
            return calculate(operator, *map(self.value, operands))
        values = [self.value(operand) for operand in operands]
        if operator in COMPARISONS:
            result = quantities.truth(quantities.compare(values[0], str(operator), values[1]))
        elif operator == "count":
            result = quantities.total([quantities.truth(self.is_true(each)) for each in operands])
        else:
            gate = _GATES[NEGATED.get(str(operator), str(operator))]
            mask = reduce(gate, map(self.is_true, operands))
            result = quantities.truth(~mask if operator in NEGATED else mask)
        return result.with_faults_of(values)

    def is_true(self, formula: Formula) -> Array:
        if isinstance(formula, Variable) and self.network.is_neuron(formula.name):
            return self.is_on(formula.name)
        top = self.value(formula).top
        return top.view(bool) if is_truth(formula) else top > 0

    def is_on(self, name: str) -> Array:
        """Above the midpoint of the neuron's on and off outputs, or in a softmax, the largest."""
        neuron, value = self.network.neuron(name), self.value(Variable(name))
        if neuron.softmax:
            rivals = (self.value(Variable(other)).top for other in neuron.softmax if other != name)
            return value.top > reduce(np.maximum, rivals)
        return quantities.compare(value, ">", quantities.constant(Fraction(1 + neuron.off, 2)))

    def wanted(self, name: str, formula: Formula) -> Quantity:
        """The output that a formula asks of a neuron. False is the neuron's own off output."""
        value = self.value(formula)
        if is_truth(formula):
            off = self.network.neuron(name).off
            return quantities.truth(self.is_true(formula), off).with_faults_of([value])
        return value

    def target(self, name: str, formula: Formula) -> Array:
        """What a formula in the inputs asks of a neuron, a float for each row."""
        goal = finite(self.wanted(name, formula))
        row = self._first_at_fault([goal])
        if row is not None:
            values = dict(zip(self.network.input_names, map(real, row), strict=True))
            try:
                evaluate(formula, values)
                raise error("this is too large to work out")
            except NetlangError as fault:
                raise on_row(fault, self.network, name, values) from None
        return self.flat(goal.floats())

    def _first_at_fault(self, values: Sequence[Quantity]) -> list[Number] | None:
        """The first row on which one of them has no value. The interpreter will say why."""
        faults = [value.faults for value in values if value.faults is not None]
        if not any(each.any() for each in faults):
            return None
        return self.inputs(int(self.flat(reduce(np.logical_or, faults)).argmax()))

    def failing(self, expectation: Expectation, program: Program) -> Array:
        """The positions of the rows on which it does not hold."""
        row = self._first_at_fault([finite(self.value(each)) for each in expectation.formulas])
        if row is not None:
            misses(forward(program.net, row), expectation)
        pairs = zip(map(program.net.neuron, expectation.neurons), expectation.formulas, strict=True)
        masks = [self._meets(neuron, formula, expectation.within) for neuron, formula in pairs]
        if all(mask.all() for mask in masks):
            return np.arange(0)
        return np.flatnonzero(~self.flat(reduce(np.logical_and, masks)))

    def _meets(self, neuron: CompleteNeuron, formula: Formula, within: Number | None) -> Any:
        output, goal = self.value(Variable(neuron.name)), self.wanted(neuron.name, formula)
        tolerance = tolerance_for(formula, within)
        if tolerance is not None:
            gap = calculate("abs", calculate("+", output, -goal))
            return quantities.compare(gap, "<=", quantities.constant(tolerance))
        activation = neuron.activation
        is_two_valued = activation.squashes and (goal.equals(1) | goal.equals(activation.off)).all()
        match = match_for(
            neuron,
            is_exact=not output.rounds,
            goal_is_exact=not goal.rounds,
            goal_is_on_or_off=bool(is_two_valued),
        )
        if match is Match.ON_OR_OFF:
            return self.is_on(neuron.name) == goal.equals(1)
        return quantities.compare(output, "==", goal)

    def go_by_node(self, program: Program) -> None:
        inputs = {name: self.value(Variable(name)) for name in self.network.input_names}
        values, ties = forward_by_node(program.net, inputs)
        row = self._first_at_fault(list(values.values()))
        if row is not None:
            forward(program.net, row)
        self._known.update({Variable(name): value for name, value in values.items()})
        self.scaled.ties = {self.network.index[name]: rows for name, rows in ties.items()}

    def interpret(self, program: Program) -> None:
        """The interpreter works out the rows in doubt."""
        doubts = reduce(np.logical_or, self.scaled.doubts, np.array(False))
        if not doubts.any():
            return
        index, ties = self.network.index, self.scaled.ties
        columns = {}
        for neuron in program.net.neurons:
            variable = Variable(neuron.name)
            found = self.value(variable)
            self._known[variable] = found._replace(
                top=np.broadcast_to(found.top, self.shape).copy()
            )
            columns[neuron.name] = self._known[variable]
            if neuron.activation.is_threshold:
                node = index[neuron.name]
                ties[node] = np.broadcast_to(ties.get(node, False), self.shape).copy()
        for position in np.flatnonzero(self.flat(doubts)).tolist():
            evaluation = forward(program.net, self.inputs(position))
            for name, column in columns.items():
                column.put(position, evaluation.values[name])
                if index[name] in ties:
                    ties[index[name]].flat[position] = evaluation.sums[name] == 0


def _batch(program: Program, rows: Rows) -> Batch:
    """The last one is kept, since a table goes through its rows more than once."""
    key = rows.names, rows.unit, rows.largest
    kept = program.last_batch
    if kept is None or kept[0] != key:
        kept = program.last_batch = key, Batch(program, *key)
    batch: Batch = kept[1]
    return batch


def evaluated(program: Program, rows: Rows) -> Iterator[Chunk]:
    batch = None if program.goes_by_node else _batch(program, rows)
    for inputs in rows.chunks:
        chunk = Chunk(program.network, rows, inputs, batch)
        if batch:
            chunk.interpret(program)
        else:
            chunk.go_by_node(program)
        yield chunk
