"""What a viewer does on the page, with each host and in each browser."""

import re
import signal
from urllib.parse import parse_qsl, urlencode

import pytest
from browsers import ROOT, copied, enter, field, press, settled
from playwright.sync_api import expect

XOR = ROOT / "specs/xor.net"
LINE = """net line {
  input a, b
  output y [activation=linear, bias=-1/2]
  a -> y [weight=2]
  b -> y [weight=3]
}"""


def test_typing_numbers_and_editing_the_source(live):
    page = live.show(LINE)
    outputs = page.locator(".outputs")
    expect(page.locator('[type=range][aria-label*="y.bias"]')).to_have_value("-0.5")
    enter(page, "a", "3/4")
    enter(page, "y.a", "10/3")
    expect(outputs).to_have_text("→ y = 2")  # 10/3 · 3/4 − 1/2
    enter(page, "y.bias", "1/")
    expect(field(page, "y.bias")).to_have_attribute("aria-invalid", "true")

    press(page, "Source")
    page.locator("textarea").fill(LINE.replace("weight=3", "weight=<b>3</b>"))
    expect(page.locator(".backdrop .error")).to_have_text("  b -> y [weight=<b>3</b>]")
    expect(page.locator(".messages")).to_contain_text("Line 5")
    page.locator("textarea").fill(LINE.replace("-1/2", "1/2"))
    expect(outputs).to_have_text("→ y = 3")  # the typed weight stays; the new bias is taken


def test_sliders_plot_steps_and_training(live):
    page = live.show(XOR)
    slider, bias = page.locator('[type=range][aria-label*="h1.bias"]'), field(page, "h1.bias")
    box, met = slider.bounding_box(), set()
    page.mouse.move(box["x"] + box["width"] * 0.4, box["y"] + 12)
    page.mouse.down()
    for pixel in range(16):
        page.mouse.move(round(box["x"] + box["width"] * 0.4) + pixel, box["y"] + 12)
        settled(page)
        met.add(slider.input_value())
    page.mouse.up()
    assert "-10" in met, sorted(met)
    enter(page, "h1.bias", "-10")
    expect(page.locator(".checks")).to_contain_text("fails")
    slider.press("ArrowLeft")
    assert -15 <= float(bias.input_value()) < -10
    press(page, "Reset")
    expect(bias).to_have_value("-30")

    mark = page.locator(".sheets figure > svg > path[transform]").first.bounding_box()
    page.mouse.click(mark["x"] + 3, mark["y"] + 3)  # a row where y is 1
    expect(page.locator(".outputs")).to_contain_text("y = 1")

    press(page, "Steps")
    press(page, "Next")
    expect(page.locator(".place")).to_contain_text("1 of")
    page.locator(".steps select").select_option("backward")
    settled(page)
    press(page, "Next")
    expect(page.locator(".steps .number")).to_be_visible()

    press(page, "Train")
    press(page, "Weights")
    press(page, "Random start")
    expect(bias).not_to_have_value("-30")
    press(page, "Step")
    expect(page.locator(".progress")).to_contain_text("epoch 1:")
    page.get_by_role("button", name="Play").click()
    expect(page.locator(".progress")).not_to_contain_text("epoch 1:")
    press(page, "Reset")
    expect(bias).to_have_value("-30")


@pytest.mark.parametrize("live", ["file"], indirect=True)
def test_a_link_carries_a_net_whose_text_stays_text(live):
    title = "<img src=x> & <b>more</b>"
    source = LINE.replace("{", f'{{\n  title = "{title}"')
    page = live.open(XOR, fragment="#" + urlencode({"net": source, "row.b": "1"}))
    expect(page.locator("h1.title")).to_have_text(title)
    expect(page.locator(".outputs")).to_have_text("→ y = 2.5")
    expect(page.locator("img, b")).to_have_count(0)


@pytest.mark.parametrize("live", ["watch"], indirect=True)
def test_a_save_keeps_the_sliders_and_a_stopped_server_disables_them(live):
    page = live.open(LINE)
    enter(page, "y.bias", "7")
    live.path.write_text(LINE.replace("weight=2", "weight=5"))
    expect(field(page, "y.a")).to_have_value("5")
    expect(field(page, "y.bias")).to_have_value("7")
    live.watch.process.send_signal(signal.SIGINT)
    live.watch.process.wait(20)
    expect(page.locator(".status")).to_contain_text("has stopped")
    expect(field(page, "y.bias")).to_be_disabled()


@pytest.mark.parametrize("live", ["file"], indirect=True)
def test_a_link_carries_a_sequence(live):
    page = live.open(ROOT / "specs/latch.net")
    enter(page, "Input", "1,0; 0,1")
    opened = live.visit(copied(page, "link"))
    expect(opened.locator(".outputs")).to_have_text("→ step 1: q = 1; step 2: q = 0")


@pytest.mark.parametrize("live", ["watch"], indirect=True)
def test_an_opened_panel_comes_into_view_and_an_edit_outlives_a_save(live):
    page = live.open(ROOT / "specs/encoder.net")
    press(page, "Table")
    expect(page.locator(".table tbody tr").last).to_be_in_viewport()
    press(page, "Source")
    page.locator("textarea").fill(LINE)
    expect(page.locator(".title")).to_have_text("line")
    live.path.write_text(XOR.read_text())
    expect(page.locator(".title")).to_have_text("xor")
    press(page, "The file was saved. Bring back my edit")
    expect(page.locator(".title")).to_have_text("line")


def test_the_score_follows_the_net(live):
    page = live.show(XOR)
    progress = page.locator(".progress")
    press(page, "Train")
    press(page, "Weights")
    press(page, "Step")
    expect(progress).to_contain_text("the expectations hold")
    enter(page, "y.bias", "100")
    expect(progress).to_have_text("epoch 1")
    for _ in range(2):  # the second changes nothing, and must not blank the score
        press(page, "Reset")
        expect(progress).to_have_text("epoch 0: the expectations hold")

    press(page, "Source")
    page.locator("textarea").fill(LINE.replace("linear", "sigmoid"))
    expect(page.locator(".title")).to_have_text("line")
    press(page, "Step")
    expect(progress).to_contain_text("epoch 1: loss")
    page.locator("textarea").fill(LINE.replace("linear", "sigmoid").replace("-1/2", "100"))
    expect(progress).to_have_text("epoch 1: 100 of 200 right")


def test_a_bad_number_leaves_the_last_good_one(live):
    page = live.show(LINE)
    enter(page, "a", "2")
    enter(page, "y.a", "7")
    for name, text in (("y.a", "9,5"), ("a", "two"), ("y.a", "")):
        enter(page, name, text)
        expect(field(page, name)).to_have_attribute("aria-invalid", "true")
        expect(page.locator(".outputs")).to_have_text("→ y = 13.5")
    assert copied(page, "net") == LINE.replace("weight=2", "weight=7")
    press(page, "Reset")
    enter(page, "y.a", "9,5")
    expect(page.locator(".outputs")).to_have_text("→ y = 3.5")


@pytest.mark.parametrize("live", ["file"], indirect=True)
def test_a_link_has_the_last_good_values(live):
    page = live.open(ROOT / "specs/latch.net")
    for name, good, bad in (("Input", "1,0; 0,1", "1,0; 0"), ("q.bias", "7", "9,5")):
        enter(page, name, good)
        enter(page, name, bad)
    expect(page.locator(".outputs")).to_have_text("→ step 1: q = 1; step 2: q = 1")
    fields = dict(parse_qsl(copied(page, "link").partition("#")[2]))
    assert (fields["input"], fields["set.q.bias"]) == ("1,0; 0,1", "7")


def test_the_copy_of_a_greyed_net_has_its_weights(live):
    page = live.show(LINE)
    enter(page, "y.a", "7")
    press(page, "Source")
    page.locator("textarea").fill(LINE.replace("linear", "linaer"))
    expect(page.locator(".messages")).to_contain_text("Line 3")
    assert copied(page, "net") == LINE.replace("weight=2", "weight=7")
    expect(page.locator(".status")).to_contain_text("before the error")


@pytest.mark.parametrize("live", ["file"], indirect=True)
@pytest.mark.parametrize("ink, theme", [("#222", "light"), ("#eee", "dark")])
def test_a_page_inside_a_site_has_the_sites_theme(live, ink, theme):
    page = live.show(LINE)
    page.evaluate("(ink) => document.body.style.color = ink", ink)
    expect(page.locator(".page")).to_have_attribute("data-theme", theme)
    page.evaluate("document.body.style.color = ''")


@pytest.mark.parametrize("live", ["watch"], indirect=True)
def test_a_weight_outlives_a_reload(live):
    page = live.open(LINE)
    enter(page, "y.bias", "7")
    expect(page).to_have_url(re.compile("set.y.bias=7"))
    page.reload()
    expect(settled(page).locator(".outputs")).to_have_text("→ y = 7")
