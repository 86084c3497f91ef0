// One sheet of a plot, painted in screen pixels so that its text keeps its size. A click or a
// drag on it chooses the inputs.

const MARGIN = { left: 46, right: 10, top: 8, bottom: 36 };
const SNAP_PIXELS = 10;

class SheetView {
  #sheet = null;
  #size = { width: 0, height: 0 }; // kept, since to measure is to lay the page out again

  constructor(page) {
    this.page = page;
    this.svg = shape("svg", { role: "img" });
    this.title = make("figcaption");
    this.legend = make("div", { class: "legend" });
    this.element = make("figure", {}, this.title, this.svg, this.legend);
    this.svg.onpointerdown = (event) => {
      this.svg.setPointerCapture(event.pointerId);
      if (event.pointerType !== "touch") this.#choose(event); // a finger may mean to scroll
    };
    this.svg.onpointermove = (event) => {
      const isHeld = this.svg.hasPointerCapture(event.pointerId);
      if (isHeld && event.pointerType !== "touch") this.#choose(event);
    };
    this.svg.onpointerup = (event) => this.#choose(event);
    this.observer = new ResizeObserver(() => {
      this.#size = this.svg.getBoundingClientRect();
      this.#paint();
    });
    this.observer.observe(this.svg);
  }

  close() {
    this.observer.disconnect();
  }

  show(sheet) {
    this.#sheet = sheet;
    this.title.textContent = sheet.title;
    this.svg.setAttribute("aria-label", sheet.description);
    this.legend.replaceChildren(...legendEntries(sheet));
    this.#paint();
  }

  #paint() {
    const { width, height } = this.#size;
    if (!this.#sheet || width === 0) return;
    const x = (this.x = new Ruler(this.#sheet.x, MARGIN.left, width - MARGIN.right));
    const y = (this.y = new Ruler(this.#sheet.y, height - MARGIN.bottom, MARGIN.top));
    this.svg.replaceChildren(...paintSheet(this.#sheet, x, y));
  }

  #choose(event) {
    if (this.page.body.disabled) return;
    const { left, top } = this.svg.getBoundingClientRect();
    const across = this.#inputAt(this.x, event.clientX - left);
    const up = this.#inputAt(this.y, event.clientY - top);
    this.page.setInputs({ ...across, ...up });
  }

  // Near one of the input's own values, the click means that value.
  #inputAt(ruler, pixel) {
    const input = this.page.controls.inputs.find(({ name }) => name === ruler.axis.input);
    if (!input) return {};
    const near = input.values.find((text) => Math.abs(ruler.pixel(+text) - pixel) < SNAP_PIXELS);
    return { [input.name]: near ?? ruler.valueAt(pixel) };
  }
}

// Between an axis's units and pixels.
class Ruler {
  constructor(axis, start, end) {
    Object.assign(this, { axis, start, end, span: axis.max - axis.min });
  }

  pixel(value) {
    return this.start + ((value - this.axis.min) / this.span) * (this.end - this.start);
  }

  valueAt(pixel) {
    const share = Math.min(1, Math.max(0, (pixel - this.start) / (this.end - this.start)));
    const grain = 10 ** Math.floor(Math.log10(this.span / 50));
    return tidy(Math.round((this.axis.min + share * this.span) / grain) * grain);
  }
}
