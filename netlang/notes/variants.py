"""`vary`: the numbers that a block may draw, and the draw that each variant gets."""

import hashlib
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from functools import cache, cached_property, partial
from itertools import cycle, islice
from typing import TYPE_CHECKING, NamedTuple, cast

from netlang import files, limits
from netlang.api import Net
from netlang.errors import Diagnostic, Failure, NetlangError, Source, error, listing, note, spelt
from netlang.explain.ties import TieNote, kink_notes
from netlang.formats.opener import Opener
from netlang.ir.network import Network, row_count
from netlang.ir.words import QUOTED, entry_names
from netlang.language import arguments
from netlang.language.settings import value_of
from netlang.maths.numbers import Number, places, spell
from netlang.notes.header import Header
from netlang.notes.reading import Reader, Subject, is_row_entry
from netlang.notes.views import ShownResult, Views
from netlang.options import BlockOptions

if TYPE_CHECKING:
    from netlang.commands.training import Training

MOST_DRAWS = 2_000  # that are tried for one block, and so the most variants that differ
DRAWN = limits.Limit("vary", 400, "numbers in a block", "vary a smaller array, or single entries")
Draw = dict[str, Number]

_HINT = "write it as in: //| vary: w=-3..3, b=[-1.5, 0.5]"
_ENTRY = re.compile(
    rf'(?P<name>(?:{QUOTED.pattern}|\[[0-9, ]*\]|[^=,"])++)=\s*+'
    r"(?:\[(?P<list>[^\]]*)\]|(?P<low>[^,=\[]+?)(?:\.\.\.?|…)(?P<high>[^,=\[]+))\s*+(?:,|$)"
)


class Choices(NamedTuple):
    """The values of one number. A range may be too long to list."""

    size: int
    at: Callable[[int], Number]


def listed(numbers: Iterable[Number]) -> Choices:
    values = sorted(set(numbers))
    return Choices(len(values), values.__getitem__)


def choices_in(lines: Iterable[str]) -> dict[str, Choices]:
    found: dict[str, Choices] = {}
    for line in lines:
        position = 0
        while position < len(line):
            entry = _ENTRY.match(line, position)
            if not entry:
                rest = line[position:].strip()
                raise error(f"'{rest:.40}' is not a name with a range or a list", hint=_HINT)
            name, position = entry["name"].strip(), entry.end()
            if name in found:
                raise error(f"'{name}' is given twice", hint="keep one of the two")
            if entry["list"] is None:
                found[name] = _range(_number(entry["low"]), _number(entry["high"]))
            else:
                found[name] = listed(map(_number, entry["list"].strip(", ").split(",")))
    return found


def _of_entries(choices: dict[str, Choices], network: Network) -> dict[str, Choices]:
    """Each entry of an array is drawn by itself."""
    shapes = {name: network.shapes.get(name, ()) for name in choices}
    DRAWN.check(sum(map(math.prod, shapes.values())))
    whole = {x: each for name, each in choices.items() for x in entry_names(name, shapes[name])}
    return whole | {name: each for name, each in choices.items() if not shapes[name]}


def _number(text: str) -> Number:
    if not text.strip():
        raise error("a number is missing here", hint=_HINT)
    return arguments.number(text, spelt("vary"))


def _range(low: Number, high: Number) -> Choices:
    """In steps of the last decimal place that either end has."""
    if isinstance(low, Fraction) or isinstance(high, Fraction):
        raise error("a range of fractions has no step", hint="list them, as in w=[1/3, 2/3]")
    if low > high:
        hint = f"write {spell(high)}..{spell(low)}"
        raise error("this range runs backwards", hint=hint)
    shift = max(places(low), places(high))
    first, last = (int(Fraction(end) * 10**shift) for end in (low, high))

    def at(index: int) -> Number:
        return Decimal(f"{first + index}e-{shift}") if shift else first + index

    return Choices(last - first + 1, at)


def shuffled(choices: dict[str, Choices], seed: str) -> list[Draw]:
    """Different draws, in an order that only the arguments decide.

    It is Fisher and Yates's shuffle, cut short. `random` may change with Python; SHAKE cannot.
    """
    total = math.prod(each.size for each in choices.values())
    moved: dict[int, int] = {}
    draws = []
    for place in range(min(total, MOST_DRAWS)):
        noise = hashlib.shake_128(f"{place} {seed}".encode()).digest(total.bit_length() // 8 + 9)
        other = place + int.from_bytes(noise) % (total - place)
        draws.append(_numbered(moved.get(other, other), choices))
        moved[other] = moved.get(place, place)
    return draws


def _numbered(index: int, choices: dict[str, Choices]) -> Draw:
    draw = {}
    for name in sorted(choices):
        index, digit = divmod(index, choices[name].size)
        draw[name] = choices[name].at(digit)
    return draw


def picked(draws: Sequence[Draw], variant: int, is_fit: Callable[[Draw], bool]) -> Draw | None:
    """Variant N has the Nth draw. Those whose own is unfit take the fit ones from the far end.

    So no two share a draw until all are used, and a variant whose own draw is fit keeps it,
    whatever an edit makes of the others.
    """
    fits = cache(lambda place: is_fit(draws[place]))
    own = (variant - 1) % len(draws)
    if fits(own):
        return draws[own]
    taken = sum(not fits(place) for place in range(own))
    spares = cycle(draws[place] for place in reversed(range(len(draws))) if fits(place))
    return next(islice(spares, taken, None), None)


def spelt_draw(draw: Draw) -> str:
    return ", ".join(f"{name}={spell(value)}" for name, value in draw.items())


# Gives a block its variant's numbers, and passes over those that make a poor exercise.

MOST_TRAININGS = 100  # the draws that are tried where each is trained


def check(net: Net, header: Header) -> None:
    is_trained = "train" in header.show + header.solution
    if header.read(BlockOptions).check and not net.is_sketch and not is_trained:
        checked = net.check()
        if not checked:
            raise Failure(*checked.failures())


class Variants:
    """Of one net. Its name and its `vary` decide the order of the draws.

    Which of them are fit depends on the net and its row, and never on what is shown of them:
    a question and its answer may stand on two pages.
    """

    def __init__(self, reader: Reader, written: Subject) -> None:
        self._reader, self._written = reader, written
        self._span = reader.header.spans["vary"]
        try:
            network = written.net.network
            self._choices = _of_entries(choices_in(reader.header.given["vary"]), network)
            self._numbers = [name for name in self._choices if not is_row_entry(name, network)]
            written.net.set(dict.fromkeys(self._numbers, 0))  # which refuses a wrong name
        except NetlangError as fault:
            raise NetlangError(fault.diagnostics[0]._replace(span=self._span)) from None
        self._seed = " ".join([written.net.name, *sorted(self._choices)])
        self._is_trained = "train" in reader.header.show + reader.header.solution
        self._flaw = cache(self._first_flaw)  # each twin asks again
        self.notes: list[Diagnostic] = []

    def is_twin(self, other: "Variants") -> bool:
        return self._written.net == other._written.net and self._draws == other._draws

    @cached_property
    def _draws(self) -> list[Draw]:
        return shuffled(self._choices, self._seed)

    def draw(self, variant: int | None, others: Iterable["Variants"]) -> Draw:
        """It suits each of the `others` that varies the same net in the same way."""
        draws = self._unwritten() if variant is None else self._draws
        if not draws:
            return {}
        twins = [self, *filter(self.is_twin, others)]
        if any(twin._is_trained for twin in twins):
            draws = draws[:MOST_TRAININGS]
        flaws: list[tuple[Draw, Diagnostic]] = []

        def is_fit(draw: Draw, is_strict: bool) -> bool:
            found = (twin._flaw(tuple(draw.items()), is_strict) for twin in twins)
            flaw = next(filter(None, found), None)
            if flaw and not is_strict:
                flaws.append((draw, flaw))
            return flaw is None

        # Some ties no draw avoids, such as that of a neuron with no bias on a row of zeros.
        for is_strict in (True, False):
            found = picked(draws, variant or 1, partial(is_fit, is_strict=is_strict))
            if found is not None:
                return found
        raise self._none_left(flaws)

    def _unwritten(self) -> list[Draw]:
        """With no variant, only the numbers that have no value are drawn."""
        network = self._written.net.network
        unknown = {k: self._choices[k] for k in self._numbers if value_of(network, k) is None}
        if not unknown:
            return []
        message = f"no value is written for {listing(list(unknown))}, so one is drawn"
        self.notes.append(note(message, self._span, "write one, or choose a variant"))
        return shuffled(unknown, self._seed)

    def _first_flaw(
        self, draw: tuple[tuple[str, Number], ...], is_strict: bool
    ) -> Diagnostic | None:
        try:
            remarks = self._remarks(dict(draw), is_strict)
            return next((each for each in remarks if isinstance(each, TieNote)), None)
        except Failure as failure:
            return failure.diagnostics[0]._replace(severity="note")
        except NetlangError as fault:  # such as a division by zero
            return fault.diagnostics[0]

    def _remarks(self, draw: Draw, is_strict: bool) -> Iterator[Diagnostic]:
        """On the block's row, and if strict on its kinks and on every row of the truth table."""
        header, subject = self._reader.header, self._reader.finished(self._written, draw)
        net, network = subject.net, subject.net.network
        check(net, header)
        has_row = "input" in header.given or network.given_row is not None
        if has_row and not net.is_sketch:
            row = net.evaluate(header.given.get("input"))
            yield from row.notes()
            if is_strict and not isinstance(row.outputs, list):
                yield from kink_notes(row.evaluations[0], network.outputs).values()
        has_table = not (net.is_sketch or network.real_inputs or network.delays)
        if is_strict and has_table and row_count(network) <= limits.SHOWN_ROWS.most:
            yield from net.table().notes()
        if self._is_trained:  # which is a task, and one that some starting numbers fail
            for piece in Views(self._reader, subject, []).shown("train"):
                if (
                    isinstance(piece, ShownResult)
                    and cast("Training[object]", piece.report).has_ties
                ):
                    yield TieNote("a tie in a step of the training", severity="note")

    def _none_left(self, flaws: list[tuple[Draw, Diagnostic]]) -> NetlangError:
        draw, flaw = max(flaws, key=lambda each: each[1].severity == "error")  # which says most
        if flaw.severity == "error" and all(other == flaw for _, other in flaws):
            return NetlangError(flaw)  # which no draw is to blame for
        message = f"no draw is left: each of the {len(flaws):,} tried has a tie or a failure"
        hint = "change the ranges; with whole weights, a bias such as 0.5 avoids every tie"
        example = flaw._replace(message=f"with {spelt_draw(draw)}: {flaw.message}", severity="note")
        return NetlangError(Diagnostic(message, self._span, hint), example)


class PageBlocks:
    """The blocks of one document, each read once however many ask for it."""

    def __init__(self, blocks: Sequence[Source], root: files.PathLike | None) -> None:
        self._blocks, self._root = blocks, root

    def varied_besides(self, block: Source) -> list[Variants]:
        return [variants for source, variants in self._varied.items() if source != block]

    @cached_property
    def _varied(self) -> dict[Source, Variants]:
        found = {}
        for source in self._blocks:
            with suppress(NetlangError):  # each block tells of its own faults
                reader = Reader(Header(source), self._root, Opener(self._root))
                if "vary" in reader.header.given:
                    found[source] = Variants(reader, reader.written())
        return found
