// Where the reader is: the record, and what is chosen in it. Back, Forward and reloading keep it.

// A notebook's frame shares its history with the notebook, so there the page keeps its own.
const FRAMED = window !== window.top;
const behind = [];

// `page` tells this page from an earlier one that was written to the same file.
const HOME = { page: SOURCE.length, record: DATA.records.length - 1, depth: 0 };
let place = !FRAMED && history.state?.page === HOME.page ? history.state : HOME;

function remember(changes) {
  place = { ...place, ...changes };
  try {
    if (!FRAMED) history.replaceState(place, "");
  } catch {
    // Safari allows only so many in a second.
  }
}

/** Move on, in a way that Back undoes. */
function go(next) {
  remember({ scroll: scrollY, focus: document.activeElement.dataset.key });
  behind.push(place);
  place = { ...next, page: HOME.page, depth: place.depth + 1, scroll: null, focus: null };
  if (!FRAMED) history.pushState(place, "");
  render();
}

function back() {
  if (!FRAMED) return history.back();
  place = behind.pop();
  render();
}

addEventListener("popstate", ({ state }) => {
  place = state?.page === HOME.page ? state : HOME;
  render();
});

/** A button that opens another record. */
function opener(selector, record, ...content) {
  return h(selector, { data: { key: `record ${record}` }, onclick: () => go({ record }) }, content);
}
