"""`plot --space weights`: the loss over one or two numbers, and the path that training takes."""

import math
from collections.abc import Sequence

import numpy as np

from netlang import limits
from netlang.document.notation import Unicode
from netlang.engine.code import compiled
from netlang.engine.integers import Array
from netlang.engine.loss import CROSS_ENTROPY, SQUARED, Loss, loss_for, term_in_net
from netlang.engine.predict import outputs_of
from netlang.engine.ties import MeetingTies
from netlang.errors import Diagnostic, NetlangError, counted, error, listing, spelt
from netlang.figures import text
from netlang.figures.diagram.diagram import NUMBER
from netlang.figures.plots.plane import short
from netlang.figures.plots.regions import Mesh, round_levels
from netlang.figures.plots.sheet import Markers, Polyline, Sheet, around
from netlang.figures.theme import THEMES, Theme
from netlang.formats.data.dataset import Dataset
from netlang.ir.complete import complete, require_activations, variable_for
from netlang.ir.lowering import lowered
from netlang.ir.names import Names, ParameterName
from netlang.ir.network import Network, Parameter, Slot, Symbol, parameter_in
from netlang.language import settings
from netlang.language.arguments import names
from netlang.learn.recipe import check_targets, is_perceptron, recipe_for, started
from netlang.learn.train import learn
from netlang.learn.unknowns import absent_biases
from netlang.maths.equations import Equation, depending_on, made_up, needed_for
from netlang.maths.formula import Variable, apply, names_in, parts
from netlang.maths.numbers import to_float
from netlang.maths.primitives import if_
from netlang.options import PlotOptions, TrainOptions

# The mean loss at many settings of one or two of a net's numbers, with the others held.

VALUES_AT_ONCE = 2**20
LOSS = made_up("loss")


class Surface:
    """Its arrays have a row for each setting, and a column for each row of the data."""

    def __init__(self, network: Network, rows: Dataset, loss: Loss, axes: Sequence[Parameter]):
        self.network, self.rows, self.loss, self.axes = network, rows, loss, axes
        moved = [variable_for(axis, network) for axis in axes]
        equations = MeetingTies(lowered(complete(network, set(axes)))).equations
        given = {name: np.array(to_float(x)) for name, x in network.params if name not in moved}
        given |= dict(zip(network.input_names, rows.floats.T, strict=True))

        terms = []
        for name, targets in rows.targets.items():
            t = Variable(made_up("target", name))
            terms.append(if_(apply("==", t, t), term_in_net(loss, network.neuron(name), t), 0))
            given[t.name] = targets  # a gap is nan, which alone is unequal to itself

        # A neuron that stays as it is, and has no target, is worked out once.
        moving = depending_on(moved, equations).union(rows.targets)
        held = [n.name for n in network.behind(rows.targets) if n.name not in moving]
        if held:
            given |= dict(zip(held, outputs_of(network, held, rows.floats).T, strict=True))
        equations = [each for each in equations if each.name not in given]
        equations = needed_for([LOSS], [*equations, Equation(LOSS, apply("+", *terms))])
        used = {name for each in equations for name in names_in(each.formula)}
        self._given = {name: values for name, values in given.items() if name in used}
        self._losses = compiled(equations, [*moved, *self._given], [LOSS])
        self._size = len(rows.floats) * len(equations)
        self.work = len(rows.floats) * sum(1 for x in equations for _ in parts(x.formula)) // 2

    def at(self, settings: Array) -> Array:
        """NaN where the loss has no value."""
        count = min(len(settings), 1 + len(settings) * self._size // VALUES_AT_ONCE)
        with np.errstate(all="ignore"):
            losses = np.concatenate([self._mean(each) for each in np.array_split(settings, count)])
        return np.where(abs(losses) < 1e300, losses, np.nan)

    def _mean(self, settings: Array) -> Array:
        (losses,) = self._losses(*settings.T[:, :, None], *self._given.values())
        return np.asarray(np.broadcast_to(losses, (len(settings), len(self.rows.floats))).mean(1))


# The sheet.

SIDES = (24, 160)  # the fewest and the most settings along an axis
USUAL_WORK = 2**27  # settings × rows × weights; more rows or weights get a coarser grid
WORK = limits.Limit("plots of the loss", 2**23, "rows × weights", "use fewer rows")
MOST_DOTS, MOST_HELD = 60, 3


def sheet(network: Network, rows: Dataset, options: PlotOptions) -> Sheet:
    require_activations(network)
    loss = loss_for(network, options.loss, network.outputs)
    check_targets(network, rows, loss)
    start = started(network, options.seed, is_perceptron(network))
    numbers, called = _numbers(start), Names(network)
    axes = _axes(network, options.axes, list(numbers))
    held = [key for key in numbers if key not in axes]
    if huge := [called.of(key).place for key, x in numbers.items() if not abs(x) < 1e300]:
        raise error(f"'{huge[0]}' is too large to plot", hint="floats end near 1e308")
    surface = Surface(start, rows, loss, axes)
    WORK.check(surface.work)
    path, notes, steps = np.array([[numbers[axis] for axis in axes]]), [], 0
    try:
        path, steps = _path(start, rows, options, axes, held)
    except NetlangError as fault:
        if options.training():
            raise
        cause = fault.diagnostics[0]
        notes.append(cause._replace(message=f"there is no path: {cause.message}", severity="note"))

    signs = np.array([called.of(axis).sign for axis in axes])  # a threshold is the bias negated
    path = path * signs
    words = [_lettered(called.of(axis)) for axis in axes]
    reach = max(1, *np.ptp(path, axis=0)) * 0.8 if steps else max(2, abs(path).max())
    middles = (path.min(axis=0) + path.max(axis=0)) / 2
    ranges = [(middle - reach, middle + reach) for middle in middles.tolist()]
    ranges = options.plane_ranges(ranges)
    theme = THEMES[options.theme]
    if len(axes) == 2:
        found = Sheet(words[0], words[1], ranges, is_square=True)
        grid = Mesh(ranges, int(np.clip(math.isqrt(USUAL_WORK // surface.work), *SIDES)))
        _contours(found, grid, surface.at(grid.places * signs).reshape(grid.shape), theme)
    else:
        xs = np.linspace(*ranges[0], SIDES[1] * 3)
        losses = surface.at(xs[:, None] * signs)
        found = Sheet(words[0], "E", options.ranges([ranges[0], around(losses, 0.08)]))
        found.add(Polyline(np.column_stack([xs, losses]), theme.positive))
    first, last = surface.at(path[[0, -1]] * signs).tolist()
    if len(axes) == 1:
        path = np.column_stack([path, surface.at(path * signs)])
    if steps:
        found.add(Polyline(path, theme.negative, counted(steps, "step"), width=1.3))
    if 0 < steps <= MOST_DOTS:
        found.add(Markers(path, "", "o", 3, theme.negative, theme.negative))
    found.add(Markers(path[:1], f"start: E = {short(first)}", "o", 7, theme.ink, theme.paper))
    if steps:
        found.add(Markers(path[-1:], f"end: E = {short(last)}", "s", 6, theme.ink, theme.ink))

    found.title = text.plain(f"mean {_loss_words(loss)}", NUMBER).for_matplotlib
    if held:
        each = [(called.of(key), numbers[key]) for key in held[:MOST_HELD]]
        values = [f"{_lettered(name)} = {short(name.sign * value + 0.0)}" for name, value in each]
        if len(held) > MOST_HELD:
            values[-1] = f"and {len(held) - MOST_HELD + 1:,} more"
        found.title += f"\nheld: {', '.join(values)}"
    if held - _numbers(network).keys():
        message = (
            "the sketch's other unknowns are held at the random values that training starts at"
        )
        notes.append(Diagnostic(message, hint=f"choose them with {spelt('set')}", severity="note"))
    found.notes += notes
    over = listing([called.of(axis).caption for axis in axes])
    found.description = (
        f"A plot of the loss over {over}, with {counted(steps, 'step')} of training."
    )
    return found


def _loss_words(loss: Loss) -> str:
    if loss == SQUARED:
        return "of ½(t − o)²"
    return loss.name if loss == CROSS_ENTROPY else f"of {Unicode().write(loss.formula)}"


def _lettered(name: ParameterName) -> str:
    return text.name(name.word, NUMBER).for_matplotlib


def _numbers(network: Network) -> dict[Parameter, float]:
    """Each number that has a value and that training could move."""
    values = {parameter_in(slot, value)[0]: value for slot, value in network.slots()}
    values |= {name: Symbol(name) for name in network.symbols}
    absent = absent_biases(network)
    known = {key: network.resolve(value) for key, value in values.items() if key not in absent}
    return {key: to_float(value) for key, value in known.items() if value is not None}


def _axes(network: Network, given: object, numbers: list[Parameter]) -> list[Parameter]:
    """By the names of figures, or of `--set`. By default the first two, with biases last."""
    if not numbers:
        raise error("this net has no weights", hint="name a number in a formula: param w = 2")
    if given is None:
        biases = {parameter_in(slot, v)[0] for slot, v in network.slots() if slot.source is None}
        axes = sorted(numbers, key=lambda key: key in biases)[:2]
    else:
        called, slots = Names(network), dict(network.slots())
        by_word = {names([called.of(key).word])[0]: key for key in numbers}
        axes = []
        for word in names(given):
            key = by_word[word] if word in by_word else settings.parameter(network, word)[0]
            axes.append(parameter_in(key, slots[key])[0] if isinstance(key, Slot) else key)
            if axes[-1] not in numbers:
                hint = f"choose among {listing([called.of(key).caption for key in numbers])}"
                raise error(f"'{word}' is not a number that this net learns", hint=hint)
    if len(set(axes)) != len(axes) or len(axes) not in (1, 2):
        hint = f"name one or two of the net's numbers, as {spelt('set')} calls them"
        raise error("these are not the axes of a plot", hint=hint)
    return axes


def _path(
    start: Network,
    rows: Dataset,
    options: PlotOptions,
    axes: list[Parameter],
    held: list[Parameter],
) -> tuple[Array, int]:
    """The places that training passes, and how many steps it takes."""
    given = options.training() | {"data": options.data}
    if not is_perceptron(start):  # whose rule follows no loss
        given["loss"] = options.loss
    if options.steps == 0:
        return np.array([[_numbers(start)[axis] for axis in axes]]), 0
    recipe = recipe_for(start, TrainOptions(**given))
    history = learn(start, rows, recipe._replace(frozen=recipe.frozen.union(held), keeps_path=True))
    places = [_numbers(start), *history.path, _numbers(history.network_at(history.state))]
    return np.array([[to_float(place[axis]) for axis in axes] for place in places]), history.steps


def _contours(sheet: Sheet, grid: Mesh, losses: Array, theme: Theme) -> None:
    """The levels are closer where the loss is low, so that the floor of a bowl shows."""
    if np.isnan(losses).all():
        raise error("the loss has no value here", hint=f"try another {spelt('range')}")
    low, high = np.nanmin(losses), np.nanmax(losses)
    steps = np.diff(low + (high - low) * np.linspace(0, 1, 10) ** 2)
    levels = round_levels(low, high)
    if low < high:
        places = 10 ** np.floor(np.log10(steps))
        rounded = np.round((low + steps.cumsum()) / places) * places
        bottom, top = np.floor(low / places[0]) * places[0], np.ceil(high / places[-1]) * places[-1]
        levels = sorted({bottom, *rounded[:-1].tolist(), top})
    sheet.regions, sheet.scale = grid.shaded(losses, levels, "E", theme)
    color = theme.tint(theme.positive, 0.6)
    for level in levels[1:-1]:
        sheet.add(Polyline(grid.contour(losses, level), color, width=0.5))
