"""What a DOT graph says on each node and edge. A net's numbers stand here alone, and in full."""

from netlang.builder.statements import plain_name
from netlang.ir.names import Names
from netlang.ir.network import Look, Network, Neuron, Slot, Symbol, Value, negate
from netlang.ir.quoting import LOWERED
from netlang.maths.activations import ACTIVATIONS
from netlang.write import spelling
from netlang.write.dot import Attributes, shown_color, shown_label, shown_name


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
        # In a bare sketch a '?' on every edge would say nothing.
        self.is_bare = all(weight is None for n in network.neurons for weight in n.weights)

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
            attributes["values"] = f"[{', '.join(map(spelling.value, node.values))}]"
        start = self.starts.get(name)
        if start and formula:  # where a line would be read as a named number
            attributes["start"] = spelling.value(start)
            attributes["xlabel"] = f"start = {spelling.value(start)}"
        elif start:
            lines.append(f"start = {spelling.value(start)}")
        if node.look.heading is not None:
            attributes["heading"] = node.look.heading
        if node.look.classes:
            attributes["classes"] = f"[{', '.join(map(spelling.text, node.look.classes))}]"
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
        elif mode != "name" and (weight is not None or not (parts or self.is_bare)):
            parts.append(self._number(slot, weight))
        return attributes | {"label": " = ".join(parts)} if parts else attributes

    def _named_numbers(self, neuron: Neuron) -> list[str]:
        named = self.network.named
        known = sorted(name for name in neuron.named_in_formula() if name in named)
        if self.hides_values:
            return []
        return [
            f"{shown_name(spelling.guarded_name(name))} = {spelling.value(named[name])}"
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
            return spelling.value(number)
        word = spelling.value(value._replace(negated=False))
        word = f"-{shown_name(word)}" if value.negated else shown_name(word)
        if number is None or self.hides_values:
            return word
        return f"{word} = {spelling.value(number)}"


def _of_formula_node(neuron: Neuron) -> Attributes:
    """With what its formula cannot say."""
    attributes, kind = {"class": "formula"}, neuron.activation
    if kind and neuron.softmax:
        attributes["activation"] = kind.name
    if kind and kind.slope is not None and kind != ACTIVATIONS[kind.name]:
        attributes["slope"] = spelling.value(kind.slope)
    return attributes


def _activation(neuron: Neuron) -> str | None:
    kind = neuron.activation
    if kind is None:
        return None
    if kind == ACTIVATIONS.get(kind.name) or kind.slope is None:
        return spelling.name(kind.name)
    return f"{kind.name}({spelling.value(kind.slope)})"
