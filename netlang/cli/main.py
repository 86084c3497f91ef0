"""The `netlang` command, and how it ends: 0 done, 1 the answer is no, 2 bad input."""

import logging
import sys
from importlib import import_module
from typing import Any

import click

from netlang import __version__
from netlang.cli import console
from netlang.errors import Diagnostic, NetlangError, one_of
from netlang.options.hosts import hosted_by

# Each command's module, as --help groups them. Only the one that is called is loaded.
GROUPS = {
    "Compute": {"run": "compute", "table": "compute", "check": "check"},
    "Explain": {"describe": "describe", "grad": "grad"},
    "Draw": {"draw": "figures", "plot": "plot"},
    "Find the weights": {"solve": "solve", "train": "train"},
    "Write a net": {"new": "convert", "convert": "convert"},
    "Teach": {"notes": "teaching", "watch": "teaching"},
}
COMMANDS = {name: module for group in GROUPS.values() for name, module in group.items()}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        widest = max(map(len, COMMANDS))
        for title, names in GROUPS.items():
            rows = [(name.ljust(widest), self._summary(ctx, name)) for name in names]
            with formatter.section(title):
                formatter.write_dl(rows)

    def _summary(self, ctx: click.Context, name: str) -> str:
        """Its help's first paragraph, which wraps where Click would cut it short."""
        paragraph, _, _ = str(self.get_command(ctx, name).help).partition("\n\n")
        return " ".join(paragraph.split())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in COMMANDS:
            hint = one_of(cmd_name, list(COMMANDS), "commands")
            ctx.fail(f"there is no command '{cmd_name}'; {hint}")
        module = import_module(f"netlang.cli.{COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, cmd_name)
        return command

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
            from netlang.cli.usage import corrected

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
