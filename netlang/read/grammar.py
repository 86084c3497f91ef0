"""Making a Lark parser from one of the grammars beside this file."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from lark import Lark


def parser(grammar: str, **options: Any) -> Lark:
    text = Path(__file__).with_name(grammar).read_text(encoding="utf-8")
    options = {"parser": "lalr", "lexer": "basic", "maybe_placeholders": False, **options}
    return Lark(text, cache=_cache(grammar), **options)


def _cache(grammar: str) -> str | bool:
    """Lark's tables take longer to make than a whole run. They are a pickle, so kept private."""
    import logging

    from platformdirs import user_cache_path

    logging.getLogger("lark").disabled = True  # it rebuilds a spoilt cache, and needs no audience
    with suppress(OSError, RuntimeError):  # the second if there is no home folder
        folder = user_cache_path("netlang")
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return str(folder / f"{grammar}.{sys.implementation.cache_tag}")
    return False
