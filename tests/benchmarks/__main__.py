"""`python tests/benchmarks [NAME…]` prints the table of docs/performance.md."""

import compileall
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from timing import HEAD, ROOT

SUITES = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*"))

if __name__ == "__main__":
    compileall.compile_dir(ROOT / "netlang", quiet=1)  # as an installed package would be
    print(HEAD)
    for name in sys.argv[1:] or [*SUITES, "sweep"]:
        if name == "sweep":
            print(f"\n{import_module('bench_solve').sweep()}")
            continue
        with tempfile.TemporaryDirectory() as folder:
            for result in import_module(f"bench_{name}").races(Path(folder)):
                print(result, flush=True)
