// The page of a comparison.
import { addNotice, addSection, addSummary, button } from "./dom.js";
import { Flame } from "./flame.js";
import {
  bytes, count, estimatesText, marked, percent, seconds, signed, valuesText,
} from "./format.js";
import { addGrid } from "./grid.js";
import { metricLook } from "./sheet.js";
import { everyNode, pathText, treeNode } from "./tree.js";
import { addVerdict, changeKind, hasEstimate } from "./verdict.js";

/** @import { Formatter } from "./format.js" */
/** @import { Column } from "./grid.js" */
/** @import { Tree } from "./tree.js" */

/** Growth, or shrinking, by this factor gets the full colour. */
const FULL_COLOUR = 2;
const IN_BOUNDS = "in bounds";

/**
 * @template T
 * @param {string} title
 * @param {(data: T) => Difference} figure
 * @param {"by" | "percent"} part
 * @param {Formatter} format
 * @returns {Column<T>}
 */
function changeColumn(title, figure, part, format) {
  return {
    title,
    value: (d) => figure(d)[part],
    estimated: (d) => hasEstimate(figure(d)),
    inBounds: (d) => figure(d).within_bounds,
    format: signed(format),
    change: true,
  };
}

/**
 * @template T
 * @param {(data: T) => Difference} figure
 * @param {Formatter} format
 * @returns {Column<T>[]}
 */
function changeColumns(figure, format) {
  /** @type {(title: string, side: Side) => Column<T>} */
  const sideColumn = (title, side) => ({
    title,
    value: (d) => figure(d)[side],
    estimated: (d) => figure(d)[`${side}_error`],
    format,
  });
  return [
    sideColumn("Before", "before"),
    sideColumn("After", "after"),
    changeColumn("Change", figure, "by", format),
    changeColumn("%", figure, "percent", percent),
  ];
}

/** @param {Change} timer @param {"inclusive" | "exclusive"} figure */
function statusText(timer, figure) {
  if (timer.status === "both") return timer.changes[figure].within_bounds ? IN_BOUNDS : "";
  return timer.maybe_in_other ? `${timer.status}, or in “Other”` : timer.status;
}

/** Each timer's node, by its path as JSON. @param {Diff} diff */
function changeNodes(diff) {
  /** @type {Map<string, Tree<Change>>} */
  const nodes = new Map();
  for (const timer of [...diff.timers].sort((a, b) => a.path.length - b.path.length)) {
    const parent = nodes.get(JSON.stringify(timer.path.slice(0, -1)));
    nodes.set(JSON.stringify(timer.path), treeNode(timer.name, timer, parent));
  }
  return nodes;
}

/** @param {Change} timer @param {number | null} change */
function changeFill(timer, change) {
  if (timer.status !== "both") return "var(--new-frame)";
  const strength = Math.min(1, Math.abs(Math.log1p((change ?? 0) / 100)) / Math.log(FULL_COLOUR));
  const colour = (change ?? 0) > 0 ? "--slow-frame" : "--fast-frame";
  return `color-mix(in srgb, var(${colour}) ${Math.sqrt(strength) * 100}%, var(--plain-frame))`;
}

/** @param {Diff} diff @param {Tree<Change>[]} roots */
function addChangeFlame(diff, roots) {
  const figure = diff.by === "name" ? "exclusive" : "inclusive";
  /** @type {Side} */
  let side = "after";
  const growths = new Map(diff.timers.map((timer, i) => [timer.changes, diff.analysis.growth[i]]));
  const changeOf = (/** @type {Change} */ timer) => growths.get(timer.changes) ?? 0;
  const allowing = diff.allows_for_steps ? ", for the same number of steps" : "";
  const note =
    `Width is ${figure} time. Red is slower and blue faster${allowing}; ` +
    "purple is in one run only.";
  const section = addSection("Flame graph", note);
  const switches = /** @type {Side[]} */ (["before", "after"]).map((choice) => {
    const made = button(`Widths ${choice}`, () => {
      side = choice;
      for (const other of switches) other.setAttribute("aria-pressed", String(other === made));
      flame.layOut();
    });
    made.setAttribute("aria-pressed", String(choice === side));
    return made;
  });
  section.heading.append(...switches);
  const flame = new Flame(section, {
    roots,
    title: diff.total.name,
    total: () => diff.total[side]?.inclusive ?? 0,
    value: (timer) => timer[side]?.[figure] ?? 0,
    fill: ({ data }) => changeFill(data, changeOf(data)),
    label: (timer) =>
      timer.status === "both"
        ? marked(signed(percent)(changeOf(timer) || null), hasEstimate(timer.changes[figure]))
        : timer.status,
    describe: (timer) => {
      const change = timer ? timer.changes[figure] : diff.total.changes.inclusive;
      const times = /** @type {Side[]} */ (["before", "after"]).map(
        (run) => marked(seconds(change[run]), change[`${run}_error`]) || "absent",
      );
      return times.join(" → ");
    },
  });
  return flame;
}

/** Gives the table of timers. @param {Diff} diff @param {Tree<Change>[]} roots */
function addTimerChanges(diff, roots) {
  if (!roots.length) return null;
  const flame = addChangeFlame(diff, roots);
  const flat = (/** @type {Tree<Change>[]} */ nodes) =>
    nodes.map((n) => treeNode(pathText(n), n.data));
  const nodes = everyNode(roots);
  /** @type {(title: string, figure: keyof Timing) => Column<Change>} */
  const growthColumn = (title, figure) => ({
    ...changeColumn(title, (timer) => timer.changes[figure], "percent", percent),
    hidden: figure === "per_step" && !(diff.before.steps && diff.after.steps),
  });
  /** @type {(text: (timer: Change) => string) => Column<Change>} */
  const noteColumn = (text) => ({ title: "Note", text, width: 170 });
  /** @type {(figure: keyof Timing, format: Formatter) => Column<Change>[]} */
  const columnsOf = (figure, format) => changeColumns((timer) => timer.changes[figure], format);

  addGrid("What changed", "Exclusive time on the slowest thread or rank.", {
    first: "Timer",
    roots: flat(nodes),
    sortBy: "Change",
    columns: [...columnsOf("exclusive", seconds), noteColumn((t) => statusText(t, "exclusive"))],
  });
  const table = addGrid("Timers", "Inclusive time.", {
    first: "Timer",
    roots,
    sortBy: "Change",
    columns: [
      ...columnsOf("inclusive", seconds),
      growthColumn("Per call", "per_call"),
      growthColumn("Per step", "per_step"),
      noteColumn((timer) => (timer.fails ? "over the limit" : statusText(timer, "inclusive"))),
    ],
    activate: (node) => flame.reveal(node),
    shows: "the graph",
  });
  addGrid("Calls", "", {
    first: "Timer",
    roots: flat(nodes.filter(({ data }) => data.changes.calls.by)),
    sortBy: "Change",
    columns: columnsOf("calls", count),
  });
  return table;
}

/** @param {Diff} diff */
function addMetricChanges({ timers, analysis }) {
  for (const metric of analysis.metrics) {
    const { title, format } = metricLook(metric);
    addGrid(`Change in ${metric.heading}`, `${title}, in the timers where it changed much.`, {
      first: "Timer",
      roots: metric.timers.map((i) => treeNode(timers[i].path.join(" › "), timers[i])),
      lead: "Change",
      columns: changeColumns((timer) => timer.changes[metric.key], format),
    });
  }
}

/**
 * @template {FunctionChange} T
 * @param {string} title @param {string} note @param {T[]} rows
 * @param {(row: T) => Difference} figure @param {Formatter} format
 */
function addFunctionChanges(title, note, rows, figure, format) {
  addGrid(title, note, {
    first: "Function",
    roots: rows.map((row) => treeNode(row.name, row)),
    sortBy: "Change",
    tag: (row) => row.source ?? "",
    columns: [
      ...changeColumns(figure, format),
      { title: "Note", text: (row) => (figure(row).within_bounds ? IN_BOUNDS : "") },
    ],
  });
}

/** @param {Diff} diff */
function addMemoryChanges({ memory }) {
  const roots = memory.map((row) =>
    treeNode([row.arena ?? "resident in the process", ...row.path].join(" › "), row),
  );
  addGrid("Peak memory", "Each arena's and site's own peak, on the largest rank.", {
    first: "Arena and site",
    roots,
    sortBy: "Change",
    columns: changeColumns((row) => row.peak, bytes),
  });
}

/** @param {string} title @param {SettingChange[]} changes */
function addSettingChanges(title, changes) {
  const text = (/** @type {string[] | null} */ values) =>
    values ? valuesText(values) : "(not set)";
  if (!changes.length) addSection(title, "None differ.");
  addGrid(title, "Those that differ.", {
    first: "Key",
    roots: changes.map((change) => treeNode(change.key, change)),
    columns: [
      { title: "Before", text: (change) => text(change.before) },
      { title: "After", text: (change) => text(change.after) },
    ],
  });
}

/** @param {Diff} diff */
export function showDiff(diff) {
  const { total, gate } = diff;
  const time = total.changes.inclusive;
  /** @type {(change: Difference, part: "by" | "percent", format: Formatter) => string[]} */
  const growth = (change, part, format) =>
    change.within_bounds
      ? [part === "by" ? marked(signed(format)(change.by), true) : IN_BOUNDS]
      : [
          marked(signed(format)(change[part]), hasEstimate(change)),
          diff.allows_for_steps ? "" : changeKind(change[part]),
        ];
  addSummary(
    `${diff.before.file} → ${diff.after.file}${diff.subtree ? `, in ${diff.subtree}` : ""}`,
    [
      ["Before", marked(seconds(time.before), time.before_error)],
      ["After", marked(seconds(time.after), time.after_error)],
      time.before === null || time.after === null ? [] : ["Change", ...growth(time, "by", seconds)],
      ["In per cent", ...growth(time, "percent", percent)],
      ["Steps", diff.allows_for_steps ? `${diff.before.steps} → ${diff.after.steps}` : ""],
      ["Per step", ...growth(total.changes.per_step, "percent", percent)],
      gate
        ? [`Limit of ${gate.fail_over}%`, ...(gate.failures ? ["failed", "slower"] : ["passed"])]
        : [],
    ],
  );
  const nodes = changeNodes(diff);
  addVerdict(
    diff.verdict,
    (path) => nodes.get(JSON.stringify(path)),
    (node) => table?.reveal(node),
  );
  for (const warning of diff.warnings) addNotice(`Warning: ${warning}.`);
  if (diff.largest_error_seconds) {
    const unsure = `A change that is “${IN_BOUNDS}” may be only the error of those estimates.`;
    addNotice(`${estimatesText(diff.largest_error_seconds)} ${unsure}`);
  }
  if (diff.by === "name") addNotice("Timers are compared by name, without a call tree.");
  const table = addTimerChanges(diff, [...nodes.values()].filter((node) => !node.parent));
  addFunctionChanges("Functions", "Sampled CPU time.", diff.functions, (f) => f.seconds, seconds);
  addMetricChanges(diff);
  addMemoryChanges(diff);
  addFunctionChanges("Callers", "Held at the peak.", diff.callers, (f) => f.at_peak_bytes, bytes);
  if (diff.params) addSettingChanges("Parameters", diff.params);
  if (diff.labels.length) addSettingChanges("Labels", diff.labels);
}
