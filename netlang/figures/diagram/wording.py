"""How a figure words a net's names, numbers, formulas and captions."""

import textwrap
from collections.abc import Iterable, Iterator

from netlang.document.breaking import BetweenTerms, Breakable, broken
from netlang.document.labels import as_symbol
from netlang.document.notation import Name, Unicode
from netlang.document.numbers import brief
from netlang.errors import Diagnostic, counted, listing
from netlang.figures import text
from netlang.figures.diagram.diagram import (
    CAPTION,
    NOTE,
    NUMBER,
    TITLE,
    Diagram,
    Link,
    Node,
    Phrase,
)
from netlang.figures.diagram.steps import InSteps
from netlang.figures.scene import Key, Text
from netlang.figures.text import InTikz
from netlang.formats.dot.spelling import shown_label
from netlang.ir.names import Names
from netlang.ir.network import Network, Neuron, Parameter, Slot, Symbol, Value, negate
from netlang.ir.unrolling import step_of
from netlang.ir.words import label_lines, one_line
from netlang.maths.activations import ACTIVATIONS, Activation
from netlang.maths.formula import (
    Formula,
    Function,
    Operation,
    Variable,
    names_in,
    substituted,
    without_minus,
)
from netlang.maths.numbers import Number, spell
from netlang.options import DrawOptions

# How a figure words a net's names and numbers.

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
        return text.name(name, size, name in self.network.generic_ends)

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
            name = text.name(
                value.name, size, value.name[1:] in {x[1:] for x in self.network.generic_ends}
            )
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


# How a figure words a formula node, as in a computation graph.

WIDTH, MOST_LINES = 44, 6  # letters in a line of a formula, and its lines
SIGNS = {"+": "+", "*": "×", "-": "−", "/": "÷"}
IN_ANY_ORDER = ("+", "*", "min", "max")


def formulas_of(network: Network) -> dict[str, Formula]:
    """All that each formula node computes. Among such nodes, `e = exp(q)` is drawn as one too."""
    if all(neuron.formula is None for neuron in network.neurons):
        return {}
    from netlang.explain import equations

    drawn = (n for n in network.neurons if n.formula is not None or _only_applies(n, network))
    right_side = equations.AsWritten(network).right_side
    return {neuron.name: right_side(neuron) for neuron in drawn}


def _only_applies(neuron: Neuron, network: Network) -> bool:
    """Whether it passes one source through its activation, and does no more."""
    if neuron.activation is None or neuron.activation.name == "linear":
        return False
    if network.delayed.keys() & neuron.sources:  # not every such edge can be written as a formula
        return False
    before = (network.neuron(name) for name in neuron.sources if network.is_neuron(name))
    if any(source.formula is not None for source in before):  # then its weight was written
        return False
    return neuron.weights == (1,) and not (neuron.has_bias or neuron.softmax or neuron.edge_looks)


def operator_sign(formula: Formula) -> str | None:
    """The operator, if the formula is a single operation on names and numbers. A power has
    none, since x² says it better."""
    if not isinstance(formula, Operation):
        return None
    operator, operands = formula.operator, formula.operands
    if operator == "+" and len(operands) == 2 and without_minus(operands[0]) is None:
        subtracted = without_minus(operands[1])
        if subtracted is not None:
            operator, operands = "-", (operands[0], subtracted)
    if operator == "^" or any(isinstance(operand, Operation) for operand in operands):
        return None
    if isinstance(operator, Function):
        return operator.name
    return SIGNS.get(operator, Unicode().sign(operator))


def sign_says_all(formula: Formula, neuron: Neuron) -> bool:
    """Whether the operands are just the edges, and their order makes no difference."""
    if not isinstance(formula, Operation) or len(formula.operands) != len(neuron.sources):
        return False
    if set(formula.operands) != set(map(Variable, neuron.sources)):
        return False
    return len(formula.operands) == 1 or formula.operator in IN_ANY_ORDER


def formula_lines(formula: Formula, network: Network, size: float) -> list[Text]:
    """With each node called what the figure calls it."""
    nodes = (network.node(name) for name in names_in(formula) if name in network.index)
    labels = {n.name: _symbol(n.look.label) for n in nodes if n.look.label}
    labels |= {delay.name: Variable(delay.shown) for delay in network.delays}
    return _lines(substituted(formula, labels), size)


def definitions(network: Network, size: float) -> Iterator[Text]:
    """Of the net's own functions."""
    for function in network.functions:
        first, *rest = _lines(function.body, size)
        call = function(*map(Variable, function.parameters))
        yield text.joined(_line(call, size), " = ", first)
        yield from rest


def _symbol(label: str) -> Formula:
    return as_symbol(one_line(label)) or Name(shown_label(label))


def _line(formula: Formula, size: float) -> Text:
    return text.plain(Unicode().write(formula), size, f"${InTikz().write(formula)}$")


def _lines(formula: Formula, size: float) -> list[Text]:
    words = Unicode().write(formula)
    if len(words) <= WIDTH:
        return [_line(formula, size)]
    spellings = [each(marks=True).write(formula) for each in (BetweenTerms, InTikz)]
    between_terms = broken([spellings], lambda letters, _: len(letters), WIDTH, indent=0)
    lines = [(letters.strip(), f"${{}}{tex.strip()}$") for (letters, tex), _ in between_terms]
    if any(len(letters) > WIDTH for letters, _ in lines):  # one long term, such as a product
        anywhere = broken([[Breakable(marks=True).write(formula)]], len, WIDTH, indent=0)
        lines = [(letters.strip(), "") for (letters,), _ in anywhere]
    if len(lines) > MOST_LINES:
        lines[MOST_LINES - 1 :] = [("…", "")]
    return [text.plain(letters, size, tex) for letters, tex in lines]


# The words around a diagram: the title, and under each column its layer and its activation.

TITLE_WIDTH = 60  # letters
MOST_DESCRIBED = 12  # neurons


def title_lines(wording: Wording) -> list[Phrase]:
    words = wording.network.title or ""
    is_kept = text.looks_like_maths(words) or len(label_lines(words)) > 1
    lines = [words] if is_kept else textwrap.wrap(words, TITLE_WIDTH)
    return [Phrase(Key("title"), wording.label(line, TITLE)) for line in lines]


def has_layers(network: Network) -> bool:
    """Whether columns mean something. In a circuit of gates they are only depths."""
    deep = [n for n in network.neurons if n.column > 3]
    is_plain = all({*n.sources} <= {*network.columns[n.column - 1]} for n in deep[:20])
    return is_plain and set(network.columns[-1]) == set(network.outputs)


def shared_activation(network: Network, names: tuple[str, ...]) -> Activation | None:
    neurons = [network.neuron(name) for name in names if network.is_neuron(name)]
    kinds = {neuron.activation if neuron.formula is None else None for neuron in neurons}
    return kinds.pop() if len(kinds) == 1 else None


def column_headings(wording: Wording, layered: bool) -> list[list[Text]]:
    """A layer's label stands under each column that it reaches, and its name under its own."""
    network = wording.network
    words: list[list[str]] = [[] for _ in network.columns]
    names = {frozenset(layer.members): layer.name for layer in network.layers}
    for layer in network.layers:
        if layer.look.label is not None:
            reached = {network.column_of(n) for n in layer.members}
            for column in reached:
                words[column].append(layer.look.label)
    found = []
    for i, members in enumerate(network.columns):
        usual = "hidden" if len(network.columns) == 3 else f"hidden {i}"
        name = names.get(frozenset(members), usual)
        if layered and not words[i]:
            words[i].append(usual if name == f"hidden{i}" else name)
        found.append([wording.label(line, CAPTION) for line in words[i] if line])
    return found


def columns_in_words(network: Network, columns: Iterable[int]) -> str:
    names = [network.columns[column] for column in sorted(columns)]
    if isinstance(network, InSteps):
        return listing([f"step {step_of(own[0])}" for own in names])
    return listing([own[0] if len(own) == 1 else f"{own[0]} to {own[-1]}" for own in names])


def details(network: Network, column: int, is_elided: bool, has_activation: bool) -> list[Text]:
    names = network.columns[column]
    lines = []
    if is_elided:
        lines.append(counted(len(names), "neuron" if column else "input"))
    if has_activation and (kind := shared_activation(network, names)):
        lines.append(activation(kind))
    return [text.plain(line, NOTE) for line in lines]


def description(network: Network, diagram: Diagram) -> str:
    """For screen readers. It tells what the figure shows, and so gives no hidden answer away."""
    parts = [counted(len(network.inputs), "input"), counted(len(network.outputs), "output")]
    if hidden := len(network.neurons) - len(network.outputs):
        parts.insert(1, counted(hidden, "hidden neuron"))
    size = "any number of nodes" if network.generic else listing(parts)
    sentences = [f"A neural network with {size}."]
    nodes = [node for column in diagram.columns[0 if diagram.rungs else 1 :] for node in column]
    drawn = [x for x in (*diagram.links, *diagram.rungs, *diagram.loops) if x.key.kind != "dots"]
    if any(node.boxed for node in nodes):
        sentences += (_layer_sentence(box, diagram) for box in nodes if box.boxed)
    elif len(nodes) <= MOST_DESCRIBED:
        for node in nodes:
            links = [link for link in drawn if link.target is node]
            if links and node.role != "delay":
                sentences.append(_sentence(node, links, network))
    return " ".join(sentences)


def _layer_sentence(box: Node, diagram: Diagram) -> str:
    lines = [line for gap in diagram.gaps for line in gap if line.key.column == box.key.column]
    lines += [
        line
        for link in diagram.links + diagram.loops
        if link.target is box
        for line in link.phrases
    ]
    name, *facts = (line.text.source for line in [*box.lines, *lines])
    return f"The layer {name}: {'; '.join(facts)}."


def _sentence(node: Node, links: list[Link], network: Network) -> str:
    feeds = []
    for link in links:
        source = link.key.source or "1"
        if source in network.delayed:
            source = network.delayed[source].shown
        feeds.append(f"{source} (weight {link.label.source})" if link.label else source)
    facts = [f"{node.key.node} is fed by {listing(feeds)}"]
    if not node.box:
        facts += [
            f"it works out {line.text.source}" for line in node.lines if line.key.kind == "sum"
        ]
    facts += [note.text.source for note in node.notes]
    facts += [f"its value is {line.text.source}" for line in node.lines if line.key.kind == "value"]
    return "; ".join(facts) + "."
