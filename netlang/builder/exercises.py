"""A formula or a truth table as the sketch of one threshold neuron."""

import re
from collections.abc import Sequence
from itertools import product

from netlang import limits
from netlang.builder import statements as st
from netlang.builder.sets import numbered, spell_out
from netlang.errors import counted, error
from netlang.maths.activation_names import activation_named

MOST_WRITTEN = 256  # rows of a table that are kept as expectations


def of_formula(term: st.Term, activation: str, bipolar: bool, no_bias: bool) -> st.Definition:
    names: set[str] = set()
    for piece in st.pieces(term.formula):
        if isinstance(piece, st.Mention):
            member = piece.member
            names.update([member.text] if isinstance(member, st.Name) else spell_out(member))
    if not names:
        raise error("this formula has no inputs", term.span, 'name some, as in "x1 and not x2"')
    choices = ("y", "out", *(f"y{i}" for i in range(len(names))))
    output = next(name for name in choices if name not in names)
    sketch = _sketch(sorted(names, key=_by_number), output, activation, bipolar, no_bias)
    expect = st.Expect((st.Term(st.Mention(st.Name(output))),), (term,), span=term.span)
    return st.Definition(st.Name("solution"), (*sketch, expect))


def _by_number(name: str) -> tuple[str, int]:
    """So that x2 comes before x10."""
    stem, digits = numbered(name) or (name, "0")
    return stem, int(digits)


def bits(table: str) -> list[int | None]:
    """`0110`, with `?` for a row that may be either."""
    has_minus_ones = re.search(r"[-−]1\b[ ,;]|[ ,;][-−]1\b", table)
    cells = re.findall(r"[-−]1|\+?1|[^\s,;_]" if has_minus_ones else r"[^\s,;_]", table)
    meanings = {"0": 0, "-1": 0, "−1": 0, "1": 1, "+1": 1, **dict.fromkeys("?xX*-")}
    hint = "give the outputs from the row 00…0 to 11…1, as in 0110; ? leaves a row open"
    if odd := [cell for cell in cells if cell not in meanings]:
        raise error(f"'{odd[0]}' cannot stand in a table", hint=hint)
    if len(cells) < 2 or len(cells).bit_count() != 1:
        message = f"a table has 2, 4, 8 … rows, but this has {counted(len(cells), 'row')}"
        raise error(message, hint=hint)
    limits.SOLVED_ROWS.check(len(cells))
    found = [meanings[cell] for cell in cells]
    if set(found) == {None}:
        raise error("this table leaves every row open", hint=hint)
    return found


def of_table(
    table: Sequence[int | None], activation: str, bipolar: bool, no_bias: bool
) -> st.Definition:
    width, off = len(table).bit_length() - 1, activation_named(activation).off
    sketch = _sketch([f"x{i + 1}" for i in range(width)], "y", activation, bipolar, no_bias)
    if len(table) <= MOST_WRITTEN:
        rows = product((-1, 1) if bipolar else (0, 1), repeat=width)
        for row, bit in zip(rows, table, strict=True):
            if bit is not None:
                output = st.Term(1 if bit else off)
                sketch.append(st.Expect(tuple(map(st.Term, row)), (output,), is_example=True))
    return st.Definition(st.Name("solution"), tuple(sketch))


def _sketch(
    inputs: list[str], output: str, activation: str, bipolar: bool, no_bias: bool
) -> list[st.Statement]:
    sources, target = st.names(inputs), st.names([output])
    neuron = st.attributes({"activation": activation, "bias": [] if no_bias else None})
    return [
        st.Declare(
            st.Name("input"), sources, st.attributes({"values": [-1, 1]} if bipolar else {})
        ),
        st.Declare(st.Name("output"), target, neuron),
        st.Edges((sources, target)),
    ]
