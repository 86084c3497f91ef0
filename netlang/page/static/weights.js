// A slider for each weight, bias and named number, under the neuron that it belongs to.

function weightList(page) {
  const reset = button("Reset", () => page.reset(), { "aria-label": "Reset the weights" });
  const list = make("div", { class: "list" });
  const heading = make("div", { class: "heading" }, make("h2", {}, "Weights"), reset);
  const element = make("section", { class: "weights", "aria-label": "Weights" }, heading, list);
  element.hidden = true;
  let rows = [];

  function row(slider) {
    const onSet = (text) => page.change({ set: { ...page.state.set, [slider.name]: text } });
    return { slider, control: numberSlider(slider.label, slider.scale, onSet) };
  }

  return {
    element,
    build({ sliders }) {
      element.hidden = sliders.length === 0;
      rows = sliders.map(row);
      const groups = Map.groupBy(rows, ({ slider }) => slider.group);
      list.replaceChildren();
      for (const [name, members] of groups) {
        const attributes = { class: "group", role: "group", "aria-label": name || "Named numbers" };
        list.append(make("div", attributes, ...members.map(({ control }) => control.element)));
      }
    },
    show(values, request) {
      const moved = new Map(Object.entries(values?.set ?? {}));
      for (const { slider, control } of rows) {
        const { name, start, position } = slider;
        const isBehind = !request.train && request.set[name] !== page.state.set[name];
        if (isBehind) continue;
        control.show(moved.get(name) ?? { text: start, position }, faultOf(values, name));
        control.element.classList.toggle("moved", (moved.get(name)?.text ?? start) !== start);
      }
    },
  };
}
