"""The `netlang` command, and how it ends: 0 done, 1 the answer is no, 2 bad input."""

import logging
import re
import shlex
import sys
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any

import click

from netlang import __version__
from netlang.cli import commands, console, flags
from netlang.commands.table import COMMANDS
from netlang.document.printer import endings
from netlang.errors import Diagnostic, NetlangError, hosted_by, one_of

SHELLS = {
    name: flags.from_table(name, partial(commands.as_usual, name), flags.file())
    for name in COMMANDS
} | flags.OWN


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(SHELLS)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        widest, groups = max(map(len, SHELLS)), defaultdict(list)
        for name, shell in SHELLS.items():
            paragraph, _, _ = shell.help.partition("\n\n")  # which Click would cut short
            groups[shell.group].append((name.ljust(widest), " ".join(paragraph.split())))
        for title, rows in groups.items():
            with formatter.section(title):
                formatter.write_dl(rows)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in SHELLS:
            hint = one_of(cmd_name, list(SHELLS), "commands")
            ctx.fail(f"there is no command '{cmd_name}'; {hint}")
        return flags.as_click(cmd_name, SHELLS[cmd_name])

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        ctx.meta["arguments"] = args[1:]
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        logging.getLogger("matplotlib").setLevel(logging.ERROR)  # it reports on its font cache
        try:
            with hosted_by("shell"):
                return super().invoke(ctx)
        except click.UsageError as fault:
            line = corrected(fault.ctx, ctx.meta.get("arguments", []))
            if line is None:
                raise
            console.tell([Diagnostic("a value has no option before it", hint=f"write: {line}")])
        except (click.ClickException, click.exceptions.Exit):
            raise
        except KeyboardInterrupt:
            ctx.exit(130)
        except BrokenPipeError:  # the answer is not known, so end as SIGPIPE would
            console.discard(sys.stdout)
            ctx.exit(141)
        except NetlangError as fault:
            console.tell(fault.diagnostics)
            ctx.exit(fault.status)
        except OSError as fault:
            console.discard(sys.stdout)
            console.tell([Diagnostic(fault.strerror or str(fault))])
        except MemoryError:
            console.tell(
                [Diagnostic("there is not enough memory for this", hint="try a smaller net")]
            )
        except Exception as fault:
            hint = "this is a fault in netlang; please report it, with the file and the command"
            console.tell([Diagnostic(f"internal error: {fault!r}", hint=hint)])
        raise click.exceptions.Exit(2)


@click.group(
    cls=_Commands,
    epilog="netlang COMMAND --help lists a command's options.",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, "--version", message="netlang %(version)s")
def cli() -> None:
    """Write a small neural network once; run, check and draw it from the same file.

    Most commands take a FILE: a .net, YAML, DOT or ONNX file, or - for standard input. To begin:

    \b
      netlang solve --formula "x1 and x2" -o and.net
      netlang run and.net --input 0,1 --trace
      netlang draw and.net -o and.svg
    """


# A command line whose values lack their options, written as it should be.

ROW = re.compile(r"[(\[]?[-+−]?\.?[0-9][-+−0-9.,e/ ]*[)\]]?")
DATA_ENDINGS = (".csv", ".tsv", ".txt", ".data")
RESULT_ENDINGS = {*endings(), ".svg", ".png", ".pdf", ".net", ".yaml", ".onnx", ".dot"} - {
    *DATA_ENDINGS
}


def corrected(context: click.Context | None, arguments: list[str]) -> str | None:
    """`netlang run and.net --input 1,1` for `run and.net 1,1`, or None if that is not the slip."""
    if context is None or context.parent is None:
        return None
    command = context.command
    lenient = command.make_context(
        context.info_name, [*arguments], resilient_parsing=True, ignore_unknown_options=True
    )
    strays = lenient.args
    if not strays:
        return None
    kept = [*arguments]
    for stray in reversed(strays):
        if stray not in kept:
            return None
        del kept[max(i for i, word in enumerate(kept) if word == stray)]
    if context.info_name == "new" and all(word.isdigit() for word in (*kept, *strays)):
        return f"{context.command_path} {'-'.join(arguments)}"
    flags = [flag for parameter in command.params for flag in parameter.opts]
    flag = _flag_for(strays, flags)
    if flag not in flags:
        return None
    if flag in kept[:-1]:  # as in `--input 1 1`
        at = kept.index(flag)
        strays = [kept[at + 1], *strays]
        del kept[at : at + 2]
    value = ",".join(word.strip(",") for word in strays)
    return f"{context.command_path} {shlex.join([*kept, flag, value])}"


def _flag_for(strays: list[str], flags: list[str]) -> str | None:
    if all(map(ROW.fullmatch, strays)):
        return "--input"
    if all(re.match(r"[\w.]+=", word) for word in strays):
        is_row = "--input" in flags and not any(re.match(r"\w+\.", word) for word in strays)
        return "--input" if is_row else "--set"
    if len(strays) > 1:
        return None
    path = Path(strays[0])
    if path.is_file():
        return "--data" if path.suffix.lower() in DATA_ENDINGS else None
    return "-o" if path.suffix.lower() in RESULT_ENDINGS else None
