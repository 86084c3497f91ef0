"""Real builds with Sphinx and MkDocs, and a real notebook kernel."""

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
    assert "step(−0.4)" in build("-D", "netlang_solutions=1")[1]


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


def test_a_notebook(site):
    cells = {
        "%load_ext netlang\nimport netlang": None,
        f"%%netlang net\n{BLOCK}": ("text/html", "<svg"),
        "net": ("image/svg+xml", "b = −0.8"),
        "net.table()": ("text/html", "<table>"),
        "net.trace([0, 1])": ("text/html", "step(−0.3)"),
        "netlang.solve(table='0110')": ("text/html", "No weights exist"),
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
    assert "<cell>:3:33: error" in str(notebook.cells[-1].outputs)


def test_no_host_is_needed_to_install():
    from importlib.metadata import requires

    plain = " ".join(line for line in requires("netlang") if "extra" not in line).lower()
    assert not any(host in plain for host in ("sphinx", "mkdocs", "ipython", "jupyter", "onnx"))
