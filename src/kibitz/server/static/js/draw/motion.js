// Pieces have no identity from one scene to the next, so flights are worked out from the log.

/** @import { GameEvent, Kit } from "../common/types.js" */

import { all, el, vary } from "../common/dom.js";
import { isCell, routes } from "../common/happenings.js";

const FLIGHT = { duration: 420, easing: "cubic-bezier(.3,.1,.2,1)" };
const MOST_FLIGHTS = 40;
const STAGGER = 70;
const LONGEST_DELAY = 900;

/**
 * @typedef {{element: HTMLElement, kind: string | null, box: DOMRect, width: number}} Sighting
 * @typedef {{places: Map<string, {box: DOMRect, pieces: Sighting[]}>,
 *   values: Map<string | undefined, string | undefined>}} Snapshot
 */

export const isStill = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

/**
 * Where everything is.
 * @param {HTMLElement} root
 * @returns {Snapshot}
 */
export function snapshot(root) {
  const places = new Map();
  for (const place of all(root, "[data-place]")) {
    const box = place.getBoundingClientRect();
    if (!box.width) continue; // an empty container may be left out for room
    const pieces = all(place, ".piece:not(.beneath *)").map((element) => ({
      element,
      kind: element.dataset.kind ?? null,
      box: element.getBoundingClientRect(),
      width: element.offsetWidth,
    }));
    places.set(place.dataset.place, { box, pieces });
  }
  const values = all(root, "[data-value]").map(({ dataset }) => [dataset.value, dataset.is]);
  return { places, values: new Map(/** @type {[string, string][]} */ (values)) };
}

/**
 * Plays the change from an earlier snapshot to what is there now.
 * @param {HTMLElement} root
 * @param {Kit} kit
 * @param {Snapshot} before
 * @param {GameEvent[]} events
 */
export function animate(root, kit, before, events) {
  const after = snapshot(root);
  const flights = events
    .flatMap((event) => routes(kit, event))
    .flatMap(({ kinds, from, to }) => kinds.map((kind) => ({ kind, from, to })))
    .slice(-MOST_FLIGHTS);
  flights.forEach(({ kind, from, to }, n) => {
    const delay = n * Math.min(STAGGER, LONGEST_DELAY / flights.length);
    const [source, target] = [find(before, kit, from), find(after, kit, to)];
    const left = source && claim(source.pieces, kind);
    const arrived = target && claim(target.pieces, kind);
    const start = left?.box ?? source?.box;
    if (arrived?.element.closest(".pile .heap")) {
      leaveBeneath(arrived, find(before, kit, to)?.pieces.shift(), delay);
    }
    if (arrived) arrive(arrived, start, delay);
    else if (left) depart(left, target?.box, delay);
  });
  for (const [id, { pieces }] of after.places) {
    for (const piece of pieces) {
      const stayed = claim(before.places.get(id)?.pieces ?? [], piece.kind, true);
      if (stayed) arrive(piece, stayed.box, 0);
    }
  }
  for (const element of all(root, "[data-value]")) {
    if (before.values.get(element.dataset.value) === element.dataset.is) continue;
    element.animate({ scale: [1, 1.25, 1] }, { duration: 450, delay: 200 });
  }
}

/**
 * A container that is not drawn is stood in for by its owner.
 * @param {Snapshot} seen
 * @param {Kit} kit
 * @param {string} place
 */
function find({ places }, kit, place) {
  if (isCell(kit, place)) return places.get(`cell:${place}`);
  return places.get(`zone:${place}`) ?? places.get(`seat:${kit.places[place].seat}`);
}

/**
 * Takes a piece of this kind out of the list, or failing that one that is face down.
 * @param {Sighting[]} pieces
 * @param {string | null} kind
 * @param {boolean} [exactly]
 */
function claim(pieces, kind, exactly = false) {
  const kinds = pieces.map((piece) => piece.kind);
  let at = exactly ? kinds.indexOf(kind) : kinds.lastIndexOf(kind);
  if (at < 0 && !exactly) at = kinds.lastIndexOf(null);
  return at < 0 ? undefined : pieces.splice(at, 1)[0];
}

/** @type {(from: DOMRect, to: DOMRect) => [number, number]} */
const offset = (from, to) => [
  to.x + to.width / 2 - from.x - from.width / 2,
  to.y + to.height / 2 - from.y - from.height / 2,
];

/**
 * @param {Sighting} piece
 * @param {DOMRect | undefined} start
 * @param {number} delay
 */
function arrive({ element, box }, start, delay) {
  /** @type {KeyframeAnimationOptions} */
  const timing = { ...FLIGHT, delay, fill: "backwards" };
  if (!start) {
    element.animate({ scale: [1.5, 1], opacity: [0, 1] }, { ...timing, duration: 260 });
    return;
  }
  const [x, y] = offset(box, start);
  if (Math.hypot(x, y) < 1) return;
  const far = Math.hypot(x, y) > box.width;
  const travel = { translate: [`${x}px ${y}px`, "0 0"] };
  element.animate(far ? { ...travel, zIndex: [20, 20] } : travel, timing);
}

/**
 * A piece that ends out of sight flies there as the element that it was.
 * @param {Sighting} piece
 * @param {DOMRect | undefined} end
 * @param {number} delay
 */
function depart({ element, box, width }, end, delay) {
  element.classList.remove("can", "picked");
  element.removeAttribute("data-id");
  const ghost = el("div", { class: "ghost", inert: true }, element);
  vary(ghost, { x: `${box.x}px`, y: `${box.y}px`, size: `${width}px` });
  document.body.append(ghost);
  const [x, y] = end ? offset(box, end) : [0, 0];
  const frames = { translate: ["0 0", `${x}px ${y}px`], opacity: [1, 1, 1, 0], scale: [1, 0.75] };
  const flight = ghost.animate(frames, { ...FLIGHT, delay, fill: "both" });
  flight.onfinish = () => ghost.remove();
}

/**
 * A pile keeps its old top until the new one has landed.
 * @param {Sighting} top
 * @param {Sighting | undefined} old
 * @param {number} delay
 */
function leaveBeneath(top, old, delay) {
  if (!old) return;
  old.element.removeAttribute("data-id");
  const beneath = el("div", { class: "beneath", inert: true }, old.element);
  top.element.before(beneath);
  setTimeout(() => beneath.remove(), delay + FLIGHT.duration);
}
