"""The classes that a net tells apart, and which of them its outputs choose."""

from typing import Any

from netlang.ir.network import Network, Neuron


def classes_of(network: Network) -> list[str]:
    """One for each output, or the two of a lone output. A net that is no classifier has none."""
    outputs = list(map(network.neuron, network.outputs))
    if len(outputs) == 1:
        pair = outputs[0].look.classes or ()
        return list(pair) if len(pair) == 2 else []
    headings = {output.look.heading for output in outputs}
    share_a_column = len(headings) == 1 and None not in headings
    if network.outputs in network.softmax_groups or share_a_column:
        return list(map(class_of, outputs))
    return []


def class_of(output: Neuron) -> str:
    """The class for which it is on."""
    if output.look.classes:
        return output.look.classes[-1]
    return output.look.words or output.name


def names_a_class(output: Neuron) -> bool:
    """Whether it has a word for its class. A label that is maths is none."""
    label = output.look.words
    return bool(output.look.classes or (label and label.count("$") < 2))


def is_second_class(output: Neuron, value: Any) -> Any:
    """Of a lone output's two, for one value or for an array of them."""
    return value > float(output.midpoint)
