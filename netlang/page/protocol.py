"""What the page and Python say to each other, as JSON, through `Session.answer`.

The page holds the state, and sends all of it each time. Numbers that a user sets are texts, such
as "-1/2", so that they stay exact. A field called `html` or `svg` is markup; all else is text.
"""

import json
from functools import cache
from typing import Any, Literal, TypedDict, cast, get_args, get_origin, get_type_hints, is_typeddict

from netlang.errors import did_you_mean, error

Panel = Literal["figure", "plot", "table", "trace", "checks", "steps", "training"]
Point = list[float]  # x and y


class Train(TypedDict, total=False):
    """One short slice. To play, ask again with the `set` and the `epoch` of the answer."""

    epochs: int  # the most to run; 1 for a step
    rate: str  # empty for the usual one
    scramble: int  # a seed: begin from random numbers. With `epochs` 0, do only that


class Request(TypedDict, total=False):
    source: str  # left out: the host's own text
    name: str  # of the file that the source stands for; by default the host's
    row: dict[str, str]  # the inputs that differ from their `start`
    row_text: str  # a whole row, or a recurrent net's sequence, as for --input; `row` overrides it
    set: dict[str, str]  # the numbers that differ from the file, by their slider's name
    last_good: dict[str, str]  # what takes the place of a bad text; named as `Values.faults` are
    panels: list[Panel]  # those to work out; left out: the `suited` ones
    theme: Literal["light", "dark", "print"]
    width: int  # the room for the figure, in CSS pixels
    is_enlarged: bool  # the figure may be larger, and keeps every label however tall it gets
    axes: list[str]  # the plot's inputs; by default the first two
    neuron: str  # the one to plot; by default the outputs
    direction: Literal["forward", "backward"]  # of the steps
    step: int  # 0 is before the first
    target: str  # of the backward pass, as for --target; empty for the expected one
    data: str  # one of `Controls.data`, to plot and to train on; by default the first
    epoch: int  # how many have been run
    train: Train
    copy: bool  # asks for `Answer.copy`
    resize: list[int]  # asks for `Answer.resized`, with hidden layers of these sizes
    have: dict[str, str]  # the last answer's `stamps`; a part that is unchanged is then left out


class Message(TypedDict):
    severity: str  # error, warning or note
    message: str
    hint: str
    text: str  # all of it as the terminal prints it, with the line and its carets
    line: int  # from 1; 0 if it has no place in this source
    column: int
    length: int


class Scale(TypedDict):
    """For a range control. The steps from `min` pass through 0."""

    min: float
    max: float
    step: float


class Input(TypedDict):
    name: str
    start: str
    values: list[str]  # that a click goes through; empty if it is real. Any other may be typed
    group: list[str]  # one-hot: a click sets it to 1 and the rest of these to 0
    scale: Scale


class Slider(TypedDict):
    name: str  # its key in `set`
    symbol: str  # as the working has it
    group: str  # the neuron that it belongs to; empty for a named number
    start: str  # exact, as the file has it
    position: float  # of `start`
    scale: Scale


class Entry(TypedDict):
    name: str  # its key in `row` or `set`, such as K[1,2]
    start: str


class Grid(TypedDict):
    """An array whose entries can be typed."""

    name: str
    is_input: bool
    columns: int
    rows: int  # of each matrix, if it is a stack of them
    entries: list[Entry]


class Controls(TypedDict):
    """Changes only with the source."""

    title: str
    inputs: list[Input]  # empty for a wide or recurrent net, which takes `row_text`
    row_text: str  # to start from, where `inputs` is empty
    sliders: list[Slider]
    grids: list[Grid]
    suited: list[Panel]  # worth showing at first, the most useful first
    neurons: list[str]  # that can be plotted
    data: list[str]  # what it can be trained on: "expectations", and toy sets that fit it
    pictures: dict[str, list[list[Point]]]  # of each toy set: the points of each class, in 0..1
    hidden: list[int] | None  # the sizes of its hidden layers, if buttons can change them
    most_layers: int  # that the buttons may give it
    most_neurons: int  # in each
    remarks: list[str]  # among them, why inputs or sliders are left out


class Value(TypedDict):
    text: str
    position: float


class Values(TypedDict):
    """What the texts of the request came to. A bad one is in `faults`, and `last_good` holds."""

    row: dict[str, Value]  # every input that has a control
    set: dict[str, Value]  # those of the request's `set`, or after training all
    faults: dict[str, str]  # by the input's or the slider's name, or "row_text"
    outputs: str  # "y = 1", to be read aloud


class Absent(TypedDict):
    """Any panel may be this instead."""

    reason: str


class Spot(TypedDict):
    name: str  # an input
    box: list[float]  # left, top, width and height, in the units of the SVG's viewBox


class FigurePanel(TypedDict):
    svg: str
    width: float  # in CSS pixels, at which its text can be read; scroll rather than shrink
    height: float
    spots: list[Spot]
    notes: list[str]


class Region(TypedDict):
    rings: list[list[Point]]  # fill them as one path, even-odd; a later region covers an earlier
    color: str


class Line(TypedDict):
    kind: Literal["line"]
    pieces: list[list[Point]]
    color: str
    label: str  # in the legend, unless it is empty
    dashes: list[float]  # in widths of the line
    width: float


class Marks(TypedDict):
    kind: Literal["marks"]
    points: list[Point]
    label: str
    marker: str  # Matplotlib's letter: o s ^ D v P < X > * x +
    size: float  # across, in points, on a sheet of 216
    edge: str
    fill: str  # may be "none"


class Words(TypedDict):
    place: Point
    text: str
    is_above: bool  # its place; or else centred on it


class Tick(TypedDict):
    at: float
    text: str


class Axis(TypedDict):
    name: str
    input: str  # that a click sets; empty if the axis is no input
    min: float
    max: float
    ticks: list[Tick]


class Band(TypedDict):
    color: str
    text: str


class Sheet(TypedDict):
    """In the units of its axes, with y upwards, and already cut to them."""

    title: str
    description: str
    x: Axis
    y: Axis
    regions: list[Region]
    items: list[Line | Marks]
    words: list[Words]
    bands: list[Band]  # the legend of the regions, where they stand for values


class Plot(TypedDict):
    sheets: list[Sheet]
    notes: list[str]


class TablePanel(TypedDict):
    html: str
    rows: list[dict[str, str]]  # the inputs of each row of its body, for a click
    current: int  # the row that is chosen, or -1


class TracePanel(TypedDict):
    html: str


class CheckLine(TypedDict):
    state: Literal["holds", "fails", "unknown"]
    text: str  # a whole sentence


class Checks(TypedDict):
    checks: list[CheckLine]


class Steps(TypedDict):
    figure: FigurePanel  # of this step, without its working; all have one size
    step: int  # from 0 to `count`
    count: int
    lines: list[str]  # this step's working
    target: str  # that the backward pass uses; empty if it is the output's own gradient


class TrainingPanel(TypedDict):
    """With `train` in the request, all other parts already show the new numbers."""

    set: dict[str, str]  # takes the place of the page's `set`
    epoch: int
    loss: float | None
    rate: str
    text: str  # such as "epoch 40: loss 0.12, 3 of 4 right"; only a slice has a loss
    method: str
    is_done: bool  # stop playing


class Resized(TypedDict):
    source: str
    is_lossy: bool  # the old text had numbers or comments that this one lacks


class Answer(TypedDict, total=False):
    """`stamps` names every part that holds. Of those, keep any that is not sent; drop the rest.

    A source with errors gives only `messages`, and the page keeps the last net, greyed.
    """

    stamps: dict[str, str]
    refused: str  # the request itself was bad, and nothing else is sent
    source: str  # the host's own text, if the request had none
    messages: list[Message]
    controls: Controls
    values: Values
    figure: FigurePanel | Absent
    plot: Plot | Absent
    table: TablePanel | Absent
    trace: TracePanel | Absent
    checks: Checks | Absent
    steps: Steps | Absent
    training: TrainingPanel | Absent
    copy: str  # the source with the changed numbers; of a broken file, its text
    resized: Resized | Absent


# Reading a request, which may be anything at all.

LARGEST = 2**32 - 1  # of a count or a seed
_fields = cache(get_type_hints)


def read_request(text: str) -> Request:
    try:
        request = json.loads(text)
    except (ValueError, RecursionError):
        raise error("the request is not JSON") from None
    _require(request, Request, "the request")
    return cast(Request, request)


def _require(value: Any, kind: Any, name: str) -> None:
    """That the value has the type which the protocol gives it."""
    if not _is_a(value, kind):
        raise error(f"{name} cannot be {json.dumps(value)[:40]}")
    if is_typeddict(kind):
        for key, item in value.items():
            if key not in _fields(kind):
                raise error(f"{name} has no '{key}'", hint=did_you_mean(key, _fields(kind)))
            _require(item, _fields(kind)[key], f"'{key}'")
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            _require(item, get_args(kind)[-1], f"an entry of {name}")


def _is_a(value: Any, kind: Any) -> bool:
    if get_origin(kind) is Literal:
        return value in get_args(kind)
    if kind is int:
        return type(value) is int and 0 <= value <= LARGEST
    return isinstance(value, dict if is_typeddict(kind) else get_origin(kind) or kind)
