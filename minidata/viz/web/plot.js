/**
 * A panel with axes. Places run from 0 to 1, from the lower left, and nothing is measured:
 * the marks stretch with the page, and the text keeps its size.
 */

import { clamp, html, set, svg } from "./dom.js";

/** @typedef {[number, number]} Point */
/** @typedef {[number, string][]} Ticks */

const PIXELS = 480;
const WRONG = [196, 79, 0];
// `style.AMOUNT`. In a dark theme a filter turns it over, as it does in the stills.
const SHADES = [
  [255, 255, 255],
  [86, 180, 233],
  [0, 114, 178],
  [4, 36, 59],
];

/**
 * Return red, green and blue for a strength from 0 to 1.
 * @param {number} strength
 */
function shade(strength) {
  const place = clamp(strength, 0, 0.9999) * (SHADES.length - 1);
  const [from, to] = SHADES.slice(Math.floor(place));
  return from.map((part, k) => Math.round(part + (to[k] - part) * (place % 1)));
}

const PALETTE = Array.from({ length: 256 }, (_, level) => [...shade(level / 255), 255]);

/**
 * Return the style of a box in this shade, with text that reads on it.
 * @param {number} strength
 */
export function shadedBox(strength) {
  return `background:rgb(${shade(strength)});color:${strength > 0.62 ? "#fff" : "#000"}`;
}

/**
 * @param {string} kind The class.
 * @param {Point[]} points
 */
export function line(kind, points) {
  const places = points.map(([x, y]) => `${(100 * x).toFixed(2)},${(100 - 100 * y).toFixed(2)}`);
  return svg("polyline", { class: kind, points: places.join(" ") });
}

/**
 * @param {string} kind The class.
 * @param {Point} point
 */
export function note(kind, [x, y], text = "") {
  return html(
    "span",
    { class: `note ${kind}`, style: `left:${100 * x}%;bottom:${100 * y}%` },
    text,
  );
}

/**
 * Put a disc with a soft edge into an image.
 * @param {ImageData} image
 * @param {number} x
 * @param {number} y
 * @param {number} radius
 * @param {number[]} color
 */
function stamp({ data, width }, x, y, radius, color) {
  for (let row = Math.max(y - radius, 0) | 0; row < Math.min(y + radius, width); row++) {
    for (let column = Math.max(x - radius, 0) | 0; column < Math.min(x + radius, width); column++) {
      const inside = radius + 0.5 - Math.sqrt((column + 0.5 - x) ** 2 + (row + 0.5 - y) ** 2);
      if (inside <= 0) continue;
      const at = 4 * (row * width + column);
      for (let part = 0; part < 3; part++) data[at + part] = color[part];
      data[at + 3] += 230 * Math.min(inside, 1);
    }
  }
}

export class Plot {
  /**
   * @param {string} kind The class.
   * @param {string} title
   * @param {string} x
   * @param {string} y
   */
  constructor(kind, title, x, y) {
    this.source = html("span");
    this.canvas = html("canvas", { width: 1, height: 1 });
    this.shapes = svg("svg", {
      viewBox: "0 0 100 100",
      preserveAspectRatio: "none",
      "aria-hidden": "true",
    });
    this.notes = html("div");
    this.area = html("div", { class: "area", role: "img" }, this.canvas, this.shapes, this.notes);
    this.caption = html("figcaption");
    this.title = title;
    const head = html("header", {}, html("b", {}, title), this.source);
    const axes = html("div", "axes", html("i", "y", y), this.area, html("i", "x", x));
    this.element = html("figure", `plot ${kind}`, head, axes, this.caption);
  }

  /**
   * Show these in place of what was there. `source` says whose doing the picture is.
   * @param {{ source: string, says: string, x: Ticks, y: Ticks, marks?: Element[] }} content
   */
  show({ source, says, x, y, marks = [] }) {
    set(this.source, { class: "source", "data-source": source }).textContent = source;
    this.caption.textContent = says;
    set(this.area, { "aria-label": `${this.title}: ${source}` });
    this.shapes.replaceChildren(...marks.filter((mark) => mark instanceof SVGElement));
    this.notes.replaceChildren(
      ...x.map(([place, text]) => note(place === 1 ? "tick-x end" : "tick-x", [place, 0], text)),
      ...y.map(([place, text]) => note("tick-y", [0, place], text)),
      ...marks.filter((mark) => mark instanceof HTMLElement),
    );
  }

  /**
   * Paint shares of `top`, given as `[x][y]`, on a square-root scale, so that small ones show.
   * @param {(number[] | Float64Array)[]} table
   * @param {number} top
   */
  paintMap(table, top) {
    const [width, height] = [table.length || 1, table[0]?.length || 1];
    const image = new ImageData(width, height);
    table.forEach((column, x) => {
      column.forEach((share, y) => {
        const at = 4 * (x + width * (height - 1 - y));
        if (share > 1e-9)
          image.data.set(PALETTE[Math.min(Math.floor(255 * Math.sqrt(share / top)), 255)], at);
      });
    });
    set(this.canvas, { width, height, class: "cells" }).getContext("2d")?.putImageData(image, 0, 0);
  }

  /**
   * Paint a dot for each output of an order, and a larger one where `isWrong` says so.
   * @param {number[]} order
   * @param {number} n
   * @param {(input: number, output: number) => boolean} isWrong
   */
  paintOrder(order, n, isWrong) {
    // Ten thousand calls of a canvas's pen would take longer than all the rest of a move.
    const image = new ImageData(PIXELS, PIXELS);
    const [radius, outputs] = [clamp(75 / Math.sqrt(n), 1, 9), Math.max(n, order.length)];
    order.forEach((i, j) => {
      const [x, y] = [(PIXELS * (i + 0.5)) / n, PIXELS * (1 - (j + 0.5) / outputs)];
      if (isWrong(i, j)) stamp(image, x, y, radius + 2.5, WRONG);
      else stamp(image, x, y, radius, SHADES[2]);
    });
    set(this.canvas, { width: PIXELS, height: PIXELS }).getContext("2d")?.putImageData(image, 0, 0);
  }

  /** @param {(point: Point) => void} onDrag */
  whenDragged(onDrag) {
    const { area } = this;
    /** @param {PointerEvent} event */
    function follow(event) {
      if (!area.hasPointerCapture(event.pointerId)) return;
      const box = area.getBoundingClientRect();
      onDrag([(event.clientX - box.left) / box.width, (box.bottom - event.clientY) / box.height]);
    }
    area.classList.add("draggable");
    area.addEventListener("pointermove", follow);
    area.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      area.setPointerCapture(event.pointerId);
      if (event.pointerType !== "touch") follow(event); // A finger may be about to scroll.
    });
  }
}
