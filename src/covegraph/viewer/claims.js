// The draft with its claims marked, the final answer as a diff, and the chosen claim.

// Worst first: where claims overlap, the worst one colours the text.
const VERDICTS = { inconsistent: "✕", partial: "≈", unverified: "?", consistent: "✓", asked: "•" };
const verdictOf = (claim) => claim.verdict ?? "asked";
const verdictLabel = (verdict) => `${VERDICTS[verdict]} ${verdict}`;

function answerSection(run, openCall) {
  const claims = run.result?.claims ?? [];
  const draft = run.result?.draft ?? run.draft;
  if (draft == null) return null;

  const detail = h("div.card.claim", { ariaLive: "polite" });
  const marks = claims.map(() => []);
  const badges = claims.map((claim, index) =>
    h(`button.badge.${verdictOf(claim)}`, {
      tabIndex: -1,
      ariaPressed: "false",
      ariaLabel: `${verdictOf(claim)}: ${claim.text}`,
      onclick: () => choose(index),
      onkeydown: (event) => move(event, index),
    }, verdictLabel(verdictOf(claim))));
  const place = (index) => claims[index].span?.[1] ?? Number.MAX_SAFE_INTEGER;
  const order = [...claims.keys()].sort((a, b) => place(a) - place(b));
  let chosen = null;

  function highlight(index, on) {
    Object.assign(badges[index], { tabIndex: on ? 0 : -1, ariaPressed: String(on) });
    for (const mark of marks[index]) mark.classList.toggle("chosen", on);
  }

  function choose(index) {
    if (chosen !== null) highlight(chosen, false);
    highlight((chosen = index), true);
    const position = `Claim ${order.indexOf(index) + 1} of ${claims.length}`;
    fill(detail, claimDetail(claims[index], position, run.calls, openCall));
  }

  function move(event, index) {
    const at = order.indexOf(index);
    const steps = { ArrowLeft: at - 1, ArrowUp: at - 1, ArrowRight: at + 1, ArrowDown: at + 1 };
    const target = order[{ ...steps, Home: 0, End: order.length - 1 }[event.key]];
    if (target === undefined) return;
    event.preventDefault();
    choose(target);
    badges[target].focus();
  }

  const unchecked = run.result?.unchecked ?? [];
  const text = pieces(draft, claims, unchecked).map((piece) => {
    const worst = Object.keys(VERDICTS)
      .map((verdict) => piece.claims.find((index) => verdictOf(claims[index]) === verdict))
      .find((index) => index !== undefined);
    let element = piece.text;
    if (worst !== undefined) {
      element = h(`mark.${verdictOf(claims[worst])}`, { onclick: () => choose(worst) }, piece.text);
      for (const index of piece.claims) marks[index].push(element);
    } else if (piece.unchecked) {
      element = h("mark.unchecked", piece.text);
    }
    const label = piece.endsUnchecked && h("span.badge.unchecked", "unchecked");
    return [element, piece.ending.map((index) => badges[index]), label];
  });

  const draftText = h("div.text.draft", { dir: "auto" }, text);
  const unplaced = order.filter((index) => !draftText.contains(badges[index]));
  const hint = claims.length > 1 && h("span.hint", "Choose a claim, or use ", h("kbd", "←"), h("kbd", "→"));
  const draftCard = h("div.card", h("div.card-head", h("h3", "Draft"), hint), draftText,
    unplaced.length > 0 && h("ul.unplaced", { ariaLabel: "Claims with no place in the draft" },
      unplaced.map((index) => h("li", claims[index].text, badges[index]))));

  if (claims.length) choose(order.find((index) => claims[index].verdict === "inconsistent") ?? order[0]);
  return section("Answer", tally(claims),
    h("div.pair", draftCard, finalCard(run)), claims.length > 0 && detail);
}

/** Cut the draft wherever a span starts or ends. Spans count code points, as Python does. */
function pieces(draft, claims, unchecked) {
  const characters = Array.from(draft);
  const cuts = new Map();
  const cut = (at) => cuts.get(at) ?? cuts.set(at, { starting: [], ending: [], unchecked: 0 }).get(at);
  cut(characters.length);
  claims.forEach(({ span }, index) => {
    if (!span) return;
    cut(span[0]).starting.push(index);
    cut(span[1]).ending.push(index);
  });
  for (const [start, end] of unchecked) {
    cut(start).unchecked += 1;
    cut(end).unchecked -= 1;
  }

  const open = new Set();
  let from = 0;
  let depth = 0;
  return [...cuts].sort(([a], [b]) => a - b).map(([to, here]) => {
    const piece = {
      text: characters.slice(from, to).join(""),
      claims: [...open],
      ending: here.ending,
      unchecked: depth > 0,
      endsUnchecked: here.unchecked < 0,
    };
    for (const index of here.starting) open.add(index);
    for (const index of here.ending) open.delete(index);
    depth += here.unchecked;
    from = to;
    return piece;
  });
}

function tally(claims) {
  return h("div.tally", Object.keys(VERDICTS).map((verdict) => {
    const count = claims.filter((claim) => verdictOf(claim) === verdict).length;
    return count > 0 && h(`span.badge.${verdict}`, `${VERDICTS[verdict]} ${number(count)} ${verdict}`);
  }));
}

function finalCard(run) {
  const tags = { kept: "span", removed: "del", added: "ins" };
  const diff = () => run.changes.map(([kind, text]) =>
    text.startsWith(" ") ? [" ", h(tags[kind], text.slice(1))] : h(tags[kind], text));
  const body = h("div.text.final", { dir: "auto" },
    run.result ? diff() : h("p.empty", "The run ended before there was an answer."));
  const toggle = h("input", {
    type: "checkbox",
    checked: true,
    onchange: () => fill(body, toggle.checked ? diff() : run.result.answer),
  });
  const control = run.changes.some(([kind]) => kind !== "kept")
    ? h("label.hint", toggle, "Show changes")
    : run.result && h("span.hint", "Same as the draft");
  return h("div.card", h("div.card-head", h("h3", "Final answer"), control), body);
}

function claimDetail(claim, position, calls, openCall) {
  const verdict = verdictOf(claim);
  const asked = calls.filter((call) => claim.question && inputOf(call).includes(claim.question));
  const confidence = claim.confidence != null && h("span.confidence",
    h("span.meter", h(`span.${verdict}`, { style: `width:${claim.confidence * 100}%` })),
    `${Math.round(claim.confidence * 100)}% that it is true`);
  const citations = claim.citations.map(({ source, text }) => h("blockquote", text, h("cite", source)));
  const links = asked.map((call) => h("button.link", { onclick: () => openCall(call) }, callName(call)));
  return [
    h("div.card-head", h("h3", position), h(`span.badge.${verdict}`, verdictLabel(verdict))),
    h("p.claim-text", { dir: "auto" }, claim.statement || claim.text),
    facts("findings", [
      ["Question", claim.question],
      ["The draft says", claim.value],
      [asked.length && !asked.some((call) => call.blind) ? "Answer" : "Blind answer", claim.answer],
      ["Corrected to", claim.correction],
      ["Confidence", confidence],
    ]),
    facts("support", [
      ["Note", claim.note],
      ["Evidence", citations.length > 0 && citations],
      ["Calls", links.length > 0 && links],
    ]),
  ];
}
