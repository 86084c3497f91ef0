"""One row of inputs: a text, a list, or values by name as in a dict or a Series."""

import re
from collections.abc import Iterable, Iterator, Mapping, Set
from typing import Any

from netlang.errors import NetlangError, counted, did_you_mean, error, listing, spelt
from netlang.ir.network import Network
from netlang.ir.words import QUOTED
from netlang.language import arguments
from netlang.language.statements import plain_name
from netlang.maths.numbers import Number


def read_row(given: arguments.Row | None, network: Network) -> list[Number]:
    """One value for each input, given in their order, or by their names or labels."""
    if network.unrolled_from and isinstance(given, str) and len(steps_in(given)) > 1:
        rows = read_sequence(given, network.unrolled_from)
        steps = len(network.inputs) // len(network.unrolled_from.inputs)
        if len(rows) != steps:
            message = f"{counted(len(rows), 'step')} for a net that is unrolled over {steps:,}"
            raise error(message, hint=f"give {spelt('unroll', len(rows))}")
        return [value for row in rows for value in row]
    if network.has_arrays:
        from netlang.formats.data.arrays import read_entries

        return read_entries(given, network)
    if isinstance(given, Iterator):  # which can be read only once
        given = list(given)
    if network.has_words and (row := _in_words(given, network)) is not None:
        given = row
    try:
        values = [number(value) for value in _in_order(given, network)]
        if len(values) != len(network.inputs):
            has, needs = counted(len(values), "value"), counted(len(network.inputs), "input")
            raise error(f"{has} for {needs}")
    except NetlangError as fault:
        found = fault.diagnostics[0]
        if (found.hint or "").startswith("did you mean"):
            raise
        inputs = [network.called(name) for name in network.input_names]
        example = ",".join(["0", "1", "0", "…"][: len(inputs)])
        hint = f"give one number for {listing(inputs)}, as in {spelt('input', example)}"
        raise NetlangError(found._replace(hint=hint)) from None
    return values


def _in_words(given: Any, network: Network) -> list[Any] | None:
    """For a net that knows words: its values, if the row has a word or a value for each column."""
    import csv

    from netlang.formats.data.columns import is_number
    from netlang.formats.data.words import narrowed, spread

    narrow = narrowed(network)
    if isinstance(given, str):
        cells = [cell.strip() for cell in next(csv.reader([given], skipinitialspace=True), [])]
        named = {
            key.strip(): word
            for key, is_named, word in (x.partition("=") for x in cells)
            if is_named
        }
        given = named if len(named) == len(cells) else cells
    values = given.values() if isinstance(given, Mapping) else given
    if not isinstance(values, Iterable) or all(is_number(x) for x in values if isinstance(x, str)):
        return None
    row = _in_order(given, narrow)
    if len(row) != len(narrow.inputs):
        names = listing(list(map(narrow.called, narrow.input_names)))
        has, needs = counted(len(row), "value"), counted(len(narrow.inputs), "column")
        raise error(f"{has} for {needs}", hint=f"give one for {names}")
    return spread(row, network)


def steps_in(text: str) -> list[str]:
    """`1; 2; 3`, or `[1] [2] [3]` as an expectation has it."""
    if re.fullmatch(r"(?:\s*+\[[^][]*+\]\s*+,?)++", text):
        return re.findall(r"\[[^][]*\]", text)
    if '"' in text:  # a quoted label may hold a semicolon
        return re.findall(f"(?:{QUOTED.pattern}|[^;])+", text)
    return text.rstrip().removesuffix(";").split(";")


def read_sequence(given: Any, network: Network) -> list[list[Number]]:
    """A row for each step."""
    from netlang.engine.forward import at_step

    if isinstance(given, str):
        given = steps_in(given)
    elif hasattr(given, "columns"):
        raise error("this is a table; 'predict' and 'run_data' take its rows as a sequence")
    elif isinstance(given, Mapping | Set | bytes) or not isinstance(given, Iterable):
        given = [given]
    rows = []
    for step, row in enumerate(given, 1):
        try:
            rows.append(read_row(row, network))
        except NetlangError as fault:
            found = at_step(fault, step).diagnostics[0]
            hint = "; ".join(filter(None, [found.hint, _how_to_give_steps(network)]))
            raise NetlangError(found._replace(hint=hint)) from None
    if not rows:
        raise error("this sequence has no steps", hint=_how_to_give_steps(network))
    return rows


def _how_to_give_steps(network: Network) -> str:
    steps = (",".join([value, "0", "1", "…"][: len(network.inputs)]) for value in "101")
    return f"put ';' between steps: {spelt('input', '; '.join(steps))}"


def header_of(keys: Iterable[Any]) -> list[str] | None:
    """The headings of a frame or a Series. Its default 0, 1, 2 … are none."""
    headings = list(keys)
    if all(not isinstance(key, str) and key == i for i, key in enumerate(headings)):
        return None
    levels = [key if isinstance(key, tuple) else [key] for key in headings]  # of a MultiIndex
    return [" ".join(map(str, words)).strip() for words in levels]


def keys_of(row: Any) -> list[Any]:
    """What a dict, a Series, a named tuple or a NumPy record calls its values."""
    if hasattr(row, "keys"):
        return list(row.keys())
    if hasattr(row, "dtype"):
        return list(getattr(row.dtype, "names", None) or ())
    return list(getattr(row, "_fields", ()))


def number(value: object) -> Number:
    return arguments.number(
        arguments.in_digits(value) if isinstance(value, str) else value, "input"
    )


def _in_order(given: Any, network: Network) -> list[Any]:
    if isinstance(given, str):
        given = arguments.entries(given)
    if isinstance(given, Mapping):
        return _by_name(given, network)
    if hasattr(given, "columns"):
        raise error("this is a table, not one row; 'predict' takes many rows")
    if isinstance(given, Set | bytes):
        raise error(f"a row cannot be of type {type(given).__name__}")
    if header := header_of(keys_of(given)):
        from netlang.formats.data.columns import DataTable, match_inputs

        values = list(given)  # it may be a frame's row, with its other columns
        table = DataTable("the row", header, range(len(header)))
        return [values[column] for column in match_inputs(table, network).inputs]
    if hasattr(given, "ndim") and given.ndim == 0:
        return [given[()]]
    return list(given) if isinstance(given, Iterable) else [given]


def _by_name(given: Mapping[Any, Any], network: Network) -> list[Any]:
    from netlang.formats.data.columns import DataTable, check_distinct, headed

    header, values = [plain_name(str(key)) for key in given], list(given.values())
    table = DataTable("the row", header, range(len(header)))
    found = [headed(table, node) for node in network.inputs]
    known = {*found, *(headed(table, network.neuron(name)) for name in network.outputs)}
    for column, key in enumerate(header):
        if column not in known:
            names = (*network.input_names, *map(network.called, network.input_names))
            raise error(f"there is no input '{key}'", hint=did_you_mean(key, names))
    pairs = zip(network.input_names, found, strict=True)
    if absent := [network.called(name) for name, c in pairs if c is None or values[c] is None]:
        raise error(f"no value is given for {listing(absent)}")
    inputs = [column for column in found if column is not None]
    check_distinct(table, network, inputs)
    return [values[column] for column in inputs]
