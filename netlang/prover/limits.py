"""What stops a proof."""

import time

MOST_PLACES = 20  # of the decimals that are tried for a short point


class NotLinear(Exception):
    """Something is not exact and linear piece by piece, so it can only be sampled."""

    def __init__(self, what: str = "the claim") -> None:
        super().__init__(f"{what} is not made of exact, straight pieces")


class OutOfTime(Exception):
    pass


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    @property
    def left(self) -> float:
        return max(0, self._end - time.monotonic())

    def check(self) -> None:
        if not self.left:
            raise OutOfTime
