"""In any figure, every weight shows and nothing touches."""

import itertools
import random

import numpy as np
import pytest
from conftest import SPECS
from tidiness import assert_tidy, weights_written

import netlang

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


@pytest.mark.parametrize("seed", range(40))
def test_random_nets_show_every_weight_and_nothing_touches(seed):
    net, edges = random_net(seed)
    figure = net.draw()
    assert weights_written(figure.scene) == edges and not figure.notes()
    assert_tidy(figure.scene)


@pytest.mark.parametrize("seed", range(100, 124))
def test_random_nets_with_random_options(seed):
    (net, edges), dice = random_net(seed), random.Random(seed)
    figure = net.draw(
        style=dice.choice(["layers", "perceptron"]),
        direction=dice.choice(["right", "down", "left", "up"]),
        show_bias=dice.choice([None, "label", "node", "none"]),
        show_weights=dice.choice([None, "value", "name"]),
        input=dice.choice([None, [dice.random() for _ in net.inputs]]),
    )
    assert weights_written(figure.scene) >= edges
    assert_tidy(figure.scene)


@pytest.mark.parametrize("style", ["layers", "perceptron"])
@pytest.mark.parametrize("spec", sorted(SPECS.iterdir()), ids=lambda path: path.name)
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
