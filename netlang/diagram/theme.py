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
    gradient: str

    def tint(self, color: str, strength: float) -> str:
        """From the paper's colour at 0 to the colour itself at 1."""
        paper, paint = rgb(self.paper), rgb(color)
        assert paper and paint, "the builder lets no unknown colour through"
        pairs = zip(paper, paint, strict=True)
        return "#" + "".join(f"{round(a + (b - a) * strength):02x}" for a, b in pairs)


THEMES = {
    "light": Theme(
        paper="#ffffff", ink="#1b2430", muted="#566170", positive="#0b66ab", negative="#c44a08",
        input="#566170", hidden="#1f7d57", output="#c08a00", gradient="#8a1257",
    ),
    "dark": Theme(
        paper="#14181f", ink="#eef1f5", muted="#a3aebd", positive="#62b6f5", negative="#ff9552",
        input="#a3aebd", hidden="#4fcb98", output="#f0c040", gradient="#ee9bf5",
    ),
    "print": Theme(
        paper="#ffffff", ink="#000000", muted="#404040", positive="#000000", negative="#000000",
        input="#404040", hidden="#000000", output="#000000", gradient="#000000",
    ),
}  # fmt: skip
