"""What a sketch leaves open, and so why it cannot be run."""

import shlex

from netlang.errors import Diagnostic, NetlangError, error, listing
from netlang.ir.network import Network, Neuron, Symbol
from netlang.ir.quoting import in_option
from netlang.options.hosts import either, spelt, spelt_command


def missing(network: Network) -> list[str]:
    """What a sketch leaves open, by the names that `--set` takes."""
    unknown: dict[str, None] = {}
    for slot, value in network.slots():
        if network.resolve(value) is None:
            unknown[in_option(value.name) if isinstance(value, Symbol) else str(slot)] = None
    unknown.update((in_option(n), None) for n in network.symbols if n not in network.named)
    return list(unknown)


def setting_of(number: str) -> str:
    """For a hint: how to give this number a value, in quotes where a shell would need them."""
    setting = f"{number}=0.5"
    if shlex.quote(setting) == setting:
        return spelt("set", setting)
    return f"{spelt('set')} {shlex.quote(setting)}"


def _lacks_a_number(neuron: Neuron, network: Network) -> bool:
    values = (neuron.bias, *neuron.weights, *map(Symbol, neuron.named_in_formula()))
    return any(network.resolve(value) is None for value in values)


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
        if all(name.endswith(".bias") and ".from." not in name for name in unknown):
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
