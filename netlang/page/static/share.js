// A link carries the page's state in its fragment, which a browser sends to no server.

// For each field of the state: its name in a link, and how its text is read.
const asList = (text) => text.split(",");
const asCount = (text) => Math.min(1e9, Math.max(0, parseInt(text) || 0));
const LINKED = {
  source: ["net", String],
  name: ["name", String],
  row_text: ["input", String],
  panels: ["panels", asList],
  data: ["data", String],
  rate: ["rate", String],
  epoch: ["epoch", asCount],
  neuron: ["neuron", String],
  axes: ["axes", asList],
  direction: ["direction", (text) => (text === "backward" ? text : "forward")],
  step: ["step", asCount],
  target: ["target", String],
};

function linkTo(state) {
  const fields = new URLSearchParams();
  for (const [field, [name]] of Object.entries(LINKED)) {
    if (state[field] || (field === "source" && state.source === "")) fields.set(name, state[field]);
  }
  for (const kind of ["row", "set"]) {
    for (const [key, text] of Object.entries(state[kind] ?? {})) fields.set(`${kind}.${key}`, text);
  }
  return `${location.href.split("#")[0]}#${fields}`;
}

function stateIn(fragment) {
  const fields = new URLSearchParams(fragment);
  const under = (prefix) => {
    const own = [...fields].filter(([key]) => key.startsWith(prefix));
    return Object.fromEntries(own.map(([key, value]) => [key.slice(prefix.length), value]));
  };
  const state = { row: under("row."), set: under("set.") };
  for (const [field, [name, read]] of Object.entries(LINKED)) {
    if (fields.has(name)) state[field] = read(fields.get(name));
  }
  return state;
}
