// Training, in short slices, so that the page is redrawn and can be paused between them.

const MOST_EPOCHS_PER_SLICE = 200;
const MOST_CURVE_POINTS = 400;

function trainingPanel(page) {
  const play = button("Play", () => (isPlaying ? pause() : start()), { class: "primary" });
  const data = make("select");
  const rate = textField({ class: "number" });
  const progress = make("output", { class: "progress" });
  const method = make("p", { class: "note" });
  const curve = shape("polyline", { "vector-effect": "non-scaling-stroke" });
  const frame = { viewBox: "0 0 1 1", preserveAspectRatio: "none", class: "loss" };
  const chart = shape("svg", { ...frame, role: "img", "aria-label": "Loss by epoch" }, curve);
  let isPlaying = false;
  let next = null; // the slice to ask for
  let awaited = null; // the slice that was asked for, unless a reset has come since
  let epoch = 0;
  let losses = [];

  function ask(slice) {
    next = slice;
    page.change({});
  }

  // The first epochs change the most, so they are shown one by one.
  function playOn() {
    if (isPlaying) ask({ epochs: Math.min(MOST_EPOCHS_PER_SLICE, Math.ceil((epoch + 1) / 20)) });
  }

  function start() {
    isPlaying = true;
    play.textContent = "Pause";
    progress.ariaLive = "off";
    playOn();
  }

  function pause() {
    isPlaying = false;
    next = null;
    play.textContent = "Play";
    progress.ariaLive = "polite";
  }

  function forget() {
    pause();
    awaited = null;
    epoch = 0;
    losses = [];
    drawLosses();
  }

  function step() {
    pause();
    ask({ epochs: 1 });
  }

  function scramble() {
    forget();
    ask({ epochs: 0, scramble: 1 + Math.floor(Math.random() * 1e6) });
  }

  function drawLosses() {
    if (losses.length > MOST_CURVE_POINTS) losses = losses.filter((_, i) => i % 2 === 0);
    const highest = Math.max(...losses.map(({ loss }) => loss)) || 1;
    const points = losses.map((at) => `${at.epoch / (epoch || 1)},${1 - at.loss / highest}`);
    curve.setAttribute("points", points.join(" "));
  }

  data.onchange = () => {
    forget();
    page.change({ data: data.value });
  };
  const buttons = [play, button("Step", step), button("Reset", () => page.reset())];
  const settings = [labelled("Data", data), labelled("Rate", rate)];
  return {
    tools: make("div", { class: "tools" }, ...buttons, button("Random start", scramble), ...settings),
    element: make("div", { class: "report" }, make("div", {}, progress, method), chart),
    pause,
    forget,
    isPlaying: () => isPlaying,
    epoch: () => epoch,
    takeSlice() {
      awaited = next ? { ...next, rate: rate.value } : undefined;
      next = null;
      return awaited;
    },
    advance(training, request) {
      if (request.train !== awaited) return;
      if (training?.set === undefined) {
        pause();
        return;
      }
      const movedSince = Object.entries(page.state.set).filter(([name, text]) => {
        return text !== request.set[name];
      });
      page.state.set = { ...training.set, ...Object.fromEntries(movedSince) };
      epoch = training.epoch;
      if (training.loss !== null) losses.push({ epoch, loss: training.loss });
      drawLosses();
      if (training.is_done) pause();
      requestAnimationFrame(playOn);
    },
    showTools: () => offer(data, page.controls.data, page.state.data),
    show(training) {
      rate.placeholder = training.rate;
      method.textContent = training.method;
      say(progress, training.text);
    },
  };
}
