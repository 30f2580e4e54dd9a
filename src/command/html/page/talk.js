// Who talks to whom: the matrix of ranks, its busiest pairs, and each operation's sizes.
import { addSection, button, element, onKeys } from "./dom.js";
import { bytes, count, percent } from "./format.js";

/** As in core/analysis/talk.h. */
const SHADES = 8;
/** Up to this many rows, a cell has room for its figure. */
const ROOMY_SIDE = 6;
const MEASURES = { bytes, messages: count };

/** "3", or "8–15". @param {number} first @param {number} width @param {Talk} talk */
function rankRange(first, width, { ranks }) {
  const last = Math.min(first + width, ranks) - 1;
  return last > first ? `${first}–${last}` : `${first}`;
}

/** The least power of two that leaves so few labels. @param {number} length @param {number} most */
function labelGap(length, most) {
  return 2 ** Math.max(0, Math.ceil(Math.log2(length / most)));
}

/** Which of `length` equal parts a pointer is in. @param {number} part From 0 to 1.
 * @param {number} length */
function partAt(part, length) {
  return Math.max(0, Math.min(Math.floor(part * length), length - 1));
}

/** @param {number} messages @param {number} [mean] Their size. */
function messagesText(messages, mean) {
  return messages === 1 ? "1 message" : `${count(messages)} messages, mean ${bytes(mean)}`;
}

class Matrix {
  /** @param {Talk} talk */
  constructor(talk) {
    const { cell_ranks: width, ranks, cells } = talk;
    this.talk = talk;
    this.side = Math.ceil(ranks / width);
    this.chosen = [0, 0];
    this.area = element("div", {
      class: this.side > 32 ? "matrix dense" : "matrix",
      role: "img",
      tabindex: 0,
      "aria-label": "Senders in rows, receivers in columns",
    });
    this.area.style.setProperty("--side", `${this.side}`);
    this.boxes = cells.map(({ from, to }) => this.place(element("i"), from / width, to / width));
    this.cursor = this.place(element("b", { hidden: "" }), 0, 0);
    const gap = labelGap(this.side, ranks > 1000 ? 4 : 8);
    for (let at = 0; at < this.side; at += gap) {
      this.place(element("span", { class: "sender" }, `${at * width}`), at, 0);
      this.place(element("span", { class: "receiver" }, `${at * width}`), 0, at);
    }
    this.scale = element("p", { class: "shades" });
    this.reading = element("p", { class: "detail", role: "status" });
    this.figure = element(
      "figure",
      { class: "talk" },
      element("figcaption", {}, "sender ↓ receiver →"),
      this.area,
      this.scale,
      this.reading,
    );
    this.listen();
  }

  /** @param {HTMLElement} box @param {number} row @param {number} column */
  place(box, row, column) {
    box.style.setProperty("--row", `${row}`);
    box.style.setProperty("--column", `${column}`);
    if (!box.parentNode) this.area.append(box);
    return box;
  }

  /** @param {Measure} measure */
  paint(measure) {
    const format = MEASURES[measure];
    /** @param {HTMLElement} box @param {number} shade */
    const shaded = (box, shade) => {
      box.style.setProperty("--shade", `${shade / SHADES}`);
      box.classList.toggle("deep", shade > 0.7 * SHADES);
      return box;
    };
    this.talk.cells.forEach((cell, i) => {
      const figure = this.side <= ROOMY_SIDE ? format(cell[measure]) : "";
      shaded(this.boxes[i], cell.shades[measure]).textContent = figure;
    });
    const steps = Array.from({ length: SHADES }, (_, i) => shaded(element("i"), i + 1));
    const most = format(this.talk.most[measure]);
    this.scale.replaceChildren(...steps, ` up to ${most}, doubling with each shade`);
  }

  /** @param {number} row @param {number} column */
  choose(row, column) {
    const { cell_ranks: width, cells } = this.talk;
    this.chosen = [row, column].map((at) => Math.max(0, Math.min(at, this.side - 1)));
    this.place(this.cursor, this.chosen[0], this.chosen[1]).hidden = false;
    const [from, to] = this.chosen.map((at) => at * width);
    const cell = cells.find((one) => one.from === from && one.to === to);
    const [sender, receiver] = [from, to].map((first) => rankRange(first, width, this.talk));
    const sent = cell
      ? `${bytes(cell.bytes)} (${percent(cell.share)}) in ${messagesText(cell.messages, cell.mean)}`
      : "nothing";
    this.reading.replaceChildren(element("b", {}, `${sender} → ${receiver}`), `: ${sent}`);
  }

  listen() {
    this.area.addEventListener("pointermove", ({ clientX, clientY }) => {
      const { left, top, width, height } = this.area.getBoundingClientRect();
      const parts = [(clientY - top) / height, (clientX - left) / width];
      this.choose(partAt(parts[0], this.side), partAt(parts[1], this.side));
    });
    /** @param {number} down @param {number} right */
    const move = (down, right) => () => this.choose(this.chosen[0] + down, this.chosen[1] + right);
    this.area.addEventListener("focus", move(0, 0));
    onKeys(this.area, {
      ArrowUp: move(-1, 0),
      ArrowDown: move(1, 0),
      ArrowLeft: move(0, -1),
      ArrowRight: move(0, 1),
    });
  }
}

/** @param {Talk} talk */
function busiestPairs(talk) {
  /** @param {string} tag @param {string[]} texts */
  const row = (tag, texts) => element("tr", {}, ...texts.map((text) => element(tag, {}, text)));
  const rows = talk.busiest.map((pair) =>
    row("td", [
      ...[pair.from, pair.to].map((first) => rankRange(first, talk.pair_ranks, talk)),
      bytes(pair.bytes),
      percent(pair.share),
      count(pair.messages),
      bytes(pair.mean),
    ]),
  );
  const head = row("th", ["From", "To", "Bytes", "Share", "Messages", "Mean"]);
  const table = element("table", {}, element("caption", {}, "The busiest pairs"), head, ...rows);
  return element("div", { class: "pairs" }, table);
}

/** @param {Profile} profile */
function addMatrix({ traffic, analysis: { talk } }) {
  const outside = traffic?.outside_messages;
  const notes = [
    `${bytes(talk.bytes)} in ${count(talk.messages)} point-to-point messages.`,
    talk.cell_ranks > 1 ? `A row or column is ${count(talk.cell_ranks)} ranks.` : "",
    outside ? `${count(outside)} more went to processes outside the job.` : "",
  ];
  const { heading, body } = addSection("Who talks to whom", notes.filter(Boolean).join(" "));
  const matrix = new Matrix(talk);
  /** @type {Measure[]} */
  const measures = ["bytes", "messages"];
  const buttons = measures.map((measure, chosen) =>
    button(measure[0].toUpperCase() + measure.slice(1), () => {
      buttons.forEach((one, i) => one.setAttribute("aria-pressed", `${i === chosen}`));
      matrix.paint(measure);
    }),
  );
  buttons[0].click();
  heading.append(...buttons);
  body.append(element("div", { class: "talks" }, matrix.figure, busiestPairs(talk)));
}

/** A power of two, which needs no decimals. @param {number} size */
function roundSize(size) {
  const unit = size ? Math.floor(Math.log2(size) / 10) : 0;
  return `${size / 1024 ** unit} ${["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"][unit]}`;
}

/** @param {SizeClass} one */
function sizeReading({ least, under, count: calls, bytes: sum, count_share, bytes_share }) {
  const range = least < 2 ? roundSize(least) : `${roundSize(least)} to under ${roundSize(under)}`;
  const moved = `${bytes(sum)} (${percent(bytes_share)})`;
  return `${range}: ${calls ? `${count(calls)} (${percent(count_share)}), ${moved}` : "none"}`;
}

/** @param {Histogram} histogram */
function sizesFigure({ operation, count: calls, bytes: sum, mean, classes }) {
  const gap = labelGap(classes.length, 6);
  const columns = classes.map((one, at) => {
    const bars = [one.count_share, one.bytes_share].map((share, i) => {
      const bar = element("i", { class: `colour-${i}` });
      bar.style.height = share ? `max(1px, ${share}%)` : "0";
      return bar;
    });
    return element("div", {}, ...bars, at % gap ? "" : element("span", {}, roundSize(one.least)));
  });
  const label = `Sizes of ${operation}`;
  const area = element("div", { class: "bins", role: "img", tabindex: 0, "aria-label": label });
  area.append(...columns);
  const whole = `${bytes(sum)} in ${messagesText(calls, mean)}`;
  const reading = element("p", { class: "detail", role: "status" }, whole);
  let chosen = -1;
  /** @param {number} index Or -1 for none. */
  const choose = (index) => {
    chosen = index;
    columns.forEach((one, i) => one.classList.toggle("chosen", i === index));
    reading.textContent = index < 0 ? whole : sizeReading(classes[index]);
  };
  columns.forEach((one, i) => one.addEventListener("pointerenter", () => choose(i)));
  for (const event of ["mouseleave", "blur"]) area.addEventListener(event, () => choose(-1));
  onKeys(area, {
    ArrowLeft: () => choose(Math.max(chosen - 1, 0)),
    ArrowRight: () => choose(Math.min(chosen + 1, classes.length - 1)),
  });
  const caption = element("figcaption", {}, element("b", { class: "name" }, operation));
  return element("figure", { class: "plot" }, caption, area, reading);
}

/** @param {Profile} profile */
export function addTalk(profile) {
  const { cells, histograms } = profile.analysis.talk;
  if (cells.length) addMatrix(profile);
  if (!histograms.length) return;
  const note = "A collective counts once on each rank. The top of a plot is 100%.";
  const keys = ["share of the messages", "share of the bytes"].map((name, i) =>
    element("li", { class: `colour-${i}` }, name),
  );
  addSection("Message sizes", note).body.append(
    element("ul", { class: "legend sizes-key" }, ...keys),
    element("div", { class: "sizes" }, ...histograms.map(sizesFigure)),
  );
}
