"""`netlang watch`: serves the page on loopback, answers it, and tells it of each save."""

import json
import os
import sys
import time
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from netlang.errors import error
from netlang.page import assets
from netlang.page.watcher import Stopped, Watcher

DOCUMENT = f"""{assets.HEAD}
<title>netlang</title>
<body style="margin:0">
<div class="netlang-live"><noscript>This page needs JavaScript.</noscript></div>
<script src="page.js"></script>
"""
POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data: blob:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
LONGEST_REQUEST = 4 * 2**20  # bytes
PAUSE = 0.05  # seconds for a file in mid-save to settle


class Server(ThreadingHTTPServer):
    # Elsewhere this frees the port of a server that has ended. Windows would share one in use.
    allow_reuse_address = sys.platform != "win32"

    def __init__(self, watcher: Watcher, port: int, theme: str | None = None) -> None:
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as fault:
            hint = "give another --port, or none for any free one"
            raise error(f"cannot listen on port {port}: {fault.strerror}", hint=hint) from None
        self.watcher, self._theme = watcher, theme
        self.hosts = {f"{name}:{self.server_port}" for name in ("127.0.0.1", "localhost")}
        self.url = f"http://127.0.0.1:{self.server_port}/"

    def run(self) -> None:
        with self:
            try:
                self.serve_forever()
            finally:
                self.watcher.stop()

    def script(self) -> str:
        link = (assets.STATIC / "link-http.js").read_text(encoding="utf-8")
        settings = {"theme": self._theme} if self._theme else {}
        return f"{assets.script()}\n{link}\nmountWatched({json.dumps(settings)});\n"

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A browser that hangs up is no news."""


class _Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"  # so that a slider's moves share a connection
    disable_nagle_algorithm = True
    timeout = 30  # seconds, for a connection that falls silent

    def do_GET(self) -> None:
        path, _, known = self.path.partition("?")
        if not self._is_own(needs_origin=False):
            self.send_error(HTTPStatus.FORBIDDEN)
        elif path == "/":
            self._send(DOCUMENT, "text/html")
        elif path == "/page.js":
            self._send(self.server.script(), "text/javascript")
        elif path == "/saves":
            self._send(json.dumps(self._news(known)), "application/json")
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "")
        if not self._is_own(needs_origin=True):
            self.send_error(HTTPStatus.FORBIDDEN)
        elif not length.isdecimal():
            self.send_error(HTTPStatus.LENGTH_REQUIRED)
        elif float(length) > LONGEST_REQUEST:
            self.send_error(HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
        elif self.path == "/answer":
            self._answer(self.rfile.read(int(length)).decode(errors="replace"))
        elif self.path == "/stop":
            self.rfile.read(int(length))
            self.server.watcher.stop()
            self._send("{}", "application/json")
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    def _is_own(self, needs_origin: bool) -> bool:
        """Another site's page can reach loopback too, under its own name or from its own origin."""
        host, origin = self.headers["Host"], self.headers["Origin"]
        if host not in self.server.hosts:
            return False
        if origin is not None or needs_origin:
            return bool(origin == f"http://{host}")
        return True

    def _answer(self, request: str) -> None:
        try:
            self._send(self.server.watcher.answer(request), "application/json")
        except Stopped:
            self.send_error(HTTPStatus.SERVICE_UNAVAILABLE)

    def _news(self, known: str) -> dict[str, str]:
        """Of a save since the version that the page knows.

        The page asks again and again, since a browser keeps only six connections to one server.
        """
        watcher = self.server.watcher
        version = watcher.version()
        stamp = f"{os.getpid()}.{version}"
        if stamp == known:
            return {}
        time.sleep(PAUSE)
        return {"version": stamp, **watcher.news()} if watcher.version() == version else {}

    def _send(self, text: str, kind: str) -> None:
        body = text.encode()
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Security-Policy", POLICY)
        self.send_header("Cross-Origin-Resource-Policy", "same-origin")
        self.send_header("X-Content-Type-Options", "nosniff")
        self.send_header("Cache-Control", "no-store")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """The terminal stays quiet."""
