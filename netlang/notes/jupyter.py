"""`%load_ext netlang`, which gives `%%netlang` cells."""

import sys
from typing import Any

from netlang import files
from netlang.errors import NetlangError
from netlang.notes.block import NetBlock
from netlang.notes.html import html


def register(shell: Any) -> None:
    from IPython.core.error import UsageError
    from IPython.display import HTML

    def netlang(line: str, cell: str) -> Any:
        """A netlang block. `%%netlang NAME` also keeps its net in the variable NAME."""
        words = line.split()
        variables = [word for word in words if word != "--solutions"]
        if len(variables) > 1 or not all(word.isidentifier() for word in variables):
            raise UsageError(
                "%%netlang takes a variable's name and --solutions; other options go on //| lines"
            )
        block = NetBlock(files.source("<cell>", cell, first_line=2), root=".")
        try:
            pieces = block.pieces(solutions="--solutions" in words)
        except NetlangError as fault:
            raise UsageError(str(fault)) from None  # which fails the cell with no traceback
        if variables:
            if not hasattr(block, "net"):
                raise UsageError(f"this cell has no net to keep in {variables[0]}")
            shell.user_ns[variables[0]] = block.net
        sys.stderr.writelines(f"{note}\n" for note in block.notes)
        return HTML(html(pieces))  # type: ignore[no-untyped-call]

    shell.register_magic_function(netlang, "cell")
