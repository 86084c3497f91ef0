"""Geometry of figures, measured on the finished scene with none of the layout's own code."""

import itertools
import random
import re

import numpy as np
import pytest
from conftest import OF_NEURONS, SPECS

import netlang
from netlang.figures.scene import Arrow

WEIGHTS = ["-0.125", "2", "0.5", "-60", "1/3", "-1.75", "0.149780716", "w7", "1e-7", "12345"]
NAMES = ["x{}", "in{}", "Petal.Length{}", "a rather long name {}", "h2_{}"]
SHAPES = [(a, b) for a in range(1, 26) for b in range(1, 26) if a * b <= 25]


def random_net(seed):
    """Dense layers of up to 25 edges each, with some skip edges and some long names."""
    dice = random.Random(seed)
    sizes = list(dice.choice([*SHAPES, *[(5, 5), (4, 6), (6, 4), (3, 8)] * 4]))
    while dice.random() < 0.55:
        sizes.append(dice.randint(1, min(6, 25 // sizes[-1])))
    layers = [
        ['"' + dice.choice([stem, stem, "n{}"]).format(f"{d}{i}") + '"' for i in range(size)]
        for d, (size, stem) in enumerate(zip(sizes, dice.choices(NAMES, k=len(sizes)), strict=True))
    ]
    edges = {
        e for left, right in itertools.pairwise(layers) for e in itertools.product(left, right)
    }
    for _ in range(dice.randint(0, 4) if len(layers) > 2 else 0):
        first = dice.randrange(len(layers) - 2)
        edges.add((dice.choice(layers[first]), dice.choice(dice.choice(layers[first + 2 :]))))
    lines = [f"input {', '.join(layers[0])}", f"output {', '.join(layers[-1])}"]
    lines += [f"{a} -> {b} [weight={dice.choice(WEIGHTS)}]" for a, b in sorted(edges)]
    for name in itertools.chain(*layers[1:]):
        kind = dice.choice(["relu"] * 6 + ["step"])
        lines.append(f"{name} [bias={dice.choice(WEIGHTS)}, activation={kind}]")
    return netlang.loads("net n {\nparam w7 = -0.3\n" + "\n".join(lines) + "\n}"), len(edges)


def along(arrow):
    """Points on an arrow, less than a point apart."""
    controls, found = np.array(arrow.points), []
    for i in range(0, len(controls) - 1, 3):
        a, b, c, d = controls[i : i + 4]
        t = np.linspace(0, 1, int(2 * np.hypot(*(d - a))) + 2)[:, None]
        found.append((1 - t) ** 3 * a + 3 * (1 - t) * t * ((1 - t) * b + t * c) + t**3 * d)
    return np.concatenate([*found, [arrow.tip or arrow.points[-1]]])


def distance(points, centre, width, height, corner=0.0):
    """From a box with round corners; negative inside."""
    beyond = abs(np.asarray(points) - centre) - (width / 2 - corner, height / 2 - corner)
    return np.hypot(*np.maximum(beyond, 0).T) + np.minimum(beyond.max(axis=-1), 0) - corner


def holder(scene, label):
    """The shape of its own node that a label is written in, if there is one."""
    for shape in scene.shapes:
        is_own = (shape.key.node, shape.key.column) == (label.key.node, label.key.column)
        if is_own and distance(label.centre, *shape[1:5]) < 0:
            return shape
    return None


def inked(label):
    """Its width and height. Figures alone are 0.73 of their size high."""
    is_number = label.on_edge and re.fullmatch(r"−?[\d.]+", label.text.source)
    return label.text.width, 0.85 * label.text.size if is_number else label.text.height


def seen_from(label, points):
    """As they lie when the label is level and at the origin."""
    cos, sin = np.cos(np.radians(label.angle)), np.sin(np.radians(label.angle))
    return (np.asarray(points) - label.centre) @ [[cos, -sin], [sin, cos]]


def from_label(label, points):
    return distance(seen_from(label, points), (0, 0), *inked(label)).min()


def outline(label):
    """Its middle, and points all round it."""
    t, one = np.linspace(-1, 1, 25), np.ones(25)
    square = np.c_[np.r_[0, t, t, one, -one], np.r_[0, one, -one, t, t]]
    x, y = (square * inked(label) / 2).T
    turned = (x + 1j * y) * np.exp(1j * np.radians(label.angle))
    return np.c_[turned.real, turned.imag] + label.centre


def assert_tidy(scene):
    lines = [along(arrow) for arrow in scene.arrows]
    outlines = [outline(label) for label in scene.labels]
    painted = [along(item) for item in scene.items() if isinstance(item, Arrow)]
    painted = np.concatenate(painted or [[(-99, -99)]])
    for (x, y), width, height in [shape[1:4] for shape in scene.shapes]:
        assert width / 2 <= x <= scene.width - width / 2, "clipped"
        assert height / 2 <= y <= scene.height - height / 2, "clipped"
    for points in lines + outlines:
        assert (points >= 0).all() and (points <= (scene.width, scene.height)).all(), "clipped"
    for line, shape in itertools.product(lines, scene.shapes):
        assert distance(line, *shape[1:5]).min() > -0.1, "an edge runs through a neuron"
    for a, b in itertools.combinations(scene.shapes, 2):
        apart = distance(a.centre, b.centre, a.width + b.width, a.height + b.height)
        assert apart > 0 or a.centre == b.centre, "two neurons touch"
    for i, label in enumerate(scene.labels):
        others = np.concatenate([[(-99, -99)], *outlines[:i], *outlines[i + 1 :]])
        assert from_label(label, others) > -0.01, "two labels touch"
        if shape := holder(scene, label):
            half = label.text.width / 2, 0.35 * label.text.height
            corners = label.centre + np.array([[1, 1], [1, -1]]) * half
            assert distance(corners, *shape[1:5]).max() < 0, "it sticks out"
            continue
        for shape in scene.shapes:
            assert distance(outlines[i], *shape[1:5]).min() > 0, "a label on a neuron"
        assert from_label(label, painted) > -0.5, "a line through a label"
        if label.on_edge:
            gaps = [distance(line, label.centre, 0, 0).min() for line in lines]
            assert scene.arrows[np.argmin(gaps)].key == label.key._replace(is_gradient=False)
            assert min(gaps) < 1 and abs(label.angle) <= 90


def weights_written(scene):
    return sum(label.on_edge for label in scene.labels)


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.slow
def test_random_nets_show_every_weight_and_nothing_touches(seed):
    net, edges = random_net(seed)
    figure = net.draw(show_weights="value")
    assert weights_written(figure.scene) == edges and not figure.notes()
    assert_tidy(figure.scene)


@pytest.mark.parametrize("seed", range(100, 124))
@pytest.mark.slow
def test_random_nets_with_random_options(seed):
    (net, edges), dice = random_net(seed), random.Random(seed)
    figure = net.draw(
        style=dice.choice(["layers", "perceptron"]),
        direction=dice.choice(["right", "down", "left", "up"]),
        show_bias=dice.choice([None, "label", "node", "none"]),
        show_weights=dice.choice(["value", "name"]),
        input=dice.choice([None, [dice.random() for _ in net.inputs]]),
    )
    assert weights_written(figure.scene) >= edges
    assert_tidy(figure.scene)


@pytest.mark.parametrize("style", ["layers", "perceptron"])
@pytest.mark.parametrize("spec", OF_NEURONS, ids=lambda path: path.name)
def test_every_spec(spec, style):
    assert_tidy(netlang.load(spec).draw(style=style).scene)


def test_dropped_weights_are_announced_and_can_be_forced():
    net = netlang.from_layers([np.arange(36).reshape(6, 6) / 8], None, "relu")
    (note,) = net.draw().notes()
    assert weights_written(net.draw().scene) == 0 and 'show_weights="value"' in note.hint
    forced = net.draw(show_weights="value")
    assert weights_written(forced.scene) == 36 and not forced.notes()
    assert_tidy(forced.scene)


def test_alvinn_fits_a_page_at_full_size():
    scene = netlang.load(SPECS / "alvinn.net").draw().scene
    words = [label.text.source for label in scene.labels]
    assert scene.width < 470 and {"x₁", "x₉₆₀", "960 inputs", "30 neurons"} <= {*words}
