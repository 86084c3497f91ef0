"""The one entry point of the page, under `watch` and in the browser."""

import json
import zlib
from collections.abc import Callable
from typing import Any

from netlang import files
from netlang.api.loading import chosen
from netlang.errors import NetlangError
from netlang.options.drawing import StyleOptions
from netlang.options.reading import ReadOptions
from netlang.page.live import Lesson
from netlang.read.formats import Opener, read_text


class Session:
    def __init__(
        self,
        name: str = "net.net",
        source: str | None = None,
        opener: Callable[[], Opener] = lambda: Opener("."),
        reading: ReadOptions | None = None,
        style: StyleOptions | None = None,
    ) -> None:
        self.name, self.source, self._opener = name, source, opener
        self._reading, self._style = reading or ReadOptions(), style or StyleOptions()
        self.paths: list[Any] = []

    def answer(self, request: str) -> str:
        asked, parts = json.loads(request), dict[str, Any]()
        try:
            text = asked.get("source", self.source)
            if text is None:
                text = files.read_source(self.name).text
            if "source" not in asked:
                parts["source"] = text
            file = read_text(files.source(self.name, text))
            lesson = Lesson(chosen(file, self._opener(), self._reading), self._style)
            view = lesson.view({}, asked.get("set", {}))
            parts["messages"] = []
            parts["controls"] = {
                "title": lesson.net.name,
                "inputs": [],
                "row_text": "",
                "sliders": [],
                "suited": ["figure", "table"],
                "neurons": [],
                "data": [],
                "remarks": [],
            }
            parts["figure"] = {
                "svg": view["diagram"],
                "width": 400,
                "height": 300,
                "spots": [],
                "notes": [],
            }
            parts["table"] = {"html": view.get("table", ""), "rows": [], "current": -1}
        except NetlangError as fault:
            parts["messages"] = [
                {
                    "severity": "error",
                    "message": str(fault),
                    "hint": "",
                    "text": str(fault),
                    "line": 0,
                    "column": 0,
                    "length": 0,
                }
            ]
        stamps = {key: str(zlib.crc32(json.dumps(part).encode())) for key, part in parts.items()}
        return json.dumps(parts | {"stamps": stamps})
