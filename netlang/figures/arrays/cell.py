"""A cell or a block as a textbook draws it: boxes for its gates, rings for ⊙ and +, and wires."""

import math
from collections.abc import Sequence
from itertools import accumulate

from netlang.errors import error, listing, spelt
from netlang.explain.array_description import in_figures
from netlang.figures import text
from netlang.figures.arrays.parts import Part, as_block, as_cell, in_time
from netlang.figures.arrays.wires import Spot, Wires, corners_of
from netlang.figures.arrays.wording import NOTE, sign
from netlang.figures.pieces import Piece, above, path, words
from netlang.figures.scene import Item, Key, Point, Shape
from netlang.figures.theme import Theme
from netlang.ir.network import Network

SIGN = 12  # the size of its text
RING, CHANNEL, PAD = 18, 17, 5  # an operation's width; the room for wires; that inside a box
KEY = "A dot stacks two vectors. Each gate has weights of its own."


class Cell:
    def __init__(self, network: Network, theme: Theme, is_low: bool) -> None:
        """A block rises from its input, unless it must be low. Then it lies on its side."""
        self._network, self._theme = network, theme
        self._is_turned = is_low and not (network.unrolled_from or network).delays
        if network.unrolled_from and network.unrolled_from.delays:
            self._parts = in_time(network, network.unrolled_from)
        else:
            self._parts = as_cell(network) if network.delays else as_block(network)
        self._pieces = {part: self._piece(part) for part in self._parts}

    def _piece(self, part: Part) -> Piece:
        """Wires meet it at its middle."""
        theme, key = self._theme, Key("node", part.node or None)
        if part.role == "joint":
            return Piece(4, 4, [Shape(key, (2, 2), 4, 4, 2, theme.ink)])
        lines = [words(part.name, theme.ink, key)] if part.name else []
        for line in part.does if len(part.does) <= 2 else [", ".join(part.does)]:
            lines.append(words(sign(line, SIGN if len(line) == 1 else NOTE), theme.ink, key))
        if part.role == "end":
            if shape := self._network.shapes.get(part.node):
                size = in_figures(shape) if shape[1:] else f"size {shape[0]}"
                lines.append(words(text.plain(size, NOTE), theme.muted, key))
            inside = above(lines, 1)
            return Piece(inside.width + 6, inside.height + 4, inside.at(3, 2))
        inside = above(lines, 1)
        width, height, corner = max(28, inside.width + 2 * PAD), inside.height + 2 * PAD - 2, 3.0
        if part.role == "operation":
            width, height, corner = RING if len(part.does[0]) == 1 else width, RING, RING / 2
        color, middle = self._color(part), (width / 2, height / 2)
        box = Shape(key, middle, width, height, corner, theme.tint(color, 0.16), color, 1.1)
        contents = inside.at((width - inside.width) / 2, (height - inside.height) / 2)
        return Piece(width, height, [box, *contents])

    def _color(self, part: Part) -> str:
        does = " ".join(part.does)
        if part.role == "operation" or "attention" in does:
            return self._theme.negative
        if "norm" in does or self._network.delays:
            return self._theme.output
        return self._theme.positive

    def piece(self, room: float) -> Piece:
        spots = {part: (2 * part.spot[0], 2 * part.spot[1]) for part in self._parts}
        ways = self._ways(spots)
        if self._is_turned:
            spots = {part: (-y, x) for part, (x, y) in spots.items()}
            ways = {pair: [(-y, x) for x, y in way] for pair, way in ways.items()}
        used = [*spots.values(), *(spot for way in ways.values() for spot in way)]
        (xs, width), (ys, height) = (self._lines(axis, spots, used) for axis in (0, 1))
        items: list[Item] = []
        for part, (x, y) in spots.items():
            own = self._pieces[part]
            items += own.at(xs[x] - own.width / 2, ys[y] - own.height / 2)
        for (source, part), way in ways.items():
            corners = [(xs[x], ys[y]) for x, y in corners_of(way)]
            start, end = self._rim(source, *corners[:2]), self._rim(part, corners[-1], corners[-2])
            key = Key("weight", part.node or None, source.node or None)
            wire = path(key, [start, *corners[1:-1], end], self._theme.ink)
            if part.role == "joint":
                wire = wire._replace(points=(*wire.points[:-2], end, end), tip=None)
            items.append(wire)
        whole = Piece(width, height, items)
        if not any(part.role == "joint" for part in self._parts):
            return whole
        return above([whole, words(text.plain(KEY, NOTE), self._theme.muted, Key("footer"))], 6)

    def _ways(self, spots: dict[Part, Spot]) -> dict[tuple[Part, Part], list[Spot]]:
        def lateness(pair: tuple[Part, Part]) -> tuple[bool, float]:
            """The state goes first, and then short wires. The long ones go round them."""
            return not all(part.is_state for part in pair), math.dist(*map(spots.__getitem__, pair))

        wires, found = Wires(list(spots.values())), {}
        pairs = [(source, part) for part in self._parts for source in part.sources]
        for source, part in sorted(pairs, key=lateness):
            from_below = part.role == "gate" and len(part.sources) == 1
            found[source, part] = wires.between(spots[source], spots[part], from_below)
            if not found[source, part]:
                style = spelt("style", "architecture" if self._network.has_arrays else "layers")
                raise error("this net has too many wires for a cell", hint=f"give {style}")
        return found

    def _lines(
        self, axis: int, spots: dict[Part, Spot], used: Sequence[Spot]
    ) -> tuple[dict[int, float], float]:
        """The middle of each column or row of the grid, and the room that they all take."""
        own = [spot[axis] for spot in used]
        sizes = {line: CHANNEL if line % 2 else 4.0 for line in range(min(own), max(own) + 1)}
        for part, spot in spots.items():
            piece = self._pieces[part]
            sizes[spot[axis]] = max(sizes[spot[axis]], piece.height if axis else piece.width)
        ends = dict(zip(sizes, accumulate(sizes.values()), strict=True))
        return {line: end - sizes[line] / 2 for line, end in ends.items()}, sum(sizes.values())

    def _rim(self, part: Part, middle: Point, towards: Point) -> Point:
        piece, (x, y) = self._pieces[part], middle
        if towards[1] == y:
            return x + math.copysign(piece.width / 2, towards[0] - x), y
        return x, y + math.copysign(piece.height / 2, towards[1] - y)

    def description(self) -> str:
        def called(part: Part) -> str:
            if part.name:
                return part.name.source
            does, sources = "".join(part.does), list(map(called, part.sources))
            if len(sources) > 1:
                return f"({f' {does} '.join(sources)})"
            return f"({does} {sources[0]})" if does.endswith("−") else f"{does}({sources[0]})"

        kind = "cell" if (self._network.unrolled_from or self._network).delays else "block"
        sentences = [f"The net {self._network.name}, as a {kind}."]
        for part in (part for part in self._parts if part.name and part.sources):
            does = f" ({', '.join(part.does)})" if part.does else ""
            read = (x.sources if x.role == "joint" else [x] for x in part.sources)
            sources = [called(source) for own in read for source in own]
            if sources != [called(part)]:
                sentences.append(f"{called(part)}{does} comes from {listing(sources)}.")
        return " ".join(sentences)
