"""`notes` and `watch`."""

import click

from netlang import files
from netlang.cli import console, flags
from netlang.errors import error
from netlang.options.drawing import StyleOptions
from netlang.options.reading import ReadOptions
from netlang.options.teaching import NotesOptions, WatchOptions

_FIGURES = "Figures go in OUT-figures beside it."


@flags.command(
    click.Argument(["file"], metavar="IN.md"),
    click.Option(["-o", "--output"], metavar="OUT.md", required=True, help=_FIGURES),
    options=NotesOptions,
)
def notes(file: str, output: str, options: NotesOptions) -> None:
    """Turn a Markdown file's netlang blocks into figures and tables."""
    from netlang.notes.markdown import build

    if output == "-":
        raise error("the figures need a folder", hint="give -o a file's name")
    console.tell(build(file, output, **vars(options)))


@flags.command(flags.file(), options=WatchOptions, reading=ReadOptions)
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
