// A profile's sections on time: the flame graph, the tree, names, regions and imbalance.
import { addSection } from "./dom.js";
import { Flame } from "./flame.js";
import { count, percent, seconds } from "./format.js";
import { Grid } from "./grid.js";
import { everyNode, pathText, treeNode } from "./tree.js";

/** @import { Column } from "./grid.js" */
/** @import { Tree } from "./tree.js" */

/** @param {Timer} timer @param {Tree<Timed> | null} parent @returns {Tree<Timed>} */
function timerTree(timer, parent = null) {
  const node = treeNode(timer.name, /** @type {Timed} */ (timer), parent);
  for (const child of timer.children) timerTree(child, node);
  return node;
}

/** A warm colour that a name keeps from one report to the next. @param {string} name */
function warmFill(name) {
  let hash = 0;
  for (let i = 0; i < name.length; i++) hash = (hash * 31 + name.charCodeAt(i)) % 9973;
  return `hsl(${8 + (hash % 38)} var(--frame-colour) var(--frame-light))`;
}

/** @param {Timed} timer @param {Meta} meta */
function perCall(timer, meta) {
  return (timer.inclusive.avg * ((timer.threads ?? meta.ranks) || 1)) / timer.calls;
}

/** @param {Meta} meta @param {boolean} spread @returns {Column<Timed>[]} */
function timeColumns(meta, spread) {
  return [
    { title: "Calls", value: (t) => t.calls, format: count },
    { title: "Inclusive", value: (t) => t.inclusive.avg, format: seconds },
    { title: "Incl. max", value: (t) => t.inclusive.max, format: seconds, hidden: !spread },
    { title: "Exclusive", value: (t) => t.exclusive.avg, format: seconds },
    { title: "Per call", value: (t) => perCall(t, meta), format: seconds },
    {
      title: "% of run",
      value: (t) => t.inclusive.avg / meta.seconds.avg,
      format: percent,
      bar: true,
    },
  ];
}

/** @param {Meta} meta @param {Tree<Timed>[]} roots */
function addFlame(meta, roots) {
  // Without a tree, only exclusive times can stand side by side.
  const value = (/** @type {Timed} */ t) => (meta.from_log ? t.exclusive : t.inclusive).avg;
  const note = `Width is ${meta.from_log ? "exclusive" : "inclusive"} time.`;
  return new Flame(addSection("Flame graph", note), {
    roots,
    title: "whole run",
    total: () => meta.seconds.avg,
    value,
    fill: (node) => warmFill(node.name),
    label: (timer) => seconds(value(timer)),
    describe: (timer) =>
      timer
        ? `${seconds(timer.inclusive.avg)} inclusive, ${seconds(timer.exclusive.avg)} exclusive, ` +
          `${percent(value(timer) / meta.seconds.avg || 0)} of the run, ` +
          `calls: ${count(timer.calls)}`
        : seconds(meta.seconds.avg),
  });
}

/** @param {Profile} profile @param {Column<Timed>[]} columns */
function addFlatTables({ meta, flat, regions }, columns) {
  if (flat.length && !meta.from_log) {
    const section = addSection("By name", "Main threads, whoever the caller.");
    const roots = flat.map((row) => treeNode(row.name, row));
    new Grid(section, { first: "Timer", columns, roots, sortBy: "Exclusive" });
  }
  // A profile's regions are in its tree.
  if (!regions.length || !meta.from_log) return;
  const roots = regions
    .filter((region) => region.flat.length)
    .map((region) => {
      const own = region.flat.find((row) => row.name === `REG::${region.name}`);
      const node = treeNode(region.name, own ?? region.flat[0]);
      for (const row of region.flat) if (row !== own) treeNode(row.name, row, node);
      return node;
    });
  const section = addSection("Regions", "The timers that began inside each region.");
  new Grid(section, { first: "Timer", columns, roots, sortBy: "Inclusive" });
}

/** @param {Meta} meta @param {Tree<Timed>[]} nodes */
function addImbalance(meta, nodes) {
  const roots = nodes
    .filter(({ data }) => data.exclusive.max > data.exclusive.min)
    .map((node) => treeNode(pathText(node), node.data.exclusive));
  if (!roots.length) return;
  const note = "Exclusive time over threads and ranks. Lost is the slowest minus the mean.";
  new Grid(addSection("Imbalance", note), {
    first: "Timer",
    roots,
    sortBy: "Lost",
    columns: [
      { title: "Min", value: (s) => s.min, format: seconds },
      { title: "Mean", value: (s) => s.avg, format: seconds },
      { title: "Max", value: (s) => s.max, format: seconds },
      {
        title: "Slowest rank",
        value: (s) => s.max_rank ?? null,
        format: count,
        hidden: meta.from_log || meta.ranks < 2,
      },
      { title: "Lost", value: (s) => s.max - s.avg, format: seconds },
      { title: "% of max", value: (s) => 1 - s.avg / s.max, format: percent, bar: true },
    ],
  });
}

/** @param {Profile} profile */
export function addTimers(profile) {
  const { meta } = profile;
  const roots = profile.timers.map((timer) => timerTree(timer));
  const nodes = everyNode(roots);
  if (!nodes.length) return;
  const spread = nodes.some(({ data }) => data.inclusive.max > data.inclusive.min);
  const columns = timeColumns(meta, spread);
  const flame = addFlame(meta, roots);
  const note = spread ? "Times are means over threads and ranks; calls are totals." : "";
  new Grid(addSection("Timers", note), {
    first: "Timer",
    columns,
    roots,
    sortBy: meta.from_log ? "Exclusive" : "Inclusive",
    small: (timer) => timer.calls > 0 && timer.inclusive.max < meta.seconds.max / 100,
    activate: (node) => flame.reveal(node),
  });
  addFlatTables(profile, columns);
  addImbalance(meta, nodes);
}
