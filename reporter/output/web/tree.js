// Stacks merged into a tree. A node's children are worked out when they are first wanted, so the
// cost follows what is drawn and not the number of stacks.

import { GROUP } from "./data.js";
import { pathsOf } from "./paths.js";

/** @import {Data, Samples, Weights} from "./data.js" */

/**
 * @typedef {object} TreeNode
 * @property {TreeNode | null} parent
 * @property {number} label
 * @property {number} depth
 * @property {Int32Array} samples those whose stacks pass through it
 * @property {number} ns
 * @property {TreeNode[]} [children]
 */

/**
 * The frames that grouping puts above the stacks.
 * @param {Data} data
 * @param {Samples} samples
 * @param {string} group
 * @returns {{names: string[], of: Int32Array} | null} `of` is -1 for a sample in no group
 */
function groupsOf(data, samples, group) {
  if (group === "lock") return { names: data.locks, of: samples.lock };
  if (group === "thread") {
    return { names: data.threads.map(({ name, tid }) => `${name} ${tid}`), of: samples.thread };
  }
  if (group !== "process") return null;
  const of = samples.thread.map((thread) => data.threads[thread]?.process ?? -1);
  return { names: data.processes, of };
}

export class Tree {
  #data;
  #paths;
  #labelOfFrame;
  #invert;
  #groups;
  #ungrouped;
  /** For each label, its place among the children being worked out, or -1. */
  #childOfLabel;

  /**
   * @param {Data} data
   * @param {Samples} samples
   * @param {Weights} weights
   * @param {(sample: number) => boolean} wanted
   * @param {{invert: boolean, group: string}} shape
   */
  constructor(data, samples, weights, wanted, { invert, group }) {
    this.#data = data;
    this.#paths = pathsOf(data, samples);
    this.#labelOfFrame = data.frames.label;
    this.#invert = invert;
    this.#groups = groupsOf(data, samples, group);
    this.#ungrouped = `no ${group}`;
    const labelCount = data.labels.name.length + (this.#groups?.names.length ?? 0) + 1;
    this.#childOfLabel = new Int32Array(labelCount).fill(-1);
    this.weights = weights;

    const times = weights.ns;
    const chosen = new Int32Array(samples.node.length);
    let total = 0;
    let ns = 0;
    for (let i = 0; i < chosen.length; i++) {
      if (!(times[i] > 0 && wanted(i))) continue;
      chosen[total++] = i;
      ns += times[i];
    }
    /** @type {TreeNode} */
    this.root = { parent: null, label: -1, depth: 0, samples: chosen.subarray(0, total), ns };
  }

  /** @param {number} label */
  name(label) {
    const { name } = this.#data.labels;
    if (label < 0) return "all";
    return name[label] ?? this.#groups?.names[label - name.length - 1] ?? this.#ungrouped;
  }

  /** @param {number} label */
  kind(label) {
    return this.#data.labels.kind[label] ?? GROUP;
  }

  /** @param {number} label */
  isRuntime(label) {
    return Boolean(this.#data.labels.runtime[label]);
  }

  /**
   * @param {number} sample
   * @param {number} depth
   * @returns {number} -1 past the end of the stack
   */
  #frameAt(sample, depth) {
    const { levels, depths } = this.#paths;
    const step = depth - (this.#groups ? 2 : 1);
    if (step < 0 || step >= depths[sample]) return -1;
    return levels[this.#invert ? depths[sample] - 1 - step : step][sample];
  }

  /**
   * @param {number} sample
   * @param {number} depth
   */
  #labelAt(sample, depth) {
    if (depth === 1 && this.#groups) {
      return this.#data.labels.name.length + 1 + this.#groups.of[sample];
    }
    const frame = this.#frameAt(sample, depth);
    return frame < 0 ? -1 : this.#labelOfFrame[frame];
  }

  /**
   * @param {TreeNode} parent
   * @returns {TreeNode[]} heaviest first
   */
  children(parent) {
    return (parent.children ??= this.#split(parent));
  }

  /**
   * Most frames have one callee, which is far quicker to confirm than to find by sorting.
   * @param {Int32Array} samples
   * @param {number} depth
   * @returns {number} the label that they all have there, or -1
   */
  #onlyLabel(samples, depth) {
    const label = samples.length ? this.#labelAt(samples[0], depth) : -1;
    for (let i = 1; i < samples.length; i++) {
      if (this.#labelAt(samples[i], depth) !== label) return -1;
    }
    return label;
  }

  /**
   * @param {TreeNode} parent
   * @returns {TreeNode[]}
   */
  #split(parent) {
    const { samples } = parent;
    const depth = parent.depth + 1;
    const times = this.weights.ns;
    const only = this.#onlyLabel(samples, depth);
    if (only >= 0) return [{ parent, label: only, depth, samples, ns: parent.ns }];

    const childOf = new Int32Array(samples.length);
    /** @type {TreeNode[]} */
    const children = [];
    /** @type {number[]} */
    const sizes = [];
    for (let i = 0; i < samples.length; i++) {
      const label = this.#labelAt(samples[i], depth);
      let child = label < 0 ? -1 : this.#childOfLabel[label];
      if (label >= 0 && child < 0) {
        child = this.#childOfLabel[label] = children.length;
        children.push({ parent, label, depth, samples, ns: 0 });
        sizes.push(0);
      }
      childOf[i] = child;
      if (child < 0) continue;
      sizes[child]++;
      children[child].ns += times[samples[i]];
    }
    for (const { label } of children) this.#childOfLabel[label] = -1;

    const sorted = new Int32Array(samples.length);
    let used = 0;
    const next = sizes.map((size, child) => {
      children[child].samples = sorted.subarray(used, used + size);
      return (used += size) - size;
    });
    for (let i = 0; i < samples.length; i++) {
      if (childOf[i] >= 0) sorted[next[childOf[i]]++] = samples[i];
    }
    return children.sort((a, b) => b.ns - a.ns || a.label - b.label);
  }

  /**
   * @param {TreeNode} node
   * @returns {string} what `follow` takes
   */
  address(node) {
    const labels = [];
    for (let at = node; at.parent; at = at.parent) labels.unshift(at.label);
    return labels.join(".");
  }

  /**
   * @param {string} address
   * @returns {TreeNode} the deepest node on the way that exists
   */
  follow(address) {
    let node = this.root;
    for (const label of address ? address.split(".").map(Number) : []) {
      const child = this.children(node).find((candidate) => candidate.label === label);
      if (!child) break;
      node = child;
    }
    return node;
  }

  /**
   * @param {TreeNode} node
   * @returns {[string, number][]} its source lines with the time of each, heaviest first
   */
  places(node) {
    const { frames, places } = this.#data;
    /** @type {Map<string, number>} */
    const times = new Map();
    for (const sample of node.samples) {
      const place = places[frames.place[this.#frameAt(sample, node.depth)]];
      if (place) times.set(place, (times.get(place) ?? 0) + this.weights.ns[sample]);
    }
    return [...times].sort((a, b) => b[1] - a[1]);
  }

  /**
   * @param {(name: string) => boolean} test
   * @returns {{labels: Uint8Array, samples: Uint8Array}} 1 for each that matches
   */
  search(test) {
    const labels = Uint8Array.from(this.#childOfLabel, (_, label) => +test(this.name(label)));
    const frameMatches = Uint8Array.from(this.#data.frames.label, (label) => labels[label]);
    const { levels, depths } = this.#paths;
    const samples = new Uint8Array(depths.length);
    for (const sample of this.root.samples) {
      let found = this.#groups ? labels[this.#labelAt(sample, 1)] : 0;
      for (let step = 0; !found && step < depths[sample]; step++) {
        found = frameMatches[levels[step][sample]];
      }
      samples[sample] = found;
    }
    return { labels, samples };
  }
}
