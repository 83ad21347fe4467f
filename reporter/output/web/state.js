// What the reader has chosen. It lives in the address, so a link restores it and Back undoes it.

/**
 * @typedef {object} State
 * @property {string} view
 * @property {string} zoom the labels from the root to the zoomed frame, joined by dots
 * @property {string} search
 * @property {boolean} invert
 * @property {boolean} idle
 * @property {string} group
 * @property {string} width in a comparison, the run that sizes the frames
 * @property {number} finding
 * @property {number} lock
 * @property {number} thread
 * @property {number} row
 * @property {number} from
 * @property {number} to 0: the whole run
 * @property {string} sort table, column and direction, joined by dots
 */

/** @type {State} */
const DEFAULT_STATE = {
  view: "",
  zoom: "",
  search: "",
  invert: false,
  idle: false,
  group: "",
  width: "",
  finding: -1,
  lock: -1,
  thread: -1,
  row: -1,
  from: 0,
  to: 0,
  sort: "",
};

/** The changes that undo every filter of the flame graph but the time range. */
export const UNFILTERED = { finding: -1, lock: -1, thread: -1, row: -1, zoom: "" };

/** @returns {State} */
function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const entries = Object.entries(DEFAULT_STATE).map(([key, standard]) => {
    const text = given.get(key);
    if (text === null) return [key, standard];
    if (typeof standard === "boolean") return [key, text === "true"];
    if (typeof standard === "number") return [key, /^\d{1,16}$/.test(text) ? +text : standard];
    return [key, text];
  });
  return Object.fromEntries(entries);
}

export class Store {
  state = readAddress();
  /** @type {{keys: (keyof State)[], listener: (state: State) => void}[]} */
  #watchers = [];

  constructor() {
    addEventListener("hashchange", () => this.#adopt(readAddress()));
  }

  /**
   * Calls a listener now, and whenever one of the keys changes.
   * @param {(keyof State)[]} keys
   * @param {(state: State) => void} listener
   */
  watch(keys, listener) {
    this.#watchers.push({ keys, listener });
    listener(this.state);
  }

  /**
   * @param {Partial<State>} changes
   * @param {"pushState" | "replaceState"} [remember] replace for steps that Back should skip
   */
  change(changes, remember = "pushState") {
    const next = { ...this.state, ...changes };
    const address = new URLSearchParams();
    for (const key of /** @type {(keyof State)[]} */ (Object.keys(next))) {
      if (next[key] !== DEFAULT_STATE[key]) address.set(key, String(next[key]));
    }
    if (String(address) !== location.hash.slice(1)) history[remember](null, "", `#${address}`);
    this.#adopt(next);
  }

  /** @param {State} next */
  #adopt(next) {
    const previous = this.state;
    this.state = next;
    for (const { keys, listener } of this.#watchers) {
      if (keys.some((key) => previous[key] !== next[key])) listener(next);
    }
  }
}
