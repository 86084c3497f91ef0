"""The options that several commands share."""

from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any

import click

from netlang.api.loading import opened
from netlang.api.net import Net
from netlang.cli import console, overwriting
from netlang.read.formats import Opener

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]

_ADJUSTMENTS = (
    click.option("--net", metavar="NAME", help="Which net of the file to use."),
    click.option(
        "--set",
        metavar="NAME=VALUE,…",
        multiple=True,
        callback=lambda _context, _option, texts: ",".join(texts),
        help="Give or override numbers: w0=-0.8,h1.bias=2,y.x1=0.5.",
    ),
    click.option(
        "--expect", metavar="TEXT", multiple=True, help='Add an expectation: "y = x1 and x2".'
    ),
    click.option("--activation", metavar="NAME", help="The activation of neurons that have none."),
    click.option("--bias", metavar="NUMBER", help="The value of biases that are left open."),
    click.option(
        "--constant", metavar="NAME,…", default="", help="Nodes of a DOT drawing that are always 1."
    ),
)
LOADING = ("net", "set", "expect", "activation", "bias", "constant")


def adjustments(command: Command) -> Command:
    for option in reversed(_ADJUSTMENTS):
        command = option(command)
    return command


def reads_a_net(command: Command) -> Command:
    """Gives the command its FILE and the options for reading it, and hands it the net."""

    @wraps(command)
    def loading(file: str, **options: Any) -> None:
        command(loaded(file, options), **options)

    loading.__dict__["__click_params__"] = []
    decorated = adjustments(loading)
    loading.__dict__["__click_params__"] += command.__dict__.get("__click_params__", [])
    return click.argument("file")(decorated)


def loaded(file: str, options: dict[str, Any]) -> Net:
    """The command's net. The options for reading it are taken out of `options`."""
    opener = Opener()
    net = opened(opener, file, **{name: options.pop(name) for name in LOADING})
    overwriting.guard(file, opener, options)
    console.tell(net.warnings)
    return net


def choice(name: str, choices: Iterable[str], help: str, **more: Any) -> Decorator:
    return click.option(
        name, type=click.Choice(list(choices), case_sensitive=False), help=help, **more
    )


def input(help: str) -> Decorator:
    """Given twice, the values add up to one row, and so none is dropped unseen."""
    joined = lambda _context, _option, texts: ",".join(texts) if texts else None  # noqa: E731
    return click.option("--input", metavar="ROW", multiple=True, callback=joined, help=help)


def formats(*names: str) -> Decorator:
    return choice("--format", names, f"By default {names[0]}, or what the ending of -o says.")


output = click.option(
    "-o",
    "--output",
    metavar="PATH",
    callback=lambda _context, _option, path: None if path == "-" else path,
    help="Write to this file.",
)
digits = click.option(
    "--digits", default=4, show_default=True, help="Decimal places of rounded values."
)
text_formats = formats("text", "json", "csv", "markdown", "latex")
theme = choice("--theme", ["light", "dark", "print"], "print is black and white.", default="light")


skip_incomplete = click.option(
    "--skip-incomplete", is_flag=True, help="Leave out the rows of --data that lack a value."
)


def data(command: Command) -> Command:
    command = skip_incomplete(command)
    for name, value, help in reversed(
        (
            ("--data", "PATH", "Take the rows from a data file, not from the expectations."),
            ("--target", "NAME,…", "Its column of classes or numbers."),
            ("--columns", "NAME,…", "Its columns that hold the inputs."),
        )
    ):
        command = click.option(name, metavar=value, help=help)(command)
    return command


style = choice(
    "--style", ["layers", "perceptron"], "perceptron draws Σ and a box.", default="layers"
)
