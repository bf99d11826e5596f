// A piece that covers several cells. On a board it is drawn from the middle of its first cell.

/** @import { Face, Outline } from "../common/types.js" */

import { paint } from "../common/colours.js";
import { el, svg, vary } from "../common/dom.js";
import { icon } from "../common/icons.js";

const SQUARE = [
  [-0.5, -0.5],
  [0.5, -0.5],
  [0.5, 0.5],
  [-0.5, 0.5],
];
const HEXAGON = [0, 1, 2, 3, 4, 5].map((n) =>
  [Math.sin, Math.cos].map((axis) => axis((n * Math.PI) / 3) / Math.sqrt(3)),
);
const SEAM = 0.76; // the size of the stitching in a square

/**
 * @param {Face} face
 * @param {Outline} printed
 * @param {Outline} [laid] as it lies on a board
 * @param {Element[]} [stats] to go under it where it lies loose
 */
export function drawShape(face, printed, laid, stats = []) {
  const outline = laid ?? printed;
  const corners = outline.squares.map(([x, y]) => cornersOf(outline, x, y));
  const [xs, ys] = [0, 1].map((axis) => corners.flat().map((corner) => corner[axis]));
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  const [width, height] = [Math.max(...xs) - left, Math.max(...ys) - top];
  const picture = svg(
    "svg",
    {
      viewBox: laid ? "-0.5 -0.5 1 1" : `${left} ${top} ${width} ${height}`,
      "aria-hidden": "true",
    },
    svg("path", { class: "cloth", d: corners.map(polygon).join("") }),
    outline.squares.map(([x, y, number]) => {
      const colour = face.squares?.[number - 1]?.colour;
      const d = polygon(cornersOf(outline, x, y));
      return colour && paint(svg("path", { class: "cloth", d }), colour);
    }),
    svg("path", {
      class: "seams",
      d: outline.squares.map(([x, y]) => polygon(cornersOf(outline, x, y, SEAM))).join(""),
    }),
    svg("path", { class: "hem", d: rim(corners) }),
    outline.squares.map(([x, y, number]) => number > 0 && printedOn(face, number, x, y)),
  );
  if (laid) return el("div", "piece shaped laid", picture, icon(face.icon));
  const words = stats.length ? el("span", "stats", stats) : el("small", "", face.title);
  const element = el("div", "piece shaped loose-shape", picture, !face.alone && words);
  return vary(element, { wide: width, high: height });
}

/**
 * The words on a numbered square, each as large as fits; or else its number.
 * @type {(face: Face, number: number, x: number, y: number) => SVGElement}
 */
function printedOn(face, number, x, y) {
  const { lines, colour } = face.squares?.[number - 1] ?? { lines: [String(number)] };
  const height = Math.min(0.5, SEAM / lines.length);
  const texts = lines.map((line, n) => {
    const text = svg("text", { x, y: y + (n - (lines.length - 1) / 2) * height }, line);
    return vary(text, { letters: `${Math.min(height, 1.1 / line.length)}px` });
  });
  return paint(svg("g", {}, texts), colour);
}

/** @type {(outline: Outline, x: number, y: number, size?: number) => number[][]} */
const cornersOf = ({ hexagons }, x, y, size = 1) =>
  (hexagons ? HEXAGON : SQUARE).map(([dx, dy]) => [x + dx * size, y + dy * size]);

/** @type {(corner: number[]) => string} */
const point = (corner) => corner.map((n) => Math.round(n * 100) / 100).join(" ");

/** @type {(corners: number[][]) => string} */
const polygon = (corners) => `M${corners.map(point).join("L")}Z`;

/**
 * The sides that only one square has.
 * @param {number[][][]} squares
 */
function rim(squares) {
  const sides = squares.flatMap((corners) =>
    corners.map((corner, n) => [point(corner), point(corners[(n + 1) % corners.length])]),
  );
  const lines = new Set(sides.map(([from, to]) => `${from}L${to}`));
  return sides.map(([from, to]) => (lines.has(`${to}L${from}`) ? "" : `M${from}L${to}`)).join("");
}
