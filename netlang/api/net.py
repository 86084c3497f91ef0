"""`Net`, the public face of a net. Each command is one of its methods."""

import builtins
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from netlang import files
from netlang.api.arguments import checked, typed
from netlang.batch.program import Program
from netlang.builder import settings
from netlang.builder.expectations import Expectations
from netlang.data.row import read_row
from netlang.errors import Diagnostic, NetlangError, TieWarning, choose, error
from netlang.interpreter.forward import Evaluation, forward
from netlang.ir.complete import CompleteNet, complete
from netlang.ir.network import Network
from netlang.ir.sketch import cannot_run
from netlang.maths.arithmetic import Real
from netlang.progress import waiting
from netlang.read import options
from netlang.report.row import Outputs, Trace

# What needs NumPy or a drawing library is imported where it is used, so that `run` starts quickly.
if TYPE_CHECKING:
    from netlang.api.training import Training
    from netlang.batch.arrays import Array
    from netlang.batch.predict import Predictor
    from netlang.data.columns import Names
    from netlang.data.dataset import Data, Dataset
    from netlang.diagram.figure import Figure
    from netlang.plot.chart import Chart
    from netlang.report.check import Check
    from netlang.report.predictions import Predictions
    from netlang.report.solution import Count, Solution
    from netlang.report.table import Table

SAVED = {".net": "net", ".yaml": "yaml", ".yml": "yaml", ".onnx": "onnx"}


class Net:
    """An immutable net. Get one from `load`, `loads`, `new` or `from_layers`."""

    def __init__(self, network: Network, warnings: Sequence[Diagnostic] = ()) -> None:
        self._network, self._warnings = network, tuple(warnings)

    @property
    def network(self) -> Network:
        """The IR."""
        return self._network

    @property
    def warnings(self) -> tuple[Diagnostic, ...]:
        """What looked doubtful when the net was read."""
        return self._warnings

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
        return Net, (self._network, self._warnings)

    def __repr__(self) -> str:
        shape = "-".join(str(len(column)) for column in self._network.columns)
        return f"<Net {self.name} {shape}{', a sketch' * self.is_sketch}>"

    def _repr_svg_(self) -> str | None:
        with suppress(NetlangError):  # too large to draw
            return self.draw().format("svg")
        return None

    # Changed copies

    @typed
    def set(self, values: str | Mapping[str, Any] = {}, /, **named: Any) -> "Net":
        """With other numbers: `set(w0=-1)`, or `set({"y.bias": 2, "y.x1": 0.5})`."""
        numbers = options.settings(values) | options.settings(named)
        return Net(settings.with_values(self._network, numbers), self._warnings)

    def expect(self, *expectations: str | Sequence[str]) -> "Net":
        """With more expectations, such as `"y = x1 and x2"`."""
        maker = Expectations(self._network)
        texts: list[str] = []
        for given in expectations:
            texts += [given] if isinstance(given, str) else checked("expect", given)
        added = tuple(maker.build(options.expectation(text)) for text in texts)
        return Net(
            replace(self._network, expectations=self._network.expectations + added), self._warnings
        )

    @typed
    def fill(self, *, activation: str | None = None, bias: Any = None) -> "Net":
        """With an activation and a bias for each neuron that leaves them open."""
        number = None if bias is None else options.number(bias, "--bias")
        network, remarks = settings.with_gaps_filled(self._network, activation, number)
        return Net(network, self._warnings + remarks)

    # Computing

    @cached_property
    def _complete(self) -> CompleteNet:
        return complete(self._network)

    @cached_property
    def _program(self) -> Program:
        with waiting("preparing"):
            return Program(self._network)

    @cached_property
    def _predictor(self) -> "Predictor":
        from netlang.batch.predict import Predictor

        return Predictor(self._network, lambda: self._program)

    def run(self, input: options.Row) -> dict[str, Real]:
        """The outputs for one row, by name. Exact ones are ints or Fractions, the rest floats."""
        return self._evaluation(input).outputs

    def evaluate(self, input: options.Row) -> Outputs:
        """One row with every neuron's sum and value. Prints as the outputs."""
        return Outputs(self._evaluation(input))

    def trace(self, input: options.Row) -> Trace:
        """As `evaluate`, but prints as the worked solution."""
        return Trace(self._evaluation(input))

    def _evaluation(self, input: options.Row) -> Evaluation:
        return forward(self._complete, read_row(input, self._network))

    def predict(
        self, rows: Any, *, columns: "Names" = None, skip_incomplete: bool = False
    ) -> "Array":
        """Rows in, rows out, as float64. A single row gives a single row."""
        from netlang.data.frame import as_rows
        from netlang.data.rows import Gaps

        array = as_rows(rows, self._network, columns, Gaps(skip_incomplete))
        outputs, ties = self._predictor.predict(array if array.ndim == 2 else array[None])
        if ties:
            from netlang.report.predictions import tie_notes

            warnings.warn(tie_notes(self._predictor, ties)[0].message, TieWarning, stacklevel=3)
        return outputs if array.ndim == 2 else outputs[0]

    @typed
    def run_data(
        self, data: "Data", *, columns: "Names" = None, skip_incomplete: bool = False
    ) -> "Predictions":
        """Every row of a file or a frame, as CSV. It is read when saved or printed."""
        from netlang.report.predictions import Predictions

        return Predictions(self._predictor, data, columns, skip_incomplete)

    @typed
    def table(self, *, all: bool = False) -> "Table":
        """The truth table. `all` adds the hidden neurons."""
        from netlang.report.table import Table

        return Table(self._program, all)

    @typed
    def check(self, *, allow_sketches: bool = False) -> "Check":
        """Test the expectations. True if all hold. An untested sketch is false unless allowed."""
        from netlang.report.check import Check

        if self.is_sketch or not self._network.expectations:
            return Check(self._network, [], [], allow_sketches)
        from netlang.batch.check import check

        return Check(self._network, check(self._program), self._program.notes)

    # Learning

    @typed
    def solve(
        self,
        *,
        hidden: int | str | None = None,
        max_weight: int = 16,
        time_limit: float = 60,
        grid: str | None = None,
        data: "Data | None" = None,
        target: "Names" = None,
        columns: "Names" = None,
        skip_incomplete: bool = False,
    ) -> "Solution | Count":
        """Values for the unknowns that meet the expectations, or a proof that there are none."""
        from netlang.api.solving import solved

        rows = self._dataset(data, target, columns, skip_incomplete)
        network = rows.labelled(self._network) if rows else self._network
        found = solved(network, rows and rows.examples(), hidden, max_weight, time_limit, grid)
        return found.noting(rows.notes if rows else ())

    def _dataset(
        self, data: "Data", target: "Names", columns: "Names", skip_incomplete: bool
    ) -> "Dataset | None":
        from netlang.data.dataset import dataset

        if data is None and target is None and columns is None and not skip_incomplete:
            return None
        return dataset(self._network, data, target, columns, skip_incomplete)

    @typed
    def train(
        self,
        *,
        data: "Data | None" = None,
        target: "Names" = None,
        columns: "Names" = None,
        skip_incomplete: bool = False,
        rate: Any = None,
        steps: int | None = None,
        epochs: int | None = None,
        freeze: str | Sequence[str] = (),
        seed: int = 0,
        update: str | None = None,
        loss: str | None = None,
        momentum: float | None = None,
        batch: int | None = None,
        shuffle: bool | None = None,
        test: float | None = None,
        scale: bool = False,
        trace: bool = False,
        announce: Callable[[Sequence[Diagnostic]], object] | None = None,
    ) -> "Training":
        """Learn from the expectations, or from `data`: a file, a frame or a pair (X, y).

        `announce` is told how the data was read and how training will go, before it starts.
        """
        given = {name: value for name, value in locals().items() if name != "self"}
        from netlang.api.training import train

        return train(self._network, **given)

    # Figures

    def draw(
        self,
        *,
        input: options.Row | None = None,
        upto: str | None = None,
        style: str = "layers",
        show_bias: str | None = None,
        show_weights: str | None = None,
        direction: str = "right",
        theme: str = "light",
        focus: str | None = None,
        max_neurons: int | None = None,
        digits: int = 3,
        standalone: bool = False,
    ) -> "Figure":
        """The diagram, to `save` as SVG, PNG, PDF, TikZ or DOT.

        `upto="input"` shows the row `input` without what the net makes of it.
        """
        from netlang.diagram.diagram import Options
        from netlang.diagram.figure import draw
        from netlang.diagram.working import working

        looks = Options(
            style, show_bias, show_weights, direction, theme, focus, max_neurons, digits
        )
        values = None if input is None else read_row(input, self._network)
        return draw(self._network, looks, working(self._network, values, upto), standalone)

    @typed
    def plot(
        self,
        *,
        axes: str | Sequence[str] | None = None,
        at: str | Mapping[str, Any] | None = None,
        space: str = "input",
        neuron: str | None = None,
        theme: str = "light",
        data: "Data | None" = None,
        target: "Names" = None,
        columns: "Names" = None,
        skip_incomplete: bool = False,
    ) -> "Chart":
        """The expected points, the output's regions and the first layer's lines."""
        from netlang.api.plotting import plotted

        rows = self._dataset(data, target, columns, skip_incomplete)
        return plotted(self._network, rows, axes, at, space, neuron, theme)

    # Writing

    @typed
    def convert(self, format: str = "net") -> str:
        """The net as the text of a `.net` or YAML file."""
        if choose(format, ("net", "yaml"), "text format") == "yaml":
            from netlang.write.yaml import write
        else:
            from netlang.write.net import write
        return write(self._network)

    @waiting("writing")
    @typed
    def bytes(self, format: str = "net", *, float32: bool = False) -> builtins.bytes:
        """The content of a `.net`, YAML or ONNX file."""
        if choose(format, list(dict.fromkeys(SAVED.values())), "format") != "onnx":
            if float32:
                raise error("--float32 is for ONNX", hint="the other formats keep numbers exact")
            return self.convert(format).encode()
        files.require("onnx", "writing ONNX")
        from netlang.write.onnx import write

        if self.is_sketch:
            raise cannot_run(self._network)
        return write(self._network, float32)

    @typed
    def save(
        self, path: files.PathLike, format: str | None = None, *, float32: bool = False
    ) -> None:
        """Write the net to a file, in the format that its ending names."""
        files.write(path, [self.bytes(files.net_format(path, format, SAVED), float32=float32)])
