// What a person sets for themselves: their name, light or dark, the demo's truth, and links to share.

(() => {
  const YEAR_SECONDS = 365 * 24 * 3600;
  const root = document.documentElement;
  const dark = matchMedia("(prefers-color-scheme: dark)");

  function showTheme() {
    root.dataset.bsTheme = localStorage.getItem("boxaudit-theme") ?? (dark.matches ? "dark" : "light");
    boxaudit.emit("theme");
  }
  showTheme();
  dark.addEventListener("change", showTheme);
  boxaudit.on("click", "[data-theme]", () => {
    localStorage.setItem("boxaudit-theme", root.dataset.bsTheme === "dark" ? "light" : "dark");
    showTheme();
  });

  function remember(name, value) {
    const rules = `path=${boxaudit.settings.base}; max-age=${YEAR_SECONDS}; samesite=lax`;
    document.cookie = `boxaudit-${name}=${encodeURIComponent(value)}; ${rules}`;
  }

  boxaudit.on("click", "[data-truth]", (button) => {
    remember("demo-truth", button.dataset.truth);
    location.reload();
  });

  boxaudit.on("submit", "#name-form", (form, event) => {
    event.preventDefault();
    const name = form.elements.name.value.trim();
    remember("name", name);
    boxaudit.settings.name = name;
    document.querySelector("#who span").textContent = name;
    boxaudit.fail("");
    form.closest("dialog").close();
  });

  document.addEventListener("boxaudit:start", () => {
    if (!boxaudit.settings.name && !boxaudit.settings.readOnly) boxaudit.openDialog("name");
  });

  document.addEventListener("boxaudit:rendered", ({ target }) => {
    for (const field of target.querySelectorAll("input[data-token]")) {
      const url = new URL(location.href);
      url.searchParams.set("token", field.dataset.token);
      field.value = url;
    }
    for (const time of target.querySelectorAll("time[datetime]")) {
      const style = { dateStyle: "medium", timeStyle: "short" };
      time.textContent = new Date(time.dateTime).toLocaleString(undefined, style);
    }
  });

  boxaudit.on("click", "[data-copy]", (button) => {
    const field = button.parentElement.querySelector("input");
    field.select();
    // The clipboard's own interface is missing on plain HTTP, which a meeting may well use.
    boxaudit.say(document.execCommand("copy") ? "Copied the link." : "Press Ctrl+C to copy.");
  });

  boxaudit.on("click", "[data-wide]", () =>
    boxaudit.go(`?wide=${boxaudit.view().wide ? "" : 1}&from=${boxaudit.view().from ?? ""}`),
  );
  document.addEventListener("boxaudit:view", () =>
    document.body.classList.toggle("wide-grid", "wide" in boxaudit.view()),
  );
})();
