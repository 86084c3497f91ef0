"""`netlang watch`, as the real command: whom it answers, what it follows, and how it stops."""

import json
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection

import pytest
from browsers import ROOT, watching
from playwright.sync_api import expect

AND = (ROOT / "specs/and.net").read_text("utf-8")
WHOLE = """use "parts/and.net"
net whole { input a, b; part = PART(a, b); output y = part.y }"""
RUNAWAY = "net big { input x[99]; hidden h[9000]; output y; input -> h -> y }"


def send(watch, method, address, body=None, **headers):
    connection = HTTPConnection("127.0.0.1", watch.port, timeout=60)
    connection.request(method, address, body, headers)
    return connection.getresponse()


def post(watch, address, **request):
    return send(watch, "POST", address, json.dumps(request), Origin=watch.url.rstrip("/"))


def wait_for(saves, words):
    """Reads events until one has these words."""
    deadline = time.monotonic() + 20
    while words not in saves.readline().decode():
        assert time.monotonic() < deadline


@pytest.fixture
def watch(saved):
    with watching(saved(AND)) as watch:
        yield watch


def test_it_answers_its_own_page_on_its_own_host_alone(watch):
    assert [send(watch, "GET", "/").status, post(watch, "/answer").status] == [200, 200]
    for address in ("/", "/saves"):
        assert send(watch, "GET", address, Host="example.org").status == 403
        assert send(watch, "GET", address, Origin="http://example.org").status == 403
    for address in ("/answer", "/stop"):
        for origin in ({}, {"Origin": "null"}, {"Origin": "http://127.0.0.1:1"}):
            assert send(watch, "POST", address, "{}", **origin).status == 403
    for address in ("/example.net", "/../server.py", "/static/link-http.js"):
        assert send(watch, "GET", address).status == 404


def test_a_huge_request_is_refused_unread(watch):
    for length, status in (("5000000", 413), ("9" * 5000, 413), ("-1", 411)):
        headers = {"Origin": watch.url.rstrip("/"), "Content-Length": length}
        assert send(watch, "POST", "/answer", **headers).status == status


def test_saves_are_followed_when_the_folder_is_made_again(tmp_path):
    folder = tmp_path / "lesson"
    folder.mkdir()
    (folder / "a.net").write_text(AND)
    with watching("a.net", cwd=folder) as watch:
        saves = send(watch, "GET", "/saves")
        wait_for(saves, "-0.8")
        shutil.rmtree(folder)
        wait_for(saves, "cannot read")
        folder.mkdir()
        for bias in ("-0.7", "-0.6"):
            (folder / "a.net").write_text(AND.replace("-0.8", bias))
            wait_for(saves, bias)
            assert bias in json.load(post(watch, "/answer"))["source"]


def test_a_port_in_use_is_refused(watch, saved, netlang_cli):
    refused = netlang_cli("watch", saved(AND), "--no-open", "--port", watch.port, status=2)
    assert f"cannot listen on port {watch.port}" in refused.stderr


def test_windows_is_not_asked_to_share_a_port():
    script = (
        "import sys, http.server, netlang.page.watcher, netlang.page.assets\n"
        "sys.platform = 'win32'\n"
        "from netlang.page.server import Server; sys.exit(Server.allow_reuse_address)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
