"""How much of a row a diagram shows. What is left out here, no part of the figure can give away."""

from collections.abc import Mapping
from typing import NamedTuple

from netlang.diagram import lookup
from netlang.engine.forward import Evaluation, Program
from netlang.errors import error
from netlang.ir.network import Network
from netlang.maths.numbers import Number
from netlang.options.drawing import DrawOptions
from netlang.options.hosts import spelt


class Working(NamedTuple):
    """The values and the sums of the nodes that have been worked out."""

    values: Mapping[str, Number | float] = {}
    sums: Mapping[str, Number | float] = {}
    evaluation: Evaluation | None = None  # the whole row, for the lines of a reveal


def working(network: Network, options: DrawOptions) -> Working:
    """As far as the neuron or layer `upto`, in the order of a trace. None goes all the way."""
    if options.input is None:
        if options.upto is not None:
            raise error("there is no row to show a part of", hint="give the inputs too")
        if options.reveal and not options.grad:
            hint = f"give a row with {spelt('input').rstrip('=:')}, or add {spelt('grad', True)}"
            raise error("there is no working to reveal", hint=hint)
        return Working()
    from netlang.data.row import read_row

    row = read_row(options.input, network)
    shown = list(network.index)[: _count_upto(network, options.upto)]
    if len(shown) <= len(network.inputs):  # nothing is run, so a sketch will do
        return Working(dict(zip(shown, row, strict=False)))
    found = Program(network).run(row)
    values = {name: found.values[name] for name in shown}
    return Working(values, {name: found.sums[name] for name in shown if name in found.sums}, found)


def _count_upto(network: Network, upto: str | None) -> int:
    if upto is None:
        return len(network.index)
    layers = {layer.name: layer.members for layer in network.layers}
    if upto in layers:
        return 1 + max(network.index[name] for name in layers[upto])
    return 1 + network.index[lookup.neuron(network, upto, "stop at")]
