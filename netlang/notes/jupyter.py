"""`%load_ext netlang`, which gives `%%netlang` cells."""

import base64
import sys
from typing import Any

from netlang import files
from netlang.document.markdown import Markdown
from netlang.errors import NetlangError
from netlang.notes.block import Figure, NetBlock, Piece, Result
from netlang.notes.html import html
from netlang.notes.live import Live, inline_script


def register(shell: Any) -> None:
    from IPython.core.error import UsageError
    from IPython.display import HTML, publish_display_data

    def netlang(line: str, cell: str) -> Any:
        """A netlang block. `%%netlang NAME` also keeps its net in the variable NAME."""
        words = line.split()
        runtime = None
        if "--runtime" in words[:-1]:
            index = words.index("--runtime")
            runtime = words[index + 1]
            del words[index : index + 2]
        variables = [word for word in words if word != "--solutions"]
        if len(variables) > 1 or not all(word.isidentifier() for word in variables):
            raise UsageError(
                "%%netlang takes a variable's name and --solutions, and --runtime with an address; "
                "other options go on //| lines"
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
        if not any(isinstance(piece, Live) for piece in pieces):
            return HTML(html(pieces))  # type: ignore[no-untyped-call]
        for piece in pieces:
            script = inline_script(runtime) if isinstance(piece, Live) else ""
            forms = {"text/html": html([piece]) + script, **_for_print(piece)}
            publish_display_data(forms)  # type: ignore[no-untyped-call]
        return None

    shell.register_magic_function(netlang, "cell")


def _for_print(piece: Piece) -> dict[str, str]:
    """What an export takes where it can have no HTML."""
    if isinstance(piece, Live | Figure):
        return {"image/png": base64.b64encode(piece.picture.bytes("png")).decode()}
    if isinstance(piece, Result):
        return {"text/markdown": piece.report.format("markdown", piece.digits)}
    return {"text/markdown": Markdown().block(piece)}
