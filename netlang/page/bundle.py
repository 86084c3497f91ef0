"""The Python that a page carries to the browser, as one archive."""

import io
import lzma
import tarfile
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from pathlib import Path

import lark
import yaml

from netlang.read import grammar, net

ENDINGS = (".py", ".lark", ".json")
# What no page asks for, or what needs a library that the browser lacks.
LEFT_OUT = (
    "netlang/cli/",
    "netlang/notes/",
    "netlang/read/onnx/",
    "netlang/write/onnx.py",
    "netlang/page/server.py",
    "lark/tools/",
    "lark/__pyinstaller/",
)


@cache
def archive() -> bytes:
    """A `.tar.xz`, which is a third smaller than a zip."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as tar:
        for name, content in _contents():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            tar.addfile(entry, io.BytesIO(content))
    return lzma.compress(packed.getvalue(), preset=4)


def _contents() -> Iterator[tuple[str, bytes]]:
    for folder in (
        Path(__file__).parents[1],
        Path(lark.__file__).parent,
        Path(yaml.__file__).parent,
    ):
        for path in sorted(folder.rglob("*")):
            name = path.relative_to(folder.parent).as_posix()
            if name.endswith(ENDINGS) and not name.startswith(LEFT_OUT):
                yield name, path.read_bytes()
    for library in ("lark", "pyyaml"):
        for file in metadata.files(library) or ():
            if file.name == "LICENSE":
                yield f"{library}.LICENSE", file.read_binary()
    yield f"netlang/read/net.lark{grammar.SAVED}", grammar.saved(net.parser())
