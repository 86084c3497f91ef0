// The plot's panel: what to plot, and a sheet for each neuron.

function plotPanel(page) {
  const neuron = make("select");
  const across = make("select");
  const up = make("select");
  const holder = make("div", { class: "sheets" });
  const notes = make("div");
  const OUTPUTS = "the outputs";
  let sheets = [];

  neuron.onchange = () => {
    page.change({ neuron: neuron.value === OUTPUTS ? undefined : neuron.value });
  };
  across.onchange = up.onchange = () => page.change({ axes: [across.value, up.value] });
  const tools = [labelled("Of", neuron), labelled("Across", across), labelled("Up", up)];
  return {
    tools: make("div", { class: "tools" }, ...tools),
    element: make("div", {}, holder, notes),
    showTools() {
      const { inputs, neurons } = page.controls;
      const names = inputs.length > 2 ? inputs.map(({ name }) => name) : [];
      const axes = page.state.axes ?? names;
      offer(neuron, neurons.length > 1 ? [OUTPUTS, ...neurons] : [], page.state.neuron);
      offer(across, names, axes[0]);
      offer(up, names, axes[1]);
    },
    show(plot) {
      // The same elements are painted again, so that a drag across one goes on.
      if (sheets.length !== plot.sheets.length) {
        for (const sheet of sheets) sheet.close();
        sheets = plot.sheets.map(() => new SheetView(page));
        holder.replaceChildren(...sheets.map((sheet) => sheet.element));
      }
      plot.sheets.forEach((sheet, i) => sheets[i].show(sheet));
      notes.replaceChildren(...paragraphs(plot.notes));
    },
  };
}
