// What is trained, and on what: the data sets as pictures, and buttons for the hidden layers.

function dataPictures(onChoose) {
  const element = make("div", { class: "pictures", role: "group", "aria-label": "Data" });
  let buttons = new Map();

  function picture(classes) {
    const dots = classes.map((points, kind) => {
      const d = points.map(([x, y]) => `M${x},${1 - y}h0`).join("");
      return shape("path", { d, class: kind ? "on" : "off" });
    });
    return shape("svg", { viewBox: "-0.1 -0.1 1.2 1.2", "aria-hidden": "true" }, ...dots);
  }

  return {
    element,
    build({ data, pictures }) {
      buttons = new Map(data.map((name) => [name, button(name, () => onChoose(name))]));
      for (const [name, classes] of Object.entries(pictures)) buttons.get(name).prepend(picture(classes));
      element.replaceChildren(...buttons.values());
      element.hidden = data.length < 2;
    },
    show(chosen) {
      for (const [name, each] of buttons) each.ariaPressed = String(name === chosen);
    },
  };
}

function layerButtons(page) {
  const element = make("div", { class: "layers", role: "group", "aria-label": "Hidden layers" });
  let edits = Promise.resolve();

  // Quick clicks wait their turn, and each starts from the net that the last one left.
  function resize(change) {
    edits = edits.then(async () => {
      const request = { source: page.state.source, name: page.state.name, panels: [] };
      const { controls } = await page.link.ask(request);
      if (!controls?.hidden) return;
      const { resized } = await page.link.ask({ ...request, resize: change(controls.hidden) });
      if (!resized?.source) return;
      if (resized.is_lossy) page.editor.keepDraft("Bring back the net from before its layers changed");
      page.editor.load(resized.source);
      page.training.forget();
      page.change({ source: resized.source, set: {} });
    }).catch((fault) => page.fail(fault.message));
  }

  function counter(noun, where, count, [least, most], change) {
    const step = (sign, verb, by) => {
      const label = `${verb} a ${noun}${where}`;
      const attributes = { "aria-label": label, title: label };
      attributes["aria-disabled"] = String(count + by < least || count + by > most);
      return button(sign, () => resize((sizes) => change(sizes, by)), attributes);
    };
    const words = `${count} ${noun}${count === 1 ? "" : "s"}`;
    return make("span", { class: "counter" }, step("−", "Remove", -1), step("+", "Add", 1), words);
  }

  return {
    element,
    build({ hidden, most_layers, most_neurons }) {
      element.hidden = hidden === null;
      if (element.hidden) return;
      const focused = element.getRootNode().activeElement?.ariaLabel;
      const layers = counter("hidden layer", "", hidden.length, [0, most_layers], (sizes, by) => {
        return by > 0 ? [...sizes, sizes.at(-1) ?? 2] : sizes.slice(0, -1);
      });
      const neurons = hidden.map((size, i) => {
        const change = (sizes, by) => sizes.map((own, k) => (k === i ? own + by : own));
        return counter("neuron", ` in layer ${i + 1}`, size, [1, most_neurons], change);
      });
      element.replaceChildren(layers, ...neurons);
      [...element.querySelectorAll("button")].find((each) => each.ariaLabel === focused)?.focus();
    },
  };
}
