"""`plot --function`: the curves of activations, and of their derivatives."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import cycle
from typing import Any

import numpy as np

from netlang.builder.functions import Functions
from netlang.diagram import text
from netlang.diagram.diagram import NUMBER
from netlang.diagram.theme import THEMES
from netlang.engine.code import compiled
from netlang.engine.integers import Array
from netlang.errors import NetlangError, error, listing
from netlang.ir.network import Network
from netlang.maths.activations import Activation
from netlang.maths.equations import Equation
from netlang.maths.evaluation import evaluate
from netlang.maths.formula import Formula, apply, substituted
from netlang.maths.numbers import to_float
from netlang.options.hosts import spelt
from netlang.options.plotting import PlotOptions
from netlang.plots import curves
from netlang.plots.curves import Curve, Joint
from netlang.plots.plane import short
from netlang.plots.regions import usual_range
from netlang.plots.sheet import DASHES, Line, Marks, Range, Sheet, around, colors
from netlang.read.options import names, number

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
        curves.draw(sheet, Line(curve.points, color, label, dashes, 1.8), curve.joints, theme.paper)
        if marked is not None:
            value = to_float(evaluate(formula, {"z": Fraction(marked)}))
            words = f"{label}({short(marked)}) = {short(value)}"
            sheet.add(Marks(np.array([[to_float(marked), value]]), words, "*", 12, color, color))
    return sheet


def _curve(formula: Formula, ends: Range) -> Curve:
    zs = np.linspace(*ends, curves.POINTS)
    values = _values(formula, zs)
    return curves.through(zs, values, list(_jumps(formula, zs, values)))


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
