import itertools
import random
import sys
import time

from timing import ROOT, command, race, run_xor

import netlang

sys.path.append(str(ROOT / "tests"))


def triple_loop():
    grid, found = range(-20, 21), 0  # in tenths, so that it is right
    for b in grid:
        for v in grid:
            for w in grid:
                found += all(
                    (b + v * x + w * y > 0) == (x and y)
                    for x, y in ((0, 0), (0, 1), (1, 0), (1, 1))
                )
    return found


def races(folder):
    yield race(
        "`solve` AND", "`run` XOR", command("solve", "--formula", "x1 and x2"), run_xor, None, 1 / 3
    )
    for seed in range(3):
        dice = random.Random(seed)
        total = " + ".join(f"{dice.gauss(0, 1):.4f} * x{i}" for i in range(1, 17))
        solve = command("solve", "--formula", f"{total} > {dice.gauss(0, 1):.4f}")
        yield race(
            f"`solve` a random function of 16 inputs, seed {seed}",
            "`run` XOR",
            solve,
            run_xor,
            None,
            1 / 30,
        )
    net = netlang.new("2-1", activation="step").expect("y = x1 and x2")
    grid = lambda: net.solve(grid="-2:2:0.1").found  # noqa: E731
    yield race(
        "`solve` on a grid of 41³, in Python", "a triple loop", grid, triple_loop, int.__eq__, 10
    )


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
