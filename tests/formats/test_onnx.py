"""ONNX in and out, checked against onnxruntime and scikit-learn."""

import warnings

import numpy as np
import onnx
import onnxruntime
import pytest
from conftest import SPECS
from hypothesis import given
from hypothesis import strategies as st
from onnx import numpy_helper, parser
from random_nets import nets, rows

import netlang

DICE = np.random.default_rng(0)
EXACT_IN_BINARY = ["0", "1", "-1", "2", "0.5", "-0.25", "-3"]


def runtime(model, inputs):
    session = onnxruntime.InferenceSession(model)
    return session.run(None, {session.get_inputs()[0].name: inputs})


@pytest.fixture(autouse=True)
def ties_are_expected():
    warnings.simplefilter("ignore", netlang.TieWarning)


@given(data=st.data(), plain=nets(numbers=EXACT_IN_BINARY))
@pytest.mark.slow
def test_random_nets_go_out_and_come_back(tmp_path_factory, data, plain):
    net, path = netlang.loads(plain.text()), tmp_path_factory.getbasetemp() / "random.onnx"
    net.save(path)
    onnx.checker.check_model(path, full_check=True)
    assert netlang.load(path) == net
    bare = onnx.load(path)
    del bare.metadata_props[2:]  # all but the names, so that the graph is what is read
    onnx.save(bare, path)
    found = data.draw(rows(len(plain.inputs), (0, 1, -1, 0.5, 2.25)))
    is_leaky = any(unit.activation == "leaky_relu" for unit in plain.units)
    clear = [r for r in found if not (e := plain.evaluate(r))[2] and not (is_leaky and e[1])]
    inputs, back = np.array(clear, float).reshape(-1, len(plain.inputs)), netlang.load(path)
    assert np.allclose(runtime(path, inputs)[0], net.predict(inputs), 1e-9, 1e-12)
    assert np.allclose(back.predict(inputs), net.predict(inputs), 1e-9, 1e-12)
    assert (back.inputs, back.outputs) == (net.inputs, net.outputs)


def model(body, shape="N,3", opset=17, **constants):
    head = f'<ir_version: 8, opset_import: ["": {opset}, "ai.onnx.ml": 1]>'
    made = parser.parse_model(f"{head} g (float[{shape}] x) => (float[?,?] y) {{ {body} }}")
    for name, given_ in constants.items():
        array = (
            np.array(given_)
            if isinstance(given_, list)
            else DICE.uniform(0.2, 1, given_).astype("f")
        )
        made.graph.initializer.append(numpy_helper.from_array(array, name))
    return made


W, B = {"W": (3, 2)}, {"b": (2,)}
MODELS = {
    "gemm": model("z = Gemm<alpha=2.0, beta=-0.5, transB=1>(x, W, b) y = Sigmoid(z)", W=(2, 3), **B),
    "matmul": model("m = MatMul(x, W) z = Add(b, m) y = Softmax(z)", **W, **B),
    "old softmax": model("m = MatMul(x, W) y = Softmax(m)", opset=11, **W),
    "column": model("m = MatMul(W, x) z = Add(m, b) y = Tanh(z)", "3,1", W=(2, 3), b=(2, 1)),
    "column of two": model("z = Add(x, b) y = Sigmoid(z)", "2,1", b=(2, 1)),
    "column, turned": model("z = Gemm<transA=1>(x, W) y = Relu(z)", "2,1", W=(2, 3)),
    "softmax of a column": model("y = Softmax<axis=0>(x)", "2,1"),
    "batch last": model("y = MatMul(W, x)", "3,N", W=(2, 3)),
    "transposed": model("m = Gemm<transB=1>(W, x) z = Transpose(m) y = Relu(z)", W=(2, 3)),
    "image": model("f = Flatten(x) d = Dropout(f) i = Identity(d) y = MatMul(i, W)", "N,1,2,3", W=(6, 2)),
    "channels": model("t = Transpose<perm=[0,2,1]>(x) f = Reshape(t, s) y = MatMul(f, W)", "N,2,3", W=(6, 2), s=[-1, 6]),
    "fixed batch": model("f = Reshape(x, s) y = MatMul(f, W)", "4,3,1", s=[4, -1], **W),
    "view": model(
        "h = Shape(x) n = Gather(h, i) s = Concat<axis=0>(n, r) f = Reshape(x, s) y = MatMul(f, W)",
        i=[0], r=[-1], **W,
    ),
    "scaled": model(
        "c = Constant<value=float {3.0}>() s = Sub(x, m) d = Div(s, m) t = Mul(c, d) "
        "k = Cast<to=1>(t) z = MatMul(k, W) r = LeakyRelu<alpha=0.2>(z) y = Sub(c, r)",
        m=(3,), **W,
    ),
    "scaler": model("s = ai.onnx.ml.Scaler<offset=[1.0,2.0,3.0], scale=[2.0,1.0,0.5]>(x) y = MatMul(s, W)", **W),
    "normalised": model(
        "z = MatMul(x, W) n = BatchNormalization(z, s, b, m, v) r = Relu(n) y = BatchNormalization(r, v, m, b, s)",
        s=(2,), m=(2,), v=(2,), **W, **B,
    ),
    "two linear layers": model("h = MatMul(x, W) y = MatMul(h, V)", V=(2, 4), **W),
    "selu after a conv": model("c = Conv(x, W) y = Selu(c)", "N,1,3,3", W=(2, 1, 2, 2)),
    "a column of it": model("y = Gather<axis=1>(x, i)", i=[2, 0]),
    "a far bound": model("c = Constant<value=float {-1e20}>() y = Max(x, c)"),
    "mean before the batch": model("y = ReduceMean<axes=[0], keepdims=0>(x)", "3,N"),
    "a mask that is cast": model(
        "z = Constant<value=float {0.0}>() f = Constant<value=float {-3e38}>() t = Greater(x, z) "
        "w = Where(t, z, f) c = Cast<to=1>(w) y = Sigmoid(c)"
    ),
    "residual": model("z = MatMul(x, V) h = Relu(z) s = Add(h, x) y = MatMul(s, W)", V=(3, 3), **W),
}  # fmt: skip


@pytest.mark.parametrize("name", MODELS)
def test_models_as_exporters_write_them(name, saved):
    data = MODELS[name].SerializeToString()
    net = netlang.load(saved(data, "m.onnx"))
    shape = [axis.dim_value or 1 for axis in MODELS[name].graph.input[0].type.tensor_type.shape.dim]
    for inputs in DICE.normal(size=(5, *shape)).astype("f"):
        found = net.predict(inputs.reshape(-1, len(net.network.entries_of(net.inputs))))
        assert np.allclose(found.ravel(), runtime(data, inputs)[0].ravel(), 1e-4, 1e-5)


def test_a_boolean_output_beside_another(saved):
    made = model("y = MatMul(x, W) on = Greater(y, b)", **W, **B)
    made.graph.output.append(onnx.helper.make_tensor_value_info("on", onnx.TensorProto.BOOL, None))
    data, inputs = made.SerializeToString(), DICE.normal(size=(20, 3)).astype("f")
    found = netlang.load(saved(data, "m.onnx")).predict(inputs)
    assert np.allclose(found, np.hstack(runtime(data, inputs)), atol=1e-5)


def test_half_precision_is_refused(saved):
    made = model("y = Relu(x)")
    made.graph.input[0].type.tensor_type.elem_type = onnx.TensorProto.FLOAT16
    with pytest.raises(netlang.NetlangError, match="sums round"):
        netlang.load(saved(made.SerializeToString(), "m.onnx"))


def test_a_bias_of_zero_is_told_from_none(saved):
    without, zero = model("y = MatMul(x, W)", **W), model("y = Gemm(x, W, b)", b=[0.0], **W)
    for made, has_bias in ((without, False), (zero, True)):
        net = netlang.load(saved(made.SerializeToString(), "m.onnx"))
        assert [neuron.has_bias for neuron in net.network.neurons] == [has_bias] * 2


def test_scalings_are_folded_in(saved):
    net = netlang.load(saved(MODELS["scaler"].SerializeToString(), "m.onnx"))
    assert len(net.network.neurons) == 2


def test_weights_listed_as_inputs_and_kept_beside_the_file(tmp_path):
    made = model("y = MatMul(x, W)", **W)
    weights = numpy_helper.to_array(made.graph.initializer[0])
    made.graph.input.append(onnx.helper.make_tensor_value_info("W", 1, [3, 2]))
    onnx.save(made, tmp_path / "m.onnx", save_as_external_data=True, location="w", size_threshold=0)
    assert np.allclose(netlang.load(tmp_path / "m.onnx").predict(np.eye(3)), weights)
    (tmp_path / "w").unlink()
    with pytest.raises(netlang.NetlangError, match="cannot read the weights"):
        netlang.load(tmp_path / "m.onnx")


@pytest.mark.parametrize(
    "data, message",
    [
        (model("c = Conv(x, W) y = Celu(c)", **W), "the operator Celu"),
        (model("y = Cast<to=7>(x)"), "Cast"),
        (model("y = Softmax<axis=0>(x)"), "across the rows of a batch"),
        (model("y = Softmax<axis=0>(x)", "N,1"), "across the rows of a batch"),
        (model("y = Add(x, b)", b=(2, 3)), "across the rows of a batch"),
        (model("z = MatMul(x, W) y = ArgMax<axis=1>(z)", **W), "'y' comes from ArgMax"),
        (model("y, a, c = BatchNormalization(x, b, b, b, b)", opset=9, b=(3,)), "training mode"),
        (model("y = BatchNormalization<training_mode=1>(x, b, b, b, b)", b=(3,)), "training mode"),
        (model("y = Dropout(x)", opset=6), "training mode"),
        (model("h = Cast<to=10>(x) y = Cast<to=1>(h)"), "values to float16"),
        (model("h = Cast<to=9>(x) y = Cast<to=1>(h)"), "values to bool"),
        (model("y = Add<broadcast=1, axis=0>(x, b)", "3,3", opset=6, b=(3,)), "cannot read Add"),
        (
            model("s = Shape(x) n = Gather(s, i) c = Cast<to=1>(n) y = Div(x, c)", i=[0]),
            "the size of a tensor",
        ),
        (model("s = Sign(x) i = Cast<to=7>(s) y = Div(i, i)"), "on whole numbers"),
        (model("y = MatMul(x, W)", W=[[np.inf], [1.0], [1.0]]), "nan or infinite"),
        (model("g = Gather<axis=1>(x, i) y = Mul(g, g)", i=[0]), "cannot cut an array up"),
        (model("y = LayerNormalization<axis=0>(x, b)", b=(3,)), "across the rows of a batch"),
        (model("y = LogSoftmax(x)", "3,N"), "across the rows of a batch"),
        (model("i = Constant<value=int64[0] {}>() y = Gather<axis=1>(x, i)"), "to pick nothing"),
        (model("y = Relu(x)", "N,M"), "left open"),
        (model("y = Identity(b)", **B), "does not depend on the input"),
        (model("y = Relu(nothing)"), "cannot read Relu"),
        (b"PK\x03\x04 a PyTorch checkpoint", "not an ONNX model"),
    ],
)
def test_refusals(data, message, saved):
    with pytest.raises(netlang.NetlangError, match=message):
        netlang.load(saved(data if isinstance(data, bytes) else data.SerializeToString(), "m.onnx"))


@pytest.mark.filterwarnings("ignore:Stochastic Optimizer")
@pytest.mark.parametrize("kind", ["classes", "binary", "regression"])
def test_scikit_learn(kind, saved):
    from skl2onnx import to_onnx
    from sklearn import datasets, neural_network, pipeline, preprocessing

    iris = datasets.load_iris()
    targets = {
        "classes": iris.target_names[iris.target],
        "binary": iris.target // 2,
        "regression": iris.data[:, 0],
    }
    maker = neural_network.MLPRegressor if kind == "regression" else neural_network.MLPClassifier
    fitted = pipeline.make_pipeline(
        preprocessing.StandardScaler(), maker(hidden_layer_sizes=(5,), max_iter=30, random_state=0)
    )
    fitted.fit(iris.data, targets[kind])
    net = netlang.load(
        saved(to_onnx(fitted, iris.data[:1].astype("f")).SerializeToString(), "m.onnx")
    )
    wanted = (
        fitted.predict(iris.data)[:, None]
        if kind == "regression"
        else fitted.predict_proba(iris.data)
    )
    assert np.allclose(net.predict(iris.data), wanted[:, -len(net.outputs) :], atol=1e-5)
    assert (
        net.outputs
        == {"classes": tuple(iris.target_names), "binary": ("y1",), "regression": ("y",)}[kind]
    )


@pytest.mark.filterwarnings("ignore:Stochastic Optimizer")
@pytest.mark.parametrize("count", [2, 3])
def test_scikit_learns_multi_label_classifier(count, saved):
    from skl2onnx import to_onnx
    from sklearn import datasets, neural_network

    inputs, labels = datasets.make_multilabel_classification(30, 4, n_classes=count, random_state=0)
    fitted = neural_network.MLPClassifier((5,), max_iter=30, random_state=0).fit(inputs, labels)
    exported = to_onnx(fitted, inputs[:1].astype("f"), options={"zipmap": False})
    net = netlang.load(saved(exported.SerializeToString(), "m.onnx"))
    assert np.allclose(net.predict(inputs), fitted.predict_proba(inputs), atol=1e-5)
    assert "'label' is left out" in net.warnings[0].message


@pytest.mark.parametrize("float32", [False, True])
@pytest.mark.slow
def test_a_big_net_survives_the_round_trip(float32, tmp_path, netlang_cli):
    weights = [DICE.normal(size=shape) / 10 for shape in ((128, 784), (10, 128))]
    net = netlang.from_layers(
        weights, [DICE.normal(size=n) for n in (128, 10)], ["relu", "softmax"]
    )
    net.save(first := tmp_path / "a.onnx", float32=float32)
    netlang_cli("convert", first, "-o", tmp_path / "b.net")
    netlang_cli("convert", tmp_path / "b.net", "-o", tmp_path / "c.yaml")
    netlang_cli(
        "convert", tmp_path / "c.yaml", "-o", last := tmp_path / "d.onnx", *["--float32"] * float32
    )
    inputs = DICE.random((20, 784)).astype("f" if float32 else "d")
    assert np.array_equal(runtime(first, inputs)[0], runtime(last, inputs)[0])
    assert "input -> hidden [weight=[\n" in (tmp_path / "b.net").read_text()


def test_a_sketch_cannot_go_out_and_the_extra_is_named(monkeypatch):
    with pytest.raises(netlang.NetlangError, match="a sketch"):
        netlang.new("2-1").bytes("onnx")
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    with pytest.raises(netlang.NetlangError, match=r'pip install ".\[onnx\]"'):
        netlang.load(SPECS / "xor.net").bytes("onnx")
