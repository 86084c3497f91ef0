import shutil
import sys
from functools import partial

from nets import dense
from timing import ROOT, SPECS, command, race, run_xor

sys.path.append(str(ROOT / "tests"))
from browsers import Driver, launched, served

BIASES = list(range(-25, 0, 5))
MOVES = """async (slider, values) => {
  const root = slider.getRootNode();
  const figure = () => root.querySelector("svg:has(.spot)").textContent;
  for (const value of values) {
    await new Promise((resolve, reject) => {
      const before = figure();
      setTimeout(() => reject(new Error(`the figure did not follow ${value}`)), 5000);
      new MutationObserver((_, observer) => {
        if (figure() === before) return;
        observer.disconnect();
        resolve();
      }).observe(root, { childList: true, subtree: true });
      slider.value = value;
      slider.dispatchEvent(new Event("input", { bubbles: true }));
    });
  }
}"""


def races(folder):
    shapes = [(a, b, c) for a in (1, 2, 3, 4, 5) for b in (1, 2, 3, 4, 5) for c in (1, 2)]
    for i, shape in enumerate(shapes):
        dense(shape).save(folder / f"{i}.net")
    (folder / "in.md").write_text(
        "".join(f"```netlang\n//| file: {i}.net\n```\n" for i in range(50))
    )
    draws = [command("draw", folder / f"{i}.net", "-o", folder / f"{i}.svg") for i in range(50)]

    def notes():
        shutil.rmtree(folder / "out-figures", ignore_errors=True)
        command("notes", folder / "in.md", "-o", folder / "out.md")()
        return {path.read_bytes() for path in folder.glob("out-figures/*.svg")}

    def one_by_one():
        return {draw() or (folder / f"{i}.svg").read_bytes() for i, draw in enumerate(draws)}

    yield race("`notes` with 50 figures", "50 `draw` commands", notes, one_by_one, set.__eq__, 5)

    with launched("chromium") as browser, served(folder) as site:
        for host, work, goal in (("watch", "`watch`", 5), ("file", "in the browser", 2)):
            with Driver(host, browser, site, {}, folder) as driver:
                yield slider_race(driver.open(SPECS / "xor.net"), work, goal)


def slider_race(page, work, goal):
    """From the slider's event until the page holds all its new panels."""
    slider = page.locator(".weights input[type=range]").first.element_handle()
    slide = partial(slider.evaluate, MOVES, BIASES)
    found = race(f"a slider move on XOR, {work}", "`run` XOR", slide, run_xor, None, goal)
    return found._replace(ours=found.ours / len(BIASES))
