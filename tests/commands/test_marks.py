"""What counts as the same, and which slip is named."""

import itertools
import random

import pytest
from conftest import SPECS, one_neuron

import netlang
from netlang import NetlangError

XOR = netlang.load(SPECS / "xor.net")
LATCH = netlang.load(SPECS / "latch.net")


def net(body):
    return netlang.loads(f"net n {{ {body} }}")


def mark(answer, reference, **options):
    result = answer.check(against=reference, **options)
    (found,) = result.marks
    assert bool(result) == (found.verdict == "right")
    return found


def layers(first, biases, second=((1, -2),), last=(-0.5,), activation="step", values="[-2,0,1,3]"):
    outputs = ", ".join(f"y{i + 1}" for i in range(len(second)))
    rows = [str([list(row) for row in matrix]) for matrix in (first, second)]
    return net(f"""input x1, x2 [values={values}]; output {outputs} [bias={list(last)}]
        layer hidden = h1, h2 [bias={list(biases)}]; node [activation={activation}]
        input -> hidden [weight={rows[0]}]; hidden -> output [weight={rows[1]}]""")


@pytest.mark.parametrize("name", ["xor_relu.net", "xor_gates.net", "xor.yaml"])
def test_other_weights_and_neurons_are_fine(name):
    assert mark(netlang.load(SPECS / name), XOR).verdict == "right"
    assert mark(XOR, netlang.load(SPECS / name)).verdict == "right"


def test_random_gates_are_marked_as_plain_python_has_it():
    draw, rows = random.Random(0), list(itertools.product((0, 1), repeat=3))
    reference = netlang.loads(one_neuron("step", -1.5, 1, 1, 1))
    for _ in range(150):
        bias, weights = draw.randint(-4, 0), [draw.randint(1, 3) for _ in range(3)]
        on = {row: bias + sum(map(int.__mul__, weights, row)) > 0 for row in rows}
        wrong = [row for row in rows if on[row] != (sum(row) > 1)]
        found = mark(netlang.loads(one_neuron("step", bias, *weights)), reference)
        assert found.verdict == ("wrong" if wrong else "right")
        if wrong:
            assert tuple(found.difference.steps[0].values()) == wrong[0]
            assert found.difference.found == {"y": on[wrong[0]]}


def test_an_answers_own_values_and_claims_count_for_nothing():
    found = mark(net("input x1, x2 [values=[0]]; output y; y = step(x1 + x2); expect y = 0"), XOR)
    assert found.message() == "at x1 = 1, x2 = 1: y should be off (9.383e-14), but is 1"


def test_names_come_before_order():
    reference = net("input a, b; output y; y = step(a - b)")
    assert mark(net("input b, a; output y; y = step(2*a - 2*b)"), reference).notes == []
    found = mark(net("input p, q; output y; y = step(p - q)"), reference)
    assert (found.verdict, found.notes) == (
        "right",
        ["inputs are matched by order: p as a and q as b"],
    )
    assert "has 1 input" in mark(net("input a; output y; y = step(a)"), reference).message()


@pytest.mark.parametrize(
    "claim, answer, verdict",
    [
        ("expect y = x", "sigmoid(2*x - 1)", "right"),
        ("expect y = x", "step(x)", "right"),
        ("expect y = x", "tanh(2*x - 1)", "wrong"),
        ("expect y = x", "0.9*x", "wrong"),
        ("expect y = x within 0.1", "sigmoid(2*x - 1)", "wrong"),
        ("expect y = x within 0.1", "x", "right"),
        ("expect 1 -> 0.99", "step(x)", "wrong"),
        ("", "sigmoid(10.001*x - 5)", "wrong"),
        ("", "(1 + tanh(5*x - 2.5)) / 2", "right"),
    ],
)
def test_the_references_claims_say_how_close(claim, answer, verdict):
    reference = net(f"input x; output y; y = sigmoid(10*x - 5); {claim}")
    assert mark(net(f"input x; output y; y = {answer}"), reference).verdict == verdict


def test_a_softmax_is_on_where_it_is_largest():
    def classes(activation, weights):
        return net(f"""input a, b, c [values=onehot]; output p, q [activation={activation}, bias=0]
            input -> output [weight={weights}]""")

    reference = classes("softmax", [[1, 0, 1], [0, 1, 0]]).expect("p = not b", "q = b")
    assert "on 3 rows" in mark(classes("argmax", [[5, 0, 2], [0, 1, 1]]), reference).message()
    assert mark(classes("softmax", [[5, 0, 1], [0, 1, 1]]), reference).verdict == "wrong"


@pytest.mark.parametrize(
    "reference, answer, verdict",
    [
        ("abs(x)", "relu(x) + relu(-x)", "right"),
        ("abs(x)", "min(abs(x), 1000000)", "wrong"),
        ("abs(x)", "abs(x) + (7*x == 1000)", "wrong"),
        ("abs(x)", "abs(x); h = 1 / (x - 777)", "wrong"),
        ("sigmoid(x - 1); expect y = x > 1", "sigmoid(3*x - 3)", "right"),
        ("tanh(h); h = sigmoid(2*x)", "tanh(g); g = sigmoid(2.0*x)", "right"),
        ("sigmoid(2*x)", "(1 + tanh(x)) / 2", "unproved"),
    ],
)
@pytest.mark.slow
def test_real_inputs(reference, answer, verdict):
    reference = net(f"input x [values=real]; output y; y = {reference}")
    assert mark(net(f"input x; output y; y = {answer}"), reference).verdict == verdict


@pytest.mark.parametrize("activation", ["step", "sigmoid"])
@pytest.mark.parametrize("count", [12, 30])
@pytest.mark.slow
def test_one_row_in_very_many(count, activation):
    reference = netlang.loads(one_neuron(activation, 0.5 - count, *[1] * count))
    reference = reference.expect("y = " + " and ".join(reference.inputs))
    same = netlang.loads(one_neuron(activation, 1 - 2 * count, *[2] * count))
    never = netlang.loads(one_neuron(activation, -count, *[1] * count))
    assert mark(same, reference).verdict == "right"
    assert set(mark(never, reference).difference.steps[0].values()) == {1}


def test_examples_add_to_the_table():
    reference = net("input x; output y; y = step(x - 0.5); expect 5 -> 1; expect 0 -> 0")
    assert "x = 5" in mark(net("input x; output y; y = x"), reference).message()
    assert "2 rows and 1 example" in mark(net("input x; output y; y = x > 0"), reference).message()
    found = mark(net("input x; output y; y = x > 2"), reference)
    assert found.verdict == "wrong" and "agrees on the reference's examples" in found.notes[0]


def test_recurrent_nets():
    def latch(formula):
        return net(f"input set, reset; output q; q = {formula}")

    assert mark(latch("step(3*set - 9*reset + 2*q(t - 1) - 1)"), LATCH).verdict == "right"
    found = mark(latch("step(set - reset)"), LATCH)
    assert found.message() == (
        "after [set = 1, reset = 0] [set = 0, reset = 0]: q should be 1, but is 0"
    )
    total = net("input x; output s; s = x + s(t - 1)")
    assert mark(total, total).verdict == "right"
    assert mark(net("input x; output s; h = 2*x + h(t - 1); s = h/2"), total).verdict == "unproved"
    capped = net("input x; output s; h = x + h(t - 1); s = min(h, 30)")
    assert len(mark(capped, total).difference.steps) == 31


W, B = [[1, 2], [-3, 1]], [-1, 2]
TWO = {"second": [[1, -2], [3, 1]], "last": [-0.5, -1.5]}


@pytest.mark.parametrize("values", ["[-2, 0, 1, 3]", "real"])
@pytest.mark.parametrize(
    "answer, slip",
    [
        (layers([[1, -3], [2, 1]], B, **TWO), "a transposed matrix at h1 and h2"),
        (
            layers([[1, -3], [2, 1]], B, [[1, 3], [-2, 1]], TWO["last"]),
            "every square matrix transposed",
        ),
        (layers(W, [1, 2], **TWO), "a threshold taken for a bias at h1"),
        (
            layers(W, [1, -2], TWO["second"], [0.5, 1.5]),
            "a threshold taken for a bias at h1, h2, y1 and y2",
        ),
        (layers([[10, 20], [-3, 1]], [0, 2], **TWO), "a missing bias at h1"),
        (layers(W, [0, 0], TWO["second"], [0, 0]), "a missing bias at h1, h2 and y2"),
        (layers(W, B, **TWO, activation="step_ge"), "≥ for > at h1"),
        (layers([[2, 1], [1, -3]], B, **TWO), "the inputs x1 and x2 swapped"),
        (layers([[2, 1], [-3, 1]], B, **TWO), "the inputs x1 and x2 swapped at h1"),
        (layers(W, B, [[3, 1], [1, -2]], [-1.5, -0.5]), "the outputs y1 and y2 swapped"),
    ],
)
def test_a_slip_is_named(answer, slip, values):
    found = mark(answer, layers(W, B, **TWO, values=values))
    assert len(found.slips) == 1 and found.slips[0].startswith(slip.removesuffix(" and y2"))


def test_a_tie_in_a_formula():
    reference = net("input x1, x2; output y; y = step_ge(x1 + x2 - 2)")
    assert mark(net("input x1, x2; output y; y = x1 + x2 > 2"), reference).slips == ["> for ≥ at y"]


def test_no_slip_is_named_where_undoing_it_is_not_enough():
    found = mark(layers([[1, -3], [2, 1]], [1, 2], **TWO), layers(W, B, **TWO))
    assert (found.verdict, found.slips) == ("wrong", [])


@pytest.mark.parametrize(
    "body, words",
    [
        ("input x; output y; x -> y [weight=4321]", "sketch"),
        ("input x; output y; y = step(4321*x); expect y = not x", "its own expectations"),
        ("input x; output y; y = 4321 / x", "has an error at"),
        ("input x [values=real]; output y; y = 4321 / (x - 777)", "has an error at"),
    ],
)
def test_a_bad_reference_is_refused_and_not_quoted(body, words):
    with pytest.raises(NetlangError, match=words) as caught:
        XOR.check(against=net(body))
    assert "4321" not in str(caught.value)


def test_against_takes_a_net():
    with pytest.raises(NetlangError, match="takes a net"):
        XOR.check(against="xor.net")


def test_names_are_matched_in_any_letter_case():
    reference = net("input a, b; output y; y = step(a - b - 0.5)")
    right = mark(net("input B, A; output Y; Y = step(2 A - 2 B - 1)"), reference)
    assert (right.verdict, list(right.notes)) == ("right", [])
    assert mark(net("input B, A; output Y; Y = step(B - A - 0.5)"), reference).verdict == "wrong"


def test_a_formula_in_place_of_a_net_is_noted():
    found = mark(net("input x1, x2; output y; y = x1 xor x2"), XOR)
    assert list(found.notes) == ["it has a formula in place of a neuron at y"]


@pytest.mark.parametrize(
    "body, noted",
    [
        ("function f(n) = n mod 2; y = f(x1 + x2)", "f at y"),
        ("y = abs(x1 - x2)", "abs at y"),
        ("g = relu(x1 - x2); h = relu(x2 - x1); y = step(g + h)", "relu at g and h"),
        ("g = step(x1 - x2); h = step_ge(x2 - x1 - 1); y = linear(g + h)", None),
    ],
)
def test_an_activation_that_is_not_the_references_is_noted(body, noted):
    found = mark(net(f"input x1, x2; output y; {body}"), XOR)
    notes = [f"the activation {noted} is not one of the reference's"] if noted else []
    assert (found.verdict, list(found.notes)) == ("right", notes)


def test_an_own_activation_goes_by_its_formula():
    def own(name, body):
        return net(f"input x1, x2; output y; function {name}(n) = {body}; y = {name}(x1 + x2)")

    assert not mark(own("g", "n mod 2"), own("f", "n mod 2")).notes
    assert mark(own("f", "n == 1"), own("f", "n mod 2")).notes


@pytest.mark.parametrize(
    "reference, answer, verdict",
    [
        ("sigmoid(x - 25)", "sigmoid(x - 30)", "wrong"),
        ("sigmoid(x - 50)", "sigmoid(x - 60)", "wrong"),
        ("sigmoid(x - 25)", "0*x", "wrong"),
        ("sigmoid(x + y(t - 1) - 25)", "sigmoid(x + y(t - 1) - 30)", "wrong"),
        ("sigmoid(x - 50)", "exp(x - 50)", "right"),
        ("sigmoid(80*x - 40)", "(1 + tanh(40*x - 20)) / 2", "right"),
        ("0*x", "sin(x)^2 + cos(x + 0.1 - 0.1)^2 - 1", "right"),
    ],
)
def test_nine_digits_are_significant_ones(reference, answer, verdict):
    reference, answer = (net(f"input x; output y; y = {each}") for each in (reference, answer))
    assert mark(answer, reference).verdict == verdict


@pytest.mark.slow
def test_nine_significant_digits_on_each_of_very_many_rows():
    def wide(formula):
        inputs = [f"x{i}" for i in range(1, 13)]
        return net(f"input x1..x12; output y; s = {' + '.join(inputs)}; y = {formula}")

    reference = wide("sigmoid(s - 40)")
    assert mark(wide("sigmoid(s - 40) * (1 + (s == 12))"), reference).verdict == "wrong"
    assert mark(wide("sigmoid(s - 40) * 1.0000000001"), reference).verdict == "right"
    assert mark(wide("exp(s) * 1.0000000001"), wide("exp(s)")).verdict == "right"


@pytest.mark.parametrize("within, is_right", [(None, False), ("0.001", True), (0.0001, False)])
def test_an_answer_that_was_rounded_by_hand(within, is_right):
    text = "net n {{ input x; output y; y = linear({}x) }}"
    reference, answer = (netlang.loads(text.format(weight)) for weight in ("(1/3)", "0.333"))
    assert bool(answer.check(against=reference, within=within)) == is_right


def test_within_needs_a_reference():
    with pytest.raises(netlang.NetlangError, match="for marking"):
        netlang.new("1-1").check(within=0.1)
