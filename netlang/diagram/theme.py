"""Colours. Blue against vermilion stays distinct with every common kind of colour blindness."""

from typing import NamedTuple

from netlang.colors import rgb


class Theme(NamedTuple):
    paper: str
    ink: str
    muted: str
    positive: str
    negative: str
    input: str
    hidden: str
    output: str

    def tint(self, color: str, strength: float) -> str:
        """From the paper's colour at 0 to the colour itself at 1."""
        paper, paint = rgb(self.paper), rgb(color)
        assert paper and paint, "the builder lets no unknown colour through"
        pairs = zip(paper, paint, strict=True)
        return "#" + "".join(f"{round(a + (b - a) * strength):02x}" for a, b in pairs)


THEMES = {
    "light": Theme(
        "#ffffff", "#1b2430", "#566170", "#0b66ab", "#c44a08", "#566170", "#1f7d57", "#c08a00"
    ),
    "dark": Theme(
        "#14181f", "#eef1f5", "#a3aebd", "#62b6f5", "#ff9552", "#a3aebd", "#4fcb98", "#f0c040"
    ),
    "print": Theme(
        "#ffffff", "#000000", "#404040", "#000000", "#000000", "#404040", "#000000", "#000000"
    ),
}
