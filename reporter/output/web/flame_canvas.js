// Draws a tree as a flame graph, callers above callees, and takes the pointer and the keyboard.

import { CALL, FUNCTION, LOCK, UNDER_LOCK } from "./data.js";
import { drawFitted, prepareCanvas } from "./dom.js";
import { colour, keepDrawn } from "./theme.js";
import { hideTooltip, showTooltip } from "./tooltip.js";

/** @import {Tree, TreeNode} from "./tree.js" */

/** @typedef {{node: TreeNode, x: number, width: number}} Box */

/**
 * @typedef {object} Scene
 * @property {Tree} tree
 * @property {TreeNode} zoomed
 * @property {Uint8Array | null} matches by label
 * @property {((node: TreeNode) => number) | null} change from -1, gone, to 1, new
 * @property {(node: TreeNode) => Node[]} describe
 */

const ROW_HEIGHT = 22;
/** Narrower neighbours are drawn as one box, since none of them could be read or clicked. */
const NARROWEST_BOX = 2;
const KIND_COLOURS = ["frame", "under-lock", "lock", "call", "group"];
const PADLOCK = new Path2D(
  "M0 5h9v6h-9zM1.2 5v-1.7a3.3 3.3 0 0 1 6.6 0v1.7h-1.5v-1.7a1.8 1.8 0 0 0-3.6 0v1.7z",
);

/**
 * One of a few shades, so that neighbours differ and a function looks the same everywhere.
 * @param {string} name
 */
function shadeOf(name) {
  let hash = 0;
  for (let i = 0; i < name.length; i++) hash = (hash * 31 + name.charCodeAt(i)) % 65521;
  return hash % 3;
}

/**
 * Drops namespaces and packages from the front until the name fits: its end says most.
 * @param {CanvasRenderingContext2D} context
 * @param {string} name
 * @param {number} width
 */
function shortenName(context, name, width) {
  const separator = name.includes("::") ? /::/g : /\.(?=[A-Za-z_][^+]*$)/g;
  let shown = name;
  for (const { index, 0: found } of name.matchAll(separator)) {
    if (context.measureText(shown).width <= width) break;
    shown = name.slice(index + found.length);
  }
  return shown;
}

export class FlameCanvas {
  #canvas;
  #outline;
  /** @type {Scene | null} */
  #scene = null;
  /** @type {Box[][]} by depth, left to right */
  #rows = [];
  /** @type {Box | undefined} */
  #cursor;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {(node: TreeNode) => void} choose
   */
  constructor(canvas, choose) {
    this.#canvas = canvas;
    this.#outline = /** @type {HTMLElement} */ (canvas.nextElementSibling);
    keepDrawn(canvas, () => this.#draw());
    canvas.addEventListener("pointermove", (event) => this.#point(this.#boxAt(event), event));
    canvas.addEventListener("pointerleave", () => this.#point(undefined));
    canvas.addEventListener("blur", () => this.#point(undefined));
    canvas.addEventListener("click", (event) => {
      const box = this.#boxAt(event);
      if (box) choose(box.node);
    });
    canvas.addEventListener("keydown", (event) => {
      const from = this.#cursor ?? this.#boxOf(this.#scene?.zoomed);
      if (!from || event.altKey || !/^(Arrow|Enter$)/.test(event.key)) return;
      event.preventDefault();
      if (event.key === "Enter") choose(from.node);
      this.#point(this.#neighbour(from, event.key) ?? this.#boxOf(from.node));
    });
  }

  /** @param {Scene} scene */
  show(scene) {
    this.#scene = scene;
    this.#draw();
  }

  /** @param {MouseEvent} event */
  #boxAt({ offsetX, offsetY }) {
    const row = this.#rows[Math.floor(offsetY / ROW_HEIGHT)];
    return row?.find(({ x, width }) => offsetX >= x && offsetX < x + width);
  }

  /** @param {TreeNode | null | undefined} node */
  #boxOf(node) {
    return this.#rows[node?.depth ?? -1]?.find((box) => box.node === node);
  }

  /**
   * @param {Box} box
   * @param {string} key
   */
  #neighbour(box, key) {
    const { node } = box;
    const row = this.#rows[node.depth];
    if (key === "ArrowUp") return this.#boxOf(node.parent);
    if (key === "ArrowDown") return this.#rows[node.depth + 1]?.find((b) => b.node.parent === node);
    if (key === "ArrowLeft") return row[row.indexOf(box) - 1];
    return key === "ArrowRight" ? row[row.indexOf(box) + 1] : undefined;
  }

  /**
   * @param {Box | undefined} box
   * @param {MouseEvent} [pointer] absent when the keyboard moved there
   */
  #point(box, pointer) {
    this.#cursor = box;
    this.#outline.hidden = !box;
    this.#canvas.style.cursor = box ? "pointer" : "";
    if (!box || !this.#scene) return hideTooltip();
    Object.assign(this.#outline.style, {
      left: `${box.x}px`,
      top: `${box.node.depth * ROW_HEIGHT}px`,
      width: `${box.width - 1}px`,
      height: `${ROW_HEIGHT - 1}px`,
    });
    if (!pointer) this.#outline.scrollIntoView({ block: "nearest", behavior: "instant" });
    const { left, bottom } = this.#outline.getBoundingClientRect();
    showTooltip(
      this.#scene.describe(box.node),
      pointer?.clientX ?? left,
      pointer?.clientY ?? bottom,
    );
  }

  /**
   * @param {Scene} scene
   * @param {number} width
   * @returns {Box[]} the runs of narrow frames, each under its parent `node`
   */
  #layOut({ tree, zoomed }, width) {
    /** @type {Box[]} */
    const crowds = [];
    const scale = width / zoomed.ns;
    /** @type {Box[][]} */
    const rows = [];
    for (let node = zoomed.parent; node; node = node.parent) rows.unshift([{ node, x: 0, width }]);
    for (let row = zoomed.ns ? [{ node: zoomed, x: 0, width }] : []; row.length;) {
      rows.push(row);
      row = row.flatMap(({ node: parent, x }) => {
        const boxes = [];
        let crowded = 0;
        for (const node of tree.children(parent)) {
          const box = { node, x, width: node.ns * scale };
          if (box.width < NARROWEST_BOX) {
            crowded += box.width;
          } else {
            boxes.push(box);
            x += box.width;
          }
        }
        if (crowded) crowds.push({ node: parent, x, width: crowded });
        return boxes;
      });
    }
    this.#rows = rows;
    return crowds;
  }

  #draw() {
    const scene = this.#scene;
    const width = this.#canvas.clientWidth;
    if (!scene || !width) return;
    this.#point(undefined);
    const crowds = this.#layOut(scene, width);
    const depth = crowds.reduce(
      (most, { node }) => Math.max(most, node.depth + 2),
      this.#rows.length,
    );
    const context = prepareCanvas(this.#canvas, width, Math.max(1, depth * ROW_HEIGHT));
    context.fillStyle = colour("crowd");
    for (const { node, x, width: crowded } of crowds) {
      context.fillRect(
        x,
        (node.depth + 1) * ROW_HEIGHT,
        Math.max(crowded - 1, 0.5),
        ROW_HEIGHT - 1,
      );
    }
    for (const box of this.#rows.flat()) this.#drawBox(context, scene, box);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Scene} scene
   * @param {Box} box
   */
  #drawBox(context, { tree, zoomed, matches, change }, { node, x, width }) {
    const y = node.depth * ROW_HEIGHT;
    const name = tree.name(node.label);
    const kind = tree.kind(node.label);
    const isMatch = matches?.[node.label];
    const opacity = !isMatch && (matches || node.depth < zoomed.depth) ? 0.5 : 1;
    /** @type {(fill: string, alpha: number) => void} */
    const paint = (fill, alpha) => {
      context.globalAlpha = alpha;
      context.fillStyle = colour(fill);
      context.beginPath();
      context.roundRect(x, y, width - 1, ROW_HEIGHT - 1, width > 8 ? 3 : 0);
      context.fill();
    };
    let ink = "ink";
    if (isMatch) {
      paint("match", 1);
      ink = "on-strong";
    } else if (change) {
      const amount = change(node);
      paint("group", opacity);
      paint(amount > 0 ? "worse" : "better", opacity * Math.abs(amount));
    } else if (kind === FUNCTION && tree.isRuntime(node.label)) {
      paint("group", opacity);
      ink = "quiet";
    } else {
      paint(KIND_COLOURS[kind] + (kind === FUNCTION ? `-${shadeOf(name)}` : ""), opacity);
      if (opacity === 1 && (kind === LOCK || kind === CALL)) ink = "on-strong";
    }

    context.globalAlpha = opacity === 1 ? 1 : 0.8;
    let indent = 6;
    if (kind === UNDER_LOCK) {
      // The bar marks these frames for readers who cannot tell the colours apart.
      context.fillStyle = colour("lock");
      context.fillRect(x, y, Math.min(4, width - 1), ROW_HEIGHT - 1);
      indent = 10;
    }
    context.fillStyle = colour(ink);
    if (kind === LOCK && width > 22) {
      context.translate(x + 6, y + 5);
      context.fill(PADLOCK);
      context.translate(-x - 6, -y - 5);
      indent = 20;
    }
    const room = width - indent - 4;
    if (room <= 16) return;
    const shown = kind <= UNDER_LOCK ? shortenName(context, name, room) : name;
    drawFitted(context, shown, x + indent, y + ROW_HEIGHT / 2, room);
  }
}
