"""Finds the `netlang` fences of a Markdown text, and puts their results in their place.

Dialects differ in what may hold a fence: lettered lists, footnotes, admonitions, HTML. One
dialect's parser takes the fences of the others for text, answers and all. So this goes by lines.
"""

import difflib
import re
from collections.abc import Iterator
from typing import NamedTuple

from netlang import files
from netlang.errors import NetlangError, Source, Span, error
from netlang.options import SOLUTION_LINE

LANGUAGE = re.compile(
    r"""\s*+(?: [{\s.=]*+ | \{[^}]*\s\. ) netlang (?![\w+#.-])""", re.IGNORECASE | re.VERBOSE
)
_BULLET = r"(?:[-+*:~]|\(?[\w#@]{1,9}[.)]|\[\^[^\]]+\]:)[ \t]"
_OPENING = re.compile(
    rf"(?P<lead>(?:[\s>\u200b\ufeff]|{_BULLET})*+)"
    r"(?P<mark>`{3,}+(?!.*`)|~{3,}+|:{3,}+(?=.*netlang))(?P<info>.*)"
)
_AFTER_TEXT = re.compile(r"(?:```|~~~)[ {.]{0,3}netlang(?:\s*$|[ }][^`]*[=}\"]\s*$|\}\s*$)", re.I)
_CONTAINER = re.compile(rf"\s*(?:{_BULLET}|!!!|\?\?\?|===|:::|///|<)")
# MyST's and Obsidian's admonitions look like fences, but what they hold is Markdown.
_ADMONITION = re.compile(
    r"\s*(?:ad-\w|\{(?:admonition|attention|caution|danger|error|hint|important|note|seealso|tip"
    r"|warning|exercise|solution|dropdown|toggle|margin|sidebar|topic|only|card|tab-\w+)\})"
)
_QUOTING = re.compile(r"\W*(?:markdown|md|myst|text|txt|rst|eval-rst|verbatim|code\S*)\b", re.I)
_QUOTED_BLOCK = re.compile(r"(?:```|~~~|:::|%%|\.\. ).{0,40}netlang", re.IGNORECASE)


class Fence(NamedTuple):
    start: int  # the index of its opening line
    stop: int  # of the line after it
    lead: str  # what stands before the opening mark, such as "> 1. "
    mark: str
    info: str
    text: str
    is_closed: bool
    is_commented_out: bool = False


def split_lines(text: str) -> list[str]:
    """With their ends. Unlike `str.splitlines`, it ends no line at a form feed."""
    return re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text)


def find(document: Source) -> list[Fence]:
    """Every block. Whatever looks like one, but cannot be built, is an error."""
    return list(_Scanner(document).blocks())


def sources(document: Source) -> dict[Fence, Source]:
    """The text of each block with its place."""
    return {
        fence: files.source(document.name, fence.text, document.first_line + fence.start + 1)
        for fence in find(document)
    }


def to_build(blocks: dict[Fence, Source]) -> list[Source]:
    return [source for fence, source in blocks.items() if not fence.is_commented_out]


def prose(document: Source) -> list[range]:
    """The lines of each paragraph. Fences, indented code and comments are none."""
    scanner = _Scanner(document)
    list(scanner.blocks())
    return scanner.paragraphs


class _Scanner:
    def __init__(self, document: Source) -> None:
        self._document = document
        self._lines = [line.rstrip("\r\n") for line in split_lines(document.text)]
        self._in_container = self._in_comment = False
        self._admonitions: list[str] = []  # the marks of those that are open
        self.paragraphs: list[range] = []

    def blocks(self) -> Iterator[Fence]:
        index = 0
        while index < len(self._lines):
            self._follow_context(index)
            opening = _OPENING.match(self._lines[index])
            if not opening:
                self._check_text(index)
                self._follow_prose(index)
            if not opening or self._bounds_admonition(opening):
                index += 1
                continue
            fence = self._fence(index, opening)
            if LANGUAGE.match(fence.info):
                self._check_block(fence)
                yield fence._replace(is_commented_out=self._in_comment)
            else:
                self._check_other(fence)
            index = fence.stop

    def _follow_context(self, index: int) -> None:
        line = self._lines[index]
        if _CONTAINER.match(line):
            self._in_container = True
        elif line[:1].strip() and not self._lines[index - 1].strip():
            self._in_container = False
        if line.lstrip().startswith("<!--"):
            self._in_comment = True
        if "-->" in line:
            self._in_comment = False

    def _follow_prose(self, index: int) -> None:
        line = self._lines[index]
        if self._in_comment or not line.strip("> \t"):
            return
        goes_on = self.paragraphs and self.paragraphs[-1].stop == index
        if goes_on and not _CONTAINER.match(line):
            self.paragraphs[-1] = range(self.paragraphs[-1].start, index + 1)
        elif self._in_container or not line.expandtabs(4).startswith("    "):
            self.paragraphs.append(range(index, index + 1))

    def _bounds_admonition(self, opening: re.Match[str]) -> bool:
        mark, info = opening["mark"], opening["info"]
        is_directive = len(mark) > 3 and re.match(r"\{[\w-]+\}", info) and not _QUOTING.match(info)
        if _ADMONITION.match(info) or (is_directive and not LANGUAGE.match(info)):
            self._admonitions.append(mark)
            return True
        if not info.strip() and self._admonitions[-1:] == [mark]:
            self._admonitions.pop()
            return True
        return False

    def _fence(self, start: int, opening: re.Match[str]) -> Fence:
        lead, mark, info = opening["lead"], opening["mark"], opening["info"]
        quotes = re.compile(rf"(?:\s*>){{{lead.count('>')}}}")
        indent = len(_margin(lead).rpartition(">")[2].expandtabs(4))
        body: list[str] = []
        for index in range(start + 1, len(self._lines)):
            quoted = quotes.match(self._lines[index])
            if not quoted:
                break
            line = self._lines[index][quoted.end() :]
            words = line.lstrip()
            spaces = line.removesuffix(words).expandtabs(4)
            is_closing = words.startswith(mark) and not words.rstrip().strip(mark[0])
            if is_closing and len(spaces) < indent + 4:
                return Fence(start, index + 1, lead, mark, info, "".join(body), is_closed=True)
            if words and len(spaces) <= indent - 4 and not LANGUAGE.match(info):
                break  # what held the fence has ended
            body.append(f"{spaces[indent:]}{words}\n")
        return Fence(start, start + 1 + len(body), lead, mark, info, "".join(body), is_closed=False)

    def _check_block(self, fence: Fence) -> None:
        if not fence.is_closed or re.search(rf"^ *{fence.mark}", fence.text, re.MULTILINE):
            raise self._error(
                "this block is never closed", fence.start, f"end it with {fence.mark}"
            )
        if fence.lead.expandtabs(4).startswith("    ") and not self._in_container:
            hint = "to build it, remove the indentation; to quote it, put a longer fence around it"
            raise self._error("this indented block may be code or a net", fence.start, hint)

    def _check_other(self, fence: Fence) -> None:
        """Another language's fence may quote a block, but not swallow one or stand for one."""
        for index in range(fence.start + 1, fence.stop):
            inner = _OPENING.match(self._lines[index])
            if not inner or not LANGUAGE.match(inner["info"]):
                continue
            shares_end = inner["mark"].startswith(fence.mark) and inner["lead"] == fence.lead
            if shares_end or not fence.is_closed:
                line = self._document.first_line + fence.start
                hint = "close that fence first; one that quotes a block must be the longer"
                raise self._error(f"this block is inside the fence of line {line}", index, hint)
        if _QUOTING.match(fence.info) or _QUOTED_BLOCK.search(fence.text):
            return
        language = re.split(r"[^\w-]", fence.info.lower().strip(" \t{."))[0]
        is_misspelt = difflib.get_close_matches(language, ["netlang"], cutoff=0.8)
        if is_misspelt or SOLUTION_LINE.search(fence.text):
            hint = f"open it with {fence.mark}netlang, or with {fence.mark}text to quote it"
            raise self._error("this looks like a block, but is not marked so", fence.start, hint)

    def _check_text(self, index: int) -> None:
        line = self._lines[index]
        if _AFTER_TEXT.search(line):
            hint = "put the fence on a line of its own"
            raise self._error("a block cannot begin after other text", index, hint)
        if SOLUTION_LINE.match(line.lstrip("> \t")):
            hint = "put it between a line ```netlang and a line ```"
            raise self._error("this solution stands outside any block", index, hint)

    def _error(self, message: str, index: int, hint: str) -> NetlangError:
        line = self._lines[index]
        source = Source(self._document.name, line, self._document.first_line + index)
        return error(message, Span(source, len(line) - len(line.lstrip()), len(line)), hint)


def _margin(lead: str) -> str:
    """What begins the later lines of whatever `lead` opens."""
    return re.sub(r"[^>\s]", " ", re.sub(r"\[\^[^\]]+\]:\s+", "    ", lead))


def replaced(text: str, results: dict[Fence, str]) -> str:
    lines = split_lines(text)
    for fence in sorted(results, reverse=True):
        lines[fence.start : fence.stop] = _in_place(results[fence], fence, lines)
    return "".join(lines)


def _in_place(result: str, fence: Fence, lines: list[str]) -> list[str]:
    """With the fence's indentation and line ends, and a blank line on each side."""

    def has_text(index: int) -> bool:
        return 0 <= index < len(lines) and bool(lines[index].strip("> \t\r\n"))

    opening, margin = lines[fence.start], _margin(fence.lead)
    end = opening[len(opening.rstrip("\r\n")) :]
    has_bullet = fence.lead != margin
    body = result.split("\n")[:-1]
    if has_text(fence.start - 1) and not has_bullet:
        body.insert(0, "")
    if has_text(fence.stop) or (has_bullet and not body):
        body.append("")
    placed: list[str] = []
    for line in body:
        lead = margin if placed else fence.lead
        placed.append((lead + line if line else lead.rstrip()) + end)
    return placed
