"""Python and a notebook get the notes and hints that the command line gives."""

import warnings

import pytest
from conftest import one_neuron

import netlang

SKETCH = "net n { input a, b; output y [activation=sigmoid]; input -> y }"
ROWS = "a,b,y\n100,900,0\n200,800,0\n800,300,1\n900,100,1\n"
HOW = {"rate": 0.1, "epochs": 3}


def test_training_has_the_notes_of_the_command(netlang_cli, saved):
    data = saved(ROWS, "rows.csv")
    said = netlang_cli("train", saved(SKETCH), "--data", data, "--rate", 0.1, "--epochs", 3).stderr
    with pytest.warns(UserWarning, match="the inputs reach 900.*add scale=True") as caught:
        result = netlang.loads(SKETCH).train(data=data, **HOW)
    assert [each.filename for each in caught] == [__file__]
    notes = "\n".join(map(str, result.notes()))
    assert notes.split() == said.replace("--scale", "scale=True").split()
    assert said.count("add --scale") == 1


@pytest.mark.filterwarnings("ignore:the inputs reach")
@pytest.mark.parametrize("trace", [False, True])
def test_a_shown_training_has_its_hints(saved, trace):
    result = netlang.loads(SKETCH).train(data=saved(ROWS, "rows.csv"), trace=trace, **HOW)
    for shown in (repr(result), result._repr_markdown_()):
        assert shown.count("add scale=True") == shown.count("4 training rows") == 1
    assert "scale=True" not in str(result)


def test_there_is_no_warning_without_advice_or_with_announce(saved):
    net, data, said = netlang.loads(SKETCH), saved(ROWS, "rows.csv"), []
    with warnings.catch_warnings(action="error"):
        net.train(data=data, scale=True, **HOW)
        result = net.train(data=data, announce=said.extend, **HOW)
    assert said and not set(said) & set(result.notes())


@pytest.mark.parametrize(
    "command",
    [
        lambda net: net.evaluate([1, 0]),
        lambda net: net.table(),
        lambda net: netlang.loads(one_neuron("relu", -1, 1, 1)).grad(input=[1, 0]),
        lambda net: netlang.solve(formula="a xor b", hidden="auto"),
    ],
)
def test_other_results_show_their_notes(command):
    result = command(netlang.loads(one_neuron("step", -1, 1, 1)))
    assert result.notes()
    for note in result.notes():
        assert str(note) in repr(result) and str(note) not in str(result)
        assert note.message[:12] in result._repr_markdown_()
