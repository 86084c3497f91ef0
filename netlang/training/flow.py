"""Where a gradient flows: which nodes have something to learn, and whether it reaches them."""

from collections.abc import Collection
from functools import lru_cache

from netlang.errors import NetlangError, error
from netlang.ir.lowering import before_activation
from netlang.ir.network import Network, Neuron, Parameter
from netlang.maths.activations import Activation
from netlang.maths.calculus import derivative
from netlang.maths.formula import Formula, written_out
from netlang.options.hosts import either, spelt, spelt_command
from netlang.solver.unknowns import activation_of


def learning(network: Network, frozen: Collection[Parameter]) -> set[str]:
    """The neurons whose values change as the net learns. Any other is a fixed feature."""
    found: set[str] = set()
    for neuron in network.neurons:
        has_free = any(number not in frozen for number in neuron.parameters())
        if has_free or not found.isdisjoint(neuron.sources):
            found.update(neuron.group)
    return found


def require_gradient(network: Network, frozen: Collection[Parameter]) -> None:
    """Refuses a net in which every way from some free number to the outputs is flat."""
    if not any(key for neuron in network.neurons for key in neuron.parameters()):
        hint = "a formula's literals are constants; name those to learn, as in 'param w = 2'"
        raise error("this net has no number to learn", hint=hint)
    kinds = (activation_of(network, neuron) for neuron in network.neurons)
    if not network.formulas and not any(map(_is_level, kinds)):
        return  # which spares a large net the search
    reached: set[Parameter] = set(network.outputs)  # both nodes and numbers
    blocks: list[tuple[Neuron, list[Parameter]]] = []
    for neuron in reversed(network.neurons):
        if neuron.name in reached:
            before = [*neuron.sources, *neuron.parameters()]
            blocked = _blocked(network, neuron, before)
            reached.update(set(before).difference(blocked))
            if blocked:
                blocks.append((neuron, blocked))
    for neuron, blocked in reversed(blocks):
        behind = network.behind(name for name in neuron.sources if name in blocked)
        numbers = [key for key in neuron.parameters() if key in blocked]
        numbers += [key for other in behind for key in other.parameters()]
        for key in numbers:
            if key not in reached and key not in frozen:
                raise _no_gradient(network, neuron, key)


def is_flat(formula: Formula, by: str) -> bool:
    return derivative(written_out(formula), by) == 0


@lru_cache
def _is_level(activation: Activation) -> bool:
    return is_flat(activation.function.body, "z")


def _blocked(network: Network, neuron: Neuron, before: list[Parameter]) -> list[Parameter]:
    if _is_level(activation_of(network, neuron)):
        return before
    formulas = before_activation(neuron)
    return [name for formula in formulas for name in before if is_flat(formula, str(name))]


def _no_gradient(network: Network, neuron: Neuron, number: Parameter) -> NetlangError:
    kind = activation_of(network, neuron)
    smooth = "tanh" if kind.off else "sigmoid"
    if _is_level(kind):
        what = kind.name
        hint = f"use {smooth}, its smooth cousin, or try {spelt_command('solve')}"
    else:
        what = "a threshold or comparison"
        hint = f"put {smooth} in its place"
    message = (
        f"no error can flow back through '{neuron.name}': {what} is flat on both sides"
        f" of its jump, so a small change of '{number}' changes nothing"
    )
    hint = either(hint, f"with {spelt('freeze')}, hold all that comes before it")
    return error(message, network.places.get(neuron.name), hint)
