// Every sample's frames, laid out by depth, so that one row of a flame graph reads memory in order.

/** @import {Data, Samples} from "./data.js" */

/**
 * @typedef {object} Paths
 * @property {Int32Array} depths by sample
 * @property {Int32Array[]} levels the frame, by distance from the outermost and then by sample
 */

/** @type {WeakMap<Samples, Paths>} */
const knownPaths = new WeakMap();

/**
 * @param {Data} data
 * @param {Samples} samples
 * @returns {Paths}
 */
export function pathsOf({ nodes: { back, frame } }, samples) {
  const known = knownPaths.get(samples);
  if (known) return known;
  const innermost = samples.node;
  const depths = new Int32Array(innermost.length);
  /** @type {Int32Array[]} */
  const levels = [];
  for (let i = 0; i < innermost.length; i++) {
    let depth = 0;
    for (let node = innermost[i]; node; node -= back[node]) depth++;
    depths[i] = depth;
    while (levels.length < depth) levels.push(new Int32Array(innermost.length));
    for (let node = innermost[i]; node; node -= back[node]) levels[--depth][i] = frame[node];
  }
  knownPaths.set(samples, { depths, levels });
  return { depths, levels };
}
