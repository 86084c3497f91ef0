"""A source with the numbers that the viewer has changed."""

import re
from collections.abc import Callable, Iterator
from itertools import islice

from netlang.errors import NetlangError
from netlang.ir.network import Network, Parameter
from netlang.maths.numbers import Number, negative, spell
from netlang.read.options import number
from netlang.solver.unknowns import parameters
from netlang.write.net import write

MOST_TRIES, LONGEST = 100, 20_000  # readings of the source; its letters
_NUMBER = re.compile(r"//.*|#.*|(?<![\w.])([-−]?\d+(?:\.\d+)?(?:/\d+)?)(?![\w.])")
_HEADER = re.compile(r"(?:[ \t]*//.*\n|\n)*")


def rewritten(text: str, wanted: Network, read: Callable[[str], Network]) -> str:
    """Each number is changed where it stands, if it has a place to itself.

    Otherwise the net is written anew, under the comment that heads the source.
    """
    edited = _edited(text, wanted, read) if len(text) <= LONGEST else None
    if edited is not None:
        return edited
    header = _HEADER.match(text)
    return (header[0] if header else "") + write(wanted)


def _edited(text: str, wanted: Network, read: Callable[[str], Network]) -> str | None:
    """An edit counts only if the source then reads as the same net with that one number changed."""
    try:
        network = read(text)
    except NetlangError:
        return None
    starts, goals = parameters(network), parameters(wanted)
    changed: list[Parameter] = [key for key in goals if starts.get(key) != goals[key]]
    if network.is_sketch or len(changed) > MOST_TRIES:
        return None
    for key in changed:
        network = network.bind({key: goals[key]})
        for edit in islice(_edits(text, starts[key], goals[key]), MOST_TRIES // len(changed)):
            try:
                if read(edit) == network:
                    text = edit
                    break
            except NetlangError:
                continue
        else:
            return None
    return text if network == wanted else None


def _edits(text: str, old: Number, new: Number) -> Iterator[str]:
    """At each place that has the old number, or has its negative as a threshold does."""
    for found in _NUMBER.finditer(text):
        try:
            written = number(found[1] or "", "source")
        except NetlangError:  # a comment, or 1/0 in a label
            continue
        for before, after in ((old, new), (negative(old), negative(new))):
            if written == before:
                yield text[: found.start()] + spell(after) + text[found.end() :]
