"""A recurrent net whose claims say all that it remembers: each step is then an ordinary row."""

from collections.abc import Iterator
from dataclasses import replace

from netlang.claims.check import verdicts
from netlang.claims.claim import tolerance_for
from netlang.errors import error
from netlang.ir.expectations import Expectation
from netlang.ir.network import Network, Parameter, Slot, Value
from netlang.ir.recurrent import one_step, require_sequences
from netlang.maths.evaluation import evaluate
from netlang.maths.formula import Formula
from netlang.maths.numbers import Number, exact
from netlang.options.hosts import spelt_command
from netlang.solver.outcomes import NotFound, Outcome, Solved
from netlang.solver.unknowns import parameters


def step_by_step(network: Network) -> Network:
    """The net of one step, with a row for each step of each claim."""
    require_sequences(network)
    if not network.expectations:
        hint = "give it sequences, as in: expect [1] [2] [3] -> [1] [3] [6]"
        raise error("this net has no expectation to aim at", hint=hint)
    for delay in network.delays:
        if network.is_neuron(delay.node) and delay.node not in network.outputs:
            message = f"solve needs all that the net remembers, and no claim gives '{delay.node}'"
            hint = (
                "make it an output, and expect its value at each step;"
                f" or use smooth activations and {spelt_command('train')}"
            )
            raise error(message, network.places.get(delay.name), hint)
    rows = (row for claim in network.expectations for row in _rows(network, claim))
    return replace(one_step(network), expectations=tuple(rows))


def _rows(network: Network, claim: Expectation) -> Iterator[Expectation]:
    past: list[dict[str, Number]] = []
    for row in claim.each_step():
        inputs = row.inputs or ()
        recalled = [
            past[-delay.steps][delay.node] if delay.steps <= len(past) else delay.start
            for delay in network.delays
        ]
        yield replace(row, inputs=(*inputs, *recalled))
        values = (*inputs, *map(_number, row.formulas))
        past.append(dict(zip((*network.input_names, *row.neurons), values, strict=True)))


def _number(formula: Formula) -> Number:
    value = evaluate(formula, {})
    return exact(value) if isinstance(value, float) else value


def over_time(network: Network, outcome: Outcome) -> Outcome:
    """What was found for one step, as an answer for the recurrent net."""
    if isinstance(outcome, Solved):
        names = {delay.shown: delay.name for delay in network.delays}
        values: dict[Parameter, Value] = {}
        for key, number in parameters(outcome.network).items():
            if isinstance(key, Slot) and key.source in names:
                key = Slot(key.neuron, names[key.source])
            values[key] = number
        found = network.bind(values)
        if all(verdict.holds for verdict in verdicts(found)):
            return outcome._replace(network=found)
    elif isinstance(outcome, NotFound) or _are_exact(network):
        return outcome
    return NotFound(
        "No net was found that meets the claims, with each expected value taken as exact"
        f" where it is remembered. That is not a proof. {spelt_command('train')} can come near."
    )


def _are_exact(network: Network) -> bool:
    claims = network.expectations
    return not any(tolerance_for(f, claim.within) for claim in claims for f in claim.formulas)
