"""`train`, from its options to its result."""

import random

import numpy as np

from netlang import limits
from netlang.data.dataset import Dataset, dataset
from netlang.errors import error
from netlang.ir.network import Network
from netlang.options.hosts import spelt
from netlang.options.training import TrainOptions
from netlang.solver.unknowns import unknowns
from netlang.training import notes
from netlang.training.choices import chosen, is_left_open, may_be_stuck, started_for_data
from netlang.training.curve_fitting import fit_curve
from netlang.training.descent import Descent
from netlang.training.domains import NoValue, explained
from netlang.training.hebb import Hebb
from netlang.training.history import History
from netlang.training.multiclass import Multiclass
from netlang.training.perceptron import Perceptron
from netlang.training.pocket import Pocket
from netlang.training.recipe import Recipe, recipe_for, started
from netlang.training.run import Run
from netlang.training.scaling import Scaling, require_scalable
from netlang.training.suitability import check_targets, is_multiclass
from netlang.training.verdict import failure, meets_expectations

MOST_STARTS = 6


def train(network: Network, options: TrainOptions) -> Run:
    announce = options.announce or (lambda notes: None)
    recipe = recipe_for(network, options)
    rows = dataset(network, options.data, options.target, options.columns, options.skip_incomplete)
    announce(rows.notes)
    check_targets(network, rows, recipe.loss)
    held_out = None
    if options.test is not None:
        held_out, rows = _hold_out(options.test, rows, recipe)
    if options.scale:
        require_scalable(network, recipe.frozen)
    if is_left_open(options):
        recipe = chosen(recipe, network, rows, options)
    limits.DATA.check(min(recipe.batch, len(rows.floats)) * len(network.index))
    scaling = Scaling(network, rows, recipe) if recipe.scale else None
    announce(notes.before(network, rows, recipe, options, scaling))
    history = learn(network, rows, recipe, scaling)
    if recipe.is_chosen and recipe.is_open_ended and not recipe.is_perceptron:
        history = _best_start(history, network, rows, recipe, scaling)
    trained = history.network_at(history.state)
    missed = failure(network, trained, history, recipe, rows)
    if not recipe.has_data:
        return Run(network, trained, recipe, history, missed)
    return Run(network, rows.labelled(trained), recipe, history, missed, rows, held_out)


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
    raw, rounds = rows, not recipe.is_perceptron
    if scaling:
        network, rows = (
            scaling.network(network, back=False, rounds=rounds),
            scaling.data(network, rows),
        )

    def unscaled(found: Network) -> Network:
        if scaling is None:
            return found
        return scaling.network(found, back=True, rounds=rounds)

    def explain(fault: NoValue, found: Network, row: int, steps: int) -> Exception:
        return explained(fault, unscaled(found), raw.exact_row(row), steps)

    if recipe.update == "hebb":  # which only adds, so whatever it started from would stay
        network = network.bind(dict.fromkeys(unknowns(network, network.neurons), 0))
    if recipe.is_chosen and not recipe.is_perceptron:
        network = started_for_data(network, recipe.seed)
    else:
        network = started(network, recipe.seed, recipe.is_perceptron)
    if recipe.is_open_ended and recipe.has_data and network.expectations:
        meets_expectations(unscaled(network))  # refuses, before the wait, what it cannot judge
    if recipe.is_perceptron and recipe.is_chosen:
        history = Pocket(network, rows, recipe).train()
    elif recipe.update == "hebb":
        history = Hebb(network, rows.examples(), recipe).train()
    elif recipe.fits_curve:
        history = fit_curve(network, rows, recipe)
    elif is_multiclass(network):
        history = Multiclass(network, rows.examples(), recipe).train()
    elif recipe.is_perceptron:
        history = Perceptron(network, rows.examples(), recipe).train()
    else:
        is_done = None if recipe.has_data else lambda found: meets_expectations(unscaled(found))
        gains = {name: float(s.gain) for name, s in scaling.targets.items()} if scaling else {}
        history = Descent(network, rows, recipe, explain, gains).train(is_done)
    network_at = history.network_at
    history.network_at = lambda state: unscaled(network_at(state))
    return history
