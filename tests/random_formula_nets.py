"""Random nets in which some neurons are formula nodes."""

from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

from hypothesis import strategies as st
from random_nets import nets

import netlang
from netlang.maths.activations import ACTIVATIONS
from netlang.maths.formula import Variable, apply, names_in

LITERALS = [1, 2, -3, Decimal("0.1"), Decimal("0.2"), Decimal("-0.3"), Fraction(1, 3)]


def formulas(names, unary, binary, has_if=False):
    leaves = st.sampled_from([*map(Variable, names * 3), *LITERALS])

    def grown(inner):
        kinds = [
            st.builds(lambda f, x: f(x), st.sampled_from(unary), inner),
            st.builds(apply, st.sampled_from(binary), inner, inner),
        ]
        if has_if:
            test = st.builds(apply, st.sampled_from(["<", "<=", ">", ">=", "=="]), inner, inner)
            kinds += [test, st.builds(apply, st.just("if"), test, inner, inner)]
        return st.one_of(kinds)

    return st.recursive(leaves, grown, max_leaves=6)


@st.composite
def formula_nets(draw, activations, numbers, *kinds, **more):
    """Its formulas may use the named numbers p, which weights may share, and r."""
    text = draw(nets(activations, numbers)).text()
    network = netlang.loads(text.replace("{", "{ param p = 0.5, q = -0.2", 1)).network
    neurons = []
    for neuron in network.neurons:
        if not neuron.softmax and draw(st.booleans()):
            formula = draw(formulas([*neuron.sources, "p", "r"], *kinds, **more))
            unused = [Variable(name) for name in neuron.sources if name not in names_in(formula)]
            formula = apply("+", formula, *unused) if unused else formula
            linear = ACTIVATIONS["linear"]
            neuron = neuron._replace(formula=formula, weights=(), bias=0, activation=linear)
        neurons.append(neuron)
    named = network.named | {"r": Decimal("0.7")}
    return replace(network, neurons=tuple(neurons), params=tuple(named.items()))
