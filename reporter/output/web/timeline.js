// The timeline: how many threads were stuck over the whole run, and each thread within the range.

import { drawFitted, find, make, prepareCanvas } from "./dom.js";
import { formatCount, formatDuration, formatMoment, formatShare } from "./format.js";
import { THREAD_STATES, occupancy, threadsByLoss } from "./occupancy.js";
import { selectedRange } from "./range.js";
import { colour, keepDrawn } from "./theme.js";
import { hideTooltip, showTooltip } from "./tooltip.js";

/** @import {Data} from "./data.js" */
/** @import {TimeRange} from "./range.js" */
/** @import {Store} from "./state.js" */

const AXIS_HEIGHT = 22;
const OVERVIEW_HEIGHT = 84;
const LANE_HEIGHT = 18;
const MOST_LANES = 200;
const SHORTEST_DRAG = 4;

/**
 * The least of 1, 2, 5, 10, 20 and so on that is no less than a value.
 * @param {number} value
 */
function roundUpNicely(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([1, 2, 5].find((factor) => factor * power >= value) ?? 10);
}

/** A canvas with labels on the left and time along the rest, on which a drag selects a range. */
class Track {
  range = { from: 0, to: 1 };
  /** @type {Float64Array[][]} */
  lanes = [];

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {(range: TimeRange) => void} select
   * @param {(event: PointerEvent) => void} click
   * @param {(column: number, y: number) => Node[] | null} describe
   */
  constructor(canvas, select, click, describe) {
    this.canvas = canvas;
    const band = /** @type {HTMLElement} */ (canvas.nextElementSibling);
    /** @type {number | null} */
    let anchor = null;
    /** @param {PointerEvent} event */
    const dragged = ({ offsetX }) =>
      [anchor ?? offsetX, offsetX]
        .map((x) => Math.max(this.gutter, Math.min(canvas.clientWidth, x)))
        .sort((a, b) => a - b);
    const endDrag = () => {
      anchor = null;
      band.hidden = true;
    };
    canvas.addEventListener("pointerdown", (event) => {
      if (event.button) return;
      anchor = event.offsetX;
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => {
      const [left, right] = dragged(event);
      band.hidden = anchor === null;
      Object.assign(band.style, { left: `${left}px`, width: `${right - left}px` });
      const content =
        anchor === null && describe(Math.floor(event.offsetX - this.gutter), event.offsetY);
      if (content) showTooltip(content, event.clientX, event.clientY);
      else hideTooltip();
    });
    canvas.addEventListener("pointerup", (event) => {
      if (anchor === null) return;
      const [left, right] = dragged(event);
      endDrag();
      if (right - left < SHORTEST_DRAG) click(event);
      else select({ from: this.timeAt(left - this.gutter), to: this.timeAt(right - this.gutter) });
    });
    canvas.addEventListener("pointercancel", endDrag);
    canvas.addEventListener("pointerleave", hideTooltip);
  }

  get gutter() {
    return Math.min(170, Math.round(this.canvas.clientWidth * 0.3));
  }

  get columns() {
    return Math.max(1, this.canvas.clientWidth - this.gutter);
  }

  /** @param {number} column */
  timeAt(column) {
    return this.range.from + (column / this.columns) * (this.range.to - this.range.from);
  }

  /** @param {number} ns */
  xOf(ns) {
    return (
      this.gutter + ((ns - this.range.from) / (this.range.to - this.range.from)) * this.columns
    );
  }

  /** @param {number} column */
  momentAt(column) {
    return formatMoment(this.timeAt(column), this.timeAt(1) - this.timeAt(0));
  }

  /**
   * Clears the canvas and draws the time axis.
   * @param {number} height below the axis
   */
  begin(height) {
    const width = this.canvas.clientWidth;
    const context = prepareCanvas(this.canvas, width, AXIS_HEIGHT + height);
    const tick = roundUpNicely(Math.max(1, this.timeAt(90) - this.timeAt(0)));
    for (let ns = Math.ceil(this.range.from / tick) * tick; ns < this.range.to; ns += tick) {
      const x = Math.round(this.xOf(ns));
      const label = formatMoment(ns, tick);
      context.fillStyle = colour("line");
      context.fillRect(x, 3, 1, AXIS_HEIGHT + height);
      context.fillStyle = colour("quiet");
      if (x + context.measureText(label).width + 5 < width) context.fillText(label, x + 5, 10);
    }
    return context;
  }

  /**
   * Stacks the states of each column upwards from `bottom`.
   * @param {CanvasRenderingContext2D} context
   * @param {Float64Array[]} states
   * @param {number} bottom
   * @param {number} height
   * @param {number} most the number of threads that fills the height
   */
  drawLane(context, states, bottom, height, most) {
    const { gutter, columns } = this;
    const filled = new Float64Array(columns);
    states.forEach((cells, state) => {
      context.fillStyle = colour(THREAD_STATES[state]);
      // Equal neighbours are one rectangle, which keeps long sleeps cheap to draw.
      for (let first = 0, end = 1; first < columns; first = end++) {
        if (!cells[first]) continue;
        const below = filled[first];
        while (end < columns && cells[end] === cells[first] && filled[end] === below) end++;
        const top = Math.min(height, below + (cells[first] / most) * height);
        context.fillRect(gutter + first, bottom - top, end - first, top - below);
        filled.fill(top, first, end);
      }
    });
  }
}

/**
 * @param {Float64Array[]} states
 * @param {number} column
 * @param {(value: number) => string} format
 */
function describeStates(states, column, format) {
  const lines = states.flatMap((cells, state) =>
    cells[column]
      ? [
          make(
            "div",
            `key ${THREAD_STATES[state]}`,
            `${format(cells[column])} ${THREAD_STATES[state]}`,
          ),
        ]
      : [],
  );
  return lines.length ? lines : [make("div", "quiet", "no wait or long block")];
}

/**
 * @param {Data} data
 * @param {Store} store
 * @param {(range: TimeRange) => void} select
 */
function startOverview(data, store, select) {
  const canvas = find(document, "#overview", HTMLCanvasElement);
  /** @type {Track} */
  const track = new Track(
    canvas,
    select,
    () => store.change({ from: 0, to: 0 }),
    (column) => {
      if (column < 0) return null;
      const counts = describeStates(track.lanes[0], column, (mean) => String(+mean.toFixed(2)));
      return [make("div", "name", `Threads at ${track.momentAt(column)}`), ...counts];
    },
  );
  track.range = { from: 0, to: Math.max(1, data.durationNs) };

  const draw = () => {
    if (track.lanes[0]?.[0].length !== track.columns) {
      const [states] = occupancy(data, track.range, track.columns, 1, () => 0);
      track.lanes = [states.slice(0, THREAD_STATES.indexOf("idle"))];
    }
    const [states] = track.lanes;
    const totals = states[0].map((_, column) =>
      states.reduce((sum, cells) => sum + cells[column], 0),
    );
    const most = Math.max(1, Math.ceil(Math.max(...totals) - 1e-6));
    const bottom = AXIS_HEIGHT + OVERVIEW_HEIGHT;
    const context = track.begin(OVERVIEW_HEIGHT);
    track.drawLane(context, states, bottom, OVERVIEW_HEIGHT, most);
    context.fillStyle = colour("ink");
    drawFitted(context, "Threads stuck", 0, AXIS_HEIGHT + OVERVIEW_HEIGHT / 2, track.gutter - 8);
    context.fillStyle = colour("quiet");
    context.textAlign = "right";
    context.fillText(formatCount(most), track.gutter - 8, AXIS_HEIGHT + 5);
    context.fillText("0", track.gutter - 8, bottom - 6);

    const range = selectedRange(data, store.state);
    if (!range) return;
    const [left, right] = [track.xOf(range.from), track.xOf(range.to)];
    context.strokeStyle = colour("ink");
    context.strokeRect(left, AXIS_HEIGHT - 1, right - left, OVERVIEW_HEIGHT);
    context.globalAlpha = 0.7;
    context.fillStyle = colour("card");
    context.fillRect(track.gutter, AXIS_HEIGHT, left - track.gutter, OVERVIEW_HEIGHT);
    context.fillRect(right, AXIS_HEIGHT, canvas.clientWidth, OVERVIEW_HEIGHT);
  };
  keepDrawn(canvas, draw);
  store.watch(["from", "to"], draw);
}

/**
 * @param {Data} data
 * @param {Store} store
 * @param {(range: TimeRange) => void} select
 */
function startLanes(data, store, select) {
  const candidates = threadsByLoss(data);
  // Namesakes stay together, in the order of their start, at the place of the worst of them.
  const shown = candidates.slice(0, MOST_LANES);
  const names = shown.map((thread) => data.threads[thread].name);
  /** @param {number} thread */
  const rank = (thread) => names.indexOf(data.threads[thread].name);
  const threads = shown.sort((a, b) => rank(a) - rank(b) || a - b);
  const laneOf = new Map(threads.map((thread, lane) => [thread, lane]));
  if (threads.length < candidates.length) {
    find(document, "#lanes-note", HTMLElement).textContent =
      `The worst ${MOST_LANES} of ${formatCount(candidates.length)} threads.`;
  }
  /** @param {number} y */
  const laneAt = (y) => Math.floor((y - AXIS_HEIGHT) / LANE_HEIGHT);
  /** @param {PointerEvent} event */
  const click = ({ offsetY }) => {
    const thread = threads[laneAt(offsetY)] ?? -1;
    store.change({ thread: thread === store.state.thread ? -1 : thread, zoom: "" });
  };
  const canvas = find(document, "#lanes", HTMLCanvasElement);
  /** @type {Track} */
  const track = new Track(canvas, select, click, (column, y) => {
    const thread = data.threads[threads[laneAt(y)]];
    if (!thread) return null;
    const where =
      data.processes[thread.process] + (column < 0 ? "" : ` at ${track.momentAt(column)}`);
    const states = track.lanes[laneAt(y)];
    return [
      make("div", "name", `${thread.name} ${thread.tid}`),
      make("div", "quiet", where),
      ...(column < 0 ? [] : describeStates(states, column, (mean) => formatShare(mean, 1))),
    ];
  });

  const draw = () => {
    track.range = selectedRange(data, store.state) ?? { from: 0, to: Math.max(1, data.durationNs) };
    track.lanes = occupancy(data, track.range, track.columns, threads.length, (thread) =>
      laneOf.get(thread),
    );
    const context = track.begin(threads.length * LANE_HEIGHT);
    threads.forEach((thread, lane) => {
      const top = AXIS_HEIGHT + lane * LANE_HEIGHT;
      const { name, tid } = data.threads[thread];
      if (thread === store.state.thread) {
        context.fillStyle = colour("frame-0");
        context.fillRect(0, top, canvas.clientWidth, LANE_HEIGHT);
      }
      track.drawLane(context, track.lanes[lane], top + LANE_HEIGHT - 2, LANE_HEIGHT - 4, 1);
      const tidX = track.gutter - 8 - context.measureText(String(tid)).width;
      context.fillStyle = colour("quiet");
      context.fillText(String(tid), tidX, top + LANE_HEIGHT / 2);
      context.fillStyle = colour("ink");
      drawFitted(context, name, 0, top + LANE_HEIGHT / 2, tidX - 6);
    });
  };
  keepDrawn(canvas, draw);
  store.watch(["from", "to", "thread"], draw);
}

/**
 * The fields that set the range from the keyboard, and the chip that clears it.
 * @param {Data} data
 * @param {Store} store
 * @param {(range: TimeRange) => void} select
 */
function startRangeFields(data, store, select) {
  const from = find(document, "#from", HTMLInputElement);
  const to = find(document, "#to", HTMLInputElement);
  const chip = find(document, "#range", HTMLButtonElement);
  for (const field of [from, to]) {
    field.addEventListener("change", () =>
      select({ from: +from.value * 1e9, to: +to.value * 1e9 }),
    );
  }
  chip.addEventListener("click", () => store.change({ from: 0, to: 0 }));
  store.watch(["from", "to"], (state) => {
    const range = selectedRange(data, state);
    const shown = range ?? { from: 0, to: data.durationNs };
    from.value = String(shown.from / 1e9);
    to.value = String((Math.ceil(shown.to / data.stepNs) * data.stepNs) / 1e9);
    chip.hidden = !range;
    const length = shown.to - shown.from;
    chip.textContent = `Only ${formatDuration(length)} from ${formatMoment(shown.from, length / 10)}`;
  });
}

/**
 * @param {Data} data
 * @param {Store} store
 */
export function startTimeline(data, store) {
  /** @param {TimeRange} range */
  const select = ({ from, to }) => {
    const range = selectedRange(data, { from: Math.max(0, Math.round(from)), to: Math.round(to) });
    const isPart = range && range.to - range.from < data.durationNs;
    store.change(isPart ? range : { from: 0, to: 0 });
  };
  startOverview(data, store, select);
  startLanes(data, store, select);
  startRangeFields(data, store, select);
}
