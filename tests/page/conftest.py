"""`live`: the page under `watch` and as a file on a static server, in Chromium and in Firefox."""

import pytest
from browsers import BROWSERS, Driver, launched, served


@pytest.fixture(scope="module", params=BROWSERS)
def browser(request):
    with launched(request.param) as browser:
        yield browser


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with served(tmp_path_factory.mktemp("site")) as site:
        yield site


@pytest.fixture(scope="module")
def shared_pages():
    return {}


@pytest.fixture(params=["watch", "file"])
def live(request, browser, site, shared_pages, tmp_path):
    """To keep a test to one host: `@pytest.mark.parametrize("live", ["watch"], indirect=True)`."""
    with Driver(request.param, browser, site, shared_pages, tmp_path) as driver:
        yield driver
    assert driver.faults == []
