"""A block's header: its `//| name: value` lines, as the records of options that they fill."""

import re
from collections.abc import Iterable
from typing import Any, TypeVar

from netlang.commands.table import COMMANDS
from netlang.errors import Diagnostic, NetlangError, Source, Span, dashed, error, note, one_of
from netlang.notes.spans import values_in
from netlang.options import (
    SOLUTION_LINE,
    BlockOptions,
    ExerciseOptions,
    GradOptions,
    QuartoOptions,
    ReadOptions,
    RoundingOptions,
    RowOptions,
    RunOptions,
    StyleOptions,
)
from netlang.records import TEXTS, Options

Record = TypeVar("Record", bound=Options)


OPTIONS_OF_VIEW: dict[str, type[Options]] = {
    "source": Options,
    "live": StyleOptions,
    **{each.view: each.options for each in COMMANDS.values() if each.view},
    "run": RowOptions,  # which a block parts into two views
    "trace": RunOptions,
}
_OF_EVERY_BLOCK: list[type[Options]] = [
    BlockOptions,
    QuartoOptions,
    ReadOptions,
    ExerciseOptions,
    RoundingOptions,
]
_KNOWN = {
    name: option
    for record in (*OPTIONS_OF_VIEW.values(), *_OF_EVERY_BLOCK)
    for name, option in record.offered_in("block").items()
}
_CAPTIONS = ("fig_cap", "tbl_cap", "lst_cap")  # as Quarto calls them
_IDLE = re.compile(  # the rest of Quarto's cell options
    r"warning|message|error|cache|classes|tags|panel|column|output_location|lst_label"
    r"|fig_(width|height|asp|dpi|format|align|pos|env|link|scap|subcap|column|cap_location)"
    r"|tbl_(colwidths|subcap|column|cap_location)|out_(width|height)|cap_location"
    r"|code_(fold|summary|overflow|line_numbers)|layout(_ncol|_nrow|_align|_valign)?"
)
_LINE = re.compile(r"^(?:[^\S\n]|[\u200b\ufeff])*+(?://|#)[^\S\n]?\|(.*)\n?", re.MULTILINE)


def without_options(text: str) -> str:
    return _LINE.sub("", text).strip("\n")


class Header:
    def __init__(self, block: Source) -> None:
        self.source = block
        self.given: dict[str, Any] = {}
        self.spans: dict[str, Span] = {}
        self.notes: list[Diagnostic] = []
        for line in _LINE.finditer(block.text):
            start = line.end(1) - len(line[1].lstrip())
            self._add(line[1], Span(block, start, start + len(line[1].strip())))
        self.net = block._replace(text=_LINE.sub("\n", block.text))  # its lines stay in place
        if stray := SOLUTION_LINE.search(self.net.text):
            span, hint = (
                Span(self.net, *stray.span()),
                "give it a line of its own, which begins with //|",
            )
            raise error("this option would be read as a comment", span, hint)
        self.is_exercise = "formula" in self.given or "table" in self.given
        self.show = self._views("show", "solve" if self.is_exercise else "diagram")
        self.solution = self._views("solution", "none")
        self._check_values()
        self._refuse_unused()
        self._follow_quarto(self.read(QuartoOptions))

    def read(self, record: type[Record]) -> Record:
        return record.among(self.given)

    def _cites(self, option: str) -> bool:
        """Whether an `answer` or a `caption` holds the value of a formula."""
        return bool(values_in(self.given.get(option, "")))

    @property
    def has_solution(self) -> bool:
        return bool(self.solution) or "answer" in self.given

    @property
    def is_of_functions_alone(self) -> bool:
        """A plot of activations, which needs no net."""
        has_net = self.net.text.strip() or self.is_exercise or "file" in self.given
        is_plot = self.show == ["plot"] and not self.solution
        return is_plot and "function" in self.given and not has_net

    def refuse(self, names: Iterable[str], why: str, hint: str) -> None:
        for name in names:
            if self.given.get(name, False) is not False:
                raise error(f"'{dashed(name)}' {why}", self.spans[name], hint)

    def refuse_unless_taken_elsewhere(self, view: str, names: Iterable[str], hint: str) -> None:
        others = self._takers(besides=view)
        unused = [name for name in names if not any(name in other.declared for other in others)]
        self.refuse(unused, f"does not go with this {view}", hint)

    def _takers(self, besides: str = "") -> list[type[Options]]:
        records = [OPTIONS_OF_VIEW[word] for word in self.show + self.solution if word != besides]
        if self._cites("answer") or self._cites("caption"):  # which may need a row and a target
            records.append(GradOptions)
        return records

    def _add(self, line: str, span: Span) -> None:
        word, colon, text = (part.strip() for part in line.partition(":"))
        name = word.lower().lstrip("-").replace("-", "_")
        if not colon or not text:
            raise error(
                "an option needs a name and a value", span, "write it as in: //| input: 0,1"
            )
        if name in _CAPTIONS:
            name = "caption"
        if _IDLE.fullmatch(name):
            self.notes.append(note(f"Quarto's '{word}' does nothing in a netlang block", span))
            return
        if name not in _KNOWN:
            hint = one_of(word, list(map(dashed, _KNOWN)), "options")
            raise error(f"unknown option '{word}'", span, hint)
        if re.fullmatch(r"\"[^\"]*\"|'[^']*'", text):
            text = text[1:-1]
        self.spans[name] = span
        if _KNOWN[name].kind is TEXTS:
            self.given.setdefault(name, []).append(text)
        elif name in self.given:
            raise error(f"'{word}' is given twice", span, "keep one of the two")
        else:
            self.given[name] = text

    def _check_values(self) -> None:
        """Two commands may ask different things of one option, as they do of `digits`."""
        records = _OF_EVERY_BLOCK + self._takers()
        for name, text in self.given.items():
            kinds = [each.declared[name].kind for each in records if name in each.declared]
            try:
                for kind in kinds or [_KNOWN[name].kind]:
                    self.given[name] = text if kind is TEXTS else kind.read(name, text)
            except NetlangError as fault:
                raise NetlangError(fault.diagnostics[0]._replace(span=self.spans[name])) from None

    def _views(self, name: str, usual: str) -> list[str]:
        words = re.findall(r"[^\s,\[\]]+", self.given.get(name, usual).lower())
        for word in words:
            if word not in ("none", *OPTIONS_OF_VIEW):
                hint = one_of(word, list(OPTIONS_OF_VIEW), "choices")
                raise error(f"cannot show '{word}'", self.spans[name], hint)
        return [word for word in words if word != "none"]

    def _follow_quarto(self, cell: QuartoOptions) -> None:
        if not cell.eval or cell.output == "false":
            self.show = [view for view in self.show if view == "source"]
        if cell.echo == "true" and "source" not in self.show:
            self.show.insert(0, "source")
        if not cell.include:
            self.show = []
            self.given.pop("caption", None)

    def _refuse_unused(self) -> None:
        records = _OF_EVERY_BLOCK + self._takers()
        for name, span in self.spans.items():
            if not any(name in record.declared for record in records):
                taker = next(
                    word for word in OPTIONS_OF_VIEW if name in OPTIONS_OF_VIEW[word].declared
                )
                message = f"nothing that this block shows takes '{dashed(name)}'"
                raise error(message, span, f"add {taker} to 'show', or remove this line")
