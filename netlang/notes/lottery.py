"""Gives a block its variant's numbers, and passes over those that make a poor exercise."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, cast

from netlang import files, limits
from netlang.api.net import Net
from netlang.api.numbers import value_of
from netlang.errors import Diagnostic, Failure, NetlangError, Source, listing, note
from netlang.ir.rows import row_count
from netlang.notes import spans, variants
from netlang.notes.header import Header
from netlang.notes.reading import Reader, Subject
from netlang.notes.values import Values
from netlang.notes.variants import Draw
from netlang.notes.views import Result, Views
from netlang.options.teaching import BlockOptions
from netlang.read.formats import Opener
from netlang.report.ties import TieNote

if TYPE_CHECKING:
    from netlang.api.training import Training

MOST_SEARCHES = 100  # the draws that are tried where each is solved or trained


def check(net: Net, header: Header) -> None:
    is_trained = "train" in header.show + header.solution
    if header.read(BlockOptions).check and not net.is_sketch and not is_trained:
        checked = net.check()
        if not checked:
            raise Failure(*checked.failures())


class Lottery:
    """Of one net. Nothing but its name and its `vary` decides the order of the draws."""

    def __init__(self, reader: Reader, written: Subject, prose: Iterable[spans.Citation]) -> None:
        self._reader, self._written, self._prose = reader, written, list(prose)
        self._span = reader.header.spans["vary"]
        try:
            self._choices = variants.choices_in(reader.header.given["vary"])
            written.net.set(dict.fromkeys(self._choices, 0))  # which refuses a wrong name
        except NetlangError as fault:
            raise NetlangError(fault.diagnostics[0]._replace(span=self._span)) from None
        self._seed = " ".join([written.net.name, *sorted(self._choices)])
        self._searches = bool({"solve", "train"} & {*reader.header.show, *reader.header.solution})
        self.notes: list[Diagnostic] = []

    def is_twin(self, other: "Lottery") -> bool:
        return self._written.net == other._written.net and self._draws == other._draws

    @cached_property
    def _draws(self) -> list[Draw]:
        return variants.shuffled(self._choices, self._seed)

    def draw(self, variant: int | None, others: Iterable["Lottery"]) -> Draw:
        """It suits each of the `others` that varies the same net in the same way."""
        draws = self._unwritten() if variant is None else self._draws
        if not draws:
            return {}
        twins = [self, *filter(self.is_twin, others)]
        if any(twin._searches for twin in twins):
            draws = draws[:MOST_SEARCHES]
        flaws: list[tuple[Draw, Diagnostic]] = []

        def is_fit(draw: Draw) -> bool:
            flaw = next(filter(None, (twin._flaw(draw) for twin in twins)), None)
            if flaw:
                flaws.append((draw, flaw))
            return flaw is None

        found = variants.picked(draws, variant or 1, is_fit)
        if found is None:
            raise self._none_left(flaws)
        return found

    def _unwritten(self) -> list[Draw]:
        """With no variant, only the numbers that have no value are drawn."""
        network = self._written.net.network
        unknown = {k: each for k, each in self._choices.items() if value_of(network, k) is None}
        if not unknown:
            return []
        message = f"no value is written for {listing(list(unknown))}, so one is drawn"
        self.notes.append(note(message, self._span, "write one, or choose a variant"))
        return variants.shuffled(unknown, self._seed)

    def _flaw(self, draw: Draw) -> Diagnostic | None:
        try:
            return next((n for n in self._remarks(draw) if isinstance(n, TieNote)), None)
        except Failure as failure:
            return failure.diagnostics[0]._replace(severity="note")
        except NetlangError as fault:  # such as a division by zero
            return fault.diagnostics[0]

    def _remarks(self, draw: Draw) -> Iterator[Diagnostic]:
        """On all that the block, its prose and its solution show. It lays out no figure."""
        header = self._reader.header
        views = Views(self._reader, self._reader.finished(self._written, draw), [])
        check(views.net, header)
        question = header.cited("caption") + self._prose
        for shown, cited in ((header.show, question), (header.solution, header.cited("answer"))):
            for view in shown:
                yield from _remarks_on(view, views, header)
            values = Values(views.net, header)
            for formula, place in cited:
                values.spelt(formula, place)
            yield from values.notes

    def _none_left(self, flaws: list[tuple[Draw, Diagnostic]]) -> NetlangError:
        draw, flaw = max(flaws, key=lambda each: each[1].severity == "error")  # which says most
        if flaw.severity == "error" and all(other == flaw for _, other in flaws):
            return NetlangError(flaw)  # which no draw is to blame for
        message = (
            f"no draw is left: each of the {len(flaws):,} tried has a tie, a kink or a failure"
        )
        hint = "change the ranges; with whole weights, a bias such as 0.5 avoids every tie"
        example = flaw._replace(
            message=f"with {variants.spelt_draw(draw)}: {flaw.message}", severity="note"
        )
        return NetlangError(Diagnostic(message, self._span, hint), example)


class Page:
    """The blocks of one document, each read once however many ask for it."""

    def __init__(
        self, blocks: Sequence[Source], root: files.PathLike | None, text: Source | None = None
    ) -> None:
        """`text` is the whole of it, if its prose can cite values."""
        self._blocks, self._root, self._text = blocks, root, text

    def cited_from(self, block: Source) -> list[spans.Citation]:
        return self._citations.get(block, [])

    @cached_property
    def _citations(self) -> dict[Source, list[spans.Citation]]:
        found: dict[Source, list[spans.Citation]] = {}
        for citation in spans.citations(self._text) if self._text else ():
            if above := [each for each in self._blocks if each.first_line <= citation.place.line]:
                found.setdefault(above[-1], []).append(citation)
        return found

    def lotteries_besides(self, block: Source) -> list[Lottery]:
        return [lottery for source, lottery in self._lotteries.items() if source != block]

    @cached_property
    def _lotteries(self) -> dict[Source, Lottery]:
        found = {}
        for source in self._blocks:
            with suppress(NetlangError):  # each block tells of its own faults
                reader = Reader(Header(source), self._root, Opener(self._root))
                if "vary" in reader.header.given:
                    found[source] = Lottery(reader, reader.written(), self.cited_from(source))
        return found


def _remarks_on(view: str, views: Views, header: Header) -> Iterator[Diagnostic]:
    net, options = views.net, views.options(view)
    if view not in ("diagram", "plot", "live", "describe"):
        for piece in views.shown(view):
            if isinstance(piece, Result):
                yield from piece.report.notes()
                if view == "train" and cast("Training[Net]", piece.report).has_ties:
                    yield TieNote("a tie in a step of the training", severity="note")
        return
    if net.is_sketch:
        return
    if "input" in options:
        yield from net.evaluate(options["input"]).notes()
    if options.get("grad") and not options.get("symbolic"):
        yield from Values(net, header).grad.notes()
    has_table = not net.network.real_inputs and not net.network.delays
    if view != "diagram" and has_table and row_count(net.network) <= limits.SHOWN_ROWS.most:
        yield from net.table().notes()
