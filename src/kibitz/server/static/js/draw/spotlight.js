// What a move showed only in passing: dice, pieces turned up, and sealed choices.

/** @import { Company, GameEvent } from "../common/types.js" */

import { el, fill, part } from "../common/dom.js";
import { capital, kindsIn, rollIn, routes, worded } from "../common/happenings.js";
import { drawDie } from "./dice.js";
import { drawPiece } from "./piece.js";

const SHOWN_FOR = 3600;
const MOST_PIECES = 6;
const MOST_EXHIBITS = 16; // so that each seat's sealed choice has one
const SEALED = "a sealed choice";

let fading = 0;

/**
 * @param {Company} company
 * @param {GameEvent[]} events
 */
export function spotlight(company, events) {
  const sealed = events.some(({ move }) => move === SEALED);
  const exhibits = events.flatMap((event) => shown(company, event));
  const last = events.at(-1);
  if (sealed && last) exhibits.unshift(...unsealed(company, last));
  if (!exhibits.length) return;
  const element = fill(part("spotlight"), exhibits.slice(0, MOST_EXHIBITS));
  clearTimeout(fading);
  fading = setTimeout(() => fill(element), SHOWN_FOR);
}

/** @type {(caption: string, things: (Node | string)[]) => HTMLElement} */
const exhibit = (caption, things) =>
  el("figure", "", el("div", "", things), el("figcaption", "", caption));

/** @type {(company: Company, kinds: (string | null)[]) => HTMLElement[]} */
const pieces = (company, kinds) =>
  kinds.slice(0, MOST_PIECES).map((kind) => drawPiece(company, { kind }));

/**
 * @param {Company} company
 * @param {GameEvent} event
 */
function shown(company, event) {
  const rolls = event.happened.flatMap((line) => rollIn(company, line) ?? []);
  const exhibits = [...new Set(rolls.map(({ caption }) => caption))].map((who) => {
    const faces = rolls.flatMap((roll) => (roll.caption === who ? roll.faces : []));
    return exhibit(who, faces.map(drawDie));
  });
  for (const line of event.happened) {
    const [, place, what] = /^(.+?) shows (.+)$/.exec(line) ?? [];
    if (!what || company.kit.places[place]?.seat === company.me) continue;
    const caption = capital(worded(company, place));
    exhibits.push(exhibit(caption, pieces(company, kindsIn(company.kit, what))));
  }
  return exhibits;
}

/**
 * Each seat's choice is announced, or else is the first piece to leave its containers.
 * @param {Company} company
 * @param {GameEvent} event
 */
function unsealed(company, event) {
  const { kit } = company;
  return company.seats.flatMap(({ seat, name }) => {
    const said = event.happened.filter((line) => line.startsWith(`${seat} chose `));
    const words = said.map((line) => line.split(" ").slice(3).join(" "));
    const played = routes(kit, event).find(({ from }) => kit.places[from]?.seat === seat);
    const things = words.flatMap((word) =>
      Object.hasOwn(kit.faces, word) ? pieces(company, [word]) : el("b", "", worded(company, word)),
    );
    if (!things.length && played) things.push(...pieces(company, played.kinds));
    return things.length ? [exhibit(name, things)] : [];
  });
}
