/** @import { Company, Entry, Picture, Value } from "../common/types.js" */

import { paint } from "../common/colours.js";
import { el, set, vary } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { nameOf } from "../common/people.js";
import { drawDie } from "./dice.js";
import { drawHolding } from "./goods.js";

/**
 * A variable. One that is false or unset says nothing, and is left out.
 * @param {Picture} picture
 * @param {Value} value
 */
export function drawValue(picture, value) {
  if (value.type === "goods") return drawHolding(picture, value);
  // Beside dice that have been rolled, a 0 is one that is out of play.
  const isRolled = value.type === "dice" && value.entries.some((entry) => entry.value);
  const entries = value.entries.filter((entry) =>
    isRolled ? entry.value : entry.value !== false && entry.value !== "",
  );
  if (!entries.length) return null;
  const word = value.entries.length === 1 ? entries[0].word : undefined;
  const symbol = icon(word?.icon ?? value.icon);
  const tallest = Math.max(...entries.map(({ most }) => most ?? 0));
  const element = el(
    "span",
    `value of-${value.type}${value.entries.length > 1 ? " track" : ""}`,
    symbol && paint(el("span", "symbol", symbol), word?.colour ?? value.colour ?? "silver"),
    el("small", "label", value.label),
    entries.map((entry) =>
      set(drawEntry(picture, value, entry), { "data-value": entry.id, "data-is": entry.value }),
    ),
  );
  if (tallest) vary(element, { tallest }).classList.add("gauges");
  return element;
}

/**
 * @param {Company} company
 * @param {Value} value
 * @param {Entry} entry
 */
function drawEntry(company, { type }, { value, index, word, most }) {
  if (most && typeof value === "number") return drawGauge(value, most, index);
  if (type === "dice" && value) return drawDie(value === "?" ? value : Number(value));
  const isPlayer = type === "player" && value !== "?";
  const text = isPlayer ? nameOf(company, `${value}`) : (word?.label ?? `${value}`);
  const shown = value !== true && el("b", value === 0 ? "zero" : "", text);
  return el("span", "entry", index && el("small", "", index), shown);
}

/**
 * One entry of an indexed variable, as a bar that fills towards its maximum.
 * @param {number} value
 * @param {number} most
 * @param {string} [index]
 */
function drawGauge(value, most, index) {
  const element = el(
    "span",
    { class: "entry gauge", role: "img", "aria-label": `${index}: ${value} of ${most}` },
    el("small", "reached", el("b", value ? "" : "zero", value), `/${most}`),
    el("i", value === most ? "full" : ""),
    el("small", "index", index),
  );
  return vary(element, { value, most });
}
