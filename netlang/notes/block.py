"""From one `netlang` block to its results, whatever document it stands in."""

from collections.abc import Sequence

from netlang import files
from netlang.document.tree import Inline, Paragraph
from netlang.errors import Diagnostic, NetlangError, Source, Span, error, note
from netlang.notes import spans
from netlang.notes.header import Header
from netlang.notes.lottery import Lottery, Page, check
from netlang.notes.reading import Reader, Subject
from netlang.notes.values import Values
from netlang.notes.views import Figure, Piece, Result, Views
from netlang.options.hosts import hosted_by, spelt
from netlang.options.plotting import PlotOptions
from netlang.options.teaching import NotesOptions
from netlang.read.formats import Opener

__all__ = ["Figure", "NetBlock", "Piece", "Result", "with_values"]


class NetBlock:
    """`paths` are the files that it read or tried to, and `notes` what its author should know."""

    def __init__(
        self,
        source: Source,
        root: files.PathLike | None,
        variant: int | None = None,
        page: Page | None = None,
    ) -> None:
        """`source` has the name of the document, and the block's first line there.

        `page` has the blocks of that document, so that those which vary one net agree.
        """
        self.source, self._root, self._variant = source, root, variant
        self._page = page or Page([], root)
        self._opener = Opener(root)
        self.paths = self._opener.paths
        self.notes: list[Diagnostic] = []
        self.has_solution = self.is_varied = False
        self.label: str | None = None
        self.question: list[Piece] = []  # the pieces that come before any solution
        self._values: Values | None = None
        self._place = Span(source, 0, len(source.text.partition("\n")[0]))

    @hosted_by("block")
    def pieces(self, solutions: bool = False) -> list[Piece]:
        """Raises a Failure if an expectation fails, and a NetlangError for anything else."""
        header = self._header = Header(self.source)
        self.has_solution, self.label = header.has_solution, header.given.get("label")
        self.notes += header.notes
        try:
            return self._pieces(solutions)
        except NetlangError as fault:
            raise type(fault)(*map(self._placed, fault.diagnostics)) from None
        finally:
            self.notes[:] = map(self._placed, self.notes)

    def place_of(self, option: str) -> Span:
        return self._header.spans[option]

    def left_out(self) -> list[Piece]:
        """For a block inside a comment, which would carry its solution into the output unseen."""
        message = "this block is inside a comment, so it is left out"
        self.notes.append(note(message, self._place))
        return []

    @hosted_by("block")
    def value(self, formula: str, place: Span) -> str:
        """For the words after the block, which both the questions and the solutions have."""
        return self._cited(self._values, formula, place)

    def _pieces(self, solutions: bool) -> list[Piece]:
        header = self._header
        if header.is_of_functions_alone:
            from netlang.plots.plot import plot

            self.question = [Figure(plot(None, header.read(PlotOptions)), "functions")]
            return self._captioned()
        reader = Reader(header, self._root, self._opener)
        views = Views(reader, self._subject(reader), self.notes)
        self.question = [piece for view in header.show for piece in views.shown(view)]
        self.net, self._values = views.net, Values(views.net, header, views.secrets.citable())
        if solutions and header.has_solution:
            return self._captioned() + self._solution(views)
        return self._captioned()

    def _subject(self, reader: Reader) -> Subject:
        written, draw = reader.written(), {}
        if "vary" in self._header.given:
            lottery = Lottery(reader, written)
            variant = NotesOptions(variant=self._variant).variant
            draw = lottery.draw(variant, self._page.lotteries_besides(self.source))
            self.notes += lottery.notes
            self.is_varied = variant is not None
        subject = reader.finished(written, draw)
        self.notes += subject.net.warnings
        check(subject.net, self._header)
        return subject

    def _captioned(self) -> list[Piece]:
        given = self._header.given
        for piece in self.question:
            if isinstance(piece, Figure) and "fig_alt" in given:
                piece.picture.description = given["fig_alt"]
        if "caption" in given:
            self.question.append(Paragraph(self._words("caption", self._values), "emphasis"))
        return self.question

    def _solution(self, views: Views) -> list[Piece]:
        views.is_question = False
        pieces = [piece for view in self._header.solution for piece in views.shown(view)]
        self.net = views.net
        if "answer" in self._header.given:  # it comes first, but may cite what the others found
            pieces.insert(0, Paragraph(self._words("answer", Values(self.net, self._header))))
        return [Paragraph("Solution", "strong"), *pieces]

    def _words(self, option: str, values: Values | None) -> Inline:
        text, place = Source("", self._header.given[option]), self._header.spans[option]
        words = spans.filled(text, lambda formula, _: self._cited(values, formula, place))
        return spans.with_maths(words, place, self.notes)

    def _cited(self, values: Values | None, formula: str, place: Span) -> str:
        if values is None:
            raise _no_net(place)
        number = values.spelt(formula, place)
        self.notes += (found._replace(span=place) for found in values.notes)
        values.notes.clear()
        return number

    def _placed(self, found: Diagnostic) -> Diagnostic:
        """At a line of the document, or else with a note that points to one."""
        name = found.span.source.name if found.span else ""
        if name == self.source.name:
            return found
        lines = {spelt(option): span for option, span in self._header.spans.items()}
        if name and name not in lines:
            return found._replace(also=(*found.also, ("in this block", self._place)))
        return found._replace(span=lines.get(name, self._place))


def _no_net(place: Span) -> NetlangError:
    return error("this value has no net to come from", place, "put it after the net's block")


def with_values(page: Source, blocks: Sequence[NetBlock]) -> str:
    """A Markdown page, with each `{netlang} w` of its prose taken from the last block above it."""

    def value(formula: str, place: Span) -> str:
        above = [block for block in blocks if block.source.first_line <= place.line]
        if not above:
            raise _no_net(place)
        return above[-1].value(formula, place)

    return spans.page_filled(page, value)
