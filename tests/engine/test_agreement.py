"""Every way to compute a net gives the same numbers, ties included."""

import itertools
import random
from collections import Counter

import numpy as np
import onnxruntime
import pytest

import netlang

SEEDS = [*range(12), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(12, 60))]

pytestmark = pytest.mark.filterwarnings("ignore::netlang.TieWarning")

# Few and in tenths, so that sums often tie, and floats would miss those ties.
NUMBERS = ["0.1", "0.2", "0.3", "0.7", "1", "2", "(1/3)"]
STRAIGHT = [
    "step",
    "step_ge",
    "sign",
    "signum",
    "relu",
    "leaky_relu",
    "linear",
    "abs",
    "satlin",
    "f",
]
VALUES = [-1, 0, 1, 2]
ROWS = list(itertools.product(VALUES, repeat=2))


def weighted_sum(dice, names):
    terms = [f"{dice.choice(NUMBERS)}*{x}" for x in dice.sample(names, min(len(names), 2))]
    return "".join(
        f" {dice.choice('+-')} {term}" for term in [*terms, dice.choice(NUMBERS)]
    ).lstrip(" +")


def random_net(seed):
    """Of straight pieces, which is what the exports promise ties for, and what Z3 can prove."""
    dice, names, lines = random.Random(seed), ["a", "b"], []
    for name in ("h1", "h2", "h3", "h4"):
        first, second, third = (weighted_sum(dice, names) for _ in range(3))
        kinds = [f"{dice.choice(STRAIGHT)}({first})"] * 4
        kinds += [f"max({first}, {second})", f"if({first} >= 0, {second}, {third})"]
        kinds += [f"({first} > {second}) + step({third})", f"({first}) mod 0.3"]
        lines.append(f"{name} = {dice.choice(kinds)}")
        names.append(name)
    lines.append(f"y = step_ge({weighted_sum(dice, names[2:])})")
    rivals = [weighted_sum(dice, names) for _ in range(2)]
    lines.append(f"p, q, unseen = argmax({', '.join([*rivals, dice.choice(rivals)])})")
    own = "function f(z) = if(z > 0.1, z, 0.3)"
    head = f"input a, b [values={VALUES}]; output h3, h4, y, p, q; {own}"
    return netlang.loads(f"net n {{ {head}; {'; '.join(lines)} }}")


def exported(net, format):
    scope = {}
    exec(net.convert(format), scope)
    return scope


@pytest.mark.parametrize("seed", SEEDS)
def test_run_predict_tables_exports_and_z3_agree(seed):
    net, rows = random_net(seed), np.array(ROWS, float)
    exact = [list(net.run(row).values()) for row in ROWS]
    assert [list(row[2:]) for row in net.table()] == exact
    assert net.table().ties == Counter(
        t.neuron for x in ROWS for t in net.evaluate(x).evaluations[0].ties
    )

    wanted = pytest.approx(np.array(exact, float), abs=1e-9)
    assert net.predict(rows) == wanted
    assert np.array([exported(net, "python")["forward"](*row) for row in ROWS], float) == wanted
    assert exported(net, "numpy")["forward"](rows) == wanted
    assert onnxruntime.InferenceSession(net.bytes("onnx")).run(None, {"input": rows})[0] == wanted

    # For Z3, the inputs are real, and a claim pins each output on a few of the rows.
    real = netlang.loads(net.convert().replace(f"values={VALUES}", "values=real"))
    assert real.network.real_inputs
    for (a, b), outputs in list(zip(ROWS, exact, strict=True))[seed % 5 :: 5]:
        pairs = list(zip(net.outputs, outputs, strict=True))
        claims = [f"if(a == {a} and b == {b}, {value}, {name})" for name, value in pairs]
        assert real.expect(f"{', '.join(net.outputs)} = {', '.join(claims)}").check()
        assert not real.expect(f"y = if(a == {a} and b == {b}, {1 - outputs[2]}, y)").check()


@pytest.mark.parametrize("seed", SEEDS)
def test_pytorch_agrees(seed):
    torch, net = pytest.importorskip("torch"), random_net(seed)
    found = exported(net, "torch")["model"](torch.tensor(ROWS, dtype=float)).detach().numpy()
    assert found == pytest.approx(np.array([list(net.run(x).values()) for x in ROWS], float))


def test_the_random_nets_do_tie():
    assert sum(bool(random_net(seed).table().ties) for seed in range(60)) > 15


def random_net_of_arrays(seed):
    dice = random.Random(seed)

    def vector():
        return f"[{', '.join(dice.choice(['', '-']) + dice.choice(NUMBERS[:-1]) for _ in 'abc')}]"

    def layer(x):
        matrix = f"[{vector()}, {vector()}, {vector()}]"
        sums = [f"dense({x}, {matrix}, {vector()})", f"conv({x}, {vector()}, padding=1)"]
        sums += [f"{x} * {vector()} - mean({x})", f"{x} / 10 - {vector()}"]
        z, kind = dice.choice(sums), dice.choice(["step", "step_ge", "sign", "relu", "argmax"])
        return dice.choice([f"{kind}({z})"] * 3 + [f"({z}) > 0.3", f"if(({z}) >= 0.1, {z}, 0.3)"])

    lines = f"a = {layer('X')}; b = {layer('a')}; y = {layer('b')}"
    return netlang.loads(f"net n {{ input X [shape=[3]]; output y; {lines} }}")


@pytest.mark.parametrize("seed", SEEDS)
def test_run_predict_and_the_exports_agree_on_arrays(seed):
    net, rows = random_net_of_arrays(seed), np.array(list(itertools.product(VALUES, repeat=3)))
    wanted = pytest.approx(np.array([net.run(row)["y"] for row in rows], float), abs=1e-4)
    session = onnxruntime.InferenceSession(net.bytes("onnx"))
    dtype = np.float32 if session.get_inputs()[0].type == "tensor(float)" else float
    plain = exported(net, "python")["forward"]
    assert net.predict(rows) == wanted
    assert np.array([plain(*row) for row in rows.tolist()], float) == wanted
    assert exported(net, "numpy")["forward"](rows) == wanted
    assert session.run(None, {"X": rows.astype(dtype)})[0] == wanted
