"""Plain DOT drawings: the graph that Graphviz finds, and the net that is meant."""

import json
import subprocess
from collections import Counter

import pytest
from conftest import SPECS, needs

import netlang
from netlang import files
from netlang.formats.dot.graph import graphs
from netlang.ir.network import Symbol

SYNTAX = [
    'strict DiGraph { a -> b; a -> b [label=2]; b -> c -> d; "a" -> "c" + "d" }',
    "digraph { a:p:n -> b:s, c; {a b} -> subgraph s {d e}; subgraph s {f}; g -> subgraph s {} }",
    'digraph { node [label=x]; a; subgraph { node [label=y]; b; a; edge [label=1] a -> b } c -> a [label=""] }',
    "digraph { subgraph s { a } node [label=late]; subgraph s { b } -1.5 -> .5 [key=k]; -1.5 -> .5 [key=k, label=z] }",
    'digraph "g" {\n# a line\n rankdir=LR /* c */ <h<b>x</b>> -> "q\\"r\\\ns" [label=<w<sub>1</sub>>][color=red;] // c\n é -> 中 }',
    "digraph { subgraph t {a b} [label=no]; c, d [label=yes]; a -> {b -> c} }",
]


@needs("dot")
@pytest.mark.parametrize("text", SYNTAX)
def test_the_graph_is_the_one_that_graphviz_finds(text):
    made = subprocess.run(["dot", "-Tdot_json"], input=text.encode(), capture_output=True)
    (ours,), theirs = graphs(files.source("", text)), json.loads(made.stdout)
    nodes = {node["_gvid"]: node for node in theirs["objects"][theirs["_subgraph_cnt"] :]}

    def label(settings):
        return settings["label"].text if "label" in settings else ""

    assert {name: label(node.settings) for name, node in ours.nodes.items()} == {
        node["name"]: node.get("label", "").replace("\\N", "") for node in nodes.values()
    }
    assert Counter((e.source, e.target, label(e.settings)) for e in ours.edges) == Counter(
        (nodes[e["tail"]]["name"], nodes[e["head"]]["name"], e.get("label", ""))
        for e in theirs["edges"]
    )


def drawn(body, **options):
    return netlang.loads(f"digraph {{ {body} }}", **options)


def neurons(body, **options):
    """Each neuron as (activation, bias, weights by source)."""
    network = drawn(body, **options).network
    return {
        n.name: (
            n.activation and n.activation.name,
            n.bias,
            dict(zip(n.sources, n.weights, strict=True)),
        )
        for n in network.neurons
    }


@pytest.mark.parametrize("row, answer", [("1,0", 1), ("0,1", -1)])
def test_the_perceptron_runs(netlang_cli, row, answer):
    result = netlang_cli(
        "run", SPECS / "perceptron.dot", "--set", "w0=-1,w1=2,w2=1", "--input", row
    )
    assert result.stdout == f"y = {answer}\n"
    assert result.stderr.startswith("note: the drawing is read with inputs x1 and x2; output y")


@pytest.mark.parametrize(
    "label", ['"w₁"', "w_1", "<w<sub>1</sub>>", '"  w1\\n"', '"$w_{1}$"', "<<i>w</i>&#8321;>"]
)
def test_spellings_of_a_name(label):
    assert neurons(f"x -> y [label={label}]")["y"][2] == {"x": Symbol("w1")}


X = {"x": 2}
READINGS = {
    "x -> y [label=2]": {"y": (None, None, X)},
    "x -> y [weight=2]": {"y": (None, None, X)},
    "x -> y [label=2, weight=9]; z -> y [weight=5]": {"y": (None, None, {"x": 2, "z": None})},
    "x -> y [taillabel=2]": {"y": (None, None, X)},
    "y -> x [label=2, dir=back]": {"y": (None, None, X)},
    "x -> y [label=2]; y [bias=3, activation=ReLU]": {"y": ("relu", 3, X)},
    "node [bias=3, activation=tanh]; x -> y [label=2]": {"y": ("tanh", 3, X)},
    "x -> y [label=2]; c -> y [label=3]; c [label=-1]": {"y": (None, -3, X)},
    "x -> y [label=2]; Bias -> y [label=3]": {"y": (None, 3, X)},
    'x -> y [label=2]; c -> y [label=3]; c [label="x₀ = 1"]': {"y": (None, 3, X)},
    "x -> y [label=2]; 1 -> y [label=3]": {"y": (None, None, {"x": 2, "1": 3})},
    'x -> y [label=2]; y [label="out\\nLeaky ReLU"]': {"y": ("leaky_relu", None, X)},
    'x -> s [label=2]; s -> f -> y; s [label="∑"]; f [label="σ"]': {"y": ("sigmoid", None, X)},
    'y [label=out]; f [label=hardlim]; f -> y; s -> f; s [label="Σ"]; x -> s [label=2]': {"y": ("step_ge", None, X)},
    "x -> h [label=2]; h -> y": {"y": (None, None, X)},
    "x -> h -> {y z}": {"h": (None, None, {"x": None}), **dict.fromkeys("yz", (None, None, {"h": None}))},
    "x -> y; x -> y; z -> y [style=invis]; x -> z [color=white]; caption": {"y": (None, None, {"x": None})},
    'x -> y [label=2]; d -> y; x -> d; d [label="⋮"]': {"y": (None, None, X)},
    "a [style=invis]; b [style=invis]; a -> x; x -> y [label=2]; y -> b": {"y": (None, None, X)},
    'x -> y [label=2]; y [label="θ = 1.5"]': {"y": (None, -1.5, X)},
    'x -> y [label=2]; y [label="y\\nb=-1.5\\nReLU"]': {"y": ("relu", -1.5, X)},
    'x -> y [label=2]; y [xlabel="bias: 3"]': {"y": (None, 3, X)},
    'x -> y [label=2]; y [label="hard tanh", activation=linear]': {"y": ("linear", None, X)},
    "input -> Output [label=2]": {"Output": (None, None, {"input": 2})},
    "x -> output [label=2]; output -> y [label=1]": {"output_": (None, None, X), "y": (None, None, {"output_": 1})},
}  # fmt: skip


@pytest.mark.parametrize("body", READINGS)
def test_readings(body):
    assert neurons(body) == READINGS[body]


REFUSALS = {
    'x -> y [label="0,5"]': "not a weight",
    'x -> y [label="w1 * x1"]': "not a weight",
    "x -> y [label=relu]": "not a weight",
    "x -> y [label=x]": "names a node",
    "x -> y [label=1, headlabel=2]": "two labels",
    "x -> y [label=1]; x -> y [label=2]": "given twice",
    'x -> y [label="w=1"]; z -> y [label="w=2"]': "'w' is given twice",
    "x -> y [dir=both]": "both ways",
    "x -> y -> z -> y": "cycle",
    'x -> y; y [label="relu or tanh"]': "names relu and tanh",
    "x -> y; y [label=relu, activation=tanh]": "the label says relu",
    "{a b} -> y; a [label=1]; b [label=0]": 'constant="a"',
    '{x b} -> y; b [label="bias = -3"]': "unclear what the number",
    "x -> {h bias} -> y": "looks like a bias, but is fed",
    "x -> y; i -> y; i [style=invis]": "invisible node feeds",
    "x -> y [label='w1']": "DiagrammeR",
    'x -> y; y [label="non-linear"]': "may not be netlang's linear",
    'x -> y; y [label="leaky ReLU (0.2)"]': "may not be",
    "x -> y; y [label=ReLU6]": "may not be",
    'x -> y; y [label="≥ 2"]': "seems to hold a threshold",
    'x -> y [label=2]; b -> y; b [label="bias = -1"]': "unclear what the number",
    "x -- y": "write '->'",
    "x -> y } z -> y": "closes a '{'",
    "x; y": "no edges",
    "{" * 200 + "x -> y" + "}" * 200: "limit on nesting",
}


@pytest.mark.parametrize("body", REFUSALS, ids=lambda body: body[:40])
def test_refusals(body):
    with pytest.raises(netlang.NetlangError, match=REFUSALS[body]) as raised:
        drawn(body)
    assert raised.value.diagnostics[0].span and raised.value.diagnostics[0].hint


def test_an_undirected_graph_gets_a_hint():
    with pytest.raises(netlang.NetlangError, match="write 'digraph'"):
        netlang.loads("graph { a -- b }")


def test_x0_is_an_input_until_it_is_called_a_constant():
    body = "x0 -> y [label=3]; x -> y [label=2]"
    assert 'constant="x0"' in drawn(body).warnings[0].message
    assert neurons(body, constant="x0") == {"y": (None, 3, X)}


def test_gaps_are_filled_only_on_request():
    net = drawn('x -> y [label="w1=6"]')
    assert net.is_sketch and net.fill(activation="linear", bias=0).run([2]) == {"y": 12}


def test_clusters_are_layers():
    net = drawn(
        """subgraph cluster_0 { label="pixels"; x1 x2 }
        subgraph cluster_mid { label="hidden (ReLU)"; h2 h1 }
        subgraph cluster_2 { node [label=softmax]; p q }
        {x1 x2} -> {h1 h2} -> {p q}"""
    )
    layers = [(layer.name, layer.members, layer.look.label) for layer in net.network.layers]
    assert layers == [
        ("input", ("x1", "x2"), "pixels"),
        ("mid", ("h2", "h1"), "hidden (ReLU)"),
        ("output", ("p", "q"), None),
    ]
    assert [n.activation.name for n in net.network.neurons] == ["relu"] * 2 + ["softmax"] * 2
    assert netlang.loads(net.convert()) == net


def test_an_array_for_a_bias_is_refused(saved):
    drawing = saved('digraph { x -> y [label=1]; y [bias="[[[1]]]"] }', "deep.dot")
    with pytest.raises(netlang.NetlangError, match=r"deep\.dot:1"):
        netlang.load(drawing)
