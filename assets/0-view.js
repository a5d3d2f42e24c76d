// The view lives in the URL. This keeps the page, its controls and its drawings in step with it.
// The numbered scripts are the frame, and load first; they share the one global `boxaudit`.

window.boxaudit = {
  settings: null,
  revision: 0,

  /** Listen on the document for an event on anything that matches, now or later. */
  on(type, selector, handle) {
    document.addEventListener(type, (event) => {
      const target = event.target.closest?.(selector);
      if (target) handle(target, event);
    });
  },

  /** Tell other scripts: view, revision, rendered, decided, theme. */
  emit(name, detail = {}, target = document) {
    target.dispatchEvent(new CustomEvent(`boxaudit:${name}`, { detail, bubbles: true }));
  },
};

(() => {
  const setProps = (id, props) => dash_clientside.set_props(id, props);
  const all = (selector) => document.querySelectorAll(selector);
  const sent = new Map();
  const LASSO_CORNERS = 60;

  boxaudit.view = () => Object.fromEntries(new URLSearchParams(location.search));
  boxaudit.page = () => location.pathname.slice(boxaudit.settings.base.length);

  /** Where `?a=1` (this view, changed) or `./page?a=1` (that page, with the filter) leads. */
  boxaudit.address = (target) => {
    const url = new URL(target, location.href);
    const changes = Object.fromEntries(url.searchParams);
    const view = target.startsWith("?") ? boxaudit.view() : only(boxaudit.settings.filter);
    delete view.from;
    const kept = Object.entries({ ...view, ...changes }).filter(([, value]) => value !== "");
    const search = String(new URLSearchParams(kept)).replaceAll("%2C", ",").replaceAll("%2F", "/");
    return url.pathname + (search && `?${search}`);
  };

  boxaudit.go = (target, { replace = false } = {}) => {
    const address = boxaudit.address(target);
    if (address === location.pathname + location.search) return;
    history[replace ? "replaceState" : "pushState"](null, "", address);
    follow();
  };

  /** The parameters on which a drawing or fragment depends. */
  boxaudit.parametersOf = ({ follows, live }) =>
    live ? { ...only(follows), _at: boxaudit.moment } : only(follows);

  /** The review has changed, or what is known about it: draw again what is live. */
  boxaudit.moment = 0;
  boxaudit.redraw = (detail = {}) => {
    boxaudit.moment += 1;
    boxaudit.emit("revision", detail);
    update("revision", boxaudit.revision);
    draw();
  };

  /** The server is back: ask again for all that may have failed meanwhile. */
  boxaudit.recover = () => {
    const painted = sent.has("painted");
    sent.clear();
    if (painted) update("painted", true);
    boxaudit.redraw();
  };

  boxaudit.followLasso = (pick, selected) => {
    const { x, y } = selected?.lassoPoints ?? {};
    if (!x || x.length < 3) return;
    const stride = Math.ceil(x.length / LASSO_CORNERS);
    const corners = x.flatMap((_, i) => (i % stride ? [] : [x[i], y[i]]));
    boxaudit.go(`?pick=${pick}&of=${corners.map((n) => +n.toPrecision(4))}`);
  };

  function only(names) {
    const view = boxaudit.view();
    return Object.fromEntries(names.filter((name) => name in view).map((n) => [n, view[n]]));
  }

  function update(store, data) {
    const text = JSON.stringify(data);
    if (sent.get(store) === text) return;
    sent.set(store, text);
    setProps(store, { data });
  }
  boxaudit.update = update;

  function draw() {
    for (const [store, follower] of Object.entries(boxaudit.settings.drawings)) {
      if ([null, boxaudit.page()].includes(follower.page)) {
        // Whatever is filtered by verdict or concept depends on the review.
        const { verdict, concept } = only(follower.follows);
        update(store, boxaudit.parametersOf({ ...follower, live: follower.live || verdict || concept }));
      }
    }
  }

  let shownPage = null;
  function follow() {
    const { pages, dataset } = boxaudit.settings;
    const page = boxaudit.page();
    if (page === "" && !(page in pages)) {
      return boxaudit.go(`./${Object.keys(pages)[0]}${location.search}`, { replace: true });
    }
    boxaudit.emit("view");
    draw();
    if (page !== shownPage) {
      shownPage = page;
      document.title = [pages[page]?.title, dataset, "Boxaudit"].filter(Boolean).join(" · ");
      setProps("route", { data: { page, view: boxaudit.view() } });
    }
    showControls();
  }

  function showControls() {
    const view = boxaudit.view();
    const { pages, filter } = boxaudit.settings;
    const obeyed = pages[boxaudit.page()]?.filters ?? [];
    for (const tie of all("[data-parameter]")) {
      const { parameter, control: id } = tie.dataset;
      const control = tie.querySelector("input, select");
      const value = view[parameter] ?? tie.dataset.default ?? "";
      const typing = control === document.activeElement && control?.type !== "select-one";
      if (control && control.value !== value && !(typing && control.dataset.typed)) {
        if (id) setProps(id, { value });
        else control.value = value;
      }
      if (control && tie.closest(".filter")) {
        control.disabled = !obeyed.includes(parameter);
        tie.hidden = control.querySelectorAll("option:not([hidden])").length === 1 && !value;
        tie.classList.toggle("set", parameter in view);
      }
    }
    for (const button of all("[data-choice]")) {
      const siblings = [...button.parentElement.children];
      const chosen = siblings.find((b) => b.dataset.value === view[b.dataset.choice]);
      button.ariaPressed = button === (chosen ?? siblings[0]);
    }
    for (const tab of all("nav [data-page]")) {
      tab.ariaCurrent = tab.dataset.page === boxaudit.page() ? "page" : null;
    }
    showScore(view.score);
    const clear = document.getElementById("clear");
    if (clear) clear.hidden = ![...filter, "pick"].some((name) => name in view);
  }

  function showScore(score) {
    const output = document.getElementById("score-value");
    const text = (+score || 0).toFixed(2);
    if (output && output.textContent !== text) output.textContent = text;
  }

  function setParameter(tie, value) {
    const changes = { [tie.dataset.parameter]: value === tie.dataset.default && !("always" in tie.dataset) ? "" : value };
    boxaudit.go(`?${new URLSearchParams(changes)}`);
  }

  boxaudit.on("input", "[data-parameter]", (tie, { target }) => {
    target.dataset.typed = "yes";
    if (tie.dataset.parameter === "score") showScore(target.value);
  });
  boxaudit.on("change", "[data-parameter]", (tie, { target }) => {
    delete target.dataset.typed;
    if (target.checkValidity()) setParameter(tie, target.value);
  });
  boxaudit.on("click", "[data-go]", (link, event) => {
    event.preventDefault();
    if (event.ctrlKey || event.metaKey) window.open(boxaudit.address(link.dataset.go));
    else boxaudit.go(link.dataset.go);
  });
  window.addEventListener("popstate", () => boxaudit.settings && follow());

  function start(settings) {
    boxaudit.settings = settings;
    boxaudit.revision = settings.revision;
    document.body.classList.toggle("read-only", settings.readOnly);
    document.body.classList.toggle("demo", settings.demo);
    // The cookie has the token now. Left in the address, it would be shown on the projector.
    const url = new URL(location.href);
    url.searchParams.delete("token");
    history.replaceState(null, "", url);
    new MutationObserver((changes) => {
      const added = changes.flatMap((change) => [...change.addedNodes]);
      if (added.some((node) => node instanceof HTMLElement && !node.closest(".js-plotly-plot"))) {
        showControls();
        boxaudit.emit("inserted");
      }
    }).observe(document.body, { childList: true, subtree: true });
    boxaudit.emit("start");
    follow();
  }

  window.dash_clientside = Object.assign(window.dash_clientside ?? {}, {
    boxaudit: {
      start: (_, settings) => void (boxaudit.settings || setTimeout(start, 0, settings)),
      fail: (failure) => void (failure && boxaudit.fail(failure)),
      followMark(click) {
        const target = [click?.points[0].customdata].flat()[0];
        if (typeof target === "string" && target) boxaudit.go(target);
      },
    },
  });
})();
