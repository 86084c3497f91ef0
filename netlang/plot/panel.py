"""One panel of a plot: an output's regions, the first layer's lines, and the points."""

from collections.abc import Iterator
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from netlang.batch.arrays import Array
from netlang.diagram import text
from netlang.diagram.diagram import NUMBER
from netlang.diagram.theme import THEMES, Theme
from netlang.diagram.wording import Wording
from netlang.document.notation import Unicode, linear_sum
from netlang.document.numbers import as_number, brief, typeset
from netlang.errors import error
from netlang.maths.formula import Formula, Variable, apply
from netlang.maths.numbers import simplest, to_float
from netlang.options.drawing import DrawOptions
from netlang.plot.plane import MOST_REMARKS, Boundary, Plane
from netlang.plot.points import Points
from netlang.plot.regions import Regions, usual_range

CURVE_POINTS = 1200
MOST_LINES, MOST_LINES_IN_DATA = 8, 4
MOST_CLASSES = 12  # in a legend
DASHES = ("-", (0, (5, 2.5)), (0, (1, 1.6)), (0, (6, 2, 1, 2)))
MARKERS = "os^DvP<X>*"
MORE_COLORS = ("#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#8c6d31", "#7b6fd0")  # Okabe and Ito


class Lettering(Unicode):
    """Formulas for Matplotlib, with each node as a figure words it."""

    def __init__(self, wording: Wording) -> None:
        self.wording = wording

    def name(self, name: str) -> str:
        return self.wording.node(name, NUMBER).for_matplotlib

    def is_letter(self, formula: Formula) -> bool:
        if not isinstance(formula, Variable):
            return False
        name = self.wording.node(formula.name, NUMBER)
        return name.width < 30 and (name.is_maths or name.runs[0].italic)


class Panel:
    """`neurons` is one neuron, or a softmax group."""

    def __init__(
        self, axes: Axes, plane: Plane, points: Points, neurons: tuple[str, ...], theme: Theme
    ) -> None:
        self.axes, self.plane, self.neurons, self.theme = axes, plane, neurons, theme
        self.network, self.wording = plane.network, Wording(plane.network, DrawOptions())
        self.lettering = Lettering(self.wording)
        self.name = self.lettering.name
        self.equations: list[str] = []
        blank = np.full(len(plane.spots), np.nan)
        targets = np.array([points.targets.get(name, blank) for name in neurons]).T
        shown = plane.shown & ~np.isnan(targets).all(axis=1)
        self.spots, self.targets = plane.spots[shown], targets[shown]
        self.wrong = np.any([points.wrong.get(n, blank > 0)[shown] for n in neurons], axis=0)
        self.remarks = [r for r, is_shown in zip(plane.remarks, shown, strict=False) if is_shown]
        self.activation = self.network.neuron(neurons[0]).activation
        self.off = self.network.neuron(neurons[0]).off
        kind = self.activation
        has_levels = kind is None or kind.is_threshold or kind.squashes
        is_binary = bool(np.isin(self.targets, (self.off, 1)).all())
        self.classifies = len(neurons) > 1 or (is_binary if shown.any() else has_levels)
        self.is_data, self.lines_left_out = points.is_data, 0
        self.limits = [self._limits(i, points) for i in range(len(plane.axes))]

    def paint(self) -> None:
        axes, plane = self.axes, self.plane
        if len(plane.axes) == 1:
            self._curves()
        else:
            if not self.network.is_sketch:
                self._regions()
                self._lines()
            self._points()
            self._name_y_axis(plane.axes[1])
            axes.set_ylim(self.limits[1])
            axes.set_box_aspect(1)
        axes.set_xlabel(self.name(plane.axes[0]))
        axes.set_xlim(self.limits[0])
        for axis, values in zip((axes.xaxis, axes.yaxis), self.spots.T, strict=False):
            ticks = np.unique(values.round(2))
            if 2 <= len(ticks) <= 3 and (ticks == ticks.round()).all():
                axis.set_ticks(ticks)

    def _name_y_axis(self, node: str) -> None:
        turn = 0 if self.lettering.is_letter(Variable(node)) else 90
        self.axes.set_ylabel(self.name(node), rotation=turn, va="center", labelpad=12)

    def _limits(self, axis: int, points: Points) -> tuple[float, float]:
        values = self.plane.spots[:, axis].tolist()
        if len(set(values)) < 2:
            node = self.network.inputs[self.network.index[self.plane.axes[axis]]]
            values += map(to_float, node.values)
        low, high = min(values), max(values)
        if not high - low < 1e300:
            raise error("these inputs are too large to plot", hint="use smaller values")
        margin = (0.08 if points.is_data else 0.35) * ((high - low) or max(1, abs(low)))
        return low - margin, high + margin

    def _colors(self) -> Iterator[str]:
        if self.theme is THEMES["print"]:
            return cycle([self.theme.ink])
        return cycle([self.theme.positive, self.theme.negative, *MORE_COLORS])

    def _regions(self) -> None:
        theme, count = self.theme, len(self.neurons)
        regions = Regions(self.axes, self.plane, self.neurons, self.limits)
        if count > 1:
            strengths = [0.3 * i / count if theme is THEMES["print"] else 0.2 for i in range(count)]
            inside = regions.by_winner(list(map(theme.tint, self._colors(), strengths)))
            if count > 2 + len(MORE_COLORS):
                self._name_regions(inside)
        elif self.classifies:
            regions.on_and_off(self.off, bool(self.activation and self.activation.levels), theme)
        else:
            regions.by_value(self.name(self.neurons[0]), theme)

    def _name_regions(self, inside: dict[int, Array]) -> None:
        """Each name that has room, since colours cannot tell this many classes apart."""
        room = np.ptp(self.limits, axis=1) / (8, 16)
        low, high = np.transpose(self.limits)
        taken: list[Array] = []
        for winner, place in inside.items():
            is_in_frame = ((low + room / 3 < place) & (place < high - room / 3)).all()
            if is_in_frame and not any((abs(place - other) < room).all() for other in taken):
                words = self._class_name(self.neurons[winner])
                self.axes.text(place[0], place[1], words, ha="center", va="center", fontsize=8)
                taken.append(place)

    def _class_name(self, neuron: str) -> str:
        """What one of several outputs stands for."""
        look = self.network.neuron(neuron).look
        if look.classes and look.label is None:
            return text.plain(look.classes[-1], NUMBER).for_matplotlib
        return self.name(neuron)

    def _on_and_off(self) -> tuple[str, str]:
        """The words for a single output's two levels."""
        name = self.name(self.neurons[0])
        classes = self.network.neuron(self.neurons[0]).look.classes
        if classes and len(classes) == 2:
            off, on = (text.plain(word, NUMBER).for_matplotlib for word in classes)
            return on, off
        if classes:
            word = text.plain(classes[0], NUMBER).for_matplotlib
            return word, f"not {word}"
        return f"{name} = 1", f"{name} = {typeset(str(self.off))}"

    def _lines(self) -> None:
        lines = self.plane.boundaries(self.neurons)
        if len(lines) > (MOST_LINES_IN_DATA if self.is_data else MOST_LINES):
            self.lines_left_out = len(lines)
            return
        for i, line in enumerate(lines):
            color = self.theme.ink if i < len(DASHES) else self.theme.tint(self.theme.ink, 0.5)
            style: dict[str, Any] = {"color": color, "linestyle": DASHES[i % 4], "linewidth": 1.4}
            ends = self._ends(line)
            words = self._equation(line)
            self.equations.append(words if ends.size else f"{words} (out of view)")
            self.axes.plot(*ends, **style, label=self.equations[-1], zorder=2)

    def _ends(self, line: Boundary) -> Array:
        """Where a line meets the frame. It is cut here, since SVG can clip only by an id."""
        scale = max(map(abs, line.weights))
        bias, *weights = (to_float(number / scale) for number in (line.bias, *line.weights))
        ends = []
        for axis, other in ((0, 1), (1, 0)):
            if weights[other] == 0:
                continue
            for side in self.limits[axis]:
                place = -(bias + weights[axis] * side) / weights[other]
                if self.limits[other][0] - 1e-9 <= place <= self.limits[other][1] + 1e-9:
                    ends.append((side, place) if other else (place, side))
        return np.array([min(ends), max(ends)] if ends else []).reshape(-1, 2).T

    def _equation(self, line: Boundary) -> str:
        terms = [*zip(line.weights, map(Variable, self.plane.axes), strict=True), (line.bias, None)]
        total = linear_sum(terms, shown=lambda number: as_number(brief(simplest(number), 3)))
        return f"{self.name(line.neuron)}:  {self.lettering.write(apply('==', total, 0))}"

    def _points(self) -> None:
        theme, size = self.theme, 10 if len(self.spots) <= MOST_REMARKS else 5
        remarks = list(self.remarks)
        if len(self.neurons) > 1:
            best = np.nan_to_num(self.targets).argmax(axis=1)
            kinds = [(self._class_name(name), best == i) for i, name in enumerate(self.neurons)]
        elif self.classifies:
            on, off = self._on_and_off()
            kinds = [(on, self.targets[:, 0] == 1), (off, self.targets[:, 0] == self.off)]
        else:
            kinds = [("expected", np.ones(len(self.spots), bool))]
            if not remarks and len(self.spots) <= MOST_REMARKS:
                remarks = [typeset(f"{target:.4g}") for target in self.targets[:, 0]]
        for i, ((label, chosen), color) in enumerate(zip(kinds, self._colors(), strict=False)):
            fill = theme.paper if i % 2 else color
            marker = MARKERS[i % len(MARKERS)]
            explains_a_region = self.classifies and len(kinds) <= MOST_CLASSES
            if explains_a_region or chosen.any():
                self._mark(self.spots[chosen], label, marker, size, color, fill)
        if self.wrong.any():
            self._mark(self.spots[self.wrong], "wrong", "o", size * 2.1, theme.ink, "none")
        self._remark(remarks)

    def _mark(
        self, spots: Array, label: str, marker: str, size: float, edge: str, fill: str
    ) -> None:
        style: dict[str, Any] = {"ms": size, "mec": edge, "mfc": fill, "mew": min(1.5, size / 5)}
        self.axes.plot(*spots.T, marker=marker, linestyle="none", label=label, zorder=3, **style)

    def _remark(self, remarks: list[str]) -> None:
        """Points that fall together share one remark."""
        spans = np.ptp(self.limits, axis=1)
        groups: list[tuple[Array, list[str]]] = []
        for spot, remark in zip(self.spots, remarks, strict=False):
            near = (words for place, words in groups if (abs(place - spot) < spans / 12).all())
            words = next(near, None)
            if words is None:
                groups.append((spot, [remark]))
            elif remark not in words:
                words.append(remark)
        box = {"facecolor": self.theme.paper, "edgecolor": "none", "alpha": 0.75, "pad": 1}
        for spot, words in groups:
            style: dict[str, Any] = {"ha": "center", "va": "bottom", "fontsize": 9, "bbox": box}
            self.axes.annotate(
                "\n".join(words), tuple(spot), (0, 12), textcoords="offset points", **style
            )

    def _curves_at(self, xs: Array) -> Array:
        """NaN leaves a gap: where there is no value, across a pole, and far out of view."""
        predictor = self.plane.predictor(self.neurons)
        curves, halfway = (
            predictor.predict(places[:, None], blanks=True)[0].T
            for places in (xs, (xs[1:] + xs[:-1]) / 2)
        )
        ends = usual_range(predictor.network, curves)
        if ends is not None:
            shown = [*ends, *self.targets[:, 0]]
            low, high = np.nanmin(shown), np.nanmax(shown)
            before, after = curves[:, :-1], curves[:, 1:]
            is_between = np.sign(halfway - before) * np.sign(after - halfway) >= 0
            after[~is_between & (abs(after - before) > high - low)] = np.nan
            margin = (high - low) / 2
            curves[(curves < low - margin) | (curves > high + margin)] = np.nan
        return curves

    def _curves(self) -> None:
        if not self.network.is_sketch:
            xs = np.linspace(*self.limits[0], CURVE_POINTS)
            curves = self._curves_at(xs)
            for name, ys, color, dashes in zip(self.neurons, curves, self._colors(), cycle(DASHES)):
                label = self._class_name(name) if len(self.neurons) > 1 else self.name(name)
                self.axes.plot(xs, ys, color=color, linestyle=dashes, label=label)
        spots = np.column_stack([self.spots[:, 0], self.targets[:, 0]])
        size = 8 if len(spots) <= MOST_REMARKS else 4
        if len(spots):
            self._mark(spots, "expected", "o", size, self.theme.ink, self.theme.paper)
        if self.wrong.any():
            self._mark(spots[self.wrong], "wrong", "x", size * 1.6, self.theme.negative, "none")
        if len(self.neurons) == 1:
            self._name_y_axis(self.neurons[0])
