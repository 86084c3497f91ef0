// One page: what the viewer has set, the request that says so, and who shows each part of the
// answer. Python does all the computing; protocol.py says what the two tell each other.

function mount(host, options) {
  return new Page(host, options);
}

class Page {
  state = { row: {}, set: {} }; // the fields of a request that the viewer sets
  controls = null; // of the last net that could be read
  goodSource; // that net's text
  #faults = {}; // what Python found wrong with the typed numbers
  #hasStarted = false;
  #hostSource;

  constructor(host, options) {
    const { link, source, name, examples = [], theme, standalone = false, isExercise } = options;
    Object.assign(this, { host, link, standalone, fixedTheme: theme });
    this.original = source === undefined ? examples[0] : { source, name };
    // Under `watch` the net is on the viewer's disk, where a stranger's link has no business.
    this.hasLinks = standalone && this.original !== undefined;
    this.darkness = matchMedia("(prefers-color-scheme: dark)");
    this.conversation = new Conversation(link, this);
    this.status = statusLine(this);
    this.header = header(this, examples);
    this.checks = checkList();
    this.inputs = inputBar(this);
    this.weights = weightList(this);
    this.editor = editor(this);
    this.training = trainingPanel(this);
    const showsSource = source === undefined && examples.length > 0;
    this.stage = new Stage(this, { showsSource, isExercise });
    this.#build();
    if (this.original) this.#openLinked();
    if (this.hasLinks) addEventListener("hashchange", () => this.#openLinked());
    this.darkness.addEventListener("change", () => this.change({}));
    link.onFileChanged((file) => this.#follow(file));
    link.onStatus((status) => this.#connect(status));
  }

  get theme() {
    return this.fixedTheme ?? (this.darkness.matches ? "dark" : "light");
  }

  change(fields) {
    Object.assign(this.state, fields);
    this.frame.dataset.theme = this.theme;
    if (this.standalone) document.body.style.background = getComputedStyle(this.frame).background;
    if (this.#hasStarted && !this.body.disabled) this.conversation.refresh();
  }

  setInputs(values) {
    this.change({ row: { ...this.state.row, ...values } });
  }

  open({ source, name, row = {}, set = {}, row_text }) {
    this.training.forget();
    this.stage.forget();
    this.controls = null;
    this.goodSource = undefined;
    this.#faults = {};
    this.state = {};
    this.editor.load(source);
    this.change({ source, name, row, set, row_text });
  }

  edit(source) {
    this.change({ source });
    if (this.hasLinks) history.replaceState(null, "", linkTo({ source, name: this.state.name }));
  }

  reset() {
    this.training.forget();
    this.change({ set: {} });
  }

  request() {
    const train = this.training.takeSlice();
    const epoch = this.training.epoch();
    return { ...this.state, ...this.stage.request(), theme: this.theme, epoch, train };
  }

  // For a link, which has no last good values to fall back on.
  goodState() {
    const lastGood = new Map(Object.entries(this.state.last_good ?? {}));
    const good = (name, text) => (Object.hasOwn(this.#faults, name) ? lastGood.get(name) : text);
    const allGood = (texts) => {
      const entries = Object.entries(texts).map(([name, text]) => [name, good(name, text)]);
      return Object.fromEntries(entries.filter(([, text]) => text !== undefined));
    };
    const { source, name, row, set, row_text } = this.state;
    const input = good("row_text", row_text);
    return { source, name, row: allGood(row), set: allGood(set), row_text: input };
  }

  show(parts, request) {
    const isNewFile = parts.source !== undefined && parts.source !== this.#hostSource;
    if (isNewFile && this.state.source === undefined) {
      this.#hostSource = parts.source;
      this.editor.load(parts.source);
    }
    const isBroken = parts.controls === undefined;
    this.host.dataset.state = this.frame.dataset.showing = "live";
    this.frame.classList.toggle("broken", isBroken);
    this.status.clear();
    this.editor.mark(parts.messages ?? []);
    if (isBroken) {
      this.training.pause();
      this.stage.reveal("source");
      return;
    }
    if (request.source !== this.state.source) return; // the next answer is about the new text
    this.#keepGood(parts, request);
    if (request.train) this.training.advance(parts.training, request);
    if (parts.controls !== this.controls) this.#adopt(parts.controls);
    this.inputs.show(parts.values, request);
    this.weights.show(parts.values, request);
    this.checks.show(parts.checks);
    this.stage.show(parts);
  }

  fail(message) {
    this.training.pause();
    if (this.body.disabled) return; // the link has said why
    this.status.showFault(message);
    if (this.controls) return;
    // The source may be what runs away, so it must be within reach.
    this.host.dataset.state = this.frame.dataset.showing = "live";
    this.stage.reveal("source");
  }

  #build() {
    const main = make("div", { class: "main" }, this.inputs.element, this.stage.element);
    this.body = make(
      "fieldset",
      { class: "body" },
      this.header.element,
      make("div", { class: "bar" }, this.stage.switches, this.checks.element),
      make("div", { class: "columns" }, main, this.weights.element),
    );
    this.frame = make("div", { class: "page" }, make("slot"), this.body, this.status.element);
    this.frame.classList.add(this.standalone ? "standalone" : "embedded");
    this.host.dataset.state = this.frame.dataset.showing = "still";
    const styles = new CSSStyleSheet();
    styles.replaceSync(STYLES);
    const root = this.host.attachShadow({ mode: "open" });
    root.adoptedStyleSheets = [styles];
    root.append(this.frame);
    // A scroll bar that came and went would shift a slider under the pointer.
    if (this.standalone) document.documentElement.style.overflowY = "scroll";
    // Jupyter and documentation themes take plain keys as commands unless they see a text field.
    if (!this.standalone) root.addEventListener("keydown", (event) => event.stopPropagation());
    this.change({});
  }

  #openLinked() {
    const linked = this.hasLinks ? linkedNet() : null;
    this.open(linked ?? this.original);
  }

  #keepGood({ source, values }, request) {
    this.goodSource = request.source ?? source;
    this.#faults = values.faults;
    const used = Object.entries({ ...values.row, ...values.set });
    const texts = Object.fromEntries(used.map(([name, { text }]) => [name, text]));
    const row_text = values.faults.row_text ? request.last_good?.row_text : request.row_text;
    this.state.last_good = { row_text, ...texts };
  }

  // What the viewer has set outlives a change of the source, unless that changed the same number.
  #adopt(controls) {
    const before = this.controls ?? controls;
    const set = stillValid(this.state.set, before.sliders, controls.sliders);
    const row = stillValid(this.state.row, before.inputs, controls.inputs);
    const names = (inputs) => inputs.map((input) => input.name).join();
    const settings = JSON.stringify(this.state);
    Object.assign(this.state, { set, row });
    if (names(before.inputs) !== names(controls.inputs)) delete this.state.axes;
    if (before.row_text !== controls.row_text) delete this.state.row_text;
    if (!controls.neurons.includes(this.state.neuron)) delete this.state.neuron;
    if (!controls.data.includes(this.state.data)) delete this.state.data;
    this.controls = controls;
    for (const part of [this.header, this.inputs, this.weights, this.stage]) part.build(controls);
    if (JSON.stringify(this.state) !== settings) this.change({});
  }

  #follow({ source, error }) {
    this.status.showLasting(error ?? "");
    if (error) return;
    if (this.state.source !== undefined) this.editor.keepDraft();
    this.editor.load(source); // at once, since the answer may have to be stopped
    this.#hostSource = undefined;
    this.change({ source: undefined });
  }

  #connect({ state, message }) {
    this.body.disabled = state === "gone";
    if (state === "gone") {
      this.training.pause();
      this.host.dataset.state = "gone";
      this.status.showFault(message);
    } else if (state === "loading") {
      if (!this.#hasStarted) this.status.showNews(message || "Starting…");
    } else if (!this.#hasStarted || this.host.dataset.state === "gone") {
      this.#hasStarted = true;
      this.change({});
    }
  }
}

function stillValid(settings, oldControls, newControls) {
  const starts = new Map(oldControls.map(({ name, start }) => [name, start]));
  const changed = newControls.filter(({ name, start }) => starts.get(name) !== start);
  const names = new Set(newControls.map(({ name }) => name));
  for (const { name } of changed) names.delete(name);
  return Object.fromEntries(Object.entries(settings).filter(([name]) => names.has(name)));
}
