// Every model call, with its exact prompt and reply.

const EVERY_NODE = "every node";
const CALL_FILTERS = {
  All: () => true,
  Blind: (call) => call.blind,
  Problems: (call) => hasFailed(call) || call.cut,
};

const hasFailed = (call) => call.error != null && !call.cancelled;
const callName = (call) => call.node + call.branch.map((index) => `[${index}]`).join("");
const inputOf = ({ input }) => (typeof input === "string" ? input : input.map(({ content }) => content).join("\n"));

/** The last line of a prompt is what it asks, unless it only cues the reply, as "A:" does. */
function askedIn(call) {
  const lines = inputOf(call).trim().split("\n");
  return lines.findLast((line) => line.trim() && !/^.{0,20}:$/.test(line)) ?? "";
}

function openCall(run, call) {
  go({ ...place, call: run.calls.indexOf(call), sheet: false, fromClaim: !!document.activeElement.closest(".claim") });
}

function callPreview(call) {
  return h("span.preview", h("span.asking", askedIn(call).slice(0, 200)), h("span.replying", (call.error ?? call.reply ?? "").slice(0, 200)));
}

function callsSection(run) {
  const rows = run.calls.map(callRow);
  const none = h("p.empty", { hidden: true }, "No call fits.");
  const controls = h("div.controls");
  const wayBack = h("button.link.way-back", { onclick: back });
  let wanted;
  const [kinds, showKinds] = segments(Object.keys(CALL_FILTERS), (kind) => narrow({ kind }));

  function narrow(changes) {
    wanted = { ...wanted, ...changes };
    const fits = matcher(wanted.search);
    const found = run.calls.map((call) => [EVERY_NODE, call.node].includes(wanted.node) &&
      fits(`${call.node} ${inputOf(call)} ${call.error ?? call.reply ?? ""}`));
    const passing = (kind) => run.calls.map((call, index) => found[index] && CALL_FILTERS[kind](call));
    passing(wanted.kind).forEach((passes, index) => (rows[index].hidden = !passes));
    showKinds(wanted.kind, (kind) => passing(kind).filter(Boolean).length);
    none.hidden = rows.some((row) => !row.hidden);
  }

  function showAll() {
    const nodes = [EVERY_NODE, ...new Set(run.calls.map((call) => call.node))];
    fill(controls, select("Node", nodes, EVERY_NODE, (node) => narrow({ node })), kinds,
      searchBox("Search calls", "", (search) => narrow({ search })));
    narrow({ node: EVERY_NODE, kind: "All", search: "" });
  }

  view.arrivals.push(() => {
    wayBack.remove();
    const row = rows[place.call];
    if (!row) return;
    if (row.hidden) showAll();
    row.open = true;
    complete(row, run.calls[place.call]);
    row.lastChild.prepend(fill(wayBack, place.fromClaim ? "← Back to the claim" : "← Back"));
    view.target = row.firstChild;
  });
  showAll();
  return section("Calls", null, controls, h("div.card.calls", rows, none));
}

function callRow(call, index) {
  const summary = h("summary",
    h("span.call-name", h("span.hint", `${index + 1} `), h("code", callName(call)),
      call.blind && badge("blind"),
      call.cached && badge("cached"),
      call.cut && badge("cut off"),
      hasFailed(call) && h("span.badge.failed", "failed")),
    callPreview(call),
    h("span.figure", `${number(call.prompt_tokens)} → ${plural(call.completion_tokens, "token")}`),
    h("span.figure", duration(call.end - call.start)));
  const row = h("details", { ontoggle: () => complete(row, call) }, summary);
  return row;
}

/** Prompts are long and many, so each is added when its row is first opened. */
function complete(row, call) {
  if (row.querySelector(".prompt")) return;
  row.append(callBody(call));
  // It opens at its own input, below the instruction and examples.
  const prompt = row.querySelector(".prompt");
  prompt.scrollTop = prompt.querySelector(".input")?.offsetTop - 60;
}

function callBody(call) {
  const part = (style, sent) => typeof sent === "string"
    ? h(`span.${style}`, sent)
    : sent.map(({ role, content }) => h(`div.${style}`, { data: { role } }, content));
  return h("div.call-body",
    h("div.pair",
      h("div", h("h3", "Prompt"),
        h("pre.prompt", { tabIndex: 0 }, part("prefix", DATA.shared[call.prefix]), part("input", call.input))),
      h("div", h("h3", call.error == null ? "Reply" : "Error"), h("pre.reply", call.error ?? call.reply))),
    facts("meta", [
      ["Model", call.model],
      ["Template", call.template],
      ["Started at", duration(call.start)],
      [call.cached ? "First took" : "At the server", duration(call.seconds)],
      ["Finish", call.finish],
    ]));
}
