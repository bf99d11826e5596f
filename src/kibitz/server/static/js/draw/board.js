// A board: its frame, and on its field the lines, the places and whatever is laid over them.

/** @import { BoardItem, BoardPlan, Picture } from "../common/types.js" */

import { hex, paint } from "../common/colours.js";
import { el, vary } from "../common/dom.js";
import { routes } from "../common/happenings.js";
import { icon } from "../common/icons.js";
import { seatIndex } from "../common/people.js";
import { drawLines, drawRulers } from "./board/lines.js";
import { drawPlace } from "./board/place.js";
import { inViewport } from "./board/viewport.js";

/**
 * One board as it is being drawn. `at` turns a position on the plan into one on the screen.
 * @typedef {{picture: Picture, label: string, plan: BoardPlan, recent: Set<string>,
 *   at: (x: number, y: number) => {x: number, y: number}}} Drawing
 */

/**
 * What lies on the field, from the bottom up.
 * @type {((drawing: Drawing) => Element | Element[] | null)[]}
 */
const LAYERS = [drawPicture, drawLines, drawPlaces, drawRulers];

/**
 * @param {Picture} picture
 * @param {BoardItem} item
 */
export function drawBoard(picture, item) {
  const { kit, scene } = picture;
  const plan = item.plan ?? kit.boards[item.board];
  const latest = picture.events.at(-1);
  const moved = latest?.seat ? routes(kit, latest) : [];
  const recent = new Set(moved.flatMap(({ from, to }) => [from, to]));
  const drawing = { picture, label: item.board, plan, recent, at: placing(picture, plan) };
  const field = el("div", "field", ...LAYERS.map((layer) => layer(drawing)));
  const board = el("section", { class: `board ${plan.style}`, "aria-label": item.label }, field);
  board.classList.toggle("placing", !scene.ask?.picks.length);
  board.classList.toggle("pictured", Boolean(kit.pictures[plan.picture ?? ""]));
  board.classList.toggle("layered", Boolean(plan.layered));
  board.classList.toggle("grows", Boolean(plan.grows));
  board.classList.toggle("takes-shapes", Boolean(plan.takes_shapes));
  board.classList.toggle("hides", Boolean(plan.hides));
  board.classList.toggle(
    "screened",
    Boolean(plan.hides) && kit.places[item.board].seat !== scene.observer,
  );
  board.classList.toggle("reversed", plan.turned_for.includes(scene.observer ?? ""));
  paint(board, picture.me ? kit.seats[seatIndex(picture.me)].colour : undefined);
  if (item.colour) vary(board, { ground: hex(item.colour) });
  const isMain = item.board === mainBoard(picture);
  const caption = !isMain && el("h3", "caption", icon(item.icon), item.label);
  const frame = el("div", "board-frame", inViewport(item.board, board), legend(plan), caption);
  frame.classList.toggle("main", isMain);
  return vary(frame, { columns: plan.width, rows: plan.height });
}

/**
 * The board that is drawn largest: the first shared one. A bare track gives way to any other,
 * and any track to the players' own boards.
 * @param {Picture} picture
 */
export function mainBoard({ kit }) {
  const labels = Object.keys(kit.boards);
  const haveOwn = labels.some((label) => kit.places[label].seat);
  /** @type {(plan: BoardPlan) => boolean} */
  const givesWay = ({ style, cells }) =>
    style === "track" && (haveOwn || !cells.some(({ marks }) => marks));
  const others = labels.filter((label) => !givesWay(kit.boards[label]));
  return (others.length ? others : labels).find((label) => !kit.places[label].seat);
}

/**
 * @param {Picture} picture
 * @param {BoardPlan} plan
 * @returns {Drawing["at"]}
 */
function placing({ scene }, { turned_for: seats, style, width, height }) {
  if (!seats.includes(scene.observer ?? "")) return (x, y) => ({ x, y });
  return (x, y) => ({ x: style === "triangles" ? x : width - x, y: height - y });
}

/** @param {Drawing} drawing */
function drawPicture({ picture, plan }) {
  const src = picture.kit.pictures[plan.picture ?? ""];
  return src ? el("img", { class: "backdrop", src, alt: "", draggable: "false" }) : null;
}

/** @param {Drawing} drawing */
function drawPlaces(drawing) {
  return drawing.plan.cells.map((cell) => drawPlace(drawing, cell));
}

/** @param {BoardPlan} plan */
function legend(plan) {
  const names = new Set(plan.cells.flatMap((cell) => (!cell.sort && cell.zones) || []));
  const zones = Object.entries(plan.zones).map(
    ([name, zone]) =>
      names.has(name) &&
      el("span", "", paint(el("span", "swatch", icon(zone.icon)), zone.colour), zone.label),
  );
  return names.size > 0 && el("div", "legend", zones);
}
