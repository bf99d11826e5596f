// A card that names places on a map, as a ticket does, shows where they are.

/** @import { Face, Kit } from "../common/types.js" */

import { el, svg, vary } from "../common/dom.js";
import { spaced } from "../common/happenings.js";

/**
 * Null unless the card names places and has no other small print.
 * @param {Face} face
 * @param {Element | null} art
 * @param {Kit} [kit]
 */
export function drawMapCard(face, art, kit) {
  const { cells: ids = [] } = face;
  const plan = Object.values(kit?.boards ?? {}).find(({ cells }) =>
    cells.some(({ id }) => id === ids[0]),
  );
  if (!plan || face.text || face.abilities || face.stats || face.picture) return null;
  const named = ids.flatMap((id) => plan.cells.find((cell) => cell.id === id) ?? []);
  const dots = plan.cells.filter(({ sort }) => !sort).map(({ x, y }) => `M${x} ${y}h0`);
  const ends = named.map(({ x, y }) => `${x} ${y}`);
  const map = svg(
    "svg",
    { class: "inset-map", viewBox: `0 0 ${plan.width} ${plan.height}`, "aria-hidden": "true" },
    svg("path", { class: "others", d: dots.join("") }),
    svg("path", { class: "route", d: `M${ends.join("L")}` }),
    svg("path", { class: "ends", d: ends.map((end) => `M${end}h0`).join("") }),
  );
  const names = named.map(({ name }) => spaced(name));
  const letters = Math.max(...names.flatMap((name) => name.split(" ")).map(({ length }) => length));
  const title = el(
    "span",
    "names",
    names.map((name) => el("span", "", name)),
  );
  const foot = el("span", "foot", face.corner && el("span", "corner", face.corner), art);
  return el("div", "piece card of-map", vary(title, { letters }), map, foot);
}
