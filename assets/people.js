// The People page opens with the settings that it was left with, and stays on the class under review.

(() => {
  const SETTINGS = ["source", "size", "least", "common", "list", "map"];
  let left = {};
  let here = false;

  document.addEventListener("boxaudit:view", () => {
    const arrived = !here;
    here = boxaudit.page() === "people";
    if (!here) return;
    const view = boxaudit.view();
    if (arrived && !SETTINGS.some((name) => name in view)) {
      boxaudit.go(`?${new URLSearchParams({ ...left, from: view.from ?? "" })}`, { replace: true });
    } else {
      left = Object.fromEntries(SETTINGS.map((name) => [name, view[name] ?? ""]));
    }
  });

  let shown = {};
  document.addEventListener("boxaudit:rendered", ({ target, detail }) => {
    if (detail.name !== "groups") return;
    const chosen = target.querySelector(".group[aria-current] > button");
    const [before, now] = [shown, { target, search: location.search, link: chosen?.dataset.go }];
    shown = now;
    const overtaken = before.link && before.link !== now.link && now.search === before.search;
    if (overtaken && target === before.target && !boxaudit.view().pick) {
      // A decision has put another totem first, but the grid still holds the one under review.
      boxaudit.go(before.link, { replace: true });
    }
  });

  // A whole photo has no mark to show a verdict, so it leaves the grid.
  document.addEventListener("boxaudit:acted", ({ target, detail }) => {
    if (here && detail.order.action === "not-there") boxaudit.refresh(target.querySelector("[data-fragment]"));
  });
})();
