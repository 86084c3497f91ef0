"""Formula nodes on many rows, against the forward pass."""

import itertools
import random
from collections import Counter
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

import netlang
from netlang.interpreter.forward import forward
from netlang.ir.complete import complete
from netlang.maths.activations import ACTIVATIONS, Activation
from netlang.maths.formula import COMPARISONS, Variable, apply, names_in

pytestmark = pytest.mark.filterwarnings("ignore::netlang.TieWarning")
NUMBERS = [0, 1, 2, -1, 3, Decimal("0.1"), Decimal("0.3"), Fraction(1, 3)]
CURVES = ["linear", "linear", "linear", "step", "sign_ge", "relu", "sigmoid"]
PAIRS = ["+", "+", "+", "*", "*", "/", "min", "max"]
SINGLES = ["-", "-", "abs", "abs", "exp", "log", "sqrt", "sin"]


def random_formula(dice, names, depth):
    if depth == 0:
        return Variable(dice.choice(names)) if dice.random() < 0.7 else dice.choice(NUMBERS)
    a, b, c = (random_formula(dice, names, dice.randrange(depth)) for _ in range(3))
    return dice.choice(
        [
            *[apply(dice.choice(PAIRS), a, b)] * 4,
            apply("+", a, b, c),
            apply(dice.choice(SINGLES), a),
            apply(dice.choice(COMPARISONS), a, b),
            apply("^", a, dice.choice([2, 2, 3, 0, -1, Fraction(1, 2)])),
            apply("if", apply(dice.choice(COMPARISONS), a, dice.choice(NUMBERS)), b, c),
            ACTIVATIONS[dice.choice(CURVES)].function(a),
        ]
    )


def random_net(seed):
    """Two formula nodes, a neuron with a random curve, and a threshold."""
    dice = random.Random(seed)
    values = dice.choice(["-1, 0, 1, 2", "-0.3, 0.1, 0.2, 0.3", "0.1, 0.2, 0.3, 1"])
    network = netlang.loads(f"""net n {{ input a, b [values=[{values}]]; output p, q, r, y
        p, q, r [activation=linear, bias=-0.3]; y [activation=step, bias=0]
        a, b -> p [weight=1]; a, p -> q [weight=1]; a, b -> r [weight=1]
        q, r -> y [weight=[1, -1]] }}""").network
    neurons = []
    for neuron in network.neurons:
        if neuron.name in "pq" and seed % 4:
            formula = random_formula(dice, neuron.sources, 3)
            neuron = neuron._replace(formula=formula, sources=tuple(names_in(formula)), weights=())
            neuron = neuron._replace(bias=0, activation=ACTIVATIONS[dice.choice(CURVES)])
        elif neuron.name == "r":
            neuron = neuron._replace(activation=Activation("f", curve=random_formula(dice, "z", 2)))
        neurons.append(neuron)
    return netlang.Net(replace(network, neurons=tuple(neurons)))


def plainly(net):
    """Each row with its evaluation, or with its error."""
    for row in itertools.product(*(node.values for node in net.network.inputs)):
        try:
            yield row, forward(complete(net.network), row)
        except netlang.NetlangError as fault:
            yield row, fault


@pytest.mark.parametrize("first", range(0, 200, 50))
def test_table_and_predict_agree_with_the_forward_pass(first):
    for seed in range(first, first + 50):
        agree(random_net(seed))


def agree(net):
    good, bad = [], []
    for row, found in plainly(net):
        (bad if isinstance(found, netlang.NetlangError) else good).append((row, found))
    for row, fault in bad[:3]:
        with pytest.raises(netlang.NetlangError) as raised:
            net.predict(np.array([row], float))
        assert str(raised.value).split("where")[0] == str(fault).split("where")[0]
    if good:
        wanted = [list(found.outputs.values()) for _, found in good]
        predicted = net.predict(np.array([row for row, _ in good], float))
        np.testing.assert_allclose(predicted, np.array(wanted, float), atol=1e-7)
    if bad:
        with pytest.raises(netlang.NetlangError) as raised:
            list(net.table())
        assert str(raised.value) == str(bad[0][1])
        return
    for row, outputs in zip(net.table(), wanted, strict=True):
        assert row[2:] == tuple(pytest.approx(x) if isinstance(x, float) else x for x in outputs)
        assert [isinstance(x, float) for x in row[2:]] == [isinstance(x, float) for x in outputs]
    assert net.table().ties == Counter(tie.neuron for _, found in good for tie in found.ties)
