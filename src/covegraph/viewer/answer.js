// The draft with its claims marked, the final answer, and the way from claim to claim.

const isProblem = ({ label }) => label !== "consistent" && label !== "asked";

function answerSection(run, linkTo) {
  if (!run.draft) return null;
  const start = ({ span }) => span?.[0] ?? Number.MAX_SAFE_INTEGER;
  const claims = run.claims.toSorted((a, b) => start(a) - start(b));
  const worstFirst = (some) => some.toSorted((a, b) => DATA.labels.indexOf(a.label) - DATA.labels.indexOf(b.label));
  const marks = new Map(claims.map((claim) => [claim, []]));
  const chosen = () => claims[place.claim] ?? worstFirst(claims)[0];
  const passing = () => claims.filter(({ label }) => !place.verdict || label === place.verdict);

  function mark(text, covering) {
    const own = worstFirst(covering.filter(Boolean));
    if (!own.length) return h("mark.unchecked", defined("unchecked"), text);
    // Where claims share words, each click goes on to the next of them.
    const onclick = () => choose(own[place.sheet ? (own.indexOf(chosen()) + 1) % own.length : 0]);
    const element = h(`mark.${own[0].label}`, { title: own.map(({ label }) => label).join(", "), onclick }, text);
    for (const claim of own) marks.get(claim).push(element);
    return element;
  }
  const spans = [...claims.filter(({ span }) => span).map((claim) => [...claim.span, claim]), ...run.unchecked];
  const draft = h("div.text.draft", { dir: "auto" }, marked(run.draft, spans, mark));

  const legend = h("p.caveat.grey", { hidden: !draft.querySelector(".unchecked") }, "Grey text is ", term("unchecked"), ".");
  const list = h("ul.claim-list");
  const title = h("h3");
  const verdict = h("span.verdict");
  const content = h("div.claim-content", { ariaLive: "polite" });
  const button = (label, text, onclick) => h("button.step", { ariaLabel: label, title: label, onclick }, text);
  const panel = h("div.card.claim",
    h("div.card-head", title, verdict,
      h("span.steps",
        claims.some(isProblem) && button("Next problem (N)", "Next problem", nextProblem),
        button("Previous claim (←)", "‹", () => step(-1)),
        button("Next claim (→)", "›", () => step(1)),
        h("button.step.dismiss", { ariaLabel: "Close", onclick: () => change({ sheet: false }) }, "✕"))),
    content);
  const filters = DATA.labels.filter((label) => run.verdicts?.[label]).map((label) =>
    h("button.filter", { value: label, onclick: () => filter(label) }, badge(label, run.verdicts[label])));

  function filter(label) {
    const isOn = place.verdict !== label;
    const first = isOn ? claims.find((claim) => claim.label === label) : chosen();
    change({ verdict: isOn ? label : null, claim: claims.indexOf(first) });
  }

  function step(by) {
    const some = passing();
    choose(some[some.indexOf(chosen()) + by]);
  }

  function nextProblem() {
    const shown = passing().filter(isProblem);
    const problems = shown.length ? shown : claims.filter(isProblem);
    choose(problems.find((claim) => claims.indexOf(claim) > claims.indexOf(chosen())) ?? problems[0]);
  }

  function choose(claim) {
    if (!claim) return;
    change({ claim: claims.indexOf(claim), sheet: true, verdict: claim.label === place.verdict ? claim.label : null });
    const own = marks.get(claim);
    for (const element of own.length ? [own.at(-1), own[0]] : [panel]) element.scrollIntoView({ block: "nearest" });
  }

  function change(changes) {
    remember(changes);
    update();
  }

  let listedFor; // the filter that the list was made for
  const entries = new Map();
  function updateFilter() {
    listedFor = place.verdict ?? null;
    const shown = new Set(passing().flatMap((claim) => marks.get(claim)));
    for (const element of draft.querySelectorAll("mark")) element.classList.toggle("dim", !!listedFor && !shown.has(element));
    for (const each of filters) each.ariaPressed = String(each.value === listedFor);
    entries.clear();
    for (const claim of listedFor ? passing() : claims.filter((each) => !marks.get(each).length)) {
      entries.set(claim, h("button", { onclick: () => choose(claim) }, h(`span.sign.${claim.label}`, SIGNS[claim.label]), claim.statement));
    }
    fill(list, [...entries.values()].map((entry) => h("li", entry)));
    list.ariaLabel = listedFor ? `Claims that are ${listedFor}` : "Claims with no place in the draft";
  }

  function update() {
    const claim = chosen();
    if (listedFor !== (place.verdict ?? null)) updateFilter();
    for (const element of draft.querySelectorAll(".chosen")) element.classList.remove("chosen");
    for (const element of marks.get(claim)) element.classList.add("chosen");
    for (const [listed, entry] of entries) entry.ariaCurrent = String(listed === claim);
    fill(title, `Claim ${number(claims.indexOf(claim) + 1)} of ${number(claims.length)}`);
    fill(verdict, badge(claim.label));
    fill(content, claimBody(claim, linkTo));
    panel.classList.toggle("sheet", !!place.sheet);
    scrollWithin(draft, marks.get(claim)[0]);
    scrollWithin(list, entries.get(claim));
  }

  if (claims.length) {
    view.arrivals.push(update);
    Object.assign(view.keys, { ArrowLeft: () => step(-1), ArrowRight: () => step(1), n: nextProblem });
  }
  const hint = claims.length > 1 && h("span.hint", "Choose a claim, or press ", h("kbd", "←"), h("kbd", "→"));
  return section("Answer",
    filters.length > 0 && h("div.tally", { role: "group", ariaLabel: "Filter claims" }, h("span.hint", "Show only"), filters),
    h(`div.answer-layout${claims.length ? "" : ".no-claims"}`,
      h("div.texts", h("div.card", h("div.card-head", h("h3", "Draft"), hint), draft, legend, list), finalCard(run)),
      claims.length > 0 && panel));
}

/** Scroll a box, and not the page, to one of its parts. */
function scrollWithin(box, part) {
  if (!part) return;
  const [outer, inner] = [box, part].map((element) => element.getBoundingClientRect());
  if (inner.top < outer.top || inner.bottom > outer.bottom) box.scrollTop += inner.top - outer.top - outer.height / 3;
}

function finalCard(run) {
  const card = (control, body) => h("div.card", h("div.card-head", h("h3", "Final answer"), control),
    body, !run.empty && run.caveat && h("p.caveat", run.caveat));
  if (!run.status) return card(null, h("p.text.empty", "The run ended before there was an answer."));
  if (run.empty) return card(null, h("p.text.final.nothing", DATA.nothing));
  if (!run.answer) return card(h("span.hint.same", "Same as the draft"), null);

  const diff = () => marked(run.diff, run.changes, (text, [kind]) => h(kind === "added" ? "ins" : "del", text));
  const body = h("div.text.final", { dir: "auto" }, diff());
  const onchange = ({ target }) => fill(body, target.checked ? diff() : marked(run.answer, []));
  return card(h("label.hint", h("input", { ...UNREMEMBERED, type: "checkbox", checked: true, onchange }), "Show changes"), body);
}
