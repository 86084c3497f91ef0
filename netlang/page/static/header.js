// The title, the examples, and the ways to take the net away.

function header(page, examples) {
  const title = make(page.standalone ? "h1" : "strong", { class: "title" }, "netlang");
  const menu = make("select", { "aria-label": "Examples", hidden: examples.length === 0 });
  menu.append(new Option("Examples…", ""), ...examples.map(({ name }) => new Option(name, name)));
  menu.onchange = () => {
    const example = examples.find(({ name }) => name === menu.value);
    if (!example) return;
    // A new entry in the history, so that Back returns to an edited net.
    if (page.hasLinks) history.pushState(null, "", linkTo(example));
    page.open(example);
  };

  // While the source has an error, the page shows the last good net, and so does the copy.
  async function changedSource() {
    const request = { ...page.state, panels: [], copy: true };
    let answer = await page.link.ask(request);
    const isGreyed = answer.copy !== undefined && !answer.controls && page.goodSource !== undefined;
    if (isGreyed) {
      answer = await page.link.ask({ ...request, source: page.goodSource });
      if (!answer.controls) throw new Error("mend the error that Source shows first.");
    }
    if (!answer.copy) throw new Error(answer.refused ?? "there is no text");
    return { text: answer.copy, remark: isGreyed ? " as it was before the error" : "" };
  }

  function link() {
    return { text: linkTo(page.goodState()), remark: "" };
  }

  async function copy(what, find) {
    try {
      if (!navigator.clipboard) throw new Error("a browser allows that only on an https site.");
      const { text, remark } = await find();
      await navigator.clipboard.writeText(text);
      page.status.showBriefly(`Copied the ${what}${remark}.`);
    } catch (fault) {
      page.status.showNews(`Could not copy the ${what}: ${fault.message}`);
    }
  }

  // In the light theme, since a dark page's pale text could not be read on paper.
  async function download() {
    const request = { ...page.state, ...page.stage.request(), theme: "light" };
    const { figure, steps } = await page.link.ask(request).catch(() => ({}));
    const svg = (steps?.figure ?? figure)?.svg;
    if (!svg) {
      page.status.showBriefly("No figure is shown.");
      return;
    }
    const href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
    make("a", { href, download: `${title.textContent}.svg` }).click();
    URL.revokeObjectURL(href);
  }

  const actions = make(
    "div",
    { class: "actions" },
    button("Copy net", () => copy("net", changedSource)),
    button("Copy link", () => copy("link", link), { hidden: !page.hasLinks }),
    button("Save figure", download),
  );
  return {
    element: make("header", {}, title, menu, actions),
    build(controls) {
      title.textContent = controls.title;
      menu.value = examples.some(({ name }) => name === page.state.name) ? page.state.name : "";
      if (page.standalone) document.title = controls.title;
    },
  };
}
