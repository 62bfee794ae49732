// The view of an eval: scores, then two variants side by side on each question.

const FILTERS = {
  All: () => true,
  "Got worse": (change) => change < 0,
  "Got better": (change) => change > 0,
};

function evalView(report) {
  return [
    heading(`Eval · ${date(report.created)}`, report.data, [
      ["Model", report.model],
      ["Questions", number(report.questions.length)],
      ["Scoring", report.scoring],
    ]),
    scoresSection(report),
    questionsSection(report),
  ];
}

const score = (value) => value?.toFixed(2) ?? "–";
const amount = (value) => value?.toLocaleString("en", { maximumFractionDigits: 2 }) ?? "–";

function scoresSection({ summaries, headline, notes }) {
  const all = new Set([headline, ...summaries.flatMap(({ metrics }) => Object.keys(metrics))]);
  const estimated = (name) => name === headline || summaries.some(({ intervals }) => intervals[name]);
  const [main, other] = [[...all].filter(estimated), [...all].filter((name) => !estimated(name))];
  const rarities = [...new Set(summaries.flatMap((summary) => Object.keys(summary.by_rarity)))];

  function estimate({ metrics, intervals, gains }, name) {
    const signed = (value) => (value > 0 ? "+" : "") + value.toFixed(2);
    return h(name === headline ? "td.headline" : "td", score(metrics[name]),
      intervals[name] && h("small", intervals[name].map(score).join(" – ")),
      name === headline && gains[name] && h("small", `gain ${gains[name].map(signed).join(" to ")}`));
  }
  const more = (title, columns, value) => columns.length > 0 && h("details", h("summary", title),
    table(summaries, columns, (summary, column) => h("td", value(summary, column))));

  return section("Scores", h("span.hint", "Ranges are 95% intervals. Gain is over the draft."),
    h("div.card.scores", table(summaries, main, estimate),
      more("Costs and counts", other, (summary, name) => amount(summary.metrics[name])),
      more(`By rarity: ${headline}`, rarities, (summary, rarity) => score(summary.by_rarity[rarity]?.[headline]))),
    notes.map((note) => h("p.hint.note", note)));
}

function table(summaries, columns, cell) {
  const header = ["graph", ...columns].map((name) => h("th", { scope: "col" }, name.replaceAll("_", " ")));
  const rows = summaries.map((summary) => h("tr",
    h("th", { scope: "row" }, summary.graph, summary.role === "control" && h("span.badge", "control")),
    columns.map((column) => cell(summary, column))));
  return h("div.table", { tabIndex: 0 }, h("table", h("thead", h("tr", header)), h("tbody", rows)));
}

/** How much better the second outcome is. Failing a question is worse than any answer. */
function changeBetween(first, second) {
  const [a, b] = [first, second].map((outcome) => (outcome?.error ? -1 : outcome?.score));
  return a == null || b == null ? 0 : b - a;
}

function questionsSection({ summaries, questions }) {
  const graphs = summaries.map((summary) => summary.graph);
  const lastGraph = summaries.findLast((summary) => summary.role === "graph")?.graph;
  const [leftField, left] = select("Compare", graphs, graphs[0], update);
  const [rightField, right] = select("with", graphs, lastGraph ?? graphs[0], update);
  const search = h("input", { type: "search", placeholder: "Search questions", ariaLabel: "Search questions", oninput: update });
  const filters = h("div.segments", { role: "group", ariaLabel: "Filter" });
  const buttons = Object.keys(FILTERS).map((name) => h("button", { value: name, onclick: () => choose(name) }));
  const list = h("div.questions");
  let filter = "All";

  function choose(name) {
    filter = name;
    update();
  }

  function update() {
    const change = ({ outcomes }) => changeBetween(outcomes[left.value], outcomes[right.value]);
    const found = questions.filter(({ query }) => query.toLowerCase().includes(search.value.toLowerCase()));
    const passing = (name) => found.filter((question) => FILTERS[name](change(question)));
    for (const button of buttons) {
      fill(button, button.value, " ", h("small", number(passing(button.value).length)));
      button.ariaPressed = String(button.value === filter);
    }
    const cards = passing(filter).map((question) => questionCard(question, [left.value, right.value], change(question)));
    fill(list, cards.length ? cards : h("p.empty", "No question fits."));
  }

  update();
  return section("Questions", null, h("div.controls", leftField, rightField, fill(filters, buttons), search), list);
}

function questionCard(question, graphs, change) {
  const trend = change < 0 ? h("span.badge.inconsistent", "▼ worse") : change > 0 && h("span.badge.consistent", "▲ better");
  return h("article.card.question",
    h("div.question-head", h("h3", { dir: "auto" }, question.query || question.id), trend,
      question.gold.length > 0 && h("p.hint", `Expected: ${question.gold.join(" · ")}`)),
    h("div.sides", graphs.map((graph) => outcomeView(graph, question.outcomes[graph] ?? {}))));
}

function outcomeView(graph, { answer, error, run, right = [], wrong = [], score: value }) {
  const items = (texts, verdict, word) => texts.map((text) =>
    h(`li.${verdict}`, h("span", { role: "img", ariaLabel: word, title: word }, VERDICTS[verdict]), text));
  return h("div.outcome",
    h("div.outcome-head", h("code", graph), h("span.hint", `score ${score(value)}`),
      run && h("button.link", { onclick: () => openRun(run) }, "Open run")),
    error && notice("inconsistent", "Failed", [error]),
    answer != null && h("p.answer", { dir: "auto" }, answer),
    h("ul.items", items(right, "consistent", "right"), items(wrong, "inconsistent", "wrong")));
}

function openRun(run) {
  const close = h("button.close", { onclick: () => dialog.close() }, "Close ", h("kbd", "Esc"));
  const dialog = h("dialog", { ariaLabel: "Run", onclose: () => dialog.remove() }, close, runView(run));
  document.body.append(dialog);
  dialog.showModal();
}
