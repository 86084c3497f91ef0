// Building elements. Children that are strings become text, so a user's words are never markup.

function make(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function shape(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function" || typeof value === "boolean") element[name] = value;
    else element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

function button(text, onclick, attributes = {}) {
  return make("button", { type: "button", onclick, ...attributes }, text);
}

function textField(attributes) {
  return make("input", { type: "text", spellcheck: false, autocapitalize: "off", ...attributes });
}

function labelled(text, control) {
  return make("label", {}, make("span", {}, text), control);
}

// A menu with one choice is no choice, so its label is hidden.
function offer(select, choices, chosen) {
  const offered = [...select.options].map((option) => option.value);
  if (offered.join("\n") !== choices.join("\n")) {
    select.replaceChildren(...choices.map((choice) => new Option(choice, choice)));
  }
  select.value = chosen ?? choices[0];
  select.parentElement.hidden = choices.length < 2;
}

// A screen reader repeats a live region that is written to, even with the same words.
function say(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function paragraphs(texts) {
  return texts.map((text) => make("p", { class: "note" }, text));
}

function tidy(number) {
  return String(Number(number.toPrecision(12)));
}
