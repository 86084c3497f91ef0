// The page's link to `netlang watch`.

const GONE = "netlang watch has stopped. Start it again on this port, and the page carries on.";
const LOOKING_PAUSE = 120; // milliseconds
const FAILURES = {
  413: "This net is too long for the page: the most is 4 MB.",
  503: "The computation was stopped.",
};

class HttpLink {
  #status = { state: "loading", message: "" };
  #file = null;
  #statusListeners = [];
  #fileListeners = [];
  #stopping = Promise.resolve();

  constructor() {
    this.#listen();
  }

  async ask(request) {
    await this.#stopping;
    const response = await this.#post("answer", request);
    if (!response.ok) throw new Error(FAILURES[response.status] ?? response.statusText);
    return response.json();
  }

  stop() {
    this.#stopping = this.#post("stop", {}).catch(() => {});
  }

  onStatus(listener) {
    this.#statusListeners.push(listener);
    listener(this.#status);
  }

  onFileChanged(listener) {
    this.#fileListeners.push(listener);
    if (this.#file) listener(this.#file);
  }

  async #post(address, body) {
    try {
      return await fetch(address, { method: "POST", body: JSON.stringify(body) });
    } catch {
      throw new Error(GONE);
    }
  }

  async #listen() {
    try {
      const news = await (await fetch(`saves?${this.#file?.version ?? ""}`)).json();
      if (news.version) {
        this.#file = news;
        for (const listener of this.#fileListeners) listener(news);
      }
      if (this.#file) this.#report("ready", "");
    } catch {
      this.#report("gone", GONE);
    }
    setTimeout(() => this.#listen(), this.#status.state === "gone" ? 1000 : LOOKING_PAUSE);
  }

  #report(state, message) {
    if (state === this.#status.state) return;
    this.#status = { state, message };
    for (const listener of this.#statusListeners) listener(this.#status);
  }
}

function mountWatched(settings) {
  const element = document.querySelector(".netlang-live");
  netlangPage.mount(element, { link: new HttpLink(), standalone: true, ...settings });
}
