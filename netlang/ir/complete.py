"""A net that can run, and what keeps a sketch from it."""

import shlex
from collections.abc import Container, Iterable
from typing import Any, NamedTuple

from netlang.errors import Diagnostic, NetlangError, either, error, listing, spelt, spelt_command
from netlang.ir.network import Network, Neuron, Parameter, Slot, Symbol, Value, parameter_in
from netlang.ir.recurrent import require_no_delays
from netlang.ir.words import in_option
from netlang.maths.activations import UNKNOWN, Activation
from netlang.maths.equations import made_up
from netlang.maths.formula import Formula, Variable
from netlang.maths.numbers import Number
from netlang.maths.shaping import settled

# What a sketch leaves open, and so why it cannot be run.


def missing(network: Network) -> list[str]:
    """What a sketch leaves open, by the names that `--set` takes."""
    unknown: dict[str, None] = {}
    for slot, value in network.slots():
        if network.resolve(value) is None:
            unknown[in_option(value.name) if isinstance(value, Symbol) else str(slot)] = None
    unknown.update((in_option(n), None) for n in network.symbols if not network.has_value(n))
    return list(unknown)


def setting_of(number: str) -> str:
    """For a hint: how to give this number a value, in quotes where a shell would need them."""
    setting = f"{number}=0.5"
    if shlex.quote(setting) == setting:
        return spelt("set", setting)
    return f"{spelt('set')} {shlex.quote(setting)}"


def _lacks_a_number(neuron: Neuron, network: Network) -> bool:
    if any(network.resolve(value) is None for value in (neuron.bias, *neuron.weights)):
        return True
    return not all(map(network.has_value, neuron.named_in_formula()))


def require_activations(network: Network) -> None:
    """Solving and training find numbers, and nothing else that a sketch may leave open."""
    if network.generic or any(neuron.activation is None for neuron in network.neurons):
        raise NetlangError(cannot_run(network).diagnostics[-1])


def cannot_run(network: Network) -> NetlangError:
    if network.generic:
        first, _, last = network.generic[0]
        hint = (
            f"to compute with it, give the range a number for its end, as in {first}..{last[:-1]}9"
        )
        return error(
            f"a net with '{first}..{last}' can only be drawn", network.places.get(last), hint
        )
    faults = []
    if unknown := missing(network):
        neuron = next(n.name for n in network.neurons if _lacks_a_number(n, network))
        message = f"this net is a sketch: it has no value for {listing(unknown)}"
        hint = f"write the numbers in the file, or give them as in {setting_of(unknown[0])}"
        if network.has_arrays:
            hint = f"write the numbers in the file, or let {spelt_command('train')} find them"
        elif all(name.endswith(".bias") and ".from." not in name for name in unknown):
            hint += f"; if there is no bias, say so with {spelt('bias', 0)}"
        elif network.expectations:
            hint += f"; {spelt_command('solve')} or {spelt_command('train')} may find them"
        faults.append(Diagnostic(message, network.places.get(neuron), hint))
    if bare := [neuron.name for neuron in network.neurons if neuron.activation is None]:
        hint = either(
            "add the line 'node [activation=step]'", f"give {spelt('activation', 'step')}"
        )
        message = f"no activation is given for {listing(bare)}"
        faults.append(Diagnostic(message, network.places.get(bare[0]), hint))
    return NetlangError(*faults)


# A net that can run: every number is known, and every neuron has an activation.


class CompleteNeuron(NamedTuple):
    """Its output is `activation(bias + Σ weight · source)`, or `activation(formula)`."""

    name: str
    sources: tuple[str, ...]
    weights: tuple[Any, ...]  # numbers, but a variable for each that is left free
    bias: Any
    activation: Activation
    column: int
    softmax: tuple[str, ...]  # the neurons, this one among them, whose outputs add up to 1
    formula: Formula | None = None  # its named numbers are those of the network


def complete(
    network: Network, free: Container[Parameter] = (), only: Iterable[Neuron] | None = None
) -> list[CompleteNeuron]:
    """With each name replaced by its number. A sketch is refused, with all that it lacks."""
    require_no_delays(network)
    if network.generic:
        raise cannot_run(network)
    neurons = network.neurons if only is None else only
    return [_complete(neuron, network, free) for neuron in neurons]


def in_letters(network: Network) -> list[CompleteNeuron]:
    """With a variable for every number, and f for an activation that a sketch leaves open."""
    require_no_delays(network)
    free = {*network.tensors, *network.parameters}
    neurons = (x if x.activation else x._replace(activation=UNKNOWN) for x in network.neurons)
    return [_complete(neuron, network, free) for neuron in neurons]


def known_number(value: Value, network: Network) -> Number:
    """The number behind a value, which must have one."""
    number = network.resolve(value)
    if number is None:
        raise cannot_run(network)
    return number


def variable_for(key: Parameter, network: Network) -> str:
    """What a free number is called in equations. A weight may have the name of a node."""
    if isinstance(key, Slot):
        return made_up("b", key.neuron) if key.source is None else made_up("w", *key)
    return made_up("w", key) if key in network.index else key


def _complete(neuron: Neuron, network: Network, free: Container[Parameter]) -> CompleteNeuron:
    def entry(slot: Slot, value: Value) -> Formula:
        key, sign = parameter_in(slot, value)
        if key not in free:
            return known_number(value, network)
        variable = Variable(variable_for(key, network))
        return variable if sign > 0 else -variable

    has_unknowns = not all(x in free or network.has_value(x) for x in neuron.named_in_formula())
    if neuron.activation is None or has_unknowns:
        raise cannot_run(network)
    weights: list[Any]
    if free and neuron.formula is None:
        bias, *weights = (entry(slot, value) for slot, value in neuron.slots())
    else:
        bias, *weights = (known_number(value, network) for value in (neuron.bias, *neuron.weights))
    formula = neuron.formula
    if formula is not None and network.has_arrays:
        formula = settled(formula, network.shapes).formula
    rest = neuron.activation, neuron.column, neuron.softmax, formula
    return CompleteNeuron(neuron.name, neuron.sources, tuple(weights), bias, *rest)
