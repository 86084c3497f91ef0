"""No command loses work, and what netlang writes it can read."""

import pickle
import signal
import subprocess
import sys
import time
from decimal import Decimal

import pytest
from conftest import SPECS, one_neuron

import netlang
from netlang import limits

PLAIN = one_neuron("step", "?", "?", "?", more='title = "#1 // 2"; expect y = x1 and x2')
PARTS = one_neuron("step", 1, 1) + "\nnet two { input a; output b; b = example(a) }"
YAML = netlang.loads(PLAIN).convert("yaml")
SOURCES = [
    ("a.net", "// mine\n" + PLAIN, "the comments"),
    ("a.net", PLAIN + " /* mine */", "the comments"),
    ("a.yaml", YAML + "# mine\n", "the comments"),
    ("a.net", PARTS, "all the nets"),
    ("a.net", 'use "gates.net"\nnet n { input a; output b; b = nand(a, a) }', "the parts"),
    ("a.net", "digraph { a -> b }", "the drawing"),
]


@pytest.mark.parametrize("command", ["convert", "solve", "train"])
@pytest.mark.parametrize(("name", "text", "loss"), SOURCES)
def test_a_source_is_not_replaced_by_less(netlang_cli, saved, command, name, text, loss):
    saved((SPECS / "gates.net").read_bytes(), "gates.net")
    path = saved(text, name)
    assert f"would replace {loss}" in netlang_cli(command, path, "-o", path, status=2).stderr
    assert path.read_text() == text


@pytest.mark.parametrize(("name", "text"), [("a.net", PLAIN), ("a.yaml", YAML)])
def test_a_bare_net_may_replace_itself(netlang_cli, saved, name, text):
    path = saved(text, name)
    netlang_cli("solve", path, "-o", path)
    assert netlang.load(path).check()


@pytest.mark.parametrize("target", ["example.net", "other.net", "other.onnx"])
def test_an_ending_never_belies_the_format(netlang_cli, saved, tmp_path, target):
    path = saved(PLAIN)
    netlang_cli("convert", path, "--format", "yaml", "-o", tmp_path / target, status=2)
    with pytest.raises(netlang.NetlangError, match="cannot hold yaml"):
        netlang.load(path).save(tmp_path / target, "yaml")
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == PLAIN


@pytest.mark.parametrize("name", ["g.yaml", "g.net"])
def test_convert_writes_every_net(netlang_cli, tmp_path, name):
    netlang_cli("convert", "specs/gates.net", "-o", tmp_path / name)
    nets = netlang.load_all(SPECS / "gates.net")
    assert len(nets) > 1 and netlang.load_all(tmp_path / name) == nets
    netlang_cli("convert", "specs/gates.net", "--net", "nand", "-o", tmp_path / name)
    assert [net.name for net in netlang.load_all(tmp_path / name)] == ["nand"]


@pytest.mark.parametrize("format", ["net", "yaml"])
def test_what_could_not_be_read_is_not_written(monkeypatch, format):
    net = netlang.loads(PLAIN)
    for number in (10**4001, Decimal("1.00e-401")):
        with pytest.raises(netlang.NetlangError, match="could not be read back"):
            net.set({"y.bias": number}).convert(format)
    for number in (-(10**3999), Decimal("1e-400")):
        fitting = net.set({"y.bias": number})
        assert netlang.loads(fitting.convert(format)) == fitting
    monkeypatch.setattr(limits.TEXT, "most", 50)
    with pytest.raises(netlang.NetlangError, match=r"could not be read back.*file size"):
        net.convert(format)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_sigterm_leaves_no_temporary_file(saved, tmp_path):
    output = saved("earlier", "out.csv")
    arguments = ["run", SPECS / "and.net", "--data", "-", "-o", output]
    with subprocess.Popen(
        [sys.executable, "-m", "netlang", *arguments], stdin=subprocess.PIPE
    ) as child:
        child.stdin.write(b"0,1\n" * 500_000)
        child.stdin.flush()
        while len(list(tmp_path.iterdir())) == 1 and child.poll() is None:
            time.sleep(0.01)
        child.terminate()
        assert child.wait(60) == -signal.SIGTERM
    assert output.read_text() == "earlier" and list(tmp_path.iterdir()) == [output]


@pytest.mark.parametrize(("name", "text", "loss"), SOURCES)
def test_python_does_not_replace_a_source_by_less(saved, name, text, loss):
    saved((SPECS / "gates.net").read_bytes(), "gates.net")
    path = saved(text, name)
    for net in (netlang.load(path), netlang.load_all(path)[0]):
        with pytest.raises(netlang.NetlangError, match=f"would replace {loss}"):
            net.save(path)
    assert path.read_text() == text


@pytest.mark.parametrize(
    "change",
    [
        lambda net: net.set({"y.bias": 1}),
        lambda net: net.expect("1, 1 -> 1"),
        lambda net: net.fill(bias=0),
        lambda net: net.solve().net,
        lambda net: net.train().net,
        lambda net: pickle.loads(pickle.dumps(net)),
    ],
)
def test_a_changed_copy_may_replace_only_a_bare_net(saved, monkeypatch, tmp_path, change):
    path = saved(PLAIN)
    monkeypatch.chdir(tmp_path)
    net = change(netlang.load(path.name))
    monkeypatch.chdir(SPECS)
    net.save(path)
    assert netlang.load(path) == net
    saved(PLAIN + " // written since")
    with pytest.raises(netlang.NetlangError, match="would replace the comments"):
        net.save(path)


@pytest.mark.parametrize("command", ["convert", "solve", "train"])
def test_an_unrolled_net_does_not_replace_its_source(netlang_cli, saved, command):
    path = saved(text := "net r { input x; output s; s = linear(x + 0.5 s(t-1)) }")
    refusal = netlang_cli(command, path, "--unroll", 2, "-o", path, status=2).stderr
    assert "would replace the net" in refusal
    with pytest.raises(netlang.NetlangError, match="would replace the net"):
        netlang.load(path).unroll(2).set({}).save(path)
    assert path.read_text() == text


def test_python_does_not_replace_a_used_file(saved):
    used = saved(text := one_neuron("step", 1, 1), "part.net")
    user = saved('use "part.net"\nnet n { input a; output b; b = example(a) }')
    for net in (netlang.load(user), netlang.loads(user.read_text().replace("part.net", str(used)))):
        with pytest.raises(netlang.NetlangError, match="would replace the net"):
            net.save(used)
    assert used.read_text() == text


@pytest.mark.parametrize(
    ("make", "format", "loss"),
    [
        (lambda net, _: net.draw(), "dot", "the net"),
        (lambda net, _: net.table(), "text", "the net"),
        (lambda net, _: net.describe(), "text", "the net"),
        (lambda net, _: net.check(), "text", "the net"),
        (lambda net, _: netlang.loads(net.convert()).check(against=net), "csv", "the net"),
        (lambda net, _: net.evaluate([0, 1]), "text", "the net"),
        (lambda net, _: net.trace([0, 1]), "text", "the net"),
        (lambda net, _: net.grad([0, 1]), "text", "the net"),
        (lambda net, data: net.run_data(data), "csv", "the data"),
        (lambda net, data: net.trace_data(data, matrix=True), "text", "the data"),
        (lambda net, data: net.plot(data=data), "svg", "the data"),
        (lambda net, data: net.train(data=data, epochs=1, trace=True), "csv", "the data"),
        (lambda net, data: net.train(data=data, epochs=1).net, "net", "the data"),
        (lambda net, data: net.set({"y.bias": "?"}).solve(data=data), "text", "the data"),
    ],
)
def test_a_result_in_python_never_replaces_what_was_read(saved, make, format, loss):
    source = saved(one_neuron("linear", 0, 1, 1, more="expect y = x1 + x2"))
    data = saved("x1,x2,y\n0,1,1\n1,1,2\n", "rows.csv")
    path = data if loss == "the data" else source
    result, before = make(netlang.load(source), data), path.read_bytes()
    with pytest.raises(netlang.NetlangError, match=f"would replace {loss}"):
        result.save(path, format)
    assert path.read_bytes() == before


def test_a_solved_net_is_saved_as_a_net_whatever_is_printed(netlang_cli, tmp_path):
    path = tmp_path / "and.net"
    result = netlang_cli("solve", "--formula", "a and b", "-o", path, "--format", "json")
    assert result.stdout.startswith("{") and netlang.load(path).check()
