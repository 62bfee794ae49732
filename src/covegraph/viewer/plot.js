// Each variant's precision against what it keeps, with the curve that its threshold would follow.

const PLOT = { width: 360, height: 262, left: 44, right: 346, top: 12, bottom: 220 };
const COLOURS = ["--muted", "--accent", "--orange", "--violet", "--green", "--red", "--amber", "--ink"];

const colourOf = (index) => `var(${COLOURS[index % COLOURS.length]})`;

function shape(tag, attributes, ...content) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return fill(element, content);
}

function tradeOffPlot({ summaries, axes: [across, up, acrossName, upName] }) {
  const { width, height, left, right, top, bottom } = PLOT;
  const x = (share) => left + share * (right - left);
  const y = (share) => bottom - share * (bottom - top);
  const grid = [0, 0.25, 0.5, 0.75, 1].map((at) => [
    shape("path", { class: "grid", d: `M${left} ${y(at)}H${right}M${x(at)} ${top}V${bottom}` }),
    shape("text", { x: x(at), y: bottom + 17, "text-anchor": "middle" }, percent(at)),
    shape("text", { x: left - 8, y: y(at) + 4, "text-anchor": "end" }, String(at)),
  ]);
  const isPlaced = ({ metrics }) => metrics[across] != null && metrics[up] != null;

  const series = summaries.map((summary, index) => {
    const { graph, role, metrics, curve } = summary;
    const points = curve.map((point) => `${x(point.right_kept)},${y(point.precision)}`).join(" ");
    // Earlier points are larger, so that one which a later point covers still shows.
    const r = 4.5 + 1.5 * summaries.slice(index + 1).filter((other) =>
      [across, up].every((name) => other.metrics[name] === metrics[name])).length * 2;
    return shape("g", { class: `series ${role}`, style: `color:${colourOf(index)}` },
      curve.length > 0 && shape("polyline", { points }),
      isPlaced(summary) && shape("circle", { cx: x(metrics[across]), cy: y(metrics[up]), r },
        shape("title", {}, `${graph}: ${upName} ${score(metrics[up])}, ${acrossName} ${percent(metrics[across])}`)));
  });
  const missing = summaries.filter((summary) => !isPlaced(summary)).map(({ graph }) => graph);
  return h("figure.card.plot",
    shape("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${upName} against ${acrossName}` },
      grid, series,
      shape("text", { class: "title", x: x(0.5), y: height - 4, "text-anchor": "middle" }, acrossName),
      shape("text", { class: "title", transform: `translate(9 ${y(0.5)}) rotate(-90)`, "text-anchor": "middle" }, upName)),
    h("figcaption.hint", "The top right is best.",
      summaries.some(({ curve }) => curve.length) && " A line shows what other thresholds would give.",
      missing.length > 0 && ` No point for ${missing.join(", ")}.`));
}
