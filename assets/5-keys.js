// A key presses the visible button that has it as `data-key`, and `?` lists them.
// A page's own script takes a key first by calling preventDefault on the document.

(() => {
  /** Whether a key press is meant for the page, and not for a field or a dialog. */
  boxaudit.isShortcut = (event) =>
    !event.target.closest?.("dialog, select, textarea, input:not([type=checkbox], [type=radio])");

  const buttons = () => [...document.querySelectorAll("[data-key]")].filter((b) => b.offsetParent);

  function keyOf({ key, ctrlKey, metaKey, altKey, shiftKey }) {
    // Some layouts need Alt, or Ctrl with Alt, to type a bracket.
    if (altKey) return /^\w+$/.test(key) ? null : key;
    if (!ctrlKey && !metaKey) return key;
    return { z: shiftKey ? "y" : "z", y: "y" }[key.toLowerCase()];
  }

  window.addEventListener("keydown", (event) => {
    if (event.defaultPrevented || !boxaudit.isShortcut(event)) return;
    if (event.key === "Enter" && event.target.closest?.("a, button")) return;
    const matching = buttons().filter((button) => button.dataset.key === keyOf(event));
    const near = matching.find((b) => b.closest(".tile-scope")?.contains(document.activeElement));
    const button = near ?? matching.find((b) => !b.disabled);
    if (!button) return;
    event.preventDefault();
    // A key held down must not give verdicts to tiles that nobody has seen.
    if (!(event.repeat && button.dataset.action)) button.click();
  });

  boxaudit.on("click", "[data-keys]", () => {
    const own = boxaudit.settings.pages[boxaudit.page()]?.keys ?? {};
    const pressed = buttons()
      .sort((a, b) => !a.closest("main") - !b.closest("main"))
      .map(({ dataset, textContent }) => [dataset.key, dataset.hint ?? textContent]);
    const list = document.getElementById("keys").content.cloneNode(true);
    for (const [key, meaning] of new Map([...Object.entries(own), ...pressed])) {
      const row = document.createElement("div");
      row.append(Object.assign(document.createElement("kbd"), { textContent: key }), meaning);
      list.querySelector(".key-list").append(row);
    }
    boxaudit.showDialog(list);
  });
})();
