/** @import { Area, LaidPiece, Picture, Zone } from "../common/types.js" */

import { el, set, vary } from "../common/dom.js";
import { arrivals, capital } from "../common/happenings.js";
import { icon } from "../common/icons.js";
import { drawBundle } from "./goods.js";
import { drawPiece, isWordy, pieceName } from "./piece.js";
import { asThing, canPick, isPicked, pieceShownBy } from "./things.js";

const FINGER = 30; // pixels of each card that stay uncovered
const TOKENS_A_LINE = 8;
const MOST_BACKS = 7;
const MOST_PREVIEWED = 4;

/** @type {WeakMap<Element, {name: string, zone: Zone}>} */
export const zoneShownBy = new WeakMap();

/**
 * @param {Picture} picture
 * @param {Area} area
 */
export function drawArea(picture, area) {
  const [only] = area.zones;
  const laidOut = area.zones.length === 1 && !only.group && ["row", "fan"].includes(only.show);
  const counted = laidOut && (only.limit || only.count > (only.secret ? 1 : 5));
  const count = counted && el("b", "", only.limit ? `${only.count}/${only.limit}` : only.count);
  // Faces in a hand that is not one's own were seen going into it.
  const rivals = picture.kit.places[only.id.slice("zone:".length)].seat !== picture.scene.observer;
  const watched = laidOut && only.secret && rivals && !only.in_sight;
  const seen = watched && only.pieces.filter(({ kind }) => kind).length;
  const known =
    Boolean(seen) &&
    !picture.returns &&
    el("span", "known", `· ${seen === only.count ? "all" : seen} known`);
  const empty = area.zones.every((zone) => !zone.count && !canPick(picture, zone.id));
  return el(
    "section",
    { class: empty ? "area empty" : "area", "aria-label": area.label },
    el(
      "div",
      "zones",
      area.zones.map((zone) => drawZone(picture, area, zone)),
    ),
    el("h3", "caption", icon(area.icon), area.label, count, known),
  );
}

/**
 * @param {Picture} picture
 * @param {Area} area
 * @param {Zone} laid
 */
function drawZone(picture, area, laid) {
  const zone = laid.show === "pile" && !laid.ordered ? heaped(picture, laid) : laid;
  const name = [area.label, zone.index].filter(Boolean).join(" ");
  const wanted = zone.pieces.filter(({ id }) => canPick(picture, id) || isPicked(picture, id));
  const buried = wanted.some(({ kind }) => kind !== zone.pieces[0].kind);
  const piled = zone.show === "pile" && !buried;
  const layout = piled
    ? "pile"
    : zone.show === "piles" || zone.show === "dish"
      ? zone.show
      : "spread";
  const element = el(
    "div",
    { class: `zone of-${zone.shape}s ${layout}`, "data-place": zone.id },
    zone.count ? { pile, piles, dish, spread }[layout](picture, zone) : vacancy(area, zone),
    zone.totals?.map(({ label, goods }) =>
      el("div", "totals", el("span", "", label), drawBundle(picture.kit, goods)),
    ),
  );
  element.classList.toggle("meld", Boolean(zone.group));
  zoneShownBy.set(element, { name, zone });
  if (piled && zone.count) element.append(preview(picture, zone));
  if (canPick(picture, zone.id) || isPicked(picture, zone.id) || (piled && !wanted.length)) {
    const top =
      piled && !zone.bag && zone.pieces[0]?.kind
        ? `, ${pieceName(picture, zone.pieces[0])} on top`
        : "";
    asThing(picture, element, zone.id, `${name}, ${zone.count}${top}`);
  }
  return element;
}

/**
 * The rules give this pile no order, but people expect to see on top what was last put there.
 * @param {Picture} picture
 * @param {Zone} zone
 */
function heaped({ kit, events }, zone) {
  if (new Set(zone.pieces.map(({ kind }) => kind)).size < 2) return zone;
  for (const kind of arrivals(kit, events, zone.id.slice("zone:".length))) {
    const top = zone.pieces.find((piece) => piece.kind === kind);
    if (top) return { ...zone, pieces: [top, ...zone.pieces.filter((piece) => piece !== top)] };
  }
  return zone;
}

/**
 * @param {Area} area
 * @param {Zone} zone
 */
function vacancy(area, zone) {
  return el("div", "vacancy", icon(area.icon) ?? el("small", "", capital(zone.index ?? "")));
}

/**
 * @param {Picture} picture
 * @param {Zone} zone
 * @param {LaidPiece} piece
 * @param {boolean} [separate] whether it is a thing of its own, and not just the top of a pile
 */
function slot(picture, zone, piece, separate = true) {
  const drawn = drawPiece(picture, piece, zone.shape);
  const isThing = piece.kind !== null || piece.clues || zone.numbered;
  if (isThing) pieceShownBy.set(drawn, piece);
  if (separate && isThing && (!canPick(picture, zone.id) || canPick(picture, piece.id))) {
    asThing(picture, drawn, piece.id, pieceName(picture, piece));
  }
  return el("div", "slot", drawn);
}

/**
 * Picked pieces lie beside it, so that the next can be taken from the top. One that only waits
 * to be confirmed stays on top, or the piles after it would move under the finger.
 * @param {Picture} picture
 * @param {Zone} zone
 */
function pile(picture, zone) {
  const chosen = zone.pieces.filter(({ id }) => isPicked(picture, id));
  const held = picture.scene.ask?.move && chosen.length === 1 ? chosen[0] : undefined;
  const picked = held ? [] : chosen;
  const rest = zone.pieces.filter((piece) => !picked.includes(piece));
  const top = held ?? rest.find(({ id }) => canPick(picture, id)) ?? rest[0];
  const left = zone.count - picked.length;
  const isOpen = top && (top === held || zone.show === "piles" || canPick(picture, top.id));
  // What is in a bag may have been worked out, but none of it is on show.
  const shown = top && zone.bag && !isOpen ? { id: top.id, kind: null, back: top.back } : top;
  const heap = shown && slot(picture, zone, shown, isOpen);
  heap?.classList.add("heap");
  heap?.append(el("span", "count", left));
  const taken = picked.map((piece) => slot(picture, zone, piece));
  return el("div", "pieces", heap && vary(heap, { depth: Math.min(4, Math.log2(left)) }), taken);
}

/**
 * A counted pile for each kind.
 * @param {Picture} picture
 * @param {Zone} zone
 */
function piles(picture, zone) {
  /** @type {Map<string, LaidPiece[]>} */
  const twins = new Map();
  for (const piece of zone.pieces) {
    const key = JSON.stringify({ ...piece, id: null });
    twins.set(key, [...(twins.get(key) ?? []), piece]);
  }
  const heaps = [...twins.values()].map((pieces) =>
    pile(picture, { ...zone, pieces, count: pieces.length }),
  );
  return el("div", "heaps", heaps);
}

/**
 * Loose pieces on a round plate.
 * @param {Picture} picture
 * @param {Zone} zone
 */
function dish(picture, zone) {
  const slots = zone.pieces.map((piece) => slot(picture, zone, piece));
  const across = Math.max(2, Math.ceil(Math.sqrt(slots.length * (slots.length > 4 ? 2 : 1))));
  return vary(el("div", "loose", slots), { across });
}

/**
 * What comes next in a stack of tokens, or else which of its name it is.
 * @param {Picture} picture
 * @param {Zone} zone
 */
function preview({ kit }, zone) {
  const below = zone.ordered && zone.shape === "token" ? zone.pieces.slice(1) : [];
  const values = below.map(({ kind }) => (kind === null ? "" : kit.faces[kind].corner));
  if (below.length && values.every(Boolean)) {
    const shown = values.slice(0, MOST_PREVIEWED).join(" ");
    return el("small", "below", values.length > MOST_PREVIEWED ? `${shown}…` : shown);
  }
  const { kind, back } = zone.pieces[0];
  const obvious = back === zone.index || (kind ?? "").includes(zone.index ?? "");
  return el("small", "below", !obvious && capital(zone.index ?? ""));
}

/**
 * Pieces overlap to fit, and past what a finger could hit they go on to another line.
 * @param {Picture} picture
 * @param {Zone} zone
 */
function spread(picture, zone) {
  const faces = zone.pieces.filter(({ kind }) => kind !== null);
  const backs = zone.pieces.filter(({ kind }) => kind === null).slice(0, MOST_BACKS);
  const pieces = zone.numbered ? zone.pieces : [...faces, ...backs];
  const fingers = Math.max(6, Math.floor((Math.min(innerWidth, 1000) - 80) / FINGER));
  const room = { card: fingers, shaped: pieces.length }[zone.shape] ?? TOKENS_A_LINE;
  const apart = zone.numbered ? pieces.length : faces.length;
  const perLine = Math.ceil(pieces.length / Math.max(1, Math.ceil(apart / room)));
  const wordy =
    zone.shape === "card" &&
    faces.some(({ kind }) => kind !== null && isWordy(picture.kit.faces[kind]));
  const lines = [];
  for (let first = 0; first < pieces.length; first += perLine) {
    const line = pieces.slice(first, first + perLine);
    const slots = line.map((piece, n) => {
      const lean = (n - (line.length - 1) / 2) / Math.max(line.length / 2, 3);
      const element = vary(slot(picture, zone, piece), { lean });
      if (zone.numbered) element.append(el("small", "position", first + n + 1));
      return set(element, { "data-hidden": piece.kind === null && !zone.numbered });
    });
    const fanned = zone.show === "fan" && zone.shape === "card";
    const toRead = wordy || zone.numbered;
    lines.push(el("div", `pieces ${fanned ? "fan" : "row"}${toRead ? " to-read" : ""}`, slots));
  }
  const index = zone.index && el("small", "below", capital(zone.index));
  return [...lines, index];
}
