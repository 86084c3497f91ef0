import csv
import io
import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from conftest import SPECS, needs, one_neuron, typeset
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from random_nets import nets
from sklearn import datasets

import netlang
from netlang.ir.network import Symbol

MAZUR = netlang.load(SPECS / "mazur.net")
XOR = netlang.new("2-4-1").expect("y = x1 xor x2")
AND = netlang.loads(
    """net n { input x1, x2; output y [activation=step_ge, threshold=0.2]
    input -> y [weight=[0.3, -0.1]]; expect y = x1 and x2 }"""
)
IRIS = datasets.load_iris()


def weights(net):
    return [[float(net.network.resolve(w)) for w in n.weights] for n in net.network.neurons]


def trace(training):
    return list(csv.DictReader(io.StringIO(training.format("csv"))))


def iris_file(saved, delimiter=",", header=True, classes=IRIS.target_names):
    rows = [[*map(str, x), classes[y]] for x, y in zip(IRIS.data, IRIS.target, strict=True)]
    lines = [delimiter.join(row) for row in [["a", "b", "c", "d", "kind"]] * header + rows]
    return saved("\n".join(lines).replace(".", "," if delimiter == ";" else "."), "iris.csv")


def test_mazur():
    step = MAZUR.train(rate=0.5, freeze="biases", steps=1)
    wanted = [
        [0.149780716, 0.19956143],
        [0.24975114, 0.29950229],
        [0.35891648, 0.408666186],
        [0.51130127, 0.561370121],
    ]
    assert step.losses == [pytest.approx(0.298371109, abs=1e-9)]
    assert np.allclose(weights(step.net), wanted, 0, 5e-9)
    assert [str(n.bias) for n in step.net.network.neurons] == ["0.35", "0.35", "0.60", "0.60"]


def test_the_textbook_table_for_and():
    rows = trace(AND.train(rate=0.1, freeze="y.threshold", trace=True))
    ends = [(row["w1"], row["w2"]) for row in rows[3::4]]
    assert ends == [("0.3", "0"), ("0.2", "0"), ("0.2", "0.1"), ("0.1", "0.1"), ("0.1", "0.1")]


@pytest.mark.parametrize("update, factor", [("error", 2), ("target", 1)])
def test_the_two_updates(update, factor):
    net = netlang.loads(one_neuron("sign", 0, 0, 0, more="expect 3, -1/3 -> 1"))
    (y,) = net.train(rate="0.5", steps=1, update=update).net.network.neurons
    assert (y.bias, *y.weights) == tuple(Fraction(factor, 2) * x for x in (1, 3, Fraction(-1, 3)))


def test_inseparable_rows_point_to_solve_and_replace_no_file(netlang_cli, saved):
    path = saved(text := one_neuron("step", "?", "?", "?", more="expect y = x1 xor x2"))
    assert "netlang solve" in netlang_cli("train", path, "-o", path, status=1).stderr
    assert path.read_text() == text
    netlang_cli("train", path, "--epochs", 30)


def loss_of(net, row, targets, loss):
    total, values = 0, net.evaluate(row).values
    for name, t in targets.items():
        a = float(values[name])
        if loss == "squared":
            total += (a - t) ** 2 / 2
        else:
            total -= t * math.log(a) + (
                0 if net.network.neuron(name).softmax else (1 - t) * math.log(1 - a)
            )
    return total


def assert_gradients_match(net, row, targets, loss="squared"):
    facts = trace(net.train(steps=1, trace=True, loss=loss))
    gradients = {f["of"]: float(f["value"]) for f in facts if f["quantity"] == "gradient"}
    olds = {f["of"]: Decimal(f["value"]) for f in facts if f["quantity"] == "old"}
    assert len(gradients) == len(
        {v.name if isinstance(v, Symbol) else s for s, v in net.network.slots()}
    )
    for name, gradient in gradients.items():
        up, down = (
            loss_of(net.set({name: olds[name] + h}), row, targets, loss)
            for h in (Decimal("1e-6"), Decimal("-1e-6"))
        )
        assert gradient == pytest.approx((up - down) / 2e-6, rel=1e-5, abs=1e-7), name


@given(
    plain=nets(
        ["sigmoid", "tanh", "relu", "leaky_relu", "linear"],
        ["0.37", "-0.83", "1.1", "p", "-p", "q"],
    ),
    row=st.lists(st.sampled_from([0.613, -0.291, 1.07]), min_size=4, max_size=4),
)
@pytest.mark.slow
def test_gradients_match_finite_differences(plain, row):
    net = netlang.loads(plain.text().replace("{", "{ param p = 0.59, q = -0.23", 1))
    row, targets = row[: len(net.inputs)], dict.fromkeys(net.outputs, 0.25)
    example = f"{', '.join(map(str, row))} -> {', '.join(['0.25'] * len(targets))}"
    if all(abs(z) > 1e-4 for z in net.evaluate(row).sums.values()):  # away from a ramp's corner
        assert_gradients_match(net.expect(example), row, targets)


@pytest.mark.parametrize("loss", ["squared", "cross-entropy"])
@pytest.mark.parametrize("output", ["softmax", "sigmoid"])
def test_gradients_with_a_target_on_a_hidden_neuron(output, loss):
    net = netlang.loads(
        f"""net n {{ input a [values=[0.7]]; output p, q [activation={output}]
        node [activation=sigmoid]; a -> {{g h}} -> output; a -> q; expect h, p, q = 1, 0, 1 }}"""
    )
    assert_gradients_match(net.train(steps=0).net, [0.7], {"h": 1, "p": 0, "q": 1}, loss)


@pytest.mark.filterwarnings("ignore:Stochastic Optimizer")
def test_batches_and_momentum_are_scikit_learns():
    from sklearn.neural_network import MLPClassifier

    how = {"momentum": 0.5, "shuffle": False}
    theirs = MLPClassifier(
        (5,),
        "tanh",
        solver="sgd",
        alpha=0,
        batch_size=16,
        learning_rate_init=0.05,
        nesterovs_momentum=False,
        random_state=0,
        warm_start=True,
        max_iter=1,
        **how,
    )
    theirs.fit(IRIS.data, IRIS.target)
    net = netlang.from_layers(
        theirs.coefs_, theirs.intercepts_, ["tanh", "softmax"], transpose=True
    )
    ours = net.train(data=(IRIS.data, IRIS.target), rate=0.05, batch=16, epochs=3, **how)
    theirs.set_params(max_iter=3).fit(IRIS.data, IRIS.target)
    assert np.allclose(ours.net.predict(IRIS.data), theirs.predict_proba(IRIS.data), 1e-9)
    assert np.allclose(ours.losses, theirs.loss_curve_[1:])


@pytest.mark.slow
def test_xor_is_learnt_from_nearly_every_seed():
    runs = [XOR.train(seed=seed) for seed in range(20)]
    assert sum(bool(run) and bool(run.net.check()) for run in runs) >= 19
    assert XOR.train().net == runs[0].net != runs[1].net


def test_the_encoder_is_learnt():
    net = netlang.load(SPECS / "encoder.net").train().net
    assert np.array_equal(net.predict(np.eye(8)).round(), np.eye(8))
    assert netlang.loads(net.convert()) == net


def test_iris_is_learnt(saved):
    path, sketch = iris_file(saved), netlang.new("4-8-3", output_activation="softmax")
    runs = [
        sketch.train(data=path, scale=True, test=0.2, seed=seed, epochs=40) for seed in range(10)
    ]
    assert np.mean([run.test_score.accuracy for run in runs]) >= 0.93
    named = [
        row["class"] for row in csv.DictReader(io.StringIO(runs[0].net.run_data(path).format()))
    ]
    right = np.array(named) == IRIS.target_names[IRIS.target]
    assert right.sum() == round(120 * runs[0].score.accuracy + 30 * runs[0].test_score.accuracy)


@pytest.mark.parametrize(
    "looks", [{"delimiter": ";"}, {"delimiter": "\t", "header": False}, {"classes": "012"}]
)
def test_a_file_gives_the_same_net_however_it_is_saved(saved, looks):
    sketch = netlang.new("4-3")
    wanted = weights(sketch.train(data=(IRIS.data, IRIS.target), epochs=1).net)
    assert weights(sketch.train(data=iris_file(saved, **looks), epochs=1).net) == wanted


def test_classes_go_to_the_outputs_named_after_them(saved):
    text = "net n { input x1..x4; output virginica, setosa, versicolor [activation=softmax]\n"
    path = iris_file(saved, classes=[f"Iris-{name}" for name in IRIS.target_names])
    net = netlang.loads(text + "input -> output }").train(data=path, scale=True, epochs=5).net
    assert net.run(IRIS.data[0])["setosa"] > 0.5
    with pytest.raises(netlang.NetlangError, match="unclear which output"):
        netlang.loads(text.replace("setosa", "other") + "input -> output }").train(data=path)


def test_scaling_keeps_the_starting_function_and_is_exact_for_perceptrons(saved):
    path = saved("size,age,kind\n1000,1,no\n1010,9,no\n1200,2,yes\n1300,7,YES\n", "rows.csv")
    net = netlang.loads(one_neuron("step", 3, "0.5", -2))
    assert weights(net.train(data=path, scale=True, steps=0).net) == [[0.5, -2]]
    trained = net.set({"y.bias": None, "y.x1": None}).train(data=path, scale=True).net
    assert trained.predict([[1000, 1], [1010, 9], [1200, 2], [1300, 7]]).ravel().tolist() == [
        0,
        0,
        1,
        1,
    ]
    assert netlang.loads(one_neuron("step", "?", "?", "?")).solve(data=path).net.run([1300, 7]) == {
        "y": 1
    }


def test_regression_reports_an_error_not_an_accuracy():
    x = np.linspace(-1, 1, 20)[:, None]
    run = netlang.new("1-1", activation="linear").train(data=(x, 3 * x[:, 0] - 1), test=0.25)
    assert run.test_score.accuracy is None and run.net.run([2])["y"] == pytest.approx(5, abs=1e-3)


def test_frozen_and_shared_numbers():
    net = netlang.loads(one_neuron("tanh", "b", "w", "-w", "0.50", more="expect y = x1 and x3"))
    (y,) = net.train(epochs=3, freeze="y.x3").net.network.neurons
    assert y.weights[:2] == (Symbol("w"), Symbol("w", True)) and str(y.weights[2]) == "0.50"


@pytest.mark.parametrize(
    "how, steps", [({"steps": 7}, 7), ({"epochs": 3}, 12), ({"epochs": 3, "batch": 3}, 6)]
)
def test_it_runs_exactly_as_long_as_told(how, steps):
    assert XOR.train(**how).steps == steps


@needs("pdflatex", "pdftotext")
def test_traces_compile(tmp_path):
    tex = [net.train(steps=2, trace=True).format("latex") for net in (AND, MAZUR)]
    assert "0.2984" in typeset("\n".join(tex), tmp_path)


def test_pictures_and_the_net_are_written_together_or_not_at_all(netlang_cli, saved, tmp_path):
    path, net = saved(AND.convert()), saved("kept", "out.net")
    (folder := tmp_path / "folder.svg").mkdir()
    netlang_cli("train", path, "-o", net, "--curve", folder, status=2)
    assert net.read_text() == "kept" and len(list(tmp_path.iterdir())) == 3
    netlang_cli(
        "train", path, "-o", net, "--curve", tmp_path / "c.svg", "--animate", tmp_path / "a.gif"
    )
    assert netlang.load(net).check() and "mistakes" in (tmp_path / "c.svg").read_text()
    assert Image.open(tmp_path / "a.gif").n_frames > 2


@pytest.mark.parametrize(
    "net, how, message",
    [
        (netlang.load(SPECS / "xor_gates.net"), {}, "flat on both sides"),
        (
            netlang.load(SPECS / "xor_relu.net").set({"y.bias": 1}),
            {"rate": 50, "epochs": 500, "freeze": "h1,h2"},
            "without bound",
        ),
        (netlang.new("2-1"), {}, "nothing to learn from"),
        (netlang.new("2-1").expect("y = x1 + x2"), {}, "never reach its target 2"),
        (
            netlang.new("2-1", activation="tanh").expect("y = x1"),
            {"loss": "cross-entropy"},
            "needs a sigmoid or a softmax",
        ),
        (netlang.new("2-2", activation="softmax").expect("y1, y2 = x1, x2"), {}, "add up to 1"),
        (netlang.new("4-2"), {"data": (IRIS.data, IRIS.target)}, "3 classes for 2 outputs"),
        (XOR, {"freeze": "bias"}, "no number called 'bias'"),
        (XOR, {"freeze": "biases", "scale": True}, "frozen"),
        (XOR, {"update": "target"}, "has no update="),
        (XOR, {"rate": 0}, "above 0"),
        (XOR, {"test": 0.2}, "give data="),
        (AND, {"momentum": 0.9}, "has no momentum="),
    ],
)
def test_refusals(net, how, message):
    with pytest.raises(netlang.NetlangError, match=message):
        net.train(**how)


@pytest.mark.parametrize(
    "text, message",
    [
        ("x1,x2,y\n0,0,0\n1,1\n", ":3:3: error: this row has 2 cells"),
        ("x1,x2,y\n0,0,0\n1,one,1\n", r":3:3: error: column 2 \(x2\)"),
        ("x1,x2,y\n0,0,no\n1,1,\n", ":3:5: .* empty"),
        ("x1,x2,a,b\n0,0,0,0\n", "unclear which column"),
        ("x1,other,y\n0,0,0\n", "no column for x2"),
    ],
)
def test_bad_data(saved, text, message):
    with pytest.raises(netlang.NetlangError, match=message):
        netlang.new("2-1").train(data=saved(text, "rows.csv"))


def test_a_small_regression_as_a_student_would_save_it(saved):
    path = saved("area,price\n50,200\n60,230\n80,290\n", "rows.csv")
    net = netlang.new([1, 1], activation="linear").train(data=path, scale=True, epochs=5e2).net
    assert net.run([70])["y"] == pytest.approx(260, abs=0.01)
    axes = net.plot().figure.axes[0]
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("area", "price") and axes.get_xlim()[0] > 30


def test_a_trained_output_keeps_its_class(saved):
    net = netlang.new("2-1").train(data=saved("a,b,c\n0,0,Fail\n1,1,Pass", "a.csv"), epochs=1).net
    assert "1 point" in net.plot(data=saved("a,b,c\n0,0,Fail", "b.csv")).description
    with pytest.raises(netlang.NetlangError, match="classes are Fail and Pass"):
        net.plot(data=saved("a,b,c\n0,0,Fail\n1,1,Excellent", "c.csv"))


def test_the_heading_of_a_pandas_array_is_no_row(saved):
    path = saved(",0,1\n0,5,6\n1,7,8\n", "rows.csv")
    assert AND.run_data(path).format() == "x1,x2,y\n5,6,1\n7,8,1\n"
    assert AND.run_data(path, columns="0,1").format() == "x1,x2,y\n5,6,1\n7,8,1\n"


def test_the_one_column_of_words_is_the_target_wherever_it_stands(saved):
    texts = "a,b,kind\n1,2,é\n3,4,z\n5,6,é", "kind,a,b\né,1,2\nz,3,4\ne\u0301,5,6"
    first, second = (netlang.new("2-2").train(data=saved(t, "r.csv"), steps=3).net for t in texts)
    assert first == second


def test_a_first_row_with_a_gap_is_not_the_header(saved):
    with pytest.raises(
        netlang.NetlangError, match=r":2:3: error: column 2 \(b\): this cell is empty"
    ):
        netlang.new("2-2").train(data=saved("a,b,kind\n1,,cat\n3,4,dog\n", "rows.csv"))
