// What the page says about saving: a passing word for success, and a notice that stays for failure.

(() => {
  const TOAST_MS = 3500;
  let fading;

  function show(id, message) {
    const element = document.getElementById(id);
    element.querySelector("span").textContent = message;
    // A modal dialog makes all outside it inert, so a notice goes inside while one is open.
    (document.querySelector("dialog[open]") ?? document.body).append(element);
    element.hidePopover();
    if (message) element.showPopover();
  }

  boxaudit.say = (message) => {
    show("toast", message);
    clearTimeout(fading);
    fading = setTimeout(show, TOAST_MS, "toast", "");
  };

  /** Show a failure until it is dismissed, or until `fail("")`. */
  boxaudit.fail = (message) => {
    if (message) show("toast", "");
    show("notice", message);
  };

  boxaudit.on("click", "#notice button", () => boxaudit.fail(""));
  document.addEventListener(
    "close",
    () => {
      for (const element of document.querySelectorAll("#toast, #notice")) {
        show(element.id, element.querySelector("span").textContent);
      }
    },
    true,
  );
})();
