// Weights within a selected stretch of the run.

/** @import {Data, Spans, Weights} from "./data.js" */
/** @import {State} from "./state.js" */

/** @typedef {{from: number, to: number}} TimeRange */

/** @type {WeakMap<Spans, TimeRange & Weights>} every part of the page asks for these */
const latestWeights = new WeakMap();

/**
 * The selected range, widened to whole steps so that its totals are exact.
 * @param {Data} data
 * @param {Pick<State, "from" | "to">} state
 * @returns {TimeRange | null}
 */
export function selectedRange({ stepNs, durationNs }, { from, to }) {
  if (to <= from || from >= durationNs) return null;
  return {
    from: Math.floor(from / stepNs) * stepNs,
    to: Math.min(durationNs, Math.ceil(to / stepNs) * stepNs),
  };
}

/**
 * An event that crosses an end of the range counts once, with its time inside.
 * @param {Weights & {spans: Spans}} table
 * @param {TimeRange | null} range
 * @returns {Weights}
 */
export function weightsWithin(table, range) {
  return range ? weighSpans(table.spans, table.ns.length, range) : table;
}

/**
 * @param {Spans} spans
 * @param {number} rowCount
 * @param {TimeRange} range
 * @returns {Weights}
 */
export function weighSpans(spans, rowCount, range) {
  const latest = latestWeights.get(spans);
  if (latest?.from === range.from && latest.to === range.to) return latest;
  const { row, start, length, gaps, count: events } = spans;
  const ns = new Float64Array(rowCount);
  const count = new Float64Array(rowCount);
  for (let i = 0; i < row.length; i++) {
    const inside = Math.min(start[i] + length[i], range.to) - Math.max(start[i], range.from);
    if (inside <= 0) continue;
    ns[row[i]] += (inside / length[i]) * (length[i] - gaps[i]);
    count[row[i]] += events[i];
  }
  latestWeights.set(spans, { ...range, ns, count });
  return { ns, count };
}

/**
 * @param {ArrayLike<number>} values
 * @param {ArrayLike<number>} indexes
 */
export function sumAt(values, indexes) {
  let sum = 0;
  for (let i = 0; i < indexes.length; i++) sum += values[indexes[i]];
  return sum;
}
