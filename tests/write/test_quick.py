"""The compiled passes answer to the interpreter, in value and in type."""

from fractions import Fraction

import pytest
from conftest import SPECS, one_neuron
from hypothesis import given
from hypothesis import strategies as st
from random_nets import EXACT, SMOOTH, nets, rows

import netlang
from netlang.errors import NetlangError
from netlang.interpreter.forward import forward
from netlang.ir.complete import complete
from netlang.maths.activations import ACTIVATIONS, OF_LAYERS
from netlang.maths.numbers import exact
from netlang.write.code.quick.shortcut import PATIENCE


def typed(numbers):
    return [(name, type(value), value) for name, value in numbers.items()]


def plainly(net, row):
    return forward(complete(net.network), list(map(exact, row)))


def warmed(net, row):
    for _ in range(PATIENCE):
        net.run(row)
    return net


def outcome(function):
    try:
        return typed(function())
    except NetlangError as fault:
        return str(fault)


def agree(net, rows):
    for row in [*(rows[0] for _ in range(PATIENCE)), *rows]:
        wanted = outcome(lambda row=row: plainly(net, row).outputs)
        assert outcome(lambda row=row: net.run(row)) == wanted


@given(st.data())
def test_random_nets(data):
    plain = data.draw(st.one_of(nets(), nets(EXACT), nets([*SMOOTH, "signum", "leaky_relu"])))
    agree(netlang.loads(plain.text()), data.draw(rows(len(plain.inputs))))


@pytest.mark.parametrize("activation", [name for name in ACTIVATIONS if name not in OF_LAYERS])
@pytest.mark.parametrize("before", ["linear", "tanh"])
def test_each_activation(activation, before):
    net = netlang.loads(f"""net n {{
      input x; output y [activation={activation}, bias=0]; h [activation={before}, bias=0]
      x -> h -> y [weight=1.5]
    }}""")
    agree(net, [[x] for x in (1, -1000, -1, 0, 0.1, Fraction(2, 3), 1000, 1e300, 10**400)])


@pytest.mark.parametrize(
    "formula",
    [
        "a * b - w * a^2 + b / 3",
        "if(a > 0.1, abs(b), min(a, b, w)) + (a == b)",
        "a >= b",
        "log(a) / sin(b) + exp(a * b)^2",
        "1 / a",
        "step(sin(a) - sin(b))",
        "exp(a) * exp(b)",
    ],
)
def test_formulas(formula):
    net = netlang.loads(f"net n {{ input a, b; output y; param w = 0.3; y = {formula} }}")
    agree(net, [[a, b] for a in (2, 0, 0.1, -1, 700) for b in (1, 0.1, 0, 700)])


def test_a_near_tie_is_a_tie():
    net = netlang.loads("""net n {
      input x; output y [activation=signum, bias=0]; a, b, c [activation=tanh, bias=0]
      x -> a, b, c [weight=1]; a, b, c -> y [weight=[0.1, 0.2, -0.3]]
    }""")
    assert {net.run([x / 7])["y"] for x in range(50)} == {0}


def test_values_too_long_to_stay_exact_are_rounded_alike():
    squares = "; ".join(f"h{i + 1} = h{i} * h{i}" for i in range(14))
    agree(netlang.loads(f"net n {{ input h0; output h14; {squares} }}"), [[0.99]])


@pytest.mark.parametrize("name", ["xor", "xor_relu", "full_adder", "mazur"])
def test_the_interpreter_is_spared(name, monkeypatch):
    net = netlang.load(SPECS / f"{name}.net")
    row = [0.5] * len(net.inputs)
    wanted = warmed(net, row).run(row)
    monkeypatch.setattr("netlang.api.quick.forward", None)
    assert net.run(row) == net.run(dict(zip(net.inputs, row, strict=True))) == wanted


@pytest.mark.parametrize("row", [[1], [1, 2, 3], [1, "a"], [1, float("nan")], [1, None], []])
def test_a_bad_row_gets_the_same_error(row):
    text = one_neuron("step", 0, 1, 1)
    cold, warm = netlang.loads(text), warmed(netlang.loads(text), [0, 1])
    assert outcome(lambda: warm.run(row)) == outcome(lambda: cold.run(row))
    with pytest.raises(NetlangError):
        warm.run(row)


def gradients_agree(text, rows, **options):
    net = netlang.loads(text)
    kinds = set()
    for row in [*(rows[0] for _ in range(PATIENCE + 1)), *rows]:
        cold = netlang.Net(net.network)
        found, wanted = (gradient_of(each, row, options, kinds) for each in (net, cold))
        assert found == wanted
    return kinds


def gradient_of(net, row, options, kinds):
    try:
        grad = net.grad(input=row, **options)
    except NetlangError as fault:
        return str(fault)
    kinds.add(type(grad).__name__)
    return typed({"value": grad.value, **grad.numbers}), grad.nodes, grad.sums, grad.of


@given(st.data())
def test_the_gradients_of_random_nets(data):
    ramps = ["relu", "leaky_relu", "linear"]
    plain = data.draw(st.one_of(nets(ramps), nets(SMOOTH), nets(ramps + SMOOTH)))
    targets = [0.3] * len(plain.outputs)
    choices = [{"of": plain.outputs[0]}, {"target": targets}]
    choices.append({"target": targets, "loss": "abs(t - o)^3"})
    options = data.draw(st.sampled_from(choices))
    gradients_agree(plain.text(), data.draw(rows(len(plain.inputs)))[:4], **options)


@pytest.mark.parametrize(
    "lines",
    [
        "y = w * a * b + max(a, b)^2",
        "h = tanh(w*a - w*b); y = h * w + sqrt(a)",
        "y [activation=sigmoid, threshold=0.5]; a, b -> y [weight=[w, -w]]",
        "h = relu(2a - b + 1); y = linear(0.5h + w*b)",
    ],
)
def test_the_gradients_of_formulas_thresholds_and_shared_numbers(lines):
    text = f"net n {{ input a, b; output y; param w = 0.3; {lines} }}"
    assert "QuickGrad" in gradients_agree(text, [[1, 2], [0, 1], [0.5, 0.5], [-1, 3]], target=1)


def test_a_quick_gradient_prints_as_a_plain_one_though_its_row_has_changed():
    net, row = netlang.load(SPECS / "mazur.net"), [0.05, 0.1]
    first, *_, last = [net.grad(input=row, target=[0.01, 0.99]) for _ in range(PATIENCE + 2)]
    row[0] = 7
    assert type(last) is not type(first)
    assert (str(last), last.format("json")) == (str(first), first.format("json"))
    with pytest.raises(NetlangError, match="1 target for 2 outputs"):
        net.grad(input=row, target=1)
