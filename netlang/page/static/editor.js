// The source. Behind the text area lies a copy of it, which bears line numbers and error marks.

const TYPING_PAUSE = 300; // milliseconds

function editor(page) {
  const area = make("textarea", { "aria-label": "Source", spellcheck: false, autocapitalize: "off" });
  const backdrop = make("div", { class: "backdrop", "aria-hidden": "true" });
  const list = make("div", { class: "messages", "aria-live": "polite" });
  const restore = button("", restoreDraft, { hidden: true });
  const starter = button("Start with one neuron", () => type(STARTER), { class: "primary" });
  const guide = syntaxGuide();
  let messages = [];
  let draft = "";
  let timer;

  area.oninput = () => {
    paint([]);
    clearTimeout(timer);
    timer = setTimeout(() => page.edit(area.value), TYPING_PAUSE);
  };

  function paint(marks) {
    const lines = document.createDocumentFragment();
    const isEmpty = area.value.trim() === ""; // which is no mistake
    area.value.split("\n").forEach((text, i) => {
      lines.append(markedLine(text, marks.find(({ line }) => line === i + 1 && !isEmpty)));
    });
    backdrop.replaceChildren(lines);
    starter.hidden = !isEmpty;
    list.hidden = isEmpty;
    if (isEmpty) guide.open = true;
  }

  function markedLine(text, message) {
    if (!message) return make("div", {}, text);
    const start = Math.max(0, message.column - 1);
    const end = start + message.length;
    const culprit = make("mark", {}, text.slice(start, end));
    return make("div", { class: message.severity }, text.slice(0, start), culprit, text.slice(end));
  }

  function goTo({ line, column, length }) {
    const before = area.value.split("\n").slice(0, line - 1);
    const start = before.reduce((sum, text) => sum + text.length + 1, column - 1);
    area.focus();
    area.setSelectionRange(start, start + length);
    backdrop.children[line - 1]?.scrollIntoView({ block: "nearest" });
  }

  function entry(message) {
    const { severity, line, hint } = message;
    if (!line) return make("pre", { class: severity }, message.text);
    const place = button(`Line ${line}`, () => goTo(message));
    const words = ` ${severity}: ${message.message}`;
    return make("div", { class: severity }, place, words, ...paragraphs(hint ? [hint] : []));
  }

  function restoreDraft() {
    restore.hidden = true;
    type(draft);
  }

  function type(text) {
    area.value = text;
    area.oninput();
    area.focus();
  }

  const sheet = make("div", { class: "sheet" }, backdrop, area);
  const box = make("div", { class: "editor" }, sheet);
  paint([]);
  guide.open = false;
  return {
    element: make("div", {}, box, list, starter, restore, guide),
    load(source) {
      if (source === area.value && source !== "") return;
      clearTimeout(timer);
      area.value = source;
      paint(messages);
    },
    keepDraft(why) {
      draft = area.value;
      restore.textContent = why;
      restore.hidden = false;
    },
    mark(latest) {
      if (latest.length === 0 && messages.length === 0) return;
      if (JSON.stringify(latest) !== JSON.stringify(messages)) {
        list.replaceChildren(...latest.map(entry));
      }
      messages = latest;
      area.ariaInvalid = String(messages.some(({ severity }) => severity === "error"));
      paint(messages);
    },
  };
}
