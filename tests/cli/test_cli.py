"""The command line as a process: exit status, streams, files and start-up."""

import os
import signal
import subprocess
import sys

import pytest
from conftest import ROOT, SPECS, heed_ctrl_c, one_neuron, process

import netlang
from netlang import files

WIDE = one_neuron("step", -0.5, *[1] * 24)


def test_version_and_usage(netlang_cli):
    assert netlang_cli("--version").stdout == f"netlang {netlang.__version__}\n"
    assert "did you mean 'table'" in netlang_cli("tabel", status=2).stderr
    assert "x1 and x2" in netlang_cli("run", "specs/xor.net", status=2).stderr


@pytest.mark.parametrize("row", ["0,1", "0, 1", "x2=1,x1=0", "[0, 1]", "x₁=0.0, x₂=2/2"])
def test_ways_to_give_a_row(netlang_cli, row):
    assert netlang_cli("run", "specs/and_not.net", "--input", row, "--trace").stdout.startswith(
        "y = step(0.5·0 − 0.5·1 − 0.3)"
    )


def test_a_sketch_is_refused_with_what_it_lacks(netlang_cli):
    text = "net n { input x; output y; x -> y [weight=w] }"
    stderr = netlang_cli("run", "-", "--input", "1", stdin=text, status=2).stderr
    assert "no value for y.bias and w" in stderr and "no activation is given for y" in stderr
    filled = ("--set", "w=2", "--bias", "-1", "--activation", "linear")
    assert netlang_cli("run", "-", "--input", "1", *filled, stdin=text).stdout == "y = 1\n"


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("w9=1", "did you mean"),
        ("x1.y=1", "no number called"),
        ("y.x3=1", "no edge"),
        ("w0=a", "not a number"),
    ],
)
def test_bad_settings(netlang_cli, setting, message):
    assert (
        message in netlang_cli("table", "specs/perceptron.net", "--set", setting, status=2).stderr
    )


def test_the_ending_picks_the_format(netlang_cli, tmp_path):
    netlang_cli("table", "specs/and.net", "-o", tmp_path / "t.CSV")
    assert (tmp_path / "t.CSV").read_text().startswith("x1,x2,y\n")
    netlang_cli("convert", "specs/xor.net", "-o", tmp_path / "x.yml")
    assert netlang.load(tmp_path / "x.yml") == netlang.load(SPECS / "xor.net")
    assert (
        "--format"
        in netlang_cli("table", "specs/and.net", "-o", tmp_path / "t.net", status=2).stderr
    )


@pytest.mark.parametrize("fault", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_failed_write_leaves_the_old_file(saved, fault):
    def pieces():
        yield b"half"
        raise fault

    path = saved("old")
    with pytest.raises((KeyboardInterrupt, netlang.NetlangError)):
        files.write(path, pieces())
    assert path.read_text() == "old" and list(path.parent.iterdir()) == [path]


def test_writing_keeps_a_link_and_the_permissions(saved):
    path = saved("old")
    path.chmod(0o600)
    (link := path.with_name("link")).symlink_to(path)
    files.write(link, [b"new"])
    assert link.is_symlink() and path.read_text() == "new" and path.stat().st_mode & 0o777 == 0o600


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("ending", ["closed pipe", "Ctrl-C"])
def test_quiet_endings(saved, ending):
    command = [sys.executable, "-m", "netlang", "table", saved(WIDE), "--format", "csv"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, preexec_fn=heed_ctrl_c
    ) as child:
        child.stdout.readline()
        if ending == "Ctrl-C":
            child.send_signal(signal.SIGINT)
            child.stdout.read()
        child.stdout.close()
        assert child.stderr.read() == b""
    # In the middle of an import, Python ends by the signal itself, which a shell also calls 130.
    assert child.returncode in ((130, -signal.SIGINT) if ending == "Ctrl-C" else (0,))


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(
    ("env", "coloured"), [({"NO_COLOR": ""}, True), ({"NO_COLOR": "1"}, False)]
)
def test_colour_is_for_terminals(env, coloured):
    ours, theirs = os.openpty()
    process("check", "nowhere.net", env=env, capture_output=False, stderr=theirs)
    assert (b"\x1b[" in os.read(ours, 1000)) == coloured
    assert b"\x1b[" not in process("check", "nowhere.net", env=env).stderr


def test_one_row_imports_nothing_heavy():
    result = process("run", "specs/xor.net", "--input", "0,1", env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.split("|")[-1].strip() for line in result.stderr.decode().splitlines()}
    assert "lark" in imported
    assert not imported & {"numpy", "yaml", "matplotlib", "PIL", "pygraphviz", "tqdm", "chardet"}


def test_the_grammar_cache_is_private_and_may_be_spoilt_or_missing(tmp_path):
    def run(cache):
        result = process(
            "run", "specs/and.net", "--input", "1,1", env={"XDG_CACHE_HOME": str(cache)}
        )
        assert (result.stdout, result.stderr) == (b"y = 1\n", b"")

    run(tmp_path)
    (cached,) = (tmp_path / "netlang").iterdir()
    assert cached.parent.stat().st_mode & 0o777 == 0o700
    cached.write_bytes(cached.read_bytes()[:500])
    run(tmp_path)
    run(cached)  # a file, so no folder can be made in it


@pytest.mark.parametrize(
    ("name", "reader"), [("net.lark", "language.reader"), ("dot.lark", "formats.dot.graph")]
)
def test_the_grammar_has_no_conflicts(name, reader):
    from importlib import import_module

    from lark import Lark
    from lark.common import ParserConf
    from lark.parsers.lalr_analysis import LALR_Analyzer

    (grammar,) = (ROOT / "netlang/language").rglob(name)
    starts = import_module(f"netlang.{reader}").STARTS
    rules = Lark(
        grammar.read_text(encoding="utf-8"), start=starts, parser="lalr", lexer="basic"
    ).rules
    analyzer = LALR_Analyzer(ParserConf(rules, {}, starts), strict=True)
    analyzer.compute_lalr()  # raises on any conflict
    assert analyzer.parse_table.start_states.keys() == set(starts)


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")
def test_a_full_disk_leaves_the_earlier_file_whole(saved, tmp_path):
    import resource

    def fill_up():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, 2**20))

    source, output = saved(WIDE), saved("earlier", "table.csv")
    result = process("table", source, "-o", output, preexec_fn=fill_up)
    assert result.returncode == 2 and b"cannot write" in result.stderr
    assert output.read_text() == "earlier" and len(list(tmp_path.iterdir())) == 2


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_leaves_the_earlier_file_whole(saved, tmp_path):
    output = saved("earlier", "out.csv")
    command = [
        sys.executable,
        "-m",
        "netlang",
        "run",
        SPECS / "and.net",
        "--data",
        "-",
        "-o",
        output,
    ]
    with subprocess.Popen(command, stdin=subprocess.PIPE, preexec_fn=heed_ctrl_c) as child:
        child.stdin.write(b"0,1\n" * 200_000)  # more than a pipe holds, so it is well under way
        child.send_signal(signal.SIGINT)
        assert child.wait(60) == 130
    assert output.read_text() == "earlier" and list(tmp_path.iterdir()) == [output]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_long_work_shows_progress_on_a_terminal():
    import pty
    import termios

    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    command = [
        sys.executable,
        "-m",
        "netlang",
        "train",
        SPECS / "encoder.net",
        "--epochs",
        "99999999",
    ]
    with (
        subprocess.Popen(command, stderr=theirs) as child,
        os.fdopen(ours, "rb", buffering=0) as screen,
    ):
        os.close(theirs)
        shown = b""
        while b"epochs/s" not in shown:
            shown += screen.read(1000)
        child.kill()
    assert b"training:" in shown


@pytest.mark.parametrize(
    "spec, command",
    [
        ("perceptron.dot", "draw {0} -o {0}"),
        ("and.net", "table {0} --format text -o {0}"),
        ("gates.net", "convert {0} -o {0}"),
        ("and.net", "solve {0} --format json -o {0}"),
        ("and.net", "run specs/and.net --data {0} --format csv -o {0}"),
    ],
)
def test_a_result_never_replaces_what_was_read(netlang_cli, saved, spec, command):
    path = saved(before := (SPECS / spec).read_bytes(), spec)
    assert "would replace" in netlang_cli(*command.format(path).split(), status=2).stderr
    assert path.read_bytes() == before


def test_a_second_input_is_not_dropped(netlang_cli):
    twice = "run", "specs/and.net", "--input", "1,1", "--input", "0,0"
    assert "4 values for 2 inputs" in netlang_cli(*twice, status=2).stderr


def test_a_result_never_replaces_a_used_file(netlang_cli, saved):
    gates = saved(before := (SPECS / "gates.net").read_bytes(), "gates.net")
    adder = saved((SPECS / "half_adder.net").read_bytes(), "adder.net")
    assert "would replace" in netlang_cli("convert", adder, "-o", gates, status=2).stderr
    assert gates.read_bytes() == before


def test_a_list_that_is_given_twice_adds_up(netlang_cli):
    command = "grad", "specs/xor_relu.net", "--symbolic"
    twice = netlang_cli(*command, "--freeze", "h1", "--freeze", "h2").stdout
    assert twice == netlang_cli(*command, "--freeze", "h1,h2").stdout
    assert twice != netlang_cli(*command, "--freeze", "h2").stdout


@pytest.mark.parametrize("flag, values", [("--digits", "23"), ("--format", ["csv", "json"])])
def test_two_values_for_one_option_are_refused(netlang_cli, flag, values):
    result = netlang_cli("table", "specs/xor.net", flag, values[0], flag, values[1], status=2)
    assert f"{flag} is given more than once" in result.stderr
