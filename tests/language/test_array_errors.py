"""A fault in a net of arrays is told at its place, with its likely cure."""

import pytest

import netlang

START = """net n { input X = [[1, 2, 3], [4, 5, 6]], v = [1, 2, 3]; output y
param K = [[1, 0], [0, 1]], W [shape=[2, 3]]
"""
# The statements; the text at fault; some words of the message, and of the hint.
FAULTS = [
    ("y = X @ W", "X @ W", "[2, 3] and [2, 3] do not fit @", "transpose the right one"),
    ("y = X @ K", "X @ K", "do not fit @", "transpose the left one"),
    ("y = X.T", ".", "expected", "transpose(X)"),
    ("y = X[1, 2]", "[", "expected", "whole arrays"),
    ("y = conv2d(X, K)", "conv2d", "no net or function", "'conv'"),
    ("y = softmax(X, axis=0)", "axis=0", "no option 'axis'", "transpose first"),
    ("y = 2 @ X", "2 @ X", "an array on each side", "with *"),
    ("y = X + transpose(W)", "X + transpose(W)", "entry by entry", "transpose one"),
    ("y = X + [1, 2]", "X + [1, 2]", "[2, 3] and [2]", "reshape(…, [2, 1])"),
    ("y = W v", "W v", "no sign between", "write @ for the matrix product, or *"),
    ("y = 2 W v * 3", "2 W v * 3", "no sign between", "@"),
    ("y = Wv", "Wv", "no node or param", "W @ v"),
    (
        "y = X + [[1, 2, 3], [4, 5]]",
        "[4, 5]",
        "row 2 has 2 numbers, but row 1 has 3",
        "same length",
    ),
    ("y = [[[1], [2]], [[3]]]", "[[3]]", "part 2 has the shape [1, 1]", "same length"),
    ("y = X + [a, b, c]", "[a, b, c]", "a list of numbers", "[1, 0.5]"),
    ("y = conv(K, X)", "conv(K, X)", "[2, 3] is larger than its image", "more padding"),
    (
        "y = conv(X, K, stride=0)",
        "conv(X, K, stride=0)",
        "'stride' must be a whole number of 1",
        "2",
    ),
    ("y = conv(X, K, stride=1.5)", "conv(X, K, stride=1.5)", "whole number", "stride=2"),
    ("y = conv(X, K, padding=-1)", "conv(X, K, padding=-1)", "0 or more", "padding=2"),
    ("y = conv(X, K, padding=same, stride=2)", "conv(", "needs a stride of 1", "a number"),
    ("y = conv(X, K, strides=2)", "strides=2", "no option 'strides'", "stride"),
    ("y = conv(X, K, stride=1, stride=2)", "stride=2", "given twice", "keep one"),
    ("y = conv(X, K, v)", "conv(X, K, v)", "the bias is [3]", "each filter"),
    ("y = conv(X, v)", "conv(X, v)", "does not fit an image", "[H, W] with [h, w]"),
    ("y = conv(X)", "conv(X)", "not complete", "filters=6"),
    ("y = conv(X, filters=2, size=2)", "conv(", "[C, H, W]", "[1, 2, 3]"),
    ("input I [shape=[32, 32, 3]]; y = conv(I, filters=2, size=3)", "conv(", "last", "[3, 32, 32]"),
    ("y = maxpool(X)", "maxpool(X)", "'size' must be a whole number", "size=2"),
    ("y = maxpool(X, 2, padding=2)", "maxpool(", "nothing but padding", "less"),
    ("y = sum(X, axis=2)", "sum(X, axis=2)", "has no axis 2", "from 0 to 1"),
    ("y = sum(X, 0)", "sum(X, 0)", "not complete", "axis=0"),
    ("y = sum(sum(X))", "sum(sum(X))", "needs an array", "shape"),
    ("y = transpose(v)", "transpose(v)", "2 axes", "reshape(…, [1, 3])"),
    ("y = reshape(X, [4, 2])", "reshape(", "6 entries", "multiply to 6"),
    ("y = concat(X, K, axis=0)", "concat(", "cannot be joined", "axis="),
    ("y = dense(v, K)", "dense(v, K)", "do not fit [3]", "a row of 3"),
    ("y = dense(v, 2, bias=no)", "dense(", "true or false", "bias=false"),
    ("y = softmax(X, mask=future)", "softmax(", "the only mask", "if("),
    ("y = softmax(sum(X))", "y = softmax", "needs an array", "shape"),
    ("y = X [shape=[3, 2]]", "[3, 2]", "comes out as [2, 3]", "leave shape= out"),
    ("X -> y [weight=1]", "y", "an edge never touches", "y = sum(X)"),
    ("y = y(t - 1) @ K", "y = y", "depends on its own earlier value", "[shape="),
    ("function f(a) = a @ a; y = f(K)", "a @ a", "no array here", "entry by entry"),
    ("y = X; X [rows=[a, b, c]]", "[a, b, c]", "3 names for 2 rows", "each row"),
    ("y = X; expect y = [[1, 2], [3, 4]]", "y = [[1", "cannot equal", "same shape"),
    ("y = v; y [classes=[a, b]]", "[a, b]", "2 classes for an output of [3]", "each entry"),
    ("param B [shape=[0]]; y = B", "[0]", "whole numbers above 0", "[2, 3]"),
    ("param B [shape=[100000, 100000]]; y = B", "[100000,", "limit on arrays", "smaller"),
    ("y = conv(X, K, padding=1000000)", "conv(", "limit on arrays", "smaller"),
    ("y = eye(1000000)", "eye(", "limit on arrays", "smaller"),
]


@pytest.mark.parametrize("statements, place, message, hint", FAULTS, ids=lambda x: x[:30])
def test_a_fault(statements, place, message, hint):
    with pytest.raises(netlang.NetlangError) as caught:
        netlang.loads(f"{START}{statements}\n}}")
    found = caught.value.diagnostics[0]
    assert message in found.message and hint in found.hint
    assert found.span.text.startswith(place)


@pytest.mark.parametrize(
    "own, value",
    [
        ("function mean(a, b) = (a + b) / 2; y = mean(x, 3 + 0x)", 2),
        ("sum = x + 1; y = 2 * sum", 4),
        ("y = max(x = 1, 0.5)", 1),
    ],
)
def test_a_net_of_single_numbers_keeps_its_own_names(own, value):
    assert netlang.loads(f"net n {{ input x; output y; {own} }}").run(1) == {"y": value}


def test_its_own_function_hides_the_operation_on_arrays():
    net = netlang.loads(f"{START}function var(a) = 2a; y = var(v) }}")
    assert net.run() == {"y": [2, 4, 6]}


def test_a_transposed_matrix_needs_rows_of_one_length():
    with pytest.raises(netlang.NetlangError, match="row 2 has 3 numbers, but row 1 has 2"):
        netlang.loads("net n { input x; param W = [transpose([[1, 2], [3, 4, 5]])] }")


def test_headings_on_a_neuron_are_not_dropped_in_silence():
    net = netlang.loads("net n { input x = [1, 2]; output y [headings=[a, b]]; y = 2 * x }")
    assert "the headings of 'y' are not used" in net.warnings[0].message
