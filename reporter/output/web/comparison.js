// The flame graph of two runs: every sample belongs to one of them.

import { formatChange, formatShare } from "./format.js";

/** @import {Samples} from "./data.js" */

/**
 * @param {Samples} samples
 * @param {Iterable<number>} indexes
 * @returns {[number, number]} the time before and after
 */
export function sidesOf({ before, ns }, indexes) {
  /** @type {[number, number]} */
  const sides = [0, 0];
  for (const sample of indexes) sides[before[sample] ? 0 : 1] += ns[sample];
  return sides;
}

/**
 * @param {[number, number]} sides
 * @returns {number} from -1, gone, to 1, new
 */
export function changeOf([beforeNs, afterNs]) {
  return (afterNs - beforeNs) / Math.max(beforeNs, afterNs, 1);
}

/** @param {[number, number]} sides */
export function changeFigures([beforeNs, afterNs]) {
  const sign = afterNs < beforeNs ? "−" : "+";
  let verdict = sign + formatShare(Math.abs(afterNs - beforeNs), beforeNs);
  if (!beforeNs) verdict = "new";
  if (!afterNs) verdict = "gone";
  return `${formatChange(beforeNs, afterNs)} · ${verdict}`;
}
