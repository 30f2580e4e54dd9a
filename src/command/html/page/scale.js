// The page of a scaling study. Its data is what `tinyprof scale --format json` writes.
import { addNotice, addSection, addSummary, element } from "./dom.js";
import { bytes, count, percent, ratio, seconds, signed } from "./format.js";
import { addGrid } from "./grid.js";
import { addPlots } from "./plot.js";
import { treeNode } from "./tree.js";

/** @import { Column } from "./grid.js" */
/** @import { Axis, Curve, PlotOptions } from "./plot.js" */

/**
 * @typedef {Record<"seconds" | "speedup" | "efficiency_percent" | "lost_seconds", number | null>
 *   & {estimated: boolean}} Scaling
 * @typedef {Scaling & {label: string, words: string, complete: boolean, runs: {file: string}[]}
 *   & Record<"ranks" | "threads" | "workers" | "ideal_speedup" | "ideal_seconds", number>
 *   & Record<"steps" | "min_seconds" | "max_seconds" | "load_balance_percent"
 *            | "communication_percent" | "peak_resident_bytes", number | null>} StudySize
 * @typedef {{name: string, poor_from: number | null, matters: boolean, at: Scaling[]}} StudyRow
 * @typedef {{scaling: string, steps: number | null, poor_percent: number, sizes: StudySize[]}
 *   & Record<"verdict" | "warnings", string[]>
 *   & Record<"exclusive" | "inclusive" | "functions", StudyRow[]>} Study
 */

/** As many as a plot has colours. */
const TIMERS_PLOTTED = 6;
const SIZES_TICKED = 8;

/**
 * What all plots share. Sizes stand at their number of threads in all, unless two have the same.
 * @param {StudySize[]} sizes
 */
function acrossSizes(sizes) {
  const apart = sizes.every((size, i) => !i || size.workers > sizes[i - 1].workers);
  const x = sizes.map((size, i) => (apart ? size.workers : i));
  const gap = Math.ceil(sizes.length / SIZES_TICKED);
  /** @type {Axis} */
  const across = {
    title: sizes.some((size) => size.threads > 1) ? "ranks x threads" : "ranks",
    log: apart,
    ticks: x.filter((_, i) => (x.length - 1 - i) % gap === 0),
    format: (value) => sizes[x.indexOf(value ?? 0)]?.label ?? "",
  };
  return { x, across, place: (/** @type {number} */ index) => sizes[index].words };
}

/**
 * @param {string} name @param {(number | null)[]} y @param {Curve["look"]} look
 * @returns {Curve}
 */
function sizeCurve(name, y, look = "both") {
  return { name, y, look };
}

/** @param {Study} study */
function addRunPlots({ sizes, scaling, poor_percent: poor }) {
  const shared = acrossSizes(sizes);
  /** @type {(name: string, key: keyof StudySize, look?: Curve["look"]) => Curve} */
  const curve = (name, key, look) =>
    sizeCurve(name, sizes.map((size) => /** @type {number | null} */ (size[key])), look);
  const time = {
    ...curve("measured", "seconds"),
    low: sizes.map((size) => size.min_seconds),
    high: sizes.map((size) => size.max_seconds),
  };
  const factors = [
    curve("load balance", "load_balance_percent"),
    curve("communication", "communication_percent"),
  ].filter(({ y }) => y.slice(1).some((value) => value !== null));
  const { log } = shared.across;
  addPlots(addSection("Runs", "Of repeated runs the median counts, and a band shows the others."), [
    {
      ...shared,
      title: scaling === "weak" ? "Scaled speed-up" : "Speed-up",
      up: { format: ratio, log },
      curves: [curve("measured", "speedup"), curve("ideal", "ideal_speedup", "guide")],
    },
    {
      ...shared,
      title: "Efficiency",
      up: { format: percent },
      curves: [
        curve("of scaling", "efficiency_percent"),
        ...factors,
        sizeCurve("poor below", sizes.map(() => poor), "guide"),
      ],
    },
    {
      ...shared,
      title: "Time",
      up: { format: seconds, log: log && scaling !== "weak" },
      curves: [time, curve("ideal", "ideal_seconds", "guide")],
    },
  ]);
}

/** @param {Study} study */
function addTimerPlots(study) {
  /** @type {(title: string, up: Axis, rows: StudyRow[], key: keyof Scaling) => PlotOptions} */
  const plot = (title, up, rows, key) => ({
    ...acrossSizes(study.sizes),
    title,
    up,
    curves: rows
      .filter((row) => row.matters && row.at.some((at) => at[key] !== null))
      .slice(0, TIMERS_PLOTTED)
      .map(({ name, at }) => sizeCurve(name, at.map((one) => /** @type {number} */ (one[key])))),
  });
  const plots = [
    plot("Exclusive time of those that lose most", { format: seconds }, study.exclusive, "seconds"),
    plot("Efficiency of the largest", { format: percent }, study.inclusive, "efficiency_percent"),
    plot("Functions that lose most", { format: seconds }, study.functions, "seconds"),
  ].filter(({ curves }) => curves.length);
  if (plots.length) addPlots(addSection("Timers", "Main threads, on the mean rank."), plots);
}

/** @param {StudySize[]} sizes */
function addSizeTable(sizes) {
  const repeated = (/** @type {StudySize} */ size) => size.runs.length > 1;
  addGrid("Sizes", "Memory is the resident peak of the rank with the most.", {
    first: "Size",
    roots: sizes.map((size) => treeNode(size.words, size)),
    tag: (size) => (size.complete ? "" : "incomplete"),
    lead: "Efficiency",
    columns: [
      { title: "Steps", value: (size) => size.steps, format: count },
      { title: "Time", value: (size) => size.seconds, format: seconds },
      { title: "Min", value: (s) => (repeated(s) ? s.min_seconds : null), format: seconds },
      { title: "Max", value: (s) => (repeated(s) ? s.max_seconds : null), format: seconds },
      { title: "Speed-up", value: (size) => size.speedup, format: ratio },
      { title: "Ideal", value: (size) => size.ideal_speedup, format: ratio },
      { title: "Efficiency", value: (size) => size.efficiency_percent, format: percent },
      { title: "Balance", value: (size) => size.load_balance_percent, format: percent },
      { title: "Comm.", value: (size) => size.communication_percent, format: percent },
      { title: "Memory", value: (size) => size.peak_resident_bytes, format: bytes },
      { title: "Files", text: (size) => size.runs.map((run) => run.file).join(", ") },
    ],
  });
}

/**
 * @param {StudySize[]} sizes @param {string} title @param {string} note
 * @param {StudyRow[]} rows
 */
function addScalingTable(sizes, title, note, rows) {
  const last = sizes.length - 1;
  /** @type {Column<StudyRow>[]} */
  const times = sizes.map(({ label }, i) => ({
    title: `On ${label}`,
    value: (row) => row.at[i].seconds,
    estimated: (row) => row.at[i].estimated,
    format: seconds,
  }));
  /** @type {Column<StudyRow>[]} */
  const judged = [
    { title: "Efficiency", value: (row) => row.at[last].efficiency_percent, format: percent },
    { title: "Lost", value: (r) => r.at[last].lost_seconds, format: signed(seconds), change: true },
    { title: "Poor from", text: (row) => sizes[row.poor_from ?? -1]?.label ?? "", width: 110 },
  ];
  const compared = last ? ` Efficiency and loss are on ${sizes[last].words}.` : "";
  addGrid(title, note + compared, {
    first: "Name",
    roots: rows.map((row) => treeNode(row.name, row)),
    lead: last ? "Lost" : times[0].title,
    columns: last ? [...times, ...judged] : times,
  });
}

/** @param {Study} study */
export function showScale(study) {
  const { sizes } = study;
  const [first, last] = [sizes[0], sizes[sizes.length - 1]];
  const compared = [
    [`time on ${last.words}`, seconds(last.seconds)],
    [study.scaling === "weak" ? "scaled speed-up" : "speed-up", ratio(last.speedup)],
    ["efficiency", percent(last.efficiency_percent)],
  ];
  addSummary(`${study.scaling === "weak" ? "Weak" : "Strong"} scaling`, [
    [`time on ${first.words}`, seconds(first.seconds)],
    ...(first === last ? [] : compared),
    ["steps", count(study.steps)],
  ]);
  study.warnings.forEach(addNotice);
  const sentences = study.verdict.map((line) => element("li", {}, line));
  addSection("Verdict", "").body.append(element("ul", { class: "findings" }, ...sentences));
  if (first !== last) {
    addRunPlots(study);
    addTimerPlots(study);
  }
  addSizeTable(sizes);
  addScalingTable(sizes, "Exclusive", "Each timer's own time.", study.exclusive);
  addScalingTable(sizes, "Inclusive", "With the timers that it calls.", study.inclusive);
  addScalingTable(sizes, "Functions", "Sampled CPU time of the mean thread.", study.functions);
}
