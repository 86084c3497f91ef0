"""An exported model answers as its net does, and comes back as that net."""

import warnings

import numpy as np
import onnx
import onnxruntime
import pytest
from conftest import SPECS, one_neuron
from hypothesis import given
from onnx import numpy_helper
from random_nets import EXACT, nets

import netlang
from netlang import limits

DRESSED = """net "café" {
  title = "Both <on>?"
  param w = 0.10
  input a, b [values=[-1, 0.5, 1]]
  layer middle = h1, h2 [label="Middle", color=teal]
  output y [activation=step, threshold=1/3, label="both", classes=["no", "yes"]]
  h1 [activation=leaky_relu, slope=0.2, bias=-w]
  h2 [activation=sigmoid]
  input -> middle [weight=w, color=red]
  middle -> y [weight=[2/3, -1e-3]]
  expect 1, 1 -> 0
}"""


@pytest.fixture(autouse=True)
def ties_are_expected():
    warnings.simplefilter("ignore", netlang.TieWarning)


def runtime(model, rows, dtype=float):
    return onnxruntime.InferenceSession(model).run(None, {"input": np.array(rows, dtype)})[0]


def assert_same_table(net, float32=False):
    table = np.array(list(net.table()), float)
    inputs, outputs = np.hsplit(table, [len(net.inputs)])
    found = runtime(net.bytes("onnx", float32=float32), inputs, "f" if float32 else "d")
    assert np.allclose(found, outputs, 1e-6, 1e-6 if float32 else 1e-12)


@pytest.mark.parametrize("float32", [False, True])
@pytest.mark.parametrize(
    "text",
    [
        one_neuron("step", -0.3, 0.1, 0.2),
        one_neuron("step_ge", -1, "1/3", "1/3", "1/3"),
        one_neuron("signum", "-3e30", "1e30", "2e30"),
        one_neuron("step", "-0.12345678901234567891", "0.12345678901234567891", 1),
        """net ramp { input a, b; output h, y; h [activation=relu, bias=0]
           y [activation=step, bias=-0.3]; input -> h [weight=[0.1, 0.2]]; h -> y [weight=1] }""",
        """net leak { input a; output y; h [activation=leaky_relu, bias=0]
           y [activation=signum, bias=0.07]; a -> h [weight=-7]; h -> y [weight=1] }""",
    ],
)
def test_ties_fall_as_in_the_net(text, float32):
    assert_same_table(netlang.loads(text), float32)


@given(nets(EXACT, softmax=False))
def test_random_nets_of_tenths_and_thirds(plain):
    assert_same_table(netlang.loads(plain.text()))


@pytest.mark.parametrize(
    "text",
    [
        one_neuron("step_ge", -1, *["0.33333333333333333"] * 3),
        one_neuron("step", -1, 1, "1e-20"),
    ],
)
def test_a_threshold_that_rounding_would_decide_is_refused(text):
    with pytest.raises(netlang.NetlangError, match="rounding could decide whether 'y' fires"):
        netlang.loads(text).bytes("onnx")


@pytest.mark.parametrize("float32", [False, True])
def test_all_that_a_net_says_comes_back(float32, saved):
    specs = [net for path in SPECS.glob("*.net") for net in netlang.load_all(path)]
    specs = [net.unroll(3) if net.network.delays else net for net in specs]
    for net in [netlang.loads(DRESSED), *specs]:
        if not net.is_sketch:
            back = netlang.load(saved(net.bytes("onnx", float32=float32), "m.onnx"))
            assert (back, back.convert()) == (net, net.convert())


def large_net():
    dice = np.random.default_rng(0)
    weights = [dice.normal(size=(40, 50)), dice.normal(size=(2, 40))]
    return netlang.from_layers(weights, [np.ones(40), np.ones(2)], ["relu", "softmax"])


def test_a_large_matrix_is_held_once(saved):
    net = large_net().expect("y1 = 1 - y2 within 0.1")
    data = net.bytes("onnx")
    assert len(data) < 12 * 40 * 50
    assert netlang.load(saved(data, "m.onnx")) == net


def test_a_large_matrix_keeps_a_fraction(saved):
    net = large_net().set("h1.x1=1/3")
    assert netlang.load(saved(net.bytes("onnx"), "m.onnx")) == net


def test_saving_again_is_no_edit(tmp_path):
    net = netlang.loads(DRESSED)
    model = onnx.shape_inference.infer_shapes(onnx.load_from_string(net.bytes("onnx")))
    model.doc_string = "for the second week"
    onnx.save(model, tmp_path / "m.onnx", save_as_external_data=True, size_threshold=0)
    assert netlang.load(tmp_path / "m.onnx") == net


def other_weights(model):
    tensor = model.graph.initializer[0]
    tensor.CopyFrom(numpy_helper.from_array(-numpy_helper.to_array(tensor), tensor.name))


def other_operator(model):
    model.graph.node[1].op_type = "Tanh"


def other_attribute(model):
    model.graph.node[0].attribute.append(onnx.helper.make_attribute("alpha", 0.5))


def other_output(model):
    model.graph.output[0].name = model.graph.node[2].output[0]


def other_source(model):
    (entry,) = (entry for entry in model.metadata_props if entry.key == "netlang.source")
    entry.value = entry.value.replace("60", "6")


@pytest.mark.parametrize(
    "edit", [other_weights, other_operator, other_attribute, other_output, other_source]
)
def test_an_edited_model_is_read_from_its_graph(edit, saved):
    model = onnx.load_from_string(netlang.load(SPECS / "xor.net").bytes("onnx"))
    edit(model)
    data, rows = model.SerializeToString(), [[0, 0], [0, 1], [0.6, 0.7]]
    net = netlang.load(saved(data, "m.onnx"))
    assert np.allclose(net.predict(rows), runtime(data, rows))
    assert "changed after netlang wrote it" in net.warnings[0].message


def test_a_model_too_large_to_read_is_not_written(monkeypatch):
    monkeypatch.setattr(limits.MODEL, "most", 10_000)
    with pytest.raises(netlang.NetlangError, match="limit on ONNX files"):
        large_net().bytes("onnx")
