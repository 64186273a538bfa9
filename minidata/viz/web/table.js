/** The step-through's table: where the input, the buffer and the output lie, at any width. */

import { html, svg } from "./dom.js";
import { range } from "./pipelines.js";

/** @typedef {["input" | "buffer" | "output", number]} Place */

const [MIN_CELL, MAX_CELL, HEADING, GAP] = [29, 48, 22, 50];

export class Table {
  /**
   * @param {number} width In pixels.
   * @param {{ input: number, buffer: number, output: number }} counts The places in each row.
   * @param {number} size How many of the buffer's places are its slots. The rest are extra.
   */
  constructor(width, counts, size) {
    const most = Math.max(counts.input, counts.buffer, 8);
    const fit = Math.max(Math.floor(width / MIN_CELL), 1);
    this.columns = Math.ceil(most / Math.ceil(most / fit));
    this.cell = Math.min(width / this.columns, MAX_CELL);
    this.counts = counts;
    this.size = size;
    this.topLine = Math.floor((counts.input - 1) / this.columns);
    this.wraps = Math.max(counts.input, counts.output) > this.columns;
    /** @type {(count: number) => number} */
    const high = (count) => Math.ceil(Math.max(count, 1) / this.columns) * this.cell;
    /** @type {(count: number) => number} */
    const centred = (count) => (width - Math.min(count, this.columns) * this.cell) / 2;
    const edge = centred(Math.max(counts.input, counts.output));
    const middle = HEADING + high(counts.input) + GAP;
    const bottom = middle + high(counts.buffer) + GAP;
    const left = centred(counts.buffer > size + 1 ? counts.buffer : Math.min(size + 2, most));
    const indent = counts.buffer <= size + 1 && size + 2 <= this.columns ? this.cell : 0;
    this.corners = {
      input: [edge, HEADING],
      buffer: [left + indent, middle],
      output: [edge, bottom],
    };
    this.height = bottom + high(counts.output) + HEADING;
  }

  /**
   * Return the centre of a place. The input's first line is its lowest, so that no element leaves
   * it from behind another. What does not fit in the buffer stands a little apart.
   * @param {Place} place
   */
  at([row, index]) {
    const [x, y] = this.corners[row];
    const [column, line] = [index % this.columns, Math.floor(index / this.columns)];
    const down = row === "input" ? this.topLine - line : line;
    const isBeside = row === "buffer" && index >= this.size && index - column < this.size;
    return [x + (column + (isBeside ? 0.7 : 0.5)) * this.cell, y + (down + 0.5) * this.cell];
  }

  /** @param {Place} place */
  translate(place) {
    const [x, y] = this.at(place);
    return `${x}px ${y}px`;
  }

  /**
   * Draw the way from one place to another.
   * @param {Place} from
   * @param {Place} to
   * @param {string} kind The class.
   */
  trail(from, to, kind) {
    const [[x0, top], [x1, bottom]] = [this.at(from), this.at(to)];
    const [y0, y1] = [top + 0.43 * this.cell, bottom - 0.43 * this.cell];
    const bend = (y0 + y1) / 2;
    return svg("path", { class: kind, d: `M${x0} ${y0}C${x0} ${bend} ${x1} ${bend} ${x1} ${y1}` });
  }

  /** Draw what never moves: the headings, the buffer's tray, and an outline for each place. */
  furniture() {
    /** @type {(kind: string, place: Place, text?: string) => HTMLElement} */
    const put = (kind, place, text = "") =>
      html("span", { class: kind, style: `translate:${this.translate(place)}` }, text);
    const [x, y] = this.corners.buffer;
    const [wide, high] = [Math.min(this.size, this.columns), Math.ceil(this.size / this.columns)];
    const tray = `left:${x}px;top:${y}px;width:${wide * this.cell}px;height:${high * this.cell}px`;
    const last = this.columns * Math.floor((Math.max(this.counts.output, 1) - 1) / this.columns);
    const beside = x > 62;
    return [
      html("span", { class: "tray", style: tray }),
      put("heading over", ["input", this.topLine * this.columns], "input"),
      put(beside ? "heading held beside" : "heading held over", ["buffer", 0], "buffer"),
      put("heading under", ["output", last], "output"),
      ...range(this.counts.input).map((i) => put("well", ["input", i], String(i))),
      ...range(this.size).map((slot) => put("well slot", ["buffer", slot])),
      ...range(this.counts.output).map((j) => put("well", ["output", j])),
    ];
  }
}
