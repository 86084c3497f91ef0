"""What the command line does with each command. Most only read a net, and print the result."""

import glob
import sys
from collections.abc import Iterable
from pathlib import Path

import click

from netlang import files, limits
from netlang.api import WRITTEN, Net
from netlang.cli import console, flags
from netlang.cli.flags import Destination
from netlang.commands import loading, table
from netlang.commands.loading import (
    SAVED,
    ClaimRemark,
    Loaded,
    adjusted,
    all_opened,
    opened,
    sketch,
)
from netlang.document.printer import endings
from netlang.errors import NetlangError, error, note, spelt
from netlang.explain.report import Picture
from netlang.files import name_of
from netlang.formats.opener import Opener
from netlang.options import (
    CheckOptions,
    ConvertOptions,
    DataOptions,
    ExerciseOptions,
    NewOptions,
    NotesOptions,
    PlotOptions,
    ProgressOptions,
    ReadOptions,
    SolveOptions,
    StyleOptions,
    TrainOptions,
    WatchOptions,
)
from netlang.progress import waiting
from netlang.records import Options


def as_usual(
    name: str, file: str, options: Options, reading: ReadOptions, output: Destination
) -> None:
    command, data = table.COMMANDS[name], getattr(options, "data", None)
    net = read_net(file, reading, output, data, reads_claims=command.reads_claims(options))
    with waiting("working"):
        result = command(net.network, options, net.origin)
    console.emit(result, output)


def read_net(
    file: str,
    reading: ReadOptions,
    output: Destination,
    data: str | None = None,
    is_net: bool = False,
    reads_claims: bool = True,
) -> Loaded:
    """A harmful `-o` is refused before the work. `is_net` says that the result is a net."""
    net = opened(Opener(), file, reading)
    guard_output(net, output, data, is_net)
    console.tell([x for x in net.warnings if reads_claims or not isinstance(x, ClaimRemark)])
    return net


def guard_output(net: Loaded, output: Destination, data: str | None, is_net: bool) -> None:
    origin = net.origin.with_data(data)
    if output.path and is_net:
        loading.guard_saving(origin, output.path, output.format)
    elif output.path:
        origin.guard(output.path)


@flags.in_shell(click.Argument(["files"], metavar="FILE...", nargs=-1, required=True))
def check(
    files: tuple[str, ...], options: CheckOptions, reading: ReadOptions, output: Destination
) -> None:
    if options.against is not None:
        from netlang.cli.marking import all_right

        is_right = all_right(_expanded(files), options, reading, output)
        raise click.exceptions.Exit(0 if is_right else 1)
    if output.path or output.format not in (None, "text"):
        raise error("--format and -o are for marks", hint="add --against reference.net")
    status = 0
    for file in _expanded(files):
        try:
            if not _holds(file, options, reading, output.digits):
                status = max(status, 1)
        except NetlangError as fault:
            console.tell(fault.diagnostics)
            status = 2
    raise click.exceptions.Exit(status)


def _expanded(patterns: tuple[str, ...]) -> list[str]:
    """The shells of Windows leave `*.net` to the program."""
    if sys.platform != "win32":
        return list(patterns)
    found = []
    for pattern in patterns:
        is_pattern = "*" in pattern or "?" in pattern
        matches = sorted(glob.glob(pattern)) if is_pattern else []  # noqa: PTH207
        found += matches or [pattern]
    return found


def _holds(file: str, options: CheckOptions, reading: ReadOptions, digits: int) -> bool:
    if reading.net is None:
        nets = all_opened(Opener(), file, reading)
    else:
        nets = [opened(Opener(), file, ReadOptions(net=reading.net, constant=reading.constant))]
    results = []
    for written in nets:
        net = adjusted(written, reading)
        console.tell(net.warnings)
        result = table.check(net.network, options)
        console.tell(result.notes())
        label = f"{name_of(file)} ({net.network.name})" if len(nets) > 1 else name_of(file)
        console.show(f"{result.details(digits)}{label}: {result.summary}")
        results.append(result)
    return all(results)


@flags.in_shell(flags.file(required=False))
def plot(file: str | None, options: PlotOptions, reading: ReadOptions, output: Destination) -> None:
    if file is not None:
        net = read_net(file, reading, output, options.data)
        chart = table.plot(net.network, options, net.origin)
    elif reading.changed():
        raise error(f"{spelt(reading.changed()[0])} needs a net", hint="name its file")
    else:
        chart = table.plot_functions(options)
    console.emit(chart, output)


@flags.in_shell(flags.file(required=False), exercise=ExerciseOptions)
def solve(
    file: str | None,
    exercise: ExerciseOptions,
    options: SolveOptions,
    reading: ReadOptions,
    output: Destination,
) -> None:
    if file is None:
        _refuse(reading.changed() + DataOptions.among(vars(options)).changed(), "needs a FILE")
        result = table.solve_exercise(exercise, options)
    else:
        _refuse(exercise.changed(), "does not go with a FILE, which says that for itself")
        net = read_net(file, reading, output, options.data, is_net=not options.grid)
        result = table.solve(net.network, options, net.origin)
    if output.path and Path(output.path).suffix.lower() in SAVED:
        found = getattr(result, "net", None)
        if found and result:
            Net(found, (), result.origin).save(output.path)
            if options.trace or output.format:
                console.emit(result, output._replace(path=None))
            else:
                console.tell(result.notes())
            return
        output = output._replace(path=None)  # with no proved net, the file stays as it is
    console.emit(result, output)
    raise click.exceptions.Exit(0 if result else 1)


def _refuse(names: list[str], why: str) -> None:
    odd = [name for name in names if name != "activation"]  # which suits a file and a formula
    if odd:
        raise error(f"{spelt(odd[0])} {why}", hint="see 'netlang solve --help'")


@flags.in_shell(flags.file(), pictures=ProgressOptions)
def train(
    file: str,
    options: TrainOptions,
    pictures: ProgressOptions,
    reading: ReadOptions,
    output: Destination,
) -> None:
    """Whatever can be refused is refused before the wait."""
    net = read_net(file, reading, output, options.data, is_net=True)
    origin = net.origin.with_data(options.data).with_data(options.test)
    for path in filter(None, (output.path, pictures.curve, pictures.animate)):
        origin.guard(path, loss=None if path == output.path else "the net")
    saved_as = _saved_format(output, options.trace)
    _check_outputs(net, output, saved_as, options.trace, pictures)
    result = table.train(net.network, options.replace(announce=console.tell), net.origin)

    made: dict[str, Iterable[bytes]] = {}
    saves_trace = saved_as in result.endings.values()
    if output.path and saves_trace:
        made[output.path] = result.pieces(saved_as, output.digits)
    elif output.path and saved_as and result:  # a net that misses its aim replaces no file
        made[output.path] = [Net(result.net).bytes(saved_as)]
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


def _saved_format(output: Destination, has_trace: bool) -> str | None:
    """A file gets the trace if there is one, unless its name is that of a net."""
    if not output.path:
        return None
    if not has_trace or Path(output.path).suffix.lower() in SAVED:
        return files.format_by_ending(output.path, SAVED)
    return output.format or files.format_by_ending(output.path, SAVED | endings(but="json"))


def _check_outputs(
    net: Loaded,
    output: Destination,
    saved_as: str | None,
    has_trace: bool,
    pictures: ProgressOptions,
) -> None:
    if pictures.curve:
        files.format_by_ending(pictures.curve, Picture.endings, "")
    if output.format not in (None, "text") and not has_trace:
        raise error(f"only the trace comes as {output.format}", hint="add --trace")
    if pictures.animate:
        from netlang.figures.plots.learning import check_animates

        files.format_by_ending(pictures.animate, {".gif": "gif"}, "")
        check_animates(net.network)
    if saved_as == "onnx":
        files.require("onnx", "writing ONNX")
    for path in (output.path, pictures.curve, pictures.animate):
        if path and not Path(path).parent.is_dir():
            raise error(f"cannot write '{path}': its folder does not exist", hint="make it first")
    if saved_as in ("net", "yaml") or not (output.path or has_trace):
        from netlang.learn.recipe import check_fits_text

        check_fits_text(net.network)


@flags.only_in_shell(
    "Write a net", click.Argument(["shape"]), options=NewOptions, formats="net yaml"
)
def new(shape: str, options: NewOptions, output: Destination) -> None:
    """Start a sketch with layers of these sizes, such as 2-2-1."""
    _emit([sketch(shape, options)], ConvertOptions(), output)


@flags.only_in_shell(
    "Write a net",
    flags.file(required=False),
    options=ConvertOptions,
    reading=ReadOptions,
    formats="net yaml onnx html python numpy torch",
)
def convert(
    file: str | None, options: ConvertOptions, reading: ReadOptions, output: Destination
) -> None:
    """Write the file's nets in another format, or as code, or as a live page.

    With no FILE, --format html gives a playground with examples.
    """
    if file is None:
        _playground(options, reading, output)
        return
    opener = Opener()
    is_page = _format(output) == "html"
    if reading.net is None and not is_page:
        *others, last = all_opened(opener, file, reading)
        nets = [*others, adjusted(last, reading)]
    else:
        nets = [opened(opener, file, reading)]
    guard_output(nets[-1], output, data=None, is_net=True)
    console.tell(warning for net in nets for warning in net.warnings)
    if is_page:
        _page(nets[0], file, opener, reading, options, output)
    else:
        _emit(nets, options, output)


def _format(output: Destination) -> str:
    if output.path:
        return files.net_format(output.path, output.format, WRITTEN)
    return output.format or "net"


def _playground(options: ConvertOptions, reading: ReadOptions, output: Destination) -> None:
    if _format(output) != "html" or reading.changed():
        raise click.MissingParameter(ctx=click.get_current_context(), param=flags.file())
    from netlang.page.standalone import playground

    options.refuse_unless_for("html")
    _write(playground(options.runtime).encode(), output)


def _page(
    net: Loaded,
    file: str,
    opener: Opener,
    reading: ReadOptions,
    options: ConvertOptions,
    output: Destination,
) -> None:
    from netlang.page.standalone import document

    options.refuse_unless_for("html")
    has_text = file != "-" and not file.lower().endswith(".onnx")
    source = files.read_source(file) if has_text else None
    _write(document(net.network, source, opener, reading, options.runtime).encode(), output)


def _emit(nets: list[Loaded], options: ConvertOptions, output: Destination) -> None:
    format = _format(output)
    if format not in ("net", "yaml") and len(nets) > 1:
        kind = "an ONNX file" if format == "onnx" else "the code"
        message = f"{kind} holds one net, so this is the last, '{nets[-1].network.name}'"
        console.tell([note(message, hint="pick another with --net")])
        nets = nets[-1:]
    between = b"---\n" if format == "yaml" else b"\n"
    content = between.join(Net(*net).bytes(format, **vars(options)) for net in nets)
    if len(nets) > 1:
        limits.TEXT.check(len(content))
        from netlang.language.writer import check_together

        check_together([net.network for net in nets])
    _write(content, output)


def _write(content: bytes, output: Destination) -> None:
    if output.path:
        files.write(output.path, [content])
    else:
        console.refuse_binary(_format(output))
        console.write([content])


@flags.only_in_shell(
    "Teach",
    click.Argument(["file"], metavar="IN.md"),
    click.Option(
        ["-o", "--output"],
        metavar="OUT.md",
        required=True,
        help="Figures go in OUT-figures beside it.",
    ),
    options=NotesOptions,
)
def notes(file: str, output: str, options: NotesOptions) -> None:
    """Turn a Markdown file's netlang blocks into figures and tables."""
    from netlang.notes.markdown import build

    if output == "-":
        raise error("the figures need a folder", hint="give -o a file's name")
    console.tell(build(file, output, **vars(options)))


@flags.only_in_shell("Teach", flags.file(), options=WatchOptions, reading=ReadOptions)
def watch(file: str, options: WatchOptions, reading: ReadOptions) -> None:
    """Serve a live page that follows the file as it is saved."""
    import threading
    import webbrowser

    from netlang.page.server import Server
    from netlang.page.watcher import Watcher

    if file == "-":
        raise error("standard input cannot be watched", hint="give a file's name")
    with files.opened(file):  # a file that is not there is a slip, and not worth a page
        pass
    # With no --theme, the page follows the viewer's.
    source = click.get_current_context().get_parameter_source("theme")
    theme = options.theme if source is click.core.ParameterSource.COMMANDLINE else None
    server = Server(Watcher(file, reading, StyleOptions.among(vars(options))), options.port, theme)
    console.show(f"{file} is live at {server.url}  (Ctrl-C stops)", err=True)
    if options.open:
        threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
    server.run()
