"""The options of `notes`, of a block in notes, and of `watch`."""

import re
from collections.abc import Sequence
from os import PathLike

from netlang.options.drawing import StyleOptions
from netlang.options.kinds import FLAG, PATH, TEXT, TEXTS, choice, whole
from netlang.options.record import Options, option

# Wherever it stands. Quarto's own cells say "solution: true".
SOLUTION_LINE = re.compile(
    r"(?://|#)\s*\|[\s-]*(?:answer\s*:|solution\s*:(?!\s*(?:true|false)))", re.IGNORECASE
)
_LABEL = TEXT.where(lambda text: bool(re.fullmatch(r"\w[\w:.-]*", text)), "such as fig-xor")


class NotesOptions(Options):
    solutions: bool = option(FLAG, "Add what the blocks list under 'solution'.", False)
    variant: int | None = option(whole(1), "Which draw the blocks with 'vary' get.")
    images: str = option(choice("svg", "png", "pdf"), "The figures' format.", "svg")
    root: str | PathLike[str] | None = option(
        PATH, "Blocks read no file outside this folder; by default that of the notes."
    )
    runtime: str | PathLike[str] | None = option(
        PATH._replace(placeholder="FOLDER"),
        "Where live pages find Pyodide, from the output's folder; by default Pyodide's CDN.",
    )


class BlockOptions(Options):
    show: str | None = option(TEXT, "What the block shows, in order.")
    solution: str | None = option(TEXT, "What it shows only with solutions.")
    answer: str | None = option(TEXT, "A line that it shows only with solutions.")
    caption: str | None = option(TEXT, "A line under what is shown.")
    vary: Sequence[str] = option(TEXTS, "What variants draw: w=-3..3, b=[-1.5, 0.5].", ())
    file: str | None = option(PATH, "A net's file, in place of a net.")
    check: bool = option(FLAG, "Whether a failed expectation fails the build.", True)


class QuartoOptions(Options):
    """The options of Quarto's own cells that mean something for a block."""

    echo: str = option(choice("true", "false", fenced="true"), "Show the source first.", "false")
    eval: bool = option(FLAG, "Whether to show more than the source.", True)
    output: str = option(choice("true", "false", asis="true"), "The same.", "true")
    include: bool = option(FLAG, "Whether to show anything.", True)
    label: str | None = option(_LABEL, "The figure's id.")
    fig_alt: str | None = option(TEXT, "The figures' alt text.")


class WatchOptions(StyleOptions):
    port: int = option(whole(0, 65535), "By default, any free one.", 0)
    open: bool = option(FLAG, "Whether to open the page in a browser.", True)
