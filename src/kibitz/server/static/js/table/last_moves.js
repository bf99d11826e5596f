// The strip over the table: what each rival last did. The log is out of sight on a phone.

/** @import { Company, GameEvent } from "../common/types.js" */

import { el } from "../common/dom.js";
import { rollIn, worded } from "../common/happenings.js";
import { emblem, listed, nameOf } from "../common/people.js";
import { withNames } from "../common/story.js";

const MOST_RIVALS = 4;
const MOST_MOVES = 3; // of one rival

/**
 * The last that the rules file has to say of a move, without its full stop; or "".
 * @param {GameEvent} event
 */
const ownWords = ({ story }) =>
  story.findLast(({ sort }) => sort === "words")?.text.replace(/\.$/, "") ?? "";

/**
 * A move, to follow its player's name: in the rules file's words, or with them after it.
 * @param {Company} company
 * @param {GameEvent} event
 */
export function moveInWords(company, event) {
  const [own, subject] = [ownWords(event), `{${event.seat}} `];
  const isAboutTheMove = own.startsWith(subject) && !event.story.some(({ faces }) => faces);
  if (isAboutTheMove && event.story.filter(({ sort }) => sort === "words").length === 1) {
    return withNames(company, own.slice(subject.length));
  }
  return withDice(company, event) + (own && `. ${withNames(company, own)}`);
}

/**
 * A move and its dice.
 * @param {Company} company
 * @param {GameEvent} event
 */
function withDice(company, { seat, said, happened }) {
  const words = worded(company, said);
  const rolls = happened.flatMap((line) => rollIn(company, line) ?? []);
  const faces = rolls.flatMap((roll) => (roll.seat === seat ? roll.faces : []));
  return faces.length ? `${words} (${listed(faces.map(String))})` : words;
}

/**
 * The latest rivals first, each with the moves of their latest go. One's own move is there only
 * while it is the last, and the rules file tells what came of it.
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
  const last = events.at(-1);
  const outcome = last?.seat && last.seat === company.me && ownWords(last);
  const lines = [...goes].slice(0, MOST_RIVALS).map(([seat, moves]) => {
    const said = moves.slice(-MOST_MOVES).map((move) => moveInWords(company, move));
    const text = `${moves.length > MOST_MOVES ? "… " : ""}${said.join("; ")}`;
    return el("p", "", emblem(company, seat), el("b", "", nameOf(company, seat)), `: ${text}`);
  });
  return outcome ? [el("p", "", withNames(company, outcome)), ...lines] : lines;
}
