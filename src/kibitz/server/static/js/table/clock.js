/** @import { Company, Timer } from "../common/types.js" */

import { fill, set } from "../common/dom.js";
import { emblem, nameOf } from "../common/people.js";

const HURRY = 10; // seconds
const PAUSED = "The timer waits until everybody has sat down, and while an undo is asked for";

let ticking = 0;

/**
 * Counts down this seat's time, or else that of whoever has the least.
 * @param {HTMLElement} element
 * @param {Company} company
 * @param {Timer | null} timer
 */
export function showClock(element, company, timer) {
  clearInterval(ticking);
  const timed = Object.entries(timer?.left ?? {}).sort((a, b) => a[1] - b[1]);
  const shown = timed.find(([seat]) => seat === company.me) ?? timed.at(0);
  element.hidden = !shown;
  if (!timer || !shown) return;
  const [[seat, left], since] = [shown, performance.now()];
  const tick = () => {
    const passed = timer.running ? (performance.now() - since) / 1000 : 0;
    const seconds = Math.ceil(Math.max(0, left - passed));
    const text = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
    fill(element, emblem(company, seat), timer.running ? text : "Paused");
    element.classList.toggle("hurry", timer.running && seat === company.me && seconds <= HURRY);
  };
  set(element, { title: timer.running ? `Time left for ${nameOf(company, seat)}` : PAUSED });
  tick();
  if (timer.running) ticking = setInterval(tick, 250);
}
