/** @import { Ability, Company, Face, Kit, Mark, Phrase, Piece, SeatLook } from "../common/types.js" */

import { paint } from "../common/colours.js";
import { el, set, vary } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { nameOf, seatIndex } from "../common/people.js";
import { cluesText, drawClues } from "./clues.js";
import { drawBundle } from "./goods.js";
import { drawMapCard } from "./map_card.js";
import { drawShape } from "./shape.js";
import { drawTile } from "./tile.js";

const LONGEST_ON_TILE = 8; // letters of a name; a longer one is abbreviated

/** @type {(face: Face) => boolean} */
export const isWordy = (face) =>
  Boolean(face.text || face.abilities || face.stats || face.subtitle);

/** @type {(mark: Mark) => string} */
export const markText = (mark) => [mark.label, mark.value].filter(Boolean).join(" ");

/**
 * @param {Company} company
 * @param {Piece} piece
 */
export function pieceName(company, piece) {
  const known = piece.clues ? [cluesText(piece)] : [];
  if (piece.kind === null) {
    const whose = piece.owner ? [`${nameOf(company, piece.owner)}’s`] : [];
    return ["Face down", ...whose, ...(piece.back ? [`marked ${piece.back}`] : []), ...known].join(
      ", ",
    );
  }
  const whose = piece.owner ? `${nameOf(company, piece.owner)}’s ` : "";
  const marks = (piece.marks ?? []).map(markText);
  return [whose + company.kit.faces[piece.kind].name, ...marks, ...known].join(", ");
}

/**
 * @param {Company} company
 * @param {Piece} piece
 * @param {string} [shape] of a piece that lies face down
 * @param {{isLoose?: boolean}} [options] whether a piece that is on a board is drawn apart from it
 */
export function drawPiece({ kit }, piece, shape = "card", { isLoose = false } = {}) {
  const owner = piece.owner ? kit.seats[seatIndex(piece.owner)] : undefined;
  if (piece.kind === null) return drawBack(piece, shape, owner);
  const printed = kit.faces[piece.kind];
  const face = isLoose && piece.outline ? { ...printed, outline: piece.outline } : printed;
  const element = drawFace(face, owner, kit, isLoose ? { turned: piece.turned } : piece);
  if (piece.facing) {
    vary(element, { turned: piece.facing[0], mirror: piece.facing[1] }).classList.add("pointing");
  }
  // A card has room to spell out a state such as "blocked".
  const spelt = (piece.marks ?? []).filter((m) => face.shape === "card" && !m.value && !m.icon);
  const marks = (piece.marks ?? []).filter((mark) => !spelt.includes(mark));
  if (marks.length) element.append(el("span", "marks", marks.map(drawMark)));
  if (spelt.length) element.append(el("span", "ribbons", spelt.map(drawRibbon)));
  element.append(...drawClues(piece));
  return set(element, { "data-kind": piece.kind });
}

/**
 * @param {Piece} piece
 * @param {string} shape
 * @param {SeatLook} [owner] which a piece on a board shows
 */
function drawBack(piece, shape, owner) {
  const marks = piece.marks && el("span", "marks", piece.marks.map(drawMark));
  const motif = piece.back || !owner ? el("span", "motif", piece.back) : icon(owner.icon);
  const element = el("div", `piece ${shape} face-down`, motif, marks, drawClues(piece));
  element.classList.toggle("owned", Boolean(owner));
  return owner ? paint(element, owner.colour) : element;
}

/**
 * @param {Face} face
 * @param {SeatLook} [owner]
 * @param {Kit} [kit] without which it has no picture and no pips
 * @param {Pick<Piece, "turned" | "outline">} [lying] how a tile or a shape lies on a board
 */
export function drawFace(face, owner, kit, { turned, outline } = {}) {
  const picture = kit?.pictures[face.picture ?? ""];
  const art = picture ? el("img", { src: picture, alt: "", draggable: "false" }) : symbol(face);
  const tile = face.art && !picture && drawTile(face.art, turned);
  const stats = face.outline && face.numbers?.map((stat) => drawStat(stat, kit));
  const shaped = face.outline && drawShape(face, face.outline, outline, stats);
  const element =
    tile || shaped || (face.shape === "card" ? card(face, art, kit) : counter(face, art, owner));
  const colour =
    face.shape === "card" || shaped ? face.colour || owner?.colour : owner?.colour || face.colour;
  // Black and white need no emblem to be told apart, and nor does a piece that is one.
  const plain = ["black", "white"].includes(owner?.colour ?? "") || (face.alone && !art);
  if (owner && !plain) element.append(paint(el("span", "owner", icon(owner.icon)), owner.colour));
  return paint(element, colour || "grey");
}

/** @type {(face: Face) => Element | null} */
const symbol = (face) => icon(face.icon) ?? (face.glyph ? el("span", "glyph", face.glyph) : null);

/** @type {(face: Face) => HTMLElement} */
const initial = (face) => el("span", "glyph", face.letter ?? face.short);

/**
 * @param {Face} face
 * @param {Element | null} art
 * @param {Kit} [kit]
 */
function card(face, art, kit) {
  const ofMap = drawMapCard(face, art, kit);
  if (ofMap) return ofMap;
  const longestWord = Math.max(...face.title.split(" ").map((word) => word.length));
  const title = vary(el("span", "title", face.title), { letters: longestWord });
  const corner = face.corner && el("span", "corner", face.corner);
  if (isWordy(face)) {
    const isFull = face.stats?.some(({ goods }) => goods) && (face.text || face.abilities);
    return el(
      "div",
      isFull ? "piece card wordy full" : "piece card wordy",
      el("span", "heading", corner, title),
      el(
        "span",
        "art",
        art ?? (!isFull && initial(face)),
        face.subtitle && el("span", "subtitle", face.subtitle),
      ),
      el(
        "span",
        "print",
        face.stats &&
          el(
            "span",
            "stats",
            face.stats.map((stat) => drawStat(stat, kit)),
          ),
        face.abilities?.map(drawAbility),
        face.text && el("span", "line", face.text),
      ),
    );
  }
  const centre = art ?? (face.corner ? el("span", "glyph", face.corner) : initial(face));
  return el(
    "div",
    `piece card ${face.title ? "titled" : "plain"}`,
    el("span", "art", centre),
    el("span", "index", corner, (!corner || !face.title) && symbol(face)),
    face.title && title,
  );
}

/**
 * @param {Face} face
 * @param {Element | null} art
 * @param {SeatLook} [owner]
 */
function counter(face, art, owner) {
  const classes = `piece ${face.shape}`;
  if (face.shape === "token" && face.corner) {
    return el("div", `${classes} valued`, art, el("span", "corner", face.corner));
  }
  if (face.shape === "cube") return el("div", classes, face.glyph && art);
  const corner = face.corner && el("span", "mark corner", face.corner);
  if (face.shape === "tile" && !art && !face.alone && face.title.length <= LONGEST_ON_TILE) {
    return el("div", classes, el("span", "title", face.title), corner);
  }
  if (art || !face.alone) return el("div", classes, art ?? initial(face), corner);
  const bare = !owner || (face.shape !== "figure" && ["black", "white"].includes(owner.colour));
  return el("div", classes, !bare && icon(owner.icon));
}

/** @type {(mark: Mark) => HTMLElement} */
const drawRibbon = (mark) => paint(el("span", "", mark.label), mark.colour ?? "black");

/** @param {Mark} mark */
function drawMark(mark) {
  const element = el("span", "mark", icon(mark.icon) ?? mark.label.slice(0, 2), mark.value);
  return paint(element, mark.colour ?? "black");
}

/**
 * @param {Mark} stat
 * @param {Kit} [kit]
 */
function drawStat(stat, kit) {
  const name = icon(stat.icon) ?? el("small", "", stat.label);
  if (stat.goods && kit) {
    return el("span", "amount", stat.label !== "Cost" && name, drawBundle(kit, stat.goods));
  }
  return paint(el("span", "amount", name, stat.value), stat.colour ?? "black");
}

/** @param {Ability} ability */
function drawAbility(ability) {
  const heading = !ability.main && el("span", "when", icon(ability.icon) ?? `${ability.label}:`);
  return el("span", "line", heading, ability.phrases.map(drawPhrase));
}

/** @param {Phrase} phrase */
function drawPhrase(phrase) {
  if (!phrase.short) return el("span", "phrase", phrase.text);
  return paint(el("span", "amount", icon(phrase.icon), phrase.short), phrase.colour ?? "black");
}
