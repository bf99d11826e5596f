/** @import { Company, Sitter, View } from "./types.js" */

import { paint } from "./colours.js";
import { el } from "./dom.js";
import { icon } from "./icons.js";

/** @type {(seat: string) => number} */
export const seatIndex = (seat) => Number(seat.slice(1)) - 1;

/** @type {(company: Company, seat: string) => string} */
export const nameOf = (company, seat) =>
  company.seats[seatIndex(seat)]?.name ?? seat[0].toUpperCase() + seat.slice(1);

/** @type {(names: string[]) => string} */
export const listed = (names) => new Intl.ListFormat("en-GB").format(names);

/** @type {(company: Company, seats: string[]) => string} */
export const namesOf = (company, seats) => listed(seats.map((seat) => nameOf(company, seat)));

/**
 * A seat's colour, with the shape that tells it apart without colour.
 * @param {Company} company
 * @param {string} seat
 */
export function emblem(company, seat) {
  const look = company.kit.seats[seatIndex(seat)];
  return paint(el("span", "emblem", icon(look?.icon ?? "eye")), look?.colour ?? "grey");
}

/**
 * @param {Company} company
 * @param {View} view of a game that is over
 */
export function outcome(company, view) {
  const returns = view.returns ?? [];
  const winners = company.seats.filter((_, n) => returns[n] > 0).map(({ seat }) => seat);
  if (view.cut_off) return "The game reached its limit of moves";
  if (returns.every((value) => value === 0)) return "A draw";
  if (!winners.length) return "Nobody wins";
  if (winners.length === 1 && winners[0] === company.me) return "You win!";
  const teams = new Set(winners.map((seat) => company.kit.seats[seatIndex(seat)].team));
  const [team] = teams;
  if (team && teams.size === 1) {
    return winners.includes(company.me ?? "") ? "Your side wins!" : `${team} wins`;
  }
  return `${namesOf(company, winners)} ${winners.length > 1 ? "win" : "wins"}`;
}

/**
 * The seats, with names that tell them apart: namesakes have their seats' numbers, which stay
 * the same if another seat changes hands.
 * @param {Sitter[]} seats
 */
export function distinct(seats) {
  return seats.map((sitter, n) => {
    const namesakes = seats.filter(({ name }) => name === sitter.name);
    const name = sitter.bot ? sitter.name[0].toUpperCase() + sitter.name.slice(1) : sitter.name;
    const number = namesakes.length > 1 ? ` ${n + 1}` : "";
    return { ...sitter, name: name + number };
  });
}
