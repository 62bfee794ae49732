// The view of one run.

function runView(run) {
  const { result, calls } = run;
  const [list, openCall] = callList(calls);
  const [sent, received] = ["prompt_tokens", "completion_tokens"].map((key) =>
    number(sum(calls, (call) => call[key])));
  const settings = Object.entries(run.settings).map(([name, value]) =>
    [name, typeof value === "string" ? value : JSON.stringify(value)]);
  return [
    heading(`Run · ${date(run.created)}`, run.query || "A check of existing text", [
      ["Graph", run.graph],
      ["Task", result?.task],
      ["Model", run.model],
      ["Status", result?.status ?? "failed"],
      ["Calls", number(calls.length)],
      ["Tokens", `${sent} → ${received}`],
      ["Time", duration(run.seconds)],
    ]),
    run.error != null && notice("inconsistent", "This run failed", [run.error]),
    run.problems.length > 0 && notice("partial", "This run is incomplete", run.problems),
    answerSection(run, openCall),
    section("Graph", h("span.hint", "The path taken is drawn bold. A dashed box cannot see the draft."),
      h("div.card", graphDrawing(run), settings.length > 0 && facts("meta.settings", settings))),
    calls.length > 0 && [timelineSection(run, openCall), section("Calls", null, list)],
  ];
}

function graphDrawing(run) {
  const frame = h("div.drawing", { tabIndex: 0 });
  frame.innerHTML = DATA.drawings[run.drawing]; // the only markup; drawing.py escaped its names
  const svg = frame.querySelector("svg");
  svg.style.minWidth = `${svg.getAttribute("width") * 0.75}px`;
  for (const edge of svg.querySelectorAll(".edge")) {
    edge.classList.toggle("taken", run.taken.includes(edge.dataset.edge));
  }
  for (const node of svg.querySelectorAll(".node")) {
    const [visits, branches] = [run.visits, run.branches].map((counts) => counts[node.dataset.node]);
    node.classList.toggle("taken", visits > 0);
    const count = node.querySelector(".count");
    if (branches >= 0) count.textContent = `${number(branches)} ${branches === 1 ? "branch" : "branches"}`;
    else if (visits > 1) count.textContent = `×${number(visits)}`;
  }
  return frame;
}
