"""The Boolean function that a net computes."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from netlang.engine.forward import Evaluation, Program
from netlang.errors import NetlangError
from netlang.ir.lowering import is_on
from netlang.ir.network import Network
from netlang.maths.evaluation import evaluate
from netlang.maths.formula import Formula, Operation, Variable, apply, names_in, parts

# From a truth table to a short formula.
#
# A table is one integer here, with a bit for each row. So `&` is and, and `|` is or.


class _Term(NamedTuple):
    """Some inputs, each true or false."""

    rows: int  # on which all of them are so
    literals: frozenset[tuple[int, bool]]


class FormulaSearch:
    def __init__(self, inputs: Sequence[str]) -> None:
        self.inputs = [Variable(name) for name in inputs]
        self.rows = range(2 ** len(inputs))
        self.all = (1 << len(self.rows)) - 1
        self.strides = [1 << power for power in reversed(range(len(inputs)))]
        self.columns = [sum(1 << r for r in self.rows if r & stride) for stride in self.strides]
        self.terms = [_Term(self.all, frozenset())]
        for i, column in enumerate(self.columns):
            self.terms += [
                _Term(term.rows & rows, term.literals | {(i, truth)})
                for term in self.terms
                for truth, rows in ((True, column), (False, self.all ^ column))
            ]
        self.terms.sort(key=lambda term: len(term.literals))

    def shortest(self, table: int) -> Formula:
        """The shortest of a few kinds of formula, which need not be the shortest of all."""
        if table in (0, self.all):
            return int(table == self.all)
        used = [i for i in range(len(self.inputs)) if self._given(table, i, True) != table]
        if len(used) == 1:
            return self._literal(used[0], table == self.columns[used[0]])
        candidates = [*self._symmetric(table, used), *self._factored(table, used)]
        candidates.append(self._normal_form(table, "or", "and"))
        candidates.append(self._normal_form(self.all ^ table, "and", "or"))
        return min(candidates, key=lambda formula: len(list(parts(formula))))

    def _given(self, table: int, i: int, truth: bool) -> int:
        """The table with one input held fixed."""
        if truth:
            half = table & self.columns[i]
            return half | half >> self.strides[i]
        half = table & ~self.columns[i]
        return half | half << self.strides[i]

    def _symmetric(self, table: int, used: list[int]) -> Iterator[Formula]:
        """For a function of how many inputs are true."""
        mask = sum(self.strides[i] for i in used)
        on = {(row & mask).bit_count() for row in self.rows if table >> row & 1}
        off = {(row & mask).bit_count() for row in self.rows if not table >> row & 1}
        if on & off:
            return
        inputs, most = [self.inputs[i] for i in used], len(used)
        gates = {"and": {most}, "or": {*range(1, most + 1)}, "xor": {*range(1, most + 1, 2)}}
        for gate, opposite in (("and", "nand"), ("or", "nor"), ("xor", "xnor")):
            if on == gates[gate]:
                yield apply(gate, *inputs)
            elif off == gates[gate]:  # a chain of nands could be read in two ways
                yield apply(opposite, *inputs) if most == 2 else apply("not", apply(gate, *inputs))
        count = apply("count", *inputs)
        if min(on) > max(off):
            yield apply(">=", count, min(on))
        if max(on) < min(off):
            yield apply("<=", count, max(on))
        if len(on) == max(on) - min(on) + 1:
            yield apply("and", apply(">=", count, min(on)), apply("<=", count, max(on)))
        yield _joined("or", [apply("==", count, number) for number in sorted(on)])
        yield _joined("and", [apply("!=", count, number) for number in sorted(off)])

    def _factored(self, table: int, used: list[int]) -> list[Formula]:
        """One input, a gate, and a function of the other inputs."""
        for i in used:
            for truth in (True, False):
                so, otherwise = self._given(table, i, truth), self._given(table, i, not truth)
                if otherwise == 0:
                    return [_joined("and", [self._literal(i, truth), self.shortest(so)])]
                if so == self.all:
                    return [_joined("or", [self._literal(i, truth), self.shortest(otherwise)])]
                if so ^ otherwise == self.all:
                    return [_joined("xor", [self._literal(i, truth), self.shortest(otherwise)])]
        return []

    def _normal_form(self, table: int, outer: str, inner: str) -> Formula:
        """An or of ands that covers these rows, or an and of ors that rules them out."""
        primes: list[_Term] = []
        for term in self.terms:
            if term.rows & ~table == 0 and all(term.rows & ~prime.rows for prime in primes):
                primes.append(term)
        cover: list[_Term] = []
        left = table
        while left:
            cover.append(max(primes, key=lambda term: (term.rows & left).bit_count()))
            left &= ~cover[-1].rows
        for term in list(cover):  # an early choice may be covered by the later ones
            alone = term.rows
            for other in cover:
                if other is not term:
                    alone &= ~other.rows
            if not alone:
                cover.remove(term)
        groups = [
            _joined(inner, [self._literal(i, truth == (inner == "and")) for i, truth in literals])
            for literals in sorted(sorted(term.literals) for term in cover)
        ]
        return _joined(outer, groups)

    def _literal(self, i: int, truth: bool) -> Formula:
        return self.inputs[i] if truth else apply("not", self.inputs[i])


def _joined(gate: str, operands: list[Formula]) -> Formula:
    flat: list[Formula] = []
    for operand in operands:
        if isinstance(operand, Operation) and operand.operator == gate:
            flat += operand.operands
        else:
            flat.append(operand)
    return flat[0] if len(flat) == 1 else apply(gate, *flat)


# From a net to its truth table.

MOST_INPUTS = 8


class Logic(NamedTuple):
    formula: Formula
    name: str | None  # such as XOR or majority


def has_truth_table(network: Network) -> bool:
    are_bits = all(set(node.values) in ({0, 1}, {-1, 1}) for node in network.inputs)
    return are_bits and len(network.inputs) <= MOST_INPUTS


def logic(program: Program) -> dict[str, Logic]:
    """Of each output that is on or off on every row, as `expect` understands that."""
    network = program.network
    rows = list(product(*(sorted(set(node.values)) for node in network.inputs)))
    tables = dict.fromkeys(network.outputs, 0)
    for position, row in enumerate(rows):
        try:
            evaluation = program.run(row)
        except NetlangError:  # with no value on a row, it is no function of these bits
            return {}
        tables = {
            name: table | int(evaluate(is_on(network.neuron(name)), evaluation.known)) << position
            for name, table in tables.items()
            if _is_on_or_off(evaluation, name)
        }
        if not tables:
            return {}
    search = FormulaSearch(network.input_names)
    found = {}
    for name, table in tables.items():
        formula = _in_levels(search.shortest(table), network.neuron(name).off, network)
        found[name] = Logic(formula, _name(formula))
    return found


def _is_on_or_off(evaluation: Evaluation, name: str) -> bool:
    neuron, value = evaluation.network.neuron(name), evaluation.values[name]
    squashes = neuron.activation is not None and neuron.activation.squashes
    return squashes or (not isinstance(value, float) and value in (1, neuron.off))


def _in_levels(formula: Formula, off: int, network: Network) -> Formula:
    """A bare number or input is taken at its value, so its false must be the output's false."""
    if isinstance(formula, Variable):
        node = network.inputs[network.index[formula.name]]
        return formula if off in node.values else formula > 0
    return off if formula == 0 else formula


def _name(formula: Formula) -> str | None:
    inputs = tuple(map(Variable, names_in(formula)))
    if len(inputs) > 2 and formula == apply("xor", *inputs):
        return "parity"
    if formula == apply(">=", apply("count", *inputs), len(inputs) // 2 + 1):
        return "majority"
    for gate, name in (("and", "NAND"), ("or", "NOR")):
        if formula == apply("not", apply(gate, *inputs)):
            return name
    if isinstance(formula, Operation) and formula.operands == inputs:
        return str(formula.operator).upper()
    return None
