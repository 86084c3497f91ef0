"""The habits of people who draw nets in Graphviz: captions, bias units, scripts and losses."""

import pytest

import netlang
from netlang.ir.network import Symbol


def drawn(body, **options):
    return netlang.loads(f"digraph {{ {body} }}", **options)


def roles(body, **options):
    """The inputs, the hidden neurons and the outputs."""
    network = drawn(body, **options).network
    hidden = [n.name for n in network.neurons if n.name not in network.outputs]
    return " | ".join(map(" ".join, (network.columns[0], hidden, network.outputs)))


def label(net, name):
    return net.network.node(name).look.label


def scripted(name, letter, index, layer=2):
    return f"{name} [label=<{letter}<sub>{index}</sub><sup>({layer})</sup>>];"


CAPTIONED = """height [shape=none]; subgraph cluster_in { label="Inputs"; i1 }
    height -> i1; i1 -> {m1 m2} -> out"""
SCRIPTS = scripted("c", "u", 0) + scripted("m1", "u", 1) + scripted("m2", "u", 2)
BIAS_UNIT = SCRIPTS + "{p q} -> {m1 m2}; {c m1 m2} -> out"

ROLES = {
    # captions
    CAPTIONED: "i1 | m1 m2 | out",
    "age -> x1; pay -> x2; {x1 x2} -> y": "x1 x2 |  | y",
    "{node [shape=plaintext] age pay} age -> p; pay -> q; {p q} -> y": "p q |  | y",
    "{node [shape=point] s t} s -> p; t -> q; {p q} -> y; y -> e; e [shape=point]": "p q |  | y",
    "age [shape=plain]; age -> p; p -> y [label=2]": "p |  | y",
    "data [shape=none]; subgraph cluster_input { p q } data -> {p q} -> y": "p q |  | y",
    "x [shape=none]; x -> h -> {y z}": "x | h | y z",
    'x [shape=none]; x -> n [label="?"]; n -> {y z}': "x | n | y z",
    "{node [shape=none] p q} {p q} -> {m n} -> y": "p q | m n | y",
    'subgraph cluster_0 { label="in layer 2"; n } x -> n -> {y z}': "x | n | y z",
    'subgraph cluster_0 { label="input to output"; x -> n -> {y z} }': "x | n | y z",
    # bias units
    BIAS_UNIT: "p q | m1 m2 | out",
    "{x0 x1 x2} -> {a1 a2}; {a0 a1 a2} -> y": "x1 x2 | a1 a2 | y",
    "{bias x0 x1} -> {a1 a2}; {a0 a1 a2} -> y": "x0 x1 | a1 a2 | y",
    "{x0 x1} -> {h0 h1} -> y": "x0 x1 | h0 h1 | y",
    "{x1 x2 b1} -> {h1 h2}; {h1 h2 b2} -> y": "x1 x2 | h1 h2 | y",
    "{x1 x2} -> {h1 h2}; {h1 h2 x3} -> y": "x1 x2 x3 | h1 h2 | y",
    "a -> {h1 h2}; {h1 h2 b} -> y": "a b | h1 h2 | y",
    '{x "+1"} -> y': "x |  | y",
    "x0 -> y [label=bias]; x1 -> y [label=w1]": "x1 |  | y",
    # nodes without edges
    '"Input 0"; "Input 1"; "Input 2"; {"Input 0" "Input 2"} -> y': "Input 0 Input 1 Input 2 |  | y",
    "x1; x2; x3; {x1 x2} -> y": "x1 x2 x3 |  | y",
    "age; pay; debt; {age debt} -> y": "age pay debt |  | y",
    "node [shape=box]; p; q; node [shape=circle]; p -> y": "p q |  | y",
    "r [shape=box]; p [shape=box]; q [shape=box]; {p q} -> y": "r p q |  | y",
    "{rank=same; age pay} age -> y": "age pay |  | y",
    '{rank=same; t [shape=none, label="Input layer"]; p q} {p q} -> y': "p q |  | y",
    "{x1 x2} -> y; x3 -> y [style=invis]": "x1 x2 x3 |  | y",
    "{p q} -> y; subgraph cluster_legend { s -> t [label=excites] }": "p q |  | y",
    '{p q} -> y; node [shape=none]; "input layer" -> "output layer"': "p q |  | y",
    # one neuron in boxes
    'y [shape=record, label="{<i> Σ|<o> σ}"]; {p q} -> y:i': "p q |  | y",
    "p:e -> y:w; q:e -> y:nw": "p q |  | y",
    # losses
    "{p q} -> guess; guess -> Loss": "p q |  | guess",
    "{p q} -> guess; {guess target} -> cost -> optimizer": "p q |  | guess",
    '{p q} -> {o1 o2} -> e; e [label="Cross-entropy"]': "p q |  | o1 o2",
    "{p q} -> y -> {Loss Accuracy}": "p q |  | y",
    "{p q} -> {h1 h2} -> cost": "p q | h1 h2 | cost",
    "{cost error} -> loss": "cost error |  | loss",
    "{p q} -> m; m -> loss [label=2]": "p q | m | loss",
}  # fmt: skip


@pytest.mark.parametrize("body", ROLES)
def test_roles(body):
    assert roles(body) == ROLES[body]
    net = drawn(body)
    assert netlang.loads(net.convert()) == net


REFUSALS = {
    "age [shape=none]; age -> n -> {y z}": "only the caption",
    "subgraph cluster_in { p q } x -> {p q} -> y": "only the caption",
    "subgraph cluster_h { c m n } {p q} -> {m n}; {c m n} -> y": 'constant="c"',
    "{p q} -> {h1 h2}; {h1 h2 h3} -> y": 'constant="h3"',
    "{p q} -> {h1 h2 h3}; {h1 h2} -> y": "unused hidden neuron",
    "{p q} -> {o1 o2}; o3": "looks like an output",
    'node [shape=box]; p; "a remark"; node [shape=circle]; p -> y': "unused input or only a remark",
    'node [shape=record]; i [label="<a>|<b>"]; h [label="<p>|<q>"]; i:a -> h:p': "several fields",
    'h [shape=Mrecord, label="<p>|<q>"]; x -> h:p': "several fields",
    'h [shape=record, label="<p> σ|<q> σ"]; x -> h:p': "several fields",
    'i [label=<<table><tr><td>p</td><td>q</td></tr></table>>]; i -> y': "fields",
    'x -> h -> {y z}; h [label="Hidden\\n128 neurons"]': "whole layer",
    "p -> y [label=<w<sub>1</sub><sup>(2)</sup>>]; q -> y [label=<w<sub>1,2</sub>>]": "both 'w1_2'",
    "node [shape=record]; i:a -> h:p; i:b -> h:q": "several fields",
    "{p q} -> {o1 o2} -> argmax": "an operation",
    '{x w} -> m -> y; m [label="×"]': "an operation",
    "x1 -> w1 -> y; x2 -> w2 -> y": "the weight of the edge",
    "{p q} -> {o1 o2} -> scores; scores [shape=none]": "caption of the outputs",
    "{p q} -> {y z} [label=W]": "a matrix",
    "{p q} -> y [label=<w<sup>(1)</sup>>]": "a matrix",
    "p -> y [label=<10<sup>3</sup>>]": "not a weight",
    "p -> y [label=<w<sup>-1</sup>>]": "not a weight",
}  # fmt: skip


@pytest.mark.parametrize("body", REFUSALS)
def test_refusals(body):
    with pytest.raises(netlang.NetlangError, match=REFUSALS[body]) as raised:
        drawn(body)
    assert raised.value.diagnostics[0].span and raised.value.diagnostics[0].hint


def test_a_caption_labels_its_input():
    net = drawn(CAPTIONED)
    assert label(net, "i1") == "height"
    assert "left out" not in net.warnings[0].message


def test_constant_settles_the_question():
    assert roles(BIAS_UNIT, constant="c") == "p q | m1 m2 | out"
    body = "{p q} -> {h1 h2}; {h1 h2} -> y; h3 -> y [label=4]"
    assert drawn(body, constant="h3").network.neuron("y").bias == 4


LABELS = {
    "<u<sub>1</sub><sup>(2)</sup>>": "$u_{1}^{(2)}$",
    "<<i>u</i><SUP>[2]</SUP><SUB><i>j</i></SUB>>": "$u_{j}^{[2]}$",
    "<net<sub>out</sub>>": "net$_{out}$",
    "<area in m<sup>2</sup>>": "area in $m^{2}$",
    "<w<sub>i</sub>x<sub>i</sub>>": "$w_{i}x_{i}$",
    '"u_1^(2)"': "$u_{1}^{(2)}$",
    "<u<sub>1</sub>>": "u₁",
    "snake_case": "snake_case",
    '"AND (θ = 1.5)"': "AND",
}


@pytest.mark.parametrize("written", LABELS)
def test_labels_are_set(written, tmp_path):
    net = drawn(f"x -> y; y [label={written}]")
    assert label(net, "y") == LABELS[written]
    net.draw().save(tmp_path / "net.svg")
    assert not {"$", "^"} & set((tmp_path / "net.svg").read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    "written",
    [
        "<v<sub>11</sub><sup>(1)</sup>>",
        "<v<sup>[1]</sup><sub>11</sub>>",
        '"v₁₁⁽¹⁾"',
        '"$v_{11}^{(1)}$"',
        '"v_11^(1)"',
        "<v<sub>11</sub><sup>(1)</sup> = 3>",
    ],
)
def test_a_weight_with_a_superscript_has_a_name(written):
    assert drawn(f"x -> y [label={written}]").network.neuron("y").weights == (Symbol("v11_1"),)


def test_a_greek_weight_may_be_written_in_tex():
    net = drawn(r'x -> y [label="$\theta_{1}^{(2)}$"]')
    assert net.network.neuron("y").weights == (Symbol("θ1_2"),)


def test_an_unused_input_keeps_its_place_in_a_row():
    net = drawn("x1; x2; x3; x1 -> y [label=1]; x3 -> y [label=100]")
    assert net.fill(activation="linear", bias=0).run([1, 2, 3]) == {"y": 301}


@pytest.mark.parametrize("head", ["subgraph hid { cluster=true;", "{ graph [cluster=yes];"])
def test_a_subgraph_may_say_that_it_is_a_cluster(head):
    network = drawn(head + ' label="sigmoid"; h1; h2 } {p q} -> {h1 h2} -> y').network
    assert ("h1", "h2") in [layer.members for layer in network.layers]
    assert network.neuron("h1").activation.name == "sigmoid"


def test_the_innermost_cluster_gives_the_activation():
    body = "subgraph cluster_a { label=relu; m; subgraph cluster_b { label=tanh; n } } x -> {m n}"
    assert [n.activation.name for n in drawn(body).network.neurons] == ["relu", "tanh"]


def test_labels_are_kept_and_none_is_invented(tmp_path):
    net = drawn(
        """subgraph cluster_1 { m n }
        subgraph cluster_2 { label="Decision"; gate [label="both on?"] }
        {p q} -> {m n} -> gate -> answer"""
    )
    net.draw().save(tmp_path / "net.svg")
    figure = (tmp_path / "net.svg").read_text(encoding="utf-8")
    assert net.network.outputs == ("answer",)
    assert ">both on?<" in figure and ">Decision<" in figure and ">layer" not in figure
    assert netlang.loads(net.convert()) == net


@pytest.mark.parametrize("body", ["{{p q}} -> y; {labelled}", "{labelled}; {{p q}} -> y"])
def test_an_edge_may_get_its_label_in_another_statement(body):
    net = drawn(body.format(labelled="p -> y [label=2]; q -> y [label=3]"))
    assert net.network.neuron("y").weights == (2, 3)


def test_a_note_says_when_two_nodes_of_one_shape_are_one_neuron():
    start = "node [shape=circle]; 1 -> 3; 2 -> 3; 3 -> 4"
    assert drawn(start).warnings[-1].message == "3 -> 4 is read as one neuron"
    # Each remedy of the hint settles it.
    assert roles(f'{start} [label="?"]') == "1 2 | 3 | 4"
    for settled in (' [label="?"]', "; 4 [shape=none]", '; 3 [label="Σ"]'):
        assert len(drawn(start + settled).warnings) == 1
