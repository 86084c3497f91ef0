"""An unrolled net as steps in time: each step's inputs join the figure where they are needed."""

from dataclasses import replace

from netlang.diagram.diagram import Diagram
from netlang.ir.network import Network

LEGEND = "A node's last index is its step in time"


def with_starts_first(network: Network) -> Network:
    """A start is given, as an input is, so it stands among the first step's inputs."""
    column = dict.fromkeys(network.input_names, 0)
    for neuron in network.neurons:
        group = map(network.neuron, neuron.softmax or (neuron.name,))
        last = max((column[source] for member in group for source in member.sources), default=0)
        is_start = not neuron.sources and neuron.name not in network.outputs and not neuron.has_bias
        column[neuron.name] = 0 if is_start else last + 1
    neurons = [neuron._replace(column=column[neuron.name]) for neuron in network.neurons]
    return replace(network, neurons=tuple(sorted(neurons, key=lambda neuron: neuron.column)))


def stagger(diagram: Diagram) -> None:
    """Each node of the first column moves up to the first neuron that reads it."""
    first = diagram.columns[0]
    if any(node.role == "dots" for node in first):
        return
    first.sort(key=lambda node: node.role in ("input", "constant"))  # the starts lead the top row
    column = {node: i for i, nodes in enumerate(diagram.columns) for node in nodes}
    for node in list(first):
        readers = [column[link.target] for link in diagram.links if link.source is node]
        if min(readers, default=1) > 1 and len(first) > 1:
            first.remove(node)
            home = diagram.columns[min(readers) - 1]
            home.insert(sum(other.role != "constant" for other in home), node)
