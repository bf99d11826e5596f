// The strip over the table: what each rival last did. The log is out of sight on a phone.

/** @import { Company, GameEvent } from "../common/types.js" */

import { el } from "../common/dom.js";
import { rollIn, worded } from "../common/happenings.js";
import { emblem, listed, nameOf } from "../common/people.js";

const MOST_RIVALS = 4;
const MOST_MOVES = 3; // of one rival

/**
 * A move and its dice. An action that has no more to say goes by its label: "end turn" for "done".
 * @param {Company} company
 * @param {GameEvent} event
 */
export function moveInWords(company, { seat, move, happened }) {
  const labels = company.kit.labels ?? {};
  const label = Object.hasOwn(labels, move) && labels[move];
  const words = label ? label.charAt(0).toLowerCase() + label.slice(1) : worded(company, move);
  const rolls = happened.flatMap((line) => rollIn(company, line) ?? []);
  const faces = rolls.flatMap((roll) => (roll.seat === seat ? roll.faces : []));
  return faces.length ? `${words} (${listed(faces.map(String))})` : words;
}

/**
 * The latest rivals first, each with the moves of their latest go.
 * @param {Company} company
 * @param {GameEvent[]} events
 */
export function drawLastMoves(company, events) {
  /** @type {Map<string, GameEvent[]>} */
  const goes = new Map();
  /** @type {string | null} */
  let open = null; // whose go is being read, backwards
  for (let n = events.length - 1; n > 0 && goes.size <= MOST_RIVALS; n--) {
    const { seat } = events[n];
    if (seat && seat !== company.me && !goes.has(seat)) {
      goes.set(seat, []);
      open = seat;
    }
    if (seat && seat === open) goes.get(seat)?.unshift(events[n]);
    else open = null;
    if (!open && goes.size >= company.seats.length - (company.me ? 1 : 0)) break;
  }
  return [...goes].slice(0, MOST_RIVALS).map(([seat, moves]) => {
    const said = moves.slice(-MOST_MOVES).map((move) => moveInWords(company, move));
    const text = `${moves.length > MOST_MOVES ? "… " : ""}${said.join("; ")}`;
    return el("p", "", emblem(company, seat), el("b", "", nameOf(company, seat)), `: ${text}`);
  });
}
