"""`--engine graphviz`: an installed Graphviz lays the DOT out, and renders it."""

import graphviz

from netlang.errors import error

INSTALL = (
    "install it (apt install graphviz, brew install graphviz, or winget install graphviz),"
    " or leave the engine out: netlang's own needs nothing"
)


def render(source: str, format: str) -> bytes:
    try:
        return bytes(graphviz.pipe("dot", format, source.encode(), quiet=True))
    except graphviz.ExecutableNotFound:
        raise error("Graphviz's program 'dot' is not installed", hint=INSTALL) from None
    except graphviz.CalledProcessError as fault:
        reason = fault.stderr.decode(errors="replace").strip()
        hint = "leave the engine out, and netlang draws it"
        raise error(f"Graphviz could not draw this net: {reason}", hint=hint) from None
