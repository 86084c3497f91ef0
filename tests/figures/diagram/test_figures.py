"""What figures say, and that each format carries it."""

import io
import math
import re
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import numpy as np
import pytest
from conftest import OF_ARRAYS, OF_NEURONS, SPECS, needs, one_neuron, process, typeset, words_of
from figures.diagram.test_layout import assert_tidy, holder
from PIL import Image
from test_pitfalls import AWKWARD, with_inputs

import netlang
from netlang.figures.scene import Key

XOR = netlang.load(SPECS / "xor.net")
PERCEPTRON = netlang.load(SPECS / "perceptron.net")
SVG = "{http://www.w3.org/2000/svg}"


def words(picture):
    root = ElementTree.fromstring(picture.format("svg"))
    return ["".join(text.itertext()) for text in root.iter(f"{SVG}text")]


def place(figure, word):
    return next(label.centre for label in figure.scene.labels if label.text.source == word)


def test_xor_shows_names_weights_biases_and_activations():
    assert sorted(words(XOR.draw())) == sorted(
        [
            *("x₁", "x₂", "h₁", "h₂", "y", "20", "20", "20", "20", "−60", "60"),
            *("b = −30", "b = −10", "b = −30", "input", "hidden", "output", "sigmoid", "sigmoid"),
        ]
    )


def test_each_weight_is_on_the_edge_that_has_it():
    weights = np.arange(1, 13).reshape(4, 3)
    scene = netlang.from_layers([weights], None, "relu").draw().scene
    centres = {label.text.source: label.centre for label in scene.labels}
    written = {label.key: label.text.source for label in scene.labels if label.on_edge}
    for arrow in scene.arrows:
        source = min(range(3), key=lambda i: math.dist(arrow.points[0], centres["x" + "₁₂₃"[i]]))
        target = min(range(4), key=lambda i: math.dist(arrow.tip, centres["y" + "₁₂₃₄"[i]]))
        assert arrow.key == Key("weight", f"y{target + 1}", f"x{source + 1}")
        assert written[arrow.key] == str(weights[target, source])


def test_the_classroom_picture():
    shown = words(PERCEPTRON.draw(style="perceptron", show_weights="name"))
    assert sorted(shown) == sorted(["x₁", "x₂", "1", "w₁", "w₂", "w₀", "Σ", "±1", "y"])


def test_an_exercise_gives_nothing_away():
    drawn = [XOR.set({"y.h1": w}).draw(show_weights="name").format("svg") for w in (-60, 7)]
    assert drawn[0] == drawn[1] and "w₂₁⁽¹⁾" in drawn[0] and "b⁽²⁾" in drawn[0]


def test_sign_survives_black_and_white_and_size_shows():
    arrows = XOR.draw(theme="print").scene.arrows
    assert [arrow.dashed for arrow in arrows] == [False] * 4 + [True, False]
    assert arrows[0].pen < arrows[4].pen == arrows[5].pen


def test_values_are_those_of_run():
    figure = netlang.load(SPECS / "xor_relu.net").draw(input="1,1")
    inside = {}
    for label in figure.scene.labels:
        inside.setdefault(holder(figure.scene, label), []).append(label.text.source)
    assert ["h₁", "2"] in inside.values() and ["y", "0"] in inside.values()


def test_focus_fades_the_rest():
    arrows, plain = XOR.draw(focus="h2").scene.arrows, XOR.draw().scene.arrows[0].color
    assert [arrow.color == plain for arrow in arrows].count(True) == 2
    with pytest.raises(netlang.NetlangError, match="did you mean 'h1'"):
        XOR.draw(focus="H1")


@pytest.mark.parametrize(
    "weight, shown",
    [
        ("-0.00004", "−4e−5"),
        ("0.149780716", "0.150"),
        ("1/3", "1/3"),
        ("0.10", "0.10"),
        ("-0.0", "0.0"),
        ("1e400", "1e400"),
    ],
)
def test_numbers(weight, shown):
    assert shown in words(netlang.loads(one_neuron("step", 1, weight)).draw())


def test_a_threshold_is_drawn_as_written():
    assert "θ = 2" in words(netlang.load(SPECS / "mcculloch_pitts.net").draw())


def test_declared_order_is_drawn_order():
    figure = netlang.loads("net n { input x; output y; x -> {h3 h1 h2} -> y; h1; h2; h3 }").draw()
    assert place(figure, "h₁")[1] < place(figure, "h₂")[1] < place(figure, "h₃")[1]


@pytest.mark.parametrize(
    "way, step", [("right", (1, 0)), ("TB", (0, 1)), ("left", (-1, 0)), ("up", (0, -1))]
)
def test_directions(way, step):
    figure = netlang.load(SPECS / "not.net").draw(direction=way)
    assert tuple(np.sign(np.subtract(place(figure, "y"), place(figure, "x")))) == step


def test_a_generic_layer():
    net = netlang.loads("net n { input x1..xn; output y; input -> y }")
    figure = net.draw(show_weights="name")
    assert {"x₁", "x₂", "xₙ", "w₁", "w₂", "wₙ"} <= {*words(figure)}
    assert_tidy(figure.scene)


@pytest.mark.parametrize("names", [["Petal.Length", "Petal.Width"], [f"x{i}" for i in range(11)]])
def test_long_names_and_many_inputs_are_all_there(names):
    figure = netlang.loads(with_inputs(names)).draw()
    assert (
        sum(holder(figure.scene, label) is not None for label in figure.scene.labels)
        == len(names) + 1
    )
    assert_tidy(figure.scene)


def test_elision_is_visible_and_counted():
    figure = netlang.new("11-11").draw()
    dots = [shape for shape in figure.scene.shapes if shape.width < 5]
    assert len(dots) == 6 and {"11 inputs", "11 neurons", "x₁₁"} <= {*words(figure)}


def test_maths_stacks_and_reaches_tex_as_it_is():
    figure = netlang.loads(one_neuron("step", 0, 1, more='y [label="$a_1^{(2)}$"]')).draw()
    runs = {
        run.letters: run
        for label in figure.scene.labels
        for run in label.text.runs
        if label.text.is_maths
    }
    assert runs["("].y < runs["a"].y < runs["1"].y and abs(runs["("].x - runs["1"].x) < 2
    assert "{$a_1^{(2)}$}" in figure.format("tex")


@pytest.mark.parametrize(
    "label", [r"$\input{x}$", r"$\text{\input{x}}$", "$^^5cinput$", "$x%$", "$x^$"]
)
def test_maths_cannot_smuggle_commands(label):
    figure = netlang.loads(one_neuron("step", 0, 1, more=f'y [label="{label}"]')).draw()
    assert label in words(figure) and "shown as typed" in figure.notes()[0].message
    assert label not in figure.format("tex")


def test_prices_are_not_maths():
    figure = netlang.loads(one_neuron("step", 0, 1, more='title = "from $5 to $6"')).draw()
    assert "from $5 to $6" in words(figure) and not figure.notes()


def test_names_stay_text_in_svg_and_plots():
    net = netlang.loads(with_inputs([*AWKWARD, "_a", "$x$"]))
    assert {*AWKWARD} <= {*words(net.draw())}
    for name in [*AWKWARD, "_a", "$x$"]:
        assert name in words(net.plot(axes=[name]))


@needs("pdftotext")
def test_names_stay_text_in_pdf(tmp_path):
    names = [*AWKWARD, r"\N\l", "<b>", "a&amp;b"]
    netlang.loads(with_inputs(names)).draw().save(tmp_path / "f.pdf")
    assert {*names} <= {*words_of(tmp_path / "f.pdf").splitlines()}


@needs("pdflatex", "pdftotext")
@pytest.mark.parametrize("kind", ["figure", "table", "trace"])
def test_names_stay_text_in_tex(kind, tmp_path):
    net = netlang.loads(with_inputs(AWKWARD).replace("y", f'"{AWKWARD[4]}!"'))
    made = {
        "figure": lambda: net.draw().format("tex"),
        "table": lambda: net.evaluate([0] * len(AWKWARD)).format("latex"),
        "trace": lambda: net.trace([0] * len(AWKWARD)).format("latex"),
    }
    page = re.sub(r"[\s_]", "", typeset(made[kind](), tmp_path))  # TeX draws _ as a rule
    for name in AWKWARD[4:5] if kind == "trace" else AWKWARD:
        assert re.sub(r"[\s_]", "", name) in page


@needs("pdflatex", "pdftotext")
def test_tikz_compiles_in_every_style(tmp_path):
    nets = map(netlang.load, OF_NEURONS)
    tex = "\n".join(n.draw(style=s).format("tex") for n in nets for s in ("layers", "perceptron"))
    tex += "\n".join(netlang.load(SPECS / f"{x}.net").draw().format("tex") for x in OF_ARRAYS)
    assert "sigmoid" in typeset(tex, tmp_path)
    assert "hidden" in typeset(XOR.draw(standalone=True).format("tex"), tmp_path, whole=True)


def test_a_png_has_its_neurons_where_the_scene_says():
    figure = XOR.draw()
    image = Image.open(io.BytesIO(figure.bytes("png"))).convert("RGB")
    scale = image.width / figure.scene.width
    for shape in figure.scene.shapes:
        x, y = shape.centre
        assert bytes(image.getpixel(((x - 13) * scale, y * scale))).hex() == shape.fill[1:]


@pytest.mark.parametrize(
    "command, ending",
    [("draw", e) for e in ("svg", "png", "pdf", "tex", "dot")]
    + [("plot", e) for e in ("svg", "pdf")],
)
def test_same_bytes_and_silence_with_no_graphviz_installed(command, ending, tmp_path):
    path = tmp_path / f"xor.{ending}"
    result = process(command, "specs/xor.net", "-o", path, env={"PATH": ""})
    assert (result.returncode, result.stdout, result.stderr) == (0, b"", b"")
    assert path.read_bytes() == getattr(XOR, command)().bytes(ending)


def test_threads_can_draw_at_once():
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda _: XOR.draw().bytes("png"), range(8)))) == 1


def test_svg_is_fit_for_a_page():
    for picture in (XOR.draw(), XOR.plot()):
        svg = picture.format("svg")
        root = ElementTree.fromstring(svg)
        assert "xor" in root.find(f"{SVG}title").text and "x1" in root.find(f"{SVG}desc").text
        assert not re.search(r"\bid=|<style|href|url\(", svg)


def test_too_large_a_figure_is_refused():
    with pytest.raises(netlang.NetlangError, match="limit on figures"):
        netlang.new("300-300").draw(max_neurons=300).format("svg")


def test_large_numbers_keep_their_whole_part():
    net = netlang.loads(one_neuron("linear", "0.5", "1234.5678"))
    assert {"1235", "1235.068"} <= {*words(net.draw(input=[1]))}


def test_generic_layers_get_indices_not_a_count():
    net = netlang.loads("net n { input x1..xn; output y; input -> h1..hm -> y }")
    assert "w_{mn}^{(1)}" in net.draw(show_weights="name").format("tex")


@pytest.mark.parametrize("label", ["", "\u200b"])
def test_an_edge_label_of_no_width(label):
    figure = netlang.loads(f'net n {{ input x; output y; x -> y [label="{label}"] }}').draw()
    assert {"x", "y"} <= {*words(figure)}


def test_unmarked_weights_are_stated_only_where_every_exception_is_marked():
    weights = np.ones((7, 7), int)
    assert "unmarked weights 1" in netlang.from_layers([weights], None, "step").draw().format("svg")
    weights[3, 3] = 5
    assert "unmarked" not in netlang.from_layers([weights], None, "step").draw().format("svg")
