"""A net as the page begins with it, and as the viewer has then set it."""

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from netlang.commands import table
from netlang.commands.loading import Loaded
from netlang.errors import NOT_OFFERED, Diagnostic, NetlangError, Span, counted, error
from netlang.explain.report import Report
from netlang.formats.data.row import read_row, read_sequence
from netlang.ir.complete import require_activations
from netlang.ir.names import Names, ParameterName
from netlang.ir.network import Input, Network, Parameter
from netlang.ir.words import entry_names
from netlang.language.arguments import number
from netlang.language.settings import with_values
from netlang.learn.unknowns import known_numbers
from netlang.maths.numbers import Number, negative, spell, to_float
from netlang.options import RunOptions
from netlang.page.protocol import Message, Request

# Errors, warnings and notes, as the page shows them.


def message(found: Diagnostic, name: str) -> Message:
    """A fault in another file is marked where the file called `name` uses it."""
    spans = [found.span, *(span for _, span in found.also)]
    own: list[Span] = [span for span in spans if span and span.source.name == name]
    words, hint = (x.replace(NOT_OFFERED, "") for x in (found.message, found.hint or ""))
    return {
        "severity": found.severity,
        "message": words,
        "hint": hint,
        "text": str(found._replace(message=words, hint=hint)),
        "line": own[0].line if own else 0,
        "column": own[0].column if own else 0,
        "length": len(own[0].text) if own else 0,
    }


def sentence(words: str) -> str:
    """The first word keeps its case unless it is plain English, since it may be a name."""
    words = words.replace(NOT_OFFERED, "")
    first = words.partition(" ")[0]
    if first.isalpha() and (len(first) > 1 or first == "a"):
        words = words[0].upper() + words[1:]
    return words if words.endswith((".", "?")) else f"{words}."


def reason(fault: NetlangError) -> str:
    """Without the advice that only a command line can follow."""
    first = fault.diagnostics[0]
    advice = "" if NOT_OFFERED in (first.hint or "") else first.hint
    return " ".join(sentence(part) for part in (first.message, advice) if part)


def notes(found: Iterable[Diagnostic]) -> list[str]:
    """Without their hints, which name options that the page does not have."""
    return list(dict.fromkeys(sentence(each.message) for each in found))


# The lesson, and a trial of it.

LARGEST = 1e100  # of a typed number, so that a slider and a plot have a place for it
MOST_STEPS = 200
MOST_ENTRIES = 300  # in all the grids of the inputs, and in those of the params

Row = list[Number]


class Adjustable(NamedTuple):
    """A number that can be set. A threshold is the bias with its sign changed."""

    key: Parameter
    name: ParameterName

    def signed(self, number: Number) -> Number:
        return number if self.name.sign > 0 else negative(number)


class Lesson:
    """What follows from the source alone."""

    def __init__(self, net: Loaded) -> None:
        self.written, self.network, self.warnings = net.network, net.network, net.warnings
        self.obstacle: NetlangError | None = None  # why it cannot run
        try:
            require_activations(net.network)
        except NetlangError as fault:
            self.obstacle = fault
        if net.network.is_sketch and not self.obstacle:
            self.network = at_random(net.network, seed=0)

    @cached_property
    def numbers(self) -> dict[str, Adjustable]:
        """By the name that `--set` takes."""
        names = Names(self.network)
        found = (Adjustable(key, names.of(key)) for key in known_numbers(self.network))
        return {each.name.place: each for each in found}

    @cached_property
    def arrays(self) -> list[str]:
        """The params whose entries can be set, if they are few enough."""
        count = sum(math.prod(tensor.shape) for _, tensor in self.network.arrays)
        return list(self.network.tensors) if count <= MOST_ENTRIES and not self.obstacle else []

    @cached_property
    def input_names(self) -> list[str]:
        """With one for each entry of an array."""
        return list(self.network.entries_of(self.network.input_names))

    def shown(self, network: Network) -> dict[str, Number]:
        """The numbers of this net, or of a changed copy, as the sliders and grids have them."""
        values = known_numbers(network)
        found = {place: each.signed(values[each.key]) for place, each in self.numbers.items()}
        for name in self.arrays:
            tensor = network.tensors[name]
            found.update(zip(entry_names(name, tensor.shape), tensor.entries, strict=True))
        return found

    @cached_property
    def first_rows(self) -> list[Row]:
        """The net's own first example. Only a recurrent net has more than one row."""
        network = self.network
        usual = [value for node in network.inputs for value in _first_values(node)]
        width = len(usual)
        examples = (each.inputs for each in network.expectations if each.inputs is not None)
        values = network.given_row or next(examples, usual * 3 if network.delays else usual)
        return [list(values[i : i + width]) for i in range(0, len(values), width)]


def at_random(network: Network, seed: int) -> Network:
    """With the numbers that `train` would start its unknowns from."""
    from netlang.learn.recipe import is_perceptron, started

    return started(network, seed, is_exact=is_perceptron(network))


def _first_values(node: Input) -> Sequence[Number]:
    return node.given.entries if node.given else [_first_value(node)] * math.prod(node.shape)


def _first_value(node: Input) -> Number:
    if node.onehot:
        return int(node.name == node.onehot[0])
    if node.reals is None:
        return node.values[0]
    low, high = node.reals.ends or (0, 0)
    return 0 if low <= 0 <= high else low


def as_text(rows: list[Row]) -> str:
    return "; ".join(",".join(map(spell, row)) for row in rows)


class Trial:
    """A lesson with the numbers and the inputs of one request.

    A bad one keeps its last good value, or else the one that it began with.
    """

    def __init__(self, lesson: Lesson, request: Request) -> None:
        self.lesson, self.request = lesson, request
        self.shows_training = "training" in request.get("panels", ())
        self.faults: dict[str, str] = {}
        self.rows = self._rows()
        self.set(request.get("set", {}))

    def set(self, texts: Mapping[str, str]) -> None:
        lesson = self.lesson
        self.moved = self._read(texts, lesson.shown(lesson.network) if texts else {}, "number")
        numbers = {name: lesson.numbers[name] for name in self.moved if name in lesson.numbers}
        bound = {each.key: each.signed(self.moved[name]) for name, each in numbers.items()}
        entries = {name: value for name, value in self.moved.items() if name not in numbers}
        self.network = with_values(lesson.network.bind(bound), entries)

    def run(self, trace: bool = False) -> Report:
        given = self.rows if self.network.delays else self.rows[0]
        return table.run(self.network, RunOptions(input=given, trace=trace))

    def require_running(self) -> None:
        if self.lesson.obstacle:
            raise NetlangError(*self.lesson.obstacle.diagnostics)

    def _rows(self) -> list[Row]:
        network, rows = self.lesson.network, self.lesson.first_rows
        if text := self.request.get("row_text", "").strip():
            try:
                rows = _rows_in(text, network)
            except NetlangError as fault:
                self.faults["row_text"] = reason(fault)
                with suppress(NetlangError):
                    rows = _rows_in(self._last_good("row_text"), network)
        if network.delays:
            return rows
        row = dict(zip(self.lesson.input_names, rows[0], strict=True))
        return [list((row | self._read(self.request.get("row", {}), row, "input")).values())]

    def _read(
        self, texts: Mapping[str, str], known: Mapping[str, object], noun: str
    ) -> dict[str, Number]:
        found = {}
        for name, text in texts.items():
            if name not in known:
                self.faults[name] = f"This net has no {noun} called '{name}'."
                continue
            try:
                found[name] = _in_reach(number(text, name))
            except NetlangError:
                self.faults[name] = "Write a number such as 2, -0.5 or 1/3, of at most 1e100."
                with suppress(NetlangError):
                    found[name] = _in_reach(number(self._last_good(name), name))
        return found

    def _last_good(self, name: str) -> str:
        """Where there is none, the empty text is as bad as the one that it stands for."""
        return self.request.get("last_good", {}).get(name, "")


def _rows_in(text: str, network: Network) -> list[Row]:
    rows = read_sequence(text, network) if network.delays else [read_row(text, network)]
    if len(rows) > MOST_STEPS:
        raise error(f"{counted(len(rows), 'step')} are too many; the page takes {MOST_STEPS}")
    return [list(map(_in_reach, row)) for row in rows]


def _in_reach(value: Number) -> Number:
    if abs(to_float(value)) > LARGEST:
        raise error(f"the page takes numbers up to {LARGEST:g}")
    return value
