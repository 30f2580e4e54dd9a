// A profile's sections on time: the flame graph, the tree, and the rankings that lead into it.
import { addSection } from "./dom.js";
import { Flame } from "./flame.js";
import { count, marked, percent, ratio, seconds } from "./format.js";
import { addGrid } from "./grid.js";
import { column, metricLook, sheetTrees, spreadColumns } from "./sheet.js";
import { everyNode, pathText, treeNode } from "./tree.js";

/** @import { Column, Grid } from "./grid.js" */
/** @import { Tree } from "./tree.js" */

/** In per cent of the run. A timer with less shows its functions only once it is unfolded. */
const SHOWS_FUNCTIONS = 10;

/** A timer keeps its warm colour from one report to the next. @param {Tree<Line>} node */
function frameFill({ name, data }) {
  if (data.sampled === "function") return "var(--function-frame)";
  if (data.source < 0) return "var(--plain-frame)";
  let hash = 0;
  for (let i = 0; i < name.length; i++) hash = (hash * 31 + name.charCodeAt(i)) % 9973;
  return `hsl(${8 + (hash % 38)} var(--frame-colour) var(--frame-light))`;
}

/** @param {Line} line @param {Figure} key */
function timeText(line, key) {
  return marked(seconds(line[key] ?? 0), line.estimates?.includes(key));
}

/** @param {Line} line */
function timerTag({ name, place = "", is_misnested, is_distorted, is_as_it_ran }) {
  const words = [
    name.includes(place) ? "" : place,
    is_misnested && "wrongly nested",
    is_distorted && "distorted by the cost of timing",
    is_as_it_ran && "as it ran",
  ];
  return words.filter(Boolean).join(", ");
}

/** @param {Line} line */
function frameText(line) {
  const share = `${percent(line.share ?? 0)} of the run`;
  const parts = line.sampled
    ? [timerTag(line), `${seconds(line.cpu)} of CPU time in samples`, share]
    : [
        `${timeText(line, "mean")} inclusive, ${timeText(line, "exclusive")} exclusive, ${share}`,
        line.calls && `calls: ${count(line.calls)}`,
        line.imbalance && `imbalance ${ratio(line.imbalance)}`,
        line.thread_imbalance && `over threads ${ratio(line.thread_imbalance)}`,
        line.synchronized_seconds && `${seconds(line.synchronized_seconds)} when synchronized`,
      ];
  return parts.filter(Boolean).join(", ");
}

/** @param {Profile} profile @returns {Column<Line>[]} */
function timeColumns({ meta, analysis }) {
  const { timers } = analysis;
  const threadsVary = timers.some(({ threads }) => threads && threads !== meta.ranks);
  const [least, mean, most, imbalance, rank] = spreadColumns("Inclusive", seconds);
  return [
    column("Calls", "calls", count),
    mean,
    column("Incl. ±", "error", seconds),
    column("% of run", "share", percent),
    column("Exclusive", "exclusive", seconds),
    column("Excl. ±", "exclusive_error", seconds),
    column("Synchronized", "synchronized_seconds", seconds),
    column("Synchr. excl.", "synchronized_exclusive_seconds", seconds),
    least,
    most,
    imbalance,
    column("Thread imb.", "thread_imbalance", ratio),
    rank,
    column(meta.threads > meta.ranks ? "Threads" : "Ranks", "threads", count, !threadsVary),
    column("Per call", "per_call", seconds, !timers.some((line) => "mean" in line)),
    column("CPU", "cpu", seconds),
    column("% CPU", "cpu_share", percent),
  ];
}

/** The tree is made at once, since the sections above it lead into it. */
export class TimerSections {
  /** @param {Profile} profile */
  constructor(profile) {
    this.profile = profile;
    const { timers, leaves } = profile.analysis;
    this.roots = sheetTrees(timers.filter((line) => line.source >= 0 || line.mean || leaves[-1]));
    const nodes = everyNode(this.roots);
    for (const node of nodes) sheetTrees(leaves[node.data.source] ?? [], node);
    this.bySource = new Map(nodes.map((node) => [node.data.source, node]));
    this.bySource.delete(-1);
    /** @type {Grid<Line> | null} */
    this.table = null;
  }

  /** @param {number} source */
  pathOf(source) {
    const node = this.bySource.get(source);
    return node ? pathText(node) : "";
  }

  /** @param {Tree<Line> | undefined} node */
  reveal(node) {
    if (node) this.table?.reveal(node);
  }

  /** Goes to the largest of the rows that have its name. @param {Tree<Line>} like */
  revealName({ name, data }) {
    const size = (/** @type {Tree<Line>} */ node) => node.data.exclusive ?? node.data.cpu ?? 0;
    const alike = everyNode(this.roots).filter(
      (node) => node.name === name && node.data.sampled === data.sampled,
    );
    this.reveal(alike.sort((a, b) => size(b) - size(a))[0]);
  }

  add() {
    const columns = timeColumns(this.profile);
    if (this.bySource.size || this.profile.analysis.functions.length)
      this.addTree(columns, this.addFlame());
    this.addHotSpots();
    this.addFunctions();
    this.addImbalance();
    this.addFlatTables(columns);
    this.addMetrics();
  }

  addFlame() {
    const { meta, analysis } = this.profile;
    // Without a tree, only exclusive times can stand side by side.
    const width = meta.from_log ? "exclusive" : "mean";
    const green = Object.keys(analysis.leaves).length ? " Green is a sampled function." : "";
    const note = `Width is ${meta.from_log ? "exclusive" : "inclusive"} time.${green}`;
    return new Flame(addSection("Flame graph", note), {
      roots: this.roots,
      title: "whole run",
      total: () => meta.seconds?.avg ?? 0,
      value: (line) => line[width] ?? 0,
      fill: frameFill,
      label: (line) => timeText(line, width),
      describe: (line) => (line ? frameText(line) : seconds(meta.seconds?.avg) || "time unknown"),
    });
  }

  /** @param {Column<Line>[]} columns @param {Flame<Line>} flame */
  addTree(columns, flame) {
    const { meta, analysis } = this.profile;
    const has = (/** @type {Figure} */ key) => analysis.timers.some((line) => key in line);
    const members = meta.threads > meta.ranks ? "threads" : "ranks";
    const notes = [
      has("max") && `Times are means over ${members}${meta.ranks > 1 ? "; calls per rank" : ""}.`,
      has("imbalance") && "Imb. is max / mean, by step where that is known.",
      has("thread_imbalance") && "Thread imb. is of the threads' work, region by region.",
      has("synchronized_seconds") && "Synchronized times include the device's work.",
      Object.keys(analysis.leaves).length && "ƒ is a sampled function.",
    ];
    const least = (meta.seconds?.max ?? 0) / 100;
    this.table = addGrid("Timers", notes.filter(Boolean).join(" "), {
      first: "Timer",
      columns,
      roots: this.roots,
      sortBy: meta.from_log ? "Exclusive" : "Inclusive",
      small: (line) => (line.share ?? 100) < 1 && (line.synchronized_seconds ?? 0) < least,
      aside: ({ data, children }) =>
        data.sampled === "sum" ||
        ((data.share ?? 0) < SHOWS_FUNCTIONS && children.every((child) => child.data.sampled)) ||
        children.every((child) => child.data.sampled && child.data.sampled !== "function"),
      tag: timerTag,
      kind: (line) => line.sampled ?? "",
      activate: (node) => flame.reveal(node),
      shows: "the graph",
    });
  }

  addHotSpots() {
    const { hot_spots, timers } = this.profile.analysis;
    const synchronized = timers.some((line) => "synchronized_seconds" in line);
    const note = `The most exclusive time${synchronized ? " when synchronized" : ""}, by name.`;
    addGrid("Hot spots", note, {
      first: "Timer",
      roots: this.bySource.size > 1 ? sheetTrees(hot_spots) : [],
      lead: "Exclusive",
      columns: [
        column("Calls", "calls", count),
        column("Exclusive", "mean", seconds),
        column("Max", "max", seconds),
        column("Rank", "rank", count),
        column("% of run", "share", percent),
      ],
      tag: timerTag,
      activate: (node) => this.revealName(node),
      shows: "the tree",
    });
  }

  addFunctions() {
    const { meta, analysis } = this.profile;
    const mean = meta.ranks > 1 ? ", as the mean over ranks" : "";
    addGrid("Functions", `Samples of the CPU time of all threads${mean}.`, {
      first: "Function",
      roots: sheetTrees(analysis.functions),
      lead: "CPU",
      columns: [
        column("CPU", "cpu", seconds),
        { ...column("% CPU", "cpu_share", percent), bar: true },
      ],
      tag: timerTag,
      kind: (line) => line.sampled ?? "",
      activate: (node) => this.revealName(node),
      shows: "the tree",
    });
  }

  addImbalance() {
    const { imbalance } = this.profile.analysis;
    const note = "Exclusive time over threads and ranks. Lost is how far the slowest is behind.";
    addGrid("Imbalance", note, {
      first: "Timer",
      roots: imbalance.map((line) => treeNode(this.pathOf(line.source), line)),
      sortBy: "Lost",
      columns: [
        ...spreadColumns("Mean", seconds),
        column("Lost", "lost", seconds),
        column("% lost", "share", percent),
      ],
      activate: ({ data }) => this.reveal(this.bySource.get(data.source)),
      shows: "the tree",
    });
  }

  /** @param {Column<Line>[]} columns */
  addFlatTables(columns) {
    const { meta, regions, analysis } = this.profile;
    addGrid("By name", "Main threads, whoever the caller.", {
      first: "Timer",
      columns: columns.filter(({ title }) => title !== "Threads" && title !== "Ranks"),
      roots: meta.from_log || this.bySource.size < 2 ? [] : sheetTrees(analysis.flat),
      sortBy: "Exclusive",
      activate: (node) => this.revealName(node),
      shows: "the tree",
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

  addMetrics() {
    const { metrics, timers } = this.profile.analysis;
    const known = metrics.filter(({ key }) => timers.some((line) => key in line));
    addGrid("Metrics", "Means over threads and ranks, in the calls that were measured.", {
      first: "Timer",
      roots: known.length ? sheetTrees(timers.filter((line) => line.source >= 0)) : [],
      sortBy: "Inclusive",
      small: (line) => (line.share ?? 100) < 1,
      columns: [
        column("Inclusive", "mean", seconds),
        ...known.map((one) => column(metricLook(one).title, one.key, metricLook(one).format)),
      ],
      tag: ({ measured_calls: some, calls }) =>
        some ? `${count(some)} of ${count(calls)} calls` : "",
    });
  }
}
