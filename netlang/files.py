"""Reading a source file, and writing a result without ever leaving half of one."""

import json
import os
import signal
import sys
import threading
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from netlang import limits
from netlang.errors import Source, Span, did_you_mean, error, listing, spelt

PathLike = str | os.PathLike[str]
CODE = ("python", "numpy", "torch")  # the formats that share the ending .py


@contextmanager
def opened(path: PathLike) -> Iterator[BinaryIO]:
    """The file at `path`, or standard input for `-`."""
    if path == "-":
        yield sys.stdin.buffer
        return
    try:
        file = Path(path).open("rb")  # noqa: SIM115
    except OSError as fault:
        neighbours = (str(other) for other in Path(path).parent.glob("*"))
        hint = did_you_mean(str(path), neighbours) if isinstance(fault, FileNotFoundError) else None
        raise error(f"cannot read '{path}': {fault.strerror}", hint=hint) from None
    with file:
        yield file


def inside(path: PathLike, root: PathLike | None) -> Path:
    """The path with every link followed. It must be under `root`, if there is one."""
    if "\0" in str(path):
        raise error("a file's name cannot hold a null character")
    whole = Path(os.path.realpath(path))
    if root is not None and not whole.is_relative_to(os.path.realpath(root)):
        hint = "move the file into that folder, or give a root that holds both"
        raise error(f"'{path}' is outside the root folder '{root}'", hint=hint)
    return whole


def is_same(path: PathLike, other: PathLike | None) -> bool:
    try:
        return other is not None and Path(path).is_file() and Path(path).samefile(other)
    except (OSError, ValueError):
        return False


class Origin(NamedTuple):
    """The files that a net or a result was made from, which saving it must not destroy."""

    nets: tuple[PathLike, ...] = ()
    data: tuple[PathLike, ...] = ()
    own: Path | None = None  # the one of `nets` that the net is a copy of, if there is one

    def with_data(self, data: object) -> "Origin":
        """Of all that may be given as data, only a path names a file."""
        if not isinstance(data, str | os.PathLike):
            return self
        return self._replace(data=(*self.data, Path(data).absolute()))

    def guard(self, path: PathLike, loss: str | None = "the net") -> None:
        """Refuse to write over any of them. `loss` is what a net's file would lose, if anything."""
        if any(is_same(path, read) for read in self.data):
            loss = "the data"
        elif not any(is_same(path, read) for read in self.nets):
            return
        if loss:
            other = Path(path).with_stem(Path(path).stem + "-new")
            hint = f"give another name, such as {other}"
            raise error(f"saving would replace {loss} in '{path}'", hint=hint)


def require(extra: str, purpose: str) -> None:
    """An extra is named after the package that it installs."""
    from importlib.util import find_spec

    if find_spec(extra) is None:
        hint = how_to_install(extra)
        raise error(f"{purpose} needs the package '{extra}'", hint=hint)


def name_of(path: PathLike) -> str:
    return "<stdin>" if path == "-" else str(path)


def read_bytes(path: PathLike, limit: limits.Limit = limits.TEXT) -> bytes:
    with opened(path) as file:
        data = file.read(limit.most + 1)
    limit.check(len(data))
    return data


def read_source(path: PathLike) -> Source:
    data = read_bytes(path)
    try:
        return source(name_of(path), data.decode(json.detect_encoding(data)))
    except UnicodeDecodeError as fault:
        before = fault.object[: fault.start].decode(fault.encoding)
        start = len(source("", before).text)
        shown = source(name_of(path), fault.object.decode(fault.encoding, "replace"))
        hint = "save the file with the encoding UTF-8"
        raise error("this is not Unicode text", Span(shown, start, start + 1), hint) from None


def source(name: str, text: str, first_line: int = 1) -> Source:
    """A text as every reader wants it: one kind of line end, one spelling of each accent."""
    limits.TEXT.check(len(text))
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return Source(name, unicodedata.normalize("NFC", text), first_line)


def format_by_ending(
    path: PathLike, endings: Mapping[str, str], other_way: str | None = None
) -> str:
    if found := endings.get(Path(path).suffix.lower()):
        return found
    if other_way is None:
        other_way = f", or give {spelt('format')}"
    hint = f"end it with {listing(list(endings), most=len(endings), last='or')}" + other_way
    raise error(f"the name '{path}' does not say which format to write", hint=hint)


def net_format(path: PathLike, format: str | None, endings: Mapping[str, str]) -> str:
    """The format to save a net in. A reader goes by the ending, so the two may not disagree."""
    if format is None:
        return format_by_ending(path, endings)
    named = endings.get(Path(path).suffix.lower())
    ending = ".py" if format.lower() in CODE else f".{format.lower()}"
    if named and endings.get(ending, named) != named:
        hint = f"call it {Path(path).with_suffix(ending)}, or leave the format out"
        raise error(f"'{path}' would be read as {named}, so it cannot hold {format}", hint=hint)
    return format


def write(path: PathLike, pieces: Iterable[bytes]) -> None:
    write_all({path: pieces})


def write_all(contents: Mapping[Any, Iterable[bytes]]) -> None:
    """Fill a file beside each path, then swap all in, so a failure leaves the old ones whole."""
    try:
        with _drafts() as drafts:
            for path, pieces in contents.items():
                target = Path(path)
                if target.exists() and not target.is_file():  # a pipe or a device cannot be swapped
                    with target.open("wb") as file:
                        file.writelines(pieces)
                else:
                    target = inside(path, None)
                    draft = target.with_name(f".netlang-{os.urandom(6).hex()}.tmp")
                    drafts[draft] = target
                    _fill(draft, target, pieces)
            for draft, path in drafts.items():
                draft.replace(path)
    except OSError as fault:
        raise error(f"cannot write '{path}': {fault.strerror}") from None


@contextmanager
def _drafts() -> Iterator[dict[Path, Path]]:
    """Temporary files and their targets. None is left behind, even if a signal ends netlang."""
    drafts: dict[Path, Path] = {}

    def remove() -> None:
        for draft in drafts:
            with suppress(OSError):
                draft.unlink()

    def end(number: int, _frame: object) -> None:
        remove()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    # Only while writing: a handler would make a signal wait for the solver's compiled code.
    caught = _fatal_signals()
    for number in caught:
        signal.signal(number, end)
    try:
        yield drafts
    finally:
        remove()
        for number in caught:
            signal.signal(number, signal.SIG_DFL)


def _fatal_signals() -> list[signal.Signals]:
    """Those that would end the process on the spot. Only the main thread may handle any."""
    if threading.current_thread() is not threading.main_thread():
        return []
    endings = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]
    return [number for number in endings if signal.getsignal(number) == signal.SIG_DFL]


def _fill(draft: Path, target: Path, pieces: Iterable[bytes]) -> None:
    with draft.open("xb") as file:
        if target.exists():
            target.open("ab").close()  # a read-only file stays as it is
            draft.chmod(target.stat().st_mode)
        file.writelines(pieces)


def how_to_install(extra: str) -> str:
    """By path, since the name netlang on PyPI is not this project's."""
    return f'in netlang\'s folder, run: pip install ".[{extra}]"'
