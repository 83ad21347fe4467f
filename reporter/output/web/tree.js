// Stacks merged into a tree. A node's children are worked out when they are first wanted, so the
// cost follows what is drawn and not the number of stacks.

import { GROUP } from "./data.js";
import { Partition } from "./partition.js";
import { pathsOf, readLabels } from "./paths.js";
import { sumAt } from "./range.js";

/** @import {Data, Samples, Weights} from "./data.js" */

/**
 * @typedef {object} TreeNode
 * @property {TreeNode | null} parent
 * @property {number} label
 * @property {number} depth
 * @property {Int32Array} samples those whose stacks pass through it
 * @property {number} ns
 * @property {TreeNode[] | null} children null until they are wanted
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

/**
 * @param {ArrayLike<number>} times
 * @param {((sample: number) => boolean) | null} wanted
 */
function timedSamples(times, wanted) {
  const samples = new Int32Array(times.length);
  let count = 0;
  for (let i = 0; i < times.length; i++) {
    if (times[i] > 0 && (!wanted || wanted(i))) samples[count++] = i;
  }
  return samples.subarray(0, count);
}

export class Tree {
  #data;
  #paths;
  #labelOfFrame;
  #invert;
  #groups;
  #ungrouped;
  #labelCount;
  #partition;
  #scratch;

  /**
   * @param {Data} data
   * @param {Samples} samples
   * @param {Weights} weights
   * @param {((sample: number) => boolean) | null} wanted null for all
   * @param {{invert: boolean, group: string}} shape
   */
  constructor(data, samples, weights, wanted, { invert, group }) {
    this.#data = data;
    this.#paths = pathsOf(data, samples);
    this.#labelOfFrame = data.frames.label;
    this.#invert = invert;
    this.#groups = groupsOf(data, samples, group);
    this.#ungrouped = `no ${group}`;
    this.#labelCount = data.labels.name.length + (this.#groups?.names.length ?? 0) + 1;
    this.#partition = new Partition(this.#labelCount);
    this.weights = weights;

    const chosen = timedSamples(weights.ns, wanted);
    const ns = sumAt(weights.ns, chosen);
    this.#scratch = new Int32Array(chosen.length);
    /** @type {TreeNode} */
    this.root = { parent: null, label: -1, depth: 0, samples: chosen, ns, children: null };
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

  /** @param {number} sample */
  #groupLabel(sample) {
    return this.#data.labels.name.length + 1 + (this.#groups?.of[sample] ?? -1);
  }

  /**
   * @param {Int32Array} samples
   * @param {number} depth
   * @returns {Int32Array} each one's label there, or -1; valid until the next call
   */
  #labelsAt(samples, depth) {
    if (depth === 1 && this.#groups) return samples.map((sample) => this.#groupLabel(sample));
    const labels = this.#scratch.subarray(0, samples.length);
    const step = depth - (this.#groups ? 2 : 1);
    readLabels(this.#paths, this.#labelOfFrame, samples, step, this.#invert, labels);
    return labels;
  }

  /**
   * @param {TreeNode} parent
   * @returns {TreeNode[]} heaviest first
   */
  children(parent) {
    return (parent.children ??= this.#split(parent));
  }

  /**
   * @param {TreeNode} parent
   * @returns {TreeNode[]}
   */
  #split(parent) {
    const depth = parent.depth + 1;
    const labels = this.#labelsAt(parent.samples, depth);
    return this.#partition
      .split(parent, labels, this.weights.ns)
      .map(({ label, samples, ns }) => ({ parent, label, depth, samples, ns, children: null }))
      .sort((a, b) => b.ns - a.ns || a.label - b.label);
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
    const labels = new Uint8Array(this.#labelCount).map((_, label) => +test(this.name(label)));
    const frameMatches = Uint8Array.from(this.#data.frames.label, (label) => labels[label]);
    const { levels, depths } = this.#paths;
    const samples = new Uint8Array(depths.length);
    for (const sample of this.root.samples) {
      let found = this.#groups ? labels[this.#groupLabel(sample)] : 0;
      for (let step = 0; !found && step < depths[sample]; step++) {
        found = frameMatches[levels[step][sample]];
      }
      samples[sample] = found;
    }
    return { labels, samples };
  }
}
