// What is known of a face-down piece. On a face, it is what everybody has been told.

/** @import { Clue, Piece } from "../common/types.js" */

import { paint } from "../common/colours.js";
import { el } from "../common/dom.js";
import { icon } from "../common/icons.js";

const MOST_RULED_OUT = 8; // the rest are in the closer look
const LONGEST_BADGE = 2;

/** @param {Piece} piece */
export function cluesText({ kind, clues = [] }) {
  const said = clues.map(({ label, out }) => (out ? `not ${label}` : label)).join(", ");
  return `${kind === null ? "known to be" : "everybody knows it is"} ${said}`;
}

/** @param {Piece} piece */
export function drawClues({ clues }) {
  if (!clues) return [];
  const shared = clues.filter(({ out }) => !out).map(drawClue);
  const ruledOut = clues.filter(({ out }) => out).slice(0, MOST_RULED_OUT);
  const rows = [el("span", "shared", shared), el("span", "ruled-out", ruledOut.map(drawClue))];
  return [el("span", "clues", rows)];
}

/** @param {Clue} clue */
function drawClue({ value, out, colour, icon: name }) {
  const text = out && value.length > LONGEST_BADGE ? value.slice(0, colour ? 1 : 2) : value;
  return paint(el("span", "clue", icon(name) ?? text), colour ?? "black");
}
