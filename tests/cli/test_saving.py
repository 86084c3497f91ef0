"""No command loses work, and what netlang writes it can read."""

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


@pytest.mark.parametrize("command", ["convert", "solve", "train"])
@pytest.mark.parametrize(
    ("name", "text", "loss"),
    [
        ("a.net", "// mine\n" + PLAIN, "the comments"),
        ("a.net", PLAIN + " /* mine */", "the comments"),
        ("a.yaml", YAML + "# mine\n", "the comments"),
        ("a.net", PARTS, "all the nets"),
        ("a.net", 'use "gates.net"\nnet n { input a; output b; b = nand(a, a) }', "the parts"),
        ("a.net", "digraph { a -> b }", "the drawing"),
    ],
)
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
    monkeypatch.setattr(limits, "TEXT", limits.TEXT._replace(most=50))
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
