// Tab goes from one group of things to the next, and the arrow keys go by what lies where.

import { aimedAt, all } from "../common/dom.js";

/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @param {HTMLElement} root */
export function listenToKeys(root) {
  root.addEventListener("keydown", (event) => {
    const thing = aimedAt(event, "[data-id]");
    if (!thing || event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === "Enter" || event.key === " ") thing.click();
    else if (event.key in ARROWS) neighbour(root, thing, ARROWS[event.key])?.focus();
    else return;
    event.preventDefault();
  });
}

/**
 * Gives a tab stop to each group that has something to choose.
 * @param {HTMLElement} root
 */
export function setTabStops(root) {
  const choices = all(root, ".can");
  const groups = new Set();
  for (const thing of choices.length ? choices : all(root, "[data-id]").slice(0, 1)) {
    const group = thing.closest(".area, .board, .seat");
    if (!groups.has(group)) thing.tabIndex = 0;
    groups.add(group);
  }
}

/**
 * @param {HTMLElement} root
 * @param {HTMLElement} from
 * @param {[number, number]} direction
 */
function neighbour(root, from, [right, down]) {
  /** @type {(element: HTMLElement) => [number, number]} */
  const centre = (element) => {
    const box = element.getBoundingClientRect();
    return [box.x + box.width / 2, box.y + box.height / 2];
  };
  const [x, y] = centre(from);
  const ahead = all(root, "[data-id]").flatMap((thing) => {
    const [dx, dy] = [centre(thing)[0] - x, centre(thing)[1] - y];
    const [along, across] = [dx * right + dy * down, Math.abs(dx * down + dy * right)];
    // Cards in a fan differ a little in height, which is not "above" or "below".
    const least = down ? from.offsetHeight / 3 : 2;
    return along > least ? [{ thing, cost: along + 2.5 * across }] : [];
  });
  return ahead.sort((a, b) => a.cost - b.cost)[0]?.thing;
}
