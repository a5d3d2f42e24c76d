// Where samples lie on the Teach canvas. Across is confidence, from -1 to 1; down means nothing,
// and keeps samples apart. Pure geometry, in pixels.
(() => {
  const UNSURE = 0.25; // the centre band holds confidences nearer to 0 than this
  const GAP = 4;
  const BAND = { least: 0.16, most: 0.74 }; // of the canvas's width

  const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
  const zoneOf = (confidence) => (Math.abs(confidence) < UNSURE ? 1 : confidence < 0 ? 0 : 2);
  const total = (items) => items.reduce((sum, item) => sum + item.width + GAP, 0);

  /** The axis. Its centre band is as wide as its samples need, so it narrows as the model learns. */
  function axis(width, rows, items) {
    const loads = [0, 1, 2].map((zone) => total(items.filter((i) => zoneOf(i.confidence) === zone)));
    const fair = loads[1] / (loads[1] + 2 * Math.max(loads[0], loads[2]) || 1);
    const roomy = (1.7 * loads[1]) / (rows * width);
    const band = (width * clamp(Math.min(fair, roomy), BAND.least, BAND.most)) / 2;
    const middle = width / 2;
    const wing = middle - band - 24; // full confidence comes a little before the edge
    return {
      edges: [0, middle - band, middle + band, width],
      x(confidence) {
        const size = Math.abs(confidence);
        const out = size < UNSURE ? (band * size) / UNSURE : band + (wing * (size - UNSURE)) / (1 - UNSURE);
        return middle + Math.sign(confidence) * out;
      },
      confidence(x) {
        const out = Math.abs(x - middle);
        const size = out < band ? (UNSURE * out) / band : UNSURE + ((1 - UNSURE) * (out - band)) / wing;
        return Math.sign(x - middle) * Math.min(size, 1);
      },
    };
  }

  /** Whether n rows can hold samples that are all equally wide. */
  function fits(items, { edges }, rows) {
    return [0, 1, 2].every((zone) => {
      const across = Math.floor((edges[zone + 1] - edges[zone] - GAP) / (items[0].width + GAP));
      return items.filter((item) => zoneOf(item.confidence) === zone).length <= across * rows;
    });
  }

  /** Give each item of one zone a row: the one it asks for, else the nearest where it is free. */
  function fill(items, rows, room) {
    const lines = Array.from({ length: rows }, () => []);
    const overlap = (line, item) =>
      line.reduce((sum, other) => {
        const apart = Math.abs(other.wanted - item.wanted);
        return sum + Math.max(0, (other.width + item.width) / 2 + GAP - apart);
      }, 0);
    for (const item of items) {
      const home = clamp(item.row ?? (rows - 1) / 2, 0, rows - 1);
      let best = -1;
      let least = Infinity;
      lines.forEach((line, row) => {
        if (line.length && total(line) + item.width + GAP > room) return;
        const stays = item.stays && row === home;
        const cost = stays ? -1 : overlap(line, item) * 10 + Math.abs(row - home);
        if (cost < least) [best, least] = [row, cost];
      });
      if (best < 0) return null;
      lines[best].push(item);
    }
    return lines;
  }

  /** Move a row's items as little as will part them: neighbours that touch move as one. */
  function part(line, left, right) {
    const runs = [];
    for (const item of line.sort((a, b) => a.wanted - b.wanted)) {
      let run = { items: [item], width: item.width + GAP, pull: item.wanted - (item.width + GAP) / 2 };
      const start = (one) => clamp(one.pull / one.items.length, left, Math.max(left, right - one.width));
      while (runs.length && runs.at(-1).start + runs.at(-1).width > start(run)) {
        const before = runs.pop();
        const pull = before.pull + run.pull - before.width * run.items.length;
        run = { items: [...before.items, ...run.items], width: before.width + run.width, pull };
      }
      runs.push({ ...run, start: start(run) });
    }
    for (const run of runs) {
      let x = run.start + GAP / 2;
      for (const item of run.items) [item.x, x] = [x, x + item.width + GAP];
    }
  }

  /**
   * Set `x` and `row` of items {confidence, width, row?, stays?} so that none overlap and none
   * leaves its zone. Earlier items choose first. Returns the rows used: `rows`, or more.
   */
  function place(items, scale, rows) {
    for (const item of items) item.wanted = scale.x(item.confidence);
    const zones = [0, 1, 2].map((zone) => ({
      items: items.filter((item) => zoneOf(item.confidence) === zone),
      left: scale.edges[zone] + GAP / 2,
      right: scale.edges[zone + 1] - GAP / 2,
    }));
    for (let used = rows; ; used++) {
      if (zones.some((z) => total(z.items) > used * (z.right - z.left) && z.items.length > used)) continue;
      const filled = zones.map((zone) => fill(zone.items, used, zone.right - zone.left));
      if (filled.includes(null)) continue;
      filled.forEach((lines, zone) =>
        lines.forEach((line, row) => {
          part(line, zones[zone].left, zones[zone].right);
          for (const item of line) item.row = row;
        }),
      );
      return used;
    }
  }

  boxaudit.swarm = { UNSURE, GAP, axis, fits, place, clamp };
})();
