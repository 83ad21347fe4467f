// The data that page/data.c embeds. Big tables come as columns.

import { defineLazily, unpack } from "./columns.js";

export const FUNCTION = 0;
export const UNDER_LOCK = 1;
export const LOCK = 2;
export const CALL = 3;
export const GROUP = 4;

/** @typedef {"pins" | "waits" | "blame" | "holds" | "blocks"} ViewName */

/**
 * When a table's rows happened. A span is one event, or several that lie within one step.
 * @typedef {object} Spans
 * @property {Int32Array} row
 * @property {Float64Array} start
 * @property {Float64Array} length
 * @property {Float64Array} gaps the part of `length` in which nothing happened
 * @property {Float64Array} count
 */

/**
 * @typedef {object} Weights
 * @property {ArrayLike<number>} ns
 * @property {ArrayLike<number>} count
 */

/**
 * One view's weighted stacks.
 * @typedef {object} Samples
 * @property {Int32Array} node the innermost node of the stack
 * @property {Int32Array} thread or -1
 * @property {Int32Array} lock or -1
 * @property {Int32Array} row of the pins or blocks table, or -1
 * @property {Int32Array} idle 0 or 1
 * @property {Float64Array} ns
 * @property {Float64Array} count
 * @property {Int32Array} before in a comparison, 1 for a sample of the older run
 * @property {Spans} spans
 */

/**
 * Who delayed whom.
 * @typedef {object} Delays
 * @property {Int32Array} waits the waiter, as a sample of that view, or -1
 * @property {Int32Array} blame the holder, as a sample of that view
 * @property {Spans} spans
 */

/**
 * @typedef {object} Finding
 * @property {string} title
 * @property {ViewName | null} view
 * @property {Int32Array} samples
 * @property {Int32Array} threads
 */

/**
 * @typedef {object} Data
 * @property {boolean} comparison
 * @property {ViewName} firstView
 * @property {number} durationNs
 * @property {number} stepNs totals are exact for a range that begins and ends on a step
 * @property {{name: string[], kind: Int32Array, runtime: Int32Array}} labels what a box says
 * @property {{label: Int32Array, place: Int32Array}} frames a label at one line
 * @property {string[]} places
 * @property {{back: Int32Array, frame: Int32Array}} nodes a node's parent is `back` before it; 0 is the root
 * @property {{name: string, tid: number, process: number}[]} threads
 * @property {string[]} processes
 * @property {string[]} locks
 * @property {Record<ViewName, Samples>} views
 * @property {Delays} delays
 * @property {Finding[]} findings
 */

/** @param {string} base64 */
export async function decodeData(base64) {
  const data = /** @type {Data} */ (await unpack(base64));
  const { delays } = data;
  defineLazily(data.views.blame, "spans", () => {
    const { row, start, length, gaps, count } = delays.spans;
    const { blame } = delays;
    return { row: row.map((delay) => blame[delay]), start, length, gaps, count };
  });
  return data;
}
