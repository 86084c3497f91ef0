"""How a figure words a net's names and numbers."""

from netlang.diagram import text
from netlang.diagram.diagram import NOTE, NUMBER
from netlang.diagram.measured import Text
from netlang.document.notation import Unicode
from netlang.document.numbers import brief
from netlang.errors import Diagnostic
from netlang.ir.names import Names
from netlang.ir.network import Network, Neuron, Parameter, Slot, Symbol, Value, negate
from netlang.maths.activations import ACTIVATIONS, Activation
from netlang.maths.numbers import Number, spell
from netlang.options.drawing import DrawOptions

NAMED_IN_A_LINE = 3

# Only where print differs from the name: any other activation is shown as it is typed.
_IN_PRINT = {"relu": "ReLU", "leaky_relu": "leaky ReLU", "step_ge": "step (≥)"}
_IN_PRINT["sign_ge"] = "sign (≥)"
_IN_A_BOX = _IN_PRINT | {"sign": "±1", "sign_ge": "±1 (≥)", "sigmoid": "σ"}


def activation(kind: Activation, in_a_box: bool = False) -> str:
    word = (_IN_A_BOX if in_a_box else _IN_PRINT).get(kind.name, kind.name)
    if kind.slope is None or kind == ACTIVATIONS.get(kind.name):
        return word
    return f"{word} ({spell(kind.slope)})"


class Wording:
    def __init__(self, network: Network, options: DrawOptions) -> None:
        self.network, self.options = network, options
        self.notes: list[Diagnostic] = []
        self._generic = {last for _, _, last in network.generic}
        self._names = Names(network)
        self._shared: set[str] = set()
        if network.unrolled_from:
            from netlang.ir.unrolling import shared_numbers

            self._shared = {x.name for x in shared_numbers(network.unrolled_from).values()}
        # In a bare sketch a '?' on every edge would say nothing.
        values = (value for neuron in network.neurons for value in (neuron.bias, *neuron.weights))
        self.is_bare = all(value is None or value == 0 for value in values) and network.is_sketch

    def label(self, words: str, size: float) -> Text:
        made = text.label(words, size)
        if text.looks_like_maths(words) and not made.is_maths:
            hint = "maths takes sub- and superscripts, Greek letters and the usual signs"
            message = f"cannot set '{words}' as maths, so it is shown as typed"
            self.notes.append(Diagnostic(message, hint=hint, severity="warning"))
        return made

    def node(self, name: str, size: float) -> Text:
        if (words := self.network.node(name).look.label) is not None:
            return self.label(words, size)
        node, _, step = name.rpartition("_")
        if self.network.unrolled_from and len(node) > 1 and step.isdecimal():
            return text.joined(text.name(node, size), "", text.subscript(step, size))
        return text.name(name, size, name in self._generic)

    def number(self, value: Number | float, size: float = NUMBER) -> Text:
        return text.number(brief(value, self.options.digits), size)

    def weight(self, slot: Slot, value: Value, words: str | None = None) -> Text | None:
        """Its name and its value, or whichever of the two it has or the options ask for."""
        mode, number = self.options.show_weights, self.network.resolve(value)
        if mode == "none":
            return None
        name = self.label(words, NUMBER) if words else self._symbol(value, NUMBER)
        if mode == "name" or (self.is_bare and self.options.style == "perceptron"):
            return name or self._weight_name(slot)
        if number is None:
            return name or (None if self.is_bare else text.plain("?", NUMBER))
        if name is None or mode == "value":
            return self.number(number)
        return text.joined(name, " = ", self.number(number))

    def bias(self, neuron: Neuron) -> Text | None:
        if not neuron.has_bias:
            return None
        letter = "θ" if neuron.shows_threshold else "b"
        value = negate(neuron.bias) if neuron.shows_threshold else neuron.bias
        mode, number = self.options.show_weights, self.network.resolve(value)
        sign, name = text.name(letter, NOTE), self._symbol(value, NOTE)
        if mode == "name" and name is None:
            return self._name(Slot(neuron.name), NOTE)
        if name is not None and (mode != "value" or number is None):
            sign = name if name.source[0] == letter else text.joined(sign, " = ", name)
            if mode == "name" or number is None:
                return sign
        if number is None:
            return None if self.is_bare else text.joined(sign, " = ", text.plain("?", NOTE))
        return text.joined(sign, " = ", self.number(number, NOTE))

    def named(self, neuron: Neuron) -> list[Text]:
        """Lines such as `a = 1, b = 2`, for the numbers in a formula that have a value to show."""
        if self.options.show_weights in ("name", "none"):
            return []
        lines: list[Text] = []
        known = sorted(name for name in neuron.named_in_formula() if name in self.network.named)
        for position, name in enumerate(known):
            value = self.number(self.network.named[name], NOTE)
            line = text.joined(text.name(name, NOTE), " = ", value)
            if position % NAMED_IN_A_LINE:
                line = text.joined(lines.pop(), ", ", line)
            lines.append(line)
        return lines

    def _symbol(self, value: Value, size: float) -> Text | None:
        if not isinstance(value, Symbol):
            return None
        if value.name in self._shared:  # its name is not the author's, so it shows only at need
            is_needed = self.options.show_weights == "name" or self.options.grad
            if not is_needed and value.name in self.network.named:
                return None
            name = self._name(value.name, size)
        else:
            name = text.name(value.name, size, value.name[1:] in {x[1:] for x in self._generic})
        return _negated(name) if value.negated else name

    def _name(self, number: Parameter, size: float) -> Text:
        name = self._names.of(number)
        if name.superscript or (not name.subscript.isdecimal() and len(name.subscript) > 1):
            scripts = f"_{{{name.subscript or ' '}}}^{{{name.superscript or ' '}}}"
            if not self.network.generic:
                # Unicode has these scripts, which spares loading Matplotlib.
                shown = name.word if name.superscript else Unicode().name(name.word)
                return text.plain(shown, size, f"${name.stem}{scripts}$", italic=True)
            return text.label(f"${name.stem}{scripts}$", size)
        return text.name(name.word, size, is_generic=name.subscript.isalpha())

    def _weight_name(self, slot: Slot) -> Text:
        """The weight from the constant 1 into a neuron with a threshold is −θ."""
        name = self._name(slot, NUMBER)
        return _negated(name) if self._names.of(slot).sign < 0 else name


def _negated(name: Text) -> Text:
    return text.joined(text.plain("−", name.size), "", name)
