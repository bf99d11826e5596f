// What is said of one move: under the table, and in the log.

/** @import { Company, Judgement } from "../common/types.js" */
/** @import { Judgements } from "./judgements.js" */

import { button, el, fill, set } from "../common/dom.js";
import { worded } from "../common/happenings.js";
import { nameOf } from "../common/people.js";
import { percent } from "../side/chances.js";

const LEAST_MARGIN = 3; // points of error, below which it is not worth the words

/** @type {(company: Company, judgement: Judgement) => string} */
export function luckOf(company, { seat, luck }) {
  const [sort, sign] = (luck ?? 0) > 0 ? ["Good", "+"] : ["Bad", "−"];
  return `${sort} luck for ${nameOf(company, seat)}: ${sign}${percent(Math.abs(luck ?? 0))}`;
}

/**
 * A heading, and the rest of the sentence.
 * @param {Company} company
 * @param {Judgement} judgement
 */
function words(company, { verdict, worth, other, other_worth: otherWorth, margin }) {
  if (verdict === "forced") return ["Forced.", "There was no other move."];
  if (other === null) return ["Not judged.", "No other move could be played out."];
  const [own, its] = [percent(worth ?? 0), percent(otherWorth ?? 0)];
  const move = `“${worded(company, other)}”`;
  const points = Math.round((margin ?? 0) * 100);
  const end = points >= LEAST_MARGIN ? `, give or take ${points}.` : ".";
  if (verdict === "mistake") {
    return ["Mistake.", `Better was ${move}, with a ${its} chance against ${own}${end}`];
  }
  if (verdict === "close") return ["Close.", `${move} may be better: ${its} against ${own}${end}`];
  const both = `It gave a ${own} chance, and ${move} ${own === its ? "the same" : its}${end}`;
  return [verdict === "best" ? "Best found." : "Even.", both];
}

/**
 * @param {HTMLElement} into
 * @param {Company} company
 * @param {Judgements} judgements
 * @param {number} number of the move on the table
 * @param {string | null} instead the other move, if that is what the table shows
 * @param {(move: string | null) => void} show
 */
export function drawVerdict(into, company, { byNumber, unavailable }, number, instead, show) {
  const judgement = byNumber.get(number);
  set(into, { "data-verdict": judgement?.verdict });
  if (!judgement) {
    const waiting = number > 0 ? "Judging this move…" : "Step on to see what each move was worth.";
    fill(into, el("p", "hint", unavailable ?? waiting));
    return;
  }
  const [heading, rest] = words(company, judgement);
  const luck = judgement.luck !== null && el("i", "", ` ${luckOf(company, judgement)}.`);
  const label = instead === null ? "Show it" : "Back";
  fill(
    into,
    el("p", "", el("b", "", heading), ` ${rest}`, luck),
    judgement.other !== null &&
      button("", () => show(instead === null ? judgement.other : null), label),
  );
}

/**
 * Adds a line to the log's entry for each mistake.
 * @param {HTMLElement} log
 * @param {Company} company
 * @param {Judgement[]} judgements
 */
export function markLog(log, company, judgements) {
  for (const judgement of judgements.filter(({ verdict }) => verdict === "mistake")) {
    const entry = log.children[judgement.number];
    entry.querySelector(".mistake")?.remove();
    entry.firstElementChild?.after(el("p", "mistake", words(company, judgement).join(" ")));
  }
}
