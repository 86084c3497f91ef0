"""Training in short slices. It keeps nothing between them, so a slider may move at any time."""

import math
from typing import TYPE_CHECKING, Any

from netlang.document.numbers import brief
from netlang.errors import choose, counted, error
from netlang.formats.data.samples import POINTS, Sample
from netlang.ir.network import Network, row_count
from netlang.maths.formula import Tensor
from netlang.maths.numbers import spell
from netlang.page.controls import data_sets
from netlang.page.lesson import Trial, at_random
from netlang.page.protocol import TrainingPanel

if TYPE_CHECKING:
    from netlang.learn.verdict import Run

MOST_NUMBERS, MOST_ROWS = 2000, 4096
SLICE = 1000  # updates
BATCH = 10  # rows of a toy set
BATCH_GAIN = 5  # the mean gradient of a batch bears a rate so many times the usual one
DIGITS = 8  # that a trained number keeps


def chosen_data(trial: Trial) -> Sample | None:
    """None stands for the expectations."""
    name = trial.request.get("data") or "expectations"
    if name == "expectations":
        return None
    return Sample(choose(name, data_sets(trial.lesson), "data set"))


def training(trial: Trial) -> TrainingPanel:
    """Leaves the trial with the new numbers."""
    from netlang.learn.verdict import meets_expectations

    asked, lesson = trial.request.get("train", {}), trial.lesson
    _require_trainable(trial)
    if "scramble" in asked:
        unknown = lesson.network.bind({number.key: None for number in lesson.numbers.values()})
        unknown = unknown.with_arrays({x: Tensor(unknown.shapes[x]) for x in lesson.arrays})
        _adopt(trial, at_random(unknown, asked["scramble"]))
    data, before = chosen_data(trial), trial.request.get("epoch", 0)
    run = _slice(trial, data)
    losses, recipe = run.history.losses, run.recipe
    epoch, loss = before + len(losses), float(losses[-1]) if losses else None
    parts, is_done = [], False
    if loss is not None:
        _adopt(trial, _folded(trial.network, run.network))
        parts.append(
            counted(int(loss), "mistake") if recipe.counts_mistakes else f"loss {brief(loss)}"
        )
        is_done = loss == 0
    if (score := run.score) and score.accuracy is not None:
        parts.append(f"{round(score.accuracy * score.rows)} of {score.rows} right")
    if data is None and _rows(trial.network) <= MOST_ROWS and meets_expectations(run.network):
        parts.append("the expectations hold")
    method = f"gradient descent on the {recipe.loss_name}"
    return {
        "set": {name: spell(number) for name, number in trial.moved.items()},
        "epoch": epoch,
        "loss": loss,
        "rate": spell(recipe.rate),
        "text": f"epoch {epoch:,}: {', '.join(parts)}" if parts else f"epoch {epoch:,}",
        "method": "the perceptron rule" if recipe.counts_mistakes else method,
        "is_done": is_done,
    }


def _require_trainable(trial: Trial) -> None:
    trial.require_running()
    if not data_sets(trial.lesson):
        hint = "add a line such as: expect 0, 1 -> 1. A toy set needs two inputs and one output"
        raise error("this net has nothing to learn from", hint=hint)
    if len(trial.lesson.numbers) > MOST_NUMBERS or _rows(trial.network) > MOST_ROWS:
        message = f"the page trains up to {MOST_NUMBERS:,} numbers on {MOST_ROWS:,} rows"
        raise error(message, hint="run 'netlang train' on the file")


def _rows(network: Network) -> int:
    """About how many the expectations give."""
    if all(each.inputs is not None for each in network.expectations):
        return max(1, len(network.expectations))
    return POINTS if network.real_inputs else row_count(network)


def _slice(trial: Trial, data: Sample | None) -> "Run":
    from netlang.learn.recipe import is_perceptron, recipe_for
    from netlang.learn.train import for_training, train
    from netlang.options import TrainOptions

    asked, network = trial.request.get("train", {}), trial.network
    if network.delays:
        network = for_training(network)
    options: dict[str, Any] = {"rate": asked.get("rate", "").strip() or None}
    updates = _rows(network)
    if data is not None:
        options |= {"data": data, "seed": trial.request.get("epoch", 0)}
        updates = POINTS
        if not is_perceptron(network):
            options["batch"], updates = BATCH, POINTS // BATCH
            output = network.neuron(network.outputs[0]).activation
            if output and output.name == "sigmoid":  # whose squared loss is all but flat when wrong
                options["loss"] = "cross-entropy"
    # A stated rate keeps `train` from choosing Adam, whose averages each slice would lose.
    if options["rate"] is None:
        usual = recipe_for(network, TrainOptions(**options)).rate
        options["rate"] = usual * BATCH_GAIN if "batch" in options else usual
    epochs = min(asked.get("epochs", 0), math.ceil(SLICE / updates))
    return train(network, TrainOptions(epochs=epochs, **options))


def _folded(network: Network, trained: Network) -> Network:
    from netlang.ir.unrolling import folded

    return folded(network, trained) if network.delays else trained


def _adopt(trial: Trial, network: Network) -> None:
    starts = trial.lesson.shown(trial.lesson.network)
    numbers = trial.lesson.shown(network)
    # A bad text in a weight's field gives way to the trained number, and so does its fault.
    trial.faults = {name: fault for name, fault in trial.faults.items() if name not in numbers}
    trial.set({name: brief(x, DIGITS) for name, x in numbers.items() if x != starts[name]})
