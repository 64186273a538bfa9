/** Five views of one shuffle, which follow the buffer's size as it is dragged. */

import { button, ladder, nearest, slider } from "./controls.js";
import { clamp, counted, html, set, whole } from "./dom.js";
import { faults, shuffleScore } from "./measures.js";
import {
  displacementPanel,
  expectation,
  labelPanel,
  mapPanel,
  RIGHT,
  scatterPanel,
  scorePanel,
  surprise,
} from "./panels.js";
import { epochWords } from "./philox.js";
import { range, shuffled } from "./pipelines.js";

/**
 * @typedef {object} Data
 * @property {{ data: number, buffer_size: number, seed: number }} values
 * @property {number} global_seed
 * @property {Record<number, number[] | string | null>} recorded By buffer size, what the reader's
 *   shuffle gave: its order, its error, or `null` where its order is the library's.
 */

/**
 * @param {Data} data
 * @param {boolean} yours
 */
export function piece({ values: first, global_seed, recorded }, yours) {
  const values = { ...first };
  const recordedSizes = Object.keys(recorded).map(Number);
  let showsYours = yours;

  /** @param {Partial<Data["values"]>} changes */
  function change(changes) {
    Object.assign(values, changes);
    showsYours &&= values.data === first.data && values.seed === first.seed;
    showsYours &&= values.buffer_size in recorded;
    draw();
  }

  /** @param {number} share Of the elements. */
  function dragTo(share) {
    const size = clamp(Math.round(share * values.data), 1, values.data);
    change({ buffer_size: showsYours ? nearest(recordedSizes, size) : size });
  }

  /** @param {boolean} own */
  function choose(own) {
    showsYours = own;
    change(own ? { ...first, buffer_size: nearest(recordedSizes, values.buffer_size) } : {});
  }

  const mostBuffer = Math.max(100_000, first.buffer_size);
  const mostElements = Math.max(10_000, first.data);
  const buffer = slider("buffer size", 1, mostBuffer, (buffer_size) => change({ buffer_size }));
  const elements = slider("elements", 1, mostElements, (data) => change({ data }));
  const seeds = slider("seed", 0, Math.max(50, first.seed), (seed) => change({ seed }));
  const own = button({}, () => choose(true), "Your shuffle");
  const right = button({}, () => choose(false), "A right shuffle");
  const choice = html("div", { class: "choice", role: "group", "aria-label": "Code" }, own, right);
  const headline = html("p", { class: "headline", role: "status" });
  const origin = html("p", "origin");
  const [scatter, map, score] = [scatterPanel(), mapPanel(), scorePanel()];
  const [moves, labels] = [displacementPanel(), labelPanel("Digits stored by label", 32)];
  scatter.plot.whenDragged(([x, y]) => dragTo(x - y));
  score.plot.whenDragged(([x]) => dragTo(x));

  function draw() {
    const { data: n, buffer_size, seed } = values;
    const size = Math.min(buffer_size, n);
    const found =
      (showsYours ? recorded[buffer_size] : null) ??
      shuffled(range(n), size, epochWords(global_seed, seed, 0, n));
    const order = typeof found === "string" ? [] : found;
    const run = { n, size, order, source: showsYours ? "your code" : RIGHT };
    const wrong = faults(order, n, size);
    const measured = wrong.lost || wrong.repeated ? null : shuffleScore(order);
    for (const panel of [scatter, map, moves, labels]) panel.draw(run);
    score.draw(run, measured);

    const listed = Object.entries(wrong).flatMap(([what, k]) => (k ? `${whole(k)} ${what}` : []));
    const problem = typeof found === "string" ? found : listed.join(", ");
    const odd = showsYours && measured !== null ? surprise(n, size, measured) : "";
    const scored = `score ${measured?.toFixed(3)}${odd && ", "}${odd}`;
    headline.replaceChildren(
      `${counted(n, "element")}, buffer of ${whole(buffer_size)}: `,
      html("b", problem || odd ? "fault" : "", problem || scored),
      " ",
      html("span", "aside", `Expected: ${expectation(n, size)}`),
    );
    origin.textContent = showsYours
      ? "Recorded from your shuffle as it was when this cell ran. Other settings show a right one."
      : "Computed on this page, in minidata's exact order. Drag the wall or the dot.";
    const sizes = [...ladder(1, Math.max(n, 2)), 2 * Math.max(n, 2)];
    buffer.show(buffer_size, showsYours ? recordedSizes : sizes);
    elements.show(n, ladder(10, mostElements));
    seeds.show(seed);
    set(own, { "aria-pressed": String(showsYours) });
    set(right, { "aria-pressed": String(!showsYours) });
  }

  draw();
  return html(
    "section",
    { class: "lab explorer", "aria-label": "Shuffle explorer" },
    html("div", "top", headline, yours ? choice : ""),
    html("div", "sliders", buffer.element, elements.element, seeds.element),
    html("div", "plots", ...[scatter, map, score, moves, labels].map(({ plot }) => plot.element)),
    origin,
  );
}
