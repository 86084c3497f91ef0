// One number that can be typed, dragged or nudged. Python reads the text, so 1/3 stays exact.

const PIXELS_PER_STOP = 1.5; // any closer, and a mouse skips some

function numberField(label, onSet) {
  const field = textField({ "aria-label": label, class: "number" });
  const fault = make("span", { class: "fault", role: "alert" });
  let isTyping = false;
  field.oninput = () => (isTyping = true);

  function commit() {
    if (!isTyping) return;
    isTyping = false;
    onSet(field.value);
  }

  field.onblur = commit;
  field.onkeydown = (event) => {
    if (event.key === "Enter") commit();
  };
  return {
    field,
    fault,
    show(text, trouble = "") {
      if (!isTyping && !trouble) field.value = field.title = text;
      field.ariaInvalid = String(trouble !== "");
      say(fault, trouble);
    },
  };
}

function numberSlider(label, scale, onSet) {
  const typed = numberField(label, onSet);
  const range = make("input", { type: "range", "aria-label": label, ...scale });
  let isDragging = false;

  function move() {
    typed.show(range.value);
    range.ariaValueText = range.value;
    onSet(range.value);
  }

  range.onpointerdown = () => (isDragging = true);
  for (const ending of ["pointerup", "pointercancel", "keydown"]) {
    range.addEventListener(ending, () => (isDragging = false));
  }
  range.oninput = () => {
    if (isDragging) {
      const stride = dragStride(range);
      range.value = tidy(Math.round(range.valueAsNumber / stride) * stride);
    }
    move();
  };

  // The keyboard has its arrows for this, so these are for the pointer alone.
  function nudger(sign, steps) {
    const nudge = () => {
      range.stepUp(steps);
      move();
    };
    return button(sign, nudge, { class: "nudge", tabindex: -1, "aria-hidden": "true" });
  }

  const pieces = label.split(/(?=\.)/).flatMap((piece) => [piece, make("wbr")]);
  const name = make("span", { class: "name", "aria-hidden": "true" }, ...pieces);
  const parts = [name, typed.field, nudger("−", -1), range, nudger("+", 1), typed.fault];
  return {
    element: make("div", { class: "slider" }, ...parts),
    show({ text, position }, trouble) {
      typed.show(text, trouble);
      if (isDragging) return;
      range.min = tidy(Math.min(scale.min, Math.floor(position / scale.step) * scale.step));
      range.max = tidy(Math.max(scale.max, Math.ceil(position / scale.step) * scale.step));
      range.value = position;
      range.ariaValueText = text;
    },
  };
}

// The finest round multiple of the step at which a drag meets every stop.
function dragStride(range) {
  const thumb = 16;
  const least = ((range.max - range.min) * PIXELS_PER_STOP) / (range.clientWidth - thumb);
  const step = Number(range.step);
  if (step >= least) return step;
  const power = 10 ** Math.floor(Math.log10(least));
  const isMultiple = (stride) => Number.isInteger(Number(tidy(stride / step)));
  const strides = [1, 2.5, 5, 10].map((factor) => factor * power);
  return strides.find((stride) => stride >= least && isMultiple(stride)) ?? step;
}
