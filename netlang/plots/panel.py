"""What every panel of a plot has: its frame and words, a marked row, and where a claim fails."""

from abc import ABC, abstractmethod
from itertools import islice

import numpy as np

from netlang.claims.samples import usual_ends
from netlang.diagram import text
from netlang.diagram.diagram import NUMBER
from netlang.diagram.theme import THEMES
from netlang.diagram.wording import Wording
from netlang.document.notation import Unicode
from netlang.document.numbers import typeset
from netlang.engine.forward import Program
from netlang.engine.integers import Array
from netlang.errors import Diagnostic, NetlangError, counted, error, listing
from netlang.ir.sketch import cannot_run
from netlang.maths.formula import Formula, Variable
from netlang.maths.numbers import Number, spell, to_float
from netlang.options.drawing import DrawOptions
from netlang.options.hosts import spelt
from netlang.options.plotting import PlotOptions
from netlang.plots import claims
from netlang.plots.plane import Plane, output, short
from netlang.plots.points import Points
from netlang.plots.sheet import (
    Line,
    Marks,
    Range,
    Sheet,
    around,
)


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
        rules = claims.rules_about(self.network, self.neurons)
        if not rules:
            return
        try:
            strokes = claims.hatching(plane, rules, sheet.limits)
        except NetlangError as fault:
            self._note(f"the claim is not shaded: {fault.diagnostics[0].message}", "")
            return
        if len(strokes):
            sheet.add(
                Line(strokes, self.theme.tint(ink, 0.7), "hatched: the claim fails", width=0.6)
            )
        point = claims.failing_point(self.network, self.neurons, plane.fixed)
        self.claim_fails = bool(len(strokes) or point)
        if point:
            place = [point[axis] for axis in plane.axes]
            spot = list(map(to_float, place))
            if len(place) == 1:
                row = [point[name] for name in self.network.input_names]
                spot.append(to_float(Program(self.network).run(row).values[self.neurons[0]]))
            words = f"fails at ({', '.join(typeset(spell(number)) for number in place)})"
            sheet.add(Marks(np.array([spot]), words, "X", 9, ink, self.theme.paper))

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
        self.sheet.add(Marks(points, words, "*", 13, self.theme.ink, self.theme.output))
        self._count_unseen(points)
