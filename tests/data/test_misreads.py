"""Data whose names, index or classes say something other than its order does."""

import numpy as np
import pandas as pd
import pytest
from conftest import one_neuron

import netlang
from netlang import NetlangError

SUM = netlang.loads(one_neuron("linear", 0, 1, 1000))
UNIT = netlang.new("2-1", activation="step")
SWAPPED = pd.DataFrame({"x2": [6, 8], "x1": [5, 7]})
FRUIT = "w,h,fruit\n1,5,{0}\n2,6,{0}\n8,1,{1}\n9,2,{1}\n"


@pytest.fixture
def csv(saved):
    return lambda text: saved(text, "rows.csv")


def sketch(outputs, inputs="x1, x2"):
    return netlang.loads(f"net n {{ input {inputs}; output {outputs}; input -> output }}")


@pytest.mark.parametrize(
    "rows",
    [
        [row for _, row in SWAPPED.iterrows()],
        [SWAPPED.iloc[0], SWAPPED.iloc[1][::-1]],
        list(SWAPPED.itertuples()),
        list(SWAPPED.itertuples(index=False)),
        list(SWAPPED.to_records()),
    ],
)
def test_named_rows_go_by_name(rows):
    assert SUM.run(rows[0]) == {"y": 6005} and SUM.predict(rows[0]).tolist() == [6005]
    assert SUM.predict(rows).tolist() == [[6005], [8007]]
    assert SUM.run_data(rows).format() == "x1,x2,y\n5,6,6005\n7,8,8007\n"


@pytest.mark.parametrize(
    "rows, message",
    [
        ([[5, 6], SWAPPED.iloc[0]], "a row lacks a name"),
        ([SWAPPED.iloc[0], 5], "a row lacks a name"),
        ([pd.Series([1, 2, 3], ["x1", "x2", "x1"])], "a row lacks a name"),
        ({"x1": SWAPPED.x1, "x2": SWAPPED.x2[::-1]}, "by it or by position"),
        (
            SWAPPED.set_axis(pd.MultiIndex.from_product([["a"], ["x2", "x1"]]), axis=1),
            "in that order",
        ),
        (SWAPPED.set_axis([1, 0], axis=1), "in that order"),
    ],
)
def test_tables_with_two_readings_are_refused(rows, message):
    with pytest.raises(NetlangError, match=message):
        SUM.predict(rows)


@pytest.mark.parametrize("kind", [int, float])
def test_masked_values_are_missing(kind):
    rows = np.ma.array([[5, 6], [7, 8]], kind, mask=[[0, 0], [0, 1]])
    for given in (rows, list(rows), {"x1": rows[:, 0], "x2": rows[:, 1]}):
        assert SUM.predict(given, skip_incomplete=True).tolist() == [[6005]]
        with pytest.raises(NetlangError):
            SUM.predict(given)
    with pytest.raises(NetlangError):
        SUM.run(rows[1])


@pytest.mark.parametrize(
    "text",
    [
        "yes,no\n5,6\n",
        "True,False,label\n5,6,1\n",
        "a,no,yes\nk,5,6\n",
        "x1 (kg),x2 (cm)\n5,6\n",
        "input0,input1\n5,6\n",
        "pm25,pm10\n5,6\n",
        '"a","b"\n"1",5,6\n',
        '"x2","x1"\n"Mazda",6,5\n',
        "# columns: x2, x1\n6,5\n",
        "# x1 and then x2\n5,6\n",
    ],
)
def test_headers_that_are_clear(csv, text):
    assert SUM.run_data(csv(text)).format() == "x1,x2,y\n5,6,6005\n"


@pytest.mark.parametrize(
    "text, message",
    [
        ("yes,no\n1,0\n", "the header, or a row"),
        ("yes,no\nno,5\n", "the header, or a row"),
        ("x2 (cm),x1 (kg)\n6,5\n", "in that order, or"),
        ("x_2 (cm),mass\n6,5\n", "in that order, or"),
        ("input2,input1\n6,5\n", "in that order, or"),
        ("a,b\n1,5,6\n2,7,8\n", "3 cells, but the table has 2"),
        ("# x2 (cm), x1 (kg)\n6,5\n", "the net's order, or"),
        ("20,no,10\n50,yes,60\n", "columns 1 and 2, or in columns 1 and 3"),
    ],
)
def test_headers_with_two_readings_are_refused(csv, text, message):
    with pytest.raises(NetlangError, match=message):
        SUM.run_data(csv(text)).format()


@pytest.mark.parametrize("header", ["input_b,input_a,p,q", "inputB,inputA,p,q", "a,b,out2,out1"])
def test_training_does_not_go_against_the_headings(csv, header):
    with pytest.raises(NetlangError, match="in that order, or"):
        sketch("y1, y2 [activation=sigmoid]", "a, b").train(data=csv(f"{header}\n1,2,0,1\n"))


@pytest.mark.parametrize("no, yes", [("no", "yes"), (0, 1), (7, 8)])
def test_a_known_target_is_no_input_where_the_header_is_gone(csv, no, yes):
    rows = f"20,{no},10\n30,{no},20\n50,{yes},60\n"
    shop = UNIT.solve(data=csv("age,bought,income\n" + rows), target="bought").net
    assert "\n60,70," in shop.run_data(csv("# columns: income, age\n70,60\n")).format()
    with pytest.raises(NetlangError, match="columns 1 and 2, or in"):
        shop.run_data(csv(rows)).format()


@pytest.mark.parametrize("outputs", ["y1, y2", "apple, lemon", "y"])
@pytest.mark.parametrize("others", [(7, 9), (1, 0), ("cat", "dog")])
def test_a_net_that_knows_its_classes_refuses_others(csv, outputs, others):
    net = sketch(f"{outputs} [activation=sigmoid]")
    net = net.train(data=csv(FRUIT.format("apple", "lemon")), epochs=1).net
    with pytest.raises(NetlangError, match="apple and lemon"):
        netlang.loads(net.convert()).train(data=csv(FRUIT.format(*others)), epochs=1)


def test_class_1_stays_on_for_a_net_that_has_its_weights(csv):
    net = UNIT.solve(data=csv(FRUIT.format(0, 1))).net
    with pytest.raises(NetlangError, match="could be on for 1 or 2"):
        net.train(data=csv(FRUIT.format(2, 1)))


@pytest.mark.parametrize(
    "output, heading", [("is_sick", "state"), ("isSick", "state"), ("y", "sick"), ("y", "is sick")]
)
def test_an_output_is_on_for_the_class_that_it_mentions(csv, output, heading):
    rows = csv(FRUIT.format("well", "sick").replace("fruit", heading))
    net = sketch(f"{output} [activation=step]").solve(data=rows).net
    assert net.run([9, 2]) == {output: 1} and net.run([1, 5]) == {output: 0}


def test_a_negated_class_is_not_guessed_at(csv):
    with pytest.raises(NetlangError, match="could be on for sick or well"):
        sketch("not_well [activation=step]").solve(data=csv(FRUIT.format("well", "sick")))
