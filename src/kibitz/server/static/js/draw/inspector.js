// A closer look at a piece, and at what lies in a pile.

/** @import { Company, Piece, Zone } from "../common/types.js" */

import { el, fill, part, vary } from "../common/dom.js";
import { capital } from "../common/happenings.js";
import { openDialog } from "../common/overlays.js";
import { cluesText } from "./clues.js";
import { drawPiece, isWordy, markText, pieceName } from "./piece.js";
import { pieceShownBy } from "./things.js";

const MARGIN = 10;

export function stopInspecting() {
  fill(part("inspector"));
}

/**
 * Shows a piece's small print beside it. It says whether there was any.
 * @param {Company} company
 * @param {HTMLElement} thing
 */
export function inspect(company, thing) {
  const piece = pieceShownBy.get(thing) ?? pieceShownBy.get(thing.querySelector(".piece") ?? thing);
  const face = piece?.kind && company.kit.faces[piece.kind];
  // Among edges and corners it would cover the next choice, so there a number is not worth it.
  const isWorthIt =
    face && (thing.closest(".layered") ? face.text || face.abilities : isWordy(face));
  if (!piece || !(piece.clues || isWorthIt || (face && piece.marks))) {
    stopInspecting();
    return false;
  }
  const drawn = drawPiece(company, { ...piece, outline: undefined }); // a shape as it is printed
  const element = fill(part("inspector"), drawn, particulars(company, piece));
  const [near, own] = [thing.getBoundingClientRect(), element.getBoundingClientRect()];
  const above = near.top - own.height - MARGIN;
  /** @type {(at: number, most: number) => string} */
  const within = (at, most) => `${Math.max(MARGIN, Math.min(at, most - MARGIN))}px`;
  vary(element, {
    x: within(near.x + near.width / 2 - own.width / 2, innerWidth - own.width),
    y: within(above > MARGIN ? above : near.bottom + MARGIN, innerHeight - own.height),
  });
  return true;
}

/**
 * @param {Company} company
 * @param {Piece} piece
 */
function particulars(company, piece) {
  const known = piece.clues && el("p", "state", capital(cluesText(piece)));
  if (piece.kind === null) return el("div", "particulars", el("strong", "", "Face down"), known);
  const face = company.kit.faces[piece.kind];
  const abilities = (face.abilities ?? []).map(({ label, phrases }) => {
    const said = phrases
      .map(({ text }) => text)
      .join(", ")
      .replace(/, or, /g, " or ");
    return el("p", "", el("b", "", `${label}: `), said.replace(/:,/g, ":"));
  });
  return el(
    "div",
    "particulars",
    el("strong", "", pieceName(company, { kind: piece.kind, owner: piece.owner })),
    face.subtitle && el("small", "", face.subtitle),
    face.numbers && el("p", "", face.numbers.map(markText).join(" · ")),
    abilities,
    face.text && el("p", "", face.text),
    piece.marks && el("p", "state", piece.marks.map(markText).join(" · ")),
    known,
  );
}

/**
 * Opens a pile, if it has more to show than its top. It says whether it did.
 * @param {Company} company
 * @param {string} name
 * @param {Zone} zone
 */
export function browse(company, name, zone) {
  const seen = zone.pieces.filter(({ kind }) => kind !== null);
  const known = (zone.also_known ?? []).map((kind) => ({ kind }));
  if (seen.length < 2 && !known.length) return false;
  /** @type {(pieces: Piece[]) => HTMLElement} */
  const gallery = (pieces) =>
    el(
      "div",
      "gallery",
      pieces.map((piece) =>
        el(
          "div",
          { role: "img", "aria-label": pieceName(company, piece) },
          drawPiece(company, piece),
        ),
      ),
    );
  openDialog(
    `${name} (${zone.count})`,
    seen.length > 0 && [zone.ordered && el("p", "hint", "From the top down"), gallery(seen)],
    known.length > 0 && [el("p", "hint", "Known to be somewhere in it"), gallery(known)],
  );
  return true;
}
