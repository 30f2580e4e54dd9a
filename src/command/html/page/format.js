// Figures and names as text, in the units and digits of core/analysis/units.c.
// Every formatter gives "" for a figure that is unknown.

/** @typedef {(value?: number | null) => string} Formatter */

/** @param {(value: number) => string} format @returns {Formatter} */
function orBlank(format) {
  return (value) => (typeof value === "number" ? format(value) : "");
}

/** A tie goes to the even digit, as in C. @param {number} value @param {number} decimals */
function fixed(value, decimals) {
  const isTie = Math.abs(value * 2 ** (decimals + 1)) % 2 === 1;
  const even = (2 * Math.round((value * 10 ** decimals) / 2)) / 10 ** decimals;
  return (isTie ? even : value).toFixed(decimals);
}

/** @param {number} value */
function threeDigits(value) {
  const size = Math.abs(value);
  return fixed(value, size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2);
}

export const seconds = orBlank((value) => {
  const size = Math.abs(value);
  if (size < 5e-12) return "0";
  if (size < 999.5e-9) return `${threeDigits(value * 1e9)} ns`;
  if (size < 999.5e-6) return `${threeDigits(value * 1e6)} µs`;
  if (size < 999.5e-3) return `${threeDigits(value * 1e3)} ms`;
  return size < 99999.5 ? `${threeDigits(value)} s` : `${threeDigits(value * (1 / 3600))} h`;
});

export const bytes = orBlank((value) => {
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];
  if (Math.abs(value) < 9999.5) return `${fixed(value, 0)} B`;
  let unit = 0;
  for (; Math.abs(value) >= 1023.5 && unit < units.length - 1; unit++) value /= 1024;
  return `${threeDigits(value)} ${units[unit]}`;
});

const grouped = new Intl.NumberFormat("en-US");
/** Nine digits and a sign would not fit in a column. */
export const count = orBlank((value) =>
  Math.abs(value) < 1e8 ? grouped.format(value) : value.toExponential(3).replace("e+", "e"),
);
export const percent = orBlank((share) => `${fixed(share, 1)}%`);
export const wholePercent = orBlank((share) => `${fixed(share, 0)}%`);
/** For a share that is small on purpose. */
export const finePercent = orBlank((share) =>
  share < 0.01 ? "under 0.01%" : `${fixed(share, share < 1 ? 2 : 1)}%`,
);
export const ratio = orBlank(threeDigits);

/** @param {Formatter} format @returns {Formatter} */
export function signed(format) {
  return orBlank((value) => (value > 0 ? "+" : value < 0 ? "−" : "") + format(Math.abs(value)));
}

/** With the mark of an estimate, if it is one. @param {string} text @param {unknown} isEstimate */
export function marked(text, isEstimate) {
  return isEstimate && text ? `~${text}` : text;
}

/** What that mark means. @param {number} largestBound */
export function estimatesText(largestBound) {
  return (
    `Times with ~ are estimated; the largest 95% bound is ${seconds(largestBound)}. ` +
    "tiny_profiler.max_overhead=0 times every call."
  );
}

/**
 * Shows the characters that would be invisible, end the line or reorder their neighbours.
 * @param {string} text
 */
export function printable(text) {
  return text.replace(/[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu, (character) => {
    const code = character.charCodeAt(0).toString(16);
    return code.length > 2 ? `\\u${code}` : `\\x${code.padStart(2, "0")}`;
  });
}

/** A parameter's values, quoted where they would run together. @param {string[]} values */
export function valuesText(values) {
  return values.map((value) => (/^[^\s"]+$/.test(value) ? value : `"${value}"`)).join(" ");
}
