"""The style `blocks`: a box for each layer, and its W and b on the arrow that leads into it."""

from netlang import limits
from netlang.document.numbers import fixed
from netlang.errors import Diagnostic, counted, error, listing, note, spelt
from netlang.explain.layers import Layers, delayed_symbol, numbered
from netlang.figures import text
from netlang.figures.diagram import bundles, wording
from netlang.figures.diagram.bundles import matrix_name, shared_color, symbol
from netlang.figures.diagram.diagram import (
    NAME,
    NOTE,
    NUMBER,
    Diagram,
    Link,
    Node,
    Phrase,
    ShownRow,
)
from netlang.figures.diagram.wording import Wording, activation
from netlang.figures.scene import Key, Text
from netlang.ir.layers import stack
from netlang.ir.network import Network
from netlang.options import DrawOptions

MOST_VALUES = 6  # in a box


class Blocks:
    """Layers have the numbers and the symbols that they have in the working by matrices."""

    layered = True

    def __init__(self, network: Network, options: DrawOptions, row: ShownRow) -> None:
        hint = f"leave out {spelt('style', 'blocks')}, to draw each neuron"
        if options.show_weights == "value" or options.show_bias == "node":
            raise error("a block shows the shapes of W and b, and no single number", hint=hint)
        limits.DRAWN_NODES.check(len(network.columns))
        self.recurrent, self.delayed = network, bundles.between_columns(network)
        network = bundles.left_out(network)
        self.network, self.options, self.row = network, options, row
        self.layers = stack(network, hint)
        self.vectors = Layers(network, in_time=False)
        self.wording = Wording(network, options)
        self.most_values = options.max_neurons or MOST_VALUES

    def diagram(self) -> Diagram:
        boxes = [self._box(number) for number in range(len(self.network.columns))]
        links = [self._arrow(start, x.number, boxes) for x in self.layers for start in x.links]
        for link in links:
            if not link.faded:
                link.source.faded = False
        # Where the outputs are not the last layer, 'hidden 3' could stand under one.
        has_names = set(self.network.columns[-1]) == set(self.network.outputs)
        headings = [
            [Phrase(Key("caption", column=number), line) for line in lines]
            for number, lines in enumerate(wording.column_headings(self.wording, has_names))
        ]
        columns, title = [[box] for box in boxes], wording.title_lines(self.wording)
        gaps = [self._gap(layer.number) for layer in self.layers]
        footer = bundles.legend(self.recurrent)
        diagram = Diagram(columns, links, headings, title, footer, False, loops=[], gaps=gaps)
        for (start, steps), ends in self.delayed.items():
            box = bundles.box(Key("delay", str(steps), column=start), steps)
            arrows = [self._delayed_arrow(box, boxes[end], start, end, steps) for end in ends]
            box.faded = all(arrow.faded for arrow in arrows)
            called = bundles.earlier(symbol(self.vectors.node(start), NOTE), steps)
            bundles.add(diagram, box, boxes[start], called, arrows)
        return diagram

    def notes(self) -> list[Diagnostic]:
        found = list(dict.fromkeys(self.wording.notes))
        long = [
            names
            for names in self.network.columns
            if len(names) > self.most_values and names[0] in self.row.values
        ]
        if long:
            spans = listing([f"{names[0]} to {names[-1]}" for names in long])
            hint = f"to write them all, give {spelt('max_neurons', max(map(len, long)))}"
            found.append(note(f"the values of {spans} are too many for a box", hint=hint))
        return found

    def _box(self, number: int) -> Node:
        names, key = self.vectors.names(number), Key("layer", column=number)
        outputs = set(names).intersection(self.network.outputs)
        role = "output" if len(outputs) == len(names) else "hidden"
        box = Node(key, role if number else "input", color=self._color(names), boxed=True)
        box.faded = self._is_faded(number)
        noun, size = "neuron" if number else "input", self._size(number)
        words = [counted(1, noun) if size == "1" else f"{size} {noun}s"]
        if number and (kind := self.layers[number - 1].activation):
            words.append(activation(kind))
        if outputs and len(outputs) < max(len(names), len(self.network.outputs)):
            words.append(counted(len(outputs), "output"))
        words += self._starts(names)
        lines = [symbol(self.vectors.node(number), NAME)]
        lines += [text.plain(line, NUMBER) for line in words]
        box.lines = [Phrase(key, line) for line in lines]
        if len(names) <= self.most_values:
            box.lines += [self._value(name) for name in names if name in self.row.values]
        return box

    def _starts(self, names: tuple[str, ...]) -> list[str]:
        starts = {delay.node: delay.start for delay in self.recurrent.delays}
        values = [starts.get(name, 0) for name in names]
        if not any(values):
            return []
        words = [self.wording.number(value).source for value in values]
        if len(set(values)) == 1:
            return [f"start = {words[0]}"]
        if len(words) > self.most_values:
            words[self.most_values :] = ["…"]
        return [f"start = ({', '.join(words)})"]

    def _value(self, name: str) -> Phrase:
        digits = fixed(self.row.values[name], self.options.digits, is_crowded=True)
        line = text.joined(self.wording.node(name, NUMBER), " = ", text.number(digits, NUMBER))
        return Phrase(Key("value", name), line)

    def _color(self, names: tuple[str, ...]) -> str | None:
        """The one that all of these have, as their own or as their layer's."""
        layers = self.network.layers
        usual = {name: x.look.color for x in layers if x.look.color for name in x.members}
        colors = {self.network.node(name).look.color or usual.get(name) for name in names}
        return colors.pop() if len(colors) == 1 else None

    def _size(self, number: int) -> str:
        """x1..xn are n nodes, and x0..xn are n + 1."""
        names = self.vectors.names(number)
        ranges = [members for members in self.network.generic if members[-1] in names]
        if not ranges:
            return f"{len(names):,}"
        starts: dict[str, list[int]] = {}  # by the end that they run to
        for first, _, last in ranges:
            starts.setdefault(last, []).append(int(first.removeprefix(last[:-1])))
        count = len(set(names).difference(*ranges)) + sum(1 - min(x) for x in starts.values())
        size = " + ".join(sorted(last[-1] for last in starts))
        return f"{size} {'+' if count > 0 else '−'} {abs(count):,}" if count else size

    def _arrow(self, start: int, end: int, boxes: list[Node]) -> Link:
        color = shared_color(self.network, start, end)
        link = Link(Key("matrix", source=str(start), column=end), boxes[start], boxes[end])
        link.color, link.faded = color, self._is_faded(end)
        lines = self._parameters(start, end)
        if lines and self._is_skipped(end):
            link.label = text.stacked(lines) if len(lines) > 1 else lines[0]
        return link

    def _delayed_arrow(self, box: Node, target: Node, start: int, end: int, steps: int) -> Link:
        key = Key("matrix", box.key.node, str(start), end)
        link = Link(key, box, target, faded=self._is_faded(end))
        if self.options.show_weights != "none":
            name = symbol(delayed_symbol(start, end, steps), NUMBER)
            link.label = self._shaped(name, end, start)
        return link

    def _gap(self, end: int) -> list[Phrase]:
        lines = [] if self._is_skipped(end) else self._parameters(end - 1, end)
        return [Phrase(Key("matrix", column=end), line) for line in lines]

    def _is_skipped(self, end: int) -> bool:
        """Whether several arrows cross the gap before this layer. Each then has its words on it."""
        for (start, _), ends in self.delayed.items():
            if ends != [start] and min(start + 1, ends[0]) <= end <= ends[-1]:
                return True
        later = self.layers[end - 1 :]
        return any(start < min(end, x.number - 1) for x in later for start in x.links)

    def _parameters(self, start: int, end: int) -> list[Text]:
        if self.options.show_weights == "none":
            return []
        lines = [self._shaped(matrix_name(self.wording, start, end, NUMBER), end, start)]
        has_biases = self.layers[end - 1].has_biases and self.options.show_bias != "none"
        if has_biases and start == end - 1:
            lines.append(self._shaped(symbol(numbered("b", end), NUMBER), end))
        return lines

    def _is_faded(self, number: int) -> bool:
        focus = self.options.focus
        return bool(focus) and set(focus).isdisjoint(self.network.columns[number])

    def _shaped(self, name: Text, *layers: int) -> Text:
        if self.options.show_weights == "name":  # so that an exercise can ask for the shapes
            return name
        sizes = list(map(self._size, layers))
        if len(sizes) > 1:
            sizes = [f"({size})" if " " in size else size for size in sizes]
        return text.joined(name, ": ", text.plain(" × ".join(sizes), NUMBER))
