"""`train`: which rule a net learns by, and whether its options and its targets suit that rule."""

from collections.abc import Callable
from decimal import Decimal

import numpy as np

from netlang.batch.check import check
from netlang.batch.program import Program
from netlang.data.dataset import Dataset
from netlang.errors import error
from netlang.ir.network import Network
from netlang.ir.sketch import require_activations
from netlang.solver.unknowns import require_useful
from netlang.training.descent import Descent
from netlang.training.history import History
from netlang.training.perceptron import Perceptron
from netlang.training.recipe import Recipe, started
from netlang.training.scaling import Scaling


def is_perceptron(network: Network) -> bool:
    """Or else it is differentiable. A net that is neither is refused."""
    require_activations(network)
    require_useful(network)
    kinds = [(neuron, neuron.activation) for neuron in network.neurons if neuron.activation]
    if len(network.columns) == 2 and all(kind.is_threshold for _, kind in kinds):
        return True
    for neuron, kind in kinds:
        place = network.places.get(neuron.name)
        if kind.is_threshold:
            message = (
                f"no error can flow back through '{neuron.name}': {kind.name} is flat on both sides"
                " of its jump, so a small change of a weight changes nothing"
            )
            smooth = "tanh" if kind.off else "sigmoid"
            raise error(message, place, f"use {smooth}, its smooth cousin, or try 'netlang solve'")
        if kind.slope is not None and kind.slope < 0:
            raise error(f"cannot train '{neuron.name}', whose slope is below 0", place, "use 0.01")
    return False


def usual_loss(network: Network) -> str:
    return "cross-entropy" if all(network.neuron(n).softmax for n in network.outputs) else "squared"


def usual_rate(network: Network, loss: str) -> Decimal:
    """A sigmoid's slope is at most ¼, so it can take long steps; a ramp has no bound at all."""
    kinds = {neuron.activation for neuron in network.neurons if neuron.activation}
    if any(kind.slope is not None for kind in kinds):
        return Decimal("0.02")
    return Decimal(
        "0.5" if {kind.name for kind in kinds} == {"sigmoid"} and loss == "squared" else "0.1"
    )


def check_targets(network: Network, data: Dataset, loss: str) -> None:
    if not data.targets:
        hint = f'give --data, or an expectation: --expect "{network.outputs[0]} = x1 and x2"'
        raise error("there is nothing to learn from", hint=hint)
    for name, targets in data.targets.items():
        neuron, known = network.neuron(name), targets[~np.isnan(targets)]
        kind = neuron.activation
        assert kind
        if not np.isfinite(known).all():
            raise error(
                f"the targets of '{name}' are too large for floats", hint="use larger units"
            )
        if kind.squashes and (beyond := known[(known < kind.off) | (known > 1)]).size:
            hint = f"{kind.name} stays between {kind.off} and 1; check --target, or make it linear"
            raise error(f"'{name}' can never reach its target {beyond[0]:g}", hint=hint)
        if loss == "cross-entropy" and kind.name not in ("sigmoid", "softmax"):
            message = f"cross-entropy needs probabilities, but '{name}' is a {kind.name} neuron"
            raise error(message, hint="use --loss squared")
        if loss == "cross-entropy" and neuron.softmax:
            shares = sum(data.targets.get(other, np.nan) for other in neuron.softmax)
            if not np.allclose(np.broadcast_to(shares, targets.shape)[~np.isnan(targets)], 1):
                hint = "on each row, expect one of them to be 1 and the others 0"
                raise error(f"the targets of the softmax at '{name}' do not add up to 1", hint=hint)


def meets_expectations(network: Network) -> bool:
    return not network.expectations or not any(v.failed for v in check(Program(network)))


def train(network: Network, data: Dataset, recipe: Recipe, scale: bool, has_data: bool) -> History:
    is_exact = is_perceptron(network)
    unscaled: Callable[[Network], Network] = lambda same: same  # noqa: E731
    if scale:
        scaling = Scaling(network, data, recipe.frozen)
        network, data = scaling.network(network, back=False), scaling.data(data)
        unscaled = lambda found: scaling.network(found, back=True, rounds=not is_exact)  # noqa: E731
    network = started(network, recipe.seed, is_exact)
    if is_exact:
        history = Perceptron(network, data.examples(), recipe).train()
    else:
        is_done = None if has_data else lambda found: meets_expectations(unscaled(found))
        history = Descent(network, data, recipe).train(is_done)
    network_at = history.network_at
    history.network_at = lambda state: unscaled(network_at(state))
    return history
