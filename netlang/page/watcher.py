"""The watched file's session, in a process of its own so that any computation can be stopped."""

import json
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import BinaryIO, NamedTuple

from netlang import files
from netlang.errors import NetlangError, hosted_by
from netlang.formats.opener import ENDINGS, Opener
from netlang.language.statements import File
from netlang.options import ReadOptions, StyleOptions

Stamps = dict[Path, object]
_SOURCE = '{"panels": []}'


class Job(NamedTuple):
    request: str
    version: int  # of the files
    folder: Path  # the working folder, which may have been deleted and made again
    path: str
    reading: ReadOptions
    style: StyleOptions


class Stopped(Exception):
    """The computation ended with no answer."""


def stamp(path: Path) -> object:
    """Changes with the file that the name leads to, by whatever links and folders."""
    try:
        found = path.stat()
    except (OSError, ValueError):
        return None
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns


class Watcher:
    """Looks at the files' stamps: the system's events end with the folder that they are of."""

    def __init__(self, path: str, reading: ReadOptions, style: StyleOptions) -> None:
        self.path, self.folder = path, Path.cwd()
        self._reading, self._style = reading, style
        self._version = 0
        self._stamps: Stamps = {Path(path): stamp(self.folder / path)}
        self._looking, self._asking = threading.Lock(), threading.Lock()
        self._stops = 0
        self._process = _started()

    def version(self) -> int:
        """Goes up with each save of the file, or of one that it uses."""
        with self._looking:
            stamps = {path: stamp(self.folder / path) for path in self._stamps}
            if stamps != self._stamps:
                self._stamps = stamps
                self._version += 1
            return self._version

    def answer(self, request: str) -> str:
        stops = self._stops
        with self._asking:
            if stops != self._stops:  # while this one waited its turn
                raise Stopped
            if self._process.poll() is not None:
                self._process = _started()
            process = self._process
            assert process.stdin and process.stdout
            asked = Job(request, self.version(), self.folder, self.path, self._reading, self._style)
            try:
                pickle.dump(asked, process.stdin)
                process.stdin.flush()
                answer, stamps = pickle.load(process.stdout)
            except (EOFError, OSError, pickle.UnpicklingError):
                process.kill()
                process.wait()
                raise Stopped from None
        with self._looking:
            self._stamps = stamps | self._stamps
        return str(answer)

    def news(self) -> dict[str, str]:
        """What the page is told after a save."""
        try:
            whole = self.folder / self.path
            if ENDINGS.get(whole.suffix.lower()) == "onnx":  # whose text the session writes
                return {"name": self.path, "source": json.loads(self.answer(_SOURCE))["source"]}
            return {"name": self.path, "source": files.read_source(whole).text}
        except NetlangError as fault:
            return {"name": self.path, "error": str(fault)}
        except (KeyError, Stopped):
            return {"name": self.path, "error": f"cannot read '{self.path}'"}

    def stop(self) -> None:
        """Ends the computation that is running, and those that wait."""
        self._stops += 1
        if self._asking.locked():
            self._process.kill()


def _started() -> subprocess.Popen[bytes]:
    # -P keeps the user's folder out of the imports, and a new session keeps Ctrl-C for the server.
    command = [sys.executable, "-P", "-m", "netlang.page.watcher"]
    pipe = subprocess.PIPE
    # On a page's small arrays, NumPy's threads only take the cores that the browser needs.
    env = {"OPENBLAS_NUM_THREADS": "1", **os.environ}
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, env=env, start_new_session=True)


class _StampingOpener(Opener):
    """Stamps each file before it is read, by the name that was given and not by its target."""

    def __init__(self, stamps: Stamps) -> None:
        super().__init__()
        self._stamps = stamps

    def file(self, path: files.PathLike, constants: Sequence[str] = ()) -> File:
        self._stamps[Path(path)] = stamp(Path(path))
        return super().file(path, constants)


def _listen(pipe: BinaryIO, questions: SimpleQueue[Job]) -> None:
    """However the server ends, this process ends with it, even in mid-computation."""
    try:
        while True:
            questions.put(pickle.load(pipe))
    finally:
        os._exit(0)


@hosted_by("shell")
def _answer_forever() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    questions = SimpleQueue[Job]()
    # On Windows, loading NumPy hangs while another thread waits on the standard input. A session
    # loads such libraries only when it needs them, so the pipe moves to another descriptor.
    pipe = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    with Path(os.devnull).open("rb") as empty:
        os.dup2(empty.fileno(), sys.stdin.fileno())
    threading.Thread(target=_listen, args=[pipe, questions], daemon=True).start()
    from netlang.page.session import Session

    version, stamps = None, Stamps()
    while True:
        asked = questions.get()
        if asked.version != version:
            with suppress(OSError):
                os.chdir(asked.folder)
            version, opener = asked.version, partial(_StampingOpener, stamps)
            session = Session(asked.path, None, opener, asked.reading, asked.style)
        pickle.dump((session.answer(asked.request), stamps), sys.stdout.buffer)
        sys.stdout.flush()


if __name__ == "__main__":
    _answer_forever()
