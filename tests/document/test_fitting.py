"""LaTeX equations fit the page, as pdflatex judges it."""

import random
import re
import subprocess
from decimal import Decimal
from itertools import pairwise

import pytest
from conftest import needs

import netlang
from netlang.document import tree
from netlang.document.latex import Latex
from netlang.document.notation import Matrix, Name
from netlang.maths.formula import apply


def overfull(body, options, folder):
    start = rf"\documentclass[{options}]{{article}}\usepackage{{amsmath}}\begin{{document}}"
    (folder / "page.tex").write_text(f"{start}\n{body}\n\\end{{document}}\n", encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-draftmode", "page.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1000:]
    return re.findall("Overfull.*", done.stdout)


def random_net(chance, sizes, last):
    def numbers(count):
        return [round(chance.uniform(-3, 3), chance.choice([0, 1, 2, 6])) for _ in range(count)]

    weights = [[numbers(m) for _ in range(n)] for m, n in pairwise(sizes)]
    hidden = [chance.choice(["sigmoid", "tanh", "leaky_relu"]) for _ in sizes[2:]]
    net = netlang.from_layers(weights, [numbers(n) for n in sizes[1:]], [*hidden, last])
    return net, numbers(sizes[0])


@needs("pdflatex")
@pytest.mark.parametrize("options", ["10pt,a4paper", "11pt,letterpaper", "12pt,a4paper"])
def test_traces_of_random_nets_fit(options, tmp_path):
    chance, body = random.Random(options), ""
    for _ in range(8):
        sizes = [chance.choice([2, 3, 5, 14]) for _ in range(chance.randint(2, 4))]
        net, row = random_net(chance, sizes, chance.choice(["softmax", "step", "sigmoid"]))
        body += net.trace(row).format("latex", chance.choice([2, 4, 9])) + "\n"
    assert overfull(body, options, tmp_path) == []


@needs("pdflatex")
def test_wide_matrices_long_names_and_long_remarks_fit(tmp_path):
    wide = Matrix(((Decimal("-0.12345"),) * 25,) * 4)
    lines = [
        tree.EquationLine(Name("W"), [("=", apply("tanh", wide * wide + wide)), ("≈", wide)]),
        tree.EquationLine(
            Name("the width of the widest petal in mm"), [("=", wide)], "a word " * 20
        ),
    ]
    assert overfull(Latex().write([tree.EquationBlock(lines)] * 3), "11pt", tmp_path) == []
