"""A figure may leave things out, but what it shows suggests no other net."""

import json

from conftest import SPECS

import netlang
from netlang.page.session import Session

SPARSE = """net sparse {
  input x1..x25; output h1..h3 [activation=relu, bias=0]
  x1..x3 -> h1 [weight=1]; x4..x22 -> h2 [weight=1]; x23..x25 -> h3 [weight=1]
  output lonely [activation=relu, bias=0]; x12..x14 -> lonely [weight=1]
}"""
RECURRENT = """net two {
  input x; output y [activation=linear, bias=0]
  layer h = h1, h2 [activation=tanh, bias=0.1]
  x -> h [weight=[[0.5], [-0.3]]]; h -> y [weight=[1, -1]]
  h -> h [delay=1, weight=[[0.2, -0.4], [0.7, 0.15]]]
}"""


def words(scene):
    return " ".join(label.text.source for label in scene.labels)


def test_a_neuron_whose_inputs_are_left_out_still_has_an_edge():
    scene = netlang.loads(SPARSE).draw(max_neurons=6).scene
    assert "lonely" in {arrow.key.node for arrow in scene.arrows}


def test_the_neurons_of_a_step_share_a_column():
    scene = netlang.loads(RECURRENT).unroll(3).draw().scene
    across = {shape.key.node: round(shape.centre[0]) for shape in scene.shapes}
    assert across["h1_1"] == across["h2_1"] < across["h1_2"] == across["h2_2"] < across["h1_3"]


def test_a_recurrent_weight_and_its_gradient_are_shown():
    net = netlang.loads(RECURRENT).unroll(3)
    asked = {"input": [1, 0, 1], "of": "y_3"}
    gradient = next(x for name, x in net.grad(**asked).numbers.items() if "h1.delay" in name)
    shown = words(net.draw(grad=True, **asked).scene).replace("−", "-")
    assert "0.15" in shown and f"{float(gradient):.3f}" in shown


def test_a_legend_lists_no_points_where_none_is_drawn():
    net = netlang.loads("net n { input x1, x2; output y; y = step(x1 + x2 - 0.5) }")
    answer = json.loads(Session("n.net", net.convert("net")).answer('{"panels": ["plot"]}'))
    (sheet,) = answer["plot"]["sheets"]
    undrawn = [x for x in sheet["items"] if x["kind"] == "marks" and not x["points"]]
    assert {x["fill"] for x in undrawn} == {region["color"] for region in sheet["regions"]}


def test_a_backward_step_shows_the_neurons_that_it_is_about():
    net = netlang.load(SPECS / "encoder.net").train(epochs=1).net
    scene = (
        net.draw(grad=True, reveal=True, input=[1] + [0] * 7, target=[1] + [0] * 7).frames[-1].scene
    )
    assert {n.name for n in net.network.neurons} <= {shape.key.node for shape in scene.shapes}
