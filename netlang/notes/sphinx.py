"""A Sphinx extension with the directive `netlang`, for reStructuredText and MyST."""

import hashlib
import re
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

from docutils import nodes
from docutils.parsers.rst.states import RSTState
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.builders.latex import LaTeXBuilder
from sphinx.environment import BuildEnvironment
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective

from netlang import __version__, files
from netlang.document.latex import Latex
from netlang.document.notation import Typed
from netlang.document.tree import Code, Inline, Paragraph
from netlang.errors import NetlangError, Source, Span, error
from netlang.explain.report import Picture
from netlang.notes import fences, pdflatex, spans, views
from netlang.notes.block import NetBlock, with_values
from netlang.notes.html import Host, lexer, piece_html
from netlang.notes.ledger import Ledger, remove
from netlang.notes.variants import PageBlocks
from netlang.notes.views import Piece, ShownPicture, ShownResult
from netlang.options import SOLUTION_LINE

# What a block needs of its whole page, which Sphinx hands over one directive at a time.

_DIRECTIVE = re.compile(r"^( *)\.\. +netlang::.*((?:\n\1[ \t].*|\n[ \t]*$)*)", re.I | re.M)


def blocks_of(page: Source) -> list[Source]:
    if page.name.endswith(".md"):
        return fences.to_build(fences.sources(page))
    texts = (textwrap.dedent(found[2]) for found in _DIRECTIVE.finditer(page.text))
    return [files.source(page.name, text) for text in texts]


def page_of(page: Source, root: Path) -> PageBlocks:
    return PageBlocks(blocks_of(page), root)


def filled(page: Source, root: Path, variant: int | None) -> str:
    """A MyST page with its values in place, before the parser can take them for code."""
    if not page.name.endswith(".md") or not spans.MARK.search(page.text):
        return page.text
    try:
        others = page_of(page, root)
        blocks = [NetBlock(source, root, variant, others) for source in blocks_of(page)]
        for block in blocks:
            block.pieces()
    except NetlangError:  # which the directive tells of
        return page.text
    return with_values(page, blocks, variant)


# Keeps solutions out of all that Sphinx leaves: sources, doctrees, figures, the search index.

HAS_SOLUTION = "netlang_solution"  # a key in a page's metadata


def connect(app: Sphinx) -> None:
    app.connect("env-get-outdated", _remove_earlier_solutions)
    app.connect("doctree-read", _forget_source_text, priority=900)
    app.connect("env-updated", _list_solutions)
    app.connect("html-page-context", _withhold_source)


def _remove_earlier_solutions(app: Sphinx, env: BuildEnvironment, *_: Any) -> set[str]:
    """Gives the pages to build again. Sphinx itself never removes a file, or an indexed word."""
    if app.config.netlang_solutions:
        return set()
    sources = Path(app.outdir, "_sources").rglob("*")
    remove([path for path in sources if path.is_file() and _holds_solution(path)])
    ledgers = [Ledger(Path(app.outdir)), Ledger(Path(app.doctreedir))]
    if not any(ledger.path.exists() for ledger in ledgers):
        return set()
    for folder in (Path(app.outdir, app.builder.imagedir), Path(app.doctreedir, "netlang")):
        remove(list(folder.glob("net-" + "[0-9a-f]" * 12 + ".*")))
    for ledger in ledgers:
        ledger.clear()
    return env.found_docs


def _list_solutions(app: Sphinx, env: BuildEnvironment) -> None:
    pages = [name for name, metadata in env.metadata.items() if HAS_SOLUTION in metadata]
    if app.config.netlang_solutions and pages:
        ledger = Ledger(Path(app.outdir))
        ledger.add(_outputs(app, pages))
        app.config.epub_exclude_files.append(ledger.path.name)
        Ledger(Path(app.doctreedir)).add(Path(app.doctreedir, f"{name}.doctree") for name in pages)


def _outputs(app: Sphinx, pages: list[str]) -> Iterator[Path]:
    builder: Any = app.builder
    if hasattr(builder, "get_outfilename"):
        yield from (Path(builder.get_outfilename(name)) for name in pages)
        yield Path(app.outdir, builder.searchindex_filename)
    elif hasattr(builder, "out_suffix"):
        yield from (Path(app.outdir, name + builder.out_suffix) for name in pages)
    elif builder.format == "latex":
        for _, target, *_ in app.config.latex_documents:
            yield Path(app.outdir, target).with_suffix(".pdf")


def _withhold_source(app: Sphinx, name: str, _: str, context: dict[str, Any], __: Any) -> None:
    if app.config.netlang_solutions or not context.get("sourcename"):
        return
    if _holds_solution(Path(app.env.doc2path(name))):
        context["sourcename"] = ""


def _holds_solution(source: Path) -> bool:
    return bool(SOLUTION_LINE.search(source.read_text("utf-8", "replace")))


def _forget_source_text(app: Sphinx, doctree: nodes.document) -> None:
    """A doctree is saved with its comments, and each node with the text that it came from."""
    if app.config.netlang_solutions:
        return
    for tree in (doctree, *doctree.parse_messages):
        blank(tree, nodes.comment)
        blank(tree, nodes.raw)
        blank(tree, nodes.system_message)
        for node in tree.findall(nodes.Element):
            if SOLUTION_LINE.search(node.rawsource) and not isinstance(node, nodes.TextElement):
                node.rawsource = ""


def blank(tree: nodes.Element, kind: type[nodes.Element]) -> None:
    """Empties each node of a kind that has a block's solution in its text."""
    for node in list(tree.findall(kind)):
        if SOLUTION_LINE.search(node.astext()):
            node.clear()
            node.rawsource = ""


# The extension.

_logger = logging.getLogger(__name__)
_HAS_LIVE = "netlang_live"  # a key in a page's metadata
_FORMULA = "<formula>"  # which no escaped text can hold
_STYLES = {"emphasis": nodes.emphasis, "strong": nodes.strong, "plain": nodes.inline}


def setup(app: Sphinx) -> dict[str, Any]:
    app.add_config_value("netlang_solutions", False, "env", bool)
    app.add_config_value("netlang_variant", 0, "env", int)  # 0 is none, as -D needs a type
    app.add_config_value("netlang_root", ".", "env", str)
    app.add_config_value("netlang_runtime", None, "html", (str, type(None)))
    app.add_directive("netlang", type("Directive", (_Directive,), {"app": app}))
    app.connect("source-read", _keep_text, priority=900)
    app.connect("doctree-read", _check_all_built, priority=400)
    app.connect("doctree-read", _place_figures, priority=600)
    app.connect("doctree-resolved", _declare_signs)
    app.connect("env-updated", _set_status)
    app.connect("html-page-context", _add_script)
    app.connect("build-finished", _write_script)
    connect(app)
    return {
        "version": __version__,
        "env_version": 1,
        "parallel_read_safe": True,
        "parallel_write_safe": True,
    }


def _fail(env: BuildEnvironment, fault: NetlangError) -> None:
    _logger.error("%s", fault)
    page = env.metadata[env.docname]  # which comes back from a parallel read, as the app does not
    page["netlang_status"] = max(page.get("netlang_status", 0), fault.status)
    env.note_reread()  # or the next build would pass, with nothing changed


def _set_status(app: Sphinx, env: BuildEnvironment) -> None:
    for page in env.metadata.values():
        app.statuscode = max(app.statuscode, page.get("netlang_status", 0))


def _keep_text(app: Sphinx, name: str, text: list[str]) -> None:
    """As the parser gets it, after other extensions have changed it."""
    page = Source(str(app.env.doc2path(name)), text[0])
    root, variant = app.srcdir / app.config.netlang_root, app.config.netlang_variant or None
    with suppress(NetlangError):  # which _check_all_built tells of
        app.env.temp_data["netlang_blocks"] = page_of(page, root)
    try:
        text[0] = filled(page, root, variant)
    except NetlangError as fault:
        _fail(app.env, fault)
    app.env.temp_data["netlang_text"] = text[0]


def _built(env: BuildEnvironment) -> list[str]:
    """The blocks of the page that is being read, without their white space."""
    return cast(list[str], env.temp_data.setdefault("netlang_built", []))


def _check_all_built(app: Sphinx, doctree: nodes.document) -> None:
    """A block that the parser took for code, HTML or text would be printed as it stands."""
    try:
        path = app.env.doc2path(app.env.docname)
        if path.suffix == ".md":
            page = files.source(str(path), str(app.env.temp_data["netlang_text"]))
            _check_fences(page, _built(app.env))
        for node in doctree.findall(nodes.TextElement):
            if _is_missed_block(node):
                raise _not_built(Source(str(node.source or path), node.astext(), node.line or 1))
    except NetlangError as fault:
        _fail(app.env, fault)
        blank(doctree, nodes.TextElement)


def _is_missed_block(node: nodes.TextElement) -> bool:
    if isinstance(node, nodes.literal_block):
        is_marked = fences.LANGUAGE.match(node.get("language", ""))
        return bool(is_marked) and "netlang_listing" not in node
    if isinstance(node, nodes.comment):  # a directive that lacks a colon
        return bool(re.match(r"netlang:? *(\n|$)", node.astext(), re.IGNORECASE))
    if isinstance(node, nodes.paragraph | nodes.term):
        return any(SOLUTION_LINE.match(line.strip()) for line in node.rawsource.split("\n"))
    return False


def _check_fences(page: Source, built: list[str]) -> None:
    for fence in fences.find(page):
        words = "".join(fence.text.split())
        if not fence.is_commented_out and not any(words.endswith(text) for text in built):
            raise _not_built(Source(page.name, fence.mark + fence.info, fence.start + 1))


def _not_built(source: Source) -> NetlangError:
    hint = "write ```{netlang} after a blank line, or in reStructuredText '.. netlang::'"
    return error("Sphinx does not take this for a block", Span(source, 0, 1), hint)


def _place_figures(app: Sphinx, doctree: nodes.document) -> None:
    """After Sphinx has gathered its own images, which it can find only on the sources' drive."""
    for paragraph in doctree.findall(nodes.paragraph):
        if stem := paragraph.attributes.pop("netlang_figure", None):
            candidates = {"image/svg+xml": f"{stem}.svg", "application/pdf": f"{stem}.pdf"}
            for path in candidates.values():
                app.env.images.add_file(app.env.docname, path)
                app.env.note_dependency(path)
            alt = paragraph.attributes.pop("alt")
            paragraph.append(nodes.image(uri=f"{stem}.*", candidates=candidates, alt=alt))


def _declare_signs(app: Sphinx, doctree: nodes.document, _: str) -> None:
    """Ahead of the author's preamble, whose own declarations then hold."""
    if isinstance(app.builder, LaTeXBuilder):
        context = app.builder.context
        text = doctree.astext()  # a chapter's title is set in capitals
        context["preamble"] = pdflatex.declarations(text + text.upper()) + context["preamble"]


def _is_live(app: Sphinx, names: Iterable[str]) -> bool:
    is_site = app.builder.format == "html" and not getattr(app.builder, "embedded", False)
    return is_site and any(_HAS_LIVE in app.env.metadata.get(name, ()) for name in names)


def _add_script(app: Sphinx, name: str, *_: Any) -> None:
    if _is_live(app, app.env.found_docs if app.builder.name == "singlehtml" else [name]):
        app.add_js_file(views.SCRIPT, loading_method="defer")


def _write_script(app: Sphinx, fault: Exception | None) -> None:
    if not fault and _is_live(app, app.env.found_docs):
        script = views.script_file(app.config.netlang_runtime)
        files.write(Path(app.outdir, "_static", views.SCRIPT), [script])


def _inline(content: Inline) -> Iterator[nodes.Node]:
    for part in content if isinstance(content, list) else [content]:
        yield nodes.math(part.tex, part.tex) if isinstance(part, Typed) else nodes.Text(str(part))


class _Directive(SphinxDirective):
    has_content = True
    app: Sphinx

    def run(self) -> list[nodes.Node]:
        path, line = self.get_source_info()
        # docutils counts the content's offset from the top of the file, and MyST from the fence.
        first = (line or 0) + self.content_offset + 1
        if isinstance(self.state, RSTState):
            first -= self.lineno
        source = files.source(str(path), "\n".join(self.content), first)
        _built(self.env).append("".join(source.text.split()))
        root, variant = self.app.srcdir / self.config.netlang_root, self.config.netlang_variant
        page = cast(PageBlocks | None, self.env.temp_data.get("netlang_blocks"))
        block = NetBlock(source, root, variant or None, page)
        try:
            pieces = block.pieces(self.config.netlang_solutions)
            if block.has_solution:
                self.env.metadata[self.env.docname][HAS_SOLUTION] = True
            return [node for piece in pieces for node in self._nodes(piece)]
        except NetlangError as fault:
            _fail(self.env, fault)
            return []
        finally:
            for read in block.paths:
                self.env.note_dependency(str(read))
            for note in block.notes:
                (_logger.warning if note.severity == "warning" else _logger.info)("%s", note)

    def _nodes(self, piece: Piece) -> Iterator[nodes.Node]:
        match piece:
            case Code(text, _):
                yield nodes.literal_block(text, text, language=lexer(piece), netlang_listing=True)
            case ShownPicture(picture, _):
                # It scrolls in its box before its text gets too small.
                least = f"min-width:{picture.least_width():.0f}px"
                box = f'<div style="overflow-x:auto"><div style="{least}">'
                yield nodes.raw("", box, format="html")
                yield nodes.paragraph(netlang_figure=self._saved(picture), alt=picture.description)
                yield nodes.raw("", "</div></div>", format="html")
            case views.Live(opening, picture, name):
                self.env.metadata[self.env.docname][_HAS_LIVE] = True
                yield nodes.raw("", opening, format="html")
                yield from self._nodes(ShownPicture(picture, name))
                yield nodes.raw("", views.CLOSING, format="html")
            case ShownResult(report, digits):
                yield addnodes.only("", *self._html(piece), expr="format_html")
                yield nodes.raw("", f"\n{report.format('latex', digits)}\n", format="latex")
                yield nodes.raw("", report.format("text", digits), format="text")
            case Paragraph(content, style):
                paragraph = nodes.paragraph("", "", _STYLES[style]("", "", *_inline(content)))
                yield addnodes.only("", paragraph, expr="not format_latex")
                # Sphinx moves a listing to the next page unless several of its lines fit.
                room = pdflatex.room_for(8) if style == "strong" else ""
                yield nodes.raw("", f"\n{room}{Latex().block(piece)}\n", format="latex")

    def _html(self, result: ShownResult) -> Iterator[nodes.Node]:
        """Raw HTML, around nodes of mathematics for whichever extension sets the site's own."""
        formulas: list[nodes.Node] = []

        def maths(tex: str, is_display: bool) -> str:
            if is_display:
                unnumbered = {"number": None, "label": None, "nowrap": False}
                formulas.append(nodes.math_block(tex, tex, **unnumbered))
            else:
                formulas.append(nodes.math(tex, tex))
            return _FORMULA

        text = piece_html(result, Host(maths))
        text = text.replace("<table>", '<table class="docutils align-default">')
        first, *rest = (nodes.raw("", part, format="html") for part in text.split(_FORMULA))
        yield first
        for formula, after in zip(formulas, rest, strict=True):
            yield from (formula, after)

    def _saved(self, picture: Picture) -> str:
        """As SVG and as PDF. Each builder takes the one that it prefers."""
        svg = picture.bytes("svg")
        stem = Path(self.app.doctreedir, "netlang", f"net-{hashlib.sha256(svg).hexdigest()[:12]}")
        if not stem.with_suffix(".pdf").exists():
            stem.parent.mkdir(parents=True, exist_ok=True)
            files.write_all(
                {stem.with_suffix(".svg"): [svg], stem.with_suffix(".pdf"): picture.pieces("pdf")}
            )
        return str(stem)
