/** @import { BoardPlan, Cell, Picture } from "../common/types.js" */

import { paint } from "../common/colours.js";
import { el, svg, vary } from "../common/dom.js";
import { routes } from "../common/happenings.js";
import { icon } from "../common/icons.js";
import { emblem, seatIndex } from "../common/people.js";
import { drawPiece, pieceName } from "./piece.js";
import { asThing, pieceShownBy } from "./things.js";

/** @typedef {(x: number, y: number) => {x: number, y: number}} Placing */

/**
 * @param {Picture} picture
 * @param {BoardPlan} plan
 */
export function drawBoard(picture, plan) {
  const turned = plan.turned_for.includes(picture.scene.observer ?? "");
  /** @type {Placing} */
  const at = (x, y) => (turned ? { x: plan.width - x, y: plan.height - y } : { x, y });
  const latest = picture.events.at(-1);
  const moved = latest?.seat ? routes(picture.kit, latest) : [];
  const recent = new Set(moved.flatMap(({ from, to }) => [from, to]));
  const cells = plan.cells.map((cell) => {
    const element = vary(drawCell(picture, plan, cell), at(cell.x, cell.y));
    element.classList.toggle("recent", recent.has(cell.name));
    return element;
  });
  const field = el("div", "field", lines(plan, at), cells, rulers(plan, at));
  const board = el("section", { class: `board ${plan.style}`, "aria-label": "Board" }, field);
  board.classList.toggle("placing", !picture.scene.ask?.picks.length);
  const mine = picture.me ? picture.kit.seats[seatIndex(picture.me)].colour : undefined;
  const frame = el("div", "board-frame", paint(board, mine), legend(plan));
  return vary(frame, { columns: plan.width, rows: plan.height });
}

/**
 * @param {Picture} picture
 * @param {BoardPlan} plan
 * @param {Cell} cell
 */
function drawCell(picture, plan, cell) {
  const piece = picture.scene.board?.[cell.name];
  const zones = (cell.zones ?? []).map((name) => plan.zones[name]);
  const id = `cell:${cell.name}`;
  const ground = el("span", zones.length ? "ground zoned" : "ground", icon(zones[0]?.icon));
  const drawn = piece && drawPiece(picture, piece, "stone");
  if (piece && drawn) pieceShownBy.set(drawn, piece);
  const element = el(
    "div",
    { class: `cell ${piece ? "taken" : "vacant"}${cell.dark ? " dark" : ""}`, "data-place": id },
    paint(ground, zones[0]?.colour),
    !plan.columns.length && el("small", "name", cell.name),
    drawn,
    heat(picture, cell.name),
  );
  const name = [cell.name, ...zones.map(({ label }) => label), piece && pieceName(picture, piece)];
  return asThing(picture, element, id, name.filter(Boolean).join(", "));
}

/**
 * @param {Picture} picture
 * @param {string} cell
 */
function heat(picture, cell) {
  const reach = Object.entries(picture.heat?.cells[cell] ?? {}).filter(([, moves]) => moves);
  if (!reach.length) return null;
  const contested = picture.heat?.contested.includes(cell);
  const sides = reach.map(([seat, moves]) =>
    el("span", "", emblem(picture, seat), moves > 1 && moves),
  );
  const element = el("span", contested ? "heat contested" : "heat", sides);
  const total = reach.reduce((sum, [, moves]) => sum + moves, 0);
  return vary(element, { heat: Math.min(1, total / 6) });
}

/**
 * @param {BoardPlan} plan
 * @param {Placing} at
 */
function lines(plan, at) {
  if (!plan.links.length) return null;
  const ends = plan.cells.map(({ x, y }) => at(x, y)).map(({ x, y }) => `${x} ${y}`);
  const path = svg("path", { d: plan.links.map(([a, b]) => `M${ends[a]}L${ends[b]}`).join("") });
  const stars = starPoints(plan).map(([cx, cy]) => svg("circle", { cx, cy, r: 0.09 }));
  const viewBox = `0 0 ${plan.width} ${plan.height}`;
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

/**
 * @param {BoardPlan} plan
 * @param {Placing} at
 */
function rulers(plan, at) {
  // Where pieces are dropped, a move names its column by number.
  const dropped = plan.style === "holes";
  const columns = plan.columns.map(([name, x]) =>
    vary(el("small", "ruler across", dropped ? Math.ceil(x) : name), at(x, 0)),
  );
  const rows = plan.rows.map(([name, y]) => vary(el("small", "ruler down", name), at(0, y)));
  return el("div", { "aria-hidden": "true" }, columns, !dropped && el("div", "", rows));
}

/** @param {BoardPlan} plan */
function legend(plan) {
  const zones = Object.values(plan.zones).map((zone) =>
    el("span", "", paint(el("span", "swatch", icon(zone.icon)), zone.colour), zone.label),
  );
  return zones.length > 0 && el("div", "legend", zones);
}
