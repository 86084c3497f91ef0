"""How `run` and `table` print."""

import csv
import io
import json
import re

import pytest
import random_nets
from conftest import SPECS, one_neuron
from hypothesis import given
from hypothesis import strategies as st

import netlang


@pytest.mark.parametrize(
    ("format", "wanted"),
    [
        ("text", "x1  x2 |  y\n-------+---\n 0   0 | -1\n 0   1 | -1   tie at y\n"),
        ("csv", "x1,x2,y\n0,0,-1\n0,1,-1\n1,0,1\n1,1,1\n"),
        ("markdown", "| $x_{1}$ | $x_{2}$ | $y$ | note |\n"),
        ("latex", "\\begin{tabular}{rr|rl}\n  $x_{1}$ & $x_{2}$ &  $y$ & note \\\\\n  \\hline\n"),
    ],
)
def test_table_formats(netlang_cli, format, wanted):
    result = netlang_cli("table", "specs/perceptron.net", "--format", format)
    assert result.stdout.startswith(wanted)
    assert "a tie at y on 1 of 4 rows" in result.stderr


@given(random_nets.nets())
def test_csv_and_json_keep_full_precision(plain):
    table = netlang.loads(plain.text()).table(all=True)
    wanted = [[float(value) for value in row] for row in table]
    header, *rows = csv.reader(io.StringIO(table.format("csv")))
    assert (header, [list(map(float, row)) for row in rows]) == (list(table.columns), wanted)
    assert json.loads(table.format("json")) == {"columns": header, "rows": wanted}


@pytest.mark.slow
def test_a_long_table_keeps_its_order():
    net = netlang.loads(one_neuron("linear", 0, *(2**i for i in reversed(range(19)))))
    rows = net.table().format("csv").splitlines()[1:]
    assert all(row == f"{','.join(f'{i:019b}')},{i}" for i, row in enumerate(rows))
    assert len(rows) == 2**19


@given(
    st.data(), random_nets.nets(numbers=["60", "-30", "0.5", "-1000", "0.001", "2"], softmax=False)
)
@pytest.mark.slow
def test_each_line_of_a_trace_adds_up(data, plain):
    row = data.draw(random_nets.rows(len(plain.inputs)))[0]
    for line in str(netlang.loads(plain.text()).trace(row)).splitlines():
        terms, total = re.search(
            r"[=≈] \w+\((.*?)\) [=≈] \w+\((.*?)\) [=≈]", line.replace("−", "-")
        ).groups()
        assert eval(terms.replace("·", "*")) == pytest.approx(float(total), abs=2e-4)


def test_trace_formats():
    trace = netlang.load(SPECS / "xor.net").trace([0, 1])
    assert str(trace).startswith("h₁ = sigmoid(20·0 + 20·1 − 30) = sigmoid(−10) ≈ 0.0000453979\n")
    assert trace.format("csv").startswith("neuron,sum,value\nh1,-10,4.5397868702434395e-05\n")
    assert trace.format("markdown").startswith("$$\n\\begin{aligned}\nh_{1} &= \\text{sigmoid}(")
    assert r"h_{1} &= \mathrm{sigmoid}(20\cdot 0 + 20\cdot 1 - 30)" in trace.format("latex")


@pytest.mark.parametrize(
    ("bias", "digits", "wanted"),
    [
        ("0.123456", 2, "0.123456"),
        ("2e300", 4, "2e300"),
        ("0." + "6" * 30, 4, "0.6667"),
        ("-0.0", 4, "0"),
    ],
)
def test_exact_values_print_exactly_unless_very_long(bias, digits, wanted):
    result = netlang.loads(one_neuron("linear", bias, 1)).evaluate([0])
    assert result.format(digits=digits) == f"y = {wanted}\n"


def test_a_rounded_zero_has_no_sign():
    assert str(netlang.loads(one_neuron("tanh", "-1e-9", 1)).evaluate([0])) == "y = 0.0000"


def test_yaml_that_was_saved_as_a_net_file(saved):
    path = saved((SPECS / "xor.yaml").read_text("utf-8"), "answer.net")
    assert netlang.load(path) == netlang.load(SPECS / "xor.yaml")
