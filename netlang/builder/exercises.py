"""A formula or a truth table as the sketch of one threshold neuron."""

import re
from collections.abc import Iterator, Sequence
from itertools import product

from netlang import limits
from netlang.builder import statements as st
from netlang.builder.sets import numbered, spell_out
from netlang.errors import counted, error
from netlang.maths.activations import activation_named

MOST_WRITTEN = 256  # rows of a table that are kept as expectations


def of_formula(formula: st.Term, activation: str, bipolar: bool, no_bias: bool) -> st.Definition:
    inputs = sorted(
        set(_names(formula)),
        key=lambda name: (p[0], int(p[1])) if (p := numbered(name)) else (name, 0),
    )
    if not inputs:
        raise error("this formula has no inputs", formula.span, 'name some, as in "x1 and not x2"')
    output = next(
        name for name in ("y", "out", *(f"y{i}" for i in range(len(inputs)))) if name not in inputs
    )
    expect = st.Expect((st.Name(output),), (formula,), span=formula.span)
    return _sketch(inputs, output, activation, bipolar, no_bias, [expect])


def _names(term: st.Term) -> Iterator[str]:
    if isinstance(term, st.Name | st.Range):
        yield from [term.text] if isinstance(term, st.Name) else spell_out(term)
    elif isinstance(term, st.Apply):
        for operand in term.operands:
            yield from _names(operand)


def bits(table: str) -> list[int | None]:
    """`0110`, with `?` for a row that may be either."""
    cells = (
        re.findall(r"[-−]1|\+?1|[^\s,;_]", table)
        if re.search(r"[-−]1\b[ ,;]|[ ,;][-−]1\b", table)
        else re.findall(r"[^\s,;_]", table)
    )
    meanings = {"0": 0, "-1": 0, "−1": 0, "1": 1, "+1": 1, **dict.fromkeys("?xX*-")}
    hint = "give the outputs from the row 00…0 to 11…1, as in 0110; ? leaves a row open"
    if odd := [cell for cell in cells if cell not in meanings]:
        raise error(f"'{odd[0]}' cannot stand in a table", hint=hint)
    if len(cells) < 2 or len(cells).bit_count() != 1:
        raise error(
            f"a table has 2, 4, 8 … rows, but this has {counted(len(cells), 'row')}", hint=hint
        )
    limits.SOLVED_ROWS.check(len(cells))
    found = [meanings[cell] for cell in cells]
    if set(found) == {None}:
        raise error("this table leaves every row open", hint=hint)
    return found


def of_table(
    table: Sequence[int | None], activation: str, bipolar: bool, no_bias: bool
) -> st.Definition:
    width, off = len(table).bit_length() - 1, activation_named(activation).off
    rows = (
        product((-1, 1) if bipolar else (0, 1), repeat=width) if len(table) <= MOST_WRITTEN else ()
    )
    expects = [
        st.Expect(tuple(map(st.Literal, row)), (st.Literal(bit or off),), is_example=True)
        for row, bit in zip(rows, table, strict=False)
        if bit is not None
    ]
    return _sketch([f"x{i + 1}" for i in range(width)], "y", activation, bipolar, no_bias, expects)


def _sketch(
    inputs: list[str],
    output: str,
    activation: str,
    bipolar: bool,
    no_bias: bool,
    expects: list[st.Expect],
) -> st.Definition:
    sources, target = tuple(map(st.Name, inputs)), (st.Name(output),)
    neuron = st.Attribute("activation", activation), st.Attribute("bias", 0 if no_bias else None)
    statements = (
        st.Declare(st.Name("input"), sources, (st.Attribute("values", [-1, 1]),) * bipolar),
        st.Declare(st.Name("output"), target, neuron),
        st.Edges((sources, target)),
    )
    return st.Definition(st.Name("solution"), (*statements, *expects))
