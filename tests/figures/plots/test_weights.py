import numpy as np
import pytest
from conftest import SPECS, one_neuron

import netlang
from netlang.engine.loss import loss_for
from netlang.figures.plots.plot import sheets
from netlang.figures.plots.sheet import Polyline
from netlang.figures.plots.weights import Surface
from netlang.formats.data.dataset import dataset
from netlang.ir.network import Slot
from netlang.options import PlotOptions

# Hagan and others, Neural Network Design, exercise E10.4.
HAGAN = """net n {
  input x1, x2; output y [activation=linear, bias=0]
  x1 -> y [weight=w1]; x2 -> y [weight=w2]
  expect 1, 1 -> 1; expect -1, -1 -> -1
}"""


def plotted(net, **options):
    return sheets(net.network, PlotOptions(space="weights", **options))[0]


def path_in(sheet):
    return next(item.points for item in sheet.items if "step" in item.label)


def test_the_contours_of_a_sketch_are_those_of_the_textbook():
    sheet = plotted(netlang.loads(HAGAN), axes="w1,w2", loss="(t - o)^2", range="-2..2")
    contours = [
        item.points for item in sheet.items if isinstance(item, Polyline) and not item.label
    ]
    assert len(contours) > 5
    for level, points in zip(sheet.scale.levels[1:-1], contours, strict=True):
        w1, w2 = points[~np.isnan(points[:, 0])].T
        assert np.allclose(1 - 2 * w1 - 2 * w2 + (w1 + w2) ** 2, level, atol=1e-3)


def test_the_path_has_each_update_and_holds_the_rest():
    sheet = plotted(netlang.loads(HAGAN, set="w1=-1,w2=0.5"), rate=0.1, epochs=4, momentum=0.5)
    w, velocity, wanted = np.array([-1, 0.5]), 0, []
    for _ in range(9):
        wanted.append(w)
        velocity = 0.1 * (w.sum() - 1) + 0.5 * velocity
        w = w - velocity
    assert np.allclose(path_in(sheet)[:9], wanted) and np.allclose(path_in(sheet)[-1], wanted[-1])
    assert sheet.title.endswith("held: w₀ = 0")


def test_the_perceptron_rule_ends_where_train_does():
    net = netlang.load(SPECS / "and.net", set="y.bias=0.4")
    trained = net.train(freeze="y.x2").net.network
    y = trained.neuron("y")
    wanted = [float(trained.resolve(value)) for value in (y.weights[0], y.bias)]
    assert path_in(plotted(net, axes="y.x1,y.bias"))[-1].tolist() == wanted


@pytest.mark.parametrize("loss", ["squared", "cross-entropy"])
@pytest.mark.parametrize("activation", ["sigmoid", "softmax"])
def test_the_surface_agrees_with_running_the_net(activation, loss):
    net = netlang.loads(f"""net n {{
      input x1, x2; layer hidden = h1, h2 [activation=tanh]; output a, b [activation={activation}]
      input -> hidden -> output }}""")
    x, t = np.array([[0.5, -1], [2, 1], [0, 1]]), np.eye(2)[[0, 1, 1]]
    network = net.train(data=(x, t), steps=0).net.network
    axes = [Slot("h1", "x2"), Slot("b")]
    surface = Surface(
        network,
        dataset(network, (x, t), None, None),
        loss_for(network, loss, network.outputs),
        axes,
    )
    o = netlang.Net(network.bind(dict(zip(axes, (2, -1), strict=True)))).predict(x)
    terms = (t - o) ** 2 / 2
    if loss == "cross-entropy":
        terms = -t * np.log(o) - (0 if activation == "softmax" else (1 - t) * np.log(1 - o))
    assert surface.at(np.array([[2.0, -1]])) == pytest.approx([terms.sum(axis=1).mean()])


def test_a_tie_is_not_left_to_rounding():
    net = netlang.loads(one_neuron("step", "-0.3", "0.1", "0.2", more="expect 1, 1 -> 0"))
    assert plotted(net, steps=0).items[-1].label == "start: E = 0"


def test_a_path_is_cut_at_the_frame():
    net = netlang.loads(HAGAN, set="w1=-1,w2=-1")
    path = path_in(plotted(net, rate=0.9, steps=4, range="0..1"))
    assert np.nanmin(path) == pytest.approx(0) and np.nanmax(path) == pytest.approx(1)
