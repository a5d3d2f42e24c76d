// Runs in the page before its own scripts, and times what a gesture sets off.

window.stopwatch = (() => {
  const QUIET_MS = 200; // longer than any delay that the pages put between two steps
  const PRESSES = ["pointerdown", "pointermove", "keydown", "change"]; // a drag ends with a move
  const UNRELATED = "#index-status, #toast"; // these change on timers of their own
  let lap = { start: 0, end: 0, within: "html" };
  let pending = 0;
  let painting = false;
  let lastActive = 0;

  const isPoll = (url) => String(url).endsWith("/poll");
  const counts = (node) => {
    const element = node instanceof Element ? node : node.parentElement;
    return element?.closest(lap.within) && !element.closest(UNRELATED);
  };
  const onScreen = (element) => {
    const { top, bottom, width } = element.getBoundingClientRect();
    return width > 0 && bottom > 0 && top < innerHeight;
  };

  // A message posted from an animation frame arrives once that frame has been painted.
  function changed() {
    lastActive = performance.now();
    if (painting) return;
    painting = true;
    requestAnimationFrame(() => {
      painting = false;
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => (lastActive = lap.end = performance.now());
      port2.postMessage(null);
    });
  }

  const plainFetch = fetch;
  window.fetch = (url, options) => {
    if (isPoll(url)) return plainFetch(url, options);
    pending += 1;
    return plainFetch(url, options).finally(() => {
      pending -= 1;
      lastActive = performance.now();
      if (lap.within === "html") changed(); // a canvas is drawn on without a mutation
    });
  };

  function isChange({ type, target, attributeName, oldValue, addedNodes, removedNodes }) {
    if (type === "attributes" && target.getAttribute(attributeName) === oldValue) return false;
    // Dash takes a class, which has no style, off each new chart 100 ms after it is drawn.
    if (attributeName === "class" && target.matches(".js-plotly-plot")) return false;
    return counts(target) && ![...addedNodes, ...removedNodes].some((node) => node.matches?.(UNRELATED));
  }
  new MutationObserver((records) => records.some(isChange) && changed()).observe(document, {
    subtree: true,
    childList: true,
    characterData: true,
    attributeOldValue: true,
  });
  document.addEventListener("load", ({ target }) => counts(target) && changed(), true);
  for (const type of PRESSES) {
    window.addEventListener(
      type,
      (event) => {
        lap.start = event.timeStamp;
        changed();
      },
      true,
    );
  }
  performance.setResourceTimingBufferSize(100_000);

  const isBusy = () =>
    pending ||
    painting ||
    performance.now() - lastActive < QUIET_MS ||
    [...document.images].some((image) => !image.complete && onScreen(image));

  return {
    start(within) {
      performance.clearResourceTimings();
      lastActive = performance.now();
      lap = { start: lastActive, end: lastActive, within };
    },

    async stop() {
      do await new Promise((resolve) => setTimeout(resolve, 50));
      while (isBusy());
      const shown = new Set([...document.images].map((image) => image.src));
      const requests = performance
        .getEntriesByType("resource")
        .filter(({ name, initiatorType }) => (initiatorType === "fetch" ? !isPoll(name) : shown.has(name)));
      const answers = requests.filter(({ initiatorType, responseStart }) => initiatorType === "fetch" && responseStart);
      return {
        painted: Math.max(0, lap.end - lap.start) / 1000,
        server: Math.max(0, ...answers.map((a) => a.responseStart - a.requestStart)) / 1000,
        bytes: requests.reduce((sum, { transferSize }) => sum + transferSize, 0),
      };
    },
  };
})();
