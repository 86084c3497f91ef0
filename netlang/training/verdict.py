"""Whether training met its aim, and if not, what stood in the way."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from netlang.claims.check import check, holds
from netlang.data.dataset import Dataset
from netlang.engine.forward import Program
from netlang.errors import Diagnostic, NetlangError, note
from netlang.ir.network import Network
from netlang.maths import rounding
from netlang.maths.numbers import exact
from netlang.options.hosts import either, spelt, spelt_command
from netlang.training import causes
from netlang.training.history import History
from netlang.training.recipe import Recipe
from netlang.training.rules import MULTICLASS
from netlang.training.scoring import Score

_NEVER = "so the rule would never stop"


def meets_expectations(network: Network) -> bool:
    return not network.expectations or holds(Program(network))


def failure(
    written: Network, trained: Network, history: History, recipe: Recipe, rows: Dataset
) -> Diagnostic | None:
    """Only open-ended training has an aim. Running out of updates is in itself no failure."""
    if not recipe.is_open_ended:
        return None
    if history.obstacle == "inseparable":
        message = f"no weights separate these rows, {_NEVER}"
        hint = f"{spelt_command('solve')} gives the proof"
        if recipe.rule == MULTICLASS:
            hint = either(f"give {spelt('epochs')}", "use softmax and a hidden layer")
    elif history.obstacle == "unbiased":
        message = f"without a bias no weights separate these rows, {_NEVER}"
        hint = causes.missing_biases(written) or ""
    elif history.obstacle == "constrained":
        message = f"with these numbers frozen or shared no weights separate these rows, {_NEVER}"
        hint = causes.shared_name(written) or "freeze less, or give each place its own number"
    elif history.obstacle == "circling":
        message = "the weights go round in a circle"
        hint = f"try a smaller {spelt('rate')}, or freeze less"
    elif meets_expectations(trained):
        return None
    elif trained.real_inputs and not recipe.has_data:
        message = (
            "the net has learnt from a sample, but the claim is not proved for all real inputs"
        )
        hint = (
            f"{spelt_command('check')} says where it fails or why it has no proof,"
            f" and {spelt_command('solve')} finds exact numbers"
        )
    elif not recipe.is_perceptron and _is_all_but_met(trained, rows):
        message = "the targets are met to nine digits, but the expectations ask for more"
        hint = (
            "training works in floats, so allow for rounding, as in 'within 0.000001',"
            f" or let {spelt_command('solve')} find exact numbers"
        )
    elif history.obstacle == "slow":
        message = "training has not ended after millions of updates"
        hint = f"give {spelt('epochs')}, or another {spelt('rate')}"
    else:
        message = "the loss has settled, but the expectations do not hold"
        hint = _remedy(written, recipe)
    return Diagnostic(message, hint=hint, severity="failed")


def _is_all_but_met(trained: Network, rows: Dataset) -> bool:
    """Whether the expectations would hold, if they let an output be off in its tenth digit."""
    largest = max(1.0, *(float(np.nanmax(abs(t), initial=0)) for t in rows.targets.values()))
    slack = exact(rounding.MOST * largest)
    loose = [replace(each, within=max(each.within or 0, slack)) for each in trained.expectations]
    asked = zip(
        check(Program(trained)),
        check(Program(replace(trained, expectations=tuple(loose)))),
        strict=True,
    )
    return all(strict.holds or lenient.holds for strict, lenient in asked)


def _remedy(written: Network, recipe: Recipe) -> str:
    found = [] if recipe.is_perceptron else causes.of_descent(written)
    if recipe.has_data:
        found.append("it learnt from the data alone, so see that the expectations agree with that")
    if found:
        return ". Also, ".join(found)
    if written.is_sketch or recipe.shuffle:
        return f"try another {spelt('seed')} or {spelt('rate')}, or more hidden neurons"
    remedy = f"try another {spelt('rate')} or more hidden neurons"
    return f"{remedy}, or write ? for numbers to draw at random"


def doubts(written: Network, trained: Network, fit: Score | None) -> list[Diagnostic]:
    """What may have held back a run that did not fail, and yet left rows wrong."""
    found = causes.of_descent(written)
    with suppress(NetlangError):  # a run of so many epochs needs no verdict
        if not found or (fit.accuracy == 1 if fit else meets_expectations(trained)):
            return []
    return [note(cause) for cause in found]
