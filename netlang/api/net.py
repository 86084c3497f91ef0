"""`Net`, the public face of a net. Each command is one of its methods."""

import builtins
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from netlang import files
from netlang.api import saving, sequences
from netlang.api.engines import RowByRow, StepByStep
from netlang.api.keywords import keywords
from netlang.api.numbers import value_of
from netlang.api.saving import SAVED as SAVED
from netlang.builder import settings
from netlang.builder.expectations import Expectations
from netlang.errors import Diagnostic, NetlangError, TieWarning, choose
from netlang.ir.network import Network
from netlang.ir.recurrent import require_no_delays
from netlang.ir.sketch import cannot_run
from netlang.maths.arithmetic import Real, real
from netlang.options.computing import CheckOptions, DataTraceOptions, MatrixOptions, TableOptions
from netlang.options.data import ColumnOptions
from netlang.options.describing import DescribeOptions
from netlang.options.drawing import DrawOptions
from netlang.options.gradient import GradOptions
from netlang.options.hosts import spelt
from netlang.options.kinds import PATH, SETTINGS, TEXTS, whole
from netlang.options.plotting import PlotOptions
from netlang.options.reading import GapOptions
from netlang.options.solving import SolveOptions
from netlang.options.training import TrainOptions
from netlang.options.writing import ConvertOptions
from netlang.progress import waiting
from netlang.read import options as read

# What only some commands need is imported where it is used, so that the others start quickly.
if TYPE_CHECKING:
    from netlang.api.training import Training
    from netlang.diagram.figure import Figure
    from netlang.engine.integers import Array
    from netlang.ir.layers import Arrays
    from netlang.plots.chart import Chart
    from netlang.report.check import Check
    from netlang.report.description import Description
    from netlang.report.gradient import Grad
    from netlang.report.matrix_trace import DataTrace
    from netlang.report.predictions import Predictions
    from netlang.report.row import Outputs, Trace
    from netlang.report.sequence import Steps, StepsTrace
    from netlang.report.solution import Count, Solution
    from netlang.report.table import Table

WRITTEN = SAVED | {".html": "html"}  # to `solve` and `train`, that ending means their report


class Net:
    """An immutable net. Get one from `load`, `loads`, `new` or `from_layers`."""

    def __init__(
        self,
        network: Network,
        warnings: Sequence[Diagnostic] = (),
        origin: files.Origin | None = None,
    ) -> None:
        self._network, self._warnings = network, tuple(warnings)
        self._origin = origin or files.Origin()

    @property
    def network(self) -> Network:
        """The IR."""
        return self._network

    @property
    def warnings(self) -> tuple[Diagnostic, ...]:
        """What looked doubtful when the net was read."""
        return self._warnings

    @property
    def origin(self) -> files.Origin:
        """The files that it was made from, which `save` guards."""
        return self._origin

    @property
    def name(self) -> str:
        return self._network.name

    @property
    def inputs(self) -> tuple[str, ...]:
        return self._network.input_names

    @property
    def outputs(self) -> tuple[str, ...]:
        return self._network.outputs

    @property
    def is_sketch(self) -> bool:
        return self._network.is_sketch

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Net) and self._network == other._network

    def __hash__(self) -> int:
        return hash(self._network)

    def __reduce__(self) -> tuple[Any, ...]:
        return Net, (self._network, self._warnings, self._origin)

    def __repr__(self) -> str:
        shape = "-".join(str(len(column)) for column in self._network.columns)
        return f"<Net {self.name} {shape}{', a sketch' if self.is_sketch else ''}>"

    def _repr_svg_(self) -> str | None:
        with suppress(NetlangError):  # too large to draw
            return self.draw().format("svg")
        return None

    def _repr_pdf_(self) -> bytes | None:
        with suppress(NetlangError):
            return self.draw().bytes("pdf")
        return None

    def get(self, name: str) -> Real | None:
        """A number, by a name that `set` takes: `get("h1.x1")`. An unknown one is None."""
        number = value_of(self._network, name)
        return None if number is None else real(number)

    # Changed copies

    def set(self, values: str | Mapping[str, Any] | None = None, /, **named: Any) -> "Net":
        """With other numbers: `set(w0=-1)`, or `set({"y.bias": 2, "y.x1": 0.5})`."""
        given = {} if values is None else SETTINGS.checked("values", values)
        numbers = read.settings(given) | read.settings(named)
        return Net(settings.with_values(self._network, numbers), self._warnings, self._origin)

    def expect(self, *expectations: str | Sequence[str]) -> "Net":
        """With more expectations, such as `"y = x1 and x2"`."""
        maker, found = Expectations(self._network), list(self._network.expectations)
        for given in expectations:
            for text in [given] if isinstance(given, str) else TEXTS.checked("expect", given):
                found += maker.each(read.expectation(text))
        return Net(replace(self._network, expectations=tuple(found)), self._warnings, self._origin)

    @keywords(GapOptions)
    def fill(self, options: GapOptions) -> "Net":
        """With an activation and a bias for each neuron that leaves them open."""
        bias = None if options.bias is None else read.number(options.bias, spelt("bias"))
        network, remarks = settings.with_gaps_filled(self._network, options.activation, bias)
        return Net(network, self._warnings + remarks, self._origin)

    def unroll(self, steps: int) -> "Net":
        """The ordinary net over so many steps, which share their numbers. `h_2` is h at step 2."""
        steps = whole(1).checked("steps", steps)
        network, remarks = sequences.unrolled_with_notes(self._network, steps)
        # The file's net cannot be had back from the unrolled one, which so may not replace it.
        return Net(network, self._warnings + remarks, self._origin._replace(own=None))

    # Computing

    @property
    def _without_delays(self) -> Network:
        """For each command that knows nothing of time."""
        require_no_delays(self._network)
        return self._network

    @cached_property
    def _by_rows(self) -> RowByRow:
        return RowByRow(self._network)

    @cached_property
    def _engine(self) -> RowByRow | StepByStep:
        return StepByStep(self._network) if self._network.delays else self._by_rows

    def _engine_for(self, input: read.Row) -> RowByRow | StepByStep:
        """A net without delays may be given a sequence too."""
        if sequences.is_sequence(input, self._network):
            return StepByStep(self._network)
        return self._by_rows

    def run(self, input: read.Row) -> Any:
        """The outputs for one row, by name. Exact ones are ints or Fractions, the rest floats.

        A recurrent net takes a sequence of rows, and gives a list with the outputs of each step.
        """
        return self._engine.run(input)

    def evaluate(self, input: read.Row) -> "Outputs | Steps":
        """One row, or a sequence, with every neuron's sum and value. Prints as the outputs."""
        return self._engine_for(input).evaluate(input).made_from(self._origin)

    @keywords(MatrixOptions)
    def trace(self, input: read.Row, options: MatrixOptions) -> "Trace | StepsTrace":
        """As `evaluate`, but prints as the worked solution."""
        return self._engine_for(input).trace(input, options.matrix).made_from(self._origin)

    @keywords(DataTraceOptions)
    def trace_data(self, data: Any, options: DataTraceOptions) -> "DataTrace | StepsTrace":
        """The worked solution for a file or a frame: in matrices, or if recurrent step by step."""
        return self._engine.trace_data(data, options).made_from(self._origin.with_data(data))

    @keywords(ColumnOptions)
    def predict(self, rows: Any, options: ColumnOptions) -> "Array":
        """Rows in, rows out, as float64. A single row gives a single row."""
        from netlang.data.frame import as_rows
        from netlang.data.rows import Gaps

        array = as_rows(rows, self._network, options.columns, Gaps(options.skip_incomplete))
        outputs, ties = self._engine.predict(array if array.ndim == 2 else array[None])
        if ties:
            from netlang.report.ties import counted_notes

            warnings.warn(counted_notes(ties)[0].message, TieWarning, stacklevel=3)
        return outputs if array.ndim == 2 else outputs[0]

    @keywords(ColumnOptions)
    def run_data(self, data: Any, options: ColumnOptions) -> "Predictions":
        """Every row of a file or a frame, as CSV. It is read when saved or printed."""
        return self._engine.run_data(data, options).made_from(self._origin.with_data(data))

    @keywords(TableOptions)
    def table(self, options: TableOptions) -> "Table":
        """The truth table."""
        from netlang.report.table import Table

        return Table(self._by_rows.program, options.all).made_from(self._origin)

    @keywords(CheckOptions)
    def check(self, options: CheckOptions) -> "Check":
        """Test the expectations. True if all hold. An untested sketch is false unless allowed."""
        from netlang.report.check import Check

        if options.against is not None:
            from netlang.marking.marker import against

            marks = against(self._network, options)
            both = self._origin.nets + options.against.origin.nets
            return marks.made_from(self._origin._replace(nets=both))
        if self.is_sketch or not self._network.expectations:
            return Check(self._network, [], options.allow_sketches).made_from(self._origin)
        return self._engine.check(options.time_limit).made_from(self._origin)

    @keywords(DescribeOptions)
    def describe(self, options: DescribeOptions) -> "Description":
        """What the net is: its size, its equations, and the function that it computes."""
        from netlang.report.description import Description

        return Description(self._network, options.matrix).made_from(self._origin)

    # Learning

    @keywords(GradOptions)
    def grad(self, options: GradOptions) -> "Grad":
        """The gradient of the output, or with a target that of the loss. It changes nothing."""
        from netlang.report.asking import asked
        from netlang.report.gradient import Grad

        question, answer = asked(self._without_delays, options)
        return Grad(question, answer, options.trace, options.matrix).made_from(self._origin)

    @keywords(SolveOptions)
    def solve(self, options: SolveOptions) -> "Solution[Net] | Count":
        """Values for the unknowns that meet the expectations, or a proof that there are none."""
        from netlang.api.solving import reported
        from netlang.solver.command import solve_net

        origin = self._origin.with_data(options.data)
        result = reported(solve_net(self._network, options), lambda found: Net(found, (), origin))
        return result.made_from(origin)

    @keywords(TrainOptions)
    def train(self, options: TrainOptions) -> "Training[Net]":
        """Learn from the expectations, or from `data`: a file, a frame or a pair (X, y)."""
        from netlang.api.training import trained

        engine, origin = self._engine, self._origin.with_data(options.data)
        result = trained(engine.train, options, lambda net: Net(engine.trained(net), (), origin))
        return result.made_from(origin)

    # Figures

    @keywords(DrawOptions)
    def draw(self, options: DrawOptions) -> "Figure":
        """The diagram, to `save` as SVG, PNG, PDF, TikZ or DOT."""
        from netlang.diagram.command import draw

        return draw(self._network, options).made_from(self._origin)

    @keywords(PlotOptions)
    def plot(self, options: PlotOptions) -> "Chart":
        """The expected points, the output's regions and the first layer's lines."""
        from netlang.plots.plot import plot

        return plot(self._without_delays, options).made_from(self._origin.with_data(options.data))

    # Writing

    def to_layers(self) -> "Arrays":
        """The weights, biases and activations that `from_layers` takes, a row for each neuron."""
        from netlang.ir.layers import arrays

        return arrays(self._network)

    def convert(self, format: str = "net") -> str:
        """The net as the text of a `.net` or YAML file, or as python, numpy or torch code."""
        format = choose(format, ("net", "yaml", *files.CODE), "text format")
        if format in files.CODE:
            from netlang.write import code

            return code.write(self._by_rows.program, format)
        if format == "yaml":
            from netlang.write.yaml import write
        else:
            from netlang.write.net import write
        return write(self._network)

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

            return document(self, runtime=options.runtime).encode()
        if format != "onnx":
            return self.convert(format).encode()
        files.require("onnx", "writing ONNX")
        from netlang.write.onnx import write

        if self.is_sketch:
            raise cannot_run(self._network)
        return write(self._by_rows.program, options.float32)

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
        format = files.net_format(PATH.checked("path", path), format, WRITTEN)
        saving.guard(self._origin, path, format.lower())
        files.write(path, [self.bytes(format, float32=float32, runtime=runtime)])
