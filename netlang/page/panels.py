"""The page's panels for a row: the figure, its steps, the table, the working and the checks."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple, cast

from netlang.claims.check import Verdict
from netlang.claims.samples import allows
from netlang.commands import table as commands
from netlang.commands.table import draw
from netlang.document.labels import in_plain_letters
from netlang.engine.forward import Program
from netlang.errors import NetlangError, counted, error, listing
from netlang.figures import svg
from netlang.figures.arrays.figure import misfit, style_for
from netlang.figures.diagram.reveal import Reveal
from netlang.figures.paper import PAGE, on_paper
from netlang.figures.scene import MARGIN, Scene, bounds
from netlang.ir.network import Network, row_count
from netlang.ir.unrolling import unrolled
from netlang.ir.words import in_option
from netlang.language import writer
from netlang.maths.evaluation import evaluate
from netlang.maths.formula import is_truth
from netlang.maths.numbers import Number, simplest, spell
from netlang.options import ARRAY_STYLES, CheckOptions, DrawOptions, TableOptions
from netlang.page.lesson import Lesson, Row, Trial, notes, reason
from netlang.page.protocol import (
    CheckLine,
    Checks,
    FigurePanel,
    Spot,
    Steps,
    TablePanel,
    TracePanel,
)

# The figure of the chosen row, and the steps of its forward and its backward pass.

# CSS pixels for a point of a figure that is not shrunk, whose smallest text has 9.5 points.
LEAST_ZOOM, MOST_ZOOM, ENLARGED_ZOOM = 1.25, 1.4, 2.2
TALLEST, PHONE = 640, 480  # CSS pixels; the room on a phone is narrower than the second
BARE = {"show_weights": "none", "show_bias": "none"}
BARE_NOTE = "The weights and biases are left off, since they would not fit. Enlarge shows them."


class Viewport(NamedTuple):
    width: float
    height: float


class Slide(NamedTuple):
    scene: Scene
    lines: list[str]


class Pass(NamedTuple):
    frames: list[Slide]
    remarks: list[str]
    target: str


def figure(trial: Trial, style: str) -> FigurePanel:
    network, theme = trial.network, trial.request.get("theme", "light")
    options, remarks = DrawOptions(style=style, theme=theme, background="none"), []
    if network.has_arrays:
        if _has_grids(trial, style):
            options = options.replace(input=trial.rows[0], width=_room_for_grids(trial))
        found = draw(network, options)
        return _sized(on_paper(found.scene, options, "svg"), trial, notes(found.notes()))
    if _is_bare(trial, style):
        options = options.replace(**BARE)
        remarks.append(BARE_NOTE)
    options = options.replace(direction=_direction(trial, style))
    row = None if network.delays or trial.lesson.obstacle else trial.rows[0]
    try:
        found = draw(network, options.replace(input=row))
    except NetlangError as fault:
        found = draw(network, options)
        remarks.append(f"No values are shown. {reason(fault)}")
    return _sized(on_paper(found.scene, options, "svg"), trial, remarks + notes(found.notes()))


def steps(trial: Trial, style: str) -> Steps:
    trial.require_running()
    found = _of_arrays(trial) if trial.network.has_arrays else _of_neurons(trial, style)
    step = min(trial.request.get("step", 0), len(found.frames) - 1)
    return {
        "figure": _sized(found.frames[step].scene, trial, found.remarks),
        "step": step,
        "count": len(found.frames) - 1,
        "lines": found.frames[step].lines if step else [],
        "target": found.target,
    }


def _of_neurons(trial: Trial, style: str) -> Pass:
    network, request = trial.network, trial.request
    row = [value for step in trial.rows for value in step]
    if network.delays:
        own = (each for each in network.expectations if each.steps == len(trial.rows))
        network = unrolled(replace(network, expectations=tuple(own)), len(trial.rows))
    asked: dict[str, Any] = {"theme": request.get("theme", "light"), "input": tuple(row)}
    if style in ("layers", "perceptron"):  # the others have no neurons to step through
        asked |= {"style": style, "direction": _direction(trial, style)}
    target, first, remarks = "", 0, []
    if request.get("direction") == "backward":
        target = request.get("target", "").strip() or _expected(network, row)
        asked |= {"grad": True, "target": target or None}
        if not target:
            asked["of"] = network.outputs[0]
            remarks.append(f"With no target, this is the gradient of {network.outputs[0]} itself.")
        first = len(network.neurons)  # the forward pass has a frame for each
    elif _is_bare(trial, style):
        asked |= BARE
        remarks.append(BARE_NOTE)
    return Pass(_frames(network, **asked)[first:], remarks, target)


def _of_arrays(trial: Trial) -> Pass:
    network, request = trial.network, trial.request
    if network.delays or misfit(network):
        raise error("steps are shown on grids, for a net with small arrays and no memory")
    asked: dict[str, Any] = {"theme": request.get("theme", "light"), "input": tuple(trial.rows[0])}
    asked["width"] = _room_for_grids(trial)
    forward = _frames(network, **asked)
    if request.get("direction") != "backward":
        return Pass(forward, [], "")
    target, remarks = request.get("target", "").strip(), []
    if not target:
        asked["upstream"] = (1,) * sum(math.prod(network.shapes[x]) for x in network.outputs)
        remarks.append("With no target, E is the sum of the output's entries.")
    frames = _frames(network, grad=True, target=target or None, **asked)
    return Pass(frames[len(forward) - 1 :], remarks, target)


def _has_grids(trial: Trial, style: str) -> bool:
    return (
        not trial.lesson.obstacle and style_for(trial.network, DrawOptions(style=style)) == "grids"
    )


def _room_for_grids(trial: Trial) -> str:
    """Their lines break to suit the screen, but never get narrower than a page's."""
    return f"{max(PAGE, round(trial.request.get('width', 0) / MOST_ZOOM, -1))}pt"


def _is_bare(trial: Trial, style: str) -> bool:
    """Whether its labels would not fit."""
    if trial.request.get("is_enlarged") or style not in ("layers", "perceptron"):
        return False
    if trial.shows_training and len(trial.network.neurons) > 1:
        return True  # the plot has the room, and the edges show the weights by their width
    full = _least_size(trial.lesson, style=style).height
    return full > TALLEST and _least_size(trial.lesson, style=style, **BARE).height < full


def _direction(trial: Trial, style: str) -> str:
    """Downwards on a phone, where that spares scrolling sideways."""
    room = trial.request.get("width", PHONE)
    if room >= PHONE or trial.shows_training or style in ARRAY_STYLES:
        return "right"
    across = _least_size(trial.lesson, style=style).width
    down = _least_size(trial.lesson, style=style, direction="down").width
    return "down" if across > room and down < min(across, PHONE) else "right"


@lru_cache(maxsize=64)
def _least_size(lesson: Lesson, **options: Any) -> Viewport:
    """With the file's own numbers, so that no slider changes the layout."""
    scene = draw(lesson.network, DrawOptions(**options)).scene
    zoom = LEAST_ZOOM / scene.scale
    return Viewport(scene.width * zoom, scene.height * zoom)


@lru_cache(maxsize=2)
def _frames(network: Network, **asked: Any) -> list[Slide]:
    """The working is taken off the figure, since the page can wrap it to any width."""
    options = DrawOptions(reveal=True, background="none", **asked)
    reveal, found = cast(Reveal, draw(network, options)), []
    drawn = reveal.frames[0].scene  # which has no working
    height = (
        round(bounds(drawn.items()).bottom + MARGIN) if network.has_arrays else reveal.scene.height
    )
    for frame in reveal.frames:
        working = [label for label in frame.scene.labels if label.key.kind == "working"]
        rest = [label for label in frame.scene.labels if label.key.kind != "working"]
        scene = frame.scene._replace(labels=rest, height=height)
        lines = [in_plain_letters(label.text.for_matplotlib) for label in working]
        found.append(Slide(on_paper(scene, options, "svg"), lines))
    return found


def _expected(network: Network, row: Row) -> str:
    """The outputs' targets on this row, as far as the expectations give them."""
    values, targets = Program(network).run(row).values, dict[str, Number]()
    is_allowed = all(map(allows, network.inputs, row))
    for claim in network.expectations:
        if claim.inputs == tuple(row) or (claim.inputs is None and is_allowed):
            for name, formula in zip(claim.neurons, claim.formulas, strict=True):
                goal = evaluate(formula, values)
                is_off = is_truth(formula) and goal == 0
                targets[name] = network.neuron(name).off if is_off else simplest(Fraction(goal))
    named = (name for name in network.outputs if name in targets)
    return ",".join(f"{in_option(name)}={spell(targets[name])}" for name in named)


def _sized(scene: Scene, trial: Trial, remarks: list[str]) -> FigurePanel:
    """As wide as there is room for, but never so small that its text cannot be read."""
    filling = trial.request.get("width", 0) / scene.width
    most = min(MOST_ZOOM / scene.scale, TALLEST / scene.height)
    if trial.request.get("is_enlarged"):
        most = ENLARGED_ZOOM / scene.scale
    zoom = max(LEAST_ZOOM / scene.scale, min(filling, most))
    is_switched = not (trial.network.delays or trial.network.has_arrays)
    inputs = set(trial.network.input_names if is_switched else ())
    spots: dict[str, Spot] = {}
    for shape in scene.shapes:
        if (name := str(shape.key.node)) in inputs:
            box = [*shape.top_left, shape.width, shape.height]
            spots.setdefault(name, {"name": name, "box": [round(x, 2) for x in box]})
    return {
        "svg": svg.write(scene).decode(),
        "width": int(scene.width * zoom),
        "height": int(scene.height * zoom),
        "spots": list(spots.values()),
        "notes": remarks,
    }


# The panels that are words and numbers: the table, the working and the checks.

MOST_TABLE_ROWS, MOST_CHECKED_ROWS = 512, 2**16
MOST_TABULATED = 8  # neurons, for the hidden ones to have columns too
MOST_WORKED_TERMS = 10_000  # in the working
PROOF_SECONDS = 2


def table(trial: Trial) -> TablePanel:
    trial.require_running()
    network = trial.network
    if network.delays:
        return {"html": trial.run().html(), "rows": [], "current": -1}
    if network.real_inputs:
        raise error(f"no table can list every real value of {listing(network.real_inputs)}")
    if row_count(network) > MOST_TABLE_ROWS:
        inputs = counted(len(network.inputs), "input")
        raise error(f"the table of these {inputs} has over {MOST_TABLE_ROWS} rows")
    found = commands.table(network, TableOptions(all=len(network.neurons) <= MOST_TABULATED))
    rows = [[simplest(Fraction(x)) for x in row[: len(network.inputs)]] for row in found]
    return {
        "html": found.html(),
        "rows": [dict(zip(network.input_names, map(spell, row), strict=True)) for row in rows],
        "current": rows.index(trial.rows[0]) if trial.rows[0] in rows else -1,
    }


def terms(network: Network) -> int:
    """In the working of one row."""
    if network.has_arrays:
        return sum(math.prod(neuron.shape) for neuron in network.neurons)
    return sum(1 + len(neuron.sources) for neuron in network.neurons)


def trace(trial: Trial) -> TracePanel:
    trial.require_running()
    count = len(trial.rows) * terms(trial.network)
    if count > MOST_WORKED_TERMS:
        raise error(f"the working has {count:,} terms, and the page shows {MOST_WORKED_TERMS:,}")
    return {"html": trial.run(trace=True).html()}


def checks(trial: Trial) -> Checks:
    trial.require_running()
    network = trial.network
    if not network.expectations:
        raise error("this net expects nothing", hint="add a line such as: expect y = x1 and x2")
    has_rule = any(each.inputs is None for each in network.expectations)
    if has_rule and not network.real_inputs and row_count(network) > MOST_CHECKED_ROWS:
        message = f"nothing is checked here, since there are over {MOST_CHECKED_ROWS:,} rows"
        raise error(message, hint="run 'netlang check' on the file")
    verdicts = commands.check(network, CheckOptions(time_limit=PROOF_SECONDS)).verdicts
    return {"checks": [_check(verdict, network) for verdict in verdicts]}


def _check(verdict: Verdict, network: Network) -> CheckLine:
    claim = writer.expectation(verdict.expectation)
    if verdict.doubt:
        tried = f"It holds at {counted(verdict.doubt.sampled, 'sampled point')}."
        return {
            "state": "unknown",
            "text": f"{claim} is not proved: {verdict.doubt.reason}. {tried}",
        }
    if not verdict.failed:
        return {"state": "holds", "text": f"{claim} holds"}
    where = ""
    if verdict.rows > 1:
        rows = counted(verdict.rows, "step" if network.delays else "row")
        where = f" on {verdict.failed:,} of {rows}"
    elif verdict.expectation.inputs is None and network.given_row is None:
        evaluation = verdict.failures[0].evaluation
        values, network = evaluation.values, evaluation.network
        where = " at " + ", ".join(
            f"{x} = {spell(simplest(Fraction(values[x])))}" for x in network.input_names
        )
    return {"state": "fails", "text": f"{claim} fails{where}"}
