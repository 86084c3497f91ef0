"""Names as they are typed, so that a message can show a line that netlang would read."""

import re

KEYWORDS = frozenset(
    ("net", "use", "input", "output", "layer", "node", "edge", "param", "expect", "title")
)
RESERVED = KEYWORDS | {"not", "count"}

WORD = re.compile(r"[^\W\d]\w*")
QUOTED = re.compile(r'"(?:\\"|[^"\n])*+"')
OWN_NUMBERS = ("bias", "threshold")

SUBSCRIPTS = dict(zip("0123456789aehijklmnopstx", "₀₁₂₃₄₅₆₇₈₉ₐₑₕᵢⱼₖₗₘₙₒₚₛₜₓ", strict=True))
LOWERED = str.maketrans(SUBSCRIPTS)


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


def of_number(neuron: str, source: str | None) -> str:
    """What `--set` calls a neuron's bias, or the weight from `source` into it."""
    if source is None:
        return f"{in_option(neuron)}.bias"
    if source in OWN_NUMBERS:
        return f"{in_option(neuron)}.from.{source}"
    return f"{in_option(neuron)}.{in_option(source)}"
