/** The law for the reader's own sizes, up to a trillion examples. */

import { ladder, slider } from "./controls.js";
import { clamp, counted, html, whole } from "./dom.js";
import { expectedScore, shardsPerBatch, smallestBuffer } from "./law.js";
import { EXACT, scorePanel } from "./panels.js";

/** @typedef {Parameters<typeof shardsPerBatch>[0] & { bytes: number }} Sizes */

/** @type {[keyof Sizes, string, number, number][]} */
const FIELDS = [
  ["n", "examples", 10, 1e12],
  ["buffer", "buffer size", 1, 1e12],
  ["bytes", "bytes in an example", 1, 1e9],
  ["shards", "shards", 1, 1e6],
  ["open", "open at once", 1, 10_000],
  ["batch", "batch size", 1, 100_000],
];

/** @param {number} bytes */
function memory(bytes) {
  const units = ["bytes", "kB", "MB", "GB", "TB", "PB", "EB"];
  const power = Math.min(Math.floor(Math.log10(bytes) / 3), units.length - 1);
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${units[power]}`;
}

/** @param {{ values: Sizes }} data */
export function piece({ values: first }) {
  const values = { ...first };
  const sliders = FIELDS.map(([key, name, low, high]) => ({
    key,
    stops: ladder(low, high),
    ...slider(name, low, high, (value) => change({ [key]: value })),
  }));
  const results = html("div", { class: "results", role: "status" });
  const curve = scorePanel();
  curve.plot.whenDragged(([x]) => change({ buffer: clamp(Math.round(x * values.n), 1, values.n) }));

  /** @type {(figure: string, text: string) => HTMLElement} */
  const result = (figure, text) =>
    html("p", {}, html("b", {}, figure), " ", html("span", {}, text));

  /** @param {Partial<Sizes>} changes */
  function change(changes) {
    const { n, buffer, bytes } = Object.assign(values, changes);
    const [size, shards] = [Math.min(buffer, n), Math.min(values.shards, n)];
    const [score, needed] = [expectedScore(n, size), smallestBuffer(n, 0.9)];
    const mix = shardsPerBatch({ ...values, shards });
    const best = shardsPerBatch({ ...values, shards, buffer: n });
    results.replaceChildren(
      result(
        score > 0 && score < 0.001 ? "under 0.001" : score.toFixed(3),
        `is the score of the buffer alone, which takes ${memory(size * bytes)}.`,
      ),
      result(whole(needed), `is the buffer that scores 0.9. It takes ${memory(needed * bytes)}.`),
      result(
        `about ${whole(mix)}`,
        `of ${counted(shards, "shard")} meet in a batch. A full shuffle brings about ${whole(best)}.`,
      ),
    );
    curve.draw({ n, size, source: EXACT }, score);
    for (const each of sliders) each.show(values[each.key], each.stops);
  }

  change({});
  return html(
    "section",
    { class: "lab calculator", "aria-label": "Shuffle calculator" },
    html("div", "sliders", ...sliders.map((each) => each.element)),
    html("div", "plots", results, curve.plot.element),
    html(
      "p",
      "origin",
      "The scores are exact. The shards in a batch are an estimate for shards of equal length, and too low if the buffer holds only a few batches.",
    ),
  );
}
