// The piece in hand: it is shown where it would go, and is turned there before it is put down.

/** @import { Company, LayingOptions } from "../common/types.js" */

import { aimedAt, all, button, el } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { drawPiece } from "../draw/piece.js";

/** @typedef {LayingOptions["places"][number]} Place */

export class Laying {
  /** @type {LayingOptions | undefined} */
  #options;
  /** @type {Company | undefined} */
  #company;
  /** @type {Place | undefined} */
  #place;
  #way = 0;
  #aim = ""; // the id of the cell that was last pointed at
  #isPinned = false; // by a tap, so that it no longer follows the pointer
  #byFinger = false;

  /**
   * @param {HTMLElement} room
   * @param {HTMLElement} bar
   * @param {(picks: string[]) => void} pick
   */
  constructor(room, bar, pick) {
    this.room = room;
    this.bar = bar;
    this.pick = pick;
    room.addEventListener("pointerdown", ({ pointerType }) => {
      this.#byFinger = pointerType !== "mouse";
    });
    room.addEventListener("pointerover", (event) => {
      if (event.pointerType === "mouse") this.#follow(aimedAt(event, ".cell[data-id]"));
    });
    room.addEventListener("focusin", (event) => this.#follow(aimedAt(event, ":focus-visible")));
    room.addEventListener("contextmenu", (event) => {
      if (!this.#options || !aimedAt(event, ".board.laying") || this.#byFinger) return;
      event.preventDefault();
      this.#turn();
    });
    addEventListener("keydown", (event) => this.#pressed(event));
    addEventListener("resize", () => this.#draw());
  }

  /**
   * Call this whenever the table or the bar has been drawn.
   * @param {Company} company
   * @param {LayingOptions} [options]
   */
  update(company, options) {
    if (JSON.stringify(options) !== JSON.stringify(this.#options)) {
      [this.#options, this.#place] = [options, undefined];
      [this.#aim, this.#isPinned, this.#way] = ["", false, options?.ways[0].way ?? 0];
      if (this.#isShape())
        queueMicrotask(() => this.#board()?.scrollIntoView({ block: "nearest" }));
    }
    this.#company = company;
    this.#draw();
  }

  /**
   * Says whether a click was for the piece in hand.
   * @param {string} id
   */
  takes(id) {
    if (!this.#isTarget(id)) return false;
    const wasThere = this.#isPinned && this.#place?.cells.includes(id);
    if (wasThere) this.#turn();
    else this.#aimAt(id);
    // A mouse has shown the place already. A tile that fits several ways is still to be turned.
    const isPlain = this.#isShape() || this.#choices().length === 1;
    if (!this.#byFinger && !wasThere && isPlain) this.#putDown();
    else this.#isPinned = true;
    this.#draw();
    return true;
  }

  #isShape() {
    return (this.#options?.places[0].cells.length ?? 0) > 1;
  }

  /** @param {string} id */
  #cell(id) {
    return all(this.room, `.cell[data-id="${CSS.escape(id)}"]`).at(0);
  }

  #board() {
    const first = this.#options?.places[0].cells[0];
    return first === undefined ? undefined : this.#cell(first)?.closest(".board");
  }

  /**
   * A shape slides to the nearest place from anywhere on its board.
   * @param {string} id
   */
  #isTarget(id) {
    if (this.#isShape()) return Boolean(this.#board()?.contains(this.#cell(id) ?? null));
    return Boolean(this.#options?.places.some(({ cells }) => cells[0] === id));
  }

  /** @param {HTMLElement | null} thing */
  #follow(thing) {
    const id = thing?.dataset.id ?? "";
    if (this.#isPinned || id === this.#aim || !this.#isTarget(id)) return;
    this.#aimAt(id);
    this.#draw();
  }

  /** The ways round that there are to choose from. */
  #choices() {
    const { ways = [], places = [] } = this.#options ?? {};
    if (this.#isShape() || !this.#aim) return ways;
    const here = places.filter(({ cells }) => cells[0] === this.#aim);
    return ways.filter(({ way }) => here.some((place) => place.way === way));
  }

  /** @param {string} id */
  #aimAt(id) {
    this.#aim = id;
    const ways = this.#choices().map(({ way }) => way);
    this.#way = ways.find((way) => way >= this.#way) ?? ways[0];
    const centres = new Map(
      all(this.#board() ?? this.room, ".cell[data-id]").map(({ dataset, style }) => [
        dataset.id,
        ["--x", "--y"].map((axis) => Number(style.getPropertyValue(axis))),
      ]),
    );
    /** @type {(place: Place) => number} */
    const distance = ({ cells }) => {
      const apart = (centres.get(id) ?? []).map(
        (at, axis) =>
          at -
          cells.reduce((sum, cell) => sum + (centres.get(cell)?.[axis] ?? 0), 0) / cells.length,
      );
      return Math.hypot(...apart) + (cells.includes(id) ? 0 : 100);
    };
    const able = this.#options?.places.filter(({ way }) => way === this.#way) ?? [];
    this.#place = able.sort((a, b) => distance(a) - distance(b))[0];
  }

  #isFlipped() {
    return this.#options?.ways.find(({ way }) => way === this.#way)?.flipped;
  }

  #turn() {
    const alike = this.#choices().filter(({ flipped }) => flipped === this.#isFlipped());
    this.#setWay(alike.find(({ way }) => way > this.#way) ?? alike[0]);
  }

  #flip() {
    this.#setWay(this.#choices().find(({ flipped }) => flipped !== this.#isFlipped()));
  }

  /** @param {{way: number} | undefined} choice */
  #setWay(choice) {
    this.#way = choice?.way ?? this.#way;
    if (this.#aim) this.#aimAt(this.#aim);
    this.#draw();
  }

  #putDown() {
    if (this.#place) this.pick(this.#place.picks);
  }

  /** @param {KeyboardEvent} event */
  #pressed(event) {
    this.#byFinger = false;
    if (!this.#options || event.altKey || event.ctrlKey || event.metaKey) return;
    if (document.querySelector("dialog, #arrival :focus")) return;
    if (event.key.toLowerCase() === "r") this.#turn();
    if (event.key.toLowerCase() === "f") this.#flip();
  }

  #draw() {
    for (const old of all(this.room, ".preview")) old.remove();
    const focused = all(this.bar, ".laying-controls :focus")[0]?.id;
    for (const old of all(this.bar, ".laying-controls")) old.remove();
    const held = this.#options?.ways.find(({ way }) => way === this.#way)?.piece;
    if (!held || !this.#company) return;
    const [company, first] = [this.#company, this.#place?.cells[0]];
    this.#board()?.classList.add("laying", this.#isShape() ? "laying-shape" : "laying-one");
    this.#cell(first ?? "")?.append(el("div", "preview", drawPiece(company, held)));
    const sides = new Set(this.#choices().map(({ flipped }) => flipped));
    const controls = el(
      "div",
      { class: "laying-controls", "data-pick": this.#place?.picks.at(-1) },
      el("div", "in-hand", drawPiece(company, held, undefined, { isLoose: true })),
      this.#choices().length > sides.size &&
        button({ id: "turn", title: "Turn (R, or right-click)" }, () => this.#turn(), "↻ Turn"),
      sides.size > 1 && button({ id: "flip", title: "Flip (F)" }, () => this.#flip(), "⇄ Flip"),
      this.#isPinned &&
        button(
          { class: "primary", id: "put-down", "data-answer": "put down" },
          () => this.#putDown(),
          icon("check"),
          "Place",
        ),
    );
    all(this.bar, ".answers").at(0)?.append(controls);
    if (focused) all(controls, `#${focused}`).at(0)?.focus();
  }
}
