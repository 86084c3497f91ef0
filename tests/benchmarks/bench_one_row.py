"""One row's gradient, and one row through the exported Python."""

import math
import random

import numpy as np
import torch
from micrograd.nn import MLP
from timing import SPECS, race

import netlang

SIZES, ROW, TARGET = [3, 4, 4, 1], [2.0, 3.0, -1.0], 1.0


def races(folder):
    yield exported()
    yield from gradients()


def exported():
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

    names = {}
    exec(netlang.load(SPECS / "xor.net").convert("python"), names)
    forward = names["forward"]
    work, peer = "one XOR row, by the exported Python", "the textbook's forward pass"
    return race(work, peer, lambda: forward(0, 1), textbook, lambda a, b: math.isclose(a, b[0]), 4)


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
