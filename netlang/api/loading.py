"""The ways to get a net. Each makes statements, and hands them to the one builder."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from netlang import files
from netlang.api.keywords import keywords
from netlang.api.net import Net
from netlang.builder.builder import build
from netlang.builder.findings import Findings
from netlang.builder.library import Library, by_name
from netlang.builder.statements import File
from netlang.errors import NetlangError, error, one_of
from netlang.options.kinds import FLAG, LIST, PATH, TEXT
from netlang.options.plotting import PlotOptions
from netlang.options.reading import FileOptions, NewOptions, ReadOptions, TextOptions
from netlang.options.solving import SolveExerciseOptions
from netlang.progress import waiting
from netlang.read.formats import Opener, read_text
from netlang.read.options import expectation, names

if TYPE_CHECKING:
    from netlang.plots.chart import Chart
    from netlang.report.solution import Count, Solution


@keywords(ReadOptions)
def load(path: files.PathLike, options: ReadOptions) -> Net:
    """The net of a `.net`, YAML, DOT or ONNX file."""
    return opened(Opener(options.root), PATH.checked("path", path), options)


@waiting("reading")
def opened(opener: Opener, path: files.PathLike, options: ReadOptions) -> Net:
    """As `load`, for a caller who wants to know afterwards which files were read."""
    return chosen(opener.file(path, names(options.constant)), opener, options)


@keywords(TextOptions)
def loads(text: str, options: TextOptions) -> Net:
    """As `load`, from a text."""
    source = files.source("<text>", TEXT.checked("text", text))
    file = read_text(source, options.format, names(options.constant))
    return chosen(file, Opener(options.root), options)


@keywords(FileOptions)
def load_all(path: files.PathLike, options: FileOptions) -> list[Net]:
    """Every net of a file."""
    return all_opened(Opener(options.root), PATH.checked("path", path), options)


@waiting("reading")
def all_opened(opener: Opener, path: files.PathLike, options: FileOptions) -> list[Net]:
    """As `load_all`, for a caller who wants to know afterwards which files were read."""
    findings, built = Findings(), []
    file, library = opener.file(path, names(options.constant)), Library(opener.used)
    library.check_calls(file.definitions, file)
    for definition in file.definitions:
        with findings.carrying_on():
            built.append(library.build(definition, file))
    findings.raise_errors()
    origin = _origin(file, opener)  # by now, every file that a net uses has been read
    return [Net(network, warnings, origin) for network, warnings in built]


@keywords(NewOptions)
def new(shape: str | Sequence[int], options: NewOptions) -> Net:
    """A sketch with layers of these sizes, such as `"2-2-1"`."""
    from netlang.builder import dense

    if not isinstance(shape, str):
        shape = "-".join(map(str, LIST.checked("shape", shape)))
    last = options.output_activation or options.activation
    return Net(*build(dense.sketch(shape, options.activation, last)))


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
    from netlang.api.solving import reported
    from netlang.solver.command import solve_rows
    from netlang.solver.exercise import exercise

    return reported(solve_rows(*exercise(options), options), Net)


@keywords(PlotOptions)
def plot(options: PlotOptions) -> "Chart":
    """Activations' curves, with no net: `plot(function="sigmoid,relu")`."""
    from netlang.plots.plot import plot

    return plot(None, options)


def chosen(file: File, opener: Opener, options: ReadOptions) -> Net:
    found, name = by_name(file), options.net
    if name is not None and name not in found:
        raise error(f"there is no net called '{name}' here", hint=one_of(name, list(found), "nets"))
    definition = file.definitions[-1] if name is None else found[name]
    library = Library(opener.used)
    library.check_calls([definition], file)
    network, warnings = library.build(definition, file)
    return adjusted(Net(network, warnings, _origin(file, opener)), options)


def _origin(file: File, opener: Opener) -> files.Origin:
    """A net from a text has no file of its own, but it may use some."""
    own = next((path for path in opener.paths if files.is_same(path, file.name)), None)
    return files.Origin(tuple(opener.paths), own=own)


def adjusted(net: Net, options: ReadOptions) -> Net:
    if options.set:
        net = net.set(options.set)
    if options.activation is not None or options.bias is not None:
        net = net.fill(activation=options.activation, bias=options.bias)
    if options.unroll is None:
        return net.expect(options.expect) if options.expect else net
    later = []
    for text in [options.expect] if isinstance(options.expect, str) else options.expect:
        try:
            net = net.expect(text)
        except NetlangError:
            if expectation(text).steps:
                raise
            later.append(text)  # it may be about the unrolled net, as `s_2 = x_1 + x_2` is
    return net.unroll(options.unroll).expect(later)
