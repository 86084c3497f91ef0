"""`check --against` on a folder of answers."""

import csv
import json
import os
from pathlib import Path

import pytest
from conftest import one_neuron

from netlang.cli import marking as worker
from netlang.commands.marking import Mark

REFERENCE = one_neuron("step_ge", -4321, 4321, -8642, more="expect y = x1 and not x2")
RIGHT = one_neuron("step", -0.5, 1, -1)
CLASS = {
    "right.net": RIGHT,
    "=1+1.net": "net n { input a, b; output out; out = sigmoid(4*a - 4*b - 2) }",
    "claims.net": one_neuron("step", -0.5, 1, -1, more="expect nobody = 1"),
    "threshold.net": one_neuron("step", 0.5, 1, -1),
    "tie.net": one_neuron("step", -1, 1, -1),
    "swapped.net": one_neuron("step", -0.5, -1, 1),
    "no_bias.net": one_neuron("step", 0, 2, -1),
    "left_out.net": one_neuron("step", "?", 3, -3),
    "wrong.net": one_neuron("step", -1.5, 1, 1),
    "no_value.net": "net n { input x1, x2; output y; y = x1 / x2 }",
    "three.net": one_neuron("step", -1, 1, 1, 1),
    "blank.net": "",
    "syntax.net": "net n { input x1 x2 ->",
    "sketch.net": "net n { input x1, x2; output y; input -> y }",
    "binary.net": b"\x89PNG\xff\x00",
    "huge.net": "// a remark\n" * 100_000,
    "wide.net": "net n { input x1, x2; layer h = h1..h99999; output y; input -> h -> y }",
}


@pytest.fixture
def marked(netlang_cli, saved, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved(REFERENCE, "reference.net")
    return lambda *more, status=1: netlang_cli(
        "check", "--against", "reference.net", *more, status=status
    )


def using(path, name="example"):
    return f'use "{path}"\nnet n {{ input x1, x2; output y; y = {name}(x1, x2) }}'


@pytest.mark.parametrize("ending", ["txt", "csv", "json"])
def test_a_class(marked, saved, golden, ending):
    for name, content in CLASS.items():
        saved(content, name)
    Path("folder.net").mkdir()
    marked(*CLASS, "folder.net", "absent.net", "-o", f"marks.{ending}")
    text = Path(f"marks.{ending}").read_text("utf-8")
    golden(f"marking/class.{ending}", text)
    assert "4321" not in text


@pytest.mark.skipif(os.name != "posix", reason="it needs links and pipes")
def test_what_an_answer_may_bring_in(marked, saved):
    Path("a/parts").mkdir(parents=True)
    saved(RIGHT, "a/own.net")
    saved(RIGHT, "a/parts/gate.net")
    Path("a/link.net").symlink_to("../reference.net")
    Path("a/twin.net").symlink_to("own.net")
    Path("a/parts/up").symlink_to("../..")
    Path("a/parts/hard.net").hardlink_to("reference.net")
    os.mkfifo("a/pipe.net")
    wanted = {"a/own.net": "the same", "a/link.net": "leads out", "a/pipe.net": "not a plain"}
    wanted["a/twin.net"] = "is another answer"
    for i, (used, words) in enumerate(
        {
            "../reference.net": "leads out",
            "parts/up/reference.net": "leads out",
            "parts/hard.net": "is the reference",
            "own.net": "is another answer",
            "parts/gate.net": "it uses parts/gate.net",
        }.items()
    ):
        saved(using(used), f"a/{i}.net")
        wanted[f"a/{i}.net"] = words
    rows = list(csv.DictReader(marked(*wanted, "--format", "csv").stdout.splitlines()))
    assert [row["file"] for row in rows if row["verdict"] == "right"] == ["a/own.net", "a/4.net"]
    for row in rows:
        assert wanted[row["file"]] in row["message"] + row["notes"]


def test_the_reference_is_not_marked_and_set_changes_it_alone(marked, saved):
    saved(RIGHT, "a.net")
    result = marked("a.net", "reference.net", "--set", "y.bias=-1", "--format", "json", status=0)
    assert [answer["file"] for answer in json.loads(result.stdout)["answers"]] == ["a.net"]
    assert "is the reference" in result.stderr


def test_bad_input_marks_nothing(marked, saved, netlang_cli):
    saved(RIGHT, "a.net")
    for path in ("a.net", "reference.net"):
        assert "replace" in marked("a.net", "-o", path, "--format", "csv", status=2).stderr
    assert "--against" in netlang_cli("check", "a.net", "--format", "csv", status=2).stderr
    saved("net n { input x; output y; y = step(4321*x) ? }", "reference.net")
    result = marked("a.net", status=2)
    assert "reference.net:1:" in result.stderr and "4321" not in result.output
    assert not result.stdout


def troublesome(path):
    while path == "slow":
        pass
    if path == "greedy":
        bytearray(2 * worker.MEMORY)
    if path == "fatal":
        os._exit(1)
    return Mark("right")


@pytest.mark.skipif(worker.sys.platform != "linux", reason="only Linux caps the memory")
@pytest.mark.slow
def test_a_slow_or_greedy_answer_fails_alone(monkeypatch):
    from netlang import loads

    monkeypatch.setattr(worker, "GRACE", 0.5)
    paths = ["slow", "a", "greedy", "fatal", "b"]
    marks = worker.each_capped(troublesome, paths, loads(RIGHT).network, 0.1)
    assert [mark.verdict for mark in marks] == ["unproved", "right", "broken", "broken", "right"]


def test_the_net_that_was_marked_is_named(marked, saved):
    saved(RIGHT + "net scratch { input x1, x2; output y; y = step(x1) }", "two.net")
    saved(RIGHT + "net draft { input x1, x2; output y; y = step(x3) }", "draft.net")
    shown = marked("two.net", "draft.net").stdout
    assert "note: it has 2 nets, and the last, scratch, was marked" in shown
    assert "note: it has 2 nets, and the last, draft, was marked" in shown
    assert "note" not in marked("two.net", "--net", "example", status=0).stdout


def test_a_reference_with_several_nets_is_noted_and_not_named(marked, saved):
    saved("net part { input x; output y; y = step(x) }" + REFERENCE, "reference.net")
    said = marked(saved(RIGHT).name, status=0).stderr
    assert said == "note: the reference has 2 nets, and the last is used\n"
