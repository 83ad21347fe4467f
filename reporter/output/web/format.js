// Numbers as people read them.

/** @type {[number, string, number][]} a size, its name, and the value from which the next is used */
const TIME_UNITS = [
  [1e3, "us", 999.5],
  [1e6, "ms", 999.5],
  [1e9, "s", 599.5],
  [6e10, "min", 599.5],
];

/**
 * As words_duration gives it in the rest of the page.
 * @param {number} ns
 */
export function formatDuration(ns) {
  if (ns < 999.5) return ns >= 0.5 ? `${Math.round(ns)} ns` : "0";
  const [size, unit] = TIME_UNITS.find(([size, , limit]) => ns / size < limit) ?? [3.6e12, "h"];
  return `${(ns / size).toFixed(ns / size < 9.95 ? 1 : 0)} ${unit}`;
}

/**
 * A moment of the run, with enough digits to tell it from one `precisionNs` later.
 * @param {number} ns
 * @param {number} precisionNs
 */
export function formatMoment(ns, precisionNs) {
  const digits = Math.min(9, Math.max(0, Math.ceil(9 - Math.log10(precisionNs) - 1e-9)));
  return `${(ns / 1e9).toFixed(digits)} s`;
}

/** @param {number} count */
export function formatCount(count) {
  return String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ",");
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function formatShare(part, whole) {
  const percent = whole ? (100 * part) / whole : 0;
  if (percent > 0 && percent < 0.05) return "<0.1%";
  return `${Number(percent.toFixed(1))}%`;
}

/**
 * @param {number} beforeNs
 * @param {number} afterNs
 */
export function formatChange(beforeNs, afterNs) {
  return `${formatDuration(beforeNs)} → ${formatDuration(afterNs)}`;
}
