"""The docs' examples are run, and what they print and draw is compared. `--accept` rewrites it.

A `console` block holds commands and their output, a `pycon` block a Python session, and a block
with `file=NAME` a file that later blocks can use. One with `shows=PATH` quotes a project file.
"""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from conftest import ROOT, SPECS

import netlang
from netlang.cli.main import SHELLS, cli

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^(`{3,})(\w+)([^\n]*)\n(.*?)^\1$", re.MULTILINE | re.DOTALL)
NUMBER = r"-?[0-9]+\.?[0-9]*"


def output_of(command):
    piped = None
    for part in command.split(" | "):
        program, *arguments = shlex.split(part, comments=True)
        assert program == "netlang"
        result = CliRunner().invoke(cli, arguments, input=piped, prog_name="netlang")
        piped = result.stdout
    assert "internal error" not in result.output
    return result.output


def replayed(block):
    """The block as it would be with today's output. `...` stands for any lines."""
    pieces = []
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
        printed = output_of(command)
        matches = doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS)
        pieces.append(f"$ {command}\n{shown if matches else printed}")
    return "".join(pieces)


def is_same_picture(old, new):
    """Another Matplotlib moves things a little, so a plot is compared by its words."""
    if "<desc>A plot" in new:
        return re.findall(r">([^<]*\w[^<]*)<", old) == re.findall(r">([^<]*\w[^<]*)<", new)
    numbers = [[float(n) for n in re.findall(NUMBER, svg)] for svg in (old, new)]
    is_alike = re.sub(NUMBER, "", old) == re.sub(NUMBER, "", new)
    return is_alike and numbers[0] == pytest.approx(
        numbers[1], abs=2 * ("$" in new or "italic" in new)
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch, request):
    shutil.copytree(SPECS, tmp_path / "specs")
    monkeypatch.chdir(tmp_path)
    session = {}

    def current(block):
        fence, language, options, body = block.groups()
        if named := re.search(r"file=(\S+)", options):
            Path(named[1]).write_text(body, "utf-8")
        elif named := re.search(r"shows=(\S+)", options):
            body = (ROOT / named[1]).read_text("utf-8")
        elif language == "console":
            body = replayed(body)
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(body, session, page.name, str(page), 0)
            runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
            assert not runner.run(test, clear_globs=False).failed
            session.update(test.globs)
        if language == "dot" and re.search(r"^net ", body, re.MULTILINE) and "=" not in options:
            netlang.loads(body)
        return f"{fence}{language}{options}\n{body}{fence}"

    text = BLOCK.sub(current, page.read_text("utf-8"))
    accept = request.config.getoption("--accept")
    if accept:
        page.write_text(text, "utf-8")
    assert page.read_text("utf-8") == text
    for made in map(Path, re.findall(r"\]\((?:docs/)?img/([^)]+)\)", text)):
        kept = ROOT / "docs/img" / made
        if accept:
            shutil.copy(made, kept)
        elif made.suffix == ".svg":
            assert is_same_picture(kept.read_text("utf-8"), made.read_text("utf-8")), made


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text("utf-8")))
    for target, _, anchor in (
        m.partition("#") for m in re.findall(r"\]\((?!http)([^)]+)\)", prose)
    ):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@pytest.mark.parametrize("name", SHELLS)
def test_every_option_is_documented(name):
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    command = cli.get_command(None, name)
    options = [option for p in command.params for option in p.opts if option.startswith("--")]
    assert [option for option in options if not re.search(rf"`[^`]*{option}\b", manual)] == []


def test_ci_runs_the_readmes_test_command():
    command = re.search(r"^.*pytest.*$", (ROOT / "README.md").read_text("utf-8"), re.MULTILINE)[0]
    assert command in (ROOT / ".ci/run").read_text()
