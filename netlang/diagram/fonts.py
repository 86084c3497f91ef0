"""Fonts for the letters that DejaVu Sans lacks, which a picture would show as empty boxes."""

import unicodedata
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from PIL import ImageFont

from netlang.diagram.text import font_folder
from netlang.errors import error

_NO_LETTER = "\uffff"  # every font draws its box for this


def stand_ins(words: str) -> list[Path]:
    """The machine's font files that these words need beside DejaVu Sans."""
    found: list[Path] = []
    for letter in lacking(words):
        font = next((font for font in (*found, *_installed()) if _has(font, letter)), None)
        if font is not None and font not in found:
            found.append(font)
    return found


def lacking(words: str, stand_ins: Sequence[Path] = ()) -> list[str]:
    """The letters that neither DejaVu Sans nor one of these fonts has."""
    fonts = font_folder() / "DejaVuSans.ttf", *stand_ins
    letters = (letter for letter in dict.fromkeys(words) if not _is_unseen(letter))
    return [letter for letter in letters if not any(_has(font, letter) for font in fonts)]


def require(words: str, format: str) -> None:
    if letters := lacking(words, stand_ins(words)):
        message = f"no font on this machine has '{letters[0]}', which the {format.upper()} needs"
        raise error(message, hint="install one that does, such as a Noto font, or save as SVG")


def _is_unseen(letter: str) -> bool:
    is_variation = "VARIATION SELECTOR" in unicodedata.name(letter, "")
    return letter.isspace() or is_variation or unicodedata.category(letter) in ("Cc", "Cf")


@cache
def _installed() -> list[Path]:
    """Upright fonts of usual weight come first, since their files have the shortest names."""
    from matplotlib.font_manager import findSystemFonts

    paths = [*map(Path, findSystemFonts()), *font_folder().glob("STIX*.ttf")]
    # A "last resort" font has every letter, as a box.
    usable = (path for path in paths if "lastresort" not in path.name.lower())
    return sorted(usable, key=lambda path: (len(path.stem.removesuffix("-Regular")), path))


@cache
def _has(path: Path, letter: str) -> bool:
    try:
        font = ImageFont.truetype(path, 24, layout_engine=ImageFont.Layout.BASIC)
        return bytes(font.getmask(letter)) != bytes(font.getmask(_NO_LETTER))
    except OSError:  # a damaged font, or one of bitmaps in a fixed size
        return False
