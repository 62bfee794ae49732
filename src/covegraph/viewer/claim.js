// One claim: its statement, its findings in order, and the decision.

function claimBody(claim, linkTo) {
  const steps = claim.findings.map((finding) => {
    const [title, ...content] = FINDINGS[finding.kind](finding, claim);
    return h(`li.finding.of-${finding.kind}`,
      h("div.finding-head", h("span", title), finding.trusted === false && term("not trusted"), finding.calls.map(linkTo)),
      content);
  });
  const signals = Object.entries(claim.signals ?? {}).filter(([name]) => name !== "1");
  return [
    h("div.claim-body",
      h("p.statement", { dir: "auto" }, claim.statement),
      steps.length ? h("ol.findings", steps) : h("p.empty", "Nothing was found about it."),
      claim.calls.length > 0 && h("p.other-calls", "Its other calls:", claim.calls.map(linkTo)),
      signals.length > 0 && h("details.signals", h("summary", term("signals", "Signals")),
        facts("meta", signals.map(([name, value]) => [h("code", name), value.toFixed(2)])))),
    h(`div.decision.${claim.label}`,
      h("p", claim.decision), claim.note && h("p.hint", claim.note),
      claim.confidence != null && h("p.confidence",
        h("span.meter", h("span", { style: `width:${claim.confidence * 100}%` })),
        term("confidence", "Confidence"), ` ${percent(claim.confidence)}`)),
  ];
}

const said = (text) => h("p.said", { dir: "auto" }, text);

const chances = ({ support, conflict }) => support != null &&
  h("span.hint", term("support"), ` ${percent(support)} · `, term("conflict"), ` ${percent(conflict)}`);

/** For each kind of finding: its title, and then its content. */
const FINDINGS = {
  answer: ({ question, text, sureness, blind }) => [
    question == null ? "Another sample" : blind ? ["Asked ", term("blind")] : "Asked",
    question && h("p.question-asked", { dir: "auto" }, question),
    text ? said([h("strong", text), sureness != null && h("span.hint", term("sureness"), ` ${percent(sureness)}`)])
      : h("p.empty", "There was no usable answer."),
  ],
  passage: ({ source, text, deciding }) => [
    [deciding ? "Cited: " : "Read: ", h("cite", source)],
    h(`blockquote${deciding ? ".cited" : ""}`, { dir: "auto" }, highlighted([0, text], deciding ?? {})),
  ],
  judgement: (finding) => [
    ["The ", term("judge"), finding.read && ` read finding${finding.read.length > 1 ? "s" : ""} ${finding.read.map((at) => at + 1).join(", ")}`],
    said([h("strong", finding.text), chances(finding)]),
  ],
  edit: (finding) => [finding.used ? "Edit, now in the answer" : "Edit, not used", said([h("span", finding.text), chances(finding)])],
  failure: ({ question, text }) => ["Failed", question && h("p.question-asked", question), said(text)],
};
