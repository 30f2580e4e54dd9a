// The JSON that the page draws: a saved profile (docs/profile-format.md) with its analysis, or a
// diff (docs/command.md). Only the fields that it reads are listed.

interface Spread { min: number; avg: number; max: number }

/** The columns of core/analysis/sheet.h. An absent figure is left out. */
type Figure = "min" | "mean" | "max" | "rank" | "share" | "calls" | "exclusive" | "per_call"
  | "error" | "exclusive_error" | "lost" | "bytes" | "allocs" | "peak" | "at_peak" | "live"
  | "measured_calls" | "resident" | "peak_resident" | "reserved" | "limit" | "threads"
  | "synchronized_seconds" | "synchronized_exclusive_seconds" | "imbalance" | "thread_imbalance"
  | "frees" | "blocks" | "average" | "refused" | "bad_frees" | "peak_time" | "peak_step"
  | "cpu" | "cpu_share"; // these two are of a sampled function, and of its list
interface Line extends Partial<Record<Figure, number>> {
  name: string;
  depth: number;
  source: number;
  is_misnested?: boolean;
  is_distorted?: boolean;
  is_as_it_ran?: boolean;
  is_at_least?: boolean;
  estimates?: Figure[];
  sampled?: "function" | "waiting" | "sum";
  place?: string; // a function's source line, or else its module
}

interface Metric {
  key: Figure;
  heading: string;
  unit: "seconds" | "bytes" | "count" | "percent" | "ratio";
}

interface StepCurve {
  kind: "step" | "longest" | "timer" | "resident" | "arena" | "work";
  name: string;
  timer?: number;
  y: (number | null)[];
  low?: (number | null)[]; // the least over ranks, where `y` is the most
}
interface StepPlot {
  kind: "time" | "share" | "memory" | "imbalance";
  by_time: boolean; // `x` is seconds into the run, and not a step
  x: number[];
  first?: number[]; // the steps that each point stands for
  last?: number[];
  rank?: (number | null)[]; // the slowest
  curves: StepCurve[];
}

type SheetName = "timers" | "flat" | "hot_spots" | "imbalance" | "holders" | "sites" | "tags"
  | "arenas" | "held" | "device" | "ranks" | "hosts" | "communicators" | "functions";
interface Analysis extends Record<SheetName, Line[]> {
  metrics: Metric[];
  regions: Line[][];
  plots: StepPlot[];
  talk: Talk;
  finding_timers: number[]; // the `source` of each finding's timer, or -1
  leaves: Record<number, Line[]>; // each timer's functions, by its `source`; -1 is outside timers
  per_step?: number;
  least_limit?: number;
  cost?: number;
  cost_share?: number;
  cpu_share?: number;
  sampled_share?: number; // of the heap's peak
  largest_error: number;
  synchronization: string; // what to say of the device
}

interface Meta {
  ranks: number;
  job_ranks: number;
  threads: number;
  cpus?: number;
  steps?: number;
  seconds?: Spread;
  cpu_seconds?: Spread;
  resident_bytes?: Spread;
  left_out_seconds?: Spread;
  peak_resident_bytes?: Spread;
  outside_arenas_bytes?: Spread;
  timer_cost?: number;
  complete: boolean;
  ended_by: string;
  shortened?: boolean;
  ended_rank?: number;
  from_log?: boolean;
  partial?: boolean;
  note?: string;
  plain?: boolean;
  start_time?: number;
  command: string;
  job_id: string;
  library_version: string;
  hosts: { name: string }[];
  labels: Record<string, string>;
}

interface Site {
  path: string[];
  callers?: {
    name: string; source?: string; module?: string; estimated?: boolean; at_peak_bytes?: number;
  }[];
}

interface Recent {
  name: string;
  start: number;
  seconds: number;
  bytes?: number;
  peer?: number;
  in_progress: boolean;
}

interface Profile {
  format: "tinyprof-profile";
  meta: Meta;
  params: Record<string, string[]>;
  param_sources: Record<string, { origin: string; used: boolean }>;
  timers: unknown[];
  open: { path: string[]; rank?: number; thread?: number; others?: number }[];
  regions: { name: string }[];
  arenas: { name: string; external?: boolean; on_device?: boolean; sites?: Site[] }[];
  communicators: { id: string; parent: string; name: string; made_by: string; size?: number; folded?: number; freed: boolean; job_rank?: number; recent?: Recent[] }[];
  findings?: { text: string; kind: string; rank?: number; step?: number }[];
  efficiency?: Partial<Record<"parallel" | "load_balance" | "communication", number>> & {
    threads?: Partial<Record<"parallel" | "serialization" | "load_balance" | "scheduling", number>>;
  };
  series?: { seconds: Spread }[];
  traffic?: { outside_messages?: number };
  analysis: Analysis;
}

type Side = "before" | "after";
interface Timing {
  calls: number;
  inclusive: number;
  exclusive: number;
  per_call: number | null;
  per_step: number | null;
}
interface Difference extends Record<Side | "percent", number | null> {
  by: number;
  before_error?: number;
  after_error?: number;
  within_bounds?: boolean;
}
interface Change extends Record<Side, Timing | null> {
  name: string;
  status: "both" | "appeared" | "went";
  changes: Record<keyof Timing | Figure, Difference>;
  fails: boolean;
  maybe_in_other?: boolean;
}
interface SettingChange extends Record<Side, string[] | null> { key: string }

interface FunctionChange { name: string; source: string | null }

interface Cause {
  kind: "path" | "name" | "subtree" | "untimed";
  name: string;
  path: string[];
  timers: number;
  seconds: Difference;
  remark: string;
  functions: (FunctionChange & { seconds: Difference })[];
}
interface Verdict {
  outcome: "same" | "slower" | "faster" | "unknown";
  headline: string;
  caution: string | null;
  memory: string | null;
  causes: Cause[];
  rest_seconds: number;
  findings: ({ kind: string; status: string; path: string[] } & Record<Side, { text: string } | null>)[] | null;
}

interface DiffAnalysis {
  growth: number[]; // of each of `timers`, in per cent, for the same number of steps
  metrics: (Metric & { timers: number[] })[]; // the places in `timers` where it is news
}

interface Diff extends Record<Side, { file: string; steps: number }> {
  format: "tinyprof-diff";
  by: "path" | "name";
  subtree: string | null;
  allows_for_steps: boolean;
  warnings: string[];
  largest_error_seconds?: number;
  verdict: Verdict;
  analysis: DiffAnalysis;
  total: Change;
  timers: (Change & { path: string[] })[];
  memory: { arena: string | null; path: string[]; peak: Difference }[];
  functions: (FunctionChange & { seconds: Difference })[];
  callers: (FunctionChange & { at_peak_bytes: Difference })[];
  params: SettingChange[] | null;
  labels: SettingChange[];
  gate: { fail_over: number; failures: number } | null;
}
