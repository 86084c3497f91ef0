"""A net in the forms in which it is compared: reordered, beside another, and coded."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace

from netlang.engine.forward import Program
from netlang.ir.network import Delay, Layer, Network, Neuron
from netlang.ir.recurrent import one_step
from netlang.maths.activations import ACTIVATIONS
from netlang.maths.arithmetic import halves
from netlang.maths.equations import made_up
from netlang.maths.evaluation import Kind, evaluate_all
from netlang.maths.formula import Formula, Variable, substituted
from netlang.maths.numbers import Number


def ordered(network: Network, inputs: Sequence[str], outputs: Sequence[str]) -> Network:
    """With its inputs and outputs in this order, and no claims."""
    nodes = {node.name: node for node in network.inputs}
    return replace(
        network,
        inputs=tuple(nodes[name] for name in inputs),
        layers=(Layer("input", tuple(inputs)), Layer("output", tuple(outputs))),
        expectations=(),
    )


def joined(answer: Network, reference: Network) -> Network:
    """One net with the outputs of the answer and then of the reference, on the reference's rows.

    The answer keeps its names and places, since it is the one that may have faults.
    """
    names = dict(zip(reference.input_names, answer.input_names, strict=True))
    names |= {neuron.name: made_up("reference", neuron.name) for neuron in reference.neurons}
    starts = {x.name: x._replace(node=made_up("reference", x.node)) for x in reference.delays}
    names |= {name: delay.name for name, delay in starts.items()}
    inputs = tuple(
        node._replace(name=names[node.name], onehot=tuple(names[x] for x in node.onehot))
        for node in reference.inputs
    )
    # An input that both remember may have two starts, so the reference remembers a copy.
    remembered = {x.node for x in reference.delays if not reference.is_neuron(x.node)}
    copies = [_copy(names[node], made_up("reference", node)) for node in sorted(remembered)]
    added = [_renamed(neuron, reference, names) for neuron in reference.neurons]
    neurons = sorted([*answer.neurons, *copies, *added], key=lambda neuron: neuron.column)
    delays = (*answer.delays, *starts.values())
    both = replace(answer, inputs=inputs, neurons=tuple(neurons), delays=delays)
    return ordered(
        both, answer.input_names, (*answer.outputs, *(names[x] for x in reference.outputs))
    )


def _copy(source: str, name: str) -> Neuron:
    return Neuron(name, (source,), (1,), 0, ACTIVATIONS["linear"], column=1)


def _renamed(neuron: Neuron, network: Network, names: Mapping[str, str]) -> Neuron:
    """With numbers for its named numbers, which may mean others in the net that it joins."""
    meanings: dict[str, Formula] = {x: network.named[x] for x in neuron.named_in_formula()}
    meanings |= {source: Variable(names[source]) for source in neuron.sources}
    return neuron._replace(
        name=names[neuron.name],
        sources=tuple(names[source] for source in neuron.sources),
        weights=tuple(map(network.resolve, neuron.weights)),
        bias=network.resolve(neuron.bias),
        softmax=tuple(names[member] for member in neuron.softmax),
        formula=None if neuron.formula is None else substituted(neuron.formula, meanings),
    )


def is_copy(first: Network, second: Network) -> bool:
    """Whether both do the same sums, whatever the order and the names of their hidden neurons."""
    codes = _Codes()
    return codes.of(first) == codes.of(second)


class _Codes(Kind[int]):
    """Values that are worked out alike get one code. What is remembered goes by its name."""

    def __init__(self) -> None:
        self._codes: dict[Hashable, int] = {}

    def of(self, network: Network) -> object:
        program = Program(one_step(network))
        given = {name: self._code("input", i) for i, name in enumerate(network.input_names)}
        for node, steps, start in network.delays:
            earlier = self._code("delay", given.get(node, node), steps, start)
            given[Delay(node, steps).shown] = earlier
        given |= {name: self.number(number) for name, number in program.numbers.items()}
        values = evaluate_all(program.equations, given, self)
        remembered = {x.node: values[x.node] for x in network.delays if network.is_neuron(x.node)}
        neurons = {values[neuron.name] for neuron in network.neurons}
        return [values[name] for name in network.outputs], remembered, neurons

    def number(self, number: Number) -> int:
        return self._code("number", number)

    def apply(self, operator: str, operands: Sequence[int]) -> int:
        if operator == "dot":
            return self._code(operator, frozenset(Counter(halves(operands)).items()))
        return self._code(operator, *operands)

    def _code(self, *parts: Hashable) -> int:
        return self._codes.setdefault(parts, len(self._codes))
