"""A net as stacks of maps, whose sizes follow their shapes, with what each layer does below it."""

import math
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from netlang.errors import counted, listing
from netlang.explain.array_description import in_figures
from netlang.figures import text
from netlang.figures.arrays.layers import DrawnLayer, Repeat, layers_of, runs_of
from netlang.figures.arrays.wording import CAPTION, MOVES, NOTE, name_of, sign
from netlang.figures.pieces import HEAD, Piece, above, enclosed, path, words
from netlang.figures.scene import Item, Key, Label, Shape, Text
from netlang.figures.theme import Theme
from netlang.ir.network import Network

SMALLEST, LARGEST = 9, 50  # the side of a map
MOST_SHEETS, OFFSET = 7, 3  # of a stack; from one sheet to the next
NAME = 10  # the size of its text
GAP, LEAST_ARROW, BETWEEN = 10, 14, 14  # between captions; between stacks; between lines
RISE = 15  # of an arc, for each arc that it passes over
USUAL_STRIDE = "A convolution has stride 1 and no padding, unless it says otherwise."


class Architecture:
    def __init__(self, network: Network, theme: Theme) -> None:
        self.network, self.theme = network, theme
        self.runs = runs_of(layers_of(network))
        self.layers = [layer for run in self.runs for layer in run.layers]
        shapes = [layer.shape for layer in self.layers]
        self._longest = max((max(shape[-2:]) for shape in shapes if shape[1:]), default=1)
        self._most = max((math.prod(shape) for shape in shapes if not shape[1:]), default=1)
        self.stacks = {layer: self._stack(layer) for layer in self.layers}
        self.caption = cache(self._caption)  # many lines are tried

    def _stack(self, layer: DrawnLayer) -> Piece:
        theme, key, shape = self.theme, Key("node", layer.name), layer.shape
        if layer.joins:
            ring = Shape(key, (8, 8), 16, 16, 8, theme.paper, theme.ink, 1)
            return Piece(16, 16, [ring, Label(key, sign(layer.joins, 13), (8, 8), theme.ink)], 8)
        # Roots keep the last small maps, and the last short vectors, in sight.
        shares = [(math.prod(shape) / self._most) ** 0.35, 0]
        if shape[1:]:
            shares = [math.sqrt(length / self._longest) for length in shape[-2:]]
        height, width = (max(SMALLEST, LARGEST * share) for share in shares)
        channels, color = math.prod(shape[:-2]), self._color(layer)
        sheets = min(channels, MOST_SHEETS, max(3, round(0.7 * math.log2(channels) + 0.6)))
        sheet = Shape(key, (0, 0), width, height, 1, theme.tint(color, 0.16), color, 0.8)
        stack = enclosed([sheet._replace(centre=(i * OFFSET, i * OFFSET)) for i in range(sheets)])
        return stack._replace(axis=stack.height / 2)

    def _color(self, layer: DrawnLayer) -> str:
        theme, does = self.theme, " ".join(layer.does)
        if not layer.sources:
            return theme.input
        if layer.name in self.network.outputs:
            return theme.output
        if "conv" in does:
            return theme.positive
        return theme.negative if "pool" in does or "global" in does else theme.hidden

    def _caption(self, layer: DrawnLayer, far: tuple[DrawnLayer, ...]) -> Piece:
        """`far` are its sources on earlier lines, which no arc could reach."""
        name, key = name_of(self.network, layer.name, NAME), Key("caption", layer.name)
        does = [line for line in layer.does if line not in MOVES or len(layer.does) <= 3]
        for source in far:
            does += [f"from {source.name}", *layer.on_the_way.get(source, ())]
        lines = [
            words(line, self.theme.ink, key) for line in (name, _note(in_figures(layer.shape)))
        ]
        return above(lines + [words(_note(line), self.theme.muted, key) for line in does], 1)

    def piece(self, room: float) -> Piece:
        lines = [LineOfLayers(self, runs).piece() for runs in self._in_lines(room)]
        whole = above(lines, BETWEEN, share=0)
        convolves = any("conv" in line for layer in self.layers for line in layer.does)
        if not convolves:
            return whole
        pieces = text.filled(
            list(map(text.phrase, USUAL_STRIDE.split())), NOTE, max(whole.width, 150)
        )
        footer = above([words(line, self.theme.muted, Key("footer")) for line in pieces], 2)
        return above([whole, footer], 10)

    def _in_lines(self, room: float) -> list[list[Repeat]]:
        """A line ends where no skip passes, if it can, and all lines are about as long."""
        places = {layer: place for place, layer in enumerate(self.layers)}
        spans = [(places[source], places[x]) for x in self.layers for source in x.sources]
        blocks: list[list[Repeat]] = []
        for run in self.runs:
            is_inside = any(first + 1 < places[run.layers[0]] <= last for first, last in spans)
            if is_inside and LineOfLayers(self, [*blocks[-1], run]).width <= room:
                blocks[-1].append(run)
            else:
                blocks.append([run])

        def filled(room: float) -> list[list[Repeat]]:
            lines = [list(blocks[0])]
            for block in blocks[1:]:
                if LineOfLayers(self, lines[-1] + block).width <= room:
                    lines[-1] += block
                else:
                    lines.append(list(block))
            return lines

        count = len(filled(room))
        narrower = (filled(room * tenths / 10) for tenths in range(5, 11))
        return next(lines for lines in narrower if len(lines) <= count)

    def description(self) -> str:
        def said(layer: DrawnLayer) -> str:
            does = ", ".join([*layer.joins, *layer.does])
            if layer.sources:
                does += f" of {listing([source.name for source in layer.sources])}"
            return f"{layer.name}, of {in_figures(layer.shape)}, is {does}"

        sentences = [f"The architecture of the net {self.network.name}."]
        for run in self.runs:
            end = f", {counted(run.times, 'time')} over." if run.times > 1 else "."
            sentences.append("; ".join(map(said, run.layers)) + end)
        return " ".join(sentences)


class LineOfLayers:
    """One line of the figure. Its arrows run at a height of 0."""

    def __init__(self, whole: Architecture, runs: list[Repeat]) -> None:
        self._runs, self._theme, self._stacks = runs, whole.theme, whole.stacks
        self._layers = layers = [layer for run in runs for layer in run.layers]
        start = whole.layers.index(layers[0])
        self._reached = whole.layers[max(start - 1, 0) : start] + layers  # by its arrows and arcs
        self._goes_on = any(layers[-1] in x.sources for x in whole.layers[start + len(layers) :])
        self._captions = {
            layer: whole.caption(layer, tuple(x for x in layer.sources if x not in self._reached))
            for layer in layers
        }
        self._below = max(self._stacks[layer].height for layer in layers) / 2 + 5
        self._middles: dict[DrawnLayer, float] = {}
        stack_end, caption_end = (0.0 if layers[0].sources else -LEAST_ARROW), -float(GAP)
        for layer, caption in self._captions.items():
            half = self._stacks[layer].width / 2
            x = max(stack_end + LEAST_ARROW + half, caption_end + GAP + caption.width / 2)
            self._middles[layer] = x
            stack_end, caption_end = x + half, x + caption.width / 2
        self.width = max(stack_end + LEAST_ARROW * self._goes_on, caption_end)

    def _right_of(self, layer: DrawnLayer) -> float:
        """The layer that ends the line before counts as the left margin."""
        return self._middles[layer] + self._stacks[layer].width / 2 if layer in self._middles else 0

    def piece(self) -> Piece:
        items: list[Item] = []
        for layer, x in self._middles.items():
            stack, caption = self._stacks[layer], self._captions[layer]
            items += stack.at(x - stack.width / 2, -stack.axis)
            items += caption.at(x - caption.width / 2, self._below)
        return enclosed([*items, *self._arrows(), *self._skips(), *self._brackets()])

    def _arrows(self) -> Iterator[Item]:
        for earlier, layer in pairwise(self._reached):
            if earlier in layer.sources:
                end = self._middles[layer] - self._stacks[layer].width / 2 - 2
                corners = [(self._right_of(earlier) + 2, 0), (end, 0)]
                yield path(Key("weight", layer.name), corners, self._theme.muted)
        if self._goes_on:
            start = self._right_of(self._layers[-1]) + 2
            corners = [(start, 0), (max(self.width, start + 2 * HEAD), 0)]
            yield path(Key("weight"), corners, self._theme.muted)

    def _skips(self) -> Iterator[Item]:
        """Each arc clears the stacks under it, and the shorter arcs that it meets."""
        places = {layer: place for place, layer in enumerate(self._reached)}
        spans = [(places[y], places[x]) for x in self._layers for y in x.sources if y in places]
        heights: dict[tuple[int, int], float] = {}
        for first, last in sorted(spans, key=lambda span: span[1] - span[0]):
            if last == first + 1:
                continue
            source, *between, layer = self._reached[first : last + 1]
            under = [self._stacks[each].height / 2 - 5 for each in (*between, layer)]
            under += (height for (a, b), height in heights.items() if a < last and first < b)
            heights[first, last] = height = RISE + max(under)
            start, end = self._right_of(source) + 5, self._middles[layer]
            tip = end, -self._stacks[layer].height / 2 - 1
            corners = [(start, 0), (start, -height), (end, -height), tip]
            yield path(Key("weight", layer.name, source.name), corners, self._theme.muted, bend=9)
            if does := layer.on_the_way.get(source):
                middle = (start + end) / 2, -height - 0.8 * NOTE
                yield Label(CAPTION, _note(", ".join(does)), middle, self._theme.muted)

    def _brackets(self) -> Iterator[Item]:
        ink = self._theme.ink
        for run in (run for run in self._runs if run.times > 1):
            first, last = run.layers[0], run.layers[-1]
            left = self._middles[first] - self._captions[first].width / 2
            right = self._middles[last] + self._captions[last].width / 2
            y = self._below + max(self._captions[layer].height for layer in run.layers) + 4
            yield Shape(CAPTION, ((left + right) / 2, y), right - left, 0.8, 0, ink)
            yield from (Shape(CAPTION, (x, y - 1.6), 0.8, 4, 0, ink) for x in (left, right))
            times = text.plain(f"× {run.times}", NAME, rf"$\times\,{run.times}$")
            yield Label(CAPTION, times, ((left + right) / 2, y + 0.8 * NAME), ink)


def _note(line: str) -> Text:
    return text.plain(line, NOTE)
