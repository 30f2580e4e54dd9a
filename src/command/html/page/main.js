// Starts the page: the theme, the search box's keys, and the data. The types of the data are
// for the type checker alone, and are in data.d.ts.
import { showDiff } from "./diff.js";
import { byId } from "./dom.js";
import { showProfile } from "./profile.js";
import { showScale } from "./scale.js";

/** Each kind of page, by the `format` of its data. @type {Record<string, (data: any) => void>} */
const PAGES = {
  "tinyprof-profile": showProfile,
  "tinyprof-diff": showDiff,
  "tinyprof-scale": showScale,
};

function startTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const { dataset } = document.documentElement;
  const setDark = (/** @type {boolean} */ dark) => {
    dataset.theme = dark ? "dark" : "light";
    byId("theme").textContent = dark ? "Light" : "Dark";
  };
  setDark(system.matches);
  system.addEventListener("change", () => setDark(system.matches));
  byId("theme").addEventListener("click", () => setDark(dataset.theme !== "dark"));
}

function startSearchKeys() {
  const box = /** @type {HTMLInputElement} */ (byId("search"));
  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== box) {
      event.preventDefault();
      box.focus();
      box.select();
    } else if (event.key === "Enter" && event.target === box) {
      /** @type {HTMLElement | null} */ (document.querySelector(".flame, .grid"))?.focus();
    }
  });
}

startTheme();
startSearchKeys();
const embedded = JSON.parse(byId("data").textContent ?? "");
PAGES[embedded.format](embedded);
