"""Hebb's rule, the multiclass perceptron, and the working of momentum, Adam and weight decay."""

import csv
import io
import math
import random
from fractions import Fraction

import pytest
from conftest import needs, typeset

import netlang
from netlang.errors import NetlangError

BIPOLAR_AND = """net and {
  input x1, x2 [values=[-1, 1]]
  output y [activation=sign]
  input -> y
  expect y = x1 and x2
}"""
MEMORY = """net memory {
  input x1, x2
  output y1, y2 [activation=linear, bias=[]]
  input -> output
  expect 1, 0 -> 1/3, -2
  expect 0, 1 -> 0.5, 0
}"""
CLASSES = """net classes {
  input x1, x2, x3
  output y1, y2, y3 [activation=argmax]
  input -> output [weight=[[-2, 2, 1], [0, 3, 4], [1, 4, -2]]]
  expect -2, 3, 1 -> 0, 0, 1
}"""
GRADIENT_OF_4 = "net n { input x; output y [activation=linear]; x -> y [weight=1]; expect 2 -> 0 }"
SIGMOID = """net n {
  input x; output y [activation=sigmoid, threshold=0.25]; x -> y [weight=0.5]; expect 2 -> 0
}"""
LESSONS = {
    "hebb": (BIPOLAR_AND, "--update hebb"),
    "memory": (MEMORY, "--update hebb"),
    "multiclass": (CLASSES, ""),
    "adam": (GRADIENT_OF_4, "--optimizer adam --rate 0.1 --betas 0.9,0.999 --steps 2"),
    "momentum": (SIGMOID, "--momentum 0.9 --decay 0.1 --rate 0.5 --steps 2"),
}


def weights(net):
    return [[net.get(f"{y}.{x}") for x in net.inputs] for y in net.outputs]


def table(result):
    return list(csv.DictReader(io.StringIO(result.format("csv"))))


def test_hebb_on_bipolar_and():
    result = netlang.loads(BIPOLAR_AND).train(update="hebb")
    assert (weights(result.net), result.net.get("y.bias"), result.epochs) == ([[2, 2]], -2, 1)


def test_hebb_adds_outer_products_from_where_it_starts():
    once = netlang.loads(MEMORY).train(update="hebb").net
    assert weights(once) == [[Fraction(1, 3), 0.5], [-2, 0]]
    again = once.train(update="hebb", rate=0.5, epochs=2, freeze="y2").net
    assert weights(again) == [[Fraction(2, 3), 1], [-2, 0]]


def test_hebb_says_when_it_has_not_learnt(netlang_cli, saved):
    path = saved(BIPOLAR_AND.replace("x1 and", "x1 xor"))
    assert "do not hold" in netlang_cli("train", path, "--update", "hebb").stderr


def test_the_multiclass_step():
    result = netlang.loads(CLASSES).train(steps=1, trace=True)
    assert [table(result)[-1][f"score y{i}"] for i in (1, 2, 3)] == ["11", "13", "8"]
    assert weights(result.net) == [[-2, 2, 1], [2, 0, 3], [-1, 7, -1]]


@pytest.mark.parametrize("seed", range(5))
def test_multiclass_on_data_against_a_plain_loop(seed):
    dice = random.Random(seed)
    rows = [[dice.randint(-3, 3) for _ in range(2)] for _ in range(12)]
    classes = [0, 1, 2] * 4
    w = [[0, 0, 0] for _ in range(3)]
    for row, target in list(zip(rows, classes, strict=True)) * 3:
        x = [*row, 1]
        scores = [sum(a * b for a, b in zip(own, x, strict=True)) for own in w]
        chosen = scores.index(max(scores))
        for i in range(3):
            w[target][i] += x[i]
            w[chosen][i] -= x[i]
    net = netlang.loads("""net n {
      input x1, x2; output y1, y2, y3 [activation=argmax, bias=0]; input -> output [weight=0]
    }""")
    trained = net.train(data=(rows, classes), epochs=3, rate=1, shuffle=False).net
    assert weights(trained) == [own[:2] for own in w]
    assert [trained.get(f"{y}.bias") for y in net.outputs] == [own[2] for own in w]


@pytest.mark.parametrize("rule, is_separable", [("and", True), ("xor", False)])
def test_multiclass_stops(rule, is_separable):
    result = netlang.loads(f"""net n {{
      input x1, x2; output y1, y2 [activation=argmax]; input -> output; expect y2 = x1 {rule} x2
    }}""").train()
    assert bool(result) == bool(result.net.check()) == is_separable
    assert is_separable or "no weights separate" in result.notes()[-1].message


@pytest.mark.parametrize(
    "text, options, message",
    [
        (CLASSES.replace("0, 0, 1", "0, 1, 1"), {}, "do not name one"),
        (CLASSES, {"momentum": 0.5}, "has no momentum"),
        (CLASSES, {"update": "hebb"}, "not for argmax"),
        (SIGMOID, {"update": "hebb"}, "not for sigmoid"),
        (CLASSES.replace("input ->", "h = x1 * x2; {h x2 x3} ->"), {}, "one layer"),
    ],
)
def test_refusals(text, options, message):
    with pytest.raises(NetlangError, match=message):
        netlang.loads(text).train(**options)


def facts(result, step, number):
    rows = (row for row in table(result) if (row["step"], row["of"]) == (str(step), number))
    return {row["quantity"]: float(row["value"]) for row in rows}


def test_the_worked_adam_step():
    net = netlang.loads(GRADIENT_OF_4)
    found = facts(net.train(optimizer="adam", rate=0.1, steps=1, trace=True), 1, "y.x")
    assert (found["gradient"], found["m"], found["v"]) == (4, 0.4, 0.016)
    assert found["new"] - found["old"] == pytest.approx(-0.1)


@pytest.mark.parametrize("options", [{"optimizer": "adam"}, {"momentum": 0.8}])
def test_the_working_against_a_plain_loop(options):
    result = netlang.loads(SIGMOID).train(rate=0.3, decay=0.1, steps=5, trace=True, **options)
    states = {"y.x": {"new": 0.5, "m": 0, "v": 0}, "y.threshold": {"new": 0.25, "m": 0, "v": 0}}
    for k in range(1, 6):
        y = 1 / (1 + math.exp(states["y.threshold"]["new"] - 2 * states["y.x"]["new"]))
        for (name, s), x in zip(states.items(), (2, -1), strict=True):
            s["old"], s["gradient"] = s["new"], y * y * (1 - y) * x
            g = s["decayed"] = s["gradient"] + 0.1 * s["old"]
            if "momentum" in options:
                s["step"] = 0.3 * g
                s["v"] = s["step"] + 0.8 * s["v"]
                s["new"] -= s["v"]
            else:
                s["m"], s["v"] = 0.9 * s["m"] + 0.1 * g, 0.999 * s["v"] + 0.001 * g * g
                s["m_hat"], s["v_hat"] = s["m"] / (1 - 0.9**k), s["v"] / (1 - 0.999**k)
                s["step"] = 0.3 * s["m_hat"] / (math.sqrt(s["v_hat"]) + 1e-8)
                s["new"] -= s["step"]
            assert {"m": 0} | facts(result, k, name) == pytest.approx(s, rel=1e-9)


@pytest.mark.parametrize("name", LESSONS)
def test_goldens(name, netlang_cli, saved, golden):
    text, options = LESSONS[name]
    for format, ending in {"text": "txt", "markdown": "md", "latex": "tex", "csv": "csv"}.items():
        result = netlang_cli("train", saved(text), *options.split(), "--trace", "--format", format)
        golden(f"rules/{name}.{ending}", result.stdout)


@needs("pdflatex", "pdftotext")
def test_the_latex_compiles(netlang_cli, saved, tmp_path):
    pages = [
        netlang_cli("train", saved(text), *options.split(), "--trace", "--format", "latex").stdout
        for text, options in LESSONS.values()
    ]
    assert "0.016" in typeset("\n".join(pages), tmp_path)
