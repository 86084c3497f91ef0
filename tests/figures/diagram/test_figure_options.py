"""What `draw` and `plot` take: part of a row, labels for names, and things of the wrong type."""

import inspect
import tracemalloc

import numpy as np
import pytest
from conftest import SPECS
from figures.diagram.test_figures import words
from figures.plots.test_plots import drawn

import netlang
from netlang.figures.plots import plane
from netlang.figures.plots import plane as points

RELU = netlang.load(SPECS / "xor_relu.net")
SHOP = netlang.loads("""net shop {
  input x1 [label="age"]; input x2 [label="net income"]; input x3 [label="pets"]
  output y [label="bought", activation=step, bias=-1]; input -> y [weight=[1, 2, 4]] }""")


@pytest.mark.parametrize("style", ["layers", "perceptron"])
@pytest.mark.parametrize("format", ["svg", "tex", "dot"])
def test_the_inputs_alone_tell_nothing_of_later_values(style, format):
    def question(net):
        return net.draw(input=[1, 1], upto="input", style=style, show_weights="name").format(format)

    other = RELU.set({"h1.x1": -7, "y.bias": 3})
    assert other.run([1, 1]) != RELU.run([1, 1])
    assert question(other) == question(RELU)


def test_values_stop_at_the_neuron_or_layer():
    def values(upto, net=RELU):
        figure = net.draw(input=[3, 4], upto=upto, show_weights="none", show_bias="none")
        return [word for word in words(figure) if word.lstrip("−").isdecimal()]

    assert values("input") == values("input", netlang.new("2-2-1")) == ["3", "4"]
    assert values("h1") == ["3", "4", "7"]
    assert values("output") == values(None) == ["3", "4", "7", "6", "−5"]


def test_true_and_false_show_and_hide():
    for option, way in (("show_weights", "value"), ("show_bias", "label")):
        assert words(RELU.draw(**{option: False})) == words(RELU.draw(**{option: "none"}))
        assert words(RELU.draw(**{option: True})) == words(RELU.draw(**{option: way}))


@pytest.mark.parametrize("method", [RELU.draw, RELU.plot])
@pytest.mark.parametrize("wrong", [2.5, [[]], {3: 4}, b"x1", object(), np.zeros((2, 2))])
def test_a_wrong_type_is_refused(method, wrong):
    for name in inspect.signature(method).parameters.keys() - {"data", "target", "columns"}:
        with pytest.raises(netlang.NetlangError):
            method(**{name: wrong})


def test_labels_work_wherever_names_do():
    by_label = SHOP.plot(axes="pets, net income", at="age=3", neuron="bought")
    assert by_label.format("svg") == SHOP.plot(axes="x3,x2", at="x1=3", neuron="y").format("svg")
    assert "bought:  4·pets + 2·net income + 2 = 0" in drawn(by_label)
    assert SHOP.plot(at="net income=3").format("svg") == SHOP.plot(at={"x2": 3}).format("svg")
    assert SHOP.draw(focus="bought").format("svg") == SHOP.draw(focus="y").format("svg")
    with pytest.raises(netlang.NetlangError, match="given twice"):
        SHOP.plot(at={"age": 1, "x1": 2})


def test_a_trained_net_finds_its_target_and_names_its_classes(tmp_path):
    data = tmp_path / "shop.csv"
    data.write_text("age,bought,income\n1,7,2\n2,7,1\n5,8,6\n6,8,5\n")
    net = netlang.new("2-1").train(data=data, target="bought").net
    net = netlang.loads(net.convert())
    found = drawn(net.plot(data=data, axes="income,age"))
    assert found["7"].tolist() == [[2, 1], [1, 2]]
    assert found["8"].tolist() == [[6, 5], [5, 6]]
    assert {"7", "8"} <= drawn(net.plot()).keys()


def test_a_slice_gives_what_the_whole_net_gives():
    random = np.random.default_rng(0)
    weights = [random.normal(size=shape).round(2) for shape in ((4, 5), (3, 4))]
    net = netlang.from_layers(weights, None, "tanh")
    at = {"x1": 2, "x3": -1, "x5": 0}
    sliced = plane.of_inputs(net.network, points.expected(net.network), ["x4", "x2"], at)
    places = random.normal(size=(20, 2))
    expected = np.tanh(np.tanh([[2, b, -1, a, 0] for a, b in places] @ weights[0].T) @ weights[1].T)
    assert np.allclose(sliced.predictor(net.outputs).predict(places)[0], expected)


def peak_megabytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 2**20
    finally:
        tracemalloc.stop()


def test_fixed_inputs_take_no_memory_in_a_plot():
    net = netlang.from_layers([np.ones((1, 1000))], None, "sigmoid")
    assert peak_megabytes(net.plot) < 60


def test_a_large_softmax_has_its_names_in_its_regions():
    angles = np.arange(300) * 2 * np.pi / 300
    weights = np.column_stack([np.cos(angles), np.sin(angles)]).round(4)
    net = netlang.from_layers([weights], None, "softmax")
    charts = []
    assert peak_megabytes(lambda: charts.append(net.plot())) < 120
    axes = charts[0].figure.axes[0]
    assert len(axes.texts) > 5 and not axes.get_legend()
    for text in axes.texts:
        winner = str(1 + (weights @ text.get_position()).argmax())
        assert text.get_text() == "y" + winner.translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))


@pytest.mark.parametrize("edge", ['x -> "7"', 'y -> "7"'])
def test_a_neuron_that_feeds_nothing_is_drawn(edge):
    net = netlang.loads(f"net n {{ input x; output y; x -> y; {edge} }}")
    assert net.warnings
    assert "7" in words(net.draw())
