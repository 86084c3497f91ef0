"""What a plot shows when no option says."""

import netlang
from netlang.figures.plots.plot import sheets
from netlang.options import PlotOptions


def test_a_curve_shows_every_joint():
    net = netlang.loads("net n { input x; output y; y = relu(x + 1) + relu(3 - x) }")
    low, high = sheets(net.network, PlotOptions())[0].limits[0]
    assert low < -1 and high > 3


def test_a_fitted_quantity_has_no_boundary():
    net = netlang.loads("net n { input a, b; output y; y = linear(a + b + 100) }")
    rows = {"a": [0, 1, 2], "b": [1, 0, 2], "y": [101, 101, 104]}
    sheet = sheets(net.network, PlotOptions(data=rows))[0]
    assert not any("= 0" in item.label for item in sheet.items if hasattr(item, "label"))


def test_a_plot_of_data_says_that_it_leaves_many_hidden_lines_out():
    trained = netlang.new("2-20-1", activation="tanh").train(data="xor", epochs=30).net
    notes = [note.message for note in trained.plot(data="xor").notes()]
    assert "the lines of 20 neurons are too many to plot" in notes
