// The inputs: a switch, a slider or a grid each, or one line of text for a wide or a recurrent net.

function inputBar(page) {
  const list = make("div", { class: "list" });
  const outputs = make("output", { class: "outputs" });
  const remarks = make("div", { class: "remarks" });
  const element = make("section", { class: "inputs", "aria-label": "Inputs" }, list, remarks);
  let controls = new Map();
  let grids = [];
  let rowField = null;
  let shown = {};

  function flip(name) {
    const { values, group } = page.controls.inputs.find((input) => input.name === name);
    if (group.length) {
      page.setInputs(Object.fromEntries(group.map((other) => [other, other === name ? "1" : "0"])));
    } else if (values.length) {
      const at = values.indexOf(page.state.row[name] ?? shown[name].text);
      page.setInputs({ [name]: values[(at + 1) % values.length] });
    }
  }

  function control({ name, values, scale }) {
    const onSet = (text) => page.setInputs({ [name]: text });
    if (values.length === 0) return numberSlider(name, scale, onSet);
    const typed = numberField(name, onSet);
    const toggle = button(name, () => flip(name), { "aria-label": `Switch ${name}` });
    return {
      element: make("div", { class: "switch" }, toggle, typed.field, typed.fault),
      show({ text, position }, trouble) {
        typed.show(text, trouble);
        toggle.ariaPressed = String(position > 0);
      },
    };
  }

  return {
    element,
    flip,
    build({ inputs, grids: all, row_text, remarks: texts }) {
      controls = new Map(inputs.map((input) => [input.name, control(input)]));
      const onSet = (name, text) => page.setInputs({ [name]: text });
      grids = all.filter(({ is_input }) => is_input).map((grid) => numberGrid(grid, onSet));
      list.replaceChildren(...[...grids, ...controls.values()].map((each) => each.element));
      rowField = null;
      if (inputs.length === 0 && row_text) {
        rowField = numberField("Input", (text) => page.change({ row_text: text }));
        list.append(make("div", { class: "row" }, labelled("Input", rowField.field), rowField.fault));
      }
      list.append(outputs);
      remarks.replaceChildren(...paragraphs(texts));
    },
    show(values, request) {
      shown = values?.row ?? {};
      const isCurrent = (name) => request.row[name] === page.state.row[name];
      for (const grid of grids) grid.show(shown, values.faults, isCurrent);
      for (const [name, each] of controls) {
        if (isCurrent(name) && shown[name]) each.show(shown[name], faultOf(values, name));
      }
      rowField?.show(page.state.row_text ?? page.controls.row_text, values?.faults.row_text);
      outputs.ariaLive = page.training.isPlaying() ? "off" : "polite";
      say(outputs, values?.outputs ? `→ ${values.outputs}` : "");
    },
  };
}

// A node may be called `constructor`, which every object seems to have.
function faultOf(values, name) {
  return Object.hasOwn(values.faults, name) ? values.faults[name] : "";
}
