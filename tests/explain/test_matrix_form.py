"""Working in matrices: published exercises, NumPy's numbers, and the nets that do not fit."""

import json
import random
import re
import subprocess
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from conftest import needs

import netlang
from netlang.document import tree
from netlang.document.notation import ONE_HALF, Matrix, Unicode
from netlang.maths.formula import Operation

HAGAN = """net hagan {
  input p1, p2
  layer first = a1, a2 [activation=cube, bias=[1, 2]]
  output o [activation=purelin, bias=1]
  function cube(n) = n^3
  input -> first [weight=[[1, -1], [1, 0]]]
  first -> o [weight=[1, 1]]
}"""
SKIPS = """net skips {
  input M, S, G
  output C
  A = sigmoid(1 * M)
  B = sigmoid(-2 * M + 5 * S)
  C = sigmoid(3 * G - 2 * A + B)
}"""
SOFTMAX = netlang.from_layers(
    [[[0.3, -0.1], [0.2, 0.4], [-0.5, 0.6]], [[0.5, -0.3, 0.8], [-0.7, 0.2, 0.1]]],
    [[0.1, -0.2, 0.05], [0.2, -0.1]],
    ["sigmoid", "softmax"],
)
CURVES = {
    "sigmoid": lambda z: 1 / (1 + np.exp(-z)),
    "tanh": np.tanh,
    "relu": lambda z: np.maximum(z, 0),
    "linear": lambda z: z,
    "softmax": lambda z: np.exp(z) / np.exp(z).sum(axis=0),
    "log": np.log,
}


def equations(report, digits):
    blocks = (block for block in report._document(digits) if isinstance(block, tree.EquationBlock))
    return [line for block in blocks for line in block.lines]


def array(side):
    """NumPy's value of a side as it is shown. One in symbols raises a TypeError."""
    if isinstance(side, Matrix):
        return np.array(side.rows, float)
    if not isinstance(side, Operation):
        return np.array([[0.5 if side == ONE_HALF else float(side)]])
    operands = list(map(array, side.operands))
    match getattr(side.operator, "name", side.operator):
        case "+":
            return sum(operands)
        case "-":
            return -operands[0]
        case "^":
            return operands[0] ** operands[1]
        case "*" if all(operand.size > 1 for operand in operands):
            return operands[0] @ operands[1]
        case "*" | "⊙":
            return np.prod(np.broadcast_arrays(*operands), axis=0)
        case ",":
            return operands[0]
        case "sum":
            return operands[0].sum(keepdims=True)
        case "relu′":
            return operands[0] > 0
        case name:
            return CURVES[name](operands[0])


def results(report, digits=12):
    lines = equations(report, digits)
    found = (line for line in lines if is_numbers(line.steps[-1][1]))
    return {Unicode().write(line.left): array(line.steps[-1][1]).tolist() for line in found}


def test_hagan_e11_12():
    step = netlang.loads(HAGAN).grad(
        input=[-1, 1], target=[-1], loss="(t - o)^2", rate=0.5, matrix=True
    )
    found = results(step)
    assert (found["δ⁽²⁾"], found["δ⁽¹⁾"]) == ([[4]], [[12], [12]])
    assert (found["W⁽²⁾"], found["b⁽²⁾"]) == ([[3, -1]], [[-1]])
    assert (found["W⁽¹⁾"], found["b⁽¹⁾"]) == ([[7, -7], [7, -6]], [[-5], [-4]])
    assert "≈" not in str(step)


def test_tanh_throughout():
    weights, biases = [[[0.3, -0.1], [0.2, 0.4]], [[0.5, -0.3]]], [[0.1, -0.2], [0.2]]
    net = netlang.from_layers(weights, biases, "tanh")
    found = results(
        net.grad(input=[0.5, -0.2], target=[1], loss="(t - o)^2", rate=0.1, matrix=True), 7
    )
    expected = [[[0.4003769]], [[-1.0948279]], [[0.3094828]]]
    assert [found["E"], found["δ⁽²⁾"], found["b⁽²⁾"]] == expected


def test_the_equations_of_a_6_4_3_sketch(golden):
    sketch = netlang.new("6-4-3", activation="sigmoid", output_activation="softmax")
    text = sketch.grad(loss="cross-entropy", symbolic=True, matrix=True).format()
    assert "δ⁽²⁾ = y − t" in text
    assert "= (W⁽²⁾ᵀδ⁽²⁾) ⊙ a⁽¹⁾ ⊙ (1 − a⁽¹⁾)\n" in text
    golden("matrices/symbolic.txt", text)


def test_skips_missing_edges_and_no_biases(golden):
    step = netlang.loads(SKIPS).grad(input=[1, 0, 1], target=[0], rate=1, matrix=True)
    found = results(step, 8)
    assert found["W⁽¹⁾"] == [[1.04441977, 0, 0], [-2.0118604, 5, 0]]
    assert found["W⁽²,⁰⁾"] == [[0, 0, 2.88703695]]
    assert found["W⁽²⁾"] == [[-2.08258261, 0.98653447]]
    golden("matrices/skips.txt", step.format())


@pytest.mark.parametrize(("format", "ending"), [("text", "txt"), ("latex", "tex")])
def test_a_step_of_a_softmax_net(format, ending, golden):
    step = SOFTMAX.grad(
        input=[0.5, -1.2], target=[1, 0], loss="cross-entropy", rate=0.5, matrix=True
    )
    golden(f"matrices/softmax.{ending}", step.format(format))


def random_step(seed, widths=(1, 2, 3, 4), matrix=True):
    chance, numbers = random.Random(seed), np.random.default_rng(seed)
    sizes = [chance.choice(widths) for _ in range(chance.randint(2, 4))]
    curves = [chance.choice(list(CURVES)[: 5 if size > 1 else 4]) for size in sizes[1:]]
    weights = [numbers.normal(0, 2, (n, m)).round(3) for m, n in pairwise(sizes)]
    biases = [numbers.normal(0, 1, n).round(3) for n in sizes[1:]]
    x, t = numbers.normal(0, 1, sizes[0]).round(2), numbers.random(sizes[-1]).round(2)
    net = netlang.from_layers(weights, biases, curves)

    def loss():
        a = x
        for w, b, curve in zip(weights, biases, curves, strict=True):
            a = CURVES[curve](w @ a + b)
        return ((t - a) ** 2).sum() / 2

    step = net.grad(
        input=x.tolist(), target=t.tolist(), loss="squared", rate=0.25, trace=True, matrix=matrix
    )
    return step, {"W": weights, "b": biases}, loss


@pytest.mark.parametrize("seed", range(25))
def test_the_numbers_are_those_of_numpy(seed):
    step, parameters, loss = random_step(seed)
    found = results(step)
    for letter, layers in parameters.items():
        for number, values in zip("¹²³", layers, strict=False):
            slopes = np.zeros_like(values)
            for place, value in np.ndenumerate(values.copy()):
                values[place] = value + 1e-6
                above = loss()
                values[place] = value - 1e-6
                slopes[place], values[place] = (above - loss()) / 2e-6, value
            shown = np.reshape(found[f"∂E/∂{letter}⁽{number}⁾"], values.shape)
            new = np.reshape(found[f"{letter}⁽{number}⁾"], values.shape)
            assert shown == pytest.approx(slopes, abs=1e-5, rel=1e-5)
            assert new == pytest.approx(values - 0.25 * shown)


@pytest.mark.parametrize("seed", range(25))
def test_each_line_adds_up_at_the_digits_shown(seed):
    for line in equations(random_step(seed)[0], 4):
        *put_in, result = (array(side) for _, side in line.steps if is_numbers(side))
        if isinstance(line.steps[0][1], Operation):
            assert put_in or np.abs(result).min() < 1e-12  # no digits show 1 − y² at y ≈ 1
        for side in put_in:
            assert np.abs(side - result).max() <= 1.0001e-4


def is_numbers(side):
    if isinstance(side, Operation):
        return all(map(is_numbers, side.operands))
    return side == ONE_HALF or isinstance(side, Matrix | int | Decimal | Fraction)


@needs("pdflatex")
def test_steps_of_random_nets_fit_the_page(tmp_path):
    steps = [random_step(seed, (1, 3, 6, 10, 13))[0].format("latex") for seed in range(8)]
    steps += [random_step(seed, (2, 5), matrix=False)[0].format("latex") for seed in range(8)]
    start = r"\documentclass[11pt]{article}\usepackage{amsmath}\begin{document}"
    (tmp_path / "page.tex").write_text("\n".join([start, *steps, r"\end{document}"]), "utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-draftmode", "page.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace", check=True)
    assert re.findall("Overfull.*", done.stdout) == []


def test_the_gradient_of_one_output_reaches_the_inputs():
    step = SOFTMAX.grad(input=[0.5, -1.2], of="y2", matrix=True)
    assert np.ravel(results(step)["∂y₂/∂x"]) == pytest.approx([step.nodes["x1"], step.nodes["x2"]])


def test_rows_of_data_are_columns(golden):
    rows = np.arange(24).reshape(12, 2) / 10
    trace = SOFTMAX.trace_data(rows[:3])
    assert np.transpose(results(trace)["Y"]) == pytest.approx(SOFTMAX.predict(rows[:3]))
    assert json.loads(trace.format("json"))["rows"][2]["inputs"] == {"x1": 0.4, "x2": 0.5}
    golden("matrices/elided.md", SOFTMAX.trace_data(rows).format("markdown"))
    with pytest.raises(netlang.NetlangError, match="1,000 rows"):
        SOFTMAX.trace_data(np.zeros((1001, 2)))


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("output y\ny = x * x", "'y' is a formula"),
        ("output h, y\nh = relu(x)\ny = tanh(x)", "differ in activation"),
        ("output y\nparam w = 2\nh = tanh(w * x)\ny = tanh(w * h)", "'w' is shared"),
        ("output h, y\nh = tanh(x)\ny = tanh(h)", "not that of one whole layer"),
    ],
)
def test_a_net_that_does_not_fit_is_refused_at_the_place(body, reason):
    net = netlang.loads(f"net n {{\ninput x\n{body}\n}}")
    with pytest.raises(netlang.NetlangError, match=reason) as caught:
        str(net.grad(input=[1], target=[0] * len(net.outputs), matrix=True))
    assert caught.value.diagnostics[0].span is not None


def test_to_layers_is_the_inverse_of_from_layers():
    given = [[[0.1, Fraction(1, 3)], [2, 0]], [[1, -1]]], [[0.5, 0], [-1]], ["relu", "step"]
    assert netlang.from_layers(*given).to_layers() == given
    assert netlang.from_layers(given[0], None, "tanh").to_layers().biases is None
    assert netlang.from_layers(*SOFTMAX.to_layers()) == SOFTMAX
    for text, reason in [(SKIPS, "skips a layer"), (HAGAN, "of this net's own")]:
        with pytest.raises(netlang.NetlangError, match=reason):
            netlang.loads(text).to_layers()


def test_on_the_command_line_and_in_a_block(netlang_cli, saved):
    data = saved("x1,x2\n0,0\n0,1\n1,0\n1,1\n", "rows.csv")
    printed = netlang_cli(
        "run", "specs/xor_gates.net", "--trace", "--matrix", "--data", data
    ).stdout
    assert printed.endswith("= [0  1  1  0]\n")
    net = netlang.load("specs/xor_gates.net").convert()
    block = f"```netlang\n//| show: trace\n//| matrix: true\n//| data: rows.csv\n{net}```\n"
    netlang_cli("notes", saved(block, "notes.md"), "-o", data.with_name("built.md"))
    assert r"{rrrr} 0 & 1 & 1 & 0 \end{array}" in data.with_name("built.md").read_text("utf-8")
    refusal = netlang_cli("run", "specs/xor_gates.net", "--trace", "--data", data, status=2)
    assert "add --matrix" in refusal.stderr
