"""Gradients as the usual courses set them, with working that is fit to hand out."""

import math

import pytest
import sympy

import netlang


def graph(body):
    return netlang.loads(f"net n {{ {body} }}")


LOGISTIC = ["z = w x + b", "y = σ(z)", "e = exp(-y)", "L = (y - t)^2/2 + w^2/20 + e"]


@pytest.mark.parametrize("lines", [LOGISTIC, LOGISTIC[::-1]])
def test_an_activation_of_a_formula_node_has_no_weight(lines):
    net = graph("input x, t; output L; param w = 2, b = 1; " + "; ".join(lines))
    w, b = sympy.symbols("w b")
    y = 1 / (1 + sympy.exp(-(w + b)))
    loss = y**2 / 2 + w**2 / 20 + sympy.exp(-y)
    wanted = {str(name): float(loss.diff(name).subs({w: 2, b: 1})) for name in (w, b)}
    assert net.grad(input=[1, 0]).numbers == pytest.approx(wanted)


@pytest.mark.parametrize(("total", "numbers"), [("q", []), ("-q", []), ("1q", ["y.q"])])
def test_it_is_written_back_with_or_without_its_weight(total, numbers):
    net = graph(f"input x; output y; q = x^2; y = sigmoid({total})")
    assert list(net.grad(input=1).numbers) == numbers
    assert netlang.loads(net.convert()) == net
    assert netlang.loads(net.convert("yaml"), format="yaml") == net
    if not numbers:
        assert netlang.loads(net.draw().format("dot"), format="dot") == net


@pytest.mark.parametrize("z", [-300, -40, -18.49, 4.9, 5.1, 18.49, 40])
@pytest.mark.parametrize("formula", ["{}(x)", "1 + {}(x)"])
def test_a_saturated_slope_keeps_its_digits(formula, z):
    slopes = {
        "tanh": 1 / math.cosh(z) ** 2,
        "sigmoid": 1 / (2 * math.cosh(z / 2)) ** 2,
        "elu": math.exp(min(z, 0)),
    }
    for name, slope in slopes.items():
        net = graph(f"input x; output y; y = {formula.format(name)}")
        assert net.grad(input=z).nodes["x"] == pytest.approx(slope, rel=1e-11, abs=0)


def test_the_matrix_form_shows_those_digits():
    working = graph("input x; output y; y = tanh(x)").grad(input=-18.49, matrix=True)
    assert "tanh′(z⁽¹⁾) = 1 − y² ≈ 3.482e−16" in str(working)


@pytest.mark.parametrize("name", ["softplus", "elu", "gelu", "silu"])
def test_a_smooth_curve_has_no_kink_at_0(name):
    torch = pytest.importorskip("torch")
    x = torch.tensor(0.0, requires_grad=True)
    getattr(torch.nn.functional, name)(x).backward()
    found = graph(f"input x; output y; y = {name}(x)").grad(input=0)
    assert found.nodes["x"] == pytest.approx(x.grad.item())
    assert not found.notes()


@pytest.mark.parametrize(
    ("formula", "row", "line"),
    [
        ("max(x, w)", [2, 1], "∂y/∂x = (x > w) = (2 > 1) = 1"),
        ("max(x, w)", [1, 1], "∂y/∂x = (x > w) + (x = w) / 2 = (1 > 1) + (1 = 1) / 2 = 0.5"),
        ("abs(x) + w", [-2, 1], "∂y/∂x = signum(x) = signum(−2) = −1"),
        ("(x - w)^2/2", [3, 1], "∂y/∂x = x − w = 3 − 1 = 2"),
    ],
)
def test_a_local_slope_is_written_as_by_hand(formula, row, line):
    working = graph(f"input x, w; output y; y = {formula}").grad(input=row, trace=True)
    assert line in str(working).splitlines()


def test_the_row_may_come_first_and_the_loss_as_it_is_printed():
    net = graph("input x1, x2; output y; y = linear(x1 + 2x2)")
    assert net.grad([1, 2], target=1, loss="½(t − o)²").numbers == {"y.x1": 4, "y.x2": 8}


def test_a_fault_in_a_node_is_shown_at_its_equation():
    net = graph("input x; output y; param w = 2\ny = sqrt(w*x)")
    with pytest.raises(netlang.NetlangError) as fault:
        net.run([-1])
    assert fault.value.diagnostics[0].span.text == "y = sqrt(w*x)"
