"""The result of `train`."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Generic

from netlang.document.printer import endings
from netlang.document.tree import Document, Paragraph
from netlang.errors import Diagnostic, error, spelt
from netlang.explain import lessons
from netlang.explain.backpropagation import Backpropagation
from netlang.explain.report import Picture, Report
from netlang.explain.solution import AnyNet
from netlang.language.writer import write
from netlang.learn import verdict
from netlang.learn.step import BY_TARGET, MULTICLASS, PERCEPTRON
from netlang.learn.verdict import Run, Score
from netlang.options import ThemeOptions

if TYPE_CHECKING:
    from netlang.figures.plots.chart import Chart


class Training(Report, Generic[AnyNet]):
    """Prints as the trained `net`, or with `trace` as the worked solution.

    It is true unless open-ended training missed its aim. `losses` has one entry for each epoch.
    """

    endings = endings(but="json")

    def __init__(self, run: Run, net: AnyNet) -> None:
        self._run, self.net = run, net
        self.losses, self.steps = run.history.losses, run.history.steps
        self.epochs = len(self.losses)

    def __bool__(self) -> bool:
        return self._run.failure is None

    @property
    def score(self) -> Score | None:
        """On the rows of data that it learnt from."""
        return self._run.score

    @property
    def test_score(self) -> Score | None:
        return self._run.test_score

    @cached_property
    def test_losses(self) -> dict[int, float]:
        """The loss on the held-out rows, by epoch. A long run has it for a few dozen of them."""
        return self._run.test_losses()

    @property
    def has_ties(self) -> bool:
        """Whether a step of a perceptron's trace met a sum of 0, or two largest scores."""
        rule, visits = self._run.recipe.rule, self._run.history.traced
        if rule not in (PERCEPTRON, BY_TARGET, MULTICLASS):
            return False
        sums = [list(visit.sums.values()) for visit in visits]
        return any(each.count(max(each)) > 1 if rule == MULTICLASS else 0 in each for each in sums)

    def notes(self) -> list[Diagnostic]:
        run = self._run
        has_none = run.recipe.counts_mistakes or run.network.has_arrays
        bends = [] if has_none else lessons.bends(run.network, run.history.traced)
        return super().notes() + verdict.after(run, bends)

    def _pieces(self, format: str, digits: int) -> Iterator[bytes]:
        run = self._run
        if run.recipe.trace and run.network.has_arrays:
            yield from super()._pieces(format, digits)
        elif run.recipe.trace:
            yield from lessons.lesson(run)._pieces(format, digits)
        elif format == "text":
            yield write(run.result).encode()
        else:
            raise error(f"only the trace comes as {format}", hint=f"add {spelt('trace', True)}")

    def _document(self, digits: int) -> Document:
        if self._run.recipe.trace and self._run.network.has_arrays:
            blocks: Document = []
            for number, (question, answer) in enumerate(self._run.history.traced, 1):
                heading = Paragraph(f"Step {number}", "strong")
                blocks = [*blocks, heading, *Backpropagation(question, answer, digits).document()]
            return blocks
        if self._run.recipe.trace:
            return lessons.lesson(self._run)._document(digits)
        return [Paragraph(f"Training of {self._run.network.name}", "strong")]

    def _markdown(self) -> str:
        from netlang.document.markdown import Markdown

        return Markdown().write(self._document(digits=4))

    def curve(self, theme: str = "light") -> "Chart":
        """The loss, or the number of mistakes, in each epoch; with `test`, on those rows too."""
        from netlang.figures.plots.learning import curve

        recipe = self._run.recipe
        measure = "mistakes" if recipe.counts_mistakes else f"mean {recipe.loss_name}"
        return curve(self.losses, self.test_losses, measure, ThemeOptions(theme=theme).theme)

    def animation(self, theme: str = "light") -> Picture:
        """A GIF of the plot as it changes, for a net with one or two inputs."""
        from netlang.figures.plots.learning import Animation

        if self._run.network.has_arrays:
            raise error("a net of arrays has no plane to plot over", hint="plot its loss curve")
        return Animation(self._run.frames(), self._run.data, ThemeOptions(theme=theme).theme)
