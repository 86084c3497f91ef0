"""Text that has been measured. Sizes are in points."""

from typing import NamedTuple

from netlang.diagram.fonts import FAMILY

BASELINE = 0.36  # ems below the middle, which centres digits and capitals
HEIGHT = 1.1  # ems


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
    file: str = ""  # of its font, if mathematics has chosen one


class Bar(NamedTuple):
    """Of a fraction or a root. Its middle is at (x, y) from the middle of the whole text."""

    x: float
    y: float
    width: float
    height: float


class Text(NamedTuple):
    source: str  # as Matplotlib would take it if `is_maths`, else as it is shown
    tex: str
    size: float
    width: float
    height: float
    runs: tuple[Run, ...]
    bars: tuple[Bar, ...] = ()
    is_maths: bool = False

    @property
    def for_matplotlib(self) -> str:
        return self.source if self.is_maths else self.source.replace("$", r"\$")
