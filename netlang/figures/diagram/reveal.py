"""`draw --reveal`: a figure that comes a step at a time, and the formats that hold its frames."""

import hashlib
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from netlang import files, limits
from netlang.document.tree import EquationLine
from netlang.errors import error
from netlang.explain.backpropagation import Backpropagation
from netlang.explain.report import Picture
from netlang.explain.trace import Trace
from netlang.explain.working import StagedLine
from netlang.figures import text
from netlang.figures.diagram import wording
from netlang.figures.diagram.diagram import ShownRow
from netlang.figures.diagram.figure import Figure
from netlang.figures.diagram.gradients import Gradients
from netlang.figures.paper import SMALLEST, on_paper, spelt_as
from netlang.figures.scene import MARGIN, Key, Label, Scene, Shape, Text, to_size
from netlang.figures.text import Spelt, phrase
from netlang.figures.theme import THEMES
from netlang.ir.network import Network, Neuron, Slot
from netlang.options import DrawOptions

# The steps of a reveal, forward and then backward: their working, and what each brings out.

FRAMES = limits.Limit(
    "frames", 300, "steps in a reveal", "reveal a smaller net, or draw it as one figure"
)


LIKEWISE = "(the others likewise)"


class RevealStep(NamedTuple):
    lines: list[EquationLine]
    keys: set[Key]  # of the labels that no earlier frame has
    nodes: set[str]  # which it is about
    words: Sequence[Spelt] = ()  # below the lines, as many side by side as there is room for


def steps(
    network: Network, row: ShownRow, gradients: Gradients | None, digits: int
) -> list[RevealStep]:
    worked_out = [neuron.name for neuron in network.neurons if neuron.name in row.values]
    if gradients is None:
        FRAMES.check(len(worked_out))
        return list(_in_brief(network, row, worked_out, digits))
    question, numbers = gradients.question, network.parameters
    FRAMES.check(2 * len(network.neurons) + len(numbers) + len(network.inputs))
    working = Backpropagation(question, gradients.answer, digits)
    behind = {neuron.name for neuron in network.behind(question.nodes)}
    aside = [name for name in worked_out if name not in behind]
    backward = [
        *working.loss(),
        *working.backward(),
        *working.by_numbers(numbers),
        *working.by_inputs(),
    ]
    return [
        *_grouped(working.forward(), working, gradients),
        *_in_brief(network, row, aside, digits),
        *_grouped(backward, working, gradients),
    ]


def by_layer(steps: list[RevealStep], network: Network) -> Iterator[RevealStep]:
    """As at a blackboard, the first of a layer is worked out and the others are only filled in."""

    def place(step: RevealStep) -> tuple[object, ...]:
        columns = {network.column_of(x) for x in step.nodes}
        is_backward = any(key.is_gradient for key in step.keys)
        is_of_numbers = any(key.kind in ("weight", "bias", "footer") for key in step.keys)
        return max(columns, default=None), is_backward, is_of_numbers

    for _, group in groupby(steps, place):
        first, *rest = group
        keys = first.keys.union(*(step.keys for step in rest))
        nodes = first.nodes.union(*(step.nodes for step in rest))
        *lines, last = first.lines
        if rest:
            last = last._replace(remark=f"{last.remark} {LIKEWISE}".strip())
        yield RevealStep([*lines, last], keys, nodes)


def updates(gradients: Gradients, digits: int) -> Iterator[RevealStep]:
    """A layer at a time: the first number in full, and then the new value of each other."""
    network, users = gradients.question.network, dict[object, Neuron]()
    for neuron in network.neurons:
        users |= dict.fromkeys(neuron.parameters(), neuron)
    lines = Backpropagation(gradients.question, gradients.answer, digits).updates()
    for _, group in groupby(lines, lambda line: users[line.about].column):
        first, *rest = own = list(group)
        new = [phrase(x.equation.left, " ← ", x.equation.steps[-1][1], "  ") for x in rest]
        yield RevealStep([first.equation], set(), {users[line.about].name for line in own}, new)


def _in_brief(
    network: Network, row: ShownRow, names: list[str], digits: int
) -> Iterator[RevealStep]:
    """As in a trace."""
    lines = Trace(network, row.evaluation, digits).lines_of(names)
    for (stage, about), group in groupby(lines, lambda line: (line.stage, line.about)):
        nodes = network.neuron(str(about)).group if stage == "choice" else [str(about)]
        keys = {Key("total", node) for node in nodes if stage != "choice"}
        keys |= {Key("value", node) for node in nodes if stage != "sum"}
        yield RevealStep([_at_a_tie(line.equation) for line in group], keys, set(nodes))


def _at_a_tie(line: EquationLine) -> EquationLine:
    return line._replace(remark=f"at {line.remark}") if line.remark else line


def _grouped(
    lines: Iterable[StagedLine], working: Backpropagation, gradients: Gradients
) -> Iterator[RevealStep]:
    """A neuron's sum goes with its value, and a formula's local slopes go with its gradient."""
    for about, group in groupby(lines, lambda line: (line.about, line.stage == "number")):
        step = RevealStep([], set(), set())
        for line in group:
            step.keys.update(_keys(line, gradients))
            step.lines.append(line.equation._replace(remark=_place(line, working)))
        ends = about[0] if isinstance(about[0], Slot) else [about[0]]
        step.nodes.update(name for name in ends if name)
        yield step


def _keys(line: StagedLine, gradients: Gradients) -> set[Key]:
    if line.stage == "number":
        return gradients.keys.get(line.about, set())
    name = str(line.about)
    by_stage = {
        "sum": Key("total", name),
        "value": Key("value", name),
        "loss": Key("loss"),
        "delta": Key("sum", name, is_gradient=True),
        "node": Key("node", name, is_gradient=True),
    }
    return {by_stage[line.stage]} if line.stage in by_stage else set()


def _place(line: StagedLine, working: Backpropagation) -> str:
    """The figure may not show a weight's name, so its line says where it is."""
    if not isinstance(line.about, Slot):
        return line.equation.remark
    return ("for " if line.about.source else "") + working.place_of(line.about)


# The frames of a reveal, cut from one finished scene so that nothing moves between them.

WORKING, SHARES = 11, (1, 9 / 11, 7.5 / 11, 6 / 11)  # its size, and the first of these that fits
ON_A_SLIDE = 6.5  # its size, where the height is limited
LEADING = 1.4  # ems
NARROWEST = 340  # points, where no width is asked for
BOLDER = 2.2  # the outline of the nodes that a step is about


def revealed(whole: Scene, unshaded: Scene, steps: list[RevealStep]) -> list[Scene]:
    """One before the first step, and one for each. They take the description of `unshaded`."""
    hidden, found = {key for step in steps for key in step.keys}, []
    for step in (RevealStep([], set(), set()), *steps):
        hidden -= step.keys
        shapes = [
            _marked(before if Key("value", after.key.node) in hidden else after, step)
            for before, after in zip(unshaded.shapes, whole.shapes, strict=True)
        ]
        labels = [label for label in whole.labels if label.key not in hidden]
        found.append(whole._replace(shapes=shapes, labels=labels, description=unshaded.description))
    return found


def with_working(
    scenes: list[Scene], texts: list[list[Text]], ink: str, width: float
) -> list[Scene]:
    """Each with its lines below it. All come out large enough for any of the `texts`."""
    width = max([width, *(line.width + 2 * MARGIN for lines in texts for line in lines)])
    found = []
    for scene, lines in zip(scenes, texts[-len(scenes) :], strict=True):
        scene, labels = to_size(scene, 1, width), []
        for place, line in enumerate(lines):
            middle = width / 2, scene.height - 2 + (place + 0.5) * LEADING * line.size
            labels.append(Label(Key("working"), line, middle, ink))
        found.append(
            scene._replace(
                height=round(scene.height + depth_of(texts)),
                labels=scene.labels + labels,
                description=" ".join([scene.description, *(line.source for line in lines)]),
            )
        )
    return found


def depth_of(texts: list[list[Text]]) -> float:
    return max(sum(LEADING * line.size for line in lines) for lines in texts)


def set_working(steps: Sequence[RevealStep], width: float, largest: float) -> list[list[Text]]:
    """For a first frame with none, and then for each step."""
    room = width - 2 * MARGIN
    for size in (max(SMALLEST, largest * share) for share in SHARES):
        found: list[list[Text]] = [[]]
        for step in steps:
            lines = [each for line in step.lines for each in text.wrapped(line, size, room)]
            found.append(lines + text.filled(list(step.words), size, room))
        if all(line.width <= room for lines in found for line in lines):
            break
    return found


def _marked(shape: Shape, step: RevealStep) -> Shape:
    if shape.key.node in step.nodes:
        return shape._replace(pen=shape.pen * BOLDER)
    return shape


# A reveal's frames as numbered files, which take the place of those of an earlier reveal.

PNG_END = 12  # bytes of the chunk that closes every PNG
LARGEST = 2**26  # bytes: no frame is larger


def save(path: Path, frames: list[bytes], format: str) -> None:
    """`step.svg` stands for step-01.svg, step-02.svg …, of which all are written or none."""
    places, contents = max(2, len(str(len(frames)))), {}
    for number, frame in enumerate(frames, 1):
        file = path.parent / f"{path.stem}-{number:0{places}}{path.suffix}"
        contents[file] = [_sealed(frame, file.name, format)]
    files.write_all(contents)
    numbered = re.compile(f"{re.escape(path.stem)}-[0-9]+{re.escape(path.suffix)}")
    for file in sorted(set(path.parent.glob("*-*")) - contents.keys()):
        if numbered.fullmatch(file.name) and _is_frame(file, format):
            try:
                file.unlink()
            except OSError as fault:
                raise error(f"cannot remove the earlier frame '{file}': {fault.strerror}") from None


def _seal(frame: bytes, name: str, format: str) -> bytes:
    """It fits only this picture under this name, so a frame that is edited or renamed is kept."""
    digest = hashlib.sha256(f"{name!a}".encode() + frame).hexdigest()[:16]
    words = f"netlang frame {digest}".encode()
    if format == "svg":
        return b"<!-- " + words + b" -->\n"
    chunk = b"tEXtComment\0" + words
    return (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4)


def _stamp_place(frame: bytes, format: str) -> int:
    """Where the seal goes, or in a sealed frame, where it ends."""
    return len(frame) - PNG_END if format == "png" else len(frame)


def _sealed(frame: bytes, name: str, format: str) -> bytes:
    place = _stamp_place(frame, format)
    return frame[:place] + _seal(frame, name, format) + frame[place:]


def _is_frame(file: Path, format: str) -> bool:
    try:
        if file.is_symlink() or not file.is_file() or file.stat().st_size > LARGEST:
            return False
        found = file.read_bytes()
    except OSError:
        return False
    end = _stamp_place(found, format)
    frame = found[: end - len(_seal(b"", "", format))] + found[end:]
    return found == _sealed(frame, file.name, format)


# The result.

ONE_FRAME_EACH = "svg", "png"
FRAME_MS, LAST_FRAME_MS = 1500, 4000  # time to read a line of working


class Frame(Picture):
    """One step of a reveal, to save or to show by itself."""

    endings = {**Picture.endings, ".tex": "tex", ".tikz": "tex"}  # noqa: RUF012

    def __init__(self, scene: Scene, options: DrawOptions) -> None:
        self.scene, self._options = scene, options
        self.title, self.description = scene.title, scene.description

    def _pieces(self, format: str, digits: int) -> Iterator[bytes]:
        yield spelt_as(format, self.scene, self._options)


class Frames(Picture):
    """A picture that comes a frame at a time."""

    endings = {**Figure.endings, ".gif": "gif"}  # noqa: RUF012
    _options: DrawOptions

    @cached_property
    def frames(self) -> list[Frame]:
        raise NotImplementedError

    def save(self, path: files.PathLike, format: str | None = None, digits: int = 4) -> None:
        format = self._format_of(path, format)
        if format not in ONE_FRAME_EACH:
            super().save(path, format, digits)
            return
        save(Path(path), [b"".join(frame.pieces(format)) for frame in self.frames], format)

    def _pieces(self, format: str, digits: int) -> Iterator[bytes]:
        if format in ("dot", *ONE_FRAME_EACH):
            hint = "save it as steps.pdf, .tex or .gif, or as steps.svg or .png for numbered files"
            raise error(f"one {format.upper()} file cannot hold a reveal's frames", hint=hint)
        scenes = [on_paper(frame.scene, self._options, format) for frame in self.frames]
        if format == "tex":
            from netlang.figures import tikz

            yield tikz.overlays(scenes, self._options.standalone)
        elif format == "pdf":
            from netlang.figures import pdf

            yield pdf.pages(scenes)
        else:
            from netlang.figures import png

            yield png.as_gif(map(png.write, scenes), scenes[0].paper, FRAME_MS, LAST_FRAME_MS)

    def html(self, digits: int = 4) -> str:
        return "\n".join(frame.html() for frame in self.frames)

    def _repr_html_(self) -> str:
        return self.html()

    def _repr_svg_(self) -> None:
        return None


class Reveal(Frames, Figure):
    def _steps(self) -> list[RevealStep]:
        """Their keys are complete once the diagram is laid out."""
        options = self._options
        found = steps(self._network, self._row, self._gradients, options.digits)
        if options.by == "layer":
            found = list(by_layer(found, self._network))
        if self._gradients and options.rate is not None:
            found += updates(self._gradients, options.digits)
        return found

    @property
    def _height(self) -> float | None:
        if self._options.height is None:
            return None
        texts = set_working(self._steps(), self._options.width or NARROWEST, ON_A_SLIDE)
        return max(1.0, float(self._options.height) - depth_of(texts))

    @cached_property
    def frames(self) -> list[Frame]:
        network, options = self._network, self._options
        diagram, whole = self._fitted.diagram, self.scene
        found = self._steps()
        nodes = [node for column in diagram.columns for node in column]
        for node in nodes:
            node.shade = None
        unshaded = self._fitted.paint()
        later = {key for step in found for key in step.keys}
        for node in nodes:  # the description may tell only what the first frame shows
            node.lines = [line for line in node.lines if line.key not in later]
            node.notes = [note for note in node.notes if note.key not in later]
        for link in diagram.links:
            link.gradient = None
        unshaded = unshaded._replace(description=wording.description(network, diagram))
        width = max(whole.width, options.width or NARROWEST)
        texts = set_working(found, width, ON_A_SLIDE if options.height else WORKING * whole.scale)
        stills = revealed(whole, unshaded, found)
        scenes = with_working(stills, texts, THEMES[options.theme].ink, width)
        return [Frame(scene, options) for scene in scenes]
