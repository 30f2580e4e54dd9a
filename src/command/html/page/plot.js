// Line plots. Everything is placed in per cent of the plot, and labels are HTML, so a plot fits any
// width and the printed page without being drawn again.
import { byId, element, onKeys } from "./dom.js";

/** @import { Section } from "./dom.js" */
/** @import { Formatter } from "./format.js" */

/** As in style.css. */
const COLOURS = 6;
const MOST_TICKS = 6;

/**
 * @typedef {object} Axis A linear one starts at `from`, or else at 0.
 * @property {Formatter} format
 * @property {string} [title]
 * @property {boolean} [log]
 * @property {number} [from]
 * @property {number[]} [ticks] Else round numbers.
 * @property {"whole" | "binary"} [round] Those are whole, or round in KiB, MiB and so on.
 */

/**
 * @typedef {object} Curve
 * @property {string} name
 * @property {(number | null)[]} y One for each of the plot's `x`. A null has no point.
 * @property {(number | null)[]} [low] With `high`, a band around the line.
 * @property {(number | null)[]} [high]
 * @property {"line" | "dots" | "both" | "guide"} [look] A guide is dashed and grey.
 */

/**
 * @typedef {object} PlotOptions
 * @property {string} title
 * @property {number[]} x In rising order.
 * @property {Axis} across
 * @property {Axis} up
 * @property {Curve[]} curves
 * @property {(index: number) => string} [place] Names the `x` that the reader points at.
 * @property {{x: number, label: string}[]} [marks] Upright lines.
 */

/** @param {number} low @param {number} high @param {Axis} axis */
function roundTicks(low, high, { log, round }) {
  if (log) {
    const [first, last] = [Math.floor(Math.log2(low)), Math.ceil(Math.log2(high))];
    const gap = Math.ceil((last - first + 1) / MOST_TICKS);
    const length = Math.ceil((last - first) / gap) + 1;
    return Array.from({ length }, (_, i) => 2 ** (first + i * gap));
  }
  const unit = round === "binary" ? 1024 ** Math.max(0, Math.floor(Math.log2(high) / 10)) : 1;
  const least = (high - low) / (MOST_TICKS - 1) / unit;
  const power = 10 ** Math.floor(Math.log10(least));
  const factor = [1, 2, 5].find((each) => each * power >= least) ?? 10;
  const gap = Math.max(unit * power * factor, round ? 1 : 0);
  const first = Math.floor(low / gap);
  return Array.from({ length: Math.ceil(high / gap) - first + 1 }, (_, i) => (first + i) * gap);
}

/**
 * An axis's ticks, and a value's place on it from 0 to 100.
 * @param {Axis} axis @param {number[]} values @param {boolean} endsAtTick
 */
function axisOf(axis, values, endsAtTick) {
  const all = [...values, ...(axis.ticks ?? [])].filter((value) => !axis.log || value > 0);
  let low = all.reduce((a, b) => Math.min(a, b), axis.from ?? (axis.log ? Infinity : 0));
  let high = all.reduce((a, b) => Math.max(a, b), -Infinity);
  if (low === Infinity) low = 1;
  if (!(high > low)) high = axis.log ? low * 2 : low + 1;
  const ticks = axis.ticks ?? roundTicks(low, high, axis);
  if (endsAtTick) [low, high] = [Math.min(low, ...ticks), Math.max(high, ...ticks)];
  const bend = axis.log ? (/** @type {number} */ value) => Math.log(Math.max(value, low)) : Number;
  return {
    ticks: ticks.filter((tick) => tick >= low && tick <= high),
    at: (/** @type {number} */ value) =>
      (100 * (bend(value) - bend(low))) / (bend(high) - bend(low)),
  };
}

/** A round number needs no zeros after its point. @param {Axis} axis @param {number} tick */
function tickText({ format }, tick) {
  return format(tick).replace(/\.0+(?!\d)|(?<=\.\d*[1-9])0+(?!\d)/, "");
}

class Plot {
  /** @param {PlotOptions} options */
  constructor(options) {
    const { title, x, across, up, curves, marks = [] } = options;
    const heights = curves.flatMap(({ y, high = [] }) => [...y, ...high]).filter((y) => y !== null);
    this.options = options;
    this.across = axisOf(across, x, false);
    this.up = axisOf(up, heights, true);
    this.chosen = -1;

    const template = /** @type {HTMLTemplateElement} */ (byId("canvas"));
    this.canvas = /** @type {SVGElement} */ (template.content.children[0].cloneNode());
    this.area = element("div", { class: "area", role: "img", tabindex: 0, "aria-label": title });
    this.cursor = element("i", { class: "cursor", hidden: "" });
    this.place = element("span", { role: "status" });
    this.readings = curves.map(() => element("b"));
    this.area.append(this.canvas, this.cursor);
    this.drawAxes();
    for (const mark of marks) this.label("flag", mark.label, "left", this.across.at(mark.x));
    let colours = 0;
    const keys = curves.map((curve, i) => {
      const colour = curve.look === "guide" ? "guide" : `colour-${colours++ % COLOURS}`;
      this.drawCurve(curve, colour);
      const name = element("span", { class: "name path" }, element("span", {}, curve.name));
      name.title = curve.name;
      return element("li", { class: `${colour} ${curve.look ?? ""}` }, name, this.readings[i]);
    });
    this.figure = element(
      "figure",
      { class: "plot" },
      element("figcaption", {}, element("b", {}, title), this.place),
      this.area,
      element("p", { class: "across" }, across.title ?? ""),
      element("ul", { class: "legend" }, ...keys),
    );
    this.listen();
  }

  /** @param {string} kind @param {string} outline */
  path(kind, outline) {
    const path = document.createElementNS(this.canvas.namespaceURI, "path");
    path.setAttribute("class", kind);
    path.setAttribute("d", outline);
    this.canvas.append(path);
  }

  /** @param {string} kind @param {string} text @param {"left"|"bottom"} side @param {number} at */
  label(kind, text, side, at) {
    const label = element("span", { class: kind }, element("span", {}, text));
    label.style[side] = `${at}%`;
    this.area.append(label);
  }

  drawAxes() {
    const { across, up } = this.options;
    this.path("rule", this.up.ticks.map((y) => `M0 ${100 - this.up.at(y)}H100`).join(""));
    for (const y of this.up.ticks) this.label("y", tickText(up, y), "bottom", this.up.at(y));
    for (const x of this.across.ticks)
      this.label("x", tickText(across, x), "left", this.across.at(x));
  }

  /** @param {(number | null)[]} values */
  points(values) {
    const { x } = this.options;
    return values.flatMap((y, i) =>
      y === null ? [] : `${this.across.at(x[i]).toFixed(2)} ${(100 - this.up.at(y)).toFixed(2)}`,
    );
  }

  /** @param {Curve} curve @param {string} colour */
  drawCurve({ y, low = [], high = [], look = "line" }, colour) {
    const [line, band] = [this.points(y), [...this.points(high), ...this.points(low).reverse()]];
    if (band.length) this.path(`band ${colour}`, `M${band.join("L")}Z`);
    if (line.length && look !== "dots") this.path(`line ${colour}`, `M${line.join("L")}`);
    if (look === "dots" || look === "both" || line.length === 1)
      this.path(`${look === "dots" ? "specks" : "dots"} ${colour}`, `M${line.join("h0M")}h0`);
  }

  listen() {
    const { x } = this.options;
    this.area.addEventListener("pointermove", ({ clientX }) => {
      const { left, width } = this.area.getBoundingClientRect();
      const gaps = x.map((at) => Math.abs(left + (width * this.across.at(at)) / 100 - clientX));
      this.choose(gaps.indexOf(Math.min(...gaps)));
    });
    this.area.addEventListener("mouseleave", () => this.choose(-1));
    this.area.addEventListener("blur", () => this.choose(-1));
    onKeys(this.area, {
      ArrowLeft: () => this.choose(Math.max(this.chosen - 1, 0)),
      ArrowRight: () => this.choose(Math.min(this.chosen + 1, x.length - 1)),
      Home: () => this.choose(0),
      End: () => this.choose(x.length - 1),
    });
  }

  /** Writes each curve's figure beside its name. @param {number} index Or -1 for none. */
  choose(index) {
    const { x, across, up, curves, place } = this.options;
    this.chosen = index;
    this.cursor.hidden = index < 0;
    this.cursor.style.left = `${this.across.at(x[index] ?? 0)}%`;
    const plain = () => `${across.title ?? ""} ${across.format(x[index])}`.trim();
    this.place.textContent = index < 0 ? "" : (place ?? plain)(index);
    curves.forEach(({ y, low, high }, i) => {
      const [least, most] = [up.format(low?.[index]), up.format(high?.[index])];
      const range = least === most ? "" : ` (${least} to ${most})`;
      this.readings[i].textContent = up.format(y[index]) + range;
    });
  }
}

/**
 * Adds plots to a section, side by side where there is room.
 * @param {Section} section @param {PlotOptions[]} plots
 */
export function addPlots(section, plots) {
  const figures = plots.map((options) => new Plot(options).figure);
  section.body.append(element("div", { class: "plots" }, ...figures));
}
