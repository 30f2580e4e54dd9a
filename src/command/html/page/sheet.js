// The analysis's sheets as trees and columns. The page computes no figure of its own.
import { bytes, count, percent, ratio, seconds } from "./format.js";
import { treeNode } from "./tree.js";

/** @import { Formatter } from "./format.js" */
/** @import { Column } from "./grid.js" */
/** @import { Tree } from "./tree.js" */

/**
 * @param {Line[]} lines Each parent before its children.
 * @param {Tree<Line> | null} under
 * @returns {Tree<Line>[]}
 */
export function sheetTrees(lines, under = null) {
  /** @type {Tree<Line>[]} */
  const latest = [];
  return lines
    .map((one) => (latest[one.depth] = treeNode(one.name, one, latest[one.depth - 1] ?? under)))
    .filter((node) => node.parent === under);
}

/** @param {string} title @param {Figure} key @param {Formatter} format @returns {Column<Line>} */
export function column(title, key, format, hidden = false) {
  return {
    title,
    value: (line) => line[key] ?? null,
    estimated: (line) => line.estimates?.includes(key),
    format,
    hidden,
    bar: key === "share",
  };
}

/** @param {Formatter} format @returns {Formatter} */
export function unlessZero(format) {
  return (value) => format(value || null);
}

/** Only the mean has figures unless a line is a spread. @param {string} mean Its title.
 * @param {Formatter} format */
export function spreadColumns(mean, format) {
  return [
    column("Min", "min", format),
    column(mean, "mean", format),
    column("Max", "max", format),
    column("Imb.", "imbalance", ratio),
    column("Rank", "rank", count),
  ];
}

/** @param {Metric} metric */
export function metricLook({ heading, unit }) {
  /** A mean count is cut off, as in the text. @type {Formatter} */
  const whole = (value) => count(value && Math.trunc(value));
  const format = { seconds, bytes, count: whole, percent, ratio }[unit];
  return { title: heading[0].toUpperCase() + heading.slice(1), format };
}
