// Find missed. A proposed box has no id, so its tile is marked here and not by the server.

(() => {
  const panel = () => document.getElementById("finder-panel");

  function chooseFirstPart() {
    const page = document.querySelector(".find");
    const { part, label } = boxaudit.view();
    if (!page || part || boxaudit.page() !== "find") return;
    boxaudit.go(`?part=${label ? "finder" : page.dataset.first}`, { replace: true });
  }
  document.addEventListener("boxaudit:inserted", chooseFirstPart);
  document.addEventListener("boxaudit:view", () => setTimeout(chooseFirstPart));

  function showCloseUp({ dataset: { close, place, aspect, image } }) {
    const figure = panel().querySelector(".close-up");
    figure.querySelector("img").src = close;
    figure.querySelector(".box").style.cssText = place;
    figure.style.setProperty("--aspect", aspect);
    figure.querySelector("figcaption").textContent = image;
  }
  boxaudit.on("pointermove", ".finder .tile", showCloseUp);
  boxaudit.on("focusin", ".finder .tile", showCloseUp);

  // Each batch starts with the cursor on its first tile, so that one key is a whole answer.
  boxaudit.on("boxaudit:rendered", "#finder-panel", (_, { target }) => {
    const first = target.querySelector(".tile");
    if (!first) return;
    showCloseUp(first);
    moveCursor(first);
  });

  function moveCursor(tile) {
    panel().querySelector(".cursor")?.classList.remove("cursor");
    tile?.classList.add("cursor");
    if (!document.activeElement.matches("input, select, dialog *")) tile?.focus();
    boxaudit.showNeeds();
  }

  // The cursor does not wait for the server, so that quick keys each reach their own tile.
  document.addEventListener("boxaudit:deciding", () => {
    const answered = panel()?.querySelector(".cursor.saving");
    if (!answered) return;
    const waiting = ".tile[data-status=unreviewed]:not(.saving)";
    moveCursor(panel().querySelector(`.cursor ~ ${waiting}`) ?? panel().querySelector(waiting));
  });

  // In the capture phase, because tiles.js then looks at the marks to see if the batch is done.
  document.addEventListener(
    "boxaudit:acted",
    ({ target, detail: { order, chosen } }) => {
      if (target !== panel()) return;
      if (order.action === "keep-found") {
        for (const tile of target.querySelectorAll(".tile[data-status=unreviewed]")) {
          if (order.rest.some(({ image }) => image === tile.dataset.image)) mark(tile, "rejected");
        }
      }
      for (const tile of chosen) mark(tile, order.action === "dismiss-found" ? "rejected" : "confirmed");
    },
    true,
  );

  function mark(tile, status) {
    tile.dataset.status = status;
    tile.querySelector(".mark").title = status === "confirmed" ? "accepted" : "dismissed";
  }

  boxaudit.on("click", "#finder-panel [data-edit]", () => boxaudit.openTile(boxaudit.selected(panel())[0]));
  boxaudit.on("click", "#finder-panel [data-heat]", (button) => {
    button.ariaPressed = !panel().classList.toggle("no-heat");
  });

  document.addEventListener("boxaudit:polled", ({ detail: { news } }) => {
    const waiting = panel()?.querySelector("[data-indexing]");
    const fragment = waiting?.closest("[data-fragment]");
    if (waiting && !fragment.ariaBusy && (news.index.running || news.index.ready)) boxaudit.refresh(fragment);
  });
})();
