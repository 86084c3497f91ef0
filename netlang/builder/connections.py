"""Loose ends: neurons that nothing feeds, and nodes on which no output depends."""

import string

from netlang.builder import order
from netlang.builder.findings import Findings
from netlang.builder.nodes import NodeAttributes
from netlang.builder.wiring import Wiring
from netlang.errors import Span, closest, listing
from netlang.ir.network import Network
from netlang.ir.quoting import in_source

MOST_DEAD_ENDS = 10  # that are each given a warning


class Connections:
    def __init__(
        self, network: Network, wiring: Wiring, nodes: NodeAttributes, findings: Findings
    ) -> None:
        self.network, self.nodes, self.findings = network, nodes, findings
        self.useful = order.reaching(network.outputs, wiring.bundles, nodes.softmax)

    def check(self) -> None:
        unfed = [
            neuron.name
            for neuron in self.network.neurons
            if not neuron.sources and "bias" not in self.nodes.own.get(neuron.name, {})
        ]
        for name in self._one_for_each_place(unfed):
            self._unfed(name)
        accounted_for = self.useful.union(unfed)
        dead_ends = [n.name for n in self.network.neurons if n.name not in accounted_for]
        dead_ends = self._one_for_each_place(dead_ends)
        for name in dead_ends[:MOST_DEAD_ENDS]:
            self._dead_end(name)
        if rest := dead_ends[MOST_DEAD_ENDS:]:
            self.findings.warn(
                f"nor does any output depend on {listing(rest)}", self._place(rest[0])
            )
        self._unused_inputs()

    def _place(self, name: str) -> Span | None:
        return self.network.places[name]

    def _one_for_each_place(self, names: list[str]) -> list[str]:
        """One report is enough for a range."""
        firsts: dict[Span | str, str] = {}
        for name in names:
            firsts.setdefault(self._place(name) or name, name)
        return list(firsts.values())

    def _unfed(self, name: str) -> None:
        if name in self.network.outputs:
            first_input = in_source(self.network.input_names[0])
            hint = f"lead an edge into it: {first_input} -> {in_source(name)}"
        elif meant := self._similar(name):
            hint = f"did you mean '{meant}'?"
        else:
            hint = f"lead an edge into it, or if it is an input, list it: input {in_source(name)}"
        self.findings.error(f"nothing feeds '{name}', and it has no bias", self._place(name), hint)

    def _dead_end(self, name: str) -> None:
        """It changes no result, unless its name is a slip that took an edge from another neuron."""
        message = f"'{name}' reaches no output"
        is_only_in_edges = name not in self.nodes.own
        is_only_a_bias = not self.network.neuron(name).sources
        meant = self._similar(name) if is_only_in_edges or is_only_a_bias else None
        if meant and meant not in self.network.input_names and _stem(meant) != _stem(name):
            self.findings.error(message, self._place(name), f"did you mean '{meant}'?")
        else:
            hint = f"lead an edge from it, or list it: output {in_source(name)}"
            self.findings.warn(message, self._place(name), hint)

    def _similar(self, name: str) -> str | None:
        return closest(name, [*self.network.index, *(layer.name for layer in self.network.layers)])

    def _unused_inputs(self) -> None:
        unused = [name for name in self.network.input_names if name not in self.useful]
        if unused:
            noun = "inputs" if len(unused) > 1 else "input"
            edge = f"{in_source(unused[0])} -> {in_source(self.network.outputs[0])}"
            message = f"no output depends on the {noun} {listing(unused)}"
            self.findings.warn(message, self._place(unused[0]), f"lead an edge from it: {edge}")


def _stem(name: str) -> str:
    """h3 beside h1 and h2 is one more of a series, where hl is a slip."""
    return name.rstrip(string.digits)
