"""What the live page shows of a net, for the inputs and the sliders as the viewer has set them."""

import math
from collections.abc import Callable
from typing import Any

from netlang.api.net import Net
from netlang.batch.grid import row_count
from netlang.errors import NetlangError
from netlang.ir.names import Names
from netlang.maths.numbers import negative, places, spell, to_float
from netlang.solver.unknowns import parameters
from netlang.training.recipe import started
from netlang.write import spelling

MOST_SLIDERS, MOST_INPUTS = 60, 32
MOST_TABLE_ROWS, MOST_CHECKED_ROWS = 64, 2**16
MOST_TRACED = 40  # neurons


class Lesson:
    """`looks` are options for `draw`."""

    def __init__(self, net: Net, looks: dict[str, Any]) -> None:
        network = net.network
        self.can_run = not network.generic and all(n.activation for n in network.neurons)
        self.net = Net(started(network, 0, is_exact=True)) if self.can_run else net
        self.looks, self.remarks = looks, [str(warning) for warning in net.warnings]
        if net.is_sketch and self.can_run:
            self.remarks.append("The numbers that the file leaves open start at random values.")

    def controls(self) -> dict[str, Any]:
        network = self.net.network
        inputs = [
            {"name": node.name, "values": list(map(spell, node.values)), "group": node.onehot}
            for node in (
                network.inputs if self.can_run and len(network.inputs) <= MOST_INPUTS else ()
            )
        ]
        numbers = parameters(network) if self.can_run else {}
        numbers = numbers if len(numbers) <= MOST_SLIDERS else {}
        largest = min(1e15, max([1.0, *(abs(to_float(number)) for number in numbers.values())]))
        step = 10.0 ** -min(2, max([largest <= 10, *map(places, numbers.values())]))
        sliders, names = [], Names(network)
        for key, number in numbers.items():
            name = names.of(key)
            value = spell(number if name.sign > 0 else negative(number))
            sliders.append(
                {
                    "name": name.place,
                    "label": name.caption,
                    "value": value,
                    "reach": math.ceil(2 * largest),
                    "step": step,
                }
            )
        title = network.title or network.name
        return {
            "theme": self.looks["theme"],
            "title": title,
            "inputs": inputs,
            "sliders": sliders,
            "remarks": self.remarks,
        }

    def view(self, row: dict[str, str], moved: dict[str, str]) -> dict[str, Any]:
        net = self.net.set(moved)
        network, given = net.network, row or None
        figure = net.draw(input=given, **self.looks)
        spots = [
            {"name": shape.name, "box": [*shape.centre, shape.width, shape.height]}
            for shape in figure.scene.shapes
            if shape.name in row
        ]
        view = {"diagram": figure.format("svg"), "spots": spots}
        view["source"] = net.convert() if len(network.index) <= 2000 else ""
        if not self.can_run:
            return view
        rows = row_count(network)
        fixed = {name: row[name] for name in network.input_names[2:] if name in row}
        panels: dict[str, Callable[[], Any]] = {
            "plot": lambda: (
                given
                and rows <= MOST_CHECKED_ROWS
                and net.plot(at=fixed, theme=self.looks["theme"]).format("svg")
            ),
            "table": lambda: (
                rows <= MOST_TABLE_ROWS and net.table(all=len(network.neurons) <= 8).html()
            ),
            "trace": lambda: (
                given and len(network.neurons) <= MOST_TRACED and net.trace(row).html()
            ),
            "expectations": lambda: rows <= MOST_CHECKED_ROWS and _verdicts(net),
        }
        for name, make in panels.items():
            try:
                view[name] = make() or ""
            except NetlangError as fault:  # one panel's trouble should not blank the others
                view["trouble"] = str(fault)
        return view


def _verdicts(net: Net) -> list[dict[str, Any]]:
    return [
        {"text": spelling.expectation(v.expectation), "failed": v.failed, "rows": v.rows}
        for v in net.check().verdicts
    ]
