"""Labels with `$…$` in them where there is no Matplotlib, as in a browser: signs and scripts."""

import re

from netlang.diagram.fonts import advance
from netlang.diagram.measured import BASELINE, HEIGHT, Run, Text
from netlang.document import signs

_SIGNS = {command: sign for sign, command in signs.MATHS.items()}
_SIGNS |= {r"\sum": "∑", r"\leq": "≤", r"\geq": "≥", r"\neq": "≠", r"\,": " ", r"\;": " "}
_SIGNS |= {"-": "−", "'": "′", "{": "", "}": ""}
_SIGNS |= {f"\\{name}": name for name in ("exp", "log", "ln", "max", "min", "tanh", "sin", "cos")}
_ACCENTS = {name: accent for accent, name in signs.MATHS_ACCENTS.items()}
_ACCENTED = re.compile(rf"\\({'|'.join(_ACCENTS)})\b *(?:\{{(\\?\w+)\}}|(\w))")
_SIGN = rf"(?:\\[A-Za-z]+|\\?[^_^])[{''.join(signs.MATHS_ACCENTS)}]?"
_PIECE = re.compile(rf"(?P<mark>[_^])(?P<script>\{{[^{{}}_^]*\}}|{_SIGN})|{_SIGN}")
SCRIPT_SIZE = 0.7
SHIFTS = {"_": 0.2, "^": -0.4}  # ems below the baseline


def typeset(formula: str, size: float) -> Text | None:
    """None for more than that, such as a fraction, which is then shown as it was typed."""
    accented = _ACCENTED.sub(lambda found: (found[2] or found[3]) + _ACCENTS[found[1]], formula)
    runs, base_end, end = [], 0.0, 0.0
    if re.search(r"[_^]", _PIECE.sub("", accented)) or re.search(r"[_^]\{[^}]*[{_^]", accented):
        return None
    for piece in _PIECE.finditer(accented):
        spelt = piece["script"] or piece[0]
        letters = re.sub(r"\\[A-Za-z]+|\\?.", lambda sign: _SIGNS.get(sign[0], sign[0]), spelt)
        if "\\" in letters:
            return None
        points, x, y = size, end, BASELINE * size
        if piece["mark"]:  # a subscript and a superscript stand one above the other
            points, x, y = SCRIPT_SIZE * size, base_end, y + SHIFTS[piece["mark"]] * size
        width = points * sum(map(advance, letters))
        runs.append(Run(letters, x, y, points, width, italic=letters[:1].isalpha()))
        end = max(end, x + width)
        if not piece["mark"]:
            base_end = end
    centred = tuple(run._replace(x=run.x - end / 2) for run in runs if run.letters.strip())
    return Text(f"${formula}$", f"${formula}$", size, end, HEIGHT * size, centred, is_maths=True)
