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


HOUSES = "price,rooms,area,year,street\n300,3,80,1990,Elm\n450,5,120,2005,Oak\n"
BIRDS = "bird,wing,mass,sex\nwren,5,9,m\ntit,7,11,f\nowl,30,400,f\n"
MEMBERS = "RowNumber,MemberId,town,age,visits,left\n1,901,Ayr,30,4,0\n2,517,Ely,41,9,1\n"


@pytest.mark.parametrize(
    "shape, text, candidates",
    [
        ("3-1", HOUSES, "price, rooms, area, year or street"),
        ("3-1", HOUSES.partition("\n")[2], "1, 2, 3, 4 or 5"),
        ("2-2", HOUSES, "price, rooms, area, year or street"),
        ("2-1", "street,price,rooms,area\nElm,300,3,80\n", "street, price, rooms or area"),
        ("2-1", "tag,w,h,fruit\n17,1,5,apple\n12,8,1,lemon\n", "tag, w, h or fruit"),
        ("2-3", BIRDS, "bird or sex"),
        ("2-3", "bird,wing,mass,ringed\nwren,5,9,yes\ntit,7,11,no\n", "bird, wing, mass or ringed"),
        ("2-1", "a,y,b,note\n0,0,1,ok\n1,1,0,ok\n", "y or b"),
    ],
)
def test_the_last_column_is_no_target_where_another_is_passed_over(csv, shape, text, candidates):
    with pytest.raises(NetlangError, match=f"(?s)holds the target: {candidates}\n.*target="):
        netlang.new(shape).train(data=csv(text), epochs=1)


@pytest.mark.parametrize(
    "shape, text, target",
    [
        ("4-1", MEMBERS, "left"),
        ("4-1", MEMBERS.replace("left", "label"), None),
        ("4-1", MEMBERS.partition("\n")[2], 6),
        ("2-1", "town,MemberId,age,left\nAyr,901,30,0\nEly,517,41,1\n", "left"),
    ],
)
def test_an_id_does_not_take_the_place_of_a_column_of_words(csv, shape, text, target):
    for data in (csv(text), pd.read_csv(csv(text), header=None if target == 6 else 0)):
        with pytest.raises(
            NetlangError, match=r"(?s)needs [35] inputs.*1 for (town|column 3).*columns="
        ):
            netlang.new(shape).train(data=data, target=target, epochs=1)


def test_running_passes_over_words_beside_the_inputs_but_not_among_them(csv):
    for text in ("name,a,b,fruit\nk,5,6,fig\n", "a,y,b\n5,fig,6\n", "x,y,name\n5,6,k\n"):
        assert SUM.run_data(csv(text)).format() == "x1,x2,y\n5,6,6005\n"
    for text in ("MemberId,town,age\n901,Ayr,30\n", "MemberId,town,age,y\n901,Ayr,30,1\n"):
        with pytest.raises(NetlangError, match=r"(?s)town holds words.*columns="):
            SUM.run_data(csv(text)).format()


def test_the_options_that_a_refusal_names_settle_it(csv):
    net = (
        netlang.new("2-3").train(data=csv(BIRDS), target="bird", columns="wing,mass", epochs=1).net
    )
    assert list(map(net.network.called, net.outputs)) == ["owl", "tit", "wren"]


@pytest.mark.parametrize("last", [12, "label"])
def test_the_numbers_that_pandas_heads_an_array_with_are_no_row(csv, last):
    frame = pd.DataFrame([[5] * 12 + [0], [7] * 12 + [1]], columns=[*range(12), last])
    training = netlang.new("12-1").train(data=csv(frame.to_csv(index=False)), epochs=1)
    assert training.score.rows == 2
