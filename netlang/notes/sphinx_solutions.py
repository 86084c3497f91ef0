"""Keeps solutions out of all that Sphinx leaves: sources, doctrees, figures, the search index."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from netlang.notes.ledger import Ledger, remove
from netlang.options.teaching import SOLUTION_LINE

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
