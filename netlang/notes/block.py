"""From one `netlang` block to its results, whatever document it stands in."""

import re
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from netlang import files
from netlang.api import Net
from netlang.document.numbers import bracketed
from netlang.document.tree import Inline, Paragraph
from netlang.errors import (
    Diagnostic,
    NetlangError,
    Source,
    Span,
    did_you_mean,
    error,
    hosted_by,
    note,
    spelt,
)
from netlang.explain.rows import RunResult
from netlang.formats.opener import Opener
from netlang.ir.names import Names
from netlang.ir.network import parameter_in
from netlang.ir.words import QUOTED, WORD, unquoted
from netlang.language import arguments
from netlang.language.formulas import Functions, Scope
from netlang.language.settings import parameter
from netlang.maths.evaluation import evaluate
from netlang.maths.formula import Formula, Variable, names_in
from netlang.notes import secrets, spans
from netlang.notes.header import Header
from netlang.notes.reading import Reader, Subject
from netlang.notes.variants import PageBlocks, Variants, check
from netlang.notes.views import Piece, ShownPicture, Views
from netlang.options import ExerciseOptions, NotesOptions, PlotOptions, ReadOptions, RoundingOptions

if TYPE_CHECKING:
    from netlang.explain.gradient import Grad

# The numbers and results that words can cite: `w`, `h1`, `sum(h1)`, `grad(w)`, `loss`.

_PART = rf"(?:{WORD.pattern}|{QUOTED.pattern})"
_NAME = rf"{_PART}(?:\.{_PART})*+"
_CALL = re.compile(rf"(sum|grad|delta)\s*\(\s*({_NAME})\s*\)")
_QUANTITY = re.compile(rf"(?:{_CALL.pattern}|{_NAME})(?:\[[0-9, ]*\])?")


class Cited(NamedTuple):
    kind: secrets.Quantity
    value: Any  # a number, or an array as lists


class Citations:
    """Those of a net, on its block's `input` and `target`. `notes` tell of the ties met."""

    def __init__(
        self, net: Net, header: Header, allowed: Collection[secrets.Quantity] = secrets.EVERYTHING
    ) -> None:
        self._net, self._network, self._header = net, net.network, header
        self._allowed = allowed
        self.notes: list[Diagnostic] = []

    def spelt(self, text: str, place: Span) -> str:
        """What a formula comes to. Any fault in it is told of at `place`."""
        try:
            return bracketed(self._evaluated(text), self._header.read(RoundingOptions).digits)
        except NetlangError as fault:
            raise NetlangError(fault.diagnostics[0]._replace(span=place)) from None

    def knows(self, name: str) -> bool:
        return name in self._network.index or name in self._network.symbols

    def _evaluated(self, text: str) -> Any:
        # The grammar has no `y.bias` and no `grad(w)`, so a plain name stands in for each.
        longer = [found[0] for found in _QUANTITY.finditer(text) if not WORD.fullmatch(found[0])]
        stand_ins = {name: f"cited_{index}_" for index, name in enumerate(longer)}
        text = _QUANTITY.sub(lambda found: stand_ins.get(found[0], found[0]), text)
        meanings = {stand_in: name for name, stand_in in stand_ins.items()}
        formula = self._formula(text, meanings)
        values = {name: self._value(meanings.get(name, name)) for name in names_in(formula)}
        arrays = [name for name, value in values.items() if isinstance(value, list)]
        if arrays and not isinstance(formula, Variable):
            hint = "cite the array by itself, or one entry, as in P[1,2]"
            raise error(f"'{meanings.get(arrays[0], arrays[0])}' is an array", hint=hint)
        return evaluate(formula, values)

    def _formula(self, text: str, stand_ins: Collection[str]) -> Formula:
        network = self._network
        known = [*network.index, *network.named, *network.symbols, "loss"]

        def missing(word: str) -> tuple[str, str]:
            hint = did_you_mean(word, known) or "name a node, or a number as 'set' does"
            return f"this net has nothing called '{word}'", hint

        term, functions = (
            arguments.option(text, "formula", "{netlang}"),
            Functions(network.functions),
        )
        scope = Scope(functions, {*known, *stand_ins}, missing, labelled=network.find)
        formula = scope.one(term.formula)
        functions.check_extent(formula, term.span)
        return formula

    def _value(self, name: str) -> Any:
        whole, _, place = name.rpartition("[") if name.endswith("]") else (name, "", "")
        quantity = self._quantity(whole)
        if quantity.kind not in self._allowed:
            hint = "cite it in the block's 'answer:', or show it in the question"
            raise error(f"'{name}' would give the solution away", hint=hint)
        return _entry(quantity.value, name, place) if place else quantity.value

    def _quantity(self, name: str) -> Cited:
        network = self._network
        if call := _CALL.fullmatch(name):
            return self._called(call[1], call[2])
        if node := network.find(unquoted(name)):
            if not network.is_neuron(node):
                return Cited("input", self.row.values[node])
            kind: secrets.Quantity = "output" if node in network.outputs else "hidden"
            return Cited(kind, self.row.values[node])
        if name == "loss" and name not in network.symbols:
            if self.grad.of != "E":
                raise error("a loss needs a target", hint="add a line such as: //| target: 1")
            return Cited("gradient", self.grad.value)
        value = self._number(name)
        return Cited("bias" if self._is_a_bias(name) else "number", value)

    def _is_a_bias(self, name: str) -> bool:
        network = self._network
        if name in network.tensors:
            return False
        key, _ = parameter(network, name)
        slots = [x for x, value in network.slots() if key in (x, parameter_in(x, value)[0])]
        return bool(slots) and all(slot.source is None for slot in slots)

    def _number(self, name: str) -> Any:
        value = self._net.get(name)
        if value is None:
            hint = "if the solution finds it, cite it in the block's 'answer:'"
            raise error(f"'{name}' has no value here", hint=hint)
        return value

    def _called(self, function: str, name: str) -> Cited:
        node = self._network.find(unquoted(name))
        if function == "grad":
            return Cited("gradient", self.grad.nodes[node] if node else self._by_number(name))
        if not node or not self._network.is_neuron(node):
            hint = did_you_mean(name, [neuron.name for neuron in self._network.neurons])
            raise error(f"there is no neuron '{name}'", hint=hint)
        if function == "sum":
            return Cited("sum", self.row.sums[node])
        return Cited("gradient", self.grad.sums[node])

    def _by_number(self, name: str) -> Any:
        key, is_threshold = parameter(self._network, name)
        called = Names(self._network).of(key)
        if called.place not in self.grad.numbers:
            raise error(f"'{name}' has no gradient of its own", hint="use the name that it holds")
        slope = self.grad.numbers[called.place]
        return -slope if is_threshold != (called.sign < 0) else slope

    @cached_property
    def row(self) -> RunResult:
        if "input" not in self._header.given and self._network.given_row is None:
            hint = "give the block a line such as: //| input: 0,1"
            raise error("this value needs a row of inputs", hint=hint)
        row = self._net.evaluate(self._header.given.get("input"))
        if isinstance(row.outputs, list):
            raise error("a node has a value at each step", hint="add 'unroll', and cite h_2")
        self.notes += row.notes()
        return row

    @cached_property
    def grad(self) -> "Grad":
        given = self._header.given
        grad = self._net.grad(
            input=given.get("input"),
            target=given.get("target"),
            upstream=given.get("upstream"),
            of=given.get("of"),
            loss=given.get("loss"),
        )
        self.notes += grad.notes()
        return grad


def _entry(array: Any, name: str, place: str) -> Any:
    for index in place.strip("[]").split(","):
        if not (isinstance(array, list) and index.strip() and 1 <= int(index) <= len(array)):
            raise error(f"there is no entry '{name}'", hint="rows and columns count from 1")
        array = array[int(index) - 1]
    return array


# The block.
class NetBlock:
    """`paths` are the files that it read or tried to, and `notes` what its author should know."""

    def __init__(
        self,
        source: Source,
        root: files.PathLike | None,
        variant: int | None = None,
        page: PageBlocks | None = None,
    ) -> None:
        """`source` has the name of the document, and the block's first line there.

        `page` has the blocks of that document, so that those which vary one net agree.
        """
        self.source, self._root, self._variant = source, root, variant
        self._page = page or PageBlocks([], root)
        self._opener = Opener(root)
        self.paths = self._opener.paths
        self.notes: list[Diagnostic] = []
        self.has_solution = self.is_varied = False
        self.label: str | None = None
        self.question: list[Piece] = []  # the pieces that come before any solution
        self._values: Citations | None = None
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
            from netlang.figures.plots.plot import plot

            for_nets = [*ReadOptions.declared, *ExerciseOptions.declared, "vary"]
            header.refuse(for_nets, "needs a net", "write one in the block, or remove this line")
            self.question = [ShownPicture(plot(None, header.read(PlotOptions)), "functions")]
            return self._captioned()
        reader = Reader(header, self._root, self._opener)
        views = Views(reader, self._subject(reader), self.notes)
        self.question = [piece for view in header.show for piece in views.shown(view)]
        self.net, self._values = views.net, Citations(views.net, header, views.secrets.citable())
        if solutions and header.has_solution:
            return self._captioned() + self._solution(views)
        return self._captioned()

    def _subject(self, reader: Reader) -> Subject:
        written, draw = reader.written(), {}
        if "vary" in self._header.given:
            variants = Variants(reader, written)
            variant = NotesOptions(variant=self._variant).variant
            draw = variants.draw(variant, self._page.varied_besides(self.source))
            self.notes += variants.notes
            self.is_varied = variant is not None
        subject = reader.finished(written, draw)
        self.notes += subject.net.warnings
        check(subject.net, self._header)
        return subject

    def _captioned(self) -> list[Piece]:
        given = self._header.given
        for piece in self.question:
            if isinstance(piece, ShownPicture) and "fig_alt" in given:
                piece.picture.description = given["fig_alt"]
        if "caption" in given:
            self.question.append(Paragraph(self._words("caption", self._values), "emphasis"))
        return self.question

    def _solution(self, views: Views) -> list[Piece]:
        views.is_question = False
        pieces = [piece for view in self._header.solution for piece in views.shown(view)]
        self.net = views.net
        if "answer" in self._header.given:  # it comes first, but may cite what the others found
            pieces.insert(0, Paragraph(self._words("answer", Citations(self.net, self._header))))
        return [Paragraph("Solution", "strong"), *pieces]

    def _words(self, option: str, values: Citations | None) -> Inline:
        text, place = Source("", self._header.given[option]), self._header.spans[option]
        words = spans.filled(text, lambda formula, _: self._cited(values, formula, place))
        return spans.with_maths(words, place, self.notes)

    def _cited(self, values: Citations | None, formula: str, place: Span) -> str:
        if _is_variant(formula) and not (values and values.knows(formula.strip())):
            return _variant(self._variant)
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


def _is_variant(formula: str) -> bool:
    return formula.strip() == "variant"


def _variant(number: int | None) -> str:
    """The sheet with the numbers as they are written counts as 0."""
    return str(number or 0)


def with_values(page: Source, blocks: Sequence[NetBlock], variant: int | None) -> str:
    """A Markdown page, with each `{netlang} w` of its prose taken from the last block above it."""

    def value(formula: str, place: Span) -> str:
        above = [block for block in blocks if block.source.first_line <= place.line]
        if not above and _is_variant(formula):  # as in the sheet's heading
            return _variant(variant)
        if not above:
            raise _no_net(place)
        below = blocks[len(above) :]
        if below and _begins_the_next_question(page, place, above[-1], below[0]):
            _refuse_if_known(formula, place, below[0])
        return above[-1].value(formula, place)

    return spans.page_filled(page, value)


_NEW_QUESTION = re.compile(
    r"^ {0,3}(#+ |[*_]*((question|exercise|problem|q) *)?[0-9]+[.):*])",
    re.IGNORECASE | re.MULTILINE,
)


def _begins_the_next_question(page: Source, place: Span, above: NetBlock, below: NetBlock) -> bool:
    """Whether a heading or a number parts it from the block above, and none from the next."""
    lines = page.text.split("\n")
    end = above.source.first_line + above.source.text.count("\n") - page.first_line
    here, start = (line - page.first_line for line in (place.line, below.source.first_line))
    before, after = "\n".join(lines[end : here + 1]), "\n".join(lines[here + 1 : start])
    is_parted = _NEW_QUESTION.search(before) and not _NEW_QUESTION.search(after)
    return below.has_solution and bool(is_parted)


def _refuse_if_known(formula: str, place: Span, below: NetBlock) -> None:
    try:
        below.value(formula, place)
    except NetlangError:
        return
    if not _is_variant(formula):
        hint = "cite it in the 'caption:' of the block that you mean"
        raise error("this value could be of the block above, or of the one below", place, hint)
