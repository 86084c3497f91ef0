"""What `--help` says."""

import re
import shlex

from netlang.cli.main import SHELLS


def test_each_command_is_in_a_group_with_its_whole_summary(netlang_cli):
    overview = netlang_cli("--help").stdout
    assert re.search(r"\nDraw:\n  draw .*\n  plot ", overview)
    for name in SHELLS:
        summary = netlang_cli(name, "--help").stdout.split("\n\n")[1]
        assert " ".join([name, *summary.split()]) in " ".join(overview.split())


def test_the_example_works_in_an_empty_folder(netlang_cli, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for line in re.findall(r"(?m)^    netlang (.*)", netlang_cli("--help").stdout):
        netlang_cli(*shlex.split(line))
    assert (tmp_path / "and.svg").exists()


def test_a_commands_own_options_stand_apart(netlang_cli):
    own, net, output = re.split(r"\nThe net:|\nOutput:", netlang_cli("table", "--help").stdout)
    assert re.findall(r"--\w+", own) == ["--all", "--help"]
    assert "--set" in net
    assert "--format" in output
    assert "The net:" not in netlang_cli("new", "--help").stdout
