"""How results sit in a site: its own mathematics and highlighting, a narrow window, `serve`."""

import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress
from urllib.request import ProxyHandler, build_opener

import pytest
from conftest import ROOT, SPECS, needs

PAGE = """# Title

```netlang
//| file: full_adder.net
//| show: table
//| all: true
```

```netlang
//| file: backpropagation.net
//| show: source, grad
//| matrix: true
//| input: 1,2
//| target: 1
```

```netlang
//| file: mazur.net
//| grad: true
```
"""


@pytest.fixture
def site(tmp_path):
    docs = shutil.copytree(SPECS, tmp_path / "docs")
    shutil.copy(ROOT / "docs/backpropagation.net", docs)
    (docs / "index.md").write_text(PAGE)
    (docs / "conf.py").write_text(
        'extensions = ["myst_parser", "netlang.notes.sphinx"]\n'
        'myst_fence_as_directive = ["netlang"]'
    )
    return tmp_path


def mkdocs(site, extensions=""):
    settings = f"site_name: n\nplugins: [netlang]\nmarkdown_extensions: [{extensions}]"
    (site / "mkdocs.yml").write_text(settings)
    subprocess.run([sys.executable, "-m", "mkdocs", "build", "-q"], cwd=site, check=True)
    return (site / "site/index.html").read_text("utf-8")


@pytest.mark.parametrize(
    "extension, display",
    [
        ("pymdownx.arithmatex: {generic: true}", '<div class="arithmatex">\\[\\begin{aligned}'),
        ("pymdownx.arithmatex", '<script type="math/tex; mode=display">\\begin{aligned}'),
    ],
)
@pytest.mark.slow
def test_mkdocs_leaves_mathematics_to_arithmatex(site, extension, display):
    assert display in mkdocs(site, extension)


@needs("chromium")
def test_sites_are_highlighted_and_no_wider_than_a_phone(site):
    from playwright.sync_api import sync_playwright

    plain = mkdocs(site)
    subprocess.run([sys.executable, "-m", "sphinx", "-qW", "docs", "out"], cwd=site, check=True)
    sphinx = (site / "out/index.html").read_text("utf-8")
    assert "\\begin" not in plain and "z⁽¹⁾" in plain
    assert '<div class="math' in sphinx and "mathjax" in sphinx.partition("</head>")[0]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 390, "height": 800}, offline=True)
        for folder in ("site", "out"):
            page.goto((site / folder / "index.html").as_uri())
            assert page.locator(".highlight span[class^=k]").first.inner_text() == "net"
            assert page.locator("table").first.bounding_box()["width"] > 390
            assert page.locator("svg[role=img], img").last.bounding_box()["width"] > 390
            assert page.evaluate("document.documentElement.scrollWidth") == 390


@pytest.mark.slow
def test_mkdocs_serve_follows_a_file_outside_its_docs(tmp_path):
    def shows(text):
        deadline = time.monotonic() + 30
        while time.monotonic() < deadline:
            with suppress(OSError), build_opener(ProxyHandler({})).open(f"http://{address}") as got:
                if text in got.read().decode():
                    return True
            time.sleep(0.1)
        return False

    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/index.md").write_text("```netlang\n//| file: ../a.net\n```\n")
    (tmp_path / "mkdocs.yml").write_text("site_name: n\nplugins:\n- netlang:\n    root: ..")
    net = (SPECS / "and.net").read_text()
    (tmp_path / "a.net").write_text(net)
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    command = [sys.executable, "-m", "mkdocs", "serve", "-q", "--livereload", "-a", address]
    with subprocess.Popen(command, cwd=tmp_path) as server:
        try:
            assert shows("b = −0.8")
            for bias in ("0.9", "0.7"):  # as an editor saves: by a new file
                (tmp_path / "new").write_text(net.replace("0.8", bias))
                (tmp_path / "new").replace(tmp_path / "a.net")
                assert shows(f"b = −{bias}")
        finally:
            server.terminate()
