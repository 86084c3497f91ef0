"""What the live page shows of a net, for the inputs and the sliders as the viewer has set them."""

import math
from typing import Any

from netlang.api.net import Net
from netlang.batch.check import check
from netlang.batch.grid import row_count
from netlang.batch.program import Program
from netlang.errors import NetlangError
from netlang.interpreter.check import Verdict
from netlang.ir.names import Names
from netlang.ir.network import Input, Network
from netlang.maths.numbers import negative, places, spell, to_float
from netlang.options.drawing import StyleOptions
from netlang.prover.samples import usual_ends
from netlang.solver.unknowns import parameters
from netlang.training.recipe import started
from netlang.write import spelling

MOST_SLIDERS, MOST_INPUTS = 60, 32
MOST_TABLE_ROWS, MOST_CHECKED_ROWS = 64, 2**16
MOST_TRACED, MOST_TABULATED, MOST_WRITTEN = 40, 8, 2000  # neurons
PROOF_SECONDS = 2


class Lesson:
    def __init__(self, net: Net, style: StyleOptions) -> None:
        network = net.network
        self.can_run = not network.generic and all(n.activation for n in network.neurons)
        self.net = Net(started(network, 0, is_exact=True)) if self.can_run else net
        self._style = StyleOptions.among(vars(style))
        self.remarks = [str(warning) for warning in net.warnings]
        if net.is_sketch and self.can_run:
            self.remarks.append("The numbers that the file leaves open start at random values.")

    def controls(self) -> dict[str, Any]:
        network = self.net.network
        has_inputs = self.can_run and len(network.inputs) <= MOST_INPUTS
        return {
            "theme": self._style.theme,
            "title": network.title or network.name,
            "inputs": [_switch(network, node) for node in network.inputs] if has_inputs else [],
            "sliders": _sliders(network) if self.can_run else [],
            "remarks": self.remarks,
        }

    def view(self, row: dict[str, str], moved: dict[str, str]) -> dict[str, Any]:
        net = self.net.set(moved)
        figure = net.draw(input=row or None, **vars(self._style))
        spots = [
            {"name": shape.key.node, "box": [*shape.centre, shape.width, shape.height]}
            for shape in figure.scene.shapes
            if shape.key.node in row
        ]
        view: dict[str, Any] = {"diagram": figure.format("svg"), "spots": spots}
        view["source"] = net.convert() if len(net.network.index) <= MOST_WRITTEN else ""
        if self.can_run:
            for name in ("plot", "table", "trace", "expectations"):
                try:
                    view[name] = self._panel(name, net, row)
                except NetlangError as fault:  # one panel's trouble should not blank the others
                    view["trouble"] = str(fault)
        return view

    def _panel(self, name: str, net: Net, row: dict[str, str]) -> object:
        """Empty where the net is too large for it."""
        is_real, neurons = bool(net.network.real_inputs), len(net.network.neurons)
        rows = 0 if is_real else row_count(net.network)
        if name == "plot" and row and rows <= MOST_CHECKED_ROWS:
            fixed = {input: row[input] for input in net.inputs[2:] if input in row}
            return net.plot(at=fixed, theme=self._style.theme).format("svg")
        if name == "table" and not is_real and rows <= MOST_TABLE_ROWS:
            return net.table(all=neurons <= MOST_TABULATED).html()
        if name == "trace" and row and neurons <= MOST_TRACED:
            return net.trace(row).html()
        if name == "expectations" and rows <= MOST_CHECKED_ROWS:
            return _verdicts(net) or ""
        return ""


def _switch(network: Network, node: Input) -> dict[str, Any]:
    if node.reals:
        low, high = map(to_float, usual_ends(network, node.reals))
        step = 10.0 ** math.floor(math.log10((high - low) / 40))
        start = spell(node.reals.ends[0]) if node.reals.ends else "0"
        scale = {"min": low, "max": high, "step": step}
        return {"name": node.name, "values": [start], "group": (), "scale": scale}
    return {"name": node.name, "values": list(map(spell, node.values)), "group": node.onehot}


def _sliders(network: Network) -> list[dict[str, Any]]:
    numbers = parameters(network)
    if len(numbers) > MOST_SLIDERS:
        return []
    largest = min(1e15, max([1.0, *(abs(to_float(number)) for number in numbers.values())]))
    decimals = max([1 if largest <= 10 else 0, *map(places, numbers.values())])
    scale = {"reach": math.ceil(2 * largest), "step": 10.0 ** -min(2, decimals)}
    sliders, names = [], Names(network)
    for key, number in numbers.items():
        name = names.of(key)
        value = spell(number if name.sign > 0 else negative(number))
        sliders.append({"name": name.place, "label": name.caption, "value": value, **scale})
    return sliders


def _verdicts(net: Net) -> list[dict[str, Any]]:
    return [
        {"text": spelling.expectation(v.expectation), "failed": v.failed, "rows": v.rows}
        | _about_reals(v)
        for v in check(Program(net.network), PROOF_SECONDS)
    ]


def _about_reals(verdict: Verdict) -> dict[str, str]:
    if verdict.doubt:
        return {"doubt": verdict.doubt.reason}
    if verdict.failed and not verdict.rows:
        found = verdict.failures[0].evaluation
        inputs = (f"{name} = {found.values[name]}" for name in found.network.input_names)
        return {"point": ", ".join(inputs)}
    return {}
