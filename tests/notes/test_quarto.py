"""The Markdown that Quarto needs, and what the real Quarto makes of it."""

import re
import subprocess

import pytest
from conftest import needs, words_of

from netlang.errors import NetlangError

NET = "net n { input x1, x2; output y; y = step(x1 + x2 - 1.5) }"
ALT = 'A "net" & <b> \\ {{< meta title >}}'


def block(*options):
    return "```netlang\n" + "".join(f"//| {line}\n" for line in options) + f"{NET}\n```\n\n"


PAGE = (
    "---\ntitle: On δ\nlatex-auto-install: false\n---\n\n"
    "Prose with δ, w₁ and `δ₂`. See @fig-a, @fig-b, @eq-a and @tbl-a.\n\n"
    + block("label: fig-a", "show: diagram, plot", f"fig-alt: {ALT}")
    + block("label: fig-b", "fig-cap: With $w_1 = 2$ for $2 or $3")
    + block("label: eq-a", "show: trace", "input: 0,1")
    + block("label: tbl-a", "show: table")
)


@pytest.mark.parametrize(
    "options", [["show: diagram, plot"], ["show: diagram, trace", "input: 0,1"]]
)
def test_nothing_but_a_caption_is_the_last_paragraph_of_a_figure(built, options):
    assert "\n\n<!-- no caption -->\n\n:::\n" in built(block("label: fig-a", *options))
    assert "\n\n*A*\n\n:::\n" in built(block("label: fig-a", "caption: A", *options))


def test_a_figure_of_source_alone_is_not_empty(built):
    text = built(block("label: fig-a", "echo: true", "eval: false"))
    assert text.startswith("::: {#fig-a}\n\n```dot")


@pytest.mark.parametrize("view", ["diagram", "live"])
def test_a_labelled_figure_has_its_alt_text_as_an_attribute(built, view):
    assert '.svg){fig-alt="' in built(block("label: fig-a", f"show: {view}"))
    assert "fig-alt" not in built(block(f"show: {view}"))


def test_alt_text_cannot_end_its_attribute(built):
    text = built(block("label: fig-a", f"fig-alt: {ALT}"))
    assert '{fig-alt="A &quot;net&quot; &amp; &lt;b&gt; &#92; {{ &lt; meta title &gt;}}"}' in text


def test_an_equations_label_follows_its_display(built):
    text = built(block("label: eq-a", "show: diagram, trace", "input: 0,1"))
    assert "\\end{aligned}\n$$ {#eq-a}\n" in text and text.count("eq-a") == 1


@pytest.mark.parametrize("label", ["eq-a", "sec-a", "tip-a"])
def test_a_label_that_quarto_would_not_resolve_is_refused(built, label):
    with pytest.raises(NetlangError, match=f"in.md:2.*'{label}'"):
        built(block(f"label: {label}"))


def test_signs_are_defined_for_lualatex_too(built):
    assert "\\ifdefined\\Umathcode" in built("δ", images="pdf")


def rendered(folder, to):
    command = ["quarto", "render", "out.md", "--to", to]
    made = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert made.returncode == 0 and "WARN" not in made.stderr, made.stderr[-2000:]
    return folder / f"out.{to}"


@needs("quarto")
def test_quarto_makes_html(built, tmp_path):
    built(PAGE)
    page = rendered(tmp_path, "html").read_text("utf-8")
    assert not re.search(r"(?s)<figcaption(?:(?!</figcaption).)*<img", page)
    assert page.count('alt="A &quot;net&quot; &amp; <b> \\ {{ < meta title >}}"') == 2
    assert "Equation&nbsp;1" in page and "\\(w_1 = 2\\)</span> for $2 or $3" in page


@needs("quarto", "lualatex", "pdftotext", "luaotfload.sty", "scrartcl.cls", "unicode-math.sty")
@pytest.mark.parametrize("own", ["", "include-before: Hello\n", "header-includes: \\relax\n"])
def test_quarto_makes_a_pdf(built, tmp_path, own):
    built(PAGE.replace("title:", f"{own}title:"), images="pdf")
    text = "".join(words_of(rendered(tmp_path, "pdf")).split())
    assert "Prosewith𝛿,w1and𝛿2.SeeFigure1,Figure2,Equation1andTable1." in text
    assert "1=2for$2or$3" in text
