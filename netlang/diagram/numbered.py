"""A reveal's frames as numbered files, which take the place of those of an earlier reveal."""

import hashlib
import re
import zlib
from pathlib import Path

from netlang import files
from netlang.errors import error

PNG_END = 12  # bytes of the chunk that closes every PNG
LARGEST = 2**26  # bytes: no frame is larger


def save(path: Path, frames: list[bytes], format: str) -> None:
    """`step.svg` stands for step-01.svg, step-02.svg …, of which all are written or none."""
    places, contents = max(2, len(str(len(frames)))), {}
    for number, frame in enumerate(frames, 1):
        file = path.parent / f"{path.stem}-{number:0{places}}{path.suffix}"
        contents[file] = [_sealed(frame, file.name, format)]
    files.write_all(contents)
    numbered = re.compile(f"{re.escape(path.stem)}-[0-9]+{re.escape(path.suffix)}")
    for file in sorted(set(path.parent.glob("*-*")) - contents.keys()):
        if numbered.fullmatch(file.name) and _is_frame(file, format):
            try:
                file.unlink()
            except OSError as fault:
                raise error(f"cannot remove the earlier frame '{file}': {fault.strerror}") from None


def _seal(frame: bytes, name: str, format: str) -> bytes:
    """It fits only this picture under this name, so a frame that is edited or renamed is kept."""
    digest = hashlib.sha256(f"{name!a}".encode() + frame).hexdigest()[:16]
    words = f"netlang frame {digest}".encode()
    if format == "svg":
        return b"<!-- " + words + b" -->\n"
    chunk = b"tEXtComment\0" + words
    return (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4)


def _place(frame: bytes, format: str) -> int:
    """Where the seal goes, or in a sealed frame, where it ends."""
    return len(frame) - PNG_END if format == "png" else len(frame)


def _sealed(frame: bytes, name: str, format: str) -> bytes:
    place = _place(frame, format)
    return frame[:place] + _seal(frame, name, format) + frame[place:]


def _is_frame(file: Path, format: str) -> bool:
    try:
        if file.is_symlink() or not file.is_file() or file.stat().st_size > LARGEST:
            return False
        found = file.read_bytes()
    except OSError:
        return False
    end = _place(found, format)
    frame = found[: end - len(_seal(b"", "", format))] + found[end:]
    return found == _sealed(frame, file.name, format)
