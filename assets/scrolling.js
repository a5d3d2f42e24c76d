// A `[data-scroll=NAME]` part of a fragment stays scrolled where it was when the fragment is redrawn.
// If its current row is another, or has moved, that row is brought into sight.

(() => {
  const before = new WeakMap(); // fragment -> name -> {top, row}
  const parts = (fragment) => [...fragment.querySelectorAll("[data-scroll]")];
  const current = (part) => part.querySelector("[aria-current]");

  document.addEventListener("boxaudit:replacing", ({ target }) => {
    const place = (part) => ({ top: part.scrollTop, row: current(part)?.offsetTop });
    before.set(target, new Map(parts(target).map((part) => [part.dataset.scroll, place(part)])));
  });

  document.addEventListener("boxaudit:rendered", ({ target }) => {
    const places = before.get(target);
    before.delete(target);
    for (const part of places ? parts(target) : []) {
      const { top = 0, row } = places.get(part.dataset.scroll) ?? {};
      part.scrollTop = top;
      if (current(part)?.offsetTop !== row) current(part)?.scrollIntoView({ block: "nearest" });
    }
  });
})();
