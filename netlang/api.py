"""The Python API: `Net`, and the ways to get one."""

import builtins
import math
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, Concatenate, cast

from netlang import files
from netlang.commands import loading
from netlang.commands import table as commands
from netlang.commands.loading import SAVED, Loaded, all_opened, chosen, opened, sketch
from netlang.commands.table import Command, Result
from netlang.engine.forward import Program
from netlang.errors import Diagnostic, NetlangError, TieWarning, choose
from netlang.formats.opener import Opener, read_text
from netlang.ir.complete import cannot_run
from netlang.ir.network import Network
from netlang.language import arguments, settings
from netlang.language.arguments import names
from netlang.language.builder import build
from netlang.maths.formula import Tensor, nested
from netlang.maths.numbers import real
from netlang.options import (
    CheckOptions,
    ColumnOptions,
    ConvertOptions,
    DataTraceOptions,
    FileOptions,
    GapOptions,
    MatrixOptions,
    NewOptions,
    PlotOptions,
    ReadOptions,
    SolveExerciseOptions,
    SolveOptions,
    TextOptions,
    TrainOptions,
)
from netlang.progress import waiting
from netlang.records import FLAG, LIST, PATH, SETTINGS, TEXT, TEXTS, Keywords, keywords, whole

if TYPE_CHECKING:
    from netlang.commands.training import Training
    from netlang.engine.integers import Array
    from netlang.engine.predict import AnyPredictor
    from netlang.explain.check import Check
    from netlang.explain.predictions import Predictions
    from netlang.explain.rows import RunResult
    from netlang.explain.solution import Count, Solution
    from netlang.figures.plots.chart import Chart
    from netlang.ir.layers import Arrays

# `Net`, the public face of a net. Each command is one of its methods.

# What only some commands need is imported where it is used, so that the others start quickly.

WRITTEN = SAVED | {".html": "html"}  # to `solve` and `train`, that ending means their report


def method(
    command: Command[Keywords, Any, Result],
) -> Callable[Concatenate["Net", Keywords], Result]:
    """A command of the table, with its options as keywords."""

    def call(self: "Net", options: Any) -> Result:
        return command(self.network, options, self.origin)

    call.__doc__, call.__name__ = command.compute.__doc__, command.compute.__name__
    call.__qualname__ = f"Net.{call.__name__}"
    return keywords(cast(Callable[Keywords, Any], command.options))(call)


class Net:
    """An immutable net. Get one from `load`, `loads`, `new` or `from_layers`."""

    def __init__(
        self,
        network: Network,
        warnings: Sequence[Diagnostic] = (),
        origin: files.Origin | None = None,
    ) -> None:
        self.loaded = Loaded(network, tuple(warnings), origin or files.Origin())

    @property
    def network(self) -> Network:
        """The IR."""
        return self.loaded.network

    @property
    def warnings(self) -> tuple[Diagnostic, ...]:
        """What looked doubtful when the net was read."""
        return self.loaded.warnings

    @property
    def origin(self) -> files.Origin:
        """The files that it was made from, which `save` guards."""
        return self.loaded.origin

    @property
    def name(self) -> str:
        return self.network.name

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.network.input_names

    @property
    def outputs(self) -> tuple[str, ...]:
        return self.network.outputs

    @property
    def is_sketch(self) -> bool:
        return self.network.is_sketch

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Net) and self.network == other.network

    def __hash__(self) -> int:
        return hash(self.network)

    def __reduce__(self) -> tuple[Any, ...]:
        return Net, tuple(self.loaded)

    def __repr__(self) -> str:
        sizes = ((math.prod(self.network.node(x).shape) for x in c) for c in self.network.columns)
        shape = "-".join(str(sum(column)) for column in sizes)
        return f"<Net {self.name} {shape}{', a sketch' if self.is_sketch else ''}>"

    def _repr_svg_(self) -> str | None:
        with suppress(NetlangError):  # too large to draw
            return self.draw().format("svg")
        return None

    def _repr_pdf_(self) -> bytes | None:
        with suppress(NetlangError):
            return self.draw().bytes("pdf")
        return None

    def get(self, name: str) -> Any:
        """A number or an array, by a name that `set` takes: `get("h1.x1")`. An unknown is None."""
        number = settings.value_of(self.network, name)
        if isinstance(number, Tensor):
            return nested(list(map(real, number.entries)), number.shape)
        return None if number is None else real(number)

    # Changed copies

    def set(self, values: str | Mapping[str, Any] | None = None, /, **named: Any) -> "Net":
        """With other numbers: `set(w0=-1)`, or `set({"y.bias": 2, "y.x1": 0.5})`."""
        given = {} if values is None else SETTINGS.checked("values", values)
        return Net(*self.loaded.set(given).set(named))

    def expect(self, *expectations: str | Sequence[str]) -> "Net":
        """With more expectations, such as `"y = x1 and x2"`."""
        lists = ([x] if isinstance(x, str) else TEXTS.checked("expect", x) for x in expectations)
        return Net(*self.loaded.expect(text for texts in lists for text in texts))

    @keywords(GapOptions)
    def fill(self, options: GapOptions) -> "Net":
        """With an activation and a bias for each neuron that leaves them open."""
        return Net(*self.loaded.fill(options))

    def unroll(self, steps: int) -> "Net":
        """The ordinary net over so many steps, which share their numbers. `h_2` is h at step 2."""
        return Net(*self.loaded.unroll(whole(1).checked("steps", steps)))

    # The commands

    table = method(commands.table)
    describe = method(commands.describe)
    grad = method(commands.grad)
    draw = method(commands.draw)
    plot = method(commands.plot)

    @keywords(CheckOptions)
    def check(self, options: CheckOptions) -> "Check":
        """Test the expectations. True if all hold. An untested sketch is false unless allowed."""
        if options.against is None:
            return commands.check(self.network, options, self.origin)
        from netlang.commands.marking import against

        marks = against(self.network, options)
        both = self.origin.nets + options.against.origin.nets
        return marks.made_from(self.origin._replace(nets=both))

    @keywords(SolveOptions)
    def solve(self, options: SolveOptions) -> "Solution[Net] | Count":
        """Values for the unknowns that meet the expectations, or a proof that there are none."""
        result = commands.solve(self.network, options, self.origin)
        return cast("Solution[Net] | Count", with_net(result))

    @keywords(TrainOptions)
    def train(self, options: TrainOptions) -> "Training[Net]":
        """Learn from the expectations, or from `data`: a file, a frame or a pair (X, y)."""
        return cast("Training[Net]", with_net(commands.train(self.network, options, self.origin)))

    # The command `run`, which has a method for each kind of result

    def run(self, input: arguments.Row | None = None) -> Any:
        """The outputs for one row, by name. Exact ones are ints or Fractions, the rest floats.

        A recurrent net takes a sequence of rows, and gives a list with the outputs of each step.
        """
        from netlang.explain.rows import run_input

        program = None if self.network.delays else self._program
        found = run_input(self.network, input, program=program)
        _warn(found.rounding())
        return found.outputs

    def evaluate(self, input: arguments.Row | None = None) -> "RunResult":
        """One row, or a sequence, with every neuron's sum and value. Prints as the outputs."""
        from netlang.explain.rows import run_input

        return run_input(self.network, input).made_from(self.origin)

    def trace(self, input: arguments.Row | None = None, *, matrix: bool = False) -> "RunResult":
        """As `evaluate`, but prints as the worked solution: with `matrix`, by layers."""
        from netlang.explain.rows import run_input

        return run_input(self.network, input, True, MatrixOptions(matrix=matrix).matrix).made_from(
            self.origin
        )

    @keywords(DataTraceOptions)
    def trace_data(self, data: Any, options: DataTraceOptions) -> "RunResult":
        """The worked solution for a file or a frame: in matrices, or if recurrent step by step."""
        from netlang.explain.rows import trace_data

        return trace_data(self.network, data, options).made_from(self.origin.with_data(data))

    @keywords(ColumnOptions)
    def run_data(self, data: Any, options: ColumnOptions) -> "Predictions":
        """Every row of a file or a frame, as CSV. It is read when saved or printed."""
        from netlang.explain.predictions import Predictions

        return Predictions(self.network, data, options).made_from(self.origin.with_data(data))

    @keywords(ColumnOptions)
    def predict(self, rows: Any, options: ColumnOptions) -> "Array":
        """Rows in, rows out, as float64. A single row gives a single row."""
        from netlang.explain.predictions import rounding_notes
        from netlang.explain.ties import counted_notes
        from netlang.formats.data.rows import Gaps, as_rows, flattened

        predictor, gaps = self._predictor.afresh(), Gaps(options.skip_incomplete)
        array = as_rows(flattened(rows, self.network), predictor.network, options.columns, gaps)
        outputs, ties = predictor.predict(array if array.ndim == 2 else array[None])
        _warn(rounding_notes(predictor))
        if ties:
            warnings.warn(counted_notes(ties)[0].message, TieWarning, stacklevel=3)
        return outputs if array.ndim == 2 else outputs[0]

    # A net never changes, so what is prepared for it can be kept.

    @cached_property
    def _program(self) -> Program:
        return Program(self.network)

    @cached_property
    def _predictor(self) -> "AnyPredictor":
        from netlang.engine.predict import predictor_for

        return predictor_for(self.network)

    # Writing

    def to_layers(self) -> "Arrays":
        """The weights, biases and activations that `from_layers` takes, a row for each neuron."""
        from netlang.ir.layers import arrays

        return arrays(self.network)

    def convert(self, format: str = "net") -> str:
        """The net as the text of a `.net` or YAML file, or as python, numpy or torch code."""
        format = choose(format, ("net", "yaml", *files.CODE), "text format")
        if format == "python":
            from netlang.formats.code import write_python

            return write_python(self._program)
        if format in files.CODE:
            from netlang.formats.array_code import write_numpy, write_torch

            return (write_numpy if format == "numpy" else write_torch)(self._program)
        if format == "yaml":
            from netlang.language.yaml_writer import write
        else:
            from netlang.language.writer import write
        return write(self.network)

    @waiting("writing")
    def bytes(
        self, format: str = "net", *, float32: bool = False, runtime: files.PathLike | None = None
    ) -> builtins.bytes:
        """The content of a `.net`, YAML, ONNX, HTML or Python file."""
        format = choose(format, ("net", "yaml", "onnx", "html", *files.CODE), "format")
        options = ConvertOptions(float32=float32, runtime=runtime)
        options.refuse_unless_for(format)
        if format == "html":
            from netlang.page.standalone import document

            return document(self.network, runtime=options.runtime).encode()
        if format != "onnx":
            return self.convert(format).encode()
        files.require("onnx", "writing ONNX")
        from netlang.formats.onnx.writer import write

        if self.is_sketch:
            raise cannot_run(self.network)
        return write(self._program, options.float32)

    def save(
        self,
        path: files.PathLike,
        format: str | None = None,
        *,
        float32: bool = False,
        runtime: files.PathLike | None = None,
    ) -> None:
        """Write the net to a file, in the format that its ending names.

        Of the files that it was made from, it may replace only its own, and only if that is a
        `.net` or YAML file of one net, with no comments and no parts.
        """
        if format is not None:
            TEXT.checked("format", format)
        format = files.net_format(PATH.checked("path", path), format, WRITTEN)
        loading.guard_saving(self.origin, path, format.lower())
        files.write(path, [self.bytes(format, float32=float32, runtime=runtime)])


def with_net(result: Any) -> Any:
    """The result of `solve` or `train`, with a `Net` in place of the IR that was found."""
    if getattr(result, "net", None) is not None:
        result.net = Net(result.net, (), result.origin)
    return result


def _warn(notes: Iterable[Diagnostic]) -> None:
    """For the methods that give bare numbers, and so have no notes."""
    for found in notes:
        warnings.warn(found.message, stacklevel=3)


# The ways to get a net. Each makes statements, and hands them to the one builder.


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
    from netlang.language import sketches

    definition = sketches.from_arrays(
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

    result = commands.solve_exercise(options, options)
    return cast("Solution[Net] | Count", with_net(result))


@keywords(PlotOptions)
def plot(options: PlotOptions) -> "Chart":
    """Activations' curves, with no net: `plot(function="sigmoid,relu")`."""

    return commands.plot_functions(options)
