"""Notes are compiled to PDF, by pandoc, by Sphinx's own class and from a notebook."""

import json
import re
import shutil
import subprocess
import sys

import nbformat
import pytest
from conftest import ROOT, SPECS, needs, words_of
from nbclient import NotebookClient

from netlang.document.markdown import Markdown
from netlang.notes.markdown import build
from netlang.notes.pdflatex import kept_together

# The templates of pandoc, Sphinx and nbconvert load these. Each stands for a package of TeX Live.
TEMPLATES = ["lmodern.sty", "xcolor.sty", "fncychap.sty", "tgtermes.sty", "pzdr.tfm", "ulem.sty"]
pytestmark = needs("pandoc", "pdflatex", "pdftotext", *TEMPLATES)
LESSONS = ["lesson", "backpropagation"]
SIGNS = """---
title: δ and w₁
---

Prose with −1, ≈ and ⊙.

```netlang
//| show: source, diagram, table, trace
//| input: 1,0
//| caption: −2δ₁ ≈ x̂ ⊙ y costs $5_a & \\stop{} 50%
net signs {  // δ₁ ≈ −1
  input δ, "a_b<$≈>"
  output "\\\\y^#%" [activation=step_ge, bias=-1]
  input -> output [weight=1]
}
```
"""


def run(folder, *command, **options):
    made = subprocess.run(command, cwd=folder, capture_output=True, text=True, **options)
    assert made.returncode == 0, (made.stdout + made.stderr)[-2000:]
    return made


def compiled(tex):
    """The words of its pages, on which nothing may stick out."""
    log = run(tex.parent, "pdflatex", "-interaction=nonstopmode", tex.name, errors="replace").stdout
    overflows = re.findall(r"Overfull \\[hv]box \(([\d.]+)pt", log)
    assert all(float(points) < 3 for points in overflows), overflows  # less than a space
    return words_of(tex.with_suffix(".pdf"))


def through_pandoc(page, *options):
    assert not run(page.parent, "pandoc", "-s", *options, page.name, "-o", "a.tex").stderr
    return compiled(page.with_name("a.tex"))


def squeezed(text):
    return "".join(text.split())


@pytest.mark.parametrize(
    "name, wanted",
    [("lesson", "relu(1·1+1·1−1)"), ("backpropagation", "−0.961.08"), ("attention", "0.4458")],
)
def test_a_lesson_through_pandoc(tmp_path, name, wanted):
    page = tmp_path / "a.md"
    build(ROOT / f"docs/{name}.src.md", page, solutions=True, images="pdf", root=ROOT)
    text = through_pandoc(page)
    assert wanted in squeezed(text) and "Solution" in text and "$" not in text


def test_both_lessons_through_sphinx(tmp_path):
    docs = tmp_path / "docs"
    docs.mkdir()
    shutil.copytree(SPECS, tmp_path / "specs")
    shutil.copy(ROOT / "docs/backpropagation.net", docs)
    for name in LESSONS:
        shutil.copy(ROOT / f"docs/{name}.src.md", docs / f"{name}.md")
    (docs / "signs.md").write_text(SIGNS, "utf-8")
    (docs / "index.md").write_text("# Notes\n\n```{toctree}\nlesson\nbackpropagation\nsigns\n```\n")
    (docs / "conf.py").write_text(
        'project = "notes"; extensions = ["myst_parser", "netlang.notes.sphinx"]\n'
        'myst_fence_as_directive = ["netlang"]; suppress_warnings = ["myst.xref_missing"]\n'
        'netlang_root = ".."; netlang_solutions = myst_title_to_header = True\n'
    )
    run(tmp_path, sys.executable, "-m", "sphinx", "-W", "-q", "-b", "latex", "docs", "out")
    text = compiled(tmp_path / "out/notes.tex")
    assert text.count("Solution") == 9 and "−0.961.08" in squeezed(text)


@pytest.mark.parametrize("options", [[], ["-H", "own.tex", "-M", "title=T"]])
def test_signs_compile_and_words_stay_words(saved, tmp_path, options):
    saved("", "own.tex")
    build(saved(SIGNS, "in.md"), tmp_path / "a.md", images="pdf")
    text = squeezed(through_pandoc(tmp_path / "a.md", *options))
    assert "Prosewith−1,≈and⊙." in text and "//δ1≈−1" in text and "\\stop{}50%" in text


def test_every_kind_of_result_compiles(saved):
    results = sorted((ROOT / "tests/golden").rglob("*.md"))
    page = saved("\n".join(path.read_text("utf-8") for path in results), "all.md")
    assert len(results) > 20 and "\\frac" not in through_pandoc(page)
    # This writer parses the mathematics, and warns of any that is not of the common kind.
    assert not run(page.parent, "pandoc", "--mathml", page.name).stderr


@pytest.mark.parametrize("word", ["δ$", "δ|a", "<b>≈", "−\\input{x}", "`δ`", "[δ](a)", "*₁*"])
def test_a_word_with_a_sign_is_one_formula(tmp_path, word):
    tree = run(tmp_path, "pandoc", "-t", "json", input=Markdown().words(word)).stdout
    (paragraph,) = json.loads(tree)["blocks"]
    (formula,) = paragraph["c"]
    assert formula["t"] == "Math" and "\\input" not in formula["c"][1]


def test_a_notebook_survives_its_export(tmp_path):
    from nbconvert import LatexExporter

    shutil.copy(ROOT / "docs/backpropagation.net", tmp_path / "a.net")
    cells = [
        "%load_ext netlang\nimport netlang",
        "%%netlang net\n//| file: a.net\n//| show: diagram, trace\n//| input: 1,2\n"
        "//| matrix: true\n//| caption: The caption",
        "net",
        "net.draw(style='blocks')",
        "netlang.solve(table='0110')",
        "net.train(data=([[0, 1], [1, 1]], [1, 2]), epochs=3, rate=0.01)",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    tex, resources = LatexExporter(exclude_input=True).from_notebook_node(notebook)
    for name, content in {**resources["outputs"], "a.tex": tex.encode()}.items():
        (tmp_path / name).write_bytes(content)
    text = compiled(tmp_path / "a.tex")
    assert tex.count(".pdf}") == 3 and "The caption" in text and "No weights exist" in text
    assert "relu(z(1))" in squeezed(text)
    assert re.search(r"root mean square error [\d.]{3,6} on 2 training rows", text)


@pytest.mark.parametrize(
    "options, last",
    [
        ("solution: table", "111"),
        ("solution: table\n//| answer: It is AND.", "111"),
        ("solution: source", "netn"),
    ],
)
def test_a_solution_is_kept_together_wherever_the_page_ends(built, tmp_path, options, last):
    net = "net n { input a, b; output y; y = step(a + b - 1.5) }"
    question = f"```netlang\n//| show: none\n//| {options}\n{net}\n```\n\n"
    # Each sheet leaves half a line less for its solution than the one before.
    sheets = (
        f"\\newpage\\noindent\\rule{{1pt}}{{\\dimexpr\\textheight-{room}pt}}\n\n{question}"
        for room in range(150, 0, -6)
    )
    built("".join(sheets), images="pdf", solutions=True)
    through_pandoc(tmp_path / "out.md")
    pages = list(map(squeezed, words_of(tmp_path / "a.pdf").split("\f")))
    assert sum("Solution" in page for page in pages) == 25
    for page in pages:
        if "answer" in options:  # which may end a page, with the table on the next
            assert ("Solution" in page) == ("AND" in page) and ("000" in page) == (last in page)
        else:
            assert "Solution" not in page or last in page


def test_sphinx_keeps_the_heading_of_a_solution_with_its_listing(saved, tmp_path):
    sheet = (
        ".. raw:: latex\n\n   \\newpage\\noindent\\rule{1pt}{\\dimexpr\\textheight-ROOMpt}\n\n"
        ".. netlang::\n\n   //| show: none\n   //| solution: source\n"
        "   net n { input a; output y; y = step(a) }\n\n"
    )
    sheets = (sheet.replace("ROOM", str(room)) for room in range(150, 0, -6))
    saved("T\n=\n\n" + "".join(sheets), "index.rst")
    saved('project = "n"; extensions = ["netlang.notes.sphinx"]', "conf.py")
    solutions = "-D", "netlang_solutions=1"
    run(tmp_path, sys.executable, "-m", "sphinx", "-q", *solutions, "-b", "latex", ".", "out")
    pages = [page for page in compiled(tmp_path / "out/n.tex").split("\f") if "Solution" in page]
    assert len(pages) == 25 and all("step" in page for page in pages)


def test_a_listing_is_not_taken_for_a_heading_or_a_table():
    listing = "````dot\n```\n**a**\n\n| b |\n````\n"
    assert kept_together(listing) == listing
