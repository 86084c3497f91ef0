"""A file that opened in an earlier release opens whole, and means the same.

Each folder of `formats/` holds the specs and the docs' example nets of one version of the format.
Its `meanings.json` is what that release gave for them, by `meaning` below. Nothing in such a
folder is ever changed or made again: version 1 is commit f5277fc, and version 2 is 21ad134.
"""

import json
import random
from fractions import Fraction
from pathlib import Path

import pytest

import netlang

VERSIONS = Path(__file__).parent / "formats"
MOST_ROWS = 512
KEPT = [
    pytest.param(path.parent / file, nets, id=f"{path.parent.name}/{file}")
    for path in sorted(VERSIONS.glob("*/meanings.json"))
    for file, nets in json.loads(path.read_text("utf-8")).items()
]


def spelt(value):
    if hasattr(value, "name"):
        return f"-{value.name}" if value.negated else value.name
    return "?" if value is None else str(Fraction(value))


def spelt_formula(formula):
    if hasattr(formula, "operator"):
        operator = getattr(formula.operator, "name", formula.operator)
        return f"({operator} {' '.join(map(spelt_formula, formula.operands))})"
    return formula.name if hasattr(formula, "name") else spelt(formula)


def spelt_neuron(neuron):
    activation = neuron.activation.name if neuron.activation else "?"
    if neuron.formula is not None:
        return f"{neuron.name} = {activation}({spelt_formula(neuron.formula)})"
    terms = [f"{spelt(w)}*{s}" for s, w in zip(neuron.sources, neuron.weights, strict=True)]
    return f"{neuron.name} = {activation}({' + '.join([spelt(neuron.bias), *terms])})"


def spelt_expectation(expectation):
    row = " ".join(map(spelt, expectation.inputs)) if expectation.inputs else "every row"
    wanted = ", ".join(map(spelt_formula, expectation.formulas))
    within = "" if expectation.within is None else f" within {spelt(expectation.within)}"
    return f"{row}: {', '.join(expectation.neurons)} = {wanted}{within}"


def shape(network):
    things = (*network.layers, *network.inputs, *network.neurons)
    return {
        "title": network.title,
        "layers": [f"{layer.name} = {' '.join(layer.members)}" for layer in network.layers],
        "values": [f"{node.name}: {' '.join(map(spelt, node.values))}" for node in network.inputs],
        "params": {name: spelt(number) for name, number in network.params},
        "neurons": [spelt_neuron(neuron) for neuron in network.neurons],
        "labels": {thing.name: thing.look.label for thing in things if thing.look.label},
        "colours": {thing.name: thing.look.color for thing in things if thing.look.color},
        "expectations": [spelt_expectation(each) for each in network.expectations],
    }


def since_version_2(network):
    """Each key stands only where a net uses it, which no net of version 1 does."""
    found = {
        "reals": {node.name: str(node.reals) for node in network.inputs if node.reals},
        "delays": {delay.name: spelt(delay.start) for delay in network.delays},
        "functions": {each.name: spelt_formula(each.body) for each in network.functions},
    }
    return {key: value for key, value in found.items() if value}


def computed(net):
    """The table with its hidden neurons. Where there is none, some rows or one sequence."""
    chance = random.Random(0)
    if not (net.network.delays or net.network.real_inputs):
        table = net.table(all=True)
        rows = list(table)
        return table.columns, chance.sample(rows, MOST_ROWS) if len(rows) > MOST_ROWS else rows
    choices = [node.values or [Fraction(n, 4) for n in range(9)] for node in net.network.inputs]
    rows = [[chance.choice(values) for values in choices] for _ in range(12)]
    results = net.run(rows) if net.network.delays else map(net.run, rows)
    rows = [[*row, *outputs.values()] for row, outputs in zip(rows, results, strict=True)]
    return net.inputs + net.outputs, rows


def meaning(net):
    """Its shape; and if it runs, what it computes."""
    found = {"name": net.name, "is_sketch": net.is_sketch, **shape(net.network)}
    found |= since_version_2(net.network)
    if net.is_sketch:
        return found
    columns, rows = computed(net)
    # An exact value is kept as text, and one that passed through a curve as a float.
    cells = [[x if isinstance(x, float) else spelt(x) for x in row] for row in rows]
    return {**found, "columns": list(columns), "rows": cells}


@pytest.mark.parametrize(("path", "nets"), KEPT)
def test_an_earlier_file_means_the_same(path, nets):
    for net, kept in zip(netlang.load_all(path), nets, strict=True):
        found = meaning(net)
        assert {**found, "rows": None} == {**kept, "rows": None}
        for row, kept_row in zip(found.get("rows", []), kept.get("rows", []), strict=True):
            assert row == [x if isinstance(x, str) else pytest.approx(x, 1e-12) for x in kept_row]


def test_every_kept_file_has_its_meaning():
    files = {path for path in VERSIONS.glob("*/*/*") if path.is_file()}
    assert files == {case.values[0] for case in KEPT} != set()
