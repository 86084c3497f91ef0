"""Text that has been measured. Sizes are in points, and the font is DejaVu Sans."""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from PIL import ImageFont

from netlang.build.statements import LOWERED, SUBSCRIPTS
from netlang.errors import screen_width
from netlang.write import markup
from netlang.write.numbers import tex_number, typeset

FAMILY = "DejaVu Sans"
BASELINE = 0.36  # ems below the middle, which centres digits and capitals
HEIGHT = 1.1  # ems
_EM = 2048  # at this size a pixel is one of the font's own units, on any machine


class Run(NamedTuple):
    """Letters in one font. Their baseline starts at (x, y) from the middle of the whole text."""

    letters: str
    x: float
    y: float
    size: float
    width: float
    italic: bool = False
    bold: bool = False
    family: str = FAMILY


class Text(NamedTuple):
    source: str  # as Matplotlib would take it if `is_maths`, else as it is shown
    tex: str
    size: float
    width: float
    height: float
    runs: tuple[Run, ...]
    bars: tuple[tuple[float, float, float, float], ...] = ()  # of fractions: x, y, width, height
    is_maths: bool = False

    @property
    def for_matplotlib(self) -> str:
        return self.source if self.is_maths else self.source.replace("$", r"\$")


@cache
def font_folder() -> Path:
    """Matplotlib's, found without the cost of importing it."""
    spec = find_spec("matplotlib")
    assert spec and spec.origin
    return Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf"


@cache
def _advance(letter: str) -> float:
    if screen_width(letter) == 2:  # some other font will stand in for these
        return 1.1
    return _font().getlength(letter) / _EM


@cache
def _font() -> ImageFont.FreeTypeFont:
    path = font_folder() / "DejaVuSans.ttf"
    return ImageFont.truetype(path, _EM, layout_engine=ImageFont.Layout.BASIC)


def plain(words: str, size: float, tex: str | None = None, italic: bool = False) -> Text:
    width = size * sum(map(_advance, words))
    run = Run(words, -width / 2, BASELINE * size, size, width, italic)
    return Text(words, tex or markup.tex(words), size, width, HEIGHT * size, (run,))


def label(words: str, size: float) -> Text:
    """An author's words. What stands between `$` signs is maths, if it can be set."""
    if looks_like_maths(words):
        from netlang.render import maths

        return maths.typeset(words, size) or plain(words, size)
    return plain(words, size)


def looks_like_maths(words: str) -> bool:
    return bool(re.fullmatch(r"(?:[^$]*+\$[^$\s](?:[^$]*[^$\s])?\$(?![0-9]))+[^$]*", words))


def name(word: str, size: float, is_generic: bool = False) -> Text:
    """`x1` as x₁, and the end of a generic range, `xn`, as xₙ."""
    parts = (word[0], word[1]) if is_generic and len(word) == 2 else markup.subscripted(word)
    if parts is None:
        return plain(word, size)
    letter, index = parts
    tex = f"${markup.tex_name(letter)}" + (f"_{{{index}}}$" if index else "$")
    if not SUBSCRIPTS.keys() >= set(index) - {","}:
        return label(tex, size)
    return plain(letter + index.translate(LOWERED), size, tex, italic=True)


def number(digits: str, size: float) -> Text:
    return plain(typeset(digits), size, f"${tex_number(digits)}$")


def joined(left: Text, between: str, right: Text) -> Text:
    middle = plain(between, left.size)
    tex = f"{left.tex}{middle.tex}{right.tex}"
    if not (left.is_maths or right.is_maths):
        return plain(left.source + between + right.source, left.size, tex)
    parts = left, middle, right
    source = "".join(part.for_matplotlib for part in parts)
    width = sum(part.width for part in parts)
    runs, bars, start = list[Run](), list[tuple[float, float, float, float]](), -width / 2
    for part in parts:
        shift = start + part.width / 2
        runs += (run._replace(x=run.x + shift) for run in part.runs)
        bars += ((x + shift, y, w, h) for x, y, w, h in part.bars)
        start += part.width
    height = max(left.height, right.height)
    return Text(source, tex, left.size, width, height, tuple(runs), tuple(bars), True)
