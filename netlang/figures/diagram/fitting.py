"""A figure for the width of a page: what to leave off, until what is left fits and can be read."""

import math
import textwrap
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, Protocol

from netlang.errors import Diagnostic, counted, spelt
from netlang.figures import text
from netlang.figures.diagram.content import crowded
from netlang.figures.diagram.diagram import NAME, NOTE, Diagram, Link, Node, Phrase
from netlang.figures.diagram.geometry import Interval, Sizes
from netlang.figures.diagram.paint import Painter
from netlang.figures.diagram.placement import Crowded, Placement, lay_out
from netlang.figures.diagram.wording import columns_in_words, description
from netlang.figures.paper import PAGE, least_scale, scale_to_fit, too_small
from netlang.figures.scene import MARGIN, Key, Scene, to_size
from netlang.figures.theme import Theme
from netlang.ir.network import Network
from netlang.options import DrawOptions

# A diagram made narrower: its middle columns as one box, and its long lines of words broken.


def middle(diagram: Diagram, count: int) -> range:
    """Which columns to leave out, for `count` of them."""
    first = (len(diagram.columns) - count + 1) // 2
    return range(first, first + count)


def without(diagram: Diagram, omitted: range, noun: str) -> Diagram:
    """One box stands for these columns, and one bare edge for all between it and another node."""
    start, stop = omitted.start, omitted.stop
    key = Key("dots", column=start)
    box = Node(key, "omitted", [Phrase(key, text.plain("· · ·", NAME))], boxed=True)
    inside = {node for i in omitted for node in diagram.columns[i]}
    words = counted(len(omitted), noun), "not shown"
    caption = [Phrase(Key("caption", column=start), text.plain(line, NOTE)) for line in words]
    gaps = diagram.gaps and [*diagram.gaps[: start - 1], [], [], *diagram.gaps[stop:]]
    return diagram._replace(
        columns=[*diagram.columns[:start], [box], *diagram.columns[stop:]],
        links=_redirected(diagram.links, inside, box),
        rungs=[link for link in diagram.rungs if link.source not in inside],
        loops=_redirected(diagram.loops, inside, box),
        captions=[*diagram.captions[:start], caption, *diagram.captions[stop:]],
        gaps=gaps,
    )


def _redirected(links: list[Link], inside: set[Node], box: Node) -> list[Link]:
    found: dict[object, Link] = {}
    for link in links:
        source, target = (box if node in inside else node for node in (link.source, link.target))
        if box not in (source, target):
            found[link] = link
        elif source is not target:
            found[source, target] = Link(link.key, source, target, faded=link.faded)
    return list(found.values())


def lower(diagram: Diagram, has_working: bool) -> Diagram:
    """Without captions, and without the gradient by a bias where δ beside it says the same."""
    for node in (node for column in diagram.columns for node in column):
        notes = {note.key._replace(node=None): note for note in node.notes}
        by_bias = notes.get(Key("bias", is_gradient=True))
        delta = notes.get(Key("sum", is_gradient=True))
        if by_bias and delta and delta.text.source.endswith(by_bias.text.source.strip("[]")):
            node.notes.remove(by_bias)
    footer = diagram.footer
    if has_working:  # which states the loss, and says what each gradient is
        footer = [x for x in footer if x.key not in (Key("loss"), Key("footer", is_gradient=True))]
    return diagram._replace(captions=[[] for _ in diagram.captions], footer=footer)


def wrapped(lines: list[Phrase], width: float) -> list[Phrase]:
    found = []
    for key, line in lines:
        if line.width <= width or line.is_maths:
            found.append(Phrase(key, line))
        else:
            letters = max(1, int(0.85 * len(line.source) * width / line.width))
            parts = textwrap.wrap(line.source, letters, break_long_words=False)
            found += (Phrase(key, text.plain(part, line.size)) for part in parts)
    return found


# Trying each way until one fits.

COMFORTABLE = 0.85  # a figure is tightened rather than shrunk further than this
FOR_SLIDES = 0.8, 0.75, 0.7, 0.67, 0.64  # the scales that are tried for a reveal
OF_A_REVEAL = 0.6  # its figure's height for its width, with room for a title and the working
ENDS = 70  # about what a figure takes before its first column's middle and after its last's


class Contents(Protocol):
    layered: bool

    def diagram(self) -> Diagram: ...

    def notes(self) -> Sequence[Diagnostic]: ...


Factory = Callable[[DrawOptions, set[int]], Contents]


class Fitted(NamedTuple):
    scene: Scene
    diagram: Diagram
    notes: list[Diagnostic]
    paint: Callable[[], Scene]  # again, in the colours that the diagram has by then


def fit(network: Network, options: DrawOptions, theme: Theme, contents: Factory) -> Fitted:
    """`contents` is given the options, and the columns whose weights are left unwritten."""
    fitting = _Fitting(network, options, theme, contents)
    while True:
        fitted = fitting.attempt()
        if not fitting.sizes.is_upright and (options.height or (options.reveal and options.width)):
            fitted = fitting.flattest(fitted)
        scene = fitted.scene
        least = least_scale(scene)
        too_wide, too_high = (
            scene.width * least / fitting.width,
            scene.height * least / fitting.height,
        )
        if max(too_wide, too_high) <= 1:
            return fitting.sized(fitted, scale_to_fit(scene, fitting.width, fitting.height))
        if not fitting.may_leave_off or not fitting.leave_off(too_wide, too_high):
            break
    if too_high > 1 or options.width:
        raise too_small(options, scene, least, "shorter labels")
    return fitting.sized(fitted, min(1, fitting.height / scene.height))


class _Fitting:
    def __init__(
        self, network: Network, options: DrawOptions, theme: Theme, contents: Factory
    ) -> None:
        self.network, self.options, self.theme, self.contents = network, options, theme, contents
        self.sizes = Sizes(is_upright=options.direction in ("down", "up"))
        self.width, self.height = options.width or PAGE, options.height or math.inf
        # Who asks for all weights, or for so many neurons, and names no width, gets a large figure.
        is_forced = options.show_weights in ("value", "name") or options.max_neurons
        self.may_leave_off = bool(options.width or options.height or not is_forced)
        self.crowded = crowded(network, options)
        self.unwritten: set[int] = set()  # columns that are crowded only at this width
        self.omitted = range(0)  # columns
        self.losses: dict[str, str] = {}  # the last of each kind, in words

    def attempt(self, scale: float = COMFORTABLE) -> Fitted:
        network = self.network
        length = Interval(0, math.inf)
        if not self.sizes.is_upright:
            length = Interval((self.options.width or 0) - ENDS, self.width / scale - ENDS)
        while True:
            content = self.contents(self.options, self.crowded)
            self.whole = content.diagram()
            self.noun = "layer" if content.layered else "step" if self.whole.rungs else "column"
            diagram = self._abridged(self.whole)
            words = description(network, self.whole)
            try:
                self.placement = lay_out(diagram, self.sizes, content.layered, length)
                paint = partial(self._paint, diagram, self.placement, words)
                scene = paint()
                break
            except Crowded as full:
                self.crowded.add(self._column(full.column))
        if not self.losses:  # what goes for the sake of the width has a note of its own
            self.notes = list(content.notes())
        return Fitted(scene, diagram, self.notes, paint)

    def _paint(self, diagram: Diagram, placement: Placement, words: str) -> Scene:
        painter = Painter(diagram, placement, self.theme, self.options.direction)
        return painter.scene(self.network.title or self.network.name, words)

    def flattest(self, fitted: Fitted) -> Fitted:
        """A longer layout with smaller text is lower, and leaves a slide room for the working."""

        def height(scene: Scene) -> float:
            return scene.height * min(1, self.width / scene.width)

        for scale in FOR_SLIDES:
            if height(fitted.scene) <= (self.options.height or OF_A_REVEAL * self.width):
                break
            other = self.attempt(scale)
            can_be_read = self.width / other.scene.width >= least_scale(other.scene)
            if can_be_read and height(other.scene) < height(fitted.scene):
                fitted = other
        return fitted

    def _abridged(self, diagram: Diagram) -> Diagram:
        room = self.width / COMFORTABLE - 3 * MARGIN
        title, footer = (wrapped(part, room) for part in (diagram.title, diagram.footer))
        diagram = diagram._replace(title=title, footer=footer)
        if "captions" in self.losses:
            diagram = lower(diagram, self.options.reveal)
        return without(diagram, self.omitted, self.noun) if self.omitted else diagram

    def _column(self, drawn: int) -> int:
        """Its number in the net."""
        if self.omitted and drawn > self.omitted.start:
            return drawn + len(self.omitted) - 1
        return drawn

    def leave_off(self, too_wide: float, too_high: float) -> bool:
        """Less of what takes up the room, by about these factors. False if nothing can go."""
        excess, is_long = max(too_wide, too_high), (too_wide > too_high) != self.sizes.is_upright
        if self.options.style == "blocks":
            return is_long and self._fewer_columns(excess)
        if too_high > 1 and not self.sizes.is_upright and "captions" not in self.losses:
            self.losses["captions"] = "the captions"
            return True
        if self._fewer_weights(excess):
            return True
        if self.options.reveal:  # each node has a step that is about it
            return False
        return self._fewer_columns(excess) if is_long else self._fewer_neurons(excess)

    def _fewer_weights(self, excess: float) -> bool:
        """The fullest gaps go first."""
        column = self.whole.column_numbers()
        counts = Counter(column[link.target] for link in self.placement.labels)
        written = [i for i, _ in counts.most_common() if i not in self.crowded]
        # Where a footer states the usual weight, the few exceptions are not what takes the room.
        are_exceptions = not self.crowded and 2 * counts.total() < len(self.whole.links)
        if not written or are_exceptions:
            return False
        self.unwritten.update(written[: math.ceil(len(written) * min(1, excess - 1))])
        self.crowded |= self.unwritten
        targets = columns_in_words(self.network, self.unwritten)
        self.losses["weights"] = f"the weights and biases of {targets}"
        return True

    def _fewer_neurons(self, excess: float) -> bool:
        longest = max(sum(n.key.kind == "node" for n in nodes) for nodes in self.whole.columns)
        most = max(2, min(longest - 1, int(longest / excess)))
        if longest <= most or most == self.options.max_neurons:
            return False
        self.options = self.options.replace(max_neurons=most)
        self.losses["neurons"] = f"all but {most} neurons of each {self.noun}"
        return True

    def _fewer_columns(self, excess: float) -> bool:
        total, drawn = len(self.whole.columns), len(self.placement.columns)
        kept = max(2, min(drawn - 2, int(drawn / excess)))  # beside the box for the rest
        if total - kept <= len(self.omitted):
            return False
        self.omitted = middle(self.whole, total - kept)
        self.losses["columns"] = f"{counted(len(self.omitted), self.noun)} in the middle"
        return True

    def sized(self, fitted: Fitted, scale: float) -> Fitted:
        scene, notes = fitted.scene, fitted.notes
        if self.losses:
            side = "height" if self.options.height else "width"
            goal = f"that {side}" if self.options.width or self.options.height else "a page"
            message = f"to fit {goal}, the figure leaves off {'; '.join(self.losses.values())}"
            turned = spelt("direction", "right" if self.sizes.is_upright else "down")
            hint = f"give a greater {spelt(side).rstrip('=:')}, or try {turned}"
            if self.unwritten and goal == "a page":
                hint += f"; {spelt('show_weights', 'value')} writes every weight, at any width"
            notes = [*notes, Diagnostic(message, hint=hint, severity="note")]
        width = self.options.width
        if scale == 1 and width is None:
            return fitted._replace(notes=notes)
        sized = partial(to_size, scale=scale, width=width)
        return Fitted(sized(scene), fitted.diagram, notes, lambda: sized(fitted.paint()))
