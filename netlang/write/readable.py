"""The promise of the text writers: what they write is within the limits of the readers."""

from netlang import limits
from netlang.errors import error
from netlang.maths.numbers import Number, spell


def readable(text: str) -> str:
    """The text of a net, unless it is too long to read."""
    _require(limits.TEXT, len(text.encode()))
    return text


def numeral(number: Number) -> str:
    spelt = spell(number)
    if len(spelt) > limits.DIGITS.most:
        _require(
            limits.DIGITS, max(len(part.lstrip("-").replace(".", "")) for part in spelt.split("/"))
        )
    if "e" in spelt:
        _require(limits.EXPONENT, abs(int(spelt.partition("e")[2])))
    return spelt


def _require(limit: limits.Limit, count: int) -> None:
    if count > limit.most:
        message = (
            "this net is not written, since it could not be read back:"
            f" it is past the limit on {limit.name}, {limit.most:,} {limit.unit}"
        )
        raise error(message, hint=limit.hint)
