/** Sliders with a number that can be typed, check boxes, and the other things that are worked. */

import { clamp, html, set, whole } from "./dom.js";
import { range } from "./pipelines.js";

const MAX_STOPS = 200;

/**
 * List round numbers from `low` to `high`, each a little larger than the last.
 * @param {number} low
 * @param {number} high
 */
export function ladder(low, high) {
  const rungs = [10, 12, 15, 20, 25, 30, 40, 50, 60, 70, 80, 90];
  const sizes = range(13).flatMap((power) => rungs.map((rung) => (rung * 10 ** power) / 10));
  return [low, ...sizes.filter((size) => size % 1 === 0 && size > low && size < high), high];
}

/**
 * @param {number[]} stops
 * @param {number} value
 */
export function nearest(stops, value) {
  return stops.reduce((a, b) => (Math.abs(b - value) < Math.abs(a - value) ? b : a));
}

/**
 * Read 1000, 1,000, 1 000, 1_000 or 1e3. Anything else, such as 1.000, is NaN.
 * @param {string} text
 */
export function typedNumber(text) {
  const isNumber = /^-?(\d+|\d{1,3}([,_\s]\d{3})+|\d+(\.\d+)?e\d+)$/i.test(text.trim());
  const value = isNumber ? Number(text.replace(/[,_\s]/g, "")) : Number.NaN;
  return Number.isInteger(value) ? value : Number.NaN;
}

/**
 * Make a slider. It stops at every whole number, unless `show` is given other stops.
 * @param {string} name
 * @param {number} low
 * @param {number} high
 * @param {(value: number) => void} onChange It must call `show`.
 */
export function slider(name, low, high, onChange) {
  let [current, stops] = [low, range(Math.min(high - low + 1, MAX_STOPS)).map((k) => low + k)];
  const bar = html("input", { type: "range", min: 0, "aria-label": name });
  const box = html("input", { inputmode: "numeric", "aria-label": `${name}, typed` });
  const refusal = html("small", { role: "alert" });
  bar.addEventListener("input", () => onChange(stops[bar.valueAsNumber]));
  box.addEventListener("change", () => {
    const value = typedNumber(box.value);
    box.value = whole(current);
    if (value >= low && value <= high) onChange(value);
    else refusal.textContent = `Type a whole number from ${whole(low)} to ${whole(high)}.`;
  });
  return {
    element: html("div", "slider", html("span", {}, name), box, bar, refusal),
    /** @param {number} value */
    show(value, newStops = stops) {
      [current, stops] = [value, newStops];
      const [place, last] = [stops.indexOf(nearest(stops, value)), stops.length - 1];
      const style = `--filled:${(100 * place) / (last || 1)}%`;
      set(bar, { max: last, "aria-valuetext": whole(value), style }).valueAsNumber = place;
      box.value = whole(value);
      box.style.width = `${Math.max(whole(high).length, 2) + 2}ch`;
      refusal.textContent = "";
    },
  };
}

/**
 * @param {string} name
 * @param {boolean} checked
 * @param {(checked: boolean) => void} onChange
 */
export function checkbox(name, checked, onChange) {
  const box = html("input", { type: "checkbox", checked });
  box.addEventListener("change", () => onChange(box.checked));
  return html("label", "check", box, name);
}

/**
 * @param {import("./dom.js").Attributes} attributes
 * @param {() => void} onClick
 * @param {(Node | string)[]} children
 */
export function button(attributes, onClick, ...children) {
  const element = html("button", { type: "button", ...attributes }, ...children);
  element.addEventListener("click", onClick);
  return element;
}

/**
 * Make many buttons one stop for Tab, with the arrow keys to move among them.
 * @param {HTMLElement[]} buttons
 */
export function arrowKeys(buttons, columns = 1) {
  /** @type {Record<string, number>} */
  const moves = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns };
  buttons.forEach((each, place) => {
    each.tabIndex = place ? -1 : 0;
    each.addEventListener("focus", () => {
      for (const other of buttons) other.tabIndex = other === each ? 0 : -1;
    });
    each.addEventListener("keydown", (event) => {
      if (!(event.key in moves)) return;
      event.preventDefault();
      buttons[clamp(place + moves[event.key], 0, buttons.length - 1)].focus();
    });
  });
}

/** Make a line of code, with a button that copies it. */
export function codeLine() {
  const code = html("code");
  const copy = button({ "aria-label": "Copy the code" }, async () => {
    getSelection()?.selectAllChildren(code);
    const copied = navigator.clipboard?.writeText(code.textContent ?? "") ?? Promise.reject();
    copy.textContent = await copied.then(
      () => "Copied",
      () => "Selected",
    );
  });
  return {
    element: html("div", "code", code, copy),
    /** @param {string[]} calls */
    show(calls) {
      code.replaceChildren("md.Dataset", ...calls.map((call) => html("span", {}, `.${call}`)));
      copy.textContent = "Copy";
    },
  };
}
