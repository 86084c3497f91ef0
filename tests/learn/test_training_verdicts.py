import csv
import io

import numpy as np
import pytest
from conftest import one_neuron

import netlang
from netlang.learn import paces

XOR = """net n {{ input x1, x2; layer hidden = h1, h2; output y; node [activation=sigmoid]
    input -> hidden -> y [weight={}]; {}; expect y = x1 xor x2 }}"""


def told(result):
    return "\n".join(f"{note.message} {note.hint or ''}" for note in result.notes())


def unbiased(activation, more="expect y = x1 and x2"):
    return netlang.loads(
        f"net n {{ input x1, x2; output y [activation={activation}]\n"
        f"input -> y [weight=[0.3, 0.1]]; {more} }}"
    )


@pytest.mark.parametrize(
    ("rows", "wrong", "shown"),
    [(2500, 1, "99.96%"), (2500, 2499, "0.04%"), (2500, 0, "100.0%"), (40, 1, "97.5%")],
)
def test_accuracy_is_never_rounded_to_all_or_none(rows, wrong, shown):
    data = np.ones((rows, 1)), (np.arange(rows) >= wrong).astype(int)
    result = netlang.loads(one_neuron("sigmoid", 0, 1)).train(data=data, steps=0)
    assert f"accuracy {shown} " in told(result)


@pytest.mark.parametrize(("activation", "delta"), [("relu", 0), ("leaky_relu", -0.01)])
@pytest.mark.parametrize("numbers", [(-0.3, 0.1, 0.2), (-3, 1, 2), ("-3e-20", "1e-20", "2e-20")])
def test_a_ramp_at_an_exact_zero(activation, delta, numbers):
    net = netlang.loads(one_neuron(activation, *numbers, more="expect 1, 1 -> 1"))
    result = net.train(steps=1, trace=True)
    facts = {
        r["quantity"]: float(r["value"]) for r in csv.DictReader(io.StringIO(result.format("csv")))
    }
    assert (facts["sum"], facts["delta"]) == (0, pytest.approx(delta))
    assert "a tie at y in step 1" in told(result)
    assert net.train(steps=1).net == result.net


def test_a_small_sum_is_no_tie():
    net = netlang.loads(one_neuron("relu", "-0.299999999", 0.1, 0.2, more="expect 1, 1 -> 1"))
    result = net.train(steps=1, trace=True)
    assert result.net != net
    assert "tie" not in told(result)


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("activation", ["step", "sigmoid"])
def test_no_bias_appears(activation, scale):
    result = unbiased(activation).train(scale=scale)
    (neuron,) = result.net.network.neurons
    assert (bool(result), neuron.has_bias, neuron.bias) == (False, False, 0)
    assert "y has no bias; write bias=0" in told(result)
    assert unbiased(activation).set({"y.bias": 0}).train(scale=scale)


def test_a_missing_bias_is_not_blamed_for_xor():
    assert "bias" not in told(unbiased("step", "expect y = x1 xor x2").train())


def test_the_table_has_no_column_for_a_missing_bias():
    assert (
        unbiased("step")
        .train(steps=1, trace=True)
        .format("csv")
        .startswith("epoch,x1,x2,sum,output,target,w1,w2")
    )


@pytest.mark.parametrize("format", ["net", "yaml"])
def test_no_bias_and_a_bias_of_zero_both_survive_saving(format, tmp_path):
    nets = [
        netlang.loads(
            """net p { input a; output b [activation=relu]; a -> b [weight=2] }
            net n { input x; output y; node [activation=relu]; g; h [bias=0]; k = p(x)
            x -> {g h} [weight=1]; {g h k} -> y [weight=1] }"""
        ),
        netlang.solve(formula="a or b", no_bias=True).net,
        netlang.from_layers([[[1, 2]]], None, "relu"),
    ]
    for net, biased in zip(nets, (["h"], [], []), strict=True):
        net.save(path := tmp_path / f"n.{format}")
        assert netlang.load(path) == net
        assert [neuron.name for neuron in net.network.neurons if neuron.has_bias] == biased


@pytest.mark.parametrize(
    ("weight", "biases", "cause"),
    [
        ("0.5", "h1, h2, y [bias=0]", "h1 and h2 start with equal weights"),
        ("0", "h1, h2, y [bias=0]", "h1 and h2 start with equal weights"),
        ("random", "", "'random' is a name, so its 6 places"),
    ],
)
@pytest.mark.slow
def test_why_the_start_was_bad_is_named(weight, biases, cause):
    net = netlang.loads(XOR.format(weight, biases))
    for result in (net.train(), net.train(epochs=5)):
        assert cause in told(result)
        assert "?" in told(result)
        assert "seed=" not in told(result)


def test_one_name_for_all_weights_is_named_under_the_perceptron_rule():
    net = netlang.loads(one_neuron("step", 0, "random", "random", more="expect y = x1 and not x2"))
    assert "'random' is a name" in told(net.train())


@pytest.mark.parametrize("activation", ["sigmoid", "step"])
def test_data_that_outlasts_the_updates_is_saved(activation, netlang_cli, saved, monkeypatch):
    monkeypatch.setattr(paces, "MOST_STEPS", 100)
    data = saved("x1,y\n" + "".join(f"{i / 100},{int(i > 30)}\n" for i in range(200)), "rows.csv")
    out = data.with_name("out.net")
    net = saved(one_neuron(activation, 0, 0))
    assert (
        "limit on updates"
        in netlang_cli("train", net, "--data", data, "--rate", 0.1, "-o", out).stderr
    )
    assert netlang.load(out).run([1.9])["y"] > 0.5


def test_a_net_too_long_to_read_back_is_refused_before_training(netlang_cli, saved):
    net = saved(netlang.new("784-4096-10").convert())
    out = net.with_name("wide.net")
    refusal = netlang_cli("train", net, "--data", "unread.csv", "-o", out, status=2).stderr
    assert "3,256,330 numbers" in refusal
    assert "-o trained.onnx" in refusal
    assert not out.exists()


@pytest.mark.parametrize(("option", "name"), [("-o", "n.net"), ("--curve", "loss.svg")])
def test_a_missing_folder_is_refused_before_training(option, name, netlang_cli, tmp_path):
    told = netlang_cli("train", "specs/mazur.net", option, tmp_path / "no" / name, status=2).stderr
    assert "its folder does not exist" in told
    assert "training by" not in told


@pytest.mark.parametrize("command", ["solve", "train"])
def test_a_neuron_that_feeds_nothing_is_refused(command, netlang_cli, saved):
    net = saved(one_neuron("step", "?", 1, more="y -> z; z [activation=step]; expect y = x1"))
    assert "nothing decides its numbers" in netlang_cli(command, net, status=2).stderr


def test_incomplete_rows_can_be_skipped(saved):
    data = saved("x1,y\n0,0\nNA,1\n1,1\n", "rows.csv")
    assert netlang.new("1-1").train(data=data, steps=1, skip_incomplete=True).score.rows == 2
