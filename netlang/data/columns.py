"""Which columns of a table hold a net's inputs: by heading, or by place if nothing says no."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from netlang.data.table import Table
from netlang.data.words import spaced
from netlang.errors import Diagnostic, NetlangError, counted, error, listing
from netlang.ir.network import Input, Network, Neuron
from netlang.options.hosts import spelt
from netlang.read import options

Names = str | int | Sequence[str | int] | None
Node = Input | Neuron


class Match(NamedTuple):
    inputs: list[int]
    targets: list[int]
    notes: tuple[Diagnostic, ...] = ()


def match_inputs(table: Table, network: Network, columns: Names = None) -> Match:
    """For running: columns besides the inputs are passed over."""
    if inputs := named_inputs(table, network, columns):
        return Match(inputs, [])
    count = len(network.inputs)
    rest = [column for column in table.unnumbered if not table.is_called_target(column)]
    values = table.with_values(rest)
    if len(values) > count and not table.header:
        return _first_columns(table, network, values)
    if len(rest) > count:
        outputs = set(map(table.find, network.outputs))
        needed = values if len(values) <= count else []  # as the y of x,y,name is
        rest = [column for column in rest if column in needed or column not in outputs]
        values = table.with_values(rest)
    if len(values) == count > 0:  # words before or after them are the rows' names or classes
        rest = [column for column in rest if values[0] <= column <= values[-1]]
    inputs = inputs_in_order(table, network, rest)
    note = Diagnostic(f"taking the inputs from {table.called(inputs)}", severity="note")
    return Match(inputs, [], (note,) if table.header else ())


def spellings(network: Network, columns: Names) -> list[list[str]]:
    """For each input, the headings that its column may have."""
    if columns is None:
        return [[n.name, *_labels(n), *filter(None, [n.look.heading])] for n in network.inputs]
    names = options.names(columns)
    if len(names) != len(network.inputs):
        has, needs = counted(len(names), "column"), counted(len(network.inputs), "input")
        hint = f"name one for {listing(network.input_names)}, in that order"
        raise error(f"{spelt('columns')} names {has} for {needs}", hint=hint)
    return [[name] for name in names]


def _labels(node: Node) -> list[str]:
    """As it was typed, and as a table shows it."""
    return list(dict.fromkeys(filter(None, (node.look.label, node.look.words))))


def headed(table: Table, node: Node) -> int | None:
    """The column that has a node's heading, or else its name or its label."""
    if node.look.heading and (remembered := table.find(node.look.heading)) is not None:
        return remembered
    by_name = table.find(node.name)
    by_label = next((i for i in map(table.find, _labels(node)) if i is not None), None)
    if by_name is None or by_label is None or by_name == by_label:
        return by_label if by_name is None else by_name
    message = f"both {table.called([by_name, by_label])} could hold '{node.name}'"
    raise error(
        message,
        table.place(by_label),
        f"keep one, or choose with {spelt('columns')} or {spelt('target')}",
    )


def is_anonymous(node: Node) -> bool:
    """Whether, like x1 or a, it says nothing about what its column holds."""
    has_words = node.look.heading or (node.look.words and "$" not in node.look.words)
    return not has_words and bool(re.fullmatch(r"\w|\w*[0-9]", node.name))


def by_number(table: Table, network: Network, nodes: Sequence[Node]) -> list[int]:
    """A net that was trained on a file with no header has its columns' numbers as headings."""
    columns = {str(column + 1): column for column in table.columns}
    headings = [node.look.heading or "" for node in nodes]
    if len(columns) <= len(network.inputs) or not columns.keys() >= set(headings):
        return []
    return [columns[heading] for heading in dict.fromkeys(headings)]


def named_inputs(table: Table, network: Network, columns: Names) -> list[int]:
    """A column for every input, or for none."""
    if columns is not None:
        inputs = [table.column(words[0]) for words in spellings(network, columns)]
    elif table.header:
        found = [headed(table, node) for node in network.inputs]
        inputs = [column for column in found if column is not None]
        absent = [node for node, c in zip(network.inputs, found, strict=True) if c is None]
        if absent and (inputs or not all(map(is_anonymous, absent))):
            raise _no_column(table, network, absent)
        check_distinct(table, network, inputs)
    else:
        inputs = by_number(table, network, network.inputs)
    table.check_values(inputs)
    return inputs


def check_distinct(table: Table, network: Network, inputs: list[int]) -> None:
    owners: dict[int, str] = {}
    for name, column in zip(network.input_names, inputs, strict=False):
        if owners.setdefault(column, name) != name:
            message = f"{table.called([column])} could hold '{owners[column]}' or '{name}'"
            raise error(message, table.place(column), "give each input a column of its own")


def inputs_in_order(table: Table, network: Network, rest: list[int]) -> list[int]:
    """The inputs by place, where just enough columns are left and none is passed over."""
    values, count = table.with_values(rest), len(network.inputs)
    if len(values) == count < len(rest):
        # The words may have been counted as an input, and then an id would fill their place.
        words = next(column for column in rest if column not in values)
        message = f"it is unclear whether the inputs are in {table.called(values)}, "
        message += f"as {table.called([words])} holds words, which no input can take"
        hint = f"name the inputs' columns, by heading or number, with {spelt('columns')}"
        raise error(message, table.place(words), hint)
    if len(values) == count:
        check_order(table, values, network.input_names, spelt("columns"))
        return values
    if len(values) < count:
        table.check_values(rest)
    if table.header:
        raise _no_column(table, network, network.inputs)
    message = f"{table.name} has {counted(len(values), 'numeric column')} for "
    raise error(message + counted(count, "input"), hint=f"say which to use with {spelt('columns')}")


def check_order(table: Table, columns: list[int], names: Sequence[str], option: str) -> None:
    """Headings such as `x2 (cm),x1 (kg)` or `input2,input1` tell against going by place."""
    headings = [spaced(table.heading(column)) for column in columns]
    phrases, header = list(map(spaced, names)), "".join(headings)
    words = set(header.split())  # so that a wide header is not searched once for every name
    astray = [name for name, own in zip(phrases, headings, strict=False) if name not in own]
    is_elsewhere = any(name in header for name in astray if words.issuperset(name.split()))
    theirs, ours = _numbering(headings), _numbering(phrases) or list(range(len(names)))
    if is_elsewhere or (theirs and theirs != ours):
        message = f"{table.called(columns)} could hold {listing(names)} in that order, "
        message += "or in the order that the headings suggest"
        hint = f"head them as the net does, or list them in the net's order with {option}"
        raise error(message, table.place(columns[0]), hint)


def _numbering(phrases: list[str]) -> list[int]:
    """[1, 0] for `input 2` and `input 1`. Empty unless their first numbers make a run."""
    numbers = [int(first) for phrase in phrases for first in re.findall("[0-9]{1,9}", phrase)[:1]]
    lowest = min(numbers, default=0)
    places = [number - lowest for number in numbers]
    return places if sorted(places) == list(range(len(phrases))) else []


def _first_columns(table: Table, network: Network, values: list[int]) -> Match:
    """With no header and columns to spare the inputs come first, unless a target may be there."""
    count = len(network.inputs)
    first, numbers = values[:count], [c for c in values if not table.holds_words(c)]
    if len(numbers) == count:
        other = numbers  # a column of yes and no may be the classes
    elif table.counts_rows(values[0]) or network.neuron(network.outputs[0]).look.heading:
        other = values[1 : count + 1]  # after row numbers, or a target that the net knows by name
    else:
        other = first
    taking = f"{table.name} has no header, so the inputs"
    if other != first:
        message = f"{taking} could be in {table.called(first)}, or in {table.called(other)}"
        raise error(message, hint=f"add a header, or say which to use with {spelt('columns')}")
    message = f"{taking} are taken from the first {count} of its {len(values)} columns of numbers"
    note = Diagnostic(message, hint=f"choose others with {spelt('columns')}", severity="note")
    return Match(first, [], (note,))


def _no_column(table: Table, network: Network, absent: Sequence[Input]) -> NetlangError:
    names = [node.look.heading or network.called(node.name) for node in absent]
    values = table.with_values(table.unnumbered)
    example = ",".join(str(column + 1) for column in values[: min(len(network.inputs), 4)])
    inputs = listing([network.called(name) for name in network.input_names])
    hint = f"say which columns hold {inputs}, by heading or number: {spelt('columns', example)}"
    return error(f"the header has no column for {listing(names)}", table.place(0), hint)
