// What the tooltip says about a frame.

import { CALL, LOCK, UNDER_LOCK } from "./data.js";
import { make } from "./dom.js";
import { formatCount, formatDuration, formatShare } from "./format.js";
import { sumAt } from "./range.js";

/** @import {Tree, TreeNode} from "./tree.js" */

const PLACES_SHOWN = 4;
/** @type {Record<number, string>} */
const KIND_REMARKS = {
  [UNDER_LOCK]: "runs under the lock",
  [LOCK]: "lock",
  [CALL]: "blocking call",
};

/**
 * @param {Tree} tree
 * @param {TreeNode} node
 * @param {string} unit what is counted, or "" where a count means nothing
 */
export function frameFigures(tree, node, unit) {
  const count = sumAt(tree.weights.count, node.samples);
  const figures = [formatDuration(node.ns), formatShare(node.ns, tree.root.ns)];
  if (unit) figures.push(`${formatCount(count)} ${unit}${count === 1 ? "" : "s"}`);
  if (unit && count > 1) figures.push(`mean ${formatDuration(node.ns / count)}`);
  return figures.join(" · ");
}

/**
 * @param {Tree} tree
 * @param {TreeNode} node
 * @param {string} figures
 * @returns {Node[]}
 */
export function describeFrame(tree, node, figures) {
  const remark = KIND_REMARKS[tree.kind(node.label)];
  const places = tree.places(node);
  const lines = places
    .slice(0, PLACES_SHOWN)
    .map(([place, ns]) => (places.length > 1 ? `${place} · ${formatShare(ns, node.ns)}` : place));
  if (places.length > PLACES_SHOWN) lines.push(`and ${places.length - PLACES_SHOWN} more`);
  return [
    make("div", "name", tree.name(node.label)),
    make("div", "", figures),
    ...(remark ? [remark, ...lines] : lines).map((line) => make("div", "quiet", line)),
  ];
}
