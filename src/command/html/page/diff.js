// The page of a comparison.
import { addNotice, addSection, addSummary, button } from "./dom.js";
import { Flame } from "./flame.js";
import {
  bytes, count, estimatesText, marked, percent, seconds, signed, valuesText,
} from "./format.js";
import { addGrid } from "./grid.js";
import { everyNode, pathText, treeNode } from "./tree.js";

/** @import { Formatter } from "./format.js" */
/** @import { Column } from "./grid.js" */
/** @import { Tree } from "./tree.js" */

/** Growth, or shrinking, by this factor gets the full colour. */
const FULL_COLOUR = 2;
const IN_BOUNDS = "in bounds";

/** @param {Difference} difference */
const hasEstimate = (difference) => difference.before_error ?? difference.after_error;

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

/** @param {Diff} diff @returns {Tree<Change>[]} */
function changeTrees(diff) {
  /** @type {Map<string, Tree<Change>>} */
  const nodes = new Map();
  for (const timer of [...diff.timers].sort((a, b) => a.path.length - b.path.length)) {
    const parent = nodes.get(JSON.stringify(timer.path.slice(0, -1)));
    nodes.set(JSON.stringify(timer.path), treeNode(timer.name, timer, parent));
  }
  return [...nodes.values()].filter((node) => !node.parent);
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
  const changeOf = (/** @type {Change} */ { changes: { surprise } }) =>
    surprise.within_bounds ? 0 : surprise.percent;
  const allowing = diff.allows_for_steps ? ", allowing for the steps" : "";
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
        ? marked(signed(percent)(changeOf(timer) || null), hasEstimate(timer.changes.surprise))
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

/** @param {Diff} diff */
function addTimerChanges(diff) {
  const roots = changeTrees(diff);
  if (!roots.length) return;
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
  const noteColumn = (text) => ({
    title: "Note",
    text,
    width: 170,
    hidden: !diff.timers.some(text),
  });
  /** @type {(figure: keyof Timing, format: Formatter) => Column<Change>[]} */
  const columnsOf = (figure, format) => changeColumns((timer) => timer.changes[figure], format);

  addGrid("What changed", "Exclusive time on the slowest thread or rank.", {
    first: "Timer",
    roots: flat(nodes),
    sortBy: "Change",
    columns: [...columnsOf("exclusive", seconds), noteColumn((t) => statusText(t, "exclusive"))],
  });
  addGrid("Timers", "Inclusive time.", {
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
  });
  addGrid("Calls", "", {
    first: "Timer",
    roots: flat(nodes.filter(({ data }) => data.changes.calls.by)),
    sortBy: "Change",
    columns: columnsOf("calls", count),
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
  const kind = (/** @type {number | null} */ change) =>
    !change ? "" : change > 0 ? "slower" : "faster";
  /** @type {(change: Difference, part: "by" | "percent", format: Formatter) => string[]} */
  const growth = (change, part, format) =>
    change.within_bounds
      ? [part === "by" ? marked(signed(format)(change.by), true) : IN_BOUNDS]
      : [marked(signed(format)(change[part]), hasEstimate(change)), kind(change[part])];
  addSummary(
    `${diff.before.file} → ${diff.after.file}${diff.subtree ? `, in ${diff.subtree}` : ""}`,
    [
      ["Before", marked(seconds(time.before), time.before_error)],
      ["After", marked(seconds(time.after), time.after_error)],
      ["Change", ...growth(time, "by", seconds)],
      ["In per cent", ...growth(time, "percent", percent)],
      ["Steps", diff.allows_for_steps ? `${diff.before.steps} → ${diff.after.steps}` : ""],
      ["Per step", ...growth(total.changes.per_step, "percent", percent)],
      gate
        ? [`Limit of ${gate.fail_over}%`, gate.failures ? "failed" : "passed", kind(gate.failures)]
        : [],
    ],
  );
  for (const warning of diff.warnings) addNotice(`Warning: ${warning}.`);
  if (diff.largest_error_seconds) {
    const unsure = `A change that is “${IN_BOUNDS}” may be only the error of those estimates.`;
    addNotice(`${estimatesText(diff.largest_error_seconds)} ${unsure}`);
  }
  if (diff.by === "name") addNotice("Timers are compared by name, without a call tree.");
  addTimerChanges(diff);
  addMemoryChanges(diff);
  if (diff.params) addSettingChanges("Parameters", diff.params);
  if (diff.labels.length) addSettingChanges("Labels", diff.labels);
}
