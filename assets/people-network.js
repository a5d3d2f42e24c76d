// Seats and styles the networks: owners in a ring, and classes along the edge around them.
// A node keeps its place, dragged or not, for as long as it is shown, so a decision moves nothing.

(() => {
  const place = () => document.getElementById("network");
  // Cytoscape draws everything again whenever an attribute of its own element changes.
  const frame = () => place().parentElement;
  const cy = () => place()._cyreg.cy;
  const setProps = (props) => dash_clientside.set_props("network", props);
  const taken = new Map(); // node id -> seat
  let graph = null;
  let plan = null;
  let hovered = null;

  /** Where the seats of each kind are, and how large a node may be. */
  function planFor(seats, width, height) {
    const classes = seats.class ?? 0;
    const pitch = Math.min(110, (2 * (width + height)) / (classes + 4.6));
    const picture = Math.max(18, Math.min(64, pitch - 23));
    const border = classes ? pitch + 10 : 8;
    const room = Math.min(width, height) / 2 - border;
    const disc = Math.min(34, (2 * Math.PI * room) / (seats.owner + Math.PI) - 2);
    const ring = Array.from({ length: seats.owner }, (_, seat) => {
      const angle = (2 * Math.PI * seat) / seats.owner - Math.PI / 2;
      const [across, down] = [width, height].map((side) => side / 2 - border - disc / 2);
      return { x: width / 2 + across * Math.cos(angle), y: height / 2 + down * Math.sin(angle) };
    });
    const [left, top] = [pitch / 2 + 2, picture / 2 + 4];
    const [right, bottom] = [width - left, height - picture / 2 - 26];
    const corners = [[left, top], [right, top], [right, bottom], [left, bottom]];
    const half = Math.ceil(classes / 2);
    const along = Math.round((half * (right - left)) / (right - left + bottom - top));
    const edge = corners.flatMap(([x, y], side) => {
      const [toX, toY] = corners[(side + 1) % 4];
      const n = side % 2 ? half - along : along;
      return Array.from({ length: n }, (_, i) => ({ x: x + ((toX - x) * i) / n, y: y + ((toY - y) * i) / n }));
    });
    return { owner: ring, class: edge, pitch, picture, disc };
  }

  function seat(nodes) {
    const ids = new Set(nodes.map((node) => node.id));
    for (const id of taken.keys()) if (!ids.has(id)) taken.delete(id);
    for (const node of nodes.filter(({ id }) => !taken.has(id))) {
      const seats = plan[node.kind];
      const used = new Set(taken.values());
      const inTurn = [...seats.slice(node.seat), ...seats];
      taken.set(node.id, inTurn.find((free) => !used.has(free)));
    }
  }

  function draw() {
    if (!place()) return;
    if (!graph) return setProps({ elements: [] });
    const { clientWidth: width, clientHeight: height } = place();
    const key = JSON.stringify([graph.seats, width, height]);
    const kept = plan?.key === key;
    if (!kept) {
      plan = { key, ...planFor(graph.seats, width, height) };
      taken.clear();
      cy().resize();
    }
    seat(graph.nodes);
    const nodes = graph.nodes.map((data) => {
      const position = (kept && cy().getElementById(data.id).position()) || taken.get(data.id);
      return { data, position: { ...position } };
    });
    const edges = graph.edges.map((data) => ({ data: { id: data.source + data.target, ...data } }));
    setProps({ elements: [...nodes, ...edges], stylesheet: stylesheet() });
    cy().off("render", describe).on("render", describe);
  }

  /** A canvas says nothing to a screen reader. */
  function describe({ cy: drawn }) {
    const ariaLabel = `A network of ${drawn.nodes().length} nodes and ${drawn.edges().length} links`;
    if (place() && frame().ariaLabel !== ariaLabel) Object.assign(frame(), { role: "img", ariaLabel });
  }

  /** A canvas cannot read the theme's variables, so an element resolves them. */
  function colour(name) {
    frame().style.color = `var(--${name})`;
    return getComputedStyle(frame()).color;
  }

  function stylesheet() {
    const [text, muted, card, sunken, accent] = ["text", "muted", "card", "sunken", "accent"].map(colour);
    const lit = "#e69f00";
    const { pitch, picture, disc } = plan;
    const longest = Math.max(...graph.nodes.map(({ kind, text }) => (kind === "owner" ? text.length : 0)));
    const inside = longest <= 4;
    const quiet = hovered || graph.edges.some((edge) => edge.lit);
    const faint = Math.min(0.55, 6 / Math.sqrt(graph.edges.length)) * (quiet ? 0.5 : 1);
    const halo = { "text-outline-color": card, "text-outline-width": 2 };
    const rules = {
      node: {
        label: "data(text)",
        color: text,
        "font-family": getComputedStyle(document.body).fontFamily,
        "background-color": sunken,
        "border-color": muted,
        "border-width": 1,
      },
      'node[kind="owner"]': {
        width: inside ? disc : disc / 2,
        height: inside ? disc : disc / 2,
        "font-size": Math.min(12, Math.max(9, inside ? (1.5 * disc) / longest : disc / 2)),
        ...(inside ? { "text-valign": "center" } : halo),
      },
      'node[kind="class"]': {
        shape: "round-rectangle",
        width: picture,
        height: picture,
        "font-size": pitch < 56 ? 9.5 : 11,
        "line-height": 0.95,
        "text-valign": "bottom",
        "text-margin-y": 2,
        "text-wrap": "wrap",
        "text-max-width": pitch - 4,
        "border-width": 0,
        ...halo,
      },
      'node[kind="class"][!picture]': { "background-color": accent, "background-opacity": 0.4 },
      "node[?picture]": { "background-image": "data(picture)", "background-fit": "cover" },
      "node[?lit]": { "border-color": lit, "border-width": 3, "font-weight": "bold" },
      'node[?lit][kind="owner"]': { "background-color": lit, ...(inside && { color: "#000" }) },
      edge: {
        width: "data(width)",
        opacity: `mapData(width, 0.4, 3.4, ${faint * 0.8}, ${faint * 1.5})`,
        "line-color": muted,
        "curve-style": "haystack", // straight, and the quickest to draw
      },
      "edge[!checked]": { "line-style": "dashed", "line-dash-pattern": [5, 3] },
      "edge[?lit]": { "line-color": lit, opacity: 0.95, "z-index": 1 },
      ...(hovered && {
        [`edge[source="${hovered}"], edge[target="${hovered}"]`]: { "line-color": accent, opacity: 1, "z-index": 2 },
      }),
    };
    return Object.entries(rules).map(([selector, style]) => ({ selector, style }));
  }

  const restyle = () => graph && place() && setProps({ stylesheet: stylesheet() });
  const resizing = new ResizeObserver(draw);
  document.addEventListener("boxaudit:theme", restyle);

  window.dash_clientside.network = {
    draw(data) {
      graph = data;
      resizing.disconnect();
      resizing.observe(place()); // which also draws it now
    },
    hover(node) {
      hovered = node?.id;
      frame().title = node?.about ?? "";
      frame().style.cursor = node ? "pointer" : "";
      restyle();
    },
    follow: (element) => void (element && boxaudit.go(element.link)),
  };
})();
