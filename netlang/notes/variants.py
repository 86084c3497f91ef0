"""`vary`: the numbers that a block may draw, and the draw that each variant gets."""

import hashlib
import math
import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cache
from itertools import cycle, islice
from typing import NamedTuple

from netlang.errors import error
from netlang.ir.quoting import QUOTED
from netlang.maths.numbers import Number, places, spell
from netlang.options.hosts import spelt
from netlang.read import options as read

MOST_DRAWS = 2_000  # that are tried for one block, and so the most variants that differ
Draw = dict[str, Number]

_HINT = "write it as in: //| vary: w=-3..3, b=[-1.5, 0.5]"
_ENTRY = re.compile(
    rf'(?P<name>(?:{QUOTED.pattern}|[^=,"])++)=\s*+'
    r"(?:\[(?P<list>[^\]]*)\]|(?P<low>[^,=\[]+?)(?:\.\.\.?|…)(?P<high>[^,=\[]+))\s*+(?:,|$)"
)


class Choices(NamedTuple):
    """The values of one number. A range may be too long to list."""

    size: int
    at: Callable[[int], Number]


def listed(numbers: Iterable[Number]) -> Choices:
    values = sorted(set(numbers))
    return Choices(len(values), values.__getitem__)


def choices_in(lines: Iterable[str]) -> dict[str, Choices]:
    found: dict[str, Choices] = {}
    for line in lines:
        position = 0
        while position < len(line):
            entry = _ENTRY.match(line, position)
            if not entry:
                rest = line[position:].strip()
                raise error(f"'{rest:.40}' is not a name with a range or a list", hint=_HINT)
            name, position = entry["name"].strip(), entry.end()
            if name in found:
                raise error(f"'{name}' is given twice", hint="keep one of the two")
            if entry["list"] is None:
                found[name] = _range(_number(entry["low"]), _number(entry["high"]))
            else:
                found[name] = listed(map(_number, entry["list"].strip(", ").split(",")))
    return found


def _number(text: str) -> Number:
    if not text.strip():
        raise error("a number is missing here", hint=_HINT)
    return read.number(text, spelt("vary"))


def _range(low: Number, high: Number) -> Choices:
    """In steps of the last decimal place that either end has."""
    if isinstance(low, Fraction) or isinstance(high, Fraction):
        raise error("a range of fractions has no step", hint="list them, as in w=[1/3, 2/3]")
    if low > high:
        hint = f"write {spell(high)}..{spell(low)}"
        raise error("this range runs backwards", hint=hint)
    shift = max(places(low), places(high))
    first, last = (int(Fraction(end) * 10**shift) for end in (low, high))

    def at(index: int) -> Number:
        return Decimal(f"{first + index}e-{shift}") if shift else first + index

    return Choices(last - first + 1, at)


def shuffled(choices: dict[str, Choices], seed: str) -> list[Draw]:
    """Different draws, in an order that only the arguments decide.

    It is Fisher and Yates's shuffle, cut short. `random` may change with Python; SHAKE cannot.
    """
    total = math.prod(each.size for each in choices.values())
    moved: dict[int, int] = {}
    draws = []
    for place in range(min(total, MOST_DRAWS)):
        noise = hashlib.shake_128(f"{place} {seed}".encode()).digest(total.bit_length() // 8 + 9)
        other = place + int.from_bytes(noise) % (total - place)
        draws.append(_numbered(moved.get(other, other), choices))
        moved[other] = moved.get(place, place)
    return draws


def _numbered(index: int, choices: dict[str, Choices]) -> Draw:
    draw = {}
    for name in sorted(choices):
        index, digit = divmod(index, choices[name].size)
        draw[name] = choices[name].at(digit)
    return draw


def picked(draws: Sequence[Draw], variant: int, is_fit: Callable[[Draw], bool]) -> Draw | None:
    """Variant N has the Nth draw. Those whose own is unfit take the fit ones from the far end.

    So no two share a draw until all are used, and a variant whose own draw is fit keeps it,
    whatever an edit makes of the others.
    """
    fits = cache(lambda place: is_fit(draws[place]))
    own = (variant - 1) % len(draws)
    if fits(own):
        return draws[own]
    taken = sum(not fits(place) for place in range(own))
    spares = cycle(draws[place] for place in reversed(range(len(draws))) if fits(place))
    return next(islice(spares, taken, None), None)


def spelt_draw(draw: Draw) -> str:
    return ", ".join(f"{name}={spell(value)}" for name, value in draw.items())
