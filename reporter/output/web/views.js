// What each view of the flame graph means.

/** @import {Data, ViewName} from "./data.js" */

/** @type {Record<ViewName, {title: string, unit: string, meaning: string, none: string}>} */
export const VIEWS = {
  pins: {
    title: "Pins",
    unit: "call",
    meaning: "Where threads sat in a blocking call while they held a lock.",
    none: "No thread blocked while it held a lock",
  },
  waits: {
    title: "Waits",
    unit: "wait",
    meaning: "Where threads waited for a lock. Choose a frame to see the holders that delayed it.",
    none: "No thread waited for a lock",
  },
  blame: {
    title: "Blame",
    unit: "",
    meaning:
      "Waiters' time, charged to the holder. Choose a frame to see the waiters that it delayed.",
    none: "No holder kept another thread waiting",
  },
  holds: {
    title: "Holds",
    unit: "hold",
    meaning: "Where locks were taken, by how long they were held. Hot locks are timed by sampling.",
    none: "No hold was timed",
  },
  blocks: {
    title: "Blocks",
    unit: "call",
    meaning: "Where threads slept for something other than a lock, apart from pins.",
    none: "No thread blocked",
  },
};

export const VIEW_NAMES = /** @type {ViewName[]} */ (Object.keys(VIEWS));

/**
 * The view that was asked for, or else the one with most to say.
 * @param {Data} data
 * @param {string} asked
 * @returns {ViewName}
 */
export function chosenView(data, asked) {
  return VIEW_NAMES.find((name) => name === asked) ?? data.firstView;
}
