// A pass that is the only move plays itself after a moment, unless the player turns that off.

/** @import { Frame } from "../common/types.js" */

import { el } from "../common/dom.js";

const PAUSE = 1500; // ms, to see what the rival did

let timer = 0;
/** @type {number | undefined} */
let turn;
let before = -1; // how many moves the table had at the last request
let pass = () => {};
let isOn = true;
try {
  isOn = localStorage.getItem("passes") !== "no";
} catch {} // storage may be switched off

/**
 * @param {Frame} frame
 * @param {(move: string) => void} play
 */
export function passSoon({ request, scene, move_count: moves, undo }, play) {
  if (request?.turn === turn && !undo.proposal) return;
  clearTimeout(timer);
  // After an undo the player has asked to be here, and may want to go further back.
  const move = moves >= before && !undo.proposal && scene.ask?.forced;
  [turn, before] = [request?.turn, moves];
  pass = () => move && isOn && play(move);
  if (move) wait();
}

/** Somebody who is reading a dialog has not yet seen the table. */
function wait() {
  timer = setTimeout(() => (document.querySelector("dialog[open]") ? wait() : pass()), PAUSE);
}

export function drawSwitch() {
  const box = el("input", { type: "checkbox", id: "passes", checked: isOn });
  box.addEventListener("change", () => {
    isOn = box.checked;
    try {
      localStorage.setItem("passes", isOn ? "yes" : "no");
    } catch {}
    pass();
  });
  return el("label", "switch", box, "Play this for me");
}
