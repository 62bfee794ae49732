// The view of an eval: which variant is better, the scores, and then each question.

function evalView(report) {
  const { summaries, questions, scoring, comparisons } = report;
  const graphs = summaries.map(({ graph }) => graph);
  const asked = summaries.filter(({ role }) => role === "graph").map(({ graph }) => graph);
  const [first, second] = asked.length > 1 ? asked : [graphs[0], asked[0] ?? graphs[0]];
  const wanted = () => ({ first, second, filter: "All", search: "", ...place.questions });

  const outcome = h("div.comparison");
  const reminder = h("p.hint.reminder");
  const controls = h("div.controls");
  const list = h("div.questions");
  const [filters, showFilters] = segments(Object.keys(QUESTION_FILTERS), (filter) => narrow({ filter }));

  function narrow(changes) {
    remember({ questions: { ...wanted(), ...changes }, shown: null });
    update();
  }

  function update() {
    const { first, second, filter, search } = wanted();
    const { better, text } = comparisons[first]?.[second] ?? {};
    fill(outcome, text && h(`p.notice.${better ? "asked" : "unverified"}`, text));
    fill(reminder, text);
    const fits = matcher(search);
    const found = questions.filter(({ query, id }) => fits(query || id));
    const passing = (name) => found.filter(({ outcomes }) => QUESTION_FILTERS[name](outcomes[first], outcomes[second], scoring));
    showFilters(filter, (name) => passing(name).length);
    fillPaged(list, passing(filter), (question) => questionCard(question, [first, second], scoring), "No question fits.");
  }

  function draw() {
    const { first, second, search } = wanted();
    fill(controls,
      select("Compare", graphs, first, (first) => narrow({ first })),
      select("with", graphs, second, (second) => narrow({ second })),
      filters, searchBox("Search questions", search, (search) => narrow({ search })));
    update();
  }

  function showQuestions(graph, filter) {
    const isShown = [wanted().first, wanted().second].includes(graph);
    remember({ questions: { ...wanted(), ...(isShown ? {} : { second: graph }), filter, search: "" } });
    draw();
    controls.parentElement.scrollIntoView();
  }

  view.arrivals.push(draw);
  return [
    heading(`Eval · ${date(report.created)}`, report.data, [
      ["Questions", number(questions.length)],
      ["Scoring", scoring],
      ["Model", report.model],
    ]),
    outcome,
    scoresSection(report, showQuestions),
    section("Questions", null, controls, reminder, list),
  ];
}
