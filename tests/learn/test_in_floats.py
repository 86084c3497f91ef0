"""The compiled step against the exact pass, and what follows from both being built of formulas."""

import math

import gradients
import pytest
from conftest import one_neuron
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from random_nets import nets

import netlang
from netlang.engine.loss import CROSS_ENTROPY, SQUARED
from netlang.learn.train import train
from netlang.learn.unknowns import known_numbers
from netlang.options import TrainOptions

KINDS = ["sigmoid", "sigmoid", "tanh", "relu", "leaky_relu", "linear"]
NUMBERS = ["0", "0.1", "0.2", "-0.3", "0.7", "-1.1", "p", "-p", "q"]  # tenths, so that sums tie


def some_targets(data, network, loss):
    """For some neurons, hidden or not. Cross-entropy takes a softmax whole, or a sigmoid."""
    targets = {}
    for neuron in network.neurons:
        if loss == SQUARED or neuron.activation.name == "sigmoid":
            targets[neuron.name] = data.draw(st.sampled_from([None, 0, 0.25, 1]))
    for group in network.softmax_groups:
        if loss == CROSS_ENTROPY and data.draw(st.booleans()):
            winner = data.draw(st.sampled_from(group))
            targets |= {name: int(name == winner) for name in group}
    return {name: target for name, target in targets.items() if target is not None}


@pytest.mark.parametrize("loss", [SQUARED, CROSS_ENTROPY], ids=lambda loss: loss.name)
@settings(max_examples=60)
@given(plain=nets(KINDS, NUMBERS), data=st.data())
@pytest.mark.slow
def test_the_compiled_gradient_is_the_exact_one(loss, plain, data):
    network = netlang.loads(plain.text().replace("{", "{ param p = 0.5, q = -0.2", 1)).network
    keys = list(network.parameters)
    frozen = data.draw(st.sets(st.sampled_from(keys), max_size=3))
    row = st.tuples(*[st.sampled_from([0, 1, -1, 0.5])] * len(network.inputs))
    rows = data.draw(st.lists(row, min_size=1, max_size=3))
    targets = [some_targets(data, network, loss) for _ in rows]
    assume(any(targets))

    given = network, rows, targets, loss, frozen
    assert gradients.in_floats(*given) == pytest.approx(gradients.exactly(*given), abs=1e-8)


@pytest.mark.parametrize("activation", ["sigmoid", "relu"])
@pytest.mark.parametrize("how", [{}, {"momentum": 0.5, "batch": 3}])
def test_a_trace_changes_nothing_and_adds_up(activation, how):
    network = netlang.new("2-3-1", activation=activation).expect("y = x1 xor x2").network
    traced, plain = (
        train(network, TrainOptions(epochs=6, rate=0.1, trace=trace, **how))
        for trace in (True, False)
    )
    assert traced.network == plain.network
    velocities = {}
    for update in traced.history.traced:
        for key, (gradient, old, new) in update.changes.items():
            velocities[key] = how.get("momentum", 0) * velocities.get(key, 0) + 0.1 * gradient
            assert new == pytest.approx(old - velocities[key], abs=1e-12)
    ends = {key: change.new for key, change in update.changes.items()}
    assert ends == pytest.approx({key: float(w) for key, w in known_numbers(plain.network).items()})
    last = traced.history.traced[-traced.history.steps // 6 :]
    assert sum(one.loss for u in last for one in u.passes) / 4 == pytest.approx(
        plain.history.losses[-1]
    )


def test_a_tie_that_an_update_makes_is_seen():
    net = netlang.loads(one_neuron("relu", -0.3, 0.1, more="expect 8 -> 0.75; expect 1 -> 1"))
    run = train(net.network, TrainOptions(rate=0.1, steps=2, trace=True, freeze="biases"))
    assert run.history.traced[1].passes[0].evaluation.sums["y"] == 0  # 0.1 + 0.2 − 0.3
    assert float(run.network.neurons[0].weights[0]) == pytest.approx(0.3)


@pytest.mark.parametrize(
    "formula",
    [
        "relu(u*x + 0.2 - 0.3)",
        "relu(2 * (u*x + 0.2 - 0.3))",
        "abs(u*x + 0.2 - 0.3)",
        "max(u*x + 0.2, 0.3)",
        "min(u*x + 0.2, 0.3, 4)",
        "if(u*x + 0.2 > 0.3, u*x, -u*x)",
        "if(x > 0, relu(u*x + 0.2 - 0.3), u)",
        "clip(u*x + 0.2)",
        "sum(relu([1, 1] * u*x + [0.2, 1] - 0.3))",
    ],
)
def test_a_tie_inside_a_formula_moves_a_number_as_grad_says(formula):
    net = netlang.loads(f"""net n {{ input x; output y; param u = 0.1
      function clip(z) = min(z, 0.3)
      y = {formula} + 0.5u; expect 1 -> 2 }}""")
    slope = net.grad(input=1, target=2).numbers["u"]
    trained = net.train(steps=1, rate=0.5).net.network.named["u"]
    assert float(trained) == pytest.approx(0.1 - 0.5 * slope)


def test_a_lasting_tie_is_seen_for_as_long_as_it_lasts():
    net = netlang.loads(one_neuron("relu", -0.3, 0.1, 0.2, more="expect 1, 1 -> 1"))
    assert net.train(steps=1000).net == net


@pytest.mark.slow
def test_a_new_curve_trains_at_its_default_rate():
    net = netlang.loads(one_neuron("softplus", 0, 0, more="expect 1 -> 1")).train(steps=1).net
    assert float(net.network.neurons[0].bias) == pytest.approx(0.02 * (1 - math.log(2)) / 2)
    sketch = netlang.new("2-4-1", activation="softplus", output_activation="sigmoid")
    assert sketch.expect("y = x1 xor x2").train().net.check()


def test_solve_refuses_a_new_curve():
    text = """net n { input x; output y [activation=step]; h [activation=softplus, bias=0]
        x -> h [weight=?]; h -> y; expect y = x }"""
    with pytest.raises(netlang.NetlangError, match="'h' has the activation softplus"):
        netlang.loads(text).solve()
