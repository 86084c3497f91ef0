// Python does all the computing. This sends the inputs and the sliders, and shows what comes back.
"use strict";

const $ = (id) => document.getElementById(id);
const make = (tag, properties, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};

let state = { version: 0, inputs: [], sliders: [] };
let row = {}; // each input's value
let moved = {}; // the sliders that differ from the file
let view = {};
let isAsking = false;
let isBehind = false;

// While an answer is on its way, further moves wait, and only the last is sent.
async function refresh() {
  isBehind = isAsking;
  if (isAsking) return;
  isAsking = true;
  try {
    const body = JSON.stringify({ input: row, set: moved });
    const answer = await (await fetch("view", { method: "POST", body })).json();
    if (answer.diagram) show(answer);
    $("error").textContent = state.error || answer.trouble || "";
  } finally {
    isAsking = false;
    if (isBehind) refresh();
  }
}

function show(answer) {
  view = answer;
  for (const id of ["diagram", "plot", "table", "trace"]) $(id).innerHTML = view[id] || "";
  for (const { name, box: [x, y, width, height] } of view.spots) {
    const spot = document.createElementNS("http://www.w3.org/2000/svg", "rect");
    const place = { x: x - width / 2, y: y - height / 2, width, height, class: "spot" };
    for (const [key, value] of Object.entries(place)) spot.setAttribute(key, value);
    spot.onclick = () => flip(name);
    $("diagram").firstElementChild.append(spot);
  }
  for (const line of $("table").querySelectorAll("tbody tr")) {
    const isCurrent = state.inputs.every(({ name }, i) => +line.cells[i].textContent === +row[name]);
    line.classList.toggle("current", isCurrent);
  }
  $("expectations").replaceChildren(...(view.expectations || []).map(verdict));
}

function verdict({ text, failed, rows, point, doubt }) {
  if (doubt) return make("li", { className: "failed" }, `? ${text} is not proved: ${doubt}`);
  if (!failed) return make("li", { className: "holds" }, `✓ ${text}`);
  const where = point ? `at ${point}` : `on ${failed} of ${rows}`;
  return make("li", { className: "failed" }, `✗ ${text} fails ${where}`);
}

// A real input has a slider, and any other a button that goes through its values.
function control({ name, scale }) {
  if (!scale) return make("button", { onclick: () => flip(name) });
  const range = make("input", { type: "range", name, ...scale, value: row[name] });
  range.oninput = () => {
    row[name] = range.value;
    showInputs();
    refresh();
  };
  return make("label", {}, make("output", {}), range);
}

function flip(name) {
  const { values, group, scale } = state.inputs.find((input) => input.name === name);
  if (scale) return;
  if (group.length) for (const other of group) row[other] = other === name ? "1" : "0";
  else row[name] = values[(values.indexOf(row[name]) + 1) % values.length];
  showInputs();
  refresh();
}

function showInputs() {
  state.inputs.forEach(({ name, scale }, i) => {
    const button = scale ? $("inputs").children[i].firstChild : $("inputs").children[i];
    button.textContent = `${name} = ${row[name]}`;
    button.classList.toggle("on", +row[name] > 0);
  });
}

function slider({ name, label, value, reach, step }) {
  const shown = make("output", {}, value.length > 6 ? (+value).toPrecision(3) : value);
  const range = make("input", { type: "range", name, min: -reach, max: reach, step, value });
  range.oninput = () => {
    shown.textContent = moved[name] = range.value;
    refresh();
  };
  return make("label", {}, make("span", {}, label), range, shown);
}

function reset() {
  moved = {};
  row = Object.fromEntries(state.inputs.map(({ name, values, group }) => {
    const first = group.length ? String(+(group[0] === name)) : values[0];
    return [name, values.includes(row[name]) && !group.length ? row[name] : first];
  }));
  document.title = $("title").textContent = state.title;
  document.documentElement.className = state.theme;
  $("remarks").textContent = state.remarks.join("\n");
  $("inputs").replaceChildren(...state.inputs.map(control));
  $("sliders").replaceChildren(...state.sliders.map(slider));
  showInputs();
  refresh();
}

async function follow() {
  for (;;) {
    try {
      const latest = await (await fetch(`state?after=${state.version}`)).json();
      if (latest.version === state.version) continue;
      state = { inputs: [], sliders: [], ...latest };
      $("error").textContent = state.error;
      document.body.classList.toggle("stale", Boolean(state.error));
      if (state.title !== undefined && !(state.error && view.diagram)) reset();
    } catch {
      $("error").textContent = "netlang watch has stopped.";
      state.version = 0;
      await new Promise((wake) => setTimeout(wake, 1000));
    }
  }
}

$("reset").onclick = reset;
$("copy").onclick = async () => {
  await navigator.clipboard.writeText(view.source);
  $("copy").textContent = "Copied";
  setTimeout(() => ($("copy").textContent = "Copy the net"), 1500);
};
$("download").onclick = () => {
  const href = URL.createObjectURL(new Blob([view.diagram], { type: "image/svg+xml" }));
  make("a", { href, download: `${state.title}.svg` }).click();
  URL.revokeObjectURL(href);
};
follow();
