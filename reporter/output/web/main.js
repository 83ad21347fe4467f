// Replaces the static flame graph with the live one, and wires up the rest of the page.

import { decodeData } from "./data.js";
import { find, findAll } from "./dom.js";
import { startFindings } from "./findings.js";
import { startFlame } from "./flame.js";
import { startFlameControls } from "./flame_controls.js";
import { Store, UNFILTERED } from "./state.js";
import { startTables } from "./tables.js";
import { startTheme } from "./theme.js";
import { startTimeline } from "./timeline.js";

/**
 * Links within the page scroll without touching the address, which holds the state. Those with a
 * `data-view` also set up the flame graph.
 * @param {Store} store
 */
function startLinks(store) {
  for (const link of findAll(document, 'a[href^="#"]')) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      const { view, idle, ...filters } = link.dataset;
      if (view) {
        const chosen = Object.fromEntries(
          Object.entries(filters).map(([key, index]) => [key, Number(index)]),
        );
        store.change({ ...UNFILTERED, ...chosen, view, idle: Boolean(idle), search: "" });
      }
      const target = find(document, link.getAttribute("href") ?? "", HTMLElement);
      target.tabIndex = -1;
      target.focus({ preventScroll: true });
      target.scrollIntoView();
    });
  }
}

const pageData = await decodeData(find(document, "#data", HTMLScriptElement).text);
const pageStore = new Store();
for (const part of findAll(document, ".static")) part.remove();
for (const part of findAll(document, pageData.comparison ? ".live:not(.one-run)" : ".live"))
  part.hidden = false;
startTheme();
startFlameControls(pageData, pageStore);
startFlame(pageData, pageStore);
if (!pageData.comparison) startTimeline(pageData, pageStore);
startTables(pageData, pageStore);
startFindings(pageData, pageStore);
startLinks(pageStore);
if (/\b(view|search|group|invert|to)=/.test(location.hash)) {
  find(document, "#flame", HTMLElement).scrollIntoView({ behavior: "instant" });
}
document.body.dataset.ready = "true";
