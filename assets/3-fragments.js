// Fills each `[data-fragment]` with the server's HTML, and fills it again when what it follows changes.

(() => {
  const RESIZE_MS = 150;
  const states = new WeakMap(); // element -> {key, html, size, pending}
  const fragments = () => document.querySelectorAll("[data-fragment]");
  const sizeOf = (element) => ({ width: element.clientWidth, height: element.clientHeight });

  /** Fetch a fragment anew. Its `data-extra` holds parameters that are not in the URL. */
  boxaudit.refresh = async (element) => {
    const name = element.dataset.fragment;
    const state = states.get(element) ?? {};
    const parameters = boxaudit.parametersOf(boxaudit.settings.fragments[name]);
    state.pending?.abort();
    const pending = new AbortController();
    const size = sizeOf(element);
    states.set(element, Object.assign(state, { key: JSON.stringify(parameters), size, pending }));
    element.ariaBusy = "true";
    try {
      const asked = { ...parameters, ...size, ...JSON.parse(element.dataset.extra ?? "{}") };
      const { html, revision } = await boxaudit.post(`fragment/${name}`, asked, pending.signal);
      element.dataset.revision = revision;
      if (html !== state.html || element.querySelector("[data-item]")) replace(element, html);
      state.html = html;
    } catch (error) {
      if (pending.signal.aborted) return;
      const note = Object.assign(document.createElement("p"), { textContent: error.message });
      note.className = "empty";
      element.replaceChildren(note);
      Object.assign(state, { html: null, key: "failed" });
    }
    element.ariaBusy = null;
    boxaudit.emit("rendered", { name }, element);
  };

  /** Put in new HTML, and leave the focus and the scrolling where they were. */
  function replace(element, html) {
    const reachable = () => [...element.querySelectorAll("a, button, input, select, textarea")];
    const focused = reachable().indexOf(document.activeElement);
    boxaudit.emit("replacing", {}, element);
    element.innerHTML = html;
    reachable()[focused]?.focus({ preventScroll: true });
  }

  const isInUse = (element) =>
    "hold" in element.dataset || element.querySelector(":is(input, select, textarea):focus");

  function refreshChanged({ type, detail }) {
    for (const element of fragments()) {
      const follower = boxaudit.settings.fragments[element.dataset.fragment];
      if (![null, boxaudit.page()].includes(follower.page)) continue;
      const key = states.get(element)?.key;
      const byOthers = type === "boxaudit:revision" && !detail.own;
      const stale = key !== JSON.stringify(boxaudit.parametersOf(follower));
      if (!key) resizing.observe(element);
      else if (type === "boxaudit:inserted" || (byOthers && isInUse(element))) continue;
      if (stale) boxaudit.refresh(element);
    }
  }

  for (const event of ["view", "revision", "inserted"]) {
    document.addEventListener(`boxaudit:${event}`, refreshChanged);
  }

  // Tiles stay where they are after a verdict, but an undo should bring back what it undid.
  document.addEventListener("boxaudit:decided", ({ detail }) => {
    if (!["undo", "redo"].includes(detail.order.action)) return;
    for (const element of fragments()) {
      const { live } = boxaudit.settings.fragments[element.dataset.fragment];
      if (!live && !element.closest("dialog")) boxaudit.refresh(element);
    }
  });

  // A fragment whose HTML has `data-fitted` was made for the size of its place.
  let settling;
  const resizing = new ResizeObserver(() => {
    clearTimeout(settling);
    settling = setTimeout(() => {
      for (const element of fragments()) {
        const [was, now] = [states.get(element)?.size, sizeOf(element)];
        const changed = was && Math.abs(was.width - now.width) + Math.abs(was.height - now.height);
        const fitted = element.ariaBusy || element.querySelector(":scope > [data-fitted]");
        if (changed > 4 && now.width && fitted) boxaudit.refresh(element);
      }
    }, RESIZE_MS);
  });
})();
