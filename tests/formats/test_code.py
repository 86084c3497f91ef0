"""The written code is run, and answers to `run`."""

import math
import warnings

import pytest
from conftest import SPECS, one_neuron
from hypothesis import given
from hypothesis import strategies as st
from random_nets import EXACT, nets, rows

import netlang
from netlang.errors import NetlangError
from netlang.maths.activations import ACTIVATIONS, OF_LAYERS

FORMATS = ["python", "numpy", "torch"]
SINGLE = [name for name in ACTIVATIONS if name not in OF_LAYERS]
FORMULAS = """net formulas {
  input x, y
  output f, g, k
  param w = 0.5, b = -2
  function cube(n) = n^3
  function mix(p, q) = max(p, q, 0) - cube(min(p, 1)) / 4
  q = w * x * y + b
  h = tanh(2 * q - x + 1)
  r [activation=cube, bias=1]
  h, y -> r [weight=[1, -0.5]]
  f = if(x > 0, log(x), -q^2) + mix(x, r) * (y >= 1) + exp(1)
  g = sigmoid(q * h) - abs(x - y) + sqrt(2^x) + if(y, sin(y), cos(x))
  k = 2 * w
}"""


def module(net, format):
    if format == "torch":
        pytest.importorskip("torch")
    names = {}
    exec(net.convert(format), names)
    return names


def results(net, format, rows):
    names = module(net, format)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        if format == "python":
            found = [names["forward"](*row) for row in rows]
            return [list(row) if len(net.outputs) > 1 else [row] for row in found]
        if format == "numpy":
            return names["forward"](rows).tolist()
        return names["model"](names["torch"].tensor(rows, dtype=float)).tolist()


def agree(net, format, rows):
    for row, found in zip(rows, results(net, format, rows), strict=True):
        wanted = [float(value) for value in net.run(row).values()]
        assert found == pytest.approx(wanted, rel=1e-9, abs=1e-11), row


@pytest.mark.parametrize("format", FORMATS)
@given(data=st.data())
@pytest.mark.slow
def test_random_nets(format, data):
    plain = data.draw(st.one_of(nets(), nets(EXACT)))
    drawn = data.draw(rows(len(plain.inputs), (0, 1, -1, 2, 0.5, 3.0)))
    clear = [row for row in drawn if not plain.evaluate(row)[2]]
    if clear:
        agree(netlang.loads(plain.text()), format, clear)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("activation", SINGLE)
def test_each_activation_near_and_far(format, activation):
    net = netlang.loads(one_neuron(activation, 0, 1))
    points = [-1000, -30, -1, -0.5, 0, 0.5, 1, 30, 1000]
    agree(net, format, [[z] for z in points if has_value(net, z)])


def has_value(net, z):
    try:
        return math.isfinite(net.run([z])["y"])
    except NetlangError:
        return False


@pytest.mark.parametrize("format", FORMATS)
def test_formulas_functions_and_named_numbers(format):
    agree(netlang.loads(FORMULAS), format, [[x, y] for x in (-2, 0, 1.5) for y in (-1, 0, 1)])


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(
    "lines",
    [
        "y = step(0.1*a + 0.2*b - 0.3)",
        "y = step(0.1*a*b + 0.2*b - 0.3)",
        "y = 0.1*a + 0.2*b > 0.3",
        "y = a * b + (1 < 2)",
        "function jump(n) = n > 0.3; y = jump(0.1*a + 0.2*b)",
        "function jump(n) = n/10 + n/5 > 3*n/10; y = jump(a)",
        "y = if(a/10 + b/5 == 0.3, 2, 3)",
        "q = 0.1*a*b; y = step(q + 0.2*b - 0.3)",
        "h = relu(0.1*a + 0.2*b); y = step(h - 0.3)",
        "h = relu(0.1*a + 0.2*b); y = h > 0.3",
        "h = leaky_relu(-7*a); y = signum(h + 0.07*b)",
    ],
)
def test_a_tie_that_floats_would_miss(format, lines):
    net = netlang.loads(f"net tie {{ input a, b; output y; {lines} }}")
    agree(net, format, [[1, 1], [0, 1], [2, 1]])


@pytest.mark.parametrize("format", FORMATS)
def test_thousands_of_inputs_and_a_softmax_far_from_zero(format):
    width = 4000
    weights = [[[(i * j) % 7 - 3 for i in range(width)] for j in (1, 2, 3)]]
    net = netlang.from_layers(weights, [[0, 1, 2]], "softmax")
    agree(net, format, [[0] * width, [i % 7 for i in range(width)]])


@pytest.mark.parametrize("format", FORMATS)
def test_any_name_stays_a_name(format):
    names = ["lambda", "exp", "np", "X", "a b", "a_b", "a-b", "1st", "ŷ", "__debug__", "W1", "A1"]
    names += ["sigmoid", "self", "torch", "math", "ﬁ", "fi", "forward", r"q\"); print(1) #", "None"]
    inputs = ", ".join(f'"{name}"' for name in names)
    net = netlang.loads(f"""net "\\"\\"\\" + 1/0" {{
      input {inputs}
      output "def" [label="two\\nlines \\"\\"\\""]
      param training = 3
      "class" [activation=sigmoid, bias=0]
      input -> "class" [weight={[i / 100 for i in range(len(names))]}]
      "def" = "class" * "lambda" * training + "a b" * "a_b" - "a-b" / "None"
    }}""")
    agree(net, format, [[i / 8 + 1 for i in range(len(names))]])


@pytest.mark.parametrize("format", FORMATS)
def test_goldens(format, golden):
    examples = [netlang.load(SPECS / f"{name}.net") for name in ("mazur", "half_adder")]
    examples.append(netlang.loads(FORMULAS))
    golden(f"code/{format}.txt", "\n\n".join(net.convert(format) for net in examples))


@pytest.mark.parametrize(
    ("formula", "theirs", "points"),
    [
        ("relu(x)", lambda t, x: t.relu(x), [0]),
        ("leaky_relu(x)", lambda t, x: t.nn.functional.leaky_relu(x), [0]),
        ("abs(x)", lambda t, x: x.abs(), [0]),
        ("min(x, 1)", lambda t, x: t.minimum(x, t.tensor(1.0)), [1]),
        ("max(x, 1)", lambda t, x: t.maximum(x, t.tensor(1.0)), [1]),
        ("max(x, 1, 2 - x^2)", lambda t, x: t.stack([x, x * 0 + 1, 2 - x**2]).amax(), [1]),
        ("elu(x)", lambda t, x: t.nn.functional.elu(x), [0]),
        ("satlin(x)", lambda t, x: t.nn.functional.hardtanh(x, 0.0, 1.0), [0, 1]),
        ("satlins(x)", lambda t, x: t.nn.functional.hardtanh(x), [-1, 1]),
    ],
)
def test_the_slope_at_a_kink_is_pytorchs(formula, theirs, points):

    torch = pytest.importorskip("torch")
    net = netlang.loads(f"net kink {{ input x; output y; y = {formula} }}")
    for point in points:
        slope = float(net.grad(input=[point]).nodes["x"])
        for function in (lambda x: theirs(torch, x), lambda x: exported(net, x)):
            x = torch.tensor(point, dtype=float, requires_grad=True)
            function(x).backward()
            assert x.grad.item() == pytest.approx(slope)


def exported(net, x):
    return module(net, "torch")["model"](x.reshape(1, 1)).sum()


def test_the_ending_py_means_python_unless_a_format_is_given(netlang_cli, tmp_path):
    path, xor = tmp_path / "xor.py", netlang.load(SPECS / "xor.net")
    netlang_cli("convert", "specs/xor.net", "-o", path)
    assert path.read_text() == xor.convert("python")
    xor.save(path, "numpy")
    assert path.read_text() == xor.convert("numpy")
    with pytest.raises(NetlangError, match="cannot hold torch"):
        xor.save(tmp_path / "xor.net", "torch")


def test_a_sketch_is_refused():
    with pytest.raises(NetlangError, match="sketch"):
        netlang.new("2-2-1").convert("python")


def test_get_reads_what_set_writes():
    net = netlang.loads(one_neuron("step", "b", 2, "-w", "?", more="param w = 0.25, b = 3"))
    names = ["y.x1", "y.x2", "y.x3", "w", "y.bias", "y.threshold"]
    assert [net.get(name) for name in names] == [2, -0.25, None, 0.25, 3, -3]
    with pytest.raises(NetlangError, match="no edge"):
        net.get("y.x4")


def formulas():
    leaves = st.sampled_from(["a", "b", "w", "2", "0.5", "(-1)", "0"])
    shapes = ["({} + {})", "({} - {})", "({} * {})", "({} / (1 + {}^2))", "(-{}^2 - -{})"]
    shapes += ["min({}, {})", "max({}, {}, 0)", "({} <= {})", "if({}, {}, 3)", "({} * step({}))"]
    shapes += ["(abs({}) - relu({}))", "own({}, {})"]
    return st.recursive(
        leaves,
        lambda inner: st.builds(str.format, st.sampled_from(shapes), inner, inner),
        max_leaves=6,
    )


@pytest.mark.parametrize("format", FORMATS)
@given(first=formulas(), second=formulas())
def test_random_formulas_and_a_softmax_of_them(format, first, second):
    net = netlang.loads(f"""net n {{
      input a, b; output y, p, q; param w = 0.25
      function own(a, b) = b - a * a
      y = b - {first}
      p, q = softmax({second}, a + b)
    }}""")
    agree(net, format, [[0, 1], [1, 1], [-1, 0]])


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(
    ("outputs", "classes"),
    [
        ('y [classes=["well", "ill"]]', ["well", "ill"]),
        ('y, z; y [classes=["cat"]]; z [classes=["no", "dog"]]', ["cat", "dog"]),
        ('y, z [activation=softmax]; y [label="x"]; z [label="dog"]', ["x", "dog"]),
        ('y, z; y [label="cat", heading="pet"]; z [label="dog", heading="pet"]', ["cat", "dog"]),
        ('y, z; y [label="sum"]; z [label="carry"]', None),
        ("y, z [activation=softmax]", None),
    ],
)
def test_a_classifier_names_its_classes(format, outputs, classes):
    net = netlang.loads(f"net n {{ input x; output {outputs}; x -> output [weight=1] }}")
    assert module(net.fill(activation="sigmoid", bias=0), format).get("CLASSES") == classes


@pytest.mark.parametrize("format", ["python", "numpy"])
def test_the_name_of_a_class_stays_text(format):
    classes = ["(" + "a long name " * 9 + "in torch.nn", "']; 1 / 0 # '''"]
    net = netlang.loads(f"""net n {{
      input x; param CLASSES = 2; output y [classes=["{classes[0]}", "{classes[1]}"]]
      y = CLASSES * x * x }}""")
    assert module(net, format)["CLASSES"] == classes
    assert "import torch" not in net.convert(format)
    assert results(net, format, [[3]]) == [[18]]
