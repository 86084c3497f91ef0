import math

import numpy as np
import pytest
from click.testing import CliRunner
from conftest import SPECS

import netlang
from netlang.cli.main import cli
from netlang.figures.plots.plot import sheets
from netlang.figures.plots.sheet import Markers
from netlang.maths.activations import ACTIVATIONS
from netlang.options import PlotOptions


def ends(sheet):
    """The open ends, and the closed ones."""
    marks = [item for item in sheet.items if isinstance(item, Markers) and not item.label]
    return [
        [
            p
            for item in marks
            if (item.fill == item.edge) == closed
            for p in item.points.round(6).tolist()
        ]
        for closed in (False, True)
    ]


def test_a_curve_and_its_derivative_need_no_net():
    figure = netlang.plot(function="sigmoid,relu", derivative=True, range=(-2, 3)).figure
    (z, value), (_, slope) = (axes.lines[0].get_data() for axes in figure.axes)
    assert (z[0], z[-1]) == (-2, 3)
    assert np.allclose(value, 1 / (1 + np.exp(-z)))
    assert np.allclose(slope, 1 / (2 + 2 * np.cosh(z)))


@pytest.mark.parametrize("range", [None, "-1.37..2"])
@pytest.mark.parametrize(
    "name, opened, closed",
    [
        ("step", [[0, 1]], [[0, 0]]),
        ("step_ge", [[0, 0]], [[0, 1]]),
        ("signum", [[0, -1], [0, 1]], [[0, 0]]),
    ],
)
def test_a_jump_has_open_and_closed_ends(name, opened, closed, range):
    (sheet,) = sheets(None, PlotOptions(function=name, range=range))
    assert ends(sheet) == [opened, closed]
    assert np.nanmax(abs(np.diff(sheet.items[0].points[:, 1]))) < 1e-9


@pytest.mark.parametrize(
    "name", [n for n, a in ACTIVATIONS.items() if not a.levels and not a.of_layer]
)
def test_no_other_activation_jumps(name):
    curve, _ = sheets(None, PlotOptions(function=name, derivative=True))
    assert ends(curve) == [[], []]


def test_a_nets_own_function_is_its_default():
    net = netlang.loads(
        "net n { input x; output y; function f(u) = if(u >= 1/3, 2, u); y = f(2x) }"
    )
    (sheet,) = sheets(net.network, PlotOptions(function="f"))
    assert ends(sheet) == [[[0.333333, 0.333333]], [[0.333333, 2]]]
    result = CliRunner().invoke(cli, ["plot", str(SPECS / "own_activation.net"), "--function"])
    assert "A plot of cube from" in result.output


def test_there_is_no_slope_where_there_is_no_curve():
    z, slope = sheets(None, PlotOptions(function="log", derivative=True))[1].items[0].points.T
    assert z[~np.isnan(slope)].min() > 0


def test_an_input_is_marked():
    (sheet,) = sheets(None, PlotOptions(function="tanh", input="1/2"))
    assert np.allclose(sheet.items[-1].points, [[0.5, math.tanh(0.5)]])


@pytest.mark.parametrize(
    "options, message",
    [
        ({}, "nothing to plot"),
        ({"derivative": True}, "no function"),
        ({"function": "sigmod"}, "did you mean 'sigmoid'"),
        ({"function": "softmax"}, "no curve"),
        ({"function": "relu", "neuron": "y"}, "takes no neuron"),
        ({"function": "relu", "range": "2..1"}, "empty"),
        ({"function": "relu", "range": "2"}, "not a range"),
        ({"rate": 1}, "plot of the loss"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(netlang.NetlangError, match=message):
        netlang.plot(**options)
