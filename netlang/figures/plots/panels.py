"""The panels of a plot: curves over one input, and regions over two."""

from abc import ABC, abstractmethod
from itertools import cycle, islice

import numpy as np

from netlang.claims.samples import usual_ends
from netlang.document.notation import Unicode, linear_sum
from netlang.document.numbers import as_number, brief, typeset
from netlang.engine.forward import Program
from netlang.engine.integers import Array
from netlang.errors import Diagnostic, NetlangError, counted, error, listing, spelt
from netlang.figures import text
from netlang.figures.diagram.diagram import NUMBER
from netlang.figures.diagram.wording import Wording
from netlang.figures.plots import curves
from netlang.figures.plots.plane import MOST_REMARKS, Boundary, Plane, Points, output, short
from netlang.figures.plots.regions import Regions, failing_point, hatching, rules_about, shade
from netlang.figures.plots.sheet import (
    DASHES,
    MARKERS,
    MORE_COLORS,
    Markers,
    Polyline,
    Range,
    Remark,
    Sheet,
    around,
    colors,
)
from netlang.figures.theme import THEMES
from netlang.ir.complete import cannot_run
from netlang.maths.formula import Formula, Variable, apply
from netlang.maths.numbers import Number, exact, simplest, spell, to_float
from netlang.options import DrawOptions, PlotOptions

# What every panel of a plot has: its frame and words, a marked row, and where a claim fails.


class Lettering(Unicode):
    """Formulas for a sheet, with each node as a figure words it."""

    def __init__(self, wording: Wording) -> None:
        self.wording = wording

    def name(self, name: str) -> str:
        return self.wording.node(name, NUMBER).for_matplotlib

    def is_letter(self, formula: Formula) -> bool:
        if not isinstance(formula, Variable):
            return False
        name = self.wording.node(formula.name, NUMBER)
        return name.width < 30 and (name.is_maths or name.runs[0].italic)


class Panel(ABC):
    """It shows `neurons`: one neuron, or a softmax group. The points are those of `judged`."""

    def __init__(
        self,
        plane: Plane,
        points: Points,
        neurons: tuple[str, ...],
        judged: tuple[str, ...],
        options: PlotOptions,
        finest: int,
    ) -> None:
        self.finest = finest
        self.plane, self.neurons, self.judged, self.options = plane, neurons, judged, options
        self.network, self.wording = plane.network, Wording(plane.network, DrawOptions())
        self.lettering, self.theme = Lettering(self.wording), THEMES[options.theme]
        self.name = self.lettering.name
        self.equations: list[str] = []
        self.claim_fails = False
        blank = np.full(len(plane.spots), np.nan)
        targets = np.array([points.targets.get(name, blank) for name in judged]).T
        shown = plane.shown & ~np.isnan(targets).all(axis=1)
        self.spots, self.targets = plane.spots[shown], targets[shown]
        self.misses = np.array([points.wrong.get(n, blank > 0)[shown] for n in judged]).T
        self.wrong = self.misses.any(axis=1)
        self.remarks = [r for r, is_shown in zip(plane.remarks, shown, strict=False) if is_shown]
        self.off = self.network.neuron(judged[0]).off
        is_binary = bool(np.isin(self.targets, (self.off, 1)).all())
        has_levels = self._has_levels(judged[0])
        self.classifies = len(judged) > 1 or (is_binary if shown.any() else has_levels)
        self.is_data = points.is_data
        self.limits = options.plane_ranges([self._limits(i) for i in range(len(plane.axes))])
        self.sheet = Sheet(self.name(plane.axes[0]), "", self.limits)

    def laid_out(self, title: str | None, is_alone: bool) -> Sheet:
        sheet, plane = self.sheet, self.plane
        self._fill()
        self._failures()
        if plane.marked is not None:
            self._marked(plane.marked)
        for axis, name in enumerate(plane.axes):
            node = self.network.inputs[self.network.index[name]]
            values = self.spots[:, axis]
            if self.network.real_inputs and not len(values):
                values = np.array(list(map(to_float, node.values)))
            ticks = np.unique(values.round(2))
            if (
                2 <= len(ticks) <= 3
                and (ticks == ticks.round()).all()
                and self.options.range is None
                and node.reals is None
            ):
                sheet.ticks[axis] = ticks.tolist()
        sheet.title, sheet.description = self._title(title, is_alone), self._description()
        return sheet

    @abstractmethod
    def _fill(self) -> None:
        """Put what the net computes, and the points, on the sheet."""

    def _title(self, title: str | None, is_alone: bool) -> str:
        lines = [self.wording.label(title, 11).for_matplotlib] if title and is_alone else []
        if not is_alone:
            lines.append(listing(list(map(self.name, self.neurons))))
        if self.judged != self.neurons:
            lines.append(f"shaded by {self.name(self.neurons[0])}")
        if self.plane.fixed:
            fixed = islice(self.plane.fixed.items(), 5)
            values = [f"{self.name(name)} = {short(value)}" for name, value in fixed]
            if len(values) > 4:
                values[4] = "…"
            lines.append(f"at {', '.join(values)}")
        return "\n".join(lines)

    def _description(self) -> str:
        parts = []
        if len(self.spots):
            parts.append(counted(len(self.spots), "point"))
        if self.equations:
            lines = "lines" if len(self.equations) > 1 else "line"
            parts.append(f"the {lines} {listing(self.equations)}")
        words = f"A plot of {listing(self.neurons)} over {listing(self.plane.axes)}"
        words += f", with {listing(parts)}." if parts else "."
        if self.wrong.any():
            words += f" The net is wrong at {counted(int(self.wrong.sum()), 'point')}."
        if self.claim_fails:
            words += " It shows where the claim fails."
        return words

    def _has_levels(self, neuron: str) -> bool:
        kind = self.network.neuron(neuron).activation
        return kind is None or kind.is_threshold or kind.squashes

    def _name_y_axis(self, node: str) -> None:
        self.sheet.y_name = self.name(node)
        self.sheet.is_y_name_upright = self.lettering.is_letter(Variable(node))

    def _limits(self, axis: int) -> Range:
        values = self.plane.spots[:, axis].tolist()
        node = self.network.inputs[self.network.index[self.plane.axes[axis]]]
        if node.reals and not self.is_data:
            values += map(to_float, usual_ends(self.network, node.reals))
        elif len(set(values)) < 2:
            values += map(to_float, node.values)
            if values == [0, 1] and self.options.range is None:  # nobody has said where to look
                values += self._landmarks()
        if self.plane.marked is not None:
            values.append(to_float(self.plane.marked[axis]))
        if not max(values) - min(values) < 1e300:
            raise error("these inputs are too large to plot", hint="use smaller values")
        if self.is_data:
            return around(np.array(values), 0.08)
        return around(np.array(values), 0 if node.reals else 0.35)

    def _landmarks(self) -> list[float]:
        """The places on an axis that are worth showing."""
        return []

    def _failures(self) -> None:
        """Where a claim about real inputs fails. A point is marked too, since a tie has no area."""
        plane, sheet, ink = self.plane, self.sheet, self.theme.ink
        rules = rules_about(self.network, self.neurons)
        if not rules:
            return
        try:
            strokes = hatching(plane, rules, sheet.limits)
        except NetlangError as fault:
            self._note(f"the claim is not shaded: {fault.diagnostics[0].message}", "")
            return
        if len(strokes):
            sheet.add(
                Polyline(strokes, self.theme.tint(ink, 0.7), "hatched: the claim fails", width=0.6)
            )
        point = failing_point(self.network, self.neurons, plane.fixed)
        self.claim_fails = bool(len(strokes) or point)
        if point:
            place = [point[axis] for axis in plane.axes]
            spot = list(map(to_float, place))
            if len(place) == 1:
                row = [point[name] for name in self.network.input_names]
                spot.append(to_float(Program(self.network).run(row).values[self.neurons[0]]))
            words = f"fails at ({', '.join(typeset(spell(number)) for number in place)})"
            sheet.add(Markers(np.array([spot]), words, "X", 9, ink, self.theme.paper))

    def _class_name(self, neuron: str) -> str:
        """What one of several outputs stands for."""
        look = self.network.neuron(neuron).look
        if look.classes and look.label is None:
            return text.plain(look.classes[-1], NUMBER).for_matplotlib
        return self.name(neuron)

    def _note(self, message: str, hint: str) -> None:
        self.sheet.notes.append(Diagnostic(message, hint=hint, severity="note"))

    def _count_unseen(self, points: Array) -> None:
        if unseen := int((~self.sheet.shows(points)).sum()):
            self._note(
                f"the range leaves out {counted(unseen, 'point')}", f"widen {spelt('range')}"
            )

    def _marked(self, place: list[Number]) -> None:
        """The row of `--input`, with what the net gives there."""
        words = f"({', '.join(map(short, place))})" if len(place) > 1 else short(place[0])
        points = np.array([list(map(to_float, place))])
        if not self.network.is_sketch:
            predictor = self.plane.predictor(self.neurons)
            outputs = predictor.predict(points, lambda _: place)[0][0]
            best = int(outputs.argmax())
            words = f"at {words}:  {self.name(self.neurons[best])} = {output(float(outputs[best]))}"
            if len(place) == 1:
                points = np.column_stack([points.repeat(len(outputs)), outputs])
        elif len(place) == 1:
            raise cannot_run(self.network)
        self.sheet.add(Markers(points, words, "*", 13, self.theme.ink, self.theme.output))
        self._count_unseen(points)


# A panel over one input: each output as a curve, and the points that it should meet.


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
            curves.draw(
                sheet, Polyline(curve.points, color, label, dashes), curve.joints, theme.paper
            )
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
                sheet.add(Markers(spots, label, marker, size, edge, "none", is_behind=True))
                self._count_unseen(spots)
        if self.wrong.any():
            crosses = np.concatenate(wrong)
            sheet.add(
                Markers(crosses, "wrong", "x", size * 1.6, theme.negative, "none", is_crowded)
            )
        if is_alone:
            self._name_y_axis(self.neurons[0])


# A panel over two inputs: an output's regions, the first layer's lines, and the points.

MOST_LINES, MOST_LINES_IN_DATA, MOST_FAINT_LINES = 8, 4, 16
MOST_CLASSES = 12  # in a legend


class RegionPanel(Panel):
    def _fill(self) -> None:
        if not self.network.is_sketch:
            self._lines(boundary=self._regions())
        if len(self.spots):
            self._points()
        elif self.classifies and len(self.neurons) == 1:
            self._name_shades()
        self._name_y_axis(self.plane.axes[1])
        self.sheet.is_square = True

    def _regions(self) -> Array | None:
        """Gives the boundary, if there are two classes."""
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
            if count > 2 + len(MORE_COLORS) or not len(self.spots):
                self._name_regions(inside)
        elif has_levels:
            is_sharp = bool(neuron.activation and neuron.activation.levels)
            sheet.regions, boundary = regions.on_and_off(neuron.off, is_sharp, theme)
            return boundary
        else:
            sheet.regions, sheet.scale = regions.by_value(self.name(neuron.name), theme)
        return None

    def _name_shades(self) -> None:
        """With no points, the legend explains the two shades."""
        for label, strength in zip(self._on_and_off(), (1, -1), strict=True):
            fill = shade(strength, self.theme)
            self.sheet.add(Markers(self.spots, label, "s", 11, self.theme.muted, fill))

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

    def _lines(self, boundary: Array | None) -> None:
        lines = self.plane.boundaries(self.neurons)
        is_deep = self.network.neuron(self.neurons[0]).column > 1
        if self.is_data and is_deep and boundary is not None:
            is_few = len(lines) <= MOST_FAINT_LINES
            self._bent_boundary(boundary, lines if is_few else [])
            if not is_few:
                self._too_many(lines)
            return
        if self.is_data and not self.classifies:  # where a fitted quantity is 0 divides nothing
            lines = [line for line in lines if line.neuron not in self.network.outputs]
        if len(lines) > (MOST_LINES_IN_DATA if self.is_data else MOST_LINES):
            self._too_many(lines)
            return
        for i, line in enumerate(lines):
            color = self.theme.ink if i < len(DASHES) else self.theme.tint(self.theme.ink, 0.5)
            ends = self._ends(line)
            words = self._equation(line)
            self.equations.append(words if ends.size else f"{words} (out of view)")
            self.sheet.add(Polyline(ends, color, self.equations[-1], DASHES[i % 4], 1.4))

    def _too_many(self, lines: list[Boundary]) -> None:
        message = f"the lines of {len(lines):,} neurons are too many to plot"
        self._note(message, f"pick one with {spelt('neuron')}")

    def _bent_boundary(self, boundary: Array, lines: list[Boundary]) -> None:
        """It stands out from the hidden neurons' lines, which it is made of."""
        faint, label = self.theme.tint(self.theme.muted, 0.55), "hidden neurons"
        for line in lines:
            self.sheet.add(Polyline(self._ends(line), faint, label, DASHES[1], 0.7))
            label = ""
        self.sheet.add(Polyline(boundary, self.theme.ink, "boundary", (), 2.2))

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
                self.sheet.add(Markers(self.spots[chosen], label, marker, size, color, fill))
        if named > MOST_CLASSES:
            rest = f"… {named - MOST_CLASSES:,} more"
            self.sheet.add(Markers(self.spots[:0], rest, "none", size, "none", "none"))
        if self.wrong.any():
            ring = Markers(self.spots[self.wrong], "wrong", "o", size * 2.1, theme.ink, "none")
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
