"""A box for each layer, and one label for all the edges of a gap."""

import itertools
import subprocess

import pytest
from conftest import SPECS, needs, typeset

import netlang
from netlang.errors import NetlangError

MAZUR = netlang.load(SPECS / "mazur.net")
SKIPS = netlang.loads("""net skips {
  input x0..xn
  layer first = h1..hm [activation=relu, color=purple, label="features"]
  layer second = g1..g3 [activation=tanh, bias=[]]
  output y1, y2 [activation=softmax]
  input -> first -> second -> output
  input -> second
  first -> output [label="S", color=teal]
}""")


def net(body):
    return netlang.loads(f"net n {{ {body} }}")


def words(figure, kind=None):
    labels = figure.scene.labels
    return [label.text.source for label in labels if kind in (None, label.key.kind)]


def test_a_box_has_its_size_and_activation_and_an_arrow_its_shapes():
    figure = netlang.load(SPECS / "alvinn.net").draw(style="blocks")
    boxes = "x, 960 inputs, a⁽¹⁾, 4 neurons, sigmoid, y, 30 neurons, sigmoid"
    assert ", ".join(words(figure, "layer")) == boxes
    assert words(figure, "matrix") == ["W⁽¹⁾: 4 × 960", "b⁽¹⁾: 4", "W⁽²⁾: 30 × 4", "b⁽²⁾: 30"]
    assert words(figure, "caption") == ["30 × 32 image", "hidden", "steering"]
    assert "The layer a⁽¹⁾: 4 neurons; sigmoid; W⁽¹⁾: 4 × 960; b⁽¹⁾: 4." in figure.description


def test_skips_generic_sizes_and_a_layer_with_no_biases():
    figure = SKIPS.draw(style="blocks")
    assert words(figure, "matrix") == [
        "W⁽¹⁾: m × (n + 1)\nb⁽¹⁾: m",
        "W⁽²⁾: 3 × m",
        "W⁽²,⁰⁾: 3 × (n + 1)",
        "W⁽³⁾: 2 × 3\nb⁽³⁾: 2",
        "S: 2 × m",
    ]
    assert all(label.on_edge for label in figure.scene.labels if label.key.kind == "matrix")
    assert "W⁽²,⁰⁾x" in str(SKIPS.describe(matrix=True))
    assert "#800080" in [shape.stroke for shape in figure.scene.shapes]
    assert [arrow.color for arrow in figure.scene.arrows].count("#008080") == 1


@pytest.mark.parametrize(
    "inputs, size",
    [("x1..xn", "n"), ("x3..xn", "n − 2"), ("x1..xn, u", "n + 1"), ("x1..xn, u1..um", "m + n")],
)
def test_generic_sizes(inputs, size):
    figure = net(f"input {inputs}; output y; input -> y").draw(style="blocks")
    assert f"{size} inputs" in words(figure)


def test_a_short_layer_shows_its_values_and_a_long_one_says_that_it_does_not():
    figure = MAZUR.draw(style="blocks", input=[0.05, 0.1], upto="hidden")
    assert words(figure, "value") == ["i₁ = 0.05", "i₂ = 0.1", "h₁ = 0.593", "h₂ = 0.597"]
    wide = net("input x1..x7; output y [activation=linear, bias=0]; input -> y [weight=2]")
    figure = wide.draw(style="blocks", input=[1] * 7)
    assert words(figure, "value") == ["y = 14"]
    assert "x1 to x7 are too many" in figure.notes()[0].message
    assert len(words(wide.draw(style="blocks", input=[1] * 7, max_neurons=7), "value")) == 8


def test_outputs_in_several_layers_are_counted_and_none_is_called_hidden():
    figure = netlang.load(SPECS / "half_adder.net").draw(style="blocks")
    assert words(figure).count("1 output") == 2 and words(figure, "caption") == []


def test_what_the_options_keep_back():
    def written(**options):
        return words(MAZUR.draw(style="blocks", **options), "matrix")

    assert written(show_weights="name") == ["W⁽¹⁾", "b⁽¹⁾", "W⁽²⁾", "b⁽²⁾"]
    assert written(show_bias="none") == ["W⁽¹⁾: 2 × 2", "W⁽²⁾: 2 × 2"]
    assert written(show_weights="none") == []


def test_focus_keeps_a_layer_and_those_that_feed_it():
    plain, focused = (MAZUR.draw(style="blocks", focus=f).scene.shapes for f in (None, "h1"))
    assert [a.stroke == b.stroke for a, b in zip(plain, focused, strict=True)] == [
        True,
        True,
        False,
    ]


@pytest.mark.parametrize("direction", ["right", "down", "left", "up"])
@pytest.mark.parametrize("drawn", [MAZUR, SKIPS])
def test_no_words_overlap(drawn, direction):
    labels = drawn.draw(style="blocks", direction=direction).scene.labels
    for a, b in itertools.combinations(labels, 2):
        is_beside = abs(a.centre[0] - b.centre[0]) >= (a.text.width + b.text.width) / 2
        assert is_beside or abs(a.centre[1] - b.centre[1]) >= (a.text.height + b.text.height) / 2


@pytest.mark.parametrize("options", [{"style": "blocks"}, {"show_weights": "matrix"}])
def test_a_formula_node_is_refused(options):
    with pytest.raises(NetlangError, match="'f' is a formula"):
        words(net("input x, y; output f; f = x * y").draw(**options))


@needs("dot", "pdflatex", "pdftotext")
def test_dot_and_tikz_render(tmp_path):
    figure = SKIPS.draw(style="blocks")
    source = figure.format("dot")
    shown = subprocess.run(["dot", "-Tsvg"], input=source.encode(), capture_output=True).stdout
    assert "W⁽²,⁰⁾: 3 × (n + 1)" in shown.decode() and "features" in shown.decode()
    with pytest.raises(NetlangError, match="not its neurons"):
        netlang.loads(source)
    assert "W(2,0)" in typeset(figure.format("tex"), tmp_path)


def test_each_gap_can_carry_its_matrix():
    figure = MAZUR.draw(show_weights="matrix")
    assert words(figure, "matrix") == ["W⁽¹⁾", "W⁽²⁾"] and words(figure, "weight") == []
    assert "W⁽²,⁰⁾ from the inputs" in words(SKIPS.draw(show_weights="matrix"))


@pytest.mark.parametrize(
    "arrows, on_gaps, on_edges",
    [
        ("input -> output [label=V]", ["V"], []),
        ("input -> output [label=V, weight=[[1, 2], [3, 4]]]", ["V"], ["1", "2", "3", "4"]),
        ("x1 -> output [label=V]; x2 -> output [label=U]", [], ["U", "U", "V", "V"]),
        ("x1 -> y1 [label=V]; x2 -> y2 [label=V]", [], ["V", "V"]),
    ],
)
def test_a_label_between_whole_layers_is_written_once(arrows, on_gaps, on_edges):
    figure = net(f"input x1, x2; output y1, y2; {arrows}").draw()
    assert words(figure, "matrix") == on_gaps and sorted(words(figure, "weight")) == on_edges


def test_a_single_edge_keeps_its_label():
    assert words(net("input x; output y; x -> y [label=V]").draw(), "weight") == ["V"]
