// What a person has taught on one set of samples, with both kinds of undo. It is kept in the
// browser, so it outlives a reload and a visit to another page.
(() => {
  const MOST_LAYOUTS = 30;
  const MOST_DRAGS = 200;
  const STORED_LAYOUTS = 8; // the browser's storage is small

  class Labels {
    constructor(storageKey) {
      this.storageKey = storageKey;
      const stored = JSON.parse(localStorage.getItem(storageKey)) ?? {};
      this.now = new Map(stored.now); // sample's key -> from -1 to 1
      this.drags = stored.drags ?? []; // each a list of [key, label before, label after]
      this.undone = stored.undone ?? [];
      this.layouts = stored.layouts ?? []; // each {trained, name, replaced?}
    }

    /** The labels from which the layout on screen was trained. */
    get trained() {
      return new Map(this.layouts.at(-1)?.trained);
    }

    /** The saved concept that these labels began from, if any. */
    get name() {
      return this.layouts.at(-1)?.name ?? "";
    }

    /** Whether anything was labelled or unlabelled since the last training. */
    get changed() {
      const trained = this.trained;
      return trained.size !== this.now.size || [...this.now].some(([k, v]) => trained.get(k) !== v);
    }

    count(side) {
      return [...this.now.values()].filter((value) => value * side > 0).length;
    }

    /** One drag: pairs of key and label, where 0 takes a label away. */
    set(pairs) {
      const drag = pairs.map(([key, value]) => [key, this.now.get(key) ?? 0, value]);
      const changes = drag.filter(([, before, after]) => before !== after);
      if (!changes.length) return;
      this.drags = [...this.drags, changes].slice(-MOST_DRAGS);
      this.undone = [];
      this.apply(changes, 2);
    }

    /** Each returns the keys of the samples that it changed. */
    undoLabel() {
      return this.shift(this.drags, this.undone, 1);
    }

    redoLabel() {
      return this.shift(this.undone, this.drags, 2);
    }

    train() {
      if (this.changed) this.push({ trained: [...this.now], name: this.name });
    }

    /** Start again from other labels, or from none. Undo layout brings the old ones back. */
    replace(pairs, name = "") {
      const replaced = [...this.now];
      [this.now, this.drags, this.undone] = [new Map(pairs), [], []];
      this.push({ trained: pairs, name, replaced });
    }

    rename(name) {
      this.layouts.at(-1).name = name;
      this.keep();
    }

    undoLayout() {
      const { replaced } = this.layouts.pop() ?? {};
      if (replaced) [this.now, this.drags, this.undone] = [new Map(replaced), [], []];
      this.keep();
    }

    push(layout) {
      this.layouts = [...this.layouts, layout].slice(-MOST_LAYOUTS);
      this.keep();
    }

    shift(from, to, column) {
      const drag = from.pop() ?? [];
      if (drag.length) to.push(drag);
      this.apply(drag, column);
      return drag.map(([key]) => key);
    }

    apply(drag, column) {
      for (const change of drag) {
        if (change[column]) this.now.set(change[0], change[column]);
        else this.now.delete(change[0]);
      }
      this.keep();
    }

    keep() {
      const { drags, undone } = this;
      const layouts = this.layouts.slice(-STORED_LAYOUTS);
      localStorage.setItem(this.storageKey, JSON.stringify({ now: [...this.now], drags, undone, layouts }));
    }
  }

  boxaudit.TeachLabels = Labels;
})();
