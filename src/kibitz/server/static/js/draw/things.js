// Whatever has a `data-id` is a thing of the scene: it can be focused, and clicked.

/** @import { Picture, Piece } from "../common/types.js" */

import { set } from "../common/dom.js";

/** @type {WeakMap<Element, Piece>} */
export const pieceShownBy = new WeakMap();

/** @type {(picture: Picture, id: string) => boolean} */
export const canPick = ({ scene }, id) => Boolean(scene.ask && id in scene.ask.things);

/** @type {(picture: Picture, id: string) => boolean} */
export const isPicked = ({ scene }, id) => Boolean(scene.ask?.picked.includes(id));

/**
 * @param {Picture} picture
 * @param {HTMLElement} element
 * @param {string} id
 * @param {string} name
 */
export function asThing(picture, element, id, name) {
  const offer = picture.scene.ask?.things[id];
  const picked = isPicked(picture, id);
  element.classList.toggle("can", Boolean(offer));
  element.classList.toggle("picked", picked);
  return set(element, {
    "data-id": id,
    "data-group": offer?.group,
    "data-verb": offer?.label,
    title: offer?.group && offer.label,
    role: "button",
    tabindex: -1,
    "aria-label": offer?.label ? `${name}: ${offer.label}` : name,
    "aria-pressed": offer || picked ? String(picked) : null,
  });
}
