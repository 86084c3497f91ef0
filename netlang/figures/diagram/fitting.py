"""A figure for the width of a page: what to leave off, until what is left fits and can be read."""

import math
import textwrap
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from netlang.errors import Diagnostic, counted, error, listing, spelt
from netlang.figures import text
from netlang.figures.diagram.content import crowded
from netlang.figures.diagram.diagram import NAME, NOTE, Diagram, Link, Node, Phrase
from netlang.figures.diagram.geometry import Interval, Sizes
from netlang.figures.diagram.paint import MARGIN, Painter
from netlang.figures.diagram.placement import Crowded, lay_out
from netlang.figures.diagram.wording import description
from netlang.figures.scene import Key, Scene, to_width
from netlang.figures.theme import Theme
from netlang.ir.network import Network
from netlang.options import POINTS, DrawOptions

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

PAGE = 450  # points: the width of the text on A4 or letter paper
SMALLEST = 6  # points, of text
COMFORTABLE = 0.85  # a figure is tightened rather than shrunk further than this
FOR_SLIDES = 0.8, 0.75, 0.7, 0.67, 0.64  # the scales that are tried for a reveal
SLIDE = 0.6  # the height of a reveal's figure for its width, with room for a title and the working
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
    paint: Callable[
        [], Scene
    ]  # again, in the colours that the diagram's nodes and links have by then


def fit(network: Network, options: DrawOptions, theme: Theme, contents: Factory) -> Fitted:
    """`contents` is given the options, and the columns whose weights are left unwritten."""
    fitting = _Fitting(network, options, theme, contents)
    while True:
        fitted = fitting.attempt()
        scene = fitted.scene
        excess = fitting.excess(scene)
        if excess <= 1:
            if options.reveal and options.width and not fitting.sizes.is_upright:
                fitted = fitting.flattest(fitted)
            return fitting.sized(fitted, options.width or min(scene.width, PAGE))
        if not fitting.may_leave_off or not fitting.leave_off(excess):
            break
    if options.width:
        needed = math.ceil(excess * options.width / POINTS["cm"] * 10) / 10
        message = f"the figure does not fit that width with text of {SMALLEST} pt"
        raise error(message, hint=f"give {spelt('width', f'{needed:g}cm')}, or shorter labels")
    return fitting.sized(fitted, scene.width)


def _smallest_text(scene: Scene) -> float:
    return min((label.text.size for label in scene.labels), default=NOTE)


class _Fitting:
    def __init__(
        self, network: Network, options: DrawOptions, theme: Theme, contents: Factory
    ) -> None:
        self.network, self.options, self.theme, self.contents = network, options, theme, contents
        self.sizes = Sizes(is_upright=options.direction in ("down", "up"))
        self.width = options.width or PAGE
        # Who asks for all weights, or for so many neurons, and names no width, gets a large figure.
        is_forced = options.show_weights in ("value", "name") or options.max_neurons
        self.may_leave_off = bool(options.width or not is_forced)
        self.crowded = crowded(network, options)
        self.unwritten: set[int] = set()  # columns that are crowded only at this width
        self.omitted = range(0)  # columns
        self.losses: dict[str, str] = {}  # the last of each kind, in words

    def attempt(self, scale: float = COMFORTABLE) -> Fitted:
        network, direction = self.network, self.options.direction
        length = Interval(0, math.inf)
        if not self.sizes.is_upright:
            length = Interval((self.options.width or 0) - ENDS, self.width / scale - ENDS)
        while True:
            content = self.contents(self.options, self.crowded)
            self.whole = content.diagram()
            self.noun = "layer" if content.layered else "column"
            diagram = self._abridged(self.whole)
            try:
                self.placement = placement = lay_out(diagram, self.sizes, content.layered, length)
                break
            except Crowded as full:
                self.crowded.add(self._column(full.column))
        if not self.losses:  # what goes for the sake of the width has a note of its own
            self.notes = list(content.notes())
        words = description(network, self.whole)

        def paint() -> Scene:
            painter = Painter(diagram, placement, self.theme, direction)
            return painter.scene(network.title or network.name, words)

        return Fitted(paint(), diagram, self.notes, paint)

    def excess(self, scene: Scene) -> float:
        """How many times too wide it is, when it is shrunk as far as its text allows."""
        return scene.width * SMALLEST / _smallest_text(scene) / self.width

    def flattest(self, fitted: Fitted) -> Fitted:
        """A longer layout with smaller text is lower, and leaves a slide room for the working."""

        def height(scene: Scene) -> float:
            return scene.height * min(1, self.width / scene.width)

        for scale in FOR_SLIDES:
            if height(fitted.scene) <= SLIDE * self.width:
                break
            other = self.attempt(scale)
            if self.excess(other.scene) <= 1 and height(other.scene) < height(fitted.scene):
                fitted = other
        return fitted

    def _abridged(self, diagram: Diagram) -> Diagram:
        room = self.width / COMFORTABLE - 3 * MARGIN
        title, footer = (wrapped(part, room) for part in (diagram.title, diagram.footer))
        diagram = diagram._replace(title=title, footer=footer)
        return without(diagram, self.omitted, self.noun) if self.omitted else diagram

    def _column(self, drawn: int) -> int:
        """Its number in the net."""
        if self.omitted and drawn > self.omitted.start:
            return drawn + len(self.omitted) - 1
        return drawn

    def leave_off(self, excess: float) -> bool:
        """Less of what takes up the width, by about this factor; False if nothing is left to go."""
        if self.options.style == "blocks":
            return not self.sizes.is_upright and self._fewer_columns(excess)
        if self.sizes.is_upright:
            return self._fewer_weights(excess) or self._fewer_neurons(excess)
        return self._fewer_weights(excess) or self._fewer_columns(excess)

    def _fewer_weights(self, excess: float) -> bool:
        """The fullest gaps go first."""
        column = {node: i for i, nodes in enumerate(self.whole.columns) for node in nodes}
        counts = Counter(column[link.target] for link in self.placement.labels)
        written = [i for i, _ in counts.most_common() if i not in self.crowded]
        # Where a footer states the usual weight, the few exceptions are not what takes the room.
        are_exceptions = not self.crowded and 2 * counts.total() < len(self.whole.links)
        if not written or are_exceptions:
            return False
        self.unwritten.update(written[: math.ceil(len(written) * min(1, excess - 1))])
        self.crowded |= self.unwritten
        columns = [self.network.columns[i] for i in sorted(self.unwritten)]
        targets = listing([c[0] if len(c) == 1 else f"{c[0]} to {c[-1]}" for c in columns])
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

    def sized(self, fitted: Fitted, width: float) -> Fitted:
        scene, notes = fitted.scene, fitted.notes
        if self.losses:
            goal = "that width" if self.options.width else "a page"
            message = f"to fit {goal}, the figure leaves off {'; '.join(self.losses.values())}"
            turned = spelt("direction", "right" if self.sizes.is_upright else "down")
            hint = f"give a greater {spelt('width').rstrip('=:')}, or try {turned}"
            if self.unwritten and not self.options.width:
                hint += f"; {spelt('show_weights', 'value')} writes every weight, at any width"
            notes = [*notes, Diagnostic(message, hint=hint, severity="note")]
        if width == scene.width:
            return fitted._replace(notes=notes)
        return Fitted(
            to_width(scene, width), fitted.diagram, notes, lambda: to_width(fitted.paint(), width)
        )
