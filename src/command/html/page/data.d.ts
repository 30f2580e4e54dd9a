// The JSON that the page draws: a saved profile (docs/profile-format.md) or a diff
// (docs/command.md). Only the fields that it reads are listed.

interface Spread { min: number; avg: number; max: number; max_rank?: number }
interface Timed { name: string; calls: number; threads?: number; inclusive: Spread; exclusive: Spread }
interface Timer extends Timed { children: Timer[] }

interface Usage { allocs: number; live_bytes: Spread; peak_bytes: Spread; avg_bytes: Spread }
interface Arena extends Usage {
  name: string;
  failed: number;
  flat: (Usage & { name: string })[];
  sites: (Usage & { path: string[]; at_peak_bytes: Spread })[];
}

interface Operation { name: string; calls: number; bytes: number; seconds: Spread }
interface Communicator {
  id: string;
  parent: string;
  name: string;
  made_by: string;
  size: number;
  freed: boolean;
  operations: Operation[];
}

interface Meta {
  ranks: number;
  job_ranks: number;
  threads: number;
  cpus: number;
  steps: number;
  seconds: Spread;
  resident_bytes: Spread;
  peak_resident_bytes: Spread;
  outside_arenas_bytes: Spread;
  timer_cost: number;
  complete: boolean;
  ended_by: string;
  ended_rank?: number;
  from_log?: boolean;
  start_time: number;
  command: string;
  job_id: string;
  library_version: string;
  hosts: { name: string; limit_bytes?: number }[];
  labels: Record<string, string>;
}

interface Profile {
  format: "tinyprof-profile";
  meta: Meta;
  params: Record<string, string[]>;
  param_sources: Record<string, { origin: string; used: boolean }>;
  timers: Timer[];
  open: { path: string[]; rank?: number }[];
  flat: Timed[];
  regions: { name: string; flat: Timed[] }[];
  arenas: Arena[];
  communicators: Communicator[];
}

type Side = "before" | "after";
interface Timing {
  calls: number;
  inclusive: number;
  exclusive: number;
  per_call: number | null;
  per_step: number | null;
}
interface Change extends Record<Side, Timing | null> {
  name: string;
  status: "both" | "appeared" | "went";
  expected: number;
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
  total: Change;
  timers: (Change & { path: string[] })[];
  memory: ({ arena: string | null; path: string[] } & Record<Side, number | null>)[];
  params: SettingChange[] | null;
  labels: SettingChange[];
  gate: { fail_over: number; failures: number } | null;
}
