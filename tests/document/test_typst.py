"""Typst, as its compiler reads it. After `--accept`, compile what has changed and look at it."""

import io
import json
import random
import re
import shlex
from decimal import Decimal
from itertools import pairwise

import pytest
import typst
from PIL import Image, ImageOps

import netlang
from netlang.document import tree
from netlang.document.notation import Matrix, Name
from netlang.document.typst import Typst
from netlang.maths.formula import apply

NETS = "tests/golden/nets"
CASES = {
    "run": "run specs/mazur.net --input 0.05,0.10",
    "trace": "run specs/perceptron.net --input 0,1 --trace",
    "trace_softmax": f"run {NETS}/softmax.net --input 1,-0.5 --trace",
    "trace_awkward": f"run {NETS}/awkward.net --input 1/3,-2 --trace",
    "matrices": "run specs/xor_gates.net --matrix --input 0,1",
    "sequence": "run specs/serial_adder.net --input '1,1; 0,1; 0,0' --trace",
    "table_ties": "table specs/perceptron.net",
    "table_awkward": f"table {NETS}/awkward.net --all",
    "describe": "describe specs/xor_relu.net",
    "solved": "solve --formula 'x1 and not x2'",
    "proof": "solve --table 0110",
    "least_squares": f"solve {NETS}/line.net --least-squares --trace",
    "labels": f"describe {NETS}/labelled.net",
    "own_function": f"grad {NETS}/labelled.net --input 1,1,1,0,1 --of h --trace",
    "perceptron_rule": "train specs/and_not.net --set y.bias=0.2 --rate 0.2 --trace",
    "backpropagation": "train specs/mazur.net --rate 0.5 --steps 1 --trace",
    "grad_graph": f"grad {NETS}/graph.net --input 2,-1 --trace",
    "grad_symbolic": f"grad {NETS}/two_three_two.net --symbolic",
    "grad_matrices": f"grad {NETS}/two_three_two.net --matrix --rate 0.1",
}
AWKWARD = [
    *("node", "h:1", "<b>&alpha;", "50% a_b #1 {x}", r"\input{x}", "a|b", "=1+1", "= a", "- a"),
    *("+ a", "1. a", "/ a: b", "#panic()", "$x_1$", "@label", "a // b", "/* a", "http://a.b"),
    *("*a*", "_a_", "`a`", "a]", "[a", "a--b", "-1", "a-?", "a...", "a~b", '"a"', "'a'", "a\\"),
    *("a; b, c)", "x'", "größe"),
]


def printed(netlang_cli, name):
    arguments = [*shlex.split(CASES[name]), "--format", "typst"]
    return netlang_cli(*arguments, status=1 if name == "proof" else 0).stdout


def compiled(source, **options):
    result, warnings = typst.compile_with_warnings(source.encode(), **options)
    assert warnings == []
    return result


def found(source, selector):
    return json.loads(typst.query(source.encode(), selector))


def letters(element):
    """The text of what a query gave. Markup has none, so it shows up as missing."""
    if element["func"] == "sequence":
        return "".join(map(letters, element["children"]))
    return {"space": " ", "text": element.get("text"), "symbol": element.get("text")}[
        element["func"]
    ]


def pages_that_fit(source):
    """The ink of each A4 page, none of which lies in its margins of 70.9 pt."""
    pages = compiled(source, format="png", ppi=36)
    pages = pages if isinstance(pages, list) else [pages]
    inks = [ImageOps.invert(Image.open(io.BytesIO(page)).convert("L")) for page in pages]
    for ink in inks:
        left, top, right, bottom = ink.getbbox()
        assert min(left, top, ink.width - right, ink.height - bottom) >= 33
    return inks


@pytest.mark.parametrize("name", CASES)
def test_each_kind_of_result_compiles_and_fits(name, netlang_cli, golden):
    source = printed(netlang_cli, name)
    pages_that_fit(source)
    golden(f"typst/{name}.typ", re.sub(r"(?s)\A//.*?\n\n", "", source))  # after its functions


def test_the_ending_says_typst(netlang_cli, tmp_path):
    for name in ("table_ties", "solved", "perceptron_rule"):
        netlang_cli(*shlex.split(CASES[name]), "-o", tmp_path / "a.typ")
        assert (tmp_path / "a.typ").read_text("utf-8") == printed(netlang_cli, name)


def test_words_stay_as_typed():
    source = "".join(f"#metadata[{Typst().words(text)}]\n" for text in AWKWARD)
    assert [letters(each["value"]) for each in found(source, "metadata")] == AWKWARD


def test_names_stay_as_typed_in_mathematics():
    source = "".join(f"#metadata(${Typst.notation.write(Name(text))}$)\n" for text in AWKWARD)
    assert [letters(each["value"]["body"]) for each in found(source, "metadata")] == AWKWARD


def test_a_listing_stays_as_typed():
    listing = "\n  ".join(AWKWARD)
    assert found(Typst().write([tree.Code(listing)]), "raw")[0]["text"] == listing


def test_a_padded_matrix_keeps_its_rows():
    matrix = Matrix(((1, Decimal("0.5")), (Decimal("-0.25"), 2), (3, Decimal("0.125"))))
    [shown] = found(f"#metadata(${Typst.notation.write(matrix)}$)", "metadata")
    assert list(map(len, shown["value"]["body"]["rows"])) == [2, 2, 2]


@pytest.mark.parametrize("sizes", [(14, 3, 2), (5, 6, 14)])
def test_the_working_of_wide_nets_fits(sizes):
    chance = random.Random(0)

    def numbers(count):
        return [round(chance.uniform(-3, 3), 6) for _ in range(count)]

    weights = [[numbers(m) for _ in range(n)] for m, n in pairwise(sizes)]
    net = netlang.from_layers(weights, [numbers(n) for n in sizes[1:]], ["tanh", "softmax"])
    for matrix in (False, True):
        pages_that_fit(net.trace(numbers(sizes[0]), matrix=matrix).format("typst", 9))


def test_wide_matrices_long_names_and_long_remarks_fit():
    wide = Matrix(((Decimal("-0.12345"),) * 12,) * 3)
    lines = [
        tree.EquationLine(Name("W"), [("=", apply("tanh", wide * wide + wide)), ("≈", wide)]),
        tree.EquationLine(
            Name("the width of the widest petal in mm"), [("=", wide)], "a word " * 20
        ),
    ]
    pages_that_fit(Typst().write([tree.EquationBlock(lines)]))


def test_a_long_table_has_its_head_on_each_page():
    net = netlang.loads("net n { input x1..x7; output y; y = x1 + x7 }")
    inks = pages_that_fit(net.table().format("typst"))
    assert len(inks) > 2
    assert len({ink.crop((0, 0, ink.width, 44)).tobytes() for ink in inks}) == 1


def test_a_wide_table_is_cut_into_parts_that_repeat_the_inputs():
    headings = ["input", *(f"neuron {i}" for i in range(32))]
    source = Typst().write([tree.Table(headings, [range(33)], rule=1)])
    pages_that_fit(source)
    heads = [part["children"][1]["children"][:-1] for part in found(source, "table")]
    parts = [[letters(cell["body"]) for cell in head] for head in heads]
    assert len(parts) > 1
    assert {part[0] for part in parts} == {"input"}
    assert [heading for part in parts for heading in part[1:]] == headings[1:]


def test_a_short_table_is_not_split(tmp_path):
    table = Typst().write([tree.Table(["a"], [[1], [2], [3], [4]])])
    marked = "#show table.cell: it => [#context [#metadata(here().page()) <page>]#it]\n"
    source = tmp_path / "a.typ"
    source.write_text(f"#set page(height: 10cm, margin: 0pt)\n{marked}#box(height: 8cm)\n\n{table}")
    assert set(json.loads(typst.query(str(source), "<page>", field="value"))) == {2}
