import { el } from "./dom.js";

const USUAL = [15, 30, 60, 120, 300, 600]; // seconds

/** @type {(seconds: number) => string} */
export const duration = (seconds) => (seconds % 60 ? `${seconds} s` : `${seconds / 60} min`);

/**
 * A menu of the time for a move. Its value is in seconds, or "" for no limit.
 * @param {number | null} chosen
 */
export function timerChoice(chosen) {
  const times = [...new Set([...USUAL, chosen ?? USUAL[0]])].sort((a, b) => a - b);
  const options = times.map((n) => el("option", { value: n, selected: n === chosen }, duration(n)));
  return el("select", { name: "timer" }, el("option", { value: "" }, "No limit"), options);
}
