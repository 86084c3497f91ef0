"""The installed browsers, the page's two hosts, and a driver over both."""

import re
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

import pytest
from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).parent.parent
RUNTIME = ROOT / ".pyodide"
BROWSERS = ["chromium", "firefox"]
PATIENCE = 60_000  # milliseconds

# Neither browser looks up a name, or calls its maker.
CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "dom.push.connection.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "app.normandy.enabled": False,
    "browser.region.network.url": "",
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
}
# Keeps the link that a page is mounted with, so that later tests can use its runtime.
KEEP_LINK = """{
  let page;
  Object.defineProperty(globalThis, "netlangPage", {
    get: () => page,
    set: (given) => page = { ...given, mount(element, settings) {
      globalThis.keptLink = settings.link;
      return given.mount(element, settings);
    }},
  });
}"""
MOUNT = """(source) => {
  const element = document.createElement("div");
  document.body.replaceChildren(element);
  const methods = ["ask", "stop", "onStatus"].map((name) => [name, keptLink[name].bind(keptLink)]);
  const link = { ...Object.fromEntries(methods), onFileChanged() {} };
  netlangPage.mount(element, { link, source });
}"""


@contextmanager
def launched(name):
    program = shutil.which(name) or shutil.which(f"{name}-esr")
    if not program:
        pytest.skip(f"{name} is not installed")
    expect.set_options(timeout=PATIENCE / 3)
    with sync_playwright() as playwright:
        if name == "chromium":
            browser = playwright.chromium.launch(executable_path=program, args=CHROMIUM_FLAGS)
        else:  # this channel drives a stock Firefox, over WebDriver BiDi
            browser = playwright.firefox.launch(
                channel="moz-firefox",
                executable_path=program,
                firefox_user_prefs=FIREFOX_PREFERENCES,
            )
        yield browser
        browser.close()


class Site(NamedTuple):
    folder: Path
    url: str
    asked: list[str]  # the paths that were requested

    def add_runtime(self):
        if not (RUNTIME / "pyodide.mjs").exists():
            pytest.skip("there is no Pyodide in .pyodide; .ci/run puts it there")
        if not (self.folder / "pyodide").exists():
            (self.folder / "pyodide").symlink_to(RUNTIME)


@contextmanager
def served(folder):
    """A plain static server."""
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield Site(folder, f"http://127.0.0.1:{server.server_port}/", asked)
        server.shutdown()


class Watch(NamedTuple):
    process: subprocess.Popen
    url: str
    port: int


@contextmanager
def watching(path, *options, cwd=None):
    """The real command, which must end quietly on Ctrl-C."""
    command = [sys.executable, "-m", "netlang", "watch", path, "--no-open", *map(str, options)]
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, cwd=cwd, preexec_fn=heed_ctrl_c
    ) as process:
        try:
            address = re.search(r"http://127.0.0.1:(\d+)/", process.stderr.readline())
            yield Watch(process, address[0], int(address[1]))
        finally:
            process.send_signal(signal.SIGINT)
        assert (process.wait(20), process.stderr.read()) == (130, "")


def settled(page):
    """Waits until the page is alive, and has no request out."""
    page.locator("[data-state=live]:not([aria-busy=true])").first.wait_for(timeout=PATIENCE)
    return page


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()
    settled(page)


def field(page, name):
    return page.locator(f'input[type=text][aria-label*="{name}"]').first


def enter(page, name, text):
    field(page, name).fill(text)
    field(page, name).press("Enter")
    settled(page)


def copied(page, what):
    page.evaluate("() => { navigator.clipboard.writeText = (text) => (window.copied = text); }")
    press(page, f"Copy {what}")
    expect(page.locator(".status")).to_contain_text(f"Copied the {what}")
    return page.evaluate("copied")


class Driver(ExitStack):
    """Gives Playwright pages. A net is a Path, or a text. `faults` are the scripts' errors."""

    def __init__(self, host, browser, site, shared_pages, folder):
        super().__init__()
        self.host, self.browser, self.site, self.folder = host, browser, site, folder
        self._shared_pages = shared_pages
        self.faults = []

    def open(self, net, *options, fragment="", **context):
        """As a user would, from a copy of the net at `path`. `context` is for `new_page`."""
        self.path = self.folder / (net.name if isinstance(net, Path) else "example.net")
        self.path.write_text(_text(net), "utf-8")
        if self.host == "watch":
            self.watch = self.enter_context(watching(self.path, *options))
            self.url = self.watch.url
        else:
            self.url = self._converted(self.path, *options)
        return self.visit(self.url + fragment, **context)

    def visit(self, url, **context):
        page = self.browser.new_page(**context)
        self.callback(page.close)
        self._follow(page)
        page.goto(url)
        return settled(page)

    def show(self, net):
        """Quicker than `open`: a new mount, as in notes, on a runtime that is already loaded."""
        if self.host == "watch":
            return self.open(net)
        if self.browser not in self._shared_pages:
            page = self.browser.new_page()
            page.add_init_script(KEEP_LINK)
            page.goto(self._converted(ROOT / "specs/and.net"))
            self._shared_pages[self.browser] = settled(page)
        page = self._shared_pages[self.browser]
        self._follow(page)
        page.set_viewport_size({"width": 1280, "height": 720})
        page.evaluate(MOUNT, _text(net))
        return settled(page)

    def _follow(self, page):
        def keep(fault):
            self.faults.append(str(fault))

        page.on("pageerror", keep)
        self.callback(page.remove_listener, "pageerror", keep)

    def _converted(self, path, *options):
        self.site.add_runtime()
        name = f"{len(list(self.site.folder.iterdir()))}.html"
        output = ["-o", self.site.folder / name, "--runtime", "pyodide"]
        command = [sys.executable, "-m", "netlang", "convert", path, *output, *map(str, options)]
        subprocess.run(command, check=True)
        return self.site.url + name


def _text(net):
    return net.read_text("utf-8") if isinstance(net, Path) else net
