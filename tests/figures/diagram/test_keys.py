"""Each item of a scene knows what it stands for."""

import pytest
from conftest import SPECS

import netlang
from netlang.figures.scene import Key
from netlang.maths.activations import ACTIVATIONS, Activation, z
from netlang.maths.formula import apply


@pytest.mark.parametrize("style", ["layers", "perceptron"])
def test_words_are_keyed(style):
    scene = netlang.load(SPECS / "xor.net").draw(input=[0, 1], style=style).scene
    words = {label.key: label.text.source for label in scene.labels}
    assert words[Key("node", "x2")] == "x₂" and words[Key("value", "x2")] == "1"
    assert words[Key("weight", "y", "h1")] == "−60"
    assert words[Key("bias", "h2")].endswith("−10") and words[Key("value", "y")].endswith("1.000")
    assert words[Key("caption", column=0)] == "input"
    assert {shape.key.node for shape in scene.shapes} - {None} == {"x1", "x2", "h1", "h2", "y"}


def test_a_dot_in_a_name_makes_no_inner_neuron():
    net = netlang.loads('net n { input x; output y; x -> "y.a" -> y }')
    assert "y.a" in [label.text.source for label in net.draw().scene.labels]


def test_a_new_activation_is_drawn_and_plotted(monkeypatch):
    softplus = Activation("softplus", curve=apply("log", 1 + apply("exp", z)))
    monkeypatch.setitem(ACTIVATIONS, "softplus", softplus)
    net = netlang.loads(
        "net n { input a, b; output y [activation=softplus, bias=0]; input -> y [weight=1] }"
    )
    for style in ("layers", "perceptron"):
        svg = net.draw(input=[0, 0], style=style).format("svg")
        assert "softplus" in svg and "0.693" in svg
    (bar,) = net.plot().figure.axes[0].child_axes  # it has no levels, so its values are shaded
    assert bar.get_ylim()[1] > 2.7
