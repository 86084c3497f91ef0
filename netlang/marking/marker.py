"""Marking one net. Start here."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from netlang.claims.samples import allows
from netlang.claims.search import Row
from netlang.clock import Clock, OutOfTime
from netlang.errors import NetlangError, counted, error, listing
from netlang.ir.lowering import before_activation
from netlang.ir.network import Network
from netlang.ir.rows import row_count
from netlang.ir.sketch import cannot_run
from netlang.limits import ROWS
from netlang.marking.compare import Comparison, is_switch
from netlang.marking.forms import ordered
from netlang.marking.marks import Difference, Mark, Marks, in_words
from netlang.marking.reference import Reference, discreet
from netlang.marking.slips import left_out_biases, slips
from netlang.maths.activations import ACTIVATIONS, Activation
from netlang.maths.formula import Formula
from netlang.options.computing import CheckOptions
from netlang.options.hosts import spelt

SLIP_SECONDS = 2


def against(answer: Network, options: CheckOptions) -> Marks:
    """For `Net.check`."""
    network = getattr(options.against, "network", None)
    if not isinstance(network, Network):
        raise error(f"{spelt('against')} takes a net", hint='give netlang.load("reference.net")')
    seconds = options.seconds_for_an_answer
    found = mark(prepared(network, seconds), answer, Clock(seconds))
    return Marks(network, [found._replace(file=answer.name)])


def prepared(network: Network, seconds: float) -> Reference:
    try:
        reference = Reference(network, seconds)
        if network.delays:
            with suppress(OutOfTime):  # this meets any state in which it has no value
                Comparison(reference, network).over_time(Clock(seconds))
    except NetlangError as fault:
        raise discreet(fault) from None
    return reference


def mark(reference: Reference, answer: Network, clock: Clock) -> Mark:
    model = reference.network
    notes: list[str] = []
    orders = []
    for noun, own, wanted in (
        ("input", answer.input_names, model.input_names),
        ("output", answer.outputs, model.outputs),
    ):
        if len(own) != len(wanted):
            return Mark("wrong", f"it has {counted(len(own), noun)}, but should have {len(wanted)}")
        if namesakes := _namesakes(own, wanted):
            orders.append(namesakes)
        else:
            orders.append(own)
            pairs = [f"{a} as {b}" for a, b in zip(own, wanted, strict=True)]
            notes.append(f"{noun}s are matched by order: {listing(pairs)}")
    try:
        found = _compared(reference, ordered(answer, *orders), clock)
    except OutOfTime:
        found = out_of_time()
    except NetlangError as fault:
        found = Mark("wrong", in_words(fault.diagnostics[0]._replace(hint=None)))
    if found.verdict == "right" and not model.formulas:
        notes += _short_cuts(answer, model)
    return found._replace(notes=[*notes, *found.notes])


def _namesakes(own: Sequence[str], wanted: Sequence[str]) -> Sequence[str] | None:
    """An answer's names in the reference's order, if they are the same but for letter case."""
    if set(own) == set(wanted):
        return wanted
    folded = {name.casefold(): name for name in own}
    if len(folded) == len(own) and folded.keys() == {name.casefold() for name in wanted}:
        return [folded[name.casefold()] for name in wanted]
    return None


def _short_cuts(answer: Network, model: Network) -> Iterator[str]:
    """A formula or another activation may do the very work that the exercise asks of neurons."""
    if formulas := [neuron.name for neuron in answer.neurons if before_activation(neuron)]:
        yield f"it has a formula in place of a neuron at {listing(formulas)}"
    usual = {_kind(x.activation) for x in model.neurons if x.activation}
    usual.add(_kind(ACTIVATIONS["linear"]))  # which adds nothing to what a net can compute
    others: dict[str, list[str]] = {}
    for neuron in answer.neurons:
        if (
            neuron.name not in formulas
            and neuron.activation
            and _kind(neuron.activation) not in usual
        ):
            others.setdefault(neuron.activation.name, []).append(neuron.name)
    for activation, names in others.items():
        yield f"the activation {activation} at {listing(names)} is not one of the reference's"


def _kind(activation: Activation) -> Formula | None:
    """Those that switch on and off are one kind. Any other goes by its formula, not its name."""
    return None if activation.decides or activation.squashes else activation.function.body


def out_of_time() -> Mark:
    return Mark("unproved", f"time ran out; allow more with {spelt('time_limit')}")


def _compared(reference: Reference, answer: Network, clock: Clock) -> Mark:
    if answer.is_sketch:
        gaps = in_words(cannot_run(answer).diagnostics[0]._replace(hint=None))
        return Mark("broken", gaps, slips=left_out_biases(reference, answer, Clock(SLIP_SECONDS)))
    comparison = Comparison(reference, answer)
    finding = comparison.difference(clock)
    if finding.is_proof:
        return Mark("right", f"the same {_extent(reference, answer)}")
    if finding.doubt:
        return Mark("unproved", finding.doubt)
    notes = []
    if _meets_the_examples(comparison):
        notes.append(
            "it agrees on the reference's examples, which are all that the reference claims"
        )
    named = slips(reference, answer, finding.steps, Clock(SLIP_SECONDS))
    return Mark("wrong", "", _shown(comparison, finding.steps), named, notes)


def _meets_the_examples(comparison: Comparison) -> bool:
    reference = comparison.reference
    if not reference.examples or reference.network.rules:
        return False
    return not any(map(comparison.differs_on, reference.examples))


def _extent(reference: Reference, answer: Network) -> str:
    model = reference.network
    if model.delays or answer.delays:
        extent = "on every sequence"
    elif model.real_inputs:
        has_range = any(node.reals and node.reals.ends for node in model.inputs)
        extent = "for all real inputs in range" if has_range else "for all real inputs"
    elif row_count(model) > ROWS.most:
        extent = "on every row"
    else:
        extent = f"on {counted(row_count(model), 'row')}"
        further = sum(not all(map(allows, model.inputs, row)) for row in reference.rows)
        if further:
            extent += f" and {counted(further, 'example')}"
    if any(standard.within for standard in reference.standards):
        extent += ", within the reference's tolerance"
    if any(
        is_switch(network, output, standard)
        for network in (model, answer)
        for output, standard in zip(network.outputs, reference.standards, strict=True)
    ):
        extent += ", as on and off"
    return extent


def _shown(comparison: Comparison, steps: Sequence[Row]) -> Difference:
    model, evaluation = comparison.reference.network, comparison.after(steps)
    goals = dict(comparison.claim.misses(evaluation))
    wanted, found, gates = {}, {}, {}
    each = zip(model.outputs, comparison.pairs, comparison.reference.standards, strict=True)
    for name, (own, other), standard in each:
        if own in goals:
            wanted[name], found[name] = evaluation.values[other], evaluation.values[own]
            if is_switch(model, name, standard):
                gates[name] = "on" if goals[own] == 1 else "off"
    rows = [dict(zip(model.input_names, row, strict=True)) for row in steps]
    return Difference(rows, wanted, found, gates)
