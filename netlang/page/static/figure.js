// The net's figure, never smaller than can be read. A click on an input switches it.

function figurePanel(page) {
  const picture = scroller("The net");
  const notes = make("div");
  const hint = make("p", { class: "note", hidden: true }, "Scroll sideways for the rest.");
  const element = make("div", {}, picture, hint, notes);
  new ResizeObserver(hintIfCut).observe(picture);

  // Measuring waits for the frame, so that the page is laid out once for all its panels.
  function hintIfCut() {
    requestAnimationFrame(() => (hint.hidden = picture.scrollWidth <= picture.clientWidth + 8));
  }

  function spot({ name, box: [x, y, width, height] }) {
    const onclick = () => page.body.disabled || page.inputs.flip(name);
    return shape("rect", { x, y, width, height, class: "spot", onclick });
  }

  return {
    element,
    show(figure) {
      picture.innerHTML = figure.svg;
      picture.querySelector("svg").append(...figure.spots.map(spot));
      const { style } = element.closest(".panel");
      style.setProperty("--width", `${figure.width}px`);
      style.setProperty("--height", `${figure.height}px`);
      notes.replaceChildren(...paragraphs(figure.notes));
      hintIfCut();
    },
  };
}
