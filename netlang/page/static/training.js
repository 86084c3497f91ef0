// Training, in short slices, so that the page is redrawn and can be paused between them.

const MOST_EPOCHS_PER_SLICE = 200;
// Of one Play. A loss often lingers before it falls, and an epoch of a few rows does little.
const LEAST_EPOCHS = { points: 300, expectations: 3000 };

function trainingPanel(page) {
  const play = button("Play", () => (isPlaying ? pause() : start()), { class: "primary" });
  const rate = textField({ class: "number" });
  const progress = make("output", { class: "progress" });
  const method = make("p", { class: "note" });
  const curve = lossCurve();
  const layers = layerButtons(page);
  const data = dataPictures((name) => {
    forget();
    page.change({ data: name });
  });
  let isPlaying = false;
  let next = null; // the slice to ask for
  let awaited = null; // the slice that was asked for, unless a reset has come since
  let epoch = 0;
  let startedAt = 0; // the epoch at which Play was pressed
  let settledAt = null; // the epoch at which Play stopped by itself

  const chosen = () => page.state.data ?? page.controls.data[0];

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
    startedAt = epoch;
    play.textContent = "Pause";
    progress.ariaLive = "off";
    page.stage.element.querySelector(".learning .plot")?.scrollIntoView({ block: "nearest" });
    play.scrollIntoView({ block: "nearest" });
    playOn();
  }

  function pause() {
    isPlaying = false;
    next = null;
    play.textContent = "Play";
    progress.ariaLive = "polite";
  }

  function forget(from = 0) {
    pause();
    awaited = settledAt = null;
    epoch = from;
    curve.clear();
  }

  function step() {
    pause();
    ask({ epochs: 1 });
  }

  function scramble() {
    forget();
    ask({ epochs: 0, scramble: 1 + Math.floor(Math.random() * 1e6) });
  }

  const buttons = [play, button("Step", step), button("Random start", scramble)];
  const rule = make("div", {}, labelled("Rate", rate), method);
  const setup = make("div", { class: "setup" }, data.element, layers.element, curve.element, rule);
  rate.onchange = () => page.change({});
  return {
    // These stay in reach when a slice fails, since the rate or the data may be why.
    tools: [make("div", { class: "player" }, ...buttons, progress), setup],
    element: progress,
    pause,
    forget,
    resume(from, text = "") {
      forget(from);
      rate.value = text;
    },
    isPlaying: () => isPlaying,
    epoch: () => epoch,
    rate: () => rate.value,
    build(controls) {
      data.build(controls);
      layers.build(controls);
      setup.hidden = controls.data.length === 0;
    },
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
      if (training.loss !== null) curve.add(epoch, training.loss);
      const least = LEAST_EPOCHS[chosen()] ?? LEAST_EPOCHS.points;
      if (isPlaying && curve.hasSettled(startedAt, least)) settledAt = epoch;
      if (training.is_done || settledAt === epoch) pause();
      requestAnimationFrame(playOn);
    },
    showTools: () => data.show(chosen()),
    show(training) {
      rate.placeholder = training.rate;
      method.textContent = `It learns by ${training.method}.`;
      say(progress, training.text + (settledAt === epoch ? ". The loss has settled." : ""));
    },
  };
}
