// Marks the selected tiles as examples. Examples live in the URL, so Back takes a mark back.

(() => {
  const WAIT_MS = 1500;
  const samplesOf = (tiles) => [...tiles].map((tile) => tile.dataset.sample);

  boxaudit.on("click", ".browse [data-mark]", (button) => {
    const scope = button.closest(".browse");
    const search = scope.querySelector(".search");
    if (!search || search.parentElement.ariaBusy) return;
    const { mark } = button.dataset;
    const splitting = mark === "split";
    const chosen = samplesOf(splitting ? scope.querySelectorAll(".tile[aria-selected=true]") : boxaudit.selected(scope));
    const marks = new Map(["yes", "no"].flatMap((side) => search.dataset[side].split(",").map((one) => [one, side])));
    marks.delete("");
    if (splitting) samplesOf(search.querySelectorAll("#matches .tile")).forEach((one) => marks.set(one, "no"));
    chosen.forEach((one) => marks.set(one, splitting ? "yes" : mark));
    const [yes, no] = ["yes", "no"].map((side) => [...marks.keys()].filter((one) => marks.get(one) === side));
    // A selection outlives a redraw, and the next mark must not reach these tiles again.
    for (const tile of scope.querySelectorAll(".tile")) tile.ariaSelected = false;
    boxaudit.showNeeds();
    search.parentElement.scrollTop = 0;
    boxaudit.go(`?samples=${search.dataset.samples}&yes=${yes}&no=${no}&like=&like_photo=&at=`);
  });

  document.addEventListener("boxaudit:rendered", ({ target }) => {
    const waiting = target.matches(".browse > .fragment") && target.querySelector("[data-waiting]");
    if (waiting) setTimeout(() => waiting.isConnected && !target.ariaBusy && boxaudit.refresh(target), WAIT_MS);
  });
})();
