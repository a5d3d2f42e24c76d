// The Metrics page: tables keep their place when they are drawn again, and mended tiles leave.

(() => {
  const offsets = new WeakMap(); // fragment -> how far its table was scrolled, and in which tab
  const tableOf = (fragment) => fragment.querySelector?.(":scope > [data-scrolls]");
  const subjectOf = (fragment) => boxaudit.view()[fragment.closest("#details-panel") ? "tab" : "sort"];

  document.addEventListener(
    "scroll",
    ({ target }) => {
      if (!target.matches?.("[data-scrolls]")) return;
      offsets.set(target.parentElement, [subjectOf(target), target.scrollTop]);
    },
    true,
  );

  document.addEventListener("boxaudit:rendered", ({ target }) => {
    const table = tableOf(target);
    if (!table) return;
    const [subject, top] = offsets.get(target) ?? [];
    if (top && subject === subjectOf(target)) table.scrollTop = top;
    table.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  });

  document.addEventListener("boxaudit:acted", ({ target: scope, detail: { order } }) => {
    if (order.action === "mend") boxaudit.refresh(scope.querySelector("[data-fragment]"));
  });
})();
