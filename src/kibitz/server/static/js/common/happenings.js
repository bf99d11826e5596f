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

/** @type {(line: string) => boolean} */
export const beginsRound = (line) => /^a new .+ begins$/.test(line);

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

/**
 * Makes one line of those that move like pieces between the same boards, and blanks the others.
 * @param {Kit} kit
 * @param {string[]} lines
 */
function joined(kit, lines) {
  /** @type {(place: string) => string} */
  const whole = (place) => /^\S+\[p\d+\](?= )/.exec(place)?.[0] ?? place;
  const loose = lines.map((line) => {
    const route = routeIn(kit, line);
    const isOne = route?.kinds.length === 1 && route.kinds[0] !== null;
    const text = isOne && `${route.what} from ${whole(route.from)} to ${whole(route.to)}`;
    return text !== line && text;
  });
  return lines.map((line, n) => {
    const text = loose[n];
    if (!text) return line;
    if (text === loose[n - 1]) return "";
    const end = loose.findIndex((each, at) => at > n && each !== text);
    const count = (end < 0 ? lines.length : end) - n;
    return count > 1 ? text.replace(" from ", ` x${count} from `) : line;
  });
}

/**
 * What each line adds to its move; "" where the move or the board already says it.
 * @param {Company} company
 * @param {GameEvent} event
 */
export function told(company, { seat, move, happened: lines }) {
  const happened = joined(company.kit, lines);
  let unexplained = ` ${move.replace(/[,@#]/g, " ")} `;
  const own = move.split(/[ ,@#]+/).map((word) => `${seat} uses ${word}`);
  return happened.map((line, n) => {
    if (own.includes(line)) return "";
    if (/^the .+ ends$/.test(line) && happened.slice(n).some(beginsRound)) return "";
    const route = routeIn(company.kit, line);
    const next = routeIn(company.kit, happened[n + 1] ?? "");
    if (
      route?.to === "box" &&
      next?.from === "box" &&
      next.to === route.from &&
      isCell(company.kit, next.to)
    ) {
      const change = next.what === route.what ? "changes hands" : `becomes ${next.what}`;
      return capital(worded(company, `${route.what} on ${route.from} ${change}`));
    }
    const names = route?.kinds.map((kind) => ` ${kind ?? route.what} `) ?? [];
    if (!route || !names.every((name) => unexplained.includes(name))) return retold(company, line);
    // A piece that the move names excuses one line, and not a second piece of its kind.
    for (const name of names) unexplained = unexplained.replace(name, " ");
    return "";
  });
}

/**
 * @param {Company} company
 * @param {string} line
 */
function retold(company, line) {
  const route = routeIn(company.kit, line);
  /** @type {(text: string) => string} */
  const said = (text) => worded(company, text).replace(/ x(\d+)/g, " ×$1");
  if (line.startsWith(`${company.me} chose `)) return "";
  if (!route) return capital(said(line));
  const fromBoard = isCell(company.kit, route.from);
  if (isCell(company.kit, route.to) && (fromBoard || route.from === "box")) return "";
  const [what, from, to] = [route.what, route.from, route.to].map(said);
  if (route.from === "box") return capital(`${what} → ${to}`);
  return capital(route.to === "box" ? `${what} leaves ${from}` : `${what}: ${from} → ${to}`);
}
