"""What training says of itself: its plan before it starts, and how it went."""

from netlang.builder.lookalikes import constant_weights
from netlang.data.dataset import Dataset
from netlang.document.numbers import brief
from netlang.engine.loss import SQUARED
from netlang.errors import Diagnostic, counted, listing, note
from netlang.ir.network import Network
from netlang.maths.numbers import spell
from netlang.options.hosts import spelt, spelt_command
from netlang.options.training import TrainOptions
from netlang.read.options import names
from netlang.training.recipe import Recipe
from netlang.training.rules import HEBB
from netlang.training.run import Run
from netlang.training.scaling import Scaling
from netlang.training.scoring import Score
from netlang.training.verdict import doubts, meets_expectations

LARGE_INPUT = 10


def before(
    network: Network, rows: Dataset, recipe: Recipe, options: TrainOptions, scaling: Scaling | None
) -> list[Diagnostic]:
    frozen = f"{listing(names(options.freeze)) or 'nothing'} frozen"
    if recipe.fits_curve:
        return [note(f"training by least squares (Levenberg–Marquardt); {frozen}")]
    if recipe.is_perceptron:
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
    if largest > LARGE_INPUT and not recipe.is_perceptron and options.scale is None:
        message = f"the inputs reach {largest:g}, and large inputs are hard to learn from"
        found.append(note(message, hint=f"add {spelt('scale', True)}"))
    return found


def _choices(
    network: Network, recipe: Recipe, options: TrainOptions, scaling: Scaling | None
) -> Diagnostic:
    if recipe.is_perceptron:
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
    if recipe.is_perceptron and recipe.is_chosen and fit and fit.accuracy != 1:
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
    elif losses and run.recipe.is_perceptron and run.recipe.is_chosen:
        facts.append(f"{counted(int(losses[-1]), 'mistake')} with the best weights")
    elif losses and run.recipe.is_perceptron:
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
