"""Timing netlang and a peer turn by turn, so that both meet the same machine."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parent.parent.parent
SPECS = ROOT / "specs"


class Race(NamedTuple):
    """`goal` is how many times as fast as the peer netlang should be."""

    work: str
    peer: str
    ours: float
    theirs: float
    goal: float | None

    @property
    def ratio(self):
        return self.theirs / self.ours

    def __str__(self):
        goal = "" if self.goal is None else f"{self.goal:.3g}×"
        if self.goal and self.ratio < self.goal:
            goal += ", **missed**"
        cells = (
            self.work,
            self.peer,
            spelt(self.ours),
            spelt(self.theirs),
            f"{self.ratio:.3g}×",
            goal,
        )
        return f"| {' | '.join(cells)} |"


HEAD = "| work | beside | netlang | peer | speed | goal |\n|---|---|--:|--:|--:|---|"


def spelt(seconds):
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{seconds * scale:.3g} {unit}"


def race(work, peer, ours, theirs, agree: Callable | None, goal=None, seconds=1.0, rest=0.0):
    """The median of alternating turns, after one turn each that warms up and checks the answers."""
    turns = []
    for contender in (ours, theirs):
        start = time.perf_counter()
        turns.append((contender(), time.perf_counter() - start))
    assert agree is None or agree(turns[0][0], turns[1][0]), f"{work}: the answers differ"
    repeats = [
        max(1, int(0.03 / _timed(c, 1))) if t < 1 else 1
        for c, (_, t) in zip((ours, theirs), turns, strict=True)
    ]
    times, deadline = ([], []), time.perf_counter() + seconds
    while len(times[0]) < 3 or time.perf_counter() < deadline:
        for contender, count, found in zip((ours, theirs), repeats, times, strict=True):
            time.sleep(rest)  # for a library's idle threads to stop spinning
            found.append(_timed(contender, count))
    return Race(work, peer, *map(statistics.median, times), goal)


def _timed(contender, count):
    start = time.perf_counter()
    for _ in range(count):
        contender()
    return (time.perf_counter() - start) / count


def program(*arguments):
    def run():
        made = subprocess.run(list(map(str, arguments)), capture_output=True, cwd=ROOT)
        assert made.returncode < 2, made.stderr
        return made.stdout

    return run


def command(*arguments):
    return program(Path(sys.executable).with_name("netlang"), *arguments)


def script(source):
    return program(sys.executable, "-c", source)


run_xor = command("run", SPECS / "xor.net", "--input", "0,1")
