"""The source of a net with other hidden layers, for the buttons that add and remove them."""

import re
from itertools import pairwise

from netlang.errors import error
from netlang.ir.lowering import before_activation
from netlang.ir.network import Network
from netlang.ir.words import in_source
from netlang.language import statements as st
from netlang.language import writer
from netlang.language.sketches import hidden_names

MOST_LAYERS, MOST_NEURONS = 4, 16
USUAL_ACTIVATION = "tanh"
_OURS = re.compile(r"h\d*(_\d+)?|hidden\d*")


def hidden_sizes(network: Network) -> list[int] | None:
    """None unless these sizes say all that there is to say about its wiring."""
    neurons, columns = network.neurons, network.columns
    if network.delays or network.has_arrays or network.generic or network.functions:
        return None
    if set(columns[-1]) != set(network.outputs):
        return None
    if any(_OURS.fullmatch(name) for name in (*network.input_names, *network.outputs)):
        return None
    if any(before_activation(n) or not n.activation or n.activation.decides for n in neurons):
        return None
    for before, column in pairwise(columns):
        own = list(map(network.neuron, column))
        if any(set(n.sources) != set(before) or n.activation != own[0].activation for n in own):
            return None
    sizes = list(map(len, columns[1:-1]))
    return sizes if _are_in_reach(sizes) else None


def _are_in_reach(sizes: list[int]) -> bool:
    return len(sizes) <= MOST_LAYERS and all(1 <= size <= MOST_NEURONS for size in sizes)


def resized(network: Network, sizes: list[int]) -> str:
    """A sketch with the same inputs and outputs, and the same claims about those."""
    if hidden_sizes(network) is None or not _are_in_reach(sizes):
        raise error("the buttons cannot give this net those layers")
    activations = [_activation(network, column[0]) for column in network.columns[1:-1]]
    activations += [activations[-1] if activations else USUAL_ACTIVATION] * len(sizes)
    lines, layers = _inputs(network), hidden_names(len(sizes))
    for (name, stem), size, activation in zip(layers, sizes, activations, strict=False):
        members = f"{stem}1..{stem}{size}" if size > 1 else f"{stem}1"
        lines.append(f"layer {name} = {members} [activation={activation}, bias=?]")
    last = _activation(network, network.outputs[0])
    outputs = writer.statement(st.Declare(st.Name("output"), writer.ranges(network.outputs)))
    lines += [f"{outputs} [activation={last}, bias=?]", ""]
    lines.append(" -> ".join(["input", *(name for name, _ in layers), "output"]))
    claims = [x for x in network.expectations if set(x.neurons) <= set(network.outputs)]
    if claims:
        lines += ["", *(f"expect {writer.expectation(claim)}" for claim in claims)]
    body = "".join(f"  {line}\n" if line else "\n" for line in lines)
    return f"net {in_source(network.name)} {{\n{body}}}\n"


def _activation(network: Network, name: str) -> str:
    activation = network.neuron(name).activation
    return activation.name if activation else USUAL_ACTIVATION


def _inputs(network: Network) -> list[str]:
    """Their declaration, and the statements that give them values and labels."""
    members, own = writer.ranges(network.input_names), {"input", *network.input_names}
    about = [
        said
        for said in writer.statements(network)
        if isinstance(said, st.Nodes) and all(_first(x) in own for x in said.members)
    ]
    if len(about) == 1 and about[0].members == members:
        return [writer.statement(st.Declare(st.Name("input"), members, about[0].attributes))]
    declared = st.Declare(st.Name("input"), members)
    return [writer.statement(declared), *map(writer.statement, about)]


def _first(member: st.Name | st.Range) -> str:
    return member.first if isinstance(member, st.Range) else member.text
