/** @import { Company, Proposal } from "../common/types.js" */

import { button, el } from "../common/dom.js";
import { nameOf, namesOf } from "../common/people.js";

/**
 * An undo that is waiting for everybody to agree.
 * @param {Company} company
 * @param {Proposal} proposal
 * @param {number} moves made so far
 * @param {(agree: boolean) => void} vote
 */
export function drawProposal(company, { by, to, waiting }, moves, vote) {
  const what = moves - to === 1 ? "the last move" : `the last ${moves - to} moves`;
  if (by === company.me) {
    const text = `Waiting for ${namesOf(company, waiting)} to let you take back ${what}.`;
    return [el("span", "", text), button("", () => vote(false), "Withdraw")];
  }
  const asked = el("span", "", `${nameOf(company, by)} asks to take back ${what}.`);
  if (!waiting.includes(company.me ?? "")) return [asked];
  return [
    asked,
    button("primary", () => vote(true), "Agree"),
    button("", () => vote(false), "Decline"),
  ];
}
