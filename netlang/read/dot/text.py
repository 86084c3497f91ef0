"""A label in three spellings: as words to be read, as a name, and as a figure is to show it."""

import html
import re

from netlang.builder.statements import plain_name
from netlang.ir.quoting import LOWERED
from netlang.read.dot.graph import Id, Node, Scope
from netlang.write.dot import GREEK, LEVEL, RAISED, unescaped

RECORDS = ("record", "mrecord")

_LEVELLED = str.maketrans(RAISED, LEVEL)
_SCRIPT = r"[_^]\{[^{}]*+\}|\^\(\w++\)|\^\[\w++\]|\^[^\W_]++"
_INDEX = r"[₀-₉]++|_[^\W_]++"
# A lone letter is set in italics with its scripts. A longer word stays upright, before them.
_SCRIPTED = re.compile(
    rf"(?P<letter>(?<!\w)[A-Za-zΑ-ωŷ])?(?P<scripts>(?:{_INDEX})?(?:{_SCRIPT})++(?:{_INDEX})?)"
    rf"|{_INDEX}"
)


def words(label: Id, name: str = "") -> str:
    """As a reader sees it, on one line. Scripts are `₁` for digits, or else `_{i}` and `^{2}`."""
    text = label.text
    if label.is_html:
        text = re.sub(r"(?i)<(br|/td)\b[^>]*>", " ", text)
        text = re.sub(r"(?i)<(?!/?su[bp]>)[^>]*>", "", text)
        text = re.sub(r"(?i)<sub>([^<]*+)</sub>", lambda m: f"_{{{m[1].strip()}}}", text)
        text = re.sub(r"(?i)<sup>([^<]*+)</sup>", lambda m: f"^{{{m[1].strip()}}}", text)
        text = html.unescape(re.sub(r"<[^>]*>|[_^]\{\}", "", text))
    elif "$" not in text:
        text = unescaped(text, name)
    if "$" not in text:
        text = re.sub(r"_\{([0-9]+)\}", lambda m: m[1].translate(LOWERED), text)
    return " ".join(text.split()).rstrip("\\")


def caption(node: Node) -> str:
    """The words that Graphviz writes in a node."""
    if node.shape in RECORDS:
        return " ".join(filter(None, fields(node)))
    return words(node.label, node.id.text)


def title(scope: Scope) -> str:
    """The words of a graph's or a subgraph's label."""
    return words(scope.label) if scope.label else ""


def fields(node: Node) -> list[str]:
    """The words in each box of a record or a table. An empty box counts if it has a port."""
    label = node.label
    if label.is_html:
        boxes = re.findall(r"(?is)<td\b(?:(?!<td\b).)*+", label.text) or [label.text]
        found = [(words(label._replace(text=box)), "port=" in box.lower()) for box in boxes]
    elif node.shape in RECORDS:
        found = []
        for box in re.split(r"(?<!\\)\|", label.text):
            text = re.sub(r"(?<!\\)(<[^<>]*>|[{}])|\\(?=[{}<>| ])", "", box)
            found.append((words(label._replace(text=text), node.id.text), "<" in box))
    else:
        return [caption(node)]
    return [text for text, has_port in found if text or has_port]


def bare(text: str) -> str:
    """`w₁`, `w_1` and `$w_{1}$` are all `w1`. A superscript comes last: `w₁^{(2)}` is `w1_2`."""
    text = re.sub(r"\\([A-Za-z]+)", lambda m: GREEK.get(m[1], m[0]), text.strip("$"))
    text = plain_name(_with_carets(text))
    text = re.sub(r"_\{([\w, ]+)\}", lambda m: "_" + re.sub(r" *, *", "_", m[1]), text)
    raised = r"(?<=\w)\^\{?[(\[]?([^\W_]+)[)\]]?\}?(\w*)"
    text = re.sub(raised, r"\2_\1", text)
    return re.sub(r"(?<=[^\W\d])_(?=[0-9])", "", text)


def has_superscript(text: str) -> bool:
    return "^" in _with_carets(text)


def _with_carets(text: str) -> str:
    return re.sub(f"[{RAISED}]+", lambda m: f"^{{{m[0].translate(_LEVELLED)}}}", text)


def shown(text: str) -> str:
    """With its scripts between `$` signs, where a figure sets them."""
    return text if "$" in text else _SCRIPTED.sub(_as_maths, text).replace("$$", "")


def _as_maths(found: re.Match[str]) -> str:
    if not found["scripts"]:
        return found[0]
    scripts = {"_": "", "^": ""}
    for script in re.findall(f"{_SCRIPT}|{_INDEX}", found["scripts"]):
        sign = "^" if script[0] == "^" else "_"
        scripts[sign] += plain_name(script).lstrip("_^").strip("{}").replace(" ", r"\,")
    spelt = "".join(f"{sign}{{{script}}}" for sign, script in scripts.items() if script)
    return f"${found['letter'] or ''}{spelt}$"
