"""`run --data` on a million rows, beside the pandas script that writes the same file."""

import numpy as np
from timing import command, race, script

import netlang

PANDAS = """
import numpy as np, pandas as pd
f = lambda z: {curve}
rows = pd.read_csv({source!r})
rows["y"] = f(f(rows.to_numpy() @ np.array({hidden}).T + {biases}) @ {last} + {bias})
rows.to_csv({target!r}, index=False)
"""
CURVES = {"sigmoid": "1 / (1 + np.exp(-z))", "step": "(z > 0).astype(int)"}
NUMBERS = {"hidden": [[0.03, -0.02], [0.01, 0.04]], "biases": [0.1234567, -0.7654321]}
NUMBERS |= {"last": [1.5, -2.0], "bias": 0.25}


def races(folder):
    source, ours, theirs, path = (folder / name for name in ("in.csv", "a.csv", "b.csv", "n.net"))
    decimals = np.random.default_rng(0).uniform(-100, 100, (1_000_000, 2)).round(4)

    def agree(*_):
        return np.allclose(*(np.loadtxt(p, delimiter=",", skiprows=1) for p in (ours, theirs)))

    for kind, rows in (("whole numbers", decimals.astype(int)), ("decimals", decimals)):
        source.write_text("x1,x2\n" + "".join(f"{a},{b}\n" for a, b in rows.tolist()))
        for activation, curve in CURVES.items():
            weights = [NUMBERS["hidden"], [NUMBERS["last"]]]
            netlang.from_layers(weights, [NUMBERS["biases"], [NUMBERS["bias"]]], activation).save(
                path
            )
            run = command("run", path, "--data", source, "-o", ours)
            peer = script(
                PANDAS.format(curve=curve, source=str(source), target=str(theirs), **NUMBERS)
            )
            work = f"`run --data`, a million rows of {kind}, {activation}"
            yield race(work, "a pandas script", run, peer, agree, 2)
