"""Marking one net. Start here."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from netlang.errors import NetlangError, counted, error, listing
from netlang.interpreter.sequence import Machine
from netlang.ir.network import Network
from netlang.ir.rows import row_count
from netlang.ir.sketch import cannot_run
from netlang.limits import ROWS
from netlang.marking.compare import Steps, difference, first_miss, over_time
from netlang.marking.forms import ordered
from netlang.marking.marks import Difference, Mark, Marks, in_words
from netlang.marking.reference import Reference, discreet
from netlang.marking.slips import left_out_biases, slips
from netlang.maths.activations import ACTIVATIONS, Activation
from netlang.maths.arithmetic import Real
from netlang.maths.formula import Formula
from netlang.options.computing import CheckOptions
from netlang.options.hosts import spelt
from netlang.prover.limits import Deadline, OutOfTime
from netlang.prover.samples import allows

SLIP_SECONDS = 2


def against(answer: Network, options: CheckOptions) -> Marks:
    """For `Net.check`."""
    network = getattr(options.against, "network", None)
    if not isinstance(network, Network):
        raise error(f"{spelt('against')} takes a net", hint='give netlang.load("reference.net")')
    seconds = options.seconds_for_an_answer
    found = mark(prepared(network, seconds), answer, Deadline(seconds))
    return Marks(network, [found._replace(file=answer.name)])


def prepared(network: Network, seconds: float) -> Reference:
    try:
        reference = Reference(network, seconds)
        if network.delays:
            with suppress(OutOfTime):  # this meets any state in which it has no value
                over_time(reference, reference.gated, Deadline(seconds))
    except NetlangError as fault:
        raise discreet(fault) from None
    return reference


def mark(reference: Reference, answer: Network, deadline: Deadline) -> Mark:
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
        found = _compared(reference, ordered(answer, *orders), deadline)
    except OutOfTime:
        found = out_of_time()
    except NetlangError as fault:
        found = Mark("wrong", in_words(fault.diagnostics[0]._replace(hint=None)))
    if found.verdict == "right" and not _formulas(model):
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
    if formulas := _formulas(answer):
        yield f"it has a formula in place of a neuron at {listing(formulas)}"
    usual = {_kind(x.activation) for x in model.neurons if x.activation}
    usual.add(_kind(ACTIVATIONS["linear"]))  # which adds nothing to what a net can compute
    others: dict[str, list[str]] = {}
    for neuron in answer.neurons:
        if neuron.formula is None and neuron.activation and _kind(neuron.activation) not in usual:
            others.setdefault(neuron.activation.name, []).append(neuron.name)
    for activation, names in others.items():
        yield f"the activation {activation} at {listing(names)} is not one of the reference's"


def _kind(activation: Activation) -> Formula | None:
    """Those that switch on and off are one kind. Any other goes by its formula, not its name."""
    return None if activation.decides or activation.squashes else activation.function.body


def _formulas(network: Network) -> list[str]:
    return [neuron.name for neuron in network.neurons if neuron.formula is not None]


def out_of_time() -> Mark:
    return Mark("unproved", f"time ran out; allow more with {spelt('time_limit')}")


def _compared(reference: Reference, answer: Network, deadline: Deadline) -> Mark:
    if answer.is_sketch:
        gaps = in_words(cannot_run(answer).diagnostics[0]._replace(hint=None))
        return Mark(
            "broken", gaps, slips=left_out_biases(reference, answer, Deadline(SLIP_SECONDS))
        )
    finding = difference(reference, answer, deadline)
    if finding.is_proof:
        return Mark("right", f"the same {_extent(reference, answer)}")
    if finding.doubt:
        return Mark("unproved", finding.doubt)
    notes = []
    if _meets_the_examples(reference, answer):
        notes.append(
            "it agrees on the reference's examples, which are all that the reference claims"
        )
    named = slips(reference, answer, finding.steps, Deadline(SLIP_SECONDS))
    return Mark("wrong", "", _shown(reference, answer, finding.steps), named, notes)


def _meets_the_examples(reference: Reference, answer: Network) -> bool:
    if not reference.examples or len(reference.examples) < len(reference.network.expectations):
        return False
    gated = reference.with_gates(answer)
    return not any(first_miss(reference, gated, steps) for steps in reference.examples)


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
    if model.outputs != reference.gated.outputs or reference.with_gates(answer) != answer:
        extent += ", as on and off"
    return extent


def _shown(reference: Reference, answer: Network, steps: Steps) -> Difference:
    model, standards = reference.network, reference.standards
    wanted, found, wanted_gates, found_gates = (
        _last_outputs(network, steps)
        for network in (model, answer, reference.gated, reference.with_gates(answer))
    )
    names = model.outputs
    missed = [i for i, x in enumerate(standards) if not x.is_met(wanted_gates[i], found_gates[i])]
    switched = [i for i in missed if reference.gated.outputs[i] != names[i]]
    return Difference(
        steps=[dict(zip(model.input_names, row, strict=True)) for row in steps],
        wanted={names[i]: wanted[i] for i in missed},
        found={names[i]: found[i] for i in missed},
        gates={names[i]: "on" if wanted_gates[i] == 1 else "off" for i in switched},
    )


def _last_outputs(network: Network, steps: Steps) -> Sequence[Real]:
    machine = Machine(network)
    evaluations = [machine.step(row) for row in steps]
    return list(evaluations[-1].outputs.values())
