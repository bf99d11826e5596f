/** @import { Holdings, Picture } from "../common/types.js" */

import { paint } from "../common/colours.js";
import { el } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { emblem, nameOf, seatIndex } from "../common/people.js";
import { drawBoard } from "./board.js";
import { asThing, canPick, isPicked } from "./things.js";
import { drawValue } from "./value.js";
import { drawArea } from "./zone.js";

/**
 * @param {Picture} picture
 * @param {Holdings} holdings
 */
export function drawSeat(picture, holdings) {
  const { seat } = holdings;
  const near = seat === picture.scene.observer;
  const areas = holdings.areas.map((area) =>
    "board" in area ? drawBoard(picture, area) : drawArea(picture, area),
  );
  const element = el(
    "section",
    { class: `seat ${near ? "near" : "far"}`, "aria-label": nameOf(picture, seat) },
    plate(picture, holdings),
    areas.length > 0 && el("div", "areas", areas),
  );
  element.classList.toggle("active", picture.waiting.includes(seat));
  element.classList.toggle("out", holdings.out);
  return element;
}

/**
 * @param {Picture} picture
 * @param {Holdings} holdings
 */
function plate(picture, holdings) {
  const { seat, score } = holdings;
  const { kit } = picture;
  const id = `seat:${seat}`;
  const parts = (holdings.parts ?? []).map(({ label, value }) => `${label} ${value}`);
  const element = el(
    "div",
    { class: "plate", "data-place": id },
    el(
      "div",
      "identity",
      emblem(picture, seat),
      el("div", "who", el("strong", "", nameOf(picture, seat)), standing(picture, holdings)),
      kit.score &&
        el(
          "span",
          { class: "score", "data-value": id, "data-is": score, title: parts.join(" · ") || null },
          el("b", "", score),
          el("small", "", kit.score.label, holdings.partial && " + hidden"),
        ),
    ),
    parts.length > 1 && el("small", "parts", parts.join(" · ")),
    team(picture, seat),
    el(
      "div",
      "values",
      holdings.values.map((value) => drawValue(picture, value)),
    ),
  );
  if (canPick(picture, id) || isPicked(picture, id)) {
    asThing(picture, element, id, nameOf(picture, seat));
  }
  return paint(element, kit.seats[seatIndex(seat)].colour);
}

/**
 * @param {Picture} picture
 * @param {string} seat
 */
function team({ kit, me }, seat) {
  const name = kit.seats[seatIndex(seat)].team;
  const isPartner = me !== null && me !== seat && name === kit.seats[seatIndex(me)].team;
  const text = isPartner ? `Your partner · ${name}` : name;
  return name && el("small", isPartner ? "team partner" : "team", text);
}

/**
 * @param {Picture} picture
 * @param {Holdings} holdings
 */
function standing(picture, { seat, out }) {
  const index = seatIndex(seat);
  const sitter = picture.seats[index];
  if ((picture.returns?.[index] ?? 0) > 0) return el("small", "won", icon("crown"), "Winner");
  if (sitter.resigned) return el("small", "", "Resigned");
  if (out) return el("small", "", "Out of the game");
  if (sitter.sealed) return el("small", "", icon("lock"), "Has chosen");
  if (!sitter.bot && sitter.connected === false) return el("small", "", "Not connected");
  if (picture.waiting.includes(seat)) {
    return el("small", "turn", seat === picture.me ? "Your turn" : "To play");
  }
  const role = seat === picture.me ? "You" : sitter.bot && "Bot";
  return el("small", "", [picture.kit.seats[index].side, role].filter(Boolean).join(" · "));
}
