"""Sets of nodes: ranges and layer names spelt out, within the limits."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from netlang import limits
from netlang.errors import Span, error
from netlang.language.statements import Declare, Definition, Findings, Name, Range, Set, Term

Names = tuple[str, ...]
Places = Mapping[str, Span | None]
ENDS = ("input", "output")

_NUMBERED = re.compile(r"(.*?)((?<![0-9])[0-9]{1,18})")


def span_of(members: Sequence[Name | Range | Term]) -> Span | None:
    first, last = members[0].span, members[-1].span
    return first.to(last) if first and last else None


def numbered(name: str) -> tuple[str, str] | None:
    """`x12` as its stem and its digits."""
    match = _NUMBERED.fullmatch(name)
    return (match[1], match[2]) if match else None


def spell_out(member: Range) -> Names:
    """`x1..x3` is x1, x2, x3; `x1..xn` is x1, x2, xn."""
    if first := numbered(member.first):
        stem, digits = first
        start, width = int(digits), len(digits) if digits[0] == "0" else 1
        end = member.last.removeprefix(stem) if member.last.startswith(stem) else ""
        if len(end) == 1 and end.isalpha():
            return member.first, f"{stem}{start + 1:0{width}}", member.last
        if (last := numbered(member.last)) and last[0] == stem:
            stop = int(last[1])
            width = max(width, len(last[1]) if last[1][0] == "0" else 1)
            limits.NEURONS.check(abs(stop - start) + 1, member.span)
            limits.TEXT.check(abs(stop - start) * len(stem), member.span)
            step = 1 if start <= stop else -1
            return tuple(f"{stem}{i:0{width}}" for i in range(start, stop + step, step))
    raise error(
        f"'{member.first}..{member.last}' is not a range",
        member.span,
        "both ends need the same stem and then a number, as in x1..x9",
    )


def check_text(text: str, span: Span | None) -> None:
    """Names and labels must survive every format that a net is written in."""
    if not text.isprintable() and re.search(
        r"[\0-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]", text
    ):
        raise error("this text holds a control character", span, "retype it on one line")
    if text.endswith("\\"):
        raise error("a text cannot end with a backslash", span, "put a space after it")


class Sets:
    """Knows the layers of one net, and every node that its statements have mentioned."""

    def __init__(
        self, definition: Definition, findings: Findings, places: Places | None = None
    ) -> None:
        self.findings = findings
        self.places = dict(places or {})  # each node's first mention
        self.generic: set[tuple[str, str, str]] = set()
        self.layers: dict[str, Names] = {}
        self._spelt: dict[tuple[str, str], Names] = {}
        self._mentions = 0
        self._open: list[str] = []
        self.declared: dict[str, list[Declare]] = {}
        for declaration in definition.every(Declare):
            name = declaration.layer
            earlier = self.declared.setdefault(name.text, [])
            if earlier and name.text not in ENDS:
                findings.twice(f"the layer '{name.text}'", name.span, earlier[0].layer.span)
            else:
                earlier.append(declaration)
        # `output output` can only mean a node of that name, which then hides the layer's.
        self._hiding = {
            member.text
            for end in ENDS
            for declaration in self.declared.get(end, ())
            for member in declaration.members
            if isinstance(member, Name) and member.text.lower() in ENDS
        }
        for layer in self.declared:
            self._layer(layer)
        self.inputs = set(self.layers.get("input", ()))

    def first_input(self, names: Iterable[str]) -> str | None:
        return next((name for name in names if name in self.inputs), None)

    def layer_named(self, members: Set) -> str | None:
        """The layer's name, if the set is nothing but that."""
        if len(members) != 1 or isinstance(members[0], Range) or members[0].text in self._hiding:
            return None
        name = members[0].text
        if name in self.declared:
            return name
        return name.lower() if name.lower() in ENDS else None

    def expand(self, members: Set) -> Names:
        """The nodes of a set. A set that is one layer gives the very same tuple each time."""
        parts = [self._member(member) for member in members]
        if len(parts) == 1:
            return parts[0]
        return self._distinct([name for part in parts for name in part], span_of(members))

    def _member(self, member: Name | Range) -> Names:
        if layer := self.layer_named((member,)):
            names = self._layer(layer, member.span)
        elif isinstance(member, Name):
            names = self._mention((member.text,), member.span)
        else:
            names = self._range(member)
        self._mentions += len(names)
        limits.MENTIONS.check(self._mentions, member.span)
        return names

    def _range(self, member: Range) -> Names:
        key = member.first, member.last
        if key not in self._spelt:
            names = self._spelt[key] = self._mention(spell_out(member), member.span)
            if not numbered(member.last):
                self.generic.add((member.first, names[1], member.last))
            for name in sorted(self.declared.keys() & names):
                hint = "give the layer another name"
                self.findings.error(f"'{name}' is both a layer and a node", member.span, hint)
        return self._spelt[key]

    def _mention(self, names: Names, span: Span | None) -> Names:
        if names[0] not in self.places:
            check_text(names[0], span)
            if not names[0].strip():
                raise error("a name cannot be empty", span, "give the node a name, such as h1")
        for name in names:
            self.places.setdefault(name, span)
        limits.NEURONS.check(len(self.places) - limits.INPUTS.most, span)
        return names

    def _layer(self, name: str, span: Span | None = None) -> Names:
        if name in self._open:
            hint = "a layer and a node cannot share a name"
            raise error(f"the layer '{name}' is made of itself", span, hint)
        if name not in self.layers:
            limits.NESTING.check(len(self._open), span)
            check_text(name, span)
            self._open.append(name)
            declarations = self.declared.get(name, [])
            members = tuple(m for declaration in declarations for m in declaration.members)
            self.layers[name] = self.expand(members) if members else ()
            self._open.pop()
        return self.layers[name]

    def _distinct(self, names: list[str], span: Span | None) -> Names:
        distinct = tuple(dict.fromkeys(names))
        if len(distinct) < len(names):
            repeated = Counter(names).most_common(1)[0][0]
            self.findings.error(f"'{repeated}' is listed twice", span, "keep one of the two")
        return distinct
