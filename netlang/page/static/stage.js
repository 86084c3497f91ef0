// The panels, and the switches that show them. Only those that are shown are worked out.

class Stage {
  #shown = new Set();
  #isChosen = false; // until the net is known, Python picks the panels that suit it
  #painted = {};
  #opened = null; // the panel to scroll to, once it has its content

  constructor(page, isExercise) {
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
    this.weightsToggle = button("Weights", () => this.#toggle("weights"));
    this.switches = make("div", attributes, ...toggles, this.weightsToggle);
    this.#arrange();
  }

  request() {
    const padding = 26;
    const computed = [...this.#shown].filter((name) => name !== "source" && name !== "weights");
    return {
      panels: this.#isChosen ? ["checks", ...computed] : undefined,
      width: this.#roomForFigure() - padding,
      is_enlarged: this.element.querySelector(".large:is(.figure, .steps):not([hidden])") !== null,
    };
  }

  get shown() {
    return this.#isChosen ? [...this.#shown] : undefined;
  }

  // With no names, it waits for the net.
  choose(names) {
    const known = ["weights", ...this.panels.map(({ name }) => name)];
    this.#isChosen = names !== undefined;
    const wanted = names ?? [...this.#shown].filter((name) => name === "source");
    this.#shown = new Set(wanted.filter((name) => known.includes(name)));
    this.#arrange();
  }

  build({ suited }) {
    this.#painted = {};
    if (!this.#isChosen) {
      const useful = suited.filter((name) => name !== "checks");
      // An example's source has the comments that explain it.
      const keepsSource = this.page.playground || this.#shown.has("source");
      const first = this.page.playground ? useful.slice(0, 2) : [...useful, "weights"];
      this.choose(keepsSource ? ["source", ...first] : first);
      if (!suited.includes("checks")) this.page.change({}); // for the reason why not
    }
    this.#arrange();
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
    if (["source", "weights"].includes(this.#opened) || parts[this.#opened]) {
      const { element } = this.panels.find(({ name }) => name === this.#opened) ?? this.page.weights;
      element.scrollIntoView({ block: "nearest" });
      this.#opened = null;
    }
  }

  #roomForFigure() {
    const beside = this.element.querySelector(".learning > :is(.figure, .steps):not([hidden])");
    return beside?.clientWidth || this.element.clientWidth || this.page.host.clientWidth;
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
    const tools = [view.tools ?? []].flat();
    const element = make("section", attributes, heading, ...tools, reason);
    if (!element.contains(view.element)) element.append(view.element);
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
    // Training is watched in the plot, which needs the room.
    if (name === "training" && this.#shown.has(name) && this.page.controls.suited.includes("plot")) {
      for (const other of ["source", "table", "trace", "weights"]) this.#shown.delete(other);
      this.#shown.add("plot");
    }
    this.#arrange();
    this.page.change({});
  }

  #arrange() {
    for (const { name, element, toggle } of this.panels) {
      element.hidden = !this.#shown.has(name);
      toggle.ariaPressed = String(!element.hidden);
    }
    const { weights } = this.page;
    this.weightsToggle.hidden = weights.isEmpty();
    this.weightsToggle.ariaPressed = String(this.#shown.has("weights"));
    weights.element.hidden = weights.isEmpty() || !this.#shown.has("weights");
    this.element.classList.toggle("learning", this.#shown.has("training") && this.#shown.has("plot"));
  }
}

// It takes the focus, so that the keyboard can scroll it.
function scroller(label) {
  return make("div", { class: "scroller", tabindex: 0, role: "group", "aria-label": label });
}
