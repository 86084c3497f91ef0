"""`python tests/benchmarks [NAME…]` prints the figures of docs/performance.md, and more."""

import compileall
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

import timing

RACES = ["figures", "commands", "data", "evaluation", "tables"]
RACES += ["solve", "train", "notes", "marking", "arrays"]


def lines(name, folder):
    if name == "sweep":
        return ["", import_module("bench_solve").sweep()]
    if name == "growth":
        growth = import_module("growth")
        return ["", growth.HEAD, *growth.rows(folder)]
    return import_module(f"bench_{name}").races(folder)


if __name__ == "__main__":
    compileall.compile_dir(timing.ROOT / "netlang", quiet=1)  # as an installed package would be
    print(timing.HEAD)
    for name in sys.argv[1:] or [*RACES, "growth", "sweep"]:
        start = time.perf_counter()
        with tempfile.TemporaryDirectory() as folder:
            for line in lines(name, Path(folder)):
                print(line, flush=True)
        print(f"{name} took {time.perf_counter() - start:.0f} s", file=sys.stderr)
