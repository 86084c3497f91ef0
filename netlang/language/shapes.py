"""The pass that works out each node's shape, and makes the weights that a call asks for."""

import math
from dataclasses import replace
from itertools import count

from netlang.errors import NetlangError, Span, counted, error
from netlang.ir.lowering import activated
from netlang.ir.network import Network, Neuron, Symbol
from netlang.language.attributes import NodeAttributes, wrong_classes
from netlang.language.statements import Findings
from netlang.maths.arrays import ARRAY_OPERATIONS, Call, is_on_arrays
from netlang.maths.formula import Formula, Operation, Shape, Tensor, Variable, names_in
from netlang.maths.shapes import broadcast, checked, in_words
from netlang.maths.shaping import settled


def with_shapes(network: Network, nodes: NodeAttributes, findings: Findings) -> Network:
    if network.has_arrays or any(nodes.shape(neuron.name) for neuron in network.neurons):
        findings.raise_errors()  # with a cycle, no node comes first
        network = _Shaping(network, nodes).network()
    for delay in network.delays:
        if delay.entries:
            count, shape = len(delay.entries), network.shapes[delay.node]
            if count != math.prod(shape):
                what = f"an array of {in_words(shape)}" if shape else "1 neuron"
                place = nodes.given(delay.node)["start"].value_span
                hint = "give one for each, or a single one for all"
                raise error(f"{counted(count, 'start')} for {what}", place, hint)
    for neuron in map(network.neuron, network.outputs):
        if given := nodes.given(neuron.name).get("classes"):
            count, wanted = len(neuron.look.classes or ()), (neuron.shape or (1,))[-1]
            if wanted == 1 and count > 2:
                findings.add(*wrong_classes(given).diagnostics)
            elif wanted > 1 and (count != wanted or neuron.shape[1:]):
                message = f"{counted(count, 'class')} for an output of {in_words(neuron.shape)}"
                findings.error(message, given.value_span, "name each entry of a vector")
    return network


class _Shaping:
    def __init__(self, network: Network, nodes: NodeAttributes) -> None:
        self.written, self.nodes = network, nodes
        self.arrays = dict(network.arrays)
        self._taken: set[str] = set()
        self.shapes: dict[str, Shape] = dict.fromkeys(network.symbols, ())
        self.shapes |= {name: tensor.shape for name, tensor in network.arrays}
        self.shapes |= {node.name: node.shape for node in network.inputs}

    def network(self) -> Network:
        written = self.written
        if written.generic:
            first, _, last = written.generic[0]
            hint = "give the range a number for its end"
            raise error(f"'{first}..{last}' cannot go with arrays", written.places.get(last), hint)
        self.shapes |= self._of_delays()
        neurons = tuple(map(self._shaped, written.neurons))
        for delay in written.delays:
            if self.shapes[delay.name] != self.shapes[delay.node]:
                raise self._open(delay.node)
        # In the order of their use, whether they were declared or not.
        used = [x for neuron in neurons for x in neuron.named_in_formula() if x in self.arrays]
        arrays = {name: self.arrays[name] for name in used} | self.arrays
        return replace(written, neurons=neurons, arrays=tuple(arrays.items()))

    def _of_delays(self) -> dict[str, Shape]:
        """An earlier value has its node's shape, which the rest of its formula may tell."""
        known, neurons = dict(self.shapes), self.written.neurons if self.written.delays else ()
        known |= {n.name: shape for n in neurons if (shape := self.nodes.shape(n.name))}
        for _ in range(len(self.written.delays) + 1):  # one state may tell the shape of the next
            earlier = dict(known)
            known |= {x.name: known[x.node] for x in self.written.delays if x.node in known}
            for neuron in (neuron for neuron in neurons if not self.nodes.shape(neuron.name)):
                shape = () if neuron.formula is None else self._so_far(neuron.formula, known)
                if shape is not None:
                    known[neuron.name] = shape
            if known == earlier:
                break
        for delay in self.written.delays:
            if delay.node not in known:
                raise self._open(delay.node)
        return {delay.name: known[delay.node] for delay in self.written.delays}

    def _so_far(self, formula: Formula, known: dict[str, Shape]) -> Shape | None:
        """As far as the names that are `known` tell it."""
        try:
            if not isinstance(formula, Operation) or is_on_arrays(formula):
                if not known.keys() >= set(names_in(formula)):
                    return None
                return settled(self._with_weights(formula, "", known, {}), known).shape
            shapes = [self._so_far(operand, known) for operand in formula.operands]
            found = [shape for shape in shapes if shape is not None]
            return broadcast(*found) if found else None
        except NetlangError:  # which comes again, once all shapes are known
            return None

    def _open(self, node: str) -> NetlangError:
        message = f"the shape of '{node}' depends on its own earlier value"
        return error(message, self.written.places[node], f"state it, as in: {node} [shape=[n]]")

    def _shaped(self, neuron: Neuron) -> Neuron:
        span = self.written.places[neuron.name]
        if neuron.formula is None:
            self._require_single(neuron, span)
        else:
            formula = self._with_weights(neuron.formula, neuron.name, self.shapes, self.arrays)
            neuron = neuron._replace(formula=formula, shape=settled(formula, self.shapes).shape)
            if neuron.softmax and neuron.shape:
                raise error("these sums must be single numbers", span, "write y = softmax(S)")
            if neuron.activation and neuron.activation.of_layer and not neuron.softmax:
                whole = activated(neuron.activation, formula)
                settled(
                    replace(whole, span=span) if isinstance(whole, Operation) else 0, self.shapes
                )
        if (declared := self.nodes.shape(neuron.name)) not in (None, neuron.shape):
            message = (
                f"'{neuron.name}' comes out as {in_words(neuron.shape)}, not {list(declared or ())}"
            )
            place = self.nodes.given(neuron.name)["shape"].value_span
            raise error(message, place, "mend its equation, or leave shape= out")
        self.shapes[neuron.name] = neuron.shape
        return neuron

    def _require_single(self, neuron: Neuron, span: Span | None) -> None:
        named = [x.name for x in (*neuron.weights, neuron.bias) if isinstance(x, Symbol)]
        for name in (*neuron.sources, *named):
            if self.shapes[name]:
                message = f"'{name}' is an array, and an edge never touches one"
                raise error(message, span, f"write an equation, as in {neuron.name} = sum({name})")

    def _with_weights(
        self, formula: Formula, node: str, shapes: dict[str, Shape], arrays: dict[str, Tensor]
    ) -> Formula:
        """dense(x, 10) becomes dense(x, y.W, y.b), and the two join the `arrays`."""
        if not isinstance(formula, Operation):
            return formula
        operands = tuple(self._with_weights(x, node, shapes, arrays) for x in formula.operands)
        formula = replace(formula, operands=operands)
        if not is_on_arrays(formula):
            return formula
        call = ARRAY_OPERATIONS[str(formula.operator)].call
        assert call is not None
        options = dict(formula.settings)
        own = {name: options.pop(name) for name in (*call.own_options, "bias") if name in options}
        if own and len(operands) == 1:
            first = settled(operands[0], shapes).shape
            for stem, shape in zip("Wb", _own_shapes(call, first, own, formula.span), strict=False):
                names = (f"{node}.{stem}{number if number > 1 else ''}" for number in count(1))
                name = next(x for x in names if x not in shapes or self._is_waiting(x, shape))
                arrays.setdefault(name, Tensor(shape))
                shapes[name] = shape
                self._taken.add(name)
                operands += (Variable(name),)
        elif own or (call.arrays and len(operands) not in call.arrays):
            raise error("this call is not complete", formula.span, f"write it as in {call.usage}")
        return replace(formula, operands=operands, settings=tuple(options.items()))

    def _is_waiting(self, name: str, shape: Shape) -> bool:
        """Whether the net gives this param a value, which no call has taken yet."""
        if name not in self.written.tensors or name in self._taken:
            return False
        if self.written.tensors[name].shape != shape:
            has = list(self.written.tensors[name].shape)
            raise error(f"'{name}' has the shape {has}, but its call needs {list(shape)}")
        return True


def _own_shapes(
    call: Call, first: Shape, options: dict[str, object], span: Span | None
) -> list[Shape]:
    assert call.own_weights is not None
    bias = options.pop("bias", "true")
    if bias not in ("true", "false"):
        raise error("'bias' is true or false", span, "write bias=false to leave it out")
    try:
        weights, biases = call.own_weights(first, **options)
        return [checked(weights), biases] if bias == "true" else [checked(weights)]
    except NetlangError as fault:
        raise NetlangError(fault.diagnostics[0]._replace(span=span)) from None
