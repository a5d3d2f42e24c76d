// Drawing, moving and resizing boxes, by mouse and keyboard. The list beside the photo is the model.

(() => {
  const DRAG_PIXELS = 4;
  const NUDGE_PIXELS = 8;
  const NUDGE_SAVE_MS = 450;
  const ZOOM = 1.4;
  const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
  const find = (selector) => document.querySelector(`.editor ${selector}`);
  const rows = () => [...document.querySelectorAll(".editor-boxes [data-item]")];
  const boxOf = (text) => text?.split(",").map(Number);
  const chosenRow = () => rows().find((row) => row.dataset.id === boxaudit.view().box);
  const drawnClass = () => find("#draw-class")?.value ?? "";
  const editable = () => !boxaudit.settings.readOnly;

  let stage = null;
  let shown = null; // the photo's name
  let draft = null; // {box, id, image, seen}: being edited. With no id, a new box
  let unsaved = []; // drafts on their way to the server
  let nudging = null;
  let spaceHeld = false;

  function draw() {
    if (!stage?.element.isConnected) return;
    const drafts = [...unsaved, draft].filter((d) => d?.image === shown);
    const current = draft && !draft.id ? null : chosenRow();
    const shapes = rows().map((row) => {
      const { id, box, firstBox, label, status, faint } = row.dataset;
      const moved = drafts.findLast((d) => d.id === id)?.box;
      row.ariaSelected = row === current;
      return { box: moved ?? boxOf(box), firstBox: boxOf(firstBox), label, status, faint, chosen: row === current };
    });
    const fresh = drafts.filter((d) => !d.id);
    stage.draw([...fresh.map((d) => ({ box: d.box, label: drawnClass(), status: "", chosen: d === draft })), ...shapes]);
    for (const figure of document.querySelectorAll(".editor-references")) {
      figure.hidden = figure.dataset.class !== (current?.dataset.label ?? drawnClass());
    }
    boxaudit.showNeeds();
  }

  function choose(id) {
    flush();
    stage.element.classList.remove("redrawing");
    boxaudit.go(`?box=${id ?? ""}`, { replace: true });
    chosenRow()?.scrollIntoView({ block: "nearest" });
  }

  document.addEventListener("boxaudit:view", () => (flush(), draw()));
  document.addEventListener("boxaudit:rendered", ({ detail: { name } }) => {
    if (name === "editor-class") return draw();
    if (name !== "editor" || !find("#stage")) return;
    const photo = find(".editor-photo")?.dataset;
    if (stage?.element !== find("#stage") || !photo) [stage, shown] = [new boxaudit.Stage(find("#stage")), null];
    if (photo && photo.shown !== shown) {
      [shown, draft] = [photo.shown, null];
      stage.open(+photo.width ? [+photo.width, +photo.height] : extent(), photo.url, photo.fullUrl);
      chosenRow()?.scrollIntoView({ block: "nearest" });
      stage.element.focus();
      takeProposal();
    }
    unsaved = unsaved.filter((d) => !d.saved);
    draw();
  });

  /** The finder's box becomes the draft, unless the class has been boxed here since. */
  function takeProposal() {
    const { proposed, draw: label } = boxaudit.view();
    if (!proposed) return;
    boxaudit.go("?proposed=", { replace: true });
    const box = boxOf(proposed);
    const boxed = rows().some(({ dataset }) => dataset.label === label && dataset.status === "confirmed");
    if (boxed || !editable() || box.length !== 4 || !box.every(Number.isFinite)) return;
    draft = begin(box);
    boxaudit.say("Drag the proposed box or its edges, or draw it anew. Enter saves it as it is; b goes back.");
  }

  /** With no file and no declared size, the boxes are all that is known of a photo. */
  function extent() {
    const boxes = rows().map((row) => boxOf(row.dataset.box));
    return [0, 1].map((i) => Math.ceil(1.1 * Math.max(100, ...boxes.map((box) => box[i] + box[i + 2]))));
  }

  // Saving

  const begin = (box, id) => ({ box, id, image: shown, seen: +find("[data-fragment=editor]").dataset.revision });

  async function save() {
    const saving = draft;
    [draft, nudging] = [null, clearTimeout(nudging)];
    const { id, image, seen } = saving;
    const box = saving.box.map((n) => +n.toFixed(2));
    unsaved.push(saving);
    const answer = await boxaudit.decide(
      id
        ? { action: "move", args: { box }, items: [{ id: +id }], seen }
        : { action: "add", args: { image, box, label: drawnClass() }, seen },
    );
    saving.saved = true;
    if (!answer) unsaved = unsaved.filter((d) => d !== saving);
    draw();
  }

  /** Save a box that the arrow keys have moved, before anything else happens. */
  const flush = () => nudging && save();
  document.addEventListener("boxaudit:deciding", flush);
  window.addEventListener("beforeunload", (event) => nudging && (flush(), event.preventDefault()));

  function latestBox(row) {
    const pending = [...unsaved, draft].findLast((d) => d?.id === row.dataset.id);
    return pending?.box ?? boxOf(row.dataset.box);
  }

  const inPhoto = (point) => point.map((at, i) => Math.min(Math.max(at, 0), stage.size[i]));
  const spanning = (a, b) => [Math.min(a[0], b[0]), Math.min(a[1], b[1]), Math.abs(a[0] - b[0]), Math.abs(a[1] - b[1])];

  function resized([x, y, width, height], side, to) {
    const near = [side.includes("w") ? to[0] : x, side.includes("n") ? to[1] : y];
    const far = [side.includes("e") ? to[0] : x + width, side.includes("s") ? to[1] : y + height];
    return spanning(near, far);
  }

  // Mouse

  boxaudit.on("pointerdown", "#stage", (element, down) => {
    if (!stage?.size) return;
    flush();
    const start = stage.point(down);
    const row = chosenRow();
    const side = down.target.dataset.side;
    const grabbed = (side || down.target.matches(".body")) && !down.shiftKey;
    const before = grabbed && (draft?.box ?? latestBox(row));
    const id = grabbed && draft ? draft.id : grabbed || element.matches(".redrawing") ? row?.dataset.id : undefined;
    const panning = down.button > 0 || spaceHeld || !editable();
    let last = down;
    let dragged = false;

    element.setPointerCapture(down.pointerId);
    element.onpointermove = (move) => {
      dragged ||= Math.hypot(move.clientX - down.clientX, move.clientY - down.clientY) > DRAG_PIXELS;
      if (!dragged) return;
      if (panning) stage.pan(move.clientX - last.clientX, move.clientY - last.clientY);
      else {
        const at = stage.point(move);
        if (last === down) draft = begin(null, id);
        if (!draft) return; // Escape was pressed
        if (!grabbed) draft.box = spanning(inPhoto(start), inPhoto(at));
        else if (side) draft.box = resized(before, side, inPhoto(at));
        else draft.box = [before[0] + at[0] - start[0], before[1] + at[1] - start[1], before[2], before[3]];
        draw();
      }
      last = move;
    };
    element.onlostpointercapture = () => {
      element.onpointermove = null;
      if (!dragged) return down.button || chooseAt(start);
      if (panning || !draft) return;
      element.classList.remove("redrawing");
      if (Math.min(draft.box[2], draft.box[3]) * stage.scale > 2) save();
      else draft = null;
      draw();
    };
  });

  function chooseAt([x, y]) {
    const under = rows()
      .map((row) => ({ row, box: latestBox(row) }))
      .filter(({ box }) => x >= box[0] && x <= box[0] + box[2] && y >= box[1] && y <= box[1] + box[3])
      .sort((a, b) => a.box[2] * a.box[3] - b.box[2] * b.box[3])
      .map(({ row }) => row);
    draft = null;
    choose(under[under.indexOf(chosenRow()) + 1]?.dataset.id);
    draw();
  }

  boxaudit.on("click", ".editor-boxes [data-item]", (row) => choose(row.dataset.id));
  boxaudit.on("contextmenu", "#stage", (_, event) => event.preventDefault());
  document.addEventListener("boxaudit:inserted", () => {
    const element = find("#stage");
    if (!element) return;
    element.onwheel = (event) => {
      event.preventDefault();
      if (stage?.size) stage.zoom(ZOOM ** (-Math.sign(event.deltaY) * Math.min(1, Math.abs(event.deltaY) / 100)), stage.point(event));
    };
  });

  // Buttons and keys

  const tools = {
    "zoom-in": () => stage.zoom(ZOOM),
    "zoom-out": () => stage.zoom(1 / ZOOM),
    fit: () => stage.fit(),
    redraw() {
      stage.element.classList.add("redrawing");
      boxaudit.say("Drag to draw this box anew.");
    },
    new() {
      choose(null);
      const reach = (Math.min(stage.element.clientWidth, stage.element.clientHeight) / stage.scale) * 0.12;
      const corners = [-reach, reach].map((way) => inPhoto(stage.centre().map((at) => at + way)));
      draft = begin(spanning(...corners));
      boxaudit.say("Arrow keys move the box, and resize it with Shift. Enter saves it.");
      stage.element.focus();
      draw();
    },
  };
  boxaudit.on("click", ".editor [data-tool]", ({ dataset }) => stage?.size && tools[dataset.tool]?.());

  function nudge([across, down], { shiftKey, altKey }) {
    const row = chosenRow();
    if (!editable() || !(draft || row)) return stage.pan(-60 * across, -60 * down);
    draft ??= begin(latestBox(row), row.dataset.id);
    const step = (altKey ? 1 : NUDGE_PIXELS) / stage.scale;
    const [x, y, width, height] = draft.box;
    draft.box = shiftKey
      ? [x, y, Math.max(step, width + across * step), Math.max(step, height + down * step)]
      : [x + across * step, y + down * step, width, height];
    clearTimeout(nudging);
    if (draft.id) nudging = setTimeout(save, NUDGE_SAVE_MS);
  }

  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (!stage?.size || !stage.element.isConnected || !boxaudit.isShortcut(event)) return;
    if (event.ctrlKey || event.metaKey) return;
    if (key in ARROWS) nudge(ARROWS[key], event);
    else if (key === "j" || key === "k") {
      const at = rows().indexOf(chosenRow());
      draft = nudging ? draft : null;
      choose(rows().at(key === "j" ? (at + 1) % rows().length : Math.max(at, 0) - 1)?.dataset.id);
    } else if (key === "Enter" && draft) save();
    else if (key === "Escape") {
      if (!draft) choose(null);
      [draft, nudging] = [null, clearTimeout(nudging)];
    } else if (key === "Delete" || key === "Backspace") find("[data-action=reject]").click();
    else if (key === "=") tools["zoom-in"]();
    else if (key === " " && !target.closest("a, button")) spaceHeld = true;
    else return;
    event.preventDefault();
    draw();
  });
  document.addEventListener("keyup", ({ key }) => key === " " && (spaceHeld = false));
  window.addEventListener("blur", () => (spaceHeld = false));

  // A class that was just added is the one to draw next.
  document.addEventListener("boxaudit:decided", ({ detail: { order } }) => {
    if (order.action === "add-class") boxaudit.go(`?${new URLSearchParams({ draw: order.args.label.trim() })}`);
  });
})();
