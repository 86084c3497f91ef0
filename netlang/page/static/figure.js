// The net's figure, never smaller than can be read. A click on an input switches it.

function figurePanel(page) {
  const picture = scroller("The net");
  const notes = make("div");
  const element = make("div", {}, picture, notes);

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
    },
  };
}
