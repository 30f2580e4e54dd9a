// What a profile's page opens with: its efficiency, and its findings.
import { addSection, element, link, onPrint } from "./dom.js";
import { wholePercent } from "./format.js";
import { pathText, shortPath } from "./tree.js";

/** @import { Tree } from "./tree.js" */

const FINDINGS_SHOWN = 8;

/** @param {[string, number | undefined][]} factors The first is the product of the others. */
function efficiencyLine(factors) {
  const line = element("p", { class: "efficiency" });
  factors.forEach(([name, factor], i) => {
    if (!factor) return;
    const share = 100 * Math.min(factor, 1);
    const meter = element("span", {}, `${["", "= "][i] ?? "× "}${name} `);
    meter.append(element("b", {}, wholePercent(share)));
    meter.style.setProperty("--share", `${share}%`);
    line.append(meter);
  });
  return line.children.length ? [line] : [];
}

/** @param {Profile} profile */
function efficiencyLines({ meta, efficiency = {} }) {
  const ranks = meta.ranks > 1 ? efficiency : {};
  const { threads = {} } = efficiency;
  return [
    ...efficiencyLine([
      ["Parallel efficiency", ranks.parallel],
      ["load balance", ranks.load_balance],
      ["communication", ranks.load_balance && ranks.communication],
    ]),
    ...efficiencyLine([
      ["OpenMP efficiency", threads.parallel],
      ["serialization", threads.serialization],
      ["load balance", threads.load_balance],
      ["scheduling", threads.scheduling],
    ]),
  ];
}

/**
 * A link to a timer's row in the table of timers.
 * @template T @param {Tree<T>} node @param {(node: Tree<T>) => void} reveal
 */
export function timerLink(node, reveal) {
  const made = link(shortPath(pathText(node)), "timers", () => reveal(node));
  made.title = pathText(node);
  return made;
}

/** @param {string} kind @param {string} text @param {HTMLElement} [lead] To its timer. */
export function findingItem(kind, text, lead) {
  // A hang has a sentence for each group of ranks, and each gets a line.
  const [first, ...more] = kind === "hang" ? text.split(/(?<=\.) (?=[A-Z\d])|\n/) : [text];
  const lines = more.map((line) => element("div", {}, line));
  return element("li", {}, element("span", {}, first), " ", lead ?? "", ...lines);
}

/** A numbered list, whose later items start hidden. @param {HTMLElement[]} items */
export function findingList(items) {
  const first = element("ol", { class: "findings" }, ...items.slice(0, FINDINGS_SHOWN));
  const rest = items.slice(FINDINGS_SHOWN);
  if (!rest.length) return [first];
  const later = element("ol", { class: "findings", start: FINDINGS_SHOWN + 1 }, ...rest);
  const more = element("details", {}, element("summary", {}, `${rest.length} more`), later);
  onPrint((printing) => more.toggleAttribute("open", printing));
  return [first, more];
}

/**
 * @param {Profile} profile
 * @param {Map<number, Tree<Line>>} timers
 * @param {(node: Tree<Line>) => void} reveal
 */
export function addFindings(profile, timers, reveal) {
  const { meta, findings = [], analysis } = profile;
  const items = findings.map(({ text, kind, rank }, i) => {
    const seen = kind === "nesting" && rank !== undefined && meta.ranks > 1;
    const timer = timers.get(analysis.finding_timers[i]);
    const words = seen ? `${text} Seen on rank ${rank}.` : text;
    return findingItem(kind, words, timer && timerLink(timer, reveal));
  });
  const efficiency = efficiencyLines(profile);
  if (meta.from_log && !items.length && !efficiency.length) return;
  const { body } = addSection("Findings", items.length ? "" : "None.");
  body.append(...efficiency, ...(items.length ? findingList(items) : []));
}
