"""`train`, from its options to its result."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from netlang import limits
from netlang.api.net import Net
from netlang.data.columns import Names
from netlang.data.dataset import Data, Dataset, dataset
from netlang.errors import Diagnostic, choose, counted, error, listing
from netlang.ir.network import Network
from netlang.maths.numbers import simplest, spell, to_float
from netlang.read import options
from netlang.report import lessons
from netlang.report.base import Picture, Report
from netlang.training import train as rules
from netlang.training import verdict
from netlang.training.history import History
from netlang.training.recipe import LOSSES, UPDATES, Recipe, frozen
from netlang.training.scoring import Score, score

if TYPE_CHECKING:
    from netlang.plot.chart import Chart

LARGE_INPUT = 10
LONGEST_NUMBER = len("-0.0000012345678901234567, ")  # as descent's floats are written


class Training(Report):
    """Prints as the trained `net`, or with `trace` as the worked solution.

    It is true unless open-ended training missed its aim. `losses` has one entry for each epoch.
    """

    endings = {".txt": "text", ".md": "markdown", ".tex": "latex", ".csv": "csv"}  # noqa: RUF012

    def __init__(
        self,
        written: Network,
        history: History,
        recipe: Recipe,
        data: Dataset | None,
        held_out: Dataset | None,
    ) -> None:
        self._history, self._recipe, self._data = history, recipe, data
        network = history.network_at(history.state)
        self.net = Net(data.labelled(network) if data else network)
        self._is_exact = rules.is_perceptron(network)
        self.losses, self.steps, self.epochs = history.losses, history.steps, len(history.losses)
        self._held_out = held_out
        self._written = written
        self._failure = verdict.failure(written, network, history, recipe, data is not None)

    def __bool__(self) -> bool:
        return self._failure is None

    @property
    def score(self) -> Score | None:
        """On the rows of data that it learnt from."""
        return score(self.net.network, self._data) if self._data else None

    @property
    def test_score(self) -> Score | None:
        return score(self.net.network, self._held_out) if self._held_out else None

    def notes(self) -> list[Diagnostic]:
        facts = [f"{counted(self.epochs, 'epoch')}, {counted(self.steps, 'step')}"]
        if self.losses:
            last = self.losses[-1]
            facts.append(
                (counted(int(last), "mistake") if self._is_exact else f"mean loss {last:.4g}")
                + " in the last epoch"
            )
        if self._recipe.is_open_ended and self and self.net.network.expectations:
            facts.append("the expectations hold")
        found = [Diagnostic("; ".join(facts), severity="note")]
        if self and self._history.obstacle == "slow":
            message = "training stopped at its limit on updates, and might still have improved"
            found.append(Diagnostic(message, hint="give --epochs to go on", severity="note"))
        fit = self.score
        for result, rows in ((fit, "training"), (self.test_score, "held-out")):
            if result:
                message = f"{_quality(result)} on {counted(result.rows, f'{rows} row')}"
                found.append(Diagnostic(message, severity="note"))
        if not self._is_exact:
            found += lessons.bends(self.net.network, self._history.traced)
        traced = len(self._history.traced)
        if self._recipe.trace and traced < self.steps:
            found.append(
                Diagnostic(f"the trace stops after {counted(traced, 'step')}", severity="note")
            )
        if self._failure is not None:
            found.append(self._failure)
        elif self._recipe.steps is None and not self._recipe.trace:
            found += verdict.doubts(self._written, self.net.network, fit)
        return found

    def _pieces(self, format: str, digits: int) -> Iterator[bytes]:
        if self._recipe.trace:
            spelt = lessons.of_perceptron if self._is_exact else lessons.of_descent
            yield spelt(self.net.network, self._history.traced, format, digits).encode()
        elif format == "text":
            yield self.net.bytes()
        else:
            raise error(f"only the trace comes as {format}", hint="add --trace")

    def _is_rich(self) -> bool:
        return self._recipe.trace

    def curve(self, theme: str = "light") -> "Chart":
        """The loss, or the number of mistakes, in each epoch."""
        from netlang.plot.learning import curve

        return curve(
            self.losses, "mistakes" if self._is_exact else f"mean {self._recipe.loss} loss", theme
        )

    def animation(self, theme: str = "light") -> Picture:
        """A GIF of the plot as it changes, for a net with one or two inputs."""
        from netlang.plot.learning import Animation

        history = self._history
        frames = dict([*history.frames, (history.steps, history.state)])
        return Animation([(n, history.network_at(s)) for n, s in frames.items()], self._data, theme)


def _quality(result: Score) -> str:
    if result.accuracy is None:
        return f"root mean square error {result.error:.4g}"
    places = 1
    while 0 < result.accuracy < 1 and round(100 * result.accuracy, places) in (0, 100):
        places += 1
    return f"accuracy {result.accuracy:.{places}%}"


def check_fits_text(network: Network) -> None:
    """Refuse a net whose text, once it is trained, may be too long to be read again."""
    count = sum(1 + len(neuron.weights) for neuron in network.neurons)
    if count * LONGEST_NUMBER > limits.TEXT.most and not rules.is_perceptron(network):
        message = (
            f"once trained, these {count:,} numbers may pass the limit on a file's size:"
            f" {limits.TEXT.most:,} {limits.TEXT.unit}"
        )
        raise error(message, hint="save it as ONNX, with -o trained.onnx, or use narrower layers")


def train(
    network: Network,
    data: Data | None,
    target: Names,
    columns: Names,
    test: float | None,
    scale: bool,
    announce: Callable[[Sequence[Diagnostic]], object] | None,
    skip_incomplete: bool,
    **how: Any,
) -> Training:
    is_exact = rules.is_perceptron(network)
    recipe, held_out = _recipe(network, is_exact, data is not None, **how), None
    rows = dataset(network, data, target, columns, skip_incomplete)
    announce = announce or (lambda notes: None)
    announce(rows.notes)
    rules.check_targets(network, rows, recipe.loss)
    limits.DATA.check(min(recipe.batch, len(rows.floats)) * len(network.index))
    if test is not None:
        count = round(test * len(rows.floats)) if 0 < test < 1 else 0
        if data is None or not 0 < count < len(rows.floats):
            hint = "give --data, and a share such as 0.2 that leaves rows on both sides"
            raise error(f"cannot hold out {test} of the rows", hint=hint)
        order = np.random.RandomState(recipe.seed).permutation(len(rows.floats))
        held_out, rows = rows.only(order[:count]), rows.only(np.sort(order[count:]))
    notes = [Diagnostic(_plan(recipe, is_exact, options.names(how["freeze"])), severity="note")]
    if not (is_exact or scale) and (largest := abs(rows.floats).max()) > LARGE_INPUT:
        message = f"the inputs reach {largest:g}, and large inputs are hard to learn from"
        notes.append(Diagnostic(message, hint="add --scale", severity="note"))
    announce(notes)
    history = rules.train(network, rows, recipe, scale, data is not None)
    return Training(network, history, recipe, None if data is None else rows, held_out)


def _recipe(
    network: Network,
    is_exact: bool,
    has_data: bool,
    *,
    rate: Any,
    freeze: Any,
    shuffle: bool | None,
    **how: Any,
) -> Recipe:
    given = {name: value for name, value in how.items() if value is not None}
    foreign = ("loss", "momentum", "batch") if is_exact else ("update",)
    if odd := [name for name in foreign if name in given]:
        rule = "the perceptron rule" if is_exact else "backpropagation"
        raise error(f"this net learns by {rule}, which has no --{odd[0]}", hint="leave it out")
    for name in sorted(given.keys() & ("steps", "epochs", "batch", "seed")):
        if not isinstance(number := simplest(Fraction(options.number(given[name], name))), int):
            raise error(f"--{name} cannot be {given[name]}", hint="it must be a whole number")
        given[name] = number
    given["loss"] = choose(given.get("loss", rules.usual_loss(network)), LOSSES, "loss")
    given["update"] = choose(given.get("update", UPDATES[0]), UPDATES, "update")
    rate = (
        rules.usual_rate(network, given["loss"]) if rate is None else options.number(rate, "--rate")
    )
    shuffles = has_data if shuffle is None else shuffle
    recipe = Recipe(rate, frozen(network, options.names(freeze)), shuffle=shuffles, **given)
    for name, is_sound, wanted in (
        ("rate", 0 < to_float(rate) < 1e300, "above 0"),
        ("momentum", 0 <= recipe.momentum < 1, "from 0 up to, but not including, 1"),
        ("batch", recipe.batch >= 1, "1 or more"),
        ("steps", (recipe.steps or 0) >= 0, "0 or more"),
        ("epochs", (recipe.epochs or 0) >= 0, "0 or more"),
        ("seed", 0 <= recipe.seed < 2**32, "from 0 to 4,294,967,295"),
    ):
        if not is_sound:
            raise error(f"--{name} cannot be {getattr(recipe, name)}", hint=f"it must be {wanted}")
    if recipe.steps is not None and recipe.epochs is not None:
        raise error("--steps and --epochs both say how long to train", hint="give one of the two")
    return recipe


def _plan(recipe: Recipe, is_exact: bool, freeze: list[str]) -> str:
    if is_exact:
        change = "η(t − o)x" if recipe.update == "error" else "ηtx, with t = ±1,"
        parts = [f"the perceptron rule, w += {change} on a mistake"]
    else:
        formula = " ½Σ(t − o)²" if recipe.loss == "squared" else ""
        parts = ["backpropagation", f"{recipe.loss} loss{formula}"]
    parts.append(f"rate {spell(recipe.rate)}")
    if recipe.momentum:
        parts.append(f"momentum {recipe.momentum}")
    if recipe.batch > 1:
        parts.append(f"batches of {recipe.batch:,}")
    parts.append(f"shuffled by seed {recipe.seed}" if recipe.shuffle else "rows in written order")
    return f"training by {'; '.join(parts)}; {listing(freeze) or 'nothing'} frozen"
