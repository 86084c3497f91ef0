// Links every page of a document to one worker. SETTINGS comes from standalone.py.

// One script file serves a site's pages at every depth, so a folder is named from that file.
const HOME = document.currentScript?.src || document.baseURI;

class Runtime {
  #jobs = []; // the worker has only the first, so that ending it costs the other pages nothing
  #listeners = [];
  #status;
  #worker;

  constructor() {
    this.#start();
  }

  link(cargo) {
    const page = { cargo: JSON.stringify(cargo) };
    return {
      ask: (request) => this.#ask(page, request),
      stop: () => this.#stop(page),
      onStatus: (listener) => {
        this.#listeners.push(listener);
        listener(this.#status);
      },
      onFileChanged() {},
    };
  }

  #start() {
    this.#worker?.terminate();
    this.#tell("loading", "Starting Python…");
    try {
      const folder = new URL(SETTINGS.folder, HOME).href;
      const code = new Blob([SETTINGS.worker], { type: "text/javascript" });
      this.#worker = new Worker(URL.createObjectURL(code));
      this.#worker.onmessage = ({ data }) => this.#hear(data);
      this.#worker.onerror = (event) => this.#hear({ fault: event.message ?? "no worker" });
      this.#worker.postMessage({ ...SETTINGS, folder });
    } catch (fault) {
      this.#giveUp(fault.message);
    }
  }

  #hear({ answer, fault }) {
    if (this.#status.state !== "ready") {
      if (fault) return this.#giveUp(fault);
      this.#send();
      this.#tell("ready", "");
    } else if (fault) {
      // A session raises nothing, so Python itself has broken down, as it does without memory.
      console.error(fault);
      this.#jobs.shift()?.reject(new Error("This was too much for Python in the browser."));
      this.#start();
    } else {
      this.#jobs.shift().resolve(JSON.parse(answer));
      this.#send();
    }
  }

  #ask(page, request) {
    return new Promise((resolve, reject) => {
      if (this.#status.state === "gone") throw new Error(this.#status.message);
      this.#jobs.push({ page, request: JSON.stringify(request), resolve, reject });
      if (this.#status.state === "ready" && this.#jobs.length === 1) this.#send();
    });
  }

  #send() {
    const [job] = this.#jobs;
    if (job) this.#worker.postMessage({ cargo: job.page.cargo, request: job.request });
  }

  #stop(page) {
    const isRunning = this.#status.state === "ready" && this.#jobs[0]?.page === page;
    for (const job of this.#jobs) {
      if (job.page === page) job.reject(new Error("Stopped."));
    }
    this.#jobs = this.#jobs.filter((job) => job.page !== page);
    if (isRunning) this.#start();
  }

  #giveUp(fault) {
    console.error(fault);
    this.#worker?.terminate();
    const isLocal = location.protocol === "file:" && !SETTINGS.folder.includes("://");
    const advice = isLocal ? " A browser reads that folder only through a web server." : "";
    const message = `Python could not be loaded from ${SETTINGS.folder}, so the figure stays still.`;
    this.#tell("gone", message + advice);
    for (const job of this.#jobs.splice(0)) job.reject(new Error(message));
  }

  #tell(state, message) {
    this.#status = { state, message };
    for (const listener of this.#listeners) listener(this.#status);
  }
}

function mountAll() {
  for (const element of document.querySelectorAll("[data-netlang-page]")) {
    if (element.shadowRoot) continue;
    const { cargo, standalone, playground, is_exercise } = JSON.parse(element.dataset.netlangPage);
    // A notebook runs this script once for each cell.
    globalThis.netlangRuntime ??= new Runtime();
    netlangPage.mount(element, {
      link: netlangRuntime.link(cargo),
      name: cargo.name,
      source: cargo.texts[cargo.name],
      playground: playground && { ...playground, texts: cargo.texts },
      theme: cargo.style.theme === "dark" ? "dark" : undefined,
      standalone,
      isExercise: is_exercise,
    });
  }
}

if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", mountAll);
else mountAll();
