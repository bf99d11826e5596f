/** @import { GameEvent, Item, Picture } from "../common/types.js" */

import { aimedAt, all, el, fill, set, vary } from "../common/dom.js";
import { seatIndex } from "../common/people.js";
import { restoreViews } from "./board/viewport.js";
import { drawBoard, mainBoard } from "./board.js";
import { fit } from "./fit.js";
import { drawOffer } from "./goods.js";
import { withHalfMove } from "./half_move.js";
import { browse, inspect, stopInspecting } from "./inspector.js";
import { listenToKeys, setTabStops } from "./keyboard.js";
import { animate, isStill, snapshot } from "./motion.js";
import { isWordy } from "./piece.js";
import { drawSeat } from "./seat.js";
import { spotlight } from "./spotlight.js";
import { isPicked } from "./things.js";
import { drawValue } from "./value.js";
import { drawArea, zoneShownBy } from "./zone.js";

const LONG_PRESS = 400;
const NEAR_THE_END = 24; // pixels
const UNCROWDED = 6; // containers; with more, piles are drawn smaller
const WIDE = 1.25; // a board of this width to its height has nothing beside it
const ROOMY = 5; // rivals; with more, each gets a small box

/** The felt and all that lies on it. It is the same for players, observers and reviews. */
export class Tabletop {
  /** @type {Picture | undefined} */
  #picture;
  #content = el("div", "felt");
  #height = 0;
  /** Whether the table has scrolled away to show a choice, and is to come back. */
  #hasLeftOwnEnd = false;
  #pressing = 0;
  #held = false;
  #byFinger = false;
  /** The card that a finger last tapped. */
  #tapped = "";

  /**
   * @param {HTMLElement} room
   * @param {(id: string, mayBeReading: boolean) => void} [pick] told of each click on a thing
   *   while there is a question
   */
  constructor(room, pick) {
    this.room = fill(room, this.#content);
    this.pick = pick;
    listenToKeys(room);
    room.addEventListener("click", (event) => this.#clicked(event));
    room.addEventListener("pointerover", (event) => {
      if (event.pointerType === "mouse") this.#attend(aimedAt(event, "[data-id]"));
    });
    room.addEventListener("pointerleave", (event) => {
      if (event.pointerType === "mouse") this.#attend(null);
    });
    room.addEventListener("focusin", (event) => this.#attend(aimedAt(event, ":focus-visible")));
    room.addEventListener("pointerdown", (event) => this.#pressed(event));
    for (const ending of ["pointerup", "pointercancel"]) {
      room.addEventListener(ending, () => clearTimeout(this.#pressing));
    }
    room.addEventListener("contextmenu", (event) => this.#held && event.preventDefault());
    new ResizeObserver(() => {
      // A bar that grows must not cover the hand that is being chosen from.
      const top = room.scrollTop + Math.max(0, this.#height - room.clientHeight);
      this.#height = room.clientHeight;
      fit(room, this.#content, "shrink");
      room.scrollTop = top;
    }).observe(room);
    addEventListener("resize", () => {
      if (this.#picture) this.show(this.#picture);
      fit(room, this.#content, "afresh");
    });
  }

  /**
   * @param {Picture} picture
   * @param {GameEvent[]} [events] what has happened since the last picture
   */
  show(picture, events = []) {
    const before = this.#picture && events.length && !isStill() ? snapshot(this.room) : null;
    const focused = all(this.room, ":focus")[0]?.dataset.id;
    const { scrollTop, scrollHeight, clientHeight } = this.room;
    const isAtOwnEnd = !this.#picture || scrollHeight - scrollTop - clientHeight < NEAR_THE_END;
    this.#picture = picture;
    stopInspecting();
    this.#draw(picture);
    fit(this.room, this.#content, events.length ? "either" : "shrink");
    restoreViews(this.room);
    if (picture.me) queueMicrotask(() => this.#scrollForPlayer(isAtOwnEnd));
    setTabStops(this.room);
    if (focused) this.thing(focused)?.focus({ preventScroll: true });
    if (before) animate(this.room, picture.kit, before, events);
    spotlight(picture, events);
    // A tapped card that only waits to be confirmed is shown large, once the bar has its height.
    const tapped = isPicked(picture, this.#tapped) && this.thing(this.#tapped);
    if (tapped && picture.scene.ask?.move) queueMicrotask(() => inspect(picture, tapped));
  }

  /**
   * On a table too long for the screen, a player stays at their own end, unless all that they
   * can choose is out of sight. This is done once the bar has its height.
   * @param {boolean} isAtOwnEnd
   */
  #scrollForPlayer(isAtOwnEnd) {
    const { room } = this;
    const staysThere = isAtOwnEnd || this.#hasLeftOwnEnd;
    if (staysThere) room.scrollTo(0, room.scrollHeight);
    this.#hasLeftOwnEnd = false;
    const { top, bottom } = room.getBoundingClientRect();
    const choices = all(room, ".can:not(.picked)");
    const isInSight = choices.some((each) => {
      const box = each.getBoundingClientRect();
      return box.top + box.height / 2 > top && box.top + box.height / 2 < bottom;
    });
    const needsOne = !document.querySelector("#prompt [data-answer]");
    if (isInSight || !needsOne || !choices.length) return;
    this.#height = room.clientHeight; // so that the bar's new height does not scroll it away
    this.#hasLeftOwnEnd = staysThere;
    choices[0].scrollIntoView({ block: "nearest" });
  }

  /** @param {string} id */
  thing(id) {
    return all(this.room, `[data-id="${CSS.escape(id)}"]`).at(0);
  }

  /** @param {Picture} given */
  #draw(given) {
    const scene = withHalfMove(given.scene);
    const picture = { ...given, scene };
    // The others sit in the order of play, starting after the one whose chair this is.
    const chair = scene.observer ? seatIndex(scene.observer) : 0;
    const [near, ...far] = [...scene.seats.slice(chair), ...scene.seats.slice(0, chair)];
    const values = scene.values.flatMap((value) => drawValue(picture, value) ?? []);
    const areas = scene.rows.flat().filter((item) => "zones" in item).length + near.areas.length;
    const main = mainBoard(picture);
    const stage = scene.rows.find((row) =>
      row.some((item) => "board" in item && item.board === main),
    );
    const isBare = !near.areas.length;
    const isStaged = stage && !isBare && !near.areas.some((area) => "board" in area);
    /** @type {(row: Item[]) => HTMLElement} */
    const shelf = (row) =>
      el(
        "div",
        row === stage ? "shelf stage" : "shelf",
        row.map((item) => drawItem(picture, item)),
      );
    const middle = [
      scene.text !== null && drawText(scene.text),
      scene.offer && drawOffer(picture, scene.offer),
      ...scene.rows.filter((row) => !isStaged || row !== stage).map(shelf),
      values.length > 0 && el("div", "values", values),
    ];
    const plan = main === undefined ? undefined : picture.kit.boards[main];
    const isOnly = Object.keys(picture.kit.boards).length === 1;
    const isUpright = plan && isOnly && plan.width < WIDE * plan.height;
    const classes = [
      "felt",
      isBare && "bare-seats",
      isStaged && "staged",
      isStaged && isUpright && "upright-stage",
      far.length > 2 && "many-seats",
      far.length > ROOMY && "small-seats",
      areas > UNCROWDED && "crowded",
    ];
    fill(
      set(this.#content, { class: classes.filter(Boolean).join(" ") }),
      el(
        "div",
        "across",
        far.map((holdings) => drawSeat(picture, holdings)),
      ),
      isStaged && shelf(stage),
      el("div", "middle", middle),
      el("div", "here", drawSeat(picture, near)),
    );
  }

  /** @param {MouseEvent} event */
  #clicked(event) {
    const [thing, picture] = [aimedAt(event, "[data-id]"), this.#picture];
    if (this.#held) return;
    stopInspecting();
    if (!thing?.dataset.id || !picture) return;
    if (!thing.matches(".can, .picked")) {
      // Piles and the others' small cards are opened, since they cannot be read where they lie.
      const pile = zoneShownBy.get(thing.closest(".pile, .far .zone") ?? thing);
      if (pile && browse(picture, pile.name, pile.zone)) return;
      inspect(picture, thing);
    }
    const face = picture.kit.faces[thing.dataset.kind ?? ""];
    const mayBeReading = this.#byFinger && event.detail > 0 && Boolean(face) && isWordy(face);
    this.#tapped = mayBeReading ? thing.dataset.id : "";
    if (picture.scene.ask) this.pick?.(thing.dataset.id, mayBeReading);
  }

  /**
   * A finger has no hover, so it holds a piece to read it.
   * @param {PointerEvent} event
   */
  #pressed(event) {
    const thing = aimedAt(event, "[data-id]");
    this.#held = false;
    this.#byFinger = event.pointerType !== "mouse";
    if (thing) this.#pointOut(thing);
    if (event.pointerType === "mouse" || !thing) return;
    this.#pressing = setTimeout(() => {
      this.#held = Boolean(this.#picture && inspect(this.#picture, thing));
    }, LONG_PRESS);
  }

  /**
   * Marks the cells that a card names.
   * @param {HTMLElement | null} thing
   */
  #pointOut(thing) {
    const named = this.#picture?.kit.faces[thing?.dataset.kind ?? ""]?.cells ?? [];
    for (const cell of all(this.room, ".cell.named")) cell.classList.remove("named");
    for (const id of named) this.thing(`cell:${id}`)?.classList.add("named");
  }

  /** @param {HTMLElement | null} thing */
  #attend(thing) {
    const group = thing?.dataset.group;
    for (const each of all(this.room, "[data-group]")) {
      each.classList.toggle("along", each.dataset.group === group);
    }
    this.#pointOut(thing);
    if (thing && this.#picture) inspect(this.#picture, thing);
    else stopInspecting();
  }
}

/**
 * @param {Picture} picture
 * @param {Item} item
 */
function drawItem(picture, item) {
  if ("zones" in item) return drawArea(picture, item);
  if ("board" in item) return drawBoard(picture, item);
  return el(
    "div",
    "plaques",
    item.values.map((value) => drawValue(picture, value)),
  );
}

/**
 * The table as a game written in Python draws it.
 * @param {string} text
 */
function drawText(text) {
  const letters = Math.max(1, ...text.split("\n").map((line) => line.length));
  return vary(el("pre", "rendered", text), { letters });
}
