// What lies on one place of a board: pieces, and the variables and containers kept for it.

/** @import { Cell, CellContents, CellValue, LaidPiece, Picture } from "../../common/types.js" */
/** @import { Drawing } from "../board.js" */

import { paint } from "../../common/colours.js";
import { el, set, vary } from "../../common/dom.js";
import { icon } from "../../common/icons.js";
import { nameOf, seatIndex } from "../../common/people.js";
import { drawPiece, pieceName } from "../piece.js";
import { asThing, canPick, isPicked, pieceShownBy } from "../things.js";

const MOST_IN_LINE = 5; // on a point; the last then has the count
const MOST_CUBES = 3; // of one colour; more are one cube with a number

/** @typedef {{pieces: LaidPiece[], count: number, shape: string, place?: string}} Heap */

/**
 * @param {Drawing} drawing
 * @param {Cell} cell
 * @param {CellContents} contents
 */
export function drawContents({ picture, plan }, cell, { pieces = [], zones = [], values = [] }) {
  const marks = values.filter((value) => cell.sort !== "link" || !value.owner);
  const kept =
    marks.length > 0 &&
    el(
      "span",
      "kept",
      marks.flatMap((value) => drawValue(picture, value)),
    );
  if (cell.sort === "link" && pieces.some(({ owner }) => owner)) return [kept];
  if (cell.sort === "edge") return [...onEdge(picture, cell, pieces), kept];
  if (plan.style === "triangles") return [inLine(picture, pieces), kept];
  const isBeside = plan.stacks && plan.style === "graph"; // so that the place itself stays in sight
  if (pieces.length === 1 && !zones.length && !isBeside) return [drawLaid(picture, pieces), kept];
  const floor = pieces.findLast((piece) => shapeOf(picture, piece) === "tile");
  const heaps = [
    ...heapsOf(pieces.filter((piece) => piece !== floor).reverse(), "stone"),
    ...zones.flatMap(({ id, pieces: seen, count, shape, show }) =>
      (show === "pile" ? [{ pieces: seen.slice(0, 1), count, shape }] : heapsOf(seen, shape)).map(
        (heap) => ({ ...heap, place: id }),
      ),
    ),
  ];
  // A tile's one token is part of it, and stays in its middle when something comes to stand there.
  const tokens = heaps.filter(({ pieces: [top] }) => floor && shapeOf(picture, top) === "token");
  const token = tokens.length === 1 && tokens[0].count === 1 ? tokens[0] : undefined;
  const standing = heaps.filter((heap) => heap !== token);
  const cluster = standing.length > 0 && drawCluster(picture, standing);
  const label = token && el("span", "inset", drawLaid(picture, token.pieces));
  return [floor && drawLaid(picture, [floor]), label, cluster, kept];
}

/** @type {(picture: Picture, piece: LaidPiece) => string} */
const shapeOf = ({ kit }, { kind }) => (kind ? kit.faces[kind].shape : "");

/**
 * A piece lies along its edge as a bar. A token stays upright, and at the rim lies outside.
 * @param {Picture} picture
 * @param {Cell} cell
 * @param {LaidPiece[]} pieces
 */
function onEdge(picture, cell, pieces) {
  return heapsOf([...pieces].reverse(), "stone").map((heap) => {
    const piece = drawLaid(picture, heap.pieces);
    const copies = heap.count > 1 && el("b", "copies", heap.count);
    if (shapeOf(picture, heap.pieces[0]) !== "token") return el("span", "lying", piece, copies);
    const element = el(
      "span",
      cell.outward === undefined ? "upright" : "upright offshore",
      piece,
      copies,
    );
    return vary(element, { outward: `${cell.outward ?? 0}deg` });
  });
}

/**
 * What a screen reader says of them.
 * @param {Picture} picture
 * @param {CellContents} contents
 */
export function contentsName(picture, { pieces = [], zones = [], values = [] }) {
  const heaps = heapsOf([...pieces, ...zones.flatMap((zone) => zone.pieces)], "");
  return [
    ...heaps.map(({ pieces: [top], count }) => {
      return pieceName(picture, top) + (count > 1 ? ` ×${count}` : "");
    }),
    ...values.map((value) => valueName(picture, value)),
  ];
}

/**
 * Pieces that are alike and lie together.
 * @param {LaidPiece[]} pieces
 * @param {string} shape of one that is face down
 */
function heapsOf(pieces, shape) {
  /** @type {Heap[]} */
  const heaps = [];
  /** @type {(piece: LaidPiece) => string} */
  const look = (piece) => JSON.stringify({ ...piece, id: null });
  for (const piece of pieces) {
    const last = heaps.at(-1);
    if (last && look(last.pieces[0]) === look(piece)) last.count = last.pieces.push(piece);
    else heaps.push({ pieces: [piece], count: 1, shape });
  }
  return heaps;
}

/**
 * One piece that stands for those like it. It is a thing of its own only to be chosen.
 * @param {Picture} picture
 * @param {LaidPiece[]} alike
 */
function drawLaid(picture, alike, shape = "stone") {
  const offered = alike.find(({ id }) => canPick(picture, id) && !isPicked(picture, id));
  const wanted = offered ?? alike.find(({ id }) => isPicked(picture, id));
  const element = drawPiece(picture, alike[0], shape);
  pieceShownBy.set(element, alike[0]);
  return wanted ? asThing(picture, element, wanted.id, pieceName(picture, wanted)) : element;
}

/**
 * @param {Picture} picture
 * @param {Heap[]} heaps
 */
function drawCluster(picture, heaps) {
  const slots = heaps.map(({ pieces, count, shape, place }) => {
    const piece = drawLaid(picture, pieces, shape);
    if (shapeOf(picture, pieces[0]) === "cube" && count <= MOST_CUBES) {
      const more = pieces.slice(1).map((each) => drawPiece(picture, each));
      return el("span", { class: "standing few", "data-place": place }, more, piece);
    }
    const copies = count > 1 && el("b", "copies", count);
    return el("span", { class: "standing", "data-place": place }, piece, copies);
  });
  return vary(el("span", "cluster", slots), { across: Math.ceil(Math.sqrt(slots.length)) });
}

/**
 * A stack laid out from the edge of the board towards its middle.
 * @param {Picture} picture
 * @param {LaidPiece[]} pieces
 */
function inLine(picture, pieces) {
  const heaps = heapsOf([...pieces].reverse(), "stone");
  const room = Math.max(1, Math.floor(MOST_IN_LINE / heaps.length));
  const slots = heaps.flatMap((heap) => {
    const shown = heap.pieces.slice(-room);
    return shown.map((piece, n) => {
      const copies = heap.count > room && n === room - 1 && el("b", "copies", heap.count);
      return el("span", "standing", drawLaid(picture, [piece]), copies);
    });
  });
  return el("span", "file", slots);
}

/** @type {(picture: Picture, value: CellValue) => string} */
const valueName = (picture, { label, owner, count, value }) =>
  [label, owner && nameOf(picture, owner), count, value].filter(Boolean).join(" ");

/**
 * A few of something that has a colour are that many cubes. Anything else is a badge.
 * @param {Picture} picture
 * @param {CellValue} value
 */
function drawValue(picture, value) {
  const { kit } = picture;
  const owner = value.owner ? kit.seats[seatIndex(value.owner)] : undefined;
  const good = value.good ? kit.goods[value.good] : undefined;
  const colour = owner?.colour ?? good?.colour ?? value.colour;
  const symbol = value.icon ?? good?.icon ?? owner?.icon;
  const { count = 0 } = value;
  const isFew = colour && !symbol && count > 0 && count <= MOST_CUBES;
  const text = value.count ?? (!symbol && (value.value ?? value.label).slice(0, 3));
  const drawn = isFew
    ? Array.from({ length: count }, () => el("span", "unit"))
    : [el("span", "badge", icon(symbol), text)];
  return drawn.map((each) =>
    set(paint(each, colour ?? "black"), { title: valueName(picture, value) }),
  );
}
