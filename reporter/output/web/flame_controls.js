// The tabs, fields, filter chips and shortcuts around the flame graph.

import { sidesOf } from "./comparison.js";
import { find, findAll, make } from "./dom.js";
import { formatChange, formatDuration } from "./format.js";
import { selectedRange, weightsWithin } from "./range.js";
import { UNFILTERED } from "./state.js";
import { VIEWS, VIEW_NAMES, chosenView } from "./views.js";

/** @import {Data, ViewName} from "./data.js" */
/** @import {State, Store} from "./state.js" */

/**
 * A finding or a table row belongs to one view; a lock or a thread applies to all.
 * @param {Store} store
 * @param {ViewName} view
 */
function switchView(store, view) {
  store.change({ view, zoom: "", finding: -1, row: -1 });
}

/**
 * @param {Data} data
 * @param {ViewName} view
 * @param {State} state
 */
function viewTotal(data, view, state) {
  const samples = data.views[view];
  if (data.comparison) return formatChange(...sidesOf(samples, samples.ns.keys()));
  const { ns } = weightsWithin(samples, view === "holds" ? null : selectedRange(data, state));
  const idle = view === "blocks" && !state.idle ? samples.idle : null;
  let total = 0;
  for (let i = 0; i < ns.length; i++) total += idle?.[i] ? 0 : ns[i];
  return formatDuration(total);
}

/**
 * @param {Data} data
 * @param {Store} store
 */
function startTabs(data, store) {
  // A saved report has no stacks for holds.
  for (const view of VIEW_NAMES.filter((name) => !data.comparison || name !== "holds")) {
    const total = make("span", "total");
    const tab = make("button", "", make("span", "", VIEWS[view].title), total);
    tab.dataset.view = view;
    tab.addEventListener("click", () => switchView(store, view));
    find(document, "#views", HTMLElement).append(tab);
    store.watch(
      ["from", "to", "idle"],
      (state) => (total.textContent = viewTotal(data, view, state)),
    );
    store.watch(
      ["view"],
      (state) => (tab.ariaPressed = String(chosenView(data, state.view) === view)),
    );
  }
}

/**
 * @param {Data} data
 * @param {Store} store
 */
function startFields(data, store) {
  const search = find(document, "#search", HTMLInputElement);
  search.addEventListener("input", () => store.change({ search: search.value }, "replaceState"));
  store.watch(["search"], (state) => (search.value = state.search));
  for (const key of /** @type {const} */ (["invert", "idle"])) {
    const box = find(document, `#${key}`, HTMLInputElement);
    box.addEventListener("change", () => store.change({ [key]: box.checked, zoom: "" }));
    store.watch([key], (state) => (box.checked = state[key]));
  }
  for (const key of /** @type {const} */ (["group", "width"])) {
    const select = find(document, `#${key}`, HTMLSelectElement);
    select.addEventListener("change", () => store.change({ [key]: select.value, zoom: "" }));
    store.watch([key], (state) => (select.value = state[key]));
  }
  const reset = find(document, "#reset", HTMLButtonElement);
  reset.addEventListener("click", () => store.change({ zoom: "" }));
  store.watch(["zoom"], ({ zoom }) => (reset.disabled = !zoom));
  store.watch(["view"], ({ view }) => {
    find(document, "#idle-field", HTMLElement).hidden = chosenView(data, view) !== "blocks";
  });
  for (const unused of findAll(document, data.comparison ? ".one-run" : ".two-runs")) {
    unused.hidden = true;
  }
}

/**
 * @param {Data} data
 * @param {Store} store
 */
function startChips(data, store) {
  store.watch(["view", "finding", "lock", "thread", "row"], (state) => {
    const thread = data.threads[state.thread];
    const filters = {
      finding: data.findings[state.finding]?.title,
      lock: data.locks[state.lock],
      thread: thread && `${thread.name} ${thread.tid}`,
      row: document.querySelector(`#${chosenView(data, state.view)} [data-row="${state.row}"]`)
        ?.textContent,
    };
    const chips = Object.entries(filters).flatMap(([key, name]) => {
      if (!name) return [];
      const chip = make(
        "button",
        "chip",
        key === "row" ? "Only this " : `Only ${key} `,
        make("b", "", name),
      );
      chip.title = "Remove this filter";
      chip.addEventListener("click", () => store.change({ [key]: -1, zoom: "" }));
      return [chip];
    });
    find(document, "#filters", HTMLElement).replaceChildren(...chips);
  });
}

/** @param {Store} store */
function startShortcuts(store) {
  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    const isTyping =
      target instanceof Element && target.matches("select, input:not([type=checkbox])");
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    const tab = findAll(document, "#views button")[Number(key) - 1];
    if (tab) {
      tab.click();
    } else if (key === "/") {
      event.preventDefault();
      find(document, "#search", HTMLInputElement).focus();
    } else if (key === "i") {
      store.change({ invert: !store.state.invert, zoom: "" });
    } else if (key === "Escape") {
      store.change(store.state.zoom ? { zoom: "" } : { ...UNFILTERED, search: "", from: 0, to: 0 });
    }
  });
}

/**
 * @param {Data} data
 * @param {Store} store
 */
export function startFlameControls(data, store) {
  startTabs(data, store);
  startFields(data, store);
  startChips(data, store);
  startShortcuts(store);
}
