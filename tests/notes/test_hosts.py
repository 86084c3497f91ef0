"""Real builds with Sphinx and MkDocs, and a real notebook kernel."""

import re
import shutil
import subprocess
import sys
import textwrap

import nbformat
import pytest
from conftest import SPECS, needs, typeset
from nbclient import NotebookClient

BLOCK = """//| file: and.net
//| show: diagram, table, plot
//| solution: trace
//| input: 0,1
//| caption: <b> & 50%
"""
PROOF = "//| table: 0110\n"
BROKEN = "net n {\n  input x; output y [activation=stp]\n  x -> y\n}\n"

pytestmark = pytest.mark.slow


def rst(*blocks):
    return "Title\n=====\n\n" + "".join(
        f".. netlang::\n\n{textwrap.indent(b, '   ')}\n" for b in blocks
    )


def markdown(*blocks, info="netlang"):
    return "# Title\n\n" + "".join(f"```{info}\n{block}```\n\n" for block in blocks)


def tool(folder, *arguments):
    command = [sys.executable, "-m", *arguments]
    return subprocess.run(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )


@pytest.fixture
def site(tmp_path):
    (tmp_path / "docs").mkdir()
    shutil.copy(SPECS / "and.net", tmp_path / "docs")
    extensions = 'extensions = ["myst_parser", "netlang.notes.sphinx"]\n'
    (tmp_path / "docs/conf.py").write_text(extensions + 'myst_fence_as_directive = ["netlang"]')
    (tmp_path / "mkdocs.yml").write_text("site_name: n\nplugins:\n- netlang:\n    solutions: true")
    return tmp_path


@pytest.mark.parametrize(
    "page, text",
    [("index.rst", rst(BLOCK, PROOF)), ("index.md", markdown(BLOCK, PROOF))],
    ids=["rst", "myst"],
)
def test_sphinx_html_follows_the_named_file(site, page, text):
    def build(*options):
        made = tool(site, "sphinx", "-W", "-q", *options, "docs", "out")
        return made, (site / "out/index.html").read_text("utf-8")

    (site / "docs" / page).write_text(text)
    made, html = build()
    assert made.returncode == 0, made.stdout
    assert html.count('.svg"') == 2 == len(list(site.glob("out/_images/*.svg")))
    assert "<table" in html and "&lt;b&gt; &amp; 50%" in html and "Solution" not in html
    net = site / "docs/and.net"
    net.write_text(net.read_text().replace("-0.8", "-0.9"))
    assert "b = −0.9" in build()[1]
    assert r"\text{step}(-0.4)" in build("-D", "netlang_solutions=1")[1]


@needs("pdflatex", "pdftotext")
def test_sphinx_latex(site):
    (site / "docs/index.rst").write_text(rst(BLOCK, PROOF))
    assert (
        tool(
            site, "sphinx", "-W", "-b", "latex", "-D", "netlang_solutions=1", "docs", "out"
        ).returncode
        == 0
    )
    (tex,) = site.glob("out/*.tex")
    body = tex.read_text("utf-8").partition("::doc}}")[2].partition(r"\renewcommand{\indexname}")[0]
    # Sphinx's own class needs much more of TeX than these pieces do.
    commands = r"""\let\sphinxAtStartPar\relax \let\sphinxincludegraphics\includegraphics
    \let\sphinxstyleemphasis\emph \let\sphinxstylestrong\textbf"""
    page = typeset(commands + body, site / "out")
    assert "b = −0.8" in page and "No weights exist" in page


@needs("pdflatex", "pdftotext")
def test_a_long_table_runs_over_pages(site):
    net = "net n { input x1..x8; output y [activation=linear, bias=0]; input -> y [weight=1] }"
    (site / "docs/index.rst").write_text(rst(f"//| show: table\n{net}\n"))
    assert tool(site, "sphinx", "-W", "-b", "latex", "docs", "out").returncode == 0
    (tex,) = site.glob("out/*.tex")
    body = tex.read_text("utf-8").partition("::doc}}")[2].partition(r"\renewcommand{\indexname}")[0]
    start = r"\documentclass{article}\usepackage{amsmath,longtable}\begin{document}"
    page = typeset(start + body + r"\end{document}", site / "out", whole=True)
    assert len(set(re.findall(r"^(?:[01] ){8}\d$", page, re.MULTILINE))) == 256


def leaks(folder):
    """The files that hold the answer's word, or the figure that only the solution has."""
    found = (path for path in folder.rglob("*") if path.is_file())
    return [path.name for path in found if re.search(b"(?i)zebra|0\\.777", path.read_bytes())]


QUESTION = "//| show: none\n//| solution: diagram\n//| answer: zebra\n//| file: secret.net\n"
SECRET = "net s { input x; output y [activation=step, bias=0.777]; x -> y [weight=1] }"


@pytest.mark.parametrize("builder", ["html", "latex"])
def test_sphinx_leaves_no_solution(site, builder):
    def build(*options):
        made = tool(site, "sphinx", "-W", "-q", "-j2", "-b", builder, *options, "docs", "out")
        assert made.returncode == 0, made.stdout
        return leaks(site / "out")

    docs, nested = site / "docs", textwrap.indent(rst(QUESTION).partition("\n\n")[2], "   ")
    (docs / "secret.net").write_text(SECRET)
    contents = ".. toctree::\n   :glob:\n\n   *\n\n"
    (docs / "index.rst").write_text(f"{rst(BLOCK)}{contents}.. note::\n\n{nested}\n..\n{nested}")
    fence = f"```netlang\n{QUESTION}```\n"
    (docs / "myst.md").write_text(f"# T\n\n````{{note}}\n{fence}````\n\n<!--\n{fence}-->\n")
    (docs / "gone.rst").write_text(rst(QUESTION))
    assert build() == []
    assert build("-D", "netlang_solutions=1")
    (docs / "gone.rst").unlink()
    assert build() == []
    assert len(list(site.glob("out/_images/*")) + list(site.glob("out/net-*.pdf"))) == 2


@pytest.mark.parametrize(
    "page, text",
    [
        ("index.md", f"```NetLang\n{QUESTION}```\n"),
        ("index.md", f"<details><summary>Q</summary>\n```netlang\n{QUESTION}```\n"),
        ("index.rst", f"```netlang\n{QUESTION}```\n"),
        ("index.rst", f".. netlang:\n\n{textwrap.indent(QUESTION, '   ')}"),
    ],
    ids=["case", "html", "fence in rst", "one colon"],
)
def test_sphinx_refuses_a_block_that_it_does_not_build(site, page, text):
    (site / "docs" / page).write_text(f"Title\n=====\n\n{text}")
    made = tool(site, "sphinx", "-q", "-j2", "docs", "out")
    assert made.returncode == 2 and re.search(r"index.\w+:\d+:1: error", made.stdout)
    assert leaks(site / "out") == []


def test_sphinx_needs_no_relative_path_to_its_figures(site):
    """On Windows there is none from one drive to another."""
    with (site / "docs/conf.py").open("a") as conf:
        conf.write("""
import os
relpath = os.path.relpath
def on_one_drive(path, *start):
    if "/netlang/net-" in str(path):
        raise ValueError("path is on another drive")
    return relpath(path, *start)
os.path.relpath = on_one_drive
""")
    (site / "docs/index.rst").write_text(rst(BLOCK))
    made = tool(site, "sphinx", "-W", "-q", "docs", "out")
    assert made.returncode == 0 and len(list(site.glob("out/_images/*.svg"))) == 2, made.stdout


def test_mkdocs_leaves_no_solution(site):
    def build(solutions, *options):
        (site / "mkdocs.yml").write_text(
            "site_name: n\nmarkdown_extensions: [admonition, footnotes, pymdownx.snippets]\n"
            f"plugins:\n- search\n- netlang:\n    solutions: {solutions}"
        )
        made = tool(site, "mkdocs", "build", *options)
        assert made.returncode == 0, made.stdout
        return (site / "site/index.html").read_text("utf-8")

    fence = f"```NetLang\n{QUESTION}```\n"
    (site / "docs/secret.net").write_text(SECRET)
    (site / "snippet.md").write_text(fence)
    nested = textwrap.indent(fence, "    ")
    (site / "docs/index.md").write_text(
        markdown(QUESTION, info='netlang title="Q1"')
        + markdown(QUESTION, info="{.netlang #fig-a}")
        + f'!!! note\n{nested}\n--8<-- "snippet.md"\n\nSee[^1].\n\n[^1]: This:\n\n{nested}'
    )
    assert build("true").count("zebra") == 5
    for options in (["--dirty"], []):
        assert "netlangblock" not in build("false", *options) and leaks(site / "site") == []
    assert (site / "site/and.net").exists()


@pytest.mark.parametrize(
    "page, text, place",
    [
        ("index.rst", rst(BROKEN), "index.rst:7:"),
        ("index.md", markdown(BROKEN), "index.md:5:33"),
        ("index.md", markdown(BROKEN, info="{netlang}"), "index.md:5:33"),
    ],
    ids=["rst", "fence", "directive"],
)
def test_sphinx_fails_at_the_line_every_time(site, page, text, place):
    (site / "docs" / page).write_text(text)
    for _ in range(2):
        made = tool(site, "sphinx", "-q", "docs", "out")
        assert made.returncode == 2 and place in made.stdout and "Traceback" not in made.stdout


def test_mkdocs(site):
    (site / "docs/index.md").write_text(markdown(BLOCK, PROOF))
    made = tool(site, "mkdocs", "build", "--strict")
    assert made.returncode == 0, made.stdout
    html = (site / "site/index.html").read_text("utf-8")
    assert html.count('role="img"') == 2 and html.count("<table>") == 2 and "step(−0.3)" in html
    assert "&lt;b&gt; &amp; 50%" in html and "//|" not in html

    (site / "docs/index.md").write_text("---\ntitle: t\n---\n" + markdown(BROKEN))
    made = tool(site, "mkdocs", "build")
    assert made.returncode and "index.md:8:33" in made.stdout and "Traceback" not in made.stdout


def test_superfences_alone_does_not_swallow_an_error():
    from markdown import markdown as convert
    from pymdownx.superfences import SuperFencesException

    from netlang.notes.mkdocs import fence

    settings = {
        "pymdownx.superfences": {
            "custom_fences": [{"name": "netlang", "class": "", "format": fence}]
        }
    }
    assert "<table>" in convert(markdown(PROOF), extensions=[*settings], extension_configs=settings)
    with pytest.raises(SuperFencesException, match="unknown activation"):
        convert(markdown(BROKEN), extensions=[*settings], extension_configs=settings)


@pytest.mark.parametrize("info", ["NetLang", 'netlang title="Q1"', "{.netlang #q1}"])
def test_superfences_alone_keeps_the_answer_of_every_form_of_fence(info):
    from markdown import markdown as convert

    from netlang.notes.mkdocs import fence

    custom = {"name": "netlang", "class": "", "format": fence}
    settings = {"pymdownx.superfences": {"custom_fences": [custom]}}
    text = f"```{info}\n//| table: 0110\n//| answer: a secret\n```\n\n```python\nx = 1\n```\n"
    page = convert(text, extensions=[*settings], extension_configs=settings)
    assert "No weights exist" in page and "<code>" in page
    assert "secret" not in page


def test_a_notebook(site):
    cells = {
        "%load_ext netlang\nimport netlang": None,
        f"%%netlang net\n{BLOCK}": ("text/html", "<svg"),
        "net": ("image/svg+xml", "b = −0.8"),
        "net.table()": ("text/markdown", "|  1 |  1 |  1 |"),
        "net.trace([0, 1])": ("text/markdown", r"\text{step}(-0.3)"),
        "netlang.solve(table='0110')": ("text/markdown", "No weights exist"),
        "net.plot()": ("image/svg+xml", "0.5x₁"),
        "net.train(steps=1).animation()": ("text/html", "image/gif"),
        "netlang.from_layers([[[1] * 20]], None, 'step').table()": ("text/plain", "1,048,576 rows"),
        f"%%netlang\n{BROKEN}": None,
    }
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    NotebookClient(
        notebook, allow_errors=True, resources={"metadata": {"path": site / "docs"}}
    ).execute()
    for cell, wanted in zip(notebook.cells, cells.values(), strict=True):
        assert not wanted or wanted[1] in cell.outputs[0].data[wanted[0]], cell
    assert "Solution" not in str(notebook.cells[1].outputs)
    assert "<cell>:3:33: error" in str(notebook.cells[-1].outputs)


def test_no_host_is_needed_to_install():
    from importlib.metadata import requires

    plain = " ".join(line for line in requires("netlang") if "extra" not in line).lower()
    assert not any(host in plain for host in ("sphinx", "mkdocs", "ipython", "jupyter", "onnx"))
