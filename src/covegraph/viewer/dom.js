// Shared by the other scripts, which page.py joins into one module.

const DATA = JSON.parse(document.getElementById("data").textContent);

/** Make an element from "tag.class.class". Strings become text nodes, so text stays text. */
function h(selector, ...content) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.className = classes.join(" ");
  if (content[0]?.constructor === Object) Object.assign(element, content.shift());
  return fill(element, content);
}

/** Replace an element's children, leaving out null, undefined and false. */
function fill(element, ...content) {
  element.replaceChildren();
  for (const child of content.flat(Infinity)) {
    if (child != null && child !== false) element.append(child);
  }
  return element;
}

const sum = (items, measure) => items.reduce((total, item) => total + measure(item), 0);
const number = (value) => value.toLocaleString("en");
const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const date = (iso) => new Date(iso).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

function duration(seconds) {
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  return seconds < 120 ? `${seconds.toFixed(1)} s` : `${(seconds / 60).toFixed(1)} min`;
}

/** A description list of those [name, value] pairs that have a value. */
function facts(style, pairs) {
  const known = pairs.filter(([, value]) => value != null && value !== false && value !== "");
  return h(`dl.${style}`, known.map(([name, value]) => h("div", h("dt", name), h("dd", value))));
}

function heading(kind, title, pairs) {
  return h("div.heading", h("p.eyebrow", kind), h("h1", { dir: "auto" }, title), facts("meta", pairs));
}

function section(title, aside, ...content) {
  return h("section", h("div.section-head", h("h2", { tabIndex: -1 }, title), aside), content);
}

function notice(tone, title, lines) {
  return h(`div.notice.${tone}`, h("strong", title), lines.map((line) => h("p", line)));
}

function select(label, options, value, onchange) {
  const menu = h("select", { onchange, ariaLabel: label });
  fill(menu, options.map((option) => new Option(option, option))).value = value;
  return [h("label.field", h("span", label), menu), menu];
}
