"""Argmax on a layer: every way to run a net or to write it agrees with the exact pass."""

import itertools
from collections import Counter
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import netlang
from netlang.engine.forward import Program
from netlang.engine.predict import Predictor
from netlang.errors import NetlangError, Source
from netlang.language.builder import build
from netlang.language.reader import read

# At (1, 1) the first two sums are both 0.3, and floats would make the second larger.
TIED = """net tied {
  input x1, x2 [values=[0, 1, 2]]
  output y1, y2, y3 [activation=argmax, bias=[0.3, 0, 0]]
  input -> output [weight=[[0, 0], [0.1, 0.2], [0.25, -1]]]
}"""
FORMULAS = """net tied {
  input x1, x2 [values=[0, 1, 2]]
  output y1, y2, y3
  y1, y2, y3 = argmax(0.3 * x1 * x2, 0.1 * x1 * x2 + 0.2 * x2 * x2, x1 - 1.5)
}"""
GRID = list(itertools.product([0, 1, 2], repeat=2))


def network_of(text):
    return build(read(Source("n.net", text)).definitions[0]).network


@st.composite
def nets(draw):
    """Few and short weights, so that ties are common."""

    def numbers(count):
        choices = st.sampled_from(["0", "1", "-1", "0.1", "0.2", "0.3", "1/3"])
        return f"[{', '.join(draw(choices) for _ in range(count))}]"

    def layer(sources, size, name, activation):
        matrix = ", ".join(numbers(sources[1]) for _ in range(size))
        given = f"{name} [activation={activation}, bias={numbers(size)}]"
        return f"{given}\n{sources[0]} -> {name} [weight=[{matrix}]]"

    hidden = draw(st.sampled_from(["argmax", "step", "relu", "linear", "sigmoid", "softmax"]))
    last = draw(st.sampled_from(["argmax", "step", "tanh"])) if hidden == "argmax" else "argmax"
    return f"""net n {{
      input x1, x2 [values=[-1, 0, 0.1, 2]]; layer h = h1, h2; output y1, y2, y3
      {layer(("input", 2), 2, "h", hidden)}
      {layer(("h", 2), 3, "output", last)}
    }}"""


@given(nets())
def test_tables_and_arrays_agree_with_the_exact_pass(text):
    network, table = network_of(text), netlang.loads(text).table()
    rows = list(itertools.product([-1, 0, Decimal("0.1"), 2], repeat=2))
    plain = [Program(network).run(row) for row in rows]
    wanted = np.array([list(each.outputs.values()) for each in plain], float)
    ties = Counter(tie.neuron for each in plain for tie in each.ties)
    assert np.array([row[2:] for row in table], float) == pytest.approx(wanted)
    assert table.ties == ties
    found, counted = Predictor(Program(network)).predict(np.array(rows, float))
    assert found == pytest.approx(wanted)
    assert counted == Counter(tie for each in plain for tie in each.ties)


def test_a_tie_goes_to_the_first_and_is_noted(netlang_cli, saved, golden):
    result = netlang_cli("run", saved(TIED), "--input", "1,1", "--trace")
    golden("rules/argmax.txt", result.stdout)
    assert "a tie at y1: the largest sums are exactly equal" in result.stderr
    result = netlang_cli("run", saved(TIED), "--data", saved("x1,x2\n1,1\n2,0\n", "rows.csv"))
    assert result.stdout == "x1,x2,y1,y2,y3,class\n1,1,1,0,0,y1\n2,0,0,0,1,y3\n"
    assert "a tie at y1 on 1 row" in result.stderr


def test_many_single_rows_stay_exact():
    net = netlang.loads(TIED)
    assert all(net.run([1, 1]) == {"y1": 1, "y2": 0, "y3": 0} for _ in range(50))


def outputs(net):
    return [list(row[2:]) for row in net.table()]


@pytest.mark.parametrize("text", [TIED, FORMULAS])
@pytest.mark.parametrize("ending", ["net", "yaml", "dot", "onnx"])
def test_each_format_keeps_it(text, ending, netlang_cli, saved, tmp_path):
    path = tmp_path / f"copy.{ending}"
    netlang_cli("draw" if ending == "dot" else "convert", saved(text), "-o", path)
    assert outputs(netlang.load(path)) == outputs(netlang.loads(text))


@pytest.mark.parametrize("text", [TIED, FORMULAS])
@pytest.mark.parametrize("format", ["python", "numpy", "torch", "onnx"])
def test_exports_meet_the_tie(text, format, netlang_cli, saved, tmp_path):
    net, scope, rows = netlang.loads(text), {}, np.array(GRID, float)
    if format == "onnx":
        netlang_cli("convert", saved(text), "-o", tmp_path / "n.onnx")
        session = pytest.importorskip("onnxruntime").InferenceSession(tmp_path / "n.onnx")
        assert session.run(None, {"input": rows})[0].tolist() == outputs(net)
        return
    torch = pytest.importorskip("torch") if format == "torch" else None
    exec(netlang_cli("convert", saved(text), "--format", format).stdout, scope)
    if format == "python":
        found = [list(scope["forward"](*row)) for row in GRID]
    else:
        found = (scope["model"](torch.tensor(rows)) if torch else scope["forward"](rows)).tolist()
    assert found == outputs(net)


def test_a_part_keeps_it():
    text = (
        TIED + "net outer { input a, b [values=[0, 1, 2]]; output p, q, r; p, q, r = tied(a, b) }"
    )
    assert outputs(netlang.loads(text)) == outputs(netlang.loads(TIED))


def test_a_net_may_have_its_own_argmax():
    net = netlang.loads(
        "net n { input a, b; output y; function argmax(p, q) = q > p; y = argmax(a, b) }"
    )
    assert outputs(net) == [[0], [1], [0], [0]]


@pytest.mark.parametrize(
    "lines, message",
    [
        ("x -> y; y [activation=argmax]", "argmax picks one of the neurons of a layer"),
        ("y = 1 + argmax(x, 2x)", "argmax has several results"),
    ],
)
def test_it_needs_a_layer(lines, message):
    with pytest.raises(NetlangError, match=message):
        netlang.loads(f"net n {{ input x; output y; {lines} }}")


def test_grad_refuses_it(netlang_cli, saved):
    result = netlang_cli("grad", saved(TIED), "--input", "1,1", "--of", "y1", status=2)
    assert "argmax is flat" in result.stderr


def test_the_first_of_equals_wins_though_only_it_is_an_output():
    net = netlang.loads("net n { input s; output q; p, q, r = argmax(s, 2s, 2s) }")
    code = {}
    exec(net.convert("numpy"), code)
    with pytest.warns(netlang.TieWarning, match="at q"):
        assert net.predict([[1]]).tolist() == code["forward"]([[1]]).tolist() == [[1]]
