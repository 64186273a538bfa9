/** Put a piece in place of its still, apart from the page's styles and its keys. */

import { html } from "./dom.js";

/**
 * JupyterLab sees a key before we do, unless this attribute is on its way. Leave it the keys that
 * save the notebook and run a cell.
 * @param {KeyboardEvent} event
 */
function claimKey(event) {
  const host = event.target instanceof Element ? event.target.closest("[data-lab]") : null;
  host?.toggleAttribute("data-lm-suppress-shortcuts", isOurs(event));
}

/** @param {KeyboardEvent} event */
function isOurs({ ctrlKey, metaKey, shiftKey, key }) {
  return ctrlKey || metaKey ? !["s", "Enter"].includes(key) : !(shiftKey && key === "Enter");
}

/**
 * Give the keys back to the notebook's cell, if there is one.
 * @param {HTMLElement} host
 */
function leave(host) {
  const cell = host.closest(".jp-Cell");
  if (cell instanceof HTMLElement) cell.focus({ preventScroll: true });
}

/**
 * @template Data
 * @param {string} name What the still's frame has in `data-lab`.
 * @param {(data: Data, yours: boolean) => HTMLElement} piece
 * @param {Data} data
 * @param {string} css
 */
export function mount(name, piece, data, css) {
  addEventListener("keydown", claimKey, true);
  for (const host of document.querySelectorAll(`[data-lab="${name}"]`)) {
    if (host.shadowRoot || !(host instanceof HTMLElement)) continue;
    const drawn = piece(data, host.hasAttribute("data-yours")); // If this fails, the still stays.
    drawn.tabIndex = -1; // So that a click on a picture, too, brings the keys here.
    host.attachShadow({ mode: "open" }).append(html("style", {}, css), drawn);
    host.addEventListener("keydown", (event) => {
      if (isOurs(event)) event.stopPropagation();
      if (event.key === "Escape") leave(host);
    });
  }
}
