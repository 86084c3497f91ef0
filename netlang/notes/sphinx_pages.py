"""What a block needs of its whole page, which Sphinx hands over one directive at a time."""

import re
import textwrap
from pathlib import Path

from netlang import files
from netlang.errors import NetlangError, Source
from netlang.notes import fences, spans
from netlang.notes.block import NetBlock, with_values
from netlang.notes.lottery import Page

_DIRECTIVE = re.compile(r"^( *)\.\. +netlang::.*((?:\n\1[ \t].*|\n[ \t]*$)*)", re.I | re.M)


def blocks_of(page: Source) -> list[Source]:
    if page.name.endswith(".md"):
        return fences.to_build(fences.sources(page))
    texts = (textwrap.dedent(found[2]) for found in _DIRECTIVE.finditer(page.text))
    return [files.source(page.name, text) for text in texts]


def page_of(page: Source, root: Path) -> Page:
    return Page(blocks_of(page), root)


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
    return with_values(page, blocks)
