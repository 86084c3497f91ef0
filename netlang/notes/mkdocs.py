"""A MkDocs plugin, and a fence for those who use SuperFences alone."""

import re
from functools import partial
from html import escape
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from markdown import Extension, Markdown, markdown
from mkdocs.config import base, config_options
from mkdocs.exceptions import PluginError
from mkdocs.plugins import BasePlugin, event_priority, get_plugin_logger
from mkdocs.utils import get_relative_url
from pymdownx.superfences import SuperFencesCodeExtension, SuperFencesException

from netlang import files
from netlang.document import markdown as printer
from netlang.document.tree import Code
from netlang.errors import NetlangError, Source
from netlang.notes import fences, views
from netlang.notes.block import NetBlock, with_values
from netlang.notes.html import OPENING, Host, html, lexer
from netlang.notes.variants import PageBlocks

_logger = get_plugin_logger("netlang")
_SUPERFENCES = "pymdownx.superfences"
_ARITHMATEX, _HIGHLIGHT = "pymdownx.arithmatex", "pymdownx.highlight"
_SCRIPT = f"assets/{views.SCRIPT}"
_PLACEHOLDER = re.compile(r"(<p>)?netlangblock(?P<index>\d+)x(?(1)</p>)")


class _Blocks(Extension):
    """Takes each block out of the Markdown, so that no extension can print it as it stands."""

    def __init__(self, root: Path, solutions: bool, fault: type[Exception]) -> None:
        """`fault` is what the host reports with no traceback, and does not swallow."""
        super().__init__()
        self._root, self._solutions, self._fault = root, solutions, fault
        self.page = "<page>"
        self.variant: int | None = None
        self._results: list[str] = []
        self.host = Host()
        self.paths: set[Path] = set()
        self.withheld: set[Path] = set()
        self.script: str | None = None  # its address from this page; with none, the page holds it
        self.live_results: set[str] = set()

    def extendMarkdown(self, md: Any) -> None:
        # Snippets come in at priority 32, and fences are read from 31 down.
        md.preprocessors.register(SimpleNamespace(run=self._taken_out), "netlang", 31.5)
        md.postprocessors.register(SimpleNamespace(run=self._put_back), "netlang", 0)

    def _taken_out(self, lines: list[str]) -> list[str]:
        """For the blocks that no plugin has seen, such as those that a snippet brings in."""
        return self.with_placeholders(Source(self.page, "\n".join(lines))).split("\n")

    def _put_back(self, text: str) -> str:
        results = [self._results[int(found["index"])] for found in _PLACEHOLDER.finditer(text)]
        if self.live_results.intersection(results):
            text += views.linked_script(self.script) if self.script else views.inline_script(None)
        return _PLACEHOLDER.sub(lambda found: self._results[int(found["index"])], text)

    def with_placeholders(self, page: Source) -> str:
        placeholders, blocks = {}, []
        try:
            sources = fences.sources(page)
            others = PageBlocks(fences.to_build(sources), self._root)
            for found, source in sources.items():
                placeholders[found] = f"netlangblock{len(self._results)}x\n"
                block = NetBlock(source, self._root, self.variant, others)
                self._results.append(self.built(block, found.is_commented_out))
                if not found.is_commented_out:
                    blocks.append(block)
            text = with_values(page, blocks, self.variant)
        except NetlangError as fault:
            raise self._fault(str(fault)) from None
        return fences.replaced(text, placeholders)

    def built(self, block: NetBlock, is_commented_out: bool = False) -> str:
        pieces = block.left_out() if is_commented_out else block.pieces(self._solutions)
        self.paths.update(block.paths)
        if block.has_solution and not self._solutions:
            self.withheld.update(block.paths)
        for note in block.notes:
            (_logger.warning if note.severity == "warning" else _logger.info)(str(note))
        result = html(pieces, self.host)
        if any(isinstance(piece, views.Live) for piece in pieces):
            self.live_results.add(result)
        return result


def fence(text: str, *_: Any, **__: Any) -> str:
    """For SuperFences alone, which names no page. Files are found from the working folder."""
    try:
        block = NetBlock(files.source("<block>", text), Path())
        return _Blocks(Path(), False, SuperFencesException).built(block)
    except Exception as fault:  # SuperFences would swallow any other kind, and print the source
        raise SuperFencesException(str(fault)) from fault


def _extend_with_blocks(superfences: Any, md: Markdown) -> None:
    """SuperFences prints a `NetLang` fence or one with a title as code, answer and all.

    It has no hook that sees those, so wherever it is given `fence`, we find the blocks first.
    """
    _extend(superfences, md)
    uses_fence = any(each.get("format") is fence for each in superfences.getConfig("custom_fences"))
    if uses_fence and "netlang" not in md.preprocessors:
        _Blocks(Path(), False, SuperFencesException).extendMarkdown(md)


_extend = SuperFencesCodeExtension.extendMarkdown
SuperFencesCodeExtension.extendMarkdown = _extend_with_blocks


def _host(config: Any) -> Host:
    code = partial(_highlighted, config.mdx_configs.get(_HIGHLIGHT, {}))
    if _ARITHMATEX not in config.markdown_extensions:
        return Host(code=code)
    is_generic = config.mdx_configs.get(_ARITHMATEX, {}).get("generic")
    return Host(_generic_maths if is_generic else _script_maths, code)


def _generic_maths(tex: str, is_display: bool) -> str:
    if is_display:
        return f'<div class="arithmatex">\\[{escape(tex)}\\]</div>'
    return f'<span class="arithmatex">\\({escape(tex)}\\)</span>'


def _script_maths(tex: str, is_display: bool) -> str:
    """As arithmatex writes it for MathJax 2."""
    mode = "; mode=display" if is_display else ""
    preview = f'<span class="MathJax_Preview">{escape(tex)}</span>'
    return f'<span class="arithmatex">{preview}<script type="math/tex{mode}">{tex}</script></span>'


def _highlighted(settings: dict[str, Any], code: Code) -> str:
    """As the site's other listings are."""
    listing = printer.Markdown().code(code.text, lexer(code))
    extensions = [_SUPERFENCES, _HIGHLIGHT]
    return markdown(listing, extensions=extensions, extension_configs={_HIGHLIGHT: settings})


class _Settings(base.Config):  # type: ignore[no-untyped-call]
    solutions = config_options.Type(bool, default=False)
    variant = config_options.Optional(config_options.Type(int))
    root = config_options.Type(str, default=".")
    runtime = config_options.Optional(config_options.Type(str))


class Plugin(BasePlugin[_Settings]):  # type: ignore[no-untyped-call]
    _server: Any = None

    def on_startup(self, **_: Any) -> None:
        """A plugin that has this lasts from one build of `serve` to the next."""

    def on_config(self, config: Any) -> None:
        root = Path(config.docs_dir, self.config.root)
        self._blocks = _Blocks(root, self.config.solutions, PluginError)
        self._blocks.host = _host(config)
        self._blocks.variant = self.config.variant
        if _SUPERFENCES not in config.markdown_extensions:  # for code beside a block in a list
            config.markdown_extensions.append(_SUPERFENCES)
        config.markdown_extensions.append(self._blocks)

    def on_serve(self, server: Any, **_: Any) -> None:
        self._server = server
        self._watch()

    def _watch(self) -> None:
        """MkDocs follows `docs_dir` alone, and `root` may reach beyond it."""
        for path in self._blocks.paths:
            if self._server and path.exists():
                self._server.watch(str(path))

    def on_files(self, files: Any, *, config: Any) -> None:
        """`--dirty` keeps old pages, which may be from a build with solutions."""
        for page in Path(config.site_dir).rglob("*.html"):
            if OPENING.encode() in page.read_bytes():
                page.unlink()

    @event_priority(-100)  # after the plugins that write Markdown
    def on_page_markdown(self, markdown: str, *, page: Any, **_: Any) -> str:
        name = self._blocks.page = page.file.abs_src_path or page.file.src_uri
        self._blocks.script = get_relative_url(_SCRIPT, page.url)
        front_matter = page.file.content_string.count("\n") - markdown.count("\n")
        return self._blocks.with_placeholders(Source(name, markdown, max(front_matter, 0) + 1))

    def on_build_error(self, **_: Any) -> None:
        self._watch()  # the fault may be in a file that is newly named

    def on_post_build(self, *, config: Any) -> None:
        self._watch()
        if self._blocks.live_results:
            script = Path(config.site_dir, _SCRIPT)
            script.parent.mkdir(exist_ok=True)
            files.write(script, [views.script_file(self.config.runtime)])

    def on_env(self, env: Any, *, files: Any, **_: Any) -> None:
        """MkDocs publishes every file, and an exercise's net holds what its question leaves out."""
        pages = "".join(
            file.page.content or "" for file in files.documentation_pages() if file.page
        )
        linked = {Path(link).name for link in re.findall(r'href="([^"#?]*)', pages)}
        withheld = self._blocks.withheld
        for file in files.media_files():
            is_withheld = file.abs_src_path and Path(file.abs_src_path).resolve() in withheld
            if is_withheld and Path(file.url).name not in linked:
                files.remove(file)
                Path(file.abs_dest_path).unlink(missing_ok=True)
