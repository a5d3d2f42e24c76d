// The Teach page: joins the labels, the canvas and the server's model.

(() => {
  const STEPS = [-1, -0.75, -0.5, -0.25, 0, 0.25, 0.5, 0.75, 1];
  const part = (id) => document.getElementById(id);
  const make = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
  const signed = (value) => `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(2)}`;

  let canvas, labels, about, pending;
  let model = { trained: false, finding: "", labels: new Map() }; // of the layout on screen
  let brought = []; // the samples of a cover sent from Browse, or rows that were searched for

  // What the server's header says: which samples, under which filter, and labels to start from.
  document.addEventListener("boxaudit:rendered", async ({ target, detail }) => {
    if (detail.name === "teach-concepts") showName();
    const header = target.querySelector("[data-teaching]");
    if (!header?.isConnected) return;
    const { start, ...next } = JSON.parse(header.dataset.teaching);
    const fresh = !canvas?.element.isConnected;
    if (!fresh && !start && JSON.stringify(next) === JSON.stringify(about)) return;
    if (fresh) canvas = new boxaudit.TeachCanvas(part("teach-canvas"), { where, label, inspect });
    if (fresh || JSON.stringify(next.source) !== JSON.stringify(about.source)) {
      labels = new boxaudit.TeachLabels(`teach ${boxaudit.settings.workspace} ${JSON.stringify(next.source)}`);
      brought = [];
      canvas.show([], "Loading the samples…");
      inspect(null);
    }
    about = next;
    if (start) {
      if (start.error) boxaudit.fail(start.error);
      else labels.replace(start.labels, start.name);
      brought = start.brought ?? [];
      boxaudit.go("?open=&yes=&no=&cover=", { replace: true });
    }
    showName();
    await load();
    if (start?.brought?.length) selectBrought("The cover's samples are selected: one drag labels them all.");
  });

  function selectBrought(message) {
    const samples = canvas.all.filter(({ key }) => brought.includes(key));
    canvas.select(samples);
    if (samples.length) canvas.focus(samples[0]);
    boxaudit.say(message);
  }

  boxaudit.on("change", "#teach-find", async ({ value }) => {
    if (!value.trim()) return;
    try {
      const { keys, total } = await boxaudit.post("teach/find", { table: about.source.table, text: value.trim() });
      brought = keys;
      await load();
      selectBrought(total ? `Selected ${keys.length} of ${total.toLocaleString("en")} found.` : "No row holds that text.");
    } catch (error) {
      boxaudit.fail(error.message);
    }
  });

  /** Ask where the last training puts the samples, and glide them there. */
  async function load() {
    pending?.abort();
    const { signal } = (pending = new AbortController());
    const { element } = canvas;
    const trained = labels.trained;
    const asked = { view: about.view, labels: [...trained], keep: [...labels.now.keys(), ...brought] };
    element.ariaBusy = true;
    const answer = await boxaudit.post("teach/layout", asked, signal).catch((error) => ({ error }));
    if (signal.aborted || !element.isConnected) return;
    model = { trained: answer.trained, finding: answer.finding ?? "", labels: trained };
    canvas.show(answer.samples ?? [], answer.error?.message);
    part("teach-learnt").innerHTML = answer.learnt ?? "";
    inspect(canvas.focused ?? canvas.all.find(({ rank }) => rank === 1));
    showProgress();
    element.ariaBusy = null;
  }

  /** A sample lies where the model puts it, unless its label is newer than the model. */
  function where(sample) {
    const label = labels.now.get(sample.key) ?? 0;
    const learnt = model.trained && label === (model.labels.get(sample.key) ?? 0);
    return { label, confidence: learnt ? sample.model : label };
  }

  function label(pairs) {
    if (!pairs.length) return boxaudit.say("Select a sample first, or press s for a suggestion.");
    labels.set(pairs.map(([{ key }, value]) => [key, value]));
    relabelled(pairs.map(([{ key }]) => key));
  }

  function relabelled(keys) {
    if (keys.some((key) => labels.now.has(key) && !canvas.samples.has(key))) return load();
    canvas.settle(keys.flatMap((key) => canvas.samples.get(key) ?? []));
    if (canvas.focused) inspect(canvas.focused);
    showProgress();
  }

  function labelChosen(value) {
    label(canvas.chosen.map((sample) => [sample, value]));
    canvas.select([]);
  }

  function missing() {
    if (!labels.now.size) return "Drag a few to each side. Those marked ? are a good start.";
    if (!labels.count(-1)) return "Now drag a sample to the left: the model needs a negative too.";
    return labels.count(1) ? "" : "Now drag a sample to the right: the model needs a positive too.";
  }

  function showProgress() {
    const taught = `You labelled ${labels.count(-1)} negative and ${labels.count(1)} positive.`;
    const next = missing() || `${taught} ${labels.changed ? "Update the layout." : "Label those marked ? next."}`;
    part("teach-finding").replaceChildren(`${model.finding} `, make("strong", canvas.samples.size ? next : ""));
    const possible = {
      undoLayout: labels.layouts.length,
      reset: labels.now.size || labels.trained.size,
      undoLabel: labels.drags.length,
      redoLabel: labels.undone.length,
    };
    for (const [name, can] of Object.entries(possible)) {
      document.querySelector(`[data-teach=${name}]`).disabled = !can;
    }
  }

  function showName() {
    const input = document.querySelector(".concept-form [name=name]");
    if (input && labels) input.defaultValue = labels.name;
  }

  function inspect(sample) {
    if (!sample) return part("teach-sample").replaceChildren();
    const list = make("dl");
    const facts = [
      ["your label", sample.label ? signed(sample.label) : "none"],
      ...(model.trained ? [["model", signed(sample.model)]] : []),
      ...sample.facts,
    ];
    for (const [name, value] of facts) {
      list.append(make("dt", name), Object.assign(make("dd", value), { title: value }));
    }
    const picture = sample.large ? [Object.assign(new Image(), { src: sample.large, alt: "" })] : [];
    if (sample.large) sample.node.querySelector("img").src = sample.large; // it is enlarged under the pointer
    part("teach-sample").replaceChildren(make("strong", sample.name), ...picture, list);
  }

  const commands = {
    update() {
      if (missing()) return boxaudit.say(missing());
      labels.train();
      load();
    },
    undoLayout: () => (labels.undoLayout(), showName(), load()),
    reset() {
      labels.replace([]);
      brought = [];
      showName();
      load();
    },
    undoLabel: () => relabelled(labels.undoLabel()),
    redoLabel: () => relabelled(labels.redoLabel()),
    negative: () => labelChosen(-1),
    positive: () => labelChosen(1),
    unlabel: () => labelChosen(0),
    suggest() {
      const open = canvas.all.filter((s) => s.rank && !s.label).sort((a, b) => a.rank - b.rank);
      const next = open.find(({ rank }) => rank > (canvas.focused?.rank ?? 0)) ?? open[0];
      if (!next) return boxaudit.say("Update the layout for new suggestions.");
      canvas.select([]);
      canvas.focus(next);
    },
    upload: () => part("teach-file").click(),
  };
  boxaudit.on("click", "[data-teach]", ({ dataset }) => canvas?.element.isConnected && commands[dataset.teach]());
  // A click on a button leaves the focus on the sample that it is about.
  boxaudit.on("mousedown", "[data-teach]", (_, event) => event.preventDefault());

  function open({ image, id }) {
    if (image) boxaudit.go(`./annotate?${new URLSearchParams({ image, box: id ?? "" })}`);
  }
  boxaudit.on("dblclick", "#teach-canvas .sample", (node) => open(canvas.sampleOf(node)));

  function step(sample, way) {
    const ahead = STEPS.filter((value) => (value - sample.confidence) * way > 0.01);
    return (way > 0 ? ahead[0] : ahead.at(-1)) ?? way;
  }

  document.addEventListener("keydown", (event) => {
    const { key, shiftKey, target } = event;
    if (!canvas?.element.isConnected || !canvas.samples.size || !boxaudit.isShortcut(event)) return;
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const sample = canvas.sampleOf(target);
    const way = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (way && shiftKey) label(canvas.chosen.map((one) => [one, step(one, way)]));
    else if (key.startsWith("Arrow")) canvas.focus(sample ? canvas.neighbour(sample, key) : canvas.all[0]);
    else if (key === "Escape") canvas.select([]);
    else if (sample && key === " ") sample.node.ariaSelected = sample.node.ariaSelected !== "true";
    else if (sample && key === "Enter") open(sample);
    else return;
    event.preventDefault();
  });

  boxaudit.on("change", "#teach-file", async (input) => {
    const body = new FormData();
    body.append("table", input.files[0]);
    input.value = "";
    boxaudit.say("Reading the table…");
    try {
      const { table } = await (await boxaudit.ask("teach/tables", { method: "POST", body })).json();
      boxaudit.fail("");
      boxaudit.say(`Added ${table}`);
      boxaudit.go(`?${new URLSearchParams({ table })}`);
    } catch (error) {
      boxaudit.fail(error.message);
    }
  });

  // Captured, so that the labels are on the form before the frame sends it.
  document.addEventListener(
    "submit",
    ({ target: form }) => {
      if (!form.matches(".concept-form")) return;
      const concept = { ...about.source, examples: Object.fromEntries(labels.now) };
      form.dataset.args = JSON.stringify({ concept, opened: labels.name });
    },
    true,
  );
  document.addEventListener("boxaudit:decided", ({ detail: { order } }) => {
    if (order.action !== "save-concept" || !canvas?.element.isConnected) return;
    commands.update();
    labels.rename(order.args.name.trim());
    showName();
  });
})();
