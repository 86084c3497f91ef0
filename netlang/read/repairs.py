"""A statement that does not parse, rewritten as it was most likely meant."""

import re
from collections.abc import Callable
from typing import NamedTuple

from netlang.ir.quoting import QUOTED
from netlang.maths.activations import ACTIVATIONS

LONGEST_LINE = 300

NUMBER = r"[-+−]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e-?[0-9]+)?(?:/[0-9]+)?"
VALUE = rf"(?:{NUMBER}|-?\w+|\?|\[.*\])"
NAME = r'(?:[^\W\d]\w*|"[0-9]+")'
LISTING = r"input\s+|output\s+|layer\s+\w+\s*=\s*"
SETTING = "(?:weights?|bias|threshold|activation|slope|values|label|color)"


class Repair(NamedTuple):
    pattern: str
    replacement: str | Callable[[re.Match[str]], str]
    advice: str


def _with_commas(match: re.Match[str]) -> str:
    """`[1 2; 3 4]` and `[[1 2] [3 4]]` are `[[1, 2], [3, 4]]`."""
    text = match[0]
    if ";" in text:
        text = "[" + re.sub(r"\s*;\s*", "], [", text) + "]"
    return re.sub(r"(?<=[\w.?\]])\s+(?=[-+−\w.?\[])|(?<=\])(?=\[)", ", ", text)


def _names_with_commas(match: re.Match[str]) -> str:
    return match[1] + re.sub(r"[\s,]+", ", ", match[2])


def _as_range(match: re.Match[str]) -> str:
    usual = {"input": "x", "output": "y"}.get(match[1].lower().strip(), "h")
    stem, count = match[2] or usual, int(match[3])
    return match[1] + (stem if count == 1 else f"{stem}1..{stem}{count}")


_LAYER = "a layer has a name and its neurons"
_ARROW = "an edge is written with '->', from the source to the target"
_WEIGHT = "a weight goes in square brackets after the edge"
_BRACKETS = "attributes go in square brackets"

# Each is applied to what those above it have left, until the statement parses.
REPAIRS = (
    Repair(r"^(in|out)puts\b\s*[:=]?\s*", r"\1put ", "the keyword has no 's'"),
    Repair(r"^(input|output)\s*[:=]\s*", r"\1 ", "the names come straight after the keyword"),
    Repair(r"^(hidden\w*)(?:\s+layer\b)?(?:\s*[:=]\s*|\s+(?=\w))", r"layer \1 = ", _LAYER),
    Repair(rf"^layer\s+({NAME})(?:\s*:\s*|\s+(?=[\w{{]))", r"layer \1 = ", _LAYER),
    Repair(r"^layer\s+(?=[^=\[]*(?:\[|$))", "layer hidden = ", _LAYER),
    Repair(r"^(?:neurons?|nodes?|edges?|unit|connect)\s+(?=[\w{\"])", "", "this needs no keyword"),
    Repair(
        rf"^({LISTING})(?:(\w+)\s*[\[(])?([1-9][0-9]{{0,5}})[\])]?(?=\s*(?:\[|$))",
        _as_range,
        "several nodes are a range",
    ),
    Repair(r"\b([^\W\d]+)([0-9]+)\s*\.\.\s*([0-9]+)\b", r"\1\2..\1\3", "both ends need the stem"),
    Repair(r"\b([^\W\d]+)\[([0-9]+)\]", r"\1\2", "a node's number is part of its name"),
    Repair(
        rf"^({LISTING})[\[(]([\w\s,.]+)[\])]",
        r"\1\2",
        "names need no brackets",
    ),
    Repair(
        rf"^({LISTING})(\w+(?:[\s,]+\w+)+)(?=\s*(?:\[|$))",
        _names_with_commas,
        "put commas between the names",
    ),
    Repair(
        rf"^(.+?)\s*-+\s*[\[(]?({NUMBER})[\])]?\s*-+>\s*(.+)$", r"\1 -> \3 [weight=\2]", _WEIGHT
    ),
    Repair(rf"^({NAME})\s*<-\s*([^\[]+?)(\s*\[.*)?$", r"\2 -> \1\3", _ARROW),
    Repair(r"^(?!expect\b)([^\[=]+?)\s*(?:-->|--|=>|-\s+>)\s*", r"\1 -> ", _ARROW),
    Repair(
        rf"(->\s*(?:{NAME}|\{{.*\}}))(?:\s*[:=@*]\s*|\s+(?=[-−.0-9]))({VALUE})$",
        r"\1 [weight=\2]",
        _WEIGHT,
    ),
    Repair(rf"(->[^\[(]+?)\s*[\[(]({NUMBER})[\])]$", r"\1 [weight=\2]", _WEIGHT),
    Repair(r"(->[^\[(]+?)\s*(\[[-−0-9.,\s\[\]]+\])$", r"\1 [weight=\2]", _WEIGHT),
    Repair(rf"^({NAME})\.({SETTING})\s*[:=]\s*(.+)$", r"\1 [\2=\3]", _BRACKETS),
    Repair(rf"^(bias|threshold)[\s(]+({NAME})\)?\s*[:=]\s*(.+)$", r"\2 [\1=\3]", _BRACKETS),
    Repair(r"^activation\s*[:=\s]\s*(\w+)$", r"node [activation=\1]", _BRACKETS),
    Repair(rf"\s*[({{]\s*({SETTING}\s*[:=].*?)\s*[)}}]$", r" [\1]", _BRACKETS),
    Repair(rf"^([^\[]+?)[\s:,]+({SETTING}\s*[:=].*)$", r"\1 [\2]", _BRACKETS),
    Repair(rf"\b({SETTING})\s*:\s*", r"\1=", "write '=' between a name and its value"),
    Repair(rf"(?<=[\[,\s])({SETTING})\s+(?=[-−\w.\"\[])", r"\1=", "write '=' before the value"),
    Repair(
        rf"(?<![=\s])(\s*)\b({'|'.join(ACTIVATIONS)})\b(?=\s*[,\]])",
        r"\1activation=\2",
        "an attribute has a name",
    ),
    Repair(rf"(?<==)\s*({NUMBER}(?:,\s+{NUMBER})+)", r"[\1]", "a list goes in square brackets"),
    Repair(r"(?<==)\s*[({]([-−0-9.,\s]+)[)}]", r"[\1]", "a list goes in square brackets"),
    Repair(
        r"(?<==)\s*\[[^=]*\](?=[^\[\]]*(?:=|\]$))", _with_commas, "put commas between the items"
    ),
)


def corrected(before: str, rest: str, parses: Callable[[str], bool]) -> str | None:
    """A hint with the statement as it should be written. Its line is `before` and then `rest`."""
    if len(before + rest) > LONGEST_LINE:
        return None
    texts: list[str] = []

    def hide(text: re.Match[str]) -> str:
        texts.append(text[0])
        return f'"{len(texts) - 1}"'

    # What stands in quotes is the author's own, and no repair may touch it.
    before, rest = QUOTED.sub(hide, before), QUOTED.sub(hide, rest)
    if '"' in QUOTED.sub("", before) + QUOTED.sub("", rest):
        return None
    statement, advice = _statement(before, rest), ""
    for repair in REPAIRS:
        changed = re.sub(repair.pattern, repair.replacement, statement, flags=re.IGNORECASE)
        if changed == statement:
            continue
        statement, advice = changed, advice or repair.advice
        if parses(statement):
            return f"{advice}: " + QUOTED.sub(lambda text: texts[int(text[0][1:-1])], statement)
    return None


def _statement(before: str, rest: str) -> str:
    """The statement that holds the fault, without its neighbours, a comment or the net's braces."""
    before = re.sub(r"(?i)^\s*net\b[^{]*\{", "", before)
    line = before + re.split(r"#|//|/\*", rest)[0]
    start = depth = 0
    for i, letter in enumerate(line):
        if letter in "([{":
            depth += 1
        elif letter in ")]}":
            depth -= 1
        if depth < 0 or (letter == ";" and depth == 0):
            if i >= len(before):
                return line[start:i].strip()
            start, depth = i + 1, 0
    return line[start:].strip()
