// The page of one profile.
import { addNotice, addSummary } from "./dom.js";
import { addFindings } from "./findings.js";
import {
  bytes, count, estimatesText, finePercent, percent, seconds, valuesText, wholePercent,
} from "./format.js";
import { addGrid } from "./grid.js";
import { addMemory } from "./memory.js";
import { column, sheetTrees, spreadColumns, unlessZero } from "./sheet.js";
import { addStepPlots } from "./steps.js";
import { addTalk } from "./talk.js";
import { TimerSections } from "./timers.js";
import { treeNode } from "./tree.js";

/** @param {Profile} profile */
function addRunSummary({ meta, analysis }) {
  const [, program, words] = /^(?:\S*\/)?(\S*)(.*)/s.exec(meta.command) ?? [];
  const figures = [
    ["Run time", seconds(meta.seconds?.max)],
    ["Left out", seconds(meta.left_out_seconds?.max)],
    [meta.ranks > 1 ? "CPU time a rank" : "CPU time", seconds(meta.cpu_seconds?.avg)],
    ["Steps", count(meta.steps || null)],
    ["Per step", seconds(analysis.per_step)],
    ["Ranks", meta.from_log && meta.labels.ranks ? "several" : count(meta.ranks)],
    ["Threads", meta.from_log ? "" : count(meta.threads || null)],
    ["Peak resident", bytes(meta.peak_resident_bytes?.max || null)],
  ];
  addSummary(program || (meta.from_log ? "AMReX log" : "Profile"), figures, words.trim());
}

/** @param {Profile} profile */
function addRunNotices({ meta, timers, open, analysis }) {
  if (meta.from_log)
    addNotice("This comes from an AMReX log, which holds no call tree: timers are flat.");
  if (meta.note) addNotice(meta.note);
  if (!meta.complete && !meta.partial) {
    const last = open.find(({ rank }) => rank === (meta.ended_rank ?? rank));
    const who = last?.rank === undefined || meta.job_ranks < 2 ? "It" : `Rank ${last.rank}`;
    const where = last ? ` ${who} was in ${last.path.join(" › ")}.` : "";
    const cause = ["flush", "checkpoint"].includes(meta.ended_by)
      ? `These are the figures at a ${meta.ended_by}, before the run ended.`
      : `This run is incomplete: it ended by ${meta.ended_by || "an unknown cause"}.`;
    addNotice(cause + where);
  }
  if (meta.ranks < meta.job_ranks) addNotice(`It covers ${meta.ranks} of ${meta.job_ranks} ranks.`);
  if (analysis.synchronization) addNotice(analysis.synchronization);
  if (analysis.largest_error) addNotice(estimatesText(analysis.largest_error));
  if (meta.shortened) addNotice("Memory ran out, so smaller timers and sites are left out.");
  if (!timers.length) addNotice("No timer ran.");
  for (const { name, share = 0, limit, refused, bad_frees } of analysis.arenas) {
    const faults = [
      limit && (share > 100 || refused)
        ? `reached ${percent(share)} of its limit of ${bytes(limit)}`
        : "",
      refused ? `refused ${count(refused)} ${refused > 1 ? "allocations" : "allocation"}` : "",
      bad_frees ? `had ${count(bad_frees)} bad ${bad_frees > 1 ? "frees" : "free"}` : "",
    ].filter(Boolean);
    if (faults.length) addNotice(`Arena ${name} ${new Intl.ListFormat("en").format(faults)}.`);
  }
}

/** @param {Profile} profile */
function addOpenTimers({ meta, open }) {
  const isAlone = meta.job_ranks < 2;
  addGrid("Open timers", "Where each thread was when the profile was made.", {
    first: "Timer",
    roots: open.map((one) => treeNode(one.path.join(" › "), one)),
    lead: isAlone ? "Thread" : "Rank",
    columns: [
      { title: "Rank", value: ({ rank }) => rank ?? null, format: count, hidden: isAlone },
      { title: "Thread", value: ({ thread }) => thread ?? 0, format: count },
      { title: "More threads", value: ({ others }) => others || null, format: count },
    ],
  });
}

/** @param {Profile} profile */
function addLatestOperations({ meta, communicators }) {
  const busy = communicators.filter(({ recent }) => recent?.some((one) => one.in_progress));
  if (meta.complete || !busy.length) return;
  const roots = busy.map(({ id, name, job_rank: rank, recent = [] }) => {
    const tag = rank === undefined ? "" : `on rank ${rank}`;
    const root = treeNode(name || id, /** @type {Partial<Recent> & {tag: string}} */ ({ tag }));
    for (const one of recent)
      treeNode(one.name, { ...one, tag: one.in_progress ? "in progress" : "" }, root);
    return root;
  });
  addGrid("Latest operations", "On each communicator that had a call in progress, oldest first.", {
    first: "Communicator and operation",
    roots,
    lead: "Took",
    tag: ({ tag }) => tag,
    columns: [
      { title: "Began", value: (one) => one.start ?? null, format: seconds },
      { title: "Took", value: (one) => one.seconds ?? null, format: seconds },
      { title: "Bytes", value: (one) => one.bytes ?? null, format: unlessZero(bytes) },
      { title: "Peer", value: (one) => one.peer ?? null, format: count },
    ],
  });
}

/** @param {Profile} profile */
function addCommunicators({ meta, communicators, analysis }) {
  const names = new Map(communicators.map(({ id, name }) => [id, name]));
  const about = (/** @type {Line} */ line) => {
    if (line.source < 0) return "";
    const { parent, size, folded, freed, made_by } = communicators[line.source];
    if (folded) return `${count(folded)} records`;
    const origin = parent && `${made_by || "made"} from ${names.get(parent) || parent}`;
    return [size && `size ${size}`, freed && "freed", origin].filter(Boolean).join(", ");
  };
  const mean = meta.ranks > 1 ? "Mean" : "Time";
  const note = "Times and calls are over its ranks. Bytes are totals, with a message counted once.";
  addGrid("Communicators", note, {
    first: "Communicator and operation",
    roots: sheetTrees(analysis.communicators),
    lead: mean,
    tag: about,
    columns: [
      column("Calls", "calls", count),
      column("Bytes", "bytes", unlessZero(bytes)),
      ...spreadColumns(mean, seconds),
      column("% of run", "share", percent),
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

/** @param {Meta} meta @param {number} share */
function cpuText({ ranks, cpu_seconds: cpu }, share) {
  const range = ranks > 1 ? `, from ${seconds(cpu?.min)} to ${seconds(cpu?.max)} a rank` : "";
  return `${wholePercent(share)} of one core${range}`;
}

/** @param {Profile} profile */
function addRunFacts({ meta, analysis }) {
  const start = new Date((meta.start_time || NaN) * 1000).toJSON() ?? "";
  const most = meta.ranks > 1 ? ", most on a rank" : "";
  const cost = `about ${seconds(analysis.cost)}, ${finePercent(analysis.cost_share)} of the run`;
  const [device] = analysis.device;
  const roots = [
    ["command", meta.command],
    ["started", start.replace("T", " ").replace(".000Z", " UTC")],
    ["ended by", meta.ended_by],
    ["job", meta.job_id],
    ["hosts", meta.hosts.map((host) => host.name).join(", ")],
    ["CPUs per rank", count(meta.cpus || null)],
    ["CPU time", analysis.cpu_share === undefined ? "" : cpuText(meta, analysis.cpu_share)],
    [`resident${most}`, bytes(meta.resident_bytes?.max || null)],
    [`outside arenas${most}`, bytes(meta.outside_arenas_bytes?.max || null)],
    ["cgroup limit", bytes(analysis.least_limit)],
    ["device memory", bytes(device?.bytes ?? null)],
    ["ranks per device", count(device?.threads ?? null)],
    [`device free${meta.ranks > 1 ? ", least" : ""}`, bytes(device?.min ?? null)],
    [`device outside arenas${most}`, bytes(device?.live ?? null)],
    [`profiler's own cost${meta.threads > 1 ? " to a thread" : ""}`, analysis.cost ? cost : ""],
    ["cost of timing a call", seconds(meta.timer_cost || null)],
    ["tinyprof", meta.library_version],
    ...Object.entries(meta.labels),
  ].flatMap(([name, value]) => (value ? [treeNode(name, value)] : []));
  const columns = [{ title: "Value", text: (/** @type {string} */ value) => value }];
  addGrid("Run", "", { first: "Fact", roots, columns });
}

/** @param {Profile} profile */
export function showProfile(profile) {
  const timers = new TimerSections(profile);
  addRunSummary(profile);
  addRunNotices(profile);
  addFindings(profile, timers.bySource, (node) => timers.reveal(node));
  addOpenTimers(profile);
  addLatestOperations(profile);
  addStepPlots(profile, (timer) => timers.pathOf(timer));
  timers.add();
  addMemory(profile);
  addCommunicators(profile);
  addTalk(profile);
  addParameters(profile);
  addRunFacts(profile);
}
