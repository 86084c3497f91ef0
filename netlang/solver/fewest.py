"""`--hidden`: a hidden layer of a given size, or the smallest that can be found."""

from dataclasses import replace

from netlang import limits
from netlang.builder import statements as st
from netlang.builder.builder import build
from netlang.errors import Diagnostic, counted, error
from netlang.ir.network import Network
from netlang.solver.highs import Clock
from netlang.solver.peeling import cuts
from netlang.solver.solve import NotFound, Outcome, Problem, Refuted, Solved, solve


def _require_bare(network: Network) -> None:
    if len(network.columns) > 2 or any(value is not None for _, value in network.slots()):
        hint = "to keep them, write the hidden layer in the file and leave --hidden out"
        raise error("--hidden is for a sketch with no hidden neurons and no numbers", hint=hint)


def with_hidden(network: Network, count: int) -> Network:
    """The same sketch, with a dense layer of threshold neurons before its outputs."""
    _require_bare(network)
    limits.NEURONS.check(count)
    stem = "h"
    while any(name.startswith(stem) for name in network.index):
        stem += "_"
    names = tuple(f"{stem}{i + 1}" for i in range(count))
    ends = {"input": network.input_names, "hidden" + stem[1:]: names, "output": network.outputs}
    sets = [tuple(map(st.Name, names)) for names in ends.values()]
    kinds = [neuron.activation.name for neuron in network.neurons if neuron.activation]
    statements: list[st.Statement] = [
        st.Declare(st.Name(n), s) for n, s in zip(ends, sets, strict=True)
    ]
    for members, kind in (
        (sets[1], kinds[0]),
        *(((name,), kind) for name, kind in zip(sets[2], kinds, strict=True)),
    ):
        statements.append(st.Nodes(members, (st.Attribute("activation", kind),)))
    made = build(st.Definition(st.Name(network.name), (*statements, st.Edges(tuple(sets))))).network
    return replace(
        made, inputs=network.inputs, expectations=network.expectations, title=network.title
    )


def fewest(problem: Problem, most: int, clock: Clock) -> Outcome:
    """Start from a net that always works, and look for ever smaller ones."""
    network, examples = problem.network, problem.examples
    _require_bare(network)
    if isinstance(best := solve(problem, most, clock), Solved):
        return Solved(best.network, (*best.notes, _note("no hidden neuron is needed")))
    needs_hidden = isinstance(best, Refuted)
    limits.HIDDEN_ROWS.check(len(examples.scaled))
    count = sum(len(cuts(examples, neuron)[0]) for neuron in network.neurons)
    largest = Problem(with_hidden(network, count), examples)
    if not isinstance(best := solve(largest, most, clock), Solved):
        return best
    if largest.search_size > limits.HIDDEN_SEARCH.most:
        message = f"{counted(count, 'hidden neuron')}; that is too many to search for a smaller net"
        return Solved(best.network, (_note(message),))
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
        return Solved(best.network, (_note(f"{found} are the fewest, since one line will not do"),))
    if needs_hidden and is_sure and ruled_out + 1 == count:
        message = f"{found}; with fewer there is none with whole weights up to {most} and no ties"
        return Solved(best.network, (_note(message),))
    if needs_hidden and clock.left > 0.01:
        return Solved(best.network, (_note(f"{found}; this may not be the smallest net"),))
    message = f"{found}; the time ran out, so this may not be the smallest net"
    return Solved(best.network, (_note(message)._replace(hint="give a longer --time-limit"),))


def _note(message: str) -> Diagnostic:
    return Diagnostic(message, severity="note")
