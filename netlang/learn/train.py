"""`train`, from its options to its result."""

import random
from collections.abc import Callable, Mapping

import numpy as np

from netlang import limits
from netlang.engine.entries import ends_of
from netlang.engine.loss import SQUARED
from netlang.errors import error, note, spelt
from netlang.formats.data.dataset import Dataset, dataset
from netlang.ir.network import Network
from netlang.ir.recurrent import require_sequences
from netlang.ir.unrolling import unrolled
from netlang.learn import verdict
from netlang.learn.arrays import with_headings
from netlang.learn.choices import (
    Scaling,
    chosen,
    is_left_open,
    may_be_stuck,
    patience_for,
    require_scalable,
    scaling_for,
    started_for_data,
    values_in,
    with_live_outputs,
)
from netlang.learn.curve_fitting import CurveFitting
from netlang.learn.in_floats import InFloats, NoValue
from netlang.learn.loop import History, Pace, run
from netlang.learn.on_paper import Exactly, worked_steps, worked_updates
from netlang.learn.paces import (
    Pocket,
    Slowing,
    Steady,
    UntilFitted,
    UntilRight,
    divergence,
)
from netlang.learn.recipe import Recipe, check_targets, recipe_for, started, with_possible_targets
from netlang.learn.step import HEBB
from netlang.learn.unknowns import unknowns
from netlang.learn.verdict import Run, failure, meets_expectations
from netlang.options import TrainOptions

MOST_STARTS = 6


def train(network: Network, options: TrainOptions) -> Run:
    announce = options.announce or (lambda notes: None)
    recipe = recipe_for(network, options)
    rows = dataset(network, options.data, options.target, options.columns, options.skip_incomplete)
    announce(rows.notes)
    check_targets(ends_of(network), rows, recipe.loss)
    held_out = None
    if isinstance(options.test, float):
        held_out, rows = _hold_out(options.test, rows, recipe)
    elif options.test is not None:
        held_out = _test_rows(network, rows, options)
        announce(held_out.notes)
        check_targets(ends_of(network), held_out, recipe.loss)
    if options.scale:
        require_scalable(network, recipe.frozen)
    if is_left_open(options):
        recipe = chosen(recipe, network, rows, options)
    limits.DATA.check(min(recipe.batch, len(rows.floats)) * values_in(network))
    scaling = scaling_for(network, rows, recipe) if recipe.scale else None
    announce(verdict.before(network, rows, recipe, options, scaling))
    history = learn(network, rows, recipe, scaling)
    if recipe.is_chosen and recipe.is_open_ended and not recipe.counts_mistakes:
        history = _best_start(history, network, rows, recipe, scaling)
    trained = history.network_at(history.state)
    missed = failure(network, trained, history, recipe, rows)
    if not recipe.has_data:
        return Run(network, trained, recipe, history, missed)
    return Run(network, _labelled(trained, rows), recipe, history, missed, rows, held_out)


def _labelled(network: Network, rows: Dataset) -> Network:
    return with_headings(network, rows) if network.has_arrays else rows.labelled(network)


def _test_rows(network: Network, rows: Dataset, options: TrainOptions) -> Dataset:
    """Read as the trained net would read them, so that both have the same columns and classes."""
    if options.data is None:
        message = "rows to test on need rows to learn from"
        raise error(message, hint=f"name a file: {spelt('data', 'rows.csv')}")
    # A net remembers no order of the columns of a bare X, so two pairs share theirs.
    are_pairs = isinstance(options.data, tuple) and isinstance(options.test, tuple)
    columns = options.columns if are_pairs else None
    found = dataset(_labelled(network, rows), options.test, None, columns, options.skip_incomplete)
    notes = (each._replace(message=f"for the test, {each.message}") for each in found.notes)
    return found._replace(notes=tuple(notes))


def _best_start(
    best: History, network: Network, rows: Dataset, recipe: Recipe, scaling: Scaling | None
) -> History:
    starts = 1
    while starts < MOST_STARTS and may_be_stuck(network, recipe, rows, best.losses):
        seed = random.Random(f"{recipe.seed} {starts}").getrandbits(32)
        other = learn(network, rows, recipe._replace(seed=seed), scaling)
        best = min(best, other, key=lambda history: history.losses[-1])
        starts += 1
    best.starts = starts
    return best


def _hold_out(share: float, rows: Dataset, recipe: Recipe) -> tuple[Dataset, Dataset]:
    """That share of the rows, drawn at random, and the rest in their order."""
    count = round(share * len(rows.floats)) if 0 < share < 1 else 0
    if not recipe.has_data or not 0 < count < len(rows.floats):
        hint = f"give {spelt('data')}, and a share such as 0.2 that leaves rows on both sides"
        raise error(f"cannot hold out {share} of the rows", hint=hint)
    order = np.random.RandomState(recipe.seed).permutation(len(rows.floats))
    return rows.only(order[:count]), rows.only(np.sort(order[count:]))


def learn(
    network: Network, rows: Dataset, recipe: Recipe, scaling: Scaling | None = None
) -> History:
    raw, rounds = rows, not recipe.counts_mistakes
    if scaling:
        network, rows = (
            scaling.network(network, back=False, rounds=rounds),
            scaling.data(network, rows),
        )

    def unscaled(found: Network) -> Network:
        if scaling is None:
            return found
        return scaling.network(found, back=True, rounds=rounds)

    if recipe.rule == HEBB:  # which only adds, so whatever it started from would stay
        network = network.bind(dict.fromkeys(unknowns(network, network.neurons), 0))
    if recipe.is_chosen and not recipe.counts_mistakes:
        network = started_for_data(network, recipe.seed)
    else:
        network = started(network, recipe.seed, recipe.counts_mistakes)
    if recipe.is_open_ended and recipe.has_data and network.expectations:
        meets_expectations(unscaled(network))  # refuses, before the wait, what it cannot judge

    if recipe.counts_mistakes:
        history = _by_mistakes(network, with_possible_targets(network, rows), recipe)
    elif recipe.fits_curve:
        fitting = CurveFitting(network, rows, recipe)
        history = History(fitting.network_at, fitting.state)
        run(fitting, UntilFitted(fitting), recipe, len(rows.floats), history)
    else:
        gains = {name: float(s.gain) for name, s in scaling.targets.items()} if scaling else {}
        history = _by_descent(network, rows, recipe, gains, unscaled, raw)
    network_at = history.network_at
    history.network_at = lambda state: unscaled(network_at(state))
    return history


def _by_mistakes(network: Network, rows: Dataset, recipe: Recipe) -> History:
    if recipe.is_chosen:
        in_floats = InFloats(network, rows, recipe)
        history = History(in_floats.network_at, in_floats.state.copy())
        run(in_floats, Pocket(in_floats), recipe, len(rows.floats), history)
    else:
        exactly = Exactly(network, rows.examples(), recipe)
        history = History(exactly.network_at, exactly.state, traced=exactly.visits)
        run(exactly, UntilRight(exactly, history), recipe, len(rows.floats), history)
    return history


def _by_descent(
    network: Network,
    rows: Dataset,
    recipe: Recipe,
    gains: Mapping[str, float],
    unscaled: Callable[[Network], Network],
    raw: Dataset,
) -> History:
    count, is_live = len(rows.floats), recipe.is_chosen and recipe.loss == SQUARED
    learner = InFloats(with_live_outputs(network, rows) if is_live else network, rows, recipe)
    history = History(lambda state: learner.weights.bound(network, state), learner.state)
    pace: Pace
    if recipe.is_chosen:
        pace = Slowing(learner, gains, patience_for(network, recipe, count))
    elif recipe.has_data:
        pace = Steady(learner, aim=None)
    else:
        pace = Steady(learner, aim=lambda found: meets_expectations(unscaled(found)))
    try:
        run(learner, pace, recipe, count, history)
    except NoValue as fault:
        if np.isfinite(learner.state).all():
            found = unscaled(history.network_at(learner.state))
            raise fault.explained(found, raw.exact_row(fault.row), learner.steps) from None
        raise divergence(recipe, len(history.losses) + 1) from None
    if not np.isfinite(learner.state).all():
        raise divergence(recipe, len(history.losses))
    if isinstance(pace, Steady) and network.has_arrays:
        history.traced += worked_steps(network, rows, recipe, pace.checkpoints, history.network_at)
    elif isinstance(pace, Steady):
        history.traced += worked_updates(network, rows, recipe, pace.checkpoints)
    return history


# Backpropagation through time: the rows of the data are one sequence.

STEPS = limits.Limit("training through time", 200, "rows", "give a shorter sequence")


def train_in_time(network: Network, options: TrainOptions) -> Run:
    """Any net. A recurrent one is trained as the ordinary net over its longest sequence."""
    if not network.delays:
        return train(network, options)
    if options.data is None:
        return train(for_training(network), options)._replace(recurrent=network)
    return _on_data(network, options)._replace(recurrent=network)


def for_training(network: Network) -> Network:
    require_sequences(network)
    if not network.expectations:
        hint = "give it sequences to learn, as in: expect [1] [2] [3] -> [1] [3] [6]"
        raise error("this net has nothing to learn from", hint=hint)
    return unrolled(network, max(claim.steps for claim in network.expectations))


def _on_data(network: Network, options: TrainOptions) -> Run:
    require_sequences(network)
    if options.test is not None:
        raise error("no rows can be held out of a sequence", hint=f"leave {spelt('test')} out")
    rows = dataset(network, options.data, options.target, options.columns, options.skip_incomplete)
    STEPS.check(len(rows.floats))
    if options.announce:
        options.announce([*rows.notes, note("the rows are one sequence, taken as one example")])
    targets = np.column_stack([rows.targets[name] for name in ends_of(network).outputs])
    whole = rows.floats.reshape(1, -1), targets.reshape(1, -1)
    options = options.replace(data=whole, target=None, columns=None, skip_incomplete=False)
    run = train(unrolled(network, len(rows.floats)), options)
    return run._replace(data=None)  # a score would count the whole sequence as one row
