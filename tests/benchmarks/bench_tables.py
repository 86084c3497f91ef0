"""Every row of a net, and reading one."""

import csv
import itertools

import numpy as np
import yaml
from bench_evaluation import runtime
from nets import adder, arrays, dense, majority
from timing import race

import netlang


def checked_by_runtime(net, wanted):
    """In float32 and in chunks, which is onnxruntime at its quickest."""
    run, width = runtime(net, float32=True), len(net.inputs)
    low = (np.arange(2**14)[:, None] >> np.arange(14) & 1).astype("f")

    def check():
        rows = np.empty((2**14, width), "f")
        rows[:, :14] = low
        for high in range(2 ** (width - 14)):
            rows[:, 14:] = high >> np.arange(width - 14) & 1
            if not wanted(rows, run(rows)):
                return False
        return True

    return check


def races(folder):
    places = 2 ** np.arange(11, dtype="f")
    for name, text, wanted in (
        (
            "a 10-bit NAND adder, 2²⁰ rows",
            adder(10),
            lambda x, y: (x @ places[:10].repeat(2) == y @ places).all(),
        ),
        ("majority-21", majority(21), lambda x, y: ((x @ np.ones(21, "f") > 10) == y[:, 0]).all()),
    ):
        net = netlang.loads(text)
        yield race(
            f"`check` {name}",
            "onnxruntime",
            lambda net=net: bool(net.check()),
            checked_by_runtime(net, wanted),
            lambda a, b: a and b,
            3,
        )

    relus = dense([18, 64, 64, 1], "relu")
    claimed = netlang.loads(relus.convert().rstrip().removesuffix("}") + "expect y = 0 within 99 }")
    peer = checked_by_runtime(relus, lambda x, y: (abs(y) <= 99).all())
    work = "`check` a dense net, 2¹⁸ rows"
    yield race(work, "onnxruntime", lambda: bool(claimed.check()), peer, lambda a, b: a and b, 3)

    ours, theirs = folder / "ours.csv", folder / "theirs.csv"

    def writer():
        with theirs.open("w", newline="") as file:
            rows = ((*row, int(sum(row) > 10)) for row in itertools.product((0, 1), repeat=21))
            csv.writer(file, lineterminator="\n").writerows(
                itertools.chain([(*net.inputs, "y")], rows)
            )

    yield race(
        "`table` of 2²¹ rows to CSV",
        "`csv.writer`",
        lambda: net.table().save(ours),
        writer,
        lambda *_: ours.read_bytes() == theirs.read_bytes(),
        10,
    )

    sizes = [784, 128, 10]
    dense(sizes).save(path := folder / "big.net")
    numbers = yaml.dump(
        [[a.tolist() for a in each] for each in arrays(sizes)],
        Dumper=yaml.CDumper,
        default_flow_style=None,
    )
    yield race(
        "loading 100,000 weights from `.net`",
        "PyYAML's C loader",
        lambda: netlang.load(path),
        lambda: yaml.load(numbers, yaml.CSafeLoader),
        lambda net, found: list(map(float, net.network.neurons[0].weights)) == found[0][0][0],
        3,
    )
