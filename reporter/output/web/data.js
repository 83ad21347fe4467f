// The data that page/data.c embeds. Big tables come as columns, which parse far faster than rows.

export const FUNCTION = 0;
export const UNDER_LOCK = 1;
export const LOCK = 2;
export const CALL = 3;
export const GROUP = 4;

/** @typedef {"pins" | "waits" | "blame" | "holds" | "blocks"} ViewName */

/**
 * When a table's rows happened. A span is one event, or several that lie within one step.
 * @typedef {object} Spans
 * @property {number[]} row
 * @property {number[]} start embedded as the difference from the one before
 * @property {number[]} length
 * @property {number[]} gaps the part of `length` in which nothing happened
 * @property {number[]} count
 */

/**
 * @typedef {object} Weights
 * @property {ArrayLike<number>} ns
 * @property {ArrayLike<number>} count
 */

/**
 * One view's weighted stacks.
 * @typedef {object} Samples
 * @property {number[]} node the innermost node of the stack
 * @property {number[]} thread or -1
 * @property {number[]} lock or -1
 * @property {number[]} row of the pins or blocks table, or -1
 * @property {number[]} idle 0 or 1
 * @property {number[]} ns
 * @property {number[]} count
 * @property {number[]} before in a comparison, 1 for a sample of the older run
 * @property {Spans} spans
 */

/**
 * Who delayed whom.
 * @typedef {object} Delays
 * @property {number[]} waits the waiter, as a sample of that view
 * @property {number[]} blame the holder, as a sample of that view
 * @property {number[]} ns
 * @property {number[]} count
 * @property {Spans} spans
 */

/**
 * @typedef {object} Finding
 * @property {string} title
 * @property {ViewName | null} view
 * @property {number[]} samples
 */

/**
 * @typedef {object} Data
 * @property {boolean} comparison
 * @property {ViewName} firstView
 * @property {number} durationNs
 * @property {number} stepNs totals are exact for a range that begins and ends on a step
 * @property {{name: string[], kind: number[]}} labels what a box says
 * @property {{label: number[], place: number[]}} frames a label at one line
 * @property {string[]} places
 * @property {{back: number[], frame: number[]}} nodes a node's parent is `back` before it; 0 is the root
 * @property {{name: string, tid: number, process: number}[]} threads
 * @property {string[]} processes
 * @property {string[]} locks
 * @property {Record<ViewName, Samples>} views
 * @property {Delays} delays
 * @property {Finding[]} findings
 */

/**
 * @param {string} base64 gzipped JSON
 * @returns {Promise<Data>}
 */
export async function decodeData(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < binary.length; i++) bytes[i] = binary.charCodeAt(i);
  const json = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  /** @type {Data} */
  const data = await new Response(json).json();
  for (const { spans } of [...Object.values(data.views), data.delays]) {
    for (let i = 1; i < spans.start.length; i++) spans.start[i] += spans.start[i - 1];
  }
  return data;
}
