// A profile's sections on memory.
import { bytes, count, percent, seconds } from "./format.js";
import { addGrid } from "./grid.js";
import { column, sheetTrees, spreadColumns, unlessZero } from "./sheet.js";
import { treeNode } from "./tree.js";

/** @import { Tree } from "./tree.js" */

/** What the mark of an estimate means here. @param {Analysis} analysis */
function sampledNote({ sampled_share: share }) {
  const sampled = " ~ is estimated: blocks under 64 KiB are sampled.";
  return share === undefined ? "" : `${sampled} They hold ${percent(share)} of the heap's peak.`;
}

/** Hangs the functions that allocated under their sites.
 * @param {Tree<Line>} root Of an arena. @param {Site[]} sites */
function addCallers(root, sites) {
  /** @type {Map<string, Tree<Line>>} */
  const nodes = new Map();
  /** @type {(node: Tree<Line>, path: string[]) => void} */
  const visit = (node, path) => {
    nodes.set(JSON.stringify(path), node);
    for (const child of node.children) visit(child, [...path, child.name]);
  };
  visit(root, []);
  for (const { path, callers = [] } of sites) {
    const site = nodes.get(JSON.stringify(path.length ? path : ["(untimed)"])) ?? root;
    for (const { name, source, module, estimated, at_peak_bytes: at_peak } of callers) {
      /** @type {Line} */
      const line = { name, depth: 0, source: -1, sampled: "function", place: source || module };
      treeNode(name, { ...line, at_peak, estimates: estimated ? ["at_peak"] : [] }, site);
    }
  }
}

/** @param {Line} line */
function peakTime({ peak_time, peak_step }) {
  return peak_time ? `at ${seconds(peak_time)}${peak_step ? `, in step ${peak_step}` : ""}` : "";
}

/** @param {Profile} profile */
function addHolders({ meta, analysis }) {
  const mean = meta.ranks > 1 ? "Mean" : "Bytes";
  const note = "What each timer or function had allocated when its arena peaked.";
  addGrid("Held at the peak", note + sampledNote(analysis), {
    first: "Arena and holder",
    roots: sheetTrees(analysis.holders),
    lead: mean,
    tag: peakTime,
    columns: [...spreadColumns(mean, bytes), column("% of peak", "share", percent)],
  });
}

/** @param {Profile} profile */
function addSites({ meta, arenas, analysis }) {
  const ranks = " Peaks are the most on any rank, other bytes are means, and counts are totals.";
  const note = meta.from_log
    ? "Each timer's own peak, on the largest rank. A log does not give an arena's peak."
    : `A row includes those below it.${meta.ranks > 1 ? ranks : ""}`;
  const roots = sheetTrees(analysis.sites);
  for (const root of roots) addCallers(root, arenas[root.data.source]?.sites ?? []);
  addGrid("Memory", note + sampledNote(analysis), {
    first: "Arena and timer",
    roots,
    lead: ["Peak", "At the peak"],
    tag: ({ name, place = "" }) => (name.includes(place) ? "" : place),
    kind: (line) => line.sampled ?? "",
    small: (line) => (line.share ?? 100) < 5,
    columns: [
      column("Allocations", "allocs", count),
      column("Frees", "frees", count),
      { ...column("Peak", "peak", bytes), prefix: (line) => (line.is_at_least ? "≥" : "") },
      column("Rank", "rank", count),
      column("At the peak", "at_peak", unlessZero(bytes)),
      column("Average", "average", unlessZero(bytes)),
      column("Still live", "live", unlessZero(bytes)),
      column("Blocks", "blocks", unlessZero(count)),
    ],
  });
}

/** @param {Profile} profile @param {string} most */
function addArenas({ meta, arenas, analysis }, most) {
  addGrid("Arenas now", most, {
    first: "Arena",
    roots: meta.from_log ? [] : sheetTrees(analysis.arenas),
    lead: "Asked for",
    tag: ({ source }) =>
      arenas[source].on_device ? "device" : arenas[source].external ? "external" : "",
    columns: [
      column("Asked for", "live", bytes),
      column("Resident", "resident", unlessZero(bytes)),
      column("Limit", "limit", bytes),
      column("Peak % of limit", "share", percent),
      column("Refused", "refused", unlessZero(count)),
      column("Bad frees", "bad_frees", unlessZero(count)),
    ],
  });
  addGrid("Used and held", `An arena holds what is in use, and what it keeps for reuse. ${most}`, {
    first: "Arena",
    roots: sheetTrees(analysis.held),
    lead: "Most used",
    columns: [
      column("Used now", "live", bytes),
      column("Held now", "resident", bytes),
      column("Most used", "peak", bytes),
      column("Most held", "peak_resident", bytes),
      column("Held limit", "limit", bytes),
      column("Reserved", "reserved", bytes),
    ],
  });
}

/** @param {Analysis} analysis @param {string} most */
function addTags({ tags }, most) {
  addGrid("MultiFabs", `A MultiFab may have several tags, or none. ${most}`, {
    first: "Tag",
    roots: sheetTrees(tags),
    sortBy: "Sum of peaks",
    columns: [
      column("Still live", "live", unlessZero(bytes)),
      column("Sum of peaks", "peak", bytes),
      column("% of all", "share", percent),
    ],
  });
}

/** @param {Analysis} analysis */
function addRanksAndHosts({ ranks, hosts }) {
  addGrid("Memory by rank", "", {
    first: "Arena's peak, or process",
    roots: sheetTrees(ranks),
    lead: "Max",
    columns: spreadColumns("Mean", bytes),
  });
  addGrid("Memory by host", "", {
    first: "Host",
    roots: sheetTrees(hosts),
    lead: "Sum of high-water",
    columns: [
      column("Ranks", "threads", count),
      column("Resident", "resident", bytes),
      column("Sum of high-water", "peak", bytes),
      column("cgroup limit", "limit", bytes),
    ],
  });
}

/** @param {Profile} profile */
export function addMemory(profile) {
  const { meta, analysis } = profile;
  const most = meta.ranks > 1 ? "Sizes are the most on any one rank." : "";
  addHolders(profile);
  addSites(profile);
  addTags(analysis, most);
  addArenas(profile, most);
  if (meta.ranks > 1 && !meta.from_log) addRanksAndHosts(analysis);
}
