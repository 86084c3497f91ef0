// One page: what the viewer has set, the request that says so, and who shows each part of the
// answer. Python does all the computing; protocol.py says what the two tell each other.

const ADDRESS_PAUSE = 400; // milliseconds; a browser refuses a flood of changes

function mount(host, options) {
  return new Page(host, options);
}

class Page {
  state = { row: {}, set: {} }; // the fields of a request that the viewer sets
  controls = null; // of the last net that could be read
  goodSource; // that net's text
  #faults = {}; // what Python found wrong with the typed numbers
  #hasStarted = false;
  #isTouched = false; // until then, the address stays as it came
  #addressTimer;
  #hostSource;
  #savedSource; // of the watched file

  constructor(host, options) {
    const { link, source, name, playground, theme, standalone = false, isExercise } = options;
    Object.assign(this, { host, link, standalone, playground, fixedTheme: theme });
    this.original = source === undefined ? undefined : { source, name };
    // Under `watch` the net is on the viewer's disk, where a stranger's link has no business.
    this.hasLinks = standalone && this.original !== undefined;
    this.darkness = matchMedia("(prefers-color-scheme: dark)");
    this.conversation = new Conversation(link, this);
    this.status = statusLine(this);
    this.header = header(this);
    this.welcome = playground ? welcome(this) : null;
    this.checks = checkList();
    this.inputs = inputBar(this);
    this.weights = weightList(this);
    this.editor = editor(this);
    this.training = trainingPanel(this);
    this.stage = new Stage(this, isExercise);
    this.#build();
    this.#openLinked();
    if (standalone) addEventListener("hashchange", () => this.#openLinked());
    this.#followTheme();
    link.onFileChanged((file) => this.#follow(file));
    link.onStatus((status) => this.#connect(status));
  }

  // Inside a site it follows the site, whose pale text means a dark page.
  get theme() {
    if (this.fixedTheme) return this.fixedTheme;
    if (this.standalone) return this.darkness.matches ? "dark" : "light";
    const [red, green, blue] = getComputedStyle(this.host).color.match(/[\d.]+/g) ?? [0, 0, 0];
    return Number(red) + Number(green) + Number(blue) > 3 * 128 ? "dark" : "light";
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

  open({ source, name, row = {}, set = {}, panels, epoch, rate, ...others }) {
    this.training.resume(epoch, rate);
    this.controls = null;
    this.goodSource = undefined;
    this.#faults = {};
    this.state = {};
    this.stage.choose(panels);
    if (source !== undefined) this.editor.load(source);
    this.change({ ...others, source, name, row, set });
  }

  // With a new entry in the history, so that Back returns to what was on the page.
  visit(state) {
    this.#keepAddress();
    history.pushState(null, "", linkTo(state));
    this.open(state);
  }

  edit(source) {
    this.change({ source });
  }

  // The entries of an input are the source's numbers too.
  reset() {
    const row = Object.entries(this.state.row).filter(([name]) => !name.endsWith("]"));
    this.training.forget();
    this.change({ set: {}, row: Object.fromEntries(row) });
  }

  request() {
    const train = this.training.takeSlice();
    const epoch = this.training.epoch();
    return { ...this.state, ...this.stage.request(), theme: this.theme, epoch, train };
  }

  // All that is on the page, for a link, which has no last good values to fall back on.
  address() {
    const lastGood = new Map(Object.entries(this.state.last_good ?? {}));
    const good = (name, text) => (Object.hasOwn(this.#faults, name) ? lastGood.get(name) : text);
    const allGood = (texts) => {
      const entries = Object.entries(texts).map(([name, text]) => [name, good(name, text)]);
      return Object.fromEntries(entries.filter(([, text]) => text !== undefined));
    };
    const { row, set, row_text, source } = this.state;
    return {
      ...this.state,
      source: this.hasLinks ? source : undefined,
      row: allGood(row),
      set: allGood(set),
      row_text: good("row_text", row_text),
      panels: this.stage.shown,
      epoch: this.training.epoch(),
      rate: this.training.rate(),
    };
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
    this.header.show();
    this.editor.mark(parts.messages ?? []);
    this.frame.classList.toggle("blank", isBroken && !this.controls);
    if (this.#isTouched) this.#addressTimer ??= setTimeout(() => this.#keepAddress(), ADDRESS_PAUSE);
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
    const reset = button("Reset", () => this.reset(), { title: "Back to the source's numbers" });
    this.body = make(
      "fieldset",
      { class: "body" },
      this.header.element,
      this.welcome?.element ?? "",
      make("div", { class: "bar" }, this.stage.switches, reset, this.checks.element),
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
    for (const kind of this.standalone ? ["pointerdown", "keydown", "input"] : []) {
      root.addEventListener(kind, () => (this.#isTouched = true));
    }
    this.change({});
  }

  #followTheme() {
    const look = () => this.frame.dataset.theme === this.theme || this.change({});
    this.darkness.addEventListener("change", look);
    for (const element of [document.documentElement, document.body]) {
      new MutationObserver(look).observe(element, { attributes: true });
    }
  }

  #openLinked() {
    const linked = this.standalone ? stateIn(location.hash.slice(1)) : {};
    if (this.hasLinks && linked.source !== undefined) {
      this.welcome?.clear();
      this.open({ name: "net.net", ...linked });
    } else if (this.welcome) {
      this.open(this.welcome.first());
    } else {
      this.open({ ...linked, source: this.original?.source, name: this.original?.name });
    }
  }

  #keepAddress() {
    clearTimeout(this.#addressTimer);
    this.#addressTimer = undefined;
    history.replaceState(null, "", linkTo(this.address()));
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
    const set = stillValid(this.state.set, settable(before), settable(controls));
    const row = stillValid(this.state.row, settable(before), settable(controls));
    const names = (inputs) => inputs.map((input) => input.name).join();
    const settings = JSON.stringify(this.state);
    Object.assign(this.state, { set, row });
    if (names(before.inputs) !== names(controls.inputs)) delete this.state.axes;
    if (before.row_text !== controls.row_text) delete this.state.row_text;
    if (!controls.neurons.includes(this.state.neuron)) delete this.state.neuron;
    if (!controls.data.includes(this.state.data)) delete this.state.data;
    this.controls = controls;
    const parts = [this.header, this.inputs, this.weights, this.training, this.stage];
    for (const part of parts) part.build(controls);
    if (JSON.stringify(this.state) !== settings) this.change({});
  }

  #follow({ source, error }) {
    this.status.showLasting(error ?? "");
    if (error) return;
    // A used file was saved, or the server has started again.
    if (source === this.#savedSource) return this.change({});
    this.#savedSource = source;
    if (this.state.source !== undefined) {
      this.editor.keepDraft("The file was saved. Bring back my edit");
    }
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

function settable({ inputs, sliders, grids }) {
  return [...inputs, ...sliders, ...grids.flatMap(({ entries }) => entries)];
}

function stillValid(settings, oldControls, newControls) {
  const starts = new Map(oldControls.map(({ name, start }) => [name, start]));
  const changed = newControls.filter(({ name, start }) => starts.get(name) !== start);
  const names = new Set(newControls.map(({ name }) => name));
  for (const { name } of changed) names.delete(name);
  return Object.fromEntries(Object.entries(settings).filter(([name]) => names.has(name)));
}
