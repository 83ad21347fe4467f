// Drives pages in the system's Chromium. A page that logs an error, or makes a request, fails its
// test.

import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { run } from "./runs.js";

export function launch() {
  return chromium.launch({ executablePath: run("sh", ["-c", "command -v chromium"]).trim() });
}

export async function openPage(browser, test, path, { hash = "", ...options } = {}) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 900 }, ...options });
  const page = await context.newPage();
  const url = pathToFileURL(path).href;
  const trouble = [];
  page.on("pageerror", (error) => trouble.push(error.stack));
  page.on("console", (message) => message.type() === "error" && trouble.push(message.text()));
  page.on("request", (request) => request.url().startsWith(url) || trouble.push(request.url()));
  test.after(async () => {
    await context.close();
    assert.deepEqual(trouble, []);
  });
  await page.goto(url + hash);
  await page.locator("body[data-ready]").waitFor();
  return page;
}

/** The boxes of a flame graph, row by row, as found by moving a pointer over all of it. */
export function boxes(page, selector = "#graph") {
  return page.locator(selector).evaluate((canvas) => {
    const found = [];
    const { left, top, width, height } = canvas.getBoundingClientRect();
    const outline = canvas.nextElementSibling;
    for (let y = 11; y < height; y += 22) {
      for (let x = 1; x < width; x += 4) {
        const at = { clientX: left + x, clientY: top + y };
        canvas.dispatchEvent(new PointerEvent("pointermove", at));
        if (outline.hidden) continue;
        const lines = [...document.querySelector("#tooltip").children];
        const [name, figures, ...remarks] = lines.map((line) => line.textContent);
        const share = outline.offsetWidth / width;
        const middle = outline.offsetLeft + outline.offsetWidth / 2;
        found.push({ name, figures, remarks, share, position: { x: middle, y } });
        x = Math.max(x, outline.offsetLeft + outline.offsetWidth + 1);
      }
    }
    canvas.dispatchEvent(new PointerEvent("pointerleave"));
    return found;
  });
}

export async function names(page, selector) {
  return (await boxes(page, selector)).map((box) => box.name);
}

export async function box(page, name, selector) {
  const all = await boxes(page, selector);
  const found = all.find((each) => each.name === name);
  assert.ok(found, `no ${name} among ${all.map((each) => each.name)}`);
  return found;
}

export async function choose(page, name, selector = "#graph") {
  await page.click(selector, { position: (await box(page, name, selector)).position });
}

/** The red, green, blue and alpha of a canvas at a point. */
export function pixel(page, selector, { x, y }) {
  return page
    .locator(selector)
    .evaluate(
      (canvas, at) => [...canvas.getContext("2d").getImageData(...at, 1, 1).data],
      [Math.round(x), Math.round(y)],
    );
}

/** The colour of a box, above its text. */
export async function fill(page, name) {
  const { x, y } = (await box(page, name)).position;
  return pixel(page, "#graph", { x, y: y - 10 });
}
