"""How wide a piece of TeX's maths will be, in ems. It errs on the wide side."""

import re
from collections.abc import Iterator
from itertools import takewhile

from netlang.errors import screen_width

_TOKEN = re.compile(r"\\(?:begin|end)\{\w+\}|\\[A-Za-z]+|\\.| [-+] |.", re.DOTALL)
_WIDTHS = {  # of Computer Modern, with the space that TeX puts around a sign
    **dict.fromkeys("0123456789", 0.5),
    **dict.fromkeys("fijlrt()[]'", 0.42),
    **dict.fromkeys("mwMW", 1.1),
    **dict.fromkeys((r"\leftarrow", r"\gets", r"\to"), 1.6),
    **dict.fromkeys((" + ", " - ", "+", r"\times", r"\odot", r"\ldots", r"\cdots"), 1.25),
    **dict.fromkeys(("=", "<", ">", r"\approx", r"\le", r"\ge", r"\ne", r"\ddots"), 1.35),
    **dict.fromkeys((r"\mathrm", r"\mathbf", r"\mbox", r"\ensuremath", r"\hat", r"\phantom"), 0),
    **{
        ".": 0.28,
        ",": 0.45,
        "-": 0.78,
        r"\cdot": 0.73,
        r"\sum": 1.7,
        r"\quad": 1,
        r"\qquad": 2,
        " ": 0.0,
    },
}
SCRIPT = 0.8  # the size of an index, against the line's
WORD_SPACE = 0.34
COLUMN_GAP = 1.0
POINTS = 10  # to the em


def tokens(tex: str) -> list[str]:
    return _TOKEN.findall(tex)


def width(tex: str) -> float:
    return _run(iter(tokens(tex)))


def _run(rest: Iterator[str], space: float = 0) -> float:
    """Up to the end of the group or the array that has begun, or else of the text."""
    rows = [[0.0]]
    for token in rest:
        if token == "}" or token.startswith(r"\end"):
            break
        if token == r"\\":
            rows.append([0.0])
        elif token == "&":
            rows[-1].append(COLUMN_GAP)
        else:
            rows[-1][-1] += space if token == " " else _piece(token, rest)
    return float(sum(map(max, zip(*rows, strict=True))))


def _piece(token: str, rest: Iterator[str]) -> float:
    match token:
        case "{":
            return _run(rest)
        case "_" | "^":
            return SCRIPT * _piece(next(rest), rest)
        case r"\frac":
            return max(_piece(next(rest), rest), _piece(next(rest), rest)) + 0.25
        case r"\left" | r"\right" | r"\Bigl" | r"\Bigr":
            return 1.0 if next(rest) in "()" else 0.8
        case r"\mbox" | r"\text":
            next(rest)
            return _run(rest, WORD_SPACE)
        case r"\hspace":
            return int("".join(takewhile(lambda each: each != "}", rest)).strip("{pt")) / POINTS
        case r"\begin{array}":
            next(rest)
            margins = 0 if next(rest) == "@" else COLUMN_GAP
            _run(rest)  # how its columns are aligned
            return margins + _run(rest)
    if token in _WIDTHS:
        return _WIDTHS[token]
    if token.startswith("\\") or token.isupper():
        return 0.85
    return 0.57 * screen_width(token)
