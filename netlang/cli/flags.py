"""A command's flags, from its records of options; and the flags that say where a result goes."""

from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple

import click

from netlang.options.computing import RoundingOptions
from netlang.options.hosts import dashed
from netlang.options.kinds import FLAG, TEXTS, choice
from netlang.options.reading import ReadOptions
from netlang.options.record import Option, Options


class Output(NamedTuple):
    path: str | None  # None is standard output
    format: str | None
    digits: int


class _Command(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Its own options stand apart from the many that all commands share."""
        sections: dict[str, list[tuple[str, str]]] = {"Options": [], "The net": [], "Output": []}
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


def command(
    *arguments: click.Parameter, formats: str = "", rounds: bool = False, **records: type[Options]
) -> Callable[[Callable[..., None]], click.Command]:
    """The function receives each record under its keyword, and with `formats` an `output`."""
    rounding = RoundingOptions if rounds else Options
    flags = {
        name: _flag(name, option)
        for record in (*records.values(), rounding)
        for name, option in record.offered_in("shell").items()
    }
    parameters = [*arguments, *flags.values(), *_output_flags(formats)]

    def decorate(function: Callable[..., None]) -> click.Command:
        @wraps(function)
        def checking(**given: Any) -> None:
            values = {str(each.name): given[str(each.name)] for each in arguments}
            values |= {name: _read(record, given) for name, record in records.items()}
            if formats:
                values["output"] = _output(given, formats, _read(rounding, given))
            function(**values)

        return click.command(cls=_Command, params=parameters)(checking)

    return decorate


def file(required: bool = True) -> click.Argument:
    return click.Argument(["file"], required=required)


def _flag(name: str, option: Option) -> click.Option:
    flag, help = f"--{dashed(name)}", option.help
    if option.kind is FLAG:
        if option.default is not False:
            flag += f"/--no-{dashed(name)}"
        return click.Option([flag, name], is_flag=True, default=option.default, help=help)
    if option.default:
        help += f"  [default: {option.default}]"
    return click.Option([flag], metavar=option.kind.placeholder, multiple=option.repeats, help=help)


def _output_flags(formats: str) -> list[click.Option]:
    if not formats:
        return []
    help = f"By default what the ending of -o says, or else {formats.split()[0]}."
    return [
        click.Option(["--format"], metavar=choice(*formats.split()).placeholder, help=help),
        click.Option(["-o", "--output"], metavar="PATH", help="Write to this file."),
    ]


def _output(given: dict[str, Any], formats: str, rounding: Options) -> Output:
    path = None if given["output"] == "-" else given["output"]
    format = given["format"] and choice(*formats.split()).read("format", given["format"])
    return Output(path, format, RoundingOptions.among(vars(rounding)).digits)


def _read(record: type[Options], given: dict[str, Any]) -> Options:
    values = {}
    for name, option in record.offered_in("shell").items():
        value = given[name]
        if option.repeats and option.kind is not TEXTS:  # they add up, so none is dropped unseen
            value = ",".join(value) if value else None
        values[name] = option.kind.read(name, value) if isinstance(value, str) else value
    return record(**values)
