"""The live page, served by the real command and driven in headless Chromium."""

import re
import shutil
import signal
import subprocess
import sys
from http.client import HTTPConnection

import pytest
from conftest import SPECS, heed_ctrl_c, needs
from playwright.sync_api import expect, sync_playwright

import netlang


@pytest.fixture
def watched(tmp_path):
    path = shutil.copy(SPECS / "and.net", tmp_path / "and.net")
    command = [sys.executable, "-m", "netlang", "watch", path, "--no-open"]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, preexec_fn=heed_ctrl_c
    ) as server:
        try:
            yield path, int(re.search(r"127.0.0.1:(\d+)", server.stderr.readline())[1])
        finally:
            server.send_signal(signal.SIGINT)
        assert server.wait(20) == 130 and server.stderr.read() == ""


@needs("chromium")
def test_flip_drag_save_break_and_mend(watched, tmp_path):
    path, port = watched
    original, asked = path.read_text(), []
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_context(permissions=["clipboard-read", "clipboard-write"]).new_page()
        page.on("request", lambda request: asked.append(request.url))
        page.on("pageerror", lambda fault: asked.append(str(fault)))
        page.goto(f"http://127.0.0.1:{port}/")
        expect(page.locator("#expectations")).to_have_text("✓ y = x1 and x2")

        page.locator("#diagram .spot").first.click()
        expect(page.locator("#trace")).to_contain_text("0.5·1 + 0.5·0")
        page.get_by_role("button", name="x2 = 0").click()
        expect(page.locator("tr.current")).to_have_text(re.compile(r"1\s*1\s*1"))

        box = page.locator("input[name='y.bias']").bounding_box()
        page.mouse.move(box["x"] + 0.3 * box["width"], middle := box["y"] + box["height"] / 2)
        page.mouse.down()
        page.mouse.move(box["x"] + box["width"] + 20, middle, steps=8)
        page.mouse.up()
        expect(page.locator("#plot")).to_contain_text("0.5x₂ + 2 = 0")
        expect(page.locator("#expectations .failed")).to_contain_text("fails on 3 of 4")
        page.click("#copy")
        expect(page.locator("#copy")).to_have_text("Copied")
        copied = netlang.loads(page.evaluate("navigator.clipboard.readText()"))
        assert copied == netlang.load(path, set="y.bias=2") and path.read_text() == original
        with page.expect_download() as download:
            page.click("#download")
        assert "b = 2" in download.value.path().read_text("utf-8")

        (tmp_path / "new").write_text(original.replace("-0.8", '-0.7, label="<img src=x>"'))
        (tmp_path / "new").replace(path)
        expect(page.locator("#diagram")).to_contain_text("<img src=x>")
        path.write_text(original.replace("=step", "=stp"))
        expect(page.locator("#error")).to_contain_text("unknown activation 'stp'")
        expect(page.locator("#diagram")).to_contain_text("b = −0.7")
        path.write_text(original)
        expect(page.locator("#diagram")).to_contain_text("b = −0.8")
        expect(page.locator("#error")).to_be_empty()
        browser.close()
    assert all(
        re.fullmatch(rf"http://127.0.0.1:{port}/(page\.\w+|view|state.*)?", url) for url in asked
    )


def test_a_port_in_use_is_refused(watched, netlang_cli):
    path, port = watched
    refused = netlang_cli("watch", path, "--no-open", "--port", port, status=2)
    assert f"cannot listen on port {port}" in refused.stderr


def test_windows_is_not_asked_to_share_a_port():
    script = (
        "import sys, http.server, watchfiles, netlang.page.live; sys.platform = 'win32'\n"
        "from netlang.page.server import Server; sys.exit(Server.allow_reuse_address)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_it_serves_its_own_page_to_its_own_host_alone(watched):
    def status(method, address, body=None, **headers):
        connection = HTTPConnection("127.0.0.1", watched[1])
        connection.request(method, address, body, headers)
        return connection.getresponse().status

    view = '{"input": {}, "set": {}}'
    assert [status("GET", "/"), status("POST", "/view", view)] == [200, 200]
    assert status("GET", "/state", Host="example.org") == 403
    assert status("POST", "/view", view, Origin="http://example.org") == 403
    assert status("POST", "/view", "[") == 400
    assert {status("GET", path) for path in ("/and.net", "/../server.py", "/page/../live.py")} == {
        404
    }
