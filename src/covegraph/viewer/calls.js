// Every model call, with its exact prompt and reply.

const callName = (call) => call.node + call.branch.map((index) => `[${index}]`).join("");
const partsOf = (call) => call.prompt.map((index) => DATA.parts[index]);

/** Where a prompt's own input starts, after its instruction and examples. */
function inputStart(parts) {
  if (parts[0]?.[0]) return parts.length - 1; // the last chat turn
  // In raw text, the input opens with the same word as each example, such as "Q:".
  const openings = parts.map(([, text]) => text.match(/\S+/)?.[0]);
  const repeated = openings.find((word, index) => openings.includes(word, index + 1));
  return repeated ? openings.lastIndexOf(repeated) : Math.min(1, parts.length - 1);
}

function inputOf(call) {
  const parts = partsOf(call);
  return (call.input ??= parts.slice(inputStart(parts)).map(([, text]) => text).join(""));
}

/** The list of calls, and a function that opens one of them. */
function callList(calls) {
  const rows = new Map(calls.map((call) => [call, callRow(call)]));
  function openCall(call) {
    const row = rows.get(call);
    row.open = true;
    complete(row, call);
    row.firstChild.focus({ preventScroll: true });
    row.scrollIntoView({ block: "start" });
  }
  return [h("div.card.calls", [...rows.values()]), openCall];
}

function callRow(call) {
  const summary = h("summary",
    h("span.call-name", h("code", callName(call)),
      call.blind && h("span.badge.blind", "blind"),
      call.cached && h("span.badge", "cached"),
      call.finish === "length" && h("span.badge.partial", "cut off"),
      call.error != null && h("span.badge.inconsistent", "failed")),
    h("span.preview", (call.error ?? call.reply ?? "").slice(0, 200)),
    h("span.figure", `${number(call.prompt_tokens)} → ${plural(call.completion_tokens, "token")}`),
    h("span.figure", duration(call.end - call.start)));
  const row = h("details", { ontoggle: () => complete(row, call) }, summary);
  return row;
}

/** Prompts are long and many, so each is added when its row is first opened. */
function complete(row, call) {
  if (row.querySelector(".prompt")) return;
  row.append(callBody(call));
  const prompt = row.querySelector(".prompt");
  prompt.scrollTop = prompt.scrollHeight;
}

function callBody(call) {
  const parts = partsOf(call);
  const start = inputStart(parts);
  const prompt = parts.map(([role, text], index) => {
    const part = h(`${role ? "div" : "span"}.${index < start ? "shared" : "input"}`, text);
    if (role) part.dataset.role = role;
    return part;
  });
  return h("div.call-body",
    h("div.pair",
      h("div", h("h3", "Prompt"), h("pre.prompt", { tabIndex: 0 }, prompt)),
      h("div", h("h3", call.error == null ? "Reply" : "Error"),
        h("pre.reply", call.error ?? call.reply))),
    facts("meta", [
      ["Model", call.model],
      ["Started at", duration(call.start)],
      [call.cached ? "First took" : "At the server", duration(call.seconds)],
      ["Finish", call.finish],
    ]));
}
