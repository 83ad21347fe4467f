// Sorts a frame's samples among its callees. A zoom spends its time here, so each loop is a small
// function over typed arrays, which the browser compiles once and keeps.

/** @typedef {{label: number, samples: Int32Array, ns: number}} Part */

/** @param {Int32Array} labels */
function areAlike(labels) {
  const first = labels[0];
  for (let i = 1; i < labels.length; i++) if (labels[i] !== first) return false;
  return true;
}

export class Partition {
  /** By label, and all zero between calls: how many samples it has, then where the next one goes. */
  #cursors;
  /** By label, and all zero between calls. */
  #totals;

  /** @param {number} labelCount */
  constructor(labelCount) {
    this.#cursors = new Int32Array(labelCount);
    this.#totals = new Float64Array(labelCount);
  }

  /**
   * @param {Part} whole
   * @param {Int32Array} labels for each of its samples; those with -1 go in no part
   * @param {ArrayLike<number>} times by sample
   * @returns {Part[]}
   */
  split({ samples, ns }, labels, times) {
    // Most frames have one callee, which is far quicker to confirm than to find by sorting.
    if (areAlike(labels)) return labels[0] >= 0 ? [{ label: labels[0], samples, ns }] : [];

    const sorted = new Int32Array(samples.length);
    let used = 0;
    const parts = this.#weigh(samples, labels, times).map((label) => {
      const start = used;
      used += this.#cursors[label];
      this.#cursors[label] = start;
      return { label, samples: sorted.subarray(start, used), ns: this.#totals[label] };
    });
    this.#deal(samples, labels, sorted);
    for (const { label } of parts) this.#cursors[label] = this.#totals[label] = 0;
    return parts;
  }

  /**
   * @param {Int32Array} samples
   * @param {Int32Array} labels
   * @param {ArrayLike<number>} times
   * @returns {number[]} the distinct labels
   */
  #weigh(samples, labels, times) {
    const sizes = this.#cursors;
    const totals = this.#totals;
    const distinct = [];
    for (let i = 0; i < labels.length; i++) {
      const label = labels[i];
      if (label < 0) continue;
      if (sizes[label]++ === 0) distinct.push(label);
      totals[label] += times[samples[i]];
    }
    return distinct;
  }

  /**
   * @param {Int32Array} samples
   * @param {Int32Array} labels
   * @param {Int32Array} sorted
   */
  #deal(samples, labels, sorted) {
    const cursors = this.#cursors;
    for (let i = 0; i < labels.length; i++) {
      if (labels[i] >= 0) sorted[cursors[labels[i]]++] = samples[i];
    }
  }
}
