"""Small arrays as grids of their numbers, each joined to the next by its operation."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

from netlang.document.notation import Matrix, Scripted
from netlang.document.numbers import fixed
from netlang.document.tree import EquationLine
from netlang.engine.arrays import Entries
from netlang.engine.forward import Evaluation, plain
from netlang.engine.reverse import slope_name
from netlang.errors import error
from netlang.explain.array_description import in_figures
from netlang.explain.array_working import ArrayWorking
from netlang.explain.backpropagation import Backpropagation
from netlang.explain.lines import NamedArray, Quantity, in_symbols
from netlang.explain.working import Step
from netlang.figures import text
from netlang.figures.arrays.grid import GAP, Cells, Grid, Highlight, Place
from netlang.figures.arrays.wording import CAPTION, NOTE, of_operation, of_window, settings_of, sign
from netlang.figures.diagram.diagram import neurons
from netlang.figures.pieces import Piece, above, beside, path, words
from netlang.figures.scene import Key
from netlang.figures.theme import Theme
from netlang.ir.network import Network
from netlang.maths.arrays import is_on_arrays
from netlang.maths.evaluation import EXACT
from netlang.maths.formula import Formula, Function, Operation, Tensor, parts, without_minus
from netlang.options import DrawOptions

TITLE, SIGN = 11, 14  # sizes of text
BETWEEN = 18  # two lines; twice this between two chains
SIGNS = {"@": "×", "⊙": "⊙", "+": "+"}

Token = Quantity | Piece  # an array, or a sign
Chain = list[int | Piece]  # a grid by its place in the figure's list, or a sign


class Stage(NamedTuple):
    """How far the figure has got."""

    hidden: Mapping[Formula, int] = {}  # for an array's symbol, how many entries are known so far
    window: tuple[int, int] | None = None  # a step and an entry; with none, the first of each step
    has_marks: bool = True


FINISHED = Stage()


class Joined(NamedTuple):
    """A step, by the places of its grids in the figure's list."""

    step: Step
    operands: list[int]
    result: int


class Grids:
    def __init__(
        self,
        network: Network,
        evaluation: Evaluation | None,
        gradient: Backpropagation | None,
        options: DrawOptions,
        theme: Theme,
    ) -> None:
        self._network, self._gradient = network, gradient
        self._options, self._theme = options, theme
        self._working = working = ArrayWorking(network, evaluation, options.digits)
        working.known = _given_arrays(network) | working.known
        self._steps = {neuron.name: self._steps_of(neuron.name) for neuron in network.neurons}
        self._slopes = _slopes(gradient) if gradient else {}
        self._hides_weights = options.show_weights in ("none", "name")
        self._secrets = self._kept_back()
        self._grids: list[Grid] = []
        self._joined: list[Joined] = []
        self._lines: list[list[Chain]] = []

    def _steps_of(self, node: str) -> list[Step]:
        working = self._working
        own = working.equations_of([node])
        return [
            step for each in own for step in working.steps(working.named(each.name), each.formula)
        ]

    def _kept_back(self) -> set[Formula]:
        """The symbols of the arrays that stay blank throughout."""
        network, upto = self._network, self._options.upto
        worked = set(network.index)
        if upto is not None:
            worked = network.needed_for(
                () if upto == "input" else neurons(network, upto, "stop at")
            )
        later = (steps for name, steps in self._steps.items() if name not in worked)
        found = {step.result.symbol for steps in later for step in steps}
        if self._hides_weights:
            found.update(map(self._working.symbol, network.symbols))
        return found

    def _known(self, array: Quantity, stage: Stage) -> int:
        """How many of its entries are shown."""
        symbol = _untransposed(array.symbol)
        return 0 if symbol in self._secrets else stage.hidden.get(symbol, len(array.entries))

    # The layout, which is the same at every stage

    def lay_out(self, room: float) -> None:
        self._grids, self._joined, self._lines = [], [], [[]]
        focus = self._options.focus
        for name in self._steps:
            if focus is not None and name not in neurons(self._network, focus, "focus on"):
                continue
            for step in self._steps[name]:
                if not isinstance(step.formula, Tensor):  # a constant is shown where it is used
                    self._join(step, room)

    def _join(self, step: Step, room: float) -> None:
        """It goes on from the last result, if it starts with that and the line has room."""
        settings, line = settings_of(step.formula), self._lines[-1]
        padding = settings["padding"] if any(map(any, settings.get("padding", ()))) else ()
        first, *rest = self._tokens(step)
        last = self._joined[-1].result if self._joined else None
        tail = [self._placed(token) for token in (*rest, step.result)]
        goes_on = last is not None and not padding and _is_same(self._grids[last].array, first)
        if last is not None and goes_on and self._width([*line[:-1], line[-1] + tail]) <= room:
            line[-1] += tail
            chain = [last, *tail]
        else:
            chain = [self._placed(first, padding=padding), *tail]
            if line and self._width([*line, chain]) > room:
                self._lines.append([])
            self._lines[-1].append(list(chain))
        *operands, result = (each for each in chain if isinstance(each, int))
        if settings.get("causal"):
            for place in (operands[0], result):
                self._grids[place] = self._grids[place]._replace(is_masked=True)
        self._joined.append(Joined(step, operands, result))

    def _placed(self, token: Token, **how: Any) -> int | Piece:
        """An array has its gradient below it where it first appears."""
        if isinstance(token, Piece):
            return token
        symbol = _untransposed(token.symbol)
        is_first = all(_untransposed(grid.array.symbol) != symbol for grid in self._grids)
        self._grids.append(Grid(token, has_gradient=is_first and symbol in self._slopes, **how))
        return len(self._grids) - 1

    def _width(self, line: Sequence[Chain]) -> float:
        return self._line(line, FINISHED, {}).width

    def _tokens(self, step: Step) -> list[Token]:
        """Its operands with the signs between them, and what leads to its result."""
        form, formula = step.form, step.formula
        if isinstance(form, Operation) and _operator(step) == "conv":
            image, kernel, *bias = (x for x in form.operands if isinstance(x, Quantity))
            slides = self._sign("∗", of_window(settings_of(formula), always=True))
            added: list[Token] = [self._sign("+"), *bias] if bias else []
            return [image, slides, kernel, *added, self._sign("=")]
        if infix := self._infix(form):
            return [*infix, self._sign("=")]
        arrays = _arrays_in(form)
        listed = [token for array in arrays for token in (self._sign(","), array)]
        return [*listed[1:], self._arrow(step, arrays)]

    def _infix(self, form: Formula) -> list[Token]:
        """A sum of products, which needs no brackets. Anything else has no tokens."""
        if isinstance(form, Quantity):
            return [form]
        if not isinstance(form, Operation) or form.operator not in SIGNS:
            return []
        found: list[Token] = []
        for operand in form.operands:
            unsigned = without_minus(operand) if form.operator == "+" and found else None
            own = self._infix(operand if unsigned is None else unsigned)
            if not own or (own[1:] and form.operator != "+"):
                return []
            found += [self._sign(SIGNS[str(form.operator)] if unsigned is None else "−"), *own]
        return found[1:]

    def _sign(self, letter: str, notes: Sequence[str] = ()) -> Piece:
        lines = [sign(letter, SIGN), *(text.plain(note, NOTE) for note in notes)]
        return above([words(line, self._theme.ink, CAPTION) for line in lines], 1)

    def _arrow(self, step: Step, arrays: list[Quantity]) -> Piece:
        """With the name of its one operation, or else with its formula."""
        formula, form = step.formula, step.form
        lines = [text.phrase(in_symbols(form)).set(NOTE)]
        if isinstance(formula, Operation) and isinstance(form, Operation):
            has_a_name = is_on_arrays(formula) or isinstance(formula.operator, Function)
            if has_a_name and all(isinstance(operand, Quantity) for operand in form.operands):
                said = of_operation(formula, [array.shape for array in arrays], always=True)
                lines = [text.plain(line, NOTE) for line in said]
            elif form.operator == "/" and arrays == [form.operands[0]]:
                lines = [text.phrase("÷ ", in_symbols(form.operands[1])).set(NOTE)]
        width = max(24, *(line.width + 4 for line in lines))
        shaft = Piece(width, 6, [path(CAPTION, [(0, 3), (width, 3)], self._theme.muted)], 3)
        first, *rest = (words(line, self._theme.ink, CAPTION) for line in lines)
        return above([first, shaft, *rest], 1, main=1)

    # Painting

    def piece(self, room: float) -> Piece:
        """With the working of the entry that each convolution has marked."""
        self.lay_out(room)
        whole, lines = self.at(FINISHED), list[Piece]()
        for step, _, _ in self._joined:
            is_shown = self._known(step.result, FINISHED) and not self._hides_weights
            if _operator(step) == "conv" and is_shown:
                for line in list(self._working.entry_lines(step))[:1]:
                    wrapped = text.wrapped(line, NOTE, max(whole.width, 200))
                    lines += (words(each, self._theme.ink, Key("footer")) for each in wrapped)
        return above([whole, above(lines, 3)], 12) if lines else whole

    def at(self, stage: Stage) -> Piece:
        marks: dict[int, list[Highlight]] = {}
        for number, joined in enumerate(self._joined if stage.has_marks else ()):
            is_current = stage.window is None or stage.window[0] == number
            if is_current and "stride" in settings_of(joined.step.formula):
                for place, mark in self._marks(joined, stage):
                    marks.setdefault(place, []).append(mark)
        if not self._joined:
            raise error("there is no step to draw", hint="a constant is shown where it is used")
        return above([self._line(line, stage, marks) for line in self._lines], BETWEEN, share=0)

    def _line(
        self, line: Sequence[Chain], stage: Stage, marks: dict[int, list[Highlight]]
    ) -> Piece:
        def piece(each: int | Piece) -> Piece:
            if isinstance(each, Piece):
                return each
            return self._titled(self._grids[each], stage, marks.get(each, []))

        return beside([beside(list(map(piece, chain)), GAP) for chain in line], 2 * BETWEEN)

    def _marks(self, joined: Joined, stage: Stage) -> Iterator[tuple[int, Highlight]]:
        """One window, its kernel, and the entry that they make; and the winners of a maxpool."""
        step, operands, result = joined
        settings, is_conv = settings_of(step.formula), _operator(step) == "conv"
        image, axes = self._grids[operands[0]], len(settings["stride"])
        kernel = self._grids[operands[1]].array.shape if is_conv else settings["size"]
        color = self._theme.output if is_conv else self._theme.hidden

        def window(entry: Place) -> tuple[Place, Place]:
            first = last = entry[:-axes]
            if len(kernel) > axes:  # a filter reads every channel
                lead = image.array.shape[:-axes]
                first, last = (0,) * len(lead), tuple(length - 1 for length in lead)
            corner = [i * n for i, n in zip(entry[-axes:], settings["stride"], strict=True)]
            far = [i + n - 1 for i, n in zip(corner, kernel[-axes:], strict=True)]
            return (*first, *corner), (*last, *far)

        entries = list(product(*map(range, step.result.shape)))
        entry = entries[stage.window[1] if stage.window else 0]
        yield operands[0], Highlight(*window(entry), color)
        yield result, Highlight(entry, entry, color)
        if is_conv:
            own = entry[-axes - 1 : -axes] if len(kernel) > axes else ()  # its filter
            rest = kernel[len(own) :]
            yield (
                operands[1],
                Highlight((*own, *[0] * len(rest)), (*own, *(n - 1 for n in rest)), color),
            )
            if own and operands[2:]:  # its bias
                yield operands[2], Highlight(own, own, color)
        elif _operator(step) == "maxpool":
            for entry in entries[: self._known(step.result, stage)]:
                winner = _winner(image, *window(entry))
                yield operands[0], Highlight(winner, winner, color, is_ring=True)

    def _titled(self, grid: Grid, stage: Stage, marks: list[Highlight]) -> Piece:
        theme, digits, array = self._theme, self._options.digits, grid.array
        cells = Cells(grid, theme, digits, _untransposed(array.symbol) in self._secrets)
        own = cells.piece(self._known(array, stage), marks)
        pieces = [self._title(array.symbol, theme.ink, cells.left, _size_of(grid)), own]
        if grid.has_gradient:
            slope = self._slopes[_untransposed(array.symbol)]
            known = self._known(slope, stage)
            if isinstance(slope, NamedArray) and isinstance(array, NamedArray):
                slope = replace(slope, is_upright=array.is_upright)
            below = Cells(Grid(slope), theme, digits, is_secret=False, is_gradient=True)
            title = self._title(slope.symbol, theme.gradient, below.left)
            pieces += [Piece(0, 2), title, below.piece(known, [])]
        return above(pieces, 3, main=1)

    def _title(self, symbol: Formula, color: str, indent: float, remark: str = "") -> Piece:
        """Over the cells, and not over the names of the rows. A constant in a formula has none."""
        is_constant = any(isinstance(part, Matrix) for part in parts(symbol))
        title = words(text.phrase("" if is_constant else symbol).set(TITLE), color, CAPTION)
        if remark:
            title = above([title, words(text.plain(remark, NOTE), self._theme.muted, CAPTION)], 1)
        return beside([Piece(indent, 0), title], 0)

    # A step at a time, and in words

    def stages(self) -> Iterator[tuple[Stage, list[EquationLine]]]:
        """Each with its working. The first has only what is given."""
        results = [joined.step.result for joined in self._joined]
        drawn = (_untransposed(grid.array.symbol) for grid in self._grids if grid.has_gradient)
        hidden = {array.symbol: 0 for array in (*results, *map(self._slopes.__getitem__, drawn))}
        yield Stage(dict(hidden), has_marks=False), []
        for number, (step, _, _) in enumerate(self._joined):
            if not self._known(step.result, FINISHED):
                continue
            slides = "stride" in settings_of(step.formula) and self._options.by != "layer"
            lines = list(self._working.entry_lines(step, every=slides))
            lines = [] if self._hides_weights else lines
            if slides and len(lines) == len(step.result.entries):
                for entry, line in enumerate(lines):
                    hidden[step.result.symbol] = entry + 1
                    yield Stage(dict(hidden), (number, entry)), [line]
            else:
                hidden.pop(step.result.symbol, None)
                yield (
                    Stage(dict(hidden), (number, 0)),
                    [*_stated(step.result, step.form), *lines[:1]],
                )
        if self._gradient is None:
            return
        working = self._gradient.working
        for name, (_, _, formulas) in self._gradient.chain_rule.shown.items():
            if hidden.pop(working.symbol(name), None) is not None:
                stated = _stated(working.named(name), working.in_symbols(formulas[-1]))
                yield Stage(dict(hidden), has_marks=False), stated
        if self._options.rate is not None:
            for _, _, update in self._gradient.updates():
                *steps, result = update.steps  # its numbers are on the figure already
                yield Stage(has_marks=False), [update._replace(steps=[*steps[:1], result])]

    def description(self, stage: Stage = FINISHED) -> str:
        sentences: dict[Formula, str] = {}
        for step, operands, result in self._joined:
            for array in (self._grids[place].array for place in (*operands, result)):
                said = _spoken(array.symbol)
                if array is step.result and (formula := _spoken(in_symbols(step.form))) != said:
                    said += f" = {formula}"
                said += f" is {in_figures(array.shape)}"
                if self._known(array, stage) == math.prod(array.shape):
                    numbers = [fixed(plain(x), self._options.digits, True) for x in array.entries]
                    width = array.shape[-1] if array.shape else 1
                    rows = (numbers[i : i + width] for i in range(0, len(numbers), width))
                    said += f", and holds {'; '.join(map(' '.join, rows))}"
                sentences.setdefault(array.symbol, f"{said}.")
        return " ".join([f"The arrays of the net {self._network.name}.", *sentences.values()])


def _given_arrays(network: Network) -> dict[str, Any]:
    """What a net shows though it cannot be run."""
    known = {name: tensor for name, tensor in network.arrays if tensor.is_known}
    known |= {node.name: node.given for node in network.inputs if node.given}
    return {name: Entries(EXACT).tensor(tensor) for name, tensor in known.items()}


def _slopes(gradient: Backpropagation) -> dict[Formula, Quantity]:
    """By the symbol of each node, sum and number that has one."""
    working, shown = gradient.working, gradient.chain_rule.shown
    named = (name for name in list(working.shapes) if slope_name(name) in shown)
    return {working.symbol(name): working.named(slope_name(name)) for name in named}


def _size_of(grid: Grid) -> str:
    """Where counting the cells could mislead."""
    shape = grid.array.shape
    if grid.padding:
        return f"{in_figures(shape)}, padded"
    if len(shape) == 4:
        return f"{shape[0]} of {in_figures(shape[1:])}"
    return in_figures(shape) if len(shape) == 3 else ""


def _operator(step: Step) -> object:
    return step.formula.operator if isinstance(step.formula, Operation) else None


def _arrays_in(form: Formula) -> list[Quantity]:
    """Each once. A single number is written in the formula, unless there is nothing else."""
    found = {part.symbol: part for part in parts(form) if isinstance(part, Quantity)}
    return [each for each in found.values() if each.shape] or list(found.values())


def _untransposed(symbol: Formula) -> Formula:
    """Kᵀ is known when K is."""
    return symbol.base if isinstance(symbol, Scripted) and symbol.high == "T" else symbol


def _is_same(shown: Quantity, wanted: Token) -> bool:
    if not isinstance(wanted, Quantity) or shown.symbol != wanted.symbol:
        return False
    stands = {getattr(each, "is_upright", False) for each in (shown, wanted)}
    return len(shown.shape) != 1 or len(stands) == 1


def _winner(image: Grid, first: Place, last: Place) -> Place:
    """The first of the largest in a window."""
    window = product(*(range(a, b + 1) for a, b in zip(first, last, strict=True)))
    entries = {place: image.entry_at(place) for place in window}
    values = {place: image.array.entries[i] for place, i in entries.items() if i is not None}
    return max(values, key=values.__getitem__)


def _stated(result: Quantity, form: Formula) -> list[EquationLine]:
    side = in_symbols(form)
    return [] if side == result.symbol else [EquationLine(result.symbol, [("=", side)])]


@lru_cache(maxsize=1024)
def _spoken(formula: Formula) -> str:
    return text.phrase(formula).set(NOTE).source
