/** @import { Company, WinChances } from "../common/types.js" */

import { onDark } from "../common/colours.js";
import { el, svg, vary } from "../common/dom.js";
import { emblem } from "../common/people.js";

const [WIDTH, HEIGHT, LEFT, TOP, BOTTOM] = [320, 128, 32, 6, 22];
const DASHES = ["", "6 3", "2 3", "9 3 2 3", "12 4", "4 4", "1 5", "8 2 2 2 2 2"];

/** @type {(share: number) => string} */
export const percent = (share) => `${Math.round(share * 100)}%`;

/**
 * Each seat's chance of winning, move by move.
 * @param {Company} company
 * @param {WinChances} chances
 * @param {{at?: number, swings?: number[], visit?: (number: number) => void}} [marks]
 */
export function drawChances(company, { series, unavailable }, { at, swings = [], visit } = {}) {
  if (!series?.length) {
    const why = unavailable ?? "";
    return el("p", "hint", /unavailable/i.test(why) ? why : `Unavailable. ${why}`);
  }
  const last = series.length - 1;
  const now = Math.min(at ?? last, last);
  /** @type {(move: number) => number} */
  const x = (move) => LEFT + ((WIDTH - LEFT - 6) * move) / Math.max(last, 1);
  /** @type {(share: number) => number} */
  const y = (share) => TOP + (HEIGHT - TOP - BOTTOM) * (1 - share);
  /** @type {(seat: number, d: string) => SVGElement} */
  const curve = (seat, d) =>
    vary(svg("path", { class: "curve", d, "stroke-dasharray": DASHES[seat % DASHES.length] }), {
      bright: onDark(company.kit.seats[seat].colour),
    });
  const chart = svg(
    "svg",
    {
      class: "chart",
      viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
      role: "img",
      "aria-label": "Chances by move",
    },
    [0, 0.5, 1].flatMap((share) => [
      svg("path", { class: "rule", d: `M${LEFT} ${y(share)}H${x(Math.max(last, 1))}` }),
      svg("text", { x: LEFT - 5, y: y(share) + 3, "text-anchor": "end" }, percent(share)),
    ]),
    svg("text", { x: LEFT, y: HEIGHT - 3 }, "Start"),
    svg("text", { x: WIDTH - 6, y: HEIGHT - 3, "text-anchor": "end" }, `Move ${last}`),
    swings.map((move) => svg("path", { class: "swing", d: `M${x(move)} ${y(0)}l-3.5 7h7z` })),
    at !== undefined && svg("path", { class: "cursor", d: `M${x(now)} ${TOP}V${y(0)}` }),
    company.seats.map((_, n) =>
      curve(n, `M${series.map((row, move) => `${x(move)} ${y(row[n])}`).join("L")}`),
    ),
  );
  chart.classList.toggle("clickable", Boolean(visit));
  chart.addEventListener("click", (event) => {
    const box = chart.getBoundingClientRect();
    const across = ((event.clientX - box.x) / box.width) * WIDTH;
    visit?.(Math.round((last * (across - LEFT)) / (x(last) - LEFT || 1)));
  });
  const key = company.seats.map(({ seat, name }, n) =>
    el(
      "span",
      "",
      emblem(company, seat),
      name,
      svg("svg", { class: "sample", viewBox: "0 0 22 6" }, curve(n, "M0 3H22")),
      el("b", "", percent(series[now][n])),
    ),
  );
  return el("div", "chances", chart, el("div", "key", key));
}

/** @param {string | null} text that the agent learned other rules */
export const drawCaution = (text) => (text ? [el("p", "hint caution", text)] : []);
