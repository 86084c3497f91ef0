"""Recurrent nets, against their unrolled form and against a loop that shares no code with them."""

import json
import random
from fractions import Fraction

import numpy as np
import pytest

import netlang
from netlang import NetlangError
from tests.random_nets import EXACT, FUNCTIONS, NUMBERS, SMOOTH

pytestmark = pytest.mark.filterwarnings("ignore::netlang.TieWarning")

SUM = """net total {
  input x
  output s [activation=linear, bias=0]
  x -> s [weight=1]
  s -> s [weight=1, delay=1]
}"""


class Random:
    def __init__(self, seed, activations, numbers=NUMBERS):
        self.pick = pick = random.Random(seed)
        inputs, neurons = ["x1", "x2"], ["a", "h1", "h2", "y"]
        self.starts = {name: pick.choice(["0", "0", "1", "-0.5"]) for name in inputs + neurons}
        self.units, lines = [], ["input x1, x2", "output h2, y"]
        lines += [f"{name} [start={start}]" for name, start in self.starts.items()]
        for i, name in enumerate(neurons):
            edges = [
                (source, 0) for source in pick.sample(inputs + neurons[:i], pick.randint(0, 2))
            ]
            edges += pick.sample([(x, k) for x in inputs + neurons for k in (1, 2, 3)], 2)
            weights = {edge: pick.choice(numbers) for edge in edges}
            activation, bias = pick.choice(activations), pick.choice([*numbers, "[]", "[]"])
            lines.append(f"{name} [activation={activation}, bias={bias}]")
            lines += [f"{x} -> {name} [weight={w}, delay={k}]" for (x, k), w in weights.items()]
            self.units.append((name, activation, bias.replace("[]", "0"), weights))
        self.net = netlang.loads("net random {\n" + "\n".join(lines) + "\n}")

    def rows(self, count, values=("0", "1", "-2", "0.3")):
        return [self.pick.choices(values, k=2) for _ in range(count)]

    def by_hand(self, rows):
        history = [{name: Fraction(start) for name, start in self.starts.items()}] * 3
        for x1, x2 in rows:
            history.append({"x1": Fraction(x1), "x2": Fraction(x2)})
            for name, activation, bias, weights in self.units:
                terms = (Fraction(w) * history[-1 - k][x] for (x, k), w in weights.items())
                history[-1][name] = FUNCTIONS[activation](Fraction(bias) + sum(terms))
        return [{"h2": values["h2"], "y": values["y"]} for values in history[3:]]


def flat(steps):
    return [value for step in steps for value in step.values()]


@pytest.mark.parametrize("seed", range(30))
def test_a_net_its_unrolled_form_and_both_as_written_back_agree(seed):
    case = Random(seed, EXACT)
    rows = case.rows(1 + seed % 6)
    wanted = case.by_hand(rows)
    assert case.net.run(rows) == wanted
    unrolled, row = case.net.unroll(len(rows)), [x for step in rows for x in step]
    assert list(unrolled.run(row).values()) == flat(wanted)
    assert unrolled.predict(list(map(float, row))) == pytest.approx(flat(wanted))
    for format in ("net", "yaml"):
        assert netlang.loads(case.net.convert(format)) == case.net
        assert list(netlang.loads(unrolled.convert(format)).run(row).values()) == flat(wanted)


@pytest.mark.parametrize("seed", range(8))
def test_gradients_through_time_agree_with_finite_differences(seed):
    case = Random(seed, [*SMOOTH, "linear"])
    rows, h = case.rows(5), Fraction(1, 10**6)
    text = "; ".join(map(",".join, rows))
    grad = case.net.unroll(5).grad(input=text, target="; ".join(["1,0"] * 5))
    slopes = json.loads(grad.format("json"))["numbers"]

    def loss(name, change):
        net = case.net.set({name: Fraction(case.net.get(name)) + change})
        return sum((1 - step["h2"]) ** 2 + step["y"] ** 2 for step in net.run(rows)) / 2

    assert any(".delay" in name and slope != 0 for name, slope in slopes.items())
    for name, slope in slopes.items():
        assert slope == pytest.approx((loss(name, h) - loss(name, -h)) / (2 * h), abs=1e-5)


@pytest.mark.parametrize("seed", range(20))
def test_a_stream_agrees_with_the_interpreter(seed):
    case = Random(seed, EXACT + SMOOTH * (seed % 2) * 3)
    rows = case.rows(60, ("0", "1", "0.3") if seed % 3 else ("0", "1"))
    found = case.net.predict(np.array(rows, float))
    assert found.ravel() == pytest.approx(list(map(float, flat(case.net.run(rows)))), rel=1e-9)


def test_the_serial_adder(netlang_cli):
    bits = "1,0; 1,1; 1,0; 0,0; 0,1; 1,1; 0,0"
    told = netlang_cli("run", "specs/serial_adder.net", "--input", bits).stdout
    assert told.splitlines() == [f"step {t}: y = {y}" for t, y in enumerate("1001101", 1)]
    rule = "y_2 = x1_2 xor x2_2 xor (x1_1 and x2_1)"
    told = netlang_cli("check", "specs/serial_adder.net", "--unroll", 2, "--expect", rule).stdout
    assert "2 expectations hold" in told


def test_data_is_one_sequence_across_batches_and_each_printing_starts_afresh(tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("x\n" + "1\n" * 70_000)
    assert str(netlang.loads(SUM).run_data(path)).endswith("\n1,70000")
    path.write_text("x\n1\n2\n")
    result = netlang.loads(SUM).run_data(path)
    assert str(result) == str(result) == "x,s\n1,1\n2,3"
    typed = netlang.loads(SUM).evaluate("1; 2").format("json")
    assert json.loads(result.format("json")) == json.loads(typed)
    assert json.loads(typed)["steps"][1]["outputs"] == {"s": 3}
    assert "linear(1·2 + 1·1)" in str(netlang.loads(SUM).trace_data(path))


def test_a_fraction_that_keeps_growing_goes_on_as_a_float():
    net, rows = netlang.loads(SUM, set="s.s=0.1234567891"), [[1]] * 405
    result, said = net.evaluate(rows), "at step 402: exact values pass 4,000 digits at 's'"
    weight = Fraction("0.1234567891")
    assert result.outputs[399]["s"] == (1 - weight**400) / (1 - weight)
    assert type(result.outputs[-1]["s"]) is float
    assert said in result.notes()[0].message
    for compute in (net.run, net.predict):
        with pytest.warns(UserWarning, match=said):
            compute(rows)


def test_a_failed_claim_names_its_step():
    checked = netlang.loads(SUM, expect="[1] [2] [3] -> [1] [3] [7]").check()
    assert not checked
    assert "at step 3, where x = 3, s(t−1) = 3: s should be 7, but is 6" in str(checked)


@pytest.mark.parametrize("format", ["net", "yaml"])
def test_claims_are_written_back(format):
    net = netlang.loads(SUM, expect=["[1] [-2.5] -> [1] [-1.5] within 0.1", "[1] -> [1]"])
    assert netlang.loads(net.convert(format)) == net


def test_training_on_sequences_of_any_lengths_gives_back_the_recurrent_net():
    claims = ["[1] [0] [1] -> [2] [1] [2.5] within 0.001", "[0] [1] -> [0] [2] within 0.001"]
    trained = netlang.loads(SUM, set="s.x=?,s.s=?", expect=claims).train()
    assert trained and trained.net.check() and "delay=1" in str(trained)
    assert [trained.net.get("s.x"), trained.net.get("s.s")] == pytest.approx([2, 0.5], abs=0.01)


def test_set_tells_apart_the_edges_between_two_nodes():
    net = netlang.loads(SUM.replace("}", "x -> s [weight=1, delay=1]\n}"))
    assert flat(net.set("s.x=2,s.x.delay1=10,s.s=0").run([1, 0])) == [2, 10]


def test_a_softmax_a_threshold_and_a_formula_survive_unrolling():
    net = netlang.loads("""net n {
      input x; output p, q [activation=softmax, threshold=[1, 2]]
      param k = 3
      m = k * x^2
      m -> output [weight=[1, 0.5]]; {m p} -> q [weight=-1, delay=1]; m [start=4]
    }""")
    unrolled = netlang.loads(net.unroll(2).convert())
    assert list(unrolled.run([1, 2]).values()) == pytest.approx(flat(net.run([1, 2])))
    assert unrolled.get("q.threshold") == 2


@pytest.mark.parametrize(
    "command",
    [
        "table",
        "plot",
        "solve --expect s=x",
        "grad --input 1",
        "grad --symbolic",
        "convert --format python",
        "convert --format torch",
        "check --expect s=x",
        "train --expect s=x",
    ],
)
def test_a_command_that_takes_rows_suggests_unrolling(netlang_cli, tmp_path, command):
    (path := tmp_path / "sum.net").write_text(SUM)
    name, *options = command.split()
    told = netlang_cli(name, path, *options, status=2).stderr
    assert "--unroll 3" in told
    assert "--expect" in command or "sum.net:5:" in told


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (", delay=1", "", "give it [delay=1]"),
        ("delay=1", "delay=0.5", "a whole number of steps"),
        ("delay=1", "delay=1000000", "the limit on delays"),
        ("bias=0", "delay=1", "belongs to an edge"),
        ("bias=0", "start=w", "takes a number"),
        ("}", "s -> s [weight=2, delay=1]\n}", "twice"),
        ("}", "expect [1] [2] -> [1]\n}", "2 steps of inputs, but 1 of outputs"),
        ("}", "}\nnet user { input a; output b; b = total(a) }", "cannot be a part"),
        ("}", "expect [1, 2] -> [1]\n}", "2 values for 1 input"),
    ],
)
def test_slips_are_explained(old, new, message):
    with pytest.raises(NetlangError) as caught:
        netlang.loads(SUM.replace(old, new))
    assert message in str(caught.value)


def test_unrolling_past_a_limit_is_refused_before_anything_is_made():
    with pytest.raises(NetlangError, match="the limit on neurons"):
        netlang.loads(SUM, unroll=10**12)
