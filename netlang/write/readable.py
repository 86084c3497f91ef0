"""The promise of the text writers: what they write is within the limits of the readers."""

import re

from netlang import limits
from netlang.errors import NetlangError
from netlang.ir.quoting import QUOTED

# Only a long run of digits or a long exponent can be past a limit.
_LONG_NUMBER = re.compile(r"(?<![\w.])[0-9.]{1000,}+(?:e-?[0-9]+)?")
_LONG_EXPONENT = re.compile(r"(?<![\w.])[0-9.]++e-?([0-9]{3,})")


def readable(text: str) -> str:
    """The text of a net, unless netlang would refuse to read it."""
    try:
        limits.TEXT.check(len(text.encode()))
        bare = QUOTED.sub("", text)
        for number in _LONG_NUMBER.findall(bare):
            limits.DIGITS.check(len(number) - len("."))
        for exponent in _LONG_EXPONENT.findall(bare):
            limits.EXPONENT.check(int(exponent))
    except NetlangError as fault:
        found = fault.diagnostics[0]
        message = f"this net is not written, since it could not be read back: {found.message}"
        raise NetlangError(found._replace(message=message)) from None
    return text
