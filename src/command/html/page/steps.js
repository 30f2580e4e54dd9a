// A profile's plots over steps.
import { addSection } from "./dom.js";
import { bytes, count, ratio, seconds, wholePercent } from "./format.js";
import { addPlots } from "./plot.js";

/** @import { Axis, Curve } from "./plot.js" */

/** @type {Record<StepPlot["kind"], [string, Axis]>} */
const STEP_PLOTS = {
  time: ["Time of a step", { format: seconds }],
  share: ["Share of the time", { format: wholePercent }],
  memory: ["Memory", { format: bytes, round: "binary" }],
  imbalance: ["Imbalance, max / mean", { format: ratio, from: 1 }],
};

/** @param {StepCurve} curve @param {(timer: number) => string} pathOf @returns {Curve} */
function stepCurve({ kind, name, timer, y, low }, pathOf) {
  const names = {
    step: "whole step",
    longest: "longest single step",
    resident: "resident in the process",
    arena: `live in ${name}`,
    work: "work outside MPI",
    timer: pathOf(timer ?? -1) || name,
  };
  return { name: names[kind], y, low, high: low && y, look: kind === "longest" ? "dots" : "line" };
}

/** @param {StepPlot} plot @param {number} index */
function stepPlace({ by_time, x, first = x, last = x, rank }, index) {
  const [from, to] = [count(first[index]), count(last[index])];
  const steps = from === to ? `step ${from}` : `steps ${from} to ${to}`;
  const slowest = count(rank?.[index]);
  return (by_time ? `at ${seconds(x[index])}` : steps) + (slowest && `, slowest rank ${slowest}`);
}

/** @param {Profile} profile @param {(timer: number) => string} pathOf */
export function addStepPlots({ meta, series = [], findings = [], analysis }, pathOf) {
  const plots = analysis.plots.filter(({ curves }) => curves.length);
  if (!plots.length) return;
  const { by_time } = plots[0];
  const notes = [
    by_time
      ? "The program marks no steps."
      : `Step 1 holds the start-up, and its ${seconds(series[0].seconds.max)} are left out.`,
    meta.ranks > 1 ? "Timers are means over ranks; memory is the most, shaded to the least." : "",
  ];
  const marks = findings.flatMap(({ kind, step }, i) =>
    kind === "slow_step" && step && !by_time ? { x: step, label: `finding ${i + 1}` } : [],
  );
  addPlots(
    addSection(by_time ? "Over time" : "Over steps", notes.join(" ")),
    plots.map((plot) => ({
      title: STEP_PLOTS[plot.kind][0],
      x: plot.x,
      across: by_time
        ? { title: "time into the run", format: seconds }
        : { title: "step", format: count, round: "whole" },
      up: STEP_PLOTS[plot.kind][1],
      curves: plot.curves.map((curve) => stepCurve(curve, pathOf)),
      place: (index) => stepPlace(plot, index),
      marks: plot.kind === "time" ? marks : [],
    })),
  );
}
