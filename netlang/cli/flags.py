"""A command's flags, from its records of options; and the flags that say where a result goes."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import click

from netlang.commands.table import COMMANDS
from netlang.errors import dashed, error, listing
from netlang.options import ReadOptions, RoundingOptions
from netlang.records import FLAG, TEXTS, Option, Options, choice


class Destination(NamedTuple):
    path: str | None  # None is standard output
    format: str | None
    digits: int


class _Command(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Its own options stand apart from the many that all commands share."""
        sections: dict[str, list[tuple[str, str]]] = {
            "Options": [],
            "The net": [],
            "Output": [],
        }
        for parameter in self.get_params(ctx):
            row = parameter.get_help_record(ctx)
            if row and isinstance(parameter, click.Option):
                sections[self._section(str(parameter.name))].append(row)
        for title, rows in sections.items():
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows, col_max=24)

    def _section(self, name: str) -> str:
        if name in ("digits", "format", "output"):
            return "Output"
        reads_net = any(parameter.name == "net" for parameter in self.params)
        return "The net" if reads_net and name in ReadOptions.declared else "Options"


class Shell(NamedTuple):
    """A command as it is typed. Its function gets each record under its keyword."""

    function: Callable[..., None]
    group: str
    help: str
    arguments: tuple[click.Parameter, ...]
    records: dict[str, type[Options]]
    formats: str = ""  # with some, the function also gets an `output`
    rounds: bool = False


OWN: dict[str, Shell] = {}  # the commands for which the shell has a function of its own


def from_table(
    name: str, function: Callable[..., None], *arguments: click.Parameter, **more: type[Options]
) -> Shell:
    found = COMMANDS[name]
    records = more | {"options": found.options, "reading": ReadOptions}
    help = str(found.compute.__doc__)
    return Shell(function, found.group, help, arguments, records, found.formats, found.rounds)


def in_shell(*arguments: click.Parameter, **more: type[Options]) -> Callable[[Any], None]:
    """For a command of the table that takes other files or options here."""

    def enter(function: Callable[..., None]) -> None:
        OWN[function.__name__] = from_table(function.__name__, function, *arguments, **more)

    return enter


def only_in_shell(
    group: str, *arguments: click.Parameter, formats: str = "", **records: type[Options]
) -> Callable[[Any], None]:
    def enter(function: Callable[..., None]) -> None:
        help = str(function.__doc__)
        OWN[function.__name__] = Shell(function, group, help, arguments, records, formats)

    return enter


def as_click(name: str, shell: Shell) -> click.Command:
    rounding = RoundingOptions if shell.rounds else Options
    flags = {
        name: _flag(name, option)
        for record in (*shell.records.values(), rounding)
        for name, option in record.offered_in("shell").items()
    }

    def call(**given: Any) -> None:
        values = {str(each.name): given[str(each.name)] for each in shell.arguments}
        values |= {name: _read(record, given) for name, record in shell.records.items()}
        if shell.formats:
            values["output"] = _output(given, shell.formats, _read(rounding, given))
        shell.function(**values)

    parameters = [*shell.arguments, *flags.values(), *_output_flags(shell.formats)]
    return _Command(name, callback=call, params=parameters, help=shell.help)


def file(required: bool = True) -> click.Argument:
    return click.Argument(["file"], required=required)


def _flag(name: str, option: Option) -> click.Option:
    flag, help = f"--{dashed(name)}", option.help
    if option.kind is FLAG:
        if option.default is not False:
            flag += f"/--no-{dashed(name)}"
        return click.Option([flag, name], is_flag=True, default=option.default, help=help)
    if option.kind.may_be_bare:
        placeholder = option.kind.placeholder
        return click.Option(
            [flag], is_flag=False, flag_value="true", metavar=placeholder, multiple=True, help=help
        )
    if option.default:
        help += f"  [default: {option.default}]"
    return click.Option([flag], metavar=option.kind.placeholder, multiple=True, help=help)


def _output_flags(formats: str) -> list[click.Option]:
    if not formats:
        return []
    placeholder = choice(*formats.split()).placeholder
    help = f"By default what the ending of -o says, or else {formats.split()[0]}."
    return [
        click.Option(["--format"], metavar=placeholder, multiple=True, help=help),
        click.Option(["-o", "--output"], metavar="PATH", multiple=True, help="Write to this file."),
    ]


def _output(given: dict[str, Any], formats: str, rounding: Options) -> Destination:
    path, format = _only("output", given["output"]), _only("format", given["format"])
    format = format and choice(*formats.split()).read("format", format)
    return Destination(
        None if path == "-" else path, format, RoundingOptions.among(vars(rounding)).digits
    )


def _read(record: type[Options], given: dict[str, Any]) -> Options:
    offered = record.offered_in("shell")
    return record.among({name: _value(name, offered[name], given[name]) for name in offered})


def _value(name: str, option: Option, given: Any) -> Any:
    if option.kind in (FLAG, TEXTS):
        return given
    if not given:
        return None
    return option.kind.read(name, ",".join(given) if option.repeats else _only(name, given) or "")


def _only(name: str, texts: Sequence[str]) -> str | None:
    """Click would keep the last, and drop the others unseen."""
    if len(set(texts)) > 1:
        message = f"--{dashed(name)} is given more than once, as {listing(list(map(repr, texts)))}"
        raise error(message, hint="keep one of them")
    return texts[0] if texts else None
