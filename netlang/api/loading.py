"""The ways to get a net. Each makes statements, and hands them to the one builder."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, cast

from netlang import files
from netlang.api.keywords import keywords
from netlang.api.net import Net, with_net
from netlang.builder.builder import build
from netlang.commands.loading import all_opened, chosen, opened, sketch
from netlang.options.kinds import FLAG, LIST, PATH, TEXT
from netlang.options.plotting import PlotOptions
from netlang.options.reading import FileOptions, NewOptions, ReadOptions, TextOptions
from netlang.options.solving import SolveExerciseOptions
from netlang.read.formats import Opener, read_text
from netlang.read.options import names

if TYPE_CHECKING:
    from netlang.plots.chart import Chart
    from netlang.report.solution import Count, Solution


@keywords(ReadOptions)
def load(path: files.PathLike, options: ReadOptions) -> Net:
    """The net of a `.net`, YAML, DOT or ONNX file."""
    return Net(*opened(Opener(options.root), PATH.checked("path", path), options))


@keywords(TextOptions)
def loads(text: str, options: TextOptions) -> Net:
    """As `load`, from a text."""
    source = files.source("<text>", TEXT.checked("text", text))
    file = read_text(source, options.format, names(options.constant))
    return Net(*chosen(file, Opener(options.root), options))


@keywords(FileOptions)
def load_all(path: files.PathLike, options: FileOptions) -> list[Net]:
    """Every net of a file."""
    found = all_opened(Opener(options.root), PATH.checked("path", path), options)
    return [Net(*each) for each in found]


@keywords(NewOptions)
def new(shape: str | Sequence[int], options: NewOptions) -> Net:
    """A sketch with layers of these sizes, such as `"2-2-1"`."""
    if not isinstance(shape, str):
        shape = "-".join(map(str, LIST.checked("shape", shape)))
    return Net(*sketch(shape, options))


def from_layers(
    weights: Sequence[Any],
    biases: Sequence[Any] | None,
    activations: str | Sequence[str],
    *,
    transpose: bool = False,
    name: str = "model",
) -> Net:
    """A net from arrays, one of each for every layer.

    A weight matrix has one row per neuron, as in PyTorch. With `transpose` it has one per
    source, as in scikit-learn and Keras.
    """
    from netlang.builder import dense

    definition = dense.from_arrays(
        list(LIST.checked("weights", weights)),
        None if biases is None else list(LIST.checked("biases", biases)),
        LIST.checked("activations", activations),
        FLAG.checked("transpose", transpose),
        TEXT.checked("name", name),
    )
    return Net(*build(definition))


@keywords(SolveExerciseOptions)
def solve(options: SolveExerciseOptions) -> "Solution[Net] | Count":
    """Weights for a formula or a table, or a proof that there are none."""
    from netlang.report.solution import reported
    from netlang.solver.command import solve_rows
    from netlang.solver.exercise import exercise

    result = reported(solve_rows(*exercise(options), options))
    return cast("Solution[Net] | Count", with_net(result))


@keywords(PlotOptions)
def plot(options: PlotOptions) -> "Chart":
    """Activations' curves, with no net: `plot(function="sigmoid,relu")`."""
    from netlang.plots.plot import plot

    return plot(None, options)
