// Calls against time, one track to a node. Calls that overlap are stacked.

const TRACK_HEIGHT = 150; // pixels; lanes get thinner to fit

function timelineSection(run, openCall) {
  const total = run.calls.reduce((latest, call) => Math.max(latest, call.end), run.seconds) || 1;
  const tracks = [...Map.groupBy(run.calls, (call) => call.node)].map(([node, calls]) =>
    h("div.track", h("code", node), track(calls, total, openCall)));
  const ticks = [0, 1, 2, 3, 4].map((quarter) => h("span", quarter ? duration((total * quarter) / 4) : "0"));
  const legend = h("div.legend",
    h("span", h("i.swatch"), "call"),
    h("span", h("i.swatch.blind"), term("blind", "blind call")),
    h("span", h("i.swatch.waiting"), term("waiting")),
    `up to ${number(lanes(run.calls).count)} at once`);
  return section("Timeline", legend,
    h("div.card.timeline", tracks, h("div.track", h("span"), h("div.axis", ticks))));
}

/** Give each call, in order of starting, the first lane that is free. */
function lanes(calls) {
  const ends = [];
  const of = calls.map((call) => {
    const free = ends.findIndex((end) => end <= call.start);
    const lane = free < 0 ? ends.length : free;
    ends[lane] = call.end;
    return lane;
  });
  return { of, count: ends.length };
}

function track(calls, total, openCall) {
  const { of, count } = lanes(calls);
  const pitch = Math.min(13, TRACK_HEIGHT / count);
  const bars = calls.map((call, index) => {
    const elapsed = call.end - call.start;
    const waited = call.seconds && elapsed ? Math.max(0, 1 - call.seconds / elapsed) : 0;
    const tone = hasFailed(call) ? ".failed" : call.cancelled ? ".unchecked" : call.blind ? ".blind" : "";
    return h(`div.span${tone}`, {
      title: `${callName(call)}: ${duration(elapsed)}`,
      onclick: () => openCall(call),
      style: `left:${(call.start / total) * 100}%; width:${(elapsed / total) * 100}%;
        top:${of[index] * pitch}px; height:${Math.max(1, pitch * 0.75)}px; --waited:${waited * 100}%`,
    });
  });
  return h("div.lanes", { style: `height:${count * pitch}px` }, bars);
}
