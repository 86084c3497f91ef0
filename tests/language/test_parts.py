import itertools

import pytest
from conftest import SPECS

import netlang

GATES = (SPECS / "gates.net").read_text()


def with_gates(body, ends="input a, b; output y"):
    return netlang.loads(f"{GATES}\nnet main {{ {ends}\n{body}\n}}")


def test_the_adder_adds():
    adder = netlang.load(SPECS / "adder4.net")
    assert len(adder.network.neurons) == 5 + 3 * 9
    for a, b in itertools.product(range(16), repeat=2):
        bits = {f"{name}{i}": n >> i & 1 for name, n in (("a", a), ("b", b)) for i in range(4)}
        assert sum(bit << i for i, bit in enumerate(adder.run(bits).values())) == a + b


def test_a_net_written_back_has_no_parts_and_is_the_same():
    adder = netlang.load(SPECS / "adder4.net")
    for format in ("net", "yaml"):
        assert "use" not in adder.convert(format) and netlang.loads(adder.convert(format)) == adder


def test_one_source_twice_adds_the_weights():
    assert with_gates("y = nand(a, a)", "input a; output y").network.neurons[0].weights == (-4,)


def test_a_constant_goes_into_the_bias():
    (neuron,) = with_gates("y = nand(a, 1)", "input a; output y").network.neurons
    assert (neuron.bias, neuron.weights) == (1, (-2,))


def test_a_part_inherits_nothing():
    net = with_gates("node [activation=relu, bias=9, color=red]; edge [label=w]; y = xor(a, b)")
    assert net == with_gates("a, b [color=red]; y = xor(a, b)")


def test_parts_mix_with_neurons_ranges_and_layers():
    ends = "input x1, x2; output y [activation=linear, bias=0]"
    net = with_gates("p = xor(input); q = and(x1..x2); {p q} -> y [weight=[1, 2]]", ends)
    assert net.expect("y = x1 + x2").check()


def test_a_discarded_output_leaves_no_dead_neurons(saved):
    text = "net n { input a, b; output y; _, y = half_adder(a, b) }"
    net = netlang.load(saved(f'use "{SPECS / "half_adder.net"}"\n{text}'))
    assert len(net.network.neurons) == 2 and net.expect("y = a and b").check()


def test_a_part_keeps_its_softmax_names_and_thresholds():
    part = """net part { input a; param w = 2; h [activation=leaky_relu, slope=0.5, threshold=1]
        output p, q [activation=softmax, bias=0]
        a -> h [weight=w]; h -> output [weight=[1, -w]] }"""
    whole = netlang.loads(part + "\nnet n { input x; output y; y, _ = part(x) }")
    assert whole.run([-1])["y"] == netlang.loads(part).run([-1])["p"]
    assert netlang.loads(whole.convert()) == whole


@pytest.mark.parametrize(
    "parts", ["\n  - n = nand(a, b)\n  - y = not(n)", "\n  n: nand(a, b)\n  y: not(n)"]
)
def test_parts_in_yaml(saved, parts):
    saved(GATES, "gates.net")
    path = saved(
        f"net: main\nuse: gates.net\ninputs: [a, b]\noutputs: [y]\nparts:{parts}", "a.yaml"
    )
    assert netlang.load(path) == with_gates("n = nand(a, b); y = not(n)")


def test_an_error_in_a_part_shows_both_lines(saved):
    saved("net bad {\n input a; output y\n a -> y [wieght=1]\n}", "lib.net")
    with pytest.raises(netlang.NetlangError) as raised:
        netlang.load(saved('use "lib.net"\nnet n {\n input x; output y\n\n y = bad(x)\n}'))
    (found,) = raised.value.diagnostics
    assert str(found.span).endswith("lib.net:3:10")
    assert str(found.also[0][1]).endswith("example.net:5:2")


@pytest.mark.parametrize(
    "body, message",
    [
        ("y = nnd(a, b)", "did you mean 'n?and'"),
        ("y = nand(a)", "'nand' has 2 inputs, not 1"),
        ("y, z = nand(a, b)", "has 1 output, not 2"),
        ("y = main(a, b)", "part of itself: main -> main"),
        ("a = nand(a, b)", "'a' is an input"),
        ("y = nand(a, b); y = or(a, b)", "'y' is given twice"),
        ("y = nand(a, y)", "cycle"),
        ("y = nand(a, c)", "nothing feeds 'c'"),
        ("_ = nand(a, b)", "discards every output"),
        ("w = 0.5", "param w = 0.5"),
        ('use "gates.net"', "above the net"),
    ],
)
def test_errors(body, message):
    with pytest.raises(netlang.NetlangError, match=message):
        with_gates(body)


def test_a_sketch_is_no_part():
    with pytest.raises(netlang.NetlangError, match=r"(?s)is a sketch.*called here"):
        netlang.loads("net p { input a; output y; a -> y }\nnet n { input x; output y; y = p(x) }")


def test_files_may_use_each_other_but_not_leave_the_root(saved, tmp_path):
    saved('use "b.net"\nnet a { input x; output y; y = b(x) }', "a.net")
    path = saved('use "a.net"\nnet b { input x; output y; y = a(x) }', "b.net")
    with pytest.raises(netlang.NetlangError, match="b -> a -> b"):
        netlang.load(path)
    (tmp_path / "link.net").symlink_to(SPECS / "gates.net")
    with pytest.raises(netlang.NetlangError, match="outside the root"):
        netlang.load(saved('use "link.net"\nnet n { input x; output y; x -> y }'), root=tmp_path)
    for name, message in (("none.net", "cannot read"), ("/etc/passwd", "not a file of nets")):
        with pytest.raises(netlang.NetlangError, match=f":1:5: error: .*{message}"):
            netlang.load(saved(f'use "{name}"\nnet n {{ input x; output y; x -> y }}'))


def doubling(levels, call):
    first = "net p0 { input a; output y [activation=relu, bias=0]; a -> y [weight=1] }\n"
    rest = (
        f"net p{i + 1} {{ input a; output y; y = {call.format(f'p{i}')} }}\n" for i in range(levels)
    )
    return first + "".join(rest)


def test_deep_parts_stop_at_the_limit_on_nesting():
    assert netlang.loads(doubling(100, "{0}(a)")).run([3]) == {"y": 3}
    with pytest.raises(netlang.NetlangError, match="limit on nesting"):
        netlang.loads(doubling(500, "{0}(a)"))


def test_parts_that_double_are_refused_before_they_are_spelt_out():
    with pytest.raises(netlang.NetlangError, match="limit on neurons"):
        netlang.loads(doubling(60, "{0}({0}(a))"))
