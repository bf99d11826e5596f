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
  const [red, green, blue] = channels(colour);
  return (0.299 * red + 0.587 * green + 0.114 * blue) / 255;
}

/** @typedef {number[]} Channels red, green and blue, from 0 to 255 */

const READABLE = 4.6; // WCAG asks for 4.5 to 1
const NEARLY = 3.5; // a colour with this much against white ink is darkened, and keeps that ink
const [WHITE_INK, DARK_INK, PAPER, DARK_GROUND] = ["#fffdf6", "#1d170e", "#f1ead8", "#263635"];

/** @type {(colour: string) => Channels} */
const channels = (colour) => [1, 3, 5].map((at) => parseInt(hex(colour).slice(at, at + 2), 16));

/** @param {Channels} colour */
function luminance(colour) {
  const [red, green, blue] = colour.map((channel) => {
    const share = channel / 255;
    return share <= 0.04045 ? share / 12.92 : ((share + 0.055) / 1.055) ** 2.4;
  });
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

/** @type {(one: Channels, other: Channels) => number} */
function contrast(one, other) {
  const [first, second] = [one, other].map((colour) => luminance(colour) + 0.05);
  return Math.max(first / second, second / first);
}

/**
 * The colour, mixed with as little black or white as sets it off from another.
 * @param {string} colour
 * @param {string} against
 * @param {number} [least] the share to mix in at any rate
 */
function setOff(colour, against, least = 0) {
  const other = channels(against);
  const towards = luminance(other) > 0.2 ? 0 : 255;
  for (let share = least; ; share += 0.03) {
    const mixed = channels(colour).map((own) => Math.round(own + (towards - own) * share));
    if (share > 0.96 || contrast(mixed, other) >= READABLE) return `rgb(${mixed.join(" ")})`;
  }
}

/**
 * A colour that shows as a line or a letter on the page's dark ground.
 * @param {string} colour
 */
export function onDark(colour) {
  return setOff(colour, DARK_GROUND, 0.22);
}

/** @type {Map<string, Record<string, string>>} */
const paints = new Map();

/**
 * Gives an element a colour, and inks that can be read on it, on paper and on the dark ground.
 * @template {HTMLElement | SVGElement} E
 * @param {E} element
 * @param {string | undefined} colour
 * @returns {E}
 */
export function paint(element, colour) {
  if (!colour) return element;
  const inks = paints.get(colour) ?? inksFor(colour);
  paints.set(colour, inks);
  return vary(element, inks);
}

/** @param {string} colour */
function inksFor(colour) {
  const isDark = contrast(channels(colour), channels(WHITE_INK)) >= NEARLY;
  const on = isDark ? WHITE_INK : DARK_INK;
  // A piece's shading only ever leads away from its ink.
  const [lit, shade] = isDark ? ["#0000", "#0003"] : ["#fff5", "#0000"];
  const [deep, bright] = [setOff(colour, PAPER), onDark(colour)];
  return { colour: setOff(colour, on), on, lit, shade, deep, bright };
}
