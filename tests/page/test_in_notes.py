"""`show: live`, in real builds: what the page holds, what print gets, and one runtime for ten."""

import html
import json
import re
import subprocess
import sys

import nbformat
import pytest
from browsers import PATIENCE, ROOT, served
from nbclient import NotebookClient
from playwright.sync_api import expect

from netlang.errors import NetlangError
from netlang.notes.markdown import build

AND = (ROOT / "specs/and.net").read_text("utf-8")
LIVE = "//| show: live\n"


def markdown(*blocks):
    return "# Title\n\n" + "".join(f"Some words.\n\n```netlang\n{b}```\n\n" for b in blocks)


def carried(page):
    """The texts that the live pages of a document hold."""
    found = re.findall(r'data-netlang-page="([^"]*)"', page)
    cargoes = [json.loads(html.unescape(each))["cargo"] for each in found]
    return "".join(text for cargo in cargoes for text in cargo["texts"].values())


@pytest.fixture
def notes(saved, tmp_path):
    def built(*blocks, **options):
        build(saved(markdown(*blocks), "in.md"), tmp_path / "out.md", **options)
        return (tmp_path / "out.md").read_text("utf-8")

    return built


def test_markdown_has_one_script_and_a_still_figure_for_each(notes, tmp_path):
    page = notes(LIVE + AND, LIVE + AND, runtime="pyodide")
    assert carried(page) == AND * 2
    assert (page.count("<script"), page.count("\n\n![")) == (1, 2)
    assert '"../pyodide/"' in (tmp_path / "out-figures/netlang.js").read_text("utf-8")
    page = notes(LIVE + AND, images="pdf")
    assert "<" not in page and "(out-figures/and.pdf)" in page
    assert not (tmp_path / "out-figures/netlang.js").exists()


def test_a_question_holds_neither_comments_nor_other_nets(notes, saved):
    saved(AND.replace("net and", "net secret") + AND.replace("net and", "net asked"), "two.net")
    page = notes(
        f"{LIVE}//| answer: secret\n// a secret\n{AND}",
        f"{LIVE}//| file: two.net\n",
        f"{LIVE}//| formula: x1 or x2\n//| solution: solve, diagram\n",
    )
    assert "secret" not in page and "net asked" in carried(page) and "?" in carried(page)
    assert carried(page).count("net question") == 2
    assert page.count("is_exercise&quot;: true") == 2
    assert "data-netlang" not in notes(f"//| solution: live\n{AND}")
    assert carried(notes(f"//| solution: live\n{AND}", solutions=True)) == AND


@pytest.mark.parametrize(
    "options",
    [
        "show-weights: none",
        "show-weights: name",
        "input: 0,1\n//| upto: input",
        "input: 0,1\n//| answer: 0",
        "input: 0,1\n//| solution: trace",
        "solution: table",
        "solution: train",
    ],
)
def test_what_it_would_give_away_is_refused(notes, options):
    with pytest.raises(NetlangError, match="live page"):
        notes(f"//| show: diagram, live\n//| {options}\n{AND}")


def built_site(folder, *command):
    (folder / "docs/deep").mkdir(parents=True)
    (folder / "docs/index.md").write_text("# Home\n")
    blocks = [LIVE + AND.replace("-0.8", f"-0.8{i}1") for i in range(10)]
    (folder / "docs/deep/ten.md").write_text(markdown(*blocks))
    (folder / "docs/conf.py").write_text(
        'extensions = ["myst_parser", "netlang.notes.sphinx"]\n'
        'myst_fence_as_directive = ["netlang"]\nnetlang_runtime = "pyodide"\n'
    )
    (folder / "mkdocs.yml").write_text(
        "site_name: n\nsite_dir: out\ntheme: {name: mkdocs, highlightjs: false}\n"
        "plugins:\n- netlang:\n    runtime: pyodide"
    )
    subprocess.run([sys.executable, "-m", *command], cwd=folder, check=True)
    return folder / "out"


@pytest.mark.parametrize(
    "command, address",
    [("mkdocs build -q", "deep/ten/"), ("sphinx -q docs out", "deep/ten.html")],
    ids=["mkdocs", "sphinx"],
)
def test_ten_on_a_page_start_one_runtime(browser, tmp_path, command, address):
    out = built_site(tmp_path, *command.split())
    assert "netlang.js" not in (out / "index.html").read_text("utf-8")
    with served(out) as site, browser.new_page() as page:
        site.add_runtime()
        workers = []
        page.on("worker", lambda worker: workers.append(worker))
        page.goto(site.url + address)
        for i in range(10):
            block = page.locator(".netlang-live").nth(i)
            block.scroll_into_view_if_needed()
            expect(block).to_have_attribute("data-state", "live", timeout=PATIENCE)
            expect(block.locator("svg text:visible", has_text=f"−0.8{i}1").first).to_be_visible()
        assert len(workers) <= 1 == sum(path.endswith(".wasm") for path in site.asked)


@pytest.mark.slow
def test_sphinx_latex_gets_the_still_figure(tmp_path):
    (tmp_path / "index.md").write_text(markdown(LIVE + AND).replace("netlang", "{netlang}"))
    (tmp_path / "conf.py").write_text('extensions = ["myst_parser", "netlang.notes.sphinx"]')
    command = [sys.executable, "-m", "sphinx", "-qW", "-b", "latex", ".", "out"]
    subprocess.run(command, cwd=tmp_path, check=True)
    (tex,) = [path.read_text("utf-8") for path in tmp_path.glob("out/*.tex")]
    assert "sphinxincludegraphics" in tex and "netlang-live" not in tex
    assert not list(tmp_path.glob("out/**/*.js"))


@pytest.mark.slow
def test_a_notebook_has_the_page_and_a_picture_for_its_export(tmp_path):
    cell = f"%%netlang --runtime /files/pyodide\n//| show: live, table\n//| answer: secret\n{AND}"
    cells = map(nbformat.v4.new_code_cell, ["%load_ext netlang", cell])
    notebook = nbformat.v4.new_notebook(cells=list(cells))
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    page, table = (output.data for output in notebook.cells[1].outputs)
    assert "net question" in carried(page["text/html"]) and '"/files/pyodide/"' in page["text/html"]
    assert "secret" not in carried(page["text/html"])
    assert page["application/pdf"].startswith("JVBER") and "|" in table["text/markdown"]
