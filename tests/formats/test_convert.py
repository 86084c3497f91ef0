"""A net written out and read back is the same net."""

import json

import pytest
import random_nets
import yaml
from conftest import SPECS
from hypothesis import assume, given
from hypothesis import strategies as st

import netlang

EVERYTHING = r"""
net "all of it" {
  title = "50% of \"it\": $\theta$"
  param w = 0.10, "node" = -1/3
  input a, "b c" [values=[-1, 0.5, 1]]
  input p1..p4 [values=onehot]
  input [label="In", color=teal]
  layer hidden = h1..h5 [activation=leaky_relu, slope=0.2, label="Hidden",
                         bias=[1, w, -w, ?, "node"]]
  layer alone = t [activation=step, threshold=-w, color="#f00"]
  output y2, y1 [activation=softmax, bias=0]
  h2 [label="two"]
  input -> hidden [weight=unknown]
  a -> t [weight=1e-30, label="first"]; "b c" -> t [weight=?]
  {hidden t} -> output [weight=transpose([[1, 2], [3, 4], [5, 6], [7, 8], [9, 10], [1e30, -w]])]
  expect y1 = not (a and p1) xor (count(p1..p4) >= 2 or a - -1 * (a + 2) == (a - p2) mod 3)
  expect y1, y2 = p1, 0.50 within 1/8
  expect -1, 1, 0, 0, 0, 1 -> 0.250, 1
}"""


def round_trip(net):
    for format in ("net", "yaml"):
        text = net.convert(format)
        again = netlang.loads(text, format=format)
        assert again.network == net.network, text
        assert again.convert(format) == text  # which also shows that the digits were kept


@given(random_nets.nets(numbers=[*random_nets.NUMBERS, "?", "w", "-w", "1e-9"]))
def test_random_nets(plain):
    round_trip(netlang.loads(plain.text()))


@pytest.mark.parametrize("path", sorted(SPECS.iterdir()), ids=lambda path: path.name)
def test_the_specs(path):
    for net in netlang.load_all(path):
        round_trip(net)


def test_every_feature():
    round_trip(netlang.loads(EVERYTHING))


def test_a_generic_net():
    round_trip(netlang.loads("net g { input x1..xn; output y; input -> h1..hm -> y }"))


awkward = st.text("ab1 \".\\,:#-[]{}?*&!|>'%@`é語", min_size=1, max_size=6) | st.sampled_from(
    [
        "node",
        "Input",
        "output",
        "input",
        "on",
        "x1..x3",
        "null",
        "unknown",
        "not",
        "and",
        "~",
        "1e3",
    ]
)


@given(st.lists(awkward, min_size=5, max_size=5, unique=True))
def test_awkward_names(words):
    assume(all(word.strip() and not word.endswith("\\") for word in words))
    x, y, w, label, name = ('"' + word.replace('"', '\\"') + '"' for word in words)
    w = w if words[2].isalpha() else '"w' + w[1:]
    text = f"""net {name} {{ input {x}; output {y}; param {w} = 1
        {y} [label={label}]; {x} -> {y} [weight={w}]; expect {y} = not {x} }}"""
    net = netlang.loads(text)
    assert (net.inputs, net.outputs) == ((words[0],), (words[1],))
    round_trip(net)


def formulas(leaves):
    def grow(inner):
        operator = st.sampled_from(
            ["and", "or", "xor", "nand", "nor", "xnor", "+", "-", "*", "<", ">=", "==", "!="]
        )
        pair = st.tuples(inner, operator, inner).map(lambda parts: f"({' '.join(parts)})")
        return (
            pair
            | inner.map("(not {})".format)
            | inner.map("(-{})".format)
            | inner.map("({} mod 3)".format)
        )

    return st.recursive(st.sampled_from(leaves), grow, max_leaves=8)


@given(formulas(["a", "b", "2", "0.5", "count(a, b)"]))
def test_formulas(formula):
    round_trip(netlang.loads(f"net f {{ input a, b; output y; input -> y; expect y = {formula} }}"))


def test_the_two_xor_files_and_their_json_are_one_net():
    net = netlang.load(SPECS / "xor.net")
    assert netlang.load(SPECS / "xor.yaml") == net
    assert netlang.loads(json.dumps(yaml.safe_load((SPECS / "xor.yaml").read_text()))) == net


def test_new_gives_a_sketch(netlang_cli):
    net = netlang.loads(netlang_cli("new", "4-8-5-3", "--output-activation", "softmax").stdout)
    assert [len(column) for column in net.network.columns] == [4, 8, 5, 3]
    assert net.is_sketch and net.network.softmax_groups == [net.outputs]
    assert "is not a shape" in netlang_cli("new", "22", status=2).stderr
