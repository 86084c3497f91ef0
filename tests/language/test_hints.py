"""A hint shows what to type, and what it shows is taken."""

import json
import shlex

import pytest
from conftest import process

import netlang
from netlang.language import grammar
from netlang.language.parts import Parts


def refusal(text):
    with pytest.raises(netlang.NetlangError) as caught:
        netlang.loads(text)
    return caught.value.diagnostics[0]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("hidden h1, h2", "layer hidden = h1, h2"),
        ("hidden h1 h2 [activation=relu]", "layer hidden = h1, h2 [activation=relu]"),
        ("layer middle: 3", "layer middle = h1..h3"),
        ("input x[2]", "input x1..x2"),
        ("inputs: [a, b]", "input a, b"),
        ("x[1] -> y", "x1 -> y"),
        ("x1 -> y : 1", "x1 -> y [weight=1]"),
        ('"a: b" -> y (-0.5) // why', '"a: b" -> y [weight=-0.5]'),
        ("y <- x", "x -> y"),
        ("x -> y [weight=[1 1]]", "x -> y [weight=[1, 1]]"),
        (
            'x -> y [weight=[1 -1; 2 3], label="1 2"]',
            'x -> y [weight=[[1, -1], [2, 3]], label="1 2"]',
        ),
        ("x -> y [weight=1, 2]", "x -> y [weight=[1, 2]]"),
        ("y.bias = 1", "y [bias=1]"),
        ("y {bias: 1}", "y [bias=1]"),
        ("y [bias=1, step]", "y [bias=1, activation=step]"),
        ("activation = step", "node [activation=step]"),
        ("neuron h1 [bias=1]", "h1 [bias=1]"),
    ],
)
@pytest.mark.parametrize("frame", ["net n {\n  input x\n  %s\n}", "net n { input x; %s\n}"])
def test_a_slip_is_shown_as_it_should_be_written(frame, typed, meant):
    assert refusal(frame % typed).hint.endswith(f": {meant}")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("nodes:\n  h: &h {slope: 1, bias: 1}\n  y: {<<: *h, bias: 2}", "{slope: 1, bias: 2}"),
        ("edges:\n  - a -> y: -1", "- {from: a, to: y, weight: -1}"),
        ("edges: [{from: a, to: y, weight: [1 1]}]", "[1, 1]"),
        ("hidden: [h1, h2]", "layers: {hidden: [h1, h2]}"),
    ],
)
def test_slips_in_yaml(typed, meant):
    assert refusal(f"inputs: [a]\noutputs: [y]\n{typed}").hint.endswith(f": {meant}")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("run specs/and.net 1,1", "run specs/and.net --input 1,1"),
        ("run specs/and.net -1 1 --trace", "run specs/and.net --trace --input -1,1"),
        ("run specs/and.net --input 1 0", "run specs/and.net --input 1,0"),
        ("table specs/and.net y.bias=1", "table specs/and.net --set y.bias=1"),
        ("draw specs/and.net and.svg", "draw specs/and.net -o and.svg"),
        ("new 2 2 1", "new 2-2-1"),
    ],
)
def test_slips_on_the_command_line(netlang_cli, typed, meant):
    assert netlang_cli(*typed.split(), status=2).stderr.endswith(f"write: netlang {meant}\n")


@pytest.mark.parametrize("name", ['"7"', '"a b"', '"node"', "h2", "spare"])
def test_a_neuron_that_feeds_nothing_is_a_warning_whose_hint_parses(name):
    text = f"net n {{ input x; output y; x -> h1 -> y; x -> {name}; %s }}"
    net = netlang.loads(text % "")
    (warning,) = net.warnings
    assert "reaches no output" in warning.message
    assert len(net.network.neurons) == 3 and "<svg" in net.draw().format("svg")
    assert netlang.loads(net.convert()) == net
    assert not netlang.loads(text % warning.hint.rpartition(": ")[2]).warnings


@pytest.mark.parametrize(
    "source", ["bias", "threshold", '"petal length"', '"7"', '"a.b"', '"a, b"']
)
@pytest.mark.parametrize("neuron", ["y", '"the end"'])
def test_each_number_is_set_by_the_name_in_the_message(netlang_cli, source, neuron):
    text = f"net n {{ input {source}; output {neuron} [activation=linear]; input -> output }}"
    command = ["run", "-", "--input", "10"]
    for value in ("1", "2"):
        hint = netlang_cli(*command, stdin=text, status=2).stderr.partition("as in ")[2]
        command += [word.replace("0.5", value) for word in shlex.split(hint.partition(";")[0])]
    assert netlang_cli(*command, stdin=text).stdout.endswith(" = 21\n")


def test_a_name_that_fits_two_numbers_is_refused():
    net = netlang.loads('net n { input c, "b.c"; output a, "a.b"; input -> output }')
    with pytest.raises(netlang.NetlangError, match=r"a\.from\.b\.c or a\.b\.from\.c"):
        net.set("a.b.c=1")
    assert net.set("a.b.from.c=1").network.neuron("a.b").weights == (1, None)


def test_labels_serve_in_settings_and_expectations():
    text = "net n { input x [label=age]; output y [label=old, activation=step]; x -> y }"
    assert netlang.loads(text).set("old.age=1, y.bias=-0.5").expect("old = age").check()


def test_no_message_depends_on_the_hash_seed(saved):
    both = saved("net n { input a, b, c, d; output d, c, b, a }")
    for command in (["check", both], ["run", "specs/and.net", "--input", "a=1,b=1,c=1,d=1"]):
        assert len({process(*command, env={"PYTHONHASHSEED": seed}).stderr for seed in "123"}) == 1


def test_json_with_a_surrogate_pair():
    title = "😀 \\ud83d\\ude00"
    net = {"title": title, "inputs": ["😀"], "outputs": ["y"], "edges": [{"from": "😀", "to": "y"}]}
    network = netlang.loads(json.dumps(net)).network
    assert (network.title, network.input_names) == (title, ("😀",))


def test_the_grammar_needs_no_home_folder(monkeypatch):
    def homeless(*_):
        raise RuntimeError("could not determine the home directory")

    monkeypatch.setattr("platformdirs.user_cache_path", homeless)
    assert grammar.parser("net.lark", start="number").parse("1")


@pytest.mark.parametrize("call", ["y = big(x)", "y, _ = big(x)"])
def test_too_many_calls_are_refused_before_any_is_spelt_out(saved, monkeypatch, call):
    monkeypatch.delattr(Parts, "spelt_out")
    big = "net big { input x; output y; x -> h1..h49999 -> y }\n"
    small = "".join(f"net n{i} {{ input x; output y; {call} }}\n" for i in range(21))
    with pytest.raises(netlang.NetlangError, match="limit on parts"):
        netlang.load_all(saved(big + small))


@pytest.mark.parametrize(("typed", "meant"), [("hl", "h1"), ("hI", "h1"), ("hO", "h0")])
def test_a_letter_is_taken_for_the_digit_that_it_resembles(typed, meant):
    hidden = "h0 = step(x); h1 = step(x); h2 = step(x)"
    found = refusal(f"net n {{ input x; output y; {hidden}; y = step({typed} - h2 - 0.5) }}")
    assert found.hint == f"did you mean '{meant}'?"
