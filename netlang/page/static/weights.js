// A slider for each weight, bias and named number, under the neuron that it belongs to, and a
// grid for each array of them.

function weightList(page) {
  const list = make("div", { class: "list" });
  const arrays = make("div", { class: "arrays" });
  const heading = make("div", { class: "heading" }, make("h2", {}, "Weights"));
  const attributes = { class: "weights", "aria-label": "Weights" };
  const element = make("section", attributes, heading, arrays, list);
  const set = (name, text) => page.change({ set: { ...page.state.set, [name]: text } });
  let rows = [];
  let grids = [];

  function row(slider) {
    const { name, scale, symbol } = slider;
    return { slider, control: numberSlider(name, scale, (text) => set(name, text), symbol) };
  }

  return {
    element,
    isEmpty: () => rows.length + grids.length === 0,
    build({ sliders, grids: all }) {
      grids = all.filter(({ is_input }) => !is_input).map((grid) => numberGrid(grid, set));
      arrays.replaceChildren(...grids.map((grid) => grid.element));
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
      const isCurrent = (name) => request.train || request.set[name] === page.state.set[name];
      for (const grid of grids) grid.show(values.set, values.faults, isCurrent);
      for (const { slider, control } of rows) {
        const { name, start, position } = slider;
        if (!isCurrent(name)) continue;
        control.show(moved.get(name) ?? { text: start, position }, faultOf(values, name));
        control.element.classList.toggle("moved", (moved.get(name)?.text ?? start) !== start);
      }
    },
  };
}
