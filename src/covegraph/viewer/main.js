const VIEWS = { run: runView, eval: evalView, batch: batchView, index: indexView };
const main = document.querySelector("main");
const backButton = Object.assign(document.getElementById("back"), { onclick: back });

// What is on show. Its parts add the keys that they answer to, and what to do on each arrival.
let view = {};

function render() {
  const isNew = view.record !== place.record;
  if (isNew) build();
  view.target = null;
  for (const arrive of view.arrivals) arrive();
  backButton.hidden = !place.depth;
  tip.hidden = true;

  if (place.scroll != null) {
    scrollTo(0, place.scroll);
    [...main.querySelectorAll("[data-key]")].find(({ dataset }) => dataset.key === place.focus)?.focus({ preventScroll: true });
  } else if (view.target) {
    jumpTo(view.target);
  } else if (isNew && place.depth) {
    scrollTo(0, 0);
  }
}

function build() {
  const record = DATA.records[place.record];
  view = { record: place.record, arrivals: [], keys: { Escape: () => place.depth && back() } };
  fill(main, VIEWS[record.kind](record));
  document.title = `${main.querySelector("h1").textContent.slice(0, 80)} · covegraph`;
  // Buttons, because in a notebook's frame a link to "#calls" would load the notebook itself.
  const titles = [...main.querySelectorAll("h2")];
  fill(document.querySelector("nav"), titles.length > 1 &&
    titles.map((title) => h("button", { onclick: () => jumpTo(title) }, title.textContent)));
}

function jumpTo(element) {
  element.focus({ preventScroll: true });
  element.scrollIntoView();
}

addEventListener("keydown", (event) => {
  const isTaken = event.altKey || event.ctrlKey || event.metaKey || event.target.matches("input[type=search], select, pre");
  const action = !isTaken && view.keys[event.key.length === 1 ? event.key.toLowerCase() : event.key];
  if (!action) return;
  event.preventDefault();
  action();
});

function setTheme(chosen) {
  const { style } = document.documentElement;
  if (chosen) style.colorScheme = chosen;
  try {
    if (chosen) localStorage.covegraphTheme = chosen;
    style.colorScheme = localStorage.covegraphTheme ?? "";
  } catch {
    // A notebook's frame has no storage.
  }
}

document.getElementById("theme").onclick = () => {
  const { colorScheme } = document.documentElement.style;
  const isDark = colorScheme ? colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  setTheme(isDark ? "light" : "dark");
};

setTheme();
render();
