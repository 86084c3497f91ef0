"""One row, by `run` and by the exported Python, and its gradient."""

import math
import random

import numpy as np
import torch
from micrograd.nn import MLP
from neat.activations import sigmoid_activation
from neat.nn import FeedForwardNetwork
from timing import SPECS, race

import netlang

SIZES, ROW, TARGET = [3, 4, 4, 1], [2.0, 3.0, -1.0], 1.0
XOR = [[[20, 20, -30], [20, 20, -10]], [[-60, 60, -30]]]


def races(folder):
    yield from forward_passes()
    yield from gradients()


def dot(v, w):
    return sum(a * b for a, b in zip(v, w))  # noqa: B905


def sigmoid(z):
    return 1 / (1 + math.exp(-z))


def textbook(row=(0, 1)):
    row = list(row)
    for layer in XOR:
        row = [sigmoid(dot(neuron, [*row, 1])) for neuron in layer]
    return row


def forward_passes():
    # neat's sigmoid is of 5z, which a response and a bias of a fifth undo.
    nodes = [
        (1, -30, [(-1, 20), (-2, 20)]),
        (2, -10, [(-1, 20), (-2, 20)]),
        (0, -30, [(1, -60), (2, 60)]),
    ]
    neat = FeedForwardNetwork(
        [-1, -2], [0], [(n, sigmoid_activation, sum, b / 5, 0.2, links) for n, b, links in nodes]
    )
    net, book = netlang.load(SPECS / "xor.net"), "the textbook's forward pass"
    for peer, theirs in ((book, textbook), ("neat-python", lambda: neat.activate([0, 1]))):
        work, ours = "one XOR row, in Python", lambda: net.run([0, 1])
        yield race(work, peer, ours, theirs, lambda a, b: math.isclose(a["y"], b[0]), 2)

    names = {}
    exec(net.convert("python"), names)
    work, forward = "one XOR row, by the exported Python", names["forward"]
    yield race(work, book, lambda: forward(0, 1), textbook, lambda a, b: math.isclose(a, b[0]), 4)


def gradients():
    """micrograd's own net, whose weights have all their digits. It has ReLU and no tanh."""
    random.seed(1)
    mlp = MLP(SIZES[0], SIZES[1:])
    weights = [[[w.data for w in n.w] for n in layer.neurons] for layer in mlp.layers]
    biases = [[n.b.data for n in layer.neurons] for layer in mlp.layers]

    def micrograd():
        mlp.zero_grad()
        (0.5 * (mlp(ROW) - TARGET) ** 2).backward()
        return [number.grad for number in mlp.parameters()]

    for activation, module in (("relu", torch.nn.ReLU), ("tanh", torch.nn.Tanh)):
        net = netlang.from_layers(weights, biases, [activation, activation, "linear"])
        peers = {"PyTorch": pytorch(weights, biases, module)}
        if activation == "relu":
            peers["micrograd"] = micrograd

        def ours(net=net):
            return net.grad(input=ROW, target=TARGET).numbers

        for peer, theirs in peers.items():
            yield race(f"a gradient of a 3-4-4-1 {activation} net", peer, ours, theirs, agree, 2)


def pytorch(weights, biases, activation):
    modules = []
    for matrix, bias in zip(weights, biases, strict=True):
        layer = torch.nn.Linear(len(matrix[0]), len(matrix), dtype=float)
        numbers = {"weight": matrix, "bias": bias}
        layer.load_state_dict({k: torch.tensor(v, dtype=float) for k, v in numbers.items()})
        modules += [layer, activation()]
    model, row = torch.nn.Sequential(*modules[:-1]), torch.tensor(ROW, dtype=float)
    parameters = list(model.parameters())
    return lambda: torch.autograd.grad(0.5 * (model(row) - TARGET) ** 2, parameters)


def agree(ours, theirs):
    flat = np.concatenate([np.ravel(part) for part in theirs])
    return flat.any() and np.allclose(sorted(map(float, ours.values())), sorted(flat))
