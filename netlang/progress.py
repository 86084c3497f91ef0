"""A progress bar for work that keeps someone waiting at a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

DELAY = 1.0  # seconds before a bar appears


@contextmanager
def progress(what: str, total: int | None, unit: str) -> Iterator[Callable[[float], object]]:
    """Gives a function to call with each amount of work done."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield lambda done: None
        return
    from tqdm import tqdm

    options = {"unit": f" {unit}", "unit_scale": True, "delay": DELAY, "leave": False}
    with tqdm(desc=what, total=total, **options) as bar:  # type: ignore[call-overload]
        yield bar.update
