"""What the language's statements and spellings mean."""

from decimal import Decimal
from fractions import Fraction

import pytest
from conftest import SPECS, one_neuron

import netlang
from netlang.ir.network import Symbol

XOR = (SPECS / "xor.net").read_text()


def network(body):
    return netlang.loads(f"net n {{\n{body}\n}}").network


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("x1, x2", "x₁, x₂,"),
        ("x1, x2", "x1..x2"),
        ("x1, x2", '{"x1"\n x2}'),
        ("input x1, x2", "INPUT x1; Input x2"),
        ("net xor {", "net xor\n{"),
        (" -> ", " ->\n "),
        (" -> ", " → "),
        (" -> ", "\u00a0->\u00a0"),
        ("{x1 x2}", "x1, x2"),
        ("{x1 x2}", "input"),
        ("[weight=20]", "[\n weight = [[20, 20], # a comment\n [2e1, 20.],\n],\n]"),
        ("[weight=20]", '[weight="20"] /* a\n comment */'),
        ("[weight=20]", "[Weight=+40/2]"),
        ("-30", "−30"),
        ("sigmoid", "Logistic"),
        ("sigmoid", '"sigmoid"'),
        ("x1 xor x2", "x1 XOR (\n x2)"),
        ("y = x1 xor x2", "x1 xor x2 = y"),
        ("h1 [bias=-30]; h2 [bias=-10]", "h1, h2 [bias=[-30, -10]]"),
        ("\n", "\r"),
    ],
)
def test_other_spellings_of_the_same_net(old, new):
    assert old in XOR
    assert netlang.loads(XOR.replace(old, new)) == netlang.loads(XOR)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le"])
def test_files_as_windows_saves_them(saved, encoding):
    text = XOR.replace("\n", "\r\n").replace("-10", "−10")
    assert netlang.load(saved(text.encode(encoding))) == netlang.loads(XOR)


def test_a_legacy_encoding_is_named_at_its_place(saved):
    with pytest.raises(netlang.NetlangError, match=r"(?s):2:5: .*UTF-8"):
        netlang.load(saved("\n// Théorème\n".replace("Th", "T").encode("cp1252") + XOR.encode()))


def test_accents_have_one_spelling():
    assert network("input e\u0301; output y; \u00e9 -> y").input_names == ("é",)


def test_words_of_formulas_are_fine_as_names():
    net = netlang.loads("""net n { input and, xor; output sum [activation=step, bias=-1.5]
        input -> sum [weight=1]; expect sum = and and xor }""")
    assert net.check()


def test_a_matrix_has_one_row_per_target():
    head = "input a, b, c; output y, z; input -> output"
    plain = network(f"{head} [weight=[[1, 2, 3], [4, 5, 6]]]")
    assert plain.neuron("z").weights == (4, 5, 6)
    assert plain == network(f"{head} [weight=transpose([[1, 4], [2, 5], [3, 6]])]")


def test_weights_follow_their_sources_in_any_order():
    neuron = network(
        "input a, b, c; output y; {c a} -> y [weight=[3, 1]]; b -> y [weight=2]"
    ).neuron("y")
    assert dict(zip(neuron.sources, neuron.weights, strict=True)) == {"a": 1, "b": 2, "c": 3}


def test_ranges():
    assert network("input b3..b1, p08..p10; output y; input -> y").input_names == (
        *("b3", "b2", "b1"),
        *("p08", "p09", "p10"),
    )


@pytest.mark.parametrize(
    ("rest", "bias"),
    [
        ("[weight=1]", 0),
        ("[weight=w]; param w = 1", 0),
        ("[weight=w]", None),
        ("", None),
        ("; y [threshold=0.2]", Decimal("-0.2")),
        ("; y [threshold=t]", Symbol("t", negated=True)),
        ("; node [bias=1/3]", Fraction(1, 3)),
        ("; node [bias=1]; y [threshold=2]", -2),
    ],
)
def test_the_bias_that_a_neuron_gets(rest, bias):
    assert network(f"input x; output y; x -> y {rest}").neuron("y").bias == bias


def test_a_name_used_twice_is_one_number():
    net = netlang.loads(one_neuron("linear", "w", "w", "-w"))
    assert net.set(w=2).run([1, 5]) == {"y": -6}
    assert net.set("w=2,y.x2=1,y.threshold=1").run([1, 5]) == {"y": 6}
    assert net.set(w=2).set(w="?").is_sketch and net.is_sketch


def test_gaps_are_filled_and_nothing_else():
    sketch = netlang.loads(
        "net n { input x; output y, z; z [bias=5, activation=linear]; x -> output }"
    )
    net = sketch.set({"y.x": 1, "z.x": 1}).fill(activation="relu", bias=0)
    assert net.run([-9]) == {"y": 0, "z": -4}
    assert "changes nothing" in net.fill(activation="step").warnings[-1].message


def test_several_nets_in_a_file(saved, netlang_cli):
    path = saved((SPECS / "and.net").read_text() + (SPECS / "or.net").read_text())
    assert netlang_cli("run", path, "--input", "0,1").stdout == "y = 1\n"
    assert netlang_cli("run", path, "--input", "0,1", "--net", "and").stdout == "y = 0\n"
    assert len(netlang_cli("check", path).stdout.splitlines()) == 2
    assert "did you mean 'and'" in netlang_cli("table", path, "--net", "nand", status=2).stderr


def test_onehot_inputs_range_as_one():
    net = netlang.loads("""net n { input a1..a3 [values=onehot]; input b [values=[-1, 1]]
        output y [activation=linear]; input -> y [weight=[1, 2, 3, 10]] }""")
    assert [row[-1] for row in net.table()] == [-9, 11, -8, 12, -7, 13]
