// The one tooltip that the canvases share.

import { find } from "./dom.js";

const TOOLTIP_MARGIN = 14;

/**
 * @param {Node[]} content
 * @param {number} x in the window
 * @param {number} y
 */
export function showTooltip(content, x, y) {
  const tooltip = find(document, "#tooltip", HTMLElement);
  tooltip.replaceChildren(...content);
  tooltip.hidden = false;
  const rightmost = document.documentElement.clientWidth - tooltip.offsetWidth - TOOLTIP_MARGIN;
  const left = Math.max(0, Math.min(x + TOOLTIP_MARGIN, rightmost));
  const fitsBelow = y + tooltip.offsetHeight + 2 * TOOLTIP_MARGIN < innerHeight;
  const top = fitsBelow ? y + TOOLTIP_MARGIN : y - tooltip.offsetHeight - TOOLTIP_MARGIN;
  tooltip.style.translate = `${left}px ${top}px`;
}

export function hideTooltip() {
  find(document, "#tooltip", HTMLElement).hidden = true;
}
