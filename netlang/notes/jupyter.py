"""`%load_ext netlang`, which gives `%%netlang` cells."""

import base64
import sys
from typing import Any

from netlang import files
from netlang.document.markdown import Markdown
from netlang.errors import NetlangError
from netlang.notes.block import NetBlock
from netlang.notes.html import html
from netlang.notes.views import Live, Piece, ShownPicture, ShownResult, inline_script
from netlang.records import whole


def register(shell: Any) -> None:
    from IPython.core.error import UsageError
    from IPython.display import publish_display_data

    def netlang(line: str, cell: str) -> None:
        """A netlang block. `%%netlang NAME` also keeps its net in the variable NAME."""
        words = line.split()
        runtime, variant = _taken("--runtime", words), _taken("--variant", words)
        variables = [word for word in words if word != "--solutions"]
        if len(variables) > 1 or not all(word.isidentifier() for word in variables):
            raise UsageError(
                "%%netlang takes a variable's name and --solutions, and --runtime with an address "
                "or --variant with a number; other options go on //| lines"
            )
        try:
            number = None if variant is None else whole(1).read("variant", variant)
            block = NetBlock(files.source("<cell>", cell, first_line=2), ".", number)
            pieces = block.pieces(solutions="--solutions" in words)
        except NetlangError as fault:
            raise UsageError(str(fault)) from None  # which fails the cell with no traceback
        if variables:
            if not hasattr(block, "net"):
                raise UsageError(f"this cell has no net to keep in {variables[0]}")
            shell.user_ns[variables[0]] = block.net
        sys.stderr.writelines(f"{note}\n" for note in block.notes)
        for piece in pieces:
            publish_display_data(_forms(piece, runtime))  # type: ignore[no-untyped-call]

    shell.register_magic_function(netlang, "cell")


def _taken(flag: str, words: list[str]) -> str | None:
    """The word after a flag. Both are removed."""
    if flag not in words[:-1]:
        return None
    index = words.index(flag)
    del words[index]
    return words.pop(index)


def _forms(piece: Piece, runtime: str | None) -> dict[str, str]:
    """Markdown is the one form whose mathematics every front end and every export sets."""
    if isinstance(piece, Live | ShownPicture):
        script = inline_script(runtime) if isinstance(piece, Live) else ""
        return {
            "text/html": html([piece]) + script,
            "application/pdf": base64.b64encode(piece.picture.bytes("pdf")).decode(),
        }
    if isinstance(piece, ShownResult):
        return {"text/markdown": piece.report.format("markdown", piece.digits)}
    return {"text/markdown": Markdown().block(piece)}
