// The graph as it ran, and the YAML, templates and calls of the node that is chosen in it.

function graphSection(run) {
  const frame = h("div.drawing");
  frame.innerHTML = DATA.shared[run.drawing]; // the only markup; drawing.py escaped its names
  const svg = frame.querySelector("svg");
  svg.role = "group";
  svg.style.minWidth = `${svg.getAttribute("width") * 0.7}px`;
  for (const edge of svg.querySelectorAll(".edge")) {
    edge.classList.toggle("taken", run.taken.includes(edge.dataset.edge));
  }

  const nodes = [...svg.querySelectorAll(".node")];
  const panel = h("div.node-panel");
  function update() {
    for (const node of nodes) node.ariaPressed = String(node.dataset.node === place.node);
    fill(panel, place.node != null && nodeDetail(run, place.node));
  }
  for (const node of nodes) {
    const choose = () => {
      remember({ node: place.node === node.dataset.node ? null : node.dataset.node });
      update();
      panel.scrollIntoView({ block: "nearest" });
    };
    const onkeydown = (event) => ["Enter", " "].includes(event.key) && (event.preventDefault(), choose());
    Object.assign(node, { role: "button", tabIndex: 0, onclick: choose, onkeydown });
    annotate(node, run);
  }
  view.arrivals.push(update);

  const settings = Object.entries(run.settings).map(([name, value]) =>
    [name, typeof value === "string" ? value : JSON.stringify(value)]);
  const hint = h("span.hint", "Choose a node for its YAML, template and calls. A dashed one is ", term("blind"), ".");
  return section("Graph", hint, h("div.card", frame, panel, settings.length > 0 && facts("meta.settings", settings)));
}

function annotate(node, run) {
  const path = node.dataset.node;
  const [visits, branches] = [run.visits[path], run.branches[path]];
  const { calls, seconds, failed } = run.activity[path] ?? {};
  node.classList.toggle("taken", visits > 0 || calls > 0);
  node.classList.toggle("failed", !!failed);
  const write = (part, text) => (node.querySelector(part).textContent = text);
  write(".figures", calls ? `${plural(calls, "call")} · ${duration(seconds)}` : visits ? "no calls" : "did not run");
  if (failed) write(".count", "✕ failed");
  else if (branches >= 0) write(".count", `${number(branches)} ${branches === 1 ? "branch" : "branches"}`);
}

function nodeDetail(run, path) {
  const source = DATA.shared[run.sources][path];
  const own = run.calls.filter(({ node }) => node === path);
  const calls = run.calls.filter(({ node }) => node === path || node.startsWith(`${path}.`));
  const templates = Object.entries(DATA.shared[run.templates]).filter(([name]) =>
    source?.split(/\s+/).includes(name) || own.some(({ template }) => template === name));
  const listing = (title, text) => h("div", h("h3", title), h("pre", { tabIndex: 0 }, text));
  const links = calls.map((call, index) => h("li",
    h("button", { data: { key: `node call ${index}` }, onclick: () => openCall(run, call) }, callPreview(call))));
  return [
    h("div.sources",
      source ? listing(`YAML of ${path}`, source) : h("p.empty", "This run was saved without its YAML and templates."),
      templates.map(([name, text]) => listing(name, text))),
    h("div", h("h3", plural(calls.length, "call")), h("ul.node-calls", links)),
  ];
}
