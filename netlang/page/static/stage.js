// The panels, and the switches that show them. Only those that are shown are worked out.

class Stage {
  #shown = new Set();
  #isChosen = false; // until the net is known, Python picks the panels that suit it
  #painted = {};
  #opened = null; // the panel to scroll to, once it has its content

  constructor(page, { showsSource, isExercise }) {
    this.page = page;
    const views = {
      training: { title: "Train", view: page.training },
      source: { title: "Source", view: page.editor },
      figure: { title: "Figure", view: figurePanel(page) },
      steps: { title: "Steps", view: stepsPanel(page) },
      plot: { title: "Plot", view: plotPanel(page) },
      table: { title: "Table", view: tablePanel(page) },
      trace: { title: "Working", view: tracePanel() },
    };
    if (isExercise) delete views.training; // which would find the weights for the student
    this.panels = Object.entries(views).map(([name, about]) => this.#panel(name, about));
    this.element = make("div", { class: "stage" }, ...this.panels.map((panel) => panel.element));
    const toggles = this.panels.map((panel) => panel.toggle);
    const attributes = { class: "switches", role: "group", "aria-label": "Panels" };
    this.switches = make("div", attributes, ...toggles);
    if (showsSource) this.#shown.add("source");
    this.#arrange();
  }

  request() {
    const padding = 26;
    const computed = [...this.#shown].filter((name) => name !== "source");
    return {
      panels: this.#isChosen ? ["checks", ...computed] : undefined,
      width: (this.element.clientWidth || this.page.host.clientWidth) - padding,
      is_enlarged: this.element.querySelector(".large:is(.figure, .steps):not([hidden])") !== null,
    };
  }

  forget() {
    this.#isChosen = false;
  }

  build({ suited }) {
    this.#painted = {};
    if (this.#isChosen) return;
    this.#isChosen = true;
    const hasSource = this.#shown.has("source");
    this.#shown = new Set(suited.filter((name) => name !== "checks"));
    if (hasSource) this.#shown.add("source");
    this.#arrange();
    if (!suited.includes("checks")) this.page.change({}); // for the reason why not
  }

  reveal(name) {
    this.#shown.add(name);
    this.#arrange();
  }

  show(parts) {
    for (const { name, view, reason } of this.panels) {
      const part = parts[name];
      if (name === "source" || !part) continue;
      view.showTools?.();
      reason.textContent = part.reason ?? "";
      view.element.hidden = part.reason !== undefined;
      if (view.element.hidden) continue;
      if (part !== this.#painted[name]) view.show(part);
      this.#painted[name] = part;
    }
    if (this.#opened === "source" || parts[this.#opened]) {
      const { element } = this.panels.find(({ name }) => name === this.#opened);
      element.scrollIntoView({ block: "nearest" });
      this.#opened = null;
    }
  }

  #panel(name, { title, view }) {
    const reason = make("p", { class: "note" });
    const enlarge = button("Enlarge", () => this.#enlarge(element, enlarge), {
      class: "enlarge",
      "aria-label": `Enlarge ${title}`,
      "aria-pressed": "false",
    });
    const heading = make("div", { class: "heading" }, make("h2", {}, title), enlarge);
    const attributes = { class: `panel ${name}`, "aria-label": title };
    const element = make("section", attributes, heading, view.tools ?? "", reason, view.element);
    return { name, view, reason, element, toggle: button(title, () => this.#toggle(name)) };
  }

  #enlarge(element, control) {
    const isLarge = element.classList.toggle("large");
    control.ariaPressed = String(isLarge);
    element.scrollIntoView({ block: "nearest" });
    this.page.change({});
  }

  #toggle(name) {
    if (!this.#shown.delete(name)) this.#shown.add(name);
    this.#opened = this.#shown.has(name) ? name : null;
    // The steps have a figure of their own, which takes the plain one's place.
    if (name === "figure") this.#shown.delete("steps");
    if (name === "steps" && this.#shown.has(name)) this.#shown.delete("figure");
    if (name === "steps" && !this.#shown.has(name)) this.#shown.add("figure");
    if (name === "training") this.page.training.pause();
    this.#arrange();
    this.page.change({});
  }

  #arrange() {
    for (const { name, element, toggle } of this.panels) {
      element.hidden = !this.#shown.has(name);
      toggle.ariaPressed = String(!element.hidden);
    }
  }
}

// It takes the focus, so that the keyboard can scroll it.
function scroller(label) {
  return make("div", { class: "scroller", tabindex: 0, role: "group", "aria-label": label });
}
