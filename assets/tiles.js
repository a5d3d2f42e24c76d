// Selecting tiles by mouse and keyboard, and keeping their marks true without moving them.

(() => {
  const DRAG_PIXELS = 5;
  const UNDECIDED = ".tile[data-status=unreviewed]";
  const TILE = "main .tile-scope .tile";
  const tilesIn = (scope) => [...(scope?.querySelectorAll(".tile") ?? [])];
  const scopeOf = (element) => element.closest(".tile-scope");
  let anchor = null; // where a Shift selection starts

  function select(tiles, selected) {
    for (const tile of tiles) tile.ariaSelected = selected;
    showSelection();
  }

  function showSelection() {
    boxaudit.showNeeds();
    for (const output of document.querySelectorAll("[data-selected]")) {
      const n = scopeOf(output).querySelectorAll(".tile[aria-selected=true]").length;
      output.dataset.selected = n ? `${n} selected` : "";
    }
  }

  function between(from, to) {
    const tiles = tilesIn(scopeOf(to));
    const ends = [tiles.includes(from) ? from : to, to].map((tile) => tiles.indexOf(tile));
    return tiles.slice(Math.min(...ends), Math.max(...ends) + 1);
  }

  function focus(tile, { cursor }) {
    for (const other of tilesIn(scopeOf(tile))) {
      other.classList.toggle("cursor", cursor && other === tile);
      other.tabIndex = other === tile ? 0 : -1;
    }
    tile.focus({ preventScroll: !cursor });
    showSelection();
  }

  // Mouse

  boxaudit.on("pointerdown", "main .tile-scope .tiles", (tiles, down) => {
    if (down.button || down.target.closest("a, button")) return;
    const first = down.target.closest(".tile");
    const before = new Map(tilesIn(tiles).map((tile) => [tile, tile.ariaSelected]));
    const adding = first?.ariaSelected !== "true";
    if (first) {
      select(down.shiftKey ? between(anchor, first) : [first], down.shiftKey || adding);
      anchor = first;
      focus(first, { cursor: false });
    }
    if (down.pointerType === "touch") return;
    const band = Object.assign(document.createElement("div"), { className: "rubber-band" });
    const drag = (move) => {
      const [left, right] = [down.clientX, move.clientX].sort((a, b) => a - b);
      const [top, bottom] = [down.clientY, move.clientY].sort((a, b) => a - b);
      if (!band.isConnected && right - left + bottom - top < DRAG_PIXELS) return;
      band.style.cssText = `left:${left}px;top:${top}px;width:${right - left}px;height:${bottom - top}px`;
      if (!band.isConnected) document.body.append(band);
      for (const [tile, was] of before) {
        const at = tile.getBoundingClientRect();
        const touched = at.left <= right && at.right >= left && at.top <= bottom && at.bottom >= top;
        tile.ariaSelected = touched ? adding : was;
      }
      showSelection();
    };
    const stop = () => (band.remove(), window.removeEventListener("pointermove", drag));
    window.addEventListener("pointermove", drag);
    window.addEventListener("pointerup", stop, { once: true });
  });

  boxaudit.on("dblclick", TILE, open);
  boxaudit.on("click", ".tile [data-open]", (button) => open(button.closest(".tile")));
  boxaudit.on("click", ".tile [data-like]", (button) => moreLike(button.closest(".tile")));

  /** Open a tile in the editor, which then steps through the tiles that it came from. */
  function open(tile) {
    if (!("annotate" in boxaudit.settings.pages)) return;
    const { image, id, draw, proposed = "" } = tile.dataset;
    boxaudit.emit("opening", { tiles: tilesIn(scopeOf(tile) ?? tile.parentElement) }, tile);
    document.querySelector("dialog[open]")?.close();
    boxaudit.go(`./annotate?${new URLSearchParams({ image, box: id ?? "", draw: draw ?? "", proposed })}`);
  }
  boxaudit.openTile = open;

  function moreLike({ dataset: { id, image } }) {
    if (!("browse" in boxaudit.settings.pages)) return;
    document.querySelector("dialog[open]")?.close();
    boxaudit.go(`./browse?${new URLSearchParams(id ? { like: id } : { like_photo: image })}`);
  }

  // Keyboard

  function neighbour(tile, key) {
    const tiles = tilesIn(scopeOf(tile));
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (step) return tiles[tiles.indexOf(tile) + step] ?? tile;
    const here = tile.getBoundingClientRect();
    const distance = (other) => {
      const there = other.getBoundingClientRect();
      const along = (there.top - here.top) * (key === "ArrowDown" ? 1 : -1);
      return along > 1 ? along * 100 + Math.abs(there.left - here.left) : Infinity;
    };
    return tiles.reduce((best, other) => (distance(other) < distance(best) ? other : best), tile);
  }

  document.addEventListener("keydown", (event) => {
    if (event.defaultPrevented || !boxaudit.isShortcut(event)) return;
    const { key, shiftKey, target } = event;
    const tile = target.closest(TILE);
    const first = tile ?? target.closest(".tile-scope")?.querySelector(".tile") ?? document.querySelector(TILE);
    if (!first || event.altKey || ((event.ctrlKey || event.metaKey) && key !== "a")) return;
    const tiles = tilesIn(scopeOf(first));
    if (key.startsWith("Arrow") && (tile || target.matches("body, main, a, button"))) {
      const next = tile ? neighbour(tile, key) : first;
      if (shiftKey) select([first, next], true);
      focus(next, { cursor: true });
    } else if (key === "a") {
      select(tiles, tiles.some((other) => other.ariaSelected !== "true"));
    } else if (key === "Escape") {
      tiles.forEach((other) => other.classList.remove("cursor"));
      return select(tiles, false);
    } else if (tile && key === " ") {
      select([(anchor = tile)], tile.ariaSelected !== "true");
    } else if (tile && key === "Enter") open(tile);
    else if (tile && key === "m") moreLike(tile);
    else return;
    event.preventDefault();
  });

  // Marks

  function mark(marks) {
    for (const tile of document.querySelectorAll(".tile[data-id]")) {
      const { status, label, who } = marks[tile.dataset.id] ?? {};
      if (!status) continue;
      tile.dataset.status = status;
      tile.querySelector(".mark").title = who ? `${status} by ${who}` : status;
      if (label && label !== tile.dataset.label) {
        tile.querySelector(".name").textContent = tile.dataset.label = label;
      }
    }
  }

  const holders = () =>
    [...document.querySelectorAll("[data-revision]")].filter((f) => f.querySelector(".tile[data-id]"));
  const idsIn = (holder) => [...holder.querySelectorAll(".tile[data-id]")].map((t) => +t.dataset.id);

  /** Show the marks, and note which fragments are thereby as new as the revision. */
  function catchUp({ marks, revision }) {
    for (const holder of holders()) {
      if (+holder.dataset.revision > revision) return;
    }
    mark(marks);
    for (const holder of holders()) {
      if (idsIn(holder).every((id) => id in marks)) holder.dataset.revision = revision;
    }
  }

  document.addEventListener("boxaudit:polling", ({ detail: asked }) => {
    asked.ids = holders().flatMap(idsIn);
    asked.seen = Math.min(asked.seen, ...holders().map((holder) => +holder.dataset.revision));
  });
  document.addEventListener("boxaudit:polled", ({ detail }) => catchUp(detail.news));
  document.addEventListener("boxaudit:decided", ({ detail }) => catchUp(detail.answer));

  // Batches

  document.addEventListener("boxaudit:acted", ({ target: scope, detail: { chosen, order } }) => {
    const cursor = chosen.find((tile) => tile.matches(".tile.cursor[aria-selected=false]"));
    select(chosen.filter((item) => item.matches(".tile")), false);
    if (cursor?.isConnected) focus(neighbour(cursor, "ArrowRight"), { cursor: true });
    const batch = scope.querySelector("[data-batches]");
    const waiting = [...order.items, ...order.rest].some((item) => item.verdict === "unreviewed");
    if (batch && waiting && !batch.querySelector(UNDECIDED)) {
      boxaudit.refresh(batch.closest("[data-fragment]"));
    }
  });

  boxaudit.on("click", "[data-turn]", (button) => {
    const page = button.closest("[data-start]");
    const { start, count } = page.dataset;
    const waiting = page.querySelectorAll(UNDECIDED).length;
    // Decided tiles have left a queue, so only the undecided ones are stepped over.
    const passed = +page.dataset.batches ? waiting : +count;
    const from = Math.max(0, +start + (button.dataset.turn === "next" ? passed : -count));
    if (from === +start) boxaudit.refresh(page.closest("[data-fragment]"));
    else boxaudit.go(`?from=${from || ""}`);
  });

  // A selection outlives a redrawing, or "reject the rest" would take tiles that were chosen.
  const identity = ({ dataset: { id, image, label } }) => id ?? `${label} ${image}`;
  let hadCursor = false;
  let chosen = [];
  document.addEventListener("boxaudit:replacing", ({ target }) => {
    hadCursor = Boolean(target.querySelector(".tile.cursor:focus"));
    chosen = [...target.querySelectorAll(".tile[aria-selected=true]:not(.saving)")].map(identity);
  });

  document.addEventListener("boxaudit:rendered", async ({ target, detail }) => {
    const first = target.querySelector(".tile");
    if (first && hadCursor && scopeOf(first)) focus(first, { cursor: true });
    select(tilesIn(target).filter((tile) => chosen.includes(identity(tile))), true);
    [hadCursor, chosen] = [false, []];
    // The next page's pictures are fetched one by one, and only after this page's.
    if (detail.name !== "grid") return;
    const page = target.querySelector("[data-prefetch]");
    await Promise.allSettled([...target.querySelectorAll("img")].map((image) => image.decode()));
    boxaudit.update("painted", true);
    for (const src of JSON.parse(page?.dataset.prefetch ?? "[]")) {
      if (page.isConnected) await Object.assign(new Image(), { src }).decode().catch(() => {});
    }
  });
})();
