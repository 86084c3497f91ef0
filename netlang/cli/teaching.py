"""`notes` and `watch`."""

from typing import Any

import click

from netlang import files
from netlang.api import loading
from netlang.cli import console, options
from netlang.errors import error


@click.command()
@click.argument("file", metavar="IN.md")
@click.option(
    "-o", "--output", metavar="OUT.md", required=True, help="Figures go in OUT-figures beside it."
)
@click.option("--solutions", is_flag=True, help="Add what the blocks list under 'solution'.")
@options.choice(
    "--images", ["svg", "png", "pdf"], "The figures' format; by default svg.", default="svg"
)
@click.option(
    "--root", metavar="FOLDER", help="Blocks read no file outside it; by default that of IN.md."
)
def notes(file: str, output: str, **how: Any) -> None:
    """Turn a Markdown file's netlang blocks into figures and tables."""
    from netlang.notes.markdown import build

    if output == "-":
        raise error("the figures need a folder", hint="give -o a file's name")
    console.tell(build(file, output, **how))


@click.command()
@click.argument("file")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, any free one.")
@click.option("--open/--no-open", default=True, help="Whether to open the page in a browser.")
@options.style
@options.theme
@options.adjustments
def watch(file: str, port: int, open: bool, style: str, theme: str, **reading: Any) -> None:
    """Serve a live page that follows the file as it is saved."""
    import threading
    import webbrowser

    from netlang.page.server import Server, Watcher

    if file == "-":
        raise error("standard input cannot be watched", hint="give a file's name")
    with files.opened(file):  # a file that is not there is a slip, and not worth a page
        pass
    server = Server(
        Watcher(
            lambda opener: loading.opened(opener, file, **reading), {"style": style, "theme": theme}
        ),
        port,
    )
    console.show(f"{file} is live at {server.url}  (Ctrl-C stops)", err=True)
    if open:
        threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
    server.run()
