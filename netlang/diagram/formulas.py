"""How a figure words a formula node, as in a computation graph."""

import textwrap
from collections.abc import Iterator

from netlang.diagram import text
from netlang.diagram.measured import Text
from netlang.diagram.typeset import InTikz
from netlang.document import markup
from netlang.document.notation import Name, Unicode
from netlang.ir.network import Network, Neuron
from netlang.maths.formula import (
    Formula,
    Function,
    Operation,
    Variable,
    names_in,
    substituted,
    without_minus,
)
from netlang.write.dot import shown_label

WIDTH, MOST_LINES = 44, 6  # letters in a line of a formula, and its lines
SIGNS = {"+": "+", "*": "×", "-": "−", "/": "÷"}
IN_ANY_ORDER = ("+", "*", "min", "max")


def of(network: Network) -> dict[str, Formula]:
    """All that each formula node computes. Among such nodes, `e = exp(q)` is drawn as one too."""
    if all(neuron.formula is None for neuron in network.neurons):
        return {}
    from netlang.report import equations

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


def sign(formula: Formula) -> str | None:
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


def lines(formula: Formula, network: Network, size: float) -> list[Text]:
    """With each node called what the figure calls it."""
    nodes = (network.node(name) for name in names_in(formula) if name in network.index)
    labels = {n.name: _symbol(shown_label(n.look.label)) for n in nodes if n.look.label}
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
    return Variable(label) if markup.subscripted(label) else Name(label)


def _line(formula: Formula, size: float) -> Text:
    return text.plain(Unicode().write(formula), size, f"${InTikz().write(formula)}$")


def _lines(formula: Formula, size: float) -> list[Text]:
    words = Unicode().write(formula)
    if len(words) <= WIDTH:
        return [_line(formula, size)]
    wrapped = textwrap.wrap(words, WIDTH, max_lines=MOST_LINES, placeholder=" …")
    return [text.plain(line, size) for line in wrapped]
