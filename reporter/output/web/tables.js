// Brings the tables to life: sorting, folding, and figures for the selected range.

import { find, findAll, make } from "./dom.js";
import { formatCount, formatDuration } from "./format.js";
import { selectedRange, weightsWithin } from "./range.js";

/** @import {Data, ViewName} from "./data.js" */
/** @import {TimeRange} from "./range.js" */
/** @import {Store} from "./state.js" */

const ROWS_UNFOLDED = 10;

/**
 * Rewrites the columns that say what they add up, such as "waits.lock.ns": the view, the column of
 * its samples that names the table's row, and the weight.
 * @param {Data} data
 * @param {HTMLTableElement} table
 * @param {TimeRange | null} range
 */
function refigure(data, table, range) {
  findAll(table, "th").forEach((heading, column) => {
    const cells = [...table.tBodies[0].rows].map((row) => row.cells[column]);
    if ("wholeRun" in heading.dataset) {
      for (const cell of [heading, ...cells]) cell.classList.toggle("whole-run", Boolean(range));
    }
    if (!heading.dataset.sum) return;
    const [view, key, weight] = /** @type {[ViewName, "lock" | "row", "ns" | "count"]} */ (
      heading.dataset.sum.split(".")
    );
    const samples = data.views[view];
    const weights = range && weightsWithin(samples, range)[weight];
    /** @type {number[]} */
    const sums = [];
    if (weights) samples[key].forEach((row, i) => (sums[row] = (sums[row] ?? 0) + weights[i]));
    for (const cell of cells) {
      const { dataset } = cell;
      dataset.wholeValue ??= dataset.value;
      dataset.wholeText ??= cell.textContent ?? "";
      const sum = sums[Number(cell.parentElement?.dataset.index)] ?? 0;
      dataset.value = range ? String(sum) : dataset.wholeValue;
      cell.textContent = range
        ? (weight === "ns" ? formatDuration : formatCount)(sum)
        : dataset.wholeText;
    }
  });
}

/**
 * @param {HTMLTableElement} table
 * @param {HTMLTableRowElement[]} rows in their first order
 * @param {string} sort
 */
function sortRows(table, rows, sort) {
  const [id, column, direction] = sort.split(".");
  const headings = findAll(table, "th");
  const sorted = id === table.id ? headings[Number(column)] : undefined;
  const isAscending = direction === "ascending";
  for (const heading of headings) heading.ariaSort = null;
  if (sorted) sorted.ariaSort = isAscending ? "ascending" : "descending";
  /** @type {(a: HTMLElement, b: HTMLElement) => number} */
  const compare = (a, b) =>
    a.dataset.value
      ? Number(a.dataset.value) - Number(b.dataset.value)
      : (a.textContent ?? "").localeCompare(b.textContent ?? "");
  const order = sorted
    ? rows.toSorted((a, b) => (isAscending ? 1 : -1) * compare(a.cells[+column], b.cells[+column]))
    : rows;
  table.tBodies[0].append(...order);
}

/**
 * @param {HTMLTableElement} table
 * @param {Store} store
 */
function makeSortable(table, store) {
  findAll(table, "th").forEach((heading, column) => {
    const button = make("button", "", ...heading.childNodes);
    heading.append(button);
    button.addEventListener("click", () => {
      const isFigure = table.tBodies[0].rows[0].cells[column].dataset.value;
      const descend = heading.ariaSort ? heading.ariaSort === "ascending" : isFigure;
      store.change({ sort: `${table.id}.${column}.${descend ? "descending" : "ascending"}` });
    });
  });
}

/**
 * @param {HTMLTableElement} table
 * @param {number} rowCount
 */
function fold(table, rowCount) {
  const button = make("button", "more", `Show all ${formatCount(rowCount)} rows`);
  table.classList.add("folded");
  table.parentElement?.after(button);
  button.addEventListener("click", () => {
    table.classList.remove("folded");
    button.remove();
  });
}

/**
 * @param {Data} data
 * @param {Store} store
 */
export function startTables(data, store) {
  for (const section of findAll(document, "section:has(table.rows)")) {
    const table = find(section, "table", HTMLTableElement);
    const rows = [...table.tBodies[0].rows];
    const note = section.appendChild(
      make("p", "quiet", "Faded columns are for the whole run, not the range."),
    );
    makeSortable(table, store);
    if (rows.length > ROWS_UNFOLDED) fold(table, rows.length);
    store.watch(["from", "to"], (state) => {
      const range = selectedRange(data, state);
      note.hidden = !range;
      refigure(data, table, range);
    });
    store.watch(["from", "to", "sort"], ({ sort }) => sortRows(table, rows, sort));
  }
}
