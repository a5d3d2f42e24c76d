// Talking to the server: decisions go out one at a time, and others' decisions come in by polling.

(() => {
  const POLL_MS = 800;
  const RETRY_MS = 1000;
  const OFFLINE = "The server cannot be reached. Trying again…";
  const screenId = crypto.getRandomValues(new Uint32Array(3)).join("-");
  const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  let serial = 0;
  let unsaved = 0;
  let line = Promise.resolve();

  class Unreachable extends Error {}

  async function ask(path, options) {
    const response = await fetch(boxaudit.settings.base + path, options).catch((error) => {
      throw error.name === "AbortError" ? error : new Unreachable(OFFLINE);
    });
    if (response.ok) return response;
    if (response.status === 401) throw new Error("This link no longer works. Ask for a new one.");
    const refusal = await response.json().catch(() => null);
    if (!refusal && response.status > 501) throw new Unreachable(OFFLINE);
    throw new Error(refusal?.error ?? `The server failed with status ${response.status}.`);
  }

  boxaudit.ask = ask;
  boxaudit.post = async (path, body, signal) => {
    const headers = { "Content-Type": "application/json" };
    const response = await ask(path, { method: "POST", headers, body: JSON.stringify(body), signal });
    return response.json().catch((error) => {
      throw error.name === "AbortError" ? error : new Unreachable(OFFLINE);
    });
  };

  /**
   * Save a decision: {action, args, items, rest, seen}. Resolves to the server's answer, or to
   * null after showing why it was refused. Its request id makes a retry harmless.
   */
  boxaudit.decide = (order) => {
    if (!boxaudit.settings.name && !boxaudit.settings.readOnly) {
      boxaudit.fail("Not saved: give your name first. Every decision carries one.");
      boxaudit.openDialog("name");
      return Promise.resolve(null);
    }
    boxaudit.emit("deciding", { order });
    const request = { seen: boxaudit.revision, ...order, request: `${screenId}:${++serial}` };
    unsaved += 1;
    line = line.then(() => save(request)).finally(() => (unsaved -= 1));
    return line;
  };

  async function save(order) {
    for (;;) {
      try {
        const answer = await boxaudit.post("decide", order);
        boxaudit.fail("");
        boxaudit.say(answer.summary ?? `Nothing to ${nothingTo(order.action)}.`);
        boxaudit.emit("decided", { order, answer });
        advance(answer.revision, { own: true });
        return answer;
      } catch (error) {
        if (!(error instanceof Unreachable)) {
          boxaudit.fail(error.message);
          await poll().catch(() => {});
          return null;
        }
        boxaudit.fail(`Not saved yet. ${OFFLINE} Keep this page open.`);
        await sleep(RETRY_MS);
      }
    }
  }

  const nothingTo = (action) => (["undo", "redo"].includes(action) ? action : "change");

  function advance(revision, detail) {
    if (revision === boxaudit.revision) return;
    boxaudit.revision = revision;
    boxaudit.redraw(detail);
  }

  let indexed;
  async function poll() {
    const asked = { seen: boxaudit.revision, ids: [] };
    const before = boxaudit.revision;
    boxaudit.emit("polling", asked);
    const news = await boxaudit.post("poll", asked);
    if (boxaudit.revision !== before) return; // a decision of our own overtook this answer
    boxaudit.emit("polled", { asked, news });
    boxaudit.update("vocabulary", news.vocabulary);
    showIndex(news.index);
    const stage = `${news.index.ready} ${news.index.complete}`;
    if (indexed && indexed !== stage) boxaudit.redraw({ index: true });
    indexed = stage;
    advance(news.revision);
  }

  function showIndex({ running, ready, complete, share, sentence }) {
    const status = document.getElementById("index-status");
    const idle = complete ? "" : ready ? "Classical features only" : "Not indexed";
    const text = running ? `Indexing ${Math.floor(100 * share)}%` : idle;
    if (status.textContent !== text) status.textContent = text;
    status.title = sentence;
    status.style.setProperty("--share", running ? `${100 * share}%` : "0%");
  }

  // Dash asks only once for a script, such as Plotly. The view is in the URL, so a reload loses nothing.
  let scriptLost = false;
  let wasOffline = false;
  document.addEventListener("error", ({ target }) => (scriptLost ||= target.matches("script")), true);
  const isInUse = () =>
    unsaved ||
    document.querySelector("dialog[open], [aria-selected=true]") ||
    [...document.querySelectorAll("main :is(input, textarea)")].some((field) => field.value !== field.defaultValue);

  document.addEventListener("boxaudit:start", async () => {
    for (let failures = 0; ; await sleep(POLL_MS)) {
      if (document.hidden || unsaved) continue;
      try {
        await poll();
        if (failures > 1) boxaudit.fail("");
        if (failures) boxaudit.recover();
        wasOffline ||= failures > 0;
        if (wasOffline && scriptLost && !isInUse()) location.reload();
        failures = 0;
      } catch (error) {
        if (++failures === 2 && !unsaved) boxaudit.fail(error.message);
      }
    }
  });

  window.addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

  // Fetched rather than followed, so that a refusal is shown and not saved as the file.
  boxaudit.download = async (path) => {
    boxaudit.say("Preparing the file…");
    try {
      const response = await ask(path);
      const header = response.headers.get("Content-Disposition") ?? "";
      const name = header.match(/filename\*=UTF-8''([^;]+)/) ?? header.match(/filename="?([^";]+)/);
      const href = URL.createObjectURL(await response.blob());
      const download = decodeURIComponent(name?.[1] ?? "");
      Object.assign(document.createElement("a"), { href, download }).click();
      setTimeout(URL.revokeObjectURL, 60_000, href);
      boxaudit.say(`Downloaded ${download}`);
    } catch (error) {
      boxaudit.fail(error instanceof Unreachable ? "The server cannot be reached." : error.message);
    }
  };
  boxaudit.on("click", "a[download]", (link, event) => {
    event.preventDefault();
    boxaudit.download(link.getAttribute("href"));
  });
  boxaudit.on("submit", "form[data-download]", (form, event) => {
    event.preventDefault();
    boxaudit.download(`${form.dataset.download}?${new URLSearchParams(new FormData(form))}`);
  });
})();
