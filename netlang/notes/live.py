"""`show: live`: the page inside notes, around the still figure that print gets."""

from typing import NamedTuple
from urllib.parse import urlsplit

from netlang import files
from netlang.commands.table import draw
from netlang.errors import Source
from netlang.ir.network import Network
from netlang.options.drawing import DrawOptions, StyleOptions
from netlang.report.base import Picture

SCRIPT, CLOSING = "netlang.js", "</div>"


class Live(NamedTuple):
    opening: str  # the tag that carries the net
    picture: Picture
    name: str


def live(network: Network, source: Source | None, style: StyleOptions, is_question: bool) -> Live:
    """With no `source`, the net is written out."""
    from netlang.page import standalone  # here, since most notes have no live block

    opening = standalone.opening(network, source, style=style, is_exercise=is_question)
    return Live(opening, draw(network, DrawOptions.among(vars(style))), network.name)


def script_file(runtime: files.PathLike | None) -> bytes:
    """For a folder directly under the one that `runtime` is given from."""
    if runtime is not None and not urlsplit(str(runtime)).scheme and str(runtime)[:1] != "/":
        runtime = f"../{runtime}"
    return _script(runtime).encode()


def linked_script(address: str) -> str:
    return f'<script defer charset="utf-8" src="{address}"></script>'


def inline_script(runtime: files.PathLike | None) -> str:
    return f"<script>{_script(runtime)}</script>"


def _script(runtime: files.PathLike | None) -> str:
    from netlang.page import standalone

    return standalone.script(runtime)
