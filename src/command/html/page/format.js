// Figures and names as text. Every formatter gives "" for a figure that is unknown.

/** @typedef {(value?: number | null) => string} Formatter */

/** @param {(value: number) => string} format @returns {Formatter} */
function orBlank(format) {
  return (value) => (typeof value === "number" ? format(value) : "");
}

/** @param {number} value */
function threeDigits(value) {
  const size = Math.abs(value);
  return value.toFixed(size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2);
}

export const seconds = orBlank((value) => {
  const units = ["s", "ms", "µs", "ns"];
  let unit = 0;
  for (; value && Math.abs(value) < 0.9995 && unit < units.length - 1; unit++) value *= 1000;
  return value ? `${threeDigits(value)} ${units[unit]}` : "0";
});

export const bytes = orBlank((value) => {
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];
  let unit = 0;
  for (; Math.abs(value) >= 1023.5 && unit < units.length - 1; unit++) value /= 1024;
  return `${unit ? threeDigits(value) : Math.round(value)} ${units[unit]}`;
});

const grouped = new Intl.NumberFormat("en-US");
/** Nine digits and a sign would not fit in a column. */
export const count = orBlank((value) =>
  Math.abs(value) < 1e8 ? grouped.format(value) : value.toExponential(3).replace("e+", "e"),
);
export const percent = orBlank((share) => `${share.toFixed(1)}%`);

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
