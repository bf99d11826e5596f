// One cell, edge, corner or link: its ground, what is printed on it, and what lies there.

/** @import { Cell, Mark, Picture } from "../../common/types.js" */
/** @import { Drawing } from "../board.js" */

import { paint } from "../../common/colours.js";
import { el, vary } from "../../common/dom.js";
import { spaced } from "../../common/happenings.js";
import { icon } from "../../common/icons.js";
import { emblem, seatIndex } from "../../common/people.js";
import { markText, pieceName } from "../piece.js";
import { asThing, canPick, isPicked } from "../things.js";
import { contentsName, drawContents } from "./contents.js";

/**
 * @param {Drawing} drawing
 * @param {Cell} cell
 */
export function drawPlace(drawing, cell) {
  const { picture, plan } = drawing;
  const contents = picture.scene.cells[cell.id] ?? {};
  const zones = (cell.zones ?? []).map((name) => plan.zones[name]);
  const [id, where] = [`cell:${cell.id}`, drawing.at(cell.x, cell.y)];
  const classes = [
    "cell",
    cell.sort && `on-${cell.sort}`,
    contents.pieces || contents.under ? "taken" : "vacant",
    contents.under && "covered",
    cell.dark && "dark",
    /^-?\d+$/.test(cell.name) && "numbered",
    cell.id === plan.closeup && "closeup",
    drawing.recent.has(cell.id) && "recent",
    plan.style === "triangles" && where.y < plan.height / 2 && "hanging",
  ];
  const tint = cell.colour ? undefined : zones[0]?.colour;
  const label = el("small", tint ? "name on-zone" : "name", spaced(shownName(drawing, cell)));
  const element = el(
    "div",
    { class: classes.filter(Boolean).join(" "), "data-place": id },
    ground(drawing, cell),
    !plan.columns.length && !cell.sort && paint(label, tint),
    drawContents(drawing, cell, contents),
    heat(picture, cell.id),
  );
  vary(element, where);
  if (cell.length) vary(element, { angle: `${cell.angle}deg`, length: cell.length });
  // An empty edge or corner is only in the way, unless it can be chosen.
  const isIdle = cell.sort && cell.sort !== "link" && !contents.pieces;
  if (isIdle && !canPick(picture, id) && !isPicked(picture, id)) return element;
  const name = [
    cell.name,
    ...zones.map(({ label }) => label),
    cell.segments && `length ${cell.segments}`,
    ...(cell.marks ?? []).map(markText),
    contents.under && pieceName(picture, contents.under),
    ...contentsName(picture, contents),
  ];
  return asThing(picture, element, id, name.filter(Boolean).join(", "));
}

/**
 * Each player counts points from their own home.
 * @param {Drawing} drawing
 * @param {Cell} cell
 */
function shownName({ picture, plan }, cell) {
  const isMirrored =
    plan.style === "triangles" && plan.turned_for.includes(picture.scene.observer ?? "");
  return (isMirrored && plan.cells.at(-1 - plan.cells.indexOf(cell))?.name) || cell.name;
}

/**
 * @param {Drawing} drawing
 * @param {Cell} cell
 */
function ground({ picture, plan }, cell) {
  const zone = cell.zones && plan.zones[cell.zones[0]];
  const marks = (cell.marks ?? []).filter((mark) => !mark.quiet || mark.icon);
  const printed = marks.length > 0 && el("span", "printed", marks.map(drawPrinted));
  const element = el("span", "ground", printed || icon(zone?.icon));
  element.classList.toggle("zoned", Boolean(zone || cell.colour));
  element.classList.toggle("tinted", Boolean(cell.colour));
  if (cell.sort !== "link") return paint(element, cell.colour ?? zone?.colour);
  const { pieces, values } = picture.scene.cells[cell.id] ?? {};
  const owner = [...(pieces ?? []), ...(values ?? [])].find((each) => each.owner)?.owner;
  element.classList.toggle("owned", Boolean(owner));
  const seat = owner ? picture.kit.seats[seatIndex(owner)] : undefined;
  const segment = () => el("span", "segment", icon(seat?.icon));
  element.prepend(...Array.from({ length: cell.segments ?? 1 }, segment));
  return paint(element, seat?.colour ?? cell.colour ?? zone?.colour ?? "silver");
}

/** @param {Mark} mark */
function drawPrinted(mark) {
  const word = !mark.value && !mark.icon && el("small", "", mark.label);
  return el("span", { title: markText(mark) }, icon(mark.icon), mark.value, word);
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
