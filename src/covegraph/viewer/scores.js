// An eval's scores: the few that matter most, and then all the others.

const MAIN_METRICS = {
  list: ["right_kept", "wrong_removed", "right", "wrong"],
  qa: ["precision", "recall", "right_kept", "wrong_removed"],
  facts: ["facts", "right_kept", "wrong_removed"],
  labels: ["auc_roc", "true_standing", "false_flagged"],
  spans: ["precision", "recall", "balanced_accuracy", "auc_roc"],
};

const score = (value) => value?.toFixed(2) ?? "–";
const breakable = (graph) => graph.split(/(?<=[:=/])/).map((part) => [part, h("wbr")]);
const amount = (value) => value?.toLocaleString("en", { maximumFractionDigits: 2 }) ?? "–";

/** `showQuestions` leads to those of a graph that pass a filter. */
function scoresSection(report, showQuestions) {
  const { summaries, headline, scoring, notes } = report;
  const known = new Set(summaries.flatMap(({ metrics }) => Object.keys(metrics)));
  const main = [headline, ...MAIN_METRICS[scoring].filter((name) => known.has(name))];
  const rarities = [...new Set(summaries.flatMap((summary) => Object.keys(summary.by_rarity)))];

  function name({ graph, role, metrics }, index) {
    const lost = ["Failed", "Incomplete"].map((filter) => {
      const kind = filter.toLowerCase();
      return metrics[kind] > 0 && h("button.filter", { onclick: () => showQuestions(graph, filter) }, badge(kind, metrics[kind]));
    });
    return [h("i.key", { style: `background:${colourOf(index)}` }), breakable(graph), h("span.marks", role === "control" && badge("control"), lost)];
  }
  function estimate({ metrics, intervals, gains }, metric, write) {
    const signed = (value) => (value > 0 ? "+" : "") + value.toFixed(2);
    return h(metric === headline ? "td.headline" : "td", write(metrics[metric]),
      intervals[metric] && h("small", intervals[metric].map(score).join(" – ")),
      metric === headline && gains[metric] && h("small", term("gain"), ` ${gains[metric].map(signed).join(" to ")}`));
  }
  const graphs = summaries.map(({ graph }) => graph);
  const more = (title, rows, cell) => rows.length > 0 && h("details.card.scores", h("summary", title),
    table(["", ...graphs.map(breakable)], rows.map((row) => [term(row), summaries.map((summary) => cell(summary, row))])));

  return section("Scores", h("span.hint", "Ranges are ", term("interval", "95% intervals"), "."),
    h("div.scores-layout",
      h("div.card.scores",
        table(["graph", ...main.map((metric) => term(metric))],
          summaries.map((summary, index) => [name(summary, index), main.map((metric) => estimate(summary, metric, score))]))),
      tradeOffPlot(report)),
    more("Other scores, costs and counts", [...known].filter((metric) => !main.includes(metric)),
      (summary, metric) => estimate(summary, metric, amount)),
    more(`By rarity: ${headline}`, rarities, (summary, rarity) => h("td", score(summary.by_rarity[rarity]?.[headline]))),
    notes.map((note) => h("p.hint.note", note)));
}

function table(columns, rows) {
  return h("div.table", { tabIndex: 0 }, h("table",
    h("thead", h("tr", columns.map((column) => h("th", { scope: "col" }, column)))),
    h("tbody", rows.map(([name, cells]) => h("tr", h("th", { scope: "row" }, name), cells)))));
}
