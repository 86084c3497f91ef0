"""Turning the parser's complaint into one that a student can act on."""

import re
from collections.abc import Callable
from typing import NamedTuple

from lark import Token, UnexpectedInput, UnexpectedToken

from netlang.errors import NEAR, NetlangError, Span, closest, error, listing
from netlang.ir.words import KEYWORDS, QUOTED, RESERVED
from netlang.maths.activations import ACTIVATIONS

# A statement that does not parse, rewritten as it was most likely meant.

LONGEST_LINE = 300

NUMBER = r"[-+−]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e-?[0-9]+)?(?:/[0-9]+)?"
VALUE = rf"(?:{NUMBER}|-?\w+|\?|\[.*\])"
NAME = r'(?:[^\W\d]\w*|"[0-9]+")'
LISTING = r"input\s+|output\s+|layer\s+\w+\s*=\s*"
SETTING = "(?:weights?|bias|threshold|activation|slope|values|label|color)"


class Respelling(NamedTuple):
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
    Respelling(r"^(in|out)puts\b\s*[:=]?\s*", r"\1put ", "the keyword has no 's'"),
    Respelling(r"^(input|output)\s*[:=]\s*", r"\1 ", "the names come straight after the keyword"),
    Respelling(r"^(hidden\w*)(?:\s+layer\b)?(?:\s*[:=]\s*|\s+(?=\w))", r"layer \1 = ", _LAYER),
    Respelling(rf"^layer\s+({NAME})(?:\s*:\s*|\s+(?=[\w{{]))", r"layer \1 = ", _LAYER),
    Respelling(r"^layer\s+(?=[^=\[]*(?:\[|$))", "layer hidden = ", _LAYER),
    Respelling(
        r"^(?:neurons?|nodes?|edges?|unit|connect)\s+(?=[\w{\"])", "", "this needs no keyword"
    ),
    Respelling(
        rf"^({LISTING})(?:(\w+)\s*[\[(])?([1-9][0-9]{{0,5}})[\])]?(?=\s*(?:\[|$))",
        _as_range,
        "several nodes are a range",
    ),
    Respelling(
        r"\b([^\W\d]+)([0-9]+)\s*\.\.\s*([0-9]+)\b", r"\1\2..\1\3", "both ends need the stem"
    ),
    Respelling(r"\b([^\W\d]+)\[([0-9]+)\]", r"\1\2", "a node's number is part of its name"),
    Respelling(
        rf"^({LISTING})[\[(]([\w\s,.]+)[\])]",
        r"\1\2",
        "names need no brackets",
    ),
    Respelling(
        rf"^({LISTING})(\w+(?:[\s,]+\w+)+)(?=\s*(?:\[|$))",
        _names_with_commas,
        "put commas between the names",
    ),
    Respelling(
        rf"^(.+?)\s*-+\s*[\[(]?({NUMBER})[\])]?\s*-+>\s*(.+)$", r"\1 -> \3 [weight=\2]", _WEIGHT
    ),
    Respelling(rf"^({NAME})\s*<-\s*([^\[]+?)(\s*\[.*)?$", r"\2 -> \1\3", _ARROW),
    Respelling(r"^(?!expect\b)([^\[=]+?)\s*(?:-->|--|=>|-\s+>)\s*", r"\1 -> ", _ARROW),
    Respelling(
        rf"(->\s*(?:{NAME}|\{{.*\}}))(?:\s*[:=@*]\s*|\s+(?=[-−.0-9]))({VALUE})$",
        r"\1 [weight=\2]",
        _WEIGHT,
    ),
    Respelling(rf"(->[^\[(]+?)\s*[\[(]({NUMBER})[\])]$", r"\1 [weight=\2]", _WEIGHT),
    Respelling(r"(->[^\[(]+?)\s*(\[[-−0-9.,\s\[\]]+\])$", r"\1 [weight=\2]", _WEIGHT),
    Respelling(rf"^({NAME})\.({SETTING})\s*[:=]\s*(.+)$", r"\1 [\2=\3]", _BRACKETS),
    Respelling(rf"^(bias|threshold)[\s(]+({NAME})\)?\s*[:=]\s*(.+)$", r"\2 [\1=\3]", _BRACKETS),
    Respelling(r"^activation\s*[:=\s]\s*(\w+)$", r"node [activation=\1]", _BRACKETS),
    Respelling(rf"\s*[({{]\s*({SETTING}\s*[:=].*?)\s*[)}}]$", r" [\1]", _BRACKETS),
    Respelling(rf"^([^\[]+?)[\s:,]+({SETTING}\s*[:=].*)$", r"\1 [\2]", _BRACKETS),
    Respelling(rf"\b({SETTING})\s*:\s*", r"\1=", "write '=' between a name and its value"),
    Respelling(rf"(?<=[\[,\s])({SETTING})\s+(?=[-−\w.\"\[])", r"\1=", "write '=' before the value"),
    Respelling(
        rf"(?<![=\s])(\s*)\b({'|'.join(ACTIVATIONS)})\b(?=\s*[,\]])",
        r"\1activation=\2",
        "an attribute has a name",
    ),
    Respelling(rf"(?<==)\s*({NUMBER}(?:,\s+{NUMBER})+)", r"[\1]", "a list goes in square brackets"),
    Respelling(r"(?<==)\s*[({]([-−0-9.,\s]+)[)}]", r"[\1]", "a list goes in square brackets"),
    Respelling(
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


# The message.

# What the parser would have taken next, in words. The rest of its tokens go unmentioned.
WANTED = {
    "NUMBER": "a number",
    "NAME": "a name",
    "EQUALS": "'='",
    "ARROW": "'->'",
    "RSQUARE": "']'",
    "RPAREN": "')'",
}
_BARE_COLOUR = re.compile(r"color\s*=\s*(#\w+)")
_FUNCTION = "write it as: function cube(n) = n^3"
_TIME = "only an earlier step is marked, as in: h = tanh(x + 0.5h(t - 1))"
_GIVEN = "only arrays take a value here, in a statement of their own: input X = [1, 2]; input a"
_NO_INDEX = "a formula takes whole arrays; to pick an entry, multiply: sum(x * [0, 1, 0])"
CLOSING = {"(": ")", "[": "]", "{": "}"}

# Slips that people make: the line before the fault, the text from the fault on, and the remedy.
SLIPS = (
    (r"^\s*\w+\s*=.*\w$", r"\.T\b|['′]", "for a transpose, write transpose(X)"),
    (r"^\s*\w+\s*=.*\w$", r"\[[0-9][0-9,:\s]*\]", _NO_INDEX),
    (r"(?i)^\s*input\s[^\[]*=\s*[-−]?$", r"[0-9.]", _GIVEN),
    (r"(?i)^\s*input\s.*(=.*\],\s*\w+|,\s*\w+)\s*$", r"\n|;|=\s*\[", _GIVEN),
    (r"[0-9]/?$", r"//?", "for a fraction write one '/'; for a comment, put a space before '//'"),
    (r"/?$", r"(?:(?<=/)|/)\*", "close this comment with */"),
    (r"", r'"[^"\n]*(\n|$)', 'close the text with " on the same line'),
    (r"", r"['“”‘’„]", 'put a text between plain double quotes: "like this"'),
    (
        r"",
        r"\.?[0-9][0-9.]*[^\W\d]",
        "a name cannot begin with a digit, and a formula belongs in an equation: y = 2 * x1",
    ),
    (r"=\s*[-−]?[0-9]+,$", r"[0-9]", "write decimals with a point: 0.5"),
    (r"^[-−]?[0-9]+$", r",[0-9]+$", "write decimals with a point: 0.5"),
    (r"(?i)label\s*=\s*\w*\s*$", r"[^\s\],]", 'put the label in quotes: label="like this"'),
    (r"(?i)\b(label|color)\s*=\s*\w+ \w+\s*$", r"", 'put the text in quotes: label="like this"'),
    (r"", r"&|∧", "write 'and'"),
    (r"", r"\|[^|\n]+\|(?!\s*\w)", "write abs(x)"),
    (r"", r"√", "write sqrt(x)"),
    (r"", r"\||∨", "write 'or'"),
    (r"", r"⊕", "write 'xor'"),
    (r"", r"[!~¬]", "write 'not'"),
    (r"", r"%", "write 'mod' for a remainder; a comment begins with // or #"),
    (r"\.\.$", r"[0-9]", "both ends of a range need the stem: x1..x9"),
    (r"\w\s*$", r"--|-\s+>|<-", "an edge is written with '->', from the source to the target"),
    (r"\w\s*=$", r">", "an edge is written with '->', from the source to the target"),
    (r"\w$", r"[.:-]\w", 'a name with other signs in it needs quotes: "Petal.Length"'),
    (r"\w\s*$", r":", "write '=' between a name and its value"),
    (r"(?i)^\s*title\s*$", r"", 'write it as: title = "…"'),
    (r"(?i)^\s*title\s*=\s*$", r"", "put the title in double quotes"),
    (r"(?i)^\s*layer\s", r"", "write it as: layer hidden = h1, h2"),
    (r"(?i)^\s*param\s", r"", "write it as: param w1 = 0.5, w2 = -1"),
    (r"(?i)^\s*(in|out)put\s.*\w\s+$", r"\w", "put commas between the names: x1, x2"),
    (r"(?i)^\s*(in|out)puts?\s*$", r"[=:]", "write it as: input x1, x2"),
    (r"(?i)^\s*expect\s[^=]*==[^=]*$", r"\n|;|}", "write a single '=': expect y = x1 and x2"),
    (r"(?i)^\s*expect\s[^=]*=[^=]*$", r"=", "to compare inside a formula, write '=='"),
    (r"(?i)^\s*expect\s*\([^=)]*$", r",", "an example takes no brackets: expect 0, 1 -> 1"),
    (r"(?i)^\s*expect\s", r"", "write 'expect y = x1 and x2', or one row: 'expect 0, 1 -> 1'"),
    (r"->\s*$", r"[0-9]", 'a name that is a number needs quotes: "7"'),
    (r"^\s*$", r"[0-9]+\s*->", 'a name that is a number needs quotes: "7"'),
    (r"^\s*\w+$", r"[(\[]t[)\]]\s*=", _TIME),
    (r"^\s*\w+\s*=.*\w$", r"[\[{]\s*t\s*(?:[-−]\s*[0-9]+\s*)?[\]}]", _TIME),
    (r"(?i)^\s*(function|def|fn|func)\s", r"", _FUNCTION),
    (r"^\s*\w+$", r"\([\w, ]*\)\s*=", _FUNCTION),
    (r"^\s*\w+\s*=.*[<>≤≥]", r"[<>≤≥]", "join two comparisons with 'and': 0 < x and x < 1"),
    (r"^\s*\w+\s*=.*[\w)]\s*$", r"=", "to compare inside a formula, write '=='"),
    (r"^\s*\w+\s*=.*[-+−*/·^]\s*$", r"\n", "to go on over several lines, put it in ( )"),
    (r"^\s*$", r"[-+−*]", "to go on over several lines, put the formula in ( )"),
    (r"\]\s*$", r"\w", "begin a new line, or put ';' between two statements"),
    (r"\]\s*$", r"->", "attributes come last: x1 -> y [weight=0.5]"),
    (r"\[[^=]*[0-9\]]\s+$|=\s*\[.*[0-9\]]\s*$", r"[-−0-9.\[;]", "put commas between the items"),
    (r"(?i)^\s*(weight|bias|threshold|activation)\s*=", r"", "put it in [ ] after a node or edge"),
    (r"^\s*$", r"(?i)use\b", "'use' goes above the net, outside its braces"),
    (r"(?i)^\s*use\s*$", r"", 'put the file in quotes: use "gates.net"'),
    (r"^[^\[=]*\w\s+$", r"\w+\s*=", "attributes go in square brackets: y [bias=-0.8]"),
    (r",\s*$", r"\n", "to go on over several lines, put the names in { }"),
)


def explain(
    fault: UnexpectedInput,
    text: str,
    rule: str,
    locate: Callable[[int, int], Span],
    parses: Callable[[str], bool],
) -> NetlangError:
    token = fault.token if isinstance(fault, UnexpectedToken) else None
    at_end = token is not None and token.type == "$END"
    start = len(text.rstrip()) if at_end else fault.pos_in_stream or 0
    word = re.findall(r"(?s)[\w.]+|.?", text[start : start + 40])[0]
    found = word if token is None or token.type == "COEFFICIENT" else str(token)
    span = locate(start, start + len(found))
    before = text[max(text.rfind("\n", 0, start) + 1, start - LONGEST_LINE) : start]
    if isinstance(fault, UnexpectedToken):
        opener = _open_bracket(fault)
        if opener and (code := _BARE_COLOUR.search(text, opener.start_pos or 0, start)):
            hint = f'put the colour in quotes: color="{code[1]}"'
            return error("this '#' begins a comment", locate(*code.span(1)), hint)
        if opener and _left_open(opener, fault.token, text):
            place = locate(opener.start_pos or 0, opener.end_pos or 0)
            return error(f"this '{opener}' is never closed", place, f"add '{CLOSING[opener]}'")
        accepted = fault.accepts or fault.expected
        if rule == "file" and "NET" in accepted and "NAME" not in accepted:
            hint = "put every statement inside a net: net example { … }"
            return error(f"expected 'net', but found {_describe(found)}", span, hint)
        message = _expected(accepted, found)
    else:
        message = f"cannot read {_describe(found)}"
    if rule == "expectation":
        before = f"expect {before}"
    rest = text[start : start + LONGEST_LINE + 1]
    hint = _hint(before, found, rest)
    if rule == "file":
        hint = corrected(before, rest.partition("\n")[0], parses) or hint
    return error(message, span, hint)


def _open_bracket(fault: UnexpectedToken) -> Token | None:
    stack = fault.interactive_parser.parser_state.value_stack
    openers: list[Token] = []
    for token in (item for item in stack if isinstance(item, Token)):
        if token.type in ("LPAREN", "FACTOR_PAREN", "LSQUARE", "LBRACE"):
            openers.append(token)
        elif token.type in ("RPAREN", "RSQUARE", "RBRACE"):
            del openers[-1:]
    return openers[-1] if openers else None


def _left_open(opener: Token, token: Token, text: str) -> bool:
    if token.type == "$END":
        return opener == "{" or not text.rstrip().endswith(("=", ","))
    rest = text[opener.start_pos :]
    return token.line != opener.line and rest.count(opener) > rest.count(CLOSING[opener])


def _expected(accepted: set[str], found: str) -> str:
    wanted = [words for terminal, words in WANTED.items() if terminal in accepted]
    if accepted >= {"EQUALS", "_NL", "DOTS"}:  # after `input x`, where a value is the rare case
        wanted.remove(WANTED["EQUALS"])
    if "STRING" in accepted and "NAME" not in accepted:
        wanted.append("a text in quotes")
    if "LBRACE" in accepted and "NAME" not in accepted:
        wanted.append("'{'")
    if "LAYER" in accepted and "LBRACE" in accepted and "RBRACE" in accepted:
        wanted = ["a statement"]
    elif "SEMICOLON" in accepted and "_NL" in accepted and "NAME" not in accepted:
        wanted.append("the end of the line")
    return f"expected {listing(wanted, last='or') or 'nothing more'}, but found {_describe(found)}"


def _describe(found: str) -> str:
    if found in ("", "\n"):
        return "the end of the line" if found else "nothing more"
    if not found[0].isprintable():
        return f"the invisible character U+{ord(found[0]):04X}"
    return f"'{found if len(found) <= 30 else found[:30] + '…'}'"


def _hint(before: str, found: str, rest: str) -> str:
    first_word = re.fullmatch(r"\s*([^\W\d]{3,})\s+", before)
    word = first_word[1].lower() if first_word else ""
    if word and word not in RESERVED and (meant := closest(word, {*KEYWORDS, "function"}, NEAR)):
        return f"did you mean '{meant}'?"
    if found.lower() in RESERVED and re.search(r"(,|->|\{|\b(in|out)put)\s*$", before):
        return f"'{found}' is a word of the language; to use it as a name, write \"{found}\""
    for behind, ahead, hint in SLIPS:
        if re.match(ahead, rest) and re.search(behind, before):
            return hint
    if "[" in before or not before.strip():
        return "a statement looks like 'y [bias=-0.8]' or 'x1 -> y [weight=0.5]'"
    return "check this place for a missing or a stray sign"
