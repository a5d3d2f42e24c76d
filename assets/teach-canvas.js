// Draws the samples of the Teach canvas, and lets a person select and drag them.

(() => {
  const SIDES = [112, 96, 84, 72, 64, 56, 48, 44, 40, 36, 32]; // of a picture, in pixels
  const CHIP_HEIGHT = 22;
  const DRAG_PIXELS = 4;
  const TICKS = [-1, -0.75, -0.5, -0.25, 0.25, 0.5, 0.75, 1];
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

  class Canvas {
    /** `where(sample)` gives its {label, confidence}. `label(pairs)` is told of each drag. */
    constructor(element, { where, label, inspect }) {
      Object.assign(this, { element, where, label, inspect, samples: new Map() });
      this.field = make("div", { className: "field", role: "listbox", ariaLabel: "Samples" });
      this.field.ariaMultiSelectable = true;
      this.ticks = TICKS.map((tick) => make("i", { textContent: tick > 0 ? `+${tick}` : `−${-tick}` }));
      const [scroller, axis] = ["scrolls", "axis"].map((className) => make("div", { className }));
      this.message = make("p", { className: "empty", hidden: true });
      this.scroller = scroller;
      scroller.append(this.field);
      axis.append(...this.ticks);
      element.replaceChildren(scroller, axis, this.message);
      this.field.addEventListener("pointerdown", (event) => this.press(event));
      for (const type of ["pointerover", "focusin"]) {
        this.field.addEventListener(type, ({ target, buttons }) => {
          if (this.sampleOf(target) && !buttons) inspect(this.sampleOf(target));
        });
      }
      new ResizeObserver(() => element.isConnected && this.arrange()).observe(element);
    }

    get all() {
      return [...this.samples.values()];
    }

    get focused() {
      return this.sampleOf(document.activeElement);
    }

    /** The selected samples or, with none, the one that has the focus. */
    get chosen() {
      const selected = this.all.filter(({ node }) => node.ariaSelected === "true");
      return selected.length ? selected : this.all.filter(({ node }) => node === document.activeElement);
    }

    sampleOf(node) {
      return this.samples.get(node?.closest(".sample")?.dataset.sample);
    }

    select(samples) {
      for (const sample of this.all) sample.node.ariaSelected = samples.includes(sample);
    }

    focus(sample) {
      for (const { node } of this.all) node.tabIndex = node === sample.node ? 0 : -1;
      sample.node.focus({ preventScroll: this.field.offsetHeight <= this.scroller.clientHeight });
    }

    /** Show these samples, or a message. Those already here glide, and new ones leave the centre. */
    show(samples, message = "") {
      const before = this.samples;
      const hadFocus = this.focused;
      this.samples = new Map();
      for (const sample of samples) {
        const node = before.get(sample.key)?.node ?? this.field.appendChild(draw(sample));
        before.delete(sample.key);
        node.dataset.rank = sample.rank ?? "";
        this.samples.set(sample.key, { ...sample, node });
      }
      for (const { node } of before.values()) node.remove();
      Object.assign(this.message, { textContent: message, hidden: !message });
      this.arrange();
      const first = this.all.find(({ rank }) => rank === 1) ?? this.all[0];
      if (first && !this.field.querySelector("[tabindex='0']")) first.node.tabIndex = 0;
      if (first && hadFocus && !this.focused) this.focus(first);
    }

    /** Lay all out afresh, with pictures as large as will fit. */
    arrange() {
      const { GAP, axis, fits } = boxaudit.swarm;
      const { clientWidth: width, clientHeight: height } = this.scroller;
      const samples = this.all;
      if (!samples.length || !width) return;
      for (const side of samples[0].url ? SIDES : [CHIP_HEIGHT]) {
        for (const sample of samples) {
          const wide = sample.url ? side : sample.node.offsetWidth;
          Object.assign(sample, this.where(sample), { width: wide, row: undefined, stays: false });
        }
        this.pitch = side + GAP;
        this.rows = Math.max(1, Math.floor((height - GAP) / this.pitch));
        this.scale = axis(width, this.rows, samples);
        if (fits(samples, this.scale, this.rows)) break;
      }
      this.top = (height - this.rows * this.pitch + GAP) / 2;
      this.element.style.setProperty("--side", `${this.pitch - GAP}px`);
      this.element.style.setProperty("--zoom", Math.max(1, SIDES[0] / (this.pitch - GAP)));
      this.element.style.setProperty("--band", `${this.scale.edges[2] - this.scale.edges[1]}px`);
      this.ticks.forEach((tick, i) => (tick.style.left = `${this.scale.x(TICKS[i])}px`));
      this.place(samples);
    }

    /** After labels have changed: these samples go to their new places, and the rest make room. */
    settle(moved) {
      for (const sample of this.all) Object.assign(sample, this.where(sample), { stays: true });
      this.place([...moved, ...this.all.filter((sample) => !moved.includes(sample))]);
    }

    place(samples) {
      const used = boxaudit.swarm.place(samples, this.scale, this.rows);
      this.field.style.height = used > this.rows ? `${this.top + used * this.pitch}px` : "";
      const entering = samples.filter(({ node }) => !node.style.translate);
      for (const sample of samples) sample.y = this.top + sample.row * this.pitch;
      for (const { node, width, y } of entering) put(node, this.scale.x(0) - width / 2, y);
      this.field.getBoundingClientRect(); // makes the browser take that as the start of the glide
      for (const { node, x, y, label, confidence, name } of samples) {
        put(node, x, y);
        node.dataset.side = label > 0 ? "positive" : label < 0 ? "negative" : "";
        node.dataset.confidence = confidence;
        node.ariaLabel = `${name}, at ${confidence.toFixed(2)}${label ? `, labelled ${node.dataset.side}` : ""}`;
      }
    }

    /** The nearest sample in the direction of an arrow key. */
    neighbour(from, key) {
      const [across, down] = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[key];
      const cost = (to) => {
        const [x, y] = [to.x + to.width / 2 - from.x - from.width / 2, to.y - from.y];
        const along = x * across + y * down;
        return along > 1 ? along + 3 * Math.abs(x * down + y * across) : Infinity;
      };
      return this.all.reduce((best, to) => (cost(to) < cost(best) ? to : best), from);
    }

    press(down) {
      if (down.button) return;
      const sample = this.sampleOf(down.target);
      const adding = down.shiftKey || down.ctrlKey || down.metaKey;
      const selected = this.all.filter(({ node }) => node.ariaSelected === "true");
      if (!sample) return this.frame(down, adding ? selected : []);
      const others = this.chosen.filter((other) => other !== sample);
      const wasSelected = selected.includes(sample);
      this.focus(sample);
      if (adding) return this.select(wasSelected ? others : [...others, sample]);
      if (!wasSelected) this.select([]);
      this.drag(down, sample, this.chosen);
    }

    /** All that is dragged takes the label of the place where the held sample is dropped. */
    drag(down, held, samples) {
      const { UNSURE, clamp } = boxaudit.swarm;
      const labelAt = (dx) => {
        const confidence = this.scale.confidence(held.x + held.width / 2 + dx);
        return Math.abs(confidence) < UNSURE ? 0 : +confidence.toFixed(2);
      };
      const move = (dx, dy) => {
        for (const { node, x, y, width } of samples) {
          node.classList.add("dragged");
          put(node, clamp(x + dx, 0, this.field.clientWidth - width), clamp(y + dy, 0, this.field.clientHeight - this.pitch));
        }
        this.inspect({ ...held, label: labelAt(dx) });
      };
      const drop = (dx, dy, cancelled) => {
        for (const sample of samples) {
          sample.node.classList.remove("dragged");
          if (!cancelled) sample.row = Math.round(sample.row + dy / this.pitch);
        }
        if (cancelled) this.settle(samples);
        else this.label(samples.map((sample) => [sample, labelAt(dx)]));
        this.select([]);
      };
      follow(down, move, drop);
    }

    frame(down, kept) {
      const band = make("div", { className: "rubber-band" });
      const origin = this.field.getBoundingClientRect();
      this.select(kept);
      const move = (dx, dy) => {
        const [left, top] = [down.clientX + Math.min(dx, 0), down.clientY + Math.min(dy, 0)];
        const [width, height] = [Math.abs(dx), Math.abs(dy)];
        band.style.cssText = `left:${left}px;top:${top}px;width:${width}px;height:${height}px`;
        if (!band.isConnected) document.body.append(band);
        const [x, y] = [left - origin.left, top - origin.top];
        const touched = (s) => s.x < x + width && s.x + s.width > x && s.y < y + height && s.y + s.node.offsetHeight > y;
        this.select([...kept, ...this.all.filter(touched)]);
      };
      follow(down, move, () => band.remove());
    }
  }

  function draw({ key, name, url }) {
    const node = make("div", { className: "sample", role: "option", ariaSelected: false, tabIndex: -1 });
    node.dataset.sample = key;
    node.append(url ? make("img", { src: url, alt: "", draggable: false }) : make("span", { textContent: name }));
    return node;
  }

  const put = (node, x, y) => (node.style.translate = `${x.toFixed(1)}px ${y.toFixed(1)}px`);

  /** Report how far a pressed pointer has moved, and its release, unless it was only a click. */
  function follow(down, move, drop) {
    const over = new AbortController();
    let moved = null;
    const listen = (type, handle) => window.addEventListener(type, handle, { signal: over.signal });
    listen("pointermove", ({ clientX, clientY }) => {
      const way = [clientX - down.clientX, clientY - down.clientY];
      if (moved || Math.hypot(...way) >= DRAG_PIXELS) move(...(moved = way));
    });
    for (const type of ["pointerup", "pointercancel"]) {
      listen(type, () => (over.abort(), moved && drop(...moved, type === "pointercancel")));
    }
  }

  boxaudit.TeachCanvas = Canvas;
})();
