"""One row, and many."""

import itertools
import math
import random
import statistics

import numpy as np
import onnxruntime
from neat.activations import sigmoid_activation
from neat.nn import FeedForwardNetwork
from nets import arrays
from timing import SPECS, Race, race

import netlang

SHAPES = {
    "2-2-1": ([2, 2, 1], 1_000_000),
    "4-8-3": ([4, 8, 3], 300_000),
    "960-4-30": ([960, 4, 30], 10_000),
    "5-(50×6)-5": ([5, *[50] * 6, 5], 20_000),
    "784-128-10": ([784, 128, 10], 10_000),
}


def races(folder):
    yield from one_row()
    yield from formula_activations()
    results = {"NumPy": [], "onnxruntime": []}
    for name, net, plain, count in models():
        rows = np.random.default_rng(1).normal(size=(count, len(net.inputs)))
        for peer, theirs in (("NumPy", plain), ("onnxruntime", runtime(net))):
            calls = (lambda f=f, rows=rows: f(rows) for f in (net.predict, theirs))
            results[peer].append(
                race(
                    f"`predict` {name}, {count:,} rows",
                    peer,
                    *calls,
                    np.allclose,
                    seconds=4,
                    rest=0.15,
                )
            )
            yield results[peer][-1]
    for (peer, found), goal in zip(results.items(), (2, 1.2), strict=True):
        means = (
            statistics.geometric_mean(getattr(r, side) for r in found)
            for side in ("ours", "theirs")
        )
        yield Race("`predict`, geometric mean of those six", peer, *means, goal)


CURVES = {
    "cube": ("z^3", lambda z: z * z * z),
    "softsign": ("z / (1 + abs(z))", lambda z: z / (1 + np.abs(z))),
    "bell": ("exp(-z^2)", lambda z: np.exp(-(z**2))),
    "bent": ("if(z > 0, z, exp(z) - 1)", lambda z: np.where(z > 0, z, np.exp(z) - 1)),
    "mish": ("z * tanh(log(1 + exp(z)))", lambda z: z * np.tanh(np.log(1 + np.exp(z)))),
    "gated": ("if(z > 1, z, 0)", lambda z: np.where(z > 1, z, 0)),
}


def formula_models():
    (w1, w2), (b1, b2) = weights_and_biases = arrays([4, 8, 3])
    for name, (formula, curve) in CURVES.items():
        text = netlang.from_layers(*weights_and_biases, "tanh").convert()
        text = text.replace("tanh", name).replace("{", f"{{\nfunction {name}(z) = {formula}\n", 1)
        yield name, netlang.loads(text), lambda rows, f=curve: f(f(rows @ w1.T + b1) @ w2.T + b2)


def formula_activations():
    for (name, net, plain), count in itertools.product(formula_models(), (10, 1_000, 300_000)):
        rows = np.random.default_rng(1).normal(size=(count, 4))
        calls = (lambda f=f, rows=rows: f(rows) for f in (net.predict, plain))
        work = f"`predict` 4-8-3 with `{CURVES[name][0]}`, {count:,} rows"
        yield race(work, "NumPy", *calls, np.allclose, goal=1, seconds=1)


def one_row():
    layers = [[[20, 20, -30], [20, 20, -10]], [[-60, 60, -30]]]

    def dot(v, w):
        return sum(a * b for a, b in zip(v, w))  # noqa: B905

    def sigmoid(z):
        return 1 / (1 + math.exp(-z))

    def textbook(row=(0, 1)):
        row = list(row)
        for layer in layers:
            row = [sigmoid(dot(neuron, [*row, 1])) for neuron in layer]
        return row

    # neat's sigmoid is of 5z, which a response and a bias of a fifth undo.
    nodes = [
        (1, -30, [(-1, 20), (-2, 20)]),
        (2, -10, [(-1, 20), (-2, 20)]),
        (0, -30, [(1, -60), (2, 60)]),
    ]
    neat = FeedForwardNetwork(
        [-1, -2], [0], [(n, sigmoid_activation, sum, b / 5, 0.2, links) for n, b, links in nodes]
    )
    net = netlang.load(SPECS / "xor.net")
    for peer, theirs in (
        ("the textbook's forward pass", textbook),
        ("neat-python", lambda: neat.activate([0, 1])),
    ):
        yield race(
            "one XOR row, in Python",
            peer,
            lambda: net.run([0, 1]),
            theirs,
            lambda a, b: math.isclose(a["y"], b[0]),
            2,
        )


def runtime(net, float32=False):
    session = onnxruntime.InferenceSession(net.bytes("onnx", float32=float32), _quiet())
    return lambda rows: session.run(None, {"input": rows})[0]


def _quiet():
    """Its threads would otherwise spin on, through netlang's turn."""
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return options


def models():
    for name, (sizes, count) in SHAPES.items():
        weights, biases = arrays(sizes)

        def forward(rows, weights=weights, biases=biases):
            for matrix, bias in zip(weights, biases, strict=True):
                rows = 1 / (1 + np.exp(-(rows @ matrix.T + bias)))
            return rows

        yield name, netlang.from_layers(weights, biases, "sigmoid"), forward, count
    yield "a sparse net of 1,000 neurons", *sparse(), 10_000


def sparse(inputs=20, count=1000):
    dice, neurons = random.Random(0), []
    for i in range(inputs, inputs + count):
        sources = dice.sample(range(max(0, i - 100), i), 4)
        neurons.append((sources, [round(dice.gauss(0, 1), 3) for _ in range(5)]))
    outputs = sorted(
        set(range(inputs, inputs + count)) - {s for sources, _ in neurons for s in sources}
    )
    lines = [
        f"input n0..n{inputs - 1}; output {', '.join(f'n{i}' for i in outputs)}",
        "node [activation=sigmoid]",
    ]
    for i, (sources, (bias, *weights)) in enumerate(neurons, inputs):
        lines.append(
            f"{', '.join(f'n{s}' for s in sources)} -> n{i} [weight={weights}]; n{i} [bias={bias}]"
        )

    def forward(rows):
        values = list(rows.T)
        for sources, (bias, *weights) in neurons:
            z = sum(w * values[s] for s, w in zip(sources, weights, strict=True)) + bias
            values.append(1 / (1 + np.exp(-z)))
        return np.array([values[i] for i in outputs]).T

    return netlang.loads("net sparse {\n" + "\n".join(lines) + "\n}"), forward
