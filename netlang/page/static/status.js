// The line that says when the page is starting, busy, stopped or cut off.

function statusLine(page) {
  const words = make("span", { role: "status" });
  const stop = button("Stop", () => page.conversation.stop(), { hidden: true });
  const retry = button("Try again", () => page.change({}), { hidden: true });
  const element = make("div", { class: "status", "data-kind": "quiet" }, words, stop, retry);
  let lasting = ""; // holds until the file is saved again
  let timer;

  function show(kind, text) {
    clearTimeout(timer);
    element.dataset.kind = kind;
    say(words, text);
    stop.hidden = kind !== "slow";
    retry.hidden = kind !== "fault" || text === lasting || page.body.disabled;
  }

  function clear() {
    show(lasting ? "fault" : "quiet", lasting);
  }

  return {
    element,
    clear,
    showSlow: () => show("slow", "Working…"),
    showNews: (text) => show("news", text),
    showFault: (text) => show("fault", text),
    showBriefly(text) {
      show("news", text);
      timer = setTimeout(clear, 2500);
    },
    showLasting(text) {
      lasting = text;
      clear();
    },
  };
}
