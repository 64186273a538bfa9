/** Drag shuffle, repeat and batch into any order, and see what shares a batch. */

import { checkbox, codeLine, slider } from "./controls.js";
import { counted, html, set, svg } from "./dom.js";
import { markedBatches } from "./measures.js";
import { orderedBatches, range } from "./pipelines.js";
import { glide, reorderable } from "./reorder.js";

/** @typedef {import("./pipelines.js").Ordering} Ordering */
/** @typedef {"n" | "epochs" | "batch_size" | "buffer_size" | "seed"} Size */

/** @type {[keyof ReturnType<typeof markedBatches>["counts"], string, string][]} */
const MARKS = [
  ["short", "short", "fewer elements than the batch size"],
  ["straddling", "straddling", "holds more than one epoch"],
  ["with a duplicate", "with a duplicate", "an id twice in one batch"],
  ["frozen", "frozen", "another batch has the same members"],
  ["blended", "epochs blended", "▾ is ahead of an older epoch"],
];
const GRIP = "M3 3h0M3 8h0M3 13h0M8 3h0M8 8h0M8 13h0";

/**
 * Write the pipeline's calls as the library does.
 * @param {Ordering} values
 */
export function callsOf(values) {
  /** @type {Record<string, string>} */
  const calls = {
    shuffle: `shuffle(${values.buffer_size}, seed=${values.seed})`,
    batch: `batch(${values.batch_size}${values.drop_remainder ? ", drop_remainder=True" : ""})`,
    repeat: `repeat(${values.epochs})`,
  };
  return [`range(${values.n})`, ...values.order.map((name) => calls[name])];
}

/** @param {ReturnType<typeof markedBatches>["batches"][number]} batch */
function drawBatch({ cells, short, frozen }) {
  const faces = cells.map(({ serial, id, epoch, doubled, early }) => {
    const marks = { "data-doubled": doubled, "data-early": early, "data-key": serial };
    return html("span", { class: `cell epoch${epoch % 6}`, ...marks }, String(id));
  });
  const mark = (short && "short") || (frozen && "frozen") || "";
  return html("div", `batch ${mark}`, html("div", {}, ...faces), html("small", {}, mark));
}

/** @param {{ values: Ordering, global_seed: number }} data */
export function piece({ values: first, global_seed }) {
  const values = { ...first };
  /** @type {(() => void)[]} */
  const updates = [];

  /** @type {(key: Size, name: string, low: number, high: number) => HTMLElement} */
  const size = (key, name, low, high) => {
    const made = slider(name, low, Math.max(high, first[key]), (value) => change({ [key]: value }));
    updates.push(() => made.show(values[key]));
    return made.element;
  };
  /** @type {Record<string, HTMLElement[]>} */
  const settings = {
    shuffle: [size("buffer_size", "buffer size", 1, 48), size("seed", "seed", 0, 20)],
    repeat: [size("epochs", "epochs", 1, 4)],
    batch: [
      size("batch_size", "batch size", 1, 12),
      checkbox("drop_remainder", values.drop_remainder, (on) => change({ drop_remainder: on })),
    ],
  };
  const cards = values.order.map((name) => html("div", { class: "card", "data-key": name }));
  for (const [place, card] of cards.entries()) {
    const name = values.order[place];
    const grip = svg(
      "svg",
      { viewBox: "0 0 11 16", "aria-hidden": "true" },
      svg("path", { d: GRIP }),
    );
    const handle = html("button", { class: "handle", type: "button" }, grip, name);
    card.append(handle, ...settings[name]);
    reorderable(cards, card, handle, () =>
      change({ order: cards.map((c) => c.dataset.key ?? "") }),
    );
    updates.push(() => {
      const stage = values.order.indexOf(name) + 1;
      set(handle, { "aria-label": `${name}, stage ${stage} of 3. The arrow keys move it` });
    });
  }
  const start = html(
    "div",
    "card start",
    html("b", "handle", "range"),
    size("n", "elements", 1, 24),
  );
  const code = codeLine();
  const strip = html("div", { class: "strip", role: "img" });
  const key = html("div", "key");
  const tally = html("div", { class: "tally", role: "status" });

  /** @param {Partial<Ordering>} changes */
  function change(changes) {
    Object.assign(values, changes);
    const rows = orderedBatches(values, global_seed);
    const { batches, counts } = markedBatches(rows, values.n, values.batch_size);
    for (const update of updates) update();
    code.show(callsOf(values));
    glide(
      () => [...strip.querySelectorAll("span")],
      () => strip.replaceChildren(...batches.map(drawBatch)),
    );
    const ids = batches.map(({ cells }) => cells.map((cell) => cell.id).join(" "));
    set(strip, { "aria-label": `The batches are: ${ids.join(" | ") || "none"}` });
    key.replaceChildren(
      html("b", {}, counted(rows.length, "batch", "batches")),
      ...range(Math.min(values.epochs, 6)).map((k) => html("span", `epoch${k}`, `epoch ${k}`)),
    );
    tally.replaceChildren(
      ...MARKS.map(([mark, name, meaning]) =>
        html(
          "p",
          { "data-mark": mark, "data-found": counts[mark] > 0 },
          html("b", {}, `${counts[mark]} ${name}`),
          " ",
          html("small", {}, meaning),
        ),
      ),
    );
  }

  change({});
  return html(
    "section",
    { class: "lab playground", "aria-label": "Order playground" },
    html("p", "headline", "Drag the stages into any order"),
    html("div", "cards", start, ...cards),
    code.element,
    key,
    strip,
    tally,
    html("p", "origin", "Computed on this page, in minidata's exact order."),
  );
}
