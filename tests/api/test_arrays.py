"""Each command on a net of arrays."""

import json
import sys
from fractions import Fraction

import numpy as np
import pytest
from conftest import SPECS, cap, process
from sklearn.datasets import load_digits

import netlang

CONVOLUTION, ATTENTION, LSTM, LENET = (
    netlang.load(SPECS / f"{name}.net") for name in ("convolution", "attention", "lstm", "lenet")
)
WIDE = netlang.loads("net n { input X [shape=[2, 3]]; output y; y = sum(X, axis=1) }")
PAIR = netlang.loads("net n { input a [shape=[2]]; input b = [10, 20]; output y; y = a + b }")
DIGITS = """net digits { input X [shape=[1, 8, 8]]; output y
  C = relu(conv(X, filters=6, size=3, padding=1))
  y = softmax(dense(flatten(maxpool(C, 2)), 10)) }"""


def net(body):
    return netlang.loads(f"net n {{ {body} }}")


@pytest.mark.parametrize(
    "row",
    [
        "1,2,3,4,5,6",
        "[[1, 2, 3], [4, 5, 6]]",
        "X=[[1,2,3],[4,5,6]]",
        range(1, 7),
        np.arange(1.0, 7).reshape(2, 3),
    ],
    ids=str,
)
def test_a_row_may_be_flat_or_nested(row):
    assert WIDE.run(row) == {"y": [[6], [15]]}


@pytest.mark.parametrize(
    "row, message",
    [
        ("[[1, 2], [3, 4], [5, 6]]", "transpose it"),
        ("1,2,3", "3 values for 6 entries"),
        ([[1, 2, 3], [4, 5]], "differ in length"),
        ({"Y": 1}, "no input 'Y'"),
        (None, "no value is given for 'X'"),
        (np.full(6, np.nan), "nan"),
    ],
    ids=str,
)
def test_a_row_that_does_not_fit(row, message):
    with pytest.raises(netlang.NetlangError, match=message):
        WIDE.run(row)


@pytest.mark.parametrize(
    "row", ["a=[1, 2]", "[1, 2], [10, 20]", [[1, 2], [10, 20]], "1,2,10,20"], ids=str
)
def test_two_inputs(row):
    assert PAIR.run(row) == {"y": [11, 22]}


def test_json_has_nested_lists():
    assert json.loads(CONVOLUTION.evaluate().format("json"))["outputs"] == {"P": [[3, 4], [9, 9]]}


def test_csv_has_a_column_for_each_entry():
    assert PAIR.evaluate("1,2,3,4").format("csv") == "a[1],a[2],b[1],b[2],y[1],y[2]\n1,2,3,4,4,6\n"


def test_small_arrays_are_exact():
    assert net("input x = [0.1, 0.2, 0.3]; output y; y = mean(x)").run() == {"y": Fraction(1, 5)}


def test_a_tie_is_noted():
    tied = net("input x = [0.1, 0.2, -0.3]; output y; y = step(sum(x))").evaluate()
    assert tied.outputs == {"y": 0} and "a tie at y" in tied.notes()[0].message


def test_predict_meets_a_tie_as_run_does():
    with pytest.warns(netlang.TieWarning):
        found = net("input x [shape=[3]]; output y; y = step(sum(x))").predict([[0.1, 0.2, -0.3]])
    assert found.tolist() == [[0]]


def test_a_kink_is_noted():
    assert "the first of equals wins" in CONVOLUTION.grad().notes()[0].message


def test_a_branch_that_is_not_taken_needs_no_value():
    assert net("input x = [0, 2]; output y; y = if(x > 0, 1 / x, 7)").run() == {"y": [7, 0.5]}


@pytest.mark.parametrize("size, message", [(2, "divides by zero"), (30_000, "entry of 'y'")])
def test_an_entry_with_no_value_is_an_error(size, message):
    with pytest.raises(netlang.NetlangError, match=message):
        net(f"input x [shape=[{size}]]; output y; y = 1 / x").predict(np.zeros((2, size)))


def test_a_later_step_does_not_hide_a_division_by_zero():
    with pytest.raises(netlang.NetlangError, match="divides by zero"):
        net("input x [shape=[2]]; output y; y = 1 / (1 / x)").predict(np.zeros((1, 2)))


def test_an_array_that_no_equation_uses_is_nothing_to_learn():
    with pytest.raises(netlang.NetlangError, match="no number to learn"):
        net("input x [shape=[2]]; output y; param W = [1, 2]; y = 2x").train(data=([[1, 2]],) * 2)


def test_a_kernel_may_be_an_input():
    both = net("input x [shape=[3]]; input k [shape=[2]]; output y; y = conv(x, k)")
    assert both.predict([[1, 2, 3, 1, -1], [1, 2, 3, 1, 1]]).tolist() == [[-1, -1], [3, 5]]


@pytest.mark.parametrize("shape", [(4, 784), (4, 1, 28, 28), (4, 28, 28)])
def test_predict_takes_rows_or_images(shape):
    started = LENET.train(data=(np.zeros((10, 784)), np.arange(10)), steps=0).net
    images = np.random.default_rng(0).random((4, 784))
    assert started.predict(images.reshape(shape))[3] == pytest.approx(started.run(images[3])["y"])


@pytest.mark.parametrize(
    "values", ["K=[[1, 0, 1], [1, 0, 1], [-1, 0, 5]]", "K[3,3]=5", {"K[3,3]": 5}], ids=str
)
def test_set_takes_an_array_or_an_entry(values):
    assert CONVOLUTION.set(values).get("K") == [[1, 0, 1], [1, 0, 1], [-1, 0, 5]]


@pytest.mark.parametrize(
    "values, message",
    [("K[4,1]=1", r"K\[1,1\] to K\[3,3\]"), ("K=[1, 2]", "does not fit"), ("K[1,1]=?", "unknown")],
)
def test_a_setting_that_does_not_fit(values, message):
    with pytest.raises(netlang.NetlangError, match=message):
        CONVOLUTION.set(values)


def test_a_failed_check_names_the_entry():
    assert "P[2,2] should be 9, but is 11" in CONVOLUTION.set("X[3,3]=5").check().format()


@pytest.mark.parametrize("claim, holds", [("abs(x)", True), ("x", False)])
def test_a_claim_about_all_inputs_is_proved(claim, holds):
    found = net(
        f"input x [shape=[2]]; output y; y = relu(x) + relu(-x); expect y = {claim}"
    ).check()
    assert bool(found) == holds and ("proved for all real inputs" in found.summary) == holds


@pytest.mark.parametrize("last, holds", [("0.2522", True), ("0.2622", False)])
def test_a_claim_about_a_sequence(last, holds):
    assert (
        bool(LSTM.expect(f"[1, 0] [0, 1] -> [0.2564, 0] [0.0909, {last}] within 0.001").check())
        == holds
    )


@pytest.mark.parametrize("kernel, holds", [("[1, -1]", True), ("[-1, 1]", False)])
def test_marking(kernel, holds):
    reference = net("input x [shape=[3]]; output y; y = [[1, -1, 0], [0, 1, -1]] @ x")
    answer = net(f"input x [shape=[3]]; output y; y = conv(x, {kernel})")
    assert bool(answer.check(against=reference)) == holds


def test_the_gradient_through_time():
    rolled, row = LSTM.unroll(3), "1,0; 0,1; 1,1"
    grad = rolled.grad(input=row, upstream="0,0; 0,0; 1,0")

    def last(change):
        return LSTM.set({"Uf[1,1]": 0.1 + change}).run(row)[-1]["h"][0]

    assert grad.numbers["Uf"][0][0] == pytest.approx((last(1e-6) - last(-1e-6)) / 2e-6, rel=1e-5)


def test_a_frozen_array_has_no_update():
    assert list(ATTENTION.grad(rate=1, freeze="Wq,Wv").updated) == ["Wk"]


def test_upstream_serves_neurons_too():
    neuron = net("input x; output y; y = sigmoid(2x - 2)")
    assert neuron.grad(input=1, upstream=8).numbers["y.x"] == pytest.approx(2)


def test_an_array_has_no_one_gradient():
    with pytest.raises(netlang.NetlangError, match="upstream"):
        WIDE.grad(input=range(6))


@pytest.mark.parametrize("command, other", [("table", "run"), ("plot", "draw"), ("solve", "train")])
def test_a_command_that_makes_no_sense_names_another(command, other):
    with pytest.raises(netlang.NetlangError, match=f"a net of arrays(.|\n)*{other}"):
        getattr(CONVOLUTION, command)()


def test_describe_as_json():
    found = json.loads(LENET.describe().format("json"))
    assert found["layers"][0] == {"name": "C1", "shape": [6, 28, 28], "numbers": 156, "field": 5}


@pytest.fixture(scope="module")
def on_digits():
    return netlang.loads(DIGITS).train(data=load_digits(return_X_y=True), test=0.2)


def test_the_digits_are_learnt_at_the_defaults(on_digits):
    assert on_digits.test_score.accuracy >= 0.97


def test_a_trained_net_reads_back(on_digits):
    assert netlang.loads(on_digits.net.convert()) == on_digits.net


def test_a_data_run_names_the_class(on_digits):
    lines = on_digits.net.run_data(load_digits().data[:3]).format().splitlines()
    assert [line.rpartition(",")[2] for line in lines] == ["class", "0", "1", "2"]


def test_a_kernel_is_learnt_from_an_expectation():
    sketch = net("input x = [1, 2, 4, 3]; param k [shape=[2]]; output y; y = conv(x, k)")
    learnt = sketch.expect("y = [-1, -2, 1] within 0.001").train().net
    assert np.array(learnt.get("k"), float) == pytest.approx([1, -1], abs=0.01)


def test_a_frozen_array_stays():
    trained = ATTENTION.set(Wv=2).train(steps=3, freeze="Wq").net
    assert trained.get("Wq") == ATTENTION.get("Wq") and trained.get("Wk") != ATTENTION.get("Wk")


def test_a_step_of_training_is_the_update_of_grad():
    start = ATTENTION.set(Wv=2)
    trained, updated = start.train(steps=1, rate=0.1, trace=True), start.grad(rate=0.1).updated
    assert np.array(trained.net.get("Wk"), float) == pytest.approx(np.array(updated["Wk"], float))
    assert start.grad(rate=0.1, trace=True).format() in trained.format()


def test_a_cell_learns_a_sequence():
    plain = netlang.loads(LSTM.convert().partition("  expect")[0] + "}")
    task = plain.expect("[1, 0] [0, 1] -> [0.5, 0] [0, -0.3] within 0.05")
    assert not task.check() and task.train(rate=0.5).net.check()


def test_no_gradient_passes_a_step():
    with pytest.raises(netlang.NetlangError, match="no gradient can flow back"):
        net("input x = [1, 2]; output y; y = step(dense(x, 1)); expect y = [1]").train()


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")
@pytest.mark.parametrize(
    "body, command",
    [
        ("input X [shape=[99999, 99999, 99999]]; y = X", "describe"),
        ("input X = [1]; y = sum(X * eye(16000))", "run"),
        ("input X = [1]; param W [shape=[16000, 16000]]; y = sum(X * W); expect y = 1", "train"),
    ],
)
def test_what_is_too_large_is_refused_before_it_is_held(saved, body, command):
    path, alone = saved(f"net n {{ output y; {body} }}"), {"OPENBLAS_NUM_THREADS": "1"}
    done = process(command, path, preexec_fn=cap, env=alone)
    assert done.returncode == 2 and b"the limit on" in done.stderr


def test_the_transformer_is_that_of_pytorch():
    torch = pytest.importorskip("torch")
    spec = netlang.load(SPECS / "transformer.net")

    def array(*names):
        """Side by side, and then with a row for each neuron."""
        joined = np.concatenate([np.array(spec.get(name), float) for name in names], axis=-1)
        return torch.tensor(joined.T)

    layer = torch.nn.TransformerEncoderLayer(4, 2, 3, dropout=0, dtype=torch.float64)
    weights = [array("Wq1", "Wq2", "Wk1", "Wk2", "Wv1", "Wv2"), torch.zeros(12), array("Wo")]
    weights += [torch.zeros(4), *map(array, ["W1", "c1", "W2", "c2", "g1", "b1", "g2", "b2"])]
    layer.load_state_dict(dict(zip(layer.state_dict(), weights, strict=True)))
    wanted = layer(array("X").T, torch.ones(3, 3).triu(1).bool())
    assert np.array(spec.run()["Y"]) == pytest.approx(wanted.detach().numpy())


def test_the_lstm_is_that_of_pytorch():
    torch = pytest.importorskip("torch")
    cell, rows = torch.nn.LSTM(2, 2, dtype=torch.float64), [[1, 0], [0, 1], [1, 1]]
    W, U, b = (np.concatenate([LSTM.get(x + gate) for gate in "ifgo"]).astype(float) for x in "WUb")
    cell.load_state_dict(
        dict(zip(cell.state_dict(), map(torch.tensor, (W, U, b, 0 * b)), strict=True))
    )
    wanted = cell(torch.tensor(rows, dtype=torch.float64))[0].detach().numpy()
    assert np.array([step["h"] for step in LSTM.run(rows)]) == pytest.approx(wanted)


def test_a_trained_net_finds_its_columns_by_their_headings(saved):
    rows = [f"{a},{b},{2 * a - b}" for a in range(5) for b in range(5)]
    sketch = net("input x [shape=[2]]; output y; y = dense(x, 1)")
    trained = sketch.train(data=saved("\n".join(["a,b,t", *rows]), "d.csv")).net
    found = netlang.loads(trained.convert("net")).run_data(saved("b,a\n1,4\n", "swapped.csv"))
    assert float(str(found).split(",")[-1]) == pytest.approx(7, abs=0.05)


def test_a_vector_may_start_from_its_own_entries():
    cell = net("input x [shape=[2]]; output h; h [start=[1, 2]]; h = 2 * h(t - 1) + x")
    assert cell.run([[10, 20]])[0]["h"] == [12, 24]


def test_the_working_brackets_a_product_of_entries_before_a_matrix_product():
    working = net("input X = [[1, 2], [3, 4]], v = [1, 2]; output y; y = (X * v) @ v").trace()
    assert "(X ⊙ v)·v" in str(working)


def test_predict_names_a_division_by_zero():
    with pytest.raises(netlang.NetlangError):
        net("input x [shape=[2]]; output y; y = x / (1 - 1)").predict([[1, 2]])


def test_a_transposed_matrix_has_its_columns_as_rows():
    text = "net n { input x; output y; param W = [transpose([[1, 2, 3], [4, 5, 6]])]; y = W * x }"
    assert netlang.loads(text).get("W") == [[[1, 4], [2, 5], [3, 6]]]


def test_an_array_is_given_by_its_label():
    net = netlang.loads('net n { input x [shape=[2], label="pixels"]; output y; y = sum(x) }')
    assert net.run({"pixels": [1, 2]})["y"] == 3


def test_a_shape_is_handed_on_through_any_number_of_delays():
    states = "a = b(t - 1); b = c(t - 1); c = d(t - 1); d = 2 * x"
    net = netlang.loads(f"net n {{ input x [shape=[2]]; output a; {states} }}")
    assert net.network.shapes["a"] == (2,)


def wide(width, equation):
    """Each sum is 0.1 + 0.2 − 0.3, which floats put above 0, but for the first, which is 0."""
    rows = [[0] * width] + [[0.1, 0.2, -0.3] + [0] * (width - 3)] * (width - 1)
    return netlang.loads(
        f"net n {{ input x [shape=[{width}]]; output y; param W = {rows}; y = {equation} }}"
    )


@pytest.mark.filterwarnings("ignore::netlang.TieWarning")
@pytest.mark.parametrize("width", [3, 200], ids=["exact", "in floats"])
@pytest.mark.parametrize(
    "equation, wanted", [("step(W @ x)", [0, 0]), ("W @ x <= 0", [1, 1]), ("argmax(W @ x)", [1, 0])]
)
class TestATieIsMetInANetOfAnySize:
    def test_by_run(self, width, equation, wanted):
        assert wide(width, equation).run([1] * width)["y"][:2] == wanted

    def test_by_predict(self, width, equation, wanted):
        assert wide(width, equation).predict([[1] * width])[0, :2].tolist() == wanted


def test_a_large_net_tells_long_whole_numbers_apart():
    row = [10**10 + 1, -(10**10), *[0] * 198]
    text = f"net n {{ input x [shape=[200]]; output y; param W = {[row] * 200}; y = step(W @ x) }}"
    assert netlang.loads(text).run([1] * 200)["y"] == [1] * 200


def test_a_large_net_sends_no_gradient_through_a_relu_at_its_kink():
    found = wide(200, "relu(W @ x)").grad(input=[1] * 200, upstream=[1] * 200)
    assert found.nodes["x"] == [0] * 200
