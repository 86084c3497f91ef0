"""Input past a limit is refused by name, under a cap on memory and time; input at it is read."""

import sys

import pytest
from conftest import cap, one_neuron, process

import netlang

LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(60))
PAST = {
    "file size": lambda: " " * (64 * 2**20 + 1),
    "neurons": lambda: "net n { input x; output y1..y100001; x -> output }",
    "neurons ": lambda: "net n { input x1..x999999999999; output y; input -> y }",
    "inputs": lambda: "net n { input x1..x100000, z; output y; input -> y }",
    "weights": lambda: "net n { input x1..x10001; output y1..y1000; input -> output }",
    "names": lambda: (
        "net n { input x1..x99999; output y; y [bias=0]\n" + "input -> y\n" * 5000 + "}"
    ),
    "names ": lambda: LAUGHS,
    "nesting": lambda: one_neuron("step", 0, 1, more=f"expect y = {'(' * 101}x1{')' * 101}"),
    "nesting ": lambda: one_neuron("step", 0, 1, more=f"expect y = {'not ' * 101}x1"),
    "nesting  ": lambda: "inputs: " + "[" * 100_000,
    "exponents": lambda: one_neuron("step", 0, "1e-99999999999"),
    "digits": lambda: one_neuron("step", "9" * 1_000_000, 1),
    "tables": lambda: one_neuron("step", 0, *[1] * 25, more="expect y = x1"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")
@pytest.mark.parametrize("limit", PAST)
@pytest.mark.slow
def test_past_a_limit(limit):
    text = PAST[limit]().encode()
    result = process("check", "-", input=text, preexec_fn=cap, env={"OPENBLAS_NUM_THREADS": "1"})
    assert result.returncode == 2
    assert f"the limit on {limit.strip()}" in result.stderr.decode()


def wide(count, more=""):
    return one_neuron("step", "?", *"?" * count, more=f"expect y = count(input) > 1; {more}")


def fan(count):
    return "{" + " ".join(f"n{i}" for i in range(count)) + "}"


COMMANDS_PAST = [
    ("DOT drawings", "check", f"digraph {{ {fan(1001)} -> {fan(1000).replace('n', 'm')} }}"),
    (
        "figures",
        "draw --format svg --max-neurons 3000",
        "net n { input x1..x2000; output y; input -> y }",
    ),
    (
        "figures",
        "draw --format svg --max-neurons 200",
        "net n { input x1..x142; output y1..y141; input -> output }",
    ),
    ("plots", "plot", wide(19)),
    ("solving and training", "solve", wide(21)),
    ("solving and training", "train", wide(21)),
    ("solving with a hidden layer", "solve --hidden 2", wide(11)),
    ("solving with a hidden layer", "solve --hidden 5000", wide(4)),
    ("grids", "solve --grid -2:2:0.1", wide(6)),
    (
        "data",
        "train --batch 100000",
        wide(16, "input -> h1..h900 -> y; node [activation=relu]").replace("step", "relu"),
    ),
]


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")
@pytest.mark.parametrize("limit, command, text", COMMANDS_PAST, ids=[c[1] for c in COMMANDS_PAST])
@pytest.mark.slow
def test_past_the_limit_of_a_command(limit, command, text):
    options = {"input": text.encode(), "preexec_fn": cap, "env": {"OPENBLAS_NUM_THREADS": "1"}}
    result = process(*command.split(), "-", **options)
    assert result.returncode == 2 and f"the limit on {limit}:" in result.stderr.decode()


@pytest.mark.slow
def test_at_the_limits():
    assert netlang.loads(one_neuron("linear", "1e400", "1e-400")).run([0]) == {"y": 10**400}
    assert netlang.loads(one_neuron("linear", "9" * 4000, 1)).run([1]) == {"y": 10**4000}
    for formula in (f"{'(' * 100}x1{')' * 100}", f"{'not ' * 100}x1"):
        assert netlang.loads(one_neuron("step", 0, 1, more=f"expect y = {formula}")).check()
    assert netlang.loads(
        one_neuron("step", -0.5, *[1] * 24, more="expect y = count(input) > 0")
    ).check()
    assert len(netlang.new("10000-1000").network.neurons[0].weights) == 10_000
    assert len(netlang.new("1-100000").outputs) == 100_000
