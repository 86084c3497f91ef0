"""Figures of recurrent nets: every delayed edge is there, is marked, and touches nothing."""

import itertools
import random
import shutil
import subprocess

import pytest
from figures.diagram.test_layout import assert_tidy

import netlang

LATCH = """net latch {
  input set, reset
  output q [activation=step, bias=-0.5, start=1]
  set -> q [weight=1]; reset -> q [weight=-2]; q -> q [weight=3, delay=1]
}"""
ADDER = """net adder {
  input a, b
  output s [activation=step, bias=-0.5]
  c [activation=step, bias=-1.5]
  a, b -> c, s [weight=1]; c -> s [weight=-2]; c -> c, s [weight=1, delay=1]
}"""
ELMAN = """net elman {
  input x1, x2 [values=real(0, 4)]
  layer hidden = h1, h2, h3 [activation=tanh, bias=0.1, start=[0, 0.5, -1]]
  output y1, y2 [activation=argmax, bias=0]
  input -> hidden [weight=0.5]
  hidden -> hidden [delay=1, weight=[[1, 2, -3], [4, -5, 6], [7, 8, 9]]]
  hidden -> output [weight=-1]
}"""
FILTER = """net filter {
  input x [values=real, start=-2]
  output y [activation=linear]
  x -> y [weight=0.5]; x -> y [weight=0.3, delay=1]; x -> y [weight=0.2, delay=2, label="α"]
}"""
NETS = {"latch": LATCH, "adder": ADDER, "elman": ELMAN, "filter": FILTER}
DIRECTIONS = ["right", "down", "left", "up"]


def random_net(seed):
    """Dense layers, with delayed edges from anywhere to any neuron."""
    dice = random.Random(seed)
    sizes = [dice.randint(1, 3) for _ in range(dice.randint(2, 4))]
    layers = [
        [f"{stem}{i}" for i in range(size)] for stem, size in zip("xhgy", sizes, strict=False)
    ]
    nodes, neurons = list(itertools.chain(*layers)), list(itertools.chain(*layers[1:]))
    edges = {(a, b, 0) for pair in itertools.pairwise(layers) for a, b in itertools.product(*pair)}
    for target in dice.choices(neurons, k=dice.randint(1, 4)):
        edges.add((dice.choice([target, dice.choice(nodes)]), target, dice.choice([1, 1, 2])))
    lines = [f"input {', '.join(layers[0])}", f"output {', '.join(layers[-1])}"]
    lines += [f"{name} [activation=tanh, bias=0.5]" for name in neurons]
    for source, target, delay in sorted(edges):
        weight = dice.choice(["-0.125", "2", "0.5", "-60"])
        lines.append(f"{source} -> {target} [weight={weight}, delay={delay}]")
    return netlang.loads("net n {\n" + "\n".join(lines) + "\n}"), edges


def words(scene):
    return [label.text.source for label in scene.labels]


@pytest.mark.parametrize("direction", DIRECTIONS)
@pytest.mark.parametrize("style", ["layers", "perceptron", "blocks"])
@pytest.mark.parametrize("name", NETS)
def test_textbook_nets_are_tidy(name, style, direction):
    scene = netlang.loads(NETS[name]).draw(style=style, direction=direction).scene
    assert "z⁻¹" in words(scene)
    assert_tidy(scene)


@pytest.mark.parametrize("seed", range(30))
def test_random_nets_show_every_edge_with_its_weight_and_delay(seed):
    (net, edges), dice = random_net(seed), random.Random(seed)
    scene = net.draw(
        style=dice.choice(["layers", "perceptron"]),
        direction=dice.choice(DIRECTIONS),
        show_weights=dice.choice(["value", "name"]),
    ).scene
    expected = {(f"{a}.delay{steps}" if steps else a, b) for a, b, steps in edges}
    for items in (scene.labels, scene.arrows):
        assert {(x.key.source, x.key.node) for x in items if x.key.kind == "weight"} == expected
    marks = {shape.key.node for shape in scene.shapes if shape.key.kind == "delay"}
    assert marks == {source for source, _ in expected if "delay" in source}
    assert_tidy(scene)


@pytest.mark.parametrize("direction", ["right", "down"])
@pytest.mark.parametrize("seed", [*range(6), 229, 244])  # the last two have a wide note by a box
def test_random_nets_as_blocks(seed, direction):
    assert_tidy(random_net(seed)[0].draw(style="blocks", direction=direction).scene)


def test_a_start_shows_unless_it_is_0():
    starts = [w for w in words(netlang.loads(ELMAN).draw().scene) if w.startswith("start")]
    assert starts == ["start = 0.5", "start = −1"]


@pytest.mark.parametrize("seed", range(10))
def test_no_two_weights_have_one_name(seed):
    scene = random_net(seed)[0].draw(show_weights="name").scene
    names = [label.text.source for label in scene.labels if label.key.kind == "weight"]
    assert len(set(names)) == len(names)


@pytest.mark.parametrize("style", ["layers", "perceptron"])
@pytest.mark.parametrize("name", [*NETS, *range(8)])
def test_dot_reads_back_as_the_same_net(name, style, tmp_path):
    net = netlang.loads(NETS[name]) if name in NETS else random_net(name)[0]
    net.draw(style=style).save(tmp_path / "n.dot")
    assert netlang.load(tmp_path / "n.dot") == net
    if shutil.which("dot") and name in NETS:
        done = subprocess.run(["dot", "-Tsvg", tmp_path / "n.dot"], capture_output=True, check=True)
        assert ("z⁻¹" if name == "elman" else "(t−1)") in done.stdout.decode() and not done.stderr


@pytest.mark.parametrize("style", ["layers", "perceptron"])
@pytest.mark.parametrize("name", NETS)
def test_an_unrolled_net_is_tidy_and_shows_plain_weights(name, style):
    scene = netlang.loads(NETS[name]).unroll(3).draw(style=style, show_weights="value").scene
    assert_tidy(scene)
    assert not any(
        "delay" in word for word in words(netlang.loads(NETS[name]).unroll(2).draw().scene)
    )


def test_each_step_has_a_column():
    scene = netlang.loads(LATCH).unroll(3).draw().scene
    x = {shape.key.node: shape.centre[0] for shape in scene.shapes}
    assert x["q_0"] < x["q_1"] < x["q_2"] < x["q_3"]
    for step in (1, 2, 3):
        assert min(("q_1", "q_2", "q_3"), key=lambda q: abs(x[q] - x[f"set_{step}"])) == f"q_{step}"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("z⁻¹", "later", "does not tell its delay"),
        ('h1 -> "h1.delay1"', 'h1 -> "h2.delay1"', "one edge leads from a node"),
        ('h1 -> "h1.delay1" [', 'h1 -> "h1.delay1" [label=2, ', "with no label"),
    ],
)
def test_an_unclear_delay_in_dot_is_refused(old, new, message, tmp_path):
    path = tmp_path / "n.dot"
    netlang.loads(ELMAN).draw().save(path)
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(netlang.NetlangError, match=message):
        netlang.load(path)


def test_gradients_need_the_unrolled_net():
    with pytest.raises(netlang.NetlangError, match="unroll"):
        netlang.loads(FILTER).draw(grad=True, symbolic=True)


@pytest.mark.parametrize("name", NETS)
def test_an_unrolled_net_reads_back_from_dot(name, tmp_path):
    net = netlang.loads(NETS[name]).unroll(2)
    net.draw().save(tmp_path / "n.dot")
    row = [1] * len(net.inputs)
    assert netlang.load(tmp_path / "n.dot").run(row) == net.run(row)
