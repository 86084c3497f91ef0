"""Training on data with nothing tuned, and the optimizer that it uses."""

import numpy as np
import pytest
from sklearn import datasets

import netlang

X = np.arange(-50.0, 51)[:, None]
SQUARES = X, X[:, 0] ** 2


def trained(net, **how):
    """The result, and all that it says."""
    said = []
    result = (netlang.loads(net) if isinstance(net, str) else net).train(
        announce=said.extend, **how
    )
    return result, "\n".join(f"{note.message} {note.hint}" for note in said + result.notes())


def line(bias, weight, more=""):
    return (
        f"net n {{ input x; output y [activation=linear{bias}]; x -> y [weight={weight}]; {more} }}"
    )


def outputs(net, rows):
    return net.predict(rows).ravel()


@pytest.mark.parametrize(
    ("hidden", "last"),
    [("sigmoid", "linear"), ("tanh", "linear"), ("relu", "linear"), ("relu", "relu")],
)
@pytest.mark.parametrize("seed", range(3))
def test_a_parabola_is_learnt_in_raw_units(hidden, last, seed):
    net = netlang.new("1-16-1", activation=hidden, output_activation=last)
    result, said = trained(net, data=SQUARES, seed=seed)
    error = outputs(result.net, X) - SQUARES[1]
    assert error.std() < 40
    assert result.losses[-1] == pytest.approx((error**2).mean() / 2, rel=0.3)
    assert "scaled inputs and targets" in said


def test_noise_is_not_learnt_by_heart():
    data = datasets.load_diabetes(return_X_y=True, scaled=False)
    net = netlang.new("10-100-1", activation="relu", output_activation="linear")
    error = net.train(data=data, test=0.3).test_score.error
    assert error < 60
    assert error < net.train(data=data, test=0.3, decay=0).test_score.error


def test_a_linear_net_reaches_least_squares():
    inputs, targets = datasets.load_diabetes(return_X_y=True, scaled=False)
    design = np.column_stack([inputs, np.ones(len(inputs))])
    best = design @ np.linalg.lstsq(design, targets, rcond=None)[0]
    net = netlang.new("10-1", activation="linear").train(data=(inputs, targets)).net
    assert outputs(net, inputs) == pytest.approx(best, abs=1)


def test_given_numbers_are_the_start():
    net = netlang.loads(line(", bias=7", 3)).train(data=(X + 90, SQUARES[1]), steps=0).net
    assert outputs(net, X) == pytest.approx(3 * X[:, 0] + 7, abs=1e-9)


def test_a_missing_or_frozen_bias_stays_as_it_is():
    rows = X + 60
    result, _ = trained(line("", 1), data=(rows, 3000 * rows[:, 0]))
    assert not result.net.network.neuron("y").has_bias
    assert result.score.error < 0.01
    result, _ = trained(line(", bias=5", 1), data=(rows, 300 * rows[:, 0] + 5), freeze="biases")
    assert result.net.network.neuron("y").bias == 5
    assert result.score.error < 0.01


def test_a_shared_weight_stays_one_number():
    rows = np.random.RandomState(0).normal(5, [1, 30, 900], (50, 3))
    net = "net n { input a,b,c; output y [activation=linear,bias=?]; input -> y [weight=[w,w,?]] }"
    result, said = trained(net, data=(rows, rows @ [2, 2, 0.01] + 4))
    assert float(result.net.network.named["w"]) == pytest.approx(2, abs=0.01)
    assert "but not a and b" in said


def test_a_formula_finds_a_number_that_is_far_away():
    x = np.linspace(0, 10, 40)
    net = "net n { input x; output y; param a, k; y = a * exp(-k * x) }"
    named = trained(net, data=(x[:, None], 400 * np.exp(-0.3 * x)))[0].net.network.named
    assert [float(named["a"]), float(named["k"])] == pytest.approx([400, 0.3], rel=0.01)


@pytest.mark.parametrize("how", [{"rate": 0.5}, {"trace": True}])
def test_a_rule_that_is_given_is_followed(how):
    _, said = trained(netlang.new("2-2-1"), data="moons", steps=2, **how)
    assert "chosen" not in said
    assert "Adam" not in said


def test_no_hint_repeats_scale():
    with pytest.raises(netlang.NetlangError, match="without bound") as fault:
        trained(line(", bias=0", 1), data=SQUARES, scale=True, rate=5)
    assert "scale" not in str(fault.value)


def test_a_net_that_learns_nothing_says_so():
    assert "hardly better" in trained(line(", bias=0", 1), data=SQUARES)[1]


def test_a_target_met_to_nine_digits_points_to_within():
    result, said = trained(line(", bias=0", 1, "expect y = x / 3"))
    assert not result
    assert "within" in said
    assert "neurons" not in said
    assert "nine digits" not in trained(line("", 1, "expect y = x + 1"))[1]


@pytest.mark.slow
def test_a_perceptron_saves_its_best_weights(netlang_cli, saved):
    dice = np.random.RandomState(0)
    rows = dice.uniform(0, 1, (208, 60)).round(4)
    classes = (rows[:, :5].sum(axis=1) + dice.normal(0, 1, 208) > 2.5).astype(int)
    lines = (",".join(map(str, [*row, kind])) for row, kind in zip(rows, classes, strict=True))
    data = saved("\n".join(lines), "rows.csv")
    net, out = saved(netlang.new("60-1", activation="step").convert()), data.with_name("out.net")
    result = netlang_cli("train", net, "--data", data, "-o", out)
    wrong = (outputs(netlang.load(out), rows) != classes).sum()
    assert result.exit_code == 0
    assert 0 < wrong < 45
    assert f" {wrong} mistakes with the best weights" in result.stderr


def test_the_pocket_learns_several_classes():
    net = netlang.new("13-3", activation="argmax")
    assert net.train(data=datasets.load_wine(return_X_y=True)).score.accuracy == 1


@pytest.mark.parametrize("name", ["moons", "circles", "spiral", "blobs"])
def test_each_sample_set_can_be_learnt(name):
    score = netlang.new("2-16-1").train(data=name).score
    assert score.rows == 200
    assert score.accuracy > 0.97
    by_a_line = netlang.new("2-1", activation="step").train(data=name, epochs=20).score
    assert (by_a_line.accuracy == 1) == (name == "blobs")


def test_a_file_comes_before_a_sample_set(saved, monkeypatch):
    monkeypatch.chdir(saved("x1,x2,y\n0,0,0\n1,1,1\n", "moons").parent)
    assert netlang.new("2-1").train(data="moons").score.rows == 2


@pytest.mark.parametrize("optimizer", ["sgd", "adam"])
@pytest.mark.parametrize("freeze", [(), "biases"])
def test_decay_and_adam_agree_with_pytorch(optimizer, freeze):
    torch = pytest.importorskip("torch")
    rows, targets = X[::20] / 50, SQUARES[1][::20] / 2500
    how = {"rate": 0.1, "decay": 0.3, "batch": 6, "steps": 9, "freeze": freeze}
    net = trained(line(", bias=0.5", 2), data=(rows, targets), optimizer=optimizer, **how)[0].net
    w, b = (torch.tensor(x, dtype=torch.float64, requires_grad=True) for x in (2.0, 0.5))
    kind = torch.optim.Adam if optimizer == "adam" else torch.optim.SGD
    theirs = kind([w] if freeze else [w, b], lr=0.1, weight_decay=0.3)
    for _ in range(9):
        theirs.zero_grad()
        ((w * torch.tensor(rows[:, 0]) + b - torch.tensor(targets)) ** 2 / 2).mean().backward()
        theirs.step()
    assert outputs(net, [[0], [1]]) == pytest.approx([b.item(), (w + b).item()], rel=1e-10)


@pytest.mark.parametrize(
    "how",
    [
        {"betas": "0.9"},
        {"betas": "0.9,1"},
        {"betas": (0.9, 0.9), "optimizer": "sgd"},
        {"optimizer": "adam", "momentum": 0.9},
    ],
)
def test_options_that_make_no_rule_are_refused(how):
    with pytest.raises(netlang.NetlangError, match=r"betas|momentum"):
        netlang.new("2-1").train(data="blobs", **how)
