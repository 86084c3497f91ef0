"""Which columns of a table hold a net's inputs, and which its targets."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from netlang.errors import (
    Diagnostic,
    NetlangError,
    Span,
    counted,
    did_you_mean,
    error,
    listing,
    spelt,
)
from netlang.ir.network import Input, Network, Neuron
from netlang.ir.words import is_entry
from netlang.language import arguments
from netlang.language.arguments import in_digits

# What the text of a cell or a heading stands for.

MISSING = frozenset(
    ("", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "NULL", "null")
)

_NUMBER = re.compile(r"\s*[-+−]?([0-9]+[.,/]?[0-9]*|[.,][0-9]+)([eE][-+−]?[0-9]+)?\s*")


def is_number(cell: str) -> bool:
    return len(cell) < 5000 and bool(_NUMBER.fullmatch(cell))


def is_value(cell: str) -> bool:
    """Whether an input can take it."""
    return is_number(in_digits(cell))


def class_key(name: str) -> str:
    """`Lemon` and `lemon ` are one class."""
    return unicodedata.normalize("NFKC", " ".join(name.split())).casefold()


def sorted_classes(names: Sequence[str]) -> list[str]:
    """Each once, in its first spelling."""
    spellings = {class_key(name): name for name in reversed(names)}
    return [spellings[key] for key in sorted(spellings)]


def heading_key(name: str) -> str:
    """`Petal length`, `petal_length` and `Petal.Length` head the same column."""
    return re.sub(r"[\s_.\u200b\ufeff-]", "", class_key(name).lstrip("#'"))


def spaced(text: str) -> str:
    """` input b 2 ` for `inputB2`, so that `in` finds whole words only."""
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)
    words = re.findall(r"\d+|[^\W\d_]+", class_key(parted))
    return f" {' '.join(words) or text} "


def has_negation(text: str) -> bool:
    """As `not_sick` has, which mentions a class and means the other."""
    return bool(re.search(" (no|not|non|never|without) ", spaced(text)))


def last_word(name: str) -> str:
    """The class in `Iris-setosa` or `fruit_apple`."""
    return re.split(r"[\s_.-]+(?=\D)", name)[-1]


def writable(text: str) -> str:
    """As a net's file can hold it."""
    return "".join(filter(str.isprintable, " ".join(text.split()))).rstrip("\\")


class WordCode(NamedTuple):
    """How a column of words gives one input."""

    words: tuple[str, ...]
    digits: Mapping[str, str]  # by each word's key

    def digit(self, cell: str) -> str | None:
        return self.digits.get(class_key(writable(cell)))

    def complaint(self, cell: str) -> tuple[str, str]:
        """A message and a hint."""
        hint = f"it knows {listing(self.words, 12)}"
        return f"the net does not know the word '{cell.strip()[:40]}'", hint


# What the matcher sees of a file, a frame or one row: the headings, and the first cells.

ROW_NUMBERS = ("", "id", "index", "no", "unnamed:0")
TARGET_WORDS = ("label", "labels", "class", "target", "output", "outcome", "category", "kind")


class DataTable:
    def __init__(self, name: str, header: list[str] | None, columns: Sequence[int]) -> None:
        self.name, self.header = name, header
        self.columns = columns  # those that are not blank

    def first_cells(self, column: int) -> list[str]:
        return []

    def distinct(self, columns: Sequence[int]) -> list[list[str]]:
        """The different cells of each, in the whole table."""
        raise NotImplementedError

    def place(self, column: int) -> Span | None:
        """Where a heading stands."""
        return None

    def sample(self, column: int) -> list[str]:
        cells = (cell.strip() for cell in self.first_cells(column))
        return [cell for cell in cells if cell not in MISSING]

    def holds_words(self, column: int) -> bool:
        """Whether it could name classes. Yes and no can, and can be inputs too."""
        sample = self.sample(column)
        return bool(sample) and not any(map(is_number, sample))

    def holds_values(self, column: int) -> bool:
        sample = self.sample(column)
        return not sample or any(map(is_number, sample)) or all(map(is_value, sample))

    def with_values(self, columns: Sequence[int]) -> list[int]:
        return list(filter(self.holds_values, columns))

    def check_values(self, inputs: Sequence[int]) -> None:
        for column in inputs:
            # A cell such as 5kg is a faulty number, which gets its own message when it is read.
            if not self.holds_values(column) and not self.sample(column)[0][0].isdigit():
                words = [f"'{word[:40]}'" for word in dict.fromkeys(self.sample(column))]
                message = f"{self.called([column])} holds words, such as {listing(words[:2])}"
                hint = "this net takes numbers there; a net learns such words when it is trained"
                raise error(message, self.place(column), hint)

    def counts_rows(self, column: int) -> bool:
        sample = self.sample(column)
        counts = ([str(start + i) for i in range(len(sample))] for start in (0, 1))
        return len(sample) > 3 and sample in counts

    @cached_property
    def unnumbered(self) -> list[int]:
        """Without the row numbers that pandas, R and people put in. Beside yes, no is an answer."""
        passed_over = set(ROW_NUMBERS) - {"no"} if "yes" in self._by_key else ROW_NUMBERS
        keys = {column: heading_key(self.heading(column)) for column in self.columns}
        return [column for column, key in keys.items() if not self.header or key not in passed_over]

    def is_called_target(self, column: int) -> bool:
        return heading_key(self.heading(column)) in TARGET_WORDS

    def heading(self, column: int) -> str:
        return self.header[column] if self.header else ""

    def called(self, columns: Sequence[int]) -> str:
        words = [self.heading(column) or str(column + 1) for column in columns]
        return f"{'columns' if len(words) > 1 else 'column'} {listing(words)}"

    @cached_property
    def _by_key(self) -> dict[str, list[int]]:
        columns: dict[str, list[int]] = {}
        for column, heading in enumerate(self.header or ()):
            if heading:
                columns.setdefault(heading_key(heading), []).append(column)
        return columns

    def find(self, heading: str) -> int | None:
        """The column with just this heading, or else with one like it."""
        alike = self._by_key.get(heading_key(heading), [])
        same = [column for column in alike if self.heading(column) == heading] or alike
        if len(same) > 1:
            message = f"two columns are headed '{heading}'"
            raise error(message, self.place(same[1]), "rename one of them")
        return same[0] if same else None

    def column(self, word: str) -> int:
        """The column with this heading or this number, counting from 1."""
        if (found := self.find(word)) is not None:
            return found
        width = self.columns[-1] + 1
        if word.isdecimal() and 1 <= int(word[:9]) <= width:
            return int(word) - 1
        hint = did_you_mean(word, self.header or ()) or f"give a heading, or 1 to {width}"
        raise error(f"{self.name} has no column '{word}'", hint=hint)


# Which columns of a table hold a net's inputs: by heading, or by place if nothing says no.

Names = str | int | Sequence[str | int] | None
Node = Input | Neuron


class Match(NamedTuple):
    inputs: list[int]
    targets: list[int]
    notes: tuple[Diagnostic, ...] = ()
    codes: Mapping[int, WordCode] = {}  # by the place of each input that words give


def match_inputs(table: DataTable, network: Network, columns: Names = None) -> Match:
    """For running: columns besides the inputs are passed over."""
    if inputs := _checked_inputs(table, network, columns):
        return Match(inputs, [])
    count = len(network.inputs)
    rest = [column for column in table.unnumbered if not table.is_called_target(column)]
    values = table.with_values(rest)
    if len(values) > count and not table.header:
        return _first_columns(table, network, values)
    if len(rest) > count:
        headings = filter(None, (network.neuron(name).look.heading for name in network.outputs))
        outputs = set(map(table.find, (*network.outputs, *headings)))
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
    return [[name] for name in arguments.names(columns)]


def _labels(node: Node) -> list[str]:
    """As it was typed, and as a table shows it."""
    return list(dict.fromkeys(filter(None, (node.look.label, node.look.words))))


def headed(table: DataTable, node: Node) -> int | None:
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
    is_called = node.look.heading or (node.look.words and "$" not in node.look.words)
    if is_entry(node.name):
        return node.look.heading is None
    return not is_called and bool(re.fullmatch(r"\w|\w*[0-9]", node.name))


def by_number(table: DataTable, network: Network, nodes: Sequence[Node]) -> list[int]:
    """A net that was trained on a file with no header has its columns' numbers as headings."""
    columns = {str(column + 1): column for column in table.columns}
    headings = [node.look.heading or "" for node in nodes]
    if len(columns) <= len(network.inputs) or not columns.keys() >= set(headings):
        return []
    return [columns[heading] for heading in dict.fromkeys(headings)]


def named_inputs(table: DataTable, network: Network, columns: Names) -> list[int]:
    """A column for every input, or for none."""
    if columns is not None:
        inputs = list(map(table.column, arguments.names(columns)))
        if len(inputs) != len(network.inputs):
            has, needs = counted(len(inputs), "column"), counted(len(network.inputs), "input")
            hint = f"name one for {listing(network.input_names)}, in that order"
            raise error(f"{spelt('columns')} names {has} for {needs}", hint=hint)
    elif table.header:
        found = [headed(table, node) for node in network.inputs]
        inputs = [column for column in found if column is not None]
        absent = [node for node, c in zip(network.inputs, found, strict=True) if c is None]
        if absent and (inputs or not all(map(is_anonymous, absent))):
            raise _no_column(table, network, absent)
        check_distinct(table, network, inputs)
    else:
        inputs = by_number(table, network, network.inputs)
        # A column that is not the right one has words that the net will refuse.
        spare = len(table.columns) - len(network.inputs)
        if not inputs and network.has_words and spare in (0, 1):
            inputs = list(table.columns[: len(network.inputs)])
    return inputs


def _checked_inputs(table: DataTable, network: Network, columns: Names) -> list[int]:
    inputs = named_inputs(table, network, columns)
    pairs = zip(network.inputs, inputs, strict=False)
    table.check_values([column for node, column in pairs if not node.look.classes])
    return inputs


def check_distinct(table: DataTable, network: Network, inputs: list[int]) -> None:
    owners: dict[int, str] = {}
    for name, column in zip(network.input_names, inputs, strict=False):
        if owners.setdefault(column, name) != name:
            message = f"{table.called([column])} could hold '{owners[column]}' or '{name}'"
            raise error(message, table.place(column), "give each input a column of its own")


def inputs_in_order(table: DataTable, network: Network, rest: list[int]) -> list[int]:
    """The inputs by place, where just enough columns are left and none is passed over."""
    values, count = table.with_values(rest), len(network.inputs)
    if len(values) == count < len(rest):
        # The words may have been counted as an input, and then an id would fill their place.
        words = next(column for column in rest if column not in values)
        message = f"it is unclear whether the inputs are in {table.called(values)}, "
        message += f"as {table.called([words])} holds words"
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


def check_order(table: DataTable, columns: list[int], names: Sequence[str], option: str) -> None:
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


def _first_columns(table: DataTable, network: Network, values: list[int]) -> Match:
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


def _no_column(table: DataTable, network: Network, absent: Sequence[Input]) -> NetlangError:
    names = [node.look.heading or network.called(node.name) for node in absent]
    values = table.with_values(table.unnumbered)
    example = ",".join(str(column + 1) for column in values[: min(len(network.inputs), 4)])
    inputs = listing([network.called(name) for name in network.input_names])
    hint = f"say which columns hold {inputs}, by heading or number: {spelt('columns', example)}"
    return error(f"the header has no column for {listing(names)}", table.place(0), hint)


# Which columns of a table hold what a net should learn.


def match(table: DataTable, network: Network, chosen: Names, target: Names) -> Match:
    """By heading where that can be done, and else by place, with a note."""
    inputs = _checked_inputs(table, network, chosen)
    targets = [table.column(word) for word in arguments.names(target)]
    targets = targets or named_targets(table, network, inputs)
    assumed = []
    if not targets:
        targets = _likely_targets(table, network, inputs)
        assumed.append(f"the target from {table.called(targets)}")
    if not inputs:
        rest = [column for column in table.unnumbered if column not in targets]
        inputs = inputs_in_order(table, network, rest)
        assumed.insert(0, f"the inputs from {table.called(inputs)}")
    if both := sorted(set(inputs) & set(targets)):
        message = f"{table.called(both[:1])} is both an input and the target"
        raise error(message, hint=f"pick another {spelt('target')}")
    note = Diagnostic(f"taking {', and '.join(assumed)}", severity="note")
    return Match(inputs, targets, (note,) if assumed else ())


def match_targets(table: DataTable, network: Network) -> list[int]:
    """For a table of nothing but targets, such as the `y` of `(X, y)`."""
    if len(table.columns) == 1:
        return [0]
    return _by_heading(table, network) or _in_order(table, network, list(table.columns))


def named_targets(table: DataTable, network: Network, inputs: list[int]) -> list[int]:
    outputs = list(map(network.neuron, network.outputs))
    if not table.header:
        rest = [column for column in table.columns if column not in inputs]
        if inputs and network.has_words and len(rest) == 1:
            return rest
        return by_number(table, network, outputs) if inputs else []
    if not inputs and network.outputs == ("y",) and is_anonymous(outputs[0]):
        return []  # a column y may as well be the second coordinate
    targets = _by_heading(table, network)
    lost = [n.look.heading for n in outputs if n.look.heading and headed(table, n) is None]
    if lost and not targets:
        message = f"{table.name} has no column '{lost[0]}', which is this net's target"
        raise error(message, table.place(0), f"name another with {spelt('target')}")
    return targets


def _by_heading(table: DataTable, network: Network) -> list[int]:
    """A column for every output, or for none. Outputs for classes share one."""
    targets = []
    for output in map(network.neuron, network.outputs):
        column = headed(table, output)
        if column is None and len(network.outputs) > 1:
            column = _dummy(table, output)
        if column is None:
            return []
        targets.append(column)
    return list(dict.fromkeys(targets))


def _dummy(table: DataTable, output: Neuron) -> int | None:
    """The column of 0s and 1s for an output's class, headed as in `fruit_apple`."""
    words = (output.name, output.look.words, *(output.look.classes or ()))
    endings = tuple(f"_{word}".casefold() for word in words if word)
    found = [
        column
        for column, heading in enumerate(table.header or ())
        if f"_{heading}".casefold().endswith(endings)
        or f"_{last_word(heading)}".casefold() in endings
    ]
    return found[0] if len(found) == 1 else None


def _likely_targets(table: DataTable, network: Network, inputs: list[int]) -> list[int]:
    """The column called a target, or else the one of words, or else what the inputs leave."""
    rest = sorted(set(table.unnumbered) - set(inputs))
    needed = len(network.inputs) - len(inputs)  # how many of these must be inputs
    values = set(table.with_values(rest))
    possible = [c for c in rest if not needed or len(values) - int(c in values) == needed]

    called = list(filter(table.is_called_target, rest))
    if needed and table.find("y") in possible:
        called += _beside_y(table, rest, called, possible[-1])
    if called:
        return _only(table, [column for column in called if column in possible] or called)

    # Where a column of words would be left over, places tell nothing: it may be the target itself.
    if 0 < needed <= len(values) < len(rest) and len(rest) > needed + 1:
        return _only(table, possible if len(values) == needed else rest)

    words = list(filter(table.holds_words, possible))
    if words and inputs:  # they may be remarks beside a target of numbers
        return _only(table, words + [c for c in rest if _suits_output(table, network, c)])
    if words:
        return _only(table, _words_or_last(table, network, words, rest[-1]))

    spare = sorted(values)[needed:]
    if not spare:
        if len(values) < len(rest) > 1:  # some of the inputs are words
            return _only(table, rest)
        raise error(f"{table.name} has no column left for the target", hint="add one")
    if 1 < len(spare) == len(network.outputs):
        return _in_order(table, network, spare)
    return _only(table, spare)


def _beside_y(table: DataTable, rest: list[int], called: list[int], last: int) -> list[int]:
    """The possible targets in a table with a column y, which may as well be an input."""
    x, y = table.find("x"), table.column("y")
    if x is not None and (called or rest[:2] == [x, y]):
        return []  # the coordinates of a point
    return [y] if x is None and y == rest[0] else [y, last]


def _words_or_last(table: DataTable, network: Network, words: list[int], last: int) -> list[int]:
    """The possible targets where the inputs go by place, and some columns hold words."""
    if last in words:
        return [last]
    if not _suits_output(table, network, last):
        return words if words == table.unnumbered[:1] else [*words, last]
    are_yes_and_no = table.with_values(words) == words
    return [last] if are_yes_and_no else [*words, last]


def _suits_output(table: DataTable, network: Network, column: int) -> bool:
    """Whether it has few values, as classes do, or the net's one output can give any number."""
    activation = network.neuron(network.outputs[0]).activation
    if len(network.outputs) == 1 and activation and activation.slope is not None:
        return True
    sample = table.sample(column)
    is_few = len(set(sample)) <= max(2, len(network.outputs)) < len(sample)
    return is_few or set(sample) <= {"-1", "0", "1"}


def _only(table: DataTable, candidates: list[int]) -> list[int]:
    found = sorted(set(candidates))
    if len(found) == 1:
        return found
    either = listing([table.heading(column) or str(column + 1) for column in found], last="or")
    hint = f"name it by heading or number, as in {spelt('target', found[-1] + 1)}"
    raise error(f"it is unclear which column of {table.name} holds the target: {either}", hint=hint)


def _in_order(table: DataTable, network: Network, found: list[int]) -> list[int]:
    """A column for each output, unless the names on both sides suggest another order."""
    outputs = map(network.neuron, network.outputs)
    if table.header and not all(is_anonymous(n) and headed(table, n) is None for n in outputs):
        names = listing([network.called(name) for name in network.outputs])
        message = f"it is unclear which of {table.called(found)} is for which of {names}"
        raise error(
            message, hint=f"head them as the outputs, or list them in order with {spelt('target')}"
        )
    if len(found) == len(network.outputs):
        check_order(table, found, network.outputs, spelt("target"))
    return found
