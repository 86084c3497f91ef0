"""The options of each command, declared once for the shell, Python, blocks and the page."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from numbers import Real
from os import PathLike
from typing import Any

from netlang.colors import rgb
from netlang.errors import Diagnostic, error, spelt
from netlang.language.arguments import names, number
from netlang.maths.numbers import exact, to_float
from netlang.records import (
    FLAG,
    LIST,
    NAME,
    NUMBER,
    PATH,
    SETTINGS,
    TEXT,
    TEXTS,
    OptionKind,
    Options,
    choice,
    is_flag,
    is_list,
    is_number,
    option,
    read_later,
    whole,
)

# The options of every command that takes its rows from data.

Columns = str | int | Sequence[str | int] | None


class ColumnOptions(Options):
    columns: Columns = option(
        read_later("NAME,…"), "The data's columns that hold the inputs.", repeats=True
    )
    skip_incomplete: bool = option(FLAG, "Leave out the data's rows that lack a value.", False)


class DataOptions(ColumnOptions):
    data: Any = option(
        read_later("PATH"), "A data file, or a built-in set: moons, circles, spiral, xor or blobs."
    )
    target: Columns = option(
        read_later("NAME,…"), "The data's columns that hold the targets.", repeats=True
    )

    @property
    def mentions_data(self) -> bool:
        return any(name in DataOptions.declared for name in self.changed())


# The options of `run`, `table`, `check` and `describe`.


class RoundingOptions(Options):
    digits: int = option(whole(0, 1000), "Decimal places of rounded values.", 4)


class RowOptions(Options):
    input: Any = option(
        read_later("ROW"),
        "The inputs' values: 0,1 or x2=1,x1=0. Put ; between steps.",
        repeats=True,
    )


class MatrixOptions(Options):
    matrix: bool = option(FLAG, "Show the worked solution by layers, as matrices.", False)


class DataTraceOptions(ColumnOptions, MatrixOptions):
    """Only a recurrent net's trace of data can do without matrices."""


class RunOptions(DataTraceOptions, RowOptions):
    """In Python these choose a method: `evaluate`, `trace`, `run_data` or `trace_data`."""

    data: str | None = option(PATH, "Run every row of a data file, and write CSV.")
    trace: bool = option(FLAG, "Show the worked solution, a line per neuron.", False)

    def refuse_conflicts(self) -> None:
        if self.data is not None and self.input is not None:
            message = f"{spelt('data')} does not go with {spelt('input')}"
            raise error(message, hint="give one row, or a file of rows")
        if self.data is None and (self.columns is not None or self.skip_incomplete):
            given = spelt("skip_incomplete", True) if self.skip_incomplete else spelt("columns")
            hint = f"name a file: {spelt('data', 'rows.csv')}"
            raise error(f"{given} needs {spelt('data')}", hint=hint)


class DescribeOptions(Options):
    matrix: bool = option(FLAG, "Show each layer's W and b in place of the equations.", False)


class TableOptions(Options):
    all: bool = option(FLAG, "Add the hidden neurons.", False)


def _above_zero(name: str) -> OptionKind:
    """Exact, so that the perceptron rule adds 0.1 or 1/3 as on paper."""
    return OptionKind(
        "a number",
        lambda value: isinstance(value, str) or is_number(value),
        lambda value: number(value, spelt(name)),
        placeholder="NUMBER",
    ).where(lambda given: 0 < to_float(given) < 1e300, "above 0")


_RATE = _above_zero("rate")


class CheckOptions(Options):
    allow_sketches: bool = option(FLAG, "Pass a sketch whose expectations cannot be tested.", False)
    time_limit: float = option(
        NUMBER.where(lambda time: time > 0, "above 0"),
        "The seconds that each proof about real inputs may take; in marking, each answer (10).",
        60,
    )
    against: Any = option(
        read_later("REFERENCE"),
        "Mark each net: does it compute what this one does?",
        hosts=("shell", "python"),
    )
    within: Any = option(
        _above_zero("within"),
        "In marking, how far an output may be off, as with weights that were rounded.",
        hosts=("shell", "python"),
    )

    @property
    def seconds_for_an_answer(self) -> float:
        """A whole class waits on each answer, so unless a limit is given it is a shorter one."""
        return self.time_limit if "time_limit" in self.changed() else 10

    def refuse_conflicts(self) -> None:
        if self.within is not None and self.against is None:
            message = f"{spelt('within').rstrip('=:')} is for marking with {spelt('against')}"
            raise error(
                message, hint="an expectation has its own, as in: expect 1 -> 2 within 0.01"
            )
        if self.allow_sketches and self.against is not None:
            message = f"{spelt('allow_sketches', True)} does not go with {spelt('against')}"
            raise error(message, hint="a sketch computes nothing, so it cannot be right")


# The options for getting a net, which go with every command that has one.


class FileOptions(Options):
    constant: str | Sequence[str] = option(
        read_later("NAME,…"), "Nodes of a DOT drawing that are always 1.", (), repeats=True
    )
    root: str | PathLike[str] | None = option(
        PATH, "No file outside this folder is read.", hosts=("python",)
    )


class GapOptions(Options):
    activation: str | None = option(NAME, "The activation of neurons that have none.")
    bias: Any = option(read_later("NUMBER"), "The value of biases that are left open.")


class ReadOptions(GapOptions, FileOptions):
    net: str | None = option(NAME, "Which net of the file to use; by default the last.")
    set: str | Mapping[str, Any] | None = option(
        SETTINGS, "Give or override numbers: w0=-0.8,h1.bias=2,y.x1=0.5.", repeats=True
    )
    expect: str | Sequence[str] = option(
        TEXTS, 'Add an expectation: "y = x1 and x2".', (), repeats=True
    )
    unroll: int | None = option(whole(1), "Take a recurrent net as the ordinary net over N steps.")


class TextOptions(ReadOptions):
    format: str | None = option(NAME, "By default, how the text begins tells its format.")


class NewOptions(Options):
    activation: str = option(NAME, "The activation of every neuron.", "sigmoid")
    output_activation: str | None = option(NAME, "The outputs' activation, if it is another.")


# The options of `draw`.

LOSS = TEXT._replace(placeholder="LOSS")
POINTS = {"cm": 72 / 2.54, "mm": 72 / 25.4, "in": 72, "pt": 1}


def _points(length: Any) -> float | None:
    """A text needs its unit. A number, in Python, is in points."""
    if is_number(length):
        return float(length)
    found = re.fullmatch(r"(\d+\.?\d*|\.\d+) *(cm|mm|in|pt)", str(length).strip().lower())
    return float(found[1]) * POINTS[found[2]] if found else None


LENGTH = OptionKind(
    "a length such as 12cm, 4in or 300pt,",
    accepts=lambda length: _points(length) is not None,
    convert=_points,
    placeholder="LENGTH",
).where(lambda points: 2 * POINTS["cm"] <= points <= 500 * POINTS["cm"], "from 2cm to 500cm")
BACKGROUND = OptionKind(
    "none, or a colour such as ivory or #f4f1e8",
    accepts=lambda word: isinstance(word, str) and (word.lower() == "none" or bool(rgb(word))),
    convert=str.lower,
    placeholder="COLOUR",
)


class ThemeOptions(Options):
    theme: str = option(
        choice("light", "dark", "print"), "The colours; print is black and white.", "light"
    )


ARRAY_STYLES = "grids", "architecture", "cell"


class StyleOptions(ThemeOptions):
    style: str = option(
        choice("layers", "perceptron", "blocks", *ARRAY_STYLES),
        "layers draws a circle for each neuron; perceptron, Σ and a box; blocks, a box per layer."
        " Arrays get what suits them: grids of numbers, an architecture, or a cell.",
        "layers",
    )


class GradientOptions(Options):
    """Which gradient is meant, for `grad` and for `draw`."""

    target: Any = option(
        read_later("ROW"), "The outputs' targets: gives the loss's gradient.", repeats=True
    )
    upstream: Any = option(read_later("ARRAY"), "Start from this gradient at the output.")
    of: str | None = option(NAME, "The node to differentiate; by default the output.")
    loss: str | None = option(LOSS, 'squared, cross-entropy or a formula: "(t - o)^2".')
    symbolic: bool = option(
        FLAG, "Show formulas or names, and no numbers; a sketch will do.", False
    )


class DrawOptions(GradientOptions, StyleOptions):
    """Where one is None, the figure decides."""

    input: Any = option(
        read_later("ROW"), "Show each neuron's value for these inputs.", repeats=True
    )
    upto: str | None = option(NAME, "Show the values only as far as this neuron or layer.")
    grad: bool = option(FLAG, "Show the gradient at each node and weight.", False)
    reveal: bool = option(FLAG, "Make a frame for each step, with its line of working.", False)
    by: str = option(choice("neuron", "layer"), "How much each frame of a reveal adds.", "neuron")
    rate: Any = option(_RATE, "The learning rate η: ends a reveal on the update.")
    show_bias: str | bool | None = option(
        choice("label", "node", "none", true="label", false="none"),
        "label writes it beside the neuron; node draws it as a weight from a constant 1.",
    )
    show_weights: str | bool | None = option(
        choice("value", "name", "matrix", "none", true="value", false="none"),
        "name writes w₁, w₂ … for exercises; matrix writes W⁽¹⁾ between two layers.",
    )
    direction: str = option(
        choice("right", "down", "left", "up", lr="right", tb="down", rl="left", bt="up"),
        "The way from the inputs to the outputs.",
        "right",
    )
    focus: Any = option(
        LIST._replace(placeholder="NAMES"),
        "Fade all but these neurons or layers, and their inputs.",
        repeats=True,
    )
    width: Any = option(LENGTH, "Lay the figure out for this width: 12cm, 4in or 300pt.")
    height: Any = option(LENGTH, "Lay the figure out for this height.")
    slide: bool = option(FLAG, "Fit a 16:9 Beamer frame that has a title.", False)
    background: str | None = option(
        BACKGROUND, "A colour, or none for a transparent one; by default the theme's."
    )
    max_neurons: int | None = option(whole(2), "Draw at most this many neurons of a layer.")
    digits: int = option(whole(1, 17), "Digits of rounded numbers.", 3)
    engine: str = option(
        choice("netlang", "graphviz"),
        "What lays the figure out; graphviz needs the program dot.",
        "netlang",
    )
    standalone: bool = option(
        FLAG, "Make the TikZ (.tex) a whole LaTeX document.", False, hosts=("shell", "python")
    )

    def refuse_conflicts(self) -> None:
        changed = self.changed()
        for name in ("grad", "reveal"):
            if name in changed and self.style == "blocks":
                message = f"{spelt(name, True)} needs each neuron, and blocks show only layers"
                raise error(message, hint=f"leave out {spelt('style', 'blocks')}")
            if name in changed and self.engine == "graphviz":
                message = f"{spelt(name, True)} needs netlang's own layout"
                raise error(message, hint=f"leave out {spelt('engine', 'graphviz')}")
        if self.grad and self.upto is not None and (self.reveal or not self.symbolic):
            message = f"gradients need every value, so they cannot stop at '{self.upto}'"
            hint = f"leave out {spelt('upto', self.upto)}; {spelt('reveal', True)} shows each step"
            raise error(message, hint=hint)


# The options of `train`.


def _share_or_data(value: Any) -> Any:
    with suppress(ValueError):
        if isinstance(value, str) or is_number(value):
            return float(value)
    return value


_SHARE_OR_DATA = OptionKind(
    "a share such as 0.2, or a table of data",
    lambda value: is_number(value) or not isinstance(value, Real),
    _share_or_data,
    placeholder="SHARE|PATH",
)


def _are_betas(value: Any) -> bool:
    try:
        betas = [float(beta) for beta in names(value)]
    except ValueError:
        return False
    return len(betas) == 2 and all(0 <= beta < 1 for beta in betas)


_BETAS = OptionKind(
    "two numbers from 0 up to, but not including, 1, such as 0.9,0.999",
    _are_betas,
    lambda value: tuple(exact(float(beta)) for beta in names(value)),
    placeholder="β₁,β₂",
)


class TrainOptions(DataOptions):
    """Where one is None, the net and the data decide."""

    rate: Any = option(_RATE, "The learning rate η; by default suited to the net.")
    steps: int | None = option(whole(0), "Make exactly this many updates.")
    epochs: int | None = option(whole(0), "Make exactly this many passes over the rows.")
    freeze: str | Sequence[str] = option(
        read_later("NAME,…"),
        "Keep fixed: biases, weights, or a neuron, layer or number by its name.",
        (),
        repeats=True,
    )
    seed: int = option(
        whole(0, 2**32 - 1), "Seeds the random start, the shuffling and the held-out rows.", 0
    )
    update: str | None = option(
        choice("error", "target", "hebb"),
        "The rule. error: w += η(t − o)x; target: w += ηtx on a mistake; hebb: that on every row.",
    )
    loss: str | None = option(
        LOSS,
        "squared, cross-entropy (the default for softmax), or a formula in t and o.",
    )
    momentum: float | None = option(
        NUMBER.where(lambda share: 0 <= share < 1, "from 0 up to, but not including, 1"),
        "The share of each update that goes into the next.",
    )
    optimizer: str | None = option(choice("sgd", "adam"), "Plain gradient descent, or Adam.")
    betas: Any = option(_BETAS, "Adam's β₁ and β₂; by default 0.9,0.999.")
    decay: float | None = option(
        NUMBER.where(lambda share: share >= 0, "of 0 or more"),
        "Weight decay: adds this share of each number to its gradient.",
    )
    batch: int | None = option(whole(1), "Update by the mean gradient of this many rows.")
    shuffle: bool | None = option(
        FLAG, "Take the rows in random order; by default only those of data."
    )
    test: Any = option(
        _SHARE_OR_DATA, "Score on held-out rows: a share of the data, such as 0.2, or a file."
    )
    scale: bool | None = option(FLAG, "Standardise the inputs; the net still takes raw ones.")
    trace: bool = option(FLAG, "Print the worked solution in place of the net.", False)
    announce: Callable[[Sequence[Diagnostic]], object] | None = option(
        OptionKind("a function", callable),
        "Is given the notes from before the start, at once. The result then leaves them out.",
        hosts=("python",),
    )

    def refuse_conflicts(self) -> None:
        if self.steps is not None and self.epochs is not None:
            message = f"{spelt('steps')} and {spelt('epochs')} both say how long to train"
            raise error(message, hint="give one of the two")
        if self.optimizer == "sgd" and self.betas is not None:
            raise error(f"only Adam has {spelt('betas')}", hint=f"sgd takes {spelt('momentum')}")
        if self.momentum is not None and (self.optimizer == "adam" or self.betas is not None):
            message = f"Adam has no {spelt('momentum')}"
            raise error(message, hint=f"the first of its {spelt('betas')} does that job")


class ProgressOptions(ThemeOptions):
    """Pictures of the training. In Python they are methods of its result."""

    curve: str | None = option(PATH, "Plot the loss: .svg, .png or .pdf.")
    animate: str | None = option(PATH, "Animate the decision boundary as it learns: .gif.")


# The options of `grad`.


_train: dict[str, Any] = TrainOptions.declared


class GradOptions(GradientOptions, MatrixOptions, RowOptions):
    rate: Any = option(TrainOptions.declared["rate"].kind, "The learning rate η: adds the updates.")
    freeze: str | Sequence[str] = _train["freeze"]
    trace: bool = option(FLAG, "Show the worked solution.", False)

    def refuse_conflicts(self) -> None:
        if self.upstream is not None and (self.target is not None or self.loss is not None):
            message = f"{spelt('upstream')} stands in for a loss and its {spelt('target')}"
            raise error(message, hint="give one of the two")
        if self.of is not None and (self.target is not None or self.loss is not None):
            other = spelt("loss" if self.target is None else "target")
            message = f"{spelt('of')} asks for a node's gradient, and {other} for that of the loss"
            raise error(message, hint="give one of the two")


# The options of `plot`.

Range = tuple[float, float]
_OF_TRAINING = ("rate", "steps", "epochs", "seed", "update", "momentum", "batch", "shuffle")
_OF_FUNCTIONS = ("function", "derivative", "range", "input", *ThemeOptions.declared)


def _ranges(given: Any) -> tuple[Range, ...]:
    """`-5..5` or `-5..5,0..1`; or a pair, or two."""
    if given is None:
        return ()
    if isinstance(given, str):
        given = [part.split("..") if ".." in given else part for part in given.split(",")]
    pairs = list(given) if is_list(given) else [given]
    if not pairs or isinstance(pairs[0], str) or not is_list(pairs[0]):
        pairs = [pairs]
    hint = "write low..high, as in -5..5, or one for each axis, as in -5..5,0..1"
    if len(pairs) > 2 or not all(is_list(pair) and len(pair) == 2 for pair in pairs):
        raise error("this is not a range", hint=hint)
    ends = [[to_float(number(end, spelt("range"))) for end in pair] for pair in pairs]
    if not all(1e-9 * max(abs(low), 1e-90) < high - low < 1e100 for low, high in ends):
        raise error("this range is empty, or too wide to plot", hint=hint)
    return tuple((low, high) for low, high in ends)


class PlotOptions(DataOptions, ThemeOptions):
    axes: str | Sequence[str] | None = option(
        read_later("NAME,NAME"),
        "The inputs or weights to plot over; by default the first two.",
        repeats=True,
    )
    at: str | Mapping[str, Any] | None = option(
        read_later("NAME=VALUE,…"), "The values of the inputs that are on no axis.", repeats=True
    )
    space: str = option(
        choice("input", "hidden", "weights"),
        "hidden plots over two hidden neurons; weights plots the loss, and the path of training.",
        "input",
    )
    neuron: str | None = option(NAME, "Show this neuron's regions; by default the outputs'.")
    range: Any = option(read_later("LOW..HIGH"), "What to show of the axes: -5..5, or -5..5,0..1.")
    input: Any = option(read_later("ROW"), "Mark this row of inputs.", repeats=True)
    function: str | Sequence[str] | bool | None = option(
        read_later("[NAME,…]")._replace(may_be_bare=True),
        "Plot these activations; by default the net's.",
    )
    derivative: bool = option(FLAG, "Plot the activations with their derivatives.", False)
    loss: str | None = _train["loss"]
    rate: Any = _train["rate"]
    steps: int | None = _train["steps"]
    epochs: int | None = _train["epochs"]
    seed: int = _train["seed"]
    update: str | None = _train["update"]
    momentum: float | None = _train["momentum"]
    batch: int | None = _train["batch"]
    shuffle: bool | None = _train["shuffle"]

    @property
    def is_of_functions(self) -> bool:
        return self.function is not None or self.derivative

    def training(self) -> dict[str, Any]:
        """Those of `train`'s options that are given."""
        return {name: getattr(self, name) for name in self.changed() if name in _OF_TRAINING}

    def ranges(self, usual: list[Range]) -> list[Range]:
        """Of the axes, with those that are given in place of the usual ones."""
        given = _ranges(self.range)
        return [*given, *usual[len(given) :]][: len(usual)]

    def plane_ranges(self, usual: list[Range]) -> list[Range]:
        """One range serves both axes of a plane."""
        given = _ranges(self.range)
        return [given[0]] * len(usual) if len(given) == 1 else self.ranges(usual)

    def refuse_unused(self) -> None:
        """Refuses those that are for another kind of plot."""
        for name in self.changed():
            if self.is_of_functions and name not in _OF_FUNCTIONS:
                raise error(f"a plot of functions takes no {spelt(name)}", hint="leave it out")
            if self.space == "weights" and name in ("at", "neuron", "input"):
                hint = f"leave it out; {spelt('set')} gives the other numbers their values"
                raise error(f"a plot of the loss takes no {spelt(name)}", hint=hint)
            if self.space != "weights" and name in ("loss", *_OF_TRAINING):
                hint = f"add {spelt('space', 'weights')}"
                raise error(f"{spelt(name)} is for a plot of the loss", hint=hint)


# The options of `solve`.


def _is_count(value: Any) -> bool:
    return bool(re.fullmatch(r"auto|none|[0-9]{1,9}", str(value).lower()))


def _count(value: Any) -> int | str:
    word = str(value).lower()
    if word == "none":
        return 0
    return word if word == "auto" else int(word)


def _is_table(value: Any) -> bool:
    if isinstance(value, str):
        return True
    return is_list(value) and all(bit is None or is_flag(bit) or is_number(bit) for bit in value)


class SearchOptions(Options):
    hidden: int | str | None = option(
        OptionKind("a whole number, or auto", _is_count, _count, placeholder="N|auto"),
        "Add a hidden layer; auto finds the smallest.",
    )
    max_weight: int = option(whole(1, 10_000), "The largest weight to try in a hidden layer.", 16)
    time_limit: float = option(
        NUMBER.where(lambda time: time > 0, "above 0"), "The seconds that a search may take.", 60
    )
    grid: str | None = option(
        TEXT._replace(placeholder="FIRST:LAST:STEP"),
        "Try these values for each unknown, and count what works: -2:2:0.5.",
    )
    least_squares: bool = option(FLAG, "For linear outputs: the best fit, if none is exact.", False)
    trace: bool = option(FLAG, "For linear outputs: work out the normal equations.", False)


class SolveOptions(SearchOptions, DataOptions):
    """For a net."""


class ExerciseOptions(Options):
    """A neuron to be found, in place of a net."""

    formula: str | None = option(TEXT, 'Find a neuron for a formula: "x1 and not x2".')
    table: str | Sequence[int | None] | None = option(
        OptionKind("a text or a list of bits", _is_table, placeholder="BITS"),
        "Find a neuron for a truth table's outputs: 0110, with ? where either will do.",
    )
    values: str | None = option(
        TEXT, 'The values of the inputs of a formula: 0,1,2 or real or "real(0, 4)".'
    )
    bipolar: bool = option(
        FLAG, "For a formula or table: inputs of −1 and 1, and the activation sign.", False
    )
    no_bias: bool = option(FLAG, "For a formula or table: the neuron has no bias.", False)
    activation: str | None = option(NAME, "The activation of neurons that have none.")


class SolveExerciseOptions(SearchOptions, ExerciseOptions):
    """For a formula or a table."""


# The options of `convert`.


class ConvertOptions(Options):
    float32: bool = option(FLAG, "Write ONNX in single precision.", False)
    runtime: str | PathLike[str] | None = option(
        PATH._replace(placeholder="FOLDER"),
        "Where an HTML page finds Pyodide, relative to the page; by default Pyodide's CDN.",
    )

    def refuse_unless_for(self, format: str) -> None:
        if self.float32 and format != "onnx":
            hint = "the other formats keep every digit"
            raise error(f"{spelt('float32', True)} is for ONNX", hint=hint)
        if self.runtime is not None and format != "html":
            hint = "end the output's name with .html"
            raise error(f"{spelt('runtime')} is for an HTML page", hint=hint)


# The options of `notes`, of a block in notes, and of `watch`.

# Wherever it stands. Quarto's own cells say "solution: true".
SOLUTION_LINE = re.compile(
    r"(?://|#)\s*\|[\s-]*(?:answer\s*:|solution\s*:(?!\s*(?:true|false)))", re.IGNORECASE
)
_LABEL = TEXT.where(lambda text: bool(re.fullmatch(r"\w[\w:.-]*", text)), "such as fig-xor")


class NotesOptions(Options):
    solutions: bool = option(FLAG, "Add what the blocks list under 'solution'.", False)
    variant: int | None = option(whole(1), "Which draw the blocks with 'vary' get.")
    images: str = option(choice("svg", "png", "pdf"), "The figures' format.", "svg")
    root: str | PathLike[str] | None = option(
        PATH, "Blocks read no file outside this folder; by default that of the notes."
    )
    runtime: str | PathLike[str] | None = option(
        PATH._replace(placeholder="FOLDER"),
        "Where live pages find Pyodide, from the output's folder; by default Pyodide's CDN.",
    )


class BlockOptions(Options):
    show: str | None = option(TEXT, "What the block shows, in order.")
    solution: str | None = option(TEXT, "What it shows only with solutions.")
    answer: str | None = option(TEXT, "A line that it shows only with solutions.")
    caption: str | None = option(TEXT, "A line under what is shown.")
    vary: Sequence[str] = option(TEXTS, "What variants draw: w=-3..3, b=[-1.5, 0.5].", ())
    file: str | None = option(PATH, "A net's file, in place of a net.")
    check: bool = option(FLAG, "Whether a failed expectation fails the build.", True)


class QuartoOptions(Options):
    """The options of Quarto's own cells that mean something for a block."""

    echo: str = option(choice("true", "false", fenced="true"), "Show the source first.", "false")
    eval: bool = option(FLAG, "Whether to show more than the source.", True)
    output: str = option(choice("true", "false", asis="true"), "The same.", "true")
    include: bool = option(FLAG, "Whether to show anything.", True)
    label: str | None = option(_LABEL, "The figure's id.")
    fig_alt: str | None = option(TEXT, "The figures' alt text.")


class WatchOptions(StyleOptions):
    port: int = option(whole(0, 65535), "By default, any free one.", 0)
    open: bool = option(FLAG, "Whether to open the page in a browser.", True)
