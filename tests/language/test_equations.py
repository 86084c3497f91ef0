"""Equations, formula nodes and functions: what they mean, and that they are written back."""

import math
import sys
from decimal import Decimal
from fractions import Fraction

import pytest
from conftest import SPECS, cap, process
from hypothesis import given
from hypothesis import strategies as st

import netlang
from netlang.document.notation import Unicode
from netlang.language.writer import SourceNotation, check_together
from netlang.maths.activations import ACTIVATIONS
from netlang.maths.formula import COMPARISONS, Expression, Variable, apply, minus


def text_of(body, outputs="y"):
    return f"net n {{ input x1, x2; output {outputs}\n{body}\n}}"


def net_of(body, outputs="y", before=""):
    """Each net of these tests must also come back from both writers."""
    net = netlang.loads(before + text_of(body, outputs))
    assert netlang.loads(net.convert()) == net == netlang.loads(net.convert("yaml"))
    return net


def value(net, *row):
    return net.run(list(row))["y"]


@pytest.mark.parametrize(
    ("activation", "answer"), [("hardlims", -1), ("satlin", 0), ("tansig", -0.946806)]
)
def test_hagan_p2_3(activation, answer):
    net = netlang.loads(f"net n {{ input p1, p2; output a; a = {activation}(3p1 + 2p2 + 1.2) }}")
    assert net.run([-5, 6])["a"] == pytest.approx(answer, abs=5e-7)


@pytest.mark.parametrize(
    ("equation", "edges"),
    [
        ("y = step(2x₁ − 2x₂ − 1)", "input -> y [weight=[2, -2]]; y [bias=-1, activation=step]"),
        ("y = σ(1 - x2 + x1·3)", "input -> y [weight=[3, -1]]; y [bias=1, activation=sigmoid]"),
        ("y = linear(x1/4 + 1/3·x2)", "input -> y [weight=[0.25, 1/3]]; y [activation=linear]"),
        (
            "param w1..w2, b; y = relu(w₁x₁ - w2 x2 - b)",
            "input -> y [weight=[w1, -w2]]; y [bias=-b, activation=relu]",
        ),
        (
            'y = leaky_relu(x1) [slope=0.2, label="ŷ"]',
            'x1 -> y [weight=1]; y [activation=leaky_relu, slope=0.2, label="ŷ"]',
        ),
    ],
)
def test_an_equation_is_the_neuron_with_edges(equation, edges):
    assert net_of(equation) == net_of(edges)


@pytest.mark.parametrize(
    ("formula", "answer"),
    [
        ("-x1^2", -9),
        ("x1^x2^3", 3**8),
        ("x1**-x2", Fraction(1, 9)),
        ("2x1² - (x1 + x2)² + x2⁻¹", Fraction(-13, 2)),
        ("x₁x₂²", 12),
        ("x1/2/3", Fraction(1, 2)),
        ("2/x1^2", Fraction(2, 9)),
        ("2(x1 + 1)(x2 - 5)", -24),
        ("if(x1 = 3, x2, 1/(x1 - 3))", 2),
        ("(x1 ≤ 3) + (x1 ≠ 3) + max(input) + min(x1..x2, 0.5)", Fraction(9, 2)),
        ("not(x1) or x2 > 2", 0),
        ("relu(x1 + x1) + abs(x2 - x1)", 7),
    ],
)
def test_what_a_formula_means(formula, answer):
    assert value(net_of(f"y = {formula}"), 3, 2) == pytest.approx(float(answer))


@pytest.mark.parametrize(
    "formula", ["1/2x1", "x1/-2x2", "x1^2x2", "1/x₁x₂", "x₁x₂^2", "x1 mod 2x2"]
)
def test_what_could_mean_two_things(formula):
    with pytest.raises(netlang.NetlangError, match="unclear"):
        net_of(f"y = {formula}")


def test_an_expectation_keeps_its_numbers_and_names():
    text = "net n { input e1, x, x²; output y; y = 20e0 * x²; expect y = 2e1 * x² }"
    net = netlang.loads(text)
    assert net.check() and net.network.neuron("y").sources == ("x²",)
    assert "read as the number" in net.warnings[0].message
    with pytest.raises(netlang.NetlangError, match="write 'xor'"):
        net_of("y = x1 + x2; expect y = x1 ^ x2")


def test_no_new_word_is_reserved():
    body = "function = x1 + x2; if = 2 * function; min = min(if, 7); exp = -min; y = exp * if"
    assert value(net_of(body), 3, 2) == -70


def test_a_default_activation_leaves_equations_alone():
    net = net_of(
        "node [activation=step]; edge [color=red]; q = x1 - x2; q -> h [weight=1]; y = 5h + q"
    )
    assert value(net, 3, 1) == 7 and not net.warnings
    (warning,) = net_of("node [activation=step]; y = x1 - x2").warnings
    assert "y = step(…)" in warning.hint


@pytest.mark.parametrize(
    "body",
    [
        "y, z = softmax(2x1 + 1, -x2)",
        "y = softmax(2x1 + 1); z = softmax(-x2)",
        "output [activation=softmax]; y = 2x1 + 1; z = linear(-x2)",
    ],
)
def test_softmax(body):
    edges = "output [activation=softmax]; x1 -> y [weight=2]; y [bias=1]; x2 -> z [weight=-1]"
    assert net_of(body, "y, z") == net_of(edges, "y, z")


def test_a_hidden_softmax_of_formulas():
    net = net_of("p, q = softmax(x1 * x2, exp(x2)); y = p / q")
    assert value(net, 3, 2) == pytest.approx(math.exp(6 - math.exp(2)))


def test_functions_come_in_any_order_and_serve_everywhere():
    net = net_of(
        """function f(n) = mix(n, 2) + 1; function mix(a, b) = a^b
        x1 -> h [weight=2]; h [activation=f]; y = f(h * x2)
        expect y = f(f(2x1) * x2)"""
    )
    assert value(net, 1, 3) == 226 and net.check()


def test_parts_keep_their_own_functions_and_numbers():
    part = """net part { input a, b; output c; param k = 3
        function f(n) = n^2; function g(n) = f(n) + 1
        h = g(a - b); c = k * h * f(a) }"""
    net = net_of(
        "function f(n) = -n; param k = 10; p = part(x1, 1); y = k * f(p) + x2", before=part
    )
    assert value(net, 3, 2) == 10 * -(3 * 5 * 9) + 2


def test_a_net_hides_a_function_of_its_name():
    part = "net relu { input a; output b; b = relu(a + 100) }"
    assert value(net_of("y = relu(x1)", before=part), -1, 0) == 99
    with pytest.raises(netlang.NetlangError, match="'relu' is a net"):
        net_of("y = relu(x1 + x2)", before=part)


def test_nets_are_not_written_together_if_one_would_hide_a_function():
    hiding = netlang.loads("net sigmoid { input a; output b; b = step(a) }").network
    check_together([hiding, net_of("y = tanh(x1)").network])
    with pytest.raises(netlang.NetlangError, match="would hide"):
        check_together([hiding, net_of("y = logsig(x1)").network])


def test_a_formula_has_no_weights_to_set():
    net = net_of("param w = 2; y = w * x1 * x2")
    assert value(net.set("w=5"), 3, 2) == 30
    with pytest.raises(netlang.NetlangError, match="is a formula"):
        net.set("y.x1=5")


def test_equations_come_back_as_equations():
    net = netlang.load(SPECS / "xor_equations.net").set("y.h1=-2.50")
    assert "  y = step(-2.50 * h1 + h2 - 0.5)\n" in net.convert()
    opened = net.set("h1.x1=?")
    assert netlang.loads(opened.convert()) == opened


def test_attributes_of_an_equation_in_a_yaml_text_with_escapes():
    text = r'{inputs: [x], outputs: [y], equations: ["y = step(x) [label=\"a b\"]"]}'
    assert netlang.loads(text).network.neuron("y").look.label == "a b"


def test_yaml_mappings():
    text = """
        net: n
        inputs: [x1, x2]
        outputs: [y]
        params: [w1..w2]
        functions: {cube(n): n^3}
        equations:
          y: cube(w1 x1 + w2 x2)
    """
    assert netlang.loads(text) == net_of(
        "param w1, w2; function cube(n) = n^3; y = cube(w1x1 + w2x2)"
    )


@pytest.mark.parametrize(
    ("name", "at_minus_one", "at_1000"),
    [
        ("softplus", 0.3132616875, 1000),
        ("elu", -0.6321205588, 1000),
        ("gelu", -0.1586552539, 1000),
        ("swish", -0.2689414214, 1000),
        ("satlins", -1, 1),
        ("gaussian", 0.3678794412, 0),
    ],
)
def test_activations(name, at_minus_one, at_1000):
    net = net_of(f"y = {name}(x1)")
    assert value(net, -1, 0) == pytest.approx(at_minus_one)
    assert value(net, 1000, 0) == at_1000 and math.isfinite(value(net, -1000, 0))


def grown(smaller):
    several = st.lists(smaller, min_size=2, max_size=3)
    calls = [ACTIVATIONS[name].function for name in ("relu", "tanh", "gelu")]
    symbolic = smaller.filter(lambda formula: isinstance(formula, Expression))
    return st.one_of(
        st.builds(minus, smaller),
        st.builds(
            lambda sign, all: apply(sign, *all), st.sampled_from(["+", "*", "max", "or"]), several
        ),
        st.builds(apply, st.sampled_from(["^", "mod", "nand", *COMPARISONS]), smaller, smaller),
        st.builds(apply, st.just("/"), symbolic, smaller),  # 1/3 would be one number
        st.builds(apply, st.just("/"), smaller, symbolic),
        st.builds(apply, st.sampled_from(["abs", "exp", "not"]), smaller),
        st.builds(apply, st.just("if"), smaller, smaller, smaller),
        st.builds(lambda function, operand: function(operand), st.sampled_from(calls), smaller),
    )


NUMBERS = [1, 2, -3, Decimal("0.50"), Decimal("1e-9"), Fraction(1, 3), Fraction(-2, 7)]
leaves = st.sampled_from([*map(Variable, ("x1", "x2", "a", "u", "speed")), *NUMBERS])


@pytest.mark.parametrize("notation", [SourceNotation(), Unicode()])
@given(st.recursive(leaves, grown, max_leaves=8))
def test_a_printed_formula_reads_back_as_the_same_tree(notation, formula):
    body = f"function f(x1, x2, a, u, speed) = ({notation.write(formula)}); y = x1 + x2"
    assert netlang.loads(text_of(body)).network.functions[0].body == formula


DOUBLING = "".join(f"function f{i + 1}(z) = f{i}(z) + f{i}(z)\n" for i in range(60))
CHAIN = "".join(f"function f{i}(z) = f{i + 1}(z)\n" for i in range(5000))
REFUSED = {
    "too large to work out": "y = x1 + 9^9^9",
    "limit on nesting": "y = " + "x1^" * 5000 + "2",
    "limit on nesting:": "y = " + "relu(" * 5000 + "x1" + ")" * 5000,
    "limit on nesting: 100": CHAIN + "y = f0(x1)",
    "calls itself: f -> g -> f": "function f(z) = g(z); function g(z) = f(z); y = f(x1)",
    "limit on calls": DOUBLING + "function f0(z) = z; y = f60(x1)",
    "limit on calls of": "function f(z) = z * z; y = " + "f(" * 40 + "x1" + ")" * 40,
    "limit on params": "param w1..w99999\n" * 5000 + "y = x1",
}


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")
@pytest.mark.parametrize("message", REFUSED)
@pytest.mark.slow
def test_a_quick_refusal(saved, message):
    done = process("run", saved(text_of(REFUSED[message])), "--input", "1,1", preexec_fn=cap)
    assert done.returncode == 2 and message.encode() in done.stderr
