// The view of one run. A result by itself, or a row of a batch, has no graph or calls.

function runView(run) {
  const calls = run.calls ?? [];
  const linkTo = (index) => h("button.link", {
    data: { key: `call ${index}` },
    title: callName(calls[index]),
    onclick({ target }) {
      target.focus(); // Safari does not, and Back is to return here
      openCall(run, calls[index]);
    },
  }, `Call ${index + 1}`);
  const total = (key) => number(run.calls ? sum(calls, (call) => call[key]) : run.usage[key]);
  const isCounted = run.calls || run.usage;
  const eyebrow = [run.eyebrow ?? `Run · ${date(run.created)}`, run.model].filter(Boolean).join(" · ");
  return [
    heading(eyebrow, run.query || run.file || "A check of text", [
      ["Draft", badge(run.standing)],
      ["File", run.query && run.file],
      ["Graph", run.graph],
      [term("task", "Task"), run.task],
      ["Calls", isCounted && number(run.calls?.length ?? run.usage.calls)],
      [term("tokens", "Tokens"), isCounted && `${total("prompt_tokens")} → ${total("completion_tokens")}`],
      ["Time", run.seconds != null && duration(run.seconds)],
    ]),
    run.error != null && notice("failed", "This run failed", [run.error]),
    (run.problems?.length > 0 || run.status === "incomplete") &&
      notice("incomplete", "This run is incomplete", run.problems ?? [TERMS.incomplete]),
    answerSection(run, linkTo),
    run.drawing != null && graphSection(run),
    calls.length > 0 && [timelineSection(run, (call) => openCall(run, call)), callsSection(run)],
  ];
}
