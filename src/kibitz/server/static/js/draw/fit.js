// Everything on the table is sized by --unit, the width of a card.

import { all, vary } from "../common/dom.js";

const SMALLEST = 50; // below this, the table scrolls instead
const AMPLE = 84; // pieces grow past this only if they need not overlap more to do so
const LARGEST = 132;
const SHORT_ROW = 3;
const WORTH_GROWING = 1.12; // so that the cards do not change size at every move

/**
 * Makes the pieces as large as the room allows.
 * @param {HTMLElement} room
 * @param {HTMLElement} content
 * @param {"afresh" | "either" | "shrink"} way nothing grows under the hand in the middle of a move
 */
export function fit(room, content, way) {
  if (!content.childElementCount) return;
  vary(room, { lacking: "0px" });
  fitUnit(room, content, way);
  // With the cards at their smallest, a large board gives up the height that is still lacking.
  vary(room, { lacking: `${Math.max(0, content.offsetHeight - room.clientHeight)}px` });
}

/**
 * @param {HTMLElement} room
 * @param {HTMLElement} content
 * @param {"afresh" | "either" | "shrink"} way
 */
function fitUnit(room, content, way) {
  const largest = Math.max(SMALLEST, Math.min(LARGEST, room.clientWidth / 4.2));
  /** @type {(unit: number) => boolean} */
  const fits = (unit) => {
    vary(room, { unit: `${unit}px` });
    if (content.offsetHeight > room.clientHeight) return false;
    if (all(content, ".shelf:not(.staged *)").some(isBroken)) return false;
    return unit <= AMPLE || !all(content, ".slot:first-child:not(:last-child)").some(isSqueezed);
  };
  const now = parseFloat(room.style.getPropertyValue("--unit"));
  let [low, high] = [SMALLEST, largest];
  if (now && way !== "afresh") {
    if (!fits(now)) high = now;
    else if (way === "shrink" || now * WORTH_GROWING > largest) return;
    else if (content.offsetHeight * WORTH_GROWING > room.clientHeight) return;
    else low = now;
  }
  if (fits(high)) return;
  while (high - low > 2) {
    const middle = Math.round((low + high) / 2);
    if (fits(middle)) low = middle;
    else high = middle;
  }
  vary(room, { unit: `${low}px` });
}

/**
 * Whether a short row, such as a market between two piles, has gone on to a second line.
 * @param {HTMLElement} shelf
 */
function isBroken({ children, firstElementChild: first, lastElementChild: last }) {
  if (!first || !last || children.length > SHORT_ROW) return false;
  if ([...children].some((child) => child.querySelector(".heaps"))) return false;
  return last.getBoundingClientRect().top >= first.getBoundingClientRect().bottom;
}

/** @param {HTMLElement} slot */
function isSqueezed(slot) {
  const step = Number(getComputedStyle(slot).getPropertyValue("--step"));
  return slot.offsetWidth < 0.85 * step * (slot.firstElementChild?.clientWidth ?? 0);
}
