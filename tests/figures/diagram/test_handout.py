"""An A4 handout, pasted together from what netlang writes, as a lecturer would make it."""

import re

from conftest import ROOT, SPECS, needs, typeset

import netlang

START = r"\documentclass[a4paper,11pt]{article}\usepackage{amsmath,tikz}\begin{document}"


def handout():
    small = netlang.load(ROOT / "docs/backpropagation.net")
    mazur = netlang.load(SPECS / "mazur.net")
    weights = [
        [[(7 * i + 3 * j) % 19 - 9 for j in range(m)] for i in range(n)]
        for m, n in ((3, 4), (4, 2))
    ]
    dense = netlang.from_layers(weights, [[1, -2, 3, 0], [-1, 2]], ["relu", "sigmoid"])
    row = {"input": [1, 2], "target": 1}
    figures = {
        "Blocks": mazur.draw(style="blocks", input=[0.05, 0.1], width="12cm"),
        "Matrices": dense.draw(show_weights="matrix", width="12cm"),
        "Weights": dense.draw(width="12cm"),
        "Gradients": small.draw(grad=True, width="12cm", **row),
    }
    workings = {
        "Working by neurons": small.grad(trace=True, **row),
        "Working by layers": mazur.grad(matrix=True, rate=0.5),
    }
    pages = [START]
    for title, figure in figures.items():
        pages += [rf"\section{{{title}}}", figure.format("tex")]
    for title, working in workings.items():
        pages += [rf"\section{{{title}}}", working.format("latex")]
    return "\n".join([*pages, r"\end{document}"])


@needs("pdflatex", "pdftotext")
def test_all_of_a_handout_fits_its_pages(tmp_path):
    words = typeset(handout(), tmp_path, whole=True)
    log = (tmp_path / "page.log").read_text("latin-1")
    assert re.findall("Overfull.*|Missing character.*", log) == []
    for shown in ("2 neurons", "0.593", "Backward", "0.3589"):
        assert shown in words
