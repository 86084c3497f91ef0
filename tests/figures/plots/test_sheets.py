import subprocess
import sys
from itertools import islice

import numpy as np
from conftest import SPECS, needs

import netlang
from netlang.figures.plots.plot import sheets
from netlang.figures.plots.sheet import colors
from netlang.figures.theme import THEMES
from netlang.options import PlotOptions

XOR = netlang.load(SPECS / "xor.net")


def items(net, **options):
    sheet = sheets(net.network, PlotOptions(**options))[0]
    return {item.label: item.points.tolist() for item in sheet.items}


def test_sheets_need_no_matplotlib():
    code = f"""import sys, netlang
from netlang.figures.plots.plot import sheets, PlotOptions
net = netlang.load({str(SPECS / "mazur.net")!r}).network
assert sheets(net, PlotOptions())[0].regions and sheets(net, PlotOptions(space="weights", steps=2))
assert "matplotlib" not in sys.modules"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_hidden_neuron_keeps_the_points():
    found = items(XOR, neuron="h1", data=([[0, 1], [1, 1], [0.9, 0]], [1, 0, 1]))
    assert found["y = 1"] == [[0, 1], [0.9, 0]] and found["y = 0"] == [[1, 1]]


def test_joints_are_exact():
    net = netlang.loads("net n { input x; output y; y = relu(3x - 1) - relu(x - 1) }")
    assert items(net)["joint"] == [[1 / 3, 0], [1, 2]]


def test_each_output_has_its_targets():
    net = netlang.loads("net n { input x; output a, b [activation=softmax]; input -> output }")
    found = items(net, data=([[0], [2]], np.eye(2)))
    assert found["expected a"] == [[0, 1], [2, 0]] and found["expected b"] == [[0, 0], [2, 1]]


def test_an_input_is_marked_in_either_space():
    net = netlang.load(SPECS / "xor_relu.net")
    assert items(net, input="2,0.5")["at (2, 0.5):  y = −0.5"] == [[2, 0.5]]
    assert items(net, input="2,0.5", space="hidden")["at (2.5, 1.5):  y = −0.5"] == [[2.5, 1.5]]


def test_a_range_says_what_it_leaves_out():
    chart = XOR.plot(range="0.5..2,-1..2")
    assert chart.figure.axes[0].get_xlim() == (0.5, 2)
    assert [note.message for note in chart.notes()] == ["the range leaves out 2 points"]


def test_colours_do_not_repeat():
    assert len(set(islice(colors(THEMES["light"]), 100))) == 100


def test_a_colour_bar_keeps_off_the_next_panel():
    first, second = netlang.load(SPECS / "mazur.net").plot().figure.axes
    assert first.child_axes[0].get_tightbbox().x1 < second.yaxis.get_tightbbox().x0


@needs("pdflatex")
def test_pgf_compiles_and_words_stay_words(tmp_path):
    net = netlang.loads(r"""net n { title = "50% of a_b & #1 \input{nowhere} }"
      input x1 [label="$\hat{x}^2$ in 5% \stop"]
      input x2 [label="$5 or $\input{nowhere}$ ~"]
      output y [activation=linear, bias=0]; x1, x2 -> y [weight=-1]; expect 1, 1 -> 2
    }""")
    charts = (
        net.plot(),
        net.plot(space="weights", theme="dark"),
        net.plot(function="σ,step", derivative=True),
    )
    for i, chart in enumerate(charts):
        chart.save(tmp_path / f"{i}.pgf")
    assert r"50\% of a\_b" in charts[0].format("pgf") and r"$\hat{x}^2$" in charts[0].format("pgf")
    body = "".join(rf"\input{{{i}.pgf}}\par" for i in range(3))
    page = rf"\documentclass{{article}}\usepackage{{pgf}}\begin{{document}}{body}\end{{document}}"
    (tmp_path / "page.tex").write_text(page)
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "page.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=60)
    assert done.returncode == 0, done.stdout[-800:]
