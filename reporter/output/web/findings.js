// Says how much of each finding falls within the selected range.

import { findAll, make } from "./dom.js";
import { formatDuration } from "./format.js";
import { selectedRange, sumAt, weightsWithin } from "./range.js";

/** @import {Data} from "./data.js" */
/** @import {Store} from "./state.js" */

/**
 * @param {Data} data
 * @param {Store} store
 */
export function startFindings(data, store) {
  findAll(document, ".finding").forEach((card, index) => {
    const { view } = data.findings[index];
    if (!view || view === "holds") return;
    const note = make("p", "in-range");
    card.querySelector(".sentence")?.after(note);
    store.watch(["from", "to"], (state) => {
      const range = selectedRange(data, state);
      const ns = range
        ? sumAt(weightsWithin(data.views[view], range).ns, data.findings[index].samples)
        : 0;
      note.hidden = !range;
      note.textContent = `That is the whole run. In the selected range: ${ns ? formatDuration(ns) : "none"} of its ${view}.`;
      card.classList.toggle("outside", Boolean(range) && !ns);
    });
  });
}
