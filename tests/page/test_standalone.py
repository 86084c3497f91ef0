"""`convert` to HTML: what the file holds."""

import bz2
import html
import io
import json
import re
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

import netlang
from netlang.figures.text import with_scripts
from netlang.page import examples, standalone
from netlang.page import session as carried
from netlang.page import standalone as bundle

ROOT = Path(__file__).parents[2]
SPECS = ROOT / "specs"
PART = "net part { input a; output b [activation=step, bias=-1]; a -> b [weight=2] }\n"
WHOLE = "net whole { input x; output y; y = part(x) }\n"


def convert(*arguments, cwd=None):
    command = [sys.executable, "-m", "netlang", "convert", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", cwd=cwd)


def cargo_of(page):
    return json.loads(html.unescape(re.search(r'data-netlang-page="([^"]*)"', page)[1]))["cargo"]


def answer(cargo, **request):
    return json.loads(carried.answer(json.dumps(cargo), json.dumps(request)))


def test_the_file_is_small_and_shows_figure_and_table_before_any_script(tmp_path):
    assert convert(SPECS / "xor.net", "-o", tmp_path / "xor.html").returncode == 0
    assert (tmp_path / "xor.html").stat().st_size < 10**6
    page = (tmp_path / "xor.html").read_text("utf-8")
    still = page[: page.index("<script>")]
    assert "<svg" in still and still.count("<tr") == 5
    assert cargo_of(page)["texts"] == {"xor.net": (SPECS / "xor.net").read_text("utf-8")}
    assert '"folder": "https://cdn.jsdelivr.net/pyodide/v314.0.8/full/"' in page


def test_used_files_come_along_without_their_solutions(tmp_path):
    (tmp_path / "week").mkdir()
    (tmp_path / "part.net").write_text("//| answer: SECRET\n" + PART)
    (tmp_path / "unused.net").write_text(PART)
    text = f'use "../part.net" // | Solution: SECRET\n{WHOLE}'
    (tmp_path / "week/whole.net").write_text(text)
    page = convert(tmp_path / "week/whole.net", "--format", "html").stdout
    cargo = cargo_of(page)
    assert list(cargo["texts"]) == ["whole.net", "../part.net"]
    assert "SECRET" not in page and str(tmp_path) not in page
    assert answer(cargo)["messages"] == []


def test_a_pasted_net_reads_no_file(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "part.net").write_text(PART)
    cargo = {"name": "a.net", "texts": {"a.net": PART}, "style": {}}
    for path in ("part.net", tmp_path / "part.net"):
        [message] = answer(cargo, source=f'use "{path}"\n{WHOLE}')["messages"]
        assert "does not carry" in message["message"]


def test_options_go_into_the_text():
    page = convert(SPECS / "xor.net", "--format", "html", "--set", "y.bias=-77").stdout
    [text] = cargo_of(page)["texts"].values()
    assert netlang.loads(text).get("y.bias") == -77


def test_users_text_stays_text(tmp_path):
    words = "</script></title><!--<img src=x>"
    net = netlang.loads(PART.replace("input a", f'input a [label="{words}"]'))
    net.save(tmp_path / "a.html", runtime=words)
    page = (tmp_path / "a.html").read_text("utf-8")
    assert page.lower().count("</script") == 2
    assert "<!--" not in page and "<img src=x>" not in page


def test_every_spec_has_a_title_and_a_group():
    titled = [name for titles in examples.GROUPS.values() for name in titles]
    assert sorted(titled) == sorted(path.name for path in SPECS.iterdir())


def test_every_example_of_the_playground_opens():
    page = convert("--format", "html").stdout
    assert len(page.encode()) < 10**6
    cargo = cargo_of(page)
    assert set(cargo["texts"]) == {path.name for path in SPECS.iterdir()}
    for name, text in cargo["texts"].items():
        assert "controls" in answer(cargo, name=name, source=text, panels=[]), name


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "FILE"),
        (["--format", "html", "--set", "w=1"], "FILE"),
        ([SPECS / "xor.net", "--runtime", "here"], "--runtime is for an HTML page"),
        ([SPECS / "xor.net", "--format", "html", "--float32"], "--float32 is for ONNX"),
    ],
)
def test_options_that_do_not_fit_are_refused(arguments, message):
    done = convert(*arguments)
    assert done.returncode and message in done.stderr and not done.stdout


def test_the_bundle_has_its_licences_and_no_path_of_this_machine():
    content = bz2.decompress(bundle.archive())
    with tarfile.open(fileobj=io.BytesIO(content)) as tar:
        assert {"lark.LICENSE", "pyyaml.LICENSE"} <= set(tar.getnames())
    assert f"{Path.home()}/.cache".encode() not in content
    assert str(ROOT).encode() not in content


def test_the_tests_fetch_the_runtime_that_pages_ask_for():
    fetching = (ROOT / ".ci/pyodide").read_text()
    assert f"pyodide={standalone.PYODIDE}\n" in fetching
    for name, version in standalone.PACKAGES.items():
        assert f"{name}=={version}" in fetching


def test_simple_maths_stacks_scripts_and_leaves_the_rest_as_typed():
    letter, low, high = with_scripts(r"\theta_{ij}^{(2)}", 10).runs
    assert (letter.letters, low.letters, high.letters) == ("θ", "ij", "(2)")
    assert low.x == high.x == pytest.approx(letter.x + letter.width)
    assert high.y < letter.y < low.y
    assert [run.letters for run in with_scripts(r"\hat{y}", 10).runs] == ["y\u0302"]
    for formula in (r"\frac{1}{2}", "e^{-x^2}", "x_", r"\sqrt{2}"):
        assert with_scripts(formula, 10) is None
