/** @import { Aside, Company, GameEvent, Note, Sentence } from "../common/types.js" */

import { all, button, el, set } from "../common/dom.js";
import { worded } from "../common/happenings.js";
import { icon } from "../common/icons.js";
import { emblem, nameOf } from "../common/people.js";
import { showRound, withNames } from "../common/story.js";
import { drawDie } from "../draw/dice.js";

const FACTS_SHOWN = 6; // of a move; the file's own words and the dice are always shown
const AT_A_TIME = 80; // entries; a long game's earlier ones are drawn as they are scrolled to

/** The moves so far, each with what came of it and the notes pinned to it. */
export class Log {
  /** @type {GameEvent[]} */
  events = [];
  #names = "";
  /** @type {Note[]} */
  #notes = [];
  /** @type {Aside[]} */
  #asides = [];
  /** @type {Company | undefined} */
  #company;
  /** The earliest event that is drawn. */
  #first = 0;
  /** Whether it stays at the latest move, as it does until it is scrolled back. */
  #following = true;

  /**
   * @param {HTMLElement} list
   * @param {{pin?: (number: number) => void, visit?: (number: number) => void}} on
   */
  constructor(list, on) {
    this.list = list;
    this.on = on;
    let top = 0;
    list.addEventListener("scroll", () => {
      const atEnd = list.scrollHeight - list.scrollTop - list.clientHeight < 40;
      if (atEnd || list.scrollTop < top) this.#following = atEnd && !on.visit;
      if (this.#first && !this.#following && list.scrollTop < 40) this.#showEarlier();
      top = list.scrollTop;
    });
    new ResizeObserver(() => this.#follow()).observe(list);
  }

  /**
   * Drops the events from one index on, and adds these.
   * @param {Company} company
   * @param {number} from
   * @param {GameEvent[]} items
   * @param {Note[]} notes
   * @param {Aside[]} [asides] what has happened between moves, such as a resignation
   */
  update(company, from, items, notes, asides = []) {
    const names = JSON.stringify(company.seats.map(({ name }) => name));
    const renamed = names !== this.#names;
    const same = from === this.events.length && !items.length && !renamed;
    if (same && JSON.stringify([notes, asides]) === JSON.stringify([this.#notes, this.#asides]))
      return;
    this.#asides = asides;
    this.events.splice(from, Infinity, ...items);
    [this.#company, this.#names, this.#notes] = [company, names, notes];
    if (renamed || from <= this.#first) {
      this.#first = this.on.visit ? 0 : Math.max(0, this.events.length - AT_A_TIME);
    }
    this.#draw(renamed ? this.#first : Math.max(from, this.#first));
    this.#follow();
  }

  /** @param {number} from the first event whose entry is out of date */
  #draw(from) {
    const [list, company] = [this.list, this.#company];
    if (!company) return;
    while (list.children.length > from - this.#first) list.lastElementChild?.remove();
    for (const event of this.events.slice(from)) list.append(this.#entry(company, event));
    for (const note of all(list, ".note, .aside")) note.remove();
    for (const { number, text } of this.#asides) {
      list.children[number - this.#first]?.append(el("p", "aside", withNames(company, text)));
    }
    for (const { number, seat, text, undone, author: former } of this.#notes) {
      const author = seat === "observer" ? "Observer" : (former ?? nameOf(company, seat));
      const about = undone && `, on “${worded(company, undone)}”, which was taken back`;
      const entry = list.children[Math.min(number, this.events.length - 1) - this.#first];
      entry?.append(el("p", "note", el("b", "", author, about), text));
    }
  }

  #showEarlier() {
    const below = this.list.scrollHeight - this.list.scrollTop;
    this.#first = Math.max(0, this.#first - AT_A_TIME);
    this.#draw(this.#first);
    this.list.scrollTop = this.list.scrollHeight - below;
  }

  #follow() {
    if (this.#following) this.list.scrollTop = this.list.scrollHeight;
  }

  /** @param {number} number of the move that is on the table */
  mark(number) {
    this.#following = false;
    for (const each of all(this.list, "[aria-current]")) set(each, { "aria-current": null });
    const entry = /** @type {HTMLElement} */ (this.list.children[number]);
    set(entry, { "aria-current": "step" });
    this.list.scrollTop = entry.offsetTop - this.list.clientHeight / 2;
  }

  /**
   * @param {Company} company
   * @param {GameEvent} event
   */
  #entry(company, event) {
    const { number, seat, move, story } = event;
    const { pin, visit } = this.on;
    const said = seat
      ? [el("b", "", nameOf(company, seat)), ": ", worded(company, event.said)]
      : [el("b", "", "Set-up")];
    const label = seat ? `Note on move ${number}` : "Note on the set-up";
    return el(
      "li",
      {},
      el(
        "div",
        { class: "move", title: move },
        el("small", "number", seat && number),
        seat && emblem(company, seat),
        visit ? button("said", () => visit(number), said) : el("span", "said", said),
        pin &&
          button(
            { class: "quiet pin", "aria-label": label, tabindex: -1 },
            () => pin(number),
            icon("pen"),
          ),
      ),
      drawStory(company, story, !seat),
    );
  }
}

/**
 * A move's sentences, split where a round or the game ends.
 * @param {Company} company
 * @param {Sentence[]} story
 * @param {boolean} isSetUp
 * @returns {HTMLElement[]}
 */
function drawStory(company, story, isSetUp) {
  const at = story.findIndex(({ sort }) => sort === "round" || sort === "end");
  if (at < 0) return [folded(company, story, isSetUp)];
  const last = story[at];
  const divider = last.result
    ? button("round", () => showRound(company, last), last.text)
    : el("p", last.sort, withNames(company, last.text));
  const [before, after] = [story.slice(0, at), story.slice(at + 1)];
  return [folded(company, before, isSetUp), divider, ...drawStory(company, after, isSetUp)];
}

/**
 * The sentences that matter most, with the rest behind a click.
 * @param {Company} company
 * @param {Sentence[]} story
 * @param {boolean} isSetUp
 */
function folded(company, story, isSetUp) {
  const facts = story.filter(({ sort }) => sort === "fact");
  const spare = facts.length > FACTS_SHOWN + 1 ? facts.slice(FACTS_SHOWN) : [];
  const rest = story.filter((each) => each.sort === "detail" || spare.includes(each));
  /** @type {(sentence: Sentence) => HTMLElement} */
  const draw = ({ text, sort, faces }) =>
    el("p", sort, withNames(company, text), (faces ?? []).map(drawDie));
  const summary = el("summary", "", isSetUp ? "Details" : `${rest.length} more`);
  const more = rest.length > 0 && el("details", {}, summary, rest.map(draw));
  return el("div", "happened", story.filter((each) => !rest.includes(each)).map(draw), more);
}
