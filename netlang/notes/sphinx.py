"""A Sphinx extension with the directive `netlang`, for reStructuredText and MyST."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docutils import nodes
from docutils.parsers.rst.states import RSTState
from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective

from netlang import __version__, files
from netlang.errors import NetlangError
from netlang.notes.block import Block, Code, Image, Piece, Result
from netlang.report.base import Picture

_logger = logging.getLogger(__name__)
_ROLES = {"caption": nodes.emphasis, "heading": nodes.strong, "answer": nodes.inline}


def setup(app: Sphinx) -> dict[str, Any]:
    app.add_config_value("netlang_solutions", False, "env", bool)
    app.add_config_value("netlang_root", ".", "env", str)
    app.add_directive("netlang", type("Directive", (_Directive,), {"app": app}))
    # A parallel read would lose the exit status of a failed block.
    return {"version": __version__, "parallel_read_safe": False, "parallel_write_safe": True}


class _Directive(SphinxDirective):
    has_content = True
    app: Sphinx

    def run(self) -> list[nodes.Node]:
        path, line = self.get_source_info()
        # docutils counts the content's offset from the top of the file, and MyST from the fence.
        first = (
            (line or 0) + self.content_offset + 1 - self.lineno * isinstance(self.state, RSTState)
        )
        source = files.source(str(path), "\n".join(self.content), first)
        block = Block(source, self.app.srcdir / self.config.netlang_root)
        try:
            pieces = block.pieces(self.config.netlang_solutions)
            return [node for piece in pieces for node in self._nodes(piece)]
        except NetlangError as fault:
            _logger.error("%s", fault)
            self.app.statuscode = max(self.app.statuscode, fault.status)
            self.env.note_reread()  # or the next build would pass, with nothing changed
            return []
        finally:
            for read in block.paths:
                self.env.note_dependency(str(read))
            for note in block.notes:
                (_logger.warning if note.severity == "warning" else _logger.info)("%s", note)

    def _nodes(self, piece: Piece) -> Iterator[nodes.Node]:
        match piece:
            case Code(text, _):
                yield nodes.literal_block(text, text, language="text")
            case Image(picture, _):
                yield nodes.paragraph(
                    "", "", nodes.image(uri=self._saved(picture), alt=picture.description)
                )
            case Result(report, digits):
                table = '<table class="docutils align-default">'
                yield nodes.raw("", report.html(digits).replace("<table>", table), format="html")
                yield nodes.raw("", f"\n{report.format('latex', digits)}\n", format="latex")
                yield nodes.raw("", report.format("text", digits), format="text")
            case _:
                yield nodes.paragraph("", "", _ROLES[piece.role]("", piece.text))

    def _saved(self, picture: Picture) -> str:
        """As SVG and as PDF. Of `name.*`, each builder takes the one that it prefers."""
        svg = picture.bytes("svg")
        stem = Path(self.app.doctreedir, "netlang", f"net-{hashlib.sha256(svg).hexdigest()[:12]}")
        if not stem.with_suffix(".pdf").exists():
            stem.parent.mkdir(parents=True, exist_ok=True)
            files.write_all(
                {stem.with_suffix(".svg"): [svg], stem.with_suffix(".pdf"): picture.pieces("pdf")}
            )
        return f"/{Path(os.path.relpath(stem, self.app.srcdir)).as_posix()}.*"
