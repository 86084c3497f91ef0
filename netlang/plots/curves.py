"""Curves over one axis, with an open or a closed end on each side of a jump."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from netlang.analysis.pieces import pieces
from netlang.engine.integers import Array
from netlang.engine.predict import Predictor
from netlang.errors import NetlangError
from netlang.maths.numbers import to_float
from netlang.plots.regions import formulas_of, usual_range
from netlang.plots.sheet import Line, Marks, Range, Sheet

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


class Curve(NamedTuple):
    points: Array
    joints: Sequence[Joint] = ()


def through(xs: Array, ys: Array, joints: Sequence[Joint]) -> Curve:
    """The samples, with each joint put in and a gap at each jump."""
    points = np.column_stack([xs, ys])[~np.isin(xs, [joint.x for joint in joints])]
    added = []
    for joint in joints:
        heights = (joint.left, np.nan, joint.right) if joint.is_jump else (joint.value,)
        added += [(joint.x, height) for height in heights]
    points = np.vstack([points, np.reshape(added, (-1, 2))])
    return Curve(points[points[:, 0].argsort(kind="stable")], joints)


def of_net(predictor: Predictor, ends: Range, targets: Array) -> list[Curve]:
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


def draw(sheet: Sheet, line: Line, joints: Sequence[Joint], paper: str) -> None:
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
            sheet.add(Marks(np.array(points), label, marker, 6, line.color, fill))
