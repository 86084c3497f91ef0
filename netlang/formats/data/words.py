"""Columns of words as inputs. Two words make one input, and more make an input for each word.

Such an input has the column as its `heading`, and its words as its `classes`. It is 1 for the last.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from netlang.errors import NetlangError, counted, error, listing, note, spelt
from netlang.formats.data.columns import (
    DataTable,
    Match,
    Names,
    WordCode,
    class_key,
    has_negation,
    heading_key,
    is_anonymous,
    match,
    match_inputs,
    named_inputs,
    named_targets,
    sorted_classes,
    spaced,
    writable,
)
from netlang.ir.network import Input, Layer, Look, Network
from netlang.language import arguments
from netlang.maths.numbers import spell

# Reading for a net that knows its words.


def fields(network: Network) -> list[list[Input]]:
    """The inputs that each column gives."""
    found: dict[tuple[str, str], list[Input]] = {}
    for node in network.inputs:
        is_shared = node.look.classes and node.look.heading
        key = ("heading", str(node.look.heading)) if is_shared else ("name", node.name)
        found.setdefault(key, []).append(node)
    return list(found.values())


def narrowed(network: Network) -> Network:
    """With an input for each column, which has all its words. It serves only to find them."""
    if not network.has_words:
        return network
    inputs = []
    for first, *rest in fields(network):
        if first.look.classes:
            words = tuple(x for node in (first, *rest) for x in node.look.classes or ())
            heading = first.look.heading
            first = first._replace(look=Look(heading, heading=heading, classes=words))
        inputs.append(first)
    layers = [Layer("input", tuple(node.name for node in inputs)), Layer("output", network.outputs)]
    return replace(network, inputs=tuple(inputs), layers=tuple(layers))


def _widened(found: Match, network: Network) -> Match:
    """From a column for each field to one for each input."""
    columns, codes = {}, {}
    for nodes, field, column in zip(
        fields(network), narrowed(network).inputs, found.inputs, strict=True
    ):
        for node in nodes:
            columns[node.name] = column
            if node.look.classes and field.look.classes:
                codes[node.name] = _code(node, field.look.classes, node.look.classes[-1])
    names = network.input_names
    by_place = {place: codes[name] for place, name in enumerate(names) if name in codes}
    return found._replace(inputs=[columns[name] for name in names], codes=by_place)


def _code(node: Input, words: tuple[str, ...], own: str) -> WordCode:
    """An input of −1 and 1 keeps those two values."""
    off, on = sorted(node.values) if len(node.values) == 2 and not node.reals else (0, 1)
    return WordCode(words, {class_key(word): spell(on if word == own else off) for word in words})


def _is_in_words(table: DataTable, network: Network) -> bool:
    """Or else it has a column of 0s and 1s for each input, as `run` writes them."""
    for node in (node for node in network.inputs if node.look.classes):
        has_own = table.find(node.look.heading or node.name) is not None
        if has_own or table.find(network.called(node.name)) is None:
            return True
    return False


def inputs_for(table: DataTable, network: Network, columns: Names = None) -> Match:
    """For running."""
    if _is_in_words(table, network):
        return _widened(match_inputs(table, narrowed(network), columns), network)
    return match_inputs(table, _in_numbers(network), columns)


def columns_for(table: DataTable, network: Network, columns: Names, target: Names) -> Match:
    """For learning."""
    if _is_in_words(table, network):
        return _widened(match(table, narrowed(network), columns, target), network)
    return match(table, _in_numbers(network), columns, target)


def _in_numbers(network: Network) -> Network:
    if not network.has_words:
        return network
    inputs = (x._replace(look=x.look._replace(classes=None)) for x in network.inputs)
    return replace(network, inputs=tuple(inputs))


def spread(given: Sequence[Any], network: Network) -> list[Any]:
    """From a value or a word for each field to a value for each input."""
    row, found = [], _widened(Match(list(range(len(given))), []), network)
    for place, column in enumerate(found.inputs):
        value, code = given[column], found.codes.get(place)
        if code is None:
            row.append(value)
        elif (digit := code.digit(str(value))) is not None:
            row.append(digit)
        else:
            message, hint = code.complaint(str(value))
            raise error(message, hint=hint)
    return row


# Learning the words of a table.

_WITH_A_UNIT = re.compile(r"[0-9][0-9.,]* ?(?!(st|nd|rd|th)$)([^\W\d]+|%)")  # a faulty number: 5kg


def _is_of_words(table: DataTable, column: int) -> bool:
    sample = table.sample(column)
    return not table.holds_values(column) and not all(map(_WITH_A_UNIT.fullmatch, sample))


def _names_rows(table: DataTable, column: int) -> bool:
    """Such as D1, D2 … or the passengers' names, from which nothing can be learnt."""
    sample = table.sample(column)
    return _is_of_words(table, column) and len(set(sample)) == len(sample) > 4


def plain_target(table: DataTable, network: Network, target: Names) -> list[int]:
    """The target, where it is known without counting the inputs."""
    given = [table.column(word) for word in arguments.names(target)]
    if found := given or named_targets(table, network, []):
        return found
    called, last = list(filter(table.is_called_target, table.columns)), table.unnumbered[-1]
    if called and called != [last]:
        return []
    classes = set(map(class_key, table.sample(last)))
    has_classes = table.holds_words(last) and len(classes) == max(2, len(network.outputs))
    has_others = any(_is_of_words(table, column) for column in table.unnumbered[:-1])
    return [last] if called or (has_classes and has_others) else []


def with_words(
    table: DataTable, network: Network, chosen: Names, targets: list[int], fault: NetlangError
) -> tuple[Network, Match]:
    """For a table whose columns do not match the inputs one to one, as the `fault` says."""
    columns, passed_over = _meant_columns(table, network, chosen, targets)
    of_words = [column for column in columns if _is_of_words(table, column)]
    if network.has_words or not columns or (not of_words and len(columns) == len(network.inputs)):
        raise fault
    words = dict(zip(of_words, map(_classes, table.distinct(of_words)), strict=True))
    looks = [look for column in columns for look in _looks(table, column, words.get(column))]
    if len(looks) != len(network.inputs):
        raise _wrong_count(table, network, columns, targets, words, passed_over)
    inputs, looks = [], _as_named(network, looks)
    for node, look in zip(network.inputs, looks, strict=True):
        own = node.look._replace(heading=look.heading, classes=look.classes)
        inputs.append(node._replace(look=own._replace(label=own.label or look.label)))
    network = replace(network, inputs=tuple(inputs))
    said = [f"taking the inputs from {table.called(columns)}"]
    if targets:
        said.append(f"and the target from {table.called(targets)}")
    if passed_over:
        said.append(f"but not {table.called(passed_over)}, which names the rows")
    return network, _widened(Match(columns, targets, (note(", ".join(said)),)), network)


def _meant_columns(
    table: DataTable, network: Network, chosen: Names, targets: list[int]
) -> tuple[list[int], list[int]]:
    """Those of the inputs, and those that are passed over."""
    if chosen is not None:
        columns = [table.column(word) for word in arguments.names(chosen)]
        is_sound = len({*columns, *targets}) == len(columns) + len(targets)
        return columns if is_sound else [], []
    if columns := named_inputs(table, network, None):
        return columns, []
    rest = [column for column in table.unnumbered if column not in targets]
    names = [column for column in rest if _names_rows(table, column)]
    return [column for column in rest if column not in names], names


def _classes(cells: Sequence[str]) -> list[str]:
    return sorted_classes(list(map(writable, cells)))


def _looks(table: DataTable, column: int, words: list[str] | None) -> list[Look]:
    heading = writable(table.heading(column))
    known_as = heading or str(column + 1)
    if words is None:
        return [Look(heading or None, heading=known_as)]
    groups = [words] if len(words) == 2 else [[word] for word in words]
    return [_look(known_as, own) for own in groups]


def _look(heading: str, words: Sequence[str]) -> Look:
    label = words[-1] if heading.isdecimal() else f"{heading}: {words[-1]}"
    is_like_maths = re.search(r"\$[^$]+\$", label)
    return Look(None if is_like_maths else label, heading=heading, classes=tuple(words))


def _as_named(network: Network, looks: list[Look]) -> list[Look]:
    """The words go in sorted order, but an input that is called `female` is on for that word."""
    found = []
    for node, look in zip(network.inputs, looks, strict=True):
        heading, called = look.heading or "", f"{node.name} {node.look.words or ''}"
        words = [x for other in looks if other.heading == heading for x in other.classes or ()]
        mentioned = [word for word in words if spaced(word) in spaced(called)]
        is_bare = is_anonymous(node) or heading_key(heading) in heading_key(called)
        is_denied = has_negation(called)
        if len(mentioned) == 1 and not is_denied and not is_anonymous(node):
            others = [word for word in words if word not in mentioned] if len(words) == 2 else []
            look = _look(heading, [*others, *mentioned])
        elif words and (is_denied or not is_bare):
            raise _unclear(node, heading, words)
        if words and look in found:
            raise _unclear(node, heading, words)
        found.append(look)
    return found


def _unclear(node: Input, heading: str, words: list[str]) -> NetlangError:
    message = f"it is unclear for which of {listing(words)} the input '{node.name}' is 1"
    return error(message, hint=f"name it after its word, or after its column {heading}, or x1")


def _wrong_count(
    table: DataTable,
    network: Network,
    columns: list[int],
    targets: list[int],
    words: Mapping[int, list[str]],
    passed_over: list[int],
) -> NetlangError:
    counts = {column: len(_looks(table, column, words.get(column))) for column in columns}
    needed = sum(counts.values())
    message = (
        f"{table.name} needs {counted(needed, 'input')}, but the net has {len(network.inputs):,}"
    )
    shares = [f"{counts[c]:,} for {table.heading(c) or f'column {c + 1}'}" for c in columns]
    message += f": {listing(shares, 12)}" if words else f": {table.called(columns)}"
    if passed_over:
        message += f"; none for {table.called(passed_over)}, whose words never repeat"
    hint = f"give the net {counted(needed, 'input')}, or choose columns with {spelt('columns')}"
    if targets:
        hint += f"; the target is {table.called(targets)}, unless {spelt('target')} names another"
    return error(message, hint=hint)
