import { all, svg } from "./dom.js";
import { DRAWINGS } from "./drawings.js";

/**
 * Null if there is no name, or no such icon.
 * @param {string | undefined} name
 */
export function icon(name) {
  if (!name || !Object.hasOwn(DRAWINGS, name)) return null;
  const [filled, stroked] = DRAWINGS[name];
  return svg(
    "svg",
    { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" },
    filled && svg("path", { class: "filled", d: filled }),
    stroked && svg("path", { class: "stroked", d: stroked }),
  );
}

/**
 * Draws the icons that a page's own HTML asks for.
 * @param {ParentNode} root
 */
export function addIcons(root) {
  for (const element of all(root, "[data-icon]")) element.prepend(icon(element.dataset.icon) ?? "");
}
