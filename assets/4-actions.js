// Buttons and forms that decide (`data-action`), and the dialog that some of them open first.
//
// A decision is about the `[data-item]` elements that are selected in the button's `.tile-scope`.

(() => {
  const dialog = () => document.getElementById("dialog");
  let opener = null; // the scope from which the dialog was opened

  const scopeOf = (element) =>
    element.closest("dialog") ? opener : element.closest(".tile-scope");
  const itemsIn = (scope) => [...(scope?.querySelectorAll("[data-item]:not(.saving)") ?? [])];

  /** The selected items or, with none, the one that the arrow keys are on. */
  boxaudit.selected = (scope) => {
    const items = itemsIn(scope);
    const chosen = items.filter((item) => item.ariaSelected === "true");
    return chosen.length ? chosen : items.filter((item) => item.matches(".cursor"));
  };

  const describe = ({ dataset: { id, image, label, box, status } }) => ({
    id: id ? +id : null,
    image,
    label,
    box: box ? box.split(",").map(Number) : null,
    verdict: status,
  });

  /** Decide about a scope's selection. The items show as saving until the server has answered. */
  boxaudit.act = async (action, args, scope, chosen = boxaudit.selected(scope), restToo = false) => {
    const others = itemsIn(scope).filter((item) => !chosen.includes(item));
    const order = { action, args, items: chosen.map(describe), rest: others.map(describe) };
    const seen = (chosen[0] ?? others[0])?.closest("[data-revision]")?.dataset.revision;
    if (seen) order.seen = +seen;
    const saving = restToo ? [...chosen, ...others] : chosen;
    saving.forEach((item) => item.classList.add("saving"));
    const answer = await boxaudit.decide(order);
    saving.forEach((item) => item.classList.remove("saving"));
    if (answer && scope) boxaudit.emit("acted", { order, answer, chosen }, scope);
    return answer;
  };

  boxaudit.on("click", "button[data-action]", async (button) => {
    const { action, args, then, rest } = button.dataset;
    const scope = scopeOf(button);
    // A button inside an item is about that item alone.
    const own = button.closest("[data-item]");
    // For a verdict on the whole page, the tile that the arrow keys rest on is one of the rest.
    const arrowedOnly = rest && !scope?.querySelector("[aria-selected=true]");
    const chosen = own ? [own] : arrowedOnly ? [] : undefined;
    const answer = await boxaudit.act(action, JSON.parse(args ?? "{}"), scope, chosen, rest);
    if (answer && then) boxaudit.go(then);
  });

  boxaudit.on("submit", "form[data-action]", async (form, event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    const fields = Object.fromEntries(new FormData(form, event.submitter));
    const args = { ...JSON.parse(form.dataset.args ?? "{}"), ...fields };
    form.ariaBusy = "true";
    const answer = await boxaudit.act(form.dataset.action, args, scopeOf(form));
    form.ariaBusy = null;
    if (!answer) return;
    form.reset();
    if (form.closest("dialog")) dialog().close();
    if (form.dataset.then) boxaudit.go(form.dataset.then);
  });

  /** Show an element in the dialog. */
  boxaudit.showDialog = (content) => {
    dialog().querySelector(".dialog-content").replaceChildren(content);
    if (!dialog().open) dialog().showModal();
  };

  /** Show a fragment in the dialog. It is told the selected ids, their photo, and this view. */
  boxaudit.openDialog = (name, scope = null, extra = {}) => {
    opener = scope;
    const about = boxaudit.selected(scope ?? document.querySelector("main"));
    const content = document.createElement("div");
    content.dataset.fragment = name;
    content.dataset.extra = JSON.stringify({
      ids: about.flatMap((item) => item.dataset.id ?? []).join(","),
      image: about[0]?.dataset.image ?? document.querySelector("[data-shown]")?.dataset.shown,
      here: `./${boxaudit.page()}${location.search}`,
      ...extra,
    });
    const focus = () => content.querySelector("[autofocus]")?.focus();
    content.addEventListener("boxaudit:rendered", focus, { once: true });
    boxaudit.showDialog(content);
  };

  boxaudit.on("click", "[data-dialog]", (button) =>
    boxaudit.openDialog(button.dataset.dialog, scopeOf(button), JSON.parse(button.dataset.args ?? "{}")),
  );

  // A form with `data-refresh` is rendered again from its own fields when one of them changes.
  boxaudit.on("change", "form[data-refresh]", (form) => {
    const fragment = form.closest("[data-fragment]");
    fragment.dataset.extra = JSON.stringify(Object.fromEntries(new FormData(form)));
    boxaudit.refresh(fragment);
  });

  boxaudit.on("click", "dialog [data-close], dialog [data-go]", () => dialog().close());
  boxaudit.on("pointerdown", "dialog", (element, event) => event.target === element && element.close());
  document.addEventListener(
    "close",
    () => dialog().open || dialog().querySelector(".dialog-content").replaceChildren(),
    true,
  );

  /** Switch `data-needs="items"` buttons on and off, after a selection has changed. */
  boxaudit.showNeeds = () => {
    for (const button of document.querySelectorAll("[data-needs]")) {
      button.disabled = !boxaudit.selected(scopeOf(button)).length;
    }
  };
  document.addEventListener("boxaudit:inserted", boxaudit.showNeeds);
})();
