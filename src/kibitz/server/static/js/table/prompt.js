// The bar under the table: what is wanted now, and the answers that have no thing to click.

/** @import { Ask, Button, Company, Frame, Kit } from "../common/types.js" */

import { button, el } from "../common/dom.js";
import { worded } from "../common/happenings.js";
import { icon } from "../common/icons.js";
import { nameOf, namesOf, outcome } from "../common/people.js";
import { drawToken } from "../draw/goods.js";
import { rematchButton } from "./dialogs.js";

const MOST_NAMED = 4; // of those who are waited for

/**
 * @typedef {{press: (button: Button) => void, back: () => void, cancel: () => void,
 *   putBack: (pick: number, end: number) => void, unseal: () => void,
 *   rematch: () => void}} Controls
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
  if (frame.status !== "playing") return { state: "over", parts: ending(company, frame, on) };
  if (ask) return { state: "asked", parts: question(company, ask, on) };
  const count = frame.waiting.length;
  const who = count > MOST_NAMED ? `${count} players` : namesOf(company, frame.waiting);
  const others = count ? `Waiting for ${who}` : "Waiting";
  if (frame.sealed === null) {
    const last = frame.waiting.length > 1 ? "They choose at the same time, in secret" : "";
    return { state: "waiting", parts: [message(others, last)] };
  }
  const change = button("", on.unseal, icon("undo"), "Change");
  const sealed = message(others, `Your sealed choice: ${worded(company, frame.sealed)}`);
  return { state: "waiting", parts: [sealed, el("div", "answers", change)] };
}

/**
 * @param {Company} company
 * @param {Ask} ask
 * @param {Controls} on
 */
function question(company, ask, on) {
  const groups = [...new Set(ask.buttons.map(({ group }) => group))];
  const answers = groups.flatMap(
    /** @returns {HTMLElement[]} */ (group) => {
      const members = ask.buttons.filter((each) => each.group === group);
      const drawn = members.map((each) => answer(company.kit, each, on));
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
  const { cause } = ask;
  const who = cause && (cause.seat === company.me ? "You" : nameOf(company, cause.seat));
  const title = ask.title || (cause ? `${who}: ${worded(company, cause.move)}` : "Your turn");
  return [
    message(title, ask.prompt),
    ...(ask.basket ? [basket(company.kit, ask.basket, on)] : []),
    el("div", "answers", ways, answers),
  ];
}

/**
 * The goods picked so far. Putting one back also drops the choices that came after its own.
 * @param {Kit} kit
 * @param {NonNullable<Ask["basket"]>} choices
 * @param {Controls} on
 */
function basket(kit, choices, on) {
  const parts = choices.map(({ label, goods }) =>
    el(
      "span",
      "",
      el("small", "", label),
      goods.map(({ good, pick }) =>
        button(
          { class: "quiet", "aria-label": `Put back ${kit.goods[good].label}` },
          () => on.putBack(pick, goods[goods.length - 1].pick),
          drawToken(kit, good),
        ),
      ),
    ),
  );
  return el("div", "basket", parts);
}

/**
 * @param {Kit} kit
 * @param {Button} each
 * @param {Controls} on
 */
function answer(kit, each, on) {
  const attributes = {
    class: each.confirms ? "primary" : each.number ? "number" : "",
    "data-answer": each.id,
    title: each.text,
  };
  const symbol = icon(each.rolls ? "die" : (each.icon ?? (each.confirms ? "check" : "")));
  const face = each.good
    ? [drawToken(kit, each.good), el("span", "name", each.label)]
    : [symbol, each.label];
  return button(attributes, () => on.press(each), face);
}

/**
 * @param {Company} company
 * @param {Frame} frame
 * @param {Controls} on
 */
function ending(company, frame, on) {
  const { view, record, review, move_count: moves } = frame;
  const title = view.over ? outcome(company, view) : "This table is closed";
  const links = [
    record &&
      el("a", { class: "button", href: record, download: "" }, icon("download"), "Download"),
    review && el("a", { class: "button primary", href: review }, icon("chart"), "Review"),
    rematchButton(frame, on.rematch),
  ];
  return [
    message(title, `After ${moves} ${moves === 1 ? "move" : "moves"}`),
    el("div", "answers", links),
  ];
}
