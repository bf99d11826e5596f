// Goods: a holding's counted tokens, the pips of a bundle, and a trade's offer.

/** @import { Amount, Kit, Offer, Picture, Value } from "../common/types.js" */

import { paint } from "../common/colours.js";
import { el, set } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { emblem, nameOf } from "../common/people.js";
import { asThing, canPick, isPicked } from "./things.js";

/**
 * @param {Kit} kit
 * @param {string} good
 */
function symbol(kit, good) {
  const { icon: name, glyph } = kit.goods[good];
  return icon(name) ?? (glyph ? el("span", "letters", glyph) : null);
}

/**
 * @param {Kit} kit
 * @param {string} good
 */
export function drawToken(kit, good) {
  const { label, colour } = kit.goods[good];
  return paint(el("span", { class: "chip", title: label }, symbol(kit, good)), colour);
}

/**
 * A pip for each good. An icon that several goods share would only take room from the number.
 * @param {Kit} kit
 * @param {Amount[]} amounts
 */
export function drawBundle(kit, amounts) {
  const pips = amounts.map(({ good, count }) => {
    const { label, colour, shares_icon: shared } = kit.goods[good];
    const name = `${count} ${label.toLowerCase()}`;
    const attributes = { class: "pip", role: "img", title: name, "aria-label": name };
    return paint(el("span", attributes, count, !shared && symbol(kit, good)), colour);
  });
  return el("span", "bundle", pips);
}

/**
 * Every good keeps its place, even with none left.
 * @param {Picture} picture
 * @param {Value} holding
 */
export function drawHolding(picture, holding) {
  const { kit, scene } = picture;
  const heaps = holding.entries.map(({ id, good = "", value }) => {
    const { label } = kit.goods[good];
    const picks = scene.ask?.picks.filter((pick) => pick === id).length ?? 0;
    const element = el(
      "span",
      value === 0 ? "good none" : "good",
      drawToken(kit, good),
      set(el("b", "", Number(value)), { "data-value": id, "data-is": value }),
      el("small", "", label),
      picks > 0 && el("span", "picks", picks),
    );
    const isThing = canPick(picture, id) || isPicked(picture, id);
    return isThing ? asThing(picture, element, id, `${label}, ${value}`) : element;
  });
  return el(
    "div",
    { class: "holding", role: "group", "aria-label": holding.label },
    el("div", "goods", heaps),
    el("h3", "caption", icon(holding.icon), holding.label),
  );
}

/**
 * @param {Picture} picture
 * @param {Offer} offer
 */
export function drawOffer(picture, { seat, gives, wants }) {
  const who = seat === picture.me ? "You offer" : `${nameOf(picture, seat)} offers`;
  /** @type {(amounts: Amount[]) => HTMLElement[]} */
  const terms = (amounts) =>
    amounts.map(({ good, count }) =>
      el("span", "term", drawToken(picture.kit, good), `${count} ${picture.kit.goods[good].label}`),
    );
  return el(
    "div",
    "offer",
    emblem(picture, seat),
    el("strong", "", who),
    terms(gives),
    el("strong", "", "for"),
    terms(wants),
  );
}
