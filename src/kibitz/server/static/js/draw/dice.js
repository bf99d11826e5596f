import { el, svg } from "../common/dom.js";

/** Each face's pips, as places on a square of nine. */
const PIPS = [[4], [2, 6], [2, 4, 6], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];

/** @param {number | "?"} face */
export function drawDie(face) {
  const pips = PIPS[Number(face) - 1]?.map((n) =>
    svg("circle", { cx: 6 + (n % 3) * 6, cy: 6 + Math.floor(n / 3) * 6, r: 2.2 }),
  );
  const attributes = { class: "die", role: "img", "aria-label": `die showing ${face}` };
  return el("span", attributes, pips ? svg("svg", { viewBox: "0 0 24 24" }, pips) : face);
}
