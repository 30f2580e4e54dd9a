// The trees that the flame graph and the tables show.

/**
 * @template T
 * @typedef {{name: string, data: T, parent: Tree<T> | null, children: Tree<T>[]}} Tree
 */

/**
 * @template T
 * @param {string} name
 * @param {T} data
 * @param {Tree<T> | null} parent
 * @returns {Tree<T>}
 */
export function treeNode(name, data, parent = null) {
  /** @type {Tree<T>} */
  const node = { name, data, parent, children: [] };
  parent?.children.push(node);
  return node;
}

/**
 * Every node, parents first.
 * @template T
 * @param {Tree<T>[]} roots
 * @param {Tree<T>[]} found
 */
export function everyNode(roots, found = []) {
  for (const node of roots) {
    found.push(node);
    everyNode(node.children, found);
  }
  return found;
}

/** @template T @param {Tree<T>} node @returns {string} */
export function pathText(node) {
  return node.parent ? `${pathText(node.parent)} › ${node.name}` : node.name;
}

/** A cell cuts off its end, which in a path says the most. @param {string} text */
export function shortPath(text) {
  const names = text.split(" › ");
  if (text.length < 60 || names.length < 5) return text;
  return [names[0], `(${names.length - 3} more)`, ...names.slice(-2)].join(" › ");
}

/** @template T @param {T[]} items @param {(item: T) => number} value */
export function sumOf(items, value) {
  return items.reduce((sum, item) => sum + value(item), 0);
}
