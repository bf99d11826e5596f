// The panels that list a game's worst mistakes and, apart from them, its greatest luck.

/** @import { Company } from "../common/types.js" */
/** @import { Judgements } from "./judgements.js" */

import { button, el, fill } from "../common/dom.js";
import { worded } from "../common/happenings.js";
import { emblem, nameOf } from "../common/people.js";
import { percent } from "../side/chances.js";
import { panel } from "../side/panels.js";
import { luckOf } from "./verdict.js";

/** @typedef {{number: number, seat: string, move: string}} Played */

/** @type {Record<string, string>} */
const METHODS = {
  agent: "Judged by the game’s agent, from what each player could see.",
  strategy:
    "Judged by a few games of the file’s first strategy, from what each player could see. It finds only large mistakes.",
  search:
    "Judged by search, from what each player could see. With no trained agent it plays on at random, so in a long game it can be wrong.",
};

/**
 * @param {HTMLElement} into
 * @param {Company} company
 * @param {Judgements} judgements
 * @param {number} moves in the game
 * @param {(move: Played) => void} study
 */
export function drawSwings(into, company, { latest, unavailable }, moves, study) {
  const { swings = [], luck = [], judged = 0, done = false, by = null } = latest ?? {};
  const status =
    unavailable ?? (done ? METHODS[by ?? ""] : `Judging the moves: ${judged} of ${moves}…`);
  // The rows stay while they are the same, so that a click on one is not lost.
  const listed = JSON.stringify([swings, luck, done]);
  const hint = into.querySelector(".status");
  if (hint && into.dataset.listed === listed) {
    fill(hint, status);
    return;
  }
  into.dataset.listed = listed;

  /** @type {(kind: string, played: Played, said: string, below: string) => HTMLElement} */
  const row = (kind, played, said, below) =>
    button(
      kind,
      () => study(played),
      el("small", "number", played.number),
      emblem(company, played.seat),
      el("span", "said", said, el("small", "", below)),
    );
  const mistakes = swings.map((each) =>
    row(
      "swing",
      each,
      `${nameOf(company, each.seat)}: ${worded(company, each.move)}, ${percent(each.after)}`,
      `Better: ${worded(company, each.better)}, ${percent(each.before)}`,
    ),
  );
  const strokes = luck.map((each) =>
    row("luck", each, luckOf(company, each), `in what followed ${worded(company, each.move)}`),
  );
  const none = done && by && !swings.length ? [el("p", "", "No clear mistake was found.")] : [];
  fill(
    into,
    panel("Biggest swings: mistakes", mistakes, none, el("p", "hint status", status)),
    strokes.length > 0 && panel("Luck", strokes),
  );
}
