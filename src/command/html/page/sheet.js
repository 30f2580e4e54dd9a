// The analysis's sheets as trees and columns. The page computes no figure of its own.
import { treeNode } from "./tree.js";

/** @import { Formatter } from "./format.js" */
/** @import { Column } from "./grid.js" */
/** @import { Tree } from "./tree.js" */

/** @param {Line[]} lines Each parent before its children. @returns {Tree<Line>[]} */
export function sheetTrees(lines) {
  /** @type {Tree<Line>[]} */
  const latest = [];
  return lines
    .map((line) => (latest[line.depth] = treeNode(line.name, line, latest[line.depth - 1])))
    .filter((node) => !node.parent);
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
