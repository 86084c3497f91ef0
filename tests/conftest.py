import os
import re
import shutil
import signal
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from netlang.cli.main import cli

ROOT = Path(__file__).parent.parent
SPECS = ROOT / "specs"
OF_ARRAYS = ["convolution", "attention", "lenet", "lstm", "gru", "transformer"]
OF_NEURONS = sorted(path for path in SPECS.iterdir() if path.stem not in OF_ARRAYS)

# Seeded and quick. For a longer search: pytest --hypothesis-profile thorough
common = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", derandomize=True, max_examples=60, **common)
settings.register_profile("thorough", max_examples=2000, **common)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption("--accept", action="store_true", help="rewrite the golden files and the docs")


def pytest_collection_modifyitems(items):
    """Whatever needs a browser or another program is slow, whether or not it is marked so."""
    for item in items:
        reasons = [mark.kwargs.get("reason", "") for mark in item.iter_markers("skipif")]
        if "browser" in item.fixturenames or any("not installed" in each for each in reasons):
            item.add_marker("slow")


@cache
def is_installed(name):
    """A program, or a file of TeX's such as beamer.cls, which a small installation lacks."""
    if "." in name:
        command = ["kpsewhich", name]
        return is_installed("kpsewhich") and bool(
            subprocess.run(command, capture_output=True).stdout
        )
    return bool(shutil.which(name))


def needs(*programs):
    if "pdflatex" in programs:  # most of the pages that the tests compile load these
        programs += ("amsmath.sty", "tikz.sty")
    missing = [name for name in programs if not is_installed(name)]
    return pytest.mark.skipif(bool(missing), reason=f"{', '.join(missing)} is not installed")


def typeset(tex, folder, whole=False):
    """The words on the pages that pdflatex makes."""
    start = r"\documentclass{article}\usepackage{amsmath,tikz}\pdfpagewidth=100cm\begin{document}"
    (folder / "page.tex").write_text(
        tex if whole else f"{start}\n{tex}\n\\end{{document}}", "utf-8"
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "page.tex"]
    made = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert made.returncode == 0, made.stdout[-2000:]
    return words_of(folder / "page.pdf")


def words_of(pdf):
    return subprocess.run(["pdftotext", "-raw", pdf, "-"], capture_output=True, text=True).stdout


@pytest.fixture
def netlang_cli(monkeypatch):
    """Runs the command line in this process, from the project's root."""
    monkeypatch.chdir(ROOT)

    def run(*arguments, stdin=None, status=0):
        result = CliRunner().invoke(
            cli, list(map(str, arguments)), input=stdin, prog_name="netlang"
        )
        assert "internal error" not in result.stderr
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def golden(request):
    """Compares a text with its file in tests/golden, or with `--accept` writes that file."""

    def rounded(text):  # the last digits of a float differ from one machine to the next
        return re.sub(r"\d+\.\d{14,}", lambda number: f"{float(number[0]):.11g}", text)

    def compare(name, text):
        path = ROOT / "tests/golden" / name
        if request.config.getoption("--accept"):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "utf-8")
        assert rounded(text) == rounded(path.read_text("utf-8"))

    return compare


@pytest.fixture
def saved(tmp_path):
    """Writes a file, and gives its path."""

    def save(content, name="example.net"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


def process(*arguments, env=None, **options):
    """Runs the command line as a process of its own."""
    command = [sys.executable, "-m", "netlang", *map(str, arguments)]
    options = {"capture_output": True, "cwd": ROOT, "timeout": 120, **options}
    return subprocess.run(command, env={**os.environ, **(env or {})}, **options)


def heed_ctrl_c():
    """For a child process, which would ignore it if the tests run in the background."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def one_neuron(activation, bias, *weights, more=""):
    inputs = ", ".join(f"x{i + 1}" for i in range(len(weights)))
    return f"""net example {{
      input {inputs}
      output y [activation={activation}, bias={bias}]
      input -> y [weight=[{", ".join(map(str, weights))}]]
      {more}
    }}"""


def cap():
    """Run in a child before it starts: a gigabyte of memory, and ten seconds."""
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
