// Builds the page. Users' text only ever becomes text nodes: nothing here parses HTML.
import { printable } from "./format.js";

/**
 * @param {string} tag
 * @param {Record<string, string | number | boolean>} attributes
 * @param {(Node | string)[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children.map((child) => (typeof child === "string" ? printable(child) : child)));
  return made;
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} label @param {() => void} action */
export function button(label, action) {
  const made = element("button", { type: "button" }, label);
  made.addEventListener("click", action);
  return made;
}

/** @param {string} label @param {string} id Where `action` goes. @param {() => void} action */
export function link(label, id, action) {
  const made = element("a", { href: `#${id}` }, label);
  made.addEventListener("click", (event) => {
    event.preventDefault();
    action();
  });
  return made;
}

/**
 * Runs the action named after each key that is pressed on `target` itself.
 * @param {HTMLElement} target
 * @param {Record<string, () => void>} actions
 */
export function onKeys(target, actions) {
  target.addEventListener("keydown", (event) => {
    const plain = !event.altKey && !event.ctrlKey && !event.metaKey;
    if (event.target !== target || !plain || !Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    actions[event.key]();
  });
}

/** @param {(query: string) => void} listener Gets the search box's text, in lower case. */
export function onSearch(listener) {
  const box = /** @type {HTMLInputElement} */ (byId("search"));
  box.addEventListener("input", () => listener(box.value.trim().toLowerCase()));
}

/** @param {(printing: boolean) => void} listener */
export function onPrint(listener) {
  addEventListener("beforeprint", () => listener(true));
  addEventListener("afterprint", () => listener(false));
  matchMedia("print").addEventListener("change", ({ matches }) => listener(matches));
}

export function clearSearch() {
  /** @type {HTMLInputElement} */ (byId("search")).value = "";
  byId("search").dispatchEvent(new Event("input"));
}

/**
 * @param {string} title
 * @param {string[][]} figures Label, value and class; no value, no card.
 * @param {string} rest Follows the title, as far as its line has room.
 */
export function addSummary(title, figures, rest = "") {
  document.title = `${printable(title)} · tinyprof`;
  const cards = figures
    .filter(([, value]) => value)
    .map(([label, value, kind = ""]) =>
      element("div", {}, element("dt", {}, label), element("dd", { class: kind }, value)),
    );
  const more = element("p", { title: rest }, rest);
  byId("main").append(
    element("div", { class: "title" }, element("h1", { title }, title), more),
    element("dl", { class: "figures" }, ...cards),
  );
}

/** @param {string} text */
export function addNotice(text) {
  byId("main").append(element("p", { class: "notice" }, text));
}

/**
 * @typedef {{heading: HTMLElement, body: HTMLElement, id: string, title: string}} Section
 * @param {string} title
 * @param {string} note
 * @returns {Section}
 */
export function addSection(title, note) {
  const id = title.toLowerCase().replace(/\W+/g, "-");
  const heading = element("div", { class: "heading" }, element("h2", {}, title));
  heading.append(element("p", {}, note));
  const body = element("section", { id, "aria-label": title }, heading);
  byId("main").append(body);
  byId("links").append(element("a", { href: `#${id}` }, title));
  return { heading, body, id, title };
}
