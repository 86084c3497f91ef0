"""The one call into Graphviz, which pygraphviz carries, so that nothing else need be installed."""

import os
import re
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from pathlib import Path

from platformdirs import user_cache_path

from netlang.diagram import dot, fonts
from netlang.diagram.scene import Scene
from netlang.diagram.text import font_folder
from netlang.errors import error

DPI = 192
MOST_PIXELS, LONGEST_SIDE = 2**25, 2**15 - 64  # Cairo makes no longer picture

_lock = threading.Lock()  # Graphviz keeps global state


def render(scene: Scene, format: str) -> bytes:
    """`png` or `pdf`."""
    from pygraphviz import AGraph

    letters = "".join(run.letters for label in scene.labels for run in label.text.runs)
    fonts.require(letters, format)
    stand_ins = fonts.stand_ins(letters)
    with _lock, tempfile.TemporaryDirectory() as folder, _fonts(Path(folder), stand_ins):
        with _errors_to(log := Path(folder, "log")):
            graph = AGraph(string=dot.write(scene))
            if format == "png":
                area, side = scene.width * scene.height, max(scene.width, scene.height)
                scale = min(DPI / 72, (MOST_PIXELS / area) ** 0.5, LONGEST_SIDE / side)
                graph.graph_attr["dpi"] = f"{72 * scale:.2f}"
            graph.graph_attr["margin"] = "0"
            picture: bytes = graph.draw(format=format, prog="nop2")
        if fault := re.search(r"^Error: (.*)", log.read_text(errors="replace"), re.MULTILINE):
            raise error(f"Graphviz could not draw this: {fault[1]}", hint="try SVG instead")
    # The date is all that would differ between two runs. Blanks keep the PDF's offsets true.
    date = rb"/CreationDate \([^)]*\)"
    return re.sub(date, lambda found: b" " * len(found[0]), picture) if format == "pdf" else picture


@contextmanager
def _fonts(folder: Path, stand_ins: list[Path]) -> Iterator[None]:
    folders = [font_folder(), *(font.parent for font in stand_ins)]
    places = "".join(f"<dir>{escape(str(p))}</dir>" for p in folders)
    try:
        cache_folder = user_cache_path("netlang") / "fonts"
    except RuntimeError:  # the user has no home folder
        cache_folder = folder
    cache = f"<cachedir>{escape(str(cache_folder))}</cachedir>"
    (folder / "fonts.conf").write_text(f"<fontconfig>{places}{cache}</fontconfig>", "utf-8")
    before = os.environ.get("FONTCONFIG_FILE")
    os.environ["FONTCONFIG_FILE"] = str(folder / "fonts.conf")
    try:
        yield
    finally:
        del os.environ["FONTCONFIG_FILE"]
        os.environ.update({} if before is None else {"FONTCONFIG_FILE": before})


@contextmanager
def _errors_to(log: Path) -> Iterator[None]:
    """Graphviz and Fontconfig write straight to the file descriptor, and return all the same."""
    saved = os.dup(2)
    try:
        with log.open("wb") as file:
            os.dup2(file.fileno(), 2)
            yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
