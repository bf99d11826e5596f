import { vary } from "./dom.js";
import { COLOURS } from "./drawings.js";

/** @param {string} colour a name, or like "#cc3300" */
export function hex(colour) {
  return /^#[0-9a-f]{6}$/i.test(colour) ? colour : (COLOURS[colour] ?? COLOURS.grey);
}

/**
 * From 0 to 1.
 * @param {string} colour
 */
export function lightness(colour) {
  const [red, green, blue] = [1, 3, 5].map((at) => parseInt(hex(colour).slice(at, at + 2), 16));
  return (0.299 * red + 0.587 * green + 0.114 * blue) / 255;
}

/**
 * A colour that shows as a line or a letter on the page's dark ground.
 * @param {string} colour
 */
export function onDark(colour) {
  return `color-mix(in srgb, ${hex(colour)}, white ${lightness(colour) < 0.25 ? 45 : 22}%)`;
}

/**
 * Gives an element a colour, and inks that can be read on it, on paper and on the dark ground.
 * @template {HTMLElement | SVGElement} E
 * @param {E} element
 * @param {string | undefined} colour
 * @returns {E}
 */
export function paint(element, colour) {
  if (!colour) return element;
  const light = lightness(colour) > 0.58;
  return vary(element, {
    colour: hex(colour),
    on: light ? "#2a2115" : "#fffdf6",
    deep: light ? `color-mix(in srgb, ${hex(colour)}, black 38%)` : hex(colour),
    bright: onDark(colour),
  });
}
