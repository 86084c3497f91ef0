"""A command's flags, from its records of options; and the flags that say where a result goes."""

from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple

import click

from netlang.options.hosts import dashed
from netlang.options.kinds import FLAG, TEXTS, choice
from netlang.options.record import Option, Options


class Output(NamedTuple):
    path: str | None  # None is standard output
    format: str | None


def command(
    *arguments: click.Parameter, formats: str = "", **records: type[Options]
) -> Callable[[Callable[..., None]], click.Command]:
    """The function receives each record under its keyword, and with `formats` an `output`."""

    def decorate(function: Callable[..., None]) -> click.Command:
        @wraps(function)
        def checking(**given: Any) -> None:
            values = {argument.name: given[argument.name or ""] for argument in arguments}
            for name, record in records.items():
                values[name] = _read(record, given)
            if formats:
                format = given["format"] and choice(*formats.split()).read(
                    "format", given["format"]
                )
                values["output"] = Output(
                    None if given["output"] == "-" else given["output"], format
                )
            function(**values)

        flags = {
            name: _flag(name, option)
            for record in records.values()
            for name, option in record.offered_in("shell").items()
        }
        return click.command(params=[*arguments, *flags.values(), *_output_flags(formats)])(
            checking
        )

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
    help = f"By default {formats.split()[0]}, or what the ending of -o says."
    return [
        click.Option(["--format"], metavar=choice(*formats.split()).placeholder, help=help),
        click.Option(["-o", "--output"], metavar="PATH", help="Write to this file."),
    ]


def _read(record: type[Options], given: dict[str, Any]) -> Options:
    values = {}
    for name, option in record.offered_in("shell").items():
        value = given[name]
        if option.repeats and option.kind is not TEXTS:  # they add up, so none is dropped unseen
            value = ",".join(value) if value else None
        values[name] = option.kind.read(name, value) if isinstance(value, str) else value
    return record(**values)
