"""`grad` against published answers, finite differences and SymPy, and its working by hand."""

import json
import math
import random
import re
from decimal import Decimal
from fractions import Fraction

import pytest
import sympy

import netlang
from netlang.document.notation import Name
from netlang.document.tree import EquationBlock
from netlang.errors import NetlangError
from netlang.maths.evaluation import evaluate
from netlang.maths.formula import Expression, replaced
from tests.conftest import ROOT, needs, one_neuron, typeset

SOFTMAX = netlang.load(ROOT / "tests/golden/nets/two_three_two.net")


def net(body):
    return netlang.loads(f"net example {{\n{body}\n}}")


def test_a_computation_graph():
    grad = net("input x, y, z; output f; q = x + y; f = q * z").grad(input=[-2, 5, -4])
    assert (grad.value, grad.nodes) == (-12, {"x": -4, "y": -4, "z": 3, "q": -4, "f": 1})


def test_nested_ramps():
    nested = net("""input u, v; output y
        param a = 1, b = 1, c = 1, d = -1, e = 4, f = -1
        y = relu(e * relu(a * u + b * v) + f * relu(c * u + d * v))""")
    numbers = nested.grad(input="u=2,v=3").numbers
    assert (numbers["a"], numbers["f"]) == (8, 0)


def test_a_cubic_activation():
    cubic = net("""input p1, p2; function f(n) = n^3
        layer hidden = h1, h2 [activation=f, bias=[1, 2]]
        output a [activation=purelin, bias=1]
        input -> hidden [weight=[[1, -1], [1, 0]]]; hidden -> a [weight=[1, 1]]""")
    grad = cubic.grad(input=[-1, 1], target=-1, loss="(t - o)^2", rate=0.5)
    assert grad.sums == {"h1": 12, "h2": 12, "a": 4}
    assert list(grad.updated.values()) == [7, -7, -5, 7, -6, -4, 3, -1, -1]


def test_tanh_throughout():
    tanh = net("""input x1, x2; output y
        h1 = tanh(0.3x1 - 0.1x2 + 0.1); h2 = tanh(0.2x1 + 0.4x2 - 0.2)
        y = tanh(0.5h1 - 0.3h2 + 0.2)""")
    grad = tanh.grad(input="0.5,-0.2", target=1, loss="(t - o)^2", rate=0.1)
    found = grad.value, grad.sums["y"], grad.updated["y.bias"]
    assert found == pytest.approx((0.4003769, -1.0948279, 0.3094828), abs=5e-8)


def test_sigmoids_without_biases():
    first = net("""input M, S, G; output C
        A = sigmoid(M); B = sigmoid(-2M + 5S); C = sigmoid(3G - 2A + B)""")
    step = first.grad(input=[1, 0, 1], target=0, rate=1).updated
    wanted = {"A.M": 1.04441977, "B.M": -2.0118604, "B.S": 5}
    wanted |= {"C.G": 2.88703695, "C.A": -2.08258261, "C.B": 0.98653447}
    assert step == pytest.approx(wanted, abs=5e-9)
    again = first.set(step).grad(input=[1, 0, 1], target=0, rate=1).updated
    assert again["C.G"] == pytest.approx(2.7631, abs=5e-5)


@pytest.mark.parametrize("loss", ["cross-entropy", "-(t*log(o) + (1 - t)*log(1 - o))"])
def test_a_sigmoid_unit_in_symbols(loss):
    unit = net("input x1..xn; output y [activation=sigmoid]; input -> y")
    text = str(unit.grad(symbolic=True, loss=loss))
    assert "z_y = w₁x₁ + w₂x₂ + … + " in text
    assert "∂E/∂wₙ = δ_y·xₙ = (y − t)·xₙ" in text


def random_formula(dice, names, depth=2):
    if depth == 0:
        return dice.choice([*names, *names, "1.5"])
    a, b = (random_formula(dice, names, depth - 1) for _ in "ab")
    shapes = ["({} + {})", "({} - {})", "({} * {})", "({} / (2 + sin({})))", "tanh({} * {})"]
    shapes += ["({}^2 - cos({}))", "log(1 + {}^2 + exp({} / 9))", "sqrt(2 + sin({} * {}))"]
    return dice.choice(shapes).format(a, b)


def random_case(seed):
    """A net with shared numbers, a threshold, a skip and a formula, and a question about it."""
    dice = random.Random(seed)
    kinds = ["sigmoid", "tanh", "relu", "leaky_relu", "linear", "softplus", "elu", "gelu", "silu"]
    last = dice.choice(["softmax", "sigmoid", *dice.sample(kinds, 2)])

    def number():
        return round(dice.uniform(-1.5, 1.5), 3)

    made = net(f"""input x1, x2; param u = {number()}, v = {number()}
        h1 [activation={dice.choice(kinds)}, threshold={number()}]
        h2 [activation={dice.choice(kinds)}, bias=-u]
        output y1, y2 [activation={last}, bias={number()}]
        input -> h1 [weight=[u, {number()}]]; input -> h2 [weight=[v, v]]
        q = h1 * h2 + {random_formula(dice, ["h1", "x1", "u", "v"])}
        q, h2, x1 -> y1 [weight=[{number()}, {number()}, u]]
        q, h1 -> y2 [weight={number()}]""")
    asked = [{"of": "y1"}, {"of": "q"}, {"loss": "squared"}, {"loss": "(t - o)^4 + t * o"}]
    if last in ("softmax", "sigmoid"):
        asked += [{"loss": "cross-entropy"}] * 3
    options = dice.choice(asked)
    if "loss" in options:
        options["target"] = [0.25, 0.75]
    return made, [number(), number()], options


@pytest.mark.parametrize("seed", range(25))
def test_finite_differences(seed):
    made, row, options = random_case(seed)
    grad, tiny = made.grad(input=row, rate=1, **options), 1e-6
    for name, slope in grad.numbers.items():
        now = grad.updated[name] + slope
        up, down = (made.set({name: now + h}).grad(input=row, **options) for h in (tiny, -tiny))
        assert (up.value - down.value) / (2 * tiny) == pytest.approx(slope, rel=1e-5, abs=1e-6)
    up, down = (made.grad(input=[row[0] + h, row[1]], **options) for h in (tiny, -tiny))
    assert (up.value - down.value) / (2 * tiny) == pytest.approx(grad.nodes["x1"], abs=1e-5)


@pytest.mark.parametrize("digits", [2, 4])
@pytest.mark.parametrize("seed", range(25))
def test_each_line_adds_up_as_it_is_shown(seed, digits):
    made, row, options = random_case(seed)
    document = made.grad(input=row, rate=0.1, trace=True, **options)._document(digits)
    lines = [line for block in document if isinstance(block, EquationBlock) for line in block.lines]
    checked = 0
    for line in lines:
        *_, (_, before), (_, result) = [("", line.left), *line.steps]
        if not isinstance(before, Expression) or isinstance(result, Expression):
            continue
        try:
            value = evaluate(
                replaced(before, Name, lambda x: Fraction(1, 2) if x.text == "½" else x), {}
            )
        except (KeyError, TypeError):  # symbols, which only a line that copies a value ends with
            assert getattr(before, "operator", "") not in ("+", "*")
            continue
        place = result.as_tuple().exponent if isinstance(result, Decimal) else -9
        assert abs(Fraction(value) - Fraction(result)) <= Fraction(10) ** place * 0.500001
        checked += 1
    assert checked > 15


@pytest.mark.parametrize("seed", range(12))
def test_formulas_agree_with_sympy(seed):
    formula = random_formula(random.Random(seed), ["x", "y"]) + " + x * y"
    grad = net(f"input x, y; output f; f = {formula}").grad(symbolic=True)
    for name, text in json.loads(grad.format("json"))["nodes"].items():
        ours = text.translate(str.maketrans({"−": "-", "·": "*", "²": "**2"}))
        ours = sympy.sympify(re.sub(r"(\d)([xy])", r"\1*\2", ours).replace("tanh′", "dtanh"), TANH)
        gap = ours - sympy.diff(sympy.sympify(formula), name)
        assert float(gap.subs({"x": 0.7, "y": -1.3})) == pytest.approx(0, abs=1e-12)


TANH = {"dtanh": lambda z: 1 - sympy.tanh(z) ** 2}


@pytest.mark.parametrize("activation", ["sigmoid", "softmax"])
def test_outputs_under_cross_entropy(activation):
    two = net(
        f"input x; output a, b [activation={activation}, bias=0]; x -> output [weight=[1, 2]]"
    )
    grad, output = two.grad(input=1, target="b=0,a=1", loss="cross-entropy"), two.run(1)
    by_b = 1 / (1 - output["b"]) if activation == "sigmoid" else 0
    assert (grad.nodes["a"], grad.nodes["b"]) == pytest.approx((-1 / output["a"], by_b))


def test_an_output_that_has_rounded_to_zero():
    unit = netlang.loads(one_neuron("sigmoid", 0, -1000))
    grad = unit.grad(input=1, target=1, loss="cross-entropy", trace=True)
    assert json.loads(grad.format("json"))["nodes"] == {"x1": 1000, "y": None}
    assert "≈ 1000.0000" in str(grad)


def test_a_small_gradient_keeps_its_digits():
    assert "δ_y ≈ 2.061e−9" in str(netlang.loads(one_neuron("sigmoid", 0, 20)).grad(input=1))


def test_kinks_are_noted():
    grad = net("input x, y; output f; h = relu(x - 1); f = max(x, y) + h").grad(input=[1, 1])
    assert (grad.nodes["x"], grad.nodes["y"]) == (0.5, 0.5)
    assert [note.message[:10] for note in grad.notes()] == ["a tie at h", "a tie at f"]


def test_a_tie_inside_a_formula_is_noted():
    trace = net("input x, y; output f; f = y * step(x - 1)").trace([1, 2])
    assert "(a tie: the sum is exactly 0, where step gives 0" in str(trace)
    assert trace.notes()[0].message.startswith("a tie in f")


def test_what_comes_after_a_node_does_not_matter():
    later = net("input x; output f; q = x * x; r = sqrt(q - 4); f = step(r + 1)")
    assert later.grad(input=2, of="q").nodes["x"] == 4


def test_training_shows_the_same_working():
    lines = set(str(SOFTMAX.train(rate=0.1, steps=1, trace=True)).split("\n"))
    shown = str(SOFTMAX.grad(rate=0.1, trace=True)).split("\n")
    assert [line[:6] for line in shown if line not in lines] == ["Gradie", "∂E/∂x₁", "∂E/∂x₂"]


def test_training_needs_no_slope_by_an_input():
    root = net("input x; output y; r = sqrt(x * x); y = linear(2r + 1); expect 0 -> 0")
    assert "δ_y" in str(root.train(steps=1, trace=True))


@pytest.mark.parametrize(
    ("body", "options", "message"),
    [
        ("y = step(x - 1)", {"input": 2}, "no gradient can flow back through 'y': step"),
        ("y = x * sign(x)", {"symbolic": True}, "through 'y': sign"),
        ("y = if(x > 0, 1, 0)", {"input": 2}, "its comparison is flat"),
        ("y = sqrt(x)", {"input": 0}, "derivative of 'y' has no value .* where x = 0"),
        ("y = x * x", {}, "no input is given"),
        ("y = x * x", {"input": 1, "loss": "squared"}, "a loss needs a target"),
        ("y = x * x", {"input": 1, "target": "1,2"}, "2 targets for 1 output"),
        ("y = x * x", {"input": 1, "target": 1, "loss": "hinge"}, "there is no loss"),
        ("y = x * x", {"input": 1, "target": 1, "loss": "cross-entropy"}, "needs a sigmoid"),
        ("y = x * x", {"input": 1, "of": "x"}, "is an input"),
        ("y = x * x", {"input": 1, "of": "y", "target": 1}, "give one of the two"),
    ],
)
def test_refusals(body, options, message):
    with pytest.raises(NetlangError, match=message):
        net(f"input x; output y; {body}").grad(**options)


@needs("pdflatex", "pdftotext")
def test_the_working_compiles_whatever_the_labels(tmp_path):
    odd = net(
        r"""input a [label="$\input{x}$"], b [label="$x^{(0)}_2$"]; output y [label="ŷ"]
        h = tanh(a + b); h [label="50% & more"]; y = sigmoid(2h + b)""".replace(
            "], b", "]; input b"
        )
    )
    grads = odd.grad(input=[1, 2], target=0, trace=True), SOFTMAX.grad(rate=0.1, trace=True)
    assert "Update" in typeset("\n".join(grad.format("latex") for grad in grads), tmp_path)


def test_a_sigmoid_far_out_keeps_its_slope_in_an_array():
    far = net("input x = [40]; output y; param w = 1; y = sum(sigmoid(w * x))")
    assert far.grad().numbers["w"] == pytest.approx(40 * math.exp(-40), rel=1e-9, abs=0)


def test_a_power_of_nought_is_flat_at_nought():
    assert net("input x; output y; y = x^0 + 2x^2 + x").grad(input=0).nodes["x"] == 1
