// The forward and the backward pass, one step at a time.

function stepsPanel(page) {
  const figure = figurePanel(page);
  const lines = make("div", { class: "lines", "aria-live": "polite" });
  const place = make("span", { class: "place" });
  const direction = make("select");
  const target = numberField("Target", (text) => page.change({ target: text }));
  const targetLabel = labelled("Target", target.field);
  let count = 0;

  function move(by) {
    const step = Math.min(count, page.state.step ?? 0) + by;
    if (step >= 0 && step <= count) page.change({ step });
    const panel = lines.closest(".panel");
    panel.scrollIntoView({ block: panel.offsetHeight > innerHeight ? "start" : "nearest" });
  }

  direction.onchange = () => page.change({ direction: direction.value, step: 0 });
  const back = button("Previous", () => move(-1));
  const next = button("Next", () => move(1), { class: "primary" });
  const tools = [labelled("Pass", direction), back, next, place, targetLabel];
  return {
    // These stay in reach when there are no steps, since the target or the pass may be why.
    tools: make("div", { class: "tools" }, ...tools),
    element: make("div", {}, lines, figure.element),
    showTools() {
      offer(direction, ["forward", "backward"], page.state.direction);
      targetLabel.hidden = direction.value !== "backward";
      target.show(page.state.target ?? "");
    },
    show(steps) {
      count = steps.count;
      figure.show(steps.figure);
      place.textContent = `${steps.step} of ${count}`;
      back.ariaDisabled = String(steps.step === 0);
      next.ariaDisabled = String(steps.step === count);
      target.field.placeholder = steps.target;
      lines.replaceChildren(...steps.lines.map((line) => make("p", {}, ...withSubscripts(line))));
    },
  };
}

// Plain text has no lowered o or A, so the working writes δ_o₁ and Z_A.
function withSubscripts(line) {
  const pieces = line.split(/(?<=(?<![\p{L}\p{N}])\p{L})_([\p{L}\p{N}]+)/u);
  return pieces.map((piece, i) => (i % 2 ? make("sub", {}, piece) : piece));
}
