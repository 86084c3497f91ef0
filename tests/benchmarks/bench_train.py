"""The same start, rows, batches and epochs, so all three must end at the same net."""

import copy
import warnings

import numpy as np
from sklearn import datasets, neural_network, preprocessing
from timing import race

import netlang


def tasks():
    iris, digits = datasets.load_iris(), datasets.load_digits()
    yield "XOR", np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), np.array([0, 1, 1, 0]), 4, 4, 2000
    yield "iris", preprocessing.scale(iris.data), iris.target, 8, 10, 200
    yield "digits", digits.data / 16, digits.target, 32, 32, 100


def races(folder):
    warnings.simplefilter("ignore")
    for task in tasks():
        yield from _races(*task)


def _races(name, inputs, classes, hidden, batch, epochs):
    start = neural_network.MLPClassifier(
        (hidden,),
        "logistic",
        solver="sgd",
        alpha=0,
        batch_size=batch,
        learning_rate_init=0.5,
        momentum=0,
        shuffle=False,
        n_iter_no_change=10**6,
        max_iter=1,
        warm_start=True,
        random_state=0,
    ).fit(inputs, classes)
    last = "softmax" if classes.max() > 1 else "sigmoid"
    net = netlang.from_layers(start.coefs_, start.intercepts_, ["sigmoid", last], transpose=True)
    how = {"rate": 0.5, "batch": batch, "epochs": epochs, "shuffle": False, "loss": "cross-entropy"}

    def ours():
        return net.train(data=(inputs, classes), **how).net

    def scikit():
        return copy.deepcopy(start).set_params(max_iter=epochs).fit(inputs, classes).coefs_[0].T

    def agree(trained, weights):
        return np.allclose(
            [list(map(float, n.weights)) for n in trained.network.neurons[:hidden]], weights
        )

    work = f"`train` {name}, {epochs:,} epochs in batches of {batch}"
    yield race(work, "scikit-learn", ours, scikit, agree, 4)
    yield race(
        work, "PyTorch", ours, lambda: _torch(start, inputs, classes, batch, epochs), agree, 8
    )


def _torch(start, inputs, classes, batch, epochs):
    import torch

    layers = [torch.nn.Linear(*weights.shape, dtype=torch.float64) for weights in start.coefs_]
    for layer, weights, biases in zip(layers, start.coefs_, start.intercepts_, strict=True):
        layer.weight.data, layer.bias.data = torch.tensor(weights.T), torch.tensor(biases)
    model = torch.nn.Sequential(layers[0], torch.nn.Sigmoid(), layers[1])
    targets, loss = torch.tensor(classes), torch.nn.CrossEntropyLoss()
    if classes.max() == 1:
        targets, loss = targets[:, None].double(), torch.nn.BCEWithLogitsLoss()
    batches = list(zip(torch.tensor(inputs).split(batch), targets.split(batch), strict=True))
    optimizer = torch.optim.SGD(model.parameters(), 0.5)
    for rows, wanted in batches * epochs:
        optimizer.zero_grad()
        loss(model(rows), wanted).backward()
        optimizer.step()
    return layers[0].weight.detach().numpy()
