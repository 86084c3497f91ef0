"""Columns of words as inputs, in files as courses hand them out."""

import io
import random

import pandas as pd
import pytest

import netlang
from netlang import NetlangError

# The weather data of Quinlan's "Induction of decision trees" (1986).
TENNIS = """Day,Outlook,Temperature,Humidity,Wind,PlayTennis
D1,Sunny,Hot,High,Weak,No
D2,Sunny,Hot,High,Strong,No
D3,Overcast,Hot,High,Weak,Yes
D4,Rain,Mild,High,Weak,Yes
D5,Rain,Cool,Normal,Weak,Yes
D6,Rain,Cool,Normal,Strong,No
D7,Overcast,Cool,Normal,Strong,Yes
D8,Sunny,Mild,High,Weak,No
D9,Sunny,Cool,Normal,Weak,Yes
D10,Rain,Mild,Normal,Weak,Yes
D11,Sunny,Mild,Normal,Strong,Yes
D12,Overcast,Mild,High,Strong,Yes
D13,Overcast,Hot,Normal,Weak,Yes
D14,Rain,Mild,High,Strong,No
"""
FRAME = pd.read_csv(io.StringIO(TENNIS))
PLAYS = (FRAME["PlayTennis"] == "Yes").tolist()
pytestmark = pytest.mark.filterwarnings("ignore::netlang.TieWarning")
SUNNY = [0, 0, 1, 0, 1, 0, 0, 1]  # the first row, with the words of each column in sorted order


def perceptron(inputs):
    return netlang.new(f"{inputs}-1", activation="step")


@pytest.fixture(scope="module")
def tennis():
    return netlang.loads(perceptron(8).train(data=FRAME).net.convert("net"))


def quoted(text, mark):
    rows = (",".join(f"{mark}{x}{mark}" for x in row.split(",")) for row in text.splitlines())
    return "\n".join(rows)


@pytest.mark.parametrize(
    "text",
    [
        TENNIS,
        TENNIS.replace(",", ";"),
        TENNIS.replace(",", "\t").replace("\n", "\r\n"),
        "\ufeffThe weather\n\n" + TENNIS.replace("D8,Sunny", "\nD8, sunny "),
        TENNIS.replace("No\n", "No,\n").replace("Yes\n", "Yes,\n"),
        TENNIS.replace("D1,", '"First\nday",'),
        quoted(TENNIS, "'"),
        quoted(TENNIS, '"'),
    ],
    ids=["plain", ";", "tabs", "untidy", "last comma", "two lines", "single", "double"],
)
def test_any_way_of_saving_gives_the_same_net(text, saved, tennis):
    assert perceptron(8).train(data=saved(text, "tennis.csv")).net == tennis


def test_it_has_learnt_every_row(tennis):
    assert tennis.predict(FRAME)[:, 0].tolist() == PLAYS


def test_the_inputs_are_those_of_get_dummies(tennis):
    dummies = pd.get_dummies(FRAME.iloc[:, 1:5]).drop(columns=["Humidity_High", "Wind_Strong"])
    found = pd.read_csv(io.StringIO(str(tennis.run_data(FRAME))))
    assert found.iloc[:, :8].to_numpy().tolist() == dummies.to_numpy(int).tolist()


def test_what_run_writes_can_be_run_again(tennis, saved):
    written = str(tennis.run_data(FRAME))
    assert str(tennis.run_data(saved(written, "again.csv"))) == written


def test_a_table_has_each_word_once(tennis):
    assert len(tennis.table()) == 3 * 3 * 2 * 2


@pytest.mark.parametrize(
    "row",
    [
        "Sunny,Hot,High,Weak",
        "wind=weak, Outlook=SUNNY, Humidity=High, Temperature=Hot",
        ["Sunny", "Hot", "High", "Weak"],
        FRAME.iloc[0],
        dict(FRAME.iloc[0, 1:5]),
    ],
    ids=["in order", "by name", "list", "series", "dict"],
)
def test_run_takes_the_words(tennis, row):
    assert tennis.evaluate(row).values == tennis.evaluate(SUNNY).values


@pytest.mark.parametrize("format", ["net", "yaml", "onnx", "dot"])
def test_every_format_remembers_the_words(tennis, format, tmp_path):
    (tennis.draw() if format == "dot" else tennis).save(tmp_path / f"n.{format}")
    assert netlang.load(tmp_path / f"n.{format}").predict(FRAME)[:, 0].tolist() == PLAYS


def test_a_strange_word_in_a_row(tennis):
    with pytest.raises(NetlangError, match=r"word 'Snow'\n.*Overcast, Rain and Sunny"):
        tennis.run("Snow,Hot,High,Weak")


def test_a_strange_word_in_a_file_has_its_place(tennis, saved):
    with pytest.raises(NetlangError, match=r"csv:5:4: error: column 2 \(Outlook\).*'Snow'"):
        str(tennis.run_data(saved(TENNIS.replace("D4,Rain", "D4,Snow"), "snow.csv")))


def test_too_few_words_in_a_row(tennis):
    with pytest.raises(NetlangError, match="2 values for 4 columns"):
        tennis.run("Sunny,Hot")


@pytest.mark.parametrize("count", [4, 10])
def test_it_says_how_many_inputs_the_file_needs(count, saved):
    wanted = f"needs 8 inputs, but the net has {count}: 3 for Outlook, 3 for Temperature, 1 for"
    with pytest.raises(NetlangError, match=wanted):
        perceptron(count).train(data=saved(TENNIS, "tennis.csv"))


def test_it_says_so_of_a_file_of_numbers_too(saved):
    with pytest.raises(NetlangError, match="needs 3 inputs, but the net has 2"):
        perceptron(2).train(data=saved("a,b,c,label\n1,2,3,0\n4,5,7,1\n", "d.csv"))


def test_a_file_with_no_header_loses_no_row(saved):
    bare = "\n".join(line.partition(",")[2] for line in TENNIS.splitlines()[1:])
    training = perceptron(8).train(data=saved(bare, "bare.csv"))
    assert training.score.rows == 14
    assert training.net.predict(FRAME.iloc[:, 1:5].to_numpy())[:, 0].tolist() == PLAYS


def test_a_pair_of_frames(tennis):
    pair = FRAME.iloc[:, 1:5], FRAME["PlayTennis"]
    assert perceptron(8).train(data=pair).net == tennis


def test_a_net_of_arrays_refuses_words():
    net = netlang.loads("net n { input x [shape=[8]]; output y; y = sigmoid(dense(x, 1)) }")
    with pytest.raises(NetlangError, match="Outlook holds words"):
        net.train(data=FRAME)


def passengers():
    """Made up, in the columns of the Titanic's list as Kaggle has it."""
    dice = random.Random(1)
    lines = ["PassengerId,Survived,Pclass,Name,Sex,Age,SibSp,Parch,Ticket,Fare,Cabin,Embarked"]
    for i in range(1, 300):
        sex, age = dice.choice(["male", "female"]), dice.choice(["", 4, 22, 0.75, 38, 61])
        ticket = dice.choice(["A/5 21171", "PC 17599", 113803]) if i > 3 else f"A/5 {i}"
        cabin, port = dice.choice(["", "", "C85"]) if i > 1 else "", dice.choice("SSCQ")
        name = f"\"Number{i}, Mr. N ('N') O'N\""
        cells = i, int(sex == "female"), dice.randint(1, 3), name, sex, age, 1, 0, ticket, 7.25
        lines.append(",".join(map(str, (*cells, cabin, port))))
    return "\n".join(lines)


def test_the_passengers_train_on_the_columns_that_are_named(saved):
    options = {"target": "Survived", "columns": "Pclass,Sex,Age,Embarked", "skip_incomplete": True}
    net = netlang.new("6-1").train(data=saved(passengers(), "titanic.csv"), **options).net
    assert net.run("Pclass=1, Sex=female, Age=30, Embarked=Q")["y"] > 0.9


def test_the_passengers_need_their_columns_chosen(saved):
    with pytest.raises(NetlangError, match=r"(?s)needs \d+ inputs.*1 for Sex.*columns="):
        netlang.new("6-1").train(data=saved(passengers(), "titanic.csv"), target="Survived")


def test_single_quotes_may_hold_a_number_or_a_comma(saved):
    text = "'name','x1','x2'\n'Smith, A','1','0.5'\n'O\\'Neil',0,'1'\n"
    found = str(netlang.new("2-1").set("y.x1=1,y.x2=2,y.bias=0").run_data(saved(text, "q.csv")))
    assert [line.split(",")[:2] for line in found.splitlines()[1:]] == [["1", "0.5"], ["0", "1"]]


def test_a_missing_word_is_named_by_its_column(tennis):
    with pytest.raises(NetlangError, match="no value is given for Outlook"):
        tennis.run("Temperature=Hot, Humidity=High, Wind=Weak")


def trained(saved, net, rows, **options):
    sketch = perceptron(net) if isinstance(net, int) else netlang.loads(net)
    return sketch.train(data=saved(rows.replace(" / ", "\n"), "rows.csv"), **options)


@pytest.mark.parametrize(
    "inputs, rows",
    [
        (4, "colour,ripe,class / red,maybe,a / blue,maybe,a / red,yes,b / blue,no,a / red,no,a"),
        (4, "red,maybe,a / blue,maybe,a / red,yes,b / blue,no,a / red,no,a"),
        (
            2,
            "by,link,spam / us,na,ham / me,ok,spam / us,ok,ham / me,na,spam / us,ok,ham",
        ),
        (4, "tag,len,class / #ml,long,a / news,short,b / #ml,short,a / fun,long,a / news,long,b"),
        (3, "age,class / 10-19,a / 20-29,b / 30-39,b / 10-19,a / 20-29,b"),
    ],
    ids=["maybe", "no header", "a heading among its words", "hash tags", "bands"],
)
def test_no_row_is_lost_or_made_up(saved, inputs, rows):
    assert trained(saved, inputs, rows).score.rows == 5


def test_a_first_line_with_two_readings_is_refused(saved):
    with pytest.raises(NetlangError, match="the header, or the first row"):
        trained(saved, 1, "link,spam / none,ham / some,spam / none,ham / some,spam")


def test_a_missing_cell_in_the_first_row(saved):
    with pytest.raises(NetlangError, match="1 row of 3 is incomplete"):
        trained(saved, 2, "colour,size,class / red,,a / red,1,b / blue,2,a")


SEX = "Sex,Survived / female,1 / male,0 / female,1 / male,0"
NAMED = "net n {{ input {}; output y [activation=step]; input -> y }}"


@pytest.mark.parametrize("name, value", [("female", 1), ("is_male", 0), ("sex", 0)])
def test_an_input_is_on_for_the_word_that_it_is_named_after(saved, name, value):
    net = trained(saved, NAMED.format(name), SEX, columns="Sex", target="Survived").net
    assert net.run([1])["y"] == value


@pytest.mark.parametrize("name", ["woman", "not_male"])
def test_a_name_that_may_mean_either_word_is_refused(saved, name):
    with pytest.raises(NetlangError, match="which of female and male"):
        trained(saved, NAMED.format(name), SEX, columns="Sex", target="Survived")


def test_one_hot_inputs_keep_the_order_of_their_names():
    sketch = netlang.loads(NAMED.format("sunny, overcast, rain, strong"))
    net = sketch.train(data=FRAME, columns="Outlook,Wind", target="PlayTennis").net
    assert list(net.evaluate("Sunny,Strong").values.values())[:4] == [1, 0, 0, 1]


def test_inputs_of_minus_one_and_one_keep_their_values(saved):
    net = NAMED.format("x1, x2 [values=[-1, 1]]")
    found = trained(saved, net, "a,b,class / p,u,g / q,u,h / p,v,h / q,v,h").net
    assert [row[-1] for row in found.table()] == [0, 1, 1, 1]


def test_yes_can_be_one_word_of_several(saved):
    net = trained(saved, 4, "ripe,size,class / yes,1,a / no,2,b / maybe,3,b / yes,2,a").net
    assert net.run("yes,1") == net.run([0, 0, 1, 1])


def test_rows_with_no_header_run_on_a_net_that_knows_their_words(tennis, saved):
    rows = saved("Sunny,Hot,High,Weak,No\nRain,Mild,Normal,Strong,No\n", "bare.csv")
    assert len(str(tennis.run_data(rows)).splitlines()) == 3


def test_a_dollar_sign_in_a_word_is_no_mathematics(saved):
    net = trained(saved, 1, "Price,class / 1$,a / 5$-10$,b / 1$,a / 5$-10$,b").net
    assert "5$-10$" not in net.draw().format("tex") and net.run("5$-10$") == net.run([1])
