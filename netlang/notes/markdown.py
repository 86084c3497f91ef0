"""`netlang notes`: a Markdown file with each `netlang` block replaced by its results."""

import codecs
import re
from collections import Counter
from html import escape
from itertools import pairwise
from pathlib import Path
from urllib.parse import quote

from netlang import files
from netlang.document.markdown import Markdown
from netlang.document.tree import Code, Image, Paragraph
from netlang.errors import Diagnostic, Failure, NetlangError, Source, error
from netlang.notes import fences, pdflatex, views
from netlang.notes.block import NetBlock, with_values
from netlang.notes.ledger import Ledger, remove
from netlang.notes.variants import PageBlocks
from netlang.notes.views import Piece, ShownPicture, ShownResult
from netlang.options import NotesOptions
from netlang.progress import progress
from netlang.records import keywords

_OTHER_HOSTS = {".ipynb": "%load_ext netlang", ".rst": "the extension netlang.notes.sphinx"}
_WIDE = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_FLOATS = ("fig-", "tbl-", "lst-")
_OF_HEADINGS_AND_CALLOUTS = ("sec-", "tip-", "nte-", "wrn-", "imp-", "cau-")


@keywords(NotesOptions)
def build(path: files.PathLike, output: files.PathLike, options: NotesOptions) -> list[Diagnostic]:
    """Writes `output` and its figures, all or none. Gives the warnings and notes."""
    if files.is_same(output, path):
        raise error(f"'{output}' is the input itself", hint="give the output another name")
    if host := _OTHER_HOSTS.get(Path(path).suffix.lower()):
        raise error(f"'{path}' is not Markdown", hint=f"build its blocks with {host}")
    data = files.read_bytes(path)
    # Bytes that are not UTF-8 pass through as they are.
    coding = (
        (_WIDE[data[:2]], "surrogatepass") if data[:2] in _WIDE else ("utf-8", "surrogateescape")
    )
    try:
        text = data.decode(*coding)
    except UnicodeDecodeError:
        raise error(f"'{path}' is cut short", hint="save it again, as UTF-8") from None
    if "\0" in text:  # as in UTF-32, where no fence would be found
        raise error(f"'{path}' holds a null character", hint="save it again, as UTF-8")
    document = _Document(files.name_of(path), Path(output), options)
    built = document.built(text, options.root or Path(path).parent, options.solutions)
    if options.images == "pdf":
        built += pdflatex.for_pandoc(built)
    contents = {**document.figures, Path(output): built.encode(*coding)}
    clashes = [target for target in contents if files.inside(target, None) in document.paths]
    if clashes:
        hint = "give the output another name"
        raise error(f"'{clashes[0]}' is a file that these notes read", hint=hint)
    ledger = Ledger(document.folder)
    # A figure that the author links to by hand is still needed.
    stale = {p for p in ledger.listed() - contents.keys() if document.link(p) not in built}
    kept = (ledger.listed() - stale) | document.figures.keys()
    if kept:
        contents[ledger.path] = ledger.content(kept)
    for folder in {target.parent for target in contents}:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as fault:
            raise error(f"cannot make the folder '{folder}': {fault.strerror}") from None
    files.write_all(
        {p: [new] for p, new in contents.items() if not p.is_file() or p.read_bytes() != new}
    )
    remove(stale)
    if not kept:
        ledger.clear()
    return document.notes


class _Document:
    def __init__(self, name: str, output: Path, options: NotesOptions) -> None:
        self.name, self.images, self._runtime = name, options.images, options.runtime
        self._variant = options.variant
        self._suffix = ""  # so that a sheet never links to the figure of another variant
        self.folder = output.with_name(f"{output.stem}-figures")
        self.figures: dict[Path, bytes] = {}
        self.notes: list[Diagnostic] = []
        self.paths: set[Path] = set()
        self._names: Counter[str] = Counter()

    def built(self, text: str, root: files.PathLike, solutions: bool) -> str:
        body = text.removeprefix("\ufeff")
        page = Source(self.name, body)
        sources = fences.sources(page)
        others = PageBlocks(fences.to_build(sources), root)
        faults, results, blocks = list[NetlangError](), {}, []
        with progress("building", len(sources), "blocks") as advance:
            for fence, source in sources.items():
                block = NetBlock(source, root, self._variant, others)
                try:
                    if fence.is_commented_out:
                        results[fence] = self._markdown(block, block.left_out())
                        self.notes += block.notes
                    else:
                        results[fence] = self._markdown(block, block.pieces(solutions))
                        blocks.append(block)
                except NetlangError as fault:
                    faults.append(fault)
                self.paths.update(block.paths)
                advance(1)
        if faults:
            kind = Failure if all(isinstance(fault, Failure) for fault in faults) else NetlangError
            raise kind(*(found for fault in faults for found in fault.diagnostics))
        filled = with_values(page, blocks, self._variant)
        self.notes += (found for block in blocks for found in block.notes)
        return text.removesuffix(body) + fences.replaced(filled, results)

    def link(self, figure: Path) -> str:
        return quote(f"{self.folder.name}/{figure.name}")

    def _markdown(self, block: NetBlock, pieces: list[Piece]) -> str:
        self._suffix = f"-v{self._variant}" if block.is_varied else ""
        asked = len(block.question) if block.label else 0
        parts = [self._spelt(piece, index < asked) for index, piece in enumerate(pieces)]
        if self.images == "pdf":
            for index, (piece, following) in enumerate(pairwise(pieces)):
                if isinstance(piece, ShownPicture | views.Live) and _is_caption(following):
                    parts[index] = f"{parts[index].rstrip()}{pdflatex.NO_BREAK}\n"
        if block.label and asked and pieces:
            parts[:asked] = _labelled(block, block.label, parts[:asked])
        text = "\n".join(parts)
        return pdflatex.kept_together(text) if self.images == "pdf" else text

    def _spelt(self, piece: Piece, is_labelled: bool) -> str:
        if isinstance(piece, ShownResult):
            return piece.report.format("markdown", piece.digits)
        if isinstance(piece, views.Live):
            return self._live(piece, is_labelled)
        if not isinstance(piece, ShownPicture):
            return Markdown().block(piece)
        image = self._linked(piece)
        # In a labelled figure, Quarto drops what stands between an image's square brackets.
        # It would run a shortcode in the attribute, even one that is written as entities.
        alt = escape(image.description.replace("{{<", "{{ <")).replace("\\", "&#92;")
        return Markdown().image(image, f'{{fig-alt="{alt}"}}' if is_labelled else "")

    def _live(self, page: views.Live, is_labelled: bool) -> str:
        """The still figure is Markdown, so it stays wherever HTML or scripts are dropped."""
        still = self._spelt(ShownPicture(page.picture, page.name), is_labelled)
        if self.images == "pdf":
            return still
        text = f"{page.opening}\n\n{still}\n{views.CLOSING}\n"
        script = self.folder / views.SCRIPT
        if script not in self.figures:
            self.figures[script] = views.script_file(self._runtime)
            text += f"\n{views.linked_script(self.link(script))}\n"
        return text

    def _linked(self, figure: ShownPicture) -> Image:
        stem = re.sub(r"[^\w-]+", "_", figure.name.lower())[:40] + self._suffix
        self._names[stem] += 1
        if self._names[stem] > 1:
            stem += f".{self._names[stem]}"
        path = self.folder / f"{stem}.{self.images}"
        self.figures[path] = figure.picture.bytes(self.images)
        return Image(figure.picture.description, self.link(path))


def _is_caption(piece: Piece) -> bool:
    return isinstance(piece, Paragraph) and piece.style == "emphasis"


def _labelled(block: NetBlock, label: str, parts: list[str]) -> list[str]:
    """The Markdown of each piece of a question, marked so that Quarto can refer to it."""
    pieces = block.question
    if label.startswith(_OF_HEADINGS_AND_CALLOUTS):
        hint = "begin the label with fig-, tbl-, lst-, eq- or exr-"
        raise error(f"Quarto cannot refer to a block as '{label}'", block.place_of("label"), hint)
    if label.startswith("eq-"):  # which Quarto reads only straight after a display
        for index, piece in enumerate(pieces):
            if isinstance(piece, ShownResult) and "\n$$\n" in parts[index]:
                numbered = re.sub(
                    r"(?<=[^\n]\n\$\$)(?=\n)", f" {{#{label}}}", parts[index], count=1
                )
                return [*parts[:index], numbered, *parts[index + 1 :]]
        hint = "add trace to 'show', or begin the label with fig- or tbl-"
        raise error(f"this block shows no equation for '{label}'", block.place_of("label"), hint)
    has_caption = _is_caption(pieces[-1])
    is_echoed = isinstance(pieces[0], Code) and len(pieces) > 1 + has_caption
    start = 1 if is_echoed and label.startswith(("fig-", "tbl-")) else 0
    inside = parts[start:]
    # Quarto takes a float's last paragraph for its caption, be it a picture or an equation.
    if label.startswith(_FLOATS) and not has_caption and "\n\n" in "\n".join(inside):
        inside.append("<!-- no caption -->\n")
    return [*parts[:start], f"::: {{#{label}}}\n", *inside, ":::\n"]
