// Light and dark. Colours are defined in style/colours.css alone; canvases read them from here.

import { find, make } from "./dom.js";

/** @type {Map<string, string>} */
const resolvedColours = new Map();
const themeChanges = new EventTarget();

/** @param {string} name a custom property of colours.css, without its dashes */
export function colour(name) {
  let value = resolvedColours.get(name);
  if (!value) {
    // Only a real property resolves light-dark().
    const probe = document.body.appendChild(make("span", ""));
    probe.style.color = `var(--${name})`;
    value = getComputedStyle(probe).color;
    probe.remove();
    resolvedColours.set(name, value);
  }
  return value;
}

/**
 * Calls `draw` when the theme or the canvas's width changes.
 * @param {HTMLCanvasElement} canvas
 * @param {() => void} draw
 */
export function keepDrawn(canvas, draw) {
  let width = canvas.clientWidth;
  themeChanges.addEventListener("change", draw);
  new ResizeObserver(() => {
    if (canvas.clientWidth === width) return;
    width = canvas.clientWidth;
    requestAnimationFrame(draw);
  }).observe(canvas);
}

export function startTheme() {
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  const { style } = document.documentElement;
  const announce = () => {
    resolvedColours.clear();
    themeChanges.dispatchEvent(new Event("change"));
  };
  prefersDark.addEventListener("change", announce);
  find(document, "#theme", HTMLButtonElement).addEventListener("click", () => {
    const isDark = style.colorScheme ? style.colorScheme === "dark" : prefersDark.matches;
    style.colorScheme = isDark ? "light" : "dark";
    announce();
  });
}
