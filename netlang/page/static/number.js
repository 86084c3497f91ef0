// One number that can be typed, dragged or nudged. Python reads the text, so 1/3 stays exact.

const PIXELS_PER_STOP = 1.5; // any closer, and a mouse skips some
const MOST_LETTERS = 7; // that a field shows

function numberField(label, onSet) {
  const field = textField({ "aria-label": label, class: "number" });
  const fault = make("span", { class: "fault", role: "alert" });
  let isTyping = false;
  let whole = "";
  field.oninput = () => (isTyping = true);

  function commit() {
    if (!isTyping) return;
    isTyping = false;
    onSet(field.value);
  }

  // A trained number has more digits than fit, so they appear only for editing.
  function write() {
    const hasFocus = field.getRootNode().activeElement === field;
    field.value = hasFocus ? whole : shortened(whole);
    field.title = whole;
  }

  field.onfocus = () => {
    if (field.ariaInvalid !== "true" && field.value !== whole) {
      write();
      field.select();
    }
  };
  field.onblur = () => {
    if (!isTyping && field.ariaInvalid !== "true") write();
    commit();
  };
  field.onkeydown = (event) => {
    if (event.key === "Enter") commit();
  };
  return {
    field,
    fault,
    show(text, trouble = "") {
      if (!isTyping && !trouble) {
        whole = text;
        write();
      }
      field.ariaInvalid = String(trouble !== "");
      say(fault, trouble);
    },
  };
}

function shortened(text) {
  if (text.length <= MOST_LETTERS || Number.isNaN(Number(text))) return text;
  const tries = [5, 4, 3, 2].map((digits) => String(Number(Number(text).toPrecision(digits))));
  return tries.find((each) => each.length <= MOST_LETTERS) ?? Number(text).toExponential(1);
}

function numberSlider(label, scale, onSet, symbol = label) {
  const typed = numberField(label, onSet);
  const range = make("input", { type: "range", "aria-label": label, ...scale });
  let isDragging = false;

  function move() {
    typed.show(range.value);
    range.ariaValueText = range.value;
    onSet(range.value);
  }

  // The range only grows, so that any value that it has had can be reached again.
  function reach(position) {
    range.min = tidy(Math.min(range.min, Math.floor(position / scale.step) * scale.step));
    range.max = tidy(Math.max(range.max, Math.ceil(position / scale.step) * scale.step));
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
      reach(range.valueAsNumber + steps * scale.step);
      range.stepUp(steps);
      move();
    };
    return button(sign, nudge, { class: "nudge", tabindex: -1, "aria-hidden": "true" });
  }

  const pieces = label.split(/(?=\.)/).flatMap((piece) => [piece, make("wbr")]);
  const name = make("span", { class: "name", title: symbol, "aria-hidden": "true" }, ...pieces);
  const parts = [name, typed.field, nudger("−", -1), range, nudger("+", 1), typed.fault];
  return {
    element: make("div", { class: "slider" }, ...parts),
    show({ text, position }, trouble) {
      typed.show(text, trouble);
      if (isDragging) return;
      reach(position);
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

// An array, with a field for each entry. The matrices of a stack stand side by side.
function numberGrid({ name, rows, columns, entries }, onSet) {
  const cells = entries.map((entry) => numberField(entry.name, (text) => onSet(entry.name, text)));
  const matrices = [];
  for (let i = 0; i < cells.length; i += rows * columns) {
    const fields = cells.slice(i, i + rows * columns).map(({ field }) => field);
    matrices.push(make("div", { class: "matrix" }, ...fields));
    matrices.at(-1).style.setProperty("--columns", columns);
  }
  const parts = [make("span", { class: "name" }, name), ...matrices, ...cells.map((x) => x.fault)];
  return {
    element: make("div", { class: "array", role: "group", "aria-label": name }, ...parts),
    // `current` says whether an answer is about what the entry holds now.
    show(values, faults, current) {
      entries.forEach((entry, i) => {
        const text = values[entry.name]?.text ?? entry.start;
        if (current(entry.name)) cells[i].show(text, faults[entry.name]);
        cells[i].field.classList.toggle("moved", text !== entry.start);
      });
    },
  };
}
