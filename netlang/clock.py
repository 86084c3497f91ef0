"""A time limit for a search."""

import time
from collections.abc import Callable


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
