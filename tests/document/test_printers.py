"""The notations and the printers, on what no command's golden file holds."""

import json
import re
from decimal import Decimal
from fractions import Fraction

import pytest
from conftest import SPECS, needs, one_neuron, typeset

import netlang
from netlang.document import tree
from netlang.document.html import Html
from netlang.document.latex import Latex
from netlang.document.markdown import Markdown
from netlang.document.notation import Matrix, Name, Scripted, Tex, Unicode, linear_sum
from netlang.document.printer import Csv, Json, Printer
from netlang.maths.formula import Variable

X, SPEED = Variable("x1"), Variable("speed")
AWKWARD = "1. <b> & *a* \\end{verbatim} ```"
EVERY_BLOCK = [
    tree.Paragraph(AWKWARD, "emphasis"),
    tree.Bullets([AWKWARD, ["half is ", tree.Maths(Fraction(-1, 2))]]),
    tree.EquationBlock(
        [tree.EquationLine(Name("W"), [("=", Matrix(((1, -2), (X, 0))))], "50%", "why")]
    ),
    tree.Code(f"net a {{\n  {AWKWARD}\n}}\n", "dot"),
]


@pytest.mark.parametrize(
    ("formula", "text", "tex"),
    [
        (linear_sum([(-1, X), (0, X), (-2, None)]), "−x₁ − 2", "-x_{1} - 2"),
        (linear_sum([(0, X)]), "0", "0"),
        (linear_sum([(Fraction(1, 3), X)]), "1/3·x₁", r"1/3\cdot x_{1}"),
        (linear_sum([(Decimal("1e-9"), X)]), "1e−9·x₁", r"1\times 10^{-9}\cdot x_{1}"),
        (linear_sum([(2, SPEED)]), "2·speed", r"2\cdot \mbox{speed}"),
        (((X + 1) / 2) ** -1, "((x₁ + 1) / 2)^(−1)", r"(\frac{x_{1} + 1}{2})^{-1}"),
    ],
)
def test_notations(formula, text, tex):
    assert (Unicode().write(formula), Tex().write(formula)) == (text, tex)


@pytest.mark.parametrize(
    ("printer", "ending"), [(Printer, "txt"), (Markdown, "md"), (Latex, "tex"), (Html, "html")]
)
def test_every_block(printer, ending, golden):
    golden(f"results/blocks.{ending}", printer().write(EVERY_BLOCK))


def test_json_keeps_every_digit():
    data = {'"': [Decimal("0.1234567890123456789012345"), True, None, "é"]}
    assert json.loads(Json().write([tree.Data(data)]), parse_float=Decimal) == data


def wide(inputs):
    return netlang.loads(one_neuron("linear", -1.5, *[1] * inputs))


@pytest.mark.parametrize("printer", [Printer, Markdown, Latex, Html, Csv, Json])
def test_a_streamed_table_is_laid_out_as_a_plain_one(printer):
    table = wide(6).table()
    plain = tree.Table(list(map(Name, table.columns)), list(table), rule=6)
    assert printer().write(table._document(4)) == printer().write([plain])


@needs("pdflatex", "pdftotext")
def test_latex_compiles_and_loses_no_row(tmp_path):
    start = r"\documentclass{article}\usepackage{amsmath,longtable}\begin{document}"
    lines = [tree.EquationLine(Variable(f"h{i}"), [("≈", i)]) for i in range(100)]
    body = Latex().write([*EVERY_BLOCK, tree.EquationBlock(lines)]) + wide(7).table().format(
        "latex"
    )
    page = typeset(start + body + r"\end{document}", tmp_path, whole=True)
    assert len(set(re.findall(r"^(?:[01] ){7}", page, re.MULTILINE))) == 128
    assert page.count("≈") == 100


def test_markdown_lines_up_decimals_without_a_macro_that_github_refuses():
    text = netlang.load(SPECS / "mazur.net").grad(matrix=True).format("markdown")
    assert r"\hspace{5pt}" in text
    lessons = [path.read_text("utf-8") for path in (SPECS.parent / "docs").glob("*.md")]
    assert not re.search(r"\\([hv]?phantom|operatorname|unicode)\b", "".join([text, *lessons]))


@pytest.mark.parametrize(
    ("printer", "cells"),
    [
        (Markdown, ["$x_{1}$", r"$\Delta w_{0}$", "$-1$", r"$1\times 10^{-30}$", "tie at $y$"]),
        (Latex, ["$x_{1}$", "$w_{0}$", "$-1$", r"$1\times 10^{-30}$", "tie at $y$"]),
        (Html, ["x₁", "Δw₀", "−1", "1e−30", "tie at y"]),
        (Printer, ["x1", "Δw0", "-1", "1e-30", "tie at y"]),
    ],
)
def test_a_table_for_a_page_is_set_as_the_working_is(printer, cells):
    headings = [Name("x1"), ["Δ", Name("w0")], Name("top_speed")]
    table = tree.Table(headings, [[-1, Decimal("1e-30"), 0]], remarks=[[["tie at ", Name("y")]]])
    text = printer().write([table])
    assert [cell for cell in cells if cell not in text] == []


def test_html_has_tags_for_the_scripts_that_unicode_lacks():
    delta, weight = Scripted(Variable("δ"), Variable("o1")), Scripted(X, "<b", "q")
    assert Html().inline(weight) == "x₁<sub>&lt;b</sub><sup>q</sup>"
    for side in (1, Matrix(((delta,),))):
        text = Html().write([tree.EquationBlock([tree.EquationLine(delta, [("=", side)])])])
        assert "δ<sub>o₁</sub>" in text and "_" not in text
