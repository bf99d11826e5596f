// The bar under the table: what is wanted now, and the answers that have no thing to click.

/** @import { Ask, Button, Company, Frame } from "../common/types.js" */

import { button, el } from "../common/dom.js";
import { worded } from "../common/happenings.js";
import { icon } from "../common/icons.js";
import { namesOf, outcome } from "../common/people.js";

/**
 * @typedef {{press: (button: Button) => void, back: () => void, cancel: () => void,
 *   unseal: () => void}} Controls
 */

/** @type {(title: string, text?: string) => HTMLElement} */
const message = (title, text) =>
  el("div", "message", el("strong", "", title), text && el("span", "", text));

/**
 * @param {Company} company
 * @param {Frame} frame
 * @param {Controls} on
 * @returns {{state: string, parts: HTMLElement[]}}
 */
export function drawPrompt(company, frame, on) {
  const { ask } = frame.scene;
  if (frame.status !== "playing") return { state: "over", parts: ending(company, frame) };
  if (ask) return { state: "asked", parts: question(ask, on) };
  const others = frame.waiting.length
    ? `Waiting for ${namesOf(company, frame.waiting)}`
    : "Waiting";
  if (frame.sealed === null) {
    const last = frame.waiting.length > 1 ? "They choose at the same time, in secret" : "";
    return { state: "waiting", parts: [message(others, last)] };
  }
  const change = button("", on.unseal, icon("undo"), "Change");
  const sealed = message(others, `Your sealed choice: ${worded(company, frame.sealed)}`);
  return { state: "waiting", parts: [sealed, el("div", "answers", change)] };
}

/**
 * @param {Ask} ask
 * @param {Controls} on
 */
function question(ask, on) {
  const groups = [...new Set(ask.buttons.map(({ group }) => group))];
  const answers = groups.flatMap(
    /** @returns {HTMLElement[]} */ (group) => {
      const members = ask.buttons.filter((each) => each.group === group);
      const drawn = members.map((each) => answer(each, on));
      if (!group && !members.every(({ number }) => number)) return drawn;
      const attributes = { class: "group", role: "group", "aria-label": group ?? ask.prompt };
      return [el("div", attributes, group && el("span", "", group), el("div", "", drawn))];
    },
  );
  const ways = [
    ask.picks.length > 1 && button({ class: "quiet", id: "back" }, on.back, icon("back"), "Back"),
    ask.picks.length > 0 &&
      button({ class: "quiet", id: "cancel" }, on.cancel, icon("close"), "Cancel"),
  ];
  return [message(ask.title || "Your turn", ask.prompt), el("div", "answers", ways, answers)];
}

/**
 * @param {Button} each
 * @param {Controls} on
 */
function answer(each, on) {
  const attributes = {
    class: each.confirms ? "primary" : each.number ? "number" : "",
    "data-answer": each.id,
    title: each.text,
  };
  const symbol = icon(each.rolls ? "die" : (each.icon ?? (each.confirms ? "check" : "")));
  return button(attributes, () => on.press(each), symbol, each.label);
}

/**
 * @param {Company} company
 * @param {Frame} frame
 */
function ending(company, { view, record, review, move_count: moves }) {
  const title = view.over ? outcome(company, view) : "This table is closed";
  const links = [
    record &&
      el("a", { class: "button", href: record, download: "" }, icon("download"), "Download"),
    review && el("a", { class: "button primary", href: review }, icon("chart"), "Review"),
  ];
  return [
    message(title, `After ${moves} ${moves === 1 ? "move" : "moves"}`),
    el("div", "answers", links),
  ];
}
