"""Pictures of training: the loss falling, and the boundary moving."""

import base64
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from html import escape

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from netlang.document.numbers import brief
from netlang.errors import counted, error
from netlang.explain.report import Picture
from netlang.figures import png
from netlang.figures.plots.chart import Chart
from netlang.figures.plots.plot import of_rows, painted
from netlang.figures.theme import THEMES
from netlang.formats.data.dataset import Dataset
from netlang.ir.network import Network
from netlang.options import PlotOptions
from netlang.progress import progress

MOST_POINTS = 2000
FRAME_DPI = 100
FRAME_MS, LAST_FRAME_MS = 300, 2500


def curve(losses: Sequence[float], held_out: Mapping[int, float], what: str, theme: str) -> Chart:
    colors = THEMES[theme]

    def paint(figure: Figure) -> str:
        figure.set_size_inches(4.6, 2.8)
        axes = figure.add_axes((0, 0, 1, 1), xlabel="epoch", ylabel=what)
        shown = np.unique(
            np.linspace(0, len(losses) - 1, min(len(losses), MOST_POINTS)).astype(int)
        )
        marker = "o" if len(shown) <= 30 else ""
        axes.plot(
            shown + 1, np.array(losses)[shown], color=colors.positive, marker=marker, clip_on=False
        )
        if held_out:
            marker = "s" if marker or len(held_out) == 1 else ""
            epochs, values = list(held_out), list(held_out.values())
            axes.plot(epochs, values, "--", color=colors.negative, marker=marker, clip_on=False)
            axes.legend(["training rows", "held-out rows"], frameon=False)
        axes.set_ylim(bottom=0)
        axes.spines[["top", "right"]].set_visible(False)
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
        if what == "mistakes":
            axes.yaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
        ends = f", from {brief(losses[0], 2)} to {brief(losses[-1], 2)}" if losses else ""
        if held_out:
            best = min(held_out, key=held_out.__getitem__)
            ends += (
                f". On the held-out rows it is least, {brief(held_out[best], 2)}, at epoch {best}"
            )
        return f"A plot of the {what} over {counted(len(losses), 'epoch')}{ends}."

    return Chart(paint, "The learning curve", colors)


class Animation(Picture):
    endings = {".gif": "gif"}  # noqa: RUF012

    def __init__(self, frames: list[tuple[int, Network]], data: Dataset | None, theme: str) -> None:
        check_animates(frames[0][1])
        self._frames, self._data, self._options = frames, data, PlotOptions(theme=theme)
        self.title = f"Training of {frames[0][1].name}"
        self.description = f"The net's plot changing over {counted(frames[-1][0], 'step')}."

    def _pieces(self, format: str, digits: int) -> Iterator[bytes]:
        images = []
        with progress("animating", len(self._frames), "frames") as advance:
            for steps, network in self._frames:
                shown = self._data.labelled(network) if self._data else network
                sheets = of_rows(replace(shown, title=f"step {steps:,}"), self._data, self._options)
                chart = painted(sheets, self.title, self._options.theme)
                chart.dpi = FRAME_DPI
                images.append(chart.bytes("png"))
                advance(1)
        yield png.as_gif(images, THEMES[self._options.theme].paper, FRAME_MS, LAST_FRAME_MS)

    def html(self, digits: int = 4) -> str:
        encoded = base64.b64encode(self.bytes("gif")).decode()
        return f'<img src="data:image/gif;base64,{encoded}" alt="{escape(self.description)}">'

    def _repr_html_(self) -> str:
        return self.html()

    def _repr_pdf_(self) -> None:
        return None

    def _repr_svg_(self) -> None:
        return None


def check_animates(network: Network) -> None:
    if len(network.inputs) > 2:
        message = f"a net with {len(network.inputs):,} inputs has no plane to animate"
        raise error(message, hint="an animation takes one or two; a learning curve takes any")
