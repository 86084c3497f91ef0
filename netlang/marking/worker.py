"""A process that marks one answer at a time, so that one too slow or too large can be ended."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from multiprocessing.connection import Connection

from netlang import limits
from netlang.ir.network import Network
from netlang.marking.marker import out_of_time
from netlang.marking.marks import Mark

MEMORY = 2**30  # bytes
GRACE = 5  # seconds past the time limit, for a proof to give up and the slips to be tried
LONGEST_WAIT = 10**6  # seconds; the system takes no more
TOO_LARGE = Mark("broken", "it needs more memory than an answer may have")


def each_capped(
    mark: Callable[[str], Mark], paths: Iterable[str], reference: Network, seconds: float
) -> Iterator[Mark]:
    context = multiprocessing.get_context("spawn")
    waiting = list(paths)[::-1]
    while waiting:
        line, far_end = context.Pipe()
        process = context.Process(target=_serve, args=(far_end, mark, reference), daemon=True)
        process.start()
        far_end.close()
        try:
            line.recv()  # starting up is no part of an answer's time
            is_fit = True
            while waiting and is_fit:
                path = waiting.pop()
                line.send(path)
                found = _reply(line, seconds)
                is_fit = found not in (TOO_LARGE, out_of_time())
                yield found._replace(file=path)
        finally:
            process.kill()
            process.join()
            line.close()


def _reply(line: Connection, seconds: float) -> Mark:
    if not line.poll(min(seconds + GRACE, LONGEST_WAIT)):
        return out_of_time()
    try:
        found: Mark = line.recv()
    except (EOFError, OSError):  # a compiled library ends the process when it gets no memory
        return TOO_LARGE
    return found


def _serve(line: Connection, mark: Callable[[str], Mark], reference: Network) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the command hears it, and ends this process
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())  # no progress bars
    _lower_limits(reference)
    with suppress(EOFError, OSError):
        line.send(None)
        while True:
            path = line.recv()
            try:
                found = mark(path)
            except MemoryError:
                found = TOO_LARGE
            except Exception as fault:
                found = Mark(
                    "unproved", f"internal error: {type(fault).__name__}; please report it"
                )
            line.send(found)


def _lower_limits(reference: Network) -> None:
    """In this process alone. The builder then refuses an enormous answer before it is spelt out."""
    nodes = max(2_000, 10 * len(reference.index))
    weights = max(100_000, 10 * sum(len(neuron.sources) for neuron in reference.neurons))
    for name, most, unit in (
        ("NEURONS", nodes, "in an answer"),
        ("INPUTS", nodes, "in an answer"),
        ("PARTS", 10 * nodes, "neurons in all the calls of an answer"),
        ("WEIGHTS", weights, "in an answer"),
        ("TEXT", 10 * weights, "bytes in an answer"),
    ):
        limit: limits.Limit = getattr(limits, name)
        if most < limit.most:
            setattr(limits, name, limit._replace(most=most, unit=unit))
    if sys.platform == "linux":
        import resource

        os.environ["OPENBLAS_NUM_THREADS"] = "1"  # each would set memory aside
        with suppress(ValueError):  # there is a lower cap already
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
