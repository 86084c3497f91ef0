"""How DOT spells texts, labels and colours, for the writer and the reader alike."""

import html
import re
import unicodedata
from collections.abc import Collection, Mapping

from netlang.colors import rgb
from netlang.document.labels import in_one_line
from netlang.ir import words
from netlang.ir.names import Names
from netlang.ir.network import Look, Network, Neuron, Slot, Symbol, Value, negate
from netlang.ir.words import LOWERED, in_source
from netlang.language import writer
from netlang.language.statements import plain_name
from netlang.language.writer import guarded_name
from netlang.maths.activations import ACTIVATIONS

Attributes = dict[str, str]

_BARE = re.compile(r"[A-Za-z_][A-Za-z_0-9]*|-?[0-9]+(\.[0-9]+)?")
_KEYWORDS = ("node", "edge", "graph", "digraph", "subgraph", "strict")
_ENTITY = r"#?\w+;"  # what follows the & of one


def quoted(text: str) -> str:
    """An id or a value that Graphviz shows as typed."""
    if _BARE.fullmatch(text) and text.lower() not in _KEYWORDS:
        return text
    text = re.sub(f"&(?={_ENTITY})", "&amp;", text)
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def unescaped(text: str, node: str = "") -> str:
    """What Graphviz shows for the inside of a quoted text."""
    escapes = {"n": "\n", "l": "\n", "r": "\n", "N": node, "\\": "\\"}
    text = re.sub(r"\\(.)", lambda found: escapes.get(found[1], found[0]), text)
    return re.sub(f"&{_ENTITY}", lambda found: html.unescape(found[0]), text)


def statement(subject: str, attributes: Mapping[str, str]) -> str:
    pairs = ", ".join(f"{name}={quoted(value)}" for name, value in attributes.items())
    return f"{subject} [{pairs}]" if pairs else subject


def shown_name(name: str) -> str:
    """`x1` as x₁."""
    return name[0] + name[1:].translate(LOWERED) if re.fullmatch(r"[^\W\d][0-9]+", name) else name


def is_function_sign(word: str, sources: Collection[str]) -> bool:
    """Whether a word that stands alone in a formula node is a function of the node's edges.

    With no edges it is a named number. `x·2` is no word, though Python would take it for one.
    """
    is_word = word.isidentifier() and guarded_name(word) == word
    return is_word and bool(sources) and plain_name(word) not in sources


def shown_label(label: str, between: str = " ") -> str:
    """Graphviz sets no TeX, so each formula that Unicode can spell is spelt so."""
    return between.join(re.sub(words.MATHS, _in_unicode, line) for line in words.label_lines(label))


def _in_unicode(formula: re.Match[str]) -> str:
    return unicodedata.normalize("NFC", in_one_line(formula[0][1:-1]) or formula[0])


def shown_color(color: str) -> str:
    """Graphviz lacks some of CSS's names, and gives others another colour."""
    return "#" + "".join(f"{part:02x}" for part in rgb(color) or ())


# What a DOT graph says on each node and edge. A net's numbers stand here alone, and in full.


def look(look: Look, name: str | None = None) -> Attributes:
    """Where a label or a colour cannot be shown as it was typed, the typed one stands beside it."""
    attributes = {} if name is None else {"label": shown_name(name)}
    if look.label is not None:
        attributes["label"] = shown_label(look.label, "\n")
        is_like_a_name = name is None or plain_name(attributes["label"]) == name
        if is_like_a_name or attributes["label"] != look.label:
            attributes["text"] = look.label
    if look.color is not None:
        attributes["color"] = shown_color(look.color)
        if attributes["color"] != look.color:
            attributes["css"] = look.color
    return attributes


def delayed(attributes: Attributes, steps: int) -> Attributes:
    """Such an edge has a last line such as `(t−1)`, and no say in the ranks."""
    lines = [attributes.get("label"), f"(t−{steps})"]
    return attributes | {"label": "\n".join(filter(None, lines)), "constraint": "false"}


class Labels:
    def __init__(self, network: Network, show_weights: str | bool | None) -> None:
        self.network, self.show_weights = network, show_weights
        self.names = Names(network)
        self.starts = {delay.node: delay.start for delay in network.delays}
        self.hides_values = show_weights in ("name", "none")
        # Only then is an edge with no label read back as unknown, so that it needs no '?'.
        self.has_no_weights = all(weight is None for n in network.neurons for weight in n.weights)

    def node(
        self, name: str, value: str | None, shows_bias: bool, formula: list[str]
    ) -> Attributes:
        """The label has lines for the name, the value, and the activation and bias or a formula."""
        node = self.network.node(name)
        attributes = look(node.look, name)
        lines = [attributes["label"]]
        if node.look.label is None and any(name == last for *_, last in self.network.generic):
            lines = [name[:-1] + name[-1].translate(LOWERED)]
        lines += formula
        if value:
            lines.append(value)
        if isinstance(node, Neuron):
            if formula:
                lines += self._named_numbers(node)
                attributes |= _of_formula_node(node)
            else:
                lines += filter(None, [_activation(node), self._bias(node) if shows_bias else None])
            if node.part is not None:
                attributes["part"] = node.part
        elif node.reals:
            attributes["values"] = str(node.reals)
        elif node.values != (0, 1):
            attributes["values"] = f"[{', '.join(map(writer.value, node.values))}]"
        start = self.starts.get(name)
        if start and formula:  # where a line would be read as a named number
            attributes["start"] = writer.value(start)
            attributes["xlabel"] = f"start = {writer.value(start)}"
        elif start:
            lines.append(f"start = {writer.value(start)}")
        if node.look.heading is not None:
            attributes["heading"] = node.look.heading
        if node.look.classes:
            attributes["classes"] = f"[{', '.join(map(writer.text, node.look.classes))}]"
        attributes["label"] = "\n".join(lines)
        if lines == [name] and name.isidentifier() and node.look.label is None:
            del attributes["label"]
        return attributes

    def edge(self, slot: Slot, weight: Value, own: Look, is_labelled: bool) -> Attributes:
        mode = self.show_weights
        if mode == "none" or not is_labelled:
            return look(Look(color=own.color))
        attributes = look(own)
        parts = [attributes["label"]] if own.label is not None else []
        if mode == "name" and not parts:
            sign = "-" if self.names.of(slot).sign < 0 and not isinstance(weight, Symbol) else ""
            parts.append(sign + self._number(slot, weight))
        elif mode != "name" and (weight is not None or not (parts or self.has_no_weights)):
            parts.append(self._number(slot, weight))
        return attributes | {"label": " = ".join(parts)} if parts else attributes

    def _named_numbers(self, neuron: Neuron) -> list[str]:
        named = self.network.named
        known = sorted(name for name in neuron.named_in_formula() if name in named)
        if self.hides_values:
            return []
        return [
            f"{shown_name(writer.guarded_name(name))} = {writer.value(named[name])}"
            for name in known
        ]

    def _bias(self, neuron: Neuron) -> str | None:
        has_unknowns = any(self.network.resolve(weight) is None for weight in neuron.weights)
        is_usual = neuron.bias is None if has_unknowns else not neuron.has_bias
        if is_usual and not neuron.shows_threshold and not self.hides_values:
            return None
        if not neuron.has_bias:
            return "no bias"
        if neuron.shows_threshold:
            return f"θ = {self._number(Slot(neuron.name), negate(neuron.bias))}"
        return f"b = {self._number(Slot(neuron.name), neuron.bias)}"

    def _number(self, slot: Slot, value: Value) -> str:
        """`0.5`, `?`, `w₁` or `w₁ = 0.5`."""
        mode, number = self.show_weights, self.network.resolve(value)
        if mode == "name" and not isinstance(value, Symbol):
            name = self.names.of(slot)
            if name.superscript:
                return shown_label(f"${name.stem}_{{{name.subscript}}}^{{{name.superscript}}}$")
            return shown_name(name.word)
        if not isinstance(value, Symbol) or (mode == "value" and number is not None):
            return writer.value(number)
        word = writer.value(value._replace(negated=False))
        word = f"-{shown_name(word)}" if value.negated else shown_name(word)
        if number is None or self.hides_values:
            return word
        return f"{word} = {writer.value(number)}"


def _of_formula_node(neuron: Neuron) -> Attributes:
    """With what its formula cannot say."""
    attributes, kind = {"class": "formula"}, neuron.activation
    if kind and neuron.softmax:
        attributes["activation"] = kind.name
    if kind and kind.slope is not None and kind != ACTIVATIONS[kind.name]:
        attributes["slope"] = writer.value(kind.slope)
    return attributes


def _activation(neuron: Neuron) -> str | None:
    kind = neuron.activation
    if kind is None:
        return None
    if kind == ACTIVATIONS.get(kind.name) or kind.slope is None:
        return in_source(kind.name)
    return f"{kind.name}({writer.value(kind.slope)})"
