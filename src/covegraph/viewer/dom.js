// Shared by the other scripts, which page.py joins into one module.

const SOURCE = document.getElementById("data").textContent;
const DATA = JSON.parse(SOURCE);
const PAGE_SIZE = 50; // rows of a long list that are added at a time

/** Make an element from "tag.class.class". Strings become text nodes, so text stays text. */
function h(selector, ...content) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.className = classes.join(" ");
  if (content[0]?.constructor === Object) {
    const { data, ...properties } = content.shift();
    Object.assign(element, properties);
    Object.assign(element.dataset, data);
  }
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
const percent = (share) => `${Math.round(share * 100)}%`;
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

// A browser would refill these on Back by itself, without telling the list that they control.
const UNREMEMBERED = { autocomplete: "off" };

function select(label, options, value, choose) {
  const menu = h("select", { ...UNREMEMBERED, ariaLabel: label, onchange: () => choose(menu.value) });
  fill(menu, options.map((option) => new Option(option, option))).value = value;
  return h("label.field", h("span", label), menu);
}

function searchBox(label, value, choose) {
  const oninput = (event) => choose(event.target.value);
  return h("input", { ...UNREMEMBERED, type: "search", placeholder: label, ariaLabel: label, value, oninput });
}

const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

/** A test of whether a text has every word of a search. */
function matcher(search) {
  const words = folded(search).split(/\s+/).filter(Boolean);
  return (text) => words.every((word) => folded(text).includes(word));
}

/** Buttons of which one is pressed, and a function that shows which, with each one's count. */
function segments(names, choose) {
  const buttons = names.map((name) => h("button", { value: name, onclick: () => choose(name) }));
  function show(chosen, count) {
    for (const button of buttons) {
      fill(button, button.value, " ", h("small", number(count(button.value))));
      button.ariaPressed = String(button.value === chosen);
    }
  }
  return [h("div.segments", { role: "group", ariaLabel: "Filter" }, buttons), show];
}

/** Fill a list with its first items, and a button for more. */
function fillPaged(list, items, draw, whenEmpty) {
  const shown = place.shown ?? PAGE_SIZE;
  function showMore() {
    remember({ shown: shown + 4 * PAGE_SIZE });
    fillPaged(list, items, draw, whenEmpty);
    list.children[shown].querySelector("button")?.focus({ preventScroll: true });
  }
  fill(list, items.slice(0, shown).map(draw), !items.length && h("p.empty", whenEmpty),
    items.length > shown && h("button.more", { onclick: showMore }, `Show more (${number(items.length - shown)} left)`));
}
