// The main flame graph: turns the reader's choices into a tree, and shows it.

import { changeFigures, changeOf, sidesOf } from "./comparison.js";
import { Culprits } from "./culprits.js";
import { find } from "./dom.js";
import { FlameCanvas } from "./flame_canvas.js";
import { describeFrame, frameFigures } from "./flame_tooltip.js";
import { formatDuration, formatShare } from "./format.js";
import { selectedRange, sumAt, weightsWithin } from "./range.js";
import { Tree } from "./tree.js";
import { VIEWS, chosenView } from "./views.js";

/** @import {Data, ViewName} from "./data.js" */
/** @import {State, Store} from "./state.js" */
/** @import {TreeNode} from "./tree.js" */

/** @type {(keyof State)[]} */
const TREE_KEYS = [
  "view",
  "invert",
  "idle",
  "group",
  "width",
  "finding",
  "lock",
  "thread",
  "row",
  "from",
  "to",
];

/**
 * @param {Data} data
 * @param {ViewName} view
 * @param {State} state
 */
function buildTree(data, view, state) {
  const samples = data.views[view];
  let weights = weightsWithin(samples, view === "holds" ? null : selectedRange(data, state));
  if (data.comparison && state.width) {
    // The other run's samples take no room, but must stay in the tree to give it its colours.
    const sizing = +(state.width === "before");
    const ns = samples.ns.map((time, i) =>
      samples.before[i] === sizing ? time : Number.MIN_VALUE,
    );
    weights = { ns, count: samples.count };
  }
  const finding = data.findings[state.finding];
  const evidence = finding?.view === view ? new Set(finding.samples) : null;
  /** @param {number} sample */
  const wanted = (sample) =>
    (evidence ? evidence.has(sample) : state.idle || !samples.idle[sample]) &&
    (state.lock < 0 || samples.lock[sample] === state.lock) &&
    (state.thread < 0 || samples.thread[sample] === state.thread) &&
    (state.row < 0 || samples.row[sample] === state.row);
  return new Tree(data, samples, weights, wanted, state);
}

/**
 * Names are full of brackets and stars, so a search matches as plain text too.
 * @param {string} search
 * @returns {(name: string) => boolean}
 */
function searchTest(search) {
  const text = search.toLowerCase();
  /** @type {RegExp | undefined} */
  let pattern;
  try {
    pattern = new RegExp(search, "i");
  } catch {
    // Half-typed, or meant as text.
  }
  return (name) => name.toLowerCase().includes(text) || Boolean(pattern?.test(name));
}

/**
 * @param {Data} data
 * @param {ViewName} view
 * @param {State} state
 * @param {boolean} isEmpty
 */
function explainView(data, view, state, isEmpty) {
  const { meaning, none } = VIEWS[view];
  const hasRange = selectedRange(data, state);
  let text = data.comparison ? meaning.replace(/ Choose .*/, "") : meaning;
  if (hasRange && view === "holds") text += " Holds are totals for the whole run, not the range.";
  if (hasRange && view === "blocks")
    text += " The range leaves out short calls, which have no times.";
  find(document, "#meaning", HTMLElement).textContent = text;

  const { ns, idle } = data.views[view];
  const empty = find(document, "#empty", HTMLElement);
  empty.hidden = !isEmpty;
  if (!ns.length) empty.textContent = `${none}.`;
  else if (!state.idle && idle.every(Boolean)) empty.textContent = "Every block was an idle one.";
  else empty.textContent = `${none} in this selection.`;
}

/**
 * @param {Data} data
 * @param {Store} store
 */
export function startFlame(data, store) {
  /** @type {Tree} */
  let tree;
  /** @type {ReturnType<Tree["search"]> | null} */
  let matches;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let preparing;
  const culprits = new Culprits(data);
  const canvas = new FlameCanvas(find(document, "#graph", HTMLCanvasElement), (node) =>
    store.change({ view: chosenView(data, store.state.view), zoom: tree.address(node) }),
  );

  store.watch(TREE_KEYS, (state) => {
    const view = chosenView(data, state.view);
    tree = buildTree(data, view, state);
    explainView(data, view, state, tree.root.ns < 1);
    clearTimeout(preparing);
    if (view !== "waits" && view !== "blame") return;
    const range = selectedRange(data, state);
    preparing = setTimeout(() => culprits.prepare(view, tree.root, range, state), 100);
  });
  store.watch([...TREE_KEYS, "search"], ({ search }) => {
    matches = search ? tree.search(searchTest(search)) : null;
  });
  store.watch([...TREE_KEYS, "search", "zoom"], (state) => {
    const view = chosenView(data, state.view);
    const zoomed = tree.follow(state.zoom);
    /** @param {TreeNode} node */
    const sides = (node) => sidesOf(data.views[view], node.samples);
    /** @param {TreeNode} node */
    const figures = (node) =>
      data.comparison ? changeFigures(sides(node)) : frameFigures(tree, node, VIEWS[view].unit);
    canvas.show({
      tree,
      zoomed,
      matches: matches?.labels ?? null,
      change: data.comparison ? (node) => changeOf(sides(node)) : null,
      describe: (node) => describeFrame(tree, node, figures(node)),
    });
    culprits.show(view, zoomed, tree.name(zoomed.label), selectedRange(data, state), state);

    find(document, "#zoomed", HTMLElement).textContent =
      zoomed.ns >= 1 ? `${tree.name(zoomed.label)}: ${figures(zoomed)}` : "";
    const matched = matches?.samples;
    const matchedNs = matched
      ? sumAt(
          tree.weights.ns,
          zoomed.samples.filter((i) => matched[i]),
        )
      : 0;
    find(document, "#matched", HTMLElement).textContent = matched
      ? `${formatShare(matchedNs, zoomed.ns)} matched (${formatDuration(matchedNs)})`
      : "";
  });
}
