"""Training beside scikit-learn and PyTorch: by one given rule, and at everyone's defaults.

Run as a script, it prints the defaults' held-out scores and CPU times for every net and data set.
"""

import copy
import sys
import time
import warnings

import numpy as np
from sklearn import (
    compose,
    datasets,
    metrics,
    model_selection,
    neural_network,
    pipeline,
    preprocessing,
)
from threadpoolctl import threadpool_limits
from timing import Race, race

import netlang

NETS = (("relu", 100), ("tanh", 32), ("sigmoid", 16))  # the first is scikit-learn's own
SEEDS = range(5)


def tasks():
    iris, digits = datasets.load_iris(), datasets.load_digits()
    yield "XOR", np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), np.array([0, 1, 1, 0]), 4, 4, 2000
    yield "iris", preprocessing.scale(iris.data), iris.target, 8, 10, 200
    yield "digits", digits.data / 16, digits.target, 32, 32, 100


def races(folder):
    warnings.simplefilter("ignore")
    for task in tasks():
        yield from _races(*task)
    for name, (inputs, targets) in unseen_sets().items():
        score, their_score, seconds, their_seconds = at_defaults(
            inputs, targets, *NETS[0], SEEDS[:2]
        )
        work = f"`train` {name} at the defaults, scoring {score:.1f} to {their_score:.1f}"
        yield Race(work, "scikit-learn", seconds, their_seconds, 2)


def _races(name, inputs, classes, hidden, batch, epochs):
    """The same start, rows, batches and epochs, so all three must end at the same net."""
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
    yield race(work, "scikit-learn", ours, scikit, agree, 2)
    yield race(
        work, "PyTorch", ours, lambda: _torch(start, inputs, classes, batch, epochs), agree, 2
    )


def _torch(start, inputs, classes, batch, epochs):
    import torch

    torch.set_num_threads(1)  # on nets this small, its threads would only wait for each other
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


def tuning_sets():
    """The defaults were chosen on these, on variants of them, and on netlang's four sample sets."""
    x, box = np.arange(-50.0, 51), np.random.RandomState(0).uniform(-2, 2, (1500, 4))
    noise = np.random.RandomState(1).normal(0, 0.2, len(box))
    return {
        "wine": datasets.load_wine(return_X_y=True),
        "diabetes": datasets.load_diabetes(return_X_y=True, scaled=False),
        "x²": (x[:, None], x**2),
        "moons": datasets.make_moons(400, noise=0.25, random_state=0),
        "2 clusters": datasets.make_classification(
            1000, 20, n_informative=6, flip_y=0.1, random_state=0
        ),
        "5 clusters": datasets.make_classification(
            2000, 40, n_informative=15, n_classes=5, random_state=0
        ),
        "noisy plane": datasets.make_regression(500, 15, n_informative=8, noise=60, random_state=0),
        "wave": (box, np.sin(2 * box[:, 0]) * box[:, 1] + noise),
    }


def unseen_sets():
    """No default may be tuned to these. Whole numbers are classes, and floats are quantities."""
    hastie, sides = datasets.make_hastie_10_2(4000, random_state=0)
    return {
        "breast cancer": datasets.load_breast_cancer(return_X_y=True),
        "digits": datasets.load_digits(return_X_y=True),
        "iris": datasets.load_iris(return_X_y=True),
        "Friedman 1": datasets.make_friedman1(1000, noise=1, random_state=0),
        "Friedman 2": datasets.make_friedman2(1000, noise=125, random_state=0),
        "Friedman 3": datasets.make_friedman3(1000, noise=0.1, random_state=0),
        "Hastie": (hastie, (sides > 0).astype(int)),
        "quantiles": datasets.make_gaussian_quantiles(n_samples=1500, n_features=5, random_state=0),
        "sparse": datasets.make_sparse_uncorrelated(600, random_state=0),
    }


def at_defaults(inputs, targets, activation, hidden, seeds=SEEDS):
    """Our held-out score and theirs (accuracy or R², in points), then both CPU times: the means."""
    with threadpool_limits(1):
        trials = [_trial(inputs, targets, activation, hidden, seed) for seed in (0, *seeds)]
    return np.mean(trials[1:], axis=0)  # the first warms up


def _trial(inputs, targets, activation, hidden, seed):
    x, x_test, y, y_test = model_selection.train_test_split(
        inputs, targets, test_size=0.3, random_state=seed
    )
    are_classes = targets.dtype.kind == "i"
    kind = neural_network.MLPClassifier if are_classes else neural_network.MLPRegressor
    theirs = kind(
        hidden_layer_sizes=hidden,
        activation=activation.replace("sigmoid", "logistic"),
        random_state=seed,
    )
    theirs = pipeline.make_pipeline(preprocessing.StandardScaler(), theirs)
    if not are_classes:  # without scaled targets it would be no contest
        theirs = compose.TransformedTargetRegressor(
            theirs, transformer=preprocessing.StandardScaler()
        )
        outputs, last = 1, "linear"
    elif targets.max() == 1:
        outputs, last = 1, "sigmoid"
    else:
        outputs, last = targets.max() + 1, "softmax"
    sketch = netlang.new(
        f"{x.shape[1]}-{hidden}-{outputs}", activation=activation, output_activation=last
    )

    start = time.process_time()
    ours = sketch.train(data=(x, y), seed=seed).net
    middle = time.process_time()
    theirs.fit(x, y)
    end = time.process_time()

    found = ours.predict(x_test).reshape(len(x_test), outputs)
    if are_classes:
        score = metrics.accuracy_score(
            y_test, found.argmax(axis=1) if outputs > 1 else found.round()
        )
    else:
        score = metrics.r2_score(y_test, found)
    return 100 * score, 100 * theirs.score(x_test, y_test), middle - start, end - middle


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print("| data | net | score | scikit-learn's | ms | speed |\n|---|---|--:|--:|--:|--:|")
    for name, rows in (tuning_sets() if "--tuning" in sys.argv else unseen_sets()).items():
        for activation, hidden in NETS:
            score, their_score, ours, theirs = at_defaults(*rows, activation, hidden)
            cells = f"{score:.1f} | {their_score:.1f} | {1000 * ours:.0f} | {theirs / ours:.1f}×"
            print(f"| {name} | {hidden} {activation} | {cells} |", flush=True)
