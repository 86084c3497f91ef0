"""A checker of `solve`'s JSON that shares no code with netlang."""

import itertools
import json
from fractions import Fraction


def accepts(proof, table):
    """Whether the rows are the table's, and the firing ones add up to the same as the silent."""
    sums = {True: None, False: None}
    for step in proof:
        row = tuple(Fraction(str(x)) for x in step["input"])
        if table[row] != step["on"] or step["times"] < 1:
            return False
        before = sums[step["on"]] or [0] * (len(row) + 1)
        sums[step["on"]] = [s + step["times"] * x for s, x in zip(before, (1, *row), strict=True)]
    return sums[True] is not None and sums[True] == sums[False]


def is_right(solution, bits):
    """Whether a solution of a truth table is right; and whether it is a net."""
    width = len(bits).bit_length() - 1
    table = {
        row: bit == "1"
        for row, bit in zip(itertools.product((0, 1), repeat=width), bits, strict=True)
    }
    answer = json.loads(solution.format("json"))
    if not answer["possible"]:
        return accepts(answer["proof"], table) and len(answer["proof"]) == 4, False
    (y,) = solution.net.network.neurons
    sums = {row: y.bias + sum(w * x for w, x in zip(y.weights, row, strict=True)) for row in table}
    return all(z != 0 and (z > 0) == table[row] for row, z in sums.items()), True
