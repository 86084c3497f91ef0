"""Many exact rows at once, such as a truth table's, with the values that `run` would give."""

import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from netlang import limits
from netlang.document.long_tables import distinct
from netlang.engine.columns import Column, Columns, Floats
from netlang.engine.forward import Program, plain
from netlang.engine.integers import Array, Integers, integers
from netlang.engine.ties import Tie
from netlang.ir.network import Network, choices, row_count
from netlang.maths.domains import gaps, may_jump
from netlang.maths.equations import last_uses, needed_for
from netlang.maths.evaluation import evaluate_all
from netlang.maths.numbers import (
    LONGEST,
    Number,
    Real,
    exact,
    over_one_denominator,
    real,
    simplest,
    to_float,
)
from netlang.maths.scaling import Scaled, constant

CHUNK_ROWS = 2**18
CHUNK_VALUES = 2**23  # nodes × rows
FAST_ROWS = 2**13


class Rows(NamedTuple):
    """A block of rows. Inputs that change slowly go down it and the others across, so the work
    on each of the two kinds is done only once, and then broadcast."""

    inputs: dict[str, Scaled]
    shape: tuple[int, int]

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def flat(self, array: Array) -> Array:
        """One entry for each row, in order."""
        return np.broadcast_to(array, self.shape).ravel()

    def having(self, truths: Array) -> int:
        """On how many rows they are true."""
        return int(np.count_nonzero(truths)) * (self.size // truths.size)

    def row(self, position: int) -> list[Number]:
        place = (*divmod(position, self.shape[1]), 0)
        tops = (np.broadcast_to(x.top.array, (*self.shape, 1))[place] for x in self.inputs.values())
        pairs = zip(tops, self.inputs.values(), strict=True)
        return [simplest(Fraction(int(top), value.bottom)) for top, value in pairs]

    def scaled(self) -> tuple[Array, int]:
        """A row of whole numbers for each row, and the denominator that they share."""
        (unit,) = {value.bottom for value in self.inputs.values()}
        return np.array([self.flat(x.top.array[..., 0]) for x in self.inputs.values()]).T, unit


def given_rows(network: Network, scaled: Array, unit: int) -> Rows:
    columns = (Scaled(integers(column[None, :, None]), unit) for column in scaled.T)
    return Rows(dict(zip(network.input_names, columns, strict=True)), (1, len(scaled)))


def every_row(network: Network) -> Iterator[Rows]:
    """The truth table, a block at a time. The first input changes slowest."""
    count = row_count(network)
    limits.ROWS.check(count)
    numbers = list({value: None for node in network.inputs for value in (*node.values, 0, 1)})
    wholes, unit = over_one_denominator(numbers)
    scaled = dict(zip(numbers, wholes, strict=True))
    slow = [
        {name: integers([scaled[value] for value in values]) for name, values in choice.items()}
        for choice in choices(network)
    ]
    room = max(1, min(CHUNK_ROWS, CHUNK_VALUES * 4 // len(network.index)))
    fast, width = list[dict[str, Integers]](), 1
    while slow and width * _options(slow[-1]) <= min(room, FAST_ROWS):
        width *= _options(slow[-1])
        fast.insert(0, slow.pop())
    across = _chosen(fast, np.arange(width)[None, :, None])
    for start in range(0, count // width, room // width):
        lines = np.arange(start, min(start + room // width, count // width))
        tops = _chosen(slow, lines[:, None, None]) | across
        yield Rows({x: Scaled(tops[x], unit) for x in network.input_names}, (len(lines), width))


def _options(choice: Mapping[str, Integers]) -> int:
    return len(next(iter(choice.values())).array)


def _chosen(each: list[dict[str, Integers]], rows: Array) -> dict[str, Integers]:
    """What is chosen on the rows of these numbers."""
    found: dict[str, Integers] = {}
    for choice in reversed(each):
        rows, option = np.divmod(rows, _options(choice))
        found |= {name: Integers(x.array[option], x.bound) for name, x in choice.items()}
    return found


class Values(NamedTuple):
    """A node's values. Each different one is listed once, or seldom more."""

    numbers: list[Real]
    codes: Array  # for each row, the place of its number

    def where(self, number: Real, rows: Rows) -> Array:
        """The positions of the rows that have this number."""
        if number not in self.numbers:
            return np.arange(0)
        return np.flatnonzero(rows.flat(np.array([x == number for x in self.numbers])[self.codes]))

    def listed(self, rows: Rows) -> Array:
        return np.asarray(np.array(self.numbers, object)[rows.flat(self.codes)])

    def scaled(self) -> Scaled:
        """Of numbers that are all exact."""
        tops, bottom = over_one_denominator(list(map(exact, self.numbers)))
        return Scaled(integers(integers(tops).array[self.codes]), bottom)

    def floats(self) -> Array:
        return np.array(list(map(to_float, self.numbers)))[self.codes]


class Chunk(NamedTuple):
    values: dict[str, Values]
    ties: dict[Tie, Array]  # each with its rows
    too_long: Sequence[str] = ()  # the neurons whose exact values had to be rounded


def on_rows(program: Program, rows: Rows, names: Sequence[str], most_bits: int = LONGEST) -> Chunk:
    """Where only truths are wanted, floats are quicker than whole numbers of over 63 bits."""
    risky = (x.name for x in program.equations if gaps(x.formula) or may_jump(x.formula))
    equations, kind = needed_for([*names, *risky], program.equations), Columns(most_bits)
    given: dict[str, Column] = {name: constant(x) for name, x in program.numbers.items()}
    with np.errstate(all="ignore"):
        columns = evaluate_all(
            equations, given | rows.inputs, kind, last_uses(equations, set(names))
        )
    ties = {tie: np.atleast_2d(tied) for tie, tied in kind.ties.items()}
    found = Chunk({name: _values(columns[name]) for name in names}, ties)
    shown = map(columns.__getitem__, names)
    if any(isinstance(column, Floats) and column.may_be_exact for column in shown):
        return _mended(found, program, rows, range(rows.size))
    if np.any(kind.doubts):
        return _mended(found, program, rows, np.flatnonzero(rows.flat(kind.doubts)).tolist())
    return found


def _values(column: Column) -> Values:
    if isinstance(column, Floats):
        return Values(*distinct(np.atleast_3d(column.values)[..., 0]))
    top = integers([column.top]) if isinstance(column.top, int) else column.top
    tops, codes = distinct(np.atleast_3d(top.array)[..., 0])
    if column.bottom == 1:
        return Values(tops, codes)
    return Values([real(Fraction(top, column.bottom)) for top in tops], codes)


def _mended(found: Chunk, program: Program, rows: Rows, doubtful: Sequence[int]) -> Chunk:
    """With the exact forward pass on the rows in doubt."""
    codes = {name: rows.flat(x.codes).astype(int) for name, x in found.values.items()}
    ties = {tie: rows.flat(tied).copy() for tie, tied in found.ties.items()}
    for tied in ties.values():
        tied[doubtful] = False
    too_long: list[str] = []
    for position in doubtful:
        evaluation = program.run(rows.row(position))
        too_long = too_long or evaluation.too_long
        for name, values in found.values.items():
            codes[name][position] = len(values.numbers)
            values.numbers.append(plain(evaluation.known[name]))
        for tie in evaluation.ties:
            if tie not in ties:
                ties[tie] = np.zeros(rows.size, bool)
            ties[tie][position] = True
    mended = {}
    for name, values in found.values.items():
        used, places = np.unique(codes[name], return_inverse=True)
        mended[name] = Values([values.numbers[i] for i in used], places.reshape(rows.shape))
    return Chunk(mended, {tie: tied.reshape(rows.shape) for tie, tied in ties.items()}, too_long)
