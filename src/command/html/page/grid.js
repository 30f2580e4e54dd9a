// A table of trees that sorts, searches and folds. Of a long one, only the rows in view are in
// the document.
import { addSection, button, element, onKeys, onSearch } from "./dom.js";
import { count, marked } from "./format.js";
import { everyNode, pathText, shortPath } from "./tree.js";

/** @import { Section } from "./dom.js" */
/** @import { Formatter } from "./format.js" */
/** @import { Tree } from "./tree.js" */

/** As in style.css. */
const ROW_HEIGHT = 28;
/** Up to this many rows are all drawn, so that the browser can find and print them. */
const FEW_ROWS = 200;
const ROWS_DRAWN = 60;
const PAGE_ROWS = 18;
const LARGE_TREE = 40;

/**
 * A column has `value` and `format`, or `text`.
 * @template T
 * @typedef {object} Column
 * @property {string} title
 * @property {(data: T) => number | null} [value]
 * @property {Formatter} [format]
 * @property {(data: T) => string} [text]
 * @property {(data: T) => unknown} [estimated] Whether the value is an estimate.
 * @property {(data: T) => unknown} [inBounds] Whether a change may be only the error of estimates.
 * @property {boolean} [bar] The value is in per cent, drawn behind its figure.
 * @property {boolean} [change] Coloured by its sign, and sorted by its size.
 * @property {number} [width] In pixels.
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
 * @property {(node: Tree<T>) => void} [activate]
 */

/** @template T */
class Grid {
  /** @param {Section} section @param {GridOptions<T>} options */
  constructor(section, options) {
    this.id = section.id;
    this.roots = [...options.roots];
    this.nodes = everyNode(this.roots);
    this.activate = options.activate;
    /** @type {Column<T>[]} */
    this.columns = [{ title: options.first }, ...options.columns.filter((c) => !c.hidden)];
    this.nested = this.nodes.length > this.roots.length;
    /** @type {Set<Tree<T>>} */
    this.folded = new Set(
      this.nodes.length > LARGE_TREE ? this.nodes.filter((node) => options.small?.(node.data)) : [],
    );
    /** The search's matches and their ancestors. @type {Set<Tree<T>> | null} */
    this.kept = null;
    /** @type {{node: Tree<T>, depth: number, open: boolean | null}[]} */
    this.shown = [];
    this.query = "";
    this.chosen = 0;
    this.firstDrawn = 0;
    this.order = { column: -1, descending: true };

    this.heads = this.columns.map((column, index) => {
      const sorter = button(column.title, () => this.sort(index));
      return element("div", { role: "columnheader", class: column.value ? "number" : "" }, sorter);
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

  /** @param {Section} section */
  build(section) {
    const widths = this.columns
      .slice(1)
      .map(({ text, width }) => (text && !width ? "minmax(110px, 1fr)" : `${width ?? 106}px`));
    this.grid.style.setProperty("--columns", ["minmax(200px, 1fr)", ...widths].join(" "));
    this.grid.style.setProperty("--least", `${260 + widths.length * 110}px`);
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
    const keys = "↑ ↓ move · ← → fold and unfold · Enter or a double click shows it in the graph";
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
    /** @type {Set<Tree<T>>} */
    const kept = new Set();
    for (const match of matches) {
      kept.add(match);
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
        const open = node.children.some(isKept) ? !this.folded.has(node) : null;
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
    const texts = this.columns.map((column) => column.text?.(node.data)).filter(Boolean);
    const rest = texts.map((text) => ` · ${text}`);
    this.detail.replaceChildren(element("span", {}, element("b", {}, pathText(node)), ...rest));
  }

  firstInView() {
    if (this.shown.length <= FEW_ROWS) return 0;
    return Math.max(0, (Math.floor(this.grid.scrollTop / ROW_HEIGHT / 10) - 1) * 10);
  }

  /** @param {string} name @param {number} depth */
  nameCell(name, depth) {
    const at = this.query ? name.toLowerCase().indexOf(this.query) : -1;
    const end = at + this.query.length;
    const mark = element("mark", {}, name.slice(at, end));
    const parts = at < 0 ? [shortPath(name)] : [name.slice(0, at), mark, name.slice(end)];
    const cell = element("div", { role: "gridcell", title: name }, ...parts);
    if (this.nested) cell.prepend(element("span", { class: "twisty", "aria-hidden": true }));
    cell.style.paddingLeft = `min(${8 + depth * 16}px, 60%)`;
    return cell;
  }

  /** @param {Column<T>} column @param {T} data */
  cell({ value, format, text, estimated, inBounds, bar, change }, data) {
    if (!value || !format) return element("div", { role: "gridcell" }, text?.(data) ?? "");
    const figure = value(data);
    const shown = marked(format(figure), estimated?.(data));
    const cell = element("div", { role: "gridcell", class: "number" }, shown);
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
    const row = element("div", { class: "row", role: "row", id: `${this.id}-${index}`, ...place });
    row.append(this.nameCell(node.name, depth));
    row.append(...this.columns.slice(1).map((column) => this.cell(column, node.data)));
    if (open !== null) row.setAttribute("aria-expanded", String(open));
    row.style.top = `${index * ROW_HEIGHT}px`;
    row.querySelector(".twisty")?.addEventListener("click", () => this.toggle(index));
    row.addEventListener("click", () => this.choose(index));
    row.addEventListener("dblclick", () => this.activate?.(node));
    return row;
  }

  draw() {
    this.firstDrawn = this.firstInView();
    const most = this.shown.length <= FEW_ROWS ? FEW_ROWS : ROWS_DRAWN;
    const length = Math.min(most, this.shown.length - this.firstDrawn);
    this.rows.replaceChildren(...Array.from({ length }, (_, i) => this.row(this.firstDrawn + i)));
    this.markChosen();
  }
}

/**
 * Adds a section that holds a grid, unless there are no rows.
 * @template T @param {string} title @param {string} note @param {GridOptions<T>} options
 */
export function addGrid(title, note, options) {
  if (options.roots.length) new Grid(addSection(title, note), options);
}
