"""Long work: a progress bar for whoever waits, and a limit on the time."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# A progress bar for work that keeps someone waiting at a terminal.

DELAY = 1.0  # seconds before a bar appears


def _is_watched() -> bool:
    return bool(sys.stderr and sys.stderr.isatty())


@contextmanager
def waiting(what: str) -> Iterator[None]:
    """For work that cannot be counted, the time that it has taken."""
    if not _is_watched():
        yield
        return
    done = threading.Event()

    def show() -> None:
        if not done.wait(DELAY):
            from tqdm import tqdm

            with tqdm(desc=what, bar_format="{desc}… {elapsed}", leave=False) as bar:
                while not done.wait(0.25):
                    bar.refresh()

    (thread := threading.Thread(target=show, daemon=True)).start()
    try:
        yield
    finally:
        done.set()
        thread.join()


@contextmanager
def progress(what: str, total: int | None, unit: str) -> Iterator[Callable[[float], object]]:
    """Gives a function to call with each amount of work done."""
    if not _is_watched():
        yield lambda done: None
        return
    from tqdm import tqdm

    options = {"unit": f" {unit}", "unit_scale": True, "delay": DELAY, "leave": False}
    with tqdm(desc=what, total=total, **options) as bar:  # type: ignore[call-overload]
        yield bar.update


# A time limit for a search.


class OutOfTime(Exception):
    pass


class Clock:
    """`tick` is told of each bit of the time that is used."""

    def __init__(self, seconds: float, tick: Callable[[float], object] = lambda used: None) -> None:
        self._end, self.tick = time.monotonic() + seconds, tick

    @property
    def left(self) -> float:
        return max(0.0, self._end - time.monotonic())

    def share(self, part: float) -> "Clock":
        return Clock(self.left * part, self.tick)

    def check(self) -> None:
        if not self.left:
            raise OutOfTime
