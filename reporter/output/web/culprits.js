// The second flame graph: the holders that delayed the chosen waiters, or the reverse.

import { find, make } from "./dom.js";
import { FlameCanvas } from "./flame_canvas.js";
import { describeFrame, frameFigures } from "./flame_tooltip.js";
import { formatDuration } from "./format.js";
import { pathsOf } from "./paths.js";
import { weighSpans } from "./range.js";
import { Tree } from "./tree.js";

/** @import {Data, ViewName} from "./data.js" */
/** @import {TimeRange} from "./range.js" */
/** @import {TreeNode} from "./tree.js" */

const WHOLE_RUN = { from: 0, to: Infinity };

export class Culprits {
  #data;
  #panel = find(document, "#culprits", HTMLElement);
  #canvas = new FlameCanvas(find(this.#panel, "canvas", HTMLCanvasElement), (node) =>
    this.#zoom(node),
  );
  /** @type {Tree | null} */
  #tree = null;

  /** @param {Data} data */
  constructor(data) {
    this.#data = data;
  }

  /** Unpacks what `show` needs, so that the first zoom is as quick as the rest. */
  prepare() {
    const { views, delays } = this.#data;
    for (const samples of [views.waits, views.blame]) pathsOf(this.#data, samples);
    weighSpans(delays.spans, delays.waits.length, WHOLE_RUN);
  }

  /**
   * @param {ViewName} view
   * @param {TreeNode} chosen
   * @param {string} name
   * @param {TimeRange | null} range
   * @param {{invert: boolean, group: string}} shape
   */
  show(view, chosen, name, range, shape) {
    const { views, delays, comparison } = this.#data;
    this.#panel.hidden = true;
    if (comparison || !chosen.parent || (view !== "waits" && view !== "blame")) return;
    this.#panel.hidden = false;

    const other = view === "waits" ? "blame" : "waits";
    const isChosen = new Uint8Array(views[view].ns.length);
    for (const sample of chosen.samples) isChosen[sample] = 1;
    const delayNs = weighSpans(delays.spans, delays.waits.length, range ?? WHOLE_RUN).ns;
    const [here, there] = [delays[view], delays[other]];
    const ns = new Float64Array(views[other].ns.length);
    for (let i = 0; i < delayNs.length; i++) {
      if (isChosen[here[i]]) ns[there[i]] += delayNs[i];
    }
    this.#tree = new Tree(this.#data, views[other], { ns, count: [] }, () => true, shape);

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
