"""A SuperFences fence, and a MkDocs plugin that sets it up and tells it which page it is on."""

from pathlib import Path
from typing import Any

from mkdocs.config import base, config_options
from mkdocs.exceptions import PluginError
from mkdocs.plugins import BasePlugin, get_plugin_logger
from pymdownx.superfences import SuperFencesException

from netlang import files
from netlang.errors import NetlangError
from netlang.notes.block import Block
from netlang.notes.html import html

_logger = get_plugin_logger("netlang")
_SUPERFENCES = "pymdownx.superfences"


def fence(text: str, *_: Any, **__: Any) -> str:
    """For SuperFences alone, which names no page. Files are found from the working folder."""
    return _rendered(Block(files.source("<block>", text), root="."), solutions=False)


def _rendered(block: Block, solutions: bool) -> str:
    try:
        shown = html(block.pieces(solutions))
    except Exception as fault:  # SuperFences would swallow any other kind, and print the source
        raise SuperFencesException(str(fault)) from fault
    for note in block.notes:
        (_logger.warning if note.severity == "warning" else _logger.info)(str(note))
    return shown


class _Settings(base.Config):  # type: ignore[no-untyped-call]
    solutions = config_options.Type(bool, default=False)
    root = config_options.Type(str, default=".")


class Plugin(BasePlugin[_Settings]):  # type: ignore[no-untyped-call]
    def on_config(self, config: Any) -> None:
        self._root = Path(config.docs_dir, self.config.root)
        if _SUPERFENCES not in config.markdown_extensions:
            config.markdown_extensions.append(_SUPERFENCES)
        fences = config.mdx_configs.setdefault(_SUPERFENCES, {}).setdefault("custom_fences", [])
        fences.append({"name": "netlang", "class": "netlang", "format": self._fence})

    def on_page_markdown(self, markdown: str, *, page: Any, **_: Any) -> None:
        self._page, self._faults = page.file.abs_src_path or page.file.src_uri, list[str]()
        self._lines = [line.strip("> \t") for line in page.file.content_string.split("\n")]

    def _fence(self, text: str, *_: Any, **__: Any) -> str:
        wanted = [line.strip("> \t") for line in text.split("\n")]
        starts = range(len(self._lines))
        first = next((i for i in starts if self._lines[i : i + len(wanted)] == wanted), 0)
        try:
            return _rendered(
                Block(files.source(self._page, text, first + 1), self._root), self.config.solutions
            )
        except SuperFencesException as fault:
            if not isinstance(fault.__cause__, NetlangError):
                raise
            self._faults.append(str(fault))
            return ""

    def on_page_content(self, html: str, **_: Any) -> None:
        if self._faults:
            raise PluginError("\n\n".join(self._faults))  # which MkDocs reports with no traceback
