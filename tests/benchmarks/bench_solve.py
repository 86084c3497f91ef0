import itertools
import random
import sys
import time

from timing import ROOT, command, race, run_xor

import netlang

sys.path.append(str(ROOT / "tests"))


def races(folder):
    yield race(
        "`solve` AND", "`run` XOR", command("solve", "--formula", "x1 and x2"), run_xor, None, 1 / 3
    )
    dice = random.Random(0)
    total = " + ".join(f"{dice.gauss(0, 1):.4f} * x{i}" for i in range(1, 17))
    solve = command("solve", "--formula", f"{total} > {dice.gauss(0, 1):.4f}")
    yield race("`solve` a random function of 16 inputs", "`run` XOR", solve, run_xor, None, 1 / 30)


def sweep():
    """Every function of four inputs: 1,882 have weights (OEIS A000609), and the rest a proof."""
    from proofs import is_right

    start, solved = time.perf_counter(), 0
    for bits in map("".join, itertools.product("01", repeat=16)):
        right, is_net = is_right(netlang.solve(table=bits), bits)
        assert right, bits
        solved += is_net
    assert solved == 1882
    return (
        f"1,882 of 65,536 functions solved, the rest proved, in {time.perf_counter() - start:.0f} s"
    )
