// Usage: node scripts/bench/page.js [STACKS...]        after `make test-needs-page`
// Times the page and the exports on runs with that many distinct stacks. Figures are medians.

import { statSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { launch } from "../../tests/page/browser.js";
import * as runs from "../../tests/page/runs.js";

const REPEATS = 5;

function median(values) {
  return [...values].sort((a, b) => a - b)[values.length >> 1];
}

function print(what, ms, remark = "") {
  console.log(`  ${what.padEnd(24)}${ms.toFixed(0).padStart(7)} ms  ${remark}`.trimEnd());
}

function timeCommand(name, ...args) {
  let path;
  const times = Array.from({ length: 3 }, () => {
    const start = performance.now();
    path = runs.written(name, ...args);
    return performance.now() - start;
  });
  print(`write ${name}`, median(times), `${(statSync(path).size / 1e6).toFixed(2)} MB`);
  return path;
}

/** From the start of navigation until the first frame after the scripts have drawn. */
function watchOpening() {
  window.opened = new Promise((resolve) => {
    const check = () =>
      document.body?.dataset.ready
        ? setTimeout(() => resolve(performance.now()))
        : requestAnimationFrame(check);
    check();
  });
}

/** Each action is timed until its canvas has been rasterised, which reading a pixel forces. */
async function timeActions() {
  const graph = document.querySelector("#graph");
  const time = (act) => {
    const start = performance.now();
    act();
    graph.getContext("2d").getImageData(0, 0, 1, 1);
    return performance.now() - start;
  };
  const zoomTo = (row) => {
    const { left, top } = graph.getBoundingClientRect();
    graph.dispatchEvent(
      new MouseEvent("click", { clientX: left + 1, clientY: top + row * 22 + 9 }),
    );
  };
  const zooms = () => [1, 3, 5, 7, 9, 5, 0].map((row) => time(() => zoomTo(row)));
  const click = (selector) => time(() => document.querySelector(selector).click());
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const search = document.querySelector("#search");
  return {
    "zoom, slowest": Math.max(...zooms()),
    "change view": click("[data-view=waits]"),
    // As long as it takes to move the pointer from the tab to a frame.
    "zoom to waiter, slowest": await pause(400).then(() => Math.max(...zooms())),
    invert: click("#invert"),
    search: time(() => {
      search.value = "step_1";
      search.dispatchEvent(new Event("input"));
    }),
  };
}

async function timePage(browser, path) {
  const rounds = [];
  for (let i = 0; i < REPEATS; i++) {
    const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
    await page.addInitScript(watchOpening);
    await page.goto(`${pathToFileURL(path)}#view=pins`);
    const open = await page.evaluate(() => window.opened);
    rounds.push({ open, ...(await page.evaluate(timeActions)) });
    await page.close();
  }
  for (const what of Object.keys(rounds[0])) print(what, median(rounds.map((each) => each[what])));
}

const program = runs.scratchPath("page_stacks");
const flags = ["-O2", "-g", "-pthread", "-fno-optimize-sibling-calls"];
runs.run("cc", [...flags, "-o", program, "scripts/bench/page_stacks.c"]);
const browser = await launch();
for (const stacks of process.argv.length > 2 ? process.argv.slice(2) : ["10000", "100000"]) {
  const folder = runs.record(program, [stacks]);
  const folded = runs.report("export", folder, "--format", "folded", "--view", "pins", "-o", "-");
  console.log(`${folded.split("\n").length - 1} distinct stacks in the pins view`);
  for (const format of ["folded", "pprof", "trace"]) {
    timeCommand(format, "export", folder, "--format", format);
  }
  await timePage(browser, timeCommand("page.html", "html", folder));
}
await browser.close();
