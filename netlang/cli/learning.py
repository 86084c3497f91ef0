"""`solve` and `train`."""

from pathlib import Path
from typing import Any

import click

from netlang import files
from netlang.api.net import SAVED, Net
from netlang.cli import console, options
from netlang.errors import error
from netlang.report.base import Picture


@click.command()
@click.argument("file", required=False)
@click.option("--formula", metavar="TEXT", help='In place of FILE: "x1 and not x2".')
@click.option("--table", metavar="BITS", help="In place of FILE: 0110, with ? for an open row.")
@click.option(
    "--bipolar", is_flag=True, help="For a formula or table: inputs of −1 and 1, and sign."
)
@click.option("--no-bias", is_flag=True, help="For a formula or table: the neuron has no bias.")
@click.option("--hidden", metavar="N|auto", help="Add a hidden layer; auto finds the smallest.")
@click.option("--max-weight", default=16, show_default=True, help="Bounds a hidden layer's search.")
@click.option(
    "--time-limit", metavar="SECONDS", default=60.0, show_default=True, help="For the search."
)
@click.option("--grid", metavar="FIRST:LAST:STEP", help="Count the settings on a grid that work.")
@options.data
@options.formats("text", "json", "markdown", "latex")
@options.output
@options.adjustments
def solve(file: str | None, output: str | None, format: str | None, **how: Any) -> None:
    """Find the unknown weights, or prove that there are none."""
    from netlang.api import solving

    reading = {name: how.pop(name) for name in options.LOADING}
    exercise = {name: how.pop(name) for name in ("formula", "table", "bipolar", "no_bias")}
    if file is None:
        activation = reading.pop("activation")
        data = ("data", "target", "columns", "skip_incomplete")
        _refuse(reading | {name: how.pop(name, None) for name in data}, "needs a FILE")
        result = solving.solve(activation=activation, **exercise, **how)
    else:
        _refuse(exercise, "does not go with a FILE, which says that for itself")
        net = options.loaded(file, {**reading, **how, "output": output, "format": format})
        result = net.solve(**how)
    if output and Path(output).suffix.lower() in SAVED and not format:
        if found := getattr(result, "net", None):
            found.save(output)
            return console.tell(result.notes())
        output = None  # a proof is no net, so the file stays as it is
    console.emit(result, output, format)
    raise click.exceptions.Exit(0 if result else 1)


def _refuse(given: dict[str, Any], why: str) -> None:
    if names := [name for name, value in given.items() if value]:
        raise error(f"--{names[0].replace('_', '-')} {why}", hint="see 'netlang solve --help'")


@click.command()
@options.reads_a_net
@options.data
@click.option("--rate", metavar="NUMBER", help="The learning rate η; by default suited to the net.")
@click.option("--steps", type=int, help="Make exactly this many updates.")
@click.option("--epochs", type=int, help="Go through the rows exactly this often.")
@click.option(
    "--freeze",
    metavar="NAME,…",
    default="",
    help="Hold biases, weights, a neuron, a layer or a number.",
)
@click.option("--seed", default=0, show_default=True, help="For unknowns, shuffling and --test.")
@options.choice("--update", ["error", "target"], "Perceptron rule: w += η(t − o)x, or w += ηtx.")
@options.choice(
    "--loss", ["squared", "cross-entropy"], "By default cross-entropy only for softmax."
)
@click.option("--momentum", type=float, help="The share of each update that goes into the next.")
@click.option("--batch", type=int, help="Update by the mean gradient of this many rows.")
@click.option("--shuffle/--no-shuffle", default=None, help="By default only --data is shuffled.")
@click.option(
    "--test", type=float, metavar="SHARE", help="Hold out this share of --data, and score on it."
)
@click.option("--scale", is_flag=True, help="Standardise the inputs; the net still takes raw ones.")
@click.option("--trace", is_flag=True, help="Print the worked solution in place of the net.")
@click.option("--curve", metavar="PATH", help="Plot the loss: .svg, .png or .pdf.")
@click.option("--animate", metavar="PATH", help="Film the boundary moving: .gif.")
@options.theme
@options.formats("text", "markdown", "latex", "csv")
@options.digits
@options.output
def train(
    net: Net,
    curve: str | None,
    animate: str | None,
    theme: str,
    output: str | None,
    format: str | None,
    digits: int,
    **how: Any,
) -> None:
    """Learn the weights, by the perceptron rule or by backpropagation."""
    from netlang.api.training import Training, check_fits_text

    # Whatever can be refused is refused before the wait.
    endings = {**SAVED, **(Training.endings if how["trace"] else {})}
    is_for_trace = output and how["trace"] and Path(output).suffix.lower() not in SAVED
    kind = format if is_for_trace and format else output and files.format_by_ending(output, endings)
    curve_kind = curve and files.format_by_ending(curve, Picture.endings, "")
    if format not in (None, "text") and not how["trace"]:
        raise error(f"only the trace comes as {format}", hint="add --trace")
    if animate:
        from netlang.plot.learning import check_animates

        files.format_by_ending(animate, {".gif": "gif"}, "")
        check_animates(net.network)
    if kind == "onnx":
        files.require("onnx", "writing ONNX")
    for path in (output, curve, animate):
        if path and not Path(path).parent.is_dir():
            raise error(f"cannot write '{path}': its folder does not exist", hint="make it first")
    if kind in ("net", "yaml") or not (output or how["trace"]):
        check_fits_text(net.network)
    result = net.train(announce=console.tell, **how)
    if not result and not is_for_trace:
        output = None  # a net that misses its aim replaces no file
    made = {}
    if output and kind:
        made[output] = result.pieces(kind, digits) if is_for_trace else [result.net.bytes(kind)]
    if curve:
        made[curve] = result.curve(theme).pieces(curve_kind)
    if animate:
        made[animate] = result.animation(theme).pieces()
    files.write_all(made)
    if not output or (how["trace"] and not is_for_trace):
        console.write(result.pieces(format, digits))
    console.tell(result.notes())
    raise click.exceptions.Exit(0 if result else 1)
