import io

import numpy as np
import pytest
from conftest import SPECS, one_neuron
from PIL import Image

import netlang

XOR = netlang.load(SPECS / "xor.net")


def drawn(chart, panel=0):
    """Each line or kind of point, by its words in the legend."""
    return {line.get_label(): line.get_xydata() for line in chart.figure.axes[panel].lines}


def test_xor_has_four_points_and_two_lines():
    found = drawn(XOR.plot())
    assert found.pop("y = 1").tolist() == [[0, 1], [1, 0]]
    assert found.pop("y = 0").tolist() == [[0, 0], [1, 1]]
    assert np.allclose(found.pop("h₁:  20x₁ + 20x₂ − 30 = 0").sum(axis=1), 1.5)
    assert np.allclose(found.pop("h₂:  20x₁ + 20x₂ − 10 = 0").sum(axis=1), 0.5)
    assert not found


def test_on_and_off_differ_in_shape():
    lines = XOR.plot(theme="print").figure.axes[0].lines
    assert len({line.get_marker() for line in lines if line.get_label().startswith("y")}) == 2


def test_regions_are_on_the_right_side():
    net = netlang.loads(one_neuron("step", "-0.2", 1, -2))
    figure = net.plot().figure
    figure.savefig(file := io.BytesIO(), format="png", dpi=figure.dpi)
    image = Image.open(file).convert("RGB")
    for x in np.random.default_rng(0).uniform(-0.3, 1.3, (60, 2)):
        if abs(z := x[0] - 2 * x[1] - 0.2) > 0.1:
            left, up = figure.axes[0].transData.transform(x)
            red, _, blue = image.getpixel((left, image.height - up))
            assert (blue > red) == (z > 0)


def test_wrong_points_are_marked():
    net = netlang.load(SPECS / "and.net", set="y.bias=-0.3")
    assert drawn(net.plot())["wrong"].tolist() == [[0, 1], [1, 0]]


def test_a_sketch_has_only_points():
    assert list(drawn(netlang.new("2-1").expect("y = x1 xor x2").plot())) == ["y = 1", "y = 0"]


def test_the_hidden_layer_makes_xor_separable():
    found = drawn(netlang.load(SPECS / "xor_relu.net").plot(space="hidden"))
    assert found["y = 1"].tolist() == [[1, 0], [1, 0]] and found["y = 0"].tolist() == [
        [0, 0],
        [2, 1],
    ]


def test_a_slice_folds_the_other_inputs_into_the_line():
    net = netlang.loads(one_neuron("step", -3, 1, 2, "0.5", more="expect y = x1 and x2 and x3"))
    found = drawn(net.plot(axes="x3,x1", at="x2=1"))
    assert found["y = 1"].tolist() == [[1, 1]] and "y:  0.5x₃ + x₁ − 1 = 0" in found


def test_one_input_gives_a_curve():
    x, y = drawn(netlang.loads(one_neuron("tanh", -1, 2)).plot())["y"].T
    assert np.allclose(y, np.tanh(2 * x - 1))


@pytest.mark.parametrize(
    "options, message",
    [
        ({"axes": "x1,x3"}, "no input 'x3'"),
        ({"axes": "x1,x1"}, "not the axes"),
        ({"axes": "x1,x2", "at": "x2=1"}, "not the axes"),
        ({"neuron": "x1"}, "no neuron 'x1'"),
        ({"theme": "drak"}, "did you mean 'dark'"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(netlang.NetlangError, match=message):
        XOR.plot(**options)
