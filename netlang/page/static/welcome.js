// What helps a first visit: things to try, the examples by their titles, and a guide to the syntax.

const STARTER = `net mine {
  input x1, x2
  output y

  y = step(0.5x1 + 0.5x2 - 0.8)

  expect y = x1 and x2
}
`;
const SYNTAX = [
  ["input x1, x2", "names the inputs, and output names the outputs"],
  ["y = step(x1 - 0.5)", "is a neuron. Try sigmoid, tanh or relu too"],
  ["x1 -> y [weight=2]", "is an edge. With no weight, training finds one"],
  ["y [bias=-1]", "gives a neuron a bias or an activation"],
  ["layer h = h1..h4", "is a layer, as in input -> h -> output"],
  ["expect y = x1 or x2", "says what the net is for"],
  ["// a remark", "is a comment"],
];

function welcome(page) {
  const { introduction, tours, texts } = page.playground;
  const tip = make("p", { class: "tip", "aria-live": "polite" });
  const buttons = tours.map((tour) => button(tour.title, () => page.visit(begun(tour))));

  function mark(chosen) {
    tours.forEach((tour, i) => (buttons[i].ariaPressed = String(tour === chosen)));
    say(tip, chosen?.tip ?? "");
  }

  function begun(tour) {
    mark(tour);
    return { ...stateIn(tour.address), name: tour.name || "net.net", source: texts[tour.name] ?? "" };
  }

  const attributes = { class: "tours", role: "group", "aria-label": "Things to try" };
  const offer = make("div", attributes, ...buttons, tip);
  return {
    element: make("div", { class: "welcome" }, make("p", {}, introduction), offer),
    first: () => begun(tours[0]),
    clear: () => mark(null),
  };
}

function exampleMenu(page) {
  const { groups, texts } = page.playground;
  const menu = make("select", { "aria-label": "Examples" }, new Option("More examples…", ""));
  for (const [label, titles] of Object.entries(groups)) {
    const options = Object.entries(titles).map(([name, title]) => new Option(title, name));
    menu.append(make("optgroup", { label }, ...options));
  }
  menu.onchange = () => {
    if (!menu.value) return;
    page.welcome.clear();
    page.visit({ name: menu.value, source: texts[menu.value] });
  };
  return menu;
}

function syntaxGuide() {
  const lines = SYNTAX.flatMap(([code, words]) => [make("dt", {}, code), make("dd", {}, words)]);
  const summary = make("summary", {}, "How to write a net");
  return make("details", { class: "guide" }, summary, make("dl", {}, ...lines));
}
