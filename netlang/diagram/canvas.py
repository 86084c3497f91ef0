"""Matplotlib set up for netlang's pictures: the same settings and fonts on any machine."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.font_manager import fontManager, get_font

from netlang.diagram import fonts

UNDATED: dict[str, dict[str, Any]] = {
    "svg": dict.fromkeys(("Date", "Creator", "Format", "Type")),
    "pdf": {"CreationDate": None},
}
_lock = threading.RLock()  # Matplotlib's settings are global


@contextmanager
def settings(changes: dict[Any, Any]) -> Iterator[None]:
    """Matplotlib's own defaults with these changes, whatever the user's settings are."""
    with _lock, matplotlib.rc_context(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        matplotlib.rcdefaults()
        matplotlib.rcParams.update({"svg.fonttype": "none", "pdf.fonttype": 42})  # real text
        matplotlib.rcParams.update(changes)
        yield


def stand_in_families(words: str) -> list[str]:
    """Makes known to Matplotlib the fonts that these words need beside DejaVu Sans."""
    families = []
    for font in fonts.stand_ins(words):
        if all(str(font) != known.fname for known in fontManager.ttflist):
            fontManager.addfont(font)
        families.append(get_font(font).family_name)
    return families
