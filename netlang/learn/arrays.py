"""What training needs to know of a net of arrays: where its numbers start, and how they scale."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from netlang import limits
from netlang.engine.arrays import FloatArrays
from netlang.formats.data.dataset import Dataset
from netlang.ir.network import Network, Parameter
from netlang.maths.arrays import makes_weights
from netlang.maths.formula import Operation, Tensor, Variable, parts


class Use(NamedTuple):
    """A place where a name is an operand."""

    name: str
    operation: Operation
    place: int


def uses(network: Network) -> Iterator[Use]:
    for part in (part for formula in network.formulas for part in parts(formula)):
        if isinstance(part, Operation):
            for place, operand in enumerate(part.operands):
                if isinstance(operand, Variable):
                    yield Use(operand.name, part, place)


def fan_ins(network: Network) -> dict[str, int]:
    """For each array of weights, how many terms one of its sums has. A bias is no such array."""
    found = {}
    for name, operation, place in uses(network):
        shape = network.tensors[name].shape if name in network.tensors else ()
        if shape and operation.operator == "@":
            found[name] = shape[-1] if place == 0 else shape[-2:][0]
        elif shape and makes_weights(operation) and place == 1:
            is_plain = len(shape) == len(network.shapes.get(_name(operation.operands[0]), ()))
            is_one_filter = operation.operator == "conv" and is_plain and len(shape) <= 2
            found[name] = math.prod(shape if is_one_filter else shape[1:])
        elif shape and operation.operator == "transpose":
            found[name] = shape[-1]
    return found


def _name(operand: object) -> str:
    return operand.name if isinstance(operand, Variable) else ""


def with_arrays_started(network: Network, seed: int, reaches: Mapping[str, float]) -> Network:
    """Weights are small where a sum has many. A factor starts near 1, and a bias near 0."""
    limits.WEIGHTS.check(sum(math.prod(tensor.shape) for _, tensor in network.arrays))
    dice, fans, started = np.random.RandomState(seed), fan_ins(network), {}
    factors = {use.name for use in uses(network) if use.operation.operator == "*"}
    for neuron in network.neurons:
        for name in neuron.named_in_formula():
            if name in network.tensors and not network.has_value(name) and name not in started:
                shape = network.tensors[name].shape
                reach = math.sqrt(6 / max(2, fans[name])) if name in fans else 0.1
                drawn = dice.uniform(-1, 1, math.prod(shape)) * reach * reaches.get(neuron.name, 1)
                middle = 1 if name in factors and name not in fans else 0
                started[name] = Tensor(shape, (middle + drawn).round(2 if reach > 0.3 else 4) + 0.0)
    return network.with_arrays(started)


def weights_of_inputs(network: Network, frozen: Collection[Parameter]) -> dict[str, list[str]]:
    """The inputs that only ever meet weights of their own, which can so take a scaling in."""
    every = list(uses(network))
    times = Counter(use.name for use in every)
    whole = (formula.name for formula in network.formulas if isinstance(formula, Variable))
    found: dict[str, list[str]] = {name: [] for name in set(network.input_names).difference(whole)}
    for name, operation, place in (use for use in every if use.name in network.input_names):
        is_product = operation.operator == "@" or (makes_weights(operation) and place == 0)
        partner = _name(operation.operands[1 - place]) if is_product else ""
        is_own = partner in network.tensors and times[partner] == 1 and partner not in frozen
        if is_own and name in found:
            found[name].append(partner)
        else:
            found.pop(name, None)
    read = {source for neuron in network.neurons if neuron.weights for source in neuron.sources}
    return {name: weights for name, weights in found.items() if name not in read}


def times(network: Network, factors: dict[str, float]) -> Network:
    """With some of its known arrays multiplied by a number each."""
    known = {name: network.tensors[name] for name in factors if network.has_value(name)}
    floats = {name: FloatArrays().tensor(tensor).ravel() for name, tensor in known.items()}
    return network.with_arrays({x: Tensor(known[x].shape, floats[x] * factors[x]) for x in known})


def with_headings(network: Network, rows: Dataset) -> Network:
    """The net remembers each entry's column, and an output that is a vector its classes too."""
    inputs = []
    for node in network.inputs:
        looks = [rows.looks[entry] for entry in network.entries_of([node.name])]
        headings = [look.heading or look.label or "" for look in looks]
        if not node.shape:
            node = node._replace(look=looks[0])
        elif all(headings):
            node = node._replace(headings=tuple(headings))
        inputs.append(node)
    return replace(_with_classes(network, rows), inputs=tuple(inputs))


def _with_classes(network: Network, rows: Dataset) -> Network:
    neurons = []
    for neuron in network.neurons:
        looks = [rows.looks.get(entry) for entry in network.entries_of([neuron.name])]
        if len(neuron.shape) == 1 and looks[0] and not neuron.look.classes:
            classes = [x for look in looks if look for x in look.classes or [look.label] if x]
            has_classes = (
                len(classes) == max(2, len(looks)) and len({x and x.heading for x in looks}) == 1
            )
            if has_classes:
                own = neuron.look._replace(classes=tuple(classes), heading=looks[0].heading)
                neuron = neuron._replace(look=own)
        neurons.append(neuron)
    return replace(network, neurons=tuple(neurons))
