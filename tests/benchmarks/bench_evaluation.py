"""`predict` on many rows."""

import random
import statistics

import numpy as np
import onnxruntime
from nets import arrays
from timing import Race, race

import netlang

SHAPES = {
    "2-2-1": ([2, 2, 1], 1_000_000),
    "4-8-3": ([4, 8, 3], 300_000),
    "960-4-30": ([960, 4, 30], 10_000),
    "5-(50×6)-5": ([5, *[50] * 6, 5], 20_000),
    "784-128-10": ([784, 128, 10], 10_000),
}


def races(folder):
    yield from further_shapes()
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
                    seconds=1,
                    rest=0.12,
                )
            )
            yield results[peer][-1]
    for (peer, found), goal in zip(results.items(), (1, 1.2), strict=True):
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
    for name, net, plain in formula_models():
        rows = np.random.default_rng(1).normal(size=(300_000, 4))
        yield beside_numpy(f"4-8-3 with `{CURVES[name][0]}`", net, plain, rows)


def softmax(z):
    powers = np.exp(z - z.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


ACTIVATIONS = {
    "sigmoid": lambda z: 1 / (1 + np.exp(-z)),
    "tanh": np.tanh,
    "relu": lambda z: np.maximum(z, 0),
    "step": lambda z: (z > 0).astype(float),
    "softmax": softmax,
    "argmax": lambda z: np.eye(z.shape[1])[z.argmax(axis=1)],
}
FURTHER_SHAPES = [  # sizes, activations, rows and what they hold
    ([4, 8, 3], ["sigmoid"] * 2, 10_000, "decimals"),
    ([2, 8, 8, 1], ["tanh"] * 3, 40_000, "decimals"),
    ([2, 4, 1], ["step"] * 2, 500_000, "decimals"),
    ([2, 4, 1], ["step"] * 2, 500_000, "whole numbers"),
    ([4, 8, 3], ["relu", "argmax"], 100_000, "decimals"),
    ([64, 32, 10], ["relu", "softmax"], 100_000, "decimals"),
    ([30, 1], ["step"], 500_000, "decimals"),
]


def further_shapes():
    for sizes, activations, count, kind in FURTHER_SHAPES:
        rows = np.random.default_rng(1).normal(scale=3, size=(count, sizes[0]))
        if kind == "whole numbers":
            rows = rows.astype(int)
        name = f"{'-'.join(map(str, sizes))} {' and '.join(dict.fromkeys(activations))} on {kind}"
        yield beside_numpy(name, *layers(sizes, activations), rows)


def beside_numpy(name, net, plain, rows):
    work, ours = f"`predict` {name}, {len(rows):,} rows", lambda: net.predict(rows)
    return race(work, "NumPy", ours, lambda: plain(rows), np.allclose, 1, seconds=0, rest=0.12)


def layers(sizes, activations):
    """A net, and the same in plain NumPy."""
    weights, biases = arrays(sizes)

    def forward(rows):
        for matrix, bias, activation in zip(weights, biases, activations, strict=True):
            rows = ACTIVATIONS[activation](rows @ matrix.T + bias)
        return rows

    return netlang.from_layers(weights, biases, activations), forward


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
        yield name, *layers(sizes, ["sigmoid"] * (len(sizes) - 1)), count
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
