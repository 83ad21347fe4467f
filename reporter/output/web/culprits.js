// The second flame graph: the holders that delayed the chosen waiters, or the reverse.

import { find, make } from "./dom.js";
import { FlameCanvas } from "./flame_canvas.js";
import { describeFrame, frameFigures } from "./flame_tooltip.js";
import { formatDuration } from "./format.js";
import { weighSpans } from "./range.js";
import { Tree } from "./tree.js";

/** @import {Data, ViewName} from "./data.js" */
/** @import {TimeRange} from "./range.js" */
/** @import {TreeNode} from "./tree.js" */

const WHOLE_RUN = { from: 0, to: Infinity };
/** About the narrowest frame that is drawn. */
const PREPARED_SHARE = 1 / 700;

/**
 * @param {Int32Array} samples
 * @param {number} count of all samples
 */
function flagsOf(samples, count) {
  const flags = new Uint8Array(count);
  for (let i = 0; i < samples.length; i++) flags[samples[i]] = 1;
  return flags;
}

/**
 * @param {Uint8Array} isChosen by sample of this side
 * @param {Int32Array} here by delay, its sample on this side, or -1
 * @param {Int32Array} there by delay, its sample on the other side, or -1
 * @param {ArrayLike<number>} delayNs
 * @param {Float64Array} ns gets the time of each sample of the other side
 */
function chargeDelays(isChosen, here, there, delayNs, ns) {
  for (let i = 0; i < delayNs.length; i++) {
    if (here[i] >= 0 && there[i] >= 0 && isChosen[here[i]]) ns[there[i]] += delayNs[i];
  }
}

/**
 * @param {Data} data
 * @param {"waits" | "blame"} view
 * @param {Int32Array} chosen samples of that view
 * @param {TimeRange | null} range
 * @param {{invert: boolean, group: string}} shape
 */
function otherSide(data, view, chosen, range, shape) {
  const { views, delays } = data;
  const other = view === "waits" ? "blame" : "waits";
  const delayNs = weighSpans(delays.spans, delays.waits.length, range ?? WHOLE_RUN).ns;
  const ns = new Float64Array(views[other].ns.length);
  chargeDelays(flagsOf(chosen, views[view].ns.length), delays[view], delays[other], delayNs, ns);
  return new Tree(data, views[other], { ns, count: new Float64Array() }, null, shape);
}

export class Culprits {
  #data;
  #panel = find(document, "#culprits", HTMLElement);
  #canvas = new FlameCanvas(find(this.#panel, "canvas", HTMLCanvasElement), (node) =>
    this.#zoom(node),
  );
  /** @type {Tree | null} */
  #tree = null;
  /** @type {{samples: Int32Array, tree: Tree} | undefined} */
  #latest;

  /** @param {Data} data */
  constructor(data) {
    this.#data = data;
  }

  /**
   * A frame shares its samples with an only callee, and a new view, range or shape makes new ones.
   * @param {"waits" | "blame"} view
   * @param {TreeNode} chosen
   * @param {TimeRange | null} range
   * @param {{invert: boolean, group: string}} shape
   */
  #treeFor(view, { samples }, range, shape) {
    if (this.#latest?.samples !== samples) {
      this.#latest = { samples, tree: otherSide(this.#data, view, samples, range, shape) };
    }
    return this.#latest.tree;
  }

  /**
   * Works out the costliest answer, that for all samples, before the reader asks.
   * @param {"waits" | "blame"} view
   * @param {TreeNode} root
   * @param {TimeRange | null} range
   * @param {{invert: boolean, group: string}} shape
   */
  prepare(view, root, range, shape) {
    if (this.#data.comparison) return;
    const tree = this.#treeFor(view, root, range, shape);
    const wide = [tree.root];
    for (const node of wide) {
      wide.push(...tree.children(node).filter(({ ns }) => ns > tree.root.ns * PREPARED_SHARE));
    }
  }

  /**
   * @param {ViewName} view
   * @param {TreeNode} chosen
   * @param {string} name
   * @param {TimeRange | null} range
   * @param {{invert: boolean, group: string}} shape
   */
  show(view, chosen, name, range, shape) {
    const { comparison } = this.#data;
    this.#panel.hidden = true;
    if (comparison || !chosen.parent || (view !== "waits" && view !== "blame")) return;
    this.#panel.hidden = false;

    this.#tree = this.#treeFor(view, chosen, range, shape);

    const { root } = this.#tree;
    const heading = view === "waits" ? "Holders that delayed " : "Waiters delayed by ";
    find(this.#panel, "h3", HTMLElement).replaceChildren(heading, make("code", "", name));
    find(this.#panel, "p", HTMLElement).textContent =
      view === "waits"
        ? `They account for ${formatDuration(root.ns)} of its ${formatDuration(chosen.ns)} of waiting. ` +
          "Any rest is handoff, when the lock was free but the waiter not yet running, or had no known holder."
        : `They waited ${formatDuration(root.ns)} while it held the lock.`;
    this.#zoom(root);
  }

  /** @param {TreeNode} zoomed */
  #zoom(zoomed) {
    const tree = this.#tree;
    if (!tree) return;
    /** @param {TreeNode} node */
    const describe = (node) => describeFrame(tree, node, frameFigures(tree, node, ""));
    this.#canvas.show({ tree, zoomed, matches: null, change: null, describe });
  }
}
