/** Play a recording of what a shuffle read and yielded. Steps count from 1, and 0 is the start. */

import { arrowKeys, button, slider } from "./controls.js";
import { clamp, counted, html, mayMove, set, svg } from "./dom.js";
import { range } from "./pipelines.js";
import { shadedBox } from "./plot.js";
import { Table } from "./table.js";

/** @typedef {import("./table.js").Place} Place */
/**
 * @typedef {object} Step
 * @property {number} read
 * @property {(number | null)[]} slots What is held, with the pick.
 * @property {number | null} pick
 * @property {boolean} is_wrong
 * @property {boolean} reads_ahead
 * @property {string} caption
 */
/** @typedef {{ values: { step: number }, steps: Step[], n: number, size: number, origin: string }} Data */

const [BEAT, TRAVEL, JUMP] = [1250, 1000, 220]; // Milliseconds.
const ICONS = {
  Play: "M8 5v14l11-7z",
  Pause: "M7 5h4v14H7zM13 5h4v14h-4z",
  "Previous step": "M7 6h2v12H7zM18 6v12l-8-6z",
  "Next step": "M15 6h2v12h-2zM6 6v12l8-6z",
};

/** @param {keyof ICONS} name */
function icon(name) {
  return svg(
    "svg",
    { viewBox: "0 0 24 24", "aria-hidden": "true" },
    svg("path", { d: ICONS[name] }),
  );
}

/**
 * @param {Data} data
 * @param {boolean} yours
 */
export function piece({ values, steps, n, size, origin }, yours) {
  const picks = steps.flatMap((step) => step.pick ?? []);
  const held = Math.max(size, ...steps.map((step) => step.slots.length));
  const counts = { input: n, buffer: held, output: Math.max(picks.length, n) };
  // A tile for each input, and one more each time that an element comes out again.
  const tiles = [
    ...range(n).map((id) => ({ id, out: picks.indexOf(id), again: false })),
    ...picks.flatMap((id, out) => (picks.indexOf(id) < out ? { id, out, again: true } : [])),
  ].map((tile) => {
    const style = shadedBox(0.12 + (0.66 * tile.id) / Math.max(n - 1, 1));
    const face = button({ class: "tile", style }, () => follow(tile.id), String(tile.id));
    return { ...tile, face: set(face, { tabindex: -1 }) };
  });
  arrowKeys(tiles.slice(0, n).map((tile) => tile.face));
  /** @typedef {typeof tiles[number]} Tile */

  let table = new Table(700, counts, size);
  let [now, followed, timer] = [values.step, -1, 0];

  /**
   * Say where a tile is after the reads of a step, and after `yielded` outputs.
   * @param {Tile} tile
   * @param {number} step
   * @returns {Place}
   */
  function placeOf({ id, out, again }, step, yielded = step) {
    if (out >= 0 && out < yielded) return ["output", out];
    const holder = steps.slice(0, again ? out : step).findLast((each) => each.slots.includes(id));
    return holder ? ["buffer", holder.slots.indexOf(id)] : ["input", id];
  }

  /** @param {Tile} tile */
  function story(tile) {
    const [row, place] = placeOf(tile, now);
    const name = `Element ${tile.id}`;
    if (row === "input") return `${name} has not been read yet`;
    if (row === "buffer" && now === steps.length) return `${name} never came out`;
    const entered = steps.findIndex((step) => step.slots.slice(0, size).includes(tile.id));
    const waits = entered < 0 ? 0 : Math.max((row === "buffer" ? now : tile.out) - entered, 0);
    const waited = waits ? ` It was passed over ${counted(waits, "time")}` : "";
    const late = place - tile.id;
    const how = late
      ? `${counted(Math.abs(late), "place")} ${late < 0 ? "early" : "late"}`
      : "on time";
    const where = row === "buffer" ? "is in the buffer" : `came out at position ${place}, ${how}`;
    return `${name} ${where}${waited && "."}${waited}`;
  }

  /**
   * @param {Tile} tile
   * @param {Place} place
   */
  function isWrong(tile, [row, index]) {
    if (row === "output") return tile.again || tile.id - index >= size;
    const step = steps[now - 1];
    if (now === steps.length) return tile.out < 0;
    return row === "buffer" && index >= size && !step?.reads_ahead;
  }

  /**
   * Draw the two legs of a tile's way, as far as it has come.
   * @param {Tile} tile
   * @param {boolean} travels
   */
  function trailsOf(tile, travels) {
    const isOut = tile.out >= 0 && tile.out < now;
    const slot = placeOf(tile, isOut ? tile.out + 1 : now, 0);
    const isNew = now > 0 && tile.id >= (steps[now - 2]?.read ?? 0);
    /** @type {(fresh: boolean) => string} */
    const kind = (fresh) => {
      if (tile.id === followed) return "followed";
      if (fresh) return travels ? "fresh drawn" : "fresh";
      return table.wraps ? "hidden" : "";
    };
    const legs = [];
    if (slot[0] === "buffer" && !tile.again) {
      legs.push(table.trail(["input", tile.id], slot, kind(isNew)));
    }
    if (isOut)
      legs.push(table.trail(slot, ["output", tile.out], `${kind(tile.out === now - 1)} out`));
    return legs;
  }

  /** @param {number} before The step that is on the table. */
  function draw(before = now) {
    const travels = now === before + 1 && mayMove();
    for (const tile of tiles) {
      const place = placeOf(tile, now);
      const [from, via, to] = [placeOf(tile, before), placeOf(tile, now, before), place].map(
        (each) => table.translate(each),
      );
      tile.face.style.translate = to;
      set(tile.face, {
        hidden: tile.again && place[0] !== "output",
        "aria-label": story(tile),
        "aria-pressed": String(tile.id === followed),
        "data-place": place.join(" "),
        "data-wrong": isWrong(tile, place),
      });
      if (from === to || !mayMove()) continue;
      for (const running of tile.face.getAnimations()) running.cancel();
      const frames = (travels ? [from, via, to] : [from, to]).map((translate) => ({
        translate,
        zIndex: 2,
        easing: "cubic-bezier(.5, 0, .2, 1)",
      }));
      tile.face.animate(frames, travels ? TRAVEL : JUMP);
    }
    trails.replaceChildren(...tiles.flatMap((tile) => trailsOf(tile, travels)));
    const step = steps[now - 1];
    set(headline, { class: step?.is_wrong ? "headline fault" : "headline" });
    headline.textContent = step?.caption ?? "The start: nothing has been read";
    waiting.style.translate = table.translate(["buffer", size]);
    waiting.hidden = !step?.reads_ahead;
    told.textContent =
      followed < 0 ? "Click an element to follow it." : `${story(tiles[followed])}.`;
    scrubber.show(now);
  }

  /** @param {number} id */
  function follow(id) {
    followed = id === followed ? -1 : id;
    draw();
  }

  /** @param {number} step */
  function go(step, playing = false) {
    const before = now;
    now = clamp(step, 0, steps.length);
    clearTimeout(timer);
    const goesOn = playing && now < steps.length && board.isConnected;
    timer = goesOn ? setTimeout(() => go(now + 1, true), BEAT) : 0;
    const name = goesOn ? "Pause" : "Play";
    set(play, { "aria-label": name }).replaceChildren(icon(name));
    draw(before);
  }

  function playOrPause() {
    if (timer) go(now);
    else go(now < steps.length ? now + 1 : 0, true);
  }

  /** @param {number} width */
  function layOut(width) {
    table = new Table(width, counts, size);
    set(board, { style: `height:${table.height}px;--cell:${table.cell}px` });
    trails.classList.toggle("wraps", table.wraps);
    fixed.replaceChildren(...table.furniture());
    go(now, timer !== 0);
  }

  const headline = html("p", { role: "status" });
  const told = html("p", { class: "told", "aria-live": "polite" });
  const fixed = html("div", { "aria-hidden": "true" });
  const trails = svg("svg", { class: "trails", "aria-hidden": "true" });
  const waiting = html("span", "heading under", "waiting");
  const board = html("div", { class: "board", role: "group", "aria-label": "Elements" });
  board.append(fixed, trails, waiting, ...tiles.map((tile) => tile.face));
  const play = button({ class: "round main" }, playOrPause);
  const [back, next] = /** @type {const} */ (["Previous step", "Next step"]).map((name, k) =>
    button({ class: "round", "aria-label": name }, () => go(now + 2 * k - 1), icon(name)),
  );
  const scrubber = slider("step", 0, steps.length, go);
  const source = yours ? "your code" : origin;

  layOut(700);
  let laidOut = 700;
  new ResizeObserver(([{ contentRect }]) => {
    if (!contentRect.width || contentRect.width === laidOut) return;
    laidOut = contentRect.width;
    requestAnimationFrame(() => layOut(laidOut));
  }).observe(board);
  return html(
    "section",
    { class: "lab steps", "aria-label": "A shuffle, step by step" },
    html("div", "top", headline, html("span", { class: "source", "data-source": source }, source)),
    board,
    told,
    html("div", "player", back, play, next, scrubber.element),
    yours ? html("p", "origin", "Recorded from your shuffle as it was when this cell ran.") : "",
  );
}
