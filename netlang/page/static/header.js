// The title, the examples, and the ways to take the net away.

function header(page) {
  const title = make(page.standalone ? "h1" : "strong", { class: "title" }, "netlang");
  const menu = page.playground ? exampleMenu(page) : "";
  let name = "net";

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
    return { text: linkTo(page.address()), remark: "" };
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
    make("a", { href, download: `${name}.svg` }).click();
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
    show() {
      const isExample = page.state.source === page.playground?.texts[page.state.name];
      if (menu) menu.value = isExample ? page.state.name : "";
    },
    build(controls) {
      name = controls.title;
      title.textContent = page.playground ? "netlang playground" : name;
      if (page.standalone) document.title = title.textContent;
    },
  };
}
