"""What a plot looks at: a plane through the inputs, or the plane of two hidden neurons."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from netlang.errors import counted, did_you_mean, error, listing
from netlang.interpreter.arrays import Array
from netlang.interpreter.predict import outputs_of
from netlang.interpreter.program import cannot_run
from netlang.ir.network import Input, Layer, Network, Neuron
from netlang.ir.numbers import Number, exact, to_float
from netlang.render.points import Points
from netlang.write.numbers import brief, typeset

MOST_REMARKS = 16


class Line(NamedTuple):
    """Where a neuron's sum is 0: bias + weights · axes = 0."""

    neuron: str
    bias: Fraction
    weights: list[Fraction]


class Plane(NamedTuple):
    network: Network  # the axes are among its inputs
    axes: list[str]
    fixed: dict[str, Number]
    spots: Array  # each point's place on the axes
    shown: Array  # which points are in the plane
    remarks: list[str]  # for each point, if its place does not tell its inputs

    def values(self, places: Array, neurons: Sequence[str]) -> Array:
        """The outputs of some neurons at places on the axes."""
        rows = np.empty((len(places), len(self.network.inputs)))
        for i, name in enumerate(self.network.input_names):
            is_axis = name in self.axes
            rows[:, i] = places[:, self.axes.index(name)] if is_axis else to_float(self.fixed[name])
        return outputs_of(self.network, neurons, rows)

    def line(self, neuron: Neuron) -> Line:
        bias, *weights = (
            Fraction(self.network.resolve(v) or 0) for v in (neuron.bias, *neuron.weights)
        )
        on = dict(zip(neuron.sources, weights, strict=True))
        bias += sum(on.get(name, 0) * Fraction(value) for name, value in self.fixed.items())
        return Line(neuron.name, bias, [on.get(axis, Fraction(0)) for axis in self.axes])


def of_inputs(
    network: Network, points: Points, axes: Sequence[str] | None, at: Mapping[str, Number]
) -> Plane:
    names = network.input_names
    axes = list(axes or [name for name in names if name not in at][:2])
    for name in (*axes, *at):
        if name not in names:
            hint = did_you_mean(name, names) or f"the inputs are {listing(names)}"
            raise error(f"there is no input '{name}'", hint=hint)
    if len({*axes} - {*at}) != len(axes) or len(axes) not in (1, 2):
        hint = f"name one or two inputs that --at leaves free, as in --axes {','.join(names[:2])}"
        raise error("these are not the axes of a plot", hint=hint)
    fixed, shown = {}, np.ones(len(points.inputs), bool)
    for node, values in zip(network.inputs, points.inputs.T, strict=True):
        if node.name in axes:
            continue
        if points.is_data:
            fixed[node.name] = at.get(node.name, exact(float(f"{values.mean():.3g}")))
        else:
            fixed[node.name] = at.get(
                node.name, exact(values[0]) if len(values) else node.values[0]
            )
            shown &= values == to_float(fixed[node.name])
    spots = points.inputs[:, [names.index(axis) for axis in axes]]
    return Plane(network, axes, fixed, spots, shown, [])


def of_hidden(network: Network, points: Points) -> Plane:
    """The last layer of one or two that everything passes through, as the inputs of the rest."""
    if network.is_sketch:
        raise cannot_run(network)
    for depth in reversed(range(1, len(network.columns) - 1)):
        axes = network.columns[depth]
        rest = tuple(
            n._replace(column=n.column - depth) for n in network.neurons if n.column > depth
        )
        later = {neuron.name for neuron in rest}
        sources = {source for neuron in rest for source in neuron.sources}
        if len(axes) <= 2 and sources <= {*axes, *later} and later >= {*network.outputs}:
            break
    else:
        sizes = [counted(len(column), "neuron") for column in network.columns[1:-1]]
        hint = f"its hidden columns have {listing(sizes)}" if sizes else "it has no hidden neuron"
        raise error("no hidden layer of two neurons stands between inputs and outputs", hint=hint)
    inputs = tuple(Input(name, look=network.neuron(name).look) for name in axes)
    layers = Layer("input", axes), network.layers[-1]
    tail = replace(network, inputs=inputs, neurons=rest, layers=layers, expectations=())
    remarks = [
        typeset(f"({', '.join(brief(exact(x), 3).removesuffix('.0') for x in row)})")
        for row in (points.inputs if points.inputs.size <= 2 * MOST_REMARKS else ())
    ]
    spots = outputs_of(network, axes, points.inputs)
    return Plane(tail, list(axes), {}, spots, np.ones(len(spots), bool), remarks)
