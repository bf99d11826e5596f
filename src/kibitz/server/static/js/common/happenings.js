// Reads the lines of an event, such as "gold x2, 1 card from deck to hand[p1]".

/** @import { Company, GameEvent, Kit } from "./types.js" */

import { nameOf } from "./people.js";

/** @typedef {{kinds: (string | null)[], what: string, from: string, to: string}} Route */

/** @type {(text: string) => string} */
export const spaced = (text) => text.replaceAll("_", " ");

/** @type {(text: string) => string} */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/**
 * A kind for each piece, or null for one that was not seen.
 * @param {Kit} kit
 * @param {string} text
 */
export function kindsIn(kit, text) {
  return text.split(", ").flatMap((item) => {
    const [, kind, copies] = /^(.*?)(?: x(\d+))?$/.exec(item) ?? [];
    const seen = Object.hasOwn(kit.faces, kind);
    const length = seen ? Number(copies ?? 1) : parseInt(item, 10) || 1;
    return Array.from({ length }, () => (seen ? kind : null));
  });
}

/**
 * @param {Kit} kit
 * @param {string} line
 * @returns {Route | null}
 */
export function routeIn(kit, line) {
  if (/^(p\d+|the table) tells /.test(line)) return null;
  const [, what, from, to] = /^(.+) from (.+) to (.+)$/.exec(line) ?? [];
  return what ? { kinds: kindsIn(kit, what), what, from, to } : null;
}

/** @type {(kit: Kit, event: GameEvent) => Route[]} */
export const routes = (kit, event) => event.happened.flatMap((line) => routeIn(kit, line) ?? []);

/**
 * The kinds that came to a container, latest first.
 * @param {Kit} kit
 * @param {GameEvent[]} events
 * @param {string} place
 */
export function* arrivals(kit, events, place) {
  for (const { happened } of [...events].reverse()) {
    for (const line of happened.filter((each) => each.endsWith(` to ${place}`)).reverse()) {
      yield* routeIn(kit, line)?.kinds.reverse() ?? [];
    }
  }
}

/**
 * @param {Company} company
 * @param {string} line
 */
export function rollIn(company, line) {
  const [, seat, faces] = /^(?:(p\d+) )?rolled ([\d, ]+)$/.exec(line) ?? [];
  const caption = seat ? `${nameOf(company, seat)} rolled` : "Rolled";
  return faces ? { seat, caption, faces: faces.split(", ").map(Number) } : null;
}

/** @type {(kit: Kit, place: string) => boolean} */
export const isCell = (kit, place) => !Object.hasOwn(kit.places, place);

/**
 * With names for seats, and containers as a person would say them.
 * @param {Company} company
 * @param {string} text
 */
export function worded(company, text) {
  return text.replace(/\bp[1-9]\d*\b|[\p{L}\d_]+\[[^\]]*\]|[_@]/gu, (found) => {
    if (found === "_") return " ";
    if (found === "@") return " from ";
    if (!found.endsWith("]")) return nameOf(company, found);
    if (isCell(company.kit, found)) return spaced(found);
    const { label, index, seat } = company.kit.places[found];
    const whose = !seat ? "" : seat === company.me ? "your " : `${nameOf(company, seat)}’s `;
    return whose + label + (index ? ` (${index})` : "");
  });
}
