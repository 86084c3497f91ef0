"""How a diagram shows delayed edges: each passes through a box marked z⁻¹."""

from dataclasses import replace

from netlang.diagram import text
from netlang.diagram.diagram import NOTE, NUMBER, Diagram, Link, Node, Phrase
from netlang.diagram.keys import Key
from netlang.diagram.measured import Text
from netlang.ir.network import Network, Neuron
from netlang.write.dot import LEVEL, RAISED


def mark(steps: int, size: float = NUMBER) -> Text:
    power = str(steps).translate(str.maketrans(LEVEL, RAISED))
    return text.plain(f"z⁻{power}", size, f"$z^{{-{steps}}}$", italic=True)


def legend(network: Network) -> list[Phrase]:
    """Elsewhere z is a neuron's sum, so the figure says what it is here."""
    if not network.delays:
        return []
    steps = network.delays[0].steps
    words = "delays by one step" if steps == 1 else f"delays by {steps} steps"
    return [Phrase(Key("footer"), text.joined(mark(steps, NOTE), " ", text.plain(words, NOTE)))]


def earlier(name: Text, steps: int) -> Text:
    """h₁(t−1)"""
    return text.joined(name, "", text.plain(f"(t−{steps})", name.size, f"$(t-{steps})$"))


def add(diagram: Diagram, box: Node, source: Node, name: Text, links: list[Link]) -> None:
    """`links` lead from the box, which holds the earlier value of `source` and is called `name`.

    It stands in the column before the first that reads it, as Elman's context units do. A node
    that is the only one to read its own earlier value gets a small loop instead.
    """
    column = {node: i for i, nodes in enumerate(diagram.columns) for node in nodes}
    has_loop = any(loop.target is source for loop in diagram.loops)
    if [link.target for link in links] == [source] and not has_loop:
        links[0].source, links[0].delay = source, box.lines[0]
        diagram.loops.append(links[0])
        return
    home = min(column[link.target] for link in links) - 1
    box.notes.append(Phrase(box.key, name))
    nodes = diagram.columns[home]
    nodes.insert(sum(node.role == "delay" for node in nodes), box)
    diagram.links.extend(links)
    if column[source] < home:
        diagram.links.append(Link(box.key, source, box))
    else:
        diagram.loops.append(Link(box.key, source, box))


def between_columns(network: Network) -> dict[tuple[int, int], list[int]]:
    """For a column and a number of steps, the columns that read its values so much later.

    The inputs come last and in reverse, so that the lines into their boxes nest.
    """
    found: dict[tuple[int, int], set[int]] = {}
    for neuron in network.neurons:
        for delay in map(network.delayed.__getitem__, network.delayed.keys() & neuron.sources):
            start = network.neuron(delay.node).column if network.is_neuron(delay.node) else 0
            found.setdefault((start, delay.steps), set()).add(neuron.column)
    keys = sorted(found)
    keys = [key for key in keys if key[0]] + [key for key in reversed(keys) if not key[0]]
    return {key: sorted(found[key]) for key in keys}


def within_columns(network: Network) -> set[str]:
    """The earlier values that another neuron of the same column reads."""
    found = set()
    for neuron in network.neurons:
        for source in network.delayed.keys() & neuron.sources:
            node = network.delayed[source].node
            if node != neuron.name and node in network.columns[neuron.column]:
                found.add(source)
    return found


def left_out(network: Network) -> Network:
    """The net without its delayed edges."""

    def without(neuron: Neuron) -> Neuron:
        kept = [i for i, source in enumerate(neuron.sources) if source not in network.delayed]
        return neuron._replace(
            sources=tuple(neuron.sources[i] for i in kept),
            weights=tuple(neuron.weights[i] for i in kept if neuron.weights),
            edge_looks=tuple(neuron.edge_looks[i] for i in kept if neuron.edge_looks),
        )

    if not network.delays:
        return network
    return replace(network, neurons=tuple(map(without, network.neurons)), delays=())


def box(key: Key, steps: int) -> Node:
    return Node(key, "delay", [Phrase(key, mark(steps))])
