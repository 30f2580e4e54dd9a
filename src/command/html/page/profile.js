// The page of one profile.
import { addNotice, addSection, addSummary } from "./dom.js";
import { bytes, count, percent, seconds, valuesText } from "./format.js";
import { Grid } from "./grid.js";
import { addTimers } from "./timers.js";
import { sumOf, treeNode } from "./tree.js";

/** @import { Tree } from "./tree.js" */

/** @param {Profile} profile */
function addRunSummary({ meta, timers, open, arenas }) {
  addSummary(meta.command || (meta.from_log ? "AMReX log" : "Profile"), [
    ["Run time", seconds(meta.seconds.max)],
    ["Steps", count(meta.steps || null)],
    ["Per step", seconds(meta.seconds.max / meta.steps)],
    ["Ranks", meta.from_log && meta.labels.ranks ? "several" : count(meta.ranks)],
    ["Threads", meta.from_log ? "" : count(meta.threads || null)],
    ["Peak resident", bytes(meta.peak_resident_bytes.max || null)],
  ]);
  if (meta.from_log)
    addNotice("This comes from an AMReX log, which holds no call tree: timers are flat.");
  if (!meta.complete) {
    const last = open.find(({ rank }) => rank === (meta.ended_rank ?? rank));
    const who = last?.rank === undefined || meta.job_ranks < 2 ? "It" : `Rank ${last.rank}`;
    const where = last ? ` ${who} was in ${last.path.join(" › ")}.` : "";
    addNotice(
      `This run is incomplete: it ended by ${meta.ended_by || "an unknown cause"}.${where}`,
    );
  }
  if (meta.ranks < meta.job_ranks) addNotice(`It covers ${meta.ranks} of ${meta.job_ranks} ranks.`);
  if (!timers.length) addNotice("No timer ran.");
  for (const { name, failed } of arenas) {
    if (failed) addNotice(`Allocations that failed in arena ${name}: ${count(failed)}.`);
  }
}

/** @typedef {{usage: Usage, peak: number | null, atPeak: number | null, whole: number}} Held */

/** @param {Arena} arena @param {Meta} meta @returns {Tree<Held>} */
function arenaTree(arena, meta) {
  const whole = arena.peak_bytes.avg;
  const peak = meta.from_log ? null : arena.peak_bytes.max;
  const node = treeNode(arena.name, {
    usage: /** @type {Usage} */ (arena),
    peak,
    atPeak: peak && whole,
    whole,
  });
  for (const usage of arena.sites) {
    const held = { usage, peak: usage.peak_bytes.max, atPeak: usage.at_peak_bytes.avg, whole };
    treeNode(usage.path.join(" › ") || "outside every timer", held, node);
  }
  for (const usage of arena.sites.length ? [] : arena.flat) {
    treeNode(usage.name, { usage, peak: usage.peak_bytes.max, atPeak: null, whole }, node);
  }
  return node;
}

/** @param {Profile} profile */
function addMemory({ meta, arenas }) {
  const roots = arenas.filter((arena) => arena.allocs).map((arena) => arenaTree(arena, meta));
  if (!roots.length) return;
  const hidden = meta.from_log;
  const ranks =
    meta.ranks > 1 ? " That is a mean over ranks; other sizes are the largest rank's." : "";
  const note = hidden
    ? "Each timer's own peak, on the largest rank. A log does not give an arena's peak."
    : `What each site held when its arena peaked.${ranks}`;
  new Grid(addSection("Memory", note), {
    first: "Arena and site",
    roots,
    sortBy: hidden ? "Own peak" : "At the peak",
    columns: [
      { title: "Allocations", value: (h) => h.usage.allocs, format: count },
      { title: "Own peak", value: (h) => h.peak, format: bytes },
      { title: "Still live", value: (h) => h.usage.live_bytes.max || null, format: bytes },
      { title: "At the peak", value: (h) => h.atPeak, format: bytes, hidden },
      {
        title: "% of peak",
        value: (h) => (h.atPeak ?? NaN) / h.whole,
        format: percent,
        bar: true,
        hidden,
      },
    ],
  });
}

/** @typedef {{about: string, calls: number, bytes: number, seconds?: Spread}} Traffic */

/** @param {Communicator} communicator @param {Map<string, string>} names */
function communicatorTree({ id, name, parent, size, freed, made_by, operations }, names) {
  const origin = parent && `${made_by || "made"} from ${names.get(parent) || parent}`;
  const node = treeNode(
    name || id,
    /** @type {Traffic} */ ({
      about: [`size ${size}`, freed && "freed", origin].filter(Boolean).join(", "),
      calls: sumOf(operations, (operation) => operation.calls),
      bytes: sumOf(operations, (operation) => operation.bytes),
    }),
  );
  for (const { name, calls, bytes, seconds } of operations) {
    treeNode(name, { about: "", calls, bytes, seconds }, node);
  }
  return node;
}

/** @param {Profile} profile */
function addCommunicators({ communicators }) {
  if (!communicators.length) return;
  const names = new Map(communicators.map(({ id, name }) => [id, name]));
  new Grid(addSection("Communicators", "Calls and bytes are totals; times are over ranks."), {
    first: "Communicator and operation",
    roots: communicators.map((communicator) => communicatorTree(communicator, names)),
    sortBy: "Max time",
    columns: [
      { title: "About", text: (t) => t.about },
      { title: "Calls", value: (t) => t.calls, format: count },
      { title: "Bytes", value: (t) => t.bytes, format: bytes },
      { title: "Mean time", value: (t) => t.seconds?.avg ?? null, format: seconds },
      { title: "Max time", value: (t) => t.seconds?.max ?? null, format: seconds },
    ],
  });
}

/** @param {Profile} profile */
function addParameters({ params, param_sources }) {
  const roots = Object.entries(params).map(([key, values]) =>
    treeNode(key, { values, ...param_sources[key] }),
  );
  if (!roots.length) return;
  new Grid(addSection("Parameters", ""), {
    first: "Key",
    roots,
    sortBy: "Key",
    columns: [
      { title: "Value", text: (param) => valuesText(param.values) },
      { title: "From", text: (param) => param.origin + (param.used ? "" : " (never read)") },
    ],
  });
}

/** @param {Meta} meta */
function addRunFacts(meta) {
  const start = new Date(meta.start_time * 1000 || NaN).toJSON() ?? "";
  const limit = meta.hosts.reduce((least, h) => Math.min(least, h.limit_bytes ?? least), Infinity);
  const most = meta.ranks > 1 ? ", most on a rank" : "";
  const roots = [
    ["started", start.replace("T", " ").replace(".000Z", " UTC")],
    ["ended by", meta.ended_by],
    ["job", meta.job_id],
    ["hosts", meta.hosts.map((host) => host.name).join(", ")],
    ["CPUs per rank", count(meta.cpus || null)],
    [`resident${most}`, bytes(meta.resident_bytes.max || null)],
    [`outside arenas${most}`, bytes(meta.outside_arenas_bytes.max || null)],
    ["cgroup limit", bytes(limit)],
    ["cost of timing a call", seconds(meta.timer_cost || null)],
    ["tinyprof", meta.library_version],
    ...Object.entries(meta.labels),
  ].flatMap(([name, value]) => (value ? [treeNode(name, value)] : []));
  if (!roots.length) return;
  const columns = [{ title: "Value", text: (/** @type {string} */ value) => value }];
  new Grid(addSection("Run", ""), { first: "Fact", roots, columns });
}

/** @param {Profile} profile */
export function showProfile(profile) {
  addRunSummary(profile);
  addTimers(profile);
  addMemory(profile);
  addCommunicators(profile);
  addParameters(profile);
  addRunFacts(profile.meta);
}
