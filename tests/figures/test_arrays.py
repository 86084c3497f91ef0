"""The three views of a net of arrays: grids, an architecture and a cell."""

import itertools
import random
import re

import pytest
from conftest import OF_ARRAYS, SPECS

import netlang
from netlang.figures.scene import bounds
from netlang.notes.markdown import build


def spec(name):
    return netlang.load(SPECS / f"{name}.net")


def texts(scene):
    return [label.text.source for label in scene.labels]


def assert_legible(scene):
    boxes = [(bounds([label], -0.2, -1), label.text.source) for label in scene.labels]
    for (one, word), (other, other_word) in itertools.combinations(boxes, 2):
        assert not one.meets(other), f"{word} touches {other_word}"
    left, top, right, bottom = bounds(scene.items())
    assert left >= 0 and top >= 0 and right <= scene.width + 1 and bottom <= scene.height + 1
    assert min(label.text.size for label in scene.labels) >= 5.99


def numbers(dice, *shape):
    if shape:
        return [numbers(dice, *shape[1:]) for _ in range(shape[0])]
    return dice.choice([0, 1, -2, 3, 0.5, -0.125, 17, -250])


def small_convolution(dice):
    channels, filters, size = dice.randint(1, 3), dice.randint(1, 3), dice.randint(1, 3)
    image = numbers(dice, channels, dice.randint(4, 7), dice.randint(4, 7))
    pooling = dice.choice(["maxpool(A, 2, padding=1)", "avgpool(A, 2, padding=1)", "mean(A)"])
    options = f"stride={dice.randint(1, 2)}, padding={dice.randint(0, 1)}"
    return f"""input X = {image}; output P; param K = {numbers(dice, filters, channels, size, size)}
        A = {dice.choice(["relu", "tanh"])}(conv(X, K, {options})); P = {pooling}"""


def small_attention(dice):
    count, width = dice.randint(2, 5), dice.randint(1, 4)
    rows = ", ".join(dice.sample(["a", "the", "elephant", "sat", "on", "extraordinarily"], count))
    return f"""input X = {numbers(dice, count, width)} [rows=[{rows}]]; output Y
        param W = {numbers(dice, width, width)}
        A = softmax(X @ W @ transpose(X) / 1000{dice.choice(["", ", mask=causal"])}); Y = A @ X"""


def deep_sketch(dice):
    side = dice.choice([28, 64, 100])
    lines, last = [f"input L0 [shape=[{dice.choice([1, 3])}, {side}, {side}]]; output y"], "L0"
    for depth in range(1, dice.randint(2, 24)):
        name, filters = f"{dice.choice(['L', 'features_'])}{depth}", dice.choice([4, 64, 384])
        window = f"filters={filters}, size={dice.choice([1, 3, 7])}, padding=same"
        lines.append(f"{name} = relu(conv({last}, {window}))")
        if dice.random() < 0.3:
            lines.append(f"R{depth} = {name} + conv({name}, {window})")
            name = f"R{depth}"
        if dice.random() < 0.3 and side > 8:
            lines.append(f"P{depth} = maxpool({name}, 2)")
            name, side = f"P{depth}", side // 2
        last = name
    return "\n".join([*lines, f"y = softmax(dense(flatten({last}), 10))"])


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("body", [small_convolution, small_attention, deep_sketch])
def test_no_two_texts_touch_on_random_shapes(body, seed):
    net = netlang.loads(f"net n {{ {body(random.Random(seed))} }}")
    assert_legible(net.draw(style="architecture" if net.is_sketch else "grids").scene)


@pytest.mark.parametrize("name", OF_ARRAYS)
@pytest.mark.parametrize("options", [{}, {"width": "12cm"}, {"theme": "dark"}], ids=str)
def test_every_spec_is_legible(name, options):
    assert_legible(spec(name).draw(**options).scene)


@pytest.mark.parametrize("name", OF_ARRAYS)
def test_every_spec_has_its_alt_text(name, golden):
    golden(f"arrays/{name}.alt.txt", spec(name).draw().description + "\n")


@pytest.mark.parametrize(
    "name, style",
    [("convolution", "grids"), ("lenet", "architecture"), ("gru", "cell"), ("transformer", "cell")],
)
def test_the_view_suits_the_net(name, style):
    assert spec(name).draw().style == style


def test_the_window_slides_over_every_place():
    frames = spec("convolution").draw(reveal=True).frames
    lines = [x.text.source for f in frames for x in f.scene.labels if x.key.kind == "working"]
    places = {re.search(r"\[(\d), (\d)\] =", line) for line in lines if "Z" in line} - {None}
    assert len({place.groups() for place in places}) == 9


def test_all_frames_have_one_size():
    frames = spec("convolution").draw(reveal=True).frames
    assert len({(frame.scene.width, frame.scene.height) for frame in frames}) == 1


def test_the_gradient_has_the_numbers_of_grad():
    scene = spec("convolution").draw(grad=True, upstream=[[1, 0], [0, 0]]).scene
    assert "∂E/∂K111232231" in "".join(texts(scene))


def test_attention_has_its_tokens_on_both_axes():
    scene = spec("attention").draw(focus="A").scene
    places = {tuple(map(round, x.centre)) for x in scene.labels if x.text.source == "cat"}
    assert len({x for x, _ in places}) > 1 and len({y for _, y in places}) > 1


def test_a_run_of_like_layers_is_drawn_once():
    layers = (f"C{i + 1} = relu(conv(C{i}, filters=3, size=3, padding=1))" for i in range(3))
    net = netlang.loads(f"net n {{ input C0 [shape=[3, 9, 9]]; output C3; {'; '.join(layers)} }}")
    assert any("× 3" in text for text in texts(net.draw().scene))


def test_a_cell_names_its_gates():
    assert {"f", "i", "g", "o", "⊙", "+"} <= set(texts(spec("lstm").draw().scene))


def test_unrolled_steps_go_from_left_to_right():
    scene = spec("lstm").unroll(3).draw().scene
    across = {label.text.source: label.centre[0] for label in scene.labels}
    assert across["h₁"] < across["h₂"] < across["h₃"]


@pytest.mark.parametrize("ending", ["svg", "png", "pdf", "tex", "dot"])
@pytest.mark.parametrize("name", ["convolution", "lenet", "lstm"])
def test_each_view_comes_in_each_format(name, ending, tmp_path):
    spec(name).draw().save(tmp_path / f"figure.{ending}")
    start = {"svg": b"<svg", "png": b"PNG", "pdf": b"%PDF", "tex": b"tikz", "dot": b"digraph"}
    assert start[ending] in (tmp_path / f"figure.{ending}").read_bytes()[:400]


def test_a_rows_name_stays_text():
    net = netlang.loads('net n { input X = [[1], [2]] [rows=["<b>&", z]]; output Y; Y = 2 * X }')
    assert "&lt;b&gt;&amp;" in net.draw().format("svg")


def test_arrays_too_large_for_grids_are_refused():
    with pytest.raises(netlang.NetlangError, match="too large for grids"):
        spec("lenet").draw(style="grids")


QUESTION = """```netlang
//| solution: trace
net n { input X = [[300, 40]]; output Y; param W = [[2], [1]]; Y = X @ W }
```
"""


def test_a_questions_grids_keep_the_answer_back(saved, tmp_path):
    build(saved(QUESTION, "in.md"), tmp_path / "out.md")
    made = [tmp_path / "out.md", *(tmp_path / "out-figures").glob("*.svg")]
    sheet = "".join(path.read_text("utf-8") for path in made)
    assert ">300<" in sheet and not re.search(r"(?<![\d.\"])640(?![\d.\"])", sheet)


def test_an_architecture_says_what_joins_two_arrays():
    net = netlang.loads("net n { input a [shape=[4]]; input b [shape=[4]]; output y; y = a - b }")
    assert "a − b" in texts(net.draw().scene)


def test_a_constant_has_no_architecture():
    net = netlang.loads("net n { input X [shape=[2]]; output y; param W = [1, 2]; y = W * W }")
    with pytest.raises(netlang.NetlangError, match="depends on an input"):
        net.draw()


NUMBERED = [[101 + 4 * row + column for column in range(4)] for row in range(4)]


def numbers_of_the_image_in(scene, box):
    return [int(x.text.source) for x in scene.labels if box.holds(x.centre)]


def test_the_marked_window_moves_by_the_stride():
    body = f"input X = {NUMBERED}; output Z; param K = [[1, 0], [0, 1]]; Z = conv(X, K, stride=2)"
    scene = netlang.loads(f"net n {{ {body} }}").draw(reveal=True).frames[4].scene
    bars = [shape for shape in scene.shapes if shape.key.kind == "caption"]
    window = bounds(sorted(bars, key=lambda bar: bar.centre[0])[:4])
    assert numbers_of_the_image_in(scene, window) == [111, 112, 115, 116]


def test_pooling_rings_its_winners():
    net = netlang.loads(f"net n {{ input X = {NUMBERED}; output P; P = maxpool(X, 2) }}")
    scene = net.draw().scene
    rings = (bounds([shape]) for shape in scene.shapes if shape.corner)
    assert [x for ring in rings for x in numbers_of_the_image_in(scene, ring)] == [
        106,
        108,
        114,
        116,
    ]
