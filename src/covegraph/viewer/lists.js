// The views that list other records: the rows of a batch, and the index of what is saved.

function batchView({ name, standings, rows: records }) {
  const total = sum(Object.values(standings), (count) => count);
  const rows = records.map((record) => {
    const run = DATA.records[record];
    const title = run.query || run.preview;
    return { ...run, record, title, group: run.standing, lead: badge(run.standing), aside: run.eyebrow, detail: run.query && run.preview };
  });
  const groups = DATA.standings.filter((standing) => standings[standing]);
  const hint = rows.length < total ? `The worst ${number(rows.length)} of ${number(total)}.` : "Worst first.";
  return [
    heading("Batch", name, [
      ["Rows", number(total)],
      ["Drafts", h("span.marks", groups.map((standing) => badge(standing, standings[standing])))],
      ["Graph", rows[0].graph],
      ["Model", rows[0].model],
    ]),
    section("Rows", h("span.hint", hint), rowList(rows, groups, "Search rows")),
  ];
}

function indexView({ search, rows: entries }) {
  const rows = entries.map((entry) => ({
    ...entry,
    group: `${entry.kind}s`,
    lead: h("span.badge", entry.kind),
    aside: date(entry.saved),
    detail: [entry.graph, entry.status !== "complete" && entry.status, entry.record == null && `open it with: cove view ${entry.id}`]
      .filter(Boolean).join(" · "),
  }));
  return [
    heading("Index", search ? `Saved with “${search}”` : "Saved runs and evals", []),
    section("Runs", h("span.hint", "Newest first."), rowList(rows, ["runs", "evals"], "Search runs")),
  ];
}

function rowList(rows, groups, searchLabel) {
  const list = h("div.card.rows");
  const [filters, showFilters] = segments(["all", ...groups], (group) => narrow({ group }));

  function narrow(changes) {
    remember({ ...changes, shown: null });
    update();
  }

  function update() {
    const fits = matcher(place.search ?? "");
    const found = rows.filter(({ title, detail }) => fits(`${title} ${detail}`));
    const passing = (name) => found.filter(({ group }) => name === "all" || group === name);
    showFilters(place.group ?? "all", (name) => passing(name).length);
    fillPaged(list, passing(place.group ?? "all"), listRow, "Nothing fits.");
  }

  view.arrivals.push(update);
  return [h("div.controls", filters, searchBox(searchLabel, place.search ?? "", (search) => narrow({ search }))), list];
}

function listRow({ record, lead, title, detail, verdicts, aside }) {
  const content = [
    h("span.lead", lead),
    h("span.about", h("span.row-title", { dir: "auto" }, title), h("span.hint", detail)),
    h("span.marks", verdictBadges(verdicts)),
    h("span.figure", aside),
  ];
  return h("div", record == null ? h("div.row", content) : opener("button.row", record, content));
}
