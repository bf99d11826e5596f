// The bar under the table: what is wanted now, and the answers that have no thing to click.

/** @import { Ask, Button, Company, Frame, GameEvent, Kit } from "../common/types.js" */

import { button, el } from "../common/dom.js";
import { worded } from "../common/happenings.js";
import { icon } from "../common/icons.js";
import { listed, nameOf, namesOf, outcome } from "../common/people.js";
import { withNames } from "../common/story.js";
import { drawToken } from "../draw/goods.js";
import { rematchButton } from "./dialogs.js";
import { drawSwitch } from "./forced_pass.js";
import { moveInWords } from "./last_moves.js";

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
 * @param {GameEvent[]} events
 * @returns {{state: string, parts: HTMLElement[]}}
 */
export function drawPrompt(company, frame, on, events) {
  const { ask } = frame.scene;
  if (frame.status !== "playing") return { state: "over", parts: ending(company, frame, on) };
  if (ask) {
    const title = ask.title || reason(company, frame, events) || "Your turn";
    return { state: "asked", parts: question(company, ask, on, title) };
  }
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
 * Who is asking, and by what move or offer.
 * @param {Company} company
 * @param {Frame} frame
 * @param {GameEvent[]} events
 */
function reason(company, { scene: { ask, offer } }, events) {
  /** @type {(seat: string) => string} */
  const who = (seat) => (seat === company.me ? "You" : nameOf(company, seat));
  if (offer && offer.seat !== company.me) {
    const [gives, wants] = [offer.gives, offer.wants].map((amounts) =>
      listed(amounts.map(({ good, count }) => `${count} ${company.kit.goods[good].label}`)),
    );
    return `${who(offer.seat)} offers ${gives} for ${wants}`;
  }
  if (!ask?.cause) return "";
  const event = events[ask.cause.number];
  return event ? `${who(ask.cause.seat)}: ${moveInWords(company, event)}` : "";
}

/**
 * @param {Company} company
 * @param {Ask} ask
 * @param {Controls} on
 * @param {string} title
 */
function question(company, ask, on, title) {
  const groups = [...new Set(ask.buttons.map(({ group }) => group))];
  const answers = groups.flatMap(
    /** @returns {HTMLElement[]} */ (group) => {
      const members = ask.buttons.filter((each) => each.group === group);
      const drawn = members.map((each) => answer(company, each, on));
      if (members.length > 1 && members.every(({ number }) => number)) {
        drawn.at(-1)?.classList.add("most");
      }
      if (!group && !members.every(({ number }) => number)) return drawn;
      const attributes = { class: "group", role: "group", "aria-label": group ?? ask.prompt };
      return [el("div", attributes, group && el("span", "", group), el("div", "", drawn))];
    },
  );
  const ways = [
    ask.picks.length > 1 &&
      button({ class: "quiet", id: "back" }, on.back, icon("back"), el("span", "", "Back")),
    ask.picks.length > 0 &&
      button({ class: "quiet", id: "cancel" }, on.cancel, icon("close"), el("span", "", "Cancel")),
  ];
  const facts = (ask.facts ?? []).map(({ label, value }) =>
    el("span", "fact", `${label} `, el("b", "", value)),
  );
  const hints = (ask.hints ?? []).map(({ label, text }) =>
    el("p", "why", !title.endsWith(label) && el("b", "", `${label}: `), text),
  );
  const said = message(worded(company, title), worded(company, ask.prompt));
  said.firstElementChild?.after(" ", ...facts.flatMap((fact) => [fact, " "]));
  said.append(...hints);
  return [
    said,
    ...(ask.basket ? [basket(company.kit, ask.basket, on)] : []),
    el("div", "answers", ways, ask.forced && drawSwitch(), answers),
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
 * @param {Company} company
 * @param {Button} each
 * @param {Controls} on
 */
function answer(company, each, on) {
  const attributes = {
    class: each.confirms ? "primary" : each.number && !each.amounts ? "number" : "",
    "data-answer": each.id,
    title: each.text,
  };
  const symbol = icon(each.rolls ? "die" : (each.icon ?? (each.confirms ? "check" : "")));
  const face = each.good
    ? [drawToken(company.kit, each.good), el("span", "name", each.label)]
    : [symbol, el("span", "", worded(company, each.label), changes(each))];
  return button(attributes, () => on.press(each), face);
}

/** @param {Button} each */
function changes({ amounts }) {
  const said = amounts?.map(
    ({ label, change }) => `${label}\u00a0${change > 0 ? "+" : "−"}${Math.abs(change)}`,
  );
  return said && el("small", "changes", said.join(", "));
}

/**
 * @param {Company} company
 * @param {Frame} frame
 * @param {Controls} on
 */
function ending(company, frame, on) {
  const { view, record, review, move_count: moves } = frame;
  const title = view.over ? outcome(company, view) : "This table is closed";
  const gone = frame.seats.filter(({ resigned }) => resigned).map(({ seat }) => seat);
  const count = `${moves} ${moves === 1 ? "move" : "moves"}`;
  const length = gone.length
    ? `${namesOf(company, gone)} resigned after ${count}`
    : `After ${count}`;
  const links = [
    record &&
      el("a", { class: "button", href: record, download: "" }, icon("download"), "Download"),
    review && el("a", { class: "button primary", href: review }, icon("chart"), "Review"),
    rematchButton(frame, on.rematch),
  ];
  return [
    message(title, frame.result?.reason ? withNames(company, frame.result.reason) : length),
    el("div", "answers", links),
  ];
}
