"""One matcher of columns for files, frames, Series and dicts, and what a trained net remembers."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from conftest import one_neuron

import netlang
from netlang import NetlangError

SUM = netlang.loads(one_neuron("linear", 0, 1, 1000))
SKETCH = netlang.new("2-1")
UNIT = netlang.new("2-1", activation="step")
AND_ROWS = "0,0,0\n0,1,0\n1,0,0\n1,1,1\n"
SHOP = "age,bought,income\n20,7,10\n30,7,20\n50,8,60\n60,8,70\n"
FRUIT = pd.DataFrame(
    {"weight": [9, 8, 2, 1], "width": [1, 2, 7, 9], "fruit": ["apple", "apple", "lemon", "lemon"]}
)


@pytest.fixture
def csv(saved):
    return lambda text: saved(text, "rows.csv")


@pytest.fixture
def shop(csv):
    return UNIT.train(data=csv(SHOP), target="bought", scale=True).net


def labels(net):
    return [net.network.called(name) for name in net.inputs + net.outputs]


@pytest.mark.parametrize(
    "header, wanted",
    [
        ("x,y,label", ["x", "x2", "label"]),
        ("X,Y,Class", ["X", "Y", "Class"]),
        ("x,y,z", ["x", "x2", "z"]),
        ("a,b,y", ["a", "b", "y"]),
    ],
)
def test_a_second_coordinate_is_not_the_target(csv, header, wanted):
    net = UNIT.solve(data=csv(f"{header}\n{AND_ROWS}")).net
    assert [row[-1] for row in net.table()] == [0, 0, 0, 1] and labels(net) == wanted
    assert net.run_data(csv(f"{header}\n1,1,0\n")).format().endswith("\n1,1,1\n")


@pytest.mark.parametrize("header", ["label,a,b", "y,a,b"])
def test_a_target_may_come_first(csv, header):
    net = UNIT.solve(data=csv(f"{header}\n0,0,0\n0,0,1\n0,1,0\n1,1,1\n")).net
    assert [row[-1] for row in net.table()] == [0, 0, 0, 1]


@pytest.mark.parametrize(
    "text, both",
    [
        ("a,y,b\n" + AND_ROWS, "y or b"),
        ("y,x,z\n" + AND_ROWS, "y or z"),
        ("x1,x2,t,note\n0,0,0,a\n0,1,0,b\n1,1,1,a\n", "t or note"),
        ("sky,heat,play\nclear,20,1\nwet,10,0\nwet,12,0\n", "target: sky or play"),
    ],
)
def test_two_readings_are_both_named(csv, text, both):
    with pytest.raises(NetlangError, match=both):
        SKETCH.train(data=csv(text), epochs=1)


@pytest.mark.parametrize(
    "rows",
    [
        pd.DataFrame({"X2": [6], "X1": [5]}),
        pd.DataFrame({"note": ["a"], "x2": [6.0], "x1": [5]}),
        pd.DataFrame([[5, 6]]),
        pd.DataFrame({"Unnamed: 0": [0], "a": [5], "b": [6]}),
        {"x2": [6], "x1": [5]},
        [{"x2": 6, "x1": 5}],
        np.array([(6, 5)], [("x2", int), ("x1", int)]),
    ],
)
def test_tables_in_memory_go_by_name(rows):
    assert SUM.predict(rows).tolist() == [[6005]]
    assert SUM.run_data(rows).format() == "x1,x2,y\n5,6,6005\n"


@pytest.mark.parametrize(
    "row", [pd.Series({"x2": 1, "x1": 0}), pd.Series([0, 1]), {"X2": 1, "x1": 0}, "x2=1,x1=0"]
)
def test_one_row_goes_by_name(row):
    assert SUM.run(row) == {"y": 1000}
    assert isinstance(row, str) or SUM.predict(row).tolist() == [1000]


def test_a_net_trained_on_a_frame_finds_its_columns():
    net = UNIT.train(data=(FRUIT[["weight", "width"]], FRUIT.fruit)).net
    assert net == UNIT.train(data=FRUIT).net
    assert net.predict(FRUIT[["width", "weight"]]).ravel().tolist() == [0, 0, 1, 1]
    assert net.run(FRUIT.iloc[2]) == {"y": 1}
    with pytest.raises(NetlangError, match="no column for weight and width"):
        net.predict(FRUIT.rename(columns={"weight": "a", "width": "b"}))


@pytest.mark.parametrize("targets", [FRUIT.fruit, FRUIT[["fruit"]]])
def test_dummies_go_to_their_outputs(targets):
    sketch = netlang.loads(
        "net n { input x1, x2; output lemon, apple [activation=softmax]; input -> output }"
    )
    net = sketch.train(data=(FRUIT[["weight", "width"]], pd.get_dummies(targets)), epochs=20).net
    assert net.run([9, 1])["apple"] > 0.9


def test_x_and_y_in_different_orders_are_refused():
    with pytest.raises(NetlangError, match="different orders"):
        UNIT.train(data=(FRUIT[["weight", "width"]], FRUIT.fruit[::-1]))


@pytest.mark.parametrize("kind", [int, Fraction])
def test_numbers_held_as_objects_are_numbers(kind):
    sketch, rows = netlang.new("1-1", activation="linear"), [[1], [2], [1]]
    targets = np.array([kind(10), kind(20), kind(10)], object)
    plain = sketch.train(data=(rows, [10, 20, 10]), epochs=3).net
    assert sketch.train(data=(rows, targets), epochs=3).net == plain


@pytest.mark.parametrize(
    "text",
    [
        ",a,b\n0,5,6\n",
        '"","a","b"\n"1",5,6\n',
        '"a" "b"\n"1" 5 6\n',
        "#,a,b\n1,5,6\n",
        "No,a,b\n1,5,6\n",
        "# x1 x2\n5 6\n",
        "# x2 x1\n6 5\n",
        "# x2,x1\n6,5\n",
        "# 2 inputs, 4 rows\n5 6\n",
        '# 2 inputs, "4 rows\nx1,x2\n5,6\n# 7,8\n',
        'x1,x2,note\n5,6,"two\nlines"\n',
    ],
)
def test_row_numbers_and_comments_are_no_inputs(csv, text):
    assert SUM.run_data(csv(text)).format() == "x1,x2,y\n5,6,6005\n"


@pytest.mark.parametrize("rest", ["", "\n7,8,b\n9,10,c\n", '\n7,8,5"\n', "\n7,8,b" * 50_000])
def test_an_open_quote_is_an_error_at_its_line(csv, rest):
    with pytest.raises(NetlangError, match=r"csv:2:.*never closed"):
        SUM.run_data(csv('x1,x2,note\n5,6,"big one' + rest)).format()


@pytest.mark.parametrize("units", ["cm,kg,", "cm,cm,name", "(cm),(kg),(name)"])
def test_a_row_of_units_is_not_the_header(csv, units):
    with pytest.raises(NetlangError, match=r"csv:2:.*units"):
        SKETCH.train(data=csv(f"size,mass,kind\n{units}\n1,2,cat\n3,4,dog\n"))


def test_a_slipped_row_is_named(csv):
    with pytest.raises(NetlangError, match=r"csv:3:"):
        SKETCH.train(data=csv("1,2,0,\n2,1,0,\n5,,6,1\n6,5,1,\n"))


@pytest.mark.parametrize("format", ["net", "yaml"])
def test_a_net_keeps_its_target_and_classes(shop, csv, format):
    net = netlang.loads(shop.convert(format))
    assert net == shop and net.network.neuron("y").look.classes == ("7", "8")
    for row in ("20,7,10", "60,8,70"):
        assert net.train(data=csv(f"age,bought,income\n{row}\n"), steps=0).score.accuracy == 1
    assert net.plot(data=csv(SHOP)).notes() == []
    with pytest.raises(NetlangError, match="classes are 7 and 8, but the data has 9"):
        net.train(data=csv("age,bought,income\n1,9,1\n1,8,1\n"))
    with pytest.raises(NetlangError, match="no column 'bought'"):
        net.train(data=csv(SHOP.replace("bought", "sex")))


def test_class_1_alone_stays_off(csv):
    net = UNIT.train(data=csv("0,0,1\n1,1,2\n")).net
    assert net.train(data=csv("0,0,1\n")).net.run([0, 0]) == {"y": 0}


def test_several_outputs_keep_their_classes(csv):
    net = netlang.new("2-3").train(data=csv("0,0,1\n0,1,2\n1,1,3\n"), epochs=1).net
    with pytest.raises(NetlangError, match="unclear which output"):
        net.train(data=csv("0,0,2\n0,1,3\n1,1,4\n"), epochs=1)


def test_labels_work_as_names_and_head_the_output(shop, csv):
    assert str(shop.evaluate("income=70,age=60")).strip() == "bought = 1\nclass = 8"
    assert shop.table().format("csv").startswith("age,income,bought\n")
    lines = shop.run_data(csv(SHOP)).format().splitlines()
    assert lines[:2] == ["age,income,bought,class", "20,10,0,7"] and lines[-1] == "60,70,1,8"


def test_a_label_with_spaces_needs_no_quotes(csv):
    net = UNIT.solve(data=csv("size (cm),2nd try,t\n" + AND_ROWS)).net
    assert net.run("2nd try=1, size (cm)=1") == {"y": 1}


def test_chosen_columns_are_remembered_over_names(csv):
    path = csv("x1,x2,y\n0,1,1\n1,0,0\n")
    net = UNIT.solve(data=path, columns="x2,x1").net
    assert net.train(data=path, steps=0).score.accuracy == 1


def test_columns_without_a_header_are_remembered_by_number(csv):
    path = csv("0,0,0\n0,0,1\n0,1,0\n1,1,1\n")
    net = UNIT.solve(data=path, target=1).net
    assert net.run_data(path).format() == "x1,x2,y\n" + AND_ROWS
    assert net.train(data=path, steps=0).score.accuracy == 1
    assert net.run_data(csv("1 1\n")).format() == "x1,x2,y\n1,1,1\n"


def test_inputs_of_yes_and_no_are_not_the_target(csv):
    net = UNIT.solve(data=csv("a,b,t\nno,no,0\nno,yes,0\nyes,no,0\nyes,yes,1\n")).net
    assert [row[-1] for row in net.table()] == [0, 0, 0, 1]


GAPS = "x1,x2,t\n0,0,no\n,1,no\n1,NaN,no\n?,1,yes\n1,0,NA\n1,1,yes\n"


def test_gaps_are_counted_in_one_message(csv):
    with pytest.raises(NetlangError, match=r"(?s):3:1:.*4 rows of 6 .*skip_incomplete=True"):
        UNIT.train(data=csv(GAPS))
    with pytest.raises(NetlangError, match="3 rows of 6"):
        SUM.predict(pd.read_csv(csv(GAPS)))


@pytest.mark.parametrize("command", ["train", "solve", "plot"])
def test_incomplete_rows_are_skipped_on_request(netlang_cli, saved, csv, tmp_path, command):
    output = tmp_path / ("out.svg" if command == "plot" else "out.net")
    options = "--data", csv(GAPS), "--skip-incomplete", "-o", output
    result = netlang_cli(command, saved(UNIT.convert()), *options)
    assert "skipped 4 incomplete rows of 6" in result.stderr


def test_running_skips_only_rows_that_lack_an_input(csv):
    wanted = "x1,x2,y\n0,0,0\n1,0,1\n1,1,1001\n"
    for data in (csv(GAPS), pd.read_csv(csv(GAPS))):
        assert SUM.run_data(data, skip_incomplete=True).format() == wanted


@pytest.mark.parametrize("header", ["x1,x2\n", "a,b\n", ""])
def test_truth_words_are_1_and_0(csv, header):
    found = SUM.run_data(csv(header + "TRUE,false\nno,Yes\n")).format()
    assert found == "x1,x2,y\n1,0,1\n0,1,1000\n"


@pytest.mark.parametrize(
    "text", ["sky,b,t\nclear,1,0\nwet,2,1\n", "sky,b,t\nclear,hot,a\nwet,cold,b\n"]
)
def test_a_column_of_words_is_named(csv, text):
    with pytest.raises(NetlangError, match="column sky holds words"):
        SUM.run_data(csv(text.replace(",t\n", ",label\n"))).format()


def test_the_first_unknown_input_is_the_one_named():
    for first, second in ("ab", "ba"):
        with pytest.raises(NetlangError, match=f"no input '{first}'"):
            SUM.run(f"{first}=1,{second}=1")
