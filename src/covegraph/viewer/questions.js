// Two variants side by side on one question of an eval.

/** Why going from one outcome to another is a loss, or else null. */
function loss(from, to, scoring) {
  if (!from || !to || from.error) return null;
  if (to.error) return "failed";
  const isScored = from.score != null && to.score != null;
  if (["labels", "spans"].includes(scoring)) {
    if (!isScored) return null;
  } else if (to.right.length < from.right.length) {
    return `${number(from.right.length - to.right.length)} fewer right`;
  }
  if (isScored && to.score !== from.score) return to.score < from.score ? "lower score" : null;
  const isLevel = isScored || to.right.length === from.right.length;
  return isLevel && to.wrong.length > from.wrong.length ? "more wrong" : null;
}

/** For each filter: whether it keeps a question, given the outcomes of the two variants. */
const QUESTION_FILTERS = {
  All: () => true,
  "Got worse": (first, second, scoring) => loss(first, second, scoring),
  "Got better": (first, second, scoring) => loss(second, first, scoring),
  Failed: (first, second) => first?.error || second?.error,
  Incomplete: (first, second) => first?.incomplete || second?.incomplete,
};

const answerText = (tree, tones = {}) => tree && h("div.text.answer", { dir: "auto" }, highlighted(tree, tones));

function questionCard(question, graphs, scoring) {
  const [first, second] = graphs.map((graph) => question.outcomes[graph]);
  const [worse, better] = [loss(first, second, scoring), loss(second, first, scoring)];
  const { answer: text, labelled_spans: labelled } = question.outcomes.draft ?? {};
  const sides = graphs.map((graph) => outcomeView(graph, question.outcomes[graph] ?? {}, labelled && text));
  return h("article.card.question",
    h("div.question-head", h("h3", { dir: "auto" }, question.query || question.id),
      h("span.marks", worse && h("span.badge.inconsistent", `▼ ${worse}`),
        better && h("span.badge.consistent", worse ? "▲ but a higher score" : "▲ better")),
      question.gold.length > 0 && h("p.hint", `Expected: ${question.gold.join(" · ")}`)),
    h("div.sides",
      labelled && h("div.outcome.labels",
        h("div.outcome-head", h("strong", "Labelled as wrong"), !labelled.length && h("span.hint", "nothing")),
        answerText(text, { labelled })),
      // On labelled text the draft flags nothing, so the labels take its place.
      labelled && graphs[0] === "draft" ? sides.slice(1) : sides));
}

/** With `text`, which is labelled, it shows what was flagged there in place of the answer. */
function outcomeView(graph, outcome, text) {
  const { answer, error, incomplete, run, right = [], wrong = [], flagged_spans: flagged } = outcome;
  const items = (texts, verdict, word) => texts.map((each) =>
    h(`li.${verdict}`, h("span", { role: "img", ariaLabel: word, title: word }, SIGNS[verdict]), each));
  const showsFlags = text && flagged;
  return h("div.outcome",
    h("div.outcome-head", h("code", graph),
      showsFlags && h("span.hint", flagged.length ? "flagged these" : "flagged nothing"),
      outcome.score != null && h("span.hint", `score ${score(outcome.score)}`),
      incomplete && badge("incomplete"),
      run != null && opener("button.link", run, "Open run")),
    error && notice("failed", "Failed", [error]),
    showsFlags ? answerText(text, { flagged }) : outcome.empty ? h("p.answer.nothing", DATA.nothing) : answerText(answer),
    h("ul.items", !showsFlags && items(right, "consistent", "right"), items(wrong, "inconsistent", "wrong")));
}
