"""Every operation on arrays, against PyTorch, against differences, and against the exports."""

import numpy as np
import onnxruntime
import pytest
from random_array_nets import OPERATIONS, RandomNet

import netlang

pytestmark = pytest.mark.filterwarnings("ignore:Using padding='same'")
LARGE = 3  # the seed of an example so large that it is worked out in floats


@pytest.fixture(params=OPERATIONS)
def operation(request):
    return request.param


@pytest.fixture(params=[0, 1, 2, pytest.param(LARGE, marks=pytest.mark.slow)])
def random_net(operation, request):
    scale = 12 if request.param == LARGE and operation != "gram" else 1
    return RandomNet(f"{operation} {request.param}", operation, scale=scale)


def floats(value):
    return np.array(value, float)


def close(found, wanted, within=1e-9):
    np.testing.assert_allclose(floats(found), wanted, rtol=within, atol=within, strict=True)


def output_of(net, X=None):
    return floats(net.run(X)[net.outputs[0]])


def test_the_value_is_that_of_pytorch(random_net):
    pytest.importorskip("torch")
    wanted = random_net.in_torch()[random_net.output.source].detach().numpy()
    close(output_of(netlang.loads(random_net.text)), wanted)


def test_the_gradient_is_that_of_pytorch(random_net):
    torch = pytest.importorskip("torch")
    known, upstream = random_net.in_torch(), random_net.numbers(random_net.output.shape)
    known[random_net.output.source].backward(torch.as_tensor(upstream))
    grad = netlang.loads(random_net.text).grad(upstream=upstream)
    for name, slopes in (grad.numbers | {"X": grad.nodes["X"]}).items():
        close(slopes, known[name].grad.numpy())


def test_steps_of_training_are_those_of_pytorch(random_net):
    torch = pytest.importorskip("torch")
    X = random_net.numbers((4, *random_net.arrays["X"].shape))
    targets = random_net.numbers((4, *random_net.output.shape)) / 4 + 0.5
    params = {x: torch.tensor(random_net.arrays[x], requires_grad=True) for x in random_net.params}
    descent = torch.optim.SGD(params.values(), lr=1e-5, momentum=0.5)
    for batch in ([0, 1], [2, 3]):
        descent.zero_grad()
        for row in batch:
            output = random_net.in_torch(X=X[row], **params)[random_net.output.source]
            ((output - torch.as_tensor(targets[row])) ** 2 / 4).sum().backward()
        descent.step()
    data = X, targets.reshape(4, -1)
    how = {"rate": 1e-5, "momentum": 0.5, "batch": 2, "steps": 2, "shuffle": False}
    trained = netlang.loads(random_net.text).train(data=data, loss="squared", **how).net
    for name, wanted in params.items():
        start = random_net.arrays[name]
        close(
            (floats(trained.get(name)) - start) / 1e-5,
            (wanted.detach().numpy() - start) / 1e-5,
            1e-6,
        )


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", OPERATIONS)
def test_the_gradient_is_the_slope_along_any_line(name, seed):
    random_net = RandomNet(f"{name} {seed}", name)
    net, upstream = netlang.loads(random_net.text), random_net.numbers(random_net.output.shape)
    way = {name: random_net.numbers(array.shape) for name, array in random_net.arrays.items()}

    def moved(step):
        there = net.set({name: random_net.arrays[name] + step * way[name] for name in way})
        return (output_of(there) * upstream).sum()

    grad = net.grad(upstream=upstream)
    slopes = grad.numbers | {"X": grad.nodes["X"]}
    along = sum((floats(slopes[name]) * way[name]).sum() for name in way)
    if not grad.notes():  # at a kink there is no one slope
        assert along == pytest.approx((moved(1e-7) - moved(-1e-7)) / 2e-7, rel=1e-4, abs=1e-5)


@pytest.fixture
def batch(random_net):
    net, X = netlang.loads(random_net.text), random_net.numbers((3, *random_net.arrays["X"].shape))
    return net, X, np.array([output_of(net, each) for each in X])


def exported(net, format):
    names = {}
    exec(net.convert(format), names)
    return names


def test_predict_agrees_with_run(batch):
    net, X, wanted = batch
    close(net.predict(X), wanted.reshape(3, -1))


def test_the_numpy_code_agrees(batch):
    net, X, wanted = batch
    close(exported(net, "numpy")["forward"](X), wanted)


def test_the_pytorch_code_agrees(batch):
    pytest.importorskip("torch")
    net, X, wanted = batch
    close(exported(net, "torch")["model"](X).detach().numpy(), wanted)


def test_the_plain_python_agrees(batch):
    net, X, wanted = batch
    if X[0].size < 50:  # as it must be, to be written out entry by entry
        close(
            np.ravel(exported(net, "python")["forward"](*X[0].ravel().tolist())), wanted[0].ravel()
        )


def test_onnx_runtime_agrees(batch):
    net, X, wanted = batch
    session = onnxruntime.InferenceSession(net.bytes("onnx"))
    is_single = session.get_inputs()[0].type == "tensor(float)"
    (found,) = session.run(None, {"X": X.astype(np.float32 if is_single else float)})
    close(found, wanted, 1e-3 if is_single else 1e-5)


# On a row of ones, each of these meets a tie that plain floats would miss.
TIES = {
    "step": ("y = step(conv(X, [0.1, 0.2, -0.3]))", 0),
    "step_ge": ("y = step_ge(conv(X, [0.3, -0.1, -0.2]))", 1),
    "comparison": ("y = conv(X, [0.1, 0.2, 0]) > 0.3", 0),
    "mean": ("y = step_ge(avgpool(X / 3, 3, stride=1) * 0.3 - 0.1)", 1),
    "argmax": ("y = argmax(concat(0.3 * conv(X, [1, 0, 0]), conv(X, [0.1, 0.2, 0])))", 1),
}
WAYS = {
    "run": lambda net, X: output_of(net, X[0]),
    "predict": lambda net, X: net.predict(X),
    "numpy": lambda net, X: exported(net, "numpy")["forward"](X),
    "torch": lambda net, X: exported(net, "torch")["model"](X).detach().numpy(),
    "onnx": lambda net, X: onnxruntime.InferenceSession(net.bytes("onnx")).run(
        None, {"X": X.astype(np.float32)}
    ),
}


def tied_net(name, length):
    return netlang.loads(f"net n {{ input X [shape=[{length}]]; output y; {TIES[name][0]} }}")


@pytest.mark.filterwarnings("ignore::netlang.TieWarning")
@pytest.mark.parametrize("length", [3, 10_000])
@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("name", TIES)
def test_every_way_meets_a_tie_alike(name, way, length):
    if way == "torch":
        pytest.importorskip("torch")
    found = WAYS[way](tied_net(name, length), np.ones((1, length)))
    assert np.ravel(found)[0] == TIES[name][1]


def test_exported_code_keeps_a_small_difference_of_whole_numbers():
    net = netlang.loads("net n { input X [shape=[2]]; output y; y = step(([1, -1] @ X) / 1000) }")
    assert exported(net, "numpy")["forward"]([[1_700_000_000_001, 1_700_000_000_000]]) == [1]


@pytest.mark.filterwarnings("ignore::netlang.TieWarning")
@pytest.mark.parametrize("way", ["predict", "numpy", "torch", "onnx"])
def test_an_argmax_of_single_nodes_among_arrays(way):
    if way == "torch":
        pytest.importorskip("torch")
    text = "input X [shape=[2]]; output q; s = sum(avgpool(X, 1)); p, q, r = argmax(s, 2s, 2s)"
    found = WAYS[way](netlang.loads(f"net n {{ {text} }}"), np.array([[1, 1], [0, 0], [-1, 0]]))
    assert np.ravel(found).tolist() == [1, 0, 0]


@pytest.mark.parametrize("name", ["step", "argmax"])
def test_a_large_net_tells_of_its_tie(name):
    (note,) = tied_net(name, 10_000).trace(np.ones(10_000)).notes()
    assert note.message.startswith("a near tie at y")


def test_a_large_net_counts_the_rows_with_a_tie():
    rows = np.vstack([np.ones((2, 10_000)), np.arange(1, 10_001)])
    with pytest.warns(netlang.TieWarning, match="at y on 2 rows"):
        tied_net("step", 10_000).predict(rows)


def test_its_onnx_graph_reads_back(batch, tmp_path):
    import onnx

    net, X, wanted = batch
    model = onnx.load_model_from_string(net.bytes("onnx"))
    del model.metadata_props[:]
    onnx.save(model, tmp_path / "bare.onnx")
    close(
        netlang.load(tmp_path / "bare.onnx").predict(X.reshape(3, -1)), wanted.reshape(3, -1), 1e-3
    )


@pytest.mark.parametrize("format", ["net", "yaml"])
def test_it_reads_back_as_it_was_written(random_net, format):
    net = netlang.loads(random_net.text)
    assert netlang.loads(net.convert(format), format=format) == net


@pytest.mark.parametrize("format", ["text", "latex", "typst", "markdown"])
@pytest.mark.parametrize("scale", [1, pytest.param(12, marks=pytest.mark.slow)])
def test_its_working_prints(operation, scale, format):
    drawn = RandomNet(f"{operation} {format}", operation, 1 if operation == "gram" else scale)
    net = netlang.loads(drawn.text)
    grad = net.grad(upstream=drawn.numbers(drawn.output.shape), trace=True, rate=0.5)
    assert "\t" not in net.trace().format(format) + grad.format(format)
