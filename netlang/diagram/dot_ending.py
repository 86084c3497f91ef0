"""The end of a DOT file, which lets netlang read the graph back as the same net."""

from collections.abc import Iterator

from netlang.ir.network import Network, Symbol
from netlang.maths.formula import Variable
from netlang.options.drawing import DrawOptions
from netlang.report.equations import AsWritten
from netlang.write import spelling
from netlang.write.dot import Attributes, quoted, statement


def for_netlang(
    network: Network, options: DrawOptions, hides_values: bool, is_whole: bool
) -> Iterator[str]:
    """What a picture does not show. Whatever DOT has no word for is a .net statement."""
    yield "// Graphviz ignores the rest. With it, netlang reads the graph as a net."
    marks: Attributes = {"netlang": "1"}
    omitted = list(_omitted(network, options, hides_values, is_whole))
    if omitted:
        marks["omits"] = ", ".join(omitted)
    yield statement("graph", marks)
    if not is_whole:
        return
    lines = [*_groups(network), *_for_formulas(network, hides_values)]
    if not omitted:  # what the net must compute would give an exercise away
        lines += _params_and_claims(network)
    if lines:
        yield "statements=" + "\n    + ".join(quoted(f"{line};") for line in lines)


def _omitted(
    network: Network, options: DrawOptions, hides_values: bool, is_whole: bool
) -> Iterator[str]:
    if not is_whole:
        yield "nodes"
    if hides_values:
        yield "weights"
    if options.show_bias == "none":
        yield "biases"
    if options.show_weights == "value" and network.params:
        yield "names"


def _for_formulas(network: Network, hides_values: bool) -> Iterator[str]:
    write = spelling.SourceNotation().write
    for call, body in AsWritten(network).functions():
        yield f"function {write(call)} = {write(body)}"
    named = {name: None for neuron in network.neurons for name in neuron.named_in_formula()}
    for name in named:
        if name not in network.named or hides_values:
            yield f"param {write(Variable(name))}"


def _groups(network: Network) -> Iterator[str]:
    for first, _, last in network.generic:
        yield f"{spelling.name(first)}..{spelling.name(last)}"
    for group in network.onehot_groups:
        yield f"{', '.join(map(spelling.name, group))} [values=onehot]"


def _params_and_claims(network: Network) -> Iterator[str]:
    # The labels hold the values. Only an order of their own, and unused names, need a line.
    used = set(network.symbols)
    if list(network.named) != sorted(used.intersection(network.named)):
        for name, number in network.params:
            value = None if name in used else number
            yield f"param {spelling.value(Symbol(name))} = {spelling.value(value)}"
    for expected in network.expectations:
        yield f"expect {spelling.expectation(expected)}"
