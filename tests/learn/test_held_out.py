"""`test` as a file or a frame, and the held-out loss beside the training loss."""

import numpy as np
import pandas as pd
import pytest

import netlang
from netlang import NetlangError


def noisy(seed, count):
    dice = np.random.RandomState(seed)
    points = dice.normal(size=(count, 3)).round(3)
    kind = np.where(points[:, 0] + dice.normal(size=count) > 0, "pear", "apple")
    return pd.DataFrame(points, columns=["mass", "width", "height"]).assign(fruit=kind)


TRAIN, TEST = noisy(0, 30), noisy(1, 200)
OVERFIT = {"epochs": 400, "optimizer": "adam", "rate": 0.03, "batch": 30}


@pytest.fixture(scope="module")
def training():
    return netlang.new("3-16-1").train(data=TRAIN, test=TEST, **OVERFIT)


def test_no_row_is_taken_from_the_training(training):
    assert (training.score.rows, training.test_score.rows) == (30, 200)


def test_the_last_held_out_loss_is_that_of_the_trained_net(training):
    errors = training.net.predict(TEST)[:, 0] - (TEST["fruit"] == "pear")
    assert training.test_losses[400] == pytest.approx((errors**2).mean() / 2)


def test_overfitting_can_be_seen(training):
    assert training.losses[-1] < training.losses[50] / 2
    assert training.test_losses[400] > 1.1 * min(training.test_losses.values())


def test_the_curve_names_both(training):
    svg = training.curve().format("svg")
    assert "training rows" in svg and "held-out rows" in svg


def test_the_columns_are_found_by_their_headings(training):
    other = netlang.new("3-16-1").train(data=TRAIN, test=TEST.iloc[:, ::-1], **OVERFIT)
    assert other.test_score == training.test_score


def test_a_file_with_one_class_keeps_its_meaning(training):
    apples = TEST[TEST["fruit"] == "apple"]
    other = netlang.new("3-16-1").train(data=TRAIN, test=apples, **OVERFIT)
    assert other.test_score.accuracy == pytest.approx((other.net.predict(apples) <= 0.5).mean())


@pytest.mark.parametrize(
    "net",
    [
        netlang.new("3-1", activation="step"),
        netlang.new("3-4-2", activation="tanh"),
        netlang.loads("net n { input x [shape=[3]]; output y; y = softmax(dense(x, 2)) }"),
    ],
    ids=["perceptron", "two outputs", "arrays"],
)
@pytest.mark.parametrize("test", [0.3, TEST], ids=["share", "frame"])
def test_each_kind_of_net_has_the_curve(net, test):
    training = net.train(data=TRAIN, test=test)
    assert max(training.test_losses) == training.epochs and len(training.test_losses) > 1


def test_a_file_with_no_target_is_refused():
    with pytest.raises(NetlangError, match="no column 'fruit'"):
        netlang.new("3-1").train(data=TRAIN, test=TEST.iloc[:, :3])


def test_the_file_is_not_written_over(netlang_cli, tmp_path):
    net, train, test = (tmp_path / name for name in ("n.net", "train.csv", "test.svg"))
    netlang.new("3-1").save(net), TRAIN.to_csv(train), TEST.to_csv(test)
    refused = netlang_cli("train", net, "--data", train, "--test", test, "--curve", test, status=2)
    assert "would replace the data" in refused.stderr


def test_a_block_reads_no_test_file_outside_its_root(tmp_path):
    from netlang.notes.markdown import build

    (tmp_path / "notes").mkdir()
    TEST.to_csv(tmp_path / "secret.csv")
    block = "//| show: train\n//| data: moons\n//| test: ../secret.csv\n"
    page = tmp_path / "notes/in.md"
    page.write_text(f"```netlang\n{block}{netlang.new('2-1').convert('net')}```\n")
    with pytest.raises(NetlangError, match="outside"):
        build(page, tmp_path / "out.md")


def test_two_pairs_share_their_columns():
    pair = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]), [0, 0, 1, 1]
    training = netlang.new("2-1", activation="step").train(data=pair, columns=[2, 1], test=pair)
    assert training.test_score.accuracy == 1
