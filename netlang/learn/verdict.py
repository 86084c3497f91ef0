"""A finished run of training: its score, whether it met its aim, and what it says of itself."""

import math
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from netlang.claims.check import holds, verdicts
from netlang.document.numbers import brief
from netlang.engine.entries import ends_of
from netlang.engine.forward import Program
from netlang.engine.integers import Array
from netlang.engine.loss import SQUARED
from netlang.engine.predict import outputs_of
from netlang.errors import (
    Diagnostic,
    NetlangError,
    counted,
    either,
    listing,
    note,
    spelt,
    spelt_command,
)
from netlang.formats.data.dataset import Dataset
from netlang.ir.network import Network, Symbol
from netlang.ir.unrolling import folded
from netlang.language.arguments import names
from netlang.language.equations import constant_weights
from netlang.learn.choices import Scaling
from netlang.learn.in_floats import InFloats
from netlang.learn.loop import History
from netlang.learn.recipe import Recipe
from netlang.learn.step import HEBB, MULTICLASS
from netlang.maths import rounding
from netlang.maths.numbers import exact, spell
from netlang.options import TrainOptions

# How well a net does on some rows of data.


class Score(NamedTuple):
    rows: int
    accuracy: float | None  # if the targets are classes
    error: float  # the root of the mean square


def mistakes(network: Network, data: Dataset) -> tuple[Array | None, Array]:
    """For each row and target: whether it is misclassified, if these are classes; and the error."""
    neurons = list(map(ends_of(network).neuron, data.targets))
    found = outputs_of(network, list(data.targets), data.floats)
    targets = np.column_stack(list(data.targets.values()))
    offs = np.array([neuron.off for neuron in neurons])
    if not ((targets == 1) | (targets == offs)).all():
        return None, found - targets
    is_on = found > np.array([neuron.midpoint for neuron in neurons], float)
    if len(neurons) > 1 and ((targets == 1).sum(axis=1) == 1).all():  # one class wins, or none
        is_on = found == found.max(axis=1, keepdims=True)
    return is_on != (targets == 1), found - targets


def score(network: Network, data: Dataset) -> Score:
    wrong, errors = mistakes(network, data)
    accuracy = None if wrong is None else 1 - float(wrong.any(axis=1).mean())
    with np.errstate(over="ignore"):
        return Score(len(errors), accuracy, float(np.sqrt((errors**2).mean())))


# What in a net, as it was written, may keep it from learning. Each cause comes with its remedy.


def missing_biases(network: Network) -> str | None:
    names = [n.name for n in network.neurons if n.weights and not n.has_bias]
    if not names:
        return None
    verb = "has" if len(names) == 1 else "have"
    return f"{listing(names)} {verb} no bias; write bias=0 or bias=? for one that is learnt"


def shared_name(network: Network) -> str | None:
    """Such as `weight=random`, which reads like a request and is only a name."""
    uses = Counter(
        value.name
        for _, value in network.slots()
        if isinstance(value, Symbol) and value.name not in network.named
    )
    name = max(uses, key=uses.__getitem__, default="")
    if uses[name] < 2:
        return None
    return (
        f"'{name}' is a name, so its {uses[name]:,} places hold one and the same number;"
        " write ? to draw each at random"
    )


def equal_starts(network: Network) -> str | None:
    alike = defaultdict(list)
    for neuron in network.neurons:
        weights = tuple(map(network.resolve, neuron.weights))
        if weights and None not in weights and neuron.name not in network.outputs:
            alike[neuron.sources, weights, neuron.activation].append(neuron.name)
    twins = max(alike.values(), key=len, default=[])
    if len(twins) < 2:
        return None
    return (
        f"{listing(twins)} start with equal weights, so they tend to learn the same thing;"
        " write weight=? to draw each at random"
    )


def of_descent(network: Network) -> list[str]:
    found = shared_name(network), equal_starts(network), missing_biases(network)
    return [cause for cause in found if cause]


# Whether training met its aim, and if not, what stood in the way.

_NEVER = "so the rule would never stop"


def meets_expectations(network: Network) -> bool:
    if network.has_arrays:
        return all(verdict.holds for verdict in verdicts(network))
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
        hint = missing_biases(written) or ""
    elif history.obstacle == "constrained":
        message = f"with these numbers frozen or shared no weights separate these rows, {_NEVER}"
        hint = shared_name(written) or "freeze less, or give each place its own number"
    elif history.obstacle == "circling":
        message = "the weights go round in a circle"
        hint = f"try a smaller {spelt('rate')}, or freeze less"
    elif meets_expectations(trained):
        return None
    elif trained.real_inputs and ends_of(trained).rules and not recipe.has_data:
        message = (
            "the net has learnt from a sample, but the claim is not proved for all real inputs"
        )
        hint = (
            f"{spelt_command('check')} says where it fails or why it has no proof,"
            f" and {spelt_command('solve')} finds exact numbers"
        )
    elif not recipe.counts_mistakes and _is_all_but_met(trained, rows):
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
        verdicts(trained),
        verdicts(replace(trained, expectations=tuple(loose))),
        strict=True,
    )
    return all(strict.holds or lenient.holds for strict, lenient in asked)


def _remedy(written: Network, recipe: Recipe) -> str:
    found = [] if recipe.counts_mistakes else of_descent(written)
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
    found = of_descent(written)
    with suppress(NetlangError):  # a run of so many epochs needs no verdict
        if not found or (fit.accuracy == 1 if fit else meets_expectations(trained)):
            return []
    return [note(cause) for cause in found]


# A finished run of training.


class Run(NamedTuple):
    written: Network
    network: Network  # as trained
    recipe: Recipe
    history: History
    failure: Diagnostic | None
    data: Dataset | None = None  # None if it learnt from expectations
    held_out: Dataset | None = None

    recurrent: Network | None = None  # the net that was unrolled to be trained

    @property
    def result(self) -> Network:
        return folded(self.recurrent, self.network) if self.recurrent else self.network

    @property
    def score(self) -> Score | None:
        return score(self.network, self.data) if self.data else None

    @property
    def test_score(self) -> Score | None:
        return score(self.network, self.held_out) if self.held_out else None

    def test_losses(self) -> dict[int, float]:
        """On the held-out rows, after each of the epochs whose state was kept."""
        if self.held_out is None:
            return {}
        history, recipe, found = self.history, self.recipe, {}
        for steps, network in self.frames()[1:]:
            epoch = math.ceil(steps * len(history.losses) / history.steps)
            judge = InFloats(network, self.held_out, recipe)
            with np.errstate(all="ignore"):
                found[epoch] = judge.mistakes() if recipe.counts_mistakes else judge.mean_loss()
        return found

    def frames(self) -> list[tuple[int, Network]]:
        """The net after so many steps, from the first to the last."""
        states = dict([*self.history.frames, (self.history.steps, self.history.state)])
        return [(steps, self.history.network_at(state)) for steps, state in states.items()]


# What training says of itself: its plan before it starts, and how it went.

LARGE_INPUT = 10


def before(
    network: Network, rows: Dataset, recipe: Recipe, options: TrainOptions, scaling: Scaling | None
) -> list[Diagnostic]:
    frozen = f"{listing(names(options.freeze)) or 'nothing'} frozen"
    if recipe.fits_curve:
        return [note(f"training by least squares (Levenberg–Marquardt); {frozen}")]
    if recipe.counts_mistakes:
        plan = [f"{recipe.rule.name}, {recipe.rule.statement}"]
    else:
        formula = " ½Σ(t − o)²" if recipe.loss == SQUARED else ""
        plan = ["backpropagation", f"{recipe.loss_name}{formula}"]
    if recipe.optimizer == "adam":
        plan.append(f"Adam with β = {', '.join(map(spell, recipe.betas))}")
    plan.append(f"rate {spell(recipe.rate)}")
    if recipe.momentum:
        plan.append(f"momentum {recipe.momentum}")
    if recipe.decay:
        plan.append(f"weight decay {recipe.decay:g}")
    if recipe.batch > 1:
        plan.append(f"batches of {recipe.batch:,}")
    plan.append(f"shuffled by seed {recipe.seed}" if recipe.shuffle else "rows in written order")
    plan.append(frozen)
    found = [note(f"training by {'; '.join(plan)}"), *constant_weights(network)]
    if recipe.is_chosen:
        return [*found, _choices(network, recipe, options, scaling)]
    largest = abs(rows.floats).max()
    if largest > LARGE_INPUT and not recipe.counts_mistakes and options.scale is None:
        message = f"the inputs reach {largest:g}, and large inputs are hard to learn from"
        found.append(note(message, hint=f"add {spelt('scale', True)}"))
    return found


def _choices(
    network: Network, recipe: Recipe, options: TrainOptions, scaling: Scaling | None
) -> Diagnostic:
    if recipe.counts_mistakes:
        choices = ["keeping the best weights met"]
    else:
        unsaid = []
        if options.optimizer is None and options.betas is None and options.momentum is None:
            unsaid.append("the optimizer")
        if options.batch is None:
            unsaid.append("the batch")
        choices = [listing(unsaid)] if unsaid else []
        choices.append("a rate that falls as the loss settles")
    if recipe.decay_per_loss:
        choices.append("weight decay in step with the loss")
    scaled = []
    if scaling and scaling.inputs:
        left = [name for name in network.input_names if name not in scaling.inputs]
        scaled.append(f"inputs (but not {listing(left)})" if left else "inputs")
    if scaling and scaling.targets:
        scaled.append("targets")
    if scaled:
        choices.append(f"scaled {listing(scaled)}, folded back into the net")
    return note(f"chosen for this data: {'; '.join(choices)}")


def after(run: Run, bends: list[Diagnostic]) -> list[Diagnostic]:
    """`bends` are the notes on the trace."""
    history, recipe, fit = run.history, run.recipe, run.score
    found = [note(_summary(run))]
    if run.failure is None and history.obstacle == "slow":
        message = "training stopped at its limit on updates, and might still have improved"
        found.append(note(message, hint=f"give {spelt('epochs')} to go on"))
    for result, rows in ((fit, "training"), (run.test_score, "held-out")):
        if result:
            found.append(note(f"{_quality(result)} on {counted(result.rows, f'{rows} row')}"))
    if recipe.counts_mistakes and recipe.is_chosen and fit and fit.accuracy != 1:
        message = "the rule met no weights that get every row right, so these are the best it met"
        hint = f"{spelt_command('solve')} finds such weights, or proves that there are none"
        found.append(note(message, hint=hint))
    if history.obstacle == "guessing":
        message = "the net does hardly better than one that always gives the mean target"
        hint = "see that the inputs tell of the target, or try more hidden neurons"
        if recipe.fits_curve:
            hint = "no fit was reached; see that the formula suits the data, or write other starts"
        found.append(note(message, hint=hint))
    found += bends
    if recipe.trace and len(history.traced) < history.steps:
        found.append(note(f"the trace stops after {counted(len(history.traced), 'step')}"))
    if run.failure is not None:
        found.append(run.failure)
    elif recipe.steps is None and not recipe.trace and recipe.rule != HEBB:
        found += doubts(run.written, run.network, fit)
    return found


def _summary(run: Run) -> str:
    losses = run.history.losses
    facts = [f"{counted(len(losses), 'epoch')}, {counted(run.history.steps, 'step')}"]
    if run.recipe.rule == HEBB:  # it heeds no output, so only the end tells how it did
        if run.network.expectations and not run.recipe.has_data:
            holds = meets_expectations(run.network)
            facts.append(f"the expectations {'hold' if holds else 'do not hold'}")
    elif losses and run.recipe.counts_mistakes and run.recipe.is_chosen:
        facts.append(f"{counted(int(losses[-1]), 'mistake')} with the best weights")
    elif losses and run.recipe.counts_mistakes:
        facts.append(f"{counted(int(losses[-1]), 'mistake')} in the last epoch")
    elif losses:
        facts.append(f"mean loss {brief(losses[-1])} in the last epoch")
    if run.recipe.is_chosen and run.history.obstacle in ("settled", "guessing"):
        facts.append("stopped when the loss had settled")
    if run.history.starts > 1:
        facts.append(f"the best of {run.history.starts} random starts")
    if run.recipe.is_open_ended and run.failure is None and run.network.expectations:
        facts.append("the expectations hold")
    return "; ".join(facts)


def _quality(result: Score) -> str:
    if result.accuracy is None:
        return f"root mean square error {brief(result.error)}"
    places = 1
    while 0 < result.accuracy < 1 and round(100 * result.accuracy, places) in (0, 100):
        places += 1
    return f"accuracy {result.accuracy:.{places}%}"
