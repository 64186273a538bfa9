/** The orders that the library's seeded pipelines give, element for element. */

import { epochWords } from "./philox.js";

/** @param {number} n */
export function range(n) {
  const numbers = [];
  for (let i = 0; i < n; i++) numbers.push(i);
  return numbers;
}

/**
 * Return what comes out of a buffer shuffle. Its swaps are Fisher and Yates's, within a window.
 * @template T
 * @param {T[]} elements
 * @param {number} size
 * @param {Uint32Array} words One for each element.
 */
export function shuffled(elements, size, words) {
  const order = elements.slice();
  for (let step = 0; step < order.length; step++) {
    const held = Math.min(size, order.length - step);
    const pick = (step + words[step] - held * Math.floor(words[step] / held)) | 0; // A quick `%`.
    const picked = order[pick];
    order[pick] = order[step];
    order[step] = picked;
  }
  return order;
}

/**
 * @typedef {object} Ordering
 * @property {string[]} order
 * @property {number} n
 * @property {number} epochs
 * @property {number} batch_size
 * @property {number} buffer_size
 * @property {boolean} drop_remainder
 * @property {number} seed
 */

/**
 * Put `range(n)` through shuffle, batch and repeat. Each id comes out as epoch × n + id.
 * @param {Ordering} values
 * @param {number} globalSeed
 */
export function orderedBatches(values, globalSeed) {
  const { order, n, batch_size: size } = values;
  let [sourcePasses, shufflePasses] = [0, 0];

  /**
   * Make a pass over the first `depth` stages. Before `batch`, each group holds one id.
   * @param {number} depth
   * @returns {number[][]}
   */
  function pass(depth) {
    if (depth === 0) {
      const start = n * sourcePasses++;
      return range(n).map((id) => [start + id]);
    }
    if (order[depth - 1] === "repeat") return range(values.epochs).flatMap(() => pass(depth - 1));
    const input = pass(depth - 1);
    if (order[depth - 1] === "shuffle") {
      const words = epochWords(globalSeed, values.seed, shufflePasses++, input.length);
      return shuffled(input, values.buffer_size, words);
    }
    const count = (values.drop_remainder ? Math.floor : Math.ceil)(input.length / size);
    return range(count).map((k) => input.slice(k * size, (k + 1) * size).flat());
  }
  return pass(order.length);
}

/**
 * Cut `n` rows into shards, and interleave them in the order of `files`, a row a turn.
 * Each span is a file, with the steps at which its first and its last row are read.
 * @param {number} n
 * @param {number[]} files
 * @param {number} cycleLength
 */
export function interleaved(n, files, cycleLength) {
  /** @type {number[]} */
  const rows = [];
  /** @type {{ file: number, first: number, last: number, row: number, end: number }[]} */
  const spans = [];
  const slots = range(Math.min(cycleLength, files.length)).map(() => -1);
  for (let turn = 0; rows.length < n; turn = (turn + 1) % slots.length) {
    if (slots[turn] < 0 && spans.length < files.length) {
      const file = files[spans.length];
      const [row, end] = [file, file + 1].map((k) => Math.floor((k * n) / files.length));
      slots[turn] = spans.push({ file, first: rows.length, last: rows.length, row, end }) - 1;
    }
    if (slots[turn] < 0) continue;
    const span = spans[slots[turn]];
    if (span.row < span.end) span.last = rows.push(span.row++) - 1;
    else slots[turn] = -1;
  }
  return { rows, spans };
}
