// Whether the net does what it is expected to do. Several verdicts fold into one line.

const VERDICT_SIGNS = { holds: "✓", fails: "✗", unknown: "?" };

function checkList() {
  const summary = make("summary", { "aria-live": "polite" });
  const list = make("ul");
  const several = make("details", { hidden: true }, summary, list);
  const single = make("p", { "aria-live": "polite" });

  function write(element, { state, text }) {
    element.className = state;
    say(element, `${VERDICT_SIGNS[state]} ${text}`);
    return element;
  }

  function overall(checks) {
    const count = (state) => checks.filter((check) => check.state === state).length;
    const share = (state) => `${count(state)} of ${checks.length} expectations`;
    if (count("fails")) return { state: "fails", text: `Failing: ${share("fails")}` };
    if (count("unknown")) return { state: "unknown", text: `Not settled: ${share("unknown")}` };
    return { state: "holds", text: `${share("holds")} hold` };
  }

  return {
    element: make("div", { class: "checks" }, single, several),
    show(part) {
      const checks = part?.checks ?? [];
      several.hidden = checks.length < 2;
      single.hidden = !several.hidden;
      if (checks.length > 1) {
        write(summary, overall(checks));
        list.replaceChildren(...checks.map((check) => write(make("li"), check)));
      } else if (checks.length === 1) {
        write(single, checks[0]);
      } else {
        single.className = "note";
        say(single, part?.reason ?? "");
      }
    },
  };
}
