"""`solve`, from its options to its answer."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np

from netlang.claims.check import verdicts
from netlang.claims.claim import tolerance_for
from netlang.claims.examples import Examples, examples, joined
from netlang.errors import Diagnostic, counted, error, note, spelt, spelt_command
from netlang.ir.complete import require_activations
from netlang.ir.network import (
    Expectation,
    Network,
    Neuron,
    Parameter,
    Reals,
    Slot,
    Value,
    row_count,
)
from netlang.ir.recurrent import one_step, require_sequences
from netlang.language import sketches
from netlang.language.arguments import number, option
from netlang.language.builder import build
from netlang.language.statements import Definition
from netlang.learn import fit, least_squares
from netlang.learn.highs import Undecided
from netlang.learn.outcomes import NotFound, Outcome, Solved
from netlang.learn.reals import RealSearch
from netlang.learn.thresholds import (
    Counted,
    Problem,
    checked_problem,
    count_settings,
    fewest,
    read_grid,
    solve,
    undecided,
    with_hidden,
)
from netlang.learn.unknowns import is_linear_neuron, known_numbers, unknowns
from netlang.maths.evaluation import evaluate
from netlang.maths.formula import COMPARISONS, Formula, Operation, parts
from netlang.maths.numbers import Number, exact, spell
from netlang.options import ExerciseOptions, SearchOptions, SolveOptions
from netlang.progress import Clock, progress

if TYPE_CHECKING:
    from netlang.formats.data.dataset import Dataset

# Linear hidden neurons add nothing, so a sketch with them is solved as one without.


def has_idle_layers(network: Network) -> bool:
    hidden = [neuron for neuron in network.neurons if neuron.name not in network.outputs]
    return all(map(is_linear_neuron, hidden)) and bool(unknowns(network, hidden))


def collapsed(network: Network) -> Network:
    """Each output straight from the inputs."""
    _require_free(network)
    inputs = network.input_names

    def direct(output: Neuron) -> Neuron:
        has_bias = any(network.neuron(name).bias is None for name in _path(network, output.name))
        wired = output._replace(sources=inputs, weights=(None,) * len(inputs), edge_looks=())
        return wired._replace(column=1, bias=None if has_bias else 0, has_bias=has_bias)

    neurons = tuple(direct(network.neuron(name)) for name in network.outputs)
    return replace(network, neurons=neurons, layers=(network.layers[0], network.layers[-1]))


def expanded(network: Network, solved: Network) -> Network:
    """The sketch, with each output's sum made in the first hidden layer and then passed on."""
    values: dict[Parameter, Value] = dict.fromkeys(unknowns(network, network.neurons), 0)
    for output in solved.neurons:
        path = _path(network, output.name)
        values |= {Slot(path[0], s): w for s, w in zip(output.sources, output.weights, strict=True)}
        values |= {Slot(later, earlier): 1 for earlier, later in pairwise(path)}
        if biased := [name for name in path if network.neuron(name).bias is None]:
            values[Slot(biased[-1])] = output.bias
    return replace(network.bind(values), expectations=solved.expectations)


def _path(network: Network, output: str) -> list[str]:
    """A neuron of its own in each hidden layer, and then the output."""
    place = network.outputs.index(output)
    return [*(column[place] for column in network.columns[1:-1]), output]


def _require_free(network: Network) -> None:
    """Else the hidden layers would narrow what the outputs can be."""
    columns = network.columns
    is_dense = all({*n.sources} == {*columns[n.column - 1]} for n in network.neurons)
    is_wide = all(len(column) >= len(network.outputs) for column in columns[1:])
    is_open = all(weight is None for n in network.neurons for weight in n.weights)
    are_alike = all({n.bias for n in map(network.neuron, c)} in ({None}, {0}) for c in columns[1:])
    asked = {name for each in network.expectations for name in each.neurons}
    are_last = asked <= {*network.outputs} == {*columns[-1]}
    has_formulas = bool(network.formulas)
    if has_formulas or not (is_dense and is_wide and is_open and are_alike and are_last):
        raise error(
            "solve takes linear hidden layers that are dense, have no numbers or expectations,"
            " and are as wide as the outputs",
            hint=f"they add nothing, so leave them out, or try {spelt_command('train')}",
        )


# A recurrent net whose claims say all that it remembers: each step is then an ordinary row.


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
    rows = (row for claim in network.expectations for row in _steps_as_rows(network, claim))
    return replace(one_step(network), expectations=tuple(rows))


def _steps_as_rows(network: Network, claim: Expectation) -> Iterator[Expectation]:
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
        for key, value in known_numbers(outcome.network).items():
            if isinstance(key, Slot) and key.source in names:
                key = Slot(key.neuron, names[key.source])
            values[key] = value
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


# The command.

Given: TypeAlias = "Dataset | Examples | None"  # data, a truth table, or only the expectations


class Attempt(NamedTuple):
    outcome: Outcome | Counted
    notes: tuple[Diagnostic, ...] = ()  # on where the rows came from
    is_traced: bool = False


def solve_net(network: Network, options: SolveOptions) -> Attempt:
    """What a net expects of itself must hold, whatever the data asks besides."""
    if network.delays:
        return _solve_recurrent(network, options)
    if not options.mentions_data:
        return solve_rows(network, None, options)
    from netlang.formats.data.dataset import dataset

    data = dataset(network, options.data, options.target, options.columns, options.skip_incomplete)
    notes = data.notes
    if network.expectations:
        notes = (note("the rows are those of the data and those of the net's expectations"), *notes)
    answer = solve_rows(data.labelled(network), data, options)
    return answer._replace(notes=(*notes, *answer.notes))


def _solve_recurrent(network: Network, options: SolveOptions) -> Attempt:
    for name in ("data", "hidden", "least_squares"):
        if getattr(options, name):
            message = f"{spelt(name)} is not for a net with delayed edges"
            raise error(message, hint=f"leave it out, or try {spelt_command('train')}")
    answer = solve_net(step_by_step(network), options)
    if isinstance(answer.outcome, Counted):
        return answer
    return answer._replace(outcome=over_time(network, answer.outcome))


def solve_rows(network: Network, given: Given, options: SearchOptions) -> Attempt:
    require_activations(network)
    if isinstance(options.hidden, int) and options.hidden > 0:
        network = with_hidden(network, options.hidden)
    if options.grid is not None:
        _outline(network, given, options)
        problem = Problem(network, _rows(network, given))
        return Attempt(count_settings(problem, read_grid(options.grid), options.hidden == "auto"))
    with progress("searching", math.ceil(options.time_limit), "s") as advance:
        clock = Clock(options.time_limit, advance)
        try:
            outcome = _solved(network, given, options, clock)
        except Undecided:
            outcome = undecided(clock)
    notes = _about_rows(network) if isinstance(outcome, Solved) else ()
    are_linear = all(map(is_linear_neuron, network.neurons))
    if has_idle_layers(network) or (are_linear and options.hidden == "auto"):
        notes = (
            note("linear hidden neurons add nothing, so each output is solved as one neuron"),
            *notes,
        )
    return Attempt(outcome, notes, options.trace)


def _solved(network: Network, given: Given, options: SearchOptions, clock: Clock) -> Outcome:
    if has_idle_layers(network):
        found = _solved(collapsed(network), given, options.replace(hidden=None), clock)
        if isinstance(found, Solved):
            found = found._replace(network=expanded(network, found.network))
        return found
    outline = _outline(network, given, options)
    wants_fewest = options.hidden == "auto" and not outline.is_fit

    def on_rows(sketch: Network) -> Outcome:
        if not outline.is_fit:
            return solve(Problem(sketch, _rows(sketch, given)), options.max_weight, clock)
        wanted = least_squares.of_expectations(sketch) + (
            least_squares.of_data(given) if given else []
        )
        return fit.fit(sketch, wanted, options.least_squares, clock)

    if network.real_inputs and network.rules:
        search = RealSearch(network, on_rows, clock)
        return search.fewest() if wants_fewest else search.solve(network)
    if wants_fewest:
        return fewest(Problem(network, _rows(network, given)), options.max_weight, clock)
    found = on_rows(network)
    if isinstance(found, Solved) and outline.is_fit:
        return fit.checked(found, options.least_squares)
    return found


def _outline(network: Network, given: Given, options: SearchOptions) -> Problem:
    """The problem with no rows yet, which is enough to refuse it or to pick a method."""
    asked = [name for each in network.expectations for name in each.neurons]
    targets = dict.fromkeys([*asked, *(given.targets if given else ())], np.empty(0))
    problem = checked_problem(network, Examples(np.empty(0), 1, targets))
    for name in ("least_squares", "trace"):
        if getattr(options, name) and not problem.is_fit:
            hint = "leave it out, or give the outputs activation=linear"
            raise error(f"{spelt(name, True)} is for linear outputs", hint=hint)
    if options.grid is not None and problem.is_fit:
        raise error(f"{spelt('grid')} is for threshold neurons", hint="leave it out")
    if options.least_squares and network.real_inputs and network.rules:
        message = "least squares add up over rows, and a claim about real inputs has none"
        raise error(message, network.rules[0].span, "list the values, as in values=[0, 1, 2]")
    return problem


def _rows(network: Network, given: Given) -> Examples:
    if given is None or isinstance(given, Examples):
        return given or examples(network)
    rows = given.examples()
    return _with_expectations(network, rows) if network.expectations else rows


def _about_rows(network: Network) -> tuple[Diagnostic, ...]:
    """So that a grid is not taken for the reals. Nobody takes a gate's truth table for them."""
    rules = network.rules
    if network.real_inputs or not rules:
        return ()
    are_bits = all({*node.values} in ({0, 1}, {-1, 1}) for node in network.inputs)
    inside = (part for rule in rules for formula in rule.formulas for part in parts(formula))
    if are_bits and not any(isinstance(p, Operation) and p.operator in COMPARISONS for p in inside):
        return ()
    rows = counted(row_count(network), "row")
    hint = f"for all real inputs, write values=real, or with a formula, {spelt('values', 'real')}"
    return (note(f"solved on the {rows} of the listed values, and no others", hint=hint),)


def _with_expectations(network: Network, data: Examples) -> Examples:
    expected = examples(network)
    both = joined([data, expected])
    count = len(data.scaled)
    rows = list(map(tuple, both.scaled.tolist()))
    shared = [name for name in data.targets if name in expected.targets]
    for name in shared:
        targets = both.targets[name].tolist()
        asked = np.flatnonzero(~np.isnan(both.targets[name])).tolist()
        wanted = {rows[i]: targets[i] for i in asked if i >= count}
        for i in asked:
            if i < count and wanted.get(rows[i], targets[i]) != targets[i]:
                row = ", ".join(map(spell, both.row(i)))
                message = (
                    f"the data and the net's expectations conflict: at {row} the data has"
                    f" {name} = {targets[i]:g}, but {wanted[rows[i]]:g} is expected"
                )
                raise error(message, hint="correct the data, or remove the expectation")
    return both


# A formula or a truth table, as a neuron to solve.


def exercise(options: ExerciseOptions) -> tuple[Network, Examples | None]:
    """A sketch, and for a table, which may be too long to write as expectations, its rows."""
    formula, table, bipolar, no_bias = (
        options.formula,
        options.table,
        options.bipolar,
        options.no_bias,
    )
    activation = options.activation or ("sign" if bipolar else "step")
    if formula is not None and table is None:
        term = option(re.sub(r"^\s*y\s*=(?!=)", "", formula), "formula", spelt("formula"))
        network = _sketch(sketches.of_formula(term, activation, bipolar, no_bias), no_bias)
        return _with_values(network, options.values), None
    if table is None or formula is not None:
        hint = f"as in {spelt('formula', 'x1 or x2')}, or {spelt('table', '0111')}"
        raise error("give a FILE, a formula or a table, and only one", hint=hint)
    if options.values is not None:
        raise error(f"{spelt('values')} does not go with a table", hint="a table's inputs are bits")
    if not isinstance(table, str):
        table = ",".join("?" if bit is None else f"{bit:g}" for bit in table)
    bits = sketches.bits(table)
    network = _sketch(sketches.of_table(bits, activation, bipolar, no_bias), no_bias)
    return network, _table_rows(network, bits, bipolar)


def _sketch(definition: Definition, no_bias: bool) -> Network:
    """No statement can say that a neuron with unknown weights has no bias, so it is said here."""
    network = build(definition).network
    (neuron,) = network.neurons
    return replace(network, neurons=(neuron._replace(has_bias=not no_bias),))


def _with_values(network: Network, text: str | None) -> Network:
    if text is None:
        return network
    real = re.fullmatch(r"real\s*(?:\((.*)\))?", text.strip(), re.IGNORECASE)
    listed = real[1] if real else text.strip("[] ")
    numbers = [number(x, spelt("values")) for x in listed.split(",")] if listed is not None else []
    if not real:
        inputs = (node._replace(values=tuple(dict.fromkeys(numbers))) for node in network.inputs)
        return replace(network, inputs=tuple(inputs))
    if numbers and (len(numbers) != 2 or numbers[0] >= numbers[1]):
        raise error(f"'{text}' is not a range", hint="give the lower end first, as in real(0, 4)")
    reals = Reals((numbers[0], numbers[1]) if numbers else None)
    return replace(
        network, inputs=tuple(n._replace(values=(), reals=reals) for n in network.inputs)
    )


def _table_rows(network: Network, bits: list[int | None], bipolar: bool) -> Examples:
    """A table's rows count up in binary."""
    digits = np.arange(len(bits))[:, None] >> np.arange(len(network.inputs))[::-1]
    inputs = np.where(digits & 1, 1, -1 if bipolar else 0).astype(np.int8)
    (neuron,) = network.neurons
    targets = np.array(bits, float)
    targets[targets == 0] = neuron.off
    return Examples(inputs, 1, {neuron.name: targets})
