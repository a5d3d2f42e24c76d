// A `[data-scroll=NAME]` part of a fragment stays scrolled where it was when the fragment is redrawn.

(() => {
  const tops = new WeakMap();
  const parts = (fragment) => [...fragment.querySelectorAll("[data-scroll]")];

  document.addEventListener("boxaudit:replacing", ({ target }) =>
    tops.set(target, new Map(parts(target).map((part) => [part.dataset.scroll, part.scrollTop]))),
  );
  document.addEventListener("boxaudit:rendered", ({ target }) => {
    const before = tops.get(target);
    tops.delete(target);
    if (before) for (const part of parts(target)) part.scrollTop = before.get(part.dataset.scroll) ?? 0;
  });
})();
