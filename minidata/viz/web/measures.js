/** What can be counted in an order or in batches, as `analysis/` and `viz/strips.py` count it. */

import { range } from "./pipelines.js";

export const LABELS = 10;

/**
 * Return 1 minus the correlation of input and output position.
 * @param {number[]} order It holds each position once.
 */
export function shuffleScore(order) {
  const n = order.length;
  return n < 2 ? 0 : (6 * order.reduce((sum, i, j) => sum + (i - j) ** 2, 0)) / (n ** 3 - n);
}

/**
 * Count the elements that did what no buffer shuffle lets them do.
 * @param {number[]} order
 * @param {number} n
 * @param {number} size
 */
export function faults(order, n, size) {
  const seen = new Uint8Array(n);
  for (const i of order) seen[i] = 1;
  const different = seen.reduce((sum, each) => sum + each, 0);
  const early = order.filter((i, j) => i - j >= size).length;
  return { lost: n - different, repeated: order.length - different, "too early": early };
}

/**
 * Batch an order of `n` rows that are stored by label, equally many of each, and return the mean
 * number of labels in a whole batch.
 * @param {number[]} order
 * @param {number} n
 * @param {number} batchSize
 */
export function labelMix(order, n, batchSize) {
  const size = Math.min(batchSize, order.length || 1);
  const batches = Math.floor(order.length / size);
  const lastSeen = new Int32Array(LABELS).fill(-1);
  let different = 0;
  for (let batch = 0; batch < batches; batch++) {
    for (let j = batch * size; j < (batch + 1) * size; j++) {
      const label = ((order[j] * LABELS) / n) | 0;
      if (lastSeen[label] !== batch) different++;
      lastSeen[label] = batch;
    }
  }
  return different / (batches || 1);
}

/**
 * Return each label's share of each of those batches.
 * @param {number[]} order
 * @param {number} n
 * @param {number} batchSize
 */
export function labelShares(order, n, batchSize) {
  const size = Math.min(batchSize, order.length || 1);
  return range(Math.floor(order.length / size)).map((batch) => {
    const shares = new Float64Array(LABELS);
    for (let j = batch * size; j < (batch + 1) * size; j++) {
      shares[((order[j] * LABELS) / n) | 0] += 1 / size;
    }
    return shares;
  });
}

/**
 * Mark what is notable in batches of serial numbers, which are epoch × n + id.
 * @param {number[][]} rows
 * @param {number} n
 * @param {number} batchSize
 */
export function markedBatches(rows, n, batchSize) {
  const epochs = rows.flat().map((serial) => Math.floor(serial / n));
  const members = rows.map((row) => [...new Set(row.map((serial) => serial % n))].sort().join());
  let place = 0;
  const batches = rows.map((row, k) => {
    const cells = row.map((serial) => ({
      serial,
      id: serial % n,
      epoch: epochs[place],
      doubled: row.some((other) => other !== serial && other % n === serial % n),
      early: epochs[place] > Math.min(...epochs.slice(place++)),
    }));
    const short = row.length < batchSize;
    const twins = members.filter((each) => each === members[k]).length;
    return { cells, short, frozen: !short && row.length > 1 && twins > 1 };
  });
  const falls = epochs.flatMap((low, j) =>
    epochs[j - 1] > low ? range(epochs[j - 1] - low + 1).map((k) => low + k) : [],
  );
  const counts = {
    short: batches.filter((batch) => batch.short).length,
    frozen: batches.filter((batch) => batch.frozen).length,
    "with a duplicate": batches.filter(({ cells }) => cells.some((cell) => cell.doubled)).length,
    straddling: batches.filter(({ cells }) => cells.some((c) => c.epoch !== cells[0].epoch)).length,
    blended: new Set(falls).size,
  };
  return { batches, counts };
}
