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

/**
 * @param {Paths} paths
 * @param {Int32Array} labelOfFrame
 * @param {Int32Array} samples
 * @param {number} step from the outermost frame, or with `invert` from the innermost
 * @param {boolean} invert
 * @param {Int32Array} labels gets each sample's label there, or -1 past the end of its stack
 */
export function readLabels({ levels, depths }, labelOfFrame, samples, step, invert, labels) {
  const level = levels[Math.min(step, levels.length - 1)];
  for (let i = 0; i < samples.length; i++) {
    const sample = samples[i];
    const beyond = depths[sample] - 1 - step;
    labels[i] = beyond < 0 ? -1 : labelOfFrame[(invert ? levels[beyond] : level)[sample]];
  }
}
