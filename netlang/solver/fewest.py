"""A hidden layer of a given size, or the smallest that can be found."""

from dataclasses import replace
from itertools import accumulate, pairwise

from netlang import limits
from netlang.builder import statements as st
from netlang.builder.builder import build
from netlang.clock import Clock
from netlang.errors import counted, error, note
from netlang.ir.network import Network
from netlang.options.hosts import spelt
from netlang.solver.outcomes import NotFound, Outcome, Refuted, Solved
from netlang.solver.peeling import peel
from netlang.solver.solve import Problem, solve
from netlang.solver.unknowns import activation_of


def require_bare(network: Network) -> None:
    if len(network.columns) > 2 or any(value is not None for _, value in network.slots()):
        option = spelt("hidden")
        hint = f"to keep them, write the hidden layer in the file and leave {option} out"
        raise error(f"{option} is for a sketch with no hidden neurons and no numbers", hint=hint)


def with_hidden(network: Network, *counts: int) -> Network:
    """The same sketch, with dense layers of so many threshold neurons before its outputs."""
    require_bare(network)
    limits.NEURONS.check(sum(counts))
    stem = "h"
    while any(name.startswith(stem) for name in network.index):
        stem += "_"
    hidden = tuple(st.Name(f"{stem}{i + 1}") for i in range(sum(counts)))
    layers = [hidden[start:end] for start, end in pairwise([0, *accumulate(counts)])]
    names = [f"hidden{stem[1:]}{i + 1 if len(layers) > 1 else ''}" for i in range(len(layers))]
    inputs, outputs = (tuple(map(st.Name, end)) for end in (network.input_names, network.outputs))
    kinds = [st.Attribute("activation", activation_of(network, n).name) for n in network.neurons]
    statements: list[st.Statement] = [
        st.Declare(st.Name("input"), inputs),
        *map(st.Declare, map(st.Name, names), layers),
        st.Declare(st.Name("output"), outputs),
        st.Nodes(hidden, (kinds[0],)),
    ]
    statements += (st.Nodes((name,), (kind,)) for name, kind in zip(outputs, kinds, strict=True))
    statements.append(st.Edges((inputs, *layers, outputs)))
    made = build(st.Definition(st.Name(network.name), tuple(statements))).network
    return replace(
        made, inputs=network.inputs, expectations=network.expectations, title=network.title
    )


def fewest(problem: Problem, most: int, clock: Clock) -> Outcome:
    """Start from a net that always works, and look for ever smaller ones."""
    network, examples = problem.network, problem.examples
    require_bare(network)
    best = solve(problem, most, clock)
    if isinstance(best, Solved):
        return Solved(best.network, (*best.notes, note("no hidden neuron is needed")))
    needs_hidden = isinstance(best, Refuted)
    limits.HIDDEN_ROWS.check(len(examples.scaled))
    count = sum(len(peel(network, examples, neuron).cuts) for neuron in network.neurons)
    largest = Problem(with_hidden(network, count), examples)
    best = solve(largest, most, clock)
    if not isinstance(best, Solved):
        return best
    if largest.search_size > limits.HIDDEN_SEARCH.most:
        message = f"{counted(count, 'hidden neuron')}; that is too many to search for a smaller net"
        return Solved(best.network, (note(message),))
    # Below 2 there is nothing to gain, since one hidden neuron draws only one line.
    ruled_out, is_sure = 1, True
    while ruled_out + 1 < count and clock.left:
        trial = (ruled_out + count + 1) // 2
        is_last = trial == count - 1
        smaller = Problem(with_hidden(network, trial), examples)
        outcome = solve(smaller, most, clock if is_last else clock.share(0.4))
        if isinstance(outcome, Solved):
            best, count = outcome, trial
        else:
            ruled_out, is_sure = trial, isinstance(outcome, NotFound) and outcome.is_exhaustive
    found = counted(count, "hidden neuron")
    if count == 2 and needs_hidden:
        remark = note(f"{found} are the fewest, since one line will not do")
    elif needs_hidden and is_sure and ruled_out + 1 == count:
        remark = note(
            f"{found}; with fewer there is none with whole weights up to {most} and no ties"
        )
    elif needs_hidden and clock.left > 0.01:
        remark = note(f"{found}; this may not be the smallest net")
    else:
        message = f"{found}; the time ran out, so this may not be the smallest net"
        remark = note(message, hint=f"give a longer {spelt('time_limit')}")
    return Solved(best.network, (remark,))
