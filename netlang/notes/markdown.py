"""`netlang notes`: a Markdown file with each `netlang` block replaced by its results."""

import codecs
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from markdown_it import MarkdownIt
from markdown_it.token import Token

from netlang import files
from netlang.errors import Diagnostic, Failure, NetlangError, Source, Span, choose, error
from netlang.notes.block import Block, Code, Image, Piece, Result
from netlang.progress import progress
from netlang.write import markup

IMAGES = ("svg", "png", "pdf")
_INFO = re.compile(r"\s*(\{\s*\.?netlang\s*\}|netlang\b(?![-+#.]))", re.IGNORECASE)
_MARKS = {"caption": "*", "heading": "**", "answer": ""}
_WIDE = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def build(
    path: files.PathLike,
    output: files.PathLike,
    *,
    solutions: bool = False,
    images: str = "svg",
    root: files.PathLike | None = None,
) -> list[Diagnostic]:
    """Writes `output` and its figures, all or none. Gives the warnings and notes."""
    if files.is_same(output, path):
        raise error(f"'{output}' is the input itself", hint="give -o another name")
    data = files.read_bytes(path)
    # Bytes that are not UTF-8 pass through as they are.
    coding = (
        (_WIDE[data[:2]], "surrogatepass") if data[:2] in _WIDE else ("utf-8", "surrogateescape")
    )
    try:
        text = data.decode(*coding)
    except UnicodeDecodeError:
        raise error(f"'{path}' is cut short", hint="save it again, as UTF-8") from None
    document = _Document(files.name_of(path), Path(output), choose(images, IMAGES, "image format"))
    built = document.built(text, Path(path).parent if root is None else root, solutions)
    contents = {**document.figures, Path(output): built.encode(*coding)}
    if clash := next((p for p in contents if files.inside(p, None) in document.paths), None):
        raise error(f"'{clash}' is a file that these notes read", hint="give -o another name")
    for folder in {target.parent for target in contents}:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as fault:
            raise error(f"cannot make the folder '{folder}': {fault.strerror}") from None
    files.write_all(
        {p: [new] for p, new in contents.items() if not p.is_file() or p.read_bytes() != new}
    )
    return document.notes


class _Document:
    def __init__(self, name: str, output: Path, images: str) -> None:
        self.name, self.images = name, images
        self.folder = output.with_name(f"{output.stem}-figures")
        self.figures: dict[Path, bytes] = {}
        self.notes: list[Diagnostic] = []
        self.paths: set[Path] = set()
        self._names: Counter[str] = Counter()

    def built(self, text: str, root: files.PathLike, solutions: bool) -> str:
        mark = "\ufeff" * text.startswith("\ufeff")
        lines = re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text.removeprefix(mark))
        tokens = MarkdownIt().disable("inline").parse(text.removeprefix(mark))
        fences = [t for t in tokens if t.type == "fence" and _INFO.match(t.info)]
        faults, replaced = list[NetlangError](), []
        with progress("building", len(fences), "blocks") as advance:
            for fence in fences:
                assert fence.map
                block = Block(files.source(self.name, fence.content, fence.map[0] + 2), root)
                try:
                    _check_closed(fence, block.source)
                    results = "\n".join(map(self._spelt, block.pieces(solutions)))
                    replaced.append((slice(*fence.map), list(_in_place(results, fence, lines))))
                except NetlangError as fault:
                    faults.append(fault)
                self.notes += block.notes
                self.paths.update(block.paths)
                advance(1)
        if faults:
            kind = Failure if all(isinstance(fault, Failure) for fault in faults) else NetlangError
            raise kind(*(found for fault in faults for found in fault.diagnostics))
        for place, new in reversed(replaced):
            lines[place] = new
        return mark + "".join(lines)

    def _spelt(self, piece: Piece) -> str:
        match piece:
            case Code(text, language):
                fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
                return f"{fence}{language}\n{text}\n{fence}\n"
            case Image(picture, name):
                stem = re.sub(r"[^\w-]+", "_", name.lower())[:40]
                self._names[stem] += 1
                stem += f".{self._names[stem]}" * (self._names[stem] > 1)
                self.figures[path := self.folder / f"{stem}.{self.images}"] = picture.bytes(
                    self.images
                )
                link = quote(f"{self.folder.name}/{path.name}")
                # The space keeps pandoc from printing the alt text as a caption.
                return f"![{markup.markdown(picture.description)}]({link})&nbsp;\n"
            case Result(report, digits):
                return report.format("markdown", digits)
            case _:
                return (
                    f"{_MARKS[piece.role]}{markup.markdown_line(piece.text)}{_MARKS[piece.role]}\n"
                )


def _check_closed(fence: Token, source: Source) -> None:
    assert fence.map
    if fence.map[1] - fence.map[0] < len(fence.content.splitlines()) + 2:
        raise error("this block is never closed", Span(source, 0, 1), f"end it with {fence.markup}")


def _in_place(results: str, fence: Token, lines: list[str]) -> Iterator[str]:
    """With the fence's indentation and line ends, and a blank line on each side."""
    assert fence.map
    start, stop = fence.map
    first = lines[start][: lines[start].index(fence.markup)]
    margin, end = re.sub(r"[^>\s]", " ", first), lines[start][len(lines[start].rstrip("\r\n")) :]
    before, after = ("".join(lines[i : i + 1]).strip("> \t\r\n") for i in (start - 1, stop))
    body = [""] * bool(before and first == margin) + results.split("\n")[:-1] + [""] * bool(after)
    for i, line in enumerate(body or [""] * (first != margin)):
        yield ((margin if i else first) + line if line else (margin if i else first).rstrip()) + end
