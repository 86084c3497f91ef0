"""Colours. Those of weights and gradients stay apart with each common kind of colour blindness."""

from typing import NamedTuple

from netlang.colors import rgb
from netlang.maths.numbers import Number


class Theme(NamedTuple):
    paper: str
    ink: str
    muted: str
    positive: str
    negative: str
    input: str
    hidden: str
    output: str
    gradient: str

    def tint(self, color: str, strength: float) -> str:
        """From the paper's colour at 0 to the colour itself at 1."""
        paper, paint = rgb(self.paper), rgb(color)
        assert paper and paint, "the builder lets no unknown colour through"
        pairs = zip(paper, paint, strict=True)
        return "#" + "".join(f"{round(a + (b - a) * strength):02x}" for a, b in pairs)

    def fill(self, color: str) -> str:
        """Of a node with this outline."""
        return self.tint(color, 0.14)

    def shade(self, share: float) -> str:
        """Of a node whose value is this share of the largest, with its sign."""
        return self.tint(self.of_sign(share), 0.38 * abs(share))

    def faded(self, color: str) -> str:
        """Of what is out of focus."""
        return self.tint(color, 0.22)

    def of_sign(self, number: Number | float) -> str:
        return self.negative if number < 0 else self.positive

    def background(self, choice: str | None, format: str) -> str | None:
        """What fills the page behind a figure. TikZ lies on its document's own page, if light."""
        if choice == "none":
            return None
        if choice is not None:
            return self.tint(choice, 1)
        return None if format == "tex" and self.paper == "#ffffff" else self.paper


THEMES = {
    "light": Theme(
        paper="#ffffff", ink="#1b2430", muted="#566170", positive="#0b66ab", negative="#c44a08",
        input="#566170", hidden="#1f7d57", output="#c08a00", gradient="#6a00d0",
    ),
    "dark": Theme(
        paper="#14181f", ink="#eef1f5", muted="#a3aebd", positive="#62b6f5", negative="#ff9552",
        input="#a3aebd", hidden="#4fcb98", output="#f0c040", gradient="#ff5c9e",
    ),
    "print": Theme(
        paper="#ffffff", ink="#000000", muted="#404040", positive="#000000", negative="#000000",
        input="#404040", hidden="#000000", output="#000000", gradient="#000000",
    ),
}  # fmt: skip
