"""Sharing chunks of rows among the cores. NumPy lets go of the GIL while it computes."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import chain, pairwise
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
MOST_THREADS = 4  # beyond this they mostly wait for memory

_busy = threading.Lock()


def mapped(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """In order. A caller who has threads of their own keeps the cores busy already."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    count = min(cores or 1, MOST_THREADS, len(items) // 2)
    if count < 2 or not _busy.acquire(blocking=False):
        return list(map(function, items))
    try:
        # The matrix library's own threads would only fight these.
        with _libraries().limit(limits=1, user_api="blas"), ThreadPoolExecutor(count) as pool:
            ends = [i * len(items) // count for i in range(count + 1)]
            shares = (items[start:stop] for start, stop in pairwise(ends))
            return list(chain(*pool.map(lambda share: list(map(function, share)), shares)))
    finally:
        _busy.release()


@cache
def _libraries() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
