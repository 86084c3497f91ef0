"""The figure of a net of arrays: which view suits it, and that view fitted to a page."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

from netlang.engine.forward import Program
from netlang.errors import error, spelt
from netlang.explain.array_description import in_figures
from netlang.figures import text
from netlang.figures.arrays.architecture import Architecture
from netlang.figures.arrays.cell import Cell
from netlang.figures.arrays.wording import kind_of, of_node, operations
from netlang.figures.diagram.diagram import NAME, Diagram, Link, Node, Phrase
from netlang.figures.diagram.reveal import (
    FRAMES,
    NARROWEST,
    Frame,
    Frames,
    Step,
    set_working,
    with_working,
)
from netlang.figures.paper import PAGE, Drawing, least_scale, scale_to_fit, too_small
from netlang.figures.pieces import Piece, above, words
from netlang.figures.scene import MARGIN, Bounds, Key, Scene, framed, to_size
from netlang.formats.data.row import read_row
from netlang.ir.network import Network, Neuron
from netlang.ir.recurrent import require_no_delays
from netlang.options import ARRAY_STYLES, DrawOptions, GradOptions

if TYPE_CHECKING:
    from netlang.figures.arrays.grids import Grids

LONGEST_SIDE, MOST_MATRICES, MOST_CELLS = 16, 16, 2000  # of grids
FEW_CELLS, FEW_NODES = 500, 8  # for which grids are chosen
LARGEST_BLOCK = 30  # nodes
SCALES = 1, 0.9, 0.78, 0.72, 0.667  # that are tried; the last leaves the smallest text 6 points
READABLE = 0.78  # a scale that is worth it if it spares a line
TALLEST = 1.4 * PAGE  # points: the height of the text on a page
OF_NEURONS = ("show_bias", "direction", "max_neurons")
OF_GRIDS = ("input", "upto", "grad", "reveal", "focus")


class View(Protocol):
    def piece(self, room: float) -> Piece: ...

    def description(self) -> str: ...


def style_for(network: Network, options: DrawOptions) -> str:
    """The one that is asked for, or else the one that suits the net."""
    if options.style in ARRAY_STYLES:
        return options.style
    if options.style == "perceptron":
        hint = f"give {spelt('style', 'grids')}"
        raise error("a net of arrays has no neurons to open", hint=hint)
    is_in_time = network.delays or network.unrolled_from
    is_small = len(network.neurons) <= FEW_NODES and not misfit(network, FEW_CELLS)
    has_numbers = network.given_row is not None and is_small and not is_in_time
    if options.style != "blocks" and (has_numbers or set(OF_GRIDS) & set(options.changed())):
        return "grids"
    has_attention = any("attention" in (kind_of(n, network) or "") for n in network.neurons)
    slides = any(x.operator == "conv" for f in network.formulas for x in operations(f))
    is_a_block = has_attention and not slides and len(network.neurons) <= LARGEST_BLOCK
    return "cell" if is_in_time or is_a_block else "architecture"


def misfit(network: Network, most: int = MOST_CELLS) -> str | None:
    """Why its arrays are too large for grids, if they are."""
    for name, shape in network.shapes.items():
        is_long = max(shape[-2:], default=0) > LONGEST_SIDE
        if is_long or math.prod(shape[:-2]) > MOST_MATRICES or len(shape) > 4:
            return f"'{name}' has {in_figures(shape)} entries"
    cells = sum(map(math.prod, network.shapes.values()))
    return f"its arrays have {cells:,} entries" if cells > most else None


class ArrayFigure(Drawing):
    def __init__(self, network: Network, options: DrawOptions) -> None:
        super().__init__(network, options)
        self.style = style_for(network, options)
        for name in options.changed():
            if name in OF_NEURONS or (name in OF_GRIDS and self.style != "grids"):
                other = "a diagram of neurons" if name in OF_NEURONS else spelt("style", "grids")
                raise error(f"{spelt(name).rstrip('=:')} is for {other}", hint="leave it out")
        self._view: View
        if self.style == "cell":
            self._view = Cell(network, self._theme, (options.height or TALLEST) < PAGE)
        else:
            require_no_delays(network)
            is_grids = self.style == "grids"
            self._view = self._grids if is_grids else Architecture(network, self._theme)

    @cached_property
    def _grids(self) -> "Grids":
        """These modules bring NumPy, which the other views do without."""
        from netlang.explain.backpropagation import Backpropagation
        from netlang.explain.gradient import Grad, asked
        from netlang.figures.arrays.grids import Grids

        network, options = self._network, self._options
        if not network.has_arrays:
            raise error("this net has no arrays to draw as grids", hint="leave the style out")
        if reason := misfit(network):
            hint = f"{spelt('style', 'architecture')} shows its shapes, and no numbers"
            raise error(f"this net is too large for grids of its numbers: {reason}", hint=hint)
        evaluation = gradient = None
        if options.grad:
            question, answer = asked(network, GradOptions.among(vars(options)))
            evaluation = answer and answer.evaluation
            gradient = Backpropagation(question, answer, options.digits)
            self.noting(Grad(question, answer).notes())
        can_run = network.given_row is not None and not network.is_sketch
        must_run = options.input is not None or (options.reveal and not gradient)
        if not evaluation and (can_run or must_run):
            evaluation = Program(network).run(read_row(options.input, network))
        return Grids(network, evaluation, gradient, options, self._theme)

    @cached_property
    def scene(self) -> Scene:
        view = self._view
        return self._fitted(lambda room: [self._scene(view.piece(room), view.description())])[0]

    def _scene(self, piece: Piece, description: str) -> Scene:
        if title := self._network.title:
            piece = above([words(text.label(title, 13), self._theme.ink, Key("title")), piece], 12)
        return framed(
            piece.items,
            Bounds(0, 0, piece.width, piece.height),
            title or self._network.name,
            description,
        )

    def _fitted(self, scenes_for: Callable[[float], list[Scene]]) -> list[Scene]:
        """With the largest text that fits. Smaller text leaves longer lines, and so fewer."""
        width, height = self._options.width, self._options.height
        scale, scenes = 0.0, list[Scene]()
        for tried in SCALES:
            others = scenes_for((width or PAGE) / tried - 2 * MARGIN)
            fits = scale_to_fit(others[0], width or PAGE, height or TALLEST)
            is_flatter = scenes and fits >= READABLE and others[0].height < 0.6 * scenes[0].height
            if not scenes or fits > scale + 0.02 or is_flatter:
                scale, scenes = fits, others
            if scale >= tried and tried <= READABLE:
                break
        least = least_scale(scenes)
        if scale < least - 1e-6:
            if scale_to_fit(scenes[0], width or math.inf, height or math.inf) < least:
                part = f"draw some of its nodes, as in {spelt('focus', self._network.outputs[0])}"
                other = part if self.style == "grids" else "shorter labels"
                raise too_small(self._options, scenes[0], least, other)
            scale = least  # a figure that has no size asked of it may outgrow the page
        return [to_size(scene, scale, width) for scene in scenes]

    def _as_dot(self) -> str:
        from netlang.figures.diagram import dot

        options = self._options.replace(direction="down")
        return dot.write_boxes(self._network.name, options, _boxes(self._network), "arrays")


def _boxes(network: Network) -> Diagram:
    """One for each node, with what it does and its shape."""
    boxes, links, loops = {}, [], []
    for node in network.inputs + network.neurons:
        key, role, does = Key("node", node.name), "input", []
        if isinstance(node, Neuron):
            role = "output" if node.name in network.outputs else "hidden"
            does = of_node(node, network)
        lines = [node.look.words or node.name, *does, in_figures(node.shape)]
        boxes[node.name] = Node(key, role, [Phrase(key, text.plain(x, NAME)) for x in lines])
    for neuron in network.neurons:
        for source in neuron.sources:
            key, target = Key("weight", neuron.name, source), boxes[neuron.name]
            if delay := network.delayed.get(source):
                loops.append(
                    Link(key, boxes[delay.node], target, text.plain(f"t − {delay.steps}", NAME))
                )
            else:
                links.append(Link(key, boxes[source], target))
    columns = [[box] for box in boxes.values()]
    return Diagram(columns, links, [[] for _ in columns], [], [], False, loops)


class ArrayReveal(Frames, ArrayFigure):
    """Its window slides, and each other step has one frame."""

    @cached_property
    def frames(self) -> list[Frame]:
        return [Frame(scene, self._options) for scene in self._fitted(self._scenes)]

    def _scenes(self, room: float) -> list[Scene]:
        grids = self._grids
        grids.lay_out(room)
        stages = list(grids.stages())
        FRAMES.check(len(stages) - 1)
        stills = [self._scene(grids.at(stage), grids.description(stage)) for stage, _ in stages]
        width = max(stills[0].width, room + 2 * MARGIN if self._options.width else NARROWEST)
        steps = [Step(lines, set(), set()) for _, lines in stages[1:]]
        return with_working(stills, set_working(steps, width, 10), self._theme.ink, width)
