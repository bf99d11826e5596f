import { all, set } from "../common/dom.js";

/** On a narrow screen the side panel slides over the table. */
export function setUpDrawer() {
  for (const toggle of all(document, "[aria-controls=side]")) {
    toggle.addEventListener("click", () => showDrawer(!document.body.classList.contains("drawn")));
  }
}

/** @param {boolean} open */
export function showDrawer(open) {
  document.body.classList.toggle("drawn", open);
  for (const toggle of all(document, "[aria-controls=side]")) {
    set(toggle, { "aria-expanded": String(open) });
  }
}
