"""What a plot looks at: a plane through the inputs, or the plane of two hidden neurons."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from netlang import limits
from netlang.claims.claim import blamed_on, claim_of, claims_of
from netlang.claims.examples import examples, rows_of_rules
from netlang.claims.search import failures
from netlang.document.numbers import brief, fixed, typeset
from netlang.engine.forward import Program
from netlang.engine.integers import Array, quotient
from netlang.engine.predict import Predictor, outputs_of
from netlang.errors import counted, error, listing, spelt
from netlang.formats.data.dataset import Dataset
from netlang.ir.complete import CompleteNeuron, cannot_run, complete
from netlang.ir.network import Input, Layer, Network, row_count
from netlang.learn.verdict import mistakes
from netlang.maths.formula import substituted
from netlang.maths.numbers import Number, exact, to_float

# The points of a plot: rows of inputs, what is wanted of them, and where the net is wrong.


class Points(NamedTuple):
    inputs: Array
    targets: dict[str, Array]  # NaN where nothing is wanted
    wrong: dict[str, Array]
    is_data: bool = False  # measurements are all shown; a table shows the rows of the slice


def expected(network: Network, shows_sample: bool = False) -> Points:
    """A rule about real inputs has no points, unless a sample is to stand for it."""
    given = tuple(each for each in network.expectations if each.inputs is not None)
    if network.real_inputs and not shows_sample:
        network = replace(network, expectations=given)
    elif not network.real_inputs and len(given) < len(network.expectations):
        limits.POINTS.check(row_count(network))
    found = examples(network)
    if network.is_sketch:
        return Points(found.floats, found.targets, {})
    missed: dict[str, set[tuple[float, ...]]] = {name: set() for name in found.targets}
    for name, rows in _missed(Program(network)):
        missed.setdefault(name, set()).update(map(tuple, rows))
    inputs = found.floats
    wrong = {
        name: np.array([tuple(r) in rows for r in inputs], bool) for name, rows in missed.items()
    }
    return Points(inputs, found.targets, wrong)


def _missed(program: Program) -> Iterator[tuple[str, Iterable[Iterable[float]]]]:
    """Neurons, each with rows on which it is wrong."""
    network, rules = program.network, []
    for claim in network.expectations:
        if claim.inputs is None:
            pairs = zip(claim.neurons, claim.formulas, strict=True)
            rules += [replace(claim, neurons=(n,), formulas=(f,)) for n, f in pairs]
            continue
        with blamed_on(claim):
            for miss in claim_of(network, claim).misses(program.run(claim.inputs)):
                yield miss.neuron, [map(to_float, claim.inputs)]
    for rows in rows_of_rules(network) if rules else ():
        failing = failures(program, claims_of(network, rules))(rows)
        for rule, positions in zip(rules, failing, strict=True):
            yield rule.neurons[0], quotient(*rows.scaled())[positions]


def of_data(network: Network, data: Dataset) -> Points:
    limits.POINTS.check(len(data.floats))
    wrong = None if network.is_sketch else mistakes(network, data)[0]
    by_neuron = {} if wrong is None else dict(zip(data.targets, wrong.T, strict=True))
    return Points(data.floats, data.targets, by_neuron, is_data=True)


# The plane.

MOST_REMARKS = 16


class Boundary(NamedTuple):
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
    marked: list[Number] | None = None  # the place of one row on the axes

    def predictor(self, neurons: Sequence[str]) -> Predictor:
        """Of some neurons, at places on the axes. A place costs nothing for the fixed inputs."""
        network, kept = self.network, []
        needed = network.behind(neurons)
        for neuron, known in zip(needed, complete(network, only=needed), strict=True):
            if neuron.formula is not None:
                sources = tuple(source for source in neuron.sources if source not in self.fixed)
                formula = substituted(neuron.formula, self.fixed)
                kept.append(neuron._replace(sources=sources, formula=formula, edge_looks=()))
                continue
            bias, weights = self._terms(known)
            weights = weights or {self.axes[0]: 0}
            sources, numbers = tuple(weights), tuple(weights.values())
            kept.append(neuron._replace(sources=sources, weights=numbers, bias=bias, edge_looks=()))
        sliced = replace(
            network,
            inputs=tuple(network.inputs[network.index[axis]] for axis in self.axes),
            neurons=tuple(kept),
            layers=(Layer("input", tuple(self.axes)), Layer("output", tuple(neurons))),
            expectations=(),
        )
        return Predictor(Program(sliced))

    def boundaries(self, neurons: Sequence[str]) -> list[Boundary]:
        """Of the first column's neurons that these depend on."""
        found = []
        for neuron in complete(self.network, only=self.network.behind(neurons)):
            if neuron.column == 1 and _has_boundary(neuron):
                bias, weights = self._terms(neuron)
                slopes = [Fraction(weights.get(axis, 0)) for axis in self.axes]
                found.append(Boundary(neuron.name, bias, slopes))
        return [boundary for boundary in found if any(boundary.weights)]

    def _terms(self, neuron: CompleteNeuron) -> tuple[Fraction, dict[str, Number]]:
        """The bias with all that the fixed inputs add to it, and the other sources' weights."""
        bias, weights = Fraction(neuron.bias), {}
        for source, weight in zip(neuron.sources, neuron.weights, strict=True):
            if source not in self.fixed:
                weights[source] = weight
            elif self.fixed[source]:
                bias += Fraction(weight) * Fraction(self.fixed[source])
        return bias, weights


def _has_boundary(neuron: CompleteNeuron) -> bool:
    """A formula has no straight one, and a curve such as a bell does not turn on where z = 0."""
    is_weighted_sum = neuron.formula is None and not neuron.softmax
    kind = neuron.activation
    return is_weighted_sum and (kind.squashes or kind.is_threshold or kind.slope is not None)


def of_inputs(
    network: Network, points: Points, axes: Sequence[str] | None, at: Mapping[str, Number]
) -> Plane:
    names = network.input_names
    axes = list(axes or [name for name in names if name not in at][:2])
    if len({*axes} - {*at}) != len(axes) or len(axes) not in (1, 2):
        example = spelt("axes", ",".join(names[:2]))
        hint = f"name one or two inputs that {spelt('at')} leaves free, as in {example}"
        raise error("these are not the axes of a plot", hint=hint)
    fixed, shown = {}, np.ones(len(points.inputs), bool)
    for node, values in zip(network.inputs, points.inputs.T, strict=True):
        if node.name in axes:
            continue
        if points.is_data:
            fixed[node.name] = at.get(node.name, exact(float(f"{values.mean():.3g}")))
        else:
            first = exact(values[0]) if len(values) else _usual(node)
            fixed[node.name] = at.get(node.name, first)
            shown &= values == to_float(fixed[node.name])
    spots = points.inputs[:, [names.index(axis) for axis in axes]]
    return Plane(network, axes, fixed, spots, shown, [])


def _usual(node: Input) -> Number:
    if node.reals is None:
        return node.values[0]
    return node.reals.ends[0] if node.reals.ends else 0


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
    remarks = []
    if points.inputs.size <= 2 * MOST_REMARKS:
        remarks = [f"({', '.join(short(exact(x)) for x in row)})" for row in points.inputs]
    spots = outputs_of(network, axes, points.inputs)
    return Plane(tail, list(axes), {}, spots, np.ones(len(spots), bool), remarks)


def short(value: Number | float) -> str:
    return typeset(brief(exact(value), 4).removesuffix(".0"))


def output(value: Number | float) -> str:
    """With the places of a diagram, but no more than it needs, since a plot has only floats."""
    return typeset(fixed(exact(value), 3, is_crowded=True).removesuffix(".0"))
