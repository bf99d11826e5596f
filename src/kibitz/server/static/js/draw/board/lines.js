// The lines between cells, and the letters and numbers round a grid.

/** @import { BoardPlan } from "../../common/types.js" */
/** @import { Drawing } from "../board.js" */

import { el, svg, vary } from "../../common/dom.js";

const ROUND_THE_BACK = 0.6; // of a map's width: a longer link leaves by one side and comes back
const SMALLEST_WORLD = 20; // cells

/** @param {Drawing} drawing */
export function drawLines({ plan, at }) {
  if (!plan.links.length) return null;
  const ends = plan.cells.map(({ x, y }) => at(x, y));
  const wraps = plan.wraps && plan.cells.length >= SMALLEST_WORLD;
  const strokes = plan.links.map((link) => {
    const [a, b] = link.map((cell) => ends[cell]).sort((one, other) => one.x - other.x);
    if (!wraps || b.x - a.x < ROUND_THE_BACK * plan.width) return `M${a.x} ${a.y}L${b.x} ${b.y}`;
    const y = a.y + ((b.y - a.y) * a.x) / (a.x + plan.width - b.x);
    return `M${a.x} ${a.y}L0 ${y}M${plan.width} ${y}L${b.x} ${b.y}`;
  });
  const stars = starPoints(plan).map(([cx, cy]) => svg("circle", { cx, cy, r: 0.09 }));
  const viewBox = `0 0 ${plan.width} ${plan.height}`;
  const path = svg("path", { d: strokes.join("") });
  return svg("svg", { class: "lines", viewBox, "aria-hidden": "true" }, path, stars);
}

/**
 * The dots that help the eye on a large square board of points.
 * @param {BoardPlan} plan
 */
function starPoints({ style, width, height }) {
  if (style !== "points" || width !== height || width < 9) return [];
  const inset = width < 13 ? 2.5 : 3.5;
  const marks = [inset, width - inset];
  const corners = marks.flatMap((x) => marks.map((y) => [x, y]));
  return width % 2 ? [...corners, [width / 2, width / 2]] : corners;
}

/** @param {Drawing} drawing */
export function drawRulers({ plan, at }) {
  // Where pieces are dropped, a move names its column by number.
  const dropped = plan.style === "holes";
  const columns = plan.columns.map(([name, x]) =>
    vary(el("small", "ruler across", dropped ? Math.ceil(x) : name), at(x, 0)),
  );
  const rows = plan.rows.map(([name, y]) => vary(el("small", "ruler down", name), at(0, y)));
  return el("div", { "aria-hidden": "true" }, columns, !dropped && el("div", "", rows));
}
