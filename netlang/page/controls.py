"""The page's inputs and sliders, and which of its panels suit a net."""

import math
from collections.abc import Iterable

from netlang.claims.samples import allows, usual_ends
from netlang.document.numbers import bracketed, typeset
from netlang.engine.forward import Machine
from netlang.errors import NetlangError, counted, listing
from netlang.formats.data.samples import SAMPLES, points
from netlang.ir.lowering import before_activation
from netlang.ir.network import Neuron, Slot, row_count
from netlang.ir.words import one_line
from netlang.maths.formula import parts
from netlang.maths.numbers import Number, spell, to_float
from netlang.page.lesson import MOST_ENTRIES, Lesson, Trial, as_text, reason
from netlang.page.panels import terms
from netlang.page.protocol import Controls, Grid, Input, Panel, Point, Scale, Slider, Value, Values
from netlang.page.resizing import MOST_LAYERS, MOST_NEURONS, hidden_sizes

MOST_SLIDERS, MOST_INPUTS = 200, 64
SHORT_TABLE, NARROW_TABLE, SHORT_TRACE = 16, 10, 40  # rows; inputs and outputs; terms
FEWEST_STOPS = 32  # and at most five times as many
FARTHEST = 1e100


def controls(lesson: Lesson) -> Controls:
    network, data = lesson.network, data_sets(lesson)
    has_text = not lesson.obstacle and not _has_input_controls(lesson)
    return {
        "title": one_line(network.title or network.name),
        "inputs": _inputs(lesson),
        "row_text": as_text(lesson.first_rows) if has_text else "",
        "sliders": _sliders(lesson),
        "grids": _grids(lesson),
        "suited": _suited(lesson),
        "neurons": [neuron.name for neuron in network.neurons[-MOST_SLIDERS:]],
        "data": data,
        "pictures": {name: _picture(name) for name in data if name in SAMPLES},
        "hidden": hidden_sizes(lesson.written) if data else None,
        "most_layers": MOST_LAYERS,
        "most_neurons": MOST_NEURONS,
        "remarks": _remarks(lesson),
    }


def values(trial: Trial) -> Values:
    row = {}
    if _has_input_controls(trial.lesson):
        row = dict(zip(trial.lesson.input_names, map(_value, trial.rows[0]), strict=True))
    try:
        trial.require_running()
        if trial.network.has_arrays:
            outputs = _outputs_of_arrays(trial)
        else:
            outputs = "; ".join(str(trial.run()).splitlines())
    except NetlangError as fault:
        outputs = reason(fault)
    moved = {name: _value(number) for name, number in trial.moved.items()}
    return {"row": row, "set": moved, "faults": trial.faults, "outputs": outputs}


def _outputs_of_arrays(trial: Trial) -> str:
    machine, steps = Machine(trial.network), []
    for step, row in enumerate(trial.rows, 1):
        found = machine.step(row).outputs
        line = "; ".join(f"{name} = {typeset(bracketed(x, 4))}" for name, x in found.items())
        steps.append(f"step {step}: {line}" if trial.network.delays else line)
    return "; ".join(steps)


def _picture(name: str) -> list[list[Point]]:
    found = points(name)
    xs, ys = [point.real for point in found], [point.imag for point in found]
    low, size = complex(min(xs), min(ys)), complex(max(xs) - min(xs), max(ys) - min(ys))
    shifted = (point - low for point in found)
    places = [[round(x.real / size.real, 2), round(x.imag / size.imag, 2)] for x in shifted]
    return [places[0::4], places[1::4]]


def data_sets(lesson: Lesson) -> list[str]:
    """A toy set has points in the plane, each of one of two classes."""
    network = lesson.network
    if lesson.obstacle:
        return []
    if network.has_arrays:
        can_learn = lesson.arrays and any(each.inputs for each in network.expectations)
        return ["expectations"] if can_learn else []
    found = ["expectations"] if network.expectations else []
    is_in_plane = len(network.inputs) == 2 and not network.delays and not network.onehot_groups
    if is_in_plane and len(network.outputs) == 1:
        found += SAMPLES
    return found


def scale(low: float, high: float) -> Scale:
    """With a round step that divides every round number above it: 0.05, 0.1, 0.5 or 1."""
    most = max(high - low, 1e-100) / FEWEST_STOPS
    power = math.floor(math.log10(most))
    step = float(f"5e{power}") if most >= 5 * 10.0**power else float(f"1e{power}")
    first, last = math.floor(round(low / step, 6)), math.ceil(round(high / step, 6))
    return {"min": float(f"{first * step:.15g}"), "max": float(f"{last * step:.15g}"), "step": step}


def _around_zero(numbers: Iterable[Number]) -> Scale:
    """With room to double the largest, and a step of 0.05 where none is above 2."""
    reach = max([2.0, *(2 * abs(_position(number)) for number in numbers)])
    found = scale(-reach, reach)
    if reach <= 4:
        return {"min": -math.ceil(reach), "max": math.ceil(reach), "step": 0.05}
    if reach <= 200:  # the keys then meet each whole number, and a drag takes longer strides
        found["step"] = min(found["step"], 1)
    return found


def _position(number: Number) -> float:
    return max(-FARTHEST, min(to_float(number), FARTHEST))


def _value(number: Number) -> Value:
    return {"text": spell(number), "position": _position(number)}


def _has_input_controls(lesson: Lesson) -> bool:
    network = lesson.network
    most = MOST_ENTRIES if network.has_arrays else MOST_INPUTS
    return not lesson.obstacle and not network.delays and len(lesson.input_names) <= most


def _inputs(lesson: Lesson) -> list[Input]:
    if not _has_input_controls(lesson):
        return []
    network, found = lesson.network, list[Input]()
    starts = dict(zip(lesson.input_names, lesson.first_rows[0], strict=True))
    for node in (node for node in network.inputs if not node.shape):
        start = starts[node.name]
        ends = usual_ends(network, node.reals) if node.reals else node.values
        places = list(map(_position, (start, *ends)))
        is_listed = start in node.values and not node.reals
        span = scale(min(places), max(places) if len(set(places)) > 1 else places[0] + 1)
        if not node.reals and not min(ends) <= start <= max(ends):
            span = _around_zero([*ends, *lesson.first_rows[0]])
        found.append(
            {
                "name": node.name,
                "start": spell(start),
                "values": list(map(spell, node.values)) if is_listed else [],
                "group": list(node.onehot),
                "scale": span,
            }
        )
    return found


def _grids(lesson: Lesson) -> list[Grid]:
    network, names = lesson.network, list(lesson.arrays)
    starts = lesson.shown(network) if names else {}
    if _has_input_controls(lesson):
        names[:0] = (node.name for node in network.inputs if node.shape)
        starts.update(zip(lesson.input_names, lesson.first_rows[0], strict=True))
    found: list[Grid] = []
    for name in names:
        rows, columns = (1, *network.shapes[name])[-2:]
        entries = network.entries_of([name])
        found.append(
            {
                "name": name,
                "is_input": name in network.input_names,
                "rows": int(rows),
                "columns": int(columns),
                "entries": [{"name": entry, "start": spell(starts[entry])} for entry in entries],
            }
        )
    return found


def _sliders(lesson: Lesson) -> list[Slider]:
    """All have one scale, so that their positions can be compared."""
    if lesson.obstacle or len(lesson.numbers) > MOST_SLIDERS:
        return []
    starts = lesson.shown(lesson.network)
    shared = _around_zero(starts.values())
    return [
        {
            "name": place,
            "symbol": number.name.word,
            "group": number.key.neuron if isinstance(number.key, Slot) else "",
            "start": spell(starts[place]),
            "position": _position(starts[place]),
            "scale": shared,
        }
        for place, number in lesson.numbers.items()
    ]


def _suited(lesson: Lesson) -> list[Panel]:
    network, found = lesson.network, list[Panel](["figure"])
    if lesson.obstacle:
        return found
    if network.has_arrays:
        return [*found, "checks"] if network.expectations else found
    if len(network.inputs) <= 2 and not network.delays and not network.onehot_groups:
        found.append("plot")
    has_few_rows = not network.real_inputs and row_count(network) <= SHORT_TABLE
    is_narrow = len(network.inputs) + len(network.outputs) <= NARROW_TABLE
    has_first_row = all(map(allows, network.inputs, lesson.first_rows[0]))
    if network.delays or (has_few_rows and is_narrow and has_first_row):
        found.append("table")
    if network.expectations:
        found.append("checks")
    if terms(network) * len(lesson.first_rows) <= SHORT_TRACE:
        found.append("trace")
    return found


def _remarks(lesson: Lesson) -> list[str]:
    network, found = lesson.network, []
    if lesson.obstacle:
        return [f"This net can be drawn, but not run. {reason(lesson.obstacle)}"]
    if lesson.written.is_sketch:
        found.append("The numbers that the file leaves open start at random values.")
    if network.delays:
        found.append("This net has a memory, so it takes a sequence. Put ';' between its steps.")
    elif not _has_input_controls(lesson):
        found.append(
            f"{counted(len(lesson.input_names), 'input')} are too many for a control each."
            " Type or paste a whole row, with commas between its values."
        )
    if len(lesson.numbers) > MOST_SLIDERS:
        found.append(
            f"{counted(len(lesson.numbers), 'number')} are too many for a slider each."
            " Change them in the source."
        )
    if network.arrays and not lesson.arrays:
        found.append("Its arrays of weights are too large for a grid each.")
    literal = [neuron.name for neuron in network.neurons if _has_literals(neuron)]
    if literal and not network.has_arrays:
        found.append(
            f"A number in the formula of {listing(literal, last='or')} gets a slider"
            " once it has a name, as in: param c = 1"
        )
    return found


def _has_literals(neuron: Neuron) -> bool:
    return any(isinstance(x, Number) for total in before_activation(neuron) for x in parts(total))
