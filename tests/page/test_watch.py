"""`netlang watch`, as the real command: whom it answers, what it follows, and how it stops."""

import json
import pickle
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import pytest
from browsers import ROOT, watching
from playwright.sync_api import expect

from netlang.options import ReadOptions, StyleOptions
from netlang.page.watcher import Job

AND = (ROOT / "specs/and.net").read_text("utf-8")
GATE = "net gate { input x; output y [activation=step, bias=-0.125]; x -> y [weight=1] }"
WHOLE = 'use "%s"\nnet whole { input a; output y; y = gate(a) }'
RUNAWAY = """net big {
  input x1..x300
  layer hidden = h1..h3000 [activation=relu]
  output y [activation=relu]
  input -> hidden -> y
}"""

pytestmark = pytest.mark.slow


def send(watch, method, address, body=None, **headers):
    connection = HTTPConnection("127.0.0.1", watch.port, timeout=60)
    connection.request(method, address, body, headers)
    return connection.getresponse()


def post(watch, address, **request):
    return send(watch, "POST", address, json.dumps(request), Origin=watch.url.rstrip("/"))


class Saves:
    """Asks for news as the page does."""

    def __init__(self, watch):
        self.watch, self.version = watch, ""

    def wait_for(self, words):
        deadline, news = time.monotonic() + 20, {}
        while words not in json.dumps(news):
            assert time.monotonic() < deadline
            news = json.load(send(self.watch, "GET", f"/saves?{self.version}"))
            self.version = news.get("version", self.version)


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
        saves = Saves(watch)
        saves.wait_for("-0.8")
        shutil.rmtree(folder)
        saves.wait_for("cannot read")
        folder.mkdir()
        for bias in ("-0.7", "-0.6"):
            (folder / "a.net").write_text(AND.replace("-0.8", bias))
            saves.wait_for(bias)
            assert bias in json.load(post(watch, "/answer"))["source"]


def test_a_used_file_is_followed_through_a_replaced_link(tmp_path, saved):
    saved(GATE, "one.net"), saved(GATE.replace("0.125", "0.375"), "two.net")
    (tmp_path / "gate.net").symlink_to("one.net")
    with watching(saved(WHOLE % "gate.net")) as watch:
        saves = Saves(watch)

        def shows(bias):
            saves.wait_for("version")
            return bias in json.load(post(watch, "/answer", panels=["figure"]))["figure"]["svg"]

        assert shows("0.125")
        (tmp_path / "new").symlink_to("two.net")
        (tmp_path / "new").replace(tmp_path / "gate.net")
        assert shows("0.375")
        saved(GATE.replace("0.125", "0.625"), "two.net")
        assert shows("0.625")


def test_the_page_reads_nothing_outside_the_folder_and_writes_nothing(tmp_path, saved):
    private = saved(GATE, "private.net")
    (tmp_path / "lesson").mkdir()
    (tmp_path / "lesson/link.net").symlink_to(private)
    saved(GATE, "lesson/gate.net")
    path = saved(AND, "lesson/a.net")
    with watching(path) as watch:

        def reads(**request):
            return b"0.125" in post(watch, "/answer", **request).read()

        assert reads(source=WHOLE % "gate.net")
        for name in (private, "../private.net", "link.net"):
            assert not reads(source=WHOLE % name)
        assert not reads(source=WHOLE % "private.net", name=str(tmp_path / "other.net"))
        assert not reads(name=str(private))
    assert path.read_text() == AND


def test_a_runaway_is_stopped_by_the_page_or_by_ctrl_c(saved):
    with ThreadPoolExecutor() as pool, watching(saved(AND)) as watch:
        assert post(watch, "/answer").status == 200
        runaway = pool.submit(post, watch, "/answer", source=RUNAWAY)
        time.sleep(0.3)
        post(watch, "/stop")
        assert runaway.result().status == 503
        assert "figure" in json.load(post(watch, "/answer"))
        runaway = pool.submit(post, watch, "/answer", source=RUNAWAY)
        time.sleep(0.3)
        assert not runaway.done()


@pytest.mark.parametrize("live", ["watch"], indirect=True)
def test_the_page_follows_saves_and_outlives_its_server(live):
    page = live.open(AND)
    live.path.write_text(AND.replace("-0.8", '-0.7, label="<img src=x>"'))
    expect(page.locator("svg text", has_text="<img src=x>").first).to_be_visible()
    live.watch.process.send_signal(signal.SIGINT)
    expect(page.locator(".netlang-live")).to_have_attribute("data-state", "gone")
    expect(page.get_by_text("netlang watch has stopped").first).to_be_visible()
    live.watch.process.wait()
    live.path.write_text(AND.replace("-0.8", "-0.6"))
    with watching(live.path, "--port", live.watch.port):
        expect(page.locator("svg text", has_text="−0.6").first).to_be_visible()


@pytest.mark.parametrize("live", ["watch"], indirect=True)
def test_an_edit_outlives_a_restart(live):
    page = live.open(AND)
    page.get_by_role("button", name="Source", exact=True).click()
    page.locator("textarea").fill(AND.replace("-0.8", "-0.3"))
    expect(page.locator("svg text", has_text="−0.3").first).to_be_visible()
    live.watch.process.send_signal(signal.SIGINT)
    expect(page.locator(".netlang-live")).to_have_attribute("data-state", "gone")
    live.watch.process.wait()
    with watching(live.path, "--port", live.watch.port):
        expect(page.locator(".netlang-live")).to_have_attribute("data-state", "live")
        expect(page.locator("textarea")).to_have_value(AND.replace("-0.8", "-0.3"))


def test_eight_tabs_of_one_browser_all_work(browser, watch):
    with closing(browser.new_context()) as context:
        for _ in range(8):
            page = context.new_page()
            page.goto(watch.url)
            expect(page.locator(".outputs")).to_have_text("→ y = 0")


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


def test_no_thread_waits_on_the_standard_input_while_a_session_imports():
    """On Windows, loading NumPy would then hang."""
    script = (
        "import os; from netlang.page import session, watcher\n"
        "session.Session.answer = lambda *_: os.path.samestat(os.fstat(0), os.stat(os.devnull))\n"
        "watcher._answer_forever()"
    )
    pipe = subprocess.PIPE
    with subprocess.Popen([sys.executable, "-c", script], stdin=pipe, stdout=pipe) as process:
        pickle.dump(Job("{}", 0, ROOT, "a.net", ReadOptions(), StyleOptions()), process.stdin)
        process.stdin.flush()
        is_empty, _ = pickle.load(process.stdout)
    assert is_empty and process.returncode == 0


@pytest.mark.parametrize("live", ["watch"], indirect=True)
def test_a_saved_runaway_is_stopped_by_its_button(live):
    page = live.open(AND)
    live.path.write_text(RUNAWAY)
    page.get_by_role("button", name="Stop", exact=True).click()
    expect(page.get_by_text("The computation was stopped").first).to_be_visible()
    live.path.write_text(AND.replace("-0.8", "-0.6"))
    expect(page.locator("svg text", has_text="−0.6").first).to_be_visible()
