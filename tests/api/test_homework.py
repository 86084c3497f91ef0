"""What a student meets in ordinary exercises: answers that could be misread, and usual slips."""

import pytest

import netlang
from netlang.errors import NetlangError

RAMPS = "h1 = relu(x + 1); h2 = relu(2x - 1); h3 = relu(3 - x)"
UNIT = "net n { input a, b; output y; y = sigmoid(a + b - 3) %s }"


def net_of(body):
    return netlang.loads(f"net n {{\ninput x\noutput y\n{body}\n}}")


def notes_of(result):
    return " ".join(note.message for note in result.notes())


@pytest.mark.parametrize(("row", "word"), [([0, 0], "ja"), ([5, 5], "nein")])
def test_a_row_names_its_class(row, word):
    net = netlang.loads(UNIT % "[classes=[ja, nein]]")
    assert str(net.evaluate(row)).splitlines()[-1] == f"class = {word}"


def test_constants_that_look_like_weights_are_pointed_out():
    bare, neuron = (net_of(f"{RAMPS}; y = {f}(h1 - 2h2 + h3)") for f in ("", "linear"))
    assert "constants" in notes_of(bare.grad(input=2, target=1))
    assert "constants" not in notes_of(neuron.grad(input=2, target=1))
    with pytest.raises(NetlangError, match=r"y = linear\(…\)"):
        str(bare.trace(2, matrix=True))


def test_an_update_with_no_target_says_what_it_does():
    net = netlang.loads(UNIT % "")
    assert "no target" in notes_of(net.grad(input=[1, 1], rate=1))
    assert not notes_of(net.grad(input=[1, 1], rate=1, target=1))


@pytest.mark.parametrize(
    ("body", "hint"),
    [
        ("x1 = relu(x); y = step(w1*x1)", "param w1"),
        ("y = tanh(x + 0.8y)", "y(t - 1)"),
        ("y(t) = tanh(x(t) + 0.8y(t-1))", "h(t - 1)"),
        ("y = tanh(x + 0.8y[t-1])", "h(t - 1)"),
        ("y = tanh(x + 0.8y_{t-1})", "h(t - 1)"),
    ],
)
def test_a_slip_gets_its_remedy(body, hint):
    with pytest.raises(NetlangError) as fault:
        net_of(body)
    assert hint in fault.value.diagnostics[0].hint


def test_a_rate_with_a_decimal_comma():
    with pytest.raises(NetlangError, match="with a point"):
        net_of("y = sigmoid(x)").grad(input=1, target=1, rate="0,5")
