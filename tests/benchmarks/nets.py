"""The nets that are timed."""

from itertools import pairwise

import numpy as np

import netlang


def arrays(sizes, seed=0):
    dice = np.random.default_rng(seed)
    weights = [dice.normal(size=(b, a)) / a**0.5 for a, b in pairwise(sizes)]
    return weights, [dice.normal(size=size) for size in sizes[1:]]


def dense(sizes, activation="sigmoid"):
    return netlang.from_layers(*arrays(sizes), activation)
