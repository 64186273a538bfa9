/** Cards that are put in order by dragging their handles, or with the arrow keys. */

import { clamp, mayMove } from "./dom.js";

/**
 * Let `change` move elements, and have each glide from where it was.
 * @param {() => HTMLElement[]} find Lists the elements, which `data-key` tells apart.
 * @param {() => void} change
 */
export function glide(find, change) {
  const before = new Map(find().map((each) => [each.dataset.key, each.getBoundingClientRect()]));
  change();
  if (!mayMove()) return;
  for (const [each, to] of find().map(
    (e) => /** @type {const} */ ([e, e.getBoundingClientRect()]),
  )) {
    const from = before.get(each.dataset.key);
    if (!from || (from.x === to.x && from.y === to.y)) continue;
    const translate = [`${from.x - to.x}px ${from.y - to.y}px`, "0 0"];
    each.animate({ translate }, { duration: 380, easing: "cubic-bezier(.3, 0, .2, 1)" });
  }
}

/**
 * @param {HTMLElement[]} cards Neighbours in a positioned parent. This list is kept in order.
 * @param {HTMLElement} card
 * @param {HTMLElement} handle
 * @param {() => void} onChange
 */
export function reorderable(cards, card, handle, onChange) {
  /** @type {Record<string, number>} */
  const moves = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };
  let grabbed = [0, 0];

  /**
   * Move the others round the card: taken out of the page, it would lose the focus.
   * @param {number} place
   */
  function moveTo(place, isDragged = false) {
    if (place === cards.indexOf(card)) return;
    const others = cards.filter((other) => other !== card);
    cards.splice(0, cards.length, ...others.slice(0, place), card, ...others.slice(place));
    glide(
      () => (isDragged ? others : cards),
      () => {
        card.before(...others.slice(0, place));
        card.after(...others.slice(place));
      },
    );
    onChange();
  }

  handle.addEventListener("keydown", (event) => {
    if (!(event.key in moves)) return;
    event.preventDefault();
    moveTo(clamp(cards.indexOf(card) + moves[event.key], 0, cards.length - 1));
  });
  handle.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    grabbed = [event.pageX - card.offsetLeft, event.pageY - card.offsetTop];
    handle.setPointerCapture(event.pointerId);
    card.classList.add("lifted");
  });
  handle.addEventListener("pointermove", (event) => {
    if (!handle.hasPointerCapture(event.pointerId)) return;
    const [x, y] = [event.pageX - grabbed[0], event.pageY - grabbed[1]];
    const gaps = cards.map((each) => Math.hypot(each.offsetLeft - x, each.offsetTop - y));
    moveTo(gaps.indexOf(Math.min(...gaps)), true);
    card.style.translate = `${x - card.offsetLeft}px ${y - card.offsetTop}px`;
  });
  handle.addEventListener("lostpointercapture", () => {
    card.classList.remove("lifted");
    glide(
      () => [card],
      () => card.style.removeProperty("translate"),
    );
  });
}
