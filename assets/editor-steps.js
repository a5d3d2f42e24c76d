// What the editor steps through: the tiles that it was opened from or, failing those, the photos.
// The list is taken once, on opening, because a learnt order changes with every decision.

(() => {
  const key = () => `boxaudit-steps-${boxaudit.settings.workspace}`;
  const stored = () => JSON.parse(sessionStorage.getItem(key())) ?? { steps: [] };
  const store = (trail) => sessionStorage.setItem(key(), JSON.stringify(trail));
  const photo = () => document.querySelector(".editor-photo")?.dataset;
  const here = () => `./${boxaudit.page()}${location.search}`;
  const name = ({ image, id }) => `${id ?? ""} ${image}`;

  document.addEventListener("boxaudit:opening", async ({ target, detail }) => {
    const steps = detail.tiles.map(({ dataset: { image, id, draw, proposed } }) => ({ image, id, draw, proposed }));
    store({ steps, back: here(), at: detail.tiles.indexOf(target) });
    if (!target.closest("#grid-panel")) return;
    const shown = new Set(steps.map(name));
    const view = { ...boxaudit.view(), ...JSON.parse(target.closest("[data-extra]").dataset.extra) };
    const more = await boxaudit.post("selection", view).catch(() => []);
    store({ ...stored(), steps: [...steps, ...more.filter((step) => !shown.has(name(step)))] });
    showPosition();
  });

  // A link to the editor steps through the other such links of its list.
  const LINK = '[data-go^="./annotate?"]';
  const remember = ({ target }) => {
    const link = target.closest?.(LINK);
    const links = [...(link?.closest("[data-fragment]")?.querySelectorAll(LINK) ?? [])];
    if (!links.length) return;
    const steps = links.map(({ dataset }) => {
      const { image, box, draw } = Object.fromEntries(new URLSearchParams(dataset.go.split("?")[1]));
      return { image, id: box, draw };
    });
    store({ steps, back: here(), at: links.indexOf(link) });
  };
  document.addEventListener("click", remember, true);

  function trail() {
    const { steps, at } = stored();
    const isShown = (step) => step?.image === photo()?.shown;
    return { steps, at: isShown(steps[at]) ? at : steps.findIndex(isShown) };
  }

  function showPosition() {
    if (!photo()) return;
    const { steps, at } = trail();
    const tool = (which) => document.querySelector(`[data-tool=${which}]`);
    const position = at < 0 ? photo().position : `${at + 1} of ${steps.length.toLocaleString("en")}`;
    document.getElementById("editor-position").textContent = position;
    tool("previous").disabled = at < 0 ? !photo().previous : at === 0;
    tool("next").disabled = at < 0 ? !photo().next : at === steps.length - 1;
  }
  document.addEventListener("boxaudit:rendered", ({ detail }) => detail.name === "editor" && showPosition());

  boxaudit.on("click", "[data-tool=previous], [data-tool=next]", ({ dataset: { tool } }) => {
    const { steps, at } = trail();
    const to = at + (tool === "next" ? 1 : -1);
    const step = at < 0 ? { image: photo()?.[tool] } : steps[to];
    if (!step?.image) return;
    if (at >= 0) store({ ...stored(), at: to });
    const draw = step.draw ?? boxaudit.view().draw ?? "";
    const { image, id: box = "", proposed = "" } = step;
    boxaudit.go(`?${new URLSearchParams({ image, box, draw, proposed })}`, { replace: true });
    showPosition();
  });

  boxaudit.on("click", "[data-tool=back]", () => boxaudit.go(stored().back ?? "./"));
})();
