// The page of a comparison.
import { addNotice, addSection, addSummary, button } from "./dom.js";
import { Flame } from "./flame.js";
import { bytes, count, percent, seconds, signed, valuesText } from "./format.js";
import { addGrid } from "./grid.js";
import { everyNode, pathText, treeNode } from "./tree.js";

/** @import { Formatter } from "./format.js" */
/** @import { Column } from "./grid.js" */
/** @import { Tree } from "./tree.js" */

/** Growth, or shrinking, by this factor gets the full colour. */
const FULL_COLOUR = 2;

/**
 * @template T
 * @param {(data: T) => Difference} figure
 * @param {Formatter} format
 * @returns {Column<T>[]}
 */
function changeColumns(figure, format) {
  return [
    { title: "Before", value: (d) => figure(d).before, format },
    { title: "After", value: (d) => figure(d).after, format },
    { title: "Change", value: (d) => figure(d).by, format: signed(format), change: true },
    { title: "%", value: (d) => figure(d).percent, format: signed(percent), change: true },
  ];
}

/** @param {Change} timer */
function statusText(timer) {
  if (timer.status === "both") return "";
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
  const changeOf = (/** @type {Change} */ timer) => timer.changes.surprise.percent;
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
      timer.status === "both" ? signed(percent)(changeOf(timer) || null) : timer.status,
    describe: (timer) => {
      const { before, after } = timer ?? diff.total;
      const times = [before, after].map((t) =>
        t ? seconds(t[timer ? figure : "inclusive"]) : "absent",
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
    title,
    value: (timer) => timer.changes[figure].percent,
    format: signed(percent),
    change: true,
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
    columns: [...columnsOf("exclusive", seconds), noteColumn(statusText)],
  });
  addGrid("Timers", "Inclusive time.", {
    first: "Timer",
    roots,
    sortBy: "Change",
    columns: [
      ...columnsOf("inclusive", seconds),
      growthColumn("Per call", "per_call"),
      growthColumn("Per step", "per_step"),
      noteColumn((timer) => (timer.fails ? "over the limit" : statusText(timer))),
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
  const { before, after, by, percent: share } = total.changes.inclusive;
  const kind = (/** @type {number | null} */ change) =>
    !change ? "" : change > 0 ? "slower" : "faster";
  const perStep = total.changes.per_step.percent;
  addSummary(
    `${diff.before.file} → ${diff.after.file}${diff.subtree ? `, in ${diff.subtree}` : ""}`,
    [
      ["Before", seconds(before)],
      ["After", seconds(after)],
      ["Change", signed(seconds)(by), kind(by)],
      ["In per cent", signed(percent)(share), kind(share)],
      ["Steps", diff.allows_for_steps ? `${diff.before.steps} → ${diff.after.steps}` : ""],
      ["Per step", signed(percent)(perStep), kind(perStep)],
      gate
        ? [`Limit of ${gate.fail_over}%`, gate.failures ? "failed" : "passed", kind(gate.failures)]
        : [],
    ],
  );
  for (const warning of diff.warnings) addNotice(`Warning: ${warning}.`);
  if (diff.by === "name") addNotice("Timers are compared by name, without a call tree.");
  addTimerChanges(diff);
  addMemoryChanges(diff);
  if (diff.params) addSettingChanges("Parameters", diff.params);
  if (diff.labels.length) addSettingChanges("Labels", diff.labels);
}
