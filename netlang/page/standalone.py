"""The page with no server: a still figure, and a script that runs netlang on Pyodide."""

import base64
import bz2
import io
import json
import os
import re
import tarfile
from collections.abc import Iterator
from functools import cache
from html import escape
from importlib import metadata
from pathlib import Path
from typing import Any

import lark
import yaml

from netlang import files
from netlang.errors import Source, error
from netlang.formats.opener import Opener
from netlang.ir.network import Network
from netlang.language import grammar, reader
from netlang.language.writer import write
from netlang.options import ReadOptions, StyleOptions
from netlang.page import assets, examples
from netlang.page.session import Cargo, session, texts_of

# The Python that a page carries to the browser, as one archive.

ENDINGS = (".py", ".lark", ".json")
# What no page asks for, or what needs a library that the browser lacks.
LEFT_OUT = (
    "netlang/cli/",
    "netlang/notes/",
    "netlang/formats/onnx/",
    "netlang/page/server.py",
    "lark/tools/",
    "lark/__pyinstaller/",
)


@cache
def archive() -> bytes:
    """A `.tar.bz2`, which is smaller than a zip or an xz, and far quicker to make than an xz."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as tar:
        for name, content in _contents():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            tar.addfile(entry, io.BytesIO(content))
    return bz2.compress(packed.getvalue())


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
    yield f"netlang/language/net.lark{grammar.SAVED}", grammar.saved(reader.parser())


# The HTML file.

PYODIDE = "314.0.8"
CDN = f"https://cdn.jsdelivr.net/pyodide/v{PYODIDE}/full/"
# The CDN has builds of its own, which Pyodide finds by name. A folder holds those of PyPI.
PACKAGES = {"numpy": "2.6.0", "contourpy": "1.4.0"}
WHEEL = "{}-{}-cp314-cp314-pyemscripten_2026_0_wasm32.whl"

DOCUMENT = (
    assets.HEAD
    + """
<title>{title}</title>
<style>
body {{ margin: 0; font-family: system-ui, sans-serif }}
.netlang-still {{ padding: 1em }}
.netlang-still svg {{ max-width: 100%; height: auto }}
.netlang-still td, .netlang-still th {{ padding: 0.15em 0.6em }}
.netlang-live > :is(h1, p) {{ margin: 1em; text-align: center }}
.linked .netlang-still {{ display: none !important }}
</style>
<script id="early">
// The still figure is not that of a link's net.
if (/[#&]net=/.test(location.hash)) document.documentElement.className = "linked";
</script>
{page}
<script>
{script}
</script>
</html>
"""
)
# The still figure is drawn for paper, whatever the colours around it.
STILL_STYLE = (
    "display:flex;flex-wrap:wrap;gap:2em;align-items:center;justify-content:center;"
    "overflow:auto;background:#fff;color:#111"
)


def document(
    network: Network,
    source: Source | None = None,
    opener: Opener | None = None,
    reading: ReadOptions | None = None,
    runtime: files.PathLike | None = None,
) -> str:
    """A whole HTML file. `source` is what the net came from, and `runtime` is as in `script`."""
    page = _page(_cargo(network, source, opener, reading, None), standalone=True)
    title = escape(network.title or network.name)
    return DOCUMENT.format(title=title, page=page, script=script(runtime))


def playground(runtime: files.PathLike | None = None) -> str:
    """A whole HTML file, with the specs as its examples."""
    texts = {path.name: files.read_source(path).text for path in sorted(_specs().iterdir())}
    cargo = Cargo(name=examples.TOURS[0]["name"], texts=texts, style={})
    offer = {"introduction": examples.INTRODUCTION, "tours": examples.TOURS}
    welcome = f"<h1>netlang playground</h1><p>{examples.INTRODUCTION}</p>"
    page = _page(cargo, welcome, standalone=True, playground=offer | {"groups": examples.GROUPS})
    return DOCUMENT.format(title="netlang playground", page=page, script=script(runtime))


def opening(
    network: Network,
    source: Source | None = None,
    style: StyleOptions | None = None,
    is_exercise: bool = False,
) -> str:
    """The `<div>` of one page among others, for a host that puts a still figure into it.

    An exercise's page cannot train.
    """
    return _opening(_cargo(network, source, None, None, style), is_exercise=is_exercise)


def script(runtime: files.PathLike | None = None) -> str:
    """The JavaScript for all pages of a document. `runtime` is a folder, seen from there."""
    settings: dict[str, Any] = {"folder": CDN, "packages": list(PACKAGES)}
    if runtime is not None:
        folder = str(runtime).replace(os.sep, "/").removesuffix("/") or "."
        wheels = [WHEEL.format(name, version) for name, version in PACKAGES.items()]
        settings = {"folder": f"{folder}/", "packages": wheels}
    settings["worker"] = (assets.STATIC / "worker.js").read_text(encoding="utf-8")
    settings["bundle"] = base64.b64encode(archive()).decode()
    # With no <, nothing in it can end the script's element, or open a comment.
    literal = json.dumps(settings).replace("<", r"\u003c")
    link = (assets.STATIC / "link-worker.js").read_text(encoding="utf-8")
    return f'{assets.script()}\n(() => {{\n"use strict";\nconst SETTINGS = {literal};\n{link}}})();'


def _cargo(
    network: Network,
    source: Source | None,
    opener: Opener | None,
    reading: ReadOptions | None,
    style: StyleOptions | None,
) -> Cargo:
    """A net that options have changed is written out, so that the page's text is all there is."""
    if source is None or (reading and set(reading.changed()) - {"root"}):
        texts = {f"{Path(network.name).name}.net": write(network)}
    else:
        texts = texts_of(source, opener or Opener())
    chosen = StyleOptions.among(vars(style) if style else {})
    changes = {name: getattr(chosen, name) for name in chosen.changed()}
    return Cargo(name=next(iter(texts)), texts=texts, style=changes)


def _opening(cargo: Cargo, **manner: object) -> str:
    described = escape(json.dumps({"cargo": cargo, **manner}))
    return f'<div class="netlang-live" data-netlang-page="{described}">'


def _page(cargo: Cargo, welcome: str = "", **manner: object) -> str:
    still = f'<div class="netlang-still" style="{STILL_STYLE}">{_still(cargo)}</div>'
    page = f"{_opening(cargo, **manner)}{welcome}{still}</div>"
    return re.sub(r"\n\s*\n", "\n", page)  # in Markdown, an empty line would end the HTML


def _still(cargo: Cargo) -> str:
    request = {"panels": ["figure", "table"], "theme": "light"}
    answer = json.loads(session(cargo).answer(json.dumps(request)))
    if "figure" not in answer:
        raise error(f"a page cannot hold this net: {answer['messages'][0]['message']}")
    figure, table = answer["figure"], answer["table"]
    shown = figure.get("svg") or f"<p>{escape(figure['reason'])}</p>"
    return f"{shown}{table.get('html', '')}"


def _specs() -> Path:
    """A wheel has them in the package, and a checkout beside it."""
    package = Path(__file__).parents[1]
    return package / "specs" if (package / "specs").is_dir() else package.parent / "specs"
