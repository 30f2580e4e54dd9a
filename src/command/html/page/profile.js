// The page of one profile.
import { addNotice, addSummary } from "./dom.js";
import { bytes, count, estimatesText, percent, seconds, valuesText } from "./format.js";
import { addGrid } from "./grid.js";
import { column, sheetTrees } from "./sheet.js";
import { addTimers } from "./timers.js";
import { everyNode, pathText, treeNode } from "./tree.js";

const FINDINGS_SHOWN = 8;

/** @param {Profile} profile */
function addRunSummary({ meta, timers, open, arenas, findings = [], analysis }) {
  addSummary(meta.command || (meta.from_log ? "AMReX log" : "Profile"), [
    ["Run time", seconds(meta.seconds.max)],
    ["Left out", seconds(meta.left_out_seconds?.max ?? null)],
    ["CPU time", seconds(meta.cpu_seconds?.max ?? null)],
    ["Steps", count(meta.steps || null)],
    ["Per step", seconds(analysis.per_step < 0 ? null : analysis.per_step)],
    ["Ranks", meta.from_log && meta.labels.ranks ? "several" : count(meta.ranks)],
    ["Threads", meta.from_log ? "" : count(meta.threads || null)],
    ["Peak resident", bytes(meta.peak_resident_bytes?.max || null)],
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
  for (const { text, path } of findings.slice(0, FINDINGS_SHOWN))
    addNotice(path ? `${text} (${path.join(" › ")})` : text);
  if (findings.length > FINDINGS_SHOWN) addNotice("The profile has more findings.");
  if (analysis.synchronization) addNotice(analysis.synchronization);
  if (analysis.largest_error) addNotice(estimatesText(analysis.largest_error));
  if (meta.shortened) addNotice("Memory ran out, so smaller timers and sites are left out.");
  if (!timers.length) addNotice("No timer ran.");
  for (const { name, failed } of arenas) {
    if (failed) addNotice(`Allocations that failed in arena ${name}: ${count(failed)}.`);
  }
  for (const { name, share = 0, limit = 0 } of analysis.arenas) {
    if (share > 100)
      addNotice(`Arena ${name} reached ${percent(share)} of its limit of ${bytes(limit)}.`);
  }
}

/** @param {Profile} profile */
function addMemory({ meta, analysis }) {
  const roots = sheetTrees(analysis.sites).map(({ name, data, children }) => {
    const arena = treeNode(name, { ...data, at_peak: data.peak });
    for (const site of everyNode(children).filter((node) => node.data.peak !== undefined))
      treeNode(pathText(site).slice(`${name} › `.length), site.data, arena);
    return arena;
  });
  const hidden = meta.from_log;
  const ranks = meta.ranks > 1 ? " Sizes are the most on any one rank." : "";
  const note = hidden
    ? "Each timer's own peak, on the largest rank. A log does not give an arena's peak."
    : `What each site held when its arena peaked.${ranks}`;
  addGrid("Memory", note, {
    first: "Arena and site",
    roots,
    sortBy: hidden ? "Own peak" : "At the peak",
    columns: [
      column("Allocations", "allocs", count),
      column("Own peak", "peak", bytes),
      column("Still live", "live", (live) => bytes(live || null)),
      column("At the peak", "at_peak", bytes, hidden),
      column("% of peak", "share", percent, hidden),
    ],
  });
}

/** @param {Profile} profile */
function addHeld({ meta, analysis }) {
  const size = (/** @type {string} */ title, /** @type {Figure} */ key) =>
    column(title, key, bytes, !analysis.held.some((line) => key in line));
  const ranks = meta.ranks > 1 ? " Sizes are the most on any one rank." : "";
  addGrid("Used and held", `An arena holds what is in use, and what it keeps for reuse.${ranks}`, {
    first: "Arena",
    roots: sheetTrees(analysis.held),
    sortBy: "Most used",
    columns: [
      size("Used now", "live"),
      size("Held now", "resident"),
      size("Most used", "peak"),
      size("Most held", "peak_resident"),
      size("Held limit", "limit"),
      size("Reserved", "reserved"),
    ],
  });
}

/** @param {Profile} profile */
function addTags({ meta, analysis }) {
  const ranks = meta.ranks > 1 ? " Sizes are the most on any one rank." : "";
  addGrid("MultiFabs", `A MultiFab may have several tags, or none.${ranks}`, {
    first: "Tag",
    roots: sheetTrees(analysis.tags),
    sortBy: "Sum of peaks",
    columns: [
      column("Still live", "live", (live) => bytes(live || null)),
      column("Sum of peaks", "peak", bytes),
      column("% of all", "share", percent),
    ],
  });
}

/** @param {Profile} profile */
function addCommunicators({ communicators, analysis }) {
  const names = new Map(communicators.map(({ id, name }) => [id, name]));
  const about = (/** @type {Line} */ line) => {
    if (line.depth) return "";
    const { parent, size, freed, made_by } = communicators[line.source];
    const origin = parent && `${made_by || "made"} from ${names.get(parent) || parent}`;
    return [size && `size ${size}`, freed && "freed", origin].filter(Boolean).join(", ");
  };
  const note =
    "Calls and bytes are totals, with a message once in a communicator's; times are over ranks.";
  addGrid("Communicators", note, {
    first: "Communicator and operation",
    roots: sheetTrees(analysis.communicators),
    sortBy: "Max time",
    columns: [
      { title: "About", text: about },
      column("Calls", "calls", count),
      column("Bytes", "bytes", bytes),
      column("Mean time", "mean", seconds),
      column("Max time", "max", seconds),
    ],
  });
}

/** @param {Profile} profile */
function addParameters({ params, param_sources }) {
  const roots = Object.entries(params).map(([key, values]) =>
    treeNode(key, { values, ...param_sources[key] }),
  );
  addGrid("Parameters", "", {
    first: "Key",
    roots,
    sortBy: "Key",
    columns: [
      { title: "Value", text: (param) => valuesText(param.values) },
      { title: "From", text: (param) => param.origin + (param.used ? "" : " (never read)") },
    ],
  });
}

/** @param {Profile} profile */
function addRunFacts({ meta, analysis }) {
  const start = new Date((meta.start_time || NaN) * 1000).toJSON() ?? "";
  const most = meta.ranks > 1 ? ", most on a rank" : "";
  const cost = `about ${seconds(analysis.cost)}, ${percent(analysis.cost_share)} of the run`;
  const [device] = analysis.device;
  const roots = [
    ["started", start.replace("T", " ").replace(".000Z", " UTC")],
    ["ended by", meta.ended_by],
    ["job", meta.job_id],
    ["hosts", meta.hosts.map((host) => host.name).join(", ")],
    ["CPUs per rank", count(meta.cpus || null)],
    [`resident${most}`, bytes(meta.resident_bytes?.max || null)],
    [`outside arenas${most}`, bytes(meta.outside_arenas_bytes?.max || null)],
    ["cgroup limit", bytes(analysis.least_limit < 0 ? null : analysis.least_limit)],
    ["device memory", bytes(device?.bytes ?? null)],
    ["ranks per device", count(device?.threads ?? null)],
    [`device free${meta.ranks > 1 ? ", least" : ""}`, bytes(device?.min ?? null)],
    [`device outside arenas${most}`, bytes(device?.live ?? null)],
    [`profiler's own cost${meta.threads > 1 ? " to a thread" : ""}`, analysis.cost < 0 ? "" : cost],
    ["cost of timing a call", seconds(meta.timer_cost || null)],
    ["tinyprof", meta.library_version],
    ...Object.entries(meta.labels),
  ].flatMap(([name, value]) => (value ? [treeNode(name, value)] : []));
  const columns = [{ title: "Value", text: (/** @type {string} */ value) => value }];
  addGrid("Run", "", { first: "Fact", roots, columns });
}

/** @param {Profile} profile */
export function showProfile(profile) {
  addRunSummary(profile);
  addTimers(profile);
  addMemory(profile);
  addHeld(profile);
  addTags(profile);
  addCommunicators(profile);
  addParameters(profile);
  addRunFacts(profile);
}
