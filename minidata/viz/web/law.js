/** What a buffer shuffle does, exactly. `analysis/law.py` has the derivations. */

import { range } from "./pipelines.js";

const MAX_EXACT_SPREAD = 10_000;

/**
 * Return the mean score. Its terms nearly cancel, so they are whole numbers of tiny units.
 * @param {number} count
 * @param {number} bufferSize
 */
export function expectedScore(count, bufferSize) {
  const [n, b] = [BigInt(count), BigInt(Math.min(count, bufferSize))];
  if (b < 2n) return 0;
  const one = 10n ** BigInt(30 + 5 * String(n).length);
  let stays = one;
  for (let power = one - one / b, left = n - b; left > 0n; left /= 2n) {
    if (left % 2n) stays = (stays * power) / one;
    power = (power * power) / one;
  }
  const plain = b * (one - stays);
  const weighted = (b - 1n) * plain - b * (n - b) * stays;
  const later = 6n * (b - 1n) * ((n - 1n) * plain - weighted);
  const first = b * (b - 1n) * (2n * (2n * b - 1n) * one - 3n * (b - 1n) * (2n * one - stays));
  return Number((first + later) / (n ** 3n - n)) / Number(one);
}

/**
 * Return the standard deviation of one run's score.
 * @param {number} n
 * @param {number} bufferSize
 * @returns {number}
 */
export function scoreSpread(n, bufferSize) {
  const size = Math.min(n, bufferSize);
  if (size < 2) return 0;
  if (n > MAX_EXACT_SPREAD) {
    const scale = MAX_EXACT_SPREAD / n;
    return scoreSpread(MAX_EXACT_SPREAD, Math.floor(size * scale)) * Math.sqrt(scale);
  }
  const stay = 1 - 1 / size;
  let [mean, meanVariance, variance, total] = [(size - 1) / 2, 0, (size ** 2 - 1) / 12, 0];
  for (let step = 0; step < n - size; step++) {
    total += variance * (1 + (size - 1) * (1 - stay ** (n - size - step - 1) / 2)) ** 2;
    meanVariance += variance / (size - 1) ** 2;
    const arrival = ((step + size - mean) ** 2 + meanVariance) * stay;
    variance = (variance * (size - 2)) / (size - 1) + arrival / size;
    mean = mean * stay + (step + size) / size;
    meanVariance *= stay ** 2;
  }
  total += (variance * size ** 2 * (size + 1)) / 12;
  return (12 * Math.sqrt(total)) / (n ** 3 - n);
}

/**
 * Return the smallest buffer whose expected score is at least `score`.
 * @param {number} n
 * @param {number} score
 */
export function smallestBuffer(n, score) {
  let [low, high] = [1, n];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (expectedScore(n, middle) < score) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * Return how many of the inputs below `stop` are expected to be inside before output `j`.
 * An input that is not read yet counts as inside.
 * @param {number} n
 * @param {number} size At most `n`.
 * @param {number} stop
 * @param {number} j
 */
function stillInside(n, size, stop, j) {
  const step = Math.min(j, n - size);
  const waited = step - Math.max(stop - size, 0);
  const before = waited <= 0 ? stop - step : Math.min(stop, size) * (1 - 1 / size) ** waited;
  return before * Math.min((n - j) / size, 1);
}

/**
 * Return, at `[a][b]`, the chance that an input from band a comes out in band b.
 * @param {number} n
 * @param {number} bufferSize
 * @param {number[]} edges They rise from 0 to n.
 */
export function bandProbabilities(n, bufferSize, edges) {
  const size = Math.min(n, bufferSize);
  const inside = edges.map((stop) => edges.map((j) => stillInside(n, size, stop, j)));
  const bands = range(edges.length - 1);
  return bands.map((a) => {
    const left = edges.map((_, b) => inside[a + 1][b] - inside[a][b]);
    return bands.map((b) => Math.max(left[b] - left[b + 1], 0) / (edges[a + 1] - edges[a]));
  });
}

/**
 * Return the expected share of elements that are d places late, for d = 1 - n ... n - 1.
 * @param {number} n
 * @param {number} bufferSize
 */
export function displacementProbabilities(n, bufferSize) {
  const size = Math.min(n, bufferSize);
  const last = n - size;
  const powers = new Float64Array(2 * n + 1).fill(1);
  for (let k = 1; k < powers.length; k++) powers[k] = powers[k - 1] * (1 - 1 / size);
  /** @type {(low: number, high: number) => number} Add up `powers` from `low` to `high`. */
  const total = (low, high) =>
    high > Math.max(low, 0) ? size * (powers[Math.max(low, 0)] - powers[high]) : 0;
  return new Float64Array(2 * n - 1).map((_, at) => {
    const late = at + 1 - n;
    const waits = late + size - 1;
    if (waits < 0) return 0;
    const drained = Math.max(Math.min(late + size, n) - Math.max(late, last), 0);
    const first = total(late, Math.min(late + size, last)) + powers[last] * drained;
    const rest = powers[waits] * Math.max(last - waits - 1, 0);
    return (first + rest + total(waits - size + 1, Math.min(waits + 1, last))) / (size * n);
  });
}

/**
 * Estimate how many different shards a batch draws on, when shards of equal length are
 * interleaved and then shuffled. The shards that are open together make a round. The law gives
 * each round's share of an output, and a batch is taken for independent draws from those shares.
 * @param {{ n: number, shards: number, open: number, buffer: number, batch: number }} sizes
 */
export function shardsPerBatch({ n, shards, open, buffer, batch }) {
  const [size, places] = [Math.min(n, buffer), 55];
  const rounds = Math.ceil(shards / open);
  const stride = Math.ceil(rounds / 1000); // Neighbouring rounds have nearly equal shares.
  let total = 0;
  for (const place of range(places)) {
    const j = Math.floor((((place + 0.5) * 0.618_033_988_75) % 1) * n);
    const step = Math.min(j, n - size);
    /** @type {(shard: number) => number} The buffer's share that is from before this shard. */
    const older = (shard) => Math.min(stillInside(n, size, (shard * n) / shards, step) / size, 1);
    const newest = Math.min(Math.ceil(((step + size) * shards) / n / open), rounds);
    for (let end = newest, back = 0; end > 0; back++) {
      const start = Math.max(end - (back < 1000 ? 1 : stride), 0);
      const count = Math.min(end * open, shards) - start * open;
      const share = older(start * open + count) - older(start * open);
      total += count * (1 - (1 - share / count) ** Math.min(batch, n));
      end = start;
    }
  }
  return Math.max(total / places, Math.min(shards, batch / Math.ceil(n / shards)));
}
