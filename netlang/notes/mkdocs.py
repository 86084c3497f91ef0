"""A MkDocs plugin, and a fence for those who use SuperFences alone."""

import re
from pathlib import Path
from typing import Any

from markdown import Extension, Markdown
from markdown.postprocessors import Postprocessor
from markdown.preprocessors import Preprocessor
from mkdocs.config import base, config_options
from mkdocs.exceptions import PluginError
from mkdocs.plugins import BasePlugin, event_priority, get_plugin_logger
from pymdownx.superfences import SuperFencesException

from netlang import files
from netlang.errors import NetlangError, Source
from netlang.notes import fences
from netlang.notes.block import Block, Piece
from netlang.notes.html import OPENING, html

_logger = get_plugin_logger("netlang")
_SUPERFENCES = "pymdownx.superfences"
_PLACEHOLDER = re.compile(r"(<p>)?netlangblock(?P<index>\d+)x(?(1)</p>)")


def fence(text: str, *_: Any, **__: Any) -> str:
    """For SuperFences alone, which names no page. Files are found from the working folder."""
    block = Block(files.source("<block>", text), root=".")
    try:
        return _rendered(block, block.pieces())
    except Exception as fault:  # SuperFences would swallow any other kind, and print the source
        raise SuperFencesException(str(fault)) from fault


def _rendered(block: Block, pieces: list[Piece]) -> str:
    for note in block.notes:
        (_logger.warning if note.severity == "warning" else _logger.info)(str(note))
    return html(pieces)


class _Settings(base.Config):  # type: ignore[no-untyped-call]
    solutions = config_options.Type(bool, default=False)
    root = config_options.Type(str, default=".")


class Plugin(BasePlugin[_Settings]):  # type: ignore[no-untyped-call]
    """Takes each block out of the Markdown, so that no extension can print it as it stands."""

    def on_config(self, config: Any) -> None:
        self._root = Path(config.docs_dir, self.config.root)
        self.results: list[str] = []
        self.page = "<page>"
        self._withheld: set[Path] = set()
        if _SUPERFENCES not in config.markdown_extensions:  # for code beside a block in a list
            config.markdown_extensions.append(_SUPERFENCES)
        config.markdown_extensions.append(_Extension(self))

    def on_files(self, files: Any, *, config: Any) -> None:
        """`--dirty` keeps old pages, which may be from a build with solutions."""
        for page in Path(config.site_dir).rglob("*.html"):
            if OPENING.encode() in page.read_bytes():
                page.unlink()

    @event_priority(-100)  # after the plugins that write Markdown
    def on_page_markdown(self, markdown: str, *, page: Any, **_: Any) -> str:
        self.page = page.file.abs_src_path or page.file.src_uri
        front_matter = page.file.content_string.count("\n") - markdown.count("\n")
        return self.with_placeholders(Source(self.page, markdown, max(front_matter, 0) + 1))

    def with_placeholders(self, page: Source) -> str:
        placeholders = {}
        try:
            for found in fences.find(page):
                placeholders[found] = f"netlangblock{len(self.results)}x\n"
                self.results.append(self._built(found, page))
        except NetlangError as fault:
            raise PluginError(str(fault)) from None  # which MkDocs reports with no traceback
        return fences.replaced(page.text, placeholders)

    def _built(self, found: fences.Fence, page: Source) -> str:
        source = files.source(page.name, found.text, page.first_line + found.start + 1)
        block = Block(source, self._root)
        pieces = block.left_out() if found.is_commented_out else block.pieces(self.config.solutions)
        if block.has_solution and not self.config.solutions:
            self._withheld.update(block.paths)
        return _rendered(block, pieces)

    def on_env(self, env: Any, *, files: Any, **_: Any) -> None:
        """MkDocs publishes every file, and an exercise's net holds what its question leaves out."""
        pages = "".join(
            file.page.content or "" for file in files.documentation_pages() if file.page
        )
        linked = {Path(link).name for link in re.findall(r'href="([^"#?]*)', pages)}
        for file in files.media_files():
            is_withheld = file.abs_src_path and Path(file.abs_src_path).resolve() in self._withheld
            if is_withheld and Path(file.url).name not in linked:
                files.remove(file)
                Path(file.abs_dest_path).unlink(missing_ok=True)


class _Extension(Extension):
    def __init__(self, plugin: Plugin) -> None:
        super().__init__()
        self._plugin = plugin

    def extendMarkdown(self, md: Markdown) -> None:
        # Snippets come in at priority 32, and fences are read from 31 down.
        md.preprocessors.register(_Included(self._plugin), "netlang", 31.5)
        md.postprocessors.register(_Results(self._plugin), "netlang", 0)


class _Included(Preprocessor):
    """For the blocks that a snippet brings in."""

    def __init__(self, plugin: Plugin) -> None:
        self._plugin = plugin

    def run(self, lines: list[str]) -> list[str]:
        page = Source(self._plugin.page, "\n".join(lines))
        return self._plugin.with_placeholders(page).split("\n")


class _Results(Postprocessor):
    def __init__(self, plugin: Plugin) -> None:
        self._plugin = plugin

    def run(self, text: str) -> str:
        return _PLACEHOLDER.sub(lambda found: self._plugin.results[int(found["index"])], text)
