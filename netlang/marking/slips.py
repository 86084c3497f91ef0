"""The usual slips. Each function gives the nets that an answer would be with one of them undone."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import chain, combinations, pairwise
from typing import NamedTuple

from netlang.claims.search import Row
from netlang.clock import Clock, OutOfTime
from netlang.engine.sequence import Machine
from netlang.errors import NetlangError, listing
from netlang.ir.layers import DenseLayer
from netlang.ir.network import Network, Neuron, negate
from netlang.marking.compare import Comparison
from netlang.marking.forms import ordered
from netlang.marking.reference import Reference
from netlang.maths.activations import ACTIVATIONS
from netlang.maths.formula import Formula, Operation
from netlang.maths.numbers import Number

LOOSER = {"step": "step_ge", "sign": "sign_ge", ">": ">=", "<": "<="}
STRICTER = {loose: strict for strict, loose in LOOSER.items()}
MISSING_BIAS = "a missing bias"


class Repair(NamedTuple):
    slip: str
    network: Network


def slips(reference: Reference, answer: Network, steps: Sequence[Row], clock: Clock) -> list[str]:
    """Of each kind, the first whose undoing is shown to make the answer right."""
    bare = [n.name for n in answer.neurons if n.weights and not answer.resolve(n.bias)]
    kinds = (
        _transposed(answer),
        _neuron_by_neuron(answer, "a threshold taken for a bias", _with_bias_negated),
        _neuron_by_neuron(answer, "> for ≥", lambda neuron: _with_ties(neuron, LOOSER)),
        _neuron_by_neuron(answer, "≥ for >", lambda neuron: _with_ties(neuron, STRICTER)),
        _swapped_outputs(answer),
        _swapped_inputs(answer),
        _missing_biases(answer, reference, bare),
    )
    return [slip for kind in kinds for slip in _first_right(kind, reference, steps, clock)]


def left_out_biases(reference: Reference, sketch: Network, clock: Clock) -> list[str]:
    """The slip, if some biases are all that a sketch needs to be right."""
    bare = [neuron._replace(bias=0) for neuron in sketch.neurons if neuron.bias is None]
    zeros = _repair(sketch, MISSING_BIAS, bare)
    if zeros.network.is_sketch:
        return []
    filled = _missing_biases(zeros.network, reference, [neuron.name for neuron in bare])
    repairs = chain([zeros], (zeros._replace(network=each.network) for each in filled))
    return _first_right(repairs, reference, (), clock)


def _first_right(
    repairs: Iterable[Repair], reference: Reference, steps: Sequence[Row], clock: Clock
) -> list[str]:
    """Most are ruled out by `steps`, where the answer is known to be wrong."""
    with suppress(OutOfTime, NetlangError):
        for slip, network in repairs:
            clock.check()
            with suppress(NetlangError):  # it has no value on some row
                mended = Comparison(reference, network)
                if not mended.differs_on(steps) and mended.difference(clock).is_proof:
                    return [slip]
    return []


def _with(network: Network, changed: Iterable[Neuron]) -> Network:
    new = {neuron.name: neuron for neuron in changed}
    return replace(network, neurons=tuple(new.get(old.name, old) for old in network.neurons))


def _repair(network: Network, slip: str, changed: Sequence[Neuron]) -> Repair:
    names = listing(list(dict.fromkeys(neuron.name for neuron in changed)))
    return Repair(f"{slip} at {names}", _with(network, changed))


def _neuron_by_neuron(
    network: Network, slip: str, undone: Callable[[Neuron], Neuron]
) -> Iterator[Repair]:
    """In one neuron, in one column, and in all."""
    changed = [undone(neuron) for neuron in network.neurons if undone(neuron) != neuron]
    for neuron in changed:
        yield _repair(network, slip, [neuron])
    for column in range(1, len(network.columns)):
        together = [neuron for neuron in changed if neuron.column == column]
        if 1 < len(together) < len(changed):
            yield _repair(network, slip, together)
    if len(changed) > 1:
        yield _repair(network, slip, changed)


def _with_bias_negated(neuron: Neuron) -> Neuron:
    return neuron._replace(bias=negate(neuron.bias))


def _with_ties(neuron: Neuron, others: dict[str, str]) -> Neuron:
    def turned(formula: Formula) -> Formula:
        if not isinstance(formula, Operation):
            return formula
        operator = formula.operator
        if isinstance(operator, str):
            operator = others.get(operator, operator)
        return replace(formula, operator=operator, operands=tuple(map(turned, formula.operands)))

    if neuron.activation and neuron.activation.is_threshold and neuron.activation.name in others:
        return neuron._replace(activation=ACTIVATIONS[others[neuron.activation.name]])
    return neuron if neuron.formula is None else neuron._replace(formula=turned(neuron.formula))


def _transposed(network: Network) -> Iterator[Repair]:
    """Each square matrix, and then all. One of another shape is refused when it is read."""
    everywhere, count = network, 0
    for layer in _square_layers(network):
        yield _repair(network, "a transposed matrix", _transpose(layer))
        again = DenseLayer(list(map(everywhere.neuron, layer.names)), layer.sources)
        everywhere, count = _with(everywhere, _transpose(again)), count + 1
    if count > 1:
        yield Repair("every square matrix transposed", everywhere)


def _square_layers(network: Network) -> Iterator[DenseLayer[Neuron]]:
    steps = sorted({delay.steps for delay in network.delays})
    for column in network.columns[1:]:
        neurons = [n for n in map(network.neuron, column) if n.weights]
        used = {source for neuron in neurons for source in neuron.sources}
        blocks = [tuple(x for x in earlier if x in used) for earlier in network.columns]
        for back in steps:
            delays = {delay.node: delay.name for delay in network.delays if delay.steps == back}
            for nodes in network.columns:
                blocks.append(tuple(delays[x] for x in nodes if delays.get(x) in used))
        for sources in blocks:
            if len(sources) == len(neurons) > 1:
                yield DenseLayer(neurons, sources)


def _transpose(layer: DenseLayer[Neuron]) -> list[Neuron]:
    changed = []
    for neuron, row in zip(layer.neurons, zip(*layer.weights, strict=True), strict=True):
        weights = dict(zip(neuron.sources, neuron.weights, strict=True))
        weights.update(zip(layer.sources, row, strict=True))
        changed.append(neuron._replace(sources=tuple(weights), weights=tuple(weights.values())))
    return changed


def _swaps(names: Sequence[str], what: str) -> Iterator[tuple[str, list[str]]]:
    """In words, and as the new order."""
    if len(names) > 3:
        yield f"the {what} in reverse order", list(reversed(names))
    for a, b in combinations(names, 2):
        yield f"the {what} {a} and {b} swapped", [{a: b, b: a}.get(x, x) for x in names]


def _swapped_outputs(network: Network) -> Iterator[Repair]:
    for slip, outputs in _swaps(network.outputs, "outputs"):
        yield Repair(slip, ordered(network, network.input_names, outputs))


def _swapped_inputs(network: Network) -> Iterator[Repair]:
    for slip, inputs in _swaps(network.input_names, "inputs"):
        yield Repair(slip, ordered(network, inputs, network.outputs))
    for neuron in network.neurons:
        if neuron.weights:
            for slip, sources in _swaps(neuron.sources, "inputs"):
                yield _repair(network, slip, [neuron._replace(sources=tuple(sources))])


def _missing_biases(network: Network, reference: Reference, bare: list[str]) -> Iterator[Repair]:
    """The bias that would do is never told, since it may be the reference's."""
    slip, model = MISSING_BIAS, reference.network
    in_order = dict(zip((n.name for n in network.neurons), model.neurons, strict=False))
    by_name = in_order | {neuron.name: neuron for neuron in model.neurons}

    def biased(name: str, bias: Number) -> Neuron:
        return network.neuron(name)._replace(bias=bias, has_bias=True)

    for twins in (by_name, in_order):
        biases = {x: _scaled_bias(twins[x], model, x, network) for x in bare if x in twins}
        changed = {name: biased(name, bias) for name, bias in biases.items() if bias}
        yield from _neuron_by_neuron(network, slip, _taking_from(changed))
    for name in bare:
        for bias in _likely_biases(name, network, reference):
            yield _repair(network, slip, [biased(name, bias)])


def _taking_from(changed: dict[str, Neuron]) -> Callable[[Neuron], Neuron]:
    return lambda neuron: changed.get(neuron.name, neuron)


def _scaled_bias(twin: Neuron, model: Network, name: str, network: Network) -> Fraction:
    """The bias of a neuron of the reference, at the scale of the answer's weights."""
    theirs = sum(abs(Fraction(model.resolve(w) or 0)) for w in twin.weights)
    ours = sum(abs(Fraction(network.resolve(w) or 0)) for w in network.neuron(name).weights)
    bias = Fraction(model.resolve(twin.bias) or 0)
    return bias * ours / theirs if theirs else bias


def _likely_biases(name: str, network: Network, reference: Reference) -> Iterator[Number]:
    """What an output lacks, and each place between the neuron's sums where a step could be."""
    machine = Machine(network)
    evaluations = [machine.step(row) for row in reference.rows]
    if name in network.outputs and not reference.network.delays:
        wanted = list(reference.outputs[0].values())[network.outputs.index(name)]
        yield Fraction(wanted) - Fraction(evaluations[0].sums[name])
    sums = sorted({Fraction(evaluation.sums[name]) for evaluation in evaluations})
    for low, high in pairwise(sums):
        yield -(low + high) / 2
    for total in sums:
        yield -total
