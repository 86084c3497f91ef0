"""A semicolon parts steps, but in a spreadsheet it parts the values of a row."""

import pytest

import netlang
from netlang.errors import NetlangError


def test_a_row_with_decimal_commas_is_not_taken_for_two_steps():
    net = netlang.loads("net n { input a, b; output y; y = sigmoid(a + b) }")
    for command in (net.evaluate, net.trace):
        with pytest.raises(NetlangError, match=r"7\.5,6\.5"):
            command("7,5;6,5")
    assert len(net.evaluate("[7,5] [6,5]").steps) == 2


def test_run_takes_the_sequences_that_evaluate_does():
    net = netlang.loads("net n { input a, b; output y; y = a + b }")
    assert net.run("[1,2]; [3,4]") == [{"y": 3}, {"y": 7}]
