/** @import { Company, Swing } from "../common/types.js" */

import { button, el } from "../common/dom.js";
import { worded } from "../common/happenings.js";
import { emblem, nameOf } from "../common/people.js";
import { percent } from "../side/chances.js";

/**
 * @param {Company} company
 * @param {Swing} swing
 * @param {(number: number) => void} visit
 */
export function drawSwing(company, { number, seat, move, to, before, after }, visit) {
  return button(
    "swing",
    () => visit(number),
    el("small", "number", number),
    emblem(company, seat),
    el("span", "said", worded(company, move)),
    el("small", "", `${nameOf(company, to)} ${percent(before)} → ${percent(after)}`),
  );
}
