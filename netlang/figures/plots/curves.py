"""Curves over one axis, and `plot --function`, which shows those of activations."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import cycle, pairwise
from typing import Any, NamedTuple

import numpy as np

from netlang.claims.pieces import pieces
from netlang.engine.code import compiled
from netlang.engine.integers import Array
from netlang.engine.predict import Predictor
from netlang.errors import NetlangError, error, listing, spelt
from netlang.figures import text
from netlang.figures.diagram.diagram import NUMBER
from netlang.figures.plots.plane import output, short
from netlang.figures.plots.regions import formulas_of, usual_range
from netlang.figures.plots.sheet import DASHES, Markers, Polyline, Range, Sheet, around, colors
from netlang.figures.theme import THEMES
from netlang.ir.network import Network
from netlang.language.arguments import names, number
from netlang.language.formulas import Functions
from netlang.maths.activations import Activation
from netlang.maths.equations import Equation
from netlang.maths.evaluation import evaluate
from netlang.maths.formula import Formula, apply, substituted
from netlang.maths.numbers import to_float
from netlang.options import PlotOptions

# Curves over one axis, with an open or a closed end on each side of a jump.

POINTS = 1201
MOST_MARKED = 60  # joints; more would hide the curve
FARTHEST = 1e6  # of the joints that widen a plot


class Joint(NamedTuple):
    """Where two pieces meet: the limit from each side, and the value at the place itself."""

    x: float
    left: float
    value: float
    right: float

    @property
    def is_jump(self) -> bool:
        return not self.left == self.value == self.right


class Sampled(NamedTuple):
    points: Array
    joints: Sequence[Joint] = ()


def through(xs: Array, ys: Array, joints: Sequence[Joint]) -> Sampled:
    """The samples, with each joint put in and a gap at each jump."""
    points = np.column_stack([xs, ys])[~np.isin(xs, [joint.x for joint in joints])]
    added = []
    for joint in joints:
        heights = (joint.left, np.nan, joint.right) if joint.is_jump else (joint.value,)
        added += [(joint.x, height) for height in heights]
    points = np.vstack([points, np.reshape(added, (-1, 2))])
    return Sampled(points[points[:, 0].argsort(kind="stable")], joints)


def of_net(predictor: Predictor, ends: Range, targets: Array) -> list[Sampled]:
    """Of each output. NaN leaves a gap: where there is no value, and at a pole."""
    xs = np.linspace(*ends, POINTS)
    curves, halfway = (
        predictor.predict(places[:, None], blanks=True)[0].T
        for places in (xs, (xs[1:] + xs[:-1]) / 2)
    )
    usual = usual_range(formulas_of(predictor.network), curves)
    if usual is not None:
        shown = [*usual, *targets.ravel()]
        low, high = np.nanmin(shown), np.nanmax(shown)
        before, after = curves[:, :-1], curves[:, 1:]
        is_between = np.sign(halfway - before) * np.sign(after - halfway) >= 0
        after[~is_between & (abs(after - before) > high - low)] = np.nan
        margin = (high - low) / 2
        curves[(curves < low - margin) | (curves > high + margin)] = np.nan
    joints = _joints(predictor, ends)
    outputs = zip(predictor.network.outputs, curves, strict=True)
    return [through(xs, ys, joints.get(name, [])) for name, ys in outputs]


def places_of_joints(predictor: Predictor) -> list[float]:
    """Those that a plot should show, where nothing else says what its range is."""
    found = _joints(predictor, (-FARTHEST, FARTHEST))
    return [joint.x for joints in found.values() for joint in joints]


def _joints(predictor: Predictor, ends: Range) -> dict[str, list[Joint]]:
    try:
        found = pieces(predictor.program)
    except NetlangError:  # too many to work out, and so far too many to mark
        return {}
    joints: dict[str, list[Joint]] = {name: [] for name in found}
    for name, stretches in found.items():
        lone = {p.start: p for p in stretches if p.start is not None and p.start == p.end}
        for left, right in pairwise(p for p in stretches if p.start is None or p.start != p.end):
            x = right.start
            if x is not None and ends[0] <= x <= ends[1]:
                owner = lone.get(x, left if left.has_end else right)
                numbers = x, left.line.at(x), owner.line.at(x), right.line.at(x)
                joints[name].append(Joint(*map(to_float, numbers)))
    return joints


def draw(sheet: Sheet, line: Polyline, joints: Sequence[Joint], paper: str) -> None:
    sheet.add(line)
    if len(joints) > MOST_MARKED:
        return
    jumps = [joint for joint in joints if joint.is_jump]
    opened = [(j.x, side) for j in jumps for side in (j.left, j.right) if side != j.value]
    closed = [(joint.x, joint.value) for joint in jumps]
    bends = [(joint.x, joint.value) for joint in joints if not joint.is_jump]
    is_named = any(item.label == "joint" for item in sheet.items)
    for points, label, marker, fill in (
        (opened, "", "o", paper),
        (closed, "", "o", line.color),
        (bends, "" if is_named else "joint", "d", line.color),
    ):
        if points:
            sheet.add(Markers(np.array(points), label, marker, 6, line.color, fill))


# `plot --function`: the curves of activations, and of their derivatives.

USUAL = (-4.0, 4.0)
HALVINGS = 36  # of the step between two samples; what change is left after these is a jump


def sheets(network: Network | None, options: PlotOptions) -> list[Sheet]:
    kinds = _chosen(network, options.function)
    found = [_sheet({kind.name: kind.function.body for kind in kinds}, "f(z)", options)]
    if options.derivative:
        slopes = {f"{kind.name}′": _slope(kind) for kind in kinds}
        found.append(_sheet(slopes, "f′(z)", options))
    return found


def _slope(kind: Activation) -> Formula:
    """Adding 0 times the curve leaves no slope where there is no curve, as for log below 0."""
    curve = kind.function.body
    return apply("+", substituted(kind.prime, {"a": curve}), apply("*", 0, curve))


def _chosen(network: Network | None, given: object) -> list[Activation]:
    example = f"name some, as in {spelt('function', 'sigmoid,relu')}"
    if given is None or str(given).lower() == "true":
        used = [n.activation for n in network.neurons if not n.softmax] if network else []
        kinds = [kind for kind in used if kind]
        kinds = [kind for kind in kinds if kind.name != "linear"] or kinds
    else:
        kinds = list(map(Functions(network.functions if network else ()).activation, names(given)))
    if not kinds:
        raise error("there is no function to plot", hint=example)
    if any(kind.name == "softmax" for kind in kinds):
        hint = "it takes a whole layer's sums; for two classes it is the sigmoid"
        raise error("softmax has no curve", hint=hint)
    return list(dict.fromkeys(kinds))


def _sheet(formulas: dict[str, Formula], y_name: str, options: PlotOptions) -> Sheet:
    theme = THEMES[options.theme]
    marked = None if options.input is None else number(options.input, spelt("input"))
    ends = USUAL
    if marked is not None and abs(to_float(marked)) >= USUAL[1]:
        ends = around(np.array([*USUAL, to_float(marked)]), 0.05)
    (ends,) = options.ranges([ends])
    traced = [_curve(formula, ends) for formula in formulas.values()]
    heights = np.concatenate([curve.points[:, 1] for curve in traced])
    shown = around(np.array(usual_range(formulas.values(), heights) or heights), 0.08)
    limits = options.ranges([ends, shown])
    sheet = Sheet("z", y_name, limits, is_y_name_upright=False, has_zero_lines=True)
    sheet.description = f"A plot of {listing(list(formulas))} from {ends[0]:g} to {ends[1]:g}."
    styles = zip(formulas.items(), traced, colors(theme), cycle(DASHES))
    for (name, formula), curve, color, dashes in styles:
        label = text.plain(name, NUMBER).for_matplotlib
        draw(sheet, Polyline(curve.points, color, label, dashes, 1.8), curve.joints, theme.paper)
        if marked is not None:
            value = to_float(evaluate(formula, {"z": Fraction(marked)}))
            words = f"{label}({short(marked)}) = {output(value)}"
            sheet.add(Markers(np.array([[to_float(marked), value]]), words, "*", 12, color, color))
    return sheet


def _curve(formula: Formula, ends: Range) -> Sampled:
    zs = np.linspace(*ends, POINTS)
    values = _values(formula, zs)
    return through(zs, values, list(_jumps(formula, zs, values)))


@lru_cache
def _compiled(formula: Formula) -> Callable[..., Any]:
    return compiled([Equation("a", formula)], ["z"], ["a"])


def _values(formula: Formula, zs: Array) -> Array:
    with np.errstate(all="ignore"):
        (values,) = _compiled(formula)(zs)
    return np.where(abs(values) < 1e300, values + 0 * zs, np.nan)


def _jumps(formula: Formula, zs: Array, values: Array) -> Iterator[Joint]:
    """Each step between samples is halved, again and again, towards its larger change."""
    low, high = around(np.array(usual_range([formula], values) or values), 0)
    least = max((high - low) / 1000, 1e-12)
    starts, stops = zs[:-1], zs[1:]
    for _ in range(HALVINGS):
        middles = (starts + stops) / 2
        left, middle, right = (_values(formula, places) for places in (starts, middles, stops))
        is_first = (abs(middle - left) > abs(right - middle)) | np.isnan(right)
        starts, stops = np.where(is_first, starts, middles), np.where(is_first, middles, stops)
    near = (zs[1] - zs[0]) * 1e-8
    lefts, rights = _values(formula, starts - near), _values(formula, stops + near)
    last = -np.inf
    for i in np.flatnonzero(abs(rights - lefts) > least):
        if starts[i] - last < near:  # a jump on a sample is found from both sides
            continue
        last = starts[i]
        place = Fraction(last).limit_denominator(10**4)
        if abs(place - last) > near:  # such as √2, where no float can tell which end is closed
            yield Joint(last, np.nan, np.nan, np.nan)
            continue
        value = _exactly(formula, place)
        sides = [value if abs(y - value) < least / 2 else y for y in (lefts[i], rights[i])]
        yield Joint(float(place), sides[0], value, sides[1])


def _exactly(formula: Formula, z: Fraction) -> float:
    with suppress(NetlangError):
        return to_float(evaluate(formula, {"z": z}))
    return np.nan
