"""`train`. Whatever can be refused is refused before the wait."""

from collections.abc import Iterable
from pathlib import Path

import click

from netlang import files
from netlang.api.net import SAVED, Net
from netlang.api.training import Training
from netlang.cli import console, flags
from netlang.cli.flags import Output
from netlang.cli.opening import read_net
from netlang.document.printable import format_names
from netlang.errors import error
from netlang.options.reading import ReadOptions
from netlang.options.training import ProgressOptions, TrainOptions
from netlang.report.base import Picture
from netlang.training.suitability import check_fits_text


@flags.command(
    flags.file(),
    options=TrainOptions,
    pictures=ProgressOptions,
    reading=ReadOptions,
    rounds=True,
    formats=format_names(but="json"),
)
def train(
    file: str,
    options: TrainOptions,
    pictures: ProgressOptions,
    reading: ReadOptions,
    output: Output,
) -> None:
    """Learn the weights, by the perceptron rule or by backpropagation."""
    net = read_net(file, reading, output, options.data, is_net=True)
    saved_as = _saved_format(output, options.trace)
    _check_outputs(net, output, saved_as, options.trace, pictures)
    result = net.train(**vars(options.replace(announce=console.tell)))

    made: dict[str, Iterable[bytes]] = {}
    saves_trace = saved_as in Training.endings.values()
    if output.path and saves_trace:
        made[output.path] = result.pieces(saved_as, output.digits)
    elif output.path and saved_as and result:  # a net that misses its aim replaces no file
        made[output.path] = [result.net.bytes(saved_as)]
    if pictures.curve:
        format = files.format_by_ending(pictures.curve, Picture.endings, "")
        made[pictures.curve] = result.curve(pictures.theme).pieces(format)
    if pictures.animate:
        made[pictures.animate] = result.animation(pictures.theme).pieces()
    files.write_all(made)
    if output.path not in made or (options.trace and not saves_trace):
        console.write(result.pieces(output.format, output.digits))
    console.tell(result.notes())
    raise click.exceptions.Exit(0 if result else 1)


def _saved_format(output: Output, has_trace: bool) -> str | None:
    """A file gets the trace if there is one, unless its name is that of a net."""
    if not output.path:
        return None
    if not has_trace or Path(output.path).suffix.lower() in SAVED:
        return files.format_by_ending(output.path, SAVED)
    return output.format or files.format_by_ending(output.path, {**SAVED, **Training.endings})


def _check_outputs(
    net: Net, output: Output, saved_as: str | None, has_trace: bool, pictures: ProgressOptions
) -> None:
    if pictures.curve:
        files.format_by_ending(pictures.curve, Picture.endings, "")
    if output.format not in (None, "text") and not has_trace:
        raise error(f"only the trace comes as {output.format}", hint="add --trace")
    if pictures.animate:
        from netlang.plots.learning import check_animates

        files.format_by_ending(pictures.animate, {".gif": "gif"}, "")
        check_animates(net.network)
    if saved_as == "onnx":
        files.require("onnx", "writing ONNX")
    for path in (output.path, pictures.curve, pictures.animate):
        if path and not Path(path).parent.is_dir():
            raise error(f"cannot write '{path}': its folder does not exist", hint="make it first")
    if saved_as in ("net", "yaml") or not (output.path or has_trace):
        check_fits_text(net.network)
