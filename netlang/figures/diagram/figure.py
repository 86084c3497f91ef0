"""A net's figure, and the formats that it comes in."""

from functools import cached_property
from typing import TYPE_CHECKING, cast

from netlang.errors import Diagnostic, either, error, spelt
from netlang.figures.diagram import fitting
from netlang.figures.diagram.content import Content
from netlang.figures.diagram.diagram import ShownRow, neurons, shown_row, with_starts_first
from netlang.figures.diagram.steps import has_room, in_steps
from netlang.figures.paper import SLIDE, Drawing
from netlang.figures.scene import Scene
from netlang.ir.network import Network
from netlang.ir.recurrent import require_no_delays
from netlang.options import DrawOptions, GradientOptions
from netlang.progress import waiting

if TYPE_CHECKING:
    from netlang.figures.diagram.gradients import Gradients


class Figure(Drawing):
    def __init__(self, network: Network, options: DrawOptions) -> None:
        super().__init__(network, options)
        self._row, self._gradients = shown_row(network, options), self._asked_for()
        if self._gradients and (answer := self._gradients.answer):  # perhaps of the expected row
            row = answer.evaluation
            self._row = ShownRow(row.values, row.sums, row)
            self.noting(self._gradients.notes())

    def _asked_for(self) -> "Gradients | None":
        if not self._options.grad:
            return None
        from netlang.figures.diagram.gradients import Gradients

        return Gradients(self._network, self._options)

    @cached_property
    def scene(self) -> Scene:
        return self._fitted.scene

    def notes(self) -> list[Diagnostic]:
        """What the scene leaves out is no news to someone who has asked for DOT."""
        if self._shows_scene:
            return [*super().notes(), *self._fitted.notes]
        return super().notes()

    @cached_property
    @waiting("drawing")
    def _fitted(self) -> fitting.Fitted:
        options = self._options
        return fitting.fit(
            self._drawn, options.replace(height=self._height), self._theme, self._content
        )

    @cached_property
    def _drawn(self) -> Network:
        """A constant, or a perceptron's box, needs each neuron to the right of its sources."""
        network, options = self._network, self._options
        is_plain = options.style == "layers" and options.show_bias != "node"
        has_time = network.unrolled_from and network.unrolled_from.delays
        if has_time and is_plain and options.show_weights != "matrix":
            stepped = in_steps(network)
            if has_room(stepped):
                return stepped
        return network

    @property
    def _height(self) -> float | None:
        """That the diagram may take."""
        return cast(float | None, self._options.height)

    def _content(self, options: DrawOptions, crowded: set[int]) -> fitting.Contents:
        if options.style == "blocks":
            from netlang.figures.diagram.blocks import Blocks

            return Blocks(self._network, options, self._row)
        return Content(self._drawn, options, self._row, crowded, self._gradients)

    def _as_dot(self) -> str:
        from netlang.figures.diagram import dot

        network, options, hint = self._network, self._options, "save as SVG, PNG, PDF or TikZ"
        if options.style == "blocks":
            diagram = self._content(options, set()).diagram()
            return dot.write_boxes(network.name, options, diagram, "neurons")
        if options.show_weights == "matrix":
            hint = either(hint, f"give {spelt('style', 'blocks')}")
            raise error("DOT has no place for a label on a whole gap", hint=hint)
        return dot.write(network, options, self._row)


def as_drawn(network: Network, options: DrawOptions) -> tuple[Network, DrawOptions]:
    """Refuses what cannot be drawn, and puts nodes in place of the names under `focus`."""
    for name in options.changed():
        if name in GradientOptions.declared and not options.grad:
            message = f"{spelt(name).rstrip('=:')} says which gradient to draw"
            raise error(message, hint=f"add {spelt('grad', True)}")
    if options.by != "neuron" and not options.reveal:
        message = f"{spelt('by').rstrip('=:')} says how far each frame goes"
        raise error(message, hint=f"add {spelt('reveal', True)}")
    if options.rate is not None and not (options.grad and options.reveal):
        message = f"{spelt('rate').rstrip('=:')} ends a reveal of the gradients on the update"
        raise error(message, hint=f"add {spelt('grad', True)} and {spelt('reveal', True)}")
    if options.grad:
        require_no_delays(network)
    if options.slide:
        options = options.replace(
            width=options.width or SLIDE[0], height=options.height or SLIDE[1]
        )
    if network.has_arrays:
        return network, options
    if options.focus is not None:
        options = options.replace(focus=neurons(network, options.focus, "focus on"))
    if network.unrolled_from and options.style != "blocks" and options.show_weights != "matrix":
        network = with_starts_first(network)
    return network, options
