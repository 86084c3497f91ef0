"""Gradients on a figure, and the frames of a reveal."""

import io
import random
import re
from itertools import pairwise

import pytest
from conftest import SPECS, needs, typeset, words_of
from figures.diagram.test_layout import assert_tidy
from PIL import Image

import netlang
from netlang import NetlangError, files
from netlang.notes.block import NetBlock
from netlang.notes.html import html
from netlang.notes.markdown import build

MAZUR = netlang.load(SPECS / "mazur.net")
GRAPH = netlang.load(SPECS / "computation_graph.net")
SOFTMAX = netlang.from_layers(
    [[[0.5, -0.3], [0.8, 0.2], [-0.6, 0.9]], [[0.4, -0.7, 0.1], [-0.2, 0.6, 0.3]]],
    [[0.1, -0.2, 0.3], [0.05, -0.05]],
    ["tanh", "softmax"],
)
FORMULAS = netlang.loads(
    "net n { input x, u; output y; param a = 2; p = a * x^2; q = max(p, u); y = sigmoid(3q - 1) }"
)
TIED = netlang.loads("net n { input a, b; output y; param w = 0.5; y = tanh(w*a - w*b + 0.1) }")
CASES = {
    "mazur": (MAZUR, {}),
    "graph": (GRAPH, {"of": "f"}),
    "softmax": (SOFTMAX, {"input": [1, -2], "target": [0, 1]}),
    "formulas": (FORMULAS, {"input": [0.5, 0.2], "target": 1}),
    "tied": (TIED, {"input": [3, 1]}),
    "hidden": (MAZUR, {"of": "h2"}),
}
every_case = pytest.mark.parametrize("net, options", CASES.values(), ids=CASES)


def words(scene):
    return [label.text.source for label in scene.labels]


def gradients(scene):
    """The number of each, by what it stands at."""
    found = {}
    for label in scene.labels:
        if label.key.is_gradient and label.key.node:
            number = label.text.source.strip("[]").split(" = ")[-1]
            found[label.key[:3]] = float(number.replace("−", "-"))
    return found


def working(frame):
    return [label.text.source for label in frame.scene.labels if label.key.kind == "working"]


def test_each_gradient_is_the_slope_that_a_nudge_finds():
    def loss(net, row=(0.05, 0.10)):
        first, second = net.evaluate(list(row)).outputs.values()
        return ((0.01 - first) ** 2 + (0.99 - second) ** 2) / 2

    shown = gradients(MAZUR.draw(grad=True, digits=6).scene)
    assert len(shown) == 8 + 4 + 4 + 2
    for neuron in MAZUR.network.neurons:
        for (name, source), value in neuron.slots():
            nudged = MAZUR.set({f"{name}.{source or 'bias'}": float(value) + 1e-7})
            slope = pytest.approx((loss(nudged) - loss(MAZUR)) / 1e-7, rel=1e-4)
            assert shown["weight" if source else "bias", name, source] == slope
            assert source or shown["sum", name, None] == slope
    slope = (loss(MAZUR, (0.05 + 1e-7, 0.10)) - loss(MAZUR)) / 1e-7
    assert shown["node", "i1", None] == pytest.approx(slope, rel=1e-4)


def test_a_computation_graph_has_a_gradient_at_each_node():
    shown = gradients(GRAPH.draw(grad=True, of="f").scene)
    assert {key[1]: slope for key, slope in shown.items()} == {"x": -4, "y": -4, "z": 3, "q": -4}


def test_a_shared_weight_says_whose_gradient_it_has():
    assert words(TIED.draw(grad=True, input=[3, 1]).scene).count("[∂y/∂w = 0.718]") == 2


def test_gradients_have_a_colour_of_their_own_and_a_key_in_it():
    labels = MAZUR.draw(grad=True).scene.labels
    (color,) = {label.color for label in labels if label.key.is_gradient}
    assert color not in {label.color for label in labels if not label.key.is_gradient}
    assert any(label.color == color and "gradients of E" in label.text.source for label in labels)


def test_a_sketch_has_the_names_of_its_gradients():
    sketch = netlang.loads("net n { input x1, x2; output y [bias=?]; input -> y }")
    figure = sketch.draw(grad=True, symbolic=True, loss="squared", reveal=True)
    assert {"[∂E/∂w₁]", "[∂E/∂w₂]", "δ_y", "∂E/∂x₁"} <= {*words(figure.frames[-1].scene)}


@every_case
@pytest.mark.parametrize("style", ["layers", "perceptron"])
def test_frames_have_one_size_and_only_ever_gain(net, options, style):
    reveal = net.draw(grad=True, reveal=True, style=style, **options)
    scenes = [frame.scene for frame in reveal.frames]
    assert len({(scene.width, scene.height) for scene in scenes}) == 1
    before = set()
    for scene in scenes:
        labels = {label for label in scene.labels if label.key.kind != "working"}
        assert before <= labels and scene.arrows == scenes[0].arrows
        assert [shape[:5] for shape in scene.shapes] == [shape[:5] for shape in scenes[0].shapes]
        before = labels
    assert len(before) == len(reveal.scene.labels)
    assert not gradients(scenes[0])
    assert not any(net.network.is_neuron(key.node) for key in values_in(scenes[0]))


def values_in(scene):
    return [label.key for label in scene.labels if label.key.kind in ("value", "total")]


@every_case
def test_a_gradient_comes_with_the_line_that_works_it_out(net, options):
    known = {}
    for frame in net.draw(grad=True, reveal=True, **options).frames:
        shown = gradients(frame.scene)
        results = re.findall(r"[=≈] (−?[\d.]+)(?= |$)", " ".join(working(frame)))
        for key in shown.keys() - known.keys():
            assert any(
                float(result.replace("−", "-")) == pytest.approx(shown[key], rel=6e-3)
                for result in results
            )
        known = shown
    assert known


def test_the_working_is_that_of_grad():
    trace = " ".join(MAZUR.grad(trace=True).format(digits=3).split())
    frames = MAZUR.draw(grad=True, reveal=True).frames
    assert len(frames) == 24
    for line in (line for frame in frames for line in working(frame)):
        assert re.sub(r" ?(at ..|for .. → ..)$", "", line) in trace


@pytest.mark.parametrize("style", ["layers", "perceptron"])
@pytest.mark.parametrize("more", [{}, {"grad": True, "target": 1}])
def test_no_frame_tells_of_a_later_value(style, more):
    """Two nets differ in a bias that is not drawn. Until its neuron's step, so do no frames."""
    text = "net n {{ input x; output y; h1 = relu(2x); h2 = relu(x + {}); y = h1 + 2h2 }}"
    options = {"input": 1, "reveal": True, "show_bias": "none", "style": style, **more}
    one, other = (netlang.loads(text.format(bias)).draw(**options).frames for bias in (4, 5))

    def told(frame):
        return re.sub(r'"[-\d., MC]+(pt)?"', "", frame.format("svg"))  # all but places and sizes

    alike = [told(a) == told(b) for a, b in zip(one, other, strict=True)]
    assert alike[:3] == [True, True, False]


@every_case
@pytest.mark.parametrize("direction", ["right", "down"])
def test_nothing_touches_in_a_frame(net, options, direction):
    reveal = net.draw(grad=True, reveal=True, direction=direction, **options)
    for frame in reveal.frames[1], reveal.frames[len(reveal.frames) // 2], reveal.frames[-1]:
        assert_tidy(frame.scene)


@pytest.mark.parametrize("seed", range(12))
def test_nothing_touches_among_the_gradients_of_random_nets(seed):
    dice = random.Random(seed)
    sizes = [dice.randint(1, 4) for _ in range(3)]
    weights = [
        [[round(dice.uniform(-2, 2), 2) for _ in range(a)] for _ in range(b)]
        for a, b in pairwise(sizes)
    ]
    figure = netlang.from_layers(weights, [[0.1] * n for n in sizes[1:]], "tanh").draw(
        grad=True,
        input=[0.3] * sizes[0],
        target=[1] * sizes[-1],
        symbolic=dice.random() < 0.3,
        style=dice.choice(["layers", "perceptron"]),
        direction=dice.choice(["right", "down", "left", "up"]),
        show_weights=dice.choice(["value", "name"]),
    )
    on_edges = [label for label in figure.scene.labels if label.on_edge and label.key.is_gradient]
    assert len(on_edges) >= sizes[1] * (sizes[0] + sizes[2])
    assert_tidy(figure.scene)


def test_the_working_is_wrapped_to_the_width():
    frames = SOFTMAX.draw(input=[1, -2], target=[0, 1], grad=True, reveal=True, width="8cm").frames
    for scene in (frame.scene for frame in frames):
        assert scene.width == pytest.approx(8 / 2.54 * 72, abs=0.5)
        assert all(each.text.size >= 6 and each.text.width < scene.width for each in scene.labels)


def test_a_reveal_stops_at_upto():
    frames = MAZUR.draw(input=[1, 1], reveal=True, upto="hidden").frames
    assert len(frames) == 3 and {key.node for key in values_in(frames[-1].scene)} == {
        *("i1", "i2", "h1", "h2")
    }


@pytest.mark.parametrize("focus", ["h1,h2", "{h1, h2}", "h1..h2", "hidden", ["h2", "h1"]])
def test_focus_takes_a_set(focus):
    plain = {arrow.key: arrow.color for arrow in MAZUR.draw().scene.arrows}
    arrows = MAZUR.draw(focus=focus).scene.arrows
    assert {a.key.node for a in arrows if a.color == plain[a.key]} == {"h1", "h2"}


def test_numbered_files_are_written_all_or_none(netlang_cli, tmp_path):
    command = "draw", SPECS / "xor.net", "--input", "0,1", "--reveal", "-o", tmp_path / "s.svg"
    (tmp_path / "s-03.svg").mkdir()
    netlang_cli(*command, status=2)
    assert [path.name for path in tmp_path.iterdir()] == ["s-03.svg"]
    (tmp_path / "s-03.svg").rmdir()
    netlang_cli(*command)
    assert sorted(path.name for path in tmp_path.iterdir()) == [f"s-0{i}.svg" for i in range(1, 5)]


@needs("pdftotext")
def test_a_page_and_a_picture_for_each_frame(tmp_path):
    reveal = GRAPH.draw(grad=True, of="f", reveal=True)
    reveal.save(tmp_path / "steps.pdf")
    assert words_of(tmp_path / "steps.pdf").count("\f") == len(reveal.frames) == 7
    assert Image.open(io.BytesIO(reveal.bytes("gif"))).n_frames == 7
    assert reveal.html().count("<svg") == 7


@needs("pdflatex", "pdftotext", "beamer.cls")
def test_a_beamer_deck_on_a_tinted_theme(tmp_path):
    reveal = MAZUR.draw(grad=True, reveal=True)
    start = r"\documentclass{beamer}\usetheme{Madrid}\usepackage{tikz}"
    start += r"\setbeamercolor{background canvas}{bg=yellow!12}\begin{document}"
    reveal.save(tmp_path / "steps.tex")
    tex = start + r"\begin{frame}{One step}\resizebox{\textwidth}{!}{\input{steps.tex}}"
    tex += r"\end{frame}\end{document}"
    pages = typeset(tex, tmp_path, whole=True).split("\f")[:-1]
    assert "Overfull" not in (tmp_path / "page.log").read_text(errors="replace")
    assert len(pages) == len(reveal.frames) and not reveal.notes()
    assert ["0.298" in page for page in pages] == [False] * 5 + [True] * 19


@pytest.mark.parametrize(
    "options, format, message",
    [
        ({"grad": True}, "dot", "no place for gradients"),
        ({"grad": True, "reveal": True}, "svg", "cannot hold"),
        ({"reveal": True}, "tex", "no working to reveal"),
        ({"target": [0, 1]}, "svg", "which gradient"),
        ({"grad": True, "upto": "h1"}, "svg", "need every value"),
        ({"grad": True, "style": "blocks"}, "svg", "needs each neuron"),
        ({"grad": True, "engine": "graphviz"}, "svg", "own layout"),
        ({"grad": True, "of": "o1", "loss": "squared"}, "svg", "that of the loss"),
        ({"width": "12"}, "svg", "width"),
        ({"focus": "h1,h7"}, "svg", "no neuron 'h7'"),
    ],
)
def test_refusals(options, format, message):
    with pytest.raises(NetlangError, match=message):
        MAZUR.draw(**options).bytes(format)


def notes(tmp_path, *lines, solutions=False):
    """The text, and each figure."""
    header = "".join(f"//| {line}\n" for line in lines)
    (tmp_path / "in.md").write_text(f"```netlang\n{header}{MAZUR.convert()}```\n", "utf-8")
    build(tmp_path / "in.md", tmp_path / "out.md", solutions=solutions)
    figures = [path.read_text("utf-8") for path in tmp_path.glob("out-figures/*.svg")]
    return (tmp_path / "out.md").read_text("utf-8"), figures


def test_a_block_shows_each_frame(tmp_path):
    text, figures = notes(tmp_path, "grad: true", "reveal: true")
    assert text.count("![") == len(figures) == 24


@pytest.mark.parametrize("solution", ["solution: grad", "solution: diagram", "answer: 42"])
@pytest.mark.parametrize("more", ["reveal: true", "input: 0.05,0.1", "show-weights: none"])
def test_a_question_names_its_gradients_and_no_more(tmp_path, solution, more):
    lines = "grad: true", "target: 0.01,0.99", solution, more
    text, (figure,) = notes(tmp_path, *lines)
    assert "∂E/∂" in figure and not re.search(r"0\.082|0\.138|0\.298|0\.751", text + figure)
    text, figures = notes(tmp_path, *lines, solutions=True)
    assert solution == "answer: 42" or "0.082" in text + "".join(figures)


def test_a_diagram_leaves_the_options_of_grad_to_it(tmp_path):
    _, (figure,) = notes(tmp_path, "show: diagram, grad", "target: 0,1")
    assert "∂" not in figure
    with pytest.raises(NetlangError, match="does not go with this diagram"):
        notes(tmp_path, "target: 0,1")


def test_a_block_in_html_has_each_frame():
    block = NetBlock(
        files.source("<cell>", f"//| grad: true\n//| reveal: true\n{MAZUR.convert()}"), "."
    )
    assert html(block.pieces()).count("<svg") == 24


def test_a_block_plots_functions_with_no_net():
    block = NetBlock(files.source("<cell>", "//| show: plot\n//| function: relu\n"), ".")
    assert html(block.pieces()).count("<svg") == 1


def test_a_threshold_has_the_gradient_by_itself():
    net = netlang.loads(
        "net n { input x; output y [activation=linear, threshold=2]; x -> y [weight=3] }"
    )
    assert {"θ = 2", "[−1]"} <= {*words(net.draw(grad=True, input=1).scene)}
    assert "[∂y/∂θ = −1]" in words(net.draw(grad=True, input=1, show_bias="node").scene)


def test_each_share_of_a_softmax_comes_with_its_own_line():
    net = netlang.loads("""net n { input x; output a, b [activation=softmax, bias=0]
      x -> a [weight=1]; x -> b [weight=2] }""")
    frames = net.draw(input=[1], reveal=True).frames
    assert [working(frame)[-1][-5:] for frame in frames[-2:]] == ["0.269", "0.731"]
    assert [len(values_in(frame.scene)) for frame in frames] == [1, 1, 1, 2, 3]
