/** The views of a shuffle. Each makes a plot, and a function that draws a run or the law in it. */

import { counted, whole } from "./dom.js";
import { bandProbabilities, displacementProbabilities, expectedScore, scoreSpread } from "./law.js";
import { LABELS, labelMix, labelShares } from "./measures.js";
import { range } from "./pipelines.js";
import { line, note, Plot } from "./plot.js";

/** @typedef {import("./plot.js").Point} Point */
/** @typedef {import("./plot.js").Ticks} Ticks */
/** @typedef {{ n: number, size: number, order: number[], source: string }} Run */

export const EXACT = "exact";
export const RIGHT = "a right shuffle";
const NOTHING = "Nothing came out.";

/** @type {(count: number) => Ticks} */
export const ends = (count) => [
  [0, "0"],
  [1, whole(Math.max(count - 1, 0))],
];

/** @type {Ticks} */
const LABEL_TICKS = [0, 3, 6, 9].map((label) => [(label + 0.5) / LABELS, String(label)]);

export function scatterPanel() {
  const plot = new Plot("scatter", "One run", "input position", "output position");
  /** @param {Run} run */
  function draw({ n, size, order, source }) {
    const [foot, outputs] = [(size - 0.5) / n, Math.max(n, order.length)];
    /** @type {Point[]} */
    const wall = [
      [foot, 0],
      [1, ((1 - foot) * n) / outputs],
    ];
    const marks = [line("absent", [...wall, [1, 0]]), line("wall", wall)];
    const early = order.reduce((most, i, j) => Math.max(most, i - j), 0);
    const late = order.reduce((most, i, j) => Math.max(most, j - i), 0);
    plot.paintOrder(order, n, (i, j) => i - j >= size);
    const reach = `Up to ${counted(early, "place")} early and ${whole(late)} late.`;
    plot.show({
      source,
      says: `${order.length ? reach : NOTHING} The wall is at ${whole(size - 1)}.`,
      x: ends(n),
      y: ends(outputs),
      marks: [
        ...marks,
        note("grip", [(1 + foot) / 2, wall[1][1] / 2]),
        note("corner", [1, 0], foot < 0.4 ? "out of reach" : ""),
      ],
    });
  }
  return { plot, draw };
}

export function mapPanel() {
  const plot = new Plot("map", "All runs", "input position", "output position");
  /** @param {Run} run */
  function draw({ n, size }) {
    const bands = Math.min(n, 50);
    const edges = range(bands + 1).map((k) => Math.floor((k * n) / bands));
    const table = bandProbabilities(n, size, edges);
    plot.paintMap(table, Math.max(...table.flat(), Math.min(4 / bands, 1)));
    const says = "Stronger is likelier, on a square-root scale.";
    plot.show({ source: EXACT, says, x: ends(n), y: ends(n) });
  }
  return { plot, draw };
}

export function displacementPanel() {
  const plot = new Plot("moves", "How far", "places late (− is early)", "share");
  /** @param {Run} run */
  function draw({ n, size, order, source }) {
    const moves = order.map((i, j) => j - i);
    const least = moves.reduce((a, b) => Math.min(a, b), 1 - size);
    const most = moves.reduce((a, b) => Math.max(a, b), Math.min(4 * size, n - 1));
    const width = Math.floor((most - least) / 36) + 1;
    const low = 1 - size - width * Math.ceil((1 - size - least) / width);
    const bins = range(Math.floor((most - low) / width) + 1);
    const [measured, exact] = [bins.map(() => 0), bins.map(() => 0)];
    for (const move of moves) measured[Math.floor((move - low) / width)] += 1 / n;
    displacementProbabilities(n, size).forEach((chance, at) => {
      const bin = Math.floor((at + 1 - n - low) / width);
      if (bin >= 0 && bin < bins.length) exact[bin] += chance;
    });
    const top = 1.1 * Math.max(...measured, ...exact);
    /** @type {(shares: number[]) => Point[]} */
    const stairs = (shares) =>
      range(2 * bins.length).map((k) => [Math.ceil(k / 2) / bins.length, shares[k >> 1] / top]);
    const zero = (0.5 - low) / (width * bins.length);
    const early = moves.filter((move) => move < 0).length / (moves.length || 1);
    /** @type {Ticks} */
    const x = [
      [0, whole(low).replace("-", "−")],
      [1, whole(low + width * bins.length - 1)],
    ];
    const share = `${Math.round(100 * early)}% came out early.`;
    plot.show({
      source,
      says: `${order.length ? share : NOTHING} The line is the exact distribution.`,
      x: zero > 0.09 && zero < 0.7 ? [...x, [zero, "0"]] : x,
      y: [[1 / 1.1, `${Math.round((100 * top) / 1.1)}%`]],
      marks: [
        line("bars", [[0, 0], ...stairs(measured), [1, 0]]),
        line("guide", [
          [zero, 0],
          [zero, 1],
        ]),
        line("exact", stairs(exact)),
      ],
    });
  }
  return { plot, draw };
}

/**
 * Say what score is expected. About 19 runs in 20 lie within two standard deviations.
 * @param {number} n
 * @param {number} size
 */
export function expectation(n, size) {
  return `${expectedScore(n, size).toFixed(3)} ± ${(2 * scoreSpread(n, size)).toFixed(3)}`;
}

/**
 * Say so if luck cannot explain a score: it is over eight standard deviations from the mean.
 * With a tiny buffer one late element can do that, so there nothing is said.
 * @param {number} n
 * @param {number} size
 * @param {number} score
 */
export function surprise(n, size, score) {
  const gap = score - expectedScore(n, size);
  if (size < 10 || Math.abs(gap) <= 8 * scoreSpread(n, size)) return "";
  return `too ${gap < 0 ? "low" : "high"} for this buffer`;
}

export function scorePanel() {
  const plot = new Plot("score", "Score", "buffer ÷ elements", "score");
  let law = { n: 0, points: [{ x: 0, mean: 0, reach: 0 }] };
  /**
   * @param {{ n: number, size: number, source: string }} run
   * @param {number | null} score
   */
  function draw({ n, size, source }, score) {
    if (law.n !== n) {
      const sizes = range(26).map((k) => Math.max(Math.round((k * n) / 25), 1));
      const points = [...new Set(sizes)].map((each) => ({
        x: each / n,
        mean: expectedScore(n, each),
        reach: 2 * scoreSpread(n, each),
      }));
      law = { n, points };
    }
    const top = Math.max(1.1, 1.05 * (score ?? 0), ...law.points.map((p) => p.mean + p.reach));
    /** @type {(side: number) => Point[]} */
    const edge = (side) => law.points.map((p) => [p.x, Math.max(p.mean + side * p.reach, 0) / top]);
    const dot = note("dot", [size / n, (score ?? 0) / top]);
    const isWide = law.points.some((p) => p.reach > 0.005); // A thinner band hides behind the line.
    const band = isWide ? " About 19 runs in 20 fall in its band." : "";
    const unscored = " This run has none, since not every element came out once.";
    plot.show({
      source: score === null ? EXACT : source,
      says: `The line is the expected score.${score === null ? unscored : band}`,
      x: [0, 0.5, 1].map((share) => [share, `${100 * share}%`]),
      y: [0, 1].map((value) => [value / top, String(value)]),
      marks: [
        line("guide", [
          [0, 1 / top],
          [1, 1 / top],
        ]),
        line("band", [...edge(1), ...edge(-1).reverse()]),
        line("exact", edge(0)),
        note("above", [0, 1 / top], "full shuffle"),
        ...(score === null ? [] : [dot]),
      ],
    });
  }
  return { plot, draw };
}

/**
 * @param {string} title
 * @param {number} batchSize
 */
export function labelPanel(title, batchSize) {
  const plot = new Plot("labels", title, `batch of ${batchSize}`, "label");
  /** @param {Omit<Run, "size">} run */
  function draw({ n, order, source }) {
    const [shares, mean] = [labelShares(order, n, batchSize), labelMix(order, n, batchSize)];
    plot.paintMap(shares, 1);
    const says = `${mean.toFixed(1)} different labels in a batch. Stronger is more of one label, on a square-root scale.`;
    plot.show({
      source,
      says: order.length ? says : NOTHING,
      x: ends(shares.length),
      y: LABEL_TICKS,
    });
    return mean;
  }
  return { plot, draw };
}
