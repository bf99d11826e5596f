/** @import { Cover, Listing } from "../common/types.js" */

import { hex } from "../common/colours.js";
import { button, el, vary } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { drawFace } from "../draw/piece.js";

const READING = "Reading the new draft…";
const MISTAKE = "Its rules have a mistake. Mend the file, and it comes back here by itself.";

/** @param {number[]} counts */
function playerCounts(counts) {
  const [fewest, most] = [Math.min(...counts), Math.max(...counts)];
  const unbroken = counts.length > 1 && counts.length === most - fewest + 1;
  return `${unbroken ? `${fewest}–${most}` : counts.join(", ")} ${most === 1 ? "player" : "players"}`;
}

/**
 * The lid of a game's box.
 * @param {Listing} game
 * @param {() => void} choose
 */
export function drawBox(game, choose) {
  if (game.error) {
    return el(
      "article",
      { class: "box broken", "aria-label": game.title },
      el("strong", "", game.title),
      el("p", "", game.reading ? READING : MISTAKE),
      el("pre", { tabindex: 0 }, game.error),
    );
  }
  return button(
    { class: "box", "data-game": game.id },
    choose,
    drawCover(game.cover),
    el("span", "naming", el("strong", "", game.title), el("small", "", playerCounts(game.players))),
    el("span", "blurb", game.reading ? READING : game.text),
  );
}

/** @param {Cover | null | undefined} cover */
function drawCover(cover) {
  const faces = cover?.faces ?? [];
  const shown = cover?.board && faces.length === 1 ? [faces[0], faces[0], faces[0]] : faces;
  const pieces = shown.map((face, n) => {
    const owner = face.colour ? undefined : cover?.seats[n % cover.seats.length];
    return drawFace(
      { ...face, stats: undefined, abilities: undefined, text: "", subtitle: "" },
      owner,
    );
  });
  const attributes = { class: `cover ${cover?.board ?? "cards"}`, "aria-hidden": "true" };
  const element = el("span", attributes, pieces.length ? pieces : icon("die"));
  return cover?.ground ? vary(element, { ground: hex(cover.ground) }) : element;
}
