"""The figure of a net of arrays: which view suits it, and that view fitted to a page."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Protocol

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
    RevealStep,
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


class Candidate(NamedTuple):
    scene: Scene
    room: float  # that its lines were given
    scale: float  # at which it fits the page

    def is_better_than(self, other: "Candidate") -> bool:
        is_flatter = self.scale >= READABLE and self.scene.height < 0.6 * other.scene.height
        return self.scale > other.scale + 0.02 or is_flatter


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
        def scene_for(room: float) -> Scene:
            return self._scene(self._view.piece(room), self._view.description())

        scene, _, scale = self._fitted(scene_for)
        return to_size(scene, scale, self._options.width)

    def _scene(self, piece: Piece, description: str) -> Scene:
        if title := self._network.title:
            piece = above([words(text.label(title, 13), self._theme.ink, Key("title")), piece], 12)
        return framed(
            piece.items,
            Bounds(0, 0, piece.width, piece.height),
            title or self._network.name,
            description,
        )

    def _fitted(self, scene_for: Callable[[float], Scene]) -> Candidate:
        """With the largest text that fits. Smaller text leaves longer lines, and so fewer."""
        width, height, best = self._options.width, self._options.height, None
        for tried in SCALES:
            room = (width or PAGE) / tried - 2 * MARGIN
            scene = scene_for(room)
            fit = Candidate(scene, room, scale_to_fit(scene, width or PAGE, height or TALLEST))
            if best is None or fit.is_better_than(best):
                best = fit
            if best.scale >= tried and tried <= READABLE:
                break
        assert best is not None
        least = least_scale(best.scene)
        if best.scale >= least - 1e-6:
            return best
        if scale_to_fit(best.scene, width or math.inf, height or math.inf) < least:
            part = f"draw some of its nodes, as in {spelt('focus', self._network.outputs[0])}"
            other = part if self.style == "grids" else "shorter labels"
            raise too_small(self._options, best.scene, least, other)
        return best._replace(scale=least)  # with no size asked of it, it may outgrow the page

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
        """All are equally large, so the last is fitted for them all."""
        _, room, scale = self._fitted(lambda room: self._scenes(room, only_last=True)[0])
        options = self._options
        return [Frame(to_size(x, scale, options.width), options) for x in self._scenes(room)]

    def _scenes(self, room: float, only_last: bool = False) -> list[Scene]:
        grids = self._grids
        grids.lay_out(room)
        stages = list(grids.stages())
        FRAMES.check(len(stages) - 1)
        shown = stages[-1:] if only_last else stages
        stills = [self._scene(grids.at(stage), grids.description(stage)) for stage, _ in shown]
        width = max(stills[0].width, room + 2 * MARGIN if self._options.width else NARROWEST)
        texts = set_working([RevealStep(lines, set(), set()) for _, lines in stages[1:]], width, 10)
        return with_working(stills, texts, self._theme.ink, width)
