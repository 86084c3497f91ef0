"""Each weight and bias has one name, wherever it is shown."""

import re

import pytest
from figures.diagram.test_figures import words

import netlang
from netlang.ir.names import Names
from netlang.ir.network import Slot, parameter_in


def names(source):
    network = netlang.loads(source).network
    named, keys = Names(network), {parameter_in(*pair)[0]: None for pair in network.slots()}
    return [named.of(key).word for key in keys]


@pytest.mark.parametrize(
    "more, expected",
    [
        ("", {"w₀", "w₁", "w₃"}),
        ("output z [activation=step, bias=0]; x2 -> z [weight=1]", {"b₁", "w₁₁", "w₁₃"}),
    ],
)
def test_the_figure_and_the_proof_agree(more, expected):
    net = netlang.loads(
        "net n { input x1, x2, x3; output y [activation=step, bias=?]; {x1 x3} -> y\n"
        f"expect y = x1 xor x3; {more} }}"
    )
    assert set(re.findall("[wb][₀-₉]+", str(net.solve()))) == expected
    assert expected <= set(words(net.draw(show_weights="name")))


def test_a_threshold_is_theta_and_its_weight_from_the_constant_is_minus_theta():
    net = netlang.loads("net n { input a; output y [activation=step, threshold=2]; a -> y }")
    name = Names(net.network).of(Slot("y"))
    assert (name.word, name.sign, name.caption) == ("θ", -1, "θ (y.threshold)")
    assert "−θ" in words(net.draw(show_weights="name", show_bias="node"))


def test_a_name_does_not_depend_on_what_is_drawn():
    shown = netlang.new("5-1-1").draw(show_weights="name", max_neurons=2).format("tex")
    assert set(re.findall(r"\$w_{(.*?)}\^{\((.)", shown)) == {("1", "1"), ("5", "1"), (" ", "2")}


@pytest.mark.parametrize(
    "body",
    [
        "input a, b; output y; a -> y; b -> y [weight=w1]",
        "input a, b; output y; a -> y; b -> y [weight=w_1]",
        'input a, b; output y; a -> y; b -> y [label="w₁"]',
        'input a, b; output y; {a b} -> y [label="w"]',
        "input w1, w2, w0; output y; input -> y",
        "input a; output y; a -> b1 -> w2 -> y; a -> y [weight=w1]",
    ],
)
def test_names_are_unique(body):
    source = f"net n {{ {body} }}"
    found = [name.replace("_", "") for name in names(source)]
    found += netlang.loads(source).network.index
    assert len(set(found)) == len(found)


def test_a_label_that_is_a_name_is_the_name():
    assert names('net n { input a, b; output y; a -> y [label="α"]; b -> y }') == ["w0", "α", "w2"]


def test_a_generic_net_tells_a_skip_edge_apart():
    net = netlang.loads("net n { input x1..xn; output y; input -> {h1 h2} -> y; x1 -> y }")
    named = Names(net.network)
    found = [named.of(slot)[:3] for slot, _ in net.network.slots()]
    assert len(set(found)) == len(found)
    assert ("w", "2n", "(1)") in found
