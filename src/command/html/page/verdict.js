// What a diff's page opens with: the verdict, its causes, and the findings that came and went.
import { addSection, element } from "./dom.js";
import { findingItem, findingList, timerLink } from "./findings.js";
import { count, marked, percent, seconds, signed } from "./format.js";

/** @import { Tree } from "./tree.js" */

/** @param {number | null} change */
export function changeKind(change) {
  return !change ? "" : change > 0 ? "slower" : "faster";
}

/** @param {Difference} difference */
export function hasEstimate(difference) {
  return difference.before_error ?? difference.after_error;
}

/** @param {number} by @param {string[]} figures @param {(Node | string)[]} what */
function causeRow(by, figures, ...what) {
  const cells = figures.map((text) => element("td", { class: `number ${changeKind(by)}` }, text));
  return element("tr", {}, ...cells, element("td", {}, ...what));
}

/** @param {Cause} cause */
function causeWords({ kind, timers, remark }) {
  const places = kind === "name" ? `, in ${count(timers)} places` : "";
  const some = `${count(timers)} ${timers === 1 ? "timer" : "timers"}`;
  return (kind === "subtree" ? `, spread over ${some} in it` : places) + (remark && ` (${remark})`);
}

/** @param {Cause} cause */
function functionLines({ functions }) {
  return functions.map(({ name, source, seconds: change }) => {
    const by = marked(signed(seconds)(change.by), hasEstimate(change));
    return element("div", {}, `${by} of CPU time in ${name}${source ? ` (${source})` : ""}`);
  });
}

/**
 * @param {Verdict} verdict
 * @param {(path: string[]) => Tree<Change> | undefined} timerAt
 * @param {(node: Tree<Change>) => void} reveal
 */
export function addVerdict(verdict, timerAt, reveal) {
  const linkTo = (/** @type {string[]} */ path) => {
    const timer = timerAt(path);
    return timer && timerLink(timer, reveal);
  };
  const rows = verdict.causes.map((cause) => {
    const { by, percent: growth } = cause.seconds;
    const figures = [signed(seconds)(by), signed(percent)(growth)];
    const link = linkTo(cause.path);
    if (link && cause.kind === "name") link.replaceChildren(element("span", {}, cause.name));
    const shown = figures.map((text) => marked(text, hasEstimate(cause.seconds)));
    return causeRow(by, shown, link ?? cause.name, causeWords(cause), ...functionLines(cause));
  });
  if (rows.length && verdict.rest_seconds)
    rows.push(causeRow(0, [signed(seconds)(verdict.rest_seconds), ""], "all else"));

  const { body } = addSection("Verdict", "");
  body.append(element("p", { class: `headline ${verdict.outcome}` }, verdict.headline));
  if (rows.length) body.append(element("table", { class: "causes" }, ...rows));
  if (verdict.caution) body.append(element("p", { class: "notice" }, verdict.caution));
  if (verdict.memory) body.append(element("p", {}, verdict.memory));
  for (const change of ["came", "went"]) {
    const items = (verdict.findings ?? [])
      .filter(({ status }) => status === change)
      .map(({ kind, path, before, after }) =>
        findingItem(kind, (after ?? before)?.text ?? "", linkTo(path)),
      );
    if (!items.length) continue;
    body.append(element("h3", {}, `Findings that ${change}`), ...findingList(items));
  }
}
