const main = fill(document.querySelector("main"), DATA.run ? runView(DATA.run) : evalView(DATA.eval));
document.title = `${main.querySelector("h1").textContent.slice(0, 80)} · covegraph`;

// Buttons, because in a notebook's frame a link to "#calls" would load the notebook itself.
fill(document.querySelector("nav"), [...main.querySelectorAll("h2")].map((title) =>
  h("button", {
    onclick() {
      title.focus({ preventScroll: true });
      title.scrollIntoView();
    },
  }, title.textContent)));

document.getElementById("theme").onclick = () => {
  const { style } = document.documentElement;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
};
