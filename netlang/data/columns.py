"""The one matcher: which columns of a table hold a net's inputs, and which its targets."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from netlang.data.table import Table
from netlang.data.words import heading_key, last_word
from netlang.errors import Diagnostic, NetlangError, counted, error, listing
from netlang.ir.network import Input, Network, Neuron
from netlang.read import options

Names = str | int | Sequence[str | int] | None
ROW_NUMBERS = ("", "id", "index", "no", "unnamed:0")
TARGET_WORDS = ("label", "labels", "class", "target", "output", "outcome", "category", "kind")


class Match(NamedTuple):
    inputs: list[int]
    targets: list[int]
    notes: tuple[Diagnostic, ...] = ()


def spellings(network: Network, columns: Names) -> list[list[str]]:
    """For each input, the headings that its column may have."""
    if columns is None:
        return [[n.name, *filter(None, (n.look.label, n.look.heading))] for n in network.inputs]
    names = options.names(columns)
    if len(names) != len(network.inputs):
        has, needs = counted(len(names), "column"), counted(len(network.inputs), "input")
        hint = f"name one for {listing(network.input_names)}, in that order"
        raise error(f"--columns names {has} for {needs}", hint=hint)
    return [[name] for name in names]


def headed(table: Table, node: Input | Neuron) -> int | None:
    """The column that has a node's heading, or else its name or its label."""
    if node.look.heading and (remembered := table.find(node.look.heading)) is not None:
        return remembered
    by_name = table.find(node.name)
    by_label = table.find(node.look.label) if node.look.label else None
    if by_name is None or by_label is None or by_name == by_label:
        return by_label if by_name is None else by_name
    message = f"both {table.called([by_name, by_label])} could hold '{node.name}'"
    raise error(message, table.place(by_label), "keep one, or choose with --columns or --target")


def match_inputs(table: Table, network: Network, columns: Names = None) -> Match:
    """For running: columns besides the inputs are passed over."""
    if inputs := _named_inputs(table, network, columns):
        return Match(inputs, [])
    count = len(network.inputs)
    rest = [c for c in _unnumbered(table) if heading_key(table.heading(c)) not in TARGET_WORDS]
    values = list(filter(table.holds_values, rest))
    if len(values) > count and table.header:
        values = [c for c in values if c not in map(table.find, network.outputs)]
    if len(values) > count and not table.header and not _counts_rows(table, values[0]):
        first = f"the first {count} of its {len(values)} columns of numbers"
        message = f"{table.name} has no header, so the inputs are taken from {first}"
        note = Diagnostic(message, hint="choose others with --columns", severity="note")
        return Match(values[:count], [], (note,))
    inputs = _in_order(table, network, values if len(values) >= count else rest)
    if not table.header:
        return Match(inputs, [])
    return Match(inputs, [], _taking([f"the inputs from {table.called(inputs)}"]))


def match(table: Table, network: Network, columns: Names, target: Names) -> Match:
    """For learning: by heading where that can be done, and else by place, with a note."""
    inputs = _named_inputs(table, network, columns)
    targets = [table.column(word) for word in options.names(target)]
    targets = targets or _named_targets(table, network, are_inputs_known=bool(inputs))
    assumed = []
    if not targets:
        targets = _likely_targets(table, network, inputs)
        assumed.append(f"the target from {table.called(targets)}")
    if not inputs:
        inputs = _in_order(table, network, [c for c in _unnumbered(table) if c not in targets])
        assumed.insert(0, f"the inputs from {table.called(inputs)}")
    if both := sorted(set(inputs) & set(targets)):
        message = f"{table.called(both[:1])} is both an input and the target"
        raise error(message, hint="pick another --target")
    return Match(inputs, targets, _taking(assumed))


def match_targets(table: Table, network: Network) -> list[int]:
    """For a table of nothing but targets, such as the `y` of `(X, y)`."""
    if len(table.columns) == 1:
        return list(table.columns)
    named = _named_targets(table, network, are_inputs_known=True, must_remember=False)
    return named or _for_each_output(table, network, list(table.columns))


def _taking(assumed: list[str]) -> tuple[Diagnostic, ...]:
    return (Diagnostic(f"taking {', and '.join(assumed)}", severity="note"),) if assumed else ()


def _unnumbered(table: Table) -> list[int]:
    """Without the row numbers that pandas, R and people put in."""
    if not table.header:
        return list(table.columns)
    return [c for c in table.columns if heading_key(table.heading(c)) not in ROW_NUMBERS]


def _counts_rows(table: Table, column: int) -> bool:
    sample = table.sample(column)
    counts = ([str(start + i) for i in range(len(sample))] for start in (0, 1))
    return len(sample) > 3 and sample in counts


def _is_anonymous(node: Input | Neuron) -> bool:
    """Whether, like x1 or a, it says nothing about what its column holds."""
    has_words = node.look.heading or (node.look.label and "$" not in node.look.label)
    return not has_words and bool(re.fullmatch(r"\w|\w*[0-9]", node.name))


def _by_number(table: Table, network: Network, nodes: Sequence[Input | Neuron]) -> list[int]:
    """A net that was trained on a file with no header has its columns' numbers as headings."""
    by_number = {str(column + 1): column for column in table.columns}
    headings = [node.look.heading or "" for node in nodes]
    if len(by_number) <= len(network.inputs) or not by_number.keys() >= set(headings):
        return []
    return [by_number[heading] for heading in dict.fromkeys(headings)]


# Inputs


def _named_inputs(table: Table, network: Network, columns: Names) -> list[int]:
    """A column for every input, or for none."""
    if columns is not None:
        inputs = [table.column(words[0]) for words in spellings(network, columns)]
    elif table.header:
        found = [headed(table, node) for node in network.inputs]
        inputs = [column for column in found if column is not None]
        absent = [node for node, c in zip(network.inputs, found, strict=True) if c is None]
        if absent and (inputs or not all(map(_is_anonymous, absent))):
            raise _no_column(table, network, absent)
        check_distinct(table, network, inputs)
    else:
        inputs = _by_number(table, network, network.inputs)
    _check_values(table, inputs)
    return inputs


def check_distinct(table: Table, network: Network, inputs: Sequence[int]) -> None:
    owners: dict[int, str] = {}
    for name, column in zip(network.input_names, inputs, strict=False):
        if owners.setdefault(column, name) != name:
            message = f"{table.called([column])} could hold '{owners[column]}' or '{name}'"
            raise error(message, table.place(column), "give each input a column of its own")


def _in_order(table: Table, network: Network, rest: list[int]) -> list[int]:
    """The inputs by place, where just enough columns are left."""
    values, count = list(filter(table.holds_values, rest)), len(network.inputs)
    if len(values) == count:
        return values
    if len(values) < count:
        _check_values(table, rest)
    if table.header:
        raise _no_column(table, network, network.inputs)
    message = f"{table.name} has {counted(len(values), 'numeric column')} for "
    raise error(message + counted(count, "input"), hint="say which to use with --columns")


def _check_values(table: Table, inputs: list[int]) -> None:
    for column in inputs:
        # A cell such as 5kg is a faulty number, which gets its own message when it is read.
        if not table.holds_values(column) and not table.sample(column)[0][0].isdigit():
            words = [f"'{word[:40]}'" for word in dict.fromkeys(table.sample(column))]
            message = f"{table.called([column])} holds words, such as {listing(words[:2])}"
            hint = "an input takes numbers, or yes and no; give each word a column of 0s and 1s"
            raise error(message, table.place(column), hint)


def _no_column(table: Table, network: Network, absent: Sequence[Input]) -> NetlangError:
    names = [node.look.heading or network.called(node.name) for node in absent]
    values = list(filter(table.holds_values, _unnumbered(table)))
    example = ",".join(str(column + 1) for column in values[: min(len(network.inputs), 4)])
    inputs = listing([network.called(name) for name in network.input_names])
    hint = f"say which columns hold {inputs}, by heading or number: --columns {example}"
    return error(f"the header has no column for {listing(names)}", table.place(0), hint)


# Targets


def _named_targets(
    table: Table, network: Network, are_inputs_known: bool, must_remember: bool = True
) -> list[int]:
    outputs = list(map(network.neuron, network.outputs))
    if not table.header:
        return _by_number(table, network, outputs) if are_inputs_known else []
    if not are_inputs_known and network.outputs == ("y",) and _is_anonymous(outputs[0]):
        return []  # a column y may as well be the second coordinate
    found = [headed(table, node) for node in outputs]
    if len(outputs) > 1:
        pairs = zip(outputs, found, strict=True)
        found = [_dummy(table, node) if column is None else column for node, column in pairs]
    targets = [column for column in found if column is not None]
    if len(targets) == len(outputs):
        return list(dict.fromkeys(targets))  # outputs for classes share one column
    remembered = [n.look.heading for n, c in zip(outputs, found, strict=True) if c is None]
    if must_remember and remembered[0]:
        message = f"{table.name} has no column '{remembered[0]}', which is this net's target"
        raise error(message, table.place(0), "name another with --target")
    return []


def _dummy(table: Table, output: Neuron) -> int | None:
    """The column of 0s and 1s for an output's class, headed as in `fruit_apple`."""
    words = (output.name, output.look.label, *(output.look.classes or ()))
    endings = tuple(f"_{word}".casefold() for word in words if word)
    found = [
        column
        for column, heading in enumerate(table.header or ())
        if f"_{heading}".casefold().endswith(endings)
        or f"_{last_word(heading)}".casefold() in endings
    ]
    return found[0] if len(found) == 1 else None


def _likely_targets(table: Table, network: Network, inputs: list[int]) -> list[int]:
    rest = sorted(set(_unnumbered(table)) - set(inputs))
    wanted = len(network.inputs) - len(inputs)  # how many of these must be inputs
    values = list(filter(table.holds_values, rest))

    def fits(column: int) -> bool:
        return not wanted or len([c for c in values if c != column]) == wanted

    called = [c for c in rest if heading_key(table.heading(c)) in TARGET_WORDS]
    x, y = table.find("x"), table.find("y")
    if wanted and y is not None and y in rest and fits(y):
        if x is None:
            called += [y] if y == rest[0] or not fits(rest[-1]) else [y, rest[-1]]
        elif not called and [x, y] != rest[:2]:  # x and then y are a point's coordinates
            called = [y, rest[-1]]
    if called:
        return _only(table, list(filter(fits, called)) or called)
    words = [column for column in rest if table.holds_words(column) and fits(column)]
    if words:
        return _only(table, _beside_words(table, network, words, rest, bool(wanted)))
    spare = values[wanted:]
    if len(values) <= wanted:
        _check_values(table, rest[:wanted])
    if len(spare) == 1:
        return spare
    if len(spare) == len(network.outputs):
        return _for_each_output(table, network, spare)
    raise _unclear(table, spare or rest)


def _beside_words(
    table: Table, network: Network, words: list[int], rest: list[int], has_inputs: bool
) -> list[int]:
    """Words are the classes, unless they may be remarks or inputs beside a target of numbers."""
    activation = network.neuron(network.outputs[0]).activation
    gives_any_number = len(network.outputs) == 1 and activation and activation.slope is not None

    def may_be_target(column: int) -> bool:
        sample = table.sample(column)
        is_few = len(set(sample)) <= max(2, len(network.outputs)) < len(sample)
        return bool(gives_any_number) or is_few or set(sample) <= {"-1", "0", "1"}

    if not has_inputs:
        return words + list(filter(may_be_target, rest))
    last = rest[-1]
    if last in words or (may_be_target(last) and all(map(table.holds_values, words))):
        return [last]
    return [*words, last] if may_be_target(last) or words != rest[:1] else words


def _only(table: Table, candidates: list[int]) -> list[int]:
    columns = sorted(set(candidates))
    if len(columns) > 1:
        raise _unclear(table, columns)
    return columns


def _unclear(table: Table, candidates: list[int]) -> NetlangError:
    if not candidates:
        return error(f"{table.name} has no column left for the target", hint="add one")
    words = [table.heading(c) or str(c + 1) for c in candidates]
    either = listing(words, last="or")
    message = f"it is unclear which column of {table.name} holds the target: {either}"
    hint = f"name it by heading or number, as in --target {candidates[-1] + 1}"
    for column in candidates:
        if not table.holds_values(column):
            hint += f"; {table.called([column])} holds words, which no input can take"
            break
    return error(message, hint=hint)


def _for_each_output(table: Table, network: Network, columns: list[int]) -> list[int]:
    """In order, unless the names on both sides suggest that the order may be another."""
    outputs = list(map(network.neuron, network.outputs))
    is_named = any(headed(table, node) is not None for node in outputs)
    if table.header and (is_named or not all(map(_is_anonymous, outputs))):
        names = listing([network.called(name) for name in network.outputs])
        message = f"it is unclear which of {table.called(columns)} is for which of {names}"
        raise error(message, hint="head them as the outputs, or list them in order with --target")
    return columns
