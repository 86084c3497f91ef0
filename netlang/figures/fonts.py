"""DejaVu Sans, and fonts for the letters that it lacks, which a picture would show as boxes."""

import json
import unicodedata
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from netlang.errors import error, screen_width

FAMILY = "DejaVu Sans"
UNITS = 2048  # of the font, in an em
WIDE, UNKNOWN = 1.1, 1229 / UNITS  # ems, for letters that some other font will stand in for


@cache
def advance(letter: str) -> float:
    """A letter's width in ems."""
    return WIDE if screen_width(letter) == 2 else widths().get(letter, UNKNOWN)


@cache
def widths() -> dict[str, float]:
    """From a table of the letters of each width, so that a layout needs no font file."""
    table = json.loads(Path(__file__).with_name("widths.json").read_bytes())
    return {letter: int(units) / UNITS for units, letters in table.items() for letter in letters}


def folder() -> Path:
    """Of the fonts that come with Matplotlib, found without the cost of importing it."""
    spec = find_spec("matplotlib")
    assert spec and spec.origin
    return Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf"


@cache
def file(is_italic: bool = False) -> Path:
    return folder() / ("DejaVuSans-Oblique.ttf" if is_italic else "DejaVuSans.ttf")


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
    rare = (c for c in dict.fromkeys(words) if c not in widths() and not is_unseen(c))
    return [letter for letter in rare if not any(_has(font, letter) for font in stand_ins)]


def is_in_one_stand_in(words: str) -> bool:
    """Many a font for another script has no Latin letters."""
    letters = [letter for letter in words if not is_unseen(letter)]
    return any(all(_has(font, letter) for letter in letters) for font in stand_ins(words))


def require(words: str, format: str) -> None:
    if letters := lacking(words, stand_ins(words)):
        message = f"no font on this machine has '{letters[0]}', which the {format.upper()} needs"
        raise error(message, hint="install one that does, such as a Noto font, or save as SVG")


def is_unseen(letter: str) -> bool:
    is_variation = "VARIATION SELECTOR" in unicodedata.name(letter, "")
    return letter.isspace() or is_variation or unicodedata.category(letter) in ("Cc", "Cf")


@cache
def _installed() -> list[Path]:
    """Upright fonts of usual weight come first, since their files have the shortest names."""
    from matplotlib.font_manager import findSystemFonts

    paths = [*map(Path, findSystemFonts()), *folder().glob("STIX*.ttf")]
    # A "last resort" font has every letter, as a box.
    usable = (path for path in paths if "lastresort" not in path.name.lower())
    return sorted(usable, key=lambda path: (len(path.stem.removesuffix("-Regular")), path))


@cache
def _has(path: Path, letter: str) -> bool:
    from matplotlib.ft2font import FT2Font

    try:
        font = FT2Font(str(path))
    except (OSError, RuntimeError):  # a damaged font
        return False
    return font.scalable and font.get_char_index(ord(letter)) != 0
