"""Formulas and the newer activations, to ONNX and from it, against onnxruntime."""

import numpy as np
import onnx
import onnxruntime
import pytest
from conftest import one_neuron
from hypothesis import assume, given, settings
from onnx import numpy_helper, parser
from random_formula_nets import formula_nets

import netlang
from netlang.engine.forward import Program
from netlang.formats.onnx import writer
from netlang.maths.activations import ACTIVATIONS

TENTHS = ["0", "1", "0.1", "0.2", "-0.3", "p"]
EXACT = [ACTIVATIONS[name].function for name in ("step", "step_ge", "relu", "abs")] + [lambda x: -x]
SMOOTH = [ACTIVATIONS[name].function for name in ("sigmoid", "softplus", "elu", "silu", "sin")]
CURVES = ["softplus", "elu", "gelu", "silu", "satlin", "satlins", "gaussian", "abs", "cos"]


def runtime(model, rows, dtype=float):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options)
    return session.run(None, {session.get_inputs()[0].name: np.array(rows, dtype)})[0]


def assert_agrees(network, float32=False, error=1e-9):
    rows = np.random.default_rng(0).integers(-2, 4, (12, len(network.inputs))).tolist()
    rows.append([1] * len(network.inputs))
    net = Program(network)
    wanted = [list(map(float, net.run(row).outputs.values())) for row in rows]
    model = writer.write(net, float32)
    onnx.checker.check_model(model, full_check=True)
    found = runtime(model, rows, "f" if float32 else "d")
    assert found == pytest.approx(np.array(wanted), rel=error, abs=error)


@settings(max_examples=100)
@given(
    formula_nets(["step", "sign_ge", "relu"], TENTHS, EXACT, ["+", "+", "*", "min"], has_if=True)
)
@pytest.mark.slow
def test_random_formulas_tie_as_on_paper(network):
    assume(not network.softmax_groups)
    assert_agrees(network)


@given(formula_nets(["tanh", "silu", "satlins"], TENTHS, SMOOTH, ["+", "*", "max"]))
@pytest.mark.slow
def test_random_smooth_formulas(network):
    assert_agrees(network)


@pytest.mark.parametrize("float32", [False, True])
@pytest.mark.parametrize(
    "body",
    [
        "y = 0.1*a + 0.2*b > 0.3",
        "q = 0.1*a*b + 0.2\n y = step(q - 0.3)",
        "h = relu(0.1a + 0.2b)\n y = if(h^2 <= 0.09, h, -1)",
        "function f(z) = z > 0.3\n y [activation=f, bias=0]; input -> y [weight=[0.1, 0.2]]",
        "param w = 0.1\n function f(u, v) = u + 2*v == 0.3\n y = f(w*a, w*b)",
        "y = if(a > 0, log(a), 0) + if(b == 0, 0, 1/b)",
        "y, n = softmax(a*b, 2a + 1)\n output n",
        "y = (0.1*a + 0.2*b) mod 0.3",
        "param w = 2\n c = w^2\n y = c*a*b",
    ],
)
def test_a_formula_goes_out_and_comes_back(body, float32, tmp_path):
    net = netlang.loads("net n { input a, b; output y\n" + body + " }")
    assert_agrees(net.network, float32, 1e-6)
    net.save(tmp_path / "n.onnx", float32=float32)
    assert netlang.load(tmp_path / "n.onnx") == net


@pytest.mark.parametrize("float32", [False, True])
@pytest.mark.parametrize("name", CURVES)
def test_an_activation_goes_out(name, float32):
    error = 1e-6 if float32 or name == "gelu" else 1e-12
    assert_agrees(netlang.loads(one_neuron(name, 0.1, 0.7, -0.4)).network, float32, error)


def exported(nodes, path):
    """A 2-3-1 net with these nodes from z to a, as PyTorch lays it out."""
    model = parser.parse_model(f"""<ir_version: 9, opset_import: ["" : 20]>
        net (float[N, 2] x) => (float[N, 1] y)
        {{ z = Gemm<transB=1>(x, W, b) {nodes} y = Gemm<transB=1>(a, V) }}""")
    dice = np.random.default_rng(0)
    constants = {"W": dice.normal(size=(3, 2)), "b": dice.normal(size=3), "V": [[1, -2, 0.5]]}
    constants |= {"zero": 0, "one": 1, "less": -1, "half": 0.5, "six": 6, "root": 2**0.5}
    for name, value in constants.items():
        if name in nodes or name in "WbV":
            model.graph.initializer.append(numpy_helper.from_array(np.array(value, "f"), name))
    onnx.save(model, path)
    return path


PHI = "u = Div(z, root) e = Erf(u) g = Add(e, one)"


@pytest.mark.parametrize(
    ("nodes", "hidden"),
    [
        ("a = Softplus(z)", {"softplus"}),
        ("u = Mul(z, six) s = Softplus(u) a = Div(s, six)", {"softplus"}),
        ("a = Elu(z)", {"elu"}),
        ("a = Elu<alpha=0.5>(z)", {"elu", "relu", "linear"}),
        ("a = Selu(z)", {"elu", "relu", "linear"}),
        ("a = Gelu(z)", {"gelu"}),
        (f"{PHI} m = Mul(z, g) a = Mul(m, half)", {"gelu"}),
        (f"{PHI} m = Mul(half, z) a = Mul(g, m)", {"gelu"}),
        ("s = Sigmoid(z) a = Mul(z, s)", {"silu"}),
        ("u = Mul(z, six) s = Sigmoid(u) a = Mul(s, z)", {"silu"}),
        ("a = Clip(z, zero, one)", {"satlin"}),
        ("a = Clip(z, less, one)", {"satlins"}),
        ("a = Clip(z, zero, six)", {"satlin"}),
        ("a = Clip(z, half)", {"relu"}),
        ("a = Clip(z, , half)", {"relu"}),
        ("a = HardSigmoid<alpha=0.25>(z)", {"satlin"}),
        ("a = Abs(z)", {"abs"}),
    ],
)
def test_an_activation_comes_in(nodes, hidden, tmp_path):
    path = exported(nodes, tmp_path / "n.onnx")
    net, rows = netlang.load(path), np.random.default_rng(1).normal(0, 3, (50, 2))
    assert {neuron.activation.name for neuron in net.network.neurons[:-1]} == hidden
    assert net.predict(rows).ravel() == pytest.approx(runtime(path, rows, "f").ravel(), abs=1e-5)


@pytest.mark.parametrize(
    "nodes",
    [
        "u = Add(z, one) s = Sigmoid(u) a = Mul(z, s)",
        "s = Sigmoid(z) g = Add(s, one) a = Mul(z, g)",
    ],
)
def test_what_only_looks_like_an_activation_is_read_as_arrays(nodes, tmp_path):
    path = exported(nodes, tmp_path / "n.onnx")
    net, rows = netlang.load(path), np.random.default_rng(1).normal(0, 3, (50, 2))
    assert net.network.has_arrays
    assert net.predict(rows).ravel() == pytest.approx(runtime(path, rows, "f").ravel(), abs=1e-5)


def test_a_clip_whose_bounds_cross_gives_the_upper_one(tmp_path):
    path, rows = exported("a = Clip(z, one, zero)", tmp_path / "n.onnx"), np.eye(2)
    assert netlang.load(path).predict(rows).ravel() == pytest.approx(
        runtime(path, rows, "f").ravel()
    )


def test_an_approximate_gelu_is_refused(tmp_path):
    with pytest.raises(netlang.NetlangError, match="cannot read Gelu"):
        netlang.load(exported('a = Gelu<approximate="tanh">(z)', tmp_path / "n.onnx"))


def test_two_pads_before_a_convolution_add_up(saved):
    model = parser.parse_model("""<ir_version: 8, opset_import: ["" : 17]>
      g (float[N, 1, 2, 2] x) => (float[N, 1, 4, 4] y)
      <int64[8] top = {0, 0, 1, 2, 0, 0, 0, 0}, int64[8] low = {0, 0, 0, 0, 0, 0, 2, 1},
       float[1, 1, 2, 2] k = {1, 2, 3, 4}> {
        a = Pad(x, top)  b = Pad(a, low)  y = Conv(b, k) }""").SerializeToString()
    image = [[[1, 2], [3, 4]]]
    found = netlang.load(saved(model, "pads.onnx")).predict([image])
    assert np.ravel(found).tolist() == runtime(model, [image], "f").ravel().tolist()
