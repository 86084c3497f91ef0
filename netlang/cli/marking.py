"""`check --against`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from netlang import files
from netlang.cli import console
from netlang.cli.flags import Output
from netlang.clock import Clock
from netlang.commands.loading import opened
from netlang.errors import NetlangError, error, note
from netlang.marking.marker import mark, prepared
from netlang.marking.marks import Mark, Marks, in_words
from netlang.marking.opener import REFERENCE, AnswerOpener, Identity, identity
from netlang.marking.reference import Reference, discreet
from netlang.marking.worker import each_capped
from netlang.options.computing import CheckOptions
from netlang.options.hosts import hosted_by
from netlang.options.reading import ReadOptions
from netlang.progress import progress
from netlang.read.formats import ENDINGS, Opener
from netlang.read.options import names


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
    paths: Sequence[str], options: CheckOptions, reading: ReadOptions, output: Output
) -> bool:
    seconds, opener = options.seconds_for_an_answer, Opener()
    try:
        network = opened(opener, options.against, reading).network
    except NetlangError as fault:
        raise discreet(fault) from None
    count = len(opener.file(options.against).definitions)
    if count > 1 and reading.net is None:  # its name may give the solution away
        console.tell([note(f"the reference has {count:,} nets, and the last is used")])
    reference = prepared(network, seconds)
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
