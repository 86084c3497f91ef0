"""Formula nodes in figures, and in DOT out and back."""

import random
import subprocess

import pytest
from conftest import needs, typeset
from figures.diagram.test_layout import assert_tidy, weights_written

import netlang
from netlang.errors import NetlangError

GRAPH = "net graph { input x, y, z; output f; q = x + y; f = q * z }"
SHAPES = ["A + B", "A * B", "A - B", "A / (1 + B^2)", "max(A, B)", "exp(-A^2)", "w * A", "-A"]
SHAPES += ["A^2", "A * A", "cube(A)", "cube(2A + 1)", "tanh(A)", "relu(A * B + v)", "A > B"]
SHAPES += ["linear(2A - 1)", "mean(A, B)", "if(A == B, w, A) + sin(v * B) + cos(w * A) + 0.125 * B"]
SHAPES += ["leaky_relu(A * B) [slope=0.2]", "linear(relu(A * B))", "A xor B"]
OWN = "param w = 0.5, v = -2; function cube(n) = n^3; function mean(a, b) = (a + b) / 2"


def random_graph(seed):
    dice, names, lines = random.Random(seed), ["x1", "x2", '"an input"'], []
    unused = set(names)
    for i in range(dice.randint(1, 7)):
        (a, b), shape = dice.sample(names, 2), dice.choice(SHAPES)
        unused -= {name for name, mark in ((a, "A"), (b, "B")) if mark in shape}
        lines.append(f"n{i} = {shape.replace('A', f'({a})').replace('B', b)}")
        names.append(f"n{i}")
        unused.add(f"n{i}")
    lines.append(f"y = {' + '.join(sorted(unused))} + w * v")
    body = "\n".join(lines)
    return netlang.loads(f'net n {{ input x1, x2, "an input"; output y; {OWN}\n{body}\n}}'), dice


def words(text, **options):
    return [label.text.source for label in netlang.loads(text).draw(**options).scene.labels]


@pytest.mark.parametrize("style", ["layers", "perceptron"])
def test_a_graph_shows_operators_names_and_values_but_no_weights(style):
    shown = words(GRAPH, input=[-2, 5, -4], style=style)
    assert shown == ["x", "−2", "y", "5", "z", "−4", "+", "3", "q", "×", "−12", "f"]
    assert weights_written(netlang.loads(GRAPH).draw(style=style).scene) == 0


@pytest.mark.parametrize(
    "formula, wanted",
    [
        ("b - a", ["−", "y = b − a"]),
        ("b / a", ["÷", "y = b / a"]),
        ("a^b", ["a^b", "y"]),
        ("max(a, b)", ["max", "y"]),
        ("max(a, b, 0)", ["max", "y = max(a, b, 0)"]),
        ("relu(a * b)", ["relu(a·b)", "y"]),
        ("(a - w)^2 + b; param w = 3", ["(a − w)² + b", "y", "w = 3"]),
        ("f(a, b); function f(p, q) = p^2 - q", ["f", "y = f(a, b)", "f(p, q) = p² − q"]),
    ],
)
def test_what_a_node_says(formula, wanted):
    assert words(f"net n {{ input a, b; output y; y = {formula} }}")[2:] == wanted


@pytest.mark.parametrize("format", ["svg", "dot"])
def test_an_exercise_hides_named_numbers(format):
    net = netlang.loads("net n { input x; output y; param w = 777; y = w * x^2 }")
    assert "777" in net.draw().format(format)
    assert "777" not in net.draw(show_weights="name").format(format)
    assert netlang.loads(net.draw(show_weights="name").format("dot")).is_sketch


@pytest.mark.parametrize("seed", range(40))
def test_random_graphs_are_tidy_and_read_back_from_dot(seed):
    net, dice = random_graph(seed)
    figure = net.draw(
        style=dice.choice(["layers", "perceptron"]),
        direction=dice.choice(["right", "down", "left", "up"]),
        show_bias=dice.choice([None, "label", "node"]),
        input=dice.choice([None, [0.3, -0.7, 0.1]]),
    )
    assert_tidy(figure.scene)
    assert netlang.loads(figure.format("dot")) == net


@pytest.mark.parametrize(
    "body",
    [
        "output y1, y2; y1, y2 = softmax(a * b, 2a + 1)",
        "output y; edge [color=red]; y = a * b",
        "output y; param w, v = 1; y = w * a * b + v",
        "output y; param w = 2; k = w^2; y = k * a * b",
        "output y; c = exp(a); exp = a - b; y = max(c, exp)",
    ],
)
def test_odd_graphs_read_back_from_dot(body):
    net = netlang.loads(f"net n {{ input a, b; {body} }}")
    assert_tidy(net.draw().scene)
    assert netlang.loads(net.draw().format("dot")) == net


def test_an_edited_label_changes_the_net():
    dot = netlang.loads(GRAPH).draw().format("dot")
    assert netlang.loads(dot.replace(r"\n+", r"\nmax")).run([2, 5, 3]) == {"f": 15}
    with pytest.raises(NetlangError, match="disagree about 'y'"):
        netlang.loads(dot.replace(r"\n+", r"\nx^2"))
    with pytest.raises(NetlangError, match="has no weight"):
        netlang.loads(dot.replace("x -> q", "x -> q [label=2]"))


@needs("pdflatex", "pdftotext", "dot")
def test_tex_and_graphviz_take_them(tmp_path):
    figures = [random_graph(seed)[0].draw() for seed in range(8)]
    assert "cube" in typeset("\n\n".join(figure.format("tex") for figure in figures), tmp_path)
    dots = "".join(figure.format("dot") for figure in figures)
    made = subprocess.run(["dot", "-Tsvg"], input=dots.encode(), capture_output=True)
    assert (made.returncode, made.stderr) == (0, b"")


def test_a_long_formula_breaks_between_its_terms_and_stays_mathematics():
    terms = " + ".join(f"{n}*x*z^{n}" for n in range(2, 12))
    tikz = netlang.loads(f"net n {{ input x, z; output y; y = {terms} }}").draw().format("tex")
    assert tikz.count("${}+ ") == 1 and r"\ensuremath" not in tikz


def test_no_note_misses_the_weights_of_formulas_which_have_none():
    product = "*".join(f"x{i}" for i in range(1, 15))
    net = netlang.loads(f"net n {{ input x1..x14; output y, z; y = {product}; z = 2*{product} }}")
    assert not any("weights" in note.message for note in net.draw().notes())
