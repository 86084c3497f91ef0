"""`convert` and `new`."""

import click

from netlang import files, limits
from netlang.api import loading
from netlang.api.net import WRITTEN, Net
from netlang.cli import console, flags
from netlang.cli.flags import Output
from netlang.cli.opening import guard
from netlang.errors import note
from netlang.options.reading import NewOptions, ReadOptions
from netlang.options.writing import ConvertOptions
from netlang.read.formats import Opener
from netlang.write.equations import check_together


@flags.command(
    flags.file(required=False),
    options=ConvertOptions,
    reading=ReadOptions,
    formats="net yaml onnx html python numpy torch",
)
def convert(
    file: str | None, options: ConvertOptions, reading: ReadOptions, output: Output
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
        *others, last = loading.all_opened(opener, file, reading)
        nets = [*others, loading.adjusted(last, reading)]
    else:
        nets = [loading.opened(opener, file, reading)]
    guard(nets[-1], output, data=None, is_net=True)
    console.tell(warning for net in nets for warning in net.warnings)
    if is_page:
        _page(nets[0], file, opener, reading, options, output)
    else:
        _emit(nets, options, output)


@flags.command(click.Argument(["shape"]), options=NewOptions, formats="net yaml")
def new(shape: str, options: NewOptions, output: Output) -> None:
    """Start a sketch with layers of these sizes, such as 2-2-1."""
    _emit([loading.new(shape, **vars(options))], ConvertOptions(), output)


def _format(output: Output) -> str:
    if output.path:
        return files.net_format(output.path, output.format, WRITTEN)
    return output.format or "net"


def _playground(options: ConvertOptions, reading: ReadOptions, output: Output) -> None:
    if _format(output) != "html" or reading.changed():
        raise click.MissingParameter(ctx=click.get_current_context(), param=flags.file())
    from netlang.page.standalone import playground

    options.refuse_unless_for("html")
    _write(playground(options.runtime).encode(), output)


def _page(
    net: Net,
    file: str,
    opener: Opener,
    reading: ReadOptions,
    options: ConvertOptions,
    output: Output,
) -> None:
    from netlang.page.standalone import document

    options.refuse_unless_for("html")
    has_text = file != "-" and not file.lower().endswith(".onnx")
    source = files.read_source(file) if has_text else None
    _write(document(net, source, opener, reading, options.runtime).encode(), output)


def _emit(nets: list[Net], options: ConvertOptions, output: Output) -> None:
    format = _format(output)
    if format not in ("net", "yaml") and len(nets) > 1:
        kind = "an ONNX file" if format == "onnx" else "the code"
        message = f"{kind} holds one net, so this is the last, '{nets[-1].name}'"
        console.tell([note(message, hint="pick another with --net")])
        nets = nets[-1:]
    between = b"---\n" if format == "yaml" else b"\n"
    content = between.join(net.bytes(format, **vars(options)) for net in nets)
    if len(nets) > 1:
        limits.TEXT.check(len(content))
        check_together([net.network for net in nets])
    _write(content, output)


def _write(content: bytes, output: Output) -> None:
    if output.path:
        files.write(output.path, [content])
    else:
        console.refuse_binary(_format(output))
        console.write([content])
