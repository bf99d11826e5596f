// A tile's picture. The kit has it as paths and icons on a tile one unit wide.

/** @import { TileArt } from "../common/types.js" */

import { hex } from "../common/colours.js";
import { el, set, svg, vary } from "../common/dom.js";
import { icon } from "../common/icons.js";

/** @type {(colour: string | undefined) => string} */
const ink = (colour) => (colour?.startsWith("#") ? colour : colour ? hex(colour) : "none");

/**
 * @param {TileArt} art
 * @param {number} [turns] clockwise
 */
export function drawTile({ corners, shapes, icons }, turns = 0) {
  const angle = (360 * turns) / corners;
  const paths = shapes.map(({ d, fill, stroke, width, dashes }) =>
    svg("path", {
      d,
      fill: ink(fill),
      stroke: ink(stroke),
      "stroke-width": width,
      "stroke-dasharray": dashes,
    }),
  );
  const marks = icons.map((mark) => drawMark(mark, angle));
  const picture = svg(
    "svg",
    { class: "face", viewBox: "-0.5 -0.5 1 1", "aria-hidden": "true" },
    svg("g", { transform: `rotate(${angle})` }, paths, marks),
  );
  return el("div", `piece tiled ${corners === 6 ? "hexagon" : "square"}`, picture);
}

/**
 * An icon or some letters, which stay upright however the tile is turned.
 * @param {TileArt["icons"][number]} mark
 * @param {number} angle
 */
function drawMark({ x, y, size, icon: name, colour, text }, angle) {
  const drawn = icon(name);
  const group = svg(
    "g",
    {
      class: colour ? "standing-out" : "texture",
      transform: `translate(${x} ${y}) rotate(${-angle}) scale(${size / 24})`,
    },
    drawn ? [...drawn.children].map((path) => set(path, { transform: "translate(-12 -12)" })) : [],
    !drawn && svg("circle", { class: "filled", r: 11 }),
    text && svg("text", { y: 4 }, text),
  );
  return colour ? vary(group, { colour: ink(colour) }) : group;
}
