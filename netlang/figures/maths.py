"""Labels with `$…$` in them: placed glyphs from Matplotlib, and real maths for TeX."""

import logging
import re
import warnings
from functools import cache

from matplotlib.font_manager import FontProperties
from matplotlib.mathtext import MathTextParser

from netlang.document import markup
from netlang.document.labels import in_usual_commands
from netlang.figures.fonts import FAMILY
from netlang.figures.scene import BASELINE, HEIGHT, Bar, Text, TextRun

# Maths goes to TeX as it is, so only what plain LaTeX knows, and what can do no harm, is maths.
COMMANDS = frozenset(
    """alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi
    pi rho sigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon
    Phi Psi Omega ell partial nabla infty prime top sum prod int pm mp times cdot circ odot oplus
    otimes wedge vee neg leq geq neq approx sim in to rightarrow leftarrow mapsto ldots cdots
    vdots langle rangle hat bar tilde vec dot frac sqrt mathrm mathbf mathit mathcal exp log ln
    max min tanh sin cos quad , ; ! { }""".split()  # noqa: SIM905
).union(re.findall(r"\\(\w+)", " ".join(markup.MATHS.values())), markup.MATHS_ACCENTS.values())
_COMMAND = re.compile(r"\\([A-Za-z]+|.?)")
_ACCENTS = {
    "\u0300": "`", "\u0301": "´", "\u0302": "ˆ", "\u0303": "˜", "\u0304": "¯", "\u0306": "˘",
    "\u0307": "˙", "\u0308": "¨", "\u030a": "˚", "\u030c": "ˇ", "\u20d7": "→",
}  # fmt: skip
_GROUP = r"\{(?:[^{}]|\{[^{}]*\})*\}"
_SCRIPT = re.compile(rf"'|[_^] *(?:{_GROUP}|\\[A-Za-z]+ *(?:{_GROUP})?|[^{{}}\\])")
_DPI = 72 * 16  # large, so that hinting moves nothing


@cache
def typeset(formula: str, size: float) -> Text | None:
    """What stands between two `$` signs."""
    formula = _spelt_out(formula)
    if not _is_safe(formula):
        return None
    source = "$" + formula.replace(r"\surd", r"\sqrt{\,}") + "$"
    font = FontProperties(family=FAMILY, size=size, math_fontfamily="dejavusans")
    logging.getLogger("matplotlib.mathtext").setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            parsed = MathTextParser("path").parse(source, _DPI, font)
    except (ValueError, RecursionError):
        return None
    unit = 72 / _DPI
    width, depth = parsed.width * unit, parsed.depth * unit
    left, baseline = -width / 2, BASELINE * size
    runs = []
    for face, points, code, *_, x, y in parsed.glyphs:
        face.set_size(points, _DPI)
        advance = face.load_char(code).linearHoriAdvance / 2**16 * unit
        run = TextRun(chr(code), left + x * unit, baseline - y * unit, points, advance)._replace(
            italic="Oblique" in face.style_name or "Italic" in face.style_name,
            bold="Bold" in face.style_name,
            family=face.family_name,
            file=str(face.fname),
        )
        if (run.family, run.letters) == ("cmsy10", "0"):
            run = _prime(run)
        runs.append(_free_standing(run) if run.letters in _ACCENTS else run)
    bars = tuple(
        Bar(left + (x + w / 2) * unit, baseline - (y + h / 2) * unit, w * unit, h * unit)
        for x, y, w, h in parsed.rects
    )
    reach = max(baseline + depth, parsed.height * unit - depth - baseline)
    height = max(HEIGHT * size, 2 * reach)
    return Text(source, f"${formula}$", size, width, height, tuple(runs), bars, True)


def _prime(run: TextRun) -> TextRun:
    """TeX's font keeps its prime in the place of 0, which is what an SVG would show."""
    return TextRun("′", run.x + 0.1 * run.size, run.y + 0.55 * run.size, run.size / 0.7, run.width)


def _free_standing(accent: TextRun) -> TextRun:
    """A combining accent with no letter before it would be drawn on a dotted ring."""
    letter, size = _ACCENTS[accent.letters], accent.size
    moved = TextRun(letter, accent.x - size / 2, accent.y, size, size / 2)
    return moved._replace(y=accent.y - size / 2, size=0.6 * size) if letter == "→" else moved


def _spelt_out(maths: str) -> str:
    """With signs such as θ as commands, and each command by the name that Matplotlib knows."""
    maths = maths.replace("′", "'").replace("″", "''")
    maths = re.sub(r"√([0-9.]+|[^\W_])", r"\\sqrt{\1}", maths)
    maths = _with_one_superscript(markup.tex_signs(markup.tex_scripts(maths)))
    return in_usual_commands(maths)


def _with_one_superscript(maths: str) -> str:
    """To TeX a prime is a superscript, and it refuses a second: `x^2'` is `x^{{2}\\prime }`."""

    def merged(found: re.Match[str]) -> str:
        scripts = [s[0] + _with_one_superscript(s[1:]) for s in _SCRIPT.findall(found[0])]
        high = [script for script in scripts if script[0] != "_"]
        if "'" not in high or len(high) == 1:
            return "".join(scripts) + found[0][len(found[0].rstrip()) :]
        above = "".join(r"\prime " if script == "'" else f"{{{script[1:]}}}" for script in high)
        return "".join(script for script in scripts if script[0] == "_") + f"^{{{above}}}"

    return re.sub(f"(?:(?:{_SCRIPT.pattern}) *)+", merged, maths)


def _is_safe(maths: str) -> bool:
    rest = _COMMAND.sub(" ", maths)
    is_plain = re.fullmatch(r"[-A-Za-z0-9 +*/=<>()\[\]{}|^_.,;:'!?]*", rest) and "^^" not in rest
    return bool(is_plain) and COMMANDS.issuperset(_COMMAND.findall(maths))
