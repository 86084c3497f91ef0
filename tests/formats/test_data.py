"""`run --data` on files as people and spreadsheets save them."""

import re

import pytest
from conftest import SPECS, one_neuron

import netlang

NET = netlang.loads(one_neuron("linear", 0, 1, 10))
CLEAN = "x1,x2,y\n0.5,1,10.5\n-2,3,28\n"


def run(saved, content, **options):
    return NET.run_data(saved(content, "rows.csv"), **options).format()


@pytest.mark.parametrize(
    "content",
    [
        "x1,x2\n0.5,1\n-2,3\n",
        "0.5,1\n-2,3",
        "```csv\nx1,x2\n0.5,1\n-2,3\n```\n",
        "X2 , id, X1\n1, a, 0.5\n3, b, −2\n",
        "x1;x2\r\n0,5;1\r\n-2;3\r\n",
        "0,5;1\n-2;3\n",
        "x1\tx2\n0,5\t1\n-2\t3\n",
        "  0.5   1\n -2     3\n",
        "x1 x2\n1/2 1\n-2 3e0\n",
        '"x1","x2"\n"0,5","1"\n"-2","3"\n',
        "sep=;\nMy measurements;\nTaken;2026\n;\nx1;x2\n\n0.5;1\n ; \n-2;3\n\n",
        "My measurements\n\n0.5,1\n# a remark\n-2,3\n",
        ",x1,x2,\n,0.5,1,\n,-2,3,\n",
        "0.5,1,cat\n-2,3,dog\n",
        "x₁,x₂\n0.5,1\n-2,3\n".encode("utf-16"),
        "x1,x2\r0.5,1\r-2,3\r".encode("utf-8-sig"),
        "Größen\nx1,x2\n0.5,1\n-2,3\n".encode("cp1252"),
    ],
)
def test_the_same_rows_however_they_are_saved(saved, content):
    assert run(saved, content) == CLEAN


def outcome(saved, content):
    try:
        return run(saved, content).splitlines()[-1]
    except netlang.NetlangError as fault:
        return re.sub(r"of [\d,]+", "of all", fault.diagnostics[0].message)


@pytest.mark.parametrize(
    "row",
    [
        "+1,.5",
        "1.,01",
        "true,false",
        "null,1",
        "1e400,1",
        "[1],2",
        "[1,2]",
        "1_0,2",
        "-0,1e-3",
        "{},1",
    ],
)
def test_a_row_is_read_in_a_long_file_as_in_a_short_one(saved, row):
    short, long = (outcome(saved, "x1,x2\n" + "0.5,1\n" * n + f"{row}\n") for n in (3, 30_000))
    assert long == short


def test_columns_by_heading_or_number(saved):
    assert run(saved, "b,Größe\n1,0.5\n3,-2\n".encode("cp1252"), columns="größe,b") == CLEAN
    assert run(saved, "b,c,a\n1,7,0.5\n3,7,-2\n", columns="3,1") == CLEAN
    assert run(saved, "1,7,0.5\n3,7,-2\n", columns="3,1") == CLEAN


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("x1,b\n1,2\n", r"(?s):1:1: error: the header has no column for x2.*columns="),
        ("x1,x2\n1,2\n3\n", r":3:1: error: this row has 1 cell"),
        ("x1,x2\n1,2\n0,5,1\n", r"(?s):3:5: error: this row has 3 cells.*need a point"),
        ("x1,x2\n1,2\n3,n/a\n", r":3:3: error: column 2 \(x2\): 'n/a' is not a number"),
        ("x1,x2\n1,nan\n", "'nan' is not a number"),
        ("x1,x2\n1,1_0\n", "'1_0' is not a number"),
        ("x1,x2\n#N/A,#N/A\n1,2\n", "'#N/A' is not a number"),
        ("1,NA\n1,2\n", r":1:3: error: column 2: 'NA'"),
        ("1\n1,2\n3,4\n", r":2:3: error: this row has 2 cells"),
        ("x1,x2\n,2\n", "this cell is empty"),
        ("x1;x2\n1.234;2,5\n", "one decimal mark"),
        ('x1,x2\n"1,234",2\n', "thousands or decimals"),
        ("x1,x2,X1 ,x1\n1,2,3,4\n", "two columns are headed 'x1'"),
        ("x1,x2\n", "no rows"),
        ("", "no row of 2 numbers"),
        (b"PK\x03\x04\0\0\0\1", "not a text file"),
    ],
)
def test_faults_are_named_at_their_place(saved, content, message):
    with pytest.raises(netlang.NetlangError, match=message):
        run(saved, content)


def test_a_lone_comma_is_not_guessed_at(saved):
    net = netlang.loads(one_neuron("linear", 0, 2))
    assert net.run_data(saved("x1\n0,5\n")).format() == "x1,y\n0.5,1\n"
    with pytest.raises(netlang.NetlangError, match="part two columns, or mark the decimals"):
        net.run_data(saved("0,5\n1,5\n")).format()


def test_a_threshold_sees_every_digit_of_a_cell(saved):
    net = netlang.loads(one_neuron("step", -1, 1))
    rows = net.run_data(saved("1.00000000000000000001\n1\n")).format().splitlines()
    assert [row[-1] for row in rows] == ["y", "1", "0"]


def test_a_bad_row_far_down_leaves_the_old_output(saved, netlang_cli):
    rows, output = saved("0,1\n" * 100_000 + "0,x\n", "rows.csv"), saved("old", "out.csv")
    result = netlang_cli("run", "specs/xor.net", "--data", rows, "-o", output, status=2)
    assert "rows.csv:100001:3" in result.stderr and output.read_text() == "old"


def test_a_softmax_names_its_class(netlang_cli, saved):
    net = saved(
        'net n { input x; output cat, "a,dog" [activation=softmax]; x -> output [weight=[1, -1]] }'
    )
    rows = netlang_cli("run", net, "--data", "-", stdin="1\n-1\n").stdout.splitlines()
    assert (
        rows[0] == 'x,cat,"a,dog",class'
        and rows[1].endswith(",cat")
        and rows[2].endswith(',"a,dog"')
    )


def test_a_quote_that_swallows_the_only_full_row(saved):
    with pytest.raises(netlang.NetlangError, match="never closed"):
        netlang.load(SPECS / "and.net").run_data(saved('0\n"#\n0,2\n', "rows.csv")).format()
