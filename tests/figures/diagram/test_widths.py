"""Figures at the width of a page, and the fans of weights in a dense gap."""

import io
import random
import re
from collections import defaultdict
from itertools import pairwise

import numpy as np
import pytest
from conftest import SPECS
from figures.diagram.test_layout import along, assert_tidy, from_label, random_net, weights_written
from PIL import Image

import netlang
from netlang.figures.scene import DASH, SPACE, Arrow

CM = 72 / 2.54


def dense(*sizes):
    dice, numbers = random.Random(1), [-0.125, 0.5, -3, 1.75, 12]
    shapes = pairwise(sizes)
    weights = [[dice.choices(numbers, k=a) for _ in range(b)] for a, b in shapes]
    return netlang.from_layers(weights, [dice.choices(numbers, k=n) for n in sizes[1:]], "relu")


def assert_fits(scene, width):
    assert scene.width <= width + 1e-6 and min(label.text.size for label in scene.labels) >= 6
    assert_tidy(scene)


@pytest.mark.parametrize("direction", ["right", "down", "left", "up"])
@pytest.mark.parametrize("sizes", [(5, 5), (3, 4, 2), (5, 4, 3), (4, 6)])
def test_a_dense_net_fits_a_page_with_a_row_of_weights_in_each_gap(sizes, direction):
    figure = dense(*sizes).draw(direction=direction)
    scene, rows = figure.scene, set()
    assert_fits(scene, 450)
    assert weights_written(scene) == np.dot(sizes[1:], sizes[:-1]) and not figure.notes()
    arrows = {arrow.key: arrow for arrow in scene.arrows}
    for label in (label for label in scene.labels if label.on_edge):
        dx, dy = np.subtract(arrows[label.key].points[-1], arrows[label.key].points[0])
        assert abs(np.sin(np.arctan2(dy, dx) - np.radians(label.angle))) < 0.01, "askew"
        rows.add(round(label.centre[direction in ("down", "up")], 3))
    assert len(rows) == len(sizes) - 1


def test_an_edge_is_broken_for_its_weight_alone():
    scene = dense(3, 3).draw().scene
    for arrow in scene.arrows:
        (label,) = (label for label in scene.labels if label.key == arrow.key)
        before, after = (i for i in scene.items() if isinstance(i, Arrow) and i.key == arrow.key)
        assert np.allclose([before.points[0], after.points[-1]], arrow.points[::3])
        assert (before.tip, after.tip) == (None, arrow.tip)
        gaps = [from_label(label, along(piece)) for piece in (before, after)]
        assert min(gaps) > 3 and max(gaps) < (9 if arrow.dashed else 4)
    assert list(scene._replace(labels=[]).items()) == scene.arrows + scene.shapes


def test_a_minus_sign_stands_clear_of_the_dashes():
    scene = dense(3, 3).draw().scene
    for arrow in (arrow for arrow in scene.arrows if arrow.dashed):
        (label,) = (label for label in scene.labels if label.key == arrow.key)
        before, _ = (i for i in scene.items() if isinstance(i, Arrow) and i.key == arrow.key)
        assert from_label(label, along(before)) > 3 * SPACE


def test_a_dash_is_much_shorter_than_the_smallest_minus_sign():
    assert 1.5 * DASH < 0.63 * 6  # the stroke of DejaVu's minus sign is 0.63 em long


def test_biases_keep_to_one_side_of_a_column():
    scene, sides = dense(5, 5, 4).draw().scene, defaultdict(set)
    centres = {shape.key.node: shape.centre for shape in scene.shapes}
    for label in (label for label in scene.labels if label.key.kind == "bias"):
        offset = np.subtract(label.centre, centres[label.key.node]).round(3)
        sides[label.key.node[0]].add(tuple(np.sign(offset)))
    assert sides == {"h": {(0, 1)}, "y": {(0, 1)}}


@pytest.mark.parametrize("seed", range(200, 216))
def test_random_nets_at_a_width_tell_of_any_weight_left_off(seed):
    (net, edges), dice = random_net(seed), random.Random(seed)
    width = dice.choice([None, 14 * CM, 20 * CM])
    figure = net.draw(width=width, direction=dice.choice(["right", "left", "down"]))
    assert_fits(figure.scene, width or 450)
    assert (weights_written(figure.scene) == edges) == (not figure.notes())


@pytest.mark.parametrize("style", ["layers", "perceptron"])
@pytest.mark.parametrize("direction", ["right", "down"])
@pytest.mark.parametrize("spec", ["adder4", "alvinn", "encoder"])
def test_large_specs_fit_a_page(spec, direction, style):
    figure = netlang.load(SPECS / f"{spec}.net").draw(direction=direction, style=style)
    assert_fits(figure.scene, 450)


def test_the_adder_and_a_step_of_backpropagation_lose_nothing():
    assert not netlang.load(SPECS / "adder4.net").draw().notes()
    assert not netlang.load(SPECS / "mazur.net").draw(grad=True, width="11.5cm").notes()


def test_columns_left_out_are_shown_and_counted():
    figure = dense(*[2] * 30).draw()
    assert_fits(figure.scene, 450)
    drawn = sum(shape.key.kind == "node" for shape in figure.scene.shapes) // 2
    words = {label.text.source for label in figure.scene.labels}
    assert {f"{30 - drawn} layers", "not shown", "input", "output"} <= words
    assert f"{30 - drawn} layers in the middle" in figure.notes()[0].message


@pytest.mark.parametrize("centimetres", [8, 12, 20])
def test_every_format_has_the_width(centimetres):
    figure, points = dense(2, 2, 1).draw(width=f"{centimetres}cm"), centimetres * CM
    written = [
        re.search(r'width="([\d.]+)pt"', figure.format("svg"))[1],
        re.search(rb"/MediaBox *\[ *0 0 ([\d.]+)", figure.bytes("pdf"))[1],
        re.search(r"rectangle \(([\d.]+)pt,", figure.format("tex"))[1],
        Image.open(io.BytesIO(figure.bytes("png"))).width * 72 / 192,
    ]
    assert list(map(float, written)) == pytest.approx([points] * 4, abs=1)


def test_too_small_a_width_is_refused_with_one_that_will_do():
    net = netlang.load(SPECS / "xor_radial.net")
    with pytest.raises(netlang.NetlangError, match="does not fit") as refusal:
        net.draw(width="2cm").format("svg")
    needed = float(re.search(r"([\d.]+)cm", str(refusal.value))[1])
    assert_fits(net.draw(width=f"{needed}cm").scene, needed * CM)
