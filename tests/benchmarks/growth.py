"""Time and peak memory of whole commands, at one size and at ten times that."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from nets import adder, dense, majority
from timing import SPECS

HEAD = "| command | smaller | larger | time grows | peak memory, larger |\n|---|--:|--:|--:|--:|"
# A child starts with its parent's peak, so a small process stands between.
METER = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def measured(*arguments):
    command = [sys.executable, "-c", METER, Path(sys.executable).with_name("netlang"), *arguments]
    start = time.perf_counter()
    peak = subprocess.run(list(map(str, command)), capture_output=True, check=True).stdout
    return time.perf_counter() - start, int(peak) / 1024


def chain(count):
    edges = "\n".join(f"n{i} -> n{i + 1}" for i in range(count))
    defaults = "node [activation=tanh, bias=0.1]; edge [weight=0.9]"
    return f"net chain {{ input n0; output n{count}\n{defaults}\n{edges}\n}}"


def rows(folder):
    def saved(text, name="n.net"):
        (folder / name).write_text(text)
        return folder / name

    def data(count):
        numbers = np.random.default_rng(0).random((1000, 2)).round(4)
        return saved(
            "x1,x2\n" + "".join(f"{a},{b}\n" for a, b in numbers) * (count // 1000), "rows.csv"
        )

    def layers(size, ending):
        dense([1000, size, 1]).save(path := folder / f"dense.{ending}")
        return path

    cases = {
        "`run`, a chain of 10,000 and 100,000 neurons": lambda k: [
            "run",
            saved(chain(10_000 * k)),
            "--input",
            1,
        ],
        "`run`, 100,000 and 1 million weights": lambda k: [
            "run",
            layers(100 * k, "net"),
            "--input",
            "1," * 999 + "1",
        ],
        "`check`, the same from YAML": lambda k: ["check", layers(100 * k, "yaml")],
        "`run --data`, 1 and 10 million rows": lambda k: [
            "run",
            SPECS / "xor.net",
            "--data",
            data(10**6 * k),
        ],
        "`check`, adders of 2²⁰ and 2²⁴ rows (16×)": lambda k: [
            "check",
            saved(adder(10 if k == 1 else 12)),
        ],
        "`table`, 2²⁰ and 2²⁴ rows (16×)": lambda k: [
            "table",
            saved(majority(20 if k == 1 else 24)),
        ],
        "`draw`, chains of 199 and 1,990 neurons": lambda k: [
            "draw",
            saved(chain(199 * k)),
            "--format",
            "svg",
        ],
        "`train`, 20,000 and 200,000 steps": lambda k: [
            "train",
            SPECS / "encoder.net",
            "--steps",
            20_000 * k,
        ],
    }
    for name, arguments in cases.items():
        (small, _), (large, peak) = (measured(*arguments(k)) for k in (1, 10))
        yield f"| {name} | {small:.2f} s | {large:.2f} s | {large / small:.1f}× | {peak:.0f} MB |"
