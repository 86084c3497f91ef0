"""netlang on Pyodide: one worker for a document's pages. Every runtime here is a local copy."""

import hashlib
import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from browsers import PATIENCE, RUNTIME, settled
from playwright.sync_api import expect

import netlang
from netlang.page import session as carried
from netlang.page import standalone

SPECS = Path(__file__).parents[2] / "specs"
XOR = netlang.load(SPECS / "xor.net")
ASK = "([cargo, request]) => netlangRuntime.link(cargo).ask(request)"


@pytest.fixture(scope="module")
def ten(browser, site):
    site.add_runtime()
    script = f"<script>{standalone.script('pyodide')}</script>"
    pages = f"{standalone.opening(XOR.network)}</div>" * 5
    text = f'<!doctype html><meta charset="utf-8">{pages}{script}{pages}{script}'
    (site.folder / "ten.html").write_text(text, "utf-8")
    site.asked.clear()
    page = browser.new_page()
    page.goto(site.url + "ten.html")
    expect(page.locator(".netlang-live[data-state=live]")).to_have_count(10, timeout=PATIENCE)
    yield page
    page.close()


def cargo_with(name):
    texts = {path.name: path.read_text("utf-8") for path in SPECS.iterdir()}
    return {"name": name, "texts": texts, "style": {}}


def test_ten_pages_start_one_runtime(ten, site):
    assert site.asked.count("/pyodide/pyodide.asm.wasm") == 1


@pytest.mark.parametrize("name", ["xor.yaml", "perceptron.dot", "mazur.net", "adder4.net"])
def test_the_browser_answers_as_python_here_does(ten, name):
    question = [cargo_with(name), {"panels": ["figure", "table", "trace", "checks"]}]
    assert ten.evaluate(ASK, question) == json.loads(carried.answer(*map(json.dumps, question)))


def test_a_perceptron_trains_on_what_it_cannot_learn_without_highs(ten):
    source = "net n { input a, b; output y [activation=step]; a, b -> y; expect y = a xor b }"
    request = {"source": source, "panels": ["training"], "train": {"epochs": 50}}
    assert ten.evaluate(ASK, [cargo_with("xor.net"), request])["training"]["epoch"] > 0


def test_a_label_with_maths_needs_no_matplotlib(ten):
    source = r'net n { input a [label="$\alpha_1$"]; output b; a -> b }'
    assert "α" in ten.evaluate(ASK, [cargo_with("xor.net"), {"source": source}])["figure"]["svg"]


def test_stopping_one_page_leaves_the_others_their_answers(ten):
    stop_one = """async (cargo) => {
      const [one, other] = [netlangRuntime.link(cargo), netlangRuntime.link(cargo)];
      const stopped = one.ask({}).catch((fault) => fault.message);
      const waiting = other.ask({});
      one.stop();
      return [await stopped, "figure" in await waiting, "figure" in await one.ask({})];
    }"""
    assert ten.evaluate(stop_one, cargo_with("xor.net")) == ["Stopped.", True, True]


@pytest.mark.parametrize("lacking", ["*", "*.wasm", "numpy*"])
def test_without_its_runtime_the_page_says_so_and_keeps_the_figure(browser, site, lacking):
    site.add_runtime()
    folder = site.folder / f"partial{len(list(site.folder.iterdir()))}"
    folder.mkdir()
    for path in RUNTIME.iterdir():
        if not path.match(lacking):
            (folder / path.name).symlink_to(path)
    XOR.save(folder / "xor.html", runtime=".")
    with browser.new_page() as page:
        page.goto(f"{site.url}{folder.name}/xor.html")
        expect(page.get_by_text("Python could not be loaded")).to_be_visible()
        expect(page.locator(".netlang-still svg")).to_be_visible()


def test_a_file_on_disk_runs_on_a_site_laid_out_as_the_cdn(browser, tmp_path, monkeypatch):
    """There the lock file names the wheels, and any origin may fetch them."""
    if not (RUNTIME / "pyodide.mjs").exists():
        pytest.skip("there is no Pyodide in .pyodide")
    lock = json.loads((RUNTIME / "pyodide-lock.json").read_text())
    for name in standalone.PACKAGES:
        wheel = next(RUNTIME.glob(f"{name}-*.whl"))
        digest = hashlib.sha256(wheel.read_bytes()).hexdigest()
        lock["packages"][name] |= {"file_name": wheel.name, "sha256": digest}
    for path in RUNTIME.iterdir():
        if path.name != "pyodide-lock.json":
            (tmp_path / path.name).symlink_to(path)
    (tmp_path / "pyodide-lock.json").write_text(json.dumps(lock))

    class Handler(SimpleHTTPRequestHandler):
        def end_headers(self):
            self.send_header("Access-Control-Allow-Origin", "*")
            super().end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setattr(standalone, "CDN", f"http://127.0.0.1:{server.server_port}/")
        XOR.save(tmp_path / "xor.html")
        assert "jsdelivr" not in (tmp_path / "xor.html").read_text("utf-8")
        with browser.new_page() as page:
            page.goto((tmp_path / "xor.html").as_uri())
            assert (
                "<table"
                in settled(page).evaluate(ASK, [cargo_with("xor.net"), {}])["table"]["html"]
            )
        server.shutdown()
