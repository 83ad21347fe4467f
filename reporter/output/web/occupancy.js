// How much of each moment threads spent waiting, pinned, blocked and idle.

/** @import {Data} from "./data.js" */
/** @import {TimeRange} from "./range.js" */

/** Each is also the name of its colour. */
export const THREAD_STATES = ["pinned", "waiting", "blocked", "idle"];

/**
 * @param {Data} data
 * @param {(thread: number, state: number, start: number, length: number, ns: number) => void} visit
 */
function forEachSpan({ views }, visit) {
  [views.pins, views.waits, views.blocks].forEach(({ spans, thread, idle }, state) => {
    spans.row.forEach((sample, i) => {
      const length = spans.length[i];
      visit(thread[sample], state + idle[sample], spans.start[i], length, length - spans.gaps[i]);
    });
  });
}

/**
 * @param {Data} data
 * @returns {number[]} the threads that have anything to show, the worst finding's first and
 *   then those that lost most time
 */
export function threadsByLoss(data) {
  // Time lost to locks counts before other blocks, and those before idling.
  const weights = [1, 1, 1e-3, 1e-9];
  const loss = new Float64Array(data.threads.length);
  forEachSpan(data, (thread, state, _start, _length, ns) => (loss[thread] += ns * weights[state]));
  const named = new Set(data.findings[0]?.threads);
  return [...loss.keys()]
    .filter((thread) => loss[thread])
    .sort((a, b) => +named.has(b) - +named.has(a) || loss[b] - loss[a]);
}

/**
 * @param {Data} data
 * @param {TimeRange} range
 * @param {number} columns
 * @param {number} laneCount
 * @param {(thread: number) => number | undefined} laneOf
 * @returns {Float64Array[][]} by lane, state and column: the mean number of threads
 */
export function occupancy(data, { from, to }, columns, laneCount, laneOf) {
  const lanes = Array.from({ length: laneCount }, () =>
    THREAD_STATES.map(() => new Float64Array(columns)),
  );
  const scale = columns / (to - from);
  forEachSpan(data, (thread, state, start, length, ns) => {
    const cells = lanes[laneOf(thread) ?? -1]?.[state];
    if (!cells || !length) return;
    const left = Math.max(0, (start - from) * scale);
    const right = Math.min(columns, (start + length - from) * scale);
    for (let column = Math.floor(left); column < right; column++) {
      cells[column] += ((Math.min(right, column + 1) - Math.max(left, column)) * ns) / length;
    }
  });
  return lanes;
}
