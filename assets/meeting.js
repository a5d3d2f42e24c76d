// The Meeting page: stepping through the agenda, resolving its items, and the full screen.

(() => {
  const STEPS = { ArrowLeft: "previous", PageUp: "previous", ArrowRight: "next", PageDown: "next" };
  const PREVIEW_WIDTH = 1280; // a flagged view is laid out at least this wide, then shrunk to fit
  const drafts = new Map(); // item's key -> the outcome typed so far
  const shown = () => document.querySelector("[data-agenda-key]");
  const field = () => document.querySelector("#resolve input");
  const presenting = () => boxaudit.page() === "meeting" && "present" in boxaudit.view();

  // A flagged view is only shown. If it could take the focus, the keys would stop stepping.
  document.documentElement.inert = window.parent !== window;

  document.addEventListener("keydown", (event) => {
    if (!shown()) return;
    const { key, target } = event;
    if (key === "Escape" && target === field()) return target.blur();
    if (!boxaudit.isShortcut(event) || event.altKey || event.ctrlKey || event.metaKey) return;
    if (key in STEPS) shown().querySelector(`[data-step=${STEPS[key]}]`).click();
    else if (key === "n") field()?.focus();
    else if (key === "Escape") boxaudit.go("?present=");
    else if (!event.repeat || key.length > 1) return; // a key held down must not resolve item after item
    event.preventDefault();
  });

  boxaudit.on("input", "#resolve", () => drafts.set(shown().dataset.agendaKey, field().value));

  boxaudit.on("submit", "#resolve", async (form, event) => {
    event.preventDefault();
    const { agendaKey: key, then } = shown().dataset;
    if (form.ariaBusy || key !== boxaudit.view().item) return; // the next item is on its way
    const holder = form.closest("[data-fragment]");
    const args = { key, ...Object.fromEntries(new FormData(form, event.submitter)) };
    form.ariaBusy = "true";
    document.activeElement.blur();
    const answer = await boxaudit.decide({ action: "resolve", args, seen: +holder.dataset.revision });
    if (!answer) {
      form.ariaBusy = null;
      return boxaudit.refresh(holder);
    }
    drafts.delete(key);
    if (then && key === boxaudit.view().item) boxaudit.go(`?item=${then}`);
  });

  const fitting = new ResizeObserver((entries) => {
    for (const { target, contentRect } of entries) {
      target.style.setProperty("--shrink", Math.min(1, contentRect.width / PREVIEW_WIDTH));
    }
  });

  document.addEventListener("boxaudit:rendered", ({ target, detail: { name } }) => {
    if (name === "agenda") target.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
    if (name !== "agenda-item" || !shown()) return;
    const key = shown().dataset.agendaKey;
    // Once it is in the URL, the item stays on this screen when a colleague resolves it.
    boxaudit.go(`?item=${key}`, { replace: true });
    if (field()) field().value = drafts.get(key) ?? "";
    fitting.disconnect();
    target.querySelectorAll(".preview").forEach((preview) => fitting.observe(preview));
  });

  boxaudit.on("click", "[data-present]", () => {
    boxaudit.go(`?present=${presenting() ? "" : 1}`);
    // Where the browser refuses, the item still fills the window.
    if (presenting()) document.documentElement.requestFullscreen?.().catch(() => {});
  });

  document.addEventListener("boxaudit:view", () => {
    document.body.classList.toggle("presenting", presenting());
    if (document.fullscreenElement && boxaudit.page() === "meeting" && !presenting()) document.exitFullscreen();
  });

  document.addEventListener("fullscreenchange", () => {
    if (!document.fullscreenElement && presenting()) boxaudit.go("?present=");
  });

  // A day begins at the reader's midnight, wherever the server stands.
  boxaudit.on("formdata", "#report-form", (_, { formData }) => {
    const midnight = `${formData.get("since")}T00:00`;
    const zone = String(new Date(midnight)).match(/GMT([+-]\d{4})/)?.[1];
    if (formData.get("since")) formData.set("since", midnight + zone);
  });
})();
