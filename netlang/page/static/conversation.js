// Asking Python. While an answer is on its way, further changes wait, and only the last is sent.

const PATIENCE = 800; // milliseconds of waiting, after which Stop is offered

class Conversation {
  parts = {}; // the latest of each part of an answer
  #stamps = {};
  #isAsking = false;
  #isBehind = false;

  constructor(link, page) {
    this.link = link;
    this.page = page;
  }

  async refresh() {
    this.#isBehind = true;
    if (this.#isAsking) return;
    this.#isAsking = true;
    this.page.host.ariaBusy = "true";
    try {
      while (this.#isBehind) {
        this.#isBehind = false;
        await this.#exchange();
      }
    } finally {
      this.#isAsking = false;
      this.page.host.ariaBusy = "false";
    }
  }

  stop() {
    this.#isBehind = false;
    this.link.stop();
  }

  async #exchange() {
    const request = { ...this.page.request(), have: this.#stamps };
    const timer = setTimeout(() => this.page.status.showSlow(), PATIENCE);
    let answer;
    try {
      answer = await this.link.ask(request);
    } catch (fault) {
      answer = { refused: fault.message };
    }
    clearTimeout(timer);
    if (answer.refused !== undefined) {
      this.page.fail(answer.refused);
      return;
    }
    this.#stamps = answer.stamps ?? {};
    const kept = Object.entries(this.parts).filter(([name]) => name in this.#stamps);
    this.parts = { ...Object.fromEntries(kept), ...answer };
    this.page.show(this.parts, request);
  }
}
