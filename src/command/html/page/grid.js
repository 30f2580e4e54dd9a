// A table of trees that sorts, searches and folds. Of a long one, only the rows in view are in
// the document.
import { addSection, button, clearSearch, element, onKeys, onPrint, onSearch } from "./dom.js";
import { count, marked } from "./format.js";
import { everyNode, pathText, shortPath } from "./tree.js";

/** @import { Section } from "./dom.js" */
/** @import { Formatter } from "./format.js" */
/** @import { Tree } from "./tree.js" */

/** As in style.css. */
const ROW_HEIGHT = 28;
/** Up to this many rows are all drawn, so that the browser can find them. */
const FEW_ROWS = 200;
const ROWS_DRAWN = 60;
const PAGE_ROWS = 18;
const LARGE_TREE = 40;
/** On a narrow screen, such names leave room for a bar. */
const SHORT_NAME = 20;

/**
 * A column has `value` and `format`, or `text`. One that is empty in every row is left out.
 * @template T
 * @typedef {object} Column
 * @property {string} title
 * @property {(data: T) => number | null} [value]
 * @property {Formatter} [format]
 * @property {(data: T) => string} [text]
 * @property {(data: T) => unknown} [estimated] Whether the value is an estimate.
 * @property {(data: T) => string} [prefix]
 * @property {(data: T) => unknown} [inBounds] Whether a change may be only the error of estimates.
 * @property {boolean} [bar] The value is in per cent, drawn behind its figure.
 * @property {boolean} [change] Coloured by its sign, and sorted by its size.
 * @property {number} [width] In pixels; else that of its longest figure.
 * @property {boolean} [hidden]
 */

/**
 * @template T
 * @typedef {object} GridOptions
 * @property {string} first The title of the column of names.
 * @property {Column<T>[]} columns
 * @property {Tree<T>[]} roots
 * @property {string} [sortBy] A column's title; else the rows keep their order.
 * @property {(data: T) => boolean} [small] In a large tree, such branches start folded.
 * @property {(node: Tree<T>) => boolean} [aside] Such branches start folded in any tree.
 * @property {string | string[]} [lead] A narrow screen has these beside the names; else `sortBy`.
 * @property {(data: T) => string} [tag] Follows the name.
 * @property {(data: T) => string} [kind] A class for the row.
 * @property {(node: Tree<T>) => void} [activate]
 * @property {string} [shows] Where `activate` leads.
 */

/** @template T @param {Column<T>} column @param {T} data */
function cellText({ value, format, text, estimated, prefix }, data) {
  if (!value || !format) return text?.(data) ?? "";
  return (prefix?.(data) ?? "") + marked(format(value(data)), estimated?.(data));
}

/** As a track of a CSS grid, or "" if it is empty. @template T
 * @param {Column<T>} column @param {Tree<T>[]} nodes */
function trackOf(column, nodes) {
  if (column.hidden) return "";
  const longest = nodes.reduce((n, { data }) => Math.max(n, cellText(column, data).length), 0);
  if (!longest) return "";
  if (column.width) return `${column.width}px`;
  if (column.text) return `minmax(${Math.min(longest, 20) + 3}ch, ${longest > 20 ? 1 : 0}fr)`;
  return `${Math.max(longest + 2.5, column.title.length * 0.8 + 3.5, column.bar ? 10 : 0)}ch`;
}

/** @template T */
export class Grid {
  /** @param {Section} section @param {GridOptions<T>} options */
  constructor(section, options) {
    this.id = section.id;
    this.roots = [...options.roots];
    this.nodes = everyNode(this.roots);
    this.options = options;
    this.activate = options.activate;
    const tracks = options.columns.map((column) => trackOf(column, this.nodes));
    /** @type {Column<T>[]} */
    this.columns = [{ title: options.first }, ...options.columns.filter((_, i) => tracks[i])];
    this.tracks = tracks.filter(Boolean);
    const leads = [options.lead ?? options.sortBy].flat();
    const hasRoom = this.nodes.every(({ name }) => name.length <= SHORT_NAME);
    this.leads = this.columns.map(
      ({ title, value, bar }) => !!value && (leads.includes(title) || (!!bar && hasRoom)),
    );
    this.nested = this.nodes.length > this.roots.length;
    const isLarge = this.nodes.length > LARGE_TREE;
    /** @type {Set<Tree<T>>} */
    this.folded = new Set(
      this.nodes.filter((node) => options.aside?.(node) || (isLarge && options.small?.(node.data))),
    );
    this.foldedBeforeSearch = this.folded;
    /** The search's matches, with their ancestors and descendants. @type {Set<Tree<T>> | null} */
    this.kept = null;
    this.printing = false;
    /** @type {{node: Tree<T>, depth: number, open: boolean | null}[]} */
    this.shown = [];
    this.query = "";
    this.chosen = 0;
    this.firstDrawn = 0;
    this.order = { column: -1, descending: true };

    this.heads = this.columns.map((column, index) => {
      const sorter = button(column.title, () => this.sort(index));
      return element("div", { role: "columnheader", class: this.classOf(index) }, sorter);
    });
    this.rows = element("div", { class: "rows", role: "rowgroup" });
    this.grid = element("div", { class: "grid", role: "treegrid", tabindex: 0 });
    this.detail = element("p", { class: "detail" });
    this.status = element("span", { role: "status" });
    this.build(section);
    this.listen();
    this.tally();
    const sortBy = this.columns.findIndex((column) => column.title === options.sortBy);
    if (sortBy >= 0) this.sort(sortBy);
    else this.refresh();
  }

  /** @param {number} index Of a column. */
  classOf(index) {
    return `${this.columns[index].value ? "number" : ""} ${this.leads[index] ? "lead" : ""}`;
  }

  /** @param {Section} section */
  build(section) {
    const leading = this.tracks.filter((_, i) => this.leads[i + 1]);
    const others = this.tracks.filter((_, i) => !this.leads[i + 1]);
    const beside = leading.length ? `100cqw - ${leading.join(" - ")}` : "45cqw";
    const longest = this.nodes.reduce((n, { name }) => Math.max(n, name.length), 0);
    const names = `minmax(clamp(240px, ${longest + 8}ch, 40cqw), 1fr)`;
    this.grid.style.setProperty("--columns", `${names} ${this.tracks.join(" ")}`);
    this.grid.style.setProperty("--narrow", [`calc(${beside})`, ...leading, ...others].join(" "));
    this.grid.setAttribute("aria-label", section.title);
    this.grid.append(element("div", { class: "head", role: "row" }, ...this.heads), this.rows);
    section.heading.append(this.status);
    if (this.nested) {
      const foldAll = (/** @type {Tree<T>[]} */ nodes) => {
        this.folded = new Set(nodes);
        this.refresh();
      };
      section.heading.append(button("Expand all", () => foldAll([])));
      section.heading.append(button("Collapse all", () => foldAll(this.nodes)));
    }
    section.body.append(this.grid, this.detail);
    const moves = this.nested ? "↑ ↓ move · ← → fold and unfold" : "↑ ↓ move";
    const keys = `${moves} · Enter or a double click shows it in ${this.options.shows}`;
    if (this.activate) section.body.append(element("p", { class: "keys" }, keys));
  }

  listen() {
    onKeys(this.grid, {
      ArrowUp: () => this.choose(this.chosen - 1),
      ArrowDown: () => this.choose(this.chosen + 1),
      PageUp: () => this.choose(this.chosen - PAGE_ROWS),
      PageDown: () => this.choose(this.chosen + PAGE_ROWS),
      Home: () => this.choose(0),
      End: () => this.choose(Infinity),
      ArrowLeft: () => this.goOut(),
      ArrowRight: () => this.goIn(),
      " ": () => this.toggle(this.chosen),
      Enter: () => this.shown.length && this.activate?.(this.shown[this.chosen].node),
    });
    this.grid.addEventListener("focus", () => this.explain());
    this.grid.addEventListener("scroll", () => {
      if (this.firstInView() !== this.firstDrawn) this.draw();
    });
    onSearch((query) => this.search(query));
    onPrint((printing) => {
      this.printing = printing;
      this.refresh();
    });
  }

  /** @param {number} index */
  sort(index) {
    const { value, text, change, inBounds } = this.columns[index];
    const descending = this.order.column === index ? !this.order.descending : !!value;
    this.order = { column: index, descending };
    const keyOf = (/** @type {Tree<T>} */ { name, data }) => {
      if (!value) return (text ? text(data) : name).toLowerCase();
      const figure = inBounds?.(data) ? 0 : value(data);
      return figure === null || Number.isNaN(figure) ? -1 : change ? Math.abs(figure) : figure;
    };
    /** @type {(a: Tree<T>, b: Tree<T>) => number} */
    const compare = (a, b) => {
      const [x, y] = descending ? [keyOf(b), keyOf(a)] : [keyOf(a), keyOf(b)];
      return x < y ? -1 : Number(x > y);
    };
    this.roots.sort(compare);
    for (const node of this.nodes) node.children.sort(compare);
    for (const head of this.heads) head.removeAttribute("aria-sort");
    this.heads[index].setAttribute("aria-sort", descending ? "descending" : "ascending");
    this.restart();
  }

  /** @param {string} query */
  search(query) {
    const matches = query ? this.nodes.filter((n) => n.name.toLowerCase().includes(query)) : [];
    if (!this.query) this.foldedBeforeSearch = this.folded;
    const kept = new Set(matches);
    for (const node of this.nodes) if (node.parent && kept.has(node.parent)) kept.add(node);
    this.folded = query ? new Set(kept) : this.foldedBeforeSearch;
    for (const match of matches) {
      for (let above = match.parent; above; above = above.parent) {
        kept.add(above);
        this.folded.delete(above);
      }
    }
    this.query = query;
    this.kept = query ? kept : null;
    this.tally(matches.length);
    this.restart();
  }

  /** Unfolds the way to a row, and goes there. @param {Tree<T>} node */
  reveal(node) {
    if (this.kept && !this.kept.has(node)) clearSearch();
    for (let above = node.parent; above; above = above.parent) this.folded.delete(above);
    this.refresh();
    this.grid.focus({ preventScroll: true });
    this.grid.parentElement?.scrollIntoView();
    const index = this.shown.findIndex((row) => row.node === node);
    this.grid.scrollTop = (index - PAGE_ROWS / 3) * ROW_HEIGHT;
    this.choose(index);
  }

  /** The count also tells the reader that the table scrolls. */
  tally(matches = 0) {
    const rows = this.nodes.length > PAGE_ROWS ? `${count(this.nodes.length)} rows` : "";
    this.status.textContent = this.query ? `${count(matches)} found` : rows;
  }

  restart() {
    this.chosen = this.grid.scrollTop = 0;
    this.detail.replaceChildren();
    this.refresh();
  }

  refresh() {
    const isKept = (/** @type {Tree<T>} */ node) => this.kept?.has(node) ?? true;
    /** @type {(nodes: Tree<T>[], depth: number) => void} */
    const add = (nodes, depth) => {
      for (const node of nodes.filter(isKept)) {
        const open = node.children.some(isKept) ? this.printing || !this.folded.has(node) : null;
        this.shown.push({ node, depth, open });
        if (open) add(node.children, depth + 1);
      }
    };
    this.shown = [];
    add(this.roots, 0);
    this.chosen = Math.max(0, Math.min(this.chosen, this.shown.length - 1));
    this.rows.style.height = `${this.shown.length * ROW_HEIGHT}px`;
    this.grid.setAttribute("aria-rowcount", String(this.shown.length + 1));
    this.draw();
  }

  /** @param {number} index */
  toggle(index) {
    const row = this.shown[index];
    if (!row || row.open === null) return;
    if (!this.folded.delete(row.node)) this.folded.add(row.node);
    this.refresh();
  }

  goIn() {
    const open = this.shown[this.chosen]?.open;
    if (open) this.choose(this.chosen + 1);
    else this.toggle(this.chosen);
  }

  goOut() {
    const row = this.shown[this.chosen];
    if (row?.open) this.toggle(this.chosen);
    else if (row?.depth) this.choose(this.shown.findIndex(({ node }) => node === row.node.parent));
  }

  /** @param {number} index */
  choose(index) {
    this.chosen = Math.max(0, Math.min(index, this.shown.length - 1));
    const top = this.chosen * ROW_HEIGHT;
    const least = top + 2 * ROW_HEIGHT - this.grid.clientHeight;
    this.grid.scrollTop = Math.min(top, Math.max(least, this.grid.scrollTop));
    if (this.firstInView() !== this.firstDrawn) this.draw();
    this.markChosen()?.scrollIntoView({ block: "nearest" });
    this.explain();
  }

  markChosen() {
    this.rows.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
    const row = this.rows.children[this.chosen - this.firstDrawn];
    row?.setAttribute("aria-selected", "true");
    if (row) this.grid.setAttribute("aria-activedescendant", row.id);
    else this.grid.removeAttribute("aria-activedescendant");
    return row;
  }

  /** Spells out what the chosen row's cells may have cut. */
  explain() {
    const node = this.shown[this.chosen]?.node;
    if (!node) return;
    const texts = this.columns.map((column) => column.text?.(node.data));
    const rest = [this.options.tag?.(node.data), ...texts].map((text) => text && ` · ${text}`);
    const path = element("b", {}, pathText(node));
    this.detail.replaceChildren(element("span", {}, path, rest.join("")));
  }

  drawsAll() {
    return this.printing || this.shown.length <= FEW_ROWS;
  }

  firstInView() {
    if (this.drawsAll()) return 0;
    return Math.max(0, (Math.floor(this.grid.scrollTop / ROW_HEIGHT / 10) - 1) * 10);
  }

  /** @param {Tree<T>} node @param {number} depth */
  nameCell({ name, data }, depth) {
    const at = this.query ? name.toLowerCase().indexOf(this.query) : -1;
    const end = at + this.query.length;
    const mark = element("mark", {}, name.slice(at, end));
    const parts = at < 0 ? [shortPath(name)] : [name.slice(0, at), mark, name.slice(end)];
    const kind = name.includes(" › ") ? "name path" : "name";
    const text = element("span", { class: kind }, element("span", {}, ...parts));
    const cell = element("div", { role: "gridcell", title: name }, text);
    const tag = this.options.tag?.(data);
    if (tag) cell.append(element("small", {}, ` ${tag}`));
    if (this.nested) cell.prepend(element("span", { class: "twisty", "aria-hidden": true }));
    cell.style.setProperty("--depth", String(depth));
    return cell;
  }

  /** @param {number} index Of a column. @param {T} data */
  cell(index, data) {
    const { value, inBounds, bar, change } = this.columns[index];
    const figure = value?.(data);
    const text = cellText(this.columns[index], data);
    const cell = element("div", { role: "gridcell", class: this.classOf(index) }, text);
    if (change && figure && !inBounds?.(data)) cell.classList.add(figure > 0 ? "slower" : "faster");
    if (bar && figure) {
      cell.classList.add("bar");
      cell.style.setProperty("--share", `${figure}%`);
    }
    return cell;
  }

  /** @param {number} index */
  row(index) {
    const { node, depth, open } = this.shown[index];
    const place = { "aria-level": depth + 1, "aria-rowindex": index + 2 };
    const kind = `row ${this.options.kind?.(node.data) ?? ""}`;
    const row = element("div", { class: kind, role: "row", id: `${this.id}-${index}`, ...place });
    row.append(this.nameCell(node, depth));
    row.append(...this.tracks.map((_, i) => this.cell(i + 1, node.data)));
    if (open !== null) row.setAttribute("aria-expanded", String(open));
    row.style.top = `${index * ROW_HEIGHT}px`;
    row.querySelector(".twisty")?.addEventListener("click", () => this.toggle(index));
    row.addEventListener("click", () => this.choose(index));
    row.addEventListener("dblclick", () => this.activate?.(node));
    return row;
  }

  draw() {
    this.firstDrawn = this.firstInView();
    const most = this.drawsAll() ? Infinity : ROWS_DRAWN;
    const length = Math.min(most, this.shown.length - this.firstDrawn);
    const rows = document.createDocumentFragment();
    for (let i = 0; i < length; i++) rows.append(this.row(this.firstDrawn + i));
    this.rows.replaceChildren(rows);
    this.markChosen();
  }
}

/**
 * Adds a section that holds a grid, unless there are no rows.
 * @template T @param {string} title @param {string} note @param {GridOptions<T>} options
 */
export function addGrid(title, note, options) {
  return options.roots.length ? new Grid(addSection(title, note), options) : null;
}
