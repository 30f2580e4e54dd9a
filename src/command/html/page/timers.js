// A profile's sections on time: the flame graph, the tree, names, regions and imbalance.
import { addSection } from "./dom.js";
import { Flame } from "./flame.js";
import { bytes, count, marked, percent, seconds } from "./format.js";
import { addGrid } from "./grid.js";
import { column, sheetTrees } from "./sheet.js";
import { everyNode, pathText, treeNode } from "./tree.js";

/** @import { Column } from "./grid.js" */
/** @import { Tree } from "./tree.js" */

/** A warm colour that a name keeps from one report to the next. @param {string} name */
function warmFill(name) {
  let hash = 0;
  for (let i = 0; i < name.length; i++) hash = (hash * 31 + name.charCodeAt(i)) % 9973;
  return `hsl(${8 + (hash % 38)} var(--frame-colour) var(--frame-light))`;
}

/** @param {Analysis} analysis @param {boolean} spread @returns {Column<Line>[]} */
function timeColumns({ timers, largest_error }, spread) {
  const synchronized = timers.some((line) => "synchronized_seconds" in line);
  return [
    column("Calls", "calls", count),
    column("Inclusive", "mean", seconds),
    column("Incl. max", "max", seconds, !spread),
    column("Incl. ±", "error", seconds, !largest_error),
    column("Exclusive", "exclusive", seconds),
    column("Excl. ±", "exclusive_error", seconds, !largest_error),
    column("Synchronized", "synchronized_seconds", seconds, !synchronized),
    column("Synchr. excl.", "synchronized_exclusive_seconds", seconds, !synchronized),
    column("Per call", "per_call", seconds),
    column("% of run", "share", percent),
    {
      title: "Note",
      text: (line) => (line.is_misnested ? "wrongly nested" : ""),
      width: 140,
      hidden: !timers.some((line) => line.is_misnested),
    },
  ];
}

/** @param {Meta} meta @param {Tree<Line>[]} roots */
function addFlame(meta, roots) {
  // Without a tree, only exclusive times can stand side by side.
  const width = meta.from_log ? "exclusive" : "mean";
  /** @type {(line: Line, key: Figure) => string} */
  const time = (line, key) => marked(seconds(line[key] ?? 0), line.estimates?.includes(key));
  const note = `Width is ${meta.from_log ? "exclusive" : "inclusive"} time.`;
  return new Flame(addSection("Flame graph", note), {
    roots,
    title: "whole run",
    total: () => meta.seconds.avg,
    value: (line) => line[width] ?? 0,
    fill: (node) => warmFill(node.name),
    label: (line) => time(line, width),
    describe: (line) =>
      line
        ? `${time(line, "mean")} inclusive, ${time(line, "exclusive")} exclusive, ` +
          `${percent(line.share ?? 0)} of the run, calls: ${count(line.calls ?? 0)}`
        : seconds(meta.seconds.avg),
  });
}

/** @param {Profile} profile @param {Column<Line>[]} columns */
function addFlatTables({ meta, regions, analysis }, columns) {
  addGrid("By name", "Main threads, whoever the caller.", {
    first: "Timer",
    columns,
    roots: meta.from_log ? [] : sheetTrees(analysis.flat),
    sortBy: "Exclusive",
  });
  const roots = analysis.regions.flatMap((lines, i) => {
    const own = lines.find((line) => line.name === `REG::${regions[i].name}`);
    const node = treeNode(regions[i].name, own ?? lines[0]);
    for (const line of lines) if (line !== own) treeNode(line.name, line, node);
    return lines.length ? [node] : [];
  });
  const note = "The timers that began inside each region.";
  addGrid("Regions", note, { first: "Timer", columns, roots, sortBy: "Inclusive" });
}

/** @param {Analysis} analysis */
function addMetrics({ metrics, timers }) {
  const formats = { seconds, bytes, count, percent };
  const known = metrics.filter(({ key }) => timers.some((line) => key in line));
  const note = "Means over threads and ranks, in the calls that were measured.";
  addGrid("Metrics", note, {
    first: "Timer",
    roots: known.length ? sheetTrees(timers) : [],
    sortBy: "Inclusive",
    small: (line) => (line.share ?? 100) < 1,
    columns: [
      column("Inclusive", "mean", seconds),
      ...known.map(({ key, heading, unit }) =>
        column(heading[0].toUpperCase() + heading.slice(1), key, formats[unit]),
      ),
      {
        title: "Covers",
        text: ({ measured_calls: some, calls }) =>
          some ? `${count(some)} of ${count(calls ?? 0)} calls` : "",
        width: 160,
        hidden: !timers.some((line) => line.measured_calls),
      },
    ],
  });
}

/** @param {Profile} profile @param {Tree<Line>[]} nodes */
function addImbalance({ meta, analysis }, nodes) {
  const paths = new Map(nodes.map((node) => [node.data.source, pathText(node)]));
  const roots = analysis.imbalance.map((line) => treeNode(paths.get(line.source) ?? "", line));
  const note = "Exclusive time over threads and ranks. Lost is the slowest minus the mean.";
  addGrid("Imbalance", note, {
    first: "Timer",
    roots,
    sortBy: "Lost",
    columns: [
      column("Min", "min", seconds),
      column("Mean", "mean", seconds),
      column("Max", "max", seconds),
      column("Slowest rank", "rank", count, meta.from_log || meta.ranks < 2),
      column("Lost", "lost", seconds),
      column("% of max", "share", percent),
    ],
  });
}

/** @param {Profile} profile */
export function addTimers(profile) {
  const { meta, analysis } = profile;
  const roots = sheetTrees(analysis.timers);
  if (!roots.length) return;
  const spread = analysis.timers.some((line) => line.max !== line.mean);
  const columns = timeColumns(analysis, spread);
  const flame = addFlame(meta, roots);
  const note = "Times are means over threads and ranks; calls are totals; % is of the max.";
  addGrid("Timers", spread ? note : "", {
    first: "Timer",
    columns,
    roots,
    sortBy: meta.from_log ? "Exclusive" : "Inclusive",
    small: (line) =>
      (line.share ?? 100) < 1 && (line.synchronized_seconds ?? 0) < meta.seconds.max / 100,
    activate: (node) => flame.reveal(node),
  });
  addFlatTables(profile, columns);
  addImbalance(profile, everyNode(roots));
  addMetrics(analysis);
}
