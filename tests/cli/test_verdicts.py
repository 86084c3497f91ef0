"""A verdict is never better than what was shown."""

import errno
import io
import os
import subprocess
import sys

import pytest
from conftest import SPECS, one_neuron, process

import netlang
from netlang.cli.main import cli

BLANK = "net n { input x1, x2; output y [activation=step]; input -> y; expect y = x1 and x2 }"
WRONG = one_neuron("step", -0.5, 1, 1, more="expect y = x1 and x2")


def test_a_blank_answer_fails(netlang_cli):
    shown = netlang_cli("check", "-", stdin=BLANK, status=1).stdout
    assert "1 expectation could not be tested" in shown and "--allow-sketches" in shown
    netlang_cli("check", "-", "--allow-sketches", stdin=BLANK)
    net = netlang.loads(BLANK)
    assert not net.check() and net.check().failures() and net.check(allow_sketches=True)


def test_allowing_sketches_passes_no_wrong_net(netlang_cli):
    netlang_cli("check", "-", "--allow-sketches", stdin=WRONG, status=1)


def test_a_sketch_that_expects_nothing_passes():
    assert netlang.new("2-1").check()


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX pipes")
@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("check specs/and.net {wrong}", 1),
        ("check specs/and.net nowhere.net", 2),
        ("check specs/and.net", 0),
        ("solve --table 0110", 1),
        ("train {xor}", 1),
    ],
)
def test_a_closed_pipe_keeps_the_status(saved, command, status):
    files = {"wrong": saved(WRONG), "xor": saved(BLANK.replace(" and ", " xor "), "xor.net")}
    reader, writer = os.pipe()
    os.close(reader)
    words = [word.format(**files) for word in command.split()]
    result = process(*words, capture_output=False, stdout=writer, stderr=subprocess.STDOUT)
    os.close(writer)
    assert result.returncode == status


class WindowsPipe(io.BytesIO):
    def write(self, data):
        if data:
            raise OSError(errno.EINVAL, "Invalid argument")
        return 0


@pytest.mark.parametrize(("table", "status"), [("0110", 1), ("0001", 0)])
def test_a_closed_pipe_as_windows_reports_it(monkeypatch, table, status):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(WindowsPipe(), encoding="utf-8"))
    assert cli.main(["solve", "--table", table], standalone_mode=False) == status


def test_on_windows_only_check_expands_patterns(netlang_cli, monkeypatch):
    from types import SimpleNamespace

    from netlang.__main__ import main

    monkeypatch.setattr("netlang.cli.commands.sys", SimpleNamespace(platform="win32"))
    assert netlang_cli("check", SPECS / "an?.net").stdout.endswith(
        "and.net: ok, 1 expectation holds\n"
    )
    given = {}
    monkeypatch.setattr("netlang.cli.main.cli", lambda **options: given.update(options))
    monkeypatch.setattr("netlang.__main__.gc", SimpleNamespace(set_threshold=int, freeze=int))
    monkeypatch.setattr("netlang.__main__.sys", SimpleNamespace(stdout=None, stderr=None))
    main()
    assert given["windows_expand_args"] is False
