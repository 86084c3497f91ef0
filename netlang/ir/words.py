"""How names and labels are typed."""

import re
from collections.abc import Sequence
from itertools import product

# Names as they are typed, so that a message can show a line that netlang would read.

KEYWORDS = frozenset(
    ("net", "use", "input", "output", "layer", "node", "edge", "param", "expect", "title")
)
RESERVED = KEYWORDS | {"not", "count"}

WORD = re.compile(r"[^\W\d]\w*")
QUOTED = re.compile(r'"(?:\\"|[^"\n])*+"')
OWN_NUMBERS = ("bias", "threshold")

SUBSCRIPTS = dict(zip("0123456789aehijklmnopstx", "₀₁₂₃₄₅₆₇₈₉ₐₑₕᵢⱼₖₗₘₙₒₚₛₜₓ", strict=True))
LOWERED = str.maketrans(SUBSCRIPTS)
SUPERSCRIPTS = dict(
    zip(
        "0123456789+-=()abcdefghijklmnoprstuvwxyzLT",
        "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᴸᵀ",
        strict=True,
    )
)
RAISED = str.maketrans(SUPERSCRIPTS)


def quoted(text: str) -> str:
    return '"' + text.replace('"', '\\"') + '"'


def unquoted(text: str) -> str:
    """The text with the quotes taken off each quoted piece of it."""
    return QUOTED.sub(lambda piece: piece[0][1:-1].replace('\\"', '"'), text)


def in_source(name: str) -> str:
    """A node's name in a `.net` file."""
    is_reserved = name.lower() in RESERVED - {"input", "output"}
    return name if WORD.fullmatch(name) and not is_reserved else quoted(name)


def in_option(name: str) -> str:
    """A name in `--set`, where dots and reserved words need no quotes."""
    return name if all(map(WORD.fullmatch, name.split("."))) else quoted(name)


def entry_names(name: str, shape: Sequence[int]) -> list[str]:
    """K[1,2] is in the first row and the second column. A single number keeps its name."""
    if not shape:
        return [name]
    places = product(*(map(str, range(1, length + 1)) for length in shape))
    return [f"{name}[{','.join(place)}]" for place in places]


def is_entry(name: str) -> bool:
    return bool(re.fullmatch(r".+\[[0-9,]+\]", name))


def of_number(neuron: str, source: str | None) -> str:
    """What `--set` calls a neuron's bias, or the weight from `source` into it."""
    if source is None:
        return f"{in_option(neuron)}.bias"
    if source in OWN_NUMBERS:
        return f"{in_option(neuron)}.from.{source}"
    return f"{in_option(neuron)}.{in_option(source)}"


# The lines of a label or a title. A net keeps the text as it was typed, with `\n` for a break.

MATHS = r"\$[^$\s](?:[^$]*[^$\s])?\$(?![0-9])"
_SURE_BREAK = r" \n "
# A drive, a backslash at the start or before another letter, or a TeX command that begins with n.
_PATH_OR_TEX = re.compile(
    r"(?<!\w)[A-Za-z]:\\|^\.*\\|\\n$|(?<!\\)\\(?!\\?n)"
    r"|(?<!\\)\\(?:nu|nabla|ne|neq|neg|ni|not|notin|newline)(?![A-Za-z])"
)


def label_lines(label: str) -> list[str]:
    r"""`\n` ends a line, but not in maths, a path or TeX. Between two spaces it always does."""
    if r"\n" not in label:
        return [label]
    found = []
    for part in _split(label, re.escape(_SURE_BREAK)):
        if _PATH_OR_TEX.search(re.sub(MATHS, "x", part)):
            found.append(part)
        else:
            found += (line.replace(r"\\n", r"\n") for line in _split(part, r"(?<!\\)\\n"))
    return [line.strip() for line in found]


def one_line(label: str) -> str:
    """As tables and traces show it."""
    return " ".join(filter(None, label_lines(label)))


def typed(shown: Sequence[str]) -> str:
    """The label that has these lines."""
    parts = [line if len(label_lines(line)) == 1 else line.replace(r"\n", r"\\n") for line in shown]
    label = r"\n".join(parts)
    return label if label_lines(label) == list(shown) else _SURE_BREAK.join(parts)


def _split(text: str, mark: str) -> list[str]:
    """At each mark that is outside maths."""
    parts, start = [], 0
    for found in re.finditer(f"{MATHS}|(?P<mark>{mark})", text):
        if found["mark"]:
            parts.append(text[start : found.start()])
            start = found.end()
    return [*parts, text[start:]]
