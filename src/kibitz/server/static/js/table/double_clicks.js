// A click can change what lies under the pointer, so the second of a double click is dropped.

import { aimedAt } from "../common/dom.js";

const QUICK = 350; // ms
const NEAR = 24; // px
const COUNTED = /^(good|pick):/; // clicked once for each that is wanted

/** @param {() => number | undefined} turn names the question that is on screen */
export function ignoreDoubleClicks(turn) {
  let last = { time: -Infinity, x: 0, y: 0, id: "", turn: turn() };

  /** @param {MouseEvent} event */
  function clicked(event) {
    const target = aimedAt(event, "#room [data-id], #prompt :is(button, a)");
    if (!target || !event.detail) return; // a key's click has no place
    const id = target.dataset.id ?? target.dataset.answer ?? target.id;
    const now = { time: event.timeStamp, x: event.clientX, y: event.clientY, id, turn: turn() };
    // A mouse counts its clicks by the system's own setting. Taps are not always counted.
    const byMouse = event instanceof PointerEvent && event.pointerType === "mouse";
    const isQuick = now.time - last.time < QUICK || (byMouse && event.detail % 2 === 0);
    const isSecond = isQuick && Math.hypot(now.x - last.x, now.y - last.y) < NEAR;
    const isSameQuestion = now.turn === last.turn;
    const repeats = COUNTED.test(id) || target.closest(".laying-controls :not([data-answer])");
    // Small cells lie close together, and a second click on one may turn what is laid there.
    const isOnCells = id.startsWith("cell:") && last.id.startsWith("cell:");
    const isMeant = (repeats && id === last.id) || (isOnCells && id !== last.id) || isLaying(id);
    if (isSecond && !(isSameQuestion && isMeant)) {
      event.stopImmediatePropagation();
      event.preventDefault();
    } else last = now;
  }

  addEventListener("click", clicked, { capture: true });
  // A key that is held down would go on to press whatever is focused next.
  addEventListener(
    "keydown",
    (event) => {
      const presses = event.key === "Enter" || event.key === " ";
      if (!(event.repeat && presses && aimedAt(event, "#room, #prompt"))) return;
      event.stopImmediatePropagation();
      event.preventDefault();
    },
    { capture: true },
  );
}

/** @type {(id: string) => boolean} */
const isLaying = (id) => id.startsWith("cell:") && !!document.querySelector(".laying-controls");
