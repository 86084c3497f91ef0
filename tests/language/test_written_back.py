"""What a neuron knows besides its numbers, and that both text formats keep it."""

import pytest

import netlang

GATES = """
net nand { input a, b; output y [activation=step, bias=3]; {a b} -> y [weight=-2] }
net both { input a, b; output y; n = nand(a, b); y = nand(n, n) }
"""
SKETCH = "net n {{ input a, b; output y [activation=linear{}]; {{a b}} -> y; {} }}"


@pytest.fixture(params=["net", "yaml"])
def again(request):
    return lambda net: netlang.loads(net.convert(request.param), format=request.param)


def test_a_neuron_knows_the_part_that_it_is_inside(again):
    net = netlang.loads(
        GATES + "net m { input a, b; output s; t = nand(a, b); s = both(nand(a, t), b) }"
    )
    parts = {neuron.name: neuron.part for neuron in net.network.neurons}
    assert parts == {"t": None, "s.nand1": "s", "s.n": "s", "s": None}
    assert again(net) == net
    assert again(net).draw()._repr_svg_() == net.draw()._repr_svg_()


def test_a_dot_in_a_name_makes_no_part():
    net = netlang.loads('net n { input a; output y; a -> "y.h" -> y }')
    assert net.network.neuron("y.h").part is None


@pytest.mark.parametrize(("own", "default"), [(", bias=[]", ""), ("", "node [bias=[]]")])
def test_no_bias_beside_unknown_weights(again, own, default):
    net = netlang.loads(SKETCH.format(own, default))
    neuron = net.network.neuron("y")
    assert (neuron.has_bias, neuron.bias, net.warnings) == (False, 0, ())
    assert again(net) == net


def test_a_weight_that_is_set_to_unknown_brings_no_bias(again):
    net = netlang.loads(SKETCH.format("", "edge [weight=1]")).set("y.a=?")
    assert not again(net).network.neuron("y").has_bias


def test_none_is_the_name_of_a_number():
    assert netlang.loads(SKETCH.format(", bias=none", "")).network.symbols == ("none",)


def test_no_bias_does_not_feed_a_neuron():
    with pytest.raises(netlang.NetlangError, match="nothing feeds 'h'"):
        netlang.loads(SKETCH.format("", "h [bias=[]]; h -> y"))


@pytest.mark.parametrize("name", ["CO₂", "CO₂ gas"])
def test_a_class_keeps_its_subscripts(again, name):
    net = netlang.loads(SKETCH.format(f', classes=[1, "{name}"]', ""))
    assert net.network.neuron("y").look.classes == ("1", name)
    assert again(net) == net


def test_an_activation_may_be_called_input(again):
    net = netlang.loads("""net n { function "input"(z) = z^2; input x; output y
                           x -> y [weight=2]; y [bias=1, activation="input"] }""")
    assert again(net).run(1) == {"y": 9}
