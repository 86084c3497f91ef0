"""`check --against`, which reads and marks each answer in a process of its own."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

from netlang import files, limits
from netlang.claims.comparison import Reference, discreet
from netlang.cli import console
from netlang.cli.flags import Destination
from netlang.commands.loading import opened
from netlang.commands.marking import Mark, Marks, in_words, mark, out_of_time, prepared
from netlang.errors import NetlangError, error, hosted_by, note
from netlang.formats.opener import ENDINGS, Opener
from netlang.ir.network import Network
from netlang.language import statements as st
from netlang.language.arguments import names
from netlang.options import CheckOptions, ReadOptions
from netlang.progress import Clock, progress

# Reads an answer, which may be anything at all, and the files that it uses.

Identity = tuple[int, int]  # a file's device and its number there, by whatever name or link
REFERENCE = "the reference"


def identity(path: files.PathLike) -> Identity | None:
    try:
        status = Path(path).stat()
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino


class AnswerOpener(Opener):
    """`taken` says what each file is that no answer may bring in."""

    def __init__(self, answer: str, taken: Mapping[Identity | None, str]) -> None:
        super().__init__()
        self._answer, self._taken = Path(answer), taken
        self.folder = files.inside(self._answer.parent, None)
        self._without_claims: dict[int, st.File] = {}

    def file(self, path: files.PathLike, constants: Sequence[str] = ()) -> st.File:
        self._vet(Path(path))
        found = super().file(path, constants)
        if id(found) not in self._without_claims:
            definitions = tuple(map(_without_claims, found.definitions))
            self._without_claims[id(found)] = found._replace(definitions=definitions)
        return self._without_claims[id(found)]

    def _vet(self, path: Path) -> None:
        whole = files.inside(path, None)
        if not whole.is_relative_to(self.folder):
            raise error(f"'{path}' leads out of the answer's folder")
        if not os.path.lexists(path) and str(path) != "-":
            raise error(f"there is no file '{path}'")
        if not whole.is_file() or str(path) == "-":
            raise error(f"'{path}' is not a plain file")
        owner = self._taken.get(identity(whole))
        is_own = whole == self.folder / self._answer.name
        if owner == REFERENCE or (owner and not is_own):
            raise error(f"'{path}' is {owner}")
        limits.TEXT.check(whole.stat().st_size)


def _without_claims(definition: st.Definition) -> st.Definition:
    kept = (each for each in definition.statements if not isinstance(each, st.Expect))
    return definition._replace(statements=tuple(kept))


# A process that marks one answer at a time, so that one too slow or too large can be ended.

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
    limits.NEURONS.lower(nodes, "in an answer")
    limits.INPUTS.lower(nodes, "in an answer")
    limits.PARTS.lower(10 * nodes, "neurons in all the calls of an answer")
    limits.WEIGHTS.lower(weights, "in an answer")
    limits.TEXT.lower(10 * weights, "bytes in an answer")
    if sys.platform == "linux":
        import resource

        os.environ["OPENBLAS_NUM_THREADS"] = "1"  # each would set memory aside
        with suppress(ValueError):  # there is a lower cap already
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))


# `check --against`.


class Task(NamedTuple):
    """All that the process that marks must know."""

    reference: Reference
    reading: ReadOptions
    taken: dict[Identity | None, str]
    seconds: float

    def mark(self, path: str) -> Mark:
        clock = Clock(self.seconds)
        notes: list[str] = []
        with hosted_by("shell"):
            try:
                opener = AnswerOpener(path, self.taken)
                nets = opener.file(path, names(self.reading.constant)).definitions
                if len(nets) > 1 and self.reading.net is None:
                    last = nets[-1].name.text
                    notes.append(f"it has {len(nets):,} nets, and the last, {last}, was marked")
                answer = opened(opener, path, self.reading).network
            except NetlangError as fault:
                return Mark("broken", in_words(fault.diagnostics[0]), notes=notes)
            except OSError as fault:
                return Mark("broken", f"cannot read it: {fault.strerror}")
            found = mark(self.reference, answer, clock)
        others = (x.relative_to(opener.folder) for x in opener.paths)
        used = [f"it uses {other}" for other in others if other != Path(Path(path).name)]
        return found._replace(notes=[*notes, *found.notes, *used])


def all_right(
    paths: Sequence[str], options: CheckOptions, reading: ReadOptions, output: Destination
) -> bool:
    seconds, opener = options.seconds_for_an_answer, Opener()
    try:
        network = opened(opener, options.against, reading).network
    except NetlangError as fault:
        raise discreet(fault) from None
    count = len(opener.file(options.against).definitions)
    if count > 1 and reading.net is None:  # its name may give the solution away
        console.tell([note(f"the reference has {count:,} nets, and the last is used")])
    reference = prepared(network, options)
    answers = _without(options.against, paths)
    if output.path:
        _guard(output.path, output.format, [*answers, *opener.paths])
    taken = {identity(path): "another answer" for path in answers if not Path(path).is_symlink()}
    taken[identity(options.against)] = REFERENCE
    task = Task(reference, reading.replace(set=None, expect=None), taken, seconds)
    marks = []
    with progress("marking", len(answers), "answers") as advance:
        for found in each_capped(task.mark, answers, network, seconds):
            marks.append(found)
            advance(1)
    result = Marks(network, marks)
    console.emit(result, output)
    if output.path:
        console.show(result.summary, err=True)
    return bool(result)


def _without(reference: str, paths: Sequence[str]) -> list[str]:
    """`*.net` may take in the reference."""
    answers = [x for x in paths if os.path.abspath(x) != os.path.abspath(reference)]  # noqa: PTH100
    if not answers:
        raise error("there is no answer to mark", hint="name some files besides the reference")
    if len(answers) < len(paths):
        console.tell([note(f"'{reference}' is the reference, so it is not marked")])
    return answers


def _guard(path: str, format: str | None, read: Sequence[files.PathLike]) -> None:
    """Before the work, and not after it."""
    is_net = Path(path).suffix.lower() in ENDINGS.keys() - Marks.endings.keys()
    if any(files.is_same(path, other) for other in read) or (is_net and Path(path).exists()):
        raise error(
            f"-o would replace the net in '{path}'", hint="give another, as in -o marks.csv"
        )
    if format is None:
        files.format_by_ending(path, Marks.endings)
