"""`describe`, against published answers, the forward pass and `expect`."""

import json
import random
import sys
from fractions import Fraction
from itertools import pairwise, product

import pytest
from conftest import SPECS, needs, process, typeset
from hypothesis import given
from random_nets import EXACT, nets
from test_limits import cap

import netlang

PRINCE = """net prince { input x; output y
  y = −0.3 + 2·relu(0.3 − x) − relu(2x − 1) + 7·relu(0.65x − 0.5) }"""
HAGAN = """net hagan { input p1, p2; output a
  n1 = purelin(−2p₁ − p₂ − 0.5); n2 = purelin(p₁ + 3p₂ − 0.5); a = purelin(n1 + n2 + 0.5) }"""
JUMPS = "net jumps { input x; output y; h = signum(x - 1); g = step(x); y = linear(h + 2g + x/3) }"
MIXED = r"""net mixed { input x1, e1, x_2; output y [label="$\hat{y}$"]
  param w = 2
  function cube(n) = n^3
  p = w * x1; d = 2 * e1 - x_2; m = if(p == d, 1, max(p, d)); "c 1" = cube(2 * e1 + w)
  k = leaky_relu(-d + 1) [slope=0.2]
  y = sigmoid(m * "c 1" + k) }"""
SKETCH = "net sketch { input x1..x3; output y1, y2; input -> h1..h4 -> output }"
GENERIC = "net generic { input x1..xn; output y; input -> h1..hm -> y }"
XOR = (SPECS / "xor.net").read_text("utf-8")
EXAMPLES = {"prince": PRINCE, "hagan": HAGAN, "jumps": JUMPS, "mixed": MIXED, "xor": XOR}
EXAMPLES |= {"sketch": SKETCH, "generic": GENERIC}


def data(text):
    return json.loads(netlang.loads(text).describe().format("json"))


@pytest.mark.parametrize("format, ending", [("text", "txt"), ("latex", "tex"), ("csv", "csv")])
def test_golden(format, ending, golden, netlang_cli):
    printed = [
        netlang_cli("describe", "-", "--format", format, stdin=text).stdout
        for text in EXAMPLES.values()
    ]
    golden(f"describe/examples.{ending}", "\n".join(printed))


def test_matrices(golden, netlang_cli):
    golden("describe/matrix.txt", netlang_cli("describe", "-", "--matrix", stdin=HAGAN).stdout)
    assert "formula" in netlang_cli("describe", "-", "--matrix", stdin=MIXED, status=2).stderr


@needs("pdflatex", "pdftotext")
def test_the_latex_compiles(tmp_path):
    pages = [netlang.loads(text).describe().format("latex") for text in EXAMPLES.values()]
    assert "4 linear pieces" in typeset("\n".join(pages), tmp_path)


def test_counting_as_in_cs231n():
    assert data(SKETCH) == {"shape": [3, 4, 2], "weights": 20, "biases": 6}
    deeper = "net n { input x1..x3; output y; input -> g1..g4 -> h1..h4 -> y }"
    assert data(deeper) == {"shape": [3, 4, 4, 1], "weights": 32, "biases": 9}


def test_a_shared_name_counts_once():
    net = netlang.loads("net n { input a, b; output y; input -> y [weight=w]; y [bias=c] }")
    assert "3 numbers in all. Shared names leave 2 to choose." in str(net.describe())


def test_collapsing_as_in_hagan():
    assert data(HAGAN)["affine"] == {"a": {"weights": {"p1": -1, "p2": 2}, "bias": -0.5}}


@pytest.mark.parametrize("formula", ["a * b", "1 / a", "relu(a) + b", "a^2 + b", "a > b"])
def test_what_is_not_linear_is_not_collapsed(formula):
    assert "affine" not in data(f"net n {{ input a, b; output y; y = {formula} }}")


@given(nets(["linear"], softmax=False))
def test_a_collapsed_net_gives_the_same(plain):
    row = [Fraction(3 * i - 5, 7) for i in range(len(plain.inputs))]
    values = plain.evaluate(row)[0]
    found = netlang.loads(plain.text()).describe().affine
    for name in plain.outputs:
        weights, bias = found[name]
        assert bias + sum(weights[x] * values[x] for x in plain.inputs) == values[name]


def test_pieces_as_in_prince():
    found = netlang.loads(PRINCE).describe().linear_pieces["y"]
    assert [p.end for p in found] == [Fraction("0.3"), Fraction("0.5"), Fraction(10, 13), None]
    assert [p.line.slope for p in found] == [-2, 0, -2, Fraction("2.55")]
    first = {"from": None, "to": 0.3, "slope": -2, "intercept": 0.3}
    assert data(PRINCE)["pieces"]["y"][0] == first


def test_a_net_fed_into_itself_as_in_prince():
    fold = "4 - 12 * relu(x - 1/6) + 9 * relu(x - 2/6) - 6 * relu(4/6 - x)"
    net = netlang.loads(f"net n {{ input x; output y; function f(x) = {fold}; y = f(f(x)) }}")
    joints = [piece.end for piece in net.describe().linear_pieces["y"][:-1]]
    assert sum(0 < joint < 1 for joint in joints) + 1 == 16


def test_who_owns_each_jump():
    owned = [piece.get("owns") for piece in data(JUMPS)["pieces"]["y"]]
    assert owned == [["to"], None, ["from", "to"], None]


def holds(piece, x):
    is_after = piece.start is None or piece.start < x or (piece.has_start and piece.start == x)
    return is_after and (piece.end is None or x < piece.end or (piece.has_end and piece.end == x))


@pytest.mark.parametrize("seed", range(60))
def test_pieces_agree_with_the_forward_pass(seed):
    dice, names, lines = random.Random(seed), ["x"], []
    shapes = [f"{kind}(Z)" for kind in [*EXACT, "satlin", "satlins", "abs"]]
    shapes += ["max(Z, Z, 0)", "min(Z, Z) / 3", "if(Z >= Z, Z, Z)", "(Z == 0) + Z", "step(Z) * (Z)"]
    shapes += ["(Z > 0 xor Z < 1) - Z"]
    for i in range(6):
        formula = dice.choice(shapes)
        while "Z" in formula:
            terms = [f"{dice.choice([1, -1, 2, -0.5])} * {name}" for name in names[-2:]]
            formula = formula.replace("Z", " + ".join([*terms, str(dice.randint(-2, 2))]), 1)
        names.append(f"h{i}")
        lines.append(f"h{i} = {formula}")
    net = netlang.loads("net n { input x; output h5\n" + "\n".join(lines) + "}")
    found = net.describe().linear_pieces["h5"]
    joints = [-1000, *(piece.end for piece in found[:-1]), 1000]
    near = [a + (b - a) * Fraction(k, 999) for a, b in pairwise(joints) for k in (0, 1, 500, 998)]
    for x in [*near, *(Fraction(k, 2) for k in range(-6, 7))]:
        (piece,) = (piece for piece in found if holds(piece, x))
        assert piece.line.at(x) == net.run([x])["h5"]
    for left, right in pairwise(found):
        assert left.line != right.line


@pytest.mark.parametrize("formula", ["x * x", "1 / x", "tanh(x)", "exp(1) * x", "x mod 2"])
def test_a_curve_has_no_pieces(formula):
    assert "pieces" not in data(f"net n {{ input x; output y; y = {formula} }}")


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")
def test_millions_of_pieces_are_refused():
    folds = "; ".join(f"h{i + 1} = abs(2h{i} - 1)" for i in range(40))
    text = f"net n {{ input h0; output h40; {folds} }}"
    result = process("describe", "-", input=text.encode(), preexec_fn=cap)
    assert result.returncode == 2 and "the limit on pieces" in result.stderr.decode()


def net_for(table, width, off):
    """A hidden neuron for each row that is on."""
    inputs = [f"x{i + 1}" for i in range(width)]
    rows = [row for row, on in zip(product((0, 1), repeat=width), table, strict=True) if on]
    lines = [f"input {', '.join(inputs)}; output y"]
    for i, row in enumerate(rows):
        terms = " + ".join(f"{2 * bit - 1} * {x}" for bit, x in zip(row, inputs, strict=True))
        lines.append(f"h{i} = step({terms} + {0.5 - sum(row)})")
    total = " + ".join(["0 * x1", *(f"h{i}" for i in range(len(rows)))])
    lines.append(f"y = {'sign' if off else 'step'}({total} - 0.5)")
    return netlang.loads("net n {\n" + "\n".join(lines) + "\n}")


@pytest.mark.parametrize("width, count", [(1, 8), (2, 32), (3, 40), (4, 20), (5, 5), (8, 1)])
@pytest.mark.slow
def test_the_logic_of_any_table_holds(width, count):
    dice = random.Random(width)
    for i in range(count):
        bits = i // 2 if width <= 2 else dice.getrandbits(2**width)
        net = net_for([bits >> row & 1 for row in range(2**width)], width, off=i % 2)
        assert net.expect(f"y = {net.describe().logic['y']}").check()


@given(nets())
def test_the_logic_of_random_nets_holds(plain):
    net = netlang.loads(plain.text())
    logic = net.describe().logic
    for unit in plain.units:
        if unit.name in plain.outputs and unit.activation == "step":
            assert unit.name in logic
    for name, formula in logic.items():
        assert net.expect(f"{name} = {formula}").check()


@pytest.mark.parametrize(
    "formula",
    [
        "a nand b",
        "a and not b",
        "(not a) and b",
        "(not a) or b",
        "not (a or b or c)",
        "a xor b xor c",
        "count(a, b, c) == 1",
        "count(a, b, c, d) >= 3",
        "a and (b or c)",
        "a and b or c and d",
    ],
)
def test_a_short_formula_is_found_again(formula):
    assert data(f"net n {{ input a, b, c, d; output y; y = {formula} }}")["logic"] == {"y": formula}


def read_back(net):
    equations = str(net.describe()).split("\n\n")[1]
    inputs, outputs = (", ".join(f'"{x}"' for x in names) for names in (net.inputs, net.outputs))
    return netlang.loads(f"net n {{ input {inputs}; output {outputs}\n{equations}\n}}")


def meaning(net):
    return {
        n.name: (dict(zip(n.sources, n.weights)), n.bias, n.activation, n.formula, set(n.softmax))  # noqa: B905
        for n in net.network.neurons
    }


@given(nets().filter(lambda plain: all(unit.weights for unit in plain.units)))
def test_the_equations_of_random_nets_read_back(plain):
    net = netlang.loads(plain.text())
    assert meaning(read_back(net)) == meaning(net)


@pytest.mark.parametrize("text", [MIXED, PRINCE, (SPECS / "perceptron.net").read_text("utf-8")])
def test_awkward_equations_read_back(text):
    net = netlang.loads(text)
    assert meaning(read_back(net)) == meaning(net)
    assert read_back(net).network.named == net.network.named


def test_the_equations_of_a_sketch_read_back():
    net = netlang.loads(SKETCH).fill(activation="relu")
    assert "h₂ = relu(w21_1·x₁ + w22_1·x₂ + w23_1·x₃ + b2_1)" in str(net.describe())
    assert len(read_back(net).network.symbols) == 26


def test_a_large_net_is_counted_and_says_what_it_leaves_out():
    found = netlang.load(SPECS / "alvinn.net").describe()
    assert found.weights == 3960 and "leaves out the equations" in found.notes()[0].message


@pytest.mark.parametrize("weight, relation", [("0.25", "="), ("0." + "123456789" * 3, r"\approx")])
def test_a_typeset_equation_says_whether_its_weight_is_rounded(weight, relation):
    net = netlang.loads(f"net n {{ input a, b; output y; y = sigmoid({weight}a + b) }}")
    (line,) = (x for x in net.describe().format("latex").splitlines() if x.lstrip().startswith("y"))
    assert line.split("&")[1].lstrip().startswith(relation)
