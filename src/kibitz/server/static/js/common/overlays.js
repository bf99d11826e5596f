import { button, el, fill, part } from "./dom.js";
import { icon } from "./icons.js";

/**
 * Opens a dialog, which removes itself when it is closed.
 * @param {string} title
 * @param {...(import("./dom.js").Child | import("./dom.js").Child[])} content
 */
export function openDialog(title, ...content) {
  const dialog = el("dialog", { "aria-label": title });
  const close = button(
    { class: "quiet", "aria-label": "Close" },
    () => dialog.close(),
    icon("close"),
  );
  fill(dialog, el("header", "", el("h2", "", title), close), el("div", "body", ...content));
  dialog.addEventListener("close", () => dialog.remove());
  dialog.addEventListener("mousedown", (event) => event.target === dialog && dialog.close());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

let fading = 0;

/**
 * Says something for long enough to read it. "" takes it away.
 * @param {string} text
 */
export function toast(text) {
  const element = fill(part("toast"), text);
  clearTimeout(fading);
  fading = setTimeout(() => fill(element), 2500 + 45 * text.length);
}

/** @param {unknown} error */
export function reasonOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * Replaces the page with the reason why it cannot be shown.
 * @param {string} reason
 */
export function deadEnd(reason) {
  const home = el("a", { class: "button primary", href: "/" }, "Go to the lobby");
  fill(
    document.body,
    el("main", "dead-end", el("h1", "", "Nothing to show"), el("p", "", reason), home),
  );
}
