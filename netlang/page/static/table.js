// The truth table, where a click or the arrow keys choose a row, and the working for that row.

function tablePanel(page) {
  const element = scroller("Rows; the up and down arrows choose one");
  let table = { rows: [], current: -1 };

  function choose(index) {
    if (table.rows[index] && !page.body.disabled) page.setInputs(table.rows[index]);
  }

  // Only the table scrolls, never the page under a slider that is being dragged.
  function scrollTo(line) {
    const top = line.offsetTop - element.scrollTop;
    if (top < line.offsetHeight || top + line.offsetHeight > element.clientHeight) {
      element.scrollTop = line.offsetTop - element.clientHeight / 2;
    }
  }

  element.onkeydown = (event) => {
    const move = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!move || table.rows.length === 0) return;
    event.preventDefault();
    choose(table.current + move);
  };

  return {
    element,
    show(latest) {
      table = latest;
      element.innerHTML = table.html;
      const lines = element.querySelectorAll("tbody tr");
      if (table.rows.length) lines.forEach((line, i) => (line.onclick = () => choose(i)));
      const current = lines[table.current];
      if (!current) return;
      current.ariaCurrent = "true";
      requestAnimationFrame(() => current.isConnected && scrollTo(current));
    },
  };
}

function tracePanel() {
  const element = scroller("Each neuron's working");
  return { element, show: ({ html }) => (element.innerHTML = html) };
}
