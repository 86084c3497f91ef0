"""`netlang watch`: serves the live page on loopback, and reads the file anew when it is saved."""

import json
import sys
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib import resources
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

import watchfiles

from netlang.api.loading import opened
from netlang.errors import NetlangError, error
from netlang.options.drawing import StyleOptions
from netlang.options.hosts import hosted_by
from netlang.options.reading import ReadOptions
from netlang.page.live import Lesson
from netlang.read.formats import Opener

ASSETS = {
    "/": ("index.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    "/page.js": ("page.js", "text/javascript"),
}
POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
)
LONGEST_REQUEST, LONGEST_WAIT = 2**16, 25  # bytes; seconds


class Watcher:
    """Holds the last net that could be read, and what is wrong with the file now."""

    def __init__(self, path: str, reading: ReadOptions, style: StyleOptions) -> None:
        self._path, self._reading, self._style = path, reading, style
        self.changed, self.stopped = threading.Condition(), threading.Event()
        self.lesson: Lesson | None = None
        self.state: dict[str, Any] = {"version": 0, "error": ""}
        self.paths: set[Path] = set()
        self.reload()

    @hosted_by("shell")
    def reload(self) -> None:
        opener = Opener()
        try:
            lesson = Lesson(opened(opener, self._path, self._reading), self._style)
            lesson.view({}, {})
            news = {**lesson.controls(), "error": ""}
            self.lesson = lesson
        except NetlangError as fault:
            news = {"error": str(fault)}
        self.paths.update(opener.paths)
        with self.changed:
            self.state = self.state | news | {"version": self.state["version"] + 1}
            self.changed.notify_all()

    def follow(self) -> None:
        """Folders are watched, since many editors save by swapping a new file in."""
        while not self.stopped.is_set():
            folders = self._folders()
            for _ in watchfiles.watch(
                *folders,
                watch_filter=lambda _, path: Path(path) in self.paths,
                recursive=False,
                step=30,
                stop_event=self.stopped,
            ):
                self.reload()
                if self._folders() != folders:
                    break

    def _folders(self) -> set[Path]:
        return {path.parent for path in self.paths if path.parent.is_dir()}


class Server(ThreadingHTTPServer):
    # Elsewhere this frees the port of a server that has ended. Windows would share one in use.
    allow_reuse_address = sys.platform != "win32"

    def __init__(self, watcher: Watcher, port: int) -> None:
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as fault:
            hint = "give another --port, or none for any free one"
            raise error(f"cannot listen on port {port}: {fault.strerror}", hint=hint) from None
        self.watcher = watcher
        self.hosts = {f"{name}:{self.server_port}" for name in ("127.0.0.1", "localhost")}
        self.url = f"http://127.0.0.1:{self.server_port}/"

    def run(self) -> None:
        follower = threading.Thread(target=self.watcher.follow)
        follower.start()
        try:
            self.serve_forever()
        finally:
            self.watcher.stopped.set()
            follower.join()
            self.server_close()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A browser that hangs up is no news."""


class _Handler(BaseHTTPRequestHandler):
    server: Server
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        address, watcher = urlsplit(self.path), self.server.watcher
        if not self._is_own():
            return
        if address.path in ASSETS:
            name, kind = ASSETS[address.path]
            self._send((resources.files("netlang.page") / "static" / name).read_bytes(), kind)
        elif address.path == "/state":
            seen = parse_qs(address.query).get("after")
            with watcher.changed:
                watcher.changed.wait_for(
                    lambda: [str(watcher.state["version"])] != seen, LONGEST_WAIT
                )
            self._send(json.dumps(watcher.state).encode())
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    @hosted_by("shell")
    def do_POST(self) -> None:
        if not self._is_own():
            return
        lesson = self.server.watcher.lesson
        if self.path != "/view" or lesson is None:
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        try:
            length = min(abs(int(self.headers["Content-Length"])), LONGEST_REQUEST)
            asked = json.loads(self.rfile.read(length))
            self._send(json.dumps(lesson.view(dict(asked["input"]), dict(asked["set"]))).encode())
        except NetlangError as fault:
            self._send(json.dumps({"trouble": str(fault)}).encode())
        except (ValueError, TypeError, KeyError, RecursionError):
            self.send_error(HTTPStatus.BAD_REQUEST)

    def _is_own(self) -> bool:
        """Another site's page can reach loopback too, under its own name or from its own origin."""
        host = self.headers["Host"]
        if host in self.server.hosts and self.headers.get("Origin") in (None, f"http://{host}"):
            return True
        self.send_error(HTTPStatus.FORBIDDEN)
        return False

    def _send(self, body: bytes, kind: str = "application/json") -> None:
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Content-Security-Policy", POLICY)
        self.send_header("X-Content-Type-Options", "nosniff")
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """The terminal stays quiet."""
