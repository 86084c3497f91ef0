"""Whether an answer computes what a reference does, and if not, which slip it made."""

import random
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import chain, combinations, pairwise
from typing import NamedTuple

from netlang import limits
from netlang.claims import search
from netlang.claims.check import prove, verdicts
from netlang.claims.claim import Claim, Demand, all_met, tolerance_for
from netlang.claims.samples import samples
from netlang.claims.search import Row
from netlang.engine.forward import Evaluation, Machine, Program
from netlang.errors import NetlangError, counted, error, listing, spelt_command
from netlang.ir.layers import DenseLayer
from netlang.ir.lowering import is_on
from netlang.ir.network import (
    Delay,
    Expectation,
    Layer,
    Network,
    Neuron,
    listed_rows,
    negate,
    row_count,
)
from netlang.ir.recurrent import one_step
from netlang.maths import rounding
from netlang.maths.activations import ACTIVATIONS
from netlang.maths.equations import Equation, made_up
from netlang.maths.evaluation import Kind, evaluate_all
from netlang.maths.formula import Formula, Operation, Variable, apply, is_truth, substituted
from netlang.maths.numbers import Number, Real, exact, halves, real
from netlang.maths.primitives import if_
from netlang.progress import Clock, OutOfTime

# A net in the forms in which it is compared: reordered, beside another, and coded.


def ordered(network: Network, inputs: Sequence[str], outputs: Sequence[str]) -> Network:
    """With its inputs and outputs in this order, and no claims."""
    nodes = {node.name: node for node in network.inputs}
    return replace(
        network,
        inputs=tuple(nodes[name] for name in inputs),
        layers=(Layer("input", tuple(inputs)), Layer("output", tuple(outputs))),
        expectations=(),
    )


def joined(answer: Network, reference: Network) -> Network:
    """One net with the outputs of the answer and then of the reference, on the reference's rows.

    The answer keeps its names and places, since it is the one that may have faults.
    """
    names = dict(zip(reference.input_names, answer.input_names, strict=True))
    names |= {neuron.name: made_up("reference", neuron.name) for neuron in reference.neurons}
    starts = {x.name: x._replace(node=made_up("reference", x.node)) for x in reference.delays}
    names |= {name: delay.name for name, delay in starts.items()}
    inputs = tuple(
        node._replace(name=names[node.name], onehot=tuple(names[x] for x in node.onehot))
        for node in reference.inputs
    )
    # An input that both remember may have two starts, so the reference remembers a copy.
    remembered = {x.node for x in reference.delays if not reference.is_neuron(x.node)}
    copies = [_copy(names[node], made_up("reference", node)) for node in sorted(remembered)]
    added = [_renamed(neuron, reference, names) for neuron in reference.neurons]
    neurons = sorted([*answer.neurons, *copies, *added], key=lambda neuron: neuron.column)
    delays = (*answer.delays, *starts.values())
    both = replace(answer, inputs=inputs, neurons=tuple(neurons), delays=delays)
    return ordered(
        both, answer.input_names, (*answer.outputs, *(names[x] for x in reference.outputs))
    )


def _copy(source: str, name: str) -> Neuron:
    return Neuron(name, (source,), (1,), 0, ACTIVATIONS["linear"], column=1)


def _renamed(neuron: Neuron, network: Network, names: Mapping[str, str]) -> Neuron:
    """With numbers for its named numbers, which may mean others in the net that it joins."""
    numbers = {name: network.named[name] for name in neuron.named_in_formula()}
    weights, bias = tuple(map(network.resolve, neuron.weights)), network.resolve(neuron.bias)
    neuron = neuron.with_formula(lambda formula: substituted(formula, numbers))
    return neuron._replace(weights=weights, bias=bias).renamed(names.__getitem__)


def is_copy(first: Network, second: Network) -> bool:
    """Whether both do the same sums, whatever the order and the names of their hidden neurons."""
    codes = _Codes()
    return codes.of(first) == codes.of(second)


class _Codes(Kind[int]):
    """Values that are worked out alike get one code. What is remembered goes by its name."""

    def __init__(self) -> None:
        self._codes: dict[Hashable, int] = {}

    def of(self, network: Network) -> object:
        program = Program(one_step(network))
        given = {name: self._code("input", i) for i, name in enumerate(network.input_names)}
        for node, steps, start, _ in network.delays:
            earlier = self._code("delay", given.get(node, node), steps, start)
            given[Delay(node, steps).shown] = earlier
        given |= {name: self.number(number) for name, number in program.numbers.items()}
        values = evaluate_all(program.equations, given, self)
        remembered = {x.node: values[x.node] for x in network.delays if network.is_neuron(x.node)}
        neurons = {values[neuron.name] for neuron in network.neurons}
        return [values[name] for name in network.outputs], remembered, neurons

    def number(self, number: Number) -> int:
        return self._code("number", number)

    def apply(self, operator: str, operands: Sequence[int]) -> int:
        if operator == "dot":
            return self._code(operator, frozenset(Counter(halves(operands)).items()))
        return self._code(operator, *operands)

    def _code(self, *parts: Hashable) -> int:
        return self._codes.setdefault(parts, len(self._codes))


# The net that answers are marked against: its rows, and what "the same" means for each output.

FEW_ROWS = 256  # a table that is gone through one row at a time
SAMPLE = 64  # the rows of any other that are tried before all are
WALK = 100  # the steps of one long sequence, for where not every state can be tried


class Standard(NamedTuple):
    """How one output is compared."""

    is_gate: bool = False  # only on and off count
    within: Number | None = None
    noise: Number = 0  # what a rounded value may be off by, however near to 0 it is


class Reference:
    """One that is a sketch, fails its own claims or has no value on some row is refused."""

    def __init__(self, network: Network, time_limit: float, within: Number | None = None) -> None:
        """`within` takes the place of the tolerances that its claims have."""
        if network.is_sketch:
            raise error("the reference is a sketch", hint="give it all its numbers and activations")
        self.network, self.within = network, within
        self.examples = [
            tuple(step.inputs or () for step in claim.each_step())
            for claim in network.expectations
            if claim.inputs is not None
        ]
        self.has_few_rows = not network.real_inputs and row_count(network) <= FEW_ROWS
        table = listed_rows(network) if self.has_few_rows else samples(network, SAMPLE)
        self.rows = list(dict.fromkeys(chain(*self.examples, map(tuple, table))))
        self.walk = random.Random(0).choices(self.rows, k=WALK)
        machine = Machine(network)
        # On each of the rows, or if it remembers, on the walk. They tell how large outputs are.
        self.outputs = [
            machine.step(x).outputs for x in (self.walk if network.delays else self.rows)
        ]
        self.standards = [
            _standard(network, name)._replace(noise=_noise([each[name] for each in self.outputs]))
            for name in network.outputs
        ]
        if within is not None:
            self.standards = [
                each if each.is_gate else each._replace(within=within) for each in self.standards
            ]
        if self._fails_its_own(time_limit):
            hint = f"{spelt_command('check')} on the reference alone shows where"
            raise error("the reference fails its own expectations", hint=hint)

    def _fails_its_own(self, time_limit: float) -> bool:
        network, claims = self.network, self.network.expectations
        if network.delays:
            return any(verdict.failed for verdict in verdicts(network))
        if not self.has_few_rows:  # a rule that always holds finds a row that has no value
            claims += (Expectation(network.outputs[:1], (Variable(network.outputs[0]),), within=1),)
        if not network.real_inputs and row_count(network) > limits.ROWS.most:
            rules = (claim for claim in claims if claim.inputs is None)
            if any(prove(Program(network), rule, time_limit).failed for rule in rules):
                return True
            claims = tuple(claim for claim in claims if claim.inputs is not None)
        found = verdicts(replace(network, expectations=claims), time_limit)
        return any(verdict.failed for verdict in found)


def discreet(fault: NetlangError) -> NetlangError:
    """A fault of the reference, without the lines that it would quote: they hold the solution."""
    first = fault.diagnostics[0]
    if first.span is None:
        return NetlangError(first._replace(also=()))
    hint = f"{spelt_command('check')} on the reference alone shows it"
    return error(f"the reference has an error at {first.span}", hint=hint)


def _standard(network: Network, output: str) -> Standard:
    claims = [claim for claim in network.expectations if output in claim.neurons]
    tolerances = [real(claim.within) for claim in claims if claim.within is not None]
    if tolerances:
        return Standard(within=Fraction(min(tolerances)))
    goals = [
        goal
        for claim in claims
        for name, goal in zip(claim.neurons, claim.formulas, strict=True)
        if name == output
    ]
    if not goals or any(tolerance_for(goal, None) for goal in goals):
        return Standard()
    activation = network.neuron(output).activation
    is_switch = activation is not None and (activation.squashes or activation.decides)
    return Standard(is_gate=is_switch or all(map(is_truth, goals)))


def _noise(values: Sequence[Real]) -> Fraction:
    """A subtraction leaves errors that do not shrink with its result: 1 + tanh(-20) gives 0."""
    largest = max(abs(Fraction(value)) for value in values)
    most, share = (Fraction(exact(bound)) for bound in (rounding.MOST, rounding.ONE_PASS))
    return min(most, share * (largest or 1))


# That an answer agrees with the reference is a claim about the one net that holds both.


class Agreement(NamedTuple):
    """With neither `steps` nor a `doubt`, the two are shown to be the same."""

    steps: Sequence[Row] = ()  # at whose last they differ; one row, unless a net is recurrent
    doubt: str = ""

    @property
    def is_proof(self) -> bool:
        return not self.steps and not self.doubt


class Comparison:
    """The answer has its inputs and outputs in the reference's order."""

    def __init__(self, reference: Reference, answer: Network) -> None:
        self.reference, self.answer = reference, answer
        self.both = joined(answer, reference.network)
        self.machine = Machine(self.both)
        self.pairs = list(
            zip(answer.outputs, self.both.outputs[len(answer.outputs) :], strict=True)
        )
        self.claim = _agreement(self.both, self.pairs, reference.standards)

    def differs_on(self, steps: Sequence[Row]) -> bool:
        return bool(search.by_sequence(self.machine, self.claim, steps).failed)

    def after(self, steps: Sequence[Row]) -> Evaluation:
        self.machine.restore(self.machine.start)
        return [self.machine.step(row) for row in steps][-1]

    def difference(self, clock: Clock) -> Agreement:
        """A row on which the answer has no value is an error."""
        if is_copy(self.reference.network, self.answer):
            return Agreement()
        return self.over_time(clock) if self.both.delays else self._on_rows(clock)

    def _on_rows(self, clock: Clock) -> Agreement:
        program = self.machine.program
        for row in self.reference.rows:
            clock.check()
            if search.fails(program, self.claim, row):
                return Agreement([row])
        if self.reference.has_few_rows:
            return Agreement()
        if self.both.real_inputs or row_count(self.both) > limits.ROWS.most:
            found = search.by_proof(program, self.claim, round(clock.left, 1))
        else:
            (found,) = search.by_table(program, [self.claim])
        if found.doubt:
            tried = counted(found.doubt.sampled, "point")
            return Agreement(doubt=f"no difference at {tried}, but no proof: {found.doubt.reason}")
        return Agreement(found.rows[:1])

    def over_time(self, clock: Clock) -> Agreement:
        reference = self.reference
        found = search.by_state(self.machine, self.claim, reference.rows, clock)
        if found.failed or (reference.has_few_rows and not found.doubt):
            return Agreement(found.rows)
        for steps in (*reference.examples, reference.walk):
            if missed := search.by_sequence(self.machine, self.claim, steps).rows:
                return Agreement(missed)
        tried = f"in {found.doubt.sampled:,} steps" if found.doubt else "on a sample"
        return Agreement(doubt=f"no difference {tried}, but not every state can be tried")


def is_switch(network: Network, output: str, standard: Standard) -> bool:
    """Whether the output counts only as on or off, and has other values than those."""
    activation = network.neuron(output).activation
    return standard.is_gate and activation is not None and activation.squashes


def _agreement(both: Network, pairs: list[tuple[str, str]], standards: list[Standard]) -> Claim:
    equations, parts = [], []
    for (own, other), standard in zip(pairs, standards, strict=True):
        found, wanted = (_compared(both, name, standard) for name in (own, other))
        part = Demand(own, made_up("goal", own), made_up("met", own))
        goal, within = Variable(part.goal), standard.within or 0
        rough = apply("max", within, exact(rounding.MOST) * apply("abs", goal) + standard.noise)
        allowed = if_(apply("is rounded", found - goal), rough, within)
        is_met = apply("<=", apply("abs", found - goal), allowed)
        equations.append(Equation(part.goal, wanted, (own,), is_claim=True))
        equations.append(Equation(part.is_met, is_met, (own,), is_claim=True))
        parts.append(part)
    return Claim([*equations, all_met(parts)], parts)


def _compared(both: Network, output: str, standard: Standard) -> Formula:
    if is_switch(both, output, standard):
        return if_(is_on(both.neuron(output)), 1, both.neuron(output).off)
    return Variable(output)


# The usual slips. Each function gives the nets that an answer would be with one of them undone.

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
    # Most repairs change nothing where the answer is wrong, and that is quick to see.
    wrong, found = _outputs(answer, steps), []
    for kind in kinds:
        changing = (x for x in kind if _may_mend(x.network, wrong, steps, clock))
        found += _first_right(changing, reference, steps, clock)
    return found


def _may_mend(network: Network, wrong: object, steps: Sequence[Row], clock: Clock) -> bool:
    clock.check()
    return not wrong or _outputs(network, steps) != wrong


def _outputs(network: Network, steps: Sequence[Row]) -> list[list[Real]]:
    with suppress(NetlangError):
        return [list(each.outputs.values()) for each in map(Machine(network).step, steps)]
    return []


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
    return neuron.with_formula(turned)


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
