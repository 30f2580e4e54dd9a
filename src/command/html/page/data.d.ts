// The JSON that the page draws: a saved profile (docs/profile-format.md) with its analysis, or a
// diff (docs/command.md). Only the fields that it reads are listed.

interface Spread { min: number; avg: number; max: number }

/** The columns of core/analysis/sheet.h. An absent figure is left out. */
type Figure = "min" | "mean" | "max" | "rank" | "share" | "calls" | "exclusive" | "per_call"
  | "error" | "exclusive_error" | "lost" | "bytes" | "allocs" | "peak" | "at_peak" | "live"
  | "measured_calls" | "resident" | "peak_resident" | "reserved" | "limit" | "threads"
  | "synchronized_seconds" | "synchronized_exclusive_seconds";
interface Line extends Partial<Record<Figure, number>> {
  name: string;
  depth: number;
  source: number;
  is_misnested?: boolean;
  estimates?: Figure[];
}

interface Analysis extends Record<"timers" | "flat" | "imbalance" | "sites" | "tags" | "communicators", Line[]> {
  metrics: { key: Figure; heading: string; unit: "seconds" | "bytes" | "count" | "percent" }[];
  arenas: Line[];
  held: Line[];
  device: Line[];
  regions: Line[][];
  per_step: number; // these four are negative if absent
  least_limit: number;
  cost: number;
  cost_share: number;
  largest_error: number;
  synchronization: string; // what to say of the device
}

interface Meta {
  ranks: number;
  job_ranks: number;
  threads: number;
  cpus?: number;
  steps?: number;
  seconds: Spread;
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
  start_time?: number;
  command: string;
  job_id: string;
  library_version: string;
  hosts: { name: string }[];
  labels: Record<string, string>;
}

interface Profile {
  format: "tinyprof-profile";
  meta: Meta;
  params: Record<string, string[]>;
  param_sources: Record<string, { origin: string; used: boolean }>;
  timers: unknown[];
  open: { path: string[]; rank?: number }[];
  regions: { name: string }[];
  arenas: { name: string; failed?: number }[];
  communicators: { id: string; parent: string; name: string; made_by: string; size?: number; freed: boolean }[];
  findings?: { text: string; path?: string[] }[];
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
  changes: Record<keyof Timing | "surprise", Difference>;
  fails: boolean;
  maybe_in_other?: boolean;
}
interface SettingChange extends Record<Side, string[] | null> { key: string }

interface Diff extends Record<Side, { file: string; steps: number }> {
  format: "tinyprof-diff";
  by: "path" | "name";
  subtree: string | null;
  allows_for_steps: boolean;
  warnings: string[];
  largest_error_seconds?: number;
  total: Change;
  timers: (Change & { path: string[] })[];
  memory: { arena: string | null; path: string[]; peak: Difference }[];
  params: SettingChange[] | null;
  labels: SettingChange[];
  gate: { fail_over: number; failures: number } | null;
}
