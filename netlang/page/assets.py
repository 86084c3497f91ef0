"""The page's scripts and styles, joined into one script that any document can hold."""

import json
from importlib import resources

STATIC = resources.files("netlang.page") / "static"
HOSTS = ("link", "worker")  # how the files begin that only one of the page's hosts needs
HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,">"""


def script() -> str:
    """Defines one global, `netlangPage`, whose `mount` builds a page inside an element."""
    return "\n".join(
        [
            "globalThis.netlangPage = (() => {",
            '"use strict";',
            f"const STYLES = {json.dumps(_joined('.css'))};",
            _joined(".js"),
            "return { mount };",
            "})();",
        ]
    )


def _joined(suffix: str) -> str:
    names = sorted(file.name for file in STATIC.iterdir())
    own = [name for name in names if name.endswith(suffix) and not name.startswith(HOSTS)]
    return "\n".join((STATIC / name).read_text(encoding="utf-8") for name in own)
