"""A panel over one input: each output as a curve, and the points that it should meet."""

from itertools import cycle

import numpy as np

from netlang.plots import curves
from netlang.plots.panel import Panel
from netlang.plots.plane import MOST_REMARKS
from netlang.plots.sheet import (
    DASHES,
    MARKERS,
    Line,
    Marks,
    around,
    colors,
)


class CurvePanel(Panel):
    def _landmarks(self) -> list[float]:
        if self.network.is_sketch:
            return []
        return curves.places_of_joints(self.plane.predictor(self.neurons))

    def _fill(self) -> None:
        sheet, theme, is_alone = self.sheet, self.theme, len(self.neurons) == 1
        traced = []
        if not self.network.is_sketch:
            traced = curves.of_net(self.plane.predictor(self.neurons), self.limits[0], self.targets)
        heights = [self.targets.ravel(), *(curve.points[:, 1] for curve in traced)]
        sheet.limits = self.options.ranges([self.limits[0], around(np.concatenate(heights), 0.06)])
        for name, curve, color, dashes in zip(self.neurons, traced, colors(theme), cycle(DASHES)):
            label = self.name(name) if is_alone else self._class_name(name)
            curves.draw(sheet, Line(curve.points, color, label, dashes), curve.joints, theme.paper)
        is_crowded = len(self.spots) > MOST_REMARKS
        size, wrong = 4 if is_crowded else 8, []
        for i, (name, color) in enumerate(zip(self.neurons, colors(theme), strict=False)):
            spots = np.column_stack([self.spots[:, 0], self.targets[:, i]])
            wrong.append(spots[self.misses[:, i]])
            spots = spots[~np.isnan(spots[:, 1])]
            label = "expected" if is_alone else f"expected {self._class_name(name)}"
            edge = theme.ink if is_alone else color
            edge = theme.tint(edge, 0.55) if is_crowded else edge
            if len(spots):
                marker = MARKERS[i % len(MARKERS)]
                sheet.add(Marks(spots, label, marker, size, edge, "none", is_behind=True))
                self._count_unseen(spots)
        if self.wrong.any():
            crosses = np.concatenate(wrong)
            sheet.add(Marks(crosses, "wrong", "x", size * 1.6, theme.negative, "none", is_crowded))
        if is_alone:
            self._name_y_axis(self.neurons[0])
