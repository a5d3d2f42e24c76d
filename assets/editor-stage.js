// The editor's picture: a photo under an SVG of its boxes, with zoom and pan. It decides nothing.

boxaudit.Stage = class {
  static HANDLES = { nw: [0, 0], n: [0.5, 0], ne: [1, 0], e: [1, 0.5], se: [1, 1], s: [0.5, 1], sw: [0, 1], w: [0, 0.5] };
  static MOST_LABELS = 25;

  constructor(element) {
    this.element = element;
    this.image = Object.assign(new Image(), { alt: "" });
    this.svg = this.#make("svg", {});
    this.shapes = [];
    element.replaceChildren(this.image, this.svg);
    new ResizeObserver(() => this.size && element.isConnected && this.fit()).observe(element);
  }

  /** Show a photo of [width, height] pixels. `fullUrl` is loaded once it is zoomed into. */
  open(size, url, fullUrl) {
    Object.assign(this, { size, fullUrl });
    const fresh = Object.assign(new Image(...size), { alt: "", src: url });
    this.image.replaceWith(fresh); // or the last photo would show under the next one's boxes
    this.image = fresh;
    this.fit();
  }

  fit() {
    const room = [this.element.clientWidth, this.element.clientHeight];
    this.fitted = this.scale = Math.min(...room.map((side, i) => (side - 24) / this.size[i]));
    this.offset = room.map((side, i) => (side - this.size[i] * this.scale) / 2);
    this.draw();
  }

  /** Zoom about a point of the photo, by default the one at the centre. */
  zoom(factor, about = this.centre()) {
    const scale = Math.min(Math.max(this.scale * factor, this.fitted / 2), Math.max(32, this.fitted));
    this.offset = this.offset.map((offset, i) => offset + about[i] * (this.scale - scale));
    this.scale = scale;
    const { naturalWidth } = this.image;
    if (naturalWidth < Math.min(1, scale) * this.size[0] && this.fullUrl) {
      this.image.src = this.fullUrl;
      this.fullUrl = null;
    }
    this.draw();
  }

  pan(dx, dy) {
    this.offset = [this.offset[0] + dx, this.offset[1] + dy];
    this.draw();
  }

  centre() {
    const room = [this.element.clientWidth, this.element.clientHeight];
    return room.map((side, i) => (side / 2 - this.offset[i]) / this.scale);
  }

  /** Where a pointer is, in pixels of the photo. */
  point({ clientX, clientY }) {
    const { left, top } = this.element.getBoundingClientRect();
    return [clientX - left, clientY - top].map((at, i) => (at - this.offset[i]) / this.scale);
  }

  /** Shapes are {box, label, status, chosen, faint, firstBox}. The chosen one is drawn on top. */
  draw(shapes = this.shapes) {
    this.shapes = shapes;
    if (!this.size) return;
    this.image.style.transform = `translate(${this.offset.join("px,")}px) scale(${this.scale})`;
    const named = shapes.filter((shape) => !shape.faint).length <= this.constructor.MOST_LABELS;
    const ordered = [...shapes].reverse().sort((a, b) => Boolean(a.chosen) - Boolean(b.chosen));
    this.svg.replaceChildren(...ordered.map((shape) => this.#group(shape, named)));
  }

  #group({ box, label, status, chosen, faint, firstBox }, named) {
    const at = this.#onScreen(box);
    const group = this.#make("g", { "data-status": status, class: chosen ? "chosen" : faint ? "faint" : "" });
    if (firstBox) group.append(this.#make("rect", { ...this.#onScreen(firstBox), class: "first" }));
    group.append(this.#make("rect", { ...at, class: "edge" }), this.#make("rect", { ...at, class: "body" }));
    if (chosen || (named && !faint && !["rejected", "unseen"].includes(status))) {
      const text = this.#make("text", { x: Math.max(at.x, 0) + 4, y: Math.max(at.y, 0) + 14 });
      group.append(Object.assign(text, { textContent: label }));
    }
    for (const [side, [across, down]] of chosen ? Object.entries(this.constructor.HANDLES) : []) {
      const square = { x: at.x + across * at.width - 5, y: at.y + down * at.height - 5, width: 10, height: 10 };
      group.append(this.#make("rect", { ...square, class: "handle", "data-side": side, cursor: `${side}-resize` }));
    }
    return group;
  }

  #onScreen([x, y, width, height]) {
    const { scale, offset } = this;
    return { x: x * scale + offset[0], y: y * scale + offset[1], width: width * scale, height: height * scale };
  }

  #make(name, attributes) {
    const element = document.createElementNS("http://www.w3.org/2000/svg", name);
    for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
    return element;
  }
};
