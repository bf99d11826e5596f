import { button, el, fill } from "./dom.js";

/**
 * A link to hand to somebody, with a button that copies it.
 * @param {string} url
 * @param {string} label
 */
export function copyable(url, label) {
  const field = el("input", { readonly: true, value: url, "aria-label": label });
  field.addEventListener("focus", () => field.select());
  const copy = button({ "aria-label": `Copy: ${label}` }, copied, "Copy");

  async function copied() {
    field.select();
    // Browsers keep the clipboard API from pages served over plain HTTP to another machine.
    const done = await navigator.clipboard?.writeText(url).then(
      () => true,
      () => false,
    );
    fill(copy, done || document.execCommand("copy") ? "Copied" : "Selected");
    setTimeout(() => fill(copy, "Copy"), 2000);
  }

  return el("span", "copyable", field, copy);
}
