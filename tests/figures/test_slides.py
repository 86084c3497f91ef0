"""What a lecturer puts on a slide fits it, from a reveal to a page of working."""

import re

import numpy as np
import pytest
from conftest import SPECS, needs, typeset

import netlang

CM = 72 / 2.54
WEIGHTS = [[[0.1, -0.2], [0.4, 0.3], [-0.5, 0.2]], [[0.3, -0.1, 0.2], [0.5, 0.4, -0.3]]]
NET = netlang.from_layers(WEIGHTS, [[0.1, 0.2, -0.1], [0.05, -0.2]], "sigmoid")
ROW = {"input": [1, 0.5], "target": [1, 0]}
STEP = {"grad": True, "reveal": True, "by": "layer", "rate": 0.5, "slide": True, **ROW}


def spec(name):
    return netlang.load(SPECS / f"{name}.net")


def working(frame):
    return " ".join(x.text.source for x in frame.scene.labels if x.key.kind == "working")


def test_a_step_by_layers_takes_a_dozen_frames_at_most():
    assert len(NET.draw(**STEP).frames) <= 12


def test_each_frame_fits_the_slide():
    sizes = np.array([(each.scene.width, each.scene.height) for each in NET.draw(**STEP).frames])
    assert (sizes <= (14 * CM, 7.6 * CM + 1)).all()


def test_the_reveal_ends_on_the_update():
    updated = NET.grad(rate=0.5, **ROW).updated
    last = " ".join(map(working, NET.draw(**STEP).frames[-2:]))
    assert f"{float(updated['h1.x1']):.4f}" in last


@pytest.mark.parametrize("name", ["xor", "mazur", "lenet", "convolution", "lstm"])
def test_a_height_is_kept(name):
    assert spec(name).draw(height="6cm").scene.height <= 6 * CM + 1


def test_a_height_that_cannot_be_kept_is_refused():
    with pytest.raises(netlang.NetlangError, match="cm"):
        NET.draw(height="1cm").format("svg")


def deck():
    convolution, attention = spec("convolution"), spec("attention")
    figures = {
        "One step": NET.draw(**STEP),
        "A convolution": convolution.draw(reveal=True, slide=True),
        "LeNet-5": spec("lenet").draw(slide=True),
        "Where each token looks": attention.draw(focus="A", slide=True),
        "An LSTM": spec("lstm").draw(slide=True),
        "A transformer block": spec("transformer").draw(slide=True),
    }
    workings = {
        "In matrices": NET.grad(matrix=True, rate=0.5, **ROW),
        "By neurons": NET.grad(trace=True, **ROW),
        "Its gradient": convolution.grad(upstream=[[1, 0], [0, 0]], trace=True),
        "Attention": attention.trace(),
    }
    lines = [r"\documentclass[aspectratio=169]{beamer}\usepackage{amsmath,tikz}\begin{document}"]
    for title, figure in figures.items():
        lines += [rf"\begin{{frame}}{{{title}}}\centering", figure.format("tex"), r"\end{frame}"]
    for title, result in workings.items():
        lines += [rf"\begin{{frame}}[allowframebreaks]{{{title}}}", result.format("latex")]
        lines.append(r"\end{frame}")
    return "\n".join([*lines, r"\end{document}"])


@needs("pdflatex", "pdftotext", "beamer.cls")
def test_a_deck_has_no_overfull_box_and_loses_no_working(tmp_path):
    words = typeset(deck(), tmp_path, whole=True)
    log = (tmp_path / "page.log").read_text("latin-1")
    assert re.findall("Overfull.*|Missing character.*", log) == []
    assert "In matrices II" in words and "1.3374" in words
