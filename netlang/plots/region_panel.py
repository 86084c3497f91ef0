"""A panel over two inputs: an output's regions, the first layer's lines, and the points."""

import numpy as np

from netlang.diagram import text
from netlang.diagram.diagram import NUMBER
from netlang.diagram.theme import THEMES
from netlang.document.notation import linear_sum
from netlang.document.numbers import as_number, brief, typeset
from netlang.engine.integers import Array
from netlang.maths.formula import Variable, apply
from netlang.maths.numbers import exact, simplest, to_float
from netlang.options.hosts import spelt
from netlang.plots.panel import Panel
from netlang.plots.plane import MOST_REMARKS, Boundary
from netlang.plots.regions import Regions, shade
from netlang.plots.sheet import (
    DASHES,
    MARKERS,
    MORE_COLORS,
    Line,
    Marks,
    Remark,
    colors,
)

MOST_LINES, MOST_LINES_IN_DATA = 8, 4
MOST_CLASSES = 12  # in a legend


class RegionPanel(Panel):
    def _fill(self) -> None:
        if not self.network.is_sketch:
            self._regions()
            self._lines()
        if len(self.spots) or not self.network.real_inputs:
            self._points()
        elif self.classifies and len(self.neurons) == 1:
            self._name_shades()
        self._name_y_axis(self.plane.axes[1])
        self.sheet.is_square = True

    def _regions(self) -> None:
        theme, count, sheet = self.theme, len(self.neurons), self.sheet
        regions = Regions(self.plane, self.neurons, self.limits, self.finest)
        neuron = self.network.neuron(self.neurons[0])
        has_levels = (
            self.classifies if self.judged == self.neurons else self._has_levels(neuron.name)
        )
        if count > 1:
            strengths = [0.3 * i / count if theme is THEMES["print"] else 0.2 for i in range(count)]
            tints = list(map(theme.tint, colors(theme), strengths))
            sheet.regions, inside = regions.by_winner(tints)
            if count > 2 + len(MORE_COLORS) or (self.network.real_inputs and not len(self.spots)):
                self._name_regions(inside)
        elif has_levels:
            is_sharp = bool(neuron.activation and neuron.activation.levels)
            sheet.regions = regions.on_and_off(neuron.off, is_sharp, theme)
        else:
            sheet.regions, sheet.scale = regions.by_value(self.name(neuron.name), theme)

    def _name_shades(self) -> None:
        """With no points, the legend explains the two shades."""
        for label, strength in zip(self._on_and_off(), (1, -1), strict=True):
            fill = shade(strength, self.theme)
            self.sheet.add(Marks(self.spots, label, "s", 11, self.theme.muted, fill))

    def _name_regions(self, inside: dict[int, Array]) -> None:
        """Each name that has room, since colours cannot tell this many classes apart."""
        room = np.ptp(self.limits, axis=1) / (8, 16)
        low, high = np.transpose(self.limits)
        taken: list[Array] = []
        for winner, place in inside.items():
            is_in_frame = ((low + room / 3 < place) & (place < high - room / 3)).all()
            if is_in_frame and not any((abs(place - other) < room).all() for other in taken):
                words = self._class_name(self.neurons[winner])
                self.sheet.remarks.append(Remark(place, words, is_above=False))
                taken.append(place)

    def _on_and_off(self) -> tuple[str, str]:
        """The words for a single output's two levels."""
        name = self.name(self.judged[0])
        classes = self.network.neuron(self.judged[0]).look.classes
        if classes and len(classes) == 2:
            off, on = (text.plain(word, NUMBER).for_matplotlib for word in classes)
            return on, off
        if classes:
            word = text.plain(classes[0], NUMBER).for_matplotlib
            return word, f"not {word}"
        return f"{name} = 1", f"{name} = {typeset(str(self.off))}"

    def _lines(self) -> None:
        lines = self.plane.boundaries(self.neurons)
        if self.is_data and not self.classifies:  # where a fitted quantity is 0 divides nothing
            lines = [line for line in lines if line.neuron not in self.network.outputs]
        if len(lines) > (MOST_LINES_IN_DATA if self.is_data else MOST_LINES):
            message = f"the lines of {len(lines):,} neurons are too many to plot"
            self._note(message, f"pick one with {spelt('neuron')}")
            return
        for i, line in enumerate(lines):
            color = self.theme.ink if i < len(DASHES) else self.theme.tint(self.theme.ink, 0.5)
            ends = self._ends(line)
            words = self._equation(line)
            self.equations.append(words if ends.size else f"{words} (out of view)")
            self.sheet.add(Line(ends, color, self.equations[-1], DASHES[i % 4], 1.4))

    def _ends(self, line: Boundary) -> Array:
        """Where a line meets the frame."""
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
        return np.array([min(ends), max(ends)] if ends else []).reshape(-1, 2)

    def _equation(self, line: Boundary) -> str:
        terms = [*zip(line.weights, map(Variable, self.plane.axes), strict=True), (line.bias, None)]
        total = linear_sum(terms, shown=lambda number: as_number(brief(simplest(number), 3)))
        return f"{self.name(line.neuron)}:  {self.lettering.write(apply('==', total, 0))}"

    def _points(self) -> None:
        theme, size = self.theme, 10 if len(self.spots) <= MOST_REMARKS else 5
        remarks = list(self.remarks)
        if len(self.judged) > 1:
            best = np.nan_to_num(self.targets).argmax(axis=1)
            kinds = [(self._class_name(name), best == i) for i, name in enumerate(self.judged)]
        elif self.classifies:
            on, off = self._on_and_off()
            kinds = [(on, self.targets[:, 0] == 1), (off, self.targets[:, 0] == self.off)]
        else:
            kinds = [("expected", np.ones(len(self.spots), bool))]
            if not remarks and len(self.spots) <= MOST_REMARKS:
                remarks = [typeset(brief(exact(float(target)))) for target in self.targets[:, 0]]
        named = 0
        for i, ((label, chosen), color) in enumerate(zip(kinds, colors(theme), strict=False)):
            fill = theme.paper if i % 2 else color
            marker = MARKERS[i % len(MARKERS)]
            explains_a_region = self.classifies and len(kinds) <= MOST_CLASSES
            if explains_a_region or chosen.any():
                label = label if named < MOST_CLASSES else ""
                named += 1
                self.sheet.add(Marks(self.spots[chosen], label, marker, size, color, fill))
        if named > MOST_CLASSES:
            rest = f"… {named - MOST_CLASSES:,} more"
            self.sheet.add(Marks(self.spots[:0], rest, "none", size, "none", "none"))
        if self.wrong.any():
            ring = Marks(self.spots[self.wrong], "wrong", "o", size * 2.1, theme.ink, "none")
            self.sheet.add(ring)
        self._remark(remarks)
        self._count_unseen(self.spots)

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
        for spot, words in groups:
            if self.sheet.shows(spot):
                self.sheet.remarks.append(Remark(spot, "\n".join(words)))
