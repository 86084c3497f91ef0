"""`draw`: the whole way from a net to a figure, and the formats that a figure comes in."""

from collections.abc import Iterator

from netlang.diagram import arguments, diagram, elision
from netlang.diagram.content import Content
from netlang.diagram.diagram import Diagram, Options
from netlang.diagram.layout import Crowded, lay_out
from netlang.diagram.paint import Painter
from netlang.diagram.scene import Scene
from netlang.diagram.seats import Sizes
from netlang.diagram.theme import THEMES
from netlang.diagram.working import Working
from netlang.errors import choose, counted, error, listing
from netlang.ir.network import Network
from netlang.progress import waiting
from netlang.report.base import Picture

MOST_DESCRIBED = 12  # neurons


class Figure(Picture):
    endings = {  # noqa: RUF012
        **{".dot": "dot", ".gv": "dot"},
        **Picture.endings,
        **{".tex": "tex", ".tikz": "tex"},
    }

    def __init__(self, scene: Scene, standalone: bool) -> None:
        self.scene, self._standalone = scene, standalone
        self.title, self.description = scene.title, scene.description

    def _pieces(self, format: str, digits: int) -> Iterator[bytes]:
        if format == "svg":
            from netlang.diagram import svg

            yield svg.write(self.scene).encode()
        elif format == "tex":
            from netlang.diagram import tikz

            yield tikz.write(self.scene, self._standalone).encode()
        elif format == "dot":
            from netlang.diagram import dot

            yield dot.write(self.scene).encode()
        elif format == "png":
            from netlang.diagram import png

            yield png.write(self.scene)
        else:
            from netlang.diagram import pdf

            yield pdf.write(self.scene)


@waiting("drawing")
def draw(network: Network, options: Options, row: Working, standalone: bool) -> Figure:
    options = _checked(options, network)
    if not isinstance(standalone, bool):
        raise error(f"standalone cannot be {standalone!r}", hint="give True or False")
    sizes, crowded = Sizes(options.direction in ("down", "up")), elision.crowded(network, options)
    while True:
        content = Content(network, options, row, crowded)
        drawn = content.diagram()
        try:
            layout = lay_out(drawn, sizes, content.layered)
        except Crowded as full:
            crowded.add(full.column)
            continue
        painter = Painter(drawn, layout, THEMES[options.theme], options.direction)
        scene = painter.scene(network.title or network.name, _description(network, drawn))
        return Figure(scene, standalone).noting(content.notes())


def _checked(options: Options, network: Network) -> Options:
    focus, most = options.focus, options.max_neurons
    if focus is not None:
        focus = arguments.neuron(network, focus, "focus on")
    if most is not None:
        most = arguments.whole(most, "max_neurons")
        if most < 2:
            raise error("a column needs room for its first and last neuron", hint="give 2 or more")
    digits = arguments.whole(options.digits, "digits")
    if not 1 <= digits <= 17:
        raise error(f"cannot round to {digits} digits in a figure", hint="give 1 to 17")
    as_in_dot = {short: word for word, short in diagram.DIRECTIONS.items()}
    direction = as_in_dot.get(str(options.direction).upper(), options.direction)
    return options._replace(
        focus=focus,
        max_neurons=most,
        digits=digits,
        style=choose(options.style, diagram.STYLES, "style"),
        show_bias=_way_to_show(options.show_bias, diagram.BIASES, "biases"),
        show_weights=_way_to_show(options.show_weights, diagram.WEIGHTS, "weights"),
        direction=choose(direction, list(diagram.DIRECTIONS), "direction"),
        theme=choose(options.theme, list(THEMES), "theme"),
    )


def _way_to_show(given: object, ways: tuple[str, ...], what: str) -> str | None:
    """True is the first way, and False is none."""
    if given is None:
        return None
    if isinstance(given, bool):
        return ways[0] if given else "none"
    return choose(str(given), ways, f"way to show {what}")


def _description(network: Network, drawn: Diagram) -> str:
    """For screen readers. It tells what the figure shows, and so gives no hidden answer away."""
    hidden = len(network.neurons) - len(network.outputs)
    parts = [counted(len(network.inputs), "input"), counted(len(network.outputs), "output")]
    parts[1:1] = [counted(hidden, "hidden neuron")] * bool(hidden)
    sentences = [
        f"A neural network with {'any number of nodes' if network.generic else listing(parts)}."
    ]
    nodes = [node for column in drawn.columns[1:] for node in column]
    for node in nodes if len(nodes) <= MOST_DESCRIBED else ():
        feeds = [
            link.source.name + (f" (weight {link.label.source})" if link.label else "")
            for link in drawn.links
            if link.target is node
        ]
        if feeds:
            facts = [f"{node.name} is fed by {listing(feeds)}", *(n.source for n in node.notes)]
            facts += [f"its value is {line.source}" for line in node.lines[1:] if not node.box]
            sentences.append("; ".join(facts) + ".")
    return " ".join(sentences)
