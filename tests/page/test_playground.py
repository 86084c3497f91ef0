"""A first visit to the playground, on a laptop and on a phone."""

import re
import subprocess
import sys
from urllib.parse import urlencode

import pytest
from browsers import ROOT, copied, enter, field, press, settled
from playwright.sync_api import expect

SCREENS = {"laptop": {"width": 1280, "height": 720}, "phone": {"width": 390, "height": 844}}
WHOLE = 0.95  # of an element, for it to count as in view


@pytest.fixture(scope="module")
def address(site):
    site.add_runtime()
    output = ["-o", site.folder / "playground.html", "--runtime", "pyodide"]
    subprocess.run([sys.executable, "-m", "netlang", "convert", *output], check=True)
    return site.url + "playground.html"


@pytest.fixture(scope="module")
def loaded(browser, address):
    """One page for all tests, since Python takes seconds to start."""
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda fault: faults.append(str(fault)))
    page.goto(address)
    yield settled(page)
    page.close()
    assert faults == []


@pytest.fixture(params=SCREENS)
def page(request, loaded):
    loaded.set_viewport_size(SCREENS[request.param])
    press(loaded, "Train a net")
    loaded.evaluate("scrollTo(0, 0)")
    return loaded


def choose(page, name):
    page.get_by_label("Examples").select_option(name)
    settled(page)


def show(page, panel):
    if page.get_by_role("button", name=panel, exact=True).get_attribute("aria-pressed") != "true":
        press(page, panel)


def test_it_says_what_it_is_and_what_to_try(page):
    expect(page.get_by_text("Write a small neural network").last).to_be_in_viewport()
    expect(page.locator(".tip")).to_contain_text("Press Play")
    expect(page.get_by_role("button", name="Play")).to_be_in_viewport()
    expect(page.get_by_role("button", name=re.compile("Reset"))).to_have_count(1)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_play_has_the_plot_in_view_and_stops_by_itself(page):
    page.get_by_role("button", name="Play").click()
    expect(page.locator(".progress")).to_contain_text("has settled", timeout=60_000)
    expect(page.locator(".progress")).to_contain_text("200 of 200 right")
    plot = page.locator(".sheets figure > svg")
    expect(plot).to_be_in_viewport(ratio=WHOLE)
    expect(page.get_by_role("button", name="Play")).to_be_in_viewport(ratio=WHOLE)
    assert plot.bounding_box()["width"] > 330
    expect(page.locator(".legend")).to_contain_text("boundary")
    expect(page.locator(".loss")).to_contain_text(re.compile("loss.*epoch"))


def test_buttons_edit_the_source(page):
    for _ in range(2):
        page.get_by_role("button", name="Add a neuron in layer 1").click()
    expect(page.locator(".layers")).to_contain_text("6 neurons")
    press(page, "Add a hidden layer")
    expect(page.locator("textarea")).to_have_value(re.compile(r"hidden2 = h2_1\.\.h2_6"))


def test_a_net_with_numbers_can_be_had_back_after_its_layers_change(page):
    choose(page, "xor.net")
    show(page, "Train")
    press(page, "Add a neuron in layer 1")
    expect(page.locator("textarea")).to_have_value(re.compile(r"h1\.\.h3[\s\S]*x1 xor x2"))
    show(page, "Source")
    press(page, "Bring back the net from before its layers changed")
    expect(page.locator("textarea")).to_have_value((ROOT / "specs/xor.net").read_text())


def test_a_steps_working_is_in_view_with_its_figure(page):
    press(page, "Follow backpropagation")
    for _ in range(2):
        press(page, "Next")
    expect(page.locator(".lines sub").first).to_have_text("o₁")
    expect(page.locator(".lines")).to_be_in_viewport(ratio=WHOLE)
    expect(page.locator(".steps .scroller")).to_be_in_viewport(ratio=0.8)


def test_an_empty_editor_offers_a_start(page):
    press(page, "Write your own")
    expect(page.locator(".guide dl")).to_be_visible()
    assert "netlang " not in page.locator(".source").inner_text()
    press(page, "Start with one neuron")
    expect(page.locator(".checks")).to_contain_text("holds")


def test_an_array_is_edited_as_a_grid(page):
    press(page, "Slide a convolution")
    enter(page, "X[1,1]", "11")
    enter(page, "K[1,1]", "2")
    expect(page.locator(".lines")).to_contain_text("11·2 + 2·0")
    press(page, "Reset")
    expect(page.locator(".outputs")).to_have_text("→ P = [[3, 4], [9, 9]]")


def test_a_slider_can_reach_its_old_value_and_go_past_its_end(page):
    press(page, "Tune a neuron")
    slider = page.locator('[type=range][aria-label="y.x1"]')
    for text in ("12.3", "1.75"):
        enter(page, "y.x1", text)
    assert float(slider.get_attribute("max")) >= 12.3
    enter(page, "y.x1", "12.3")
    page.locator(".slider", has=slider).locator(".nudge").last.click()
    assert float(field(page, "y.x1").input_value()) > 12.3


def test_a_trained_number_fits_its_field(page):
    press(page, "Step")
    show(page, "Weights")
    fit = "(fields) => fields.every((field) => field.scrollWidth <= field.clientWidth)"
    assert page.locator(".weights .number").evaluate_all(fit)


def test_a_net_can_be_typed_over_yaml(page):
    choose(page, "xor.yaml")
    page.locator("textarea").fill("net n { input x; output y; y = 2x + 7 }")
    expect(page.locator(".outputs")).to_have_text("→ y = 7")


@pytest.mark.parametrize("page", ["laptop"], indirect=True)
def test_the_address_holds_all_that_is_on_the_page(page):
    press(page, "circles")
    press(page, "Step")
    score = re.search(r"\d+ of 200 right", page.locator(".progress").inner_text())[0]
    link = copied(page, "link")
    expect(page).to_have_url(link)
    page.reload()
    expect(settled(page).locator(".progress")).to_have_text(f"epoch 1: {score}")
    expect(page.get_by_role("button", name="circles")).to_have_attribute("aria-pressed", "true")


def test_a_link_never_shows_another_nets_figure(browser, address):
    page = browser.new_page()
    page.goto(f"{address}#{urlencode({'net': 'net n { input x; output y; y = 2x }'})}")
    assert page.locator(".netlang-live").get_attribute("data-state") == "still"
    assert not page.locator(".netlang-still").is_visible()
    page.close()
