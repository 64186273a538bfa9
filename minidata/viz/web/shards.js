/** Files, `interleave` and a buffer together: what it takes to mix rows that are stored by label. */

import { arrowKeys, button, checkbox, codeLine, ladder, slider } from "./controls.js";
import { counted, html, set, whole } from "./dom.js";
import { LABELS, labelMix, shuffleScore } from "./measures.js";
import { ends, labelPanel, RIGHT } from "./panels.js";
import { epochWords } from "./philox.js";
import { interleaved, range, shuffled } from "./pipelines.js";
import { line, Plot, shadedBox } from "./plot.js";

/**
 * @typedef {object} Values
 * @property {number} shards
 * @property {number} cycle_length
 * @property {number} buffer_size
 * @property {boolean} shuffle_files
 * @property {number} seed
 */
/** @typedef {{ values: Values, n: number, batch_size: number, global_seed: number }} Data */

const OPEN = [64, 32, 16, 8, 4, 2, 1];
const GOOD = 0.9; // Of the labels that a full shuffle puts in a batch.

/**
 * Return the rows as `list_files` and `interleave` give them.
 * @param {number} n
 * @param {Values} values
 * @param {Uint32Array} words
 */
export function readShards(n, { shards, shuffle_files, cycle_length }, words) {
  return interleaved(n, shuffled(range(shards), shuffle_files ? shards : 1, words), cycle_length);
}

/** @param {Data} data */
export function piece(data) {
  const { n, batch_size } = data;
  const values = { ...data.values };
  const parts = [100, 30, 10, 3].map((part) => Math.max(Number((n / part).toPrecision(1)), 2));
  const buffers = [1, ...parts, n];
  const choices = OPEN.flatMap((cycle_length) =>
    buffers.map((buffer_size) => ({
      cycle_length,
      buffer_size,
      cell: button({}, () => change({ cycle_length, buffer_size })),
    })),
  );
  arrowKeys(
    choices.map(({ cell }) => cell),
    buffers.length,
  );

  /** @type {[Exclude<keyof Values, "shuffle_files">, string, number, number][]} */
  const sizes = [
    ["shards", "shards", 1, Math.min(n, 1000)],
    ["cycle_length", "open at once", 1, 100],
    ["buffer_size", "buffer size", 1, n],
    ["seed", "seed", 0, 20],
  ];
  const sliders = sizes.map(([key, name, low, most]) => {
    const high = Math.max(most, values[key]);
    const made = slider(name, low, high, (value) => change({ [key]: value }));
    return { ...made, key, stops: low ? ladder(low, high) : undefined };
  });
  const headline = html("p", { class: "headline", role: "status" });
  const files = new Plot("files", "When each shard is open", "rows read", "shard");
  const labels = labelPanel("What each batch holds", batch_size);
  const code = codeLine();
  const verdict = html("figcaption");
  let [tabled, full] = ["", 0];

  /** @param {Uint32Array} words */
  function fillTable(words) {
    full = labelMix(shuffled(range(n), n, words), n, batch_size);
    const needs = OPEN.map((open) => {
      const { rows } = readShards(n, { ...values, cycle_length: open }, words);
      const good = choices.filter(({ cycle_length, buffer_size, cell }) => {
        if (cycle_length !== open) return false;
        const mean = labelMix(shuffled(rows, buffer_size, words), n, batch_size);
        const isGood = mean >= GOOD * full;
        set(cell, {
          style: shadedBox(isGood ? 0.72 : 0.42 * (mean / LABELS) ** 1.5),
          "data-good": isGood,
          "aria-label": `${open} open, buffer of ${whole(buffer_size)}: ${mean.toFixed(1)} labels`,
        }).textContent = mean.toFixed(1);
        return isGood;
      });
      return good[0]?.buffer_size ?? n;
    });
    const fewest = OPEN.findLast((_, k) => needs[k] <= buffers[1]);
    const small = `a buffer of ${whole(buffers[1])}`;
    verdict.textContent = `✓ is ${100 * GOOD}% of a full shuffle's mix. ${
      fewest
        ? `With ${small}, that takes ${fewest} open.`
        : `No number here gets there with ${small}.`
    }`;
  }

  /** @param {Partial<Values>} changes */
  function change(changes) {
    Object.assign(values, changes);
    const { shards, cycle_length, buffer_size, shuffle_files, seed } = values;
    const words = epochWords(data.global_seed, seed, 0, n);
    const { rows, spans } = readShards(n, values, words);
    const order = shuffled(rows, buffer_size, words);
    if (tabled !== `${[shards, shuffle_files, seed]}`) fillTable(words);
    tabled = `${[shards, shuffle_files, seed]}`;
    for (const choice of choices) {
      const isChosen = choice.cycle_length === cycle_length && choice.buffer_size === buffer_size;
      set(choice.cell, { "aria-pressed": String(isChosen) });
    }
    const bars = spans.map(({ file, first, last }) => {
      const [x0, x1, y0, y1] = [first / n, (last + 1) / n, file / shards, (file + 1) / shards];
      return line("open", [
        [x0, y0],
        [x1, y0],
        [x1, y1],
        [x0, y1],
      ]);
    });
    files.show({
      source: "interleave",
      says: `${counted(n, "row")}, stored by label: low shards hold low labels.`,
      x: ends(n),
      y: ends(shards),
      marks: bars,
    });
    const mean = labels.draw({ n, order, source: RIGHT });
    headline.replaceChildren(
      html("b", {}, `${mean.toFixed(1)} labels a batch`),
      `, score ${shuffleScore(order).toFixed(2)}`,
      " ",
      html("span", "aside", `A full shuffle gives ${full.toFixed(1)} labels`),
    );
    for (const each of sliders) each.show(values[each.key], each.stops);
    code.show([
      `list_files(pattern, ${shuffle_files ? `seed=${seed}` : "shuffle=False"})`,
      `interleave(md.TFRecordDataset, cycle_length=${cycle_length})`,
      `shuffle(${buffer_size}, seed=${seed})`,
      `batch(${batch_size})`,
    ]);
  }

  const grid = html("div", { class: "grid", style: `--columns:${buffers.length}` });
  for (const [k, { cycle_length, cell }] of choices.entries()) {
    grid.append(k % buffers.length ? "" : html("span", {}, String(cycle_length)), cell);
  }
  grid.append(html("span"), ...buffers.map((size) => html("span", {}, whole(size))));
  const table = html(
    "figure",
    "plot table",
    html("header", {}, html("b", {}, "Labels a batch, for each choice")),
    html("div", "axes", html("i", "y", "open at once"), grid, html("i", "x", "buffer size")),
    verdict,
  );
  const mixed = checkbox("shuffle the files", values.shuffle_files, (on) =>
    change({ shuffle_files: on }),
  );
  change({});
  return html(
    "section",
    { class: "lab shards", "aria-label": "Shard mixer" },
    html("div", "top", headline, mixed),
    html("div", "sliders", ...sliders.map((each) => each.element)),
    html("div", "plots", files.element, labels.plot.element, table),
    code.element,
    html("p", "origin", "One run, computed on this page in minidata's exact order."),
  );
}
