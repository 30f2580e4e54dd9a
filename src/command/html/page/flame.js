// A flame graph, with the root on top. Only frames wide enough to see are in the document; a
// hatched block stands for the rest, and the keyboard reaches every one.
import { button, element, onKeys, onSearch } from "./dom.js";
import { count } from "./format.js";
import { pathText, sumOf } from "./tree.js";

/** @import { Section } from "./dom.js" */
/** @import { Tree } from "./tree.js" */

const FRAME_HEIGHT = 24;
/** As shares of the graph's width. */
const NARROWEST = 0.003;
const NARROWEST_WITH_NAME = 0.02;
/** How many of a hatched block's frames a click on it shows. */
const CROWD_STEP = 30;

/**
 * @template T
 * @typedef {object} FlameOptions
 * @property {Tree<T>[]} roots
 * @property {string} title Of the top frame.
 * @property {() => number} total
 * @property {(data: T) => number} value
 * @property {(node: Tree<T>) => string} fill
 * @property {(data: T) => string} label Follows the name.
 * @property {(data: T | null) => string} describe Null is the top frame.
 */

/**
 * @template T
 * @typedef {object} Frame
 * @property {Tree<T> | null} node
 * @property {Frame<T> | null} parent
 * @property {Frame<T>[]} children The widest first.
 * @property {number} place Among its siblings.
 * @property {number} depth
 * @property {number} value
 * @property {number} x
 * @property {number} width
 * @property {boolean} found
 * @property {boolean} holdsFound
 */

/** @template T */
export class Flame {
  /** @param {Section} section @param {FlameOptions<T>} options */
  constructor(section, options) {
    this.options = options;
    this.query = "";
    /** @type {Map<Tree<T> | null, Frame<T>>} */
    this.frames = new Map();
    this.root = this.chosen = this.zoomed = this.measure(null, null);
    this.view = { x: 0, width: 1 };
    this.graph = element("div", { class: "flame", role: "tree", tabindex: 0 });
    this.graph.setAttribute("aria-label", section.title);
    this.detail = element("p", { class: "detail" });
    this.matches = element("span", { role: "status" });
    section.heading.append(
      this.matches,
      button("Reset zoom", () => this.zoom(this.root)),
    );
    const keys =
      "Click or Enter zooms in · Esc zooms out · arrow keys move · N finds the next match";
    section.body.append(this.graph, this.detail, element("p", { class: "keys" }, keys));
    this.listen();
    this.layOut();
  }

  listen() {
    const sibling = (/** @type {number} */ step) =>
      this.choose(this.chosen.parent?.children[this.chosen.place + step]);
    const zoomOut = () => this.zoom(this.zoomed.parent ?? this.root);
    onKeys(this.graph, {
      ArrowLeft: () => sibling(-1),
      ArrowRight: () => sibling(1),
      ArrowUp: () => this.choose(this.chosen.parent),
      ArrowDown: () => this.choose(this.chosen.children[0]),
      Home: () => this.choose(this.chosen.parent?.children[0]),
      End: () => this.choose(this.chosen.parent?.children.at(-1)),
      Enter: () => this.zoom(this.chosen),
      Escape: zoomOut,
      Backspace: zoomOut,
      n: () => this.nextMatch(),
      N: () => this.nextMatch(),
    });
    this.graph.addEventListener("mouseleave", () => this.explain(this.chosen));
    onSearch((query) => {
      this.query = query;
      this.search();
      this.draw();
    });
  }

  /** @param {Tree<T> | null} node @param {Frame<T> | null} parent @returns {Frame<T>} */
  measure(node, parent) {
    const depth = parent ? parent.depth + 1 : 0;
    const blank = { place: 0, value: 0, x: 0, width: 1, found: false, holdsFound: false };
    /** @type {Frame<T>} */
    const frame = { node, parent, depth, children: [], ...blank };
    this.frames.set(node, frame);
    frame.children = (node?.children ?? this.options.roots)
      .map((child) => this.measure(child, frame))
      .filter((child) => child.value > 0)
      .sort((a, b) => b.value - a.value);
    // A timer that no thread entered only holds the way to its children.
    frame.value = node ? this.options.value(node.data) : this.options.total();
    frame.value ||= sumOf(frame.children, (child) => child.value);
    return frame;
  }

  /** Children on other threads can add up to more than their parent. @param {Frame<T>} frame */
  place(frame) {
    const inside = sumOf(frame.children, (child) => child.value);
    const scale = frame.width / Math.max(frame.value, inside);
    let x = frame.x;
    frame.children.forEach((child, place) => {
      Object.assign(child, { place, x, width: child.value * scale });
      x += child.width;
      this.place(child);
    });
  }

  /** Call it again when the values have changed. */
  layOut() {
    this.frames.clear();
    this.root = this.measure(null, null);
    this.place(this.root);
    this.search();
    this.zoom(this.root);
  }

  search() {
    let matches = 0;
    const visit = (/** @type {Frame<T>} */ frame) => {
      frame.found = this.query !== "" && !!frame.node?.name.toLowerCase().includes(this.query);
      matches += Number(frame.found);
      frame.children.forEach(visit);
      frame.holdsFound = frame.found || frame.children.some((child) => child.holdsFound);
    };
    visit(this.root);
    this.matches.textContent = this.query && `${count(matches)} found`;
    this.graph.classList.toggle("searching", this.query !== "");
  }

  nextMatch() {
    const frames = [...this.frames.values()];
    const after = frames.indexOf(this.chosen) + 1;
    this.choose([...frames.slice(after), ...frames.slice(0, after)].find((frame) => frame.found));
  }

  /** @param {Tree<T>} node */
  reveal(node) {
    const frame = this.frames.get(node);
    if (!frame?.value) return;
    this.zoom(frame);
    this.graph.focus();
  }

  /** @param {Frame<T>} frame */
  zoom(frame) {
    this.zoomed = this.chosen = frame;
    this.view = { x: frame.x, width: frame.width };
    this.draw();
  }

  /** Shows `first` and some of its smaller siblings. @param {Frame<T>} first */
  zoomToCrowd(first) {
    const crowd = first.parent?.children.slice(first.place, first.place + CROWD_STEP) ?? [first];
    this.zoomed = this.chosen = first;
    this.view = { x: first.x, width: sumOf(crowd, (frame) => frame.width) };
    this.draw();
  }

  /** Moves the view only if it must. @param {Frame<T> | null=} frame */
  choose(frame) {
    if (!frame) return;
    if (!this.isVisible(frame) && frame.parent) this.zoom(frame.parent);
    if (!this.isVisible(frame)) this.zoomToCrowd(frame);
    this.chosen = frame;
    this.draw();
    this.graph.querySelector(".chosen")?.scrollIntoView({ block: "nearest" });
  }

  /** The part of the view that a span covers. @param {number} x @param {number} width */
  clip(x, width) {
    const left = Math.max(0, (x - this.view.x) / this.view.width);
    return { left, share: Math.min(1, (x + width - this.view.x) / this.view.width) - left };
  }

  /** @param {Frame<T>} frame */
  isVisible(frame) {
    return this.clip(frame.x, frame.width).share >= NARROWEST;
  }

  /** @param {Frame<T>} frame */
  explain({ node }) {
    const name = element("b", {}, node ? pathText(node) : this.options.title);
    const text = ` · ${this.options.describe(node && node.data)}`;
    this.detail.replaceChildren(element("span", {}, name, text));
  }

  /** @param {Frame<T>} frame @param {number} width @param {string} label */
  block(frame, width, label) {
    const { left, share } = this.clip(frame.x, width);
    const block = element("div", { class: "frame", role: "treeitem" });
    block.append(element("span", {}, share < NARROWEST_WITH_NAME ? "" : label));
    block.setAttribute("aria-label", label);
    block.setAttribute("aria-level", String(frame.depth + 1));
    block.style.left = `${left * 100}%`;
    block.style.width = `${share * 100}%`;
    block.style.top = `${frame.depth * FRAME_HEIGHT}px`;
    return block;
  }

  /** @param {Frame<T>} frame @param {DocumentFragment} into @returns {number} The depth reached. */
  drawFrame(frame, into) {
    const { node } = frame;
    const label = node ? `${node.name}  ${this.options.label(node.data)}` : this.options.title;
    const block = this.block(frame, frame.width, label);
    if (node) block.style.setProperty("--fill", this.options.fill(node));
    block.classList.toggle("found", frame.found);
    block.addEventListener("click", () => this.zoom(frame));
    block.addEventListener("mouseenter", () => this.explain(frame));
    if (frame === this.chosen) {
      block.classList.add("chosen");
      block.id = `frame-${frame.depth}-${frame.place}`;
      this.graph.setAttribute("aria-activedescendant", block.id);
    }
    into.append(block);
    let depth = frame.depth;
    const crowd = [];
    for (const child of frame.children) {
      if (this.isVisible(child)) depth = Math.max(depth, this.drawFrame(child, into));
      else if (this.clip(child.x, child.width).share > 1e-9) crowd.push(child);
    }
    return crowd.length ? Math.max(depth, this.drawCrowd(crowd, into)) : depth;
  }

  /** @param {Frame<T>[]} crowd @param {DocumentFragment} into */
  drawCrowd(crowd, into) {
    const width = sumOf(crowd, (frame) => frame.width);
    const label = `${count(crowd.length)} smaller`;
    const found = crowd.find((frame) => frame.holdsFound);
    if (!found && this.clip(crowd[0].x, width).share < NARROWEST / 3) return 0;
    const block = this.block(crowd[0], width, label);
    block.classList.add("crowd");
    block.classList.toggle("found", !!found);
    block.title = label;
    block.addEventListener("click", () => this.zoomToCrowd(found ?? crowd[0]));
    into.append(block);
    return crowd[0].depth;
  }

  draw() {
    const blocks = document.createDocumentFragment();
    const depth = this.drawFrame(this.root, blocks);
    this.graph.style.height = `${(depth + 1) * FRAME_HEIGHT}px`;
    this.graph.replaceChildren(blocks);
    this.explain(this.chosen);
  }
}
