/**
 * A panel with axes. Places run from 0 to 1, from the lower left, and nothing is measured:
 * the marks stretch with the page, and the text keeps its size.
 */

import { clamp, html, set, svg } from "./dom.js";

/** @typedef {[number, number]} Point */
/** @typedef {[number, string][]} Ticks */

const PIXELS = 480;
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
export function shade(strength) {
  const place = clamp(strength, 0, 0.9999) * (SHADES.length - 1);
  const [from, to] = SHADES.slice(Math.floor(place));
  return from.map((part, k) => Math.round(part + (to[k] - part) * (place % 1)));
}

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
   * @param {number[][]} table
   * @param {number} top
   */
  paintMap(table, top) {
    const [width, height] = [table.length || 1, table[0]?.length || 1];
    const image = new ImageData(width, height);
    table.forEach((column, x) => {
      column.forEach((share, y) => {
        const at = 4 * (x + width * (height - 1 - y));
        if (share > 1e-9) image.data.set([...shade(Math.sqrt(share / top)), 255], at);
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
    const pen = set(this.canvas, { width: PIXELS, height: PIXELS }).getContext("2d");
    if (!pen) return;
    const [radius, outputs] = [clamp(75 / Math.sqrt(n), 0.9, 9), Math.max(n, order.length)];
    for (const wrong of [false, true]) {
      pen.fillStyle = wrong ? "#c44f00" : "#0072b2d0";
      order.forEach((i, j) => {
        if (isWrong(i, j) !== wrong) return;
        const [x, y] = [(PIXELS * (i + 0.5)) / n, PIXELS * (1 - (j + 0.5) / outputs)];
        const r = wrong ? radius + 2 : radius;
        if (wrong || r < 2) {
          pen.fillRect(x - r, y - r, 2 * r, 2 * r);
        } else {
          pen.beginPath();
          pen.arc(x, y, r, 0, 2 * Math.PI);
          pen.fill();
        }
      });
    }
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
